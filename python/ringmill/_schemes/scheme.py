"""What Kem, Signer and Cipher share: making keys, importing them, and reading key arguments."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing, suppress
from functools import partial
from typing import TYPE_CHECKING, Any, overload

from ringmill import _batch, _native
from ringmill._batch.items import byte_array, is_one_item, read_bytes
from ringmill._checks import checked_bool, checked_int
from ringmill._errors import InputError, wrong_type
from ringmill._keys import (
    KeyPair,
    KeyPairs,
    PublicKey,
    PublicKeyTable,
    SecretKey,
    SecretKeyTable,
    _Key,
    _Keys,
    _Table,
)
from ringmill._registry import Algorithm
from ringmill._schemes.base import AlgorithmBase

if TYPE_CHECKING:
    from ringmill._batch.rows import Rows
    from ringmill._batch.types import (
        BatchLike,
        BatchT,
        BufferLike,
        ByteArray,
        BytesLike,
        DLPackArray,
        HostBatch,
        IntegersLike,
        OutT,
    )


def _key_name(secret: bool) -> str:
    return "secret_key" if secret else "public_key"


def _key_bytes(name: str, key: Any, algorithm: Algorithm, verdicts: bool = False) -> bytes:
    """The bytes of a key in a list. With `verdicts`, a bad key gives b"", which fails its item."""
    # A cipher's raw key names its parameter set, so the native code checks that. Others do not.
    if algorithm.kind != "cipher" and isinstance(key, _Key) and key.algorithm != algorithm.name:
        if verdicts:
            return b""
        raise InputError(
            f"{name}: got a key for {key.algorithm}, expected one for {algorithm.name}"
        )
    try:
        return key.to_bytes() if isinstance(key, _Key) else read_bytes(name, key)
    except InputError as error:
        if verdicts:
            return b""
        if isinstance(key, _Key):
            raise InputError(f"{name}: it has been closed") from error
        raise


class Scheme(AlgorithmBase):
    """An algorithm that has keys: the base of Kem, Signer and Cipher."""

    def keygen(self, *, seed: BytesLike | None = None) -> KeyPair:
        """Generates a key pair.

        Args:
            seed: `algorithm.seed_size` bytes that determine the pair. By default the operating
                system gives them.
        """
        public, secret = self._native.keygen(None if seed is None else read_bytes("seed", seed))
        name = self.algorithm.name
        public_key, secret_key = PublicKey(name, public), SecretKey(name, secret)
        secret_key._public = public_key
        return KeyPair(public_key, secret_key)

    @overload
    def keygen_batch(
        self,
        count: int | None = None,
        *,
        seeds: HostBatch | None = None,
        expanded: bool = False,
        out: None = None,
    ) -> KeyPairs[ByteArray]: ...
    @overload
    def keygen_batch(
        self,
        count: int | None = None,
        *,
        seeds: HostBatch | BatchT | None = None,
        expanded: bool = False,
        out: tuple[OutT, OutT] | None = None,
    ) -> KeyPairs[OutT]: ...
    def keygen_batch(
        self,
        count: int | None = None,
        *,
        seeds: BatchLike | None = None,
        expanded: bool = False,
        out: tuple[DLPackArray, DLPackArray] | None = None,
    ) -> KeyPairs[DLPackArray]:
        """Generates many key pairs, as raw bytes.

        Args:
            count: How many. It may be left out if there are `seeds`.
            seeds: A batch of `algorithm.seed_size` bytes for each pair.
            expanded: Gives ML-KEM's and ML-DSA's secret keys in their FIPS encoding, not as seeds.
            out: A pair of arrays to write the results to, and to return.

        Returns:
            The public keys and the secret keys, as two (count, size) uint8 arrays. They are on a
                GPU if the seeds are.
        """
        seed_rows = (
            None
            if seeds is None
            else _batch.read.read_batch("seeds", seeds, self.algorithm.seed_size)
        )
        count = checked_int("count", seed_rows.count if count is None and seed_rows else count)
        _batch.run.check_counts(count, "key pairs", seed_rows)
        given = _batch.results.output_pair(out, "public keys and secret keys")
        gpu = _batch.run.gpu_of(seed_rows)
        expanded_size = (
            self.algorithm.expanded_key_size if checked_bool("expanded", expanded) else 0
        )
        sizes = self.algorithm.public_key_size, expanded_size or self.algorithm.secret_key_size
        (publics, public_rows), (secrets, secret_rows) = (
            _batch.results.output(
                f"out[{i}]", given[i], (count, sizes[i]), "uint8", gpu, is_public=i == 0
            )
            for i in range(2)
        )
        _batch.run.run_batch(self._native.keygen_batch, count, public_rows, secret_rows, seed_rows)
        return KeyPairs(publics, secrets)

    def public_key(self, raw: BytesLike) -> PublicKey:
        """Makes a key object of the bytes `raw`. A malformed key raises InputError."""
        return PublicKey(self.name, self._import_key(False, raw))

    def secret_key(self, raw: BytesLike) -> SecretKey:
        """Makes a key object of the bytes `raw`. A malformed key raises InputError."""
        return SecretKey(self.name, self._import_key(True, raw))

    def public_keys(self, rows: Sequence[PublicKey | BufferLike] | BatchLike) -> PublicKeyTable:
        """Makes a key table, for `key_index=`. Each key is checked and expanded only once.

        `rows` is a batch of raw keys or a list of key objects. A malformed key raises InputError.
        """
        return PublicKeyTable(self.name, self._import_keys(False, rows))

    def secret_keys(self, rows: Sequence[SecretKey | BufferLike] | BatchLike) -> SecretKeyTable:
        """Makes a key table, for `key_index=`. Each key is checked and expanded only once.

        `rows` is a batch of raw keys or a list of key objects. A malformed key raises InputError.
        """
        return SecretKeyTable(self.name, self._import_keys(True, rows))

    def _import_key(self, secret: bool, raw: Any) -> _native.Keys:
        return self._native.import_key(secret, read_bytes(_key_name(secret), raw))

    def _key_rows(self, secret: bool, keys: object, verdicts: bool = False) -> Rows:
        size = max(self.algorithm.secret_key_size, self.algorithm.expanded_key_size)
        size = size if secret else self.algorithm.public_key_size
        to_bytes = partial(_key_bytes, algorithm=self.algorithm, verdicts=verdicts)
        return _batch.read.read_batch(
            _key_name(secret) + "s", keys, size, verdicts=verdicts, to_bytes=to_bytes
        )

    def _import_keys(self, secret: bool, keys: object) -> _native.Keys:
        rows = self._key_rows(secret, keys)
        if rows.gpu is not None:  # the C ABI imports keys from host memory only
            if not _batch.arrays.is_array(keys):
                raise InputError(f"{rows.name}: a table from a device needs one 2-D array")
            copy = _batch.arrays.View.of(rows.name, keys).to_numpy()
            rows = _batch.rows.ArrayRows(rows.name, _batch.arrays.View.of(rows.name, copy))
        with closing(rows.window(0, rows.count or 0)) as window:
            return self._native.import_keys(secret, window.batch)

    def _one_key(self, secret: bool, key: Any) -> _native.Keys:
        """The native key of a single call's key argument."""
        if isinstance(key, _Key):
            return key._handle
        if not isinstance(key, bytes | bytearray) and not _batch.arrays.is_array(key):
            raise wrong_type(_key_name(secret), key, "a key object or its raw bytes")
        return self._import_key(secret, key)

    def _batch_keys(
        self, secret: bool, keys: Any, key_index: IntegersLike | None, *, verdicts: bool = False
    ) -> tuple[_native.Keys | None, Rows | None]:
        """Reads a batch call's key argument, as the C ABI's `ringmill_batch_keys` has it.

        The result is (key, None) for one key object, (table, indices) for a table, and (None, rows)
        for raw keys.
        """
        if key_index is None and isinstance(keys, _Key):
            return keys._handle, None
        name = _key_name(secret)
        is_one_raw_key = is_one_item(keys)
        if key_index is not None:
            if is_one_raw_key or isinstance(keys, _Key):
                raise InputError(f"key_index: it needs a key table, but {name}s is one key")
            table = keys._handle if isinstance(keys, _Keys) else self._import_keys(secret, keys)
            index = _batch.read.read_integers("key_index", key_index, verdicts=verdicts)
            is_array = _batch.arrays.is_array(keys) and not _batch.arrow_rows.is_arrow(keys)
            if index.gpu is None and is_array:
                index.gpu = _batch.arrays.View.of(
                    name, keys
                ).gpu  # so that the result goes where the keys are
            return table, index
        if isinstance(keys, _Table):
            raise InputError(f"{name}s: a key table needs key_index=")
        if is_one_raw_key:
            return None, _batch.rows.SharedRow(
                name,
                byte_array(name, keys if _batch.arrays.is_array(keys) else memoryview(keys), 1),
            )
        keys = _batch.columns.read_column(f"{name}s", keys)
        rows = self._key_rows(secret, keys, verdicts)
        if _batch.arrow_rows.is_dictionary(keys) and (
            indexed := self._dictionary_as_table(secret, keys)
        ):
            indexed[1].name = rows.name
            return indexed
        return None, rows

    def _dictionary_as_table(self, secret: bool, column: Any) -> tuple[_native.Keys, Rows] | None:
        """A table and indices for an Arrow dictionary column, so that each key is expanded once.

        Returns None if a key serves under four items on average, or if one is malformed. Then the
        column is read as raw keys, and only the items of a bad key fail.
        """
        if found := _batch.arrow_rows.read_dictionary(column, len(column) // 4):
            with suppress(InputError):
                return self._import_keys(secret, found[0]), _batch.read.read_integers(
                    "key_index", found[1]
                )
        return None
