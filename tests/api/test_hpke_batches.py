"""HPKE's arguments and results: their forms, `out=`, bad input, long records and races."""

import mmap
import pickle
import signal
import sys
import threading

import numpy as np
import pytest

import ringmill
from ringmill import _native
from ringmill._batch import rows
from support import EMULATED, fixed_bytes, fixed_rows, refused

CPU = ringmill.Hpke("ML-KEM-512", device="cpu")
PUBLIC, SECRET = CPU.keygen(seed=fixed_bytes("seed", 64))
RECORDS = [fixed_bytes(i, size) for i, size in enumerate([5, 0, 1500, 16, 0, 333, 64])]
SIZES = list(map(len, RECORDS))
IDS = [b"row %d" % 7**i for i in range(len(RECORDS))]
COINS = fixed_rows("coins", len(RECORDS), 32)
SEALED = [CPU.seal(PUBLIC, r, aad=i, coins=c) for r, i, c in zip(RECORDS, IDS, COINS, strict=True)]
on_gpu = pytest.mark.gpu


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=on_gpu)])
def device(request):
    return request.param


@pytest.fixture
def hpke(device):
    return ringmill.Hpke("ML-KEM-512", device=device, chunk=3)


def packed(items):
    return np.frombuffer(b"".join(items), np.uint8), np.array([len(each) for each in items])


def padded(items):
    width = max(map(len, items)) + 3
    data = np.array([np.frombuffer(each.ljust(width, b"?"), np.uint8) for each in items])
    return data, packed(items)[1]


def arrow(kind):
    def convert(items):
        pa = pytest.importorskip("pyarrow", minversion="16")
        if kind == "chunks":
            return pa.chunked_array([items[:2], items[2:]], pa.binary())
        return pa.array([b"skipped", *items], getattr(pa, kind)())[1:]

    return convert


HOST_FORMS = {
    "list": list,
    "buffers": lambda items: [bytearray(each) for each in items],
    "packed": packed,
    "padded": padded,
    "series": lambda items: pytest.importorskip("pandas").Series(items),
    **{kind: arrow(kind) for kind in ("binary", "large_binary", "binary_view", "chunks")},
}


@pytest.mark.parametrize("window", [None, 2])
@pytest.mark.parametrize("form", HOST_FORMS.values(), ids=HOST_FORMS)
def test_every_form_of_batch_gives_the_same_bytes(hpke, form, window, monkeypatch):
    if window:
        monkeypatch.setattr(rows, "_WINDOW_BYTES", window * 64)
    assert hpke.seal_batch(PUBLIC, form(RECORDS), aad=form(IDS), coins=COINS) == SEALED
    assert hpke.open_batch(SECRET, form(SEALED), aad=form(IDS)) == RECORDS


@pytest.mark.parametrize("width", [0, 40])
def test_the_rows_of_an_array_are_records(hpke, width):
    records = fixed_rows("records", 4, 40)[:, :width]
    sealed = hpke.seal_batch(PUBLIC, records, info=records[0], aad=records)
    as_array = sealed.data.reshape(4, width + hpke.overhead)
    assert hpke.open_batch(SECRET, as_array, info=records[0], aad=records) == list(
        map(bytes, records)
    )


@on_gpu
@pytest.mark.parametrize("form", [packed, padded])
@pytest.mark.parametrize("moved", ["records", "aad", "records aad"])
def test_a_result_is_on_the_gpu_if_an_argument_is_and_stays_there(form, moved):
    def place(name, items):
        return tuple(map(ringmill.to_device, form(items))) if name in moved else items

    hpke = ringmill.Hpke("ML-KEM-512")
    sealed = hpke.seal_batch(PUBLIC, place("records", RECORDS), aad=place("aad", IDS), coins=COINS)
    opened = hpke.open_batch(SECRET, sealed, aad=IDS)
    arrays = sealed.data, sealed.offsets, opened.data, opened.offsets, opened.ok
    assert {type(each) for each in arrays} == {ringmill.DeviceArray}
    assert (sealed, sealed[2], opened, opened[1:4], opened.all()) == (
        SEALED,
        SEALED[2],
        RECORDS,
        RECORDS[1:4],
        True,
    )
    on_host = hpke.open_batch(SECRET, sealed, aad=IDS, out=np.empty(sum(SIZES), np.uint8))
    assert (on_host.data.tobytes(), on_host.ok.all()) == (b"".join(RECORDS), True)


@on_gpu
@pytest.mark.parametrize("count", [0, 1, 511, 512, 513, 1024, 17_000])
@pytest.mark.parametrize("growth", [784, -3])
def test_a_gpu_sums_the_sizes_of_its_own_rows(count, growth):
    lengths = np.arange(count) * 7 % 12  # the rows have 10 bytes, so some are out of bounds
    batch = ringmill.to_device(np.zeros((count, 10), np.uint8)), ringmill.to_device(lengths)
    offsets = _native.output("offsets", None, (count + 1,), "i8", 0)
    total = _native.pack_offsets(offsets, _native.read_batch("rows", batch, 0), growth)
    expected = [0, *np.cumsum(np.maximum(lengths + growth, 0) * (lengths <= 10))]
    assert (offsets.array.to_numpy().tolist(), total) == (expected, expected[-1])


def test_an_empty_batch_gives_empty_results(hpke):
    sealed = hpke.seal_batch(PUBLIC, [], info=b"info")
    opened = hpke.open_batch(SECRET, sealed, aad=[])
    assert (sealed, opened, opened.offsets.tolist(), opened.all()) == ([], [], [0], True)


def test_a_bad_item_gives_none_and_changes_no_neighbour(hpke):
    sealed = [None, SEALED[1][:-1], SEALED[2], b"", "text", SEALED[5], SEALED[6]]
    opened = hpke.open_batch(SECRET, sealed, aad=[*IDS[:6], None])
    assert opened == [None, None, RECORDS[2], None, None, RECORDS[5], None]
    assert opened.data.tobytes() == RECORDS[2] + RECORDS[5] + bytes(64)
    table = hpke.secret_keys([SECRET])
    opened = hpke.open_batch(table, SEALED[1:4], aad=IDS[1:4], key_index=[0, 1, 0])
    assert (opened, opened.data.tobytes()) == ([b"", None, RECORDS[3]], bytes(1500) + RECORDS[3])
    assert hpke.open_batch(SECRET, np.zeros((2, 10), np.uint8)) == [None, None]


def test_results_read_as_sequences_and_hide_their_bytes():
    opened = CPU.open_batch(SECRET, [b"", *SEALED], aad=[b"", *IDS])
    assert (opened[0], opened[-1], opened[1::2], len(opened)) == (
        None,
        RECORDS[-1],
        RECORDS[::2],
        8,
    )
    assert (repr(opened), opened.all()) == ("<OpenedRecords of 8 items>", False)
    assert pickle.loads(pickle.dumps(opened)) == [None, *RECORDS]
    with pytest.raises(IndexError):
        opened[8]
    with refused("the truth of a batch is ambiguous"):
        bool(opened)


def test_a_numpy_array_of_a_result_keeps_trailing_zeros():
    records, cipher = [b"a\0", b"\0\0"], ringmill.Cipher("ees401ep1", "cpu")
    public, secret = cipher.keygen()
    assert np.array(CPU.open_batch(SECRET, CPU.seal_batch(PUBLIC, records))).tolist() == records
    assert (
        np.array(cipher.decrypt_batch(secret, cipher.encrypt_batch(public, records))).tolist()
        == records
    )


def test_results_go_to_arrow_with_no_copy():
    pytest.importorskip("pyarrow")
    sealed = CPU.seal_batch(PUBLIC, RECORDS, aad=IDS, coins=COINS)
    opened = CPU.open_batch(SECRET, sealed, aad=[b"", *IDS[1:]])
    for result, expected in (sealed, SEALED), (opened, [None, *RECORDS[1:]]):
        column = ringmill.to_arrow(result)
        column.validate(full=True)
        assert column.to_pylist() == expected
        addresses = [each.address for each in column.buffers()[1:]]
        assert addresses == [result.offsets.ctypes.data, result.data.ctypes.data]


def test_any_batch_call_takes_a_result_but_never_the_zeros_of_a_failed_item():
    hasher, signer = ringmill.Hash("swifftx-256", "cpu"), ringmill.Signer("ML-DSA-44", "cpu")
    opened = CPU.open_batch(SECRET, SEALED, aad=IDS)
    assert np.array_equal(hasher.digest_batch(opened), hasher.digest_batch(RECORDS))
    spoilt = CPU.open_batch(SECRET, SEALED, aad=[*IDS[:3], b"", *IDS[4:]])
    with refused("records[3]: got a record that did not open"):
        CPU.seal_batch(PUBLIC, spoilt)
    public, secret = signer.keygen()
    signatures = signer.sign_batch(secret, [*RECORDS[:3], bytes(16), *RECORDS[4:]])
    assert signer.verify_batch(public, signatures, spoilt).tolist() == spoilt.ok.tolist()


@pytest.mark.parametrize("move", [np.asarray, pytest.param(ringmill.to_device, marks=on_gpu)])
def test_out_is_reused_for_records_of_other_sizes_and_keeps_nothing_of_the_old_ones(move):
    hpke, short = ringmill.Hpke("ML-KEM-512"), [each[:9] for each in RECORDS]
    sealed = hpke.seal_batch(PUBLIC, tuple(map(move, packed(RECORDS))))
    opened = hpke.open_batch(SECRET, sealed)
    arrays = sealed.data, opened.data, opened.ok
    for records in short, RECORDS, short:
        assert hpke.seal_batch(PUBLIC, records, out=sealed) is sealed
        assert hpke.open_batch(SECRET, sealed, out=opened) is opened
        assert opened == records
    assert all(a is b for a, b in zip(arrays, (sealed.data, opened.data, opened.ok), strict=True))
    data = opened.data if move is np.asarray else opened.data.to_numpy()
    assert data.tobytes() == b"".join(short).ljust(sum(SIZES), b"\0")


def test_a_refused_call_leaves_out_as_it_was(hpke):
    sealed = hpke.seal_batch(PUBLIC, RECORDS, aad=IDS, coins=COINS)
    opened = hpke.open_batch(SECRET, sealed, aad=IDS)
    for call, message in [
        (
            lambda: hpke.seal_batch(PUBLIC, RECORDS[1:], out=sealed),
            "out: got a result of 7 items, expected 6",
        ),
        (lambda: hpke.seal_batch(PUBLIC, SEALED, out=sealed), "out: got data of shape"),
        (lambda: hpke.seal_batch(PUBLIC, RECORDS, out=opened), "expected earlier SealedRecords"),
        (lambda: hpke.seal_batch(b"short", IDS, out=sealed), "public_key: got 5 bytes"),
        (lambda: hpke.seal_batch(PUBLIC, IDS, aad=sealed, out=sealed), "this output overlaps aad"),
        (lambda: hpke.open_batch(SECRET, opened, out=opened), "this output overlaps sealed"),
        (
            lambda: hpke.open_batch(PUBLIC, sealed, out=opened),
            "got a public key, expected a secret",
        ),
    ]:
        with refused(message):
            call()
    assert (sealed, opened) == (SEALED, RECORDS)


def test_a_call_that_fails_halfway_zeroes_out(hpke):
    sealed = hpke.seal_batch(PUBLIC, RECORDS)
    with refused("coins[5]: got 3 bytes"):
        hpke.seal_batch(PUBLIC, RECORDS, coins=[*COINS[:5], b"bad", COINS[6]], out=sealed)
    assert not sealed.data.any()


def test_bad_arguments_are_named(hpke):
    too_long = bytes((1 << 24) + 1)
    for call, message in [
        (lambda: ringmill.Hpke("bcns"), "HPKE does not use bcns"),
        (lambda: ringmill.Hpke("ML-DSA-44"), "is a signer, not a kem"),
        (lambda: ringmill.Hpke("X-Wing", "cpu"), "kdf: got 'cpu', expected one of HKDF-SHA256"),
        (lambda: ringmill.Hpke(aead="AES"), "aead: got 'AES', expected one of"),
        (lambda: hpke.seal(PUBLIC, "text"), "record: got str, expected bytes; encode it first"),
        (lambda: hpke.seal_batch(PUBLIC, b"one"), "records: got one bytes object"),
        (lambda: hpke.seal_batch(PUBLIC, [b"", None]), "records[1]: got None"),
        (
            lambda: hpke.seal_batch(PUBLIC, IDS, info="table"),
            "info: got str, expected bytes; encode",
        ),
        (lambda: hpke.seal_batch(PUBLIC, IDS, aad=range(7)), "aad: got a sequence of integers"),
        (lambda: hpke.seal_batch(PUBLIC, IDS, aad=np.arange(7)), "aad: got a 1-D array of int64"),
        (
            lambda: hpke.seal_batch(PUBLIC, IDS, aad=np.arange(7, dtype="u1")),
            "an entry for each item",
        ),
        (lambda: hpke.open_batch(SECRET, SEALED, aad=list("1234567")), "aad[0]: got str"),
        (lambda: hpke.open_batch(SECRET, np.array(["text"], object)), "sealed[0]: got str"),
        (lambda: hpke.seal_batch(PUBLIC, IDS, aad=IDS[1:]), "aad: got 6 rows, expected 7"),
        (lambda: hpke.open_batch(SECRET, SEALED, info=too_long), "info: got 16777217 bytes"),
        (
            lambda: hpke.seal_batch(PUBLIC, IDS[:2], aad=[b"", too_long]),
            "aad[1]: got 16777217 bytes",
        ),
        (lambda: hpke.seal(ringmill.Hpke().keygen().public, b""), "got a key for X-Wing"),
    ]:
        with refused(message):
            call()


def test_the_longest_info_and_aad_count_to_their_last_byte():
    longest, other = bytes(1 << 24), bytes((1 << 24) - 1) + b"\1"
    sealed = [CPU.seal(PUBLIC, b"record", info=longest, aad=longest)] * 3
    opened = CPU.open_batch(
        SECRET, sealed, info=[longest, other, longest], aad=[longest, longest, other]
    )
    assert opened == [b"record", None, None]


def test_it_pickles_with_its_suite():
    hpke = pickle.loads(pickle.dumps(ringmill.Hpke("mlkem768", "hkdf_sha384", "aes256gcm", "cpu")))
    assert repr(hpke) == "Hpke('ML-KEM-768', kdf='HKDF-SHA384', aead='AES-256-GCM', device='cpu')"
    assert (hpke.overhead, ringmill.Hpke().overhead) == (1088 + 16, 1120 + 16)


@pytest.mark.parametrize("aead", ["ChaCha20-Poly1305", "AES-256-GCM"])
@pytest.mark.parametrize("threads", [1, 2])
def test_long_records_among_short_ones_give_what_they_give_alone(device, aead, threads):
    hpke, alone = (
        ringmill.Hpke("ML-KEM-512", aead=aead, device=d, threads=threads) for d in (device, "cpu")
    )
    records = [RECORDS[0], fixed_bytes(1, 3_000_001), *RECORDS[2:6], fixed_bytes(6, 2_200_000)]
    labels = {"info": b"table", "aad": IDS}
    sealed = hpke.seal_batch(PUBLIC, records, coins=COINS, **labels)
    assert sealed == [
        alone.seal(PUBLIC, r, info=b"table", aad=i, coins=c)
        for r, i, c in zip(records, IDS, COINS, strict=True)
    ]
    assert hpke.open_batch(SECRET, sealed, **labels) == records
    sealed.data[sealed.offsets[2] - 20] ^= 1
    opened = hpke.open_batch(SECRET, sealed, **labels)
    assert opened == [records[0], None, *records[2:]]
    assert not opened.data[opened.offsets[1] : opened.offsets[2]].any()


@pytest.mark.heavy
@pytest.mark.skipif(sys.platform != "linux", reason="maps more memory than there is")
def test_a_record_over_the_limit_is_refused_at_once():
    endless = mmap.mmap(-1, 1 << 36, mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS, mmap.PROT_READ)
    with refused("record: got 68719476736 bytes, ML-KEM-512 takes at most 68719476704"):
        CPU.seal(PUBLIC, endless)
    with refused("records[1]: got 68719476736 bytes"):
        CPU.seal_batch(PUBLIC, [b"", endless])


@pytest.mark.heavy
def test_a_signal_stops_a_long_record_and_zeroes_out():
    def stop(*_):
        raise KeyboardInterrupt

    slow = ringmill.Hpke("ML-KEM-512", aead="AES-256-GCM", device="cpu", simd="portable")
    record, out = bytes(1 << 28), np.empty((1 << 28) + slow.overhead, np.uint8)
    before = signal.signal(signal.SIGALRM, stop)
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.05)
        with pytest.raises(KeyboardInterrupt):
            slow.seal_batch(PUBLIC, [record], out=out)
    finally:
        signal.signal(signal.SIGALRM, before)
    assert not out.any()


@pytest.mark.races
@pytest.mark.parametrize("size", [3000, 70_000])
def test_a_ciphertext_that_changes_during_the_call_never_opens_to_another_record(device, size):
    hpke, record = (
        ringmill.Hpke("ML-KEM-512", device=device, threads=1),
        fixed_bytes("record", size),
    )
    sealed = np.tile(np.frombuffer(CPU.seal(PUBLIC, record), np.uint8), (2 if EMULATED else 100, 1))
    stop = threading.Event()

    def flip():
        while not stop.is_set():
            sealed[:, 1000] ^= 1

    (thread := threading.Thread(target=flip)).start()
    try:
        seen = {
            each for _ in range(2 if EMULATED else 10) for each in hpke.open_batch(SECRET, sealed)
        }
    finally:
        stop.set()
        thread.join()
    assert seen <= {record, None}
