"""Keys that are expanded once give what raw keys give, however and wherever they were expanded."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import ringmill
from support import as_list, fixed_rows, refused, run

KEYS = 5  # odd, so that a GPU's last warp is not full
INDEX = np.array([4, 0, 3, 3, 1, 2, 4])
SEEDED = [a.name for a in ringmill.algorithms() if a.expanded_key_size]
KEMS = ["ML-KEM-768", "newhope512cca", "newhope1024cpa", "bcns"]


def on_cpu(name):
    return (ringmill.Signer if "DSA" in name else ringmill.Kem)(name, "cpu")


def raw_keys(name):
    """Public keys, and secret keys that alternate between their two forms if they have two."""
    scheme = on_cpu(name)
    seeds = fixed_rows(name, KEYS, scheme.algorithm.seed_size)
    publics, secrets = map(as_list, scheme.keygen_batch(seeds=seeds))
    if scheme.algorithm.expanded_key_size:
        secrets[::2] = as_list(scheme.keygen_batch(seeds=seeds, expanded=True)[1])[::2]
    return publics, secrets


@pytest.mark.parametrize("name", KEMS)
def test_a_kems_expanded_tables_give_what_its_raw_keys_do(open_kem, name):
    kem, (publics, secrets) = open_kem(name), raw_keys(name)
    coins = fixed_rows("coins", len(INDEX), kem.algorithm.coins_size)
    shareds, texts = on_cpu(name).encapsulate_batch([publics[i] for i in INDEX], coins=coins)
    got = kem.encapsulate_batch(kem.public_keys(publics), coins=coins, key_index=INDEX)
    assert as_list(got[1]) == as_list(texts)
    opened = kem.decapsulate_batch(
        kem.secret_keys(secrets), texts, key_index=INDEX, allow_reuse=True
    )
    assert as_list(opened) == as_list(shareds)


def test_ml_dsas_expanded_tables_give_what_its_raw_keys_do(open_signer):
    signer, (publics, secrets) = open_signer("ML-DSA-44"), raw_keys("ML-DSA-44")
    messages = fixed_rows("messages", len(INDEX), 9)
    wanted = on_cpu(signer.name).sign_batch(
        [secrets[i] for i in INDEX], messages, deterministic=True
    )
    got = signer.sign_batch(
        signer.secret_keys(secrets), messages, key_index=INDEX, deterministic=True
    )
    assert as_list(got) == as_list(wanted)
    verdicts = signer.verify_batch(signer.public_keys(publics), got, messages, key_index=INDEX % 4)
    assert list(verdicts) == list(INDEX < 4)


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_threads_may_race_to_a_tables_first_use(device):
    kem, (publics, secrets) = ringmill.Kem("ML-KEM-512", device), raw_keys("ML-KEM-512")
    shareds, texts = on_cpu(kem.name).encapsulate_batch([publics[i] for i in INDEX])
    tables = [kem.secret_keys(secrets) for _ in range(5)]

    def use(i):
        return as_list(kem.decapsulate_batch(tables[i // 4], texts, key_index=INDEX))

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(use, range(20))) == [as_list(shareds)] * 20


@pytest.mark.parametrize("name", SEEDED)
def test_a_lone_key_is_the_one_that_a_batch_makes_from_its_seed(name):
    scheme = on_cpu(name)
    public, secret = scheme.keygen()
    publics, secrets = scheme.keygen_batch(seeds=[secret.to_bytes()] * 8, expanded=True)
    assert public.to_bytes() == publics[7].tobytes()
    assert secret.to_bytes(expanded=True) == secrets[7].tobytes()
    assert scheme.secret_key(secrets[7].tobytes()).public_key() == public != scheme.keygen().public


@pytest.mark.parametrize("name", ["ML-KEM-512", "ML-DSA-44"])
def test_a_secret_key_is_checked_however_many_unused_keys_exist(name):
    scheme = on_cpu(name)
    good = scheme.keygen().secret.to_bytes(expanded=True)
    bad = good[:-40] + bytes([good[-40] ^ 1]) + good[-39:]
    kept = []
    for _ in range(300):
        with refused("does not match"):
            scheme.secret_key(bad)
        kept.append(scheme.secret_key(good))
    assert kept[0].public_key() == kept[-1].public_key()


def test_tables_keep_to_their_budget_and_survive_interruptions_and_races(built):
    assert run(built("key_tables")).stdout.endswith("checks passed\n")
