"""Ring arithmetic on exact integers, from the definitions."""

import pickle
import zlib
from functools import cache

import numpy as np

try:
    import flint
except ImportError:
    flint = None

KINDS = ("cyclic", "negacyclic")
SPARSE = ("sparse", "sliding-window")


def generator(*label):
    return np.random.default_rng(zlib.crc32(repr(label).encode()))


def word(q):
    return np.uint32 if q <= 2**32 else np.uint64


def residues(row, q):
    return tuple(int(x) % q for x in np.asarray(row).tolist())


def by_packing(a, b):
    """The product over the integers, as one product of two long ones."""
    size = 19  # bytes, for sums of up to 2^24 products of 2^128
    x, y = (
        int.from_bytes(b"".join(c.to_bytes(size, "little") for c in p), "little") for p in (a, b)
    )
    packed = (x * y).to_bytes(2 * len(a) * size, "little")
    return [int.from_bytes(packed[i : i + size], "little") for i in range(0, len(packed), size)]


def by_flint(a, b):
    whole = [int(c) for c in (flint.fmpz_poly(list(a)) * flint.fmpz_poly(list(b))).coeffs()]
    return whole + [0] * (2 * len(a) - len(whole))


def _product(a, b, q, kind):
    """The cache keeps its operands, so it gets them pickled, in about an eighth of the memory."""
    return _cached_product(pickle.dumps((a, b)), q, kind)


@cache
def _cached_product(operands, q, kind):
    a, b = pickle.loads(operands)
    n, sign = len(a), 1 if kind == "cyclic" else -1
    whole = (by_flint if flint and n > 64 else by_packing)(a, b)
    return np.array([(whole[i] + sign * whole[n + i]) % q for i in range(n)], word(q))


def multiply(ring, a, b):
    a, b = np.broadcast_arrays(a, b)
    rows = zip(a.reshape(-1, ring.n), b.reshape(-1, ring.n), strict=True)
    products = [
        _product(residues(x, ring.q), residues(y, ring.q), ring.q, ring.kind) for x, y in rows
    ]
    return np.array(products, word(ring.q)).reshape(a.shape)


def extremes(n, q):
    """Pairs that drive sums to their limits, whether residues are taken as centred or as positive,
    and whether they are cut into limbs of 8 bits or not."""
    signs = np.where(np.arange(n) == 0, 1, -1)
    values = q - 1, q // 2, (q - 1) // 2, 0x7F7F7F80 % q, 0x80808080 % q
    a = np.array([np.full(n, value) for value in values])
    return np.concatenate([a, a[1:3]]), np.concatenate([a, a[1:3] * signs % q])


def transform(ring, a, root, indices):
    """The values at the given indices, in natural order."""
    q, n = ring.q, ring.n
    order, powers = 2 * n, [1]
    for _ in range(order - 1):
        powers.append(powers[-1] * root % q)
    exact = np.uint64 if q <= 2**32 else object
    table, x = np.array(powers, exact), np.array(residues(a, q), exact)
    exponents = [i if ring.kind == "cyclic" else 2 * i + 1 for i in indices]
    return [int((x * table[np.arange(n) * e % order] % q).sum()) % q for e in exponents]


def bit_reversal(n):
    bits = n.bit_length() - 1
    return [int(f"{i:0{bits}b}"[::-1], 2) for i in range(n)]
