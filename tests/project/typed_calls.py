"""Calls for test_type_hints.py to give to mypy. They are never run.

`assert_type` fails if a result has another type. A wrong call has a `type: ignore`, which mypy
--strict reports as unused if the call is not flagged.
"""

import hashlib
import io
import mmap
from typing import Any, assert_type

import numpy as np
from numpy.typing import NDArray

import ringmill
from ringmill import DeviceArray, PublicKey, SecretKey, Verdicts, age

Bytes = NDArray[np.uint8]
Bools = NDArray[np.bool_]
Residues = NDArray[np.integer[Any]]

kem, signer = ringmill.Kem("ML-KEM-768"), ringmill.Signer("ML-DSA-65")
cipher, hasher = ringmill.Cipher("ees401ep1"), ringmill.Hash("swifftx-256")
ring, swifft = ringmill.Ring(4, 17, "cyclic"), ringmill.Swifft()
public, secret = signer.keygen()
messages = [b"one", b"two"]


class Tensor:
    """Stands for an array of PyTorch, or of another library with type hints."""

    def __dlpack_device__(self) -> tuple[int, int]:
        return 2, 0


class Column:
    """Stands for a pyarrow array, for those who have its type hints."""

    null_count: int

    def to_pylist(self) -> list[bytes]:
        return []


class Series:
    """Stands for a Series of pandas or Polars."""

    def __arrow_c_stream__(self, requested_schema: object | None = None) -> object:
        return requested_schema


def series_are_host_arguments(rows: Bytes, series: Series) -> None:
    assert_type(signer.sign_batch(series, series, key_index=series, context=series), Bytes)
    assert_type(signer.verify_batch(series, series, (rows, series)), Verdicts)
    assert_type(hasher.digest_batch(series, unused_bits=series), Bytes)
    signer.public_keys(series)
    ringmill.Ring(8, 17, "cyclic").multiply(series, series).tolist()


def host_arguments_give_numpy_arrays(rows: Bytes, index: NDArray[np.int64], column: Column) -> None:
    shareds, ciphertexts = kem.encapsulate_batch(public, count=2)
    assert_type(shareds, Bytes)
    shareds[0].tobytes()
    assert_type(kem.decapsulate_batch(secret, ciphertexts), Bytes)
    assert_type(kem.keygen_batch(2), ringmill.KeyPairs[Bytes])
    assert_type(kem.keygen_batch(seeds=rows), ringmill.KeyPairs[Bytes])
    assert_type(signer.sign_batch(secret, messages), Bytes)
    assert_type(signer.sign_batch([secret, rows[0], b""], column, context=messages), Bytes)
    assert_type(signer.sign_batch(rows, (rows, index), coins=rows), Bytes)
    assert_type(signer.sign_batch(signer.secret_keys([secret]), rows, key_index=index), Bytes)
    assert_type(signer.verify_batch(rows, rows, rows, key_index=range(2)), Verdicts)
    assert_type(cipher.encrypt_batch(public, rows), Bytes)
    assert_type(cipher.decrypt_batch(secret, rows).data, Bytes)
    assert_type(cipher.decrypt_batch(secret, rows)[0], bytes | None)
    assert_type(hasher.digest_batch(rows, unused_bits=index), Bytes)
    assert_type(ring.multiply(index, [[1, 2, 3, 4]]), Residues)
    assert_type(ring.intt(ring.pointwise(ring.ntt(index), ring.ntt(index))), Residues)
    assert_type(ring.multiply_product_form(index, (index, index, [1, 0, 0, 0])), Residues)
    assert_type(swifft.add(swifft.compute_batch(rows), 1), Residues)
    assert_type(swifft.pack(swifft.compute(b"")), Bytes)


def verdicts_are_found_under_ok(rows: Bytes, on_gpu: DeviceArray) -> None:
    assert_type(signer.verify_batch(public, rows, messages).ok, Bools)
    assert_type(kem.encapsulate_batch(rows, errors="mask").ok, Bools)
    assert_type(kem.encapsulate_batch(rows, errors="mask").ciphertexts.ok, Bools)
    assert_type(kem.encapsulate_batch(rows).ok, None)
    assert_type(kem.decapsulate_batch(secret, rows, errors="mask").ok, Bools)
    assert_type(ring.try_inverse(rows).ok, Bools)
    cipher.decrypt_batch(secret, rows).ok.tolist()
    signer.verify_batch(public, on_gpu, messages).ok.to_numpy()
    kem.encapsulate_batch(on_gpu, errors="mask").ok.to_numpy()
    kem.decapsulate_batch(secret, on_gpu, errors="mask").ok.to_numpy()
    kem.decapsulate_batch(secret, rows, errors="mask", out=rows).ok.tolist()


def gpu_arguments_do_not(rows: Bytes, on_gpu: DeviceArray, tensor: Tensor, untyped: Any) -> None:
    assert_type(signer.sign_batch(secret, on_gpu), DeviceArray)
    assert_type(signer.sign_batch(tensor, messages), DeviceArray)
    assert_type(signer.sign_batch(secret, (rows, tensor)), DeviceArray)
    assert_type(signer.sign_batch(rows, rows, key_index=tensor), DeviceArray)
    assert_type(signer.sign_batch(secret, rows, context=on_gpu), DeviceArray)
    assert_type(signer.verify_batch(rows, on_gpu, tensor), DeviceArray)
    assert_type(signer.verify_batch(public, rows, untyped), Any)
    assert_type(kem.encapsulate_batch(tensor).shareds, DeviceArray)
    assert_type(kem.keygen_batch(seeds=on_gpu), ringmill.KeyPairs[DeviceArray])
    assert_type(cipher.decrypt_batch(secret, on_gpu).data, DeviceArray)
    assert_type(hasher.digest_batch(untyped), Any)
    assert_type(ring.multiply(rows, tensor), DeviceArray)
    assert_type(ring.multiply_product_form(rows, (on_gpu, tensor, rows)), DeviceArray)
    assert_type(ring.try_inverse(tensor).values, DeviceArray)
    assert_type(swifft.add(on_gpu, 1), DeviceArray)


def out_gives_its_own_type(rows: Bytes, on_gpu: DeviceArray, tensor: Tensor, untyped: Any) -> None:
    assert_type(signer.sign_batch(secret, messages, out=tensor), Tensor)
    assert_type(signer.sign_batch(secret, messages, out=on_gpu), DeviceArray)
    assert_type(signer.sign_batch(secret, messages, out=untyped), Any)
    assert_type(signer.sign_batch(secret, on_gpu, out=rows), Bytes)
    assert_type(kem.encapsulate_batch(rows, out=(tensor, tensor)).shareds, Tensor)
    assert_type(kem.encapsulate_batch(rows, out=kem.encapsulate_batch(rows)).shareds, Bytes)
    assert_type(cipher.decrypt_batch(secret, rows, out=tensor).data, Tensor)
    earlier = cipher.decrypt_batch(secret, rows)
    assert_type(cipher.decrypt_batch(secret, rows, out=earlier).data, Bytes)
    assert_type(ring.try_inverse(rows, out=ring.try_inverse(rows)).values, Residues)
    assert_type(ring.ntt(rows, out=tensor), Tensor)


def results_can_be_named(rows: Bytes) -> tuple[ringmill.Encapsulations, ringmill.Plaintexts]:
    return kem.encapsulate_batch(rows), cipher.decrypt_batch(secret, rows)


def keys_files_and_buffers(file: io.BufferedReader, mapped: mmap.mmap) -> None:
    key = ringmill.load_key(file.read())
    assert_type(key, PublicKey | SecretKey | age.Recipient | age.Identity)
    assert isinstance(key, SecretKey)
    assert_type(signer.sign(key, mapped), bytes)
    assert_type(cipher.from_libntru(b""), PublicKey)
    assert_type(cipher.from_libntru(b"", b""), SecretKey)
    age.encrypt(file, io.BytesIO(), [public, age.Identity.generate().public_key()])
    hashlib.file_digest(file, hasher.new)
    ringmill.to_arrow(cipher.decrypt_batch(secret, messages))


def wrong_calls(rows: Bytes, on_gpu: DeviceArray, file: io.BytesIO) -> None:
    signer.sign_batch(public, 5)  # type: ignore
    signer.sign_batch(secret, 5)  # type: ignore
    signer.sign_batch(public, messages)  # type: ignore
    signer.sign_batch([public], messages)  # type: ignore
    signer.sign_batch(signer.keygen(), messages)  # type: ignore
    signer.sign_batch(secret, b"one message")  # type: ignore
    signer.sign_batch(secret, ["text"])  # type: ignore
    signer.sign_batch(rows, messages, key_index="0")  # type: ignore
    signer.sign_batch(secret, messages, out=[0])  # type: ignore
    signer.sign(public, b"")  # type: ignore
    signer.sign(secret, "text")  # type: ignore
    signer.sign(secret, b"", context="text")  # type: ignore
    signer.sign(ringmill.load_key(b""), b"")  # type: ignore
    signer.verify(secret, b"", b"")  # type: ignore
    signer.verify_batch(signer.secret_keys(rows), rows, rows, key_index=[0])  # type: ignore
    signer.public_keys([secret])  # type: ignore
    signer.sign_batch(secret, on_gpu)[0, 1]  # type: ignore
    kem.decapsulate_batch(public, rows)  # type: ignore
    kem.encapsulate_batch(public, 2, errors="ignore")  # type: ignore
    kem.encapsulate_batch(public, 2, out=rows)  # type: ignore
    kem.decapsulate_batch(secret, rows).ok.all()  # type: ignore
    hasher.digest("text")  # type: ignore
    ring.multiply("1234", rows)  # type: ignore
    ring.multiply([0.5, 0, 0, 0], rows)  # type: ignore
    age.encrypt(file, file, secret)  # type: ignore
    age.decrypt(file, file, [public])  # type: ignore
    age.encrypt(file, io.StringIO(), public)  # type: ignore
    age.encrypt("notes.txt", file, public)  # type: ignore
    ringmill.to_arrow(messages)  # type: ignore
    ringmill.load_key(5)  # type: ignore
    on_gpu.tolist()  # type: ignore


def age_keys(recipient: age.Recipient, identity: age.Identity) -> None:
    kem, hpke = ringmill.Kem("X-Wing"), ringmill.Hpke()
    assert_type(kem.decapsulate(identity, kem.encapsulate(recipient).ciphertext), bytes)
    kem.decapsulate_batch([identity], kem.encapsulate_batch(recipient, 1).ciphertexts)
    assert_type(hpke.open(identity, hpke.seal(recipient, b"")), bytes)
    hpke.open_batch(identity, hpke.seal_batch([recipient], [b""]))
    hpke.open_batch(hpke.secret_keys([identity]), [b""], key_index=[0])
    hpke.seal_batch(hpke.public_keys([recipient]), [b""], key_index=[0])
    assert_type(age.Recipient.from_key(hpke.public_key(recipient)), age.Recipient)
    assert_type(age.Identity.from_key(hpke.secret_key(identity)), age.Identity)
    hpke.seal(identity, b"")  # type: ignore[arg-type]
    hpke.open(recipient, b"")  # type: ignore[arg-type]
