"""What NVIDIA's tools see of the kernels on a real GPU."""

import csv
import re
import sys

import pytest
from checks import EVERY, FEW, HPKE, PRIMES, needs

import ringmill
from support import DEEP, run

pytestmark = [pytest.mark.gpu, pytest.mark.heavy]

# Besides the usual steps, rings too large for shared memory have kernels of their own.
REACH_EVERY_KERNEL = [
    *(EVERY if DEEP else FEW),
    *("ML-KEM-1024", "ML-DSA-65", "newhope1024cca", "newhope512cpa", "glp-8192-8383489:keygen"),
    *(f"ring-65536-786433-negacyclic:{step}" for step in ("ntt", "transform")),
    *("ring-16384-786433-negacyclic:tensor", "ring-32768-2048-cyclic:ntt"),
    # These multiply by a warpgroup.
    *("ees659ep1", "ring-1171-2048-cyclic:short"),
    # A GPU has one kind of butterfly for a whole RNS, and other code for the shortest rings.
    *(f"ring-{n}-{p}-negacyclic:matmul" for p in PRIMES for n in (8, 8192)),
    f"ring-64-{PRIMES[4]}-negacyclic:matmul",
]


def profile(metrics, *command):
    """A row for each launch."""
    needs("ncu")
    options = "--csv", "--page=raw", "--clock-control=none", "--cache-control=none"
    names = "--print-kernel-base=mangled", "--print-units=base", f"--metrics={','.join(metrics)}"
    lines = run("ncu", *options, *names, *command).stdout.splitlines()
    rows = list(csv.DictReader(line for line in lines if line.startswith('"')))[1:]
    return [(row["Kernel Name"], *(row[metric] for metric in metrics)) for row in rows]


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


INSTRUCTIONS = ["smsp__inst_executed.sum", "smsp__thread_inst_executed.sum"]
BANKS = ["memory_l1_wavefronts_shared"]
ADDRESSES = ["memory_l2_theoretical_sectors_global", "memory_l2_theoretical_sectors_local"]
COUNTERS = INSTRUCTIONS + BANKS + ADDRESSES
OPENERS = [
    a.name
    for a in ringmill.algorithms()
    if a.kind == "kem" or (a.kind == "cipher" and (DEEP or a.name in (*FEW, "ees1171ep1")))
]


@pytest.mark.parametrize(
    ("count", "keys", "names", "cases"),
    [
        (
            70,
            " with a table",
            OPENERS,
            [(1, "valid"), (5, "valid"), (1, "altered"), (5, "foreign")],
        ),
        (70, "", OPENERS, [(1, "valid"), (1, "altered")]),
        (1500, " with a table", ["ML-KEM-768"], [(1, "valid"), (5, "foreign")]),
        # HPKE's verdict is public, so each case is compared with others of the same verdict. With
        # more than a warp of items, the order of the list of segments would vary from run to run.
        (32, " with a table", HPKE, [(1, "valid"), (5, "valid")]),
        (32, " with a table", HPKE, [(1, "altered"), (1, "altered-end"), (5, "foreign")]),
        (32, "", HPKE, [(1, "altered"), (1, "altered-end"), (1, "foreign")]),
    ],
    ids=[
        "tables",
        "raw keys",
        "a thread for each sponge",
        "opened",
        "rejected",
        "rejected by raw keys",
    ],
)
def test_counters_do_not_change_with_a_key_a_record_or_a_secret_verdict(
    built, count, keys, names, cases
):
    first, *others = (profile(COUNTERS, built("steps"), count, *c, keys, *names) for c in cases)
    print(len(first), "launches")
    assert len(first) >= len(names)
    for (label, _), other in zip(cases[1:], others, strict=True):
        # The matrix that is sampled from a key is public, and differs between keys.
        has_same_keys = label == cases[0][0]
        for ours, theirs in zip(first, other, strict=True):
            assert ours == theirs or (not has_same_keys and "UniformSamplerStage" in ours[0])


KEYGEN = """
for name in "ML-KEM-768", "X-Wing", "ML-DSA-65", "newhope512cca", "bcns":
    scheme = (ringmill.Signer if "DSA" in name else ringmill.Kem)(name, "cuda")
    scheme.keygen_batch(seeds=random.integers(0, 256, (70, scheme.algorithm.seed_size), "u1"))
"""
# Rejections are public, so this signs only messages whose first attempt is accepted. With so many,
# each gets one attempt in the first round, and none is left after it.
SIGN = """
cpu, gpu = (ringmill.Signer("ML-DSA-44", device) for device in ("cpu", "cuda"))
seed, messages = random.bytes(32), random.integers(0, 256, (16_000, 32), "u1")
attempts = numpy.zeros(len(messages), "u4")
cpu.sign_batch(seed, messages, deterministic=True, attempts=attempts)
gpu.sign_batch(seed, messages[attempts == 1][:3000], deterministic=True)
"""
# These sample from public seeds, skip values that they do not use, or encode a signature's hints.
MAY_VARY = re.compile("UniformSamplerStage|ChallengeStage|HintBitPackStage")


@pytest.mark.parametrize(
    ("program", "kernel"),
    [(KEYGEN, "ComputeTStage"), (SIGN, "RespondStage")],
    ids=["keygen", "sign"],
)
def test_counters_do_not_change_with_the_secrets_of_keygen_or_signing(program, kernel):
    setup = "import sys, numpy, ringmill; random = numpy.random.default_rng(int(sys.argv[1]))"
    first, second = (
        profile(COUNTERS, sys.executable, "-c", setup + program, seed) for seed in (1, 2)
    )
    assert any(kernel in launch[0] for launch in first)
    for ours, theirs in zip(first, second, strict=True):
        assert ours == theirs or MAY_VARY.search(ours[0])


@pytest.mark.parametrize(("fault", "counters"), [("branch", INSTRUCTIONS), ("bank", BANKS)])
def test_counters_show_a_planted_leak(built, fault, counters):
    one, again, other = (profile(counters, built("planted"), fault, x) for x in (1, 1, 2))
    assert one == again != other
