"""Arrow columns in and out."""

import numpy as np
import pyarrow as pa
import pytest

import ringmill
from ringmill import to_arrow
from support import as_list, refused

BINARY_VIEW = [pa.binary_view()] if hasattr(pa, "binary_view") else []  # from PyArrow 16 on


def test_results_become_columns_with_nulls_where_items_failed(small):
    (public, secret), messages = small.keygen(), [b"", b"one", b"\0\0", b"last"]
    rows = small.encrypt_batch(public, pa.array(messages))
    column = to_arrow(rows)
    assert (column.type, column.buffers()[1].address) == (pa.binary(552), rows.ctypes.data)
    holed = to_arrow(rows, ok=[True, False, True, True])
    opened = to_arrow(small.decrypt_batch(secret, pa.chunked_array([holed[:1], holed[1:]])))
    opened.validate(full=True)
    assert opened.to_pylist() == [b"", None, b"\0\0", b"last"]
    assert len(to_arrow(small.decrypt_batch(secret, []))) == len(to_arrow(rows[:0])) == 0
    assert to_arrow(rows[::2]).to_pylist() == as_list(rows[::2])


@pytest.mark.gpu
def test_results_on_the_device_become_columns_too():
    kem, keys = ringmill.Kem("ML-KEM-512"), np.zeros((2, 800), np.uint8)
    keys[1] = 255
    result = kem.encapsulate_batch(ringmill.to_device(keys), errors="mask")
    assert to_arrow(result.shareds).is_valid().to_pylist() == [True, False]
    assert to_arrow(result.ok).to_pylist() == result.ok.ok.to_numpy().tolist()


@pytest.mark.parametrize("repeats", [1, 8])
@pytest.mark.parametrize("kind", [pa.binary(), pa.large_binary(), *BINARY_VIEW])
def test_a_dictionary_column_is_a_key_table(small, monkeypatch, repeats, kind):
    signer = ringmill.Signer("ML-DSA-44", small.device)
    publics, secrets = (pa.array(as_list(rows), kind) for rows in signer.keygen_batch(3))
    index = np.tile([2, 0], repeats)

    def column(values, index):
        """Two chunks whose dictionaries differ, the second a slice."""
        first = pa.DictionaryArray.from_arrays(pa.array(index[:1], pa.int8()), values)
        rest = pa.DictionaryArray.from_arrays(
            pa.array(2 - index, pa.int8()), pa.array(values.to_pylist()[::-1], kind)
        )
        return pa.chunked_array([first, rest[1:]])

    imported, real = [], signer._secret_reader.table
    monkeypatch.setattr(
        signer._secret_reader, "table", lambda k: imported.append(len(k)) or real(k)
    )
    messages = pa.array([b"m"] * len(index)).dictionary_encode()
    signatures = to_arrow(signer.sign_batch(column(secrets, index), messages))
    assert imported == ([2] if repeats == 8 else [])
    assert signer.verify_batch([publics[i].as_py() for i in index], signatures, messages).all()
    assert to_arrow(
        signer.verify_batch(column(publics, index), signatures, messages)
    ).true_count == len(index)
    for bad in b"short", None:
        spoiled = pa.array([bad, b"unused", publics[2].as_py()], kind)
        assert (
            signer.verify_batch(column(spoiled, index), signatures, messages).tolist()
            == [True, False] * repeats
        )
    holed = pa.DictionaryArray.from_arrays(pa.array([2, None] * repeats), publics)
    assert signer.verify_batch(holed, signatures, messages).tolist() == [True, False] * repeats


def test_a_bad_key_in_a_dictionary_is_named_by_its_item():
    kem = ringmill.Kem("ML-KEM-512", "cpu")
    keys = pa.array([bytes(800)] * 9 + [b"short"]).dictionary_encode()
    with refused("public_keys[9]: got 5 bytes"):
        kem.encapsulate_batch(keys)
    assert kem.encapsulate_batch(keys[:9]).shareds.shape == (9, 32)


def test_both_halves_of_a_masked_encapsulation_have_nulls():
    result = ringmill.Kem("ML-KEM-512").encapsulate_batch(
        pa.array([bytes(800), None]), errors="mask"
    )
    assert [to_arrow(half).null_count for half in result] == [1, 1]
    assert to_arrow(result.ok, ok=pa.array([False, True])).to_pylist() == [None, False]


@pytest.mark.parametrize("kind", [pa.binary(), pa.binary(20), *BINARY_VIEW])
def test_chunks_that_share_a_dictionary_are_read_in_linear_time(kind):
    """Reading all of the dictionary for each chunk would take 10^10 steps."""
    values = pa.array([b"%20d" % i for i in range(1_000_000)], kind)[1:]
    indices = pa.array(np.arange(20_000) * 49)
    column = pa.chunked_array(
        pa.DictionaryArray.from_arrays(indices[at : at + 2], values, safe=False)
        for at in range(0, len(indices), 2)
    )
    hasher, plain = (
        ringmill.Hash("swifftx-256", "cpu"),
        [b"%20d" % (49 * i + 1) for i in range(20_000)],
    )
    assert np.array_equal(hasher.digest_batch(column), hasher.digest_batch(plain))
    assert not ringmill.Kem("ML-KEM-512", "cpu").encapsulate_batch(column, errors="mask").ok.any()


@pytest.mark.skipif(not BINARY_VIEW, reason="needs PyArrow 16")
def test_binary_views_are_read_inline_or_in_their_buffers():
    items = [b"skipped", b"", b"twelve bytes", b"thirteen byte", None, bytes(100_000), b"x" * 40]
    column = pa.chunked_array([pa.array(items, pa.binary_view())[1:]] * 2)
    signer = ringmill.Signer("ML-DSA-44", "cpu")
    public, secret = signer.keygen()
    signatures = signer.sign_batch(secret, [item or b"" for item in items[1:]] * 2)
    verdicts = signer.verify_batch(public, signatures, column)
    assert verdicts.tolist() == [item is not None for item in items[1:]] * 2


@pytest.mark.parametrize("kind", [pa.binary(), pa.large_binary(), pa.binary(552)])
def test_a_slice_of_rows_of_the_usual_size_is_read(small, kind):
    (public, secret), messages = small.keygen(), [b"cut", b"one", b"two", b"cut"]
    column = pa.array(as_list(small.encrypt_batch(public, messages)), kind)
    assert small.decrypt_batch(secret, column[1:3]) == messages[1:3]


def test_rows_that_only_average_the_usual_size_are_not_taken_for_it(small):
    public, secret = small.keygen()
    good = small.encrypt(public, b"good")
    column = pa.array([good[:-1], good[-1:] + good, good])
    assert small.decrypt_batch(secret, column) == [None, None, b"good"]


@pytest.mark.parametrize("size", [0, 32, 64, 1632])
def test_a_column_whose_items_all_have_one_wrong_size_fails_item_by_item(size):
    kem = ringmill.Kem("ML-KEM-512", "cpu")
    public, secret = kem.keygen()
    for kind in pa.binary(), pa.binary(size):
        keys = others = pa.array([bytes(size)] * 2, kind)
        assert not kem.encapsulate_batch(keys, errors="mask").ok.any()
        assert not kem.decapsulate_batch(secret, others, errors="mask").ok.any()
        masked = kem.encapsulate_batch(public, coins=others, errors="mask")
        assert masked.ok.tolist() == [size == 32] * 2


@pytest.mark.parametrize("layout", ["one chunk", "two chunks", "dictionary", "unaligned"])
@pytest.mark.parametrize(("kind", "dtype"), [(pa.binary(), "i4"), (pa.large_binary(), "i8")])
@pytest.mark.parametrize("bad", [-1, -(2**31), 3 * 552 + 1, 2**31 - 1])
@pytest.mark.parametrize("at", [0, 1, 3])
def test_a_malformed_offset_fails_only_the_items_that_it_bounds(layout, kind, dtype, bad, at):
    cipher = ringmill.Cipher("ees401ep1", "cpu")
    public, secret = cipher.keygen()
    data = cipher.encrypt_batch(public, [b"good"] * 3).tobytes()
    offsets = np.frombuffer(bytearray(40), dtype, 4, offset=int(layout == "unaligned"))
    offsets[:] = np.arange(4) * 552
    column = pa.Array.from_buffers(kind, 3, [None, pa.py_buffer(offsets), pa.py_buffer(data)])
    if layout == "two chunks":
        column = pa.chunked_array([column[:1], column[1:]])
    elif layout == "dictionary":
        column = pa.DictionaryArray.from_arrays(pa.array(range(3)), column)
    offsets[at] = bad
    expected = [None if at in (i, i + 1) else b"good" for i in range(3)]
    assert cipher.decrypt_batch(secret, column) == expected


@pytest.mark.skipif(not BINARY_VIEW, reason="needs PyArrow 16")
@pytest.mark.parametrize("field", [0, 2, 3], ids=["size", "buffer", "offset"])
@pytest.mark.parametrize("bad", [-1, 1 << 20, 2**31 - 1])
def test_a_malformed_view_or_index_of_a_key_fails_only_its_items(field, bad):
    kem, keys = ringmill.Kem("ML-KEM-512", "cpu"), pa.array([bytes(800)] * 2, pa.binary_view())
    np.frombuffer(keys.buffers()[1], np.int32)[field] = bad
    assert kem.encapsulate_batch(keys, errors="mask").ok.tolist() == [False, True]
    for wrong in 0, bad:
        column = pa.DictionaryArray.from_arrays(pa.array([wrong, 1] * 8), keys, safe=False)
        assert kem.encapsulate_batch(column, errors="mask").ok.tolist() == [False, True] * 8


def test_an_output_may_be_beside_a_column_but_not_under_it():
    hasher, rows = ringmill.Hash("swifftx-256", "cpu"), np.ones((4, 32), np.uint8)
    column = to_arrow(rows)[:2]
    hasher.digest_batch(column, out=rows[2:])
    assert as_list(rows[2:]) == [hasher.digest(b"\1" * 32)] * 2
    with refused("out: this output overlaps messages"):
        hasher.digest_batch(column, out=rows[1:3])
