"""What every KEM does, on every back end."""

import hashlib
from functools import cache

import numpy as np
import pytest

import ringmill
from models.kem import model, shake
from ringmill import selftest
from support import EMULATED, as_list, fixed_bytes, fixed_rows, pack_fields

KIND = "kem"


@cache
def transcript(name):
    """Three key pairs, and eleven exchanges under the first and under a key each, by the model."""
    sizes = ringmill.Kem(name, "cpu").algorithm
    seeds = fixed_rows("seeds", 3, sizes.seed_size)
    coins = fixed_rows("coins", 11, sizes.coins_size)
    pairs, index = [model(name).keygen(seed) for seed in as_list(seeds)], np.arange(11) // 2 % 3
    exchanges = [
        [model(name).encapsulate(pairs[k][0], m) for k, m in zip(keys, as_list(coins), strict=True)]
        for keys in (0 * index, index)
    ]
    return seeds, pairs, coins, index, exchanges


def test_known_answers(algorithm, backend):
    assert selftest.check(algorithm, backend) is None


def test_the_known_answers_are_the_models(algorithm):
    case, plain = selftest.Case.of(algorithm), model(algorithm.name)
    publics, secrets = zip(*map(plain.keygen, case.seeds), strict=True)
    shareds, ciphertexts = zip(*map(plain.encapsulate, publics, case.coins), strict=True)
    others = map(plain.decapsulate, secrets, ciphertexts[::-1])
    written = case.seeds if algorithm.expanded_key_size else secrets
    everything = b"".join([*publics, *written, *shareds, *ciphertexts, *others])
    assert hashlib.sha256(everything).hexdigest() == selftest.known_answers()[algorithm.name]


def test_single_calls_equal_the_model(kem):
    seeds, pairs, coins, _, (expected, _) = transcript(kem.name)
    public, secret = kem.keygen(seed=seeds[0])
    assert (public.to_bytes(), secret.to_bytes(expanded=True)) == pairs[0]
    assert kem.encapsulate(public, coins=coins[0]) == expected[0]
    assert kem.encapsulate(pairs[0][0], coins=coins[1]) == expected[1]
    assert kem.decapsulate(secret, expected[0][1]) == expected[0][0]
    assert kem.decapsulate(pairs[0][1], expected[1][1], allow_reuse=True) == expected[1][0]


@pytest.mark.parametrize("chunk", [None, pytest.param(3, marks=pytest.mark.heavy)])
def test_batches_equal_the_model_under_every_form_of_key(algorithm, open_kem, chunk):
    kem = open_kem(algorithm.name, chunk=chunk, threads=2)
    seeds, pairs, coins, index, (under_one, under_own) = transcript(kem.name)
    publics, wholes = kem.keygen_batch(seeds=seeds, expanded=True)
    assert list(zip(as_list(publics), as_list(wholes), strict=True)) == pairs
    secrets = kem.keygen_batch(seeds=seeds)[1]
    mixed = [(secrets, wholes)[i % 3 % 2][k].tobytes() for i, k in enumerate(index)]
    for public, secret, chosen, expected in [
        (kem.public_key(publics[0]), kem.secret_key(secrets[0]), None, under_one),
        (publics[0], secrets[0], None, under_one),
        (publics[index], secrets[index], None, under_own),
        (publics[index], wholes[index], None, under_own),
        (as_list(publics[index]), mixed, None, under_own),
        (kem.public_keys(publics), kem.secret_keys(secrets), index, under_own),
    ][:: 5 if EMULATED and kem.name == "bcns" else 1]:
        shareds, ciphertexts = kem.encapsulate_batch(public, coins=coins, key_index=chosen)
        assert list(zip(as_list(shareds), as_list(ciphertexts), strict=True)) == expected
        got = kem.decapsulate_batch(secret, ciphertexts, key_index=chosen, allow_reuse=True)
        assert np.array_equal(got, shareds)


def test_extreme_keys_and_ciphertexts_equal_the_model(kem):
    """Unreduced and constant coefficients take the lazy reductions furthest."""
    sizes, plain = kem.algorithm, model(kem.name)
    _, ((public, secret), *_), *_ = transcript(kem.name)
    patterns = [b"\0", b"\xff", b"\x80", b"\x7f\x80", b"\0\0\0\x80", fixed_bytes(kem.name, 5000)]
    publics, secrets, ciphertexts = (
        [(pattern * size)[:size] for pattern in patterns]
        for size in (len(public), len(secret), sizes.ciphertext_size)
    )
    if sizes.family == "ML-KEM":
        size = len(public) - 32
        secrets = [key[:size] + secret[size:] for key in secrets]
        publics = [pack_fields([t] * (size * 2 // 3), 12) + bytes(32) for t in (0, 1664, 3328)]
    if sizes.family == "X-Wing":
        publics = [pack_fields([t] * 768, 12) + b"\xff" * 64 for t in (0, 1664, 3328)]
    coins = as_list(fixed_rows("coins", len(publics), sizes.coins_size))
    got = zip(*map(as_list, kem.encapsulate_batch(publics, coins=coins)), strict=True)
    assert list(got) == list(map(plain.encapsulate, publics, coins))
    secrets, ciphertexts = secrets * 2, ciphertexts + ciphertexts[::-1]
    assert as_list(kem.decapsulate_batch(secrets, ciphertexts, allow_reuse=True)) == list(
        map(plain.decapsulate, secrets, ciphertexts)
    )


def test_a_change_to_any_byte_of_a_ciphertext_gives_the_rejection_secret(kem):
    if kem.algorithm.single_use:
        pytest.skip("it has no rejection")
    _, ((_, secret), *_), _, _, (((_, ciphertext), *_), _) = transcript(kem.name)
    places = np.arange(len(ciphertext))[:: -331 if EMULATED else 1]
    altered = np.tile(np.frombuffer(ciphertext, np.uint8), (len(places), 1))
    altered[range(len(places)), places] ^= (1 << places % 8).astype(np.uint8)
    if kem.name == "X-Wing":
        got = as_list(kem.decapsulate_batch(secret, altered))
        assert len({*got, kem.decapsulate(secret, ciphertext)}) == len(places) + 1
        assert got[::53] == [model(kem.name).decapsulate(secret, c) for c in as_list(altered[::53])]
        return
    bound = (lambda c: c) if kem.algorithm.family == "ML-KEM" else shake
    assert as_list(kem.decapsulate_batch(secret, altered)) == [
        shake(secret[-32:] + bound(c)) for c in as_list(altered)
    ]


def test_fresh_randomness_differs_between_items_chunks_and_calls(open_kem):
    kem = open_kem("ML-KEM-512", chunk=5)
    publics, secrets = kem.keygen_batch(12)
    shareds, ciphertexts = kem.encapsulate_batch(publics[0], count=12)
    assert np.array_equal(kem.decapsulate_batch(secrets[0], ciphertexts), shareds)
    drawn = [*as_list(secrets.reshape(-1, 32)), *as_list(shareds)]
    drawn += [kem.encapsulate(publics[0]).shared for _ in range(2)]
    assert len(set(drawn)) == len(drawn)


def test_an_empty_batch_gives_empty_arrays(kem):
    publics, secrets = kem.keygen_batch(0)
    shareds, ciphertexts = kem.encapsulate_batch(publics)
    assert ciphertexts.shape == (0, kem.algorithm.ciphertext_size)
    assert (
        kem.decapsulate_batch(secrets, ciphertexts, allow_reuse=True).shape
        == shareds.shape
        == (0, 32)
    )


def test_the_raw_key_of_bcns_hashes_to_its_secret(open_kem):
    kem = open_kem("bcns")
    _, ((public, secret), *_), coins, _, (((shared, ciphertext), *_), _) = transcript("bcns")
    raw = kem.encapsulate(public, coins=coins[0], raw=True).shared
    assert (len(raw), shake(raw)) == (128, shared)
    assert kem.decapsulate(secret, ciphertext, raw=True, allow_reuse=True) == raw
    assert as_list(kem.encapsulate_batch(public, coins=coins[:1], raw=True).shareds) == [raw]
    assert as_list(kem.decapsulate_batch([secret], [ciphertext], raw=True, allow_reuse=True)) == [
        raw
    ]


def test_a_table_that_is_not_expanded_gives_the_same_bytes(open_kem):
    kem, index = open_kem("ML-KEM-1024"), [0, 29_999, 5]
    *_, (expected, _) = transcript(kem.name)
    seeds = fixed_rows("many", 30_000, 64)
    seeds[index] = transcript(kem.name)[0][0]
    ciphertexts = [ciphertext for _, ciphertext in expected[:3]]
    got = kem.decapsulate_batch(kem.secret_keys(seeds), ciphertexts, key_index=index)
    assert as_list(got) == [shared for shared, _ in expected[:3]]


@pytest.mark.gpu
@pytest.mark.parametrize("skew", range(4))
def test_rows_on_the_device_may_have_any_alignment(skew):
    kem, cpu = ringmill.Kem("ML-KEM-512", "cuda"), ringmill.Kem("ML-KEM-512", "cpu")
    _, pairs, coins, *_ = transcript(kem.name)
    keys = [bytes(skew), pairs[0][0], bytes(1), pairs[1][0]]
    data = ringmill.to_device(np.frombuffer(b"".join(keys), np.uint8))
    got = kem.encapsulate_batch((data, list(map(len, keys))), coins=coins[:4], errors="mask")
    expected = cpu.encapsulate_batch(keys, coins=coins[:4], errors="mask")
    assert got.ok.to_numpy().tolist() == [False, True, False, True]
    for theirs, ours in zip(got, expected, strict=True):
        assert np.array_equal(theirs.to_numpy()[1::2], ours[1::2])


@pytest.mark.gpu
@pytest.mark.heavy
def test_a_batch_of_many_chunks_equals_the_cpus(algorithm):
    gpu, cpu = ringmill.Kem(algorithm.name, "cuda"), ringmill.Kem(algorithm.name, "cpu")
    count = 15_001 if algorithm.name == "bcns" else 140_001
    seeds = fixed_rows("seeds", count, algorithm.seed_size)
    coins = fixed_rows("coins", count, algorithm.coins_size)
    keys = gpu.keygen_batch(seeds=ringmill.to_device(seeds))
    sent = gpu.encapsulate_batch(keys[0], coins=coins)
    expected = cpu.keygen_batch(seeds=seeds)
    expected += cpu.encapsulate_batch(expected[0], coins=coins)
    assert all(np.array_equal(a.to_numpy(), b) for a, b in zip(keys + sent, expected, strict=True))
    _, secrets, _, ciphertexts = expected
    ciphertexts[::3, 7] ^= 0x80
    for chosen in secrets, secrets[0]:
        results = [k.decapsulate_batch(chosen, ciphertexts, allow_reuse=True) for k in (gpu, cpu)]
        assert np.array_equal(*results)
