"""Threads, fork, signals, memory and old processors."""

import platform
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import run_python

SETUP = """
import os, sys, numpy as np, ringmill
ntru = ringmill.Cipher({name!r}, {device!r})
public, secret = ntru.keygen()
def round_trip(cipher, count=100):
    ciphertexts = cipher.encrypt_batch(public, [b"x"] * count)
    assert list(cipher.decrypt_batch(secret, ciphertexts)) == [b"x"] * count
    return ciphertexts[0].tobytes().hex()
"""


def script(body, device="cpu", name="ees401ep1"):
    return SETUP.format(name=name, device=device) + body


def test_eight_threads_share_one_scheme_and_one_key(small):
    public, secret = small.keygen()

    def work(i):
        messages = [bytes([i, j]) for j in range(20)]
        return list(small.decrypt_batch(secret, small.encrypt_batch(public, messages))) == messages

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(work, range(8)))


def test_a_forked_child_works_and_draws_its_own_randomness():
    body = """
round_trip(ntru)
child = os.fork()
os.write(1, round_trip(ntru).encode() + b"\\n")
sys.exit(child and os.waitstatus_to_exitcode(os.wait()[1]))
"""
    assert len(set(run_python(script(body)).split())) == 2


@pytest.mark.gpu
@pytest.mark.heavy
def test_a_child_of_a_cuda_process_is_told_so_and_still_has_the_cpu():
    body = """
round_trip(ntru)
if os.fork():
    sys.exit(os.waitstatus_to_exitcode(os.wait()[1]))
round_trip(ringmill.Cipher(ntru.name), 5000)
try:
    round_trip(ntru)
except ringmill.DeviceError as error:
    print(error)
"""
    assert "CUDA was started before this process forked" in run_python(script(body, "cuda"))


@pytest.mark.heavy
def test_ctrl_c_stops_a_batch_and_zeroes_its_output(small):
    # The signal comes once the first row is written, and its handler looks at the last.
    body = """
import signal, threading
count = 2_000_000 if ntru.device == "cuda" else 100_000
out = [np.zeros((count, size), np.uint8) for size in (2067, 2285)]
def watch():
    while not out[0][0, 0]: pass
    os.kill(os.getpid(), signal.SIGINT)
def handle(*_):
    print("finished" if out[0][-1, 0] else "unfinished")
    raise KeyboardInterrupt
signal.signal(signal.SIGINT, handle)
threading.Thread(target=watch).start()
try:
    ntru.keygen_batch(len(out[0]), out=out)
except KeyboardInterrupt:
    print(out[1].any())
round_trip(ntru)
"""
    assert run_python(script(body, small.device, "ees1499ep1")).split() == ["unfinished", "False"]


@pytest.mark.heavy
@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's count of resident memory")
@pytest.mark.parametrize("form", ["messages", "np.asfortranarray(messages)", "[bytes(32)] * count"])
def test_memory_beyond_inputs_and_outputs_does_not_grow(small, form):
    body = f"""
import resource
count = 2_000_000 if ntru.device == "cuda" else 600_000
messages, out = np.ones((count, 32), np.uint8), np.ones((count, 552), np.uint8)
batch = {form}
for size in (count // 2, count):
    ntru.encrypt_batch(public, batch if size == count else batch[:size], out=out[:size])
    print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""
    half, whole = map(int, run_python(script(body, small.device)).split())
    assert whole - half < 16 << 10  # KiB


@pytest.mark.parametrize("count", [1, 20_000])
def test_python_exits_cleanly_while_a_daemon_thread_is_in_a_call(count):
    body = f"""
import threading, time
def work():
    while True: ntru.keygen_batch({count})
threading.Thread(target=work, daemon=True).start()
time.sleep(0.1)
print("done")
"""
    assert run_python(script(body)) == "done\n"


def test_the_largest_set_runs_on_a_small_stack():
    body = """
import threading
threading.stack_size(128 << 10)
threading.Thread(target=lambda: print(len(round_trip(ntru)), len(ntru.keygen()))).start()
"""
    assert run_python(script(body, name="ees1499ep1")).split() == ["4124", "2"]


@pytest.mark.skipif(
    platform.machine() != "x86_64" or not shutil.which("qemu-x86_64"),
    reason="needs qemu-user on x86-64",
)
@pytest.mark.parametrize(("processor", "target"), [("Nehalem", "portable"), ("Haswell", "avx2")])
def test_an_older_processor_gets_a_target_that_it_can_run(processor, target):
    body = """
from ringmill import selftest
best = selftest.Backend("cpu")
print(ntru.simd, {selftest.check(algorithm, best) for algorithm in ringmill.algorithms()})
"""
    assert (
        run_python(script(body), "qemu-x86_64", "-cpu", processor).strip() == f"{target} {{None}}"
    )
