"""Each mistake gets an error that names the argument, what came and what was expected."""

import re

import numpy as np
import pyarrow as pa
import pytest

import ringmill
from ringmill import Cipher
from support import GPUS

CPU = Cipher("ees401ep1", "cpu")
PUBLIC, SECRET = CPU.keygen()
RAW_PUBLIC, RAW_SECRET = PUBLIC.to_bytes(), SECRET.to_bytes()
OTHER = Cipher("ees449ep1", "cpu").keygen()
TWIN = Cipher("ees401ep2", "cpu").keygen()  # its public keys have the same size
TABLE = CPU.public_keys([PUBLIC, PUBLIC])
TWO = [b"a", b"b"]


def zeros(*shape, dtype=np.uint8):
    return np.zeros(shape, dtype)


def overlapping(cipher):
    out = zeros(2, 552)
    cipher.encrypt_batch(PUBLIC, out.reshape(-1)[:20].reshape(2, 10), out=out)


def in_place(cipher):
    out = zeros(2, 552)
    cipher.encrypt_batch(PUBLIC, out[:, 500:], out=out)


def one_buffer_for_both_keys(cipher):
    out = zeros(2, 638)
    cipher.keygen_batch(2, out=(out[:, :557], out))


MISTAKES = {
    "ciphertexts: this output overlaps": in_place,
    "secret_keys: this output overlaps public_keys": one_buffer_for_both_keys,
    "messages: a pair that ends in a uint8 array is ambiguous": lambda c: c.encrypt_batch(
        PUBLIC, (b"abc", np.uint8([2, 1]))
    ),
    "dtype: data type 'nonsense' not understood": lambda _: ringmill.pinned_empty(2, "nonsense"),
    "message: got 61 bytes, ees401ep1 takes at most 60": lambda c: c.encrypt(PUBLIC, bytes(61)),
    "message: got str, expected bytes; encode it first": lambda c: c.encrypt(PUBLIC, "text"),
    "message: got int, expected bytes": lambda c: c.encrypt(PUBLIC, 5),
    "message: got dtype int32, expected uint8": lambda c: c.encrypt(
        PUBLIC, zeros(4, dtype=np.int32)
    ),
    "coins: got 0 bytes, ees401ep1 needs a multiple of 14": lambda c: c.encrypt(
        PUBLIC, b"", coins=b""
    ),
    "coins: got 15 bytes": lambda c: c.encrypt(PUBLIC, b"", coins=bytes(15)),
    "seed: got 32 bytes, ees401ep1 needs 56": lambda c: c.keygen(seed=bytes(32)),
    "seed: got 0 bytes": lambda c: c.keygen(seed=b""),
    "seeds[1]: got 55 bytes": lambda c: c.keygen_batch(seeds=[bytes(56), bytes(55)]),
    "seeds: got 2 rows, expected 3": lambda c: c.keygen_batch(3, seeds=zeros(2, 56)),
    "count: got -1": lambda c: c.keygen_batch(-1),
    "count: got None, expected an integer": lambda c: c.keygen_batch(),
    "public_key: got a secret key, expected a public key": lambda c: c.encrypt(SECRET, b""),
    "public_key: got a secret key": lambda c: c.encrypt_batch(RAW_SECRET, TWO),
    "secret_key: got a public key, expected a secret key": lambda c: c.decrypt(PUBLIC, bytes(552)),
    "secret_key: got a public key": lambda c: c.decrypt_batch(RAW_PUBLIC, TWO),
    "public_key: got a key for ees449ep1, expected one for ees401ep1": lambda c: c.encrypt(
        OTHER.public, b""
    ),
    "secret_key: got a key for ees449ep1": lambda c: c.decrypt_batch(OTHER.secret, []),
    "public_key: got 623 bytes, ees401ep1 needs 557 (it is a key for ees449ep1)": lambda c: (
        c.public_key(OTHER.public.to_bytes())
    ),
    "public_keys[1]: its header does not name ees401ep1 (it is a key for ees401ep2)": lambda c: (
        c.encrypt_batch([PUBLIC, TWIN.public], TWO)
    ),
    "public_keys[1]: got 0 bytes": lambda c: c.public_keys([PUBLIC, b""]),
    "public_key: the fill bits after h are not zero": lambda c: c.public_key(
        RAW_PUBLIC[:-1] + b"\xff"
    ),
    "public_key: got None": lambda c: c.encrypt(None, b""),
    "secret_key: got 637 bytes, ees401ep1 needs 638": lambda c: c.decrypt_batch(
        RAW_SECRET[:-1], TWO
    ),
    "secret_keys[0]: got 600 bytes": lambda c: c.decrypt_batch(zeros(2, 600), TWO),
    "public_keys: got 1 rows, expected 2": lambda c: c.encrypt_batch([PUBLIC], TWO),
    "public_keys: a key table needs key_index=": lambda c: c.encrypt_batch(TABLE, TWO),
    "key_index: it needs a key table": lambda c: c.encrypt_batch(PUBLIC, TWO, key_index=[0, 0]),
    "key_index[1]: got 2, the table has 2 keys": lambda c: c.encrypt_batch(
        TABLE, TWO, key_index=[0, 2]
    ),
    "key_index[0]: got -1": lambda c: c.encrypt_batch(TABLE, TWO, key_index=np.int8([-1, 0])),
    "key_index[0]: got float, expected an integer": lambda c: c.encrypt_batch(
        TABLE, TWO, key_index=[0.0, 1.0]
    ),
    "key_index: got int": lambda c: c.encrypt_batch(TABLE, TWO, key_index=0),
    "messages: got one bytes object": lambda c: c.encrypt_batch(PUBLIC, b"ab"),
    "messages: got one str object": lambda c: c.encrypt_batch(PUBLIC, "ab"),
    "messages: got generator": lambda c: c.encrypt_batch(PUBLIC, (m for m in TWO)),
    "messages: got a NumPy |S1 array": lambda c: c.encrypt_batch(PUBLIC, np.array(TWO)),
    "messages: got dtype int8": lambda c: c.encrypt_batch(PUBLIC, zeros(2, 4, dtype=np.int8)),
    "messages: got shape (4,), expected a 2-D array": lambda c: c.encrypt_batch(PUBLIC, zeros(4)),
    "messages[0]: got 61 bytes": lambda c: c.encrypt_batch(PUBLIC, zeros(2, 61)),
    "messages[1]: got str": lambda c: c.encrypt_batch(PUBLIC, [b"a", "b"]),
    "messages[1]: got None": lambda c: c.encrypt_batch(PUBLIC, [b"a", None]),
    "messages[1]: got a null": lambda c: c.encrypt_batch(PUBLIC, pa.array([b"a", None])),
    "messages: got a column of double": lambda c: c.encrypt_batch(PUBLIC, pa.array([1.0])),
    "messages[1]: its length or offsets point outside": lambda c: c.encrypt_batch(
        PUBLIC, (zeros(2, 4), [4, 5])
    ),
    "messages: got 1 lengths for 2 rows": lambda c: c.encrypt_batch(PUBLIC, (zeros(2, 4), [4])),
    "messages: its lengths sum to 3, the data has 4 bytes": lambda c: c.encrypt_batch(
        PUBLIC, (zeros(4), [1, 2])
    ),
    "messages[0]: got length -1": lambda c: c.encrypt_batch(PUBLIC, (zeros(4), [-1, 5])),
    "coins: got 1 rows, expected 2": lambda c: c.encrypt_batch(PUBLIC, TWO, coins=zeros(1, 14)),
    "coins: got one bytes object": lambda c: c.encrypt_batch(PUBLIC, TWO, coins=bytes(14)),
    "ciphertexts[0]: got 551 bytes, ees401ep1 needs 552": lambda c: c.decrypt_batch(
        SECRET, zeros(2, 551)
    ),
    "out: got shape (3, 552), expected (2, 552)": lambda c: c.encrypt_batch(
        PUBLIC, TWO, out=zeros(3, 552)
    ),
    "out: the array is read-only": lambda c: c.encrypt_batch(
        PUBLIC, TWO, out=np.broadcast_to(zeros(552), (2, 552))
    ),
    "out: got strides (1, 2)": lambda c: c.encrypt_batch(PUBLIC, TWO, out=zeros(552, 2).T),
    "ciphertexts: this output overlaps messages": overlapping,
    "unknown algorithm 'ees1171ep'; the nearest are ees1171ep1": lambda c: Cipher("ees1171ep"),
    "unknown algorithm 'Kyber768': Kyber was standardised as ML-KEM": lambda c: Cipher("Kyber768"),
    "device: got 'gpu', expected auto, cpu, cuda or cuda:N": lambda c: Cipher(c.name, "gpu"),
    "device: got 'cuda:'": lambda c: Cipher(c.name, "cuda:"),
    "simd: got 'sse'": lambda c: Cipher(c.name, simd="sse"),
    "threads: got 0": lambda c: Cipher(c.name, threads=0),
}


@pytest.mark.parametrize("message", MISTAKES)
def test_a_mistake_is_named(small, message):
    with pytest.raises(ValueError, match="^" + re.escape(message)) as caught:
        MISTAKES[message](small)
    assert isinstance(caught.value, ringmill.Error)


def test_an_absent_device_is_an_error_and_not_a_fallback():
    with pytest.raises(ringmill.DeviceError, match=rf"^cuda:{len(GPUS)} is not available: \w"):
        Cipher("ees401ep1", f"cuda:{len(GPUS)}")


def test_an_impossible_batch_is_out_of_memory():
    with pytest.raises(ringmill.OutOfMemoryError):
        CPU.keygen_batch(1 << 47)


def test_names_ignore_letter_case():
    assert Cipher("EES401EP1", "CPU").name == "ees401ep1"


def test_the_environment_caps_the_vector_target(monkeypatch):
    monkeypatch.setenv("RINGMILL_SIMD", "portable")
    assert (
        Cipher("ees401ep1", simd="avx512").simd == ringmill.devices()[0].description == "portable"
    )
    monkeypatch.setenv("RINGMILL_SIMD", "sve")
    with pytest.raises(ValueError, match="RINGMILL_SIMD: got 'sve'"):
        Cipher("ees401ep1")


def test_a_cap_from_another_architecture_limits_the_width():
    has_neon = ringmill.devices()[0].description == "neon"
    assert Cipher("ees401ep1", simd="neon").simd == ("neon" if has_neon else "portable")
    assert (Cipher("ees401ep1", simd="avx2").simd == "neon") == has_neon
