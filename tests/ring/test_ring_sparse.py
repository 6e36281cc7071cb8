"""Products from lists of positions, the search for a dense row's terms, and the almost inverse."""

import itertools

import numpy as np
import pytest

import ringmill
from models import ring as model
from models.ring import KINDS, SPARSE, generator
from ringmill import Sparse

# Those with 16-bit lanes, with sums that wrap or fit in 32 bits, and with sums that do not.
MODULI = [2, 2048, 2**16, 3, 2**16 + 1, 2**17, 2**32, 1061093377, 2**32 - 5]
heavy = pytest.mark.heavy


def positions(random, n, counts, batch=()):
    """The positions of 1 and of -1, which may repeat."""
    return [random.integers(0, n, (*batch, count), np.uint32) for count in counts]


def dense(n, plus, minus):
    def counted(listed):
        rows = listed.reshape(int(np.prod(listed.shape[:-1])), listed.shape[-1])
        return np.reshape([np.bincount(row, minlength=n) for row in rows], (*listed.shape[:-1], n))

    return counted(plus) - counted(minus)


def product_form(ring, a, factors):
    f1, f2, f3 = (dense(ring.n, *factor) for factor in factors)
    first = model.multiply(ring, f1, model.multiply(ring, f2, a)).astype(np.int64)
    return (first + model.multiply(ring, f3, a)) % ring.q


def check_lists(ring, factors, b):
    expected = model.multiply(ring, dense(ring.n, *factors[0]), b)
    assert np.array_equal(ring.multiply(Sparse(*factors[0]), b), expected), ring
    got = ring.multiply_product_form(b, tuple(Sparse(*factor) for factor in factors))
    assert np.array_equal(got, product_form(ring, b, factors)), ring


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("q", MODULI)
def test_lists_give_the_product_of_their_polynomials(open_ring, kind, q):
    for n in 1, 2, 15, 33, 128, 257:
        random = generator(n, q)
        factors = [positions(random, n, counts, (3,)) for counts in [(5, 4), (2, 7), (3, 3)]]
        check_lists(open_ring(n, q, kind), factors, random.integers(0, q, (3, n), np.uint32))


@heavy
def test_lists_in_seeded_random_rings(open_ring):
    random = generator("lists")
    for q in MODULI * 12:
        ring = open_ring(int(random.integers(1, 700)), q, KINDS[random.integers(2)])
        factors = [positions(random, ring.n, random.integers(0, 40, 2), (2,)) for _ in range(3)]
        check_lists(ring, factors, random.integers(0, q, (2, ring.n), np.uint32))


@pytest.mark.parametrize("q", [2048, 2**32 - 5])
@pytest.mark.parametrize("counts", [(0, 0), (0, 3), (3, 0)])
def test_a_list_may_be_empty(open_ring, q, counts):
    ring, random = open_ring(37, q, "negacyclic"), generator(q, counts)
    for empty in range(3):
        factors = [positions(random, 37, counts if i == empty else (2, 2), (2,)) for i in range(3)]
        check_lists(ring, factors, random.integers(0, q, (2, 37), np.uint32))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("q", [2**16, 2**22 + 1, 2**31 + 1, 2**32 - 1, 2**32])
def test_repeated_positions_drive_sums_to_their_limits(open_ring, kind, q):
    """1,023 terms are the most whose sum fits a word at q = 2^22 + 1, and 2,048 are one part."""
    ring = open_ring(9, q, kind)
    b = np.array([[q - 1] * 9, [0] * 9, [0xFFFF] * 9, [0, q - 1, 1] * 3], np.uint32)
    for counts in (1023, 0), (1024, 0), (0, 1023), (0, 1024), (2049, 1), (2048, 2048), (1, 4100):
        for position in 0, 8:
            plus, minus = (np.full(count, position, np.uint32) for count in counts)
            expected = model.multiply(ring, dense(9, plus, minus), b)
            assert np.array_equal(ring.multiply(Sparse(plus, minus), b), expected)


@pytest.mark.parametrize("q", [2048, 12289])
def test_any_operand_may_serve_the_whole_batch(open_ring, q):
    ring, random = open_ring(45, q, "cyclic"), generator(q)
    for *lists, last in itertools.product([(), (5,)], repeat=4):
        factors = [positions(random, 45, (3, 2), batch) for batch in lists]
        check_lists(ring, factors, random.integers(0, q, (*last, 45), np.uint32))


@pytest.mark.parametrize("q", [64, 2**16, 12289])
@pytest.mark.parametrize("dtype", ["bool", "int8", "uint8", "int16", "uint16", "int32", "int64"])
def test_lists_multiply_integers_of_any_width(open_ring, q, dtype):
    ring, random = open_ring(75, q, "negacyclic"), generator(q, dtype)
    b = random.integers(-(2**63), 2**63, (2, 75)).astype(dtype)
    lists = positions(random, 75, (4, 3), (2,))
    for result in np.uint16, np.uint32, np.int64:
        got = ring.multiply(Sparse(*lists), b, dtype=result)
        assert got.dtype == result
        assert np.array_equal(got, model.multiply(ring, dense(75, *lists), b))


@pytest.mark.parametrize("q", [2048, 12289])
@pytest.mark.parametrize("bad", [40, 2**30, 2**31, 2**32 - 1])
def test_a_position_out_of_range_fails_the_call_and_names_its_item(open_ring, q, bad):
    ring, b = open_ring(40, q, "cyclic"), np.ones((4, 40), np.uint32)
    for factor, sign in itertools.product(range(3), range(2)):
        factors = tuple(Sparse(*np.full((2, 4, 3), 39)) for _ in range(3))
        # Behind the back of Sparse, which refuses a position that no ring has, so a kernel gets it.
        factors[factor]._positions[2, 3 * sign + 2] = bad
        out = np.ones_like(b)
        with pytest.raises(ringmill.InputError, match=r"\[2[],]"):
            ring.multiply_product_form(b, factors, out=out)
        assert not out.any()
        with pytest.raises(ringmill.InputError, match=r"\[2[],]"):
            ring.multiply(factors[factor], b)


@heavy
@pytest.mark.parametrize("q", [2048, 2**32 - 5])
def test_lists_in_a_ring_too_long_for_shared_memory(open_ring, q):
    ring, random = open_ring(2**16 + 3, q, "negacyclic"), generator(q)
    factors = [positions(random, ring.n, (3, 2)) for _ in range(3)]
    check_lists(ring, factors, random.integers(0, q, ring.n, np.uint32))


@pytest.mark.parametrize("method", SPARSE)
@pytest.mark.parametrize("q", [2, 3, 256, 257, 2048, 2**32])
def test_a_byte_is_a_term_by_its_value_modulo_q(open_ring, method, q):
    ring, random = open_ring(70, q, "negacyclic"), generator(q)
    b, ternary = random.integers(0, q, 70, np.uint32), random.integers(-1, 2, 70, np.int8)
    for a in ternary, ternary != 0, abs(ternary).view(np.uint8):
        assert np.array_equal(ring.multiply(a, b, method), model.multiply(ring, a, b))
    for dtype, value in (np.uint8, 255), (np.uint8, 2), (np.int8, -2), (np.int8, -128):
        a = abs(ternary).astype(dtype)
        a[69] = value
        if value % q in (0, 1, q - 1):
            assert np.array_equal(ring.multiply(a, b, method), model.multiply(ring, a, b))
        else:
            with pytest.raises(ringmill.InputError, match="lies outside"):
                ring.multiply(a, b, method)


@heavy
@pytest.mark.parametrize("method", SPARSE)
@pytest.mark.parametrize("signs", [[1], [-1], [1, 1, -1, -1]])
def test_a_dense_row_with_more_terms_than_one_sum_takes(open_ring, method, signs):
    ring = open_ring(17_000, 2**32 - 5, "negacyclic")
    a, b = np.resize(np.array(signs, np.int8), ring.n), np.full(ring.n, ring.q - 1, np.uint32)
    assert np.array_equal(ring.multiply(a, b, method), model.multiply(ring, a, b))


def check_almost_inverse(ring, a):
    """Returns which polynomials have an inverse."""
    (got, ok), (expected, exists) = (
        ring.try_inverse(a, method="almost-inverse"),
        ring.try_inverse(a),
    )
    assert np.array_equal(ok, exists), ring
    assert np.array_equal(got, expected), ring
    ok = np.asarray(ok)
    assert (model.multiply(ring, a[ok], got[ok]) == np.eye(1, ring.n)).all()
    return ok


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("q", [2, 3, 5, 2048, 12289, 3**20, 65521**2, 2**32 - 5, 2**32])
@pytest.mark.parametrize(
    "lengths", [(1, 2, 7, 33), pytest.param((16, 64, 107, 255, 503), marks=heavy)]
)
def test_the_almost_inverse_is_the_inverse(open_ring, kind, q, lengths):
    found = []
    for n in lengths:
        random = generator(n, q)
        # Sparse rows take long shifts, and x^(n - 1) the longest.
        rows = random.integers(0, q, (8, n)) * (random.random((8, n)) < [[1.0]] * 5 + [[3 / n]] * 3)
        special = [np.zeros(n, int), np.full(n, q - 1), *np.eye(n, dtype=int)[[0, -1]] * (q - 1)]
        found += check_almost_inverse(open_ring(n, q, kind), np.vstack([rows, special])).tolist()
    assert 0.25 < np.mean(found) < 0.95


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("n", "q"), [(6, 2), (3, 4), (4, 3), pytest.param(4, 5, marks=heavy)])
def test_the_almost_inverse_of_every_polynomial_of_a_small_ring(open_ring, kind, n, q):
    everything = np.array(list(itertools.product(range(q), repeat=n)))
    assert 0 < check_almost_inverse(open_ring(n, q, kind), everything).sum() < len(everything)


@heavy
def test_an_almost_inverse_too_long_for_shared_memory(open_ring):
    a = generator("long").integers(0, 2048, (1, 8209))
    a[0, 0] += 1 - a.sum() % 2
    assert check_almost_inverse(open_ring(8209, 2048, "cyclic"), a).all()


def test_the_almost_inverse_names_an_item_that_has_none(open_ring):
    with pytest.raises(ringmill.NotInvertibleError, match=r"\[1\]"):
        open_ring(3, 2048, "cyclic").inverse([[1, 0, 0], [1, 1, 0]], method="almost-inverse")
