"""Sums, scalars, centring and automorphisms, against Python's integers."""

import math

import numpy as np
import pytest

from models import any_ring as model
from models.any_ring import MODULI, exact, name_of, same
from models.ring import KINDS, generator
from ringmill import DeviceArray, InputError, Ring, device_empty, to_device

every_modulus = pytest.mark.parametrize("q", MODULI, ids=name_of)


def lengths(q):
    return [2, 64] if isinstance(q, list) else [1, 7, 70]


@every_modulus
def test_the_arithmetic_is_that_of_the_integers(open_ring, q):
    for n in lengths(q):
        ring = open_ring(n, q, "negacyclic")
        a, b = model.random(ring, 3), model.random(ring, 3, label="b")
        x, y, m = exact(a), exact(b), model.moduli(ring)
        assert ring.add(a, b).dtype == (np.uint32 if ring.q <= 2**32 else np.uint64)
        assert same(ring.add(a, b), (x + y) % m)
        assert same(ring.subtract(a, b[0]), (x - y[0]) % m)
        assert same(ring.negate(a), -x % m)
        assert same(ring.pointwise(a, b), x * y % m)
        assert same(ring.centre(a), (x + m // 2) % m - m // 2)
        for k in 0, -1, 3**90, np.int8(-5):
            assert same(ring.scale(a, k), x * int(k) % m)


@every_modulus
def test_integers_of_every_width_and_sign_are_reduced(open_ring, q):
    ring = open_ring(lengths(q)[-1], q, "cyclic")
    shape, m = model.shape_of(ring), model.moduli(ring)
    for dtype in "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8":
        limits = np.iinfo(dtype)
        a = generator(dtype).integers(limits.min, limits.max, shape, dtype, endpoint=True)
        a[..., :3] = limits.min, limits.max, limits.max - 1
        assert same(ring.negate(a), -exact(a) % m), dtype
        assert same(ring.multiply(a, a[..., ::-1], "ntt"), model.multiply(ring, a, a[..., ::-1]))
    flags = generator("flags").integers(0, 256, shape, np.uint8) // 64 * 7
    assert same(ring.scale(flags.view(bool), 1), flags != 0)
    huge = exact(a) * -(3**50)
    assert same(ring.scale(huge.tolist(), 1), huge % m)


@every_modulus
def test_a_result_has_any_dtype_that_holds_it(open_ring, q):
    ring = open_ring(lengths(q)[-1], q, "negacyclic")
    a, largest = model.random(ring, 2), np.max(model.moduli(ring)) - 1
    for call in ring.add, ring.multiply:
        wanted = exact(call(a, a))
        for dtype in np.uint16, np.uint32, np.uint64, np.int64:
            if largest > np.iinfo(dtype).max:
                with pytest.raises(InputError, match="cannot hold residues"):
                    call(a, a, dtype=dtype)
                continue
            out = np.empty(a.shape, dtype)
            assert call(a, a, dtype=dtype).dtype == dtype
            assert call(a, a, out=out) is out
            assert same(out, wanted)
    for dtype in np.int16, np.int32:
        if largest // 2 <= np.iinfo(dtype).max:
            assert same(ring.centre(a, dtype=dtype), exact(ring.centre(a)))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "q", [2, 3329, 2**32, model.GOLDILOCKS, 2**64, model.MIXED_PRIMES], ids=name_of
)
def test_an_automorphism_substitutes_a_power_of_x(open_ring, kind, q):
    for n in [*lengths(q), 128]:
        ring = open_ring(n, q, kind)
        a = model.random(ring, 2)
        for k in -1, 1, 2, 3, 5, 2 * n + 1, 11**30:
            if math.gcd(k, n if kind == "cyclic" else 2 * n) == 1:
                assert same(ring.automorphism(a, k), model.automorphism(ring, a, k)), (n, k)
            else:
                with pytest.raises(InputError, match="is not an automorphism: k must be"):
                    ring.automorphism(a, k)


@pytest.mark.parametrize("q", [3329, model.GOLDILOCKS, model.MIXED_PRIMES], ids=name_of)
def test_the_output_may_be_an_operand(open_ring, q):
    ring = open_ring(32, q, "negacyclic")
    a, b = model.random(ring, 4, 3), model.random(ring, 3)
    calls = [
        (ring.add, b),
        (ring.subtract, b),
        (ring.pointwise, b),
        (ring.negate,),
        (ring.scale, 7),
    ]
    for call, *others in calls:
        for part in np.s_[:], np.s_[0], np.s_[::2]:
            x = a.copy()
            assert same(call(x[part], *others, out=x[part]), exact(call(a[part], *others)))
    x = b.copy()
    assert same(ring.add(x, x, out=x), exact(ring.scale(b, 2)))
    assert same(ring.subtract(b, x, out=x), exact(ring.negate(b)))
    for overlapping in [
        lambda: ring.add(x[1:], x[1:], out=x[:2]),
        lambda: ring.add(x[0], x, out=x),
        lambda: ring.add(a[:, 1:], a[:, 1:], out=a[:, :2]),
        lambda: ring.multiply(x, b, out=x),
        lambda: ring.automorphism(x, 3, out=x),
    ]:
        with pytest.raises(InputError, match="out: this output overlaps"):
            overlapping()


@pytest.mark.gpu
@pytest.mark.parametrize("q", [3329, model.MIXED_PRIMES], ids=name_of)
def test_data_stays_on_a_gpu_through_a_whole_computation(q):
    def compute(ring, place, empty):
        shape = model.shape_of(ring)
        matrix = ring.sample("uniform", (2, 2), 1, out=empty((2, 2, *shape), np.uint64))
        s = place(model.random(ring, 2))
        t = ring.matmul(ring.prepare(matrix), s, add=ring.negate(s))
        u = ring.matmul(t.reshape(1, 2, *shape), s)[0]
        ring.add(u, ring.automorphism(t[-1], 5), out=u)
        return ring.centre(ring.scale(ring.multiply(t[1:], u), 3))

    result = compute(Ring(64, q, "negacyclic"), to_device, device_empty)
    assert isinstance(result, DeviceArray)
    assert same(result, compute(Ring(64, q, "negacyclic", "cpu"), np.asarray, np.empty))


@pytest.mark.gpu
def test_a_device_array_has_parts_and_other_shapes():
    host = np.arange(24).reshape(4, 3, 2)
    array = to_device(host)
    for index in 0, -1, np.int8(2), np.s_[1:3], np.s_[3:1], np.s_[:]:
        assert np.array_equal(array[index].to_numpy(), host[index])
    assert np.array_equal(array[2].reshape(2, -1).to_numpy(), host[2].reshape(2, -1))
    assert len(list(array)) == 4
    for mistake in [lambda: array[::2], lambda: array[0, 1], lambda: array.reshape(5)]:
        with pytest.raises(InputError):
            mistake()


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda ring: ring.scale([1] * 4, 1.5), "k: got float, expected an integer"),
        (lambda ring: ring.scale([1] * 4, np.ones(4, int)), "k: got ndarray, expected an integer"),
        (lambda ring: ring.add([1] * 4, [1] * 3), "b: got shape .3,., expected 4 coefficients"),
        (lambda ring: ring.add([[1] * 4] * 2, [[1] * 4] * 3), "do not broadcast"),
        (lambda ring: ring.centre([1] * 4, dtype=np.uint32), "expected int16 or int32 or int64"),
        (lambda ring: ring.automorphism([1] * 4, 2), "k must be odd"),
    ],
)
def test_mistakes_get_a_clear_error(mistake, message):
    with pytest.raises(InputError, match=message):
        mistake(Ring(4, 17, "negacyclic"))
