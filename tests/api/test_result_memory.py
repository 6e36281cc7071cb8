"""The memory of results and of temporary copies: its reuse, its wiping and its bounds."""

import ctypes
import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import ringmill
from ringmill._batch.arrays import host_empty
from support import fixed_rows

KEM = ringmill.Kem("ML-KEM-512", "cpu")
NTRU, RING = ringmill.Cipher("ees401ep1", "cpu"), ringmill.Ring(256, 8380417, "negacyclic", "cpu")
PUBLIC, SECRET = KEM.keygen(seed=bytes(64))
COUNT = 4200  # enough 32-byte rows for the pool, whose pages can still be read once they are freed
POLYNOMIALS = fixed_rows("polynomials", 600, 256)


@pytest.fixture(autouse=True)
def _empty_pool():
    ringmill.release_memory()


def freed_bytes(make):
    """What is left in the memory of the array that `make` returns, once that has gone."""
    array = make()
    assert type(array) is np.ndarray
    assert array.flags.writeable
    assert array.any()
    address, size = array.ctypes.data, array.nbytes
    del array
    return ctypes.string_at(address, size)


def ciphertexts(count=COUNT):
    return KEM.encapsulate_batch(PUBLIC, count).ciphertexts


def plaintexts():
    public, secret = NTRU.keygen()
    return NTRU.decrypt_batch(secret, [NTRU.encrypt(public, b"secret")] * COUNT).data


SECRETS = {
    "secret keys": lambda: KEM.keygen_batch(100, expanded=True).secrets,
    "sent secrets": lambda: KEM.encapsulate_batch(PUBLIC, COUNT).shareds,
    "received secrets": lambda: KEM.decapsulate_batch(SECRET, ciphertexts()),
    "masked secrets": lambda: KEM.decapsulate_batch(SECRET, ciphertexts(), errors="mask")[:],
    "plaintexts": plaintexts,
    "digests": lambda: ringmill.Hash("swifftx-256", "cpu").digest_batch([b"m"] * COUNT),
    "SWIFFT outputs": lambda: ringmill.Swifft(device="cpu").compute_batch([b"m" * 256] * COUNT),
    "products": lambda: RING.multiply(POLYNOMIALS, POLYNOMIALS),
    "broadcast products": lambda: RING.multiply(POLYNOMIALS.reshape(2, -1, 256), POLYNOMIALS[0]),
}


@pytest.mark.parametrize("kind", SECRETS)
def test_a_result_that_may_be_secret_is_wiped(kind):
    assert not any(freed_bytes(SECRETS[kind]))


@pytest.mark.gpu
def test_a_copy_from_a_gpu_is_wiped():
    assert not any(freed_bytes(ringmill.to_device(POLYNOMIALS).to_numpy))


def test_a_result_lives_as_long_as_its_last_view():
    shareds = KEM.encapsulate_batch(PUBLIC, COUNT).shareds
    expected, view = shareds[7].tobytes(), memoryview(shareds[7])
    del shareds
    KEM.encapsulate_batch(PUBLIC, COUNT)
    assert view == expected


def test_a_public_result_is_not_wiped_and_the_next_one_gets_its_memory():
    address = ciphertexts(300).ctypes.data
    assert any(ctypes.string_at(address, 768))
    assert ciphertexts(300).ctypes.data == address


@pytest.mark.parametrize("view", [lambda rows: rows, lambda rows: np.asarray(rows.data)])
def test_a_public_result_is_wiped_once_a_secret_has_been_written_to_a_view_of_it(view):
    def reused():
        rows = ciphertexts(300)
        KEM.decapsulate_batch(SECRET, ciphertexts(5), out=view(rows)[-5:, 100:132])
        return rows

    assert not any(freed_bytes(reused))


def test_the_copy_of_a_strided_argument_is_wiped():
    keys = np.asfortranarray(KEM.keygen_batch(100, expanded=True).secrets)
    sent = ciphertexts(100)
    ringmill.release_memory()
    KEM.decapsulate_batch(keys, sent)
    reused = host_empty(keys.shape, np.uint8)
    assert ringmill.release_memory() == 0  # so it has the memory of the copy
    assert not reused.any()


@pytest.mark.parametrize("kind", ["plaintexts", "strided rows"])
def test_the_copy_that_to_arrow_makes_is_wiped(kind):
    pytest.importorskip("pyarrow")
    rows = fixed_rows("messages", COUNT, 50)
    if kind == "plaintexts":
        public, secret = NTRU.keygen()
        expected = [row[: 30 + i % 20].tobytes() for i, row in enumerate(rows)]
        column = ringmill.to_arrow(NTRU.decrypt_batch(secret, NTRU.encrypt_batch(public, expected)))
    else:
        expected, column = [row[:40].tobytes() for row in rows], ringmill.to_arrow(rows[:, :40])
    assert column.to_pylist() == expected
    address, size = column.buffers()[-1].address, column.buffers()[-1].size
    del column
    assert not any(ctypes.string_at(address, size))


def test_the_pool_is_bounded_and_gives_its_memory_back():
    kept, size = ciphertexts(300), 256 << 10
    before = kept.copy()
    arrays = [host_empty((size,), np.uint8) for _ in range(200)]
    del arrays
    assert size <= ringmill.release_memory() <= 64 * size
    assert ringmill.release_memory() == 0
    assert np.array_equal(kept, before)


def test_a_result_too_large_for_memory_is_an_error():
    with pytest.raises(ringmill.OutOfMemoryError):
        KEM.encapsulate_batch(PUBLIC, 2**48 - 1)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_shares_neither_results_nor_the_pool():
    shareds = KEM.encapsulate_batch(PUBLIC, COUNT).shareds
    before, pooled = shareds.copy(), KEM.encapsulate_batch(PUBLIC, COUNT).shareds.ctypes.data
    if (child := os.fork()) == 0:
        status = 1
        try:
            is_copy = np.array_equal(shareds, before)
            shareds[:] = 0
            status = int(not (is_copy and KEM.encapsulate_batch(PUBLIC, COUNT).shareds.any()))
        finally:
            os._exit(status)
    assert os.waitpid(child, 0)[1] == 0
    assert np.array_equal(shareds, before)
    assert not any(ctypes.string_at(pooled, shareds.nbytes))


def test_results_pickle():
    pairs = KEM.keygen_batch(2)
    copy = pickle.loads(pickle.dumps(pairs))
    assert type(copy) is ringmill.KeyPairs
    assert np.array_equal(copy.secrets, pairs.secrets)


def test_no_result_object_shows_its_bytes():
    public, secret = NTRU.keygen()
    masked = KEM.decapsulate_batch(SECRET, ciphertexts(2), errors="mask")
    shown = {
        "<KeyPairs of 2 items>": KEM.keygen_batch(2),
        "KeyPair(public=<PublicKey ML-KEM-512>, secret=<SecretKey ML-KEM-512>)": KEM.keygen(),
        "<Encapsulation with a ciphertext of 768 bytes>": KEM.encapsulate(PUBLIC),
        "<Encapsulations of 2 items>": KEM.encapsulate_batch(PUBLIC, 2, errors="mask"),
        "<MaskedRows of shape (2, 32)>": masked,
        "<Plaintexts of 1 ciphertexts>": NTRU.decrypt_batch(secret, [NTRU.encrypt(public, b"m")]),
        "<Inverses of shape (2, 256)>": RING.try_inverse(POLYNOMIALS[:2]),
    }
    for text, result in shown.items():
        assert repr(result) == str(result) == f"{result}" == text


# It prints each secret with its bits inverted, so that printing leaves no copy of one.
USES_SECRETS = """
import sys, numpy as np, ringmill
kem = ringmill.Kem("ML-KEM-512", "cpu", threads=1)
raw = kem.keygen_batch(3)
sent = kem.encapsulate_batch(raw.publics)
keys = [kem.secret_key(row) for row in raw.secrets]
assert keys[0] != keys[1]
got = kem.decapsulate_batch(keys, sent.ciphertexts)
kem.decapsulate_batch([keys[0], raw.secrets[1], None], sent.ciphertexts, errors="mask")
kem.secret_keys(keys).close()
print(*((~row[:32]).tobytes().hex() for row in (raw.secrets[0], got[0], raw.secrets[1])))
del raw, sent, got
keys[0].close()
print(flush=True)
sys.stdin.read()
"""


def writable_memory(pid):
    with Path(f"/proc/{pid}/mem").open("rb", buffering=0) as memory:
        for line in Path(f"/proc/{pid}/maps").read_text().splitlines():
            span, mode = line.split()[:2]
            begin, end = (int(address, 16) for address in span.split("-"))
            if mode.startswith("rw"):
                memory.seek(begin)
                yield memory.read(end - begin)


@pytest.mark.heavy  # a sanitizer maps terabytes of shadow memory
@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
def test_small_results_and_a_closed_key_that_was_in_lists_leave_no_copy():
    pipe, env = subprocess.PIPE, os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-c", USES_SECRETS]
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=env) as child:
        inverted, _ = child.stdout.readline().split(), child.stdout.readline()
        secrets = [bytes(255 - byte for byte in bytes.fromhex(each)) for each in inverted]
        try:
            found = {s for part in writable_memory(child.pid) for s in secrets if s in part}
        except (PermissionError, FileNotFoundError):
            pytest.skip("cannot read a child's memory")
    assert found == {secrets[2]}  # the key that is still open, which shows that the search works
