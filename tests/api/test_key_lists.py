"""Lists of key objects, and the key objects of pyca/cryptography."""

import io
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import ringmill
from ringmill import age
from support import as_list, fixed_bytes, fixed_rows, refused, run_python

KEM = ringmill.Kem("ML-KEM-512", "cpu")
RAW = KEM.keygen_batch(seeds=fixed_rows("seeds", 40, 64))
SHAREDS, SENT = KEM.encapsulate_batch(RAW.publics, coins=fixed_rows("coins", 40, 32))


def secret_objects():
    return [KEM.secret_key(raw) for raw in RAW.secrets]


def check(kem, objects, picks):
    got = kem.decapsulate_batch([objects[i] for i in picks], SENT[picks])
    assert np.array_equal(got, SHAREDS[picks])


def table_for(objects):
    return KEM._secret_reader.batch(objects, None)[0]


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_any_choice_of_objects_gives_each_item_its_key_while_objects_come_and_go(device):
    kem, objects, chance = ringmill.Kem(KEM.name, device), secret_objects(), random.Random(1)
    for turn in range(300 if device == "cpu" else 12):
        pool = chance.sample(range(40), chance.choice([1, 2, 5, 40]))
        check(kem, objects, chance.choices(pool, k=chance.choice([1, 2, 7, 30])))
        if turn % 5 == 0:
            i = chance.randrange(40)
            objects[i] = KEM.secret_key(RAW.secrets[i])


def test_threads_may_use_and_replace_the_same_objects():
    objects = secret_objects()

    def work(seed):
        chance = random.Random(seed)
        for _ in range(100):
            check(KEM, objects, chance.choices(range(40), k=6))
            i = chance.randrange(40)
            objects[i] = KEM.secret_key(RAW.secrets[i])

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))


def test_later_lists_use_the_same_table_until_a_key_is_closed():
    objects = secret_objects()
    table = table_for(objects)
    assert len(table) == 40
    assert table_for(objects[::-3] * 2) is table
    objects.pop().close()
    assert len(table_for(objects)) == 39


def test_short_lists_of_different_objects_come_to_share_a_table():
    objects, chance = secret_objects(), random.Random(2)
    tables = [table_for(chance.sample(objects, 4)) for _ in range(200)]
    assert all(table is tables[-1] for table in tables[-50:])


def test_one_object_repeated_still_counts_the_items():
    public = KEM.public_key(RAW.publics[0])
    assert len(KEM.encapsulate_batch([public] * 3).shareds) == 3
    with refused("public_keys: got 3 rows, expected 2"):
        KEM.encapsulate_batch([public] * 3, 2)


def test_seeds_and_expanded_keys_share_a_table():
    objects = secret_objects()
    objects[1] = KEM.secret_key(objects[1].to_bytes(expanded=True))
    check(KEM, objects, [0, 1, 2, 1])


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (lambda key: key.public_key(), "got a public key, expected a secret key"),
        (lambda key: key.close() or key, "it has been closed"),
        (lambda _: ringmill.Kem("ML-KEM-768", "cpu").keygen().secret, "got a key for ML-KEM-768"),
        (lambda key: KEM.secret_keys([key]), "got SecretKeyTable"),
    ],
)
def test_a_bad_object_is_named_or_fails_alone(bad, message):
    objects = secret_objects()[:3]
    check(KEM, objects, [0, 1, 2])
    objects[1] = bad(objects[1])
    with refused(f"secret_keys[1]: {message}"):
        KEM.decapsulate_batch(objects, SENT[:3])
    got = KEM.decapsulate_batch(objects, SENT[:3], errors="mask")
    assert got.ok.tolist() == (got == SHAREDS[:3]).all(1).tolist() == [True, False, True]


def test_each_single_use_object_of_a_list_is_counted():
    kem = ringmill.Kem("newhope512cpa", "cpu")
    publics, secrets = map(list, zip(*(kem.keygen() for _ in range(4)), strict=True))
    shareds, sent = kem.encapsulate_batch(publics)
    other = ringmill.Kem(kem.name, "cpu")  # which did not make the keys
    assert np.array_equal(other.decapsulate_batch(secrets[:2], sent[:2]), shareds[:2])
    got = kem.decapsulate_batch(secrets, sent, errors="mask")
    assert got.ok.tolist() == [False, False, True, True]


@pytest.fixture
def mlkem():
    pytest.importorskip("cryptography", minversion="48")  # the wheels of 47 lack the algorithm
    return pytest.importorskip("cryptography.hazmat.primitives.asymmetric.mlkem")


@pytest.fixture
def mldsa():
    pytest.importorskip("cryptography", minversion="48")  # the wheels of 47 lack the algorithm
    return pytest.importorskip("cryptography.hazmat.primitives.asymmetric.mldsa")


@pytest.mark.parametrize("size", [768, 1024])
def test_pycas_kem_keys_serve_alone_in_lists_and_in_tables(mlkem, size):
    kem, make = ringmill.Kem(f"ML-KEM-{size}", "cpu"), getattr(mlkem, f"MLKEM{size}PrivateKey")
    secrets = [make.from_seed_bytes(fixed_bytes(i, 64)) for i in range(2)]
    secrets.append(secrets[0])
    publics = [key.public_key() for key in secrets]
    shared, sent = kem.encapsulate(publics[0])
    assert secrets[0].decapsulate(sent) == kem.decapsulate(secrets[0], sent) == shared
    assert kem.secret_key(secrets[0]).public_key() == kem.public_key(publics[0])

    shareds, sent = kem.encapsulate_batch(publics)
    assert [k.decapsulate(row.tobytes()) for k, row in zip(secrets, sent, strict=True)] == as_list(
        shareds
    )
    mixed = [secrets[0], kem.secret_key(secrets[1]), secrets[2].private_bytes_raw()]
    for keys, index in (secrets, None), (mixed, None), (kem.secret_keys(secrets), [2, 1, 0]):
        assert np.array_equal(kem.decapsulate_batch(keys, sent, key_index=index), shareds)
    shareds, sent = kem.encapsulate_batch(publics[1], 2)
    assert np.array_equal(kem.decapsulate_batch(secrets[1], sent), shareds)


@pytest.mark.parametrize("size", [44, 65, 87])
def test_pycas_signing_keys_serve_too(mldsa, size):
    signer = ringmill.Signer(f"ML-DSA-{size}", "cpu")
    secret = getattr(mldsa, f"MLDSA{size}PrivateKey").from_seed_bytes(fixed_bytes(size, 32))
    public = secret.public_key()
    public.verify(signer.sign(secret, b"m"), b"m")
    signer.verify(public, secret.sign(b"m"), b"m")
    assert signer.verify_batch([public], signer.sign_batch([secret], [b"m"]), [b"m"]).all()
    assert signer.mu_hasher(secret).digest() == signer.mu_hasher(public).digest()


def test_a_pyca_key_of_another_set_or_kind_is_refused_although_its_seed_would_fit(mlkem):
    kem, secret = ringmill.Kem("ML-KEM-768", "cpu"), mlkem.MLKEM768PrivateKey.generate()
    other, sent = mlkem.MLKEM1024PrivateKey.generate(), bytes(1088)
    for call, message in [
        (lambda: kem.decapsulate(other, sent), "secret_key: got a key for ML-KEM-1024"),
        (lambda: kem.decapsulate_batch(other, [sent]), "secret_key: got a key for ML-KEM-1024"),
        (lambda: kem.secret_keys([secret, other]), "secret_keys[1]: got a key for ML-KEM-1024"),
        (lambda: kem.encapsulate(secret), "public_key: got a secret key, expected a public key"),
        (lambda: kem.decapsulate_batch(secret, [sent], key_index=[0]), "needs a key table"),
    ]:
        with refused(message):
            call()
    got = kem.decapsulate_batch([secret, other], [sent] * 2, errors="mask")
    assert got.ok.tolist() == [True, False]


def test_a_pyca_key_encrypts_and_decrypts_a_file(mlkem):
    secret, sealed, opened = mlkem.MLKEM768PrivateKey.generate(), io.BytesIO(), io.BytesIO()
    age.encrypt(io.BytesIO(b"text"), sealed, secret.public_key())
    age.decrypt(io.BytesIO(sealed.getvalue()), opened, [secret])
    assert opened.getvalue() == b"text"


def test_reading_keys_does_not_import_pyca():
    code = """
import sys, ringmill
kem = ringmill.Kem("ML-KEM-768", "cpu")
kem.encapsulate_batch([bytearray(kem.keygen().public.to_bytes()), object()], errors="mask")
print("cryptography" in sys.modules)
"""
    assert run_python(code) == "False\n"
