"""Hash, against the model, on every back end."""

import hashlib
import io
import pickle
import re
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ringmill
from models import swifftx as model
from ringmill import selftest
from support import OWN_PEAK_MEMORY, as_list, fixed_bytes, fixed_rows, run_python

KIND = "hash"
PIECES = {"cpu": 256 << 10, "cuda:0": 32 << 10}  # a longer message takes another path
expected = cache(model.digest)


@cache
def single(message, unused_bits=0):
    """For messages too long for the model: a stream of small updates takes no long path."""
    hasher = ringmill.Hash("swifftx-256", "cpu")
    stream = hasher.new()
    for start in range(0, len(message) - 1, 9999):
        stream.update(message[:-1][start : start + 9999])
    return hasher.digest_batch([message[-1:]], after=[stream], unused_bits=unused_bits).tobytes()


def test_known_answers(algorithm, backend):
    assert selftest.check(algorithm, backend) is None


def test_the_pinned_digests_are_the_models(algorithm):
    bits = 8 * algorithm.digest_size
    outputs = [
        expected(bits, message) if algorithm.state_size else model.compress(message)
        for message in selftest.hash_inputs(algorithm)
    ]
    assert hashlib.sha256(b"".join(outputs)).hexdigest() == selftest.known_answers()[algorithm.name]


def test_the_empty_message_has_the_submissions_digest():
    assert (
        ringmill.Hash("SWIFFTX_224").digest(b"").hex().startswith("ccc733ef096d09371d718ec7c071f35")
    )


@pytest.mark.parametrize("count", [0, 1, 3, 9, 16, 37])
def test_compress_takes_any_count_at_any_alignment(open_hash, count):
    rows = fixed_rows("blocks", count, 259)[:, 3:]
    rows[:1], rows[1:2] = 255, 0
    outputs = open_hash("swifftx-compress").digest_batch(rows)
    assert as_list(outputs) == [model.compress(row) for row in as_list(rows)]


@pytest.mark.parametrize("chunk", [None, 5])
def test_every_length_around_the_padding_rules(open_hash, chunk):
    sizes = [1000, 0, 1, *range(161, 178), 338, 339, 349, 350, 351, 2, 2000, 3]
    messages = [fixed_bytes(size, size) for size in sizes]
    digests = open_hash("swifftx-256", chunk=chunk, threads=2).digest_batch(messages)
    assert as_list(digests) == [expected(256, message) for message in messages]


def test_unused_bits_and_salt(open_hash):
    hasher, messages = (
        open_hash("swifftx-384", salt=b"8 bytes!"),
        [b"\xff" * n for n in (1, 164, 165, 175)],
    )
    for unused in 1, 7:
        wanted = [expected(384, message, b"8 bytes!", unused) for message in messages]
        assert as_list(hasher.digest_batch(messages, unused_bits=unused)) == wanted
        assert hasher.digest(b"\xff", unused_bits=unused) == wanted[0]


@given(sizes=st.lists(st.integers(0, 400), max_size=4))
def test_a_stream_does_not_depend_on_its_cuts(open_hash, sizes):
    message, stream = fixed_bytes("stream", sum(sizes)), open_hash("swifftx-512").new()
    source = io.BytesIO(message)
    for size in sizes:
        stream.update(source.read(size))
    assert stream.digest() == stream.digest() == expected(512, message)


def test_a_stream_is_like_hashlibs():
    hasher, message = ringmill.Hash("swifftx-256", salt=bytes(8)), fixed_bytes("file", 600_000)
    stream = hashlib.file_digest(io.BufferedReader(io.BytesIO(message)), hasher.new)
    assert (stream.name, stream.digest_size, stream.block_size) == ("swifftx-256", 32, 175)
    for twin in stream.copy(), pickle.loads(pickle.dumps(stream)):
        twin.update(bytearray(b"more"))
        assert twin.digest() == pickle.loads(pickle.dumps(hasher)).digest(message + b"more")
    assert stream.hexdigest() == hasher.new(message).hexdigest() == hasher.digest(message).hex()
    assert hasher.digest(np.frombuffer(message, np.uint8)[:99:2]) == hasher.digest(message[:99:2])


def test_streams_advance_together_and_move_between_back_ends(open_hash):
    hasher, firsts = open_hash("swifftx-256"), [fixed_bytes(i, 37 * i) for i in range(18)]
    streams = [ringmill.Hash("swifftx-256", "cpu").new(first) for first in firsts]
    hasher.update_batch(streams, firsts[::-1])
    wholes = [a + b for a, b in zip(firsts, firsts[::-1], strict=True)]
    assert [stream.digest() for stream in streams] == [single(whole) for whole in wholes]
    assert as_list(hasher.digest_batch([b"end"] * 18, after=streams)) == [
        single(w + b"end") for w in wholes
    ]


def test_long_messages_among_short_ones(open_hash, backend):
    piece = PIECES[backend.device]
    sizes = [5, piece + 1, 0, piece + 2, 200, piece + 777, 1]
    messages, unused = [fixed_bytes(size, size) for size in sizes], [0, 3, 0, 0, 1, 0, 0]
    digests = open_hash("swifftx-256").digest_batch(messages, unused_bits=unused)
    assert as_list(digests) == list(map(single, messages, unused))


@pytest.mark.heavy
def test_messages_larger_than_the_pipelines_buffers(open_hash, backend):
    hasher, rows = (
        open_hash("swifftx-256"),
        fixed_rows("long", 3, (17 << 20) if backend.simd is None else 600_000),
    )
    assert as_list(hasher.digest_batch(rows)) == [single(row) for row in as_list(rows)]
    streams = [hasher.new(b"x") for _ in rows]
    hasher.update_batch(streams, (rows, [100_000, 0, 300_000]))
    assert streams[2].digest() == single(b"x" + rows[2, :300_000].tobytes())


@pytest.mark.gpu
@pytest.mark.heavy
def test_a_skewed_batch_is_cut_by_its_bytes_wherever_it_lies():
    lengths = np.random.default_rng(0).integers(0, 60, 400_000)
    lengths[1000:2500], lengths[7::50] = 30_000, 33_000
    data = np.random.default_rng(1).integers(0, 256, lengths.sum(), np.uint8)
    hasher, wanted = (
        ringmill.Hash("swifftx-512", "cuda"),
        ringmill.Hash("swifftx-512", "cpu").digest_batch((data, lengths)),
    )
    assert np.array_equal(hasher.digest_batch((data, lengths)), wanted)
    assert np.array_equal(
        hasher.digest_batch((ringmill.to_device(data), lengths)).to_numpy(), wanted
    )
    out = ringmill.device_empty(wanted.shape)
    assert np.array_equal(hasher.digest_batch((data, lengths), out=out).to_numpy(), wanted)


@pytest.mark.gpu
def test_rows_on_the_device_stay_there():
    rows, lengths = fixed_rows("device", 19, 256), np.arange(19, dtype=np.uint32) * 14
    on_device = ringmill.to_device(rows)
    digests = ringmill.Hash("swifftx-256").digest_batch((on_device, lengths))
    assert as_list(digests.to_numpy()) == [
        single(row[:n].tobytes()) for row, n in zip(rows, lengths, strict=True)
    ]
    outputs = ringmill.Hash("swifftx-compress").digest_batch(on_device)
    assert as_list(outputs.to_numpy()) == [model.compress(row) for row in as_list(rows)]


@pytest.mark.usefixtures("kernel_outputs")
def test_a_bad_item_is_named_and_zeroed(open_hash):
    out = np.ones((3, 65), np.uint8)
    with pytest.raises(
        ringmill.InputError, match=r"messages\[1\]: got 255 bytes, swifftx-compress needs 256"
    ):
        open_hash("swifftx-compress").digest_batch([bytes(256), bytes(255), bytes(257)], out=out)
    assert as_list(out) == [model.compress(bytes(256)), bytes(65), bytes(65)]
    with pytest.raises(
        ringmill.InputError, match=r"messages\[2\]: its length or offsets point outside"
    ):
        open_hash("swifftx-256").digest_batch((np.zeros((3, 9), np.uint8), [9, 0, 10]))
    with pytest.raises(
        ringmill.InputError, match=r"unused_bits\[1\]: got 2, but the message is empty"
    ):
        open_hash("swifftx-256").digest_batch([b"a", b""], unused_bits=2)


HASH, COMPRESS = ringmill.Hash("swifftx-256", "cpu"), ringmill.Hash("swifftx-compress", "cpu")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: COMPRESS.digest(bytes(64)), "message: got 64 bytes, swifftx-compress needs 256"),
        (lambda: COMPRESS.digest_batch(np.zeros((2, 65), np.uint8)), "messages[0]: got 65 bytes"),
        (lambda: COMPRESS.new(), "takes one whole block"),
        (lambda: COMPRESS.digest(bytes(256), unused_bits=1), "unused_bits: swifftx-compress takes"),
        (lambda: ringmill.Hash("swifftx-compress", salt=bytes(8)), "salt: swifftx-compress takes"),
        (
            lambda: ringmill.Hash("swifftx-256", salt=bytes(7)),
            "salt: got 7 bytes, swifftx-256 needs 8",
        ),
        (lambda: ringmill.Hash("swifftx-256", salt=b""), "salt: got 0 bytes"),
        (lambda: ringmill.Hash("swifftx-256", salt="12345678"), "encode it first"),
        (lambda: ringmill.Hash("ees401ep1"), "is a cipher, not a hash; use ringmill.Cipher"),
        (lambda: ringmill.Cipher("swifftx-256"), "is a hash, not a cipher; use ringmill.Hash"),
        (lambda: ringmill.Hash("swifftx-265"), "the nearest are swifftx-2"),
        (lambda: HASH.digest("text"), "message: got str, expected bytes; encode it first"),
        (lambda: HASH.digest(np.array(["abc"])[0]), "message: got str_"),
        (lambda: HASH.digest(np.array([b"abc"])), "drops trailing zero bytes"),
        (lambda: HASH.digest(b"a", unused_bits=8), "unused_bits: got 8"),
        (lambda: HASH.digest_batch(b"bytes"), "got one bytes object"),
        (lambda: HASH.digest_batch([b"a", None]), "messages[1]: got None"),
        (lambda: HASH.digest_batch([b"a"], unused_bits=[256]), "unused_bits[0]: got 256"),
        (lambda: HASH.digest_batch([b"a"], after=[]), "after: got 0 rows, expected 1"),
        (
            lambda: HASH.digest_batch([b"a"], after=[ringmill.Hash("swifftx-512").new()]),
            "a stream of swifftx-512",
        ),
        (lambda: HASH.update_batch([HASH.new()] * 2, [b"a", b"b"]), "one stream is there twice"),
    ],
)
def test_bad_input_is_explained(call, message):
    with pytest.raises(ringmill.InputError, match=re.escape(message)):
        call()


def test_a_signal_stops_a_long_update_and_the_stream_is_as_before():
    code = """
import mmap, signal, ringmill
stream = ringmill.Hash("swifftx-256", "cpu").new(b"kept")
signal.signal(signal.SIGALRM, signal.default_int_handler)
signal.setitimer(signal.ITIMER_REAL, 0.1)
try:
    stream.update(mmap.mmap(-1, 1 << 34, flags=mmap.MAP_PRIVATE, prot=mmap.PROT_READ))
except KeyboardInterrupt:
    print(stream.hexdigest())
"""
    assert run_python(code).strip() == expected(256, b"kept").hex()


def test_buffers_and_arrow_chunks_are_read_in_place():
    code = """
import resource, pyarrow, ringmill
hasher, item = ringmill.Hash("swifftx-256", "cpu"), bytearray(1 << 20)
batches = [item] * 60, pyarrow.chunked_array([pyarrow.array([bytes(item)])] * 60)
digest, before = hasher.digest(item), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
print({row.tobytes() == digest for batch in batches for row in hasher.digest_batch(batch)})
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before < 30_000)
"""
    assert run_python(code, *OWN_PEAK_MEMORY) == "{True}\nTrue\n"
