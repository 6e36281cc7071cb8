"""Matrix products and prepared operands."""

import pickle

import numpy as np
import pytest

from models import any_ring as model
from models.any_ring import GOLDILOCKS, MIXED_PRIMES, exact, name_of, prime, same
from models.ring import KINDS
from ringmill import DeviceArray, InputError, Ring, Sparse, to_device
from support import run_python

RINGS = [(256, 3329), (128, 8380417), (64, 2**13), (21, 2**32), (4, 17), (2, 7), (1, 2)]
RINGS += [(128, prime(32)), (64, GOLDILOCKS), (10, 2**64), (8, MIXED_PRIMES), (128, MIXED_PRIMES)]
every_ring = pytest.mark.parametrize(("n", "q"), RINGS, ids=name_of)


@every_ring
@pytest.mark.parametrize("kind", KINDS)
def test_a_matrix_times_a_vector_plus_another(open_ring, kind, n, q):
    ring = open_ring(n, q, kind)
    for rows, columns in (2, 3), (3, 1), (1, 1):
        a, s, e = (
            model.random(ring, 2, *shape) for shape in [(rows, columns), (columns,), (rows,)]
        )
        wanted = model.matmul(ring, a, s)
        assert same(ring.matmul(a, s), wanted)
        assert same(ring.matmul(a, s, add=e[0]), (wanted + exact(e[0])) % model.moduli(ring))
        assert same(ring.matmul(a[0], s), model.matmul(ring, a[0], s))
        assert same(ring.matmul(a, s[1]), model.matmul(ring, a, s[1]))
        assert same(ring.matmul(ring.prepare(a), s), wanted)
        assert same(ring.matmul(ring.prepare(a[0]), ring.prepare(s[0])), wanted[0])


@every_ring
def test_a_prepared_operand_is_the_same_on_every_back_end(open_ring, n, q):
    ring, other = open_ring(n, q, "negacyclic"), Ring(n, q, "negacyclic", "cpu", simd="portable")
    a, b = model.random(ring, 2, 1), model.random(ring, 3)
    wanted, prepared = model.multiply(ring, a, b), ring.prepare(a)
    assert prepared.shape == a.shape
    assert same(ring.multiply(prepared, b), wanted)
    assert same(other.multiply(b, prepared), wanted)
    assert same(ring.multiply(other.prepare(a), ring.prepare(b), "ntt"), wanted)


@pytest.mark.parametrize("q", [2**29, 2**32, 2**48, 2**64])
@pytest.mark.parametrize("kind", KINDS)
def test_sums_of_the_largest_products_do_not_wrap(open_ring, kind, q):
    ring = open_ring(4, q, kind)
    for columns in 1, 2, 3, 7, 8, 9, 300:
        top = np.full((1, columns, 4), q - 1, np.uint64)
        wanted = exact([4] * 4 if kind == "cyclic" else [-2, 0, 2, 4]) * columns % q
        assert same(ring.matmul(top, top[0])[0], wanted)


def test_the_most_columns_of_the_longest_residues_are_exact():
    ring, top = Ring(32, 2**64, "cyclic", "cpu"), np.full((1, 2**16, 32), 2**64 - 1, np.uint64)
    assert ring.matmul(top, top[0]).tolist() == [[2**21] * 32]


@pytest.mark.parametrize("q", [3329, MIXED_PRIMES], ids=name_of)
def test_matrices_broadcast_in_any_layout(open_ring, q):
    ring = open_ring(16, q, "negacyclic")
    a, s = model.random(ring, 2, 1, 3, 2), model.random(ring, 4, 3)
    transposed = a.swapaxes(2, 3)
    assert same(ring.matmul(transposed, s[:, ::-1]), model.matmul(ring, transposed, s[:, ::-1]))
    assert ring.matmul(transposed[:0], s).shape == (0, 4, 2, *model.shape_of(ring))


def test_threads_share_one_large_item():
    primes = [prime(50), prime(60), prime(40)]
    alone, shared = (Ring(8192, primes, "negacyclic", "cpu", threads=k) for k in (1, 3))
    a = alone.sample("uniform", (2, 2), 0)
    for call in [
        lambda ring: ring.matmul(a, a[0], add=a[1]),
        lambda ring: ring.inverse(a[0, 0]),
        lambda ring: ring.extend(a[0], Ring(8192, 2**64, "negacyclic")),
        lambda ring: ring.sample("uniform", (), 1),
    ]:
        assert np.array_equal(call(alone), call(shared))


@pytest.mark.parametrize("threads", [1, 2])
def test_a_signal_stops_one_large_item(threads):
    """The handler runs within the call if it sees that none of the result has been written."""
    code = f"""
import signal, numpy as np, ringmill
ring = ringmill.Ring(4096, 2**64, "cyclic", "cpu", threads={threads}, simd="portable")
matrix, out = np.ones((1, 1024, 4096), np.uint8), np.zeros((1, 4096), np.uint64)
def handle(*_):
    print(out.any())
    raise KeyboardInterrupt
ring.matmul(matrix[:, :300], matrix[0, :300])
signal.signal(signal.SIGALRM, handle)
signal.setitimer(signal.ITIMER_REAL, 0.01)
try:
    ring.matmul(matrix, matrix[0], out=out)
except KeyboardInterrupt:
    print("stopped")
"""
    assert run_python(code).split() == ["False", "stopped"]


@pytest.mark.gpu
def test_a_result_is_where_the_operands_were():
    for device in "auto", "cuda":
        ring = Ring(32, 3329, "negacyclic", device)
        a, s = model.random(ring, 2, 2), model.random(ring, 3, 2)
        wanted, from_host, from_gpu = (
            model.matmul(ring, a, s),
            ring.prepare(a),
            ring.prepare(to_device(a)),
        )
        for matrix, vector, kind in [
            (from_host, s, np.ndarray),
            (from_host, to_device(s), DeviceArray),
            (from_gpu, s, DeviceArray),
            (to_device(a), s, DeviceArray),
            (a, to_device(s), DeviceArray),
        ]:
            assert isinstance(result := ring.matmul(matrix, vector), kind)
            assert same(result, wanted)


RING = Ring(4, 17, "negacyclic")
MATRIX = np.ones((2, 3, 4), int)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: RING.matmul(MATRIX[0], MATRIX[0]), r"matrix: .*expected \(..., rows, columns\)"),
        (lambda: RING.matmul(MATRIX, MATRIX[:, 0]), r"vector: .*expected \(..., 3\)"),
        (lambda: RING.matmul(MATRIX, MATRIX[0], add=MATRIX[0]), r"add: .*expected \(..., 2\)"),
        (lambda: RING.matmul(MATRIX[:, :0], MATRIX[0, :0]), "got 0 columns"),
        (lambda: RING.matmul([MATRIX] * 2, [MATRIX[0]] * 3), "do not broadcast"),
        (lambda: RING.matmul(MATRIX, MATRIX[0], add=RING.prepare(MATRIX[:, 0])), "add: a prepared"),
        (lambda: RING.add(RING.prepare(MATRIX), MATRIX), "a: got Prepared"),
        (lambda: RING.multiply(RING.prepare(MATRIX), MATRIX, "karatsuba"), "needs auto or ntt"),
        (lambda: RING.multiply(RING.prepare(MATRIX), MATRIX, bound=1), "bound: it cannot"),
        (lambda: RING.multiply(Sparse([0]), RING.prepare(MATRIX)), "b: got Prepared"),
        (lambda: Ring(4, 17, "cyclic").multiply(RING.prepare(MATRIX), MATRIX), "another ring"),
        (lambda: pickle.dumps(RING.prepare(MATRIX)), "cannot be pickled"),
    ],
)
def test_mistakes_get_a_clear_error(mistake, message):
    with pytest.raises(InputError, match=message):
        mistake()
