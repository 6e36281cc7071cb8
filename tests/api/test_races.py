"""Another thread may refill a batch's arguments. What is both checked and used is read once.

A race shows only by chance, so these tests can miss a fault, but they never fail a sound library.
"""

import threading
from contextlib import contextmanager, suppress

import numpy as np
import pytest

import ringmill
from ringmill._batch.arrays import View
from support import EMULATED, fixed_rows

pytestmark = pytest.mark.races  # which ThreadSanitizer would rightly report

COUNT, CALLS = (8, 2) if EMULATED else (256, 12)
DATA = fixed_rows("data", COUNT, 40)


@pytest.fixture(
    params=[
        "cpu",
        pytest.param("host", marks=pytest.mark.gpu),
        pytest.param("device", marks=pytest.mark.gpu),
    ]
)
def where(request):
    """The CPU; or a GPU, with the changing argument in the host's memory or its own."""
    return request.param


def scheme(kind, name, where):
    return kind(name, "cpu" if where == "cpu" else "cuda", threads=1)


@contextmanager
def flipping(where, first, second):
    """An array that another thread keeps filling with each of the two in turn."""
    array, stop = ringmill.to_device(first) if where == "device" else first.copy(), False
    target = View.of("array", array).address

    def flip():
        while not stop:
            for values in second, first:
                if where == "device":
                    ringmill._native.copy(target, values.ctypes.data, values.nbytes, 0)
                else:
                    array[...] = values

    (thread := threading.Thread(target=flip)).start()
    try:
        yield array
    finally:
        stop = True
        thread.join()


def on_host(array):
    return array.to_numpy() if isinstance(array, ringmill.DeviceArray) else np.asarray(array)


def assert_each_row_is_of_one_version(where, call, first, second):
    one, other = on_host(call(first)), on_host(call(second))
    with flipping(where, first, second) as array:
        for _ in range(CALLS):
            got = on_host(call(array))
            assert ((got == one).all(1) | (got == other).all(1)).all()


def beside(numbers, data):
    return ringmill.to_device(data) if isinstance(numbers, ringmill.DeviceArray) else data


@pytest.mark.parametrize("name", ["glp-512-8383489", "mls-2014-401", "ML-DSA-44"])
def test_a_deterministic_signature_is_that_of_one_key_and_one_length(where, name):
    signer = scheme(ringmill.Signer, name, where)
    raw = signer.keygen_batch(seeds=fixed_rows("seeds", 3, 32))[1]
    table, ones = signer.secret_keys(raw), np.ones(COUNT, np.int64)
    for sign in (
        lambda x: signer.sign_batch(table, DATA, key_index=x, deterministic=True),
        lambda x: signer.sign_batch(raw[0], (beside(x, DATA), x), deterministic=True),
    ):
        assert_each_row_is_of_one_version(where, sign, ones, 2 * ones)


def with_byte(rows, column, value):
    """The versions differ in one byte of a row, so no reading of them gives a third."""
    rows = np.array(rows, order="C")
    rows[..., column] = value
    return rows


def test_glp_never_puts_one_mask_under_two_keys_or_messages(where):
    signer = scheme(ringmill.Signer, "glp-512-8383489", where)
    keys = signer.keygen_batch(seeds=fixed_rows("seeds", COUNT, 32))[1]
    lengths = [40] * COUNT
    for rows, sign in [
        (keys, lambda x: signer.sign_batch(x, DATA, deterministic=True)),
        (keys[0], lambda x: signer.sign_batch(x, DATA, deterministic=True)),
        (DATA, lambda x: signer.sign_batch(keys[0], x, deterministic=True)),
        (DATA, lambda x: signer.sign_batch(keys[0], (x, lengths), deterministic=True)),
    ]:
        assert_each_row_is_of_one_version(where, sign, with_byte(rows, 9, 0), with_byte(rows, 9, 1))
    packed = (with_byte(DATA, 9, value).reshape(-1) for value in (0, 1))
    assert_each_row_is_of_one_version(
        where, lambda x: signer.sign_batch(keys[0], (x, lengths), deterministic=True), *packed
    )


def test_ntru_encrypts_one_version_of_a_message(where):
    ntru, coins = scheme(ringmill.Cipher, "ees401ep1", where), fixed_rows("coins", COUNT, 14)
    public = ntru.keygen().public
    versions = with_byte(DATA, 9, 0), with_byte(DATA, 9, 1)
    assert_each_row_is_of_one_version(
        where, lambda x: ntru.encrypt_batch(public, x, coins=coins), *versions
    )


@pytest.mark.heavy
def test_a_long_message_is_hashed_at_one_length(where):
    hasher, data = scheme(ringmill.Hash, "swifftx-256", where), fixed_rows("long", 2, 300_000)
    lengths = np.array([300_000, 280_000])

    def digest(x):
        with suppress(ringmill.InputError):  # a length may outgrow the room that was made for it
            return hasher.digest_batch((data, x))
        return hasher.digest_batch((data, lengths))

    assert_each_row_is_of_one_version(where, digest, lengths, np.array([5, 290_000]))


# A write may be seen half done, so no mix of the bytes of 1 and `bad` may be another valid value.
@pytest.mark.parametrize("bad", [-1, (1 << 40) + 255])
@pytest.mark.parametrize(
    "name", ["ees401ep1", "ML-KEM-512", "glp-512-8383489", "mls-2014-401", "ML-DSA-44"]
)
def test_an_index_or_length_that_turns_bad_only_fails_its_item(where, name, bad):
    kind = next(a.kind for a in ringmill.algorithms() if a.name == name)
    s = scheme(getattr(ringmill, kind.title()), name, where)
    publics, secrets = s.keygen_batch(2)
    public, ones = s.public_keys(publics), np.ones(COUNT, np.int64)
    if kind == "signer":
        signatures = s.sign_batch(secrets[1], DATA[:, :1])
        calls = [
            lambda x: s.verify_batch(public, signatures, DATA[:, :1], key_index=x),
            lambda x: s.verify_batch(publics[1], signatures, (beside(x, DATA), x)),
        ]
    elif kind == "cipher":
        sent, table = s.encrypt_batch(publics[1], DATA), s.secret_keys(secrets)
        calls = [lambda x: s.decrypt_batch(table, sent, key_index=x).data]
    else:
        coins = fixed_rows("coins", COUNT, 32)
        calls = [lambda x: s.encapsulate_batch(public, key_index=x, coins=coins, errors="mask")[1]]
    for call in calls:
        assert on_host(call(ones)).reshape(COUNT, -1).any(1).all()
        assert_each_row_is_of_one_version(
            where, lambda x, call=call: on_host(call(x)).reshape(COUNT, -1), ones, bad * ones
        )
