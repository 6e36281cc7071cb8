"""The same for any ring, an RNS included, on arrays of Python's integers."""

import math

import numpy as np

import ringmill
from models.ring import _product, generator

GOLDILOCKS = 2**64 - 2**32 + 1


def prime(bits, n=2**17):
    return ringmill.ntt_primes(n, bits, 1)[0]


# A prime for each way in which the transforms reduce, and for both sides of each limit.
PRIME_BITS = [20, 30, 31, 32, 33, 50, 51, 61, 62, 63, 64]
MIXED_PRIMES = [prime(bits) for bits in (60, 40, 30, 62, 50)]
# Every kind of modulus: powers of two, primes with and without roots, and composite numbers.
MODULI = [2, 97, 2048, 3329, 2**16, 2**31 - 1, 2**32 - 5, 2**32, 2**32 + 1, prime(50), 2**61 - 1]
MODULI += [2**62, 2**62 + 1, 2**63, 3**40, GOLDILOCKS, 2**64 - 1, 2**64, MIXED_PRIMES]


def name_of(q):
    return "rns" if isinstance(q, list) else str(q)


def moduli(ring):
    """An array that broadcasts with the ring's polynomials."""
    return np.array(ring.primes, object)[:, None] if ring.primes else np.array(ring.q, object)


def shape_of(ring):
    return (len(ring.primes), ring.n) if ring.primes else (ring.n,)


def exact(array):
    return (array.to_numpy() if hasattr(array, "to_numpy") else np.asarray(array)).astype(object)


def same(got, wanted):
    return got.shape == np.shape(wanted) and bool((exact(got) == wanted).all())


def random(ring, *batch, label=""):
    """Residues as uint64, of which about a third are extreme."""
    shape, q = (*batch, *shape_of(ring)), moduli(ring)
    draw = generator(ring.n, ring.q, batch, label)
    values = exact(draw.integers(0, 2**64, shape, np.uint64)) % q
    choice = draw.integers(0, 12, shape)
    for k, extreme in enumerate([0 * q, q - 1, q // 2, (q - 1) // 2]):
        values = np.where(choice == k, np.array(extreme, object), values)
    return values.astype(np.uint64)


def multiply(ring, a, b):
    q = moduli(ring)
    a, b, every = np.broadcast_arrays(exact(a) % q, exact(b) % q, q)
    rows = zip(*(x.reshape(-1, ring.n).tolist() for x in (a, b, every)), strict=True)
    return exact([_product(tuple(x), tuple(y), p[0], ring.kind) for x, y, p in rows]).reshape(
        a.shape
    )


def matmul(ring, matrix, vector):
    axes = len(shape_of(ring))
    products = multiply(ring, matrix, np.expand_dims(vector, -axes - 2))
    return products.sum(-axes - 1) % moduli(ring)


def automorphism(ring, a, k):
    result = np.zeros(a.shape, object)
    for i in range(ring.n):
        wraps, power = divmod(i * k, ring.n)
        result[..., power] += exact(a)[..., i] * (-1 if wraps % 2 and ring.kind != "cyclic" else 1)
    return result % moduli(ring)


def remainder(a, degree, gamma, q):
    """The list a modulo x^degree - gamma."""
    runs = np.array(a, object).reshape(-1, degree)
    return (sum(run * pow(gamma, k, q) for k, run in enumerate(runs)) % q).tolist()


def residues(ring, integers):
    return np.expand_dims(integers, -2) % moduli(ring) if ring.primes else integers % ring.q


def integers(ring, *batch):
    """Random integers below q, with the extreme ones first."""
    draw, size = generator(ring.q, batch), ring.q.bit_length() // 8 + 8
    count = math.prod(batch) * ring.n
    last = (ring.primes or [1])[-1]
    values = [0, ring.q - 1, ring.q // 2, ring.q // 2 + 1, last // 2, last // 2 + 1]
    values += [ring.q - last // 2 - 1, ring.q - last // 2]
    values += [int.from_bytes(draw.bytes(size), "little") for _ in range(count)]
    return np.array(values[:count], object).reshape(*batch, ring.n) % ring.q
