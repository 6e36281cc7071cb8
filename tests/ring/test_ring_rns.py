"""Rings over lists of primes, against Python's integers."""

import math
import pickle

import numpy as np
import pytest

from models import any_ring as model
from models.any_ring import GOLDILOCKS, MIXED_PRIMES, exact, prime, same
from models.ring import _product, generator
from ringmill import InputError, Ring, ntt_primes

LISTS = {
    "mixed": MIXED_PRIMES,
    "small": [12289, 7681],
    "largest": [GOLDILOCKS, *ntt_primes(64, 64, 2), 257],
    "doubles": ntt_primes(64, 50, 3),
    "many": ntt_primes(64, 61, 20),
}
every_list = pytest.mark.parametrize("primes", LISTS.values(), ids=LISTS)


def test_ntt_primes_are_the_largest():
    for n, bits in (1, 2), (3, 7), (256, 14), (1024, 20):
        below = range(2**bits - 1, 2, -1)
        wanted = [
            p for p in below if p % (2 * n) == 1 and all(p % d for d in range(2, math.isqrt(p) + 1))
        ]
        assert ntt_primes(n, bits, len(wanted)) == wanted
        with pytest.raises(InputError, match=f"only {len(wanted)} primes below"):
            ntt_primes(n, bits, len(wanted) + 1)
    assert ntt_primes(1, 64, 1) == [2**64 - 59]


@every_list
@pytest.mark.parametrize("n", [4, 64])
def test_integers_go_to_residues_and_back(open_ring, primes, n):
    ring = open_ring(n, primes, "negacyclic")
    x, q = model.integers(ring, 3), math.prod(primes)
    assert (ring.q, ring.primes) == (q, tuple(primes))
    a = ring.from_integers(x)
    assert same(a, model.residues(ring, x))
    assert same(ring.from_integers((x - 5 * q).tolist()), exact(a))
    assert same(ring.to_integers(a), x)
    assert type(ring.to_integers(a)[0, 0]) is int
    assert same(ring.to_integers(a, centred=True), (x + q // 2) % q - q // 2)
    for dtype in np.int8, np.uint32, np.int64, np.uint64:
        small = generator(n).integers(np.iinfo(dtype).min, np.iinfo(dtype).max, (2, n), dtype)
        assert same(ring.from_integers(small), model.residues(ring, exact(small)))


@every_list
def test_rescaling_rounds_to_the_nearest_integer(open_ring, primes):
    ring, lower = open_ring(32, primes, "negacyclic"), Ring(32, primes[:-1], "negacyclic")
    x = model.integers(ring, 2)
    rounded = (2 * x + primes[-1]) // (2 * primes[-1])
    assert same(ring.rescale(ring.from_integers(x)), model.residues(lower, rounded))


@every_list
def test_extension_is_exact(open_ring, primes):
    ring = open_ring(32, primes, "negacyclic")
    x = model.integers(ring, 2)
    for q in [*LISTS.values(), 2, 2048, 2**32 + 1, 2**64]:
        other = open_ring(32, q, "negacyclic")
        assert same(ring.extend(ring.from_integers(x), other), model.residues(other, x))
        y = model.integers(other)
        assert same(other.extend(other.from_integers(y), ring), model.residues(ring, y))
        assert same(other.to_integers(other.from_integers(y)), y)


def test_products_are_those_modulo_the_product_of_the_primes(open_ring):
    ring = open_ring(64, [prime(30), prime(34)], "negacyclic")
    x, y = model.integers(ring, 2)
    product = ring.multiply(ring.from_integers(x), ring.from_integers(y))
    assert same(ring.to_integers(product), exact(_product(tuple(x), tuple(y), ring.q, ring.kind)))


@pytest.mark.parametrize("order", ["natural", "bit-reversed"])
def test_a_transform_is_that_of_each_limb(open_ring, order):
    ring = open_ring(128, MIXED_PRIMES, "negacyclic")
    a = model.random(ring, 2)
    for roots in None, [pow(r, 3, p) for r, p in zip(ring.root, ring.primes, strict=True)]:
        values = ring.ntt(a, roots, order)
        for k, p in enumerate(ring.primes):
            limb = Ring(128, p, "negacyclic", "cpu")
            assert np.array_equal(values[:, k], limb.ntt(a[:, k], roots and roots[k], order))
        assert np.array_equal(ring.intt(values, roots, order), a)


def test_a_ring_is_shown_and_pickled_with_its_primes():
    ring = Ring(4, np.array([17, 41]), "negacyclic", "cpu")
    assert repr(pickle.loads(pickle.dumps(ring))) == "Ring(4, [17, 41], 'negacyclic', device='cpu')"
    assert Ring(4, 17, "cyclic").primes is None


RING = Ring(4, [17, 41], "negacyclic")


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: Ring(4, [17, 41, 17], "cyclic"), r"primes\[2\]: 17 repeats primes\[0\]"),
        (
            lambda: Ring(4, [17, 13], "negacyclic"),
            r"primes\[1\]: 13 has no root of unity of order 8",
        ),
        (lambda: Ring(4, [17, 33], "cyclic"), r"primes\[1\]: 33 is not an odd prime"),
        (lambda: Ring(4, [3825123056546413051], "cyclic"), "is not an odd prime"),
        (lambda: Ring(4, [], "cyclic"), "primes: got 0, expected 1 to 128"),
        (lambda: Ring(4, ntt_primes(4, 30, 129), "cyclic"), "primes: got 129"),
        (lambda: Ring(4, [17.0], "cyclic"), r"primes\[0\]: got float"),
        (lambda: Ring(6, [13], "cyclic"), "needs a power of two"),
        (lambda: RING.add([1] * 4, [[1] * 4] * 2), r"a: got shape \(4,\), expected \(..., 2, 4\)"),
        (lambda: RING.negate([[1] * 4] * 3), "from_integers makes that"),
        (lambda: RING.negate([[1] * 4] * 2, out=np.empty((2, 8), "u4")[:, :4]), "contiguous rows"),
        (lambda: RING.from_integers([1.0] * 4), r"x\[0\]: got float"),
        (lambda: RING.ntt([[1] * 4] * 2, 2), "one for each prime"),
        (lambda: RING.ntt([[1] * 4] * 2, [2, 2]), "one of order 8 modulo 41"),
        (lambda: RING.extend([[1] * 4] * 2, Ring(8, 17, "cyclic")), "n = 8, expected 4"),
        (lambda: RING.extend([[1] * 4] * 2, [97]), "other: got list, expected a Ring"),
        (lambda: Ring(4, [17], "cyclic").rescale([[1] * 4]), "two or more primes"),
    ],
)
def test_mistakes_get_a_clear_error(mistake, message):
    with pytest.raises(InputError, match=message):
        mistake()
