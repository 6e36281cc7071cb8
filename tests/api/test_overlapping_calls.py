"""Calls that share a GPU, and what a GPU keeps from one call to the next: graphs and memory."""

import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import ringmill
from support import EMULATED, GPUS, fixed_rows, run_python

pytestmark = pytest.mark.gpu


def test_many_threads_each_get_their_own_results():
    kem, signer = ringmill.Kem("ML-KEM-512", "cuda"), ringmill.Signer("ML-DSA-44", "cuda")
    ring = ringmill.Ring(64, 257, "negacyclic", "cuda")
    on_cpu = ringmill.Kem(kem.name, "cpu"), ringmill.Signer(signer.name, "cpu")
    counts = [1, 3, 8] if EMULATED else [1, 3, 256, 1024, 5000, 20_000]

    def work(thread):
        for step in range(2 if EMULATED else 12):
            count = counts[(thread + step) % len(counts)]
            seeds = fixed_rows((thread, step), count, 64)
            publics, secrets = on_cpu[0].keygen_batch(count, seeds=seeds)
            shareds, sent = kem.encapsulate_batch(publics)
            assert (on_cpu[0].decapsulate_batch(secrets, sent) == shareds).all()
            got = kem.decapsulate_batch(secrets, ringmill.to_device(sent))
            assert (got.to_numpy() == shareds).all()

            public, secret = on_cpu[1].keygen()
            signatures = on_cpu[1].sign_batch(secret, seeds[:64])
            signatures[thread % len(signatures), 5] ^= 1
            ok = signer.verify_batch(public, signatures, seeds[:64])
            assert np.flatnonzero(~ok).tolist() == [thread % len(signatures)]

            assert (ring.multiply(seeds, [1] + [0] * 63) == seeds).all()

    with ThreadPoolExecutor(20) as pool:  # more than there are pipelines
        list(pool.map(work, range(20)))


def test_a_graph_serves_other_sizes_keys_and_parameter_sets():
    """The sets share kernels, and together the calls have more shapes than a slot keeps graphs."""
    for count in [2, 1, 5, 2, 11] if EMULATED else [2, 1, 300, 2, 2001, 17]:
        for name in "ML-KEM-512", "ML-KEM-768", "ML-KEM-1024", "newhope512cca":
            kem, on_cpu = ringmill.Kem(name, "cuda"), ringmill.Kem(name, "cpu")
            coins = fixed_rows((name, count), count, kem.algorithm.coins_size)
            raw, objects = kem.keygen_batch(count), kem.keygen()
            for public, secret in raw, objects:
                shareds, sent = kem.encapsulate_batch(public, count, coins=coins)
                assert (on_cpu.encapsulate_batch(public, count, coins=coins)[1] == sent).all()
                assert (kem.decapsulate_batch(secret, sent) == shareds).all()


def test_a_repeated_call_draws_new_coins():
    kem = ringmill.Kem("ML-KEM-512", "cuda")
    public, _ = kem.keygen()
    assert len({kem.encapsulate(public)[0] for _ in range(5)}) == 5


def test_a_failed_item_is_not_reported_again_by_the_next_call():
    signer = ringmill.Signer("ML-DSA-44", "cuda")
    public, secret = signer.keygen()
    signature = signer.sign(secret, b"text")
    for _ in range(2):
        with pytest.raises(ringmill.InvalidSignature):
            signer.verify(public, signature, b"other")
        signer.verify(public, signature, b"text")


@pytest.mark.parametrize("size", [100, 300_000, 3_000_000])
def test_freed_device_memory_comes_back_wiped(size):
    for _ in range(3):
        ringmill.to_device(np.full(size, 0x5C, np.uint8))
        assert not (ringmill.device_empty(size).to_numpy() == 0x5C).all()


def test_release_memory_gives_back_what_calls_kept_and_they_still_work():
    code = """
import ringmill
kem = ringmill.Kem("ML-KEM-512", "cuda")
public, secret = kem.keygen()
for _ in range(2):
    shareds, sent = kem.encapsulate_batch(public, 4)
    assert (kem.decapsulate_batch(secret, ringmill.to_device(sent)).to_numpy() == shareds).all()
    print(ringmill.release_memory() >= 8 << 20, ringmill.release_memory())
"""
    assert run_python(code).split() == ["True", "0"] * 2


def test_a_full_device_takes_back_arrays_that_wait_to_be_freed():
    size = GPUS[0].memory * 6 // 10
    for _ in range(3):
        array = ringmill.device_empty(size)
        array.__dlpack__()
        assert array.nbytes == size
        del array
    ringmill.release_memory()


@pytest.mark.skipif(EMULATED, reason="needs a real GPU")
def test_the_pool_is_bounded_and_another_library_can_fill_a_full_device():
    cupy = pytest.importorskip("cupy")
    runtime = cupy.cuda.runtime
    ringmill.release_memory()
    free, total = runtime.memGetInfo()
    arrays = [ringmill.device_empty(total // 64) for _ in range(16)]
    del arrays
    deadline = time.monotonic() + 30  # a background thread trims the pool
    while free - runtime.memGetInfo()[0] >= total // 14 and time.monotonic() < deadline:
        time.sleep(0.05)
    assert total // 32 < free - runtime.memGetInfo()[0] < total // 14
    runtime.free(runtime.malloc(free - total // 64))
