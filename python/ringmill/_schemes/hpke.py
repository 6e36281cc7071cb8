"""Hybrid public-key encryption of records (RFC 9180).

The `@overload` signatures before a batch method are only for type checkers, and _batch/types.py
explains them. _batch/__init__.py describes the steps of a batch call.
"""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any, overload

from ringmill import _batch
from ringmill._batch.items import is_one_item, read_buffer
from ringmill._checks import checked_name
from ringmill._errors import InputError, wrong_type
from ringmill._native import Rows, check_counts, gpu_of, output, read_batch, read_shared
from ringmill._schemes.scheme import Scheme

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from ringmill._batch.records import OpenedRecords, SealedRecords
    from ringmill._batch.types import (
        BatchLike,
        BatchT,
        BatchT2,
        BatchT3,
        BatchT4,
        BufferLike,
        BytesLike,
        DLPackArray,
        HostBatch,
        HostIntegers,
        IntegersLike,
        IntegersT,
        OutT,
    )
    from ringmill._keys import (
        HostPublicKeys,
        HostSecretKeys,
        OnePublicKey,
        OneSecretKey,
        PublicKeysLike,
        PublicKeysT,
        SecretKeysLike,
        SecretKeysT,
    )

# Their identifiers in RFC 9180.
KDFS = {"HKDF-SHA256": 1, "HKDF-SHA384": 2, "HKDF-SHA512": 3}
AEADS = {"ChaCha20-Poly1305": 3, "AES-128-GCM": 1, "AES-256-GCM": 2}

_TYPICAL_RECORD_SIZE, _TYPICAL_LABEL_SIZE = 256, 16


def _known_name(argument: str, name: str, known: dict[str, int]) -> str:
    """The name as `known` spells it. As for algorithms, letter case, - and _ are ignored."""

    def letters(text: str) -> str:
        return text.lower().replace("-", "").replace("_", "")

    wanted = letters(checked_name(argument, name))
    for each in known:
        if letters(each) == wanted:
            return each
    raise InputError(f"{argument}: got {name[:64]!r}, expected one of {', '.join(known)}")


def _refuse_text(name: str, value: Any) -> None:
    """Raises for a str, or a list of nothing else. Opening would only give None for each item."""
    is_list = isinstance(value, (list, tuple)) or (
        hasattr(value, "__array_struct__") and value.ndim == 1 and value.dtype.kind == "O"
    )
    if isinstance(value, str):
        raise wrong_type(name, value, "bytes")
    if is_list and len(value) and all(isinstance(item, str) for item in value):
        raise wrong_type(f"{name}[0]", value[0], "bytes")


def _shared_or_each(name: str, value: Any, count: int, *, verdicts: bool) -> Rows | None:
    """Reads `info` or `aad`, which is one string of bytes for all items, or a batch."""
    if type(value) is bytes and not value:
        return None
    if not is_one_item(value):
        _refuse_text(name, value)
        return read_batch(name, value, _TYPICAL_LABEL_SIZE, verdicts=verdicts)
    if count > 1 and hasattr(value, "dtype") and value.shape[0] == count:
        raise InputError(
            f"{name}: got a 1-D array of {value.dtype} with an entry for each item; give a batch "
            "of bytes for ids, such as their digits, or one bytes object for all items"
        )
    return read_shared(name, value)


class Hpke(Scheme):
    """Encrypts records of any size to a public key, by HPKE's single-shot base mode: `Hpke()`.

    Its keys are the KEM's. For X-Wing, age's hybrid keys serve too.

    Args:
        kem: "X-Wing", "ML-KEM-512", "ML-KEM-768" or "ML-KEM-1024".
        kdf: "HKDF-SHA256", "HKDF-SHA384" or "HKDF-SHA512".
        aead: "ChaCha20-Poly1305", "AES-128-GCM" or "AES-256-GCM".
        device: "cpu", "cuda", "cuda:N" or "auto". "auto" chooses for each call, by the batch's size
            and where its data lies. A named device never falls back to another.
        threads: The CPU threads to use. The default is one for each core that the process may use.
        simd: Caps the CPU's vector instructions at "portable", "neon", "avx2" or "avx512".
        chunk: Caps the items that are worked on at a time.

    Attributes:
        kdf, aead: Their names. `name` and `algorithm` are the KEM's.
        overhead: The bytes that sealing adds to a record.

    Raises:
        InputError: A name is unknown, or an option is not valid.
        DeviceError: The named device is not available.
    """

    _kind = "kem"

    def __init__(
        self,
        kem: str = "X-Wing",
        kdf: str = "HKDF-SHA256",
        aead: str = "ChaCha20-Poly1305",
        device: str = "auto",
        *,
        threads: int | None = None,
        simd: str | None = None,
        chunk: int | None = None,
    ) -> None:
        self.kdf, self.aead = _known_name("kdf", kdf, KDFS), _known_name("aead", aead, AEADS)
        super().__init__(checked_name("kem", kem), device, threads=threads, simd=simd, chunk=chunk)
        self._suite = KDFS[self.kdf], AEADS[self.aead]
        self.overhead = self._native.hpke_overhead()

    def __repr__(self) -> str:
        return f"Hpke({self.name!r}, kdf={self.kdf!r}, aead={self.aead!r}, device={self.device!r})"

    def __reduce__(self) -> tuple[object, ...]:
        return partial(type(self), self.name, self.kdf, self.aead, **self._options), ()

    def seal(
        self,
        public_key: OnePublicKey,
        record: BufferLike,
        *,
        info: BytesLike = b"",
        aad: BytesLike = b"",
        coins: BytesLike | None = None,
    ) -> bytes:
        """Encrypts a record. Returns enc || ciphertext || tag, which is `overhead` bytes longer.

        Args:
            public_key: A key object, or its raw bytes.
            record: Up to 2**36 - 32 bytes.
            info: Up to 16 MiB that name the application, such as a table. It is not in the result,
                and `open` must be given the same.
            aad: Likewise, for what belongs to this one record, such as its row's id.
            coins: `algorithm.coins_size` bytes in place of the KEM's fresh randomness, for tests.
                Two records that are sealed with the same coins reveal each other.

        Raises:
            InputError: The key is malformed or of another algorithm, or an argument is too long.
        """
        return self._native.seal(
            self._suite,
            self._public_reader.one(public_key),
            read_buffer("record", record),
            read_buffer("info", info),
            read_buffer("aad", aad),
            None if coins is None else read_buffer("coins", coins),
        )

    def open(
        self,
        secret_key: OneSecretKey,
        sealed: BufferLike,
        *,
        info: BytesLike = b"",
        aad: BytesLike = b"",
    ) -> bytes:
        """Returns the record in a sealed message.

        Args:
            secret_key: A key object, or its raw bytes.
            sealed: What `seal` returned.
            info, aad: As they were given to `seal`.

        Raises:
            DecryptionError: The message was altered, or is for another key, suite, info or aad.
            InputError: The key is malformed or of another algorithm.
        """
        return self._native.open(
            self._suite,
            self._secret_reader.one(secret_key),
            read_buffer("sealed", sealed),
            read_buffer("info", info),
            read_buffer("aad", aad),
        )

    @overload
    def seal_batch(
        self,
        public_keys: HostPublicKeys,
        records: HostBatch,
        *,
        info: BytesLike | HostBatch = b"",
        aad: BytesLike | HostBatch = b"",
        key_index: HostIntegers | None = None,
        coins: HostBatch | None = None,
        out: None = None,
    ) -> SealedRecords[NDArray[Any]]: ...
    @overload
    def seal_batch(
        self,
        public_keys: HostPublicKeys | PublicKeysT,
        records: HostBatch | BatchT,
        *,
        info: BytesLike | HostBatch | BatchT2 = b"",
        aad: BytesLike | HostBatch | BatchT3 = b"",
        key_index: HostIntegers | IntegersT | None = None,
        coins: HostBatch | BatchT4 | None = None,
        out: SealedRecords[OutT] | OutT | None = None,
    ) -> SealedRecords[OutT]: ...
    def seal_batch(
        self,
        public_keys: PublicKeysLike,
        records: BatchLike,
        *,
        info: BytesLike | BatchLike = b"",
        aad: BytesLike | BatchLike = b"",
        key_index: IntegersLike | None = None,
        coins: BatchLike | None = None,
        out: SealedRecords[DLPackArray] | DLPackArray | None = None,
    ) -> SealedRecords[DLPackArray]:
        """Encrypts each record, under an encapsulation of its own.

        Args:
            public_keys: One key for all items, a batch with a key for each, or a key table.
            records: A batch of records, of any sizes.
            info, aad: As for `seal`. Each is one string of bytes for all items, or a batch.
            key_index: With a key table, the index of each item's key in it.
            coins: A batch with each record's coins, as for `seal`.
            out: An earlier result of as many items to reuse, or a 1-D uint8 array for the result's
                `data`. It may have more room than is needed.

        Returns:
            The sealed messages. Their arrays are on a GPU if an argument is.

        Raises:
            InputError: An item or its key is not valid. The message gives its index.
        """
        rows = read_batch("records", records, _TYPICAL_RECORD_SIZE)
        count = rows.count or 0
        table, key_rows = self._public_reader.batch(public_keys, key_index)
        info_rows = _shared_or_each("info", info, count, verdicts=False)
        aad_rows = _shared_or_each("aad", aad, count, verdicts=False)
        coin_rows = None if coins is None else read_batch("coins", coins, self.algorithm.coins_size)
        others = info_rows, aad_rows, coin_rows
        check_counts(count, "records", key_rows, *others)

        kind = _batch.records.SealedRecords
        gpu = gpu_of(rows, key_rows, *others)
        sealed = _batch.records.RecordsOutput(kind, out, rows, self.overhead, gpu)
        self._native.seal_batch(self._suite, table, count, key_rows, sealed.rows, rows, *others)
        return (
            kind(sealed.rows.array, sealed.offsets) if sealed.earlier is None else sealed.reused()
        )

    @overload
    def open_batch(
        self,
        secret_keys: HostSecretKeys,
        sealed: HostBatch,
        *,
        info: BytesLike | HostBatch = b"",
        aad: BytesLike | HostBatch = b"",
        key_index: HostIntegers | None = None,
        out: None = None,
    ) -> OpenedRecords[NDArray[Any]]: ...
    @overload
    def open_batch(
        self,
        secret_keys: HostSecretKeys | SecretKeysT,
        sealed: HostBatch | BatchT,
        *,
        info: BytesLike | HostBatch | BatchT2 = b"",
        aad: BytesLike | HostBatch | BatchT3 = b"",
        key_index: HostIntegers | IntegersT | None = None,
        out: OpenedRecords[OutT] | OutT | None = None,
    ) -> OpenedRecords[OutT]: ...
    def open_batch(
        self,
        secret_keys: SecretKeysLike,
        sealed: BatchLike,
        *,
        info: BytesLike | BatchLike = b"",
        aad: BytesLike | BatchLike = b"",
        key_index: IntegersLike | None = None,
        out: OpenedRecords[DLPackArray] | DLPackArray | None = None,
    ) -> OpenedRecords[DLPackArray]:
        """Opens each sealed message.

        An item gives None whatever is wrong with it, even its size or key.

        Args:
            secret_keys: One key for all items, a batch with a key for each, or a key table.
            sealed: A batch of sealed messages, such as the result of `seal_batch`.
            info, aad: As they were given to `seal_batch`.
            key_index: With a key table, the index of each item's key in it.
            out: An earlier result of as many items to reuse, or a 1-D uint8 array for the result's
                `data`. It may have more room than is needed.

        Returns:
            The records. Their arrays are on a GPU if an argument is.

        Raises:
            InputError: A whole argument is wrong, such as a malformed key that all items share.
        """
        _refuse_text("sealed", sealed)
        rows = read_batch("sealed", sealed, _TYPICAL_RECORD_SIZE + self.overhead, verdicts=True)
        count = rows.count or 0
        table, key_rows = self._secret_reader.batch(secret_keys, key_index, verdicts=True)
        info_rows = _shared_or_each("info", info, count, verdicts=True)
        aad_rows = _shared_or_each("aad", aad, count, verdicts=True)
        check_counts(count, "sealed messages", key_rows, info_rows, aad_rows)

        kind = _batch.records.OpenedRecords
        gpu = gpu_of(rows, key_rows, info_rows, aad_rows)
        opened = _batch.records.RecordsOutput(kind, out, rows, -self.overhead, gpu)
        given_ok = None if opened.earlier is None else opened.earlier.ok
        ok = output("out.ok", given_ok, (count,), "b1", opened.gpu, is_public=True)
        self._native.open_batch(
            self._suite, table, count, key_rows, opened.rows, ok, rows, info_rows, aad_rows
        )
        if opened.earlier is None:
            return kind(opened.rows.array, opened.offsets, ok.array)
        result: OpenedRecords[DLPackArray] = opened.reused()
        return result
