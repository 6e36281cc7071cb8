"""What ML-DSA has beyond the other signers, and its published digests."""

import hashlib
import sys

import numpy as np
import pytest

import ringmill
from models.ml_dsa import SETS, model, mu_of
from ringmill import selftest
from support import OWN_PEAK_MEMORY, as_list, fixed_bytes, fixed_rows, refused, run_python

# C2SP's accumulated test, after 100 and 10,000 steps.
ACCUMULATED = {
    "ML-DSA-44": (
        "d51148e1f9f4fa1a723a6cf42e25f2a99eb5c1b378b3d2dbbd561b1203beeae4",
        "e7fd21f6a59bcba60d65adc44404bb29a7c00e5d8d3ec06a732c00a306a7d143",
    ),
    "ML-DSA-65": (
        "8358a1843220194417cadbc2651295cd8fc65125b5a5c1a239a16dc8b57ca199",
        "5ff5e196f0b830c3b10a9eb5358e7c98a3a20136cb677f3ae3b90175c3ace329",
    ),
    "ML-DSA-87": (
        "8c3ad714777622b8f21ce31bb35f71394f23bc0fcf3c78ace5d608990f3b061b",
        "80a8cf39317f7d0be0e24972c51ac152bd2a3e09bc0c32ce29dd82c4e7385e60",
    ),
}
SEED = bytes(range(32))


@pytest.fixture
def dsa(open_signer):
    return open_signer("ML-DSA-44")


@pytest.mark.heavy
@pytest.mark.parametrize("name", SETS)
def test_it_gives_the_accumulated_digests(open_signer, backend, name):
    signer, steps = open_signer(name), 100 if backend.simd == "portable" else 10_000
    publics, seeds = signer.keygen_batch(seeds=fixed_rows("", steps, 32))
    signatures = signer.sign_batch(seeds, [b""] * steps, deterministic=True)
    rows = np.hstack([publics, signatures])
    assert hashlib.shake_128(rows).hexdigest(32) == ACCUMULATED[name][steps != 100]
    assert signer.verify_batch(publics, signatures, [b""] * steps).all()


@pytest.mark.parametrize("name", SETS)
def test_the_known_answers_are_the_models(name):
    case, plain = selftest.Case.of(ringmill.Signer(name, "cpu").algorithm), model(name)
    publics = [plain.keygen(seed)[0] for seed in case.seeds]
    signatures = map(plain.sign, case.seeds, map(mu_of, publics, case.messages), case.coins)
    everything = b"".join([*publics, *case.seeds, *signatures])
    assert hashlib.sha256(everything).hexdigest() == selftest.known_answers()[name]


@pytest.mark.parametrize("name", SETS)
@pytest.mark.parametrize("context", [b"", b"a context"])
def test_signatures_go_both_ways_with_pyca(open_signer, name, context):
    mldsa = pytest.importorskip("cryptography.hazmat.primitives.asymmetric.mldsa")
    signer = open_signer(name)
    public, secret = signer.keygen()
    theirs = getattr(mldsa, f"MLDSA{name[-2:]}PrivateKey").from_seed_bytes(secret.to_bytes())
    assert theirs.public_key().public_bytes_raw() == public.to_bytes()
    theirs.public_key().verify(signer.sign(secret, b"ours", context=context), b"ours", context)
    signature = theirs.sign(b"theirs", context)
    signer.verify(public, signature, b"theirs", context=context)
    with pytest.raises(ringmill.InvalidSignature):
        signer.verify(public, signature, b"theirs", context=context + b"!")


@pytest.mark.parametrize("name", SETS)
def test_both_forms_of_a_secret_key_sign_alike(open_signer, name):
    signer, (public, whole) = open_signer(name), model(name).keygen(SEED)
    assert list(map(as_list, signer.keygen_batch(seeds=[SEED], expanded=True))) == [
        [public],
        [whole],
    ]
    assert signer.secret_key(SEED).to_bytes(expanded=True) == whole
    assert signer.secret_key(whole).public_key().to_bytes() == public
    expected = model(name).sign(SEED, mu_of(public, b""))
    assert signer.sign(whole, b"", deterministic=True) == expected
    signatures = signer.sign_batch([SEED, whole, SEED], [b""] * 3, deterministic=True)
    assert as_list(signatures) == [expected] * 3


def test_a_secret_key_whose_parts_disagree_is_refused(dsa):
    whole = model(dsa.name).keygen(SEED)[1]
    for at, change in (0, 1), (64, 1), (128, 1), (128, 7 ^ whole[128] & 7), (895, 128), (2559, 128):
        bad = whole[:at] + bytes([whole[at] ^ change]) + whole[at + 1 :]
        with refused("secret_key: s1 or s2 is out of range"):
            dsa.secret_key(bad)
        with refused("secret_keys[1]: s1 or s2"):
            dsa.sign_batch([SEED, bad], [b"", b""])


def test_a_consistent_key_with_a_coefficient_out_of_range_is_refused(dsa, monkeypatch):
    plain = model(dsa.name)
    public, key, s1, s2, t0 = plain.secrets(SEED)
    t0[0, 0], s2[0, 0] = t0[0, 0] - 3 - s2[0, 0], -3
    monkeypatch.setattr(plain, "secrets", lambda seed: (public, key, s1, s2, t0))
    with refused("secret_keys[0]: s1 or s2 is out of range"):
        dsa.sign_batch([plain.keygen(SEED)[1]], [b""])


def test_contexts_and_messages_of_every_length_around_a_block(dsa):
    """External mu, from hashlib, is the referee."""
    public, secret = dsa.keygen(seed=SEED)
    lengths = [(0, 0), (0, 69), (1, 69), (71, 0), (255, 86), (255, 87), (6, 700), (70, 136)]
    contexts, messages = ([fixed_bytes(n, n) for n in side] for side in zip(*lengths, strict=True))
    mus = [mu_of(public.to_bytes(), *pair) for pair in zip(messages, contexts, strict=True)]
    signatures = dsa.sign_batch(secret, messages, context=contexts)
    assert dsa.verify_batch(public, signatures, mus, external_mu=True).all()
    assert dsa.verify_batch(public, signatures, messages, context=contexts).all()
    valid = dsa.verify_batch(public, signatures, messages, context=contexts[4])
    assert valid.tolist() == [size == 255 for size, _ in lengths]


def test_a_bad_context_of_one_item_fails_only_that_item(dsa):
    public, secret = dsa.keygen()
    signatures, contexts = [dsa.sign(secret, b"")] * 4, [b"", bytes(256), None, b"\0"]
    valid = dsa.verify_batch(public, signatures, [b""] * 4, context=contexts)
    assert valid.tolist() == [True, False, False, False]
    with refused("context[1]: got 256 bytes, ML-DSA-44 takes at most 255"):
        dsa.sign_batch(secret, [b""] * 2, context=contexts[:2])


@pytest.mark.gpu
@pytest.mark.parametrize("keys", [1, 3])
@pytest.mark.parametrize(
    ("name", "count"),
    [("ML-DSA-44", 91)]
    + [pytest.param(name, n, marks=pytest.mark.heavy) for name in SETS for n in (9001, 70_001)],
)
def test_a_gpus_rounds_give_the_signatures_and_attempts_of_the_cpu(name, count, keys):
    gpu, cpu = (ringmill.Signer(name, device) for device in ("cuda", "cpu"))
    secrets = cpu.keygen_batch(keys)[1]
    options = {"key_index": np.arange(count) % keys} if keys > 1 else {}
    messages, attempts = fixed_rows("messages", count, 32), np.zeros((2, count), np.uint32)
    signatures = [
        each.sign_batch(
            secrets if keys > 1 else secrets[0].tobytes(),
            ringmill.to_device(messages, "cuda") if each is gpu else messages,
            deterministic=True,
            attempts=counts,
            **options,
        )
        for each, counts in zip((gpu, cpu), attempts, strict=True)
    ]
    assert np.array_equal(signatures[0].to_numpy(), signatures[1])
    assert np.array_equal(*attempts)


@pytest.mark.gpu
@pytest.mark.parametrize("count", [91, pytest.param(9001, marks=pytest.mark.heavy)])
def test_a_gpus_rounds_pass_over_bad_items(count, kernel_outputs):
    gpu = ringmill.Signer("ML-DSA-44", "cuda")
    public, secret = gpu.keygen()
    messages, out = fixed_rows("messages", count, 32), np.ones((count, 2420), np.uint8)
    is_good = np.arange(count) % 7 < 4
    contexts = [bytes(1 if good else 256) for good in is_good]
    with pytest.raises(ringmill.InputError, match=r"\[4\]"):
        gpu.sign_batch(secret, messages, context=contexts, out=out)
    cpu = ringmill.Signer("ML-DSA-44", "cpu")
    assert np.array_equal(cpu.verify_batch(public, out, messages, context=bytes(1)), is_good)
    assert not out[~is_good].any()


def test_a_streamed_message_is_signed_like_a_whole_one(dsa):
    (public, secret), message = dsa.keygen(), fixed_bytes("long", 1000)
    hasher = dsa.mu_hasher(secret, context=b"files")
    for start, stop in (0, 0), (0, 65), (65, 66), (66, 500), (500, 1000):
        before = hasher.copy()
        hasher.update(message[start:stop])
        assert before.digest() == mu_of(public.to_bytes(), message[:start], b"files")
    signature = dsa.sign(secret, hasher.digest(), external_mu=True, deterministic=True)
    assert signature == dsa.sign(secret, message, context=b"files", deterministic=True)
    for size in range(140):
        hasher = dsa.mu_hasher(public)
        hasher.update(message[:size])
        assert hasher.digest() == mu_of(public.to_bytes(), message[:size])


@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's count of resident memory")
def test_streaming_takes_flat_memory():
    code = """
import resource, ringmill
signer, piece = ringmill.Signer("ML-DSA-65", "cpu"), bytes(1 << 20)
hasher = signer.mu_hasher(signer.keygen().public)
for pieces in 1, 100:
    for _ in range(pieces): hasher.update(piece)
    print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""
    first, last = map(int, run_python(code, *OWN_PEAK_MEMORY).split())
    assert last - first < 4 << 10  # KiB


def test_a_digest_is_signed_under_its_functions_oid(dsa):
    (public, secret), digest = dsa.keygen(), hashlib.sha512(b"message").digest()
    signature = dsa.sign(secret, digest, prehash="sha512", context=b"c")
    tr, oid = (
        hashlib.shake_256(public.to_bytes()).digest(64),
        bytes.fromhex("0609608648016503040203"),
    )
    mu = hashlib.shake_256(tr + b"\1\1c" + oid + digest).digest(64)
    dsa.verify(public, signature, mu, external_mu=True)
    for prehash, expected in (
        ("SHA2-512", True),
        ("SHA-512", True),
        ("sha3_512", False),
        (None, False),
    ):
        valid = dsa.verify_batch(
            public, [signature] * 2, [digest, digest[1:]], prehash=prehash, context=b"c"
        )
        assert valid.tolist() == [expected, False]


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        (
            "ML-DSA-44",
            {"context": bytes(256)},
            "context: got 256 bytes, ML-DSA-44 takes at most 255",
        ),
        ("ML-DSA-44", {"context": "text"}, "context: got str"),
        ("ML-DSA-44", {"prehash": "md5"}, "prehash: got 'md5', expected one of sha256"),
        (
            "ML-DSA-44",
            {"prehash": "sha256"},
            "got 3 bytes, ML-DSA-44 needs 32 for this kind of digest",
        ),
        ("ML-DSA-44", {"external_mu": True}, "got 3 bytes, ML-DSA-44 needs 64 for mu"),
        ("ML-DSA-44", {"external_mu": True, "context": b"c"}, "it takes no context or prehash"),
        ("glp-256-8383489", {"context": b"c"}, "context: glp-256-8383489 has none"),
    ],
)
def test_a_wrong_framing_is_an_error_and_no_verdict(name, options, message):
    signer = ringmill.Signer(name, "cpu")
    public, secret = signer.keygen()
    with refused(message):
        signer.sign(secret, b"abc", **options)
    with refused(message):
        signer.sign_batch(secret, [b"abc"], **options)
    with refused(message):
        signer.verify(public, b"", b"abc", **options)


def test_dilithium_gets_an_explanation():
    with refused("Dilithium was standardised as ML-DSA"):
        ringmill.Signer("Dilithium3")
