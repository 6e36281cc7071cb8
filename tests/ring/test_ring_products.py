"""Every method on every back end, against exact integers."""

import math

import numpy as np
import pytest

import ringmill
from models import ring as model
from models.ring import KINDS, SPARSE, generator
from support import EMULATED

METHODS = [*ringmill.Ring(1, 2, "cyclic", "cpu").methods, "tensor"]
FAST = ("ntt", "fft", "tensor", "auto")
MODULI = [2, 3, 127, 256, 2048, 3329, 12289, 2**16, 2**16 + 1, 8383489, 49201153, 1061093377]
MODULI += [1062469633, 1068236801, 1073479681]  # the auxiliary primes
MODULI += [2**30 + 3, 2**31, 3221225473, 3**20, 2**32 - 5, 2**32 - 1, 2**32]
heavy = pytest.mark.heavy


@pytest.fixture(params=METHODS)
def method(request, backend):
    if request.param == "tensor" and backend.simd:
        pytest.skip("tensor cores are a GPU's")
    return request.param


def operands(ring, method, count):
    random = generator(ring.n, ring.q, count)
    a, b = random.integers(0, ring.q, (2, count, ring.n), np.uint32)
    return random.integers(-1, 2, a.shape, np.int8) if method in SPARSE else a, b


def check(ring, method, count=2, extreme=True):
    """Returns whether the method applies."""
    if method not in ring.methods:
        return False
    pairs = [operands(ring, method, count)]
    if extreme:
        a, b = model.extremes(ring.n, ring.q)
        pairs.append(
            (np.resize([[1], [-1]], (len(a), 1)) * np.ones_like(a) if method in SPARSE else a, b)
        )
    for a, b in pairs:
        assert np.array_equal(ring.multiply(a, b, method), model.multiply(ring, a, b)), ring
    return True


def test_the_two_models_agree_with_the_definition():
    a, b = generator("model").integers(0, 2**32, (2, 70)).tolist()
    whole = [sum(a[i] * b[k - i] for i in range(70) if 0 <= k - i < 70) for k in range(140)]
    assert model.by_packing(a, b) == whole
    assert model.flint is None or model.by_flint(a, b) == whole


def test_a_few_rings_of_each_sort(open_ring, method):
    rings = [
        (1, 2),
        (5, 2**32),
        (32, 193),
        (33, 2**32 - 5),
        (107, 64),
        (150, 3**7 + 2),
        (256, 1061093377),
    ]
    assert (
        sum(
            check(open_ring(n, q, kind), method, extreme=n < 40) for n, q in rings for kind in KINDS
        )
        >= 8
    )


@heavy
@pytest.mark.parametrize("kind", KINDS)
def test_every_small_length(open_ring, method, kind):
    applied = [check(open_ring(n, MODULI[n % len(MODULI)], kind), method) for n in range(1, 140)]
    assert sum(applied) > 100


@heavy
@pytest.mark.parametrize("kind", KINDS)
def test_every_sort_of_modulus(open_ring, method, kind):
    assert sum(check(open_ring(n, q, kind), method) for n in (64, 277) for q in MODULI) > 25


@heavy
def test_seeded_random_rings(open_ring, method):
    random, applied = generator("rings"), 0
    for _ in range(40):
        n, q = int(2 ** random.uniform(0, 11)), int(2 ** random.uniform(1, 32))
        while random.random() < 0.99 and any(
            q % d == 0 for d in range(2, min(math.isqrt(q) + 1, 30))
        ):
            q += 1  # so that some are prime
        applied += check(open_ring(n, q, KINDS[random.integers(2)]), method, 3, extreme=False)
    assert applied > 8


@heavy
@pytest.mark.parametrize("log", range(8, 18))
def test_powers_of_two_and_their_neighbours(open_ring, method, log):
    n = 2**log
    if n > (2048 if method == "crt" else 2**17 if method in FAST else 4096):
        pytest.skip("past this method's range")
    direct = 1061093377 if n <= 8192 else 1073479681
    rings = [
        (n, direct, "negacyclic"),
        (n, direct, "cyclic"),
        (n - 1, 2**32, "negacyclic"),
        (n, 2**32 - 5, "negacyclic"),
        (n // 2 + 1, 2048, "cyclic"),
    ]
    assert all(
        check(open_ring(*ring), method, 1, extreme=k in (0, 2, 3)) for k, ring in enumerate(rings)
    )


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("q", [2**16 + 1, 49201153, 133857281])
def test_small_primes_take_any_words_at_every_number_of_layers(open_ring, backend, kind, q):
    """Vector targets reduce lazily for these. The last is just within what they allow."""
    if not backend.simd:
        pytest.skip("a GPU has one NTT for all primes")
    for log in range(6, 15):
        ring = open_ring(2**log, q, kind)
        a, b = generator(log, q).integers(0, 2**32, (2, 4, ring.n), np.uint32)
        a[0], b[0], a[1], b[1] = 2**32 - 1, 2**32 - 1, 0, 2**31 + 2**15
        expected = model.multiply(ring, a % q, b % q)
        assert np.array_equal(ring.multiply(a, b, "ntt"), expected), ring
        wide = ring.multiply(a.astype(np.int64), b.astype(np.uint64), "ntt")
        assert np.array_equal(wide, expected), ring


@pytest.mark.parametrize(
    ("method", "n", "q"),
    [
        ("ntt", 8192, 49201153),
        ("ntt", 2100, 2**20),
        ("fft", 1100, 2**32 - 5),
        ("fft", 4096, 12289),
        ("ntt", 234, 1073479681),
        ("tensor", 2100, 2**31 - 1),
        ("tensor", 1171, 2048),
        ("tensor", 1000, 257),
        ("sliding-window", 1800, 2048),
    ],
)
def test_rings_that_take_other_paths_on_a_gpu(open_ring, backend, method, n, q):
    """On the emulator, whose shared memory is small, these reach global memory."""
    assert check(open_ring(n, q, "negacyclic"), method, 1, extreme=False) or backend.simd


@heavy
@pytest.mark.parametrize("method", ["karatsuba", *SPARSE])
def test_the_longest_ring_under_the_methods_that_can_finish_it(open_ring, method):
    ring = open_ring(2**17, 2**32 - 5, "negacyclic")
    a, b = operands(ring, "sparse", 1)
    a[:, 200:-200] = 0
    assert np.array_equal(ring.multiply(a, b, method), model.multiply(ring, a, b))


@pytest.mark.parametrize("bound", [1, 2, 127, 128, 40000, 2**31])
def test_a_bound_holds_up_to_its_edge_and_no_further(open_ring, method, bound):
    ring = open_ring(37, 2**32 - 5, "negacyclic")
    a, b = (
        generator(bound).integers(-bound, bound, (3, 37), endpoint=True),
        operands(ring, method, 3)[1],
    )
    a[1], a[2] = bound, -bound
    assert np.array_equal(ring.multiply(a, b, method, bound=bound), model.multiply(ring, a, b))
    for sign in (1, -1) if bound < ring.q // 2 else ():
        a[2, 36], out = sign * (bound + 1), np.ones((3, 37), np.uint32)
        with pytest.raises(
            ringmill.InputError, match=rf"^a\[2\]: a coefficient lies outside -{bound}\.\.{bound} "
        ):
            ring.multiply(a, b, method, bound=bound, out=out)
        assert not out.any()


@pytest.mark.parametrize("window", [1, 2, 3, 8, 32])
@pytest.mark.parametrize("kind", KINDS)
def test_every_window_gives_the_same_product(open_ring, window, kind):
    for n in (3, 200):
        ring = open_ring(n, 12289, kind)
        a, b = operands(ring, "sparse", 3)
        a *= generator(n).random(a.shape) < [[1], [0.3], [0.05]]
        assert np.array_equal(
            ring.multiply(a, b, "sliding-window", window=window), model.multiply(ring, a, b)
        )


@pytest.mark.parametrize(("n", "q"), [(35, 2048), (64, 12289)])
def test_either_operand_may_serve_the_whole_batch(open_ring, method, n, q):
    ring = open_ring(n, q, "negacyclic", chunk=19)
    a, b = operands(ring, method, 21 if EMULATED else 67)
    for x, y in (a[0], b), (a, b[0]), np.broadcast_arrays(a[0], b[0], a)[:2]:
        assert np.array_equal(ring.multiply(x, y, method), model.multiply(ring, x, y))


@pytest.mark.parametrize("shared", ["", "a", "f1 f2 f3", "f2", "a f1 f3"])
def test_the_product_form(open_ring, method, shared):
    for n, q, kind in (67, 2048, "cyclic"), (32, 1061093377, "negacyclic"):
        ring = open_ring(n, q, kind)
        given = dict(zip(("f1", "f2", "f3"), generator(n).integers(-1, 2, (3, 3, n)), strict=True))
        given["a"] = operands(ring, method, 3)[1]
        f1, f2, f3, a = (
            value[0] if name in shared.split() else value for name, value in given.items()
        )
        expected = model.multiply(ring, a, model.multiply(ring, f1, f2) + f3)
        assert np.array_equal(ring.multiply_product_form(a, (f1, f2, f3), method), expected)


@heavy
@pytest.mark.parametrize(
    ("n", "q", "method"),
    [(1024, 49201153, "ntt"), (1171, 2048, "auto"), (64, 257, "fft"), (32, 193, "ntt")],
)
def test_a_large_batch_matches_its_items_alone(open_ring, n, q, method):
    """It spans many tasks, chunks and turns of each block, and rounds of cuFFT."""
    ring = open_ring(n, q, "negacyclic")
    a, b = operands(ring, method, 7)
    picks = generator("picks").integers(0, 7, 2**22 // n + 5)
    assert np.array_equal(
        ring.multiply(a[picks], b[picks], method), model.multiply(ring, a, b)[picks]
    )


@pytest.mark.parametrize("q", [2, 2048, 12289, 2**31 + 11, 2**32])
@pytest.mark.parametrize("dtype", ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", ">i4", "?"])
def test_integers_of_any_width_are_reduced(open_ring, q, dtype):
    native = np.dtype(dtype).newbyteorder("=")
    limits = (0, 1) if dtype == "?" else (np.iinfo(native).min, np.iinfo(native).max)
    for n, count in (37, 2), (32, 32):  # the second fills a network, whose loads are special
        ring = open_ring(n, q, "negacyclic")
        if count > 2 and q != 12289:
            continue
        a = generator(dtype).integers(*limits, (count, n), native, endpoint=True)
        a[0, :2] = limits
        a = a.astype(dtype)
        assert np.array_equal(ring.multiply(a, a[::-1], "ntt"), model.multiply(ring, a, a[::-1]))
        assert (
            ring.pointwise(a, a[0]).tolist()
            == (a.astype(object) * a[0].astype(object) % q).tolist()
        )


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("q", "bound"), [(64, 1), (2048, 1), (2048, 200), (2048, None), (2**16, None), (2**17, 3)]
)
def test_short_words_modulo_a_power_of_two(open_ring, backend, kind, q, bound):
    """Tensor cores take their bytes unreduced."""
    ring, method = open_ring(401, q, kind), "ntt" if backend.simd else "tensor"
    a, b = generator(q).integers(-(2**15), 2**15, (2, 2, 401), np.int16)
    if bound:
        a = (a % (2 * bound + 1) - bound + (a & -min(q, 2**15)) * (q < 2**15)).astype(np.int16)
    assert np.array_equal(ring.multiply(a, b, method, bound=bound), model.multiply(ring, a, b))
    if bound:
        a[1, 400] = -bound - 1
        with pytest.raises(ringmill.InputError, match=r"a\[1\]: a coefficient"):
            ring.multiply(a, b, method, bound=bound)
