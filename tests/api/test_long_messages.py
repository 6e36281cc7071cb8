"""Items with long messages leave their batch for the cores, and no result shows it."""

import os
import sys
from functools import cache

import numpy as np
import pytest

import ringmill
from ringmill import DeviceArray, to_device
from support import OWN_PEAK_MEMORY, as_list, fixed_bytes, fixed_rows, refused, run_python

NAMES = ["ML-DSA-44", "glp-256-8383489", "mls-2014-401"]
LONG = 300_000
SIZES = [LONG, 5, 0, 2 * LONG, LONG + 1, 70, 9 * LONG]  # the last is too long to stage
MESSAGES = [fixed_bytes(i, size) for i, size in enumerate(SIZES)]
COINS, INDEX = fixed_rows("coins", len(SIZES), 32), np.array([2, 0, 1, 1, 0, 2, 1])
DEVICES = ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)]


def contexts(name):
    return [bytes([i]) * 40 * i for i in range(len(SIZES))] if name == "ML-DSA-44" else b""


@cache
def reference(name):
    """Three pairs of keys, and the signatures that single calls make under INDEX."""
    signer = ringmill.Signer(name, "cpu", threads=1)
    publics, secrets = signer.keygen_batch(seeds=fixed_rows("seeds", 3, 32))
    each = contexts(name) or [b""] * len(SIZES)
    signatures = [
        signer.sign(secrets[k].tobytes(), message, coins=coins, context=context)
        for k, message, coins, context in zip(INDEX, MESSAGES, as_list(COINS), each, strict=True)
    ]
    return publics, secrets, np.array([np.frombuffer(s, np.uint8) for s in signatures])


def on_host(array):
    return array.to_numpy() if isinstance(array, DeviceArray) else array


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(("threads", "table"), [(1, False), (3, True)])
def test_a_mixed_batch_gives_the_signatures_of_single_calls(open_signer, name, threads, table):
    signer, (publics, secrets, expected) = open_signer(name, threads=threads), reference(name)
    keys = (signer.public_keys(publics), signer.secret_keys(secrets))
    public, secret = keys if table else (publics[INDEX], secrets[INDEX])
    options = {"key_index": INDEX if table else None, "context": contexts(name)}
    attempts = np.zeros(len(SIZES), np.uint32)
    signatures = signer.sign_batch(secret, MESSAGES, coins=COINS, attempts=attempts, **options)
    assert np.array_equal(signatures, expected)
    assert attempts.all()
    altered = [*MESSAGES[:3], MESSAGES[3][:-1], MESSAGES[4], b"other", MESSAGES[6]]
    verdicts = signer.verify_batch(public, signatures, altered, **options)
    assert verdicts.tolist() == [True, True, True, False, True, False, True]


@pytest.mark.gpu
@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("table", [False, True])
def test_every_argument_but_the_messages_may_be_on_the_device(name, table):
    signer, (publics, secrets, expected) = ringmill.Signer(name, "cuda"), reference(name)
    options = {"key_index": to_device(INDEX) if table else None}
    if each := contexts(name):
        data = np.frombuffer(b"".join(each), np.uint8)
        options["context"] = to_device(data), to_device(np.array([len(c) for c in each]))
    secret = signer.secret_keys(secrets) if table else to_device(secrets[INDEX])
    signatures = signer.sign_batch(secret, MESSAGES, coins=to_device(COINS), **options)
    assert np.array_equal(signatures.to_numpy(), expected)
    public = signer.public_keys(publics) if table else to_device(publics[INDEX])
    verdicts = signer.verify_batch(public, signatures, [b"", *MESSAGES[1:]], **options)
    assert verdicts.to_numpy().tolist() == [False, *[True] * 6]


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("name", NAMES)
def test_a_batch_of_long_messages_alone_takes_one_raw_key(name, device):
    signer, (publics, secrets, _) = ringmill.Signer(name, device), reference(name)
    rows, secret = fixed_rows("rows", 3, LONG), secrets[0].tobytes()
    signatures = signer.sign_batch(secret, rows, deterministic=True)
    assert as_list(signatures) == [signer.sign(secret, r, deterministic=True) for r in rows]
    assert signer.verify_batch(publics[0].tobytes(), signatures, rows).all()


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("bad", [(0, 1), (1, 3), (3, 5), (4, 6), (5, 6), (6,)])
def test_the_error_names_the_first_bad_item_be_it_long_or_short(name, device, bad):
    secrets = reference(name)[1]
    keys = [secrets[0, : -1 if i in bad else None].tobytes() for i in range(len(SIZES))]
    with refused(f"secret_keys[{bad[0]}]: got"):
        ringmill.Signer(name, device).sign_batch(keys, MESSAGES)


@pytest.mark.parametrize("device", DEVICES)
def test_a_long_item_with_a_bad_signature_or_context_fails_alone(device):
    name = "ML-DSA-44"
    publics, _, expected = reference(name)
    signatures, each = as_list(expected), contexts(name)
    signatures[0] += b"\0"
    signatures[3] = signatures[3][:-1]
    each[6] = bytes(256)
    verify = ringmill.Signer(name, device).verify_batch
    verdicts = verify(publics[INDEX], signatures, MESSAGES, context=each)
    assert verdicts.tolist() == [False, True, True, False, True, True, False]


@pytest.mark.parametrize("device", DEVICES)
def test_an_item_derives_its_coins_from_its_index_in_the_whole_batch(built, device):
    """With the same entropy in every call, item i must match item i of a batch of equal rows."""
    code = f"""
import ringmill
messages = [bytes([i]) * size for i, size in enumerate([{LONG}, 1, 2 * {LONG}, 2])]
for name in {NAMES}:
    signer, plain = ringmill.Signer(name, {device!r}), ringmill.Signer(name, "cpu")
    secret = signer.keygen().secret
    mixed = signer.sign_batch(secret, messages, deterministic=False)
    for i, message in enumerate(messages):
        equal = plain.sign_batch(secret, [message] * 4, deterministic=False)
        assert [(row == mixed[i]).all() for row in equal] == [k == i for k in range(4)]
"""
    preload = f"{os.environ.get('LD_PRELOAD', '')} {built('libfixed_entropy.so')}"
    run_python(code, env={"LD_PRELOAD": preload})


@pytest.mark.parametrize(
    ("device", "move"),
    [("cpu", np.asarray), pytest.param("cuda", to_device, marks=pytest.mark.gpu)],
)
def test_a_mixed_batch_gives_the_digests_of_single_calls(device, move):
    hasher, plain = ringmill.Hash("swifftx-256", device), ringmill.Hash("swifftx-256", "cpu")
    unused = np.array([3, 1, 0, 0, 7, 0, 2], np.uint8)
    expected = [plain.digest(m, unused_bits=int(u)) for m, u in zip(MESSAGES, unused, strict=True)]
    digests = hasher.digest_batch(MESSAGES, unused_bits=move(unused))
    assert as_list(on_host(digests)) == expected
    streams = [hasher.new(bytes([i])) for i in range(len(SIZES))]
    hasher.update_batch(streams, MESSAGES)
    assert streams[3].digest() == plain.digest(b"\3" + MESSAGES[3])


@pytest.mark.gpu
def test_the_messages_that_stay_on_a_gpu_go_in_pieces():
    """One core is no match for the GPU at eight messages of two pieces."""
    messages = [MESSAGES[6], *(fixed_bytes(i, (32 << 10) + 1 + i * i) for i in range(8)), b"short"]
    unused = np.arange(10, dtype=np.uint8) % 8
    digests, expected = (
        ringmill.Hash("swifftx-256", device, threads=1).digest_batch(messages, unused_bits=unused)
        for device in ("cuda", "cpu")
    )
    assert np.array_equal(digests, expected)


@pytest.mark.heavy
@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(("count", "step"), [(2100, 2), (270_000, 266_000)])
def test_a_batch_of_several_windows_is_right(device, count, step):
    """A window ends at 1,024 long messages, or at 2^18 items."""
    hasher = ringmill.Hash("swifftx-256", device)
    pair = [MESSAGES[0], b"short"]
    which = (np.arange(count) % step != 0).astype(int)
    expected = np.array([np.frombuffer(hasher.digest(m), np.uint8) for m in pair])[which]
    data = np.frombuffer(b"".join(pair[k] for k in which), np.uint8)
    assert np.array_equal(hasher.digest_batch((data, np.array([LONG, 5])[which])), expected)


# A message of 64 GiB, whose pages are all the kernel's one page of zeros.
ENDLESS = """
import mmap, signal, ringmill
endless = mmap.mmap(-1, 1 << 36, mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS, mmap.PROT_READ)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="maps more memory than there is")
@pytest.mark.parametrize("device", DEVICES)
def test_a_signal_stops_the_hashing_of_one_message(device):
    """The handler may use the library. Were it put off to the call's end, it would run once."""
    code = f"""{ENDLESS}
def handle(*_):
    handled.append(ringmill.Hash("swifftx-256", "cpu").digest(bytes({LONG})))
    if len(handled) == 2:
        raise KeyboardInterrupt
    signal.setitimer(signal.ITIMER_REAL, 0.05)
def stops(call, *arguments, **options):
    handled.clear()
    signal.setitimer(signal.ITIMER_REAL, 0.05)
    try:
        call(*arguments, **options)
    except KeyboardInterrupt:
        print("stopped")
handled = []
signal.signal(signal.SIGALRM, handle)
for threads, messages in [(1, [b"", endless]), (2, [b"", endless]), (2, [endless])]:
    stops(ringmill.Hash("swifftx-256", {device!r}, threads=threads).digest_batch, messages)
    for name in {NAMES}:
        signer = ringmill.Signer(name, {device!r}, threads=threads)
        stops(signer.sign_batch, signer.keygen().secret, messages, deterministic=False)
"""
    assert run_python(code).split() == ["stopped"] * 12


@pytest.mark.heavy
@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's count of resident memory")
@pytest.mark.parametrize("device", DEVICES)
def test_memory_does_not_grow_with_the_longest_message(device):
    code = f"""{ENDLESS}
import resource
def peak(): return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss << 10
for name in {NAMES}:
    signer = ringmill.Signer(name, {device!r})
    public, secret = signer.keygen()
    signatures = signer.sign_batch(secret, [b"", b""])
    assert signer.verify_batch(public, signatures, [b"", b""]).all()
    before = peak()
    verdicts = signer.verify_batch(public, signatures, [b"", memoryview(endless)[: 96 << 20]])
    assert verdicts.tolist() == [True, False] and peak() - before < 48 << 20
"""
    run_python(code, *OWN_PEAK_MEMORY)
