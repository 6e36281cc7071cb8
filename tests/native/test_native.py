"""Runs what tests/CMakeLists.txt builds."""

import platform
import shutil
import sys

import pytest

import ringmill
from ringmill.selftest import backends
from support import GPUS, ROOT, run

TARGETS = [backend.simd for backend in backends() if backend.simd]
C_PROGRAMS = ["c_abi", "c_hash", "c_hpke", "c_kem", "c_ring", "c_signer"]
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's dynamic loader")


def on_the_emulator(built):
    return {"LD_PRELOAD": str(built("libringmill.so"))}


@pytest.mark.parametrize("target", TARGETS)
def test_cpu_kernels_at_the_limits_that_no_hash_reaches(built, target):
    assert run(built(f"limits_{target}")).stdout.endswith("checks passed\n")


@pytest.mark.parametrize("target", TARGETS)
def test_every_rejection_sampler_keeps_what_a_plain_one_does(built, target):
    assert run(built(f"samplers_{target}")).stdout.endswith("checks passed\n")


@pytest.mark.parametrize("target", TARGETS)
def test_sponges_that_share_lanes_give_what_they_give_apart(built, target):
    assert run(built(f"sponge_groups_{target}")).stdout.endswith("checks passed\n")


@pytest.mark.parametrize("program", C_PROGRAMS)
def test_the_c_abi_keeps_its_rules(built, small, program):
    assert run(built(program), small.device).stdout.endswith("checks passed\n")


def test_auto_learns_which_device_is_faster(built):
    assert run(built("device_choice")).stdout.endswith("checks passed\n")


@pytest.mark.parametrize(
    "program", ["c_example", pytest.param("c_example_static", marks=linux_only)]
)
def test_the_c_example_runs(built, program):
    assert run(built(program)).stdout.splitlines() == [
        "X-Wing: 999 of 1000 records open, after one sealed message was altered",
        "ML-KEM-768: 1000 of 1000 shared secrets agree",
        "ML-DSA-65: 999 of 1000 signatures verify, after one message was altered",
    ]


@pytest.mark.skipif(
    platform.machine() != "x86_64" or not shutil.which("qemu-x86_64"),
    reason="needs qemu-user on x86-64",
)
@pytest.mark.parametrize("program", C_PROGRAMS)
def test_the_library_runs_on_the_first_x86_64(built, program):
    done = run("qemu-x86_64", "-cpu", "Opteron_G1", built(program), "cpu")
    assert done.stdout.endswith("passed\n")


@linux_only
@pytest.mark.skipif(not shutil.which("nm"), reason="needs nm")
def test_the_library_exports_only_the_c_abi():
    library = ringmill.__path__[0] + "/libringmill.so"
    names = run("nm", "-D", "--defined-only", "--format=just-symbols", library).stdout.split()
    header = (ROOT / "include/ringmill.h").read_text()
    assert names
    assert [name for name in names if f" {name}(" not in header.replace("\n", " ")] == []


@linux_only
@pytest.mark.skipif(not shutil.which("nm"), reason="needs nm")
def test_the_static_library_defines_the_same_symbols_as_the_shared_one(built):
    defined = "nm", "--defined-only", "--extern-only", "--format=just-symbols"
    static = run(*defined, built("../libringmill.a")).stdout.split()
    assert "ringmill_version" in static
    assert static == run(*defined, "-D", built("../libringmill.so")).stdout.split()


@linux_only
@pytest.mark.skipif(bool(GPUS), reason="the kernels are tested on the GPU itself")
class TestOnTheEmulator:
    def test_the_gpu_tests_pass(self, built):
        command = [
            sys.executable,
            "-m",
            "pytest",
            "-q",
            "-p",
            "no:cacheprovider",
            "-m",
            "gpu and not heavy",
        ]
        summary = run(*command, ROOT / "tests", env=on_the_emulator(built)).stdout
        assert " passed" in summary
        assert "no GPU" not in summary

    def test_a_gpu_that_is_too_old_is_passed_over_and_named(self, built):
        code = """
import ringmill
print(ringmill.devices(), len(ringmill.Cipher("ees401ep1", threads=1).keygen_batch(2000)[0]))
ringmill.Cipher("ees401ep1", "cuda")
"""
        env = {**on_the_emulator(built), "RINGMILL_EMULATE": "old-gpu"}
        done = run(sys.executable, "-c", code, env=env, status=1)
        assert done.stdout == "['cpu'] 2000\n"
        assert "its compute capability is 7.5, and ringmill needs 8.0" in done.stderr
