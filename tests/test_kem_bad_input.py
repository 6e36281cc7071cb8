"""Errors and masks, and the guard against reusing a single-use key."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import ringmill
from support import EMULATED, as_list, fixed_rows, refused


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def device(request):
    return request.param


@pytest.fixture
def kem(device):
    return ringmill.Kem("ML-KEM-768", device, chunk=3)


@pytest.fixture
def once(device):
    return ringmill.Kem("newhope512cpa", device)


def test_a_wrong_key_or_ciphertext_is_named(kem):
    public, secret = kem.keygen()
    shared, ciphertext = kem.encapsulate(public)
    raw, whole = public.to_bytes(), secret.to_bytes(expanded=True)
    with refused(
        "public_key: got 1568 bytes, ML-KEM-768 needs 1184 (1568 is the size for ML-KEM-1024)"
    ):
        kem.encapsulate(bytes(1568))
    with refused("needs 64 or 2400 (that is the size of its public keys)"):
        kem.decapsulate(raw, ciphertext)
    with refused("public_key: a coefficient is not below 3329"):
        kem.encapsulate_batch(raw[:1150] + b"\x10\xd0" + raw[1152:], count=2)
    with refused("secret_key: its hash does not match its public key"):
        kem.secret_key(whole[:-33] + bytes([whole[-33] ^ 1]) + whole[-32:])
    with refused("ciphertext: got 1087 bytes, ML-KEM-768 needs 1088"):
        kem.decapsulate(secret, ciphertext[1:])
    with refused("unpacked in the wrong order"):
        kem.decapsulate(secret, shared)
    with refused("unpacked in the wrong order"):
        kem.decapsulate_batch(secret, kem.encapsulate_batch(public, count=2).shareds)
    with refused("secret_keys[0]: got a key for ML-KEM-512"):
        kem.decapsulate_batch([ringmill.Kem("ML-KEM-512", "cpu").keygen().secret], [ciphertext])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "count: one public key needs count="),
        ({"count": -1}, "count: got -1"),
        ({"count": 2, "coins": [bytes(32)]}, "coins: got 1 rows, expected 2"),
        ({"coins": [bytes(32), bytes(31)]}, "coins[1]: got 31 bytes"),
        ({"count": 1, "errors": "ignore"}, "errors: got 'ignore'"),
        ({"count": 1, "raw": True}, "raw: ML-KEM-768 has no raw key"),
        ({"count": 1, "out": np.zeros((1, 32), np.uint8)}, "out: got ndarray, expected a pair"),
    ],
)
def test_a_wrong_option_is_named(kem, options, message):
    with refused(message):
        kem.encapsulate_batch(kem.keygen().public, **options)


def test_one_bad_item_is_named_or_masked(kem):
    publics, secrets = map(as_list, kem.keygen_batch(7, expanded=True))
    coins = fixed_rows("coins", 7, 32)
    shareds, ciphertexts = kem.encapsulate_batch(publics, coins=coins)
    good = np.arange(7) != 4

    def spoiled(rows, row):
        return [*rows[:4], row, *rows[5:]]

    def check(call, expected, message):
        with refused(message):
            call()
        result = call(errors="mask")
        assert result.ok.tolist() == good.tolist()
        with refused("ambiguous"):
            bool(result)
        for got, rows in zip(result if len(expected) == 2 else [result], expected, strict=True):
            assert np.array_equal(got, rows * good[:, None])

    for key, message in (b"", "got 0 bytes"), (b"\xff" * 1184, "a coefficient"), (None, "got None"):
        call = lambda k=key, **o: kem.encapsulate_batch(spoiled(publics, k), coins=coins, **o)  # noqa: E731
        check(call, [shareds, ciphertexts], f"public_keys[4]: {message}")
    sent = as_list(ciphertexts)
    for keys, rows, index, message in [
        (spoiled(secrets, bytes(2400)), sent, None, "secret_keys[4]: its hash"),
        (spoiled(secrets, bytes(65)), sent, None, "secret_keys[4]: got 65 bytes"),
        (secrets, spoiled(sent, sent[4] + b"x"), None, "ciphertexts[4]: got 1089 bytes"),
        (kem.secret_keys(secrets), sent, spoiled(range(7), 7), "key_index[4]: got 7"),
    ]:
        call = lambda k=keys, r=rows, i=index, **o: kem.decapsulate_batch(k, r, key_index=i, **o)  # noqa: E731
        check(call, [shareds], message)


def test_masked_rows_pickle_and_their_parts_are_plain(kem):
    rows = kem.decapsulate_batch(bytes(64), [b"", bytes(1088)], errors="mask")
    assert pickle.loads(pickle.dumps(rows)).ok.tolist() == [False, True]
    assert type(rows[1]) is type(rows[rows.ok]) is type(rows == 0) is np.ndarray
    assert rows.copy().ok.tolist() == [False, True]
    kem.decapsulate_batch(bytes(64), [bytes(1088), b""], errors="mask", out=rows)
    assert rows.ok.tolist() == [True, False]
    assert kem.decapsulate_batch(bytes(64), [bytes(1088)] * 2, out=rows).ok.all()


def test_an_empty_table_fails_every_item(kem):
    result = kem.encapsulate_batch(kem.public_keys([]), key_index=[0, 5], errors="mask")
    assert (result.ok.tolist(), result.ciphertexts.any()) == ([False, False], False)


def test_both_forms_of_a_secret_key_are_one_key(kem):
    public, secret = kem.keygen()
    seed, whole = secret.to_bytes(), secret.to_bytes(expanded=True)
    assert (len(seed), kem.secret_key(whole).to_bytes()) == (64, whole)
    assert kem.secret_key(seed) == kem.secret_key(whole)
    assert kem.secret_key(seed).public_key() == kem.secret_key(whole).public_key() == public
    sent = kem.encapsulate(public)
    assert repr(sent.shared) not in repr(sent)


@pytest.mark.gpu
@pytest.mark.skipif(not EMULATED, reason="fills the emulated device")
def test_a_device_out_of_memory_is_an_error_and_no_rejection_secret():
    kem, hoard = ringmill.Kem("ML-KEM-768", "cuda"), []
    secret, out = kem.secret_key(bytes(64)), np.ones((2, 32), np.uint8)
    for size in 1 << 24, 1 << 18, 1 << 12:
        with pytest.raises(ringmill.OutOfMemoryError):
            hoard.extend(ringmill.device_empty(size) for _ in range(100))
    with pytest.raises(ringmill.OutOfMemoryError):
        kem.decapsulate_batch(secret, [bytes(1088)] * 2, errors="mask", out=out)
    assert not out.any()
    hoard.clear()


class TestSingleUse:
    again = "more than once"

    def test_a_key_object_decapsulates_once(self, once):
        public, secret = once.keygen()
        shared, ciphertext = once.encapsulate(public)
        with refused("got 5 bytes"):
            once.decapsulate(secret, bytes(5))
        assert once.decapsulate(secret, ciphertext) == shared
        with refused(self.again):
            once.decapsulate(secret, ciphertext)
        with refused(self.again):
            once.decapsulate_batch([secret], [ciphertext])
        assert once.decapsulate(secret, ciphertext, allow_reuse=True) == shared

    def test_one_key_does_not_serve_a_batch(self, once):
        public, secret = once.keygen()
        shareds, ciphertexts = once.encapsulate_batch(public, count=2)
        raw = secret.to_bytes()
        repeated = np.broadcast_to(np.frombuffer(raw, np.uint8), (2, len(raw)))
        for keys in secret, raw, [secret, secret], repeated:
            with refused(self.again):
                once.decapsulate_batch(keys, ciphertexts)
        assert np.array_equal(once.decapsulate_batch([secret], ciphertexts[:1]), shareds[:1])
        with refused(self.again):
            once.decapsulate(secret, ciphertexts[1])

    def test_each_key_of_a_table_serves_once(self, once):
        publics, secrets = once.keygen_batch(3)
        table, (shareds, ciphertexts) = once.secret_keys(secrets), once.encapsulate_batch(publics)
        place = ringmill.to_device if once.device == "cuda" else np.array
        with refused("key_index[2]: this would use"):
            once.decapsulate_batch(table, ciphertexts, key_index=place([0, 1, 0]))
        got = once.decapsulate_batch(table, ciphertexts[:2], key_index=[0, 1])
        assert np.array_equal(got, shareds[:2])
        with refused("key_index[1]: this would use"):
            once.decapsulate_batch(table, ciphertexts[:2], key_index=[2, 1])
        assert np.array_equal(
            once.decapsulate_batch(table, ciphertexts[2:], key_index=[2]), shareds[2:]
        )

    def test_a_table_takes_over_the_use_of_its_key_objects(self, once):
        public, secret = once.keygen()
        with refused("secret_keys[1]: this would use"):
            once.secret_keys([secret, secret])
        table, (shared, ciphertext) = once.secret_keys([secret]), once.encapsulate(public)
        with refused(self.again):
            once.decapsulate(secret, ciphertext)
        assert once.decapsulate_batch(table, [ciphertext], key_index=[0]).tobytes() == shared

    def test_a_call_that_raises_uses_no_key_and_a_masked_replay_fails_alone(self, once):
        pairs = [once.keygen() for _ in range(2)]
        shareds, ciphertexts = once.encapsulate_batch([pairs[i].public for i in (0, 1, 1)])
        listed = [pairs[i].secret for i in (0, 1, 1)]
        table = once.secret_keys([key.to_bytes() for key in listed[:2]])
        for keys, index in (listed, None), (table, [0, 1, 1]):
            with refused("[1]: got 0 bytes"):
                once.decapsulate_batch(
                    keys if index else keys[:2],
                    [ciphertexts[0], b""],
                    key_index=index and index[:2],
                )
            got = once.decapsulate_batch(keys, ciphertexts, key_index=index, errors="mask")
            assert got.ok.tolist() == [True, True, False]
            assert np.array_equal(got, shareds * got.ok[:, None])

    def test_an_allowed_use_still_counts(self, once):
        public, secret = once.keygen()
        once.decapsulate(
            secret, ciphertext := once.encapsulate(public).ciphertext, allow_reuse=True
        )
        with refused(self.again):
            once.decapsulate(secret, ciphertext)

    def test_only_one_of_several_threads_gets_the_use(self, once):
        public, secret = once.keygen()
        ciphertext = once.encapsulate(public).ciphertext
        with ThreadPoolExecutor(8) as pool:
            tries = [pool.submit(once.decapsulate, secret, ciphertext) for _ in range(8)]
        assert sum(each.exception() is None for each in tries) == 1

    def test_only_a_generated_key_knows_its_public_key(self, once):
        public, secret = once.keygen()
        assert secret.public_key() == public
        with refused("does not determine the public key"):
            once.secret_key(secret.to_bytes()).public_key()
