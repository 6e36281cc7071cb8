"""Constant time on a real GPU: Nsight Compute's counters must not depend on a secret."""

import hashlib
import re
import sys
from collections import Counter

import numpy as np
import pytest
from checks import FEW, HPKE, profile

import ringmill
from ringmill.textbook.salsa20 import salsa20, uniform_below
from support import DEEP, fixed_bytes, fixed_rows

pytestmark = [pytest.mark.gpu, pytest.mark.heavy]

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
GLP, NTRU = "glp-512-8383489", ("ees401ep1", "ees443ep1")
for name in "ML-KEM-768", "X-Wing", "ML-DSA-65", "newhope512cca", "bcns", GLP, *NTRU:
    kind = next(each.kind for each in ringmill.algorithms() if each.name == name)
    scheme = getattr(ringmill, kind.title())(name, "cuda")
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
MAY_VARY = re.compile("UniformSamplerStage|ChallengeStage|SelectStage")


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


def counters_for_each(secrets, name, call):
    """For a scheme whose call is one kernel. The call sees `gpu`, and `secret` in its turn."""
    program = f"import ringmill\ngpu = ringmill.Signer({name!r}, 'cuda')\n"
    program += f"for secret in {secrets!r}: {call}"
    launches = profile(COUNTERS, sys.executable, "-c", program)
    assert len(launches) == len(set(secrets)) > 1
    return launches


def test_counters_do_not_change_with_an_ntru_mls_key_that_skipped_no_index():
    def skips_none(seed):
        key = hashlib.sha512(b"ntru-mls keygen\xff\xff\xff" + seed).digest()
        lists = (uniform_below(salsa20(key, nonce, 44), 401)[0] for nonce in (0, 1))
        return all(len(set(p)) == len(p) for each in lists for p in np.split(each, [16, 32]))

    seeds = list(filter(skips_none, (fixed_bytes(i, 32) for i in range(60))))[:4]
    launches = counters_for_each(seeds, "mls-2014-401", "gpu.keygen_batch(seeds=[secret])")
    assert len(set(launches)) == 1


def is_first_attempt(signer, key, coins):
    attempts = np.zeros(1, np.uint32)
    signature = signer.sign_batch(key, [b"m"], coins=[coins], attempts=attempts)[0]
    return attempts[0] == 1, signature


# With this many items, no two teams share one, so the kernel does the same work in each run.
SIGN_COPIES = 'gpu.sign_batch({key}, [b"m"] * 5000, coins=[{coins}] * 5000)'


def test_counters_do_not_change_with_the_coins_of_an_ntru_mls_signature():
    """The key stays the same, since the public challenge depends on it."""
    cpu = ringmill.Signer("mls-2014-401", "cpu")
    key = cpu.keygen_batch(seeds=[bytes(32)])[1][0].tobytes()
    candidates = (fixed_bytes(i, 32) for i in range(20))
    coins = [each for each in candidates if is_first_attempt(cpu, key, each)[0]][:4]
    launches = counters_for_each(coins, cpu.name, SIGN_COPIES.format(key=key, coins="secret"))
    assert len(set(launches)) == 1


def test_counters_do_not_change_with_the_key_of_a_glp_signature_without_escapes():
    """A round also runs the next three attempts. For two keys in three, z rejects all of them."""
    cpu, keys = ringmill.Signer("glp-512-8383489", "cpu"), []
    for key in cpu.keygen_batch(seeds=fixed_rows("seeds", 1500, 32))[1]:
        is_first, signature = is_first_attempt(cpu, key.tobytes(), bytes(32))
        codes = signature[20 + 1024 :][:128]
        keys += [key.tobytes()] * bool(is_first and not (codes & codes >> 1 & 0x55).any())
    call = SIGN_COPIES.format(key="secret", coins="bytes(32)")
    assert max(Counter(counters_for_each(keys[:10], cpu.name, call)).values()) >= 4


@pytest.mark.parametrize(("fault", "counters"), [("branch", INSTRUCTIONS), ("bank", BANKS)])
def test_counters_show_a_planted_leak(built, fault, counters):
    one, again, other = (profile(counters, built("planted"), fault, x) for x in (1, 1, 2))
    assert one == again != other
