"""Round trips by the billion, with no mismatch and no growth in memory."""

import ctypes
import multiprocessing
import resource
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import ringmill
from support import DEEP

LONGEST_RECORD = 1100  # two segments on a GPU


def resident():
    ctypes.CDLL(None).malloc_trim(0)  # or a leak could hide in what has been freed
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()


def cipher_round(ntru, arrays, messages, lengths):
    """Gives what comes back as padded rows, their lengths, and the verdicts."""
    public, secret = ntru.keygen()
    result = ntru.decrypt_batch(secret, ntru.encrypt_batch(public, (messages, lengths)))
    return map(arrays.from_dlpack, (result.data, result.lengths, result.ok))


def hpke_round(hpke, arrays, messages, lengths):
    public, secret = hpke.keygen()
    result = hpke.open_batch(secret, hpke.seal_batch(public, (messages, lengths)))
    data, offsets, ok = map(arrays.from_dlpack, (result.data, result.offsets, result.ok))
    padded, sizes = arrays.zeros_like(messages), arrays.diff(offsets)
    padded[arrays.arange(LONGEST_RECORD) < sizes[:, None]] = data
    return padded, sizes, ok


def soak(scheme, arrays, rounds, count, used, after_round=lambda messages: None):
    """Each round has a new key, and new messages and lengths. Gives the mismatches, and how much
    each measure of memory grew after the first rounds."""
    is_hpke = isinstance(scheme, ringmill.Hpke)
    longest = LONGEST_RECORD if is_hpke else scheme.algorithm.max_message_size
    random, places, mismatches = arrays.random.default_rng(1), arrays.arange(longest), 0
    for done in range(rounds):
        if done == 3:
            start = np.array(used())
        lengths = random.integers(0, longest + 1, count, dtype=np.uint32)
        messages = random.integers(0, 256, (count, longest), dtype=np.uint8)
        messages *= places < lengths[:, None]
        data, sizes, ok = (hpke_round if is_hpke else cipher_round)(
            scheme, arrays, messages, lengths
        )
        after_round(messages)
        mismatches += int(((data != messages).any(1) | (sizes != lengths) | ~ok).sum())
    return mismatches, used() - start


SLACK = 8 << 20


@pytest.mark.gpu
@pytest.mark.heavy
@pytest.mark.parametrize(
    ("kind", "name", "count"),
    [(ringmill.Cipher, "ees1171ep1", 2_000_000), (ringmill.Hpke, "X-Wing", 200_000)],
)
def test_a_gpu_soaks(kind, name, count):
    """The GPU's free memory is that of all processes, so no other may be using it."""
    cupy = pytest.importorskip("cupy")
    rounds = 500 if DEEP else 10

    def used():
        ringmill.release_memory()  # how much the pools hold depends on when frees happened
        return resident(), -cupy.cuda.runtime.memGetInfo()[0]

    mismatches, growth = soak(kind(name, device="cuda"), cupy, rounds, count, used)
    print(f"{rounds * count} round trips; host and device memory grew by {growth} bytes")
    assert mismatches == 0
    assert max(growth) < SLACK


def soak_the_cpu(kind, name, rounds, count, is_spoilt=False):
    kept = []

    def spoil(messages):
        if is_spoilt:
            messages[7, 0] ^= 1
            kept.append(b"x" * (SLACK // 2))

    return soak(kind(name, device="cpu"), np, rounds, count, lambda: [resident()], spoil)


@pytest.fixture
def fresh_process():
    """In this one, what earlier tests left may be freed at any time, and cancel a leak."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        yield lambda *call: pool.submit(*call).result()


@pytest.mark.parametrize(
    ("kind", "name"), [(ringmill.Cipher, "ees1171ep1"), (ringmill.Hpke, "X-Wing")]
)
def test_the_cpu_soaks(fresh_process, kind, name):
    mismatches, growth = fresh_process(soak_the_cpu, kind, name, 3000 if DEEP else 40, 300)
    assert mismatches == 0
    assert max(growth) < SLACK


@pytest.mark.parametrize(
    ("kind", "name"), [(ringmill.Cipher, "ees401ep1"), (ringmill.Hpke, "X-Wing")]
)
def test_a_planted_mismatch_and_leak_are_found(fresh_process, kind, name):
    mismatches, growth = fresh_process(soak_the_cpu, kind, name, 9, 20, True)
    assert mismatches == 9
    assert max(growth) > SLACK
