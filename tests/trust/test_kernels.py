"""What NVIDIA's tools see of the kernels on a real GPU."""

import re

import pytest
from checks import EVERY, FEW, PRIMES, needs, profile

from support import DEEP, run

pytestmark = [pytest.mark.gpu, pytest.mark.heavy]

# Besides the usual steps, rings too large for shared memory have kernels of their own.
REACH_EVERY_KERNEL = [
    *(EVERY if DEEP else FEW),
    *("ML-KEM-1024", "ML-DSA-65", "newhope1024cca", "newhope512cpa", "glp-8192-8383489:keygen"),
    *(f"ring-65536-786433-negacyclic:{step}" for step in ("ntt", "transform")),
    *("ring-16384-786433-negacyclic:tensor", "ring-32768-2048-cyclic:ntt"),
    # A GPU has one kind of butterfly for a whole RNS, and other code for the shortest rings.
    *(f"ring-{n}-{p}-negacyclic:matmul" for p in PRIMES for n in (8, 8192)),
    f"ring-64-{PRIMES[4]}-negacyclic:matmul",
]


def test_the_steps_launch_every_kernel(built):
    needs("cuobjdump")
    symbols = run("cuobjdump", "-symbols", built("../libringmill.so")).stdout
    kernels = set(re.findall(r"STO_ENTRY\s+(\S+)", symbols))
    launches = profile(["launch__grid_size"], built("steps"), 3, *REACH_EVERY_KERNEL)
    print(len(kernels), "kernels")
    assert kernels
    assert kernels - {name for name, _ in launches} == set()


@pytest.mark.parametrize("tool", ["memcheck", "racecheck", "initcheck", "synccheck"])
def test_compute_sanitizer_passes_every_kernel(built, tool):
    needs("compute-sanitizer")
    sanitizer = "compute-sanitizer", "--tool", tool, "--error-exitcode=9", "--report-api-errors=no"
    run(*sanitizer, built("steps"), 3, *REACH_EVERY_KERNEL)
    run(*sanitizer, built("planted"), tool, 1, status=9)
