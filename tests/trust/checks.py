"""What the checks in this folder share: their workloads, and builds with other compilers."""

import csv
import fcntl
import os
import shutil

import pytest

import ringmill
from ringmill.selftest import backends
from support import DEEP, GPUS, ROOT, run

TARGETS = [backend.simd for backend in backends() if backend.simd]

PRIMES = [ringmill.ntt_primes(8192, bits, 1)[0] for bits in (31, 32, 40, 50, 60, 62, 64)]
HALF_SPLIT = [
    next(p for p in ringmill.ntt_primes(64, bits, 9) if p % 256 != 1) for bits in (30, 50)
]
RINGS = ["ring-107-2048-cyclic", "ring-128-49201153-negacyclic", "ring-19-4294967291-negacyclic"]
RINGS += ["ring-107-643-cyclic:transform"]  # whose length is no power of two
# An RNS with each kind of 64-bit butterfly, and a ring modulo 2^64.
RINGS += [f"ring-64-{'x'.join(map(str, PRIMES[3:]))}-negacyclic", "ring-11-0-cyclic"]
RINGS += [f"ring-128-{p}-negacyclic:matmul" for p in PRIMES[:2]]
RINGS += [f"ring-12-{ringmill.ntt_primes(12, 40, 1)[0]}-cyclic:transform"]
# These split only into factors of degree 2.
RINGS += [f"ring-128-{p}-negacyclic:{step}" for p in HALF_SPLIT for step in ("inverse", "matmul")]
# Between them they have each KDF and each AEAD, and both kinds of KEM.
HPKE = ["hpke-sha256-chacha20-X-Wing", "hpke-sha384-aes128-ML-KEM-512"]
HPKE += ["hpke-sha512-aes256-ML-KEM-512"]
# One of each family, and of each shape of set within it. workload.hpp explains the names.
FEW = [
    *("ees401ep1", "ees443ep1", "ML-KEM-512", "newhope512cca", "newhope1024cpa", "bcns"),
    *("ML-DSA-44", "mls-2014-401", "glp-256-8383489", "swifftx-256", "swifftx-compress"),
    *("swifft", *RINGS, "X-Wing", "multiples-X-Wing", *HPKE),
]
EVERY = [
    *(algorithm.name for algorithm in ringmill.algorithms()),
    *("swifft", *RINGS, "ring-743-2048-cyclic", "ring-1024-12289-negacyclic:ntt"),
    *("multiples-X-Wing", *HPKE, "hpke-sha256-aes128-X-Wing", "hpke-sha256-aes256-ML-KEM-768"),
    "hpke-sha384-chacha20-ML-KEM-1024",
]
LONG_RECORDS = ["long-hpke-sha256-chacha20-ML-KEM-512", "long-hpke-sha256-aes256-ML-KEM-512"]
WORKLOADS = EVERY if DEEP else FEW

GPU_KIND = "cuda" if GPUS else "emulator"
CLANG = os.environ.get("RINGMILL_CLANG", "clang")


def on_a_gpu(test):
    """For a test that runs on the GPU if there is one, and otherwise on the emulator."""
    return pytest.mark.heavy(pytest.mark.gpu(test) if GPUS else test)


def needs(*programs):
    for program in programs:
        if not shutil.which(program):
            pytest.skip(f"needs {program}")


def build(name, compiler, flags, *targets, options=()):
    """Builds for the CPU under build/checks, and gives the folder of the test programs."""
    plus = compiler.replace("clang", "clang++").replace("gcc", "g++")
    needs("cmake", "ninja", plus)
    folder = ROOT / "build/checks" / f"{compiler}-{name}"
    folder.mkdir(parents=True, exist_ok=True)
    defined = [
        *("CMAKE_BUILD_TYPE=None", "RINGMILL_CUDA=OFF", "RINGMILL_TESTS=ON", *options),
        f"CMAKE_PROJECT_INCLUDE={ROOT / 'tests/precompile.cmake'}",
        *(f"CMAKE_C_COMPILER={compiler}", f"CMAKE_CXX_COMPILER={plus}"),
        *(f"CMAKE_C_FLAGS={flags}", f"CMAKE_CXX_FLAGS={flags}"),
    ]
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        run("cmake", "-S", ROOT, "-B", folder, "-G", "Ninja", *(f"-D{each}" for each in defined))
        run("cmake", "--build", folder, "-j", os.cpu_count(), "--target", *targets)
    return folder / "testing"


def profile(metrics, *command):
    """Nsight Compute's metrics, with a row for each launch."""
    needs("ncu")
    options = "--csv", "--page=raw", "--clock-control=none", "--cache-control=none"
    names = "--print-kernel-base=mangled", "--print-units=base", f"--metrics={','.join(metrics)}"
    lines = run("ncu", *options, *names, *command).stdout.splitlines()
    rows = list(csv.DictReader(line for line in lines if line.startswith('"')))[1:]
    return [(row["Kernel Name"], *(row[metric] for metric in metrics)) for row in rows]
