"""Products, transforms and inverses for moduli up to 2^64, and transforms that are incomplete."""

import itertools
import math

import numpy as np
import pytest

from models import any_ring as model
from models.any_ring import (
    GOLDILOCKS,
    MIXED_PRIMES,
    MODULI,
    PRIME_BITS,
    exact,
    name_of,
    prime,
    same,
)
from models.ring import KINDS, bit_reversal, generator, transform
from ringmill import InputError, NotInvertibleError, Ring, Sparse, ntt_primes

heavy = pytest.mark.heavy
WIDE = [q for q in MODULI if isinstance(q, list) or q > 2**32]
TRANSFORM_PRIMES = [*map(prime, PRIME_BITS), GOLDILOCKS]


def extreme_pairs(ring):
    """Operands whose products over the integers are the largest and the smallest."""
    top = np.broadcast_to(model.moduli(ring) - 1, model.shape_of(ring)).astype(np.uint64)
    return np.stack([top, *model.random(ring, 2)]), np.stack([top, top, model.random(ring)])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("q", WIDE, ids=name_of)
def test_every_method_gives_the_exact_product(open_ring, kind, q):
    for n in [1, 2, 16, 128] + ([] if isinstance(q, list) else [3, 33, 101]):
        ring = open_ring(n, q, kind)
        a, b = extreme_pairs(ring)
        assert ring.methods == ["schoolbook", "ntt", "auto"]
        for method in ring.methods:
            assert same(ring.multiply(a, b, method), model.multiply(ring, a, b)), (n, method)
        assert same(ring.multiply(a[1], b), model.multiply(ring, a[1], b)), n


@pytest.mark.parametrize("q", TRANSFORM_PRIMES)
@pytest.mark.parametrize(
    "log",
    [log if log in (1, 3, 4, 6, 7, 9) else pytest.param(log, marks=heavy) for log in range(14)],
)
def test_each_size_of_prime_has_its_transform(open_ring, q, log):
    ring = open_ring(n := 2**log, q, KINDS[(log + q.bit_length()) % 2])
    a, b = extreme_pairs(ring)
    values = ring.ntt(a)
    indices = sorted({0, n - 1, *generator(n).integers(0, n, 4).tolist()})
    for row in 0, 1:
        assert values[row, indices].tolist() == transform(ring, a[row], ring.root, indices)
    shuffled = ring.ntt(a, order="bit-reversed")
    assert np.array_equal(shuffled, values[:, bit_reversal(n)])
    assert np.array_equal(ring.intt(values), a)
    assert np.array_equal(ring.ntt(ring.intt(b, order="bit-reversed"), order="bit-reversed"), b)
    assert np.array_equal(ring.ntt(ring.centre(a)), values)
    assert np.array_equal(ring.ntt(ring.multiply(a, b, "ntt")), ring.pointwise(values, ring.ntt(b)))


@pytest.mark.parametrize(
    ("n", "q"),
    [(4096, prime(50)), (2**13, prime(60))]
    + [
        pytest.param(n, q, marks=heavy)
        for n, q in [
            *((2**16, prime(bits)) for bits in (30, 31, 50, 60)),
            *((2**17, q) for q in (prime(50), GOLDILOCKS, 2**64)),
            (2**17 - 1, 2**64),
        ]
    ],
)
def test_long_products_are_exact(open_ring, n, q):
    ring = open_ring(n, q, "negacyclic")
    top = np.full(n, q - 1, np.uint64)
    assert same(ring.multiply(top, top), exact(2 * np.arange(n) + 2 - n) % q)
    a = generator(n).integers(0, q, n, np.uint64)
    b = generator(q).integers(0, q, n, np.uint64)
    product = ring.multiply(a, b)
    for k in 0, 1, n // 3, n - 1:
        row = np.concatenate([exact(b[k::-1]), -exact(b[:k:-1])])
        assert int(product[k]) == exact(a).dot(row) % q


@pytest.mark.gpu
@pytest.mark.parametrize("bits", [30, 50, 61])
@pytest.mark.parametrize(
    ("log", "count"),
    [(11, 2), (12, 2), (16, 1)]
    + [pytest.param(log, (1 << 22 >> log) + 1, marks=heavy) for log in range(12, 18)],
)
def test_a_gpu_gives_the_long_transforms_of_the_cpu(bits, log, count):
    """The large batches have more blocks than a GPU runs at once, and some wait for others."""
    primes = ntt_primes(1 << log, bits, 2 if log < 16 else 1)
    gpu, cpu = (Ring(1 << log, primes, "negacyclic", device) for device in ("cuda", "cpu"))
    a, order = cpu.sample("uniform", count, seed=log), {"order": "bit-reversed"}
    a[0, 0, ::2] = np.iinfo(a.dtype).max
    assert np.array_equal(gpu.ntt(a, **order), cpu.ntt(a, **order))
    assert np.array_equal(gpu.intt(a, **order), cpu.intt(a, **order))
    assert np.array_equal(gpu.multiply(a, a[::-1]), cpu.multiply(a, a[::-1]))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("n", "bits"), [(1, 64), (3, 40), (12, 64), (100, 62)])
def test_any_length_has_a_transform(open_ring, kind, n, bits):
    ring = open_ring(n, prime(bits, n), kind)
    a = model.random(ring, 2)
    assert ring.ntt(a)[1].tolist() == transform(ring, a[1], ring.root, range(n))
    assert np.array_equal(ring.intt(ring.ntt(a)), a)


@pytest.mark.parametrize(
    ("n", "factors"),
    [(4, (prime(30), prime(31))), (16, (12289,) * 4), (8, (prime(20), prime(21), prime(22)))],
)
def test_a_composite_modulus_has_the_smallest_root(open_ring, n, factors):
    q, ring = math.prod(factors), open_ring(n, math.prod(factors), "negacyclic")
    choices = []
    for p in set(factors):
        power = p ** factors.count(p)
        some = next(
            r
            for g in range(2, 99)
            if pow(r := pow(g, power // p * (p - 1) // (2 * n), power), n, power) == power - 1
        )
        unit = q // power * pow(q // power, -1, power)
        choices.append([pow(some, k, power) * unit for k in range(1, 2 * n, 2)])
    assert ring.root == min(sum(terms) % q for terms in itertools.product(*choices))
    a = model.random(ring)
    assert ring.ntt(a).tolist() == transform(ring, a, ring.root, range(n))
    assert np.array_equal(ring.intt(ring.ntt(a)), a)


def test_the_smallest_of_millions_of_roots_is_found():
    p, r, n = prime(30), prime(31), 2048
    ring = Ring(n, p * r, "negacyclic")
    x, y = (
        np.array(
            [
                pow(Ring(n, m, "negacyclic").root, k, m) * other * pow(other, -1, m) % (p * r)
                for k in range(1, 2 * n, 2)
            ]
        )
        for m, other in [(p, r), (r, p)]
    )
    assert ring.root == ((x[:, None] + y) % (p * r)).min()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("order", ["natural", "bit-reversed"])
@pytest.mark.parametrize(
    ("n", "q", "layers"),
    [(256, 3329, 7), (256, 3329, 3), (8, 17, 1), (1024, prime(50), 8), (64, GOLDILOCKS, 5)],
)
def test_an_incomplete_transform_gives_remainders(open_ring, kind, order, n, q, layers):
    ring, runs = open_ring(n, q, kind), 2**layers
    root = Ring(runs, q, kind).root
    a, b = model.random(ring, 2)
    for form in (
        {"order": order, "layers": layers},
        {"order": order, "layers": layers, "root": root**3 % q},
    ):
        values, base = ring.ntt(a, **form), form.get("root", root)
        for at in {0, 1, runs // 3, runs - 1}:
            i = at if order == "natural" else bit_reversal(runs)[at]
            gamma = pow(base, i if kind == "cyclic" else 2 * i + 1, q)
            assert values.reshape(runs, -1)[at].tolist() == model.remainder(
                a.tolist(), n // runs, gamma, q
            )
        product = ring.pointwise(values, ring.ntt(b, **form), **form)
        assert same(ring.intt(product, **form), model.multiply(ring, a, b))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("n", "q"),
    [
        *((n, 12289) for n in (1, 2, 8, 512)),
        *(
            (256, q)
            for q in (3329, 7681**2, prime(31), prime(32), prime(50), prime(60), GOLDILOCKS)
        ),
        (2, 7),
        (64, MIXED_PRIMES),
        *((11, q) for q in (2**64, 3**40, 2**61 - 1, GOLDILOCKS, (2**31 - 1) ** 2)),
        (64, 2**33),
    ],
    ids=name_of,
)
def test_inverses_exist_exactly_for_units(open_ring, kind, n, q):
    ring = open_ring(n, q, kind)
    a = model.random(ring, 6)
    a[1] = 0
    if ring.root:  # one value of the transform is zero, in only one limb
        values = ring.ntt(a[2])
        values.reshape(-1)[-1] = 0
        a[2] = ring.intt(values)
    inverses, ok = ring.try_inverse(a)
    one = np.broadcast_to(np.arange(n) == 0, model.shape_of(ring))
    assert ok.any()
    assert not ok[1]
    assert not (ring.root and ok[2])
    assert same(ring.multiply(a, inverses), ok.reshape(-1, *[1] * one.ndim) * one)
    assert not inverses[~ok].any()
    if not ring.primes:
        by_divsteps = ring.try_inverse(a, "divsteps")
        assert np.array_equal(by_divsteps.values, inverses)
        assert np.array_equal(by_divsteps.ok, ok)
    with pytest.raises(NotInvertibleError, match=rf"a\[{np.argmin(ok)}\]: it has no inverse"):
        ring.inverse(a)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("q", [prime(31), prime(50), 2**64, MIXED_PRIMES], ids=name_of)
def test_product_form_lists_of_positions_and_bounds(open_ring, kind, q):
    ring = open_ring(n := 128, q, kind)
    a, m = model.random(ring, 2), model.moduli(ring)
    plus, minus = generator(kind).integers(0, n, (2, 3, 2, 5))
    plus[..., :2] = 0, n - 1
    dense = (plus[..., None] == np.arange(n)).sum(-2) - (minus[..., None] == np.arange(n)).sum(-2)
    f1, f2, f3 = factors = model.residues(ring, exact(dense)).astype(np.uint64)
    wanted = model.multiply(ring, a, (model.multiply(ring, f1, f2) + f3) % m)
    for method in "ntt", "schoolbook":
        assert same(ring.multiply_product_form(a, factors, method, bound=5), wanted)
    lists = [Sparse(*pair) for pair in zip(plus, minus, strict=True)]
    assert same(ring.multiply_product_form(a, lists), wanted)
    assert same(ring.multiply(lists[0], a[0]), model.multiply(ring, f1, a[0]))
    f1[1, ..., 77] = 6
    with pytest.raises(InputError, match=r"a\[1\]: a coefficient lies outside -5\.\.5"):
        ring.multiply(f1, a, "ntt", bound=5)
    with pytest.raises(InputError, match=r"a\[1\]: a position is out of range, expected 0 to 127"):
        ring.multiply(Sparse([[3], [n]]), a)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: Ring(4, 2**64 + 1, "cyclic"), "q: got 18446744073709551617"),
        (lambda: Ring(4, 2**40, "cyclic").multiply([1] * 4, [1] * 4, "fft"), "at most 2.32"),
        (lambda: Ring(4, 2**64, "cyclic").ntt([1] * 4), "has no transform"),
        (lambda: Ring(256, 3329, "negacyclic").ntt([1] * 256), "incomplete one, with layers=7"),
        (lambda: Ring(8, 17, "cyclic").ntt([1] * 8, layers=4), "layers: got 4, and n = 8 has 3"),
        (lambda: Ring(6, 13, "cyclic").ntt([1] * 6, layers=1), "needs n to be a power of two"),
        (lambda: Ring(8, 17, "cyclic").ntt([1] * 8, 2, layers=2), "one of order 4 modulo 17"),
        (lambda: Ring(4, 2**64 - 1, "cyclic").inverse([1] * 4), "a prime or a prime power"),
        (lambda: Ring(5, 17, "cyclic").inverse([1] * 5, "ntt"), "ntt does not apply"),
        (lambda: Ring(5, 2**40, "cyclic").inverse([1] * 5, "almost-inverse"), "at most 2.32"),
        (lambda: Ring(5, 17, "cyclic").inverse([1] * 5, "euclid"), "expected one of auto, ntt"),
    ],
)
def test_mistakes_get_a_clear_error(mistake, message):
    with pytest.raises(InputError, match=message):
        mistake()
