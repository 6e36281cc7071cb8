"""SWIFFT's outputs add as its input bits do, as integers. They do not follow XOR or byte sums."""

import numpy as np

import ringmill

swifft = ringmill.Swifft()
x, y = np.random.default_rng(1).integers(0, 256, (2, 256), np.uint8)
both = swifft.add(swifft.compute(x), swifft.compute(y))


def show(claim: str, left: object, right: object) -> None:
    print(f"{claim}: {np.array_equal(np.asarray(left), np.asarray(right))}")


# A bit that is set in x and in y counts twice, which no single block can say.
show("z(x) + z(y) = z(x XOR y)", both, swifft.compute(x ^ y))
show("z(x) + z(y) = z(x + y, byte by byte)", both, swifft.compute(x + y))
show(
    "z(x) + z(y) = z(x OR y) + z(x AND y)",
    both,
    swifft.add(swifft.compute(x | y), swifft.compute(x & y)),
)

# A difference of bits is -1, 0 or 1, and signed input says just that. So after an edit, the old
# output and the changed bits give the new one.
edit = swifft.compute(x ^ y, signs=x)
show("z(x) + z(y - x) = z(y)", swifft.add(swifft.compute(x), edit), swifft.compute(y))

# Add the 64 values, and pack afterwards. Packed outputs are numbers in base 257, with carries.
packed = [swifft.compute(block, packed=True) for block in (x, y)]
show("pack(z(x)) + pack(z(y)) = pack(z(x) + z(y))", packed[0] + packed[1], swifft.pack(both))
