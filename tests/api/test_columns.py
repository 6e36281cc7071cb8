"""Columns of pandas, Polars and other Arrow libraries as batch arguments."""

import sys

import numpy as np
import pyarrow as pa
import pytest

import ringmill
from ringmill._batch import rows as batch_rows
from support import as_list, refused, run_python

pytestmark = pytest.mark.skipif(not hasattr(pa, "string_view"), reason="needs PyArrow 16")

SIGNER, KEM = ringmill.Signer("ML-DSA-44", "cpu"), ringmill.Kem("ML-KEM-512", "cpu")
HASHER = ringmill.Hash("swifftx-256", "cpu")
PUBLIC, SECRET = SIGNER.keygen(seed=bytes(32))
TEXTS = ["", "twelve bytes", "thirteen byte", "né à 東京 🙂", "zero\0", "long " * 40, ""]
MESSAGES = [text.encode() for text in TEXTS]
SIGNATURES = SIGNER.sign_batch(SECRET, MESSAGES, deterministic=True)


class Stream:
    """Offers nothing but `__arrow_c_stream__`, and only once."""

    def __init__(self, source):
        self.sources = [source]

    def __arrow_c_stream__(self, requested_schema=None):
        return self.sources.pop().__arrow_c_stream__(requested_schema)


class Array:
    """Offers nothing but `__arrow_c_array__`."""

    def __init__(self, source):
        self.source = source

    def __arrow_c_array__(self, requested_schema=None):
        return self.source.__arrow_c_array__(requested_schema)


def pandas():
    return pytest.importorskip("pandas")


def polars():
    return pytest.importorskip("polars")


def series(items, dtype):
    """Its labels run backwards, so reading by label would show."""
    return pandas().Series(items, range(len(items))[::-1], dtype)


def chunked(items, kind=None):
    whole = pa.array([items[-1]] * 9 + list(items), kind)[9:]
    return pa.chunked_array([whole[:1], whole[:0], whole[1:]])


def reader(**columns):
    table = pa.table(columns)
    return pa.RecordBatchReader.from_batches(table.schema, iter(table.to_batches()))


# Each takes a list of bytes, of text or of integers, in which None is a null.
ANY_FORMS = {
    "arrow": pa.array,
    "arrow chunked": chunked,
    "arrow dictionary": lambda items: chunked(items).dictionary_encode(),
    "arrow table": lambda items: pa.table({"only": chunked(items)}),
    "arrow record batch": lambda items: pa.record_batch({"only": items}),
    "arrow reader": lambda items: reader(only=chunked(items)),
    "stream": lambda items: Stream(chunked(items)),
    "stream of a dictionary": lambda items: Stream(chunked(items).dictionary_encode()),
    "stream of a table": lambda items: Stream(reader(only=chunked(items))),
    "array": lambda items: Array(pa.array(items)),
    "pandas object": lambda items: series(items, object),
    "pandas strided": lambda items: series(np.array(items, object).repeat(2), object).iloc[::2],
    "pandas category": lambda items: series(items, "category"),
    "pandas ArrowDtype": lambda items: series(items, pandas().ArrowDtype(pa.array(items).type)),
    "pandas Index": lambda items: pandas().Index(items, object),
    "pandas array": lambda items: pandas().array(items, object),
    "pandas Categorical": lambda items: pandas().Categorical(items),
    "pandas DataFrame": lambda items: series(items, object).to_frame("only"),
    "polars": lambda items: polars().Series(items),
    "polars chunked": lambda items: (
        polars().Series(items[:1] * 2).append(polars().Series(items))[2:]
    ),
    "polars Object": lambda items: polars().Series(items, dtype=polars().Object),
    "polars DataFrame": lambda items: polars().DataFrame({"only": items}),
}
TEXT_FORMS = ANY_FORMS | {
    "large_string": lambda items: pa.array(["cut", *items], pa.large_string())[1:],
    "string_view": lambda items: chunked(items, pa.string_view()),
    "pandas StringArray": lambda items: pandas().array(items, "string"),
    "pandas default": lambda items: series(items, None),
    "pandas string[python]": lambda items: series(items, "string[python]"),
    "pandas string[pyarrow]": lambda items: series(items, "string[pyarrow]"),
    "polars Categorical": lambda items: polars().Series(items, dtype=polars().Categorical),
    "polars Enum": lambda items: polars().Series(items, dtype=polars().Enum(sorted({*TEXTS}))),
}
INTEGER_FORMS = ANY_FORMS | {
    "arrow uint8": lambda items: chunked(items, pa.uint8()),
    "arrow uint64": lambda items: chunked(items, pa.uint64()),
    "pandas Int16": lambda items: series(items, "Int16"),
    "pandas UInt64": lambda items: series(items, "UInt64"),
}


def each(forms):
    return pytest.mark.parametrize("form", forms.values(), ids=list(forms))


@pytest.fixture
def _no_pyarrow(monkeypatch):
    """Hides pyarrow from ringmill alone, since pandas has found it already."""
    monkeypatch.setattr("ringmill._batch.columns._pyarrow", lambda **_: None)


def check_text(form):
    assert np.array_equal(SIGNER.sign_batch(SECRET, form(TEXTS), deterministic=True), SIGNATURES)
    holed = [*TEXTS[:-1], None]  # in place of an empty text, which a null must not pass for
    assert SIGNER.verify_batch(PUBLIC, SIGNATURES, form(holed)).tolist() == [1] * 6 + [0]
    with refused("messages[6]: got a null"):
        HASHER.digest_batch(form(holed))


def check_integers(form):
    publics, secrets = SIGNER.keygen_batch(3)
    messages, index = [b"a", b"b", b"c"], [2, 0, 1]
    signatures = SIGNER.sign_batch(secrets, messages, key_index=form(index))
    assert SIGNER.verify_batch(publics[index], signatures, messages).all()
    verdicts = SIGNER.verify_batch(publics, signatures, messages, key_index=form([2, None, 1]))
    assert verdicts.tolist() == [True, False, True]
    with refused("key_index[1]: got "):
        SIGNER.sign_batch(secrets, messages, key_index=form([2, None, 1]))
    expected = HASHER.digest_batch([b"ab", b"", b"c"])
    for data in b"abc", np.frombuffer(b"ab..c.", np.uint8).reshape(3, 2):
        assert np.array_equal(HASHER.digest_batch((data, form(index))), expected)


@each(TEXT_FORMS)
@pytest.mark.parametrize("window_bytes", [100, 1 << 20])
def test_text_is_utf8_and_a_null_is_a_bad_item(form, window_bytes, monkeypatch):
    monkeypatch.setattr(batch_rows, "_WINDOW_BYTES", window_bytes)
    check_text(form)


@each(INTEGER_FORMS)
def test_a_column_of_integers_gives_indices_and_lengths(form):
    check_integers(form)


@each(ANY_FORMS)
def test_every_argument_of_bytes_takes_a_column(form):
    seeds, coins = [bytes([i % 2]) * 32 for i in range(8)], [bytes([i]) * 32 for i in range(8)]
    publics, secrets = map(as_list, SIGNER.keygen_batch(seeds=form(seeds)))
    messages = contexts = [bytes([i, 0, 255]) for i in range(8)]
    expected = SIGNER.sign_batch(seeds, messages, context=contexts, coins=coins)
    got = SIGNER.sign_batch(
        form(secrets), form(messages), context=form(contexts), coins=form(coins)
    )
    assert np.array_equal(got, expected)
    for keys, index in [
        (form(publics), None),
        (form(publics), range(8)),
        (SIGNER.public_keys(form(publics)), range(8)),
    ]:
        assert SIGNER.verify_batch(
            keys, form(as_list(got)), messages, context=form(contexts), key_index=index
        ).all()
    holed = form([*publics[:-1], None])
    assert SIGNER.verify_batch(holed, got, messages, context=contexts).tolist() == [1] * 7 + [0]

    public, secret = KEM.keygen()
    shareds, ciphertexts = KEM.encapsulate_batch(form([public.to_bytes()] * 8), coins=form(coins))
    assert np.array_equal(KEM.decapsulate_batch(secret, form(as_list(ciphertexts))), shareds)


@pytest.mark.parametrize("name", ["pandas object", "pandas category", "polars Object"])
def test_a_column_may_hold_key_objects(name):
    keys = ANY_FORMS[name]([PUBLIC] * 6 + [None])
    assert SIGNER.verify_batch(keys, SIGNATURES, MESSAGES).tolist() == [1] * 6 + [0]


def test_single_use_keys_in_a_series_are_counted():
    kem = ringmill.Kem("newhope512cpa", "cpu")
    ciphertext = bytes(kem.algorithm.ciphertext_size)
    for first_use in kem.secret_keys, lambda keys: kem.decapsulate_batch(keys, [ciphertext]):
        secret = kem.keygen().secret
        first_use(series([secret], object))
        with refused("more than once"):
            kem.decapsulate_batch(series([secret], object), [ciphertext])
    with refused("allow_reuse=True takes raw keys"):
        kem.decapsulate_batch(series([secret.to_bytes()], object), [ciphertext])


def test_every_bad_object_in_a_series_fails_alone():
    pd = pandas()
    for bad in None, pd.NA, pd.NaT, np.nan, np.float32("nan"), 0, 0.5, "\ud800":
        items = series(
            [bad, TEXTS[1], MESSAGES[2], np.str_(TEXTS[3]), bytearray(MESSAGES[4])], object
        )
        assert SIGNER.verify_batch(PUBLIC, SIGNATURES[:5], items).tolist() == [0, 1, 1, 1, 1]
        with refused("messages[0]: got "):
            HASHER.digest_batch(items)


def test_a_long_series_of_any_text_is_read_whole_and_left_as_it_was():
    """Its text is more than is encoded at a time."""
    texts = ["é" * (3 << 20), "plain", "東京"] * 8
    sizes = list(map(sys.getsizeof, texts))
    signatures = as_list(SIGNER.sign_batch(SECRET, [text.encode() for text in texts[:3]])) * 8
    assert SIGNER.verify_batch(PUBLIC, signatures, series(texts, object)).all()
    assert list(map(sys.getsizeof, texts)) == sizes


def test_a_column_with_no_values_may_have_any_type():
    pd, pl, table = pandas(), polars(), SIGNER.public_keys([PUBLIC])
    for column in (
        pa.nulls(2),
        pd.Series([np.nan] * 2),
        pd.Series([pd.NA] * 2),
        pl.Series([None] * 2),
    ):
        assert SIGNER.verify_batch(PUBLIC, SIGNATURES[:2], column).tolist() == [0, 0]
        verdicts = SIGNER.verify_batch(table, SIGNATURES[:2], MESSAGES[:2], key_index=column)
        assert verdicts.tolist() == [0, 0]
        assert SIGNER.verify_batch(table, [], column[:0], key_index=column[:0]).tolist() == []
        with refused("messages[0]: got a null"):
            HASHER.digest_batch(column)


def test_a_column_of_another_type_is_refused_whole():
    pd, pl = pandas(), polars()
    for column in pd.Series([1]), pd.Series([0.5]), pl.Series([1]), pl.Series([[1]]), pa.array([1]):
        with pytest.raises(ringmill.InputTypeError, match="messages: got "):
            SIGNER.verify_batch(PUBLIC, SIGNATURES[:1], column)
    for column in pd.Series([0, None]), pd.Series([True] * 2), pl.Series(["0", None]):
        with pytest.raises(ringmill.InputTypeError, match=r"key_index: got .* expected integers"):
            SIGNER.verify_batch([PUBLIC], SIGNATURES[:2], MESSAGES[:2], key_index=column)


def test_text_outside_a_column_is_still_refused():
    for items in ["text"], np.array(["text"], object):
        with refused("messages[0]: got str, expected bytes; encode it first"):
            HASHER.digest_batch(items)


def test_a_result_that_was_put_in_a_data_frame_is_an_argument():
    for column in polars().Series(SIGNATURES), series(list(SIGNATURES), object):
        assert SIGNER.verify_batch(PUBLIC, column[1:], MESSAGES[1:]).all()
    lists = SIGNATURES.tolist()
    lists[2], lists[3][lists[3].index(0)] = None, None
    column = chunked(lists, pa.list_(pa.uint8(), SIGNATURES.shape[1]))
    assert SIGNER.verify_batch(PUBLIC, column, MESSAGES).tolist() == [1, 1, 0, 0, 1, 1, 1]


def test_a_table_of_many_columns_is_refused_by_their_names():
    columns = {"id": [1], "body": [b"one"]}
    unread = reader(**columns)
    tables = [pa.table(columns), unread, Stream(reader(**columns)), Array(pa.record_batch(columns))]
    for table in *tables, pandas().DataFrame(columns), polars().DataFrame(columns):
        with refused("messages: got a table with the columns ['id', 'body'], expected one column"):
            HASHER.digest_batch(table)
    assert unread.read_all().to_pydict() == columns


def test_a_stream_that_fails_midway_gives_no_result():
    def batches():
        yield pa.record_batch({"only": [b"one"]})
        raise ValueError("the source is gone")

    source = pa.RecordBatchReader.from_batches(pa.schema({"only": pa.binary()}), batches())
    with pytest.raises(ringmill.InputError, match=r"messages: cannot read .* the source is gone"):
        HASHER.digest_batch(Stream(source))


@pytest.mark.usefixtures("_no_pyarrow")
@each({name: form for name, form in TEXT_FORMS.items() if name.startswith("p")})
def test_series_of_text_need_no_pyarrow(form):
    check_text(form)


@pytest.mark.usefixtures("_no_pyarrow")
@each({name: form for name, form in INTEGER_FORMS.items() if name.startswith("p")})
def test_series_of_integers_need_no_pyarrow(form):
    check_integers(form)


def test_a_stream_says_that_it_needs_pyarrow(monkeypatch):
    stream = Stream(chunked(MESSAGES))
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with refused("messages: reading this Stream needs pyarrow 16 or later"):
        HASHER.digest_batch(stream)
    assert stream.sources


def test_only_the_libraries_that_an_argument_needs_are_imported():
    polars()
    code = """
import collections, sys, ringmill
signer = ringmill.Signer("ML-DSA-44", "cpu")
def show(): print(*sorted({"pandas", "polars", "pyarrow"} & {*sys.modules}), end=";")
signer.sign_batch([bytes(32)], collections.deque([b""]), key_index=range(1))
show()
import polars as pl
keys = pl.Series(["k" * 32] * 4, dtype=pl.Categorical)
signer.sign_batch(keys, keys)
signer.verify_batch([bytes(1312)], [b""], pl.Series([None]), key_index=pl.Series([None]))
signer.verify_batch([bytes(1312)], [b""] * 4, keys, key_index=pl.Series([0, 0, 0, None]))
show()
"""
    assert run_python(code) == ";polars pyarrow;"
