"""A fault gives a named error and zeroed outputs, and the CPU works afterwards."""

import sys

import pytest
from checks import FEW, GPU_KIND, HPKE, LONG_RECORDS, RINGS, TARGETS, WORKLOADS, on_a_gpu

from support import DEEP, EMULATED, GPUS, run, run_python

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's dynamic loader")

# The pipeline is the same for all, and every fault takes a run and a search.
ON_A_GPU = ["ees401ep1", "newhope1024cpa", "swifftx-256", HPKE[0]]
if DEEP:
    ON_A_GPU = [name for name in FEW if name != "multiples-X-Wing"]  # which would be 64 chunks


def faults_survived(program, backend, workload):
    """A process for each workload, since every search reads the tables of those before it."""
    print(said := run(program, backend, 2, workload).stdout)
    return int(said.split()[0])


def test_any_request_may_fail_on_the_cpu(built):
    workloads = WORKLOADS if DEEP else [name for name in FEW if name not in RINGS[:2]]
    program = built("faults_over_nothing")
    assert (
        sum(faults_survived(program, TARGETS[-1], name) for name in workloads + LONG_RECORDS[:1])
        > 100
    )


@on_a_gpu
@pytest.mark.parametrize("workload", ON_A_GPU)
def test_any_request_may_fail_on_a_gpu(built, workload):
    assert faults_survived(built(f"faults_over_{GPU_KIND}"), "cuda", workload) > 50


def test_a_planted_stale_output_is_found(built):
    done = run(built("faults_over_nothing"), "portable", 1, "planted-stale-output", status=1)
    assert "zeroes its outputs" in done.stderr


# `attempt` prints an error, and what it left in outputs that began as ones.
SETUP = """
import numpy as np, ringmill
def attempt(call, *shapes):
    out = [np.ones(shape, np.uint8) for shape in shapes]
    try:
        call(*out)
    except ringmill.Error as error:
        print(type(error).__name__, "stale" if any(map(np.any, out)) else "zeroed", error)
def cpu_works(device="cpu"):
    kem = ringmill.Kem("ML-KEM-512", device, threads=1)
    public, secret = kem.keygen(seed=bytes(64))
    shareds, ciphertexts = kem.encapsulate_batch(public, coins=np.ones((3000, 32), np.uint8))
    assert (kem.decapsulate_batch(secret, ciphertexts) == shareds).all()
"""


def test_randomness_that_fails_midway_zeroes_the_whole_batch(built):
    code = """
import ringmill._batch.rows
ringmill._batch.rows._WINDOW_BYTES = 1000
ntru = ringmill.Cipher("ees401ep1", "cpu")
public = ntru.keygen(seed=bytes(56)).public
attempt(lambda out: ntru.encrypt_batch(public, [b"x"] * 100, out=out), (100, 552))
attempt(ntru.keygen)
cpu_works()
"""
    env = {"LD_PRELOAD": str(built("libno_entropy.so")), "ENTROPY_CALLS": "2"}
    error = "RandomnessError zeroed the operating system gave no randomness: Input/output error"
    assert run_python(SETUP + code, env=env).splitlines() == [error] * 2


@pytest.mark.heavy
def test_a_full_address_space_is_named_and_passes():
    code = """
import resource
ring, a = ringmill.Ring(1 << 17, 2**32 - 5, "cyclic", "cpu"), np.ones((4, 1 << 17), np.uint32)
def multiply(out):
    used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (used + (1 << 20), -1))
    ring.multiply(a, a, "ntt", out=out.view(np.uint32))
attempt(multiply, (4, 4 << 17))
resource.setrlimit(resource.RLIMIT_AS, (-1, -1))
assert (ring.multiply(a, a, "ntt") == 1 << 17).all()
"""
    assert run_python(SETUP + code) == "OutOfMemoryError zeroed out of memory\n"


ASK_FOR_A_GPU = """
def keygen(*out):
    ringmill.Kem("ML-KEM-512", "cuda").keygen_batch(5, out=out)
attempt(keygen, (5, 800), (5, 64))
cpu_works("auto")
"""


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("folder", "reason"),
    [("no-driver", "no NVIDIA driver was found"), ("old-driver", "too old: it serves CUDA 11.2")],
)
def test_a_missing_or_old_driver_is_named(built, folder, reason):
    if not built("faults_over_cuda").exists() or (GPUS and folder == "no-driver"):
        pytest.skip("needs a CUDA build, and no driver but the test's own")
    said = run_python(SETUP + ASK_FOR_A_GPU, env={"LD_LIBRARY_PATH": str(built(folder))})
    assert said.startswith("DeviceError")
    assert reason in said


@on_a_gpu
def test_a_gpu_with_no_matching_code_is_named_and_passed_over(built):
    if GPUS:
        env = {"CUDA_FORCE_PTX_JIT": "1", "CUDA_DISABLE_PTX_JIT": "1", "CUDA_CACHE_DISABLE": "1"}
    else:
        env = {"LD_PRELOAD": str(built("libringmill.so")), "RINGMILL_EMULATE": "no-code"}
    said = run_python(SETUP + ASK_FOR_A_GPU, env=env)
    assert said.startswith("DeviceError zeroed")
    assert "this build has no code for this GPU" in said


@pytest.mark.gpu
@pytest.mark.heavy
def test_a_full_device_is_named_and_passes():
    code = """
kem, hoard, size = ringmill.Kem("ML-KEM-768", "cuda"), [], 1 << 40
while size > 16 << 20:
    try:
        hoard.append(ringmill.device_empty(size))
    except ringmill.OutOfMemoryError:
        size //= 2
attempt(lambda *out: kem.keygen_batch(100_000, out=out), (100_000, 1184), (100_000, 64))
cpu_works()
hoard.clear()
cpu_works("cuda")
"""
    assert run_python(SETUP + code).startswith(
        "OutOfMemoryError zeroed CUDA failed while allocating"
    )


EACH_KIND_OF_CALL = """
def calls_on(device):
    how = {"device": device, "threads": 1}
    kem, signer = ringmill.Kem("newhope512cpa", **how), ringmill.Signer("mls-2015-443", **how)
    seeds = np.resize(np.arange(251, dtype=np.uint8), (400, 32))
    publics, secrets = kem.keygen_batch(seeds=seeds)
    a = np.resize(seeds, (100, 1171))
    ciphertexts = kem.encapsulate_batch(publics, coins=seeds).ciphertexts
    return [
        lambda: kem.decapsulate_batch(kem.secret_keys(secrets), ciphertexts, key_index=range(400)),
        lambda: ringmill.Signer("ML-DSA-44", **how).keygen_batch(seeds=seeds)[0],
        lambda: signer.sign_batch(signer.keygen(seed=bytes(32)).secret, [b"x"]),
        lambda: ringmill.Hash("swifftx-256", **how).digest_batch(seeds),
        lambda: ringmill.Ring(1171, 2048, "cyclic", **how).multiply(a, a),
    ]
"""


@pytest.mark.gpu
@pytest.mark.skipif(not EMULATED, reason="it takes all of a device's memory, to the last bytes")
def test_auto_turns_to_the_cpu_when_the_gpu_is_full():
    code = """
import time
hoard, size = [], 1 << 27
while size:
    try:
        hoard.append(ringmill.device_empty(size))
    except ringmill.OutOfMemoryError:
        size //= 2
for auto, cpu in zip(calls_on("auto"), calls_on("cpu")):
    time.sleep(1.05)  # the GPU's rest after a fault
    assert all((auto() == cpu()).all() for _ in range(4))
"""
    assert run_python(SETUP + EACH_KIND_OF_CALL + code) == ""
