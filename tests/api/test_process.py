"""Threads, fork, signals, memory and old processors."""

import platform
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import OWN_PEAK_MEMORY, run, run_python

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


# draw(device) uses every family, and gives what each made of fresh randomness.
EVERY_FAMILY = """
import os, signal, sys, threading, numpy as np, ringmill
def draw(device, names={names!r}):
    drawn = []
    for name in names:
        kind = next(a.kind for a in ringmill.algorithms() if a.name == name)
        scheme = getattr(ringmill, kind.capitalize())(name, device, threads=2, chunk=1)
        public, secret = scheme.keygen(seed=bytes(scheme.algorithm.seed_size))
        if kind == "cipher":
            texts = scheme.encrypt_batch(public, [b"x"] * 3)
            assert scheme.decrypt_batch(secret, texts).all()
        elif kind == "kem":
            shareds, texts = scheme.encapsulate_batch(public, count=3)
            assert (scheme.decapsulate_batch(secret, texts, allow_reuse=True) == shareds).all()
        else:
            texts = scheme.sign_batch(secret, [b"x"] * 3, deterministic=False)
            assert scheme.verify_batch(public, texts, [b"x"] * 3).all()
        drawn += [hash(row.tobytes()) for row in (*texts, *scheme.keygen_batch(2)[0])]
    ringmill.Hash("swifftx-512", device).digest_batch([bytes(1000)] * 40)
    ringmill.Ring(1024, 12289, "negacyclic", device).multiply(*np.ones((2, 40, 1024), int))
    return drawn
"""
CHEAP = ["ees401ep1", "ML-KEM-512", "newhope512cca", "bcns", "ML-DSA-44", "mls-2014-401"]
CHEAP += ["glp-512-8383489"]


def forked(before, device="cpu"):
    """What a parent and its three children draw."""
    body = f"""
{before}
for _ in range(3):
    if os.fork() == 0:
        signal.alarm(100)
        os.write(1, " ".join(map(str, draw({device!r}))).encode() + b"\\n")
        os._exit(0)
assert [os.wait()[1] for _ in range(3)] == [0] * 3
print(*draw({device!r}))
"""
    return run_python(EVERY_FAMILY.format(names=CHEAP) + body).split()


BUSY = """
def work():
    while True: draw("cpu")
threading.Thread(target=work, daemon=True).start()
draw("cpu")
"""


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("before", "device"),
    [
        ("", "cpu"),
        ('draw("cpu")', "cpu"),
        (BUSY, "cpu"),
        pytest.param('draw("cpu")', "cuda", marks=pytest.mark.gpu),
    ],
    ids=["before use", "after use", "during use", "before CUDA"],
)
def test_forked_children_work_and_draw_their_own_randomness(before, device):
    drawn = forked(before, device)
    assert len(set(drawn)) == len(drawn) == 4 * 5 * len(CHEAP)


def test_a_child_works_if_it_is_forked_while_a_thread_is_on_a_schemes_first_call():
    code = """
import os, signal, sys, threading, ringmill
inside, forked = threading.Event(), threading.Event()
def pause(frame, event, _):
    if event == "call" and frame.f_back and frame.f_back.f_code.co_name == "__get__":
        inside.set(), forked.wait()
def first_call():
    kem = ringmill.Kem("ML-KEM-512", "cpu")
    kem.encapsulate_batch(kem.keygen().public, count=2)
first_call()
threading.Thread(target=lambda: (sys.setprofile(pause), first_call())).start()
assert inside.wait(60)
if os.fork() == 0:
    signal.alarm(30), first_call(), os._exit(0)
forked.set()
print(os.wait()[1])
"""
    assert run_python(code) == "0\n"


@pytest.mark.gpu
def test_auto_starts_cuda_only_once_it_would_have_paid():
    code = """
import os, ringmill
def child_has_cuda():
    if os.fork() == 0:
        os._exit(len(ringmill.devices()) == 1)
    return os.wait()[1] == 0
hasher = ringmill.Hash("swifftx-256", threads=1)
messages = [b"%d" % i for i in range(500)]
first = hasher.digest_batch(messages)
before = child_has_cuda()
assert all((hasher.digest_batch(messages) == first).all() for _ in range(400))
print(before, child_has_cuda())
"""
    assert run_python(code) == "True False\n"


@pytest.mark.gpu
def test_auto_serves_a_signal_handler_while_the_gpu_is_busy():
    code = """
import signal, numpy as np, ringmill
hasher, served = ringmill.Hash("swifftx-256", threads=1), []
def handle(*_):
    served.extend(len(hasher.digest_batch([b""] * 3000)) for _ in range(6))
    raise KeyboardInterrupt
busy = ringmill.Hash("swifftx-256", "cuda", chunk=1)
busy.digest(b"")
signal.signal(signal.SIGALRM, handle)
signal.setitimer(signal.ITIMER_REAL, 0.2)
try:
    busy.digest_batch(np.zeros((1 << 20, 8), np.uint8))
except KeyboardInterrupt:
    print(sum(served))
"""
    assert run_python(code) == "18000\n"


@pytest.mark.gpu
@pytest.mark.heavy
@pytest.mark.deep
def test_new_fft_plans_are_sound_while_other_processes_use_the_gpu():
    """Without the wait after planning, about one of these processes in twenty fails."""
    code = """
import numpy as np, ringmill
for n in 1, 32, 64, 128, 256:
    here, there = (ringmill.Ring(n, 12289, "cyclic", device) for device in ("cpu", "cuda"))
    for count in 1, 2, 3, 5, 9, 17, 33, 65:
        a, b = np.random.default_rng().integers(0, 12289, (2, count, n))
        assert (there.multiply(a, b, "fft") == here.multiply(a, b)).all()
"""
    with ThreadPoolExecutor(12) as pool:
        assert set(pool.map(run_python, [code] * 96)) == {""}


@pytest.mark.gpu
def test_a_child_of_a_cuda_process_is_told_so_and_still_has_the_cpu():
    body = """
round_trip(ntru, 2)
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


# Each item of the first three takes seconds. bench/interrupt.py times the stop.
LONG = {
    "inverse": "ring.inverse(np.tile(a, (2, 1)))",
    "schoolbook": "ring.multiply(np.tile(a, (2, 1)), a, 'schoolbook')",
    "montgomery": "ring.multiply(a, a, 'montgomery')",
    "public keys": "dsa.secret_keys(np.zeros((100_000, 32), np.uint8)).public_keys()",
    "key table": "dsa.secret_keys([dsa.keygen().secret.to_bytes(expanded=True)] * 50_000)",
}


@pytest.mark.heavy
@pytest.mark.parametrize("work", LONG)
def test_a_signal_is_handled_within_one_long_product_or_table(work, small):
    """The handler may use the library. Were it put off to the call's end, it would run once."""
    body = f"""
import signal
ring = ringmill.Ring(1 << 17, 2**32 - 5, "cyclic", {small.device!r}, threads=2)
a = np.arange(1 << 17)
dsa, handled = ringmill.Signer("ML-DSA-87", "cpu", simd="portable", threads=2), []
def handle(_, frame):
    handled.append((frame.f_code, frame.f_lasti, round_trip(ntru, 1))[:2])
    if handled.count(handled[-1]) == 4:
        signal.setitimer(signal.ITIMER_REAL, 0)
        raise KeyboardInterrupt
signal.signal(signal.SIGALRM, handle)
signal.setitimer(signal.ITIMER_REAL, 0.03, 0.03)
try:
    {LONG[work]}
except KeyboardInterrupt:
    ring, a = ringmill.Ring(8192, 12289, "cyclic", ring.device), a[:8192]
    print((ring.multiply(a, a, "schoolbook") == ring.multiply(a, a, "ntt")).all())
"""
    assert run_python(script(body)) == "True\n"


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
    half, whole = map(int, run_python(script(body, small.device), *OWN_PEAK_MEMORY).split())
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


@pytest.mark.heavy
def test_the_largest_sets_run_on_a_small_stack(backend):
    names = ["ees1499ep1", "ML-KEM-1024", "newhope1024cca", "bcns", "ML-DSA-87", "mls-2015-907"]
    body = f"""
def work():
    print(len(draw({backend.device!r})))
    ring, a = ringmill.Ring(1 << 17, 2**32, "cyclic", {backend.device!r}), np.ones(1 << 17, int)
    print({{int(ring.multiply(a, a, method)[5]) for method in ("ntt", "fft", "karatsuba")}})
threading.stack_size(128 << 10)
(thread := threading.Thread(target=work)).start()
thread.join()
"""
    code = EVERY_FAMILY.format(names=[*names, "glp-8192-49201153"]) + body
    done = run(sys.executable, "-c", code, env={"RINGMILL_SIMD": backend.simd or ""})
    assert done.stdout.split() == ["35", "{131072}"], done.stderr


@pytest.mark.heavy  # QEMU cannot hold a sanitizer's shadow memory.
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
    blas = {"OPENBLAS_CORETYPE": processor}  # NumPy would obey one that was set for the host.
    printed = run_python(script(body), "qemu-x86_64", "-cpu", processor, env=blas)
    assert printed.strip() == f"{target} {{None}}"
