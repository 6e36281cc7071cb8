"""An argument is never taken for another form, and a bad value fails only its own item."""

import array

import numpy as np
import pyarrow as pa
import pytest

import ringmill
from support import refused

SIGNER, KEM = ringmill.Signer("ML-DSA-44", "cpu"), ringmill.Kem("ML-KEM-512", "cpu")
PAIR = SIGNER.keygen(seed=bytes(32))
SIGNATURES, MESSAGES = [SIGNER.sign(PAIR.secret, b"ab")] * 2, [b"ab"] * 2


def test_a_pair_of_ours_is_no_batch_of_two():
    keys, ring = KEM.keygen(), ringmill.Ring(1, 17, "cyclic")
    with refused("public_keys: got a whole KeyPair; give its .public or .secret"):
        SIGNER.verify_batch(PAIR, SIGNATURES, MESSAGES)
    for sent in KEM.encapsulate(keys.public), KEM.encapsulate_batch(keys.public, 2):
        with refused("ciphertexts: got a whole Encapsulation"):
            KEM.decapsulate_batch(keys.secret, sent, errors="mask")
    with refused("a: got a whole Inverses; give its .values or .ok"):
        ring.multiply(ring.try_inverse([2]), [1])


@pytest.mark.parametrize("one", [array.array("B", b"ab"), list(b"ab"), range(2)])
def test_one_string_of_bytes_is_no_batch_of_its_bytes(one):
    with refused("messages: got"):
        SIGNER.verify_batch(PAIR.public, SIGNATURES, one)
    with refused("context: got"):
        SIGNER.verify_batch(PAIR.public, SIGNATURES, MESSAGES, context=one)


@pytest.mark.parametrize("bad", [None, -1, 1, 2**63, 2**200, 0.0, float("nan"), "0", False, [0]])
@pytest.mark.parametrize("form", [list, tuple, lambda items: np.array(items, object)])
def test_a_bad_key_index_fails_alone_or_is_named(bad, form):
    table, index = SIGNER.public_keys([PAIR.public]), form([0, bad])
    assert SIGNER.verify_batch(table, SIGNATURES, MESSAGES, key_index=index).tolist() == [1, 0]
    with refused("key_index[1]"):
        SIGNER.sign_batch(SIGNER.secret_keys([PAIR.secret]), MESSAGES, key_index=index)


@pytest.mark.parametrize("index", [[True, False], [0.0, 0.0], "00"])
def test_an_index_with_no_integer_in_it_is_refused_whole(index):
    with pytest.raises(ringmill.InputTypeError, match="key_index"):
        SIGNER.verify_batch([PAIR.public], SIGNATURES, MESSAGES, key_index=index)


@pytest.mark.parametrize("lengths", [[2, None], [2, 2**64], [2, "2"], pa.array([2, None])])
def test_a_bad_length_of_a_padded_row_fails_alone(lengths):
    rows = np.frombuffer(b"ab.ab.", np.uint8).reshape(2, 3)
    assert SIGNER.verify_batch(PAIR.public, SIGNATURES, (rows, lengths)).tolist() == [1, 0]


def test_bad_coins_fail_alone_under_a_mask():
    result = KEM.encapsulate_batch(KEM.keygen().public, coins=[bytes(32), None], errors="mask")
    assert result.ok.tolist() == [True, False]


def test_a_bool_counts_as_one_whatever_its_byte(open_ring, backend):
    a = np.array([2, 0, 255, 1], np.uint8).view(bool)
    given = a if backend.simd else ringmill.to_device(a)
    for q in 17, 2048:
        ring = open_ring(4, q, "cyclic")
        for method in ring.methods:
            product = ring.multiply(given, [3, 0, 0, 0], method, bound=1)
            assert (product if backend.simd else product.to_numpy()).tolist() == [3, 0, 3, 3]


@pytest.mark.parametrize(
    ("spelling", "name"),
    [
        ("MLKEM768", "ML-KEM-768"),
        ("id-alg-ml-kem-512", "ML-KEM-512"),
        ("ml_kem_1024", "ML-KEM-1024"),
    ],
)
def test_openssls_spellings_are_names_too(spelling, name):
    assert ringmill.Kem(spelling, "cpu").name == name


@pytest.mark.parametrize(
    ("kind", "name", "advice"),
    [
        (ringmill.Kem, "FrodoKEM", "known ones include ML-KEM-512, ML-KEM-768 and ML-KEM-1024"),
        (ringmill.Kem, "X25519MLKEM768", "the nearest are ML-KEM-768"),
        (ringmill.Kem, "ML-DSA-66", "include ML-KEM-512, ML-KEM-768 and ML-KEM-1024"),
        (ringmill.Signer, "MLDSA66", "the nearest are ML-DSA-65"),
        (ringmill.Signer, "MLKEM768", "ML-KEM-768 is a kem, not a signer; use ringmill.Kem"),
        (ringmill.Hash, "sha256", "swifftx-"),
    ],
)
def test_suggestions_are_of_the_kind_that_was_asked_for(kind, name, advice):
    with refused(advice):
        kind(name, "cpu")


def test_a_message_too_long_for_ntru_points_to_file_encryption():
    ntru = ringmill.Cipher("ees401ep1", "cpu")
    with refused("takes at most 60; for longer data use file encryption: `ringmill encrypt`"):
        ntru.encrypt(ntru.keygen().public, bytes(61))
