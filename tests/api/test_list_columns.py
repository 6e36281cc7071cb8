"""Columns of lists and of wide integers, columns as polynomials, and the errors about columns."""

import numpy as np
import pyarrow as pa
import pytest

import ringmill
from support import refused

pd, pl = pytest.importorskip("pandas"), pytest.importorskip("polars")
pytestmark = pytest.mark.skipif(not hasattr(pa, "string_view"), reason="needs PyArrow 16")

SIGNER, HASHER = ringmill.Signer("ML-DSA-44", "cpu"), ringmill.Hash("swifftx-256", "cpu")
PUBLIC, SECRET = SIGNER.keygen(seed=bytes(32))
MESSAGES = [b"", b"one", b"\0\xff", b"", b"last"]
SIGNATURES = SIGNER.sign_batch(SECRET, MESSAGES, deterministic=True)
RING = ringmill.Ring(4, 17, "negacyclic", "cpu")


@pytest.fixture(params=["list", "large_list", "chunked", "polars", "polars alone"])
def lists(request, monkeypatch):
    """Makes a column of lists of uint8. The Arrow ones are slices, with nulls on both sides."""
    if request.param == "polars alone":
        monkeypatch.setattr("ringmill._batch.columns._pyarrow", lambda **_: None)

    def make(rows):
        if request.param.startswith("polars"):
            return pl.Series(rows, dtype=pl.List(pl.UInt8))
        kind = (pa.large_list if request.param == "large_list" else pa.list_)(pa.uint8())
        column = pa.array([[7, None]] * 9 + rows + [[None]], kind)[9:-1]
        if request.param == "chunked":
            return pa.chunked_array([column[:1], column[:0], column[1:]])
        return column

    return make


def test_lists_of_uint8_are_bytes(lists):
    for messages in MESSAGES, [b"", b""], []:
        digests = HASHER.digest_batch(lists(list(map(list, messages))))
        assert np.array_equal(digests, HASHER.digest_batch(messages))
    assert SIGNER.verify_batch(PUBLIC, lists(SIGNATURES.tolist()), MESSAGES).all()


def test_a_list_that_holds_a_null_is_a_null(lists):
    column = lists([[], list(b"one"), [None, 255], None, list(b"last")])
    assert SIGNER.verify_batch(PUBLIC, SIGNATURES, column).tolist() == [1, 1, 0, 0, 1]
    with refused("messages[2]: got a null"):
        HASHER.digest_batch(column)


def test_lists_may_start_anywhere_in_their_values():
    values = pa.array([None, 9, 1, 2, 3], pa.uint8())[2:]
    column = pa.ListArray.from_arrays([0, 1, 3], values)
    assert np.array_equal(HASHER.digest_batch(column), HASHER.digest_batch([b"\1", b"\2\3"]))


def test_rows_stored_in_pandas_verify_after_parquet_and_in_polars(tmp_path):
    parquet = pytest.importorskip("pyarrow.parquet")
    frame = pd.DataFrame({"signature": list(SIGNATURES)})
    frame.to_parquet(path := tmp_path / "signed.parquet")
    for table in parquet.read_table(path), pl.from_pandas(frame):
        assert SIGNER.verify_batch(PUBLIC, table["signature"], MESSAGES).all()


def test_lists_of_wider_integers_are_not_bytes():
    with refused("messages: got a column of list<item: int64>"):
        HASHER.digest_batch(pa.array([[1, 2]]))


@pytest.mark.parametrize("name", ["Int128", "UInt128"])
def test_polars_integers_of_128_bits_are_integers(name):
    kind = getattr(pl, name, None) or pytest.skip("needs a later Polars")
    digests = HASHER.digest_batch([b"a"], unused_bits=pl.Series([3], dtype=kind))
    assert digests.tobytes() == HASHER.digest(b"a", unused_bits=3)
    index = pl.Series([0, 2**64, 0, None, 0], dtype=kind)
    verdicts = SIGNER.verify_batch([PUBLIC], SIGNATURES, MESSAGES, key_index=index)
    assert verdicts.tolist() == [1, 0, 1, 0, 1]
    row = [2**100, 1, 2, 3]
    for value, dtype in (row, kind), ([row], pl.List(kind)), ([row], pl.Array(kind, 4)):
        assert np.array_equal(
            RING.multiply(pl.Series(value, dtype=dtype), row), RING.multiply(value, row)
        )
        with pytest.raises(ringmill.InputError):
            HASHER.digest_batch(pl.Series(value, dtype=dtype))


@pytest.mark.parametrize(
    "form",
    [
        lambda items: pd.Series(items, [3, 2, 1, 0], "UInt64"),
        lambda items: pd.Series(items, dtype=object),
        lambda items: pl.Series(items, dtype=pl.UInt64),
        lambda items: pa.array(items, pa.uint64()),
        lambda items: pa.array(items, pa.uint64()).dictionary_encode("encode"),
        lambda items: pa.chunked_array([items[:1], items[1:]], pa.uint64()),
    ],
)
def test_a_column_of_integers_is_one_polynomial(form):
    a, b = [2**64 - 2, 1, 2, 3], [5, 6, 7, 8]
    assert np.array_equal(RING.multiply(form(a), form(b)), RING.multiply(a, b))
    assert np.array_equal(RING.try_inverse(form(b)).values, RING.try_inverse(b).values)
    with refused("b[2]: got a null"):
        RING.multiply(np.array(b), form([0, 1, None, 3]))


def test_a_plain_series_is_a_polynomial_and_is_left_as_it_was():
    a = pd.Series(range(4))
    assert RING.multiply(a, [1, 0, 0, 0]).tolist() == a.tolist() == [0, 1, 2, 3]
    with refused("expected integers"):
        RING.multiply(a / 2, a)


def test_a_column_of_lists_is_a_batch_of_polynomials(lists):
    rows = [[1, 2, 3, 4], [5, 6, 7, 255]]
    for column in lists(rows), pd.Series(rows), pl.Series(np.array(rows)):
        assert np.array_equal(RING.multiply(column, rows[0]), RING.multiply(rows, rows[0]))
    for bad in None, [1, None, 3, 4]:
        with pytest.raises(ringmill.InputError, match=r"a\[1(, 1)?\]: got a null"):
            RING.multiply(lists([rows[0], bad]), rows[0])
    with pytest.raises(ringmill.InputError, match=r"a list of 3|differ in length"):
        RING.multiply(lists([[1] * 3, [1] * 5]), rows[0])


def test_swifft_takes_columns_as_a_ring_does():
    swifft, rows = ringmill.Swifft(device="cpu"), np.arange(128).reshape(2, 64)
    for column in pa.array(rows.tolist()), pl.Series(rows), pd.DataFrame(rows):
        assert np.array_equal(swifft.add(column, pa.array(rows[0])), rows + rows[0])


def test_a_null_among_the_values_of_a_dictionary_is_named_if_an_item_uses_it():
    column = pa.array([b"a", None, b"b"]).dictionary_encode("encode")
    with refused("messages[1]: got a null"):
        HASHER.digest_batch(column)
    with refused("messages[2]: got a null"):
        HASHER.digest_batch(pa.chunked_array([column[2:], column]))
    with refused("messages[1]: got a null"):
        HASHER.digest_batch(pa.DictionaryArray.from_arrays([1, None, 0], column.dictionary[1:]))
    assert HASHER.digest_batch(column[2:]).tobytes() == HASHER.digest(b"b")


def test_an_error_lists_only_the_first_columns_of_a_wide_table():
    with refused("18, 19] and 2400 more, expected one column"):
        HASHER.digest_batch(pd.DataFrame(SIGNATURES))


def test_to_arrow_refuses_wider_integers():
    with refused("expected rows of uint8"):
        ringmill.to_arrow(RING.multiply([[1, 2, 3, 4]], [1, 0, 0, 0]))
