"""Against published digests and pyca/cryptography. These need no files."""

import hashlib
import sys

import numpy as np
import pytest

import ringmill
from support import ROOT, as_list, fixed_bytes, run

# C2SP's accumulated test for FIPS 203, after 100 and 10,000 steps.
ACCUMULATED = {
    "ML-KEM-512": (
        "449120c6e320ef3e9fbfa2316e5f2d2e1e6dd37d8ff5d086d5d2db7d42aff0a1",
        "705dcffc87f4e67e35a09dcaa31772e86f3341bd3ccf1e78a5fef99ae6a35a13",
    ),
    "ML-KEM-768": (
        "8d65b902f28edc683cebee2872962fd165a4d197c9e24ec74caa4470270df0b7",
        "f959d18d3d1180121433bf0e05f11e7908cf9d03edc150b2b07cb90bef5bc1c1",
    ),
    "ML-KEM-1024": (
        "c3ffe9ebecfa479c142656cbfbc6417efa05b77e994fe538eef4daed166363df",
        "e3bf82b013307b2e9d47dde791ff6dfc82e694e6382404abdb948b908b75bad5",
    ),
}

# The first record of NIST's known answers: its seed, what the generator gives, and PQClean's hash.
NIST_SEED = (
    "061550234D158C5EC95595FE04EF7A25767F2E24CC2BC479"
    "D09D86DC9ABCFDE7056A8C266F9EF97ED08541DBD2E1FFA1"
)
NIST_COINS = bytes.fromhex(
    "7c9935a0b07694aa0c6d10e4db6b1add2fd81a25ccb148032dcd739936737f2d"
    "8626ed79d451140800e03b59b956f8210e556067407d13dc90fa9e8b872bfb8f"
    "147c03f7a5bebba406c8fae1874d7f13c80efe79a3a9a874cc09fe76f6997615"
)
NIST_RECORDS = {
    "newhope512cpa": "7df3eae4740483a61d13610f6bc2221f27e32c7849cf371e9770f986ce6fdb54",
    "newhope512cca": "4290da64305e70e65766be5d4e488dee2b4b238172876ceefc931934b6964a7d",
    "newhope1024cpa": "440e2afb40d212a44d1bb1dc9963d7c942fa6ceb16fed2b1ccf015fa75ab115b",
    "newhope1024cca": "4a21f329bb5402a90d343af01ec1c8bc8ffffa8098cb0b89e1d2129f5157a073",
}


@pytest.mark.parametrize("name", ACCUMULATED)
@pytest.mark.parametrize("steps", [100, pytest.param(10_000, marks=pytest.mark.heavy)])
def test_ml_kem_gives_the_accumulated_digests(open_kem, name, steps):
    kem = open_kem(name)
    stream = fixed_bytes("", steps * (96 + kem.algorithm.ciphertext_size))
    seeds, coins, junk = np.split(np.frombuffer(stream, np.uint8).reshape(steps, -1), [64, 96], 1)
    publics, secrets = kem.keygen_batch(seeds=seeds, expanded=True)
    shareds, ciphertexts = kem.encapsulate_batch(publics, coins=coins)
    assert np.array_equal(kem.decapsulate_batch(seeds, ciphertexts), shareds)
    rows = np.hstack([publics, secrets, ciphertexts, shareds, kem.decapsulate_batch(secrets, junk)])
    assert hashlib.shake_128(rows).hexdigest(32) == ACCUMULATED[name][steps != 100]


@pytest.mark.parametrize("name", NIST_RECORDS)
def test_newhope_gives_nists_first_record(open_kem, name):
    kem = open_kem(name)
    size = kem.algorithm.seed_size
    public, secret = kem.keygen(seed=NIST_COINS[:size])
    shared, ciphertext = kem.encapsulate(public, coins=NIST_COINS[size:][:32])
    fields = {"pk": public.to_bytes(), "sk": secret.to_bytes(), "ct": ciphertext, "ss": shared}
    record = f"count = 0\nseed = {NIST_SEED}\n"
    record += "".join(f"{label} = {value.hex().upper()}\n" for label, value in fields.items())
    assert hashlib.sha256(record.encode()).hexdigest() == NIST_RECORDS[name]
    assert kem.decapsulate(secret, ciphertext) == shared


@pytest.mark.parametrize("size", [768, 1024])
def test_secrets_go_both_ways_with_pyca(open_kem, size):
    mlkem = pytest.importorskip("cryptography.hazmat.primitives.asymmetric.mlkem")
    kem, private = open_kem(f"ML-KEM-{size}"), getattr(mlkem, f"MLKEM{size}PrivateKey")
    theirs = private.generate()
    shareds, ciphertexts = kem.encapsulate_batch(theirs.public_key().public_bytes_raw(), count=3)
    assert list(map(theirs.decapsulate, as_list(ciphertexts))) == as_list(shareds)

    public, secret = kem.keygen()
    loaded = getattr(mlkem, f"MLKEM{size}PublicKey").from_public_bytes(public.to_bytes())
    shared, ciphertext = loaded.encapsulate()
    assert kem.decapsulate(secret, ciphertext) == shared
    assert private.from_seed_bytes(secret.to_bytes()).decapsulate(ciphertext) == shared


@pytest.mark.parametrize("name", ["ML-KEM-768", "bcns"])
def test_the_two_processes_of_the_example_agree(name):
    lines = run(sys.executable, ROOT / "examples/key_exchange.py", name).stdout.splitlines()
    sides, fingerprints = zip(*(line.split(": ") for line in lines), strict=True)
    assert sides == ("server", "client")
    assert len(set(fingerprints)) == 1


def test_ml_kem_and_its_hybrid_are_the_only_standard_kems():
    kems = [a for a in ringmill.algorithms() if a.kind == "kem"]
    assert [a.name for a in kems if a.status == "standard"] == [*ACCUMULATED, "X-Wing"]
    assert [a.name for a in kems if a.single_use] == ["newhope512cpa", "newhope1024cpa", "bcns"]
