"""A Ring's arguments: shapes, strides, devices and mistakes."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from models import ring as model
from models.ring import generator
from ringmill import DeviceArray, InputError, Ring, to_device
from support import EMULATED, GPUS

RING = Ring(5, 97, "negacyclic")
A, B = generator("arrays").integers(-500, 500, (2, 4, 3, 5))


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def ring(request):
    return Ring(5, 97, "negacyclic", request.param)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ((), ()),
        ((1,), (3,)),
        ((4, 1), (3,)),
        ((2, 1, 3), (4, 1)),
        ((4, 3), (4, 3)),
        ((0,), ()),
        ((2, 0), (1,)),
    ],
)
def test_batches_broadcast(ring, first, second):
    a, b = (generator(shape).integers(0, 97, (*shape, 5)) for shape in (first, second))
    product = ring.multiply(a, b, "schoolbook")
    assert product.dtype == np.uint32
    assert np.array_equal(product, model.multiply(ring, a, b))


@pytest.mark.parametrize(
    "arrange",
    [
        lambda x: x[::-1, ::2],
        lambda x: x[..., ::-1],
        lambda x: x.transpose(1, 0, 2),
        np.asfortranarray,
        lambda x: np.broadcast_to(x[0, 0, ::-1], (3, 5)),
        lambda x: np.lib.stride_tricks.sliding_window_view(x.ravel(), 5),
        lambda x: np.frombuffer(b"\0" + x.tobytes(), x.dtype, offset=1).reshape(x.shape),
        lambda x: x.tolist(),
        memoryview,
    ],
)
def test_any_layout_works(ring, arrange):
    a, b = arrange(A), arrange(B)
    assert np.array_equal(ring.multiply(a, b, "ntt"), model.multiply(ring, a, b))
    assert np.array_equal(
        ring.try_inverse(a).values, ring.try_inverse(np.array(a, order="C")).values
    )


def test_pythons_own_integers_may_have_any_size():
    for a in [10**40, -(2**70), 3, 0, 1], [2**63, -1, 0, 0, 0]:
        assert np.array_equal(RING.multiply(a, B), RING.multiply([x % 97 for x in a], B))


def test_results_go_where_they_are_asked_to(ring):
    expected, wide = model.multiply(ring, A, B), np.full((4, 3, 8), 7, np.uint16)
    assert ring.multiply(A, B, "ntt", dtype=np.uint16).dtype == np.uint16
    out = wide[..., 1:6]
    assert ring.multiply(A, B, "ntt", out=out) is out
    assert np.array_equal(out, expected)
    assert (wide[..., [0, 6, 7]] == 7).all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Ring(0, 7, "cyclic"), "n: got 0, expected an integer from 1 to 131072"),
        (lambda: Ring(4, 1, "cyclic"), "q: got 1, expected an integer from 2 to"),
        (lambda: Ring(4.0, 7, "cyclic"), "n: got float"),
        (lambda: Ring(4, 7, "anticyclic"), "kind: got 'anticyclic', expected cyclic or negacyclic"),
        (
            lambda: RING.multiply(A[..., :4], B),
            r"a: got shape \(4, 3, 4\), expected 5 coefficients",
        ),
        (lambda: RING.multiply(A, 3), "b: got int, expected an array"),
        (
            lambda: RING.multiply(A, B[:2]),
            r"do not broadcast: a is a batch of shape \(4, 3\), b is a batch of shape \(2, 3\)",
        ),
        (lambda: RING.multiply(A * 1.0, B), "a: got dtype float64, expected integers"),
        (lambda: RING.multiply(A, [1, 2, 3.5, 4, 5]), r"b\[2\]: got float, expected an integer"),
        (lambda: RING.multiply([[1] * 5, [1] * 4], B), "a: its rows differ in length"),
        (lambda: RING.multiply(A, B, "toom"), "method: got 'toom', expected one of schoolbook, "),
        (
            lambda: RING.multiply(A, B, "sparse"),
            r"a\[0, 0\]: a coefficient lies outside -1..1 modulo q; .* bound",
        ),
        (
            lambda: RING.multiply(np.eye(5, dtype=int)[:, None] * [1, 1, 1, 2, 1], B[0], bound=1),
            r"a\[3, 0\]: a coeff",
        ),
        (
            lambda: RING.multiply((x := A.astype(np.uint32))[:2], B[:2, :1], out=x[1:3]),
            "out: this output overlaps a",
        ),
        (lambda: RING.multiply(A, B, bound=0), "bound: got 0"),
        (lambda: RING.multiply(A, B, window=3), "window: it is for the method sliding-window"),
        (
            lambda: RING.multiply(A, B, dtype=np.int32),
            "dtype: got int32, expected uint16 or uint32 or uint64 or int64",
        ),
        (
            lambda: Ring(5, 65537, "cyclic").multiply(A, B, dtype="uint16"),
            "uint16 cannot hold residues modulo 65537",
        ),
        (
            lambda: RING.multiply(A, B, out=np.zeros((3, 5), np.uint32)),
            r"out: got shape \(3, 5\), expected \(4, 3, 5\)",
        ),
        (
            lambda: RING.multiply(A, B, out=np.zeros((4, 3, 5), np.uint32)[..., ::-1]),
            "out: got strides",
        ),
        (lambda: RING.multiply(x := A.astype(np.uint32), B, out=x), "out: this output overlaps a"),
        (
            lambda: RING.multiply_product_form(A, (B, B)),
            r"factors: got 2 of them, expected \(f1, f2, f3\)",
        ),
        (
            lambda: RING.multiply_product_form(A, (0 * B, B, 0 * B), bound=1),
            r"factors\[0, 0\]: in this item, a coefficient of f1, f2 or f3",
        ),
        (
            lambda: RING.ntt(A, order="reversed"),
            "order: got 'reversed', expected natural or bit-reversed",
        ),
    ],
)
def test_a_mistake_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.parametrize(
    ("n", "q", "method", "reason"),
    [
        (7, 12, "crt", "it needs q to be a prime power, and q is 12"),
        (256, 2048, "crt", "it needs q coprime to n, and 2 divides both"),
        (2049, 2, "crt", "it needs n of at most 2048, and n is 2049"),
        (7, 2, "tensor", "it needs a GPU"),
    ],
)
def test_a_method_that_does_not_apply_is_unlisted_and_says_why(n, q, method, reason):
    ring = Ring(n, q, "cyclic", "cpu")
    assert set(Ring(7, 2, "cyclic", "cpu").methods) - set(ring.methods) == {method} - {"tensor"}
    assert method not in ring.methods
    with pytest.raises(InputError, match=f"{method} does not apply: {reason}"):
        ring.multiply(np.zeros((0, n), int), np.zeros(n, int), method.upper())


def test_tensor_is_listed_where_there_is_a_gpu():
    assert ("tensor" in RING.methods) == bool(GPUS)


def test_a_ring_pickles_and_threads_may_race_to_build_its_tables():
    ring = pickle.loads(pickle.dumps(Ring(101, 3**5, "cyclic", "cpu", threads=2, simd="portable")))
    assert (repr(ring), ring.simd) == ("Ring(101, 243, 'cyclic', device='cpu')", "portable")
    a, b = generator("threads").integers(-1, 2, (2, 50, 101))
    with ThreadPoolExecutor(8) as pool:
        products = list(
            pool.map(lambda method: ring.multiply(a, b, method), sorted(ring.methods * 4))
        )
    assert (np.array(products) == model.multiply(ring, a, b)).all()


@pytest.mark.gpu
def test_an_operand_on_the_device_puts_the_result_there():
    for a, b in (to_device(A), B), (A[0, 0], to_device(B)), (to_device(A[:, :1]), to_device(B[0])):
        product = RING.multiply(a, b, "tensor")
        assert isinstance(product, DeviceArray)
        host = [x.to_numpy() if isinstance(x, DeviceArray) else x for x in (a, b)]
        assert np.array_equal(product.to_numpy(), model.multiply(RING, *host))
    inverses, ok = RING.try_inverse(to_device(A))
    assert ok.all()
    assert np.array_equal(inverses.to_numpy(), Ring(5, 97, "negacyclic", "cpu").inverse(A))
    with pytest.raises(InputError, match="a: it is on cuda:0, but the device asked for is the cpu"):
        Ring(5, 97, "negacyclic", "cpu").multiply(to_device(A), B, out=np.zeros(A.shape, np.uint32))


@pytest.mark.gpu
@pytest.mark.heavy
@pytest.mark.parametrize("library", ["cupy", "torch"])
def test_strided_arrays_of_other_libraries(library):
    if EMULATED:
        pytest.skip("needs a real GPU")
    module = pytest.importorskip(library)
    a, b = (module.from_dlpack(to_device(x)) for x in (A.swapaxes(0, 2), B))
    product = RING.multiply(a.swapaxes(0, 2)[::2], b[1::2])
    assert np.array_equal(product.to_numpy(), model.multiply(RING, A[::2], B[1::2]))


def test_any_byte_but_zero_in_an_array_of_bools_is_one():
    ring = Ring(3, 97, "cyclic", "cpu")
    raw = np.array([[0, 1, 7], [255, 0, 2]], np.uint8)
    bools = raw.view(bool)
    for operand in bools, list(bools), np.asfortranarray(bools), memoryview(bools):
        assert ring.multiply(operand, [1, 0, 0], bound=1).tolist() == [[0, 1, 1], [1, 0, 1]]
        assert ring.pointwise([5, 5, 5], operand).tolist() == [[0, 5, 5], [5, 0, 5]]
    assert ring.multiply(bools[:0], [1, 0, 0]).shape == (0, 3)
    assert raw[0, 2] == 7


@pytest.mark.parametrize("shape", [(4,), (1, 4), (3, 4)])
@pytest.mark.parametrize("dtype", ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "q", ">i4"])
def test_dense_operands_give_what_lists_do_and_the_same_errors(shape, dtype):
    ring = Ring(4, 97, "negacyclic", "cpu")
    a, b = generator(shape).integers(-100, -3, (2, *shape)).astype(dtype)
    product = ring.multiply(a, b)
    assert (product.dtype, product.tolist()) == (
        np.uint32,
        ring.multiply(a.tolist(), b.tolist()).tolist(),
    )
    a[...], messages = 0, []
    a.flat[-1] = 5
    for given in a, a.tolist():
        with pytest.raises(InputError, match="lies outside") as raised:
            ring.multiply(given, b, bound=1)
        messages.append(str(raised.value))
    assert messages[0] == messages[1]
