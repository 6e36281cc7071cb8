"""Key encapsulation.

The `@overload` signatures before a batch method are only for type checkers, and _batch/types.py
explains them. _batch/__init__.py describes the steps of a batch call.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence, Sized
from functools import cache
from typing import (
    TYPE_CHECKING,
    Any,
    Generic,
    Literal,
    NamedTuple,
    NoReturn,
    TypeVar,
    cast,
    overload,
)

from ringmill import _batch
from ringmill._batch.items import read_buffer
from ringmill._checks import checked_bool, checked_int
from ringmill._errors import InputError, refuse_truth
from ringmill._keys import _Keys
from ringmill._native import (
    OutputRows,
    check_counts,
    gpu_of,
    output,
    read_batch,
)
from ringmill._schemes.scheme import Scheme, output_pair
from ringmill._schemes.single_use import SingleUseGuard, is_list, refuse_raw

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from ringmill._batch.arrays import Array
    from ringmill._batch.types import (
        BatchLike,
        BatchT,
        BufferLike,
        ByteArray,
        BytesLike,
        DLPackArray,
        HostBatch,
        HostIntegers,
        IntegersLike,
        IntegersT,
        OkT_co,
        OutT,
        RowsT_co,
    )
    from ringmill._keys import (
        HostPublicKeys,
        HostSecretKeys,
        ListedSecretKey,
        OnePublicKey,
        OneSecretKey,
        PublicKeysLike,
        PublicKeysT,
        SecretKeysLike,
        SecretKeysT,
        SecretKeyTable,
    )
    from ringmill._masked import MaskedRows
else:
    RowsT_co, OkT_co = TypeVar("RowsT_co", covariant=True), TypeVar("OkT_co", covariant=True)


class Encapsulation(NamedTuple):
    """A named tuple of the `shared` secret to keep and the `ciphertext` to send."""

    shared: bytes
    ciphertext: bytes

    def __repr__(self) -> str:
        return f"<Encapsulation with a ciphertext of {len(self.ciphertext)} bytes>"


class Encapsulations(NamedTuple, Generic[RowsT_co, OkT_co]):
    """A named tuple of `shareds` and `ciphertexts`, two uint8 arrays with a row for each item.

    `bool()` of it raises, so that `if result:` cannot hide a failed item.
    """

    shareds: RowsT_co
    ciphertexts: RowsT_co

    @property
    def ok(self) -> OkT_co:
        """With errors="mask", a bool array that is False for each failed item. Otherwise None."""
        return cast(OkT_co, getattr(self.shareds, "ok", None))

    def all(self) -> bool:
        """Whether every item succeeded. Without errors="mask" it did, or the call raised."""
        return not isinstance(self.shareds, _batch.results.Masked) or self.shareds.all()

    def __bool__(self) -> NoReturn:
        refuse_truth(".all() or .ok")

    def __repr__(self) -> str:
        return f"<Encapsulations of {len(cast(Sized, self.ciphertexts))} items>"


def _masks_errors(errors: object) -> bool:
    if not isinstance(errors, str) or errors not in ("raise", "mask"):
        raise InputError(f"errors: got {errors!r}, expected 'raise' or 'mask'")
    return errors == "mask"


def _result(rows: OutputRows, ok: OutputRows | None) -> Any:
    """The array of the rows, which carries the verdicts `ok` if there are any."""
    if ok is None and not (rows.is_given and isinstance(rows.array, _batch.results.Masked)):
        return rows.array
    return _masked()(rows.array, None if ok is None else ok.array)


@cache
def _masked() -> Callable[[Any, Array | None], Any]:
    from ringmill._masked import masked  # it needs NumPy, which the call has imported by now

    return masked


class Kem(Scheme):
    """Key encapsulation, which agrees on a 32-byte secret with a key's holder: `Kem("ML-KEM-768")`.

    Args:
        name: The name of a KEM in `algorithms()`.
        device: "cpu", "cuda", "cuda:N" or "auto". "auto" chooses for each call, by the batch's size
            and where its data lies. A named device never falls back to another.
        threads: The CPU threads to use. The default is one for each core that the process may use.
        simd: Caps the CPU's vector instructions at "portable", "neon", "avx2" or "avx512".
        chunk: Caps the items that are worked on at a time.

    Raises:
        InputError: The name is unknown, or an option is not valid.
        DeviceError: The named device is not available.
    """

    _kind = "kem"

    def encapsulate(
        self,
        public_key: OnePublicKey,
        *,
        coins: BytesLike | None = None,
        raw: bool = False,
    ) -> Encapsulation:
        """Makes a new shared secret, and the ciphertext that carries it to the key's holder.

        Args:
            public_key: A key object, or its raw bytes.
            coins: `algorithm.coins_size` bytes in place of fresh randomness, for tests.
            raw: Gives BCNS's 128-byte key in place of its hash. Other KEMs refuse it.

        Raises:
            InputError: The key is malformed or of another algorithm.
        """
        return Encapsulation(
            *self._native.encapsulate(
                self._public_reader.one(public_key),
                self._shared_size(raw),
                None if coins is None else read_buffer("coins", coins),
            )
        )

    def decapsulate(
        self,
        secret_key: OneSecretKey,
        ciphertext: BufferLike,
        *,
        raw: bool = False,
        allow_reuse: bool = False,
    ) -> bytes:
        """Returns the shared secret that a ciphertext carries.

        An altered ciphertext is no error: it gives an unrelated secret.

        Args:
            secret_key: A key object, or its raw bytes.
            ciphertext: `algorithm.ciphertext_size` bytes.
            raw: Gives BCNS's 128-byte key in place of its hash. Other KEMs refuse it.
            allow_reuse: Lets a single-use key decapsulate again, or be given as raw bytes. That is
                unsafe, and only for study.

        Raises:
            InputError: The key is malformed, the ciphertext has a wrong size, or the algorithm is
                `single_use` and the key is used or raw.
        """
        key = self._secret_reader.one(secret_key)
        allow_reuse = allow_reuse is not False and checked_bool("allow_reuse", allow_reuse)
        if self.algorithm.single_use and not allow_reuse and not isinstance(secret_key, _Keys):
            refuse_raw("secret_key", self.algorithm)
        return self._native.decapsulate(
            key, self._shared_size(raw), read_buffer("ciphertext", ciphertext), allow_reuse
        )

    @overload
    def encapsulate_batch(
        self,
        public_keys: HostPublicKeys,
        count: int | None = None,
        *,
        key_index: HostIntegers | None = None,
        coins: HostBatch | None = None,
        errors: Literal["raise"] = "raise",
        raw: bool = False,
        out: None = None,
    ) -> Encapsulations[ByteArray, None]: ...
    @overload
    def encapsulate_batch(
        self,
        public_keys: HostPublicKeys,
        count: int | None = None,
        *,
        key_index: HostIntegers | None = None,
        coins: HostBatch | None = None,
        errors: Literal["mask"],
        raw: bool = False,
        out: None = None,
    ) -> Encapsulations[MaskedRows, NDArray[np.bool_]]: ...
    @overload
    def encapsulate_batch(
        self,
        public_keys: HostPublicKeys | PublicKeysT,
        count: int | None = None,
        *,
        key_index: HostIntegers | IntegersT | None = None,
        coins: HostBatch | BatchT | None = None,
        errors: Literal["raise", "mask"] = "raise",
        raw: bool = False,
        out: tuple[OutT, OutT] | None = None,
    ) -> Encapsulations[OutT, Any]: ...
    def encapsulate_batch(
        self,
        public_keys: PublicKeysLike,
        count: int | None = None,
        *,
        key_index: IntegersLike | None = None,
        coins: BatchLike | None = None,
        errors: Literal["raise", "mask"] = "raise",
        raw: bool = False,
        out: tuple[DLPackArray, DLPackArray] | None = None,
    ) -> Encapsulations[DLPackArray, DLPackArray | None]:
        """Encapsulates once to each key, or `count` times to one key.

        Args:
            public_keys: One key for all items, a batch with a key for each, or a key table.
            count: The number of items. It is needed only if no other argument tells it.
            key_index: With a key table, the index of each item's key in it.
            coins: A batch of `algorithm.coins_size` bytes in place of fresh randomness, for tests.
            errors: With "raise", an item of a wrong size or with a malformed key raises InputError.
                With "mask" it gets a random shared secret, and False in the result's `.ok`.
            raw: Gives BCNS's 128-byte key in place of its hash. Other KEMs refuse it.
            out: A pair of arrays to write to, such as an earlier result.

        Returns:
            The shared secrets and the ciphertexts. They are on a GPU if an argument is.
        """
        sizes, mask_errors = self.algorithm, _masks_errors(errors)
        table, key_rows = self._public_reader.batch(public_keys, key_index, verdicts=mask_errors)
        coin_rows = (
            None
            if coins is None
            else read_batch("coins", coins, sizes.coins_size, verdicts=mask_errors)
        )
        if count is not None:
            count = checked_int("count", count)
        elif key_rows is not None and key_rows.count is not None:
            count = key_rows.count
        elif coin_rows is not None:
            count = coin_rows.count or 0
        else:
            raise InputError("count: one public key needs count=, the number of items to make")
        check_counts(count, "items", key_rows, coin_rows)

        given = output_pair(out, "shared secrets and ciphertexts")
        gpu = gpu_of(key_rows, coin_rows)
        shareds = output("out[0]", given[0], (count, self._shared_size(raw)), "u1", gpu)
        shape = count, sizes.ciphertext_size
        ciphertexts = output("out[1]", given[1], shape, "u1", gpu, is_public=True)
        ok = (
            output("ok", None, (count,), "b1", shareds.gpu, is_public=True) if mask_errors else None
        )
        self._native.encapsulate_batch(table, count, key_rows, shareds, ciphertexts, ok, coin_rows)
        return Encapsulations(_result(shareds, ok), _result(ciphertexts, ok))

    @overload
    def decapsulate_batch(
        self,
        secret_keys: HostSecretKeys,
        ciphertexts: HostBatch,
        *,
        key_index: HostIntegers | None = None,
        errors: Literal["raise"] = "raise",
        raw: bool = False,
        allow_reuse: bool = False,
        out: None = None,
    ) -> ByteArray: ...
    @overload
    def decapsulate_batch(
        self,
        secret_keys: HostSecretKeys,
        ciphertexts: HostBatch,
        *,
        key_index: HostIntegers | None = None,
        errors: Literal["mask"],
        raw: bool = False,
        allow_reuse: bool = False,
        out: None = None,
    ) -> MaskedRows: ...
    @overload
    def decapsulate_batch(
        self,
        secret_keys: HostSecretKeys | SecretKeysT,
        ciphertexts: HostBatch | BatchT,
        *,
        key_index: HostIntegers | IntegersT | None = None,
        errors: Literal["raise"] = "raise",
        raw: bool = False,
        allow_reuse: bool = False,
        out: OutT | None = None,
    ) -> OutT: ...
    @overload
    def decapsulate_batch(
        self,
        secret_keys: HostSecretKeys | SecretKeysT,
        ciphertexts: HostBatch | BatchT,
        *,
        key_index: HostIntegers | IntegersT | None = None,
        errors: Literal["mask"],
        raw: bool = False,
        allow_reuse: bool = False,
        out: DLPackArray | None = None,
    ) -> Any: ...
    def decapsulate_batch(
        self,
        secret_keys: SecretKeysLike,
        ciphertexts: BatchLike,
        *,
        key_index: IntegersLike | None = None,
        errors: Literal["raise", "mask"] = "raise",
        raw: bool = False,
        allow_reuse: bool = False,
        out: DLPackArray | None = None,
    ) -> DLPackArray:
        """Decapsulates each ciphertext. An altered one is no error: it gives an unrelated secret.

        Args:
            secret_keys: One key for all items, a batch with a key for each, or a key table.
                Single-use keys must be key objects or a table, and each serves one item.
            ciphertexts: A batch of `algorithm.ciphertext_size` bytes each.
            key_index: With a key table, the index of each item's key in it.
            errors: With "raise", an item of a wrong size or with a malformed key raises InputError.
                With "mask" it gets a random shared secret, and False in the result's `.ok`.
            raw: Gives BCNS's 128-byte key in place of its hash. Other KEMs refuse it.
            allow_reuse: Lets a single-use key decapsulate again, or be given as raw bytes. That is
                unsafe, and only for study.
            out: An array to write the result to, and to return.

        Returns:
            The shared secrets, as a (count, 32) uint8 array. It is on a GPU if an argument is.
        """
        sizes, mask_errors = self.algorithm, _masks_errors(errors)
        rows = read_batch("ciphertexts", ciphertexts, sizes.ciphertext_size, verdicts=mask_errors)
        count = rows.count or 0
        allow_reuse = allow_reuse is not False and checked_bool("allow_reuse", allow_reuse)
        guard = SingleUseGuard(self, mask_errors, allow_reuse) if sizes.single_use else None
        try:
            if guard:
                secret_keys = guard.claim_keys(secret_keys)
            table, key_rows = self._secret_reader.batch(secret_keys, key_index, mask_errors)
            check_counts(count, "ciphertexts", key_rows)

            shape, gpu = (count, self._shared_size(raw)), gpu_of(rows, key_rows)
            shareds = output("out", out, shape, "u1", gpu)
            ok = (
                output("ok", None, (count,), "b1", shareds.gpu, is_public=True)
                if mask_errors
                else None
            )
            if guard:
                is_claimed = type(secret_keys) is list and key_index is None
                key_rows = guard.claim_table(None if is_claimed else table, key_rows, shareds)
            self._native.decapsulate_batch(table, count, key_rows, shareds, ok, rows)
        except BaseException:
            if guard:
                guard.undo()
            raise
        result: DLPackArray = _result(shareds, ok)
        return result

    def secret_keys(self, rows: Sequence[ListedSecretKey] | BatchLike) -> SecretKeyTable:
        """Makes a key table, for `key_index=`. Each key is checked and expanded only once.

        `rows` is a batch of raw keys or a list of key objects. A single-use key object counts as
        used afterwards, since its one use passes to the table. A malformed key raises InputError.
        """
        if not self.algorithm.single_use:
            return super().secret_keys(rows)
        guard, keys = SingleUseGuard(self), _batch.columns.read_column("secret_keys", rows)
        try:
            return super().secret_keys(
                guard.claim_list(keys, may_be_raw=True) if is_list(keys) else keys
            )
        except BaseException:
            guard.undo()
            raise

    def _shared_size(self, raw: bool) -> int:
        if raw is False or not checked_bool("raw", raw):
            return self.algorithm.shared_secret_size
        if not self.algorithm.raw_secret_size:
            raise InputError(f"raw: {self.name} has no raw key; only bcns has one")
        return self.algorithm.raw_secret_size
