"""Keeps a batch from using a single-use key twice.

The C ABI marks keys as used, but one native call at a time. A batch may take several calls, and
with errors="mask" a used key must fail only its own item. So all of a batch's keys are marked
first, by python/binding/single_use.cpp.
"""

from collections.abc import Sequence
from typing import Any, NoReturn

from ringmill import _batch, _native
from ringmill._batch.items import read_buffer
from ringmill._errors import InputError
from ringmill._keys import SecretKey, _Keys
from ringmill._registry import Algorithm
from ringmill._schemes.base import AlgorithmBase


def is_list(keys: Any) -> bool:
    """Whether the keys come as a list or the like, whose items may be key objects."""
    import numpy as np

    if isinstance(keys, np.ndarray):
        return bool(keys.dtype == object and keys.ndim == 1)
    _batch.read.refuse_named_tuple("secret_keys", keys)
    if _batch.read.is_data_and_lengths("secret_keys", keys):
        return False
    return isinstance(keys, Sequence) and not isinstance(keys, bytes | bytearray | memoryview | str)


def refuse_raw(name: str, algorithm: Algorithm) -> NoReturn:
    """Raises for a single-use key that came as raw bytes, whose uses cannot be counted."""
    raise InputError(
        f"{name}: a {algorithm.name} key is safe for one use, and nothing can tell if raw bytes "
        "are used more than once; make them a key with secret_key() or a table with "
        "secret_keys(), and keep only that (allow_reuse=True takes raw keys, for study)"
    )


class SingleUseGuard:
    """Claims the keys of one call, which means marking them as used.

    A key that was used already raises. With `mask_errors` it fails its own item instead, and with
    `allow_reuse` it is accepted. If the call raises, it must `undo` the claims.
    """

    __slots__ = "_algorithm", "_allow_reuse", "_claims", "_masks_errors", "_scheme", "_shareds"

    def __init__(
        self, kem: AlgorithmBase, mask_errors: bool = False, allow_reuse: bool = False
    ) -> None:
        self._scheme, self._algorithm = kem._native, kem.algorithm
        self._masks_errors, self._allow_reuse = mask_errors, allow_reuse
        self._claims = _native.Claims()
        self._shareds: _native.OutputRows | None = None

    def undo(self) -> None:
        """Marks the keys as unused again, unless the caller may have seen their secrets."""
        if self._shareds is not None:
            if not self._shareds.is_given:  # our own array, which a traceback would keep alive
                self._shareds.zero()
            elif self._shareds.was_written:
                return
        self._claims.undo()

    def claim_keys(self, keys: Any) -> Any:
        """Refuses raw keys, and claims those of a list. Tables are left for `claim_table`."""
        if type(keys) is not list:
            if isinstance(keys, _Keys):
                return keys
            keys = _batch.columns.read_column("secret_keys", keys)
            if not is_list(keys):
                return keys if self._allow_reuse else refuse_raw("secret_keys", self._algorithm)
        return self.claim_list(keys, self._allow_reuse)

    def claim_list(self, keys: Any, may_be_raw: bool) -> list[Any]:
        """Claims the key objects of a list. Returns a copy, with None for each masked key."""
        kept = list(keys)
        used, others = self._claims.claim_list(self._scheme, kept, SecretKey)
        for i in others:
            if not may_be_raw and self._is_raw(kept[i]):
                refuse_raw(f"secret_keys[{i}]", self._algorithm)
        for i in () if self._allow_reuse else used:
            kept[i] = None if self._masks_errors else self._refuse(f"secret_keys[{i}]")
        return kept

    def claim_table(
        self, table: _native.Keys | None, index: _native.Rows | None, shareds: _native.OutputRows
    ) -> _native.Rows | None:
        """Claims the keys that `index` picks from a table, or else its one key.

        Returns a copy of the index, with -1 for each masked key. `shareds` is the call's output.
        """
        self._shareds, count = shareds, shareds.count or 0
        if table is None or count == 0:
            return index
        if index is None:
            if (self._claims.claim(table, 0) or count > 1) and not self._allow_reuse:
                self._refuse("secret_key")
            return None
        copy, used = self._claims.claim_indexed(table, index, shareds, not self._allow_reuse)
        if used is not None and not self._allow_reuse and not self._masks_errors:
            self._refuse(f"key_index[{used}]")
        return copy

    def _is_raw(self, key: Any) -> bool:
        """Whether an item that was not claimed would serve as a key. Other items fail later."""
        if isinstance(key, _Keys):
            return isinstance(key, SecretKey) and type(key) is not SecretKey
        try:
            return len(read_buffer("key", key)) == self._algorithm.secret_key_size
        except InputError:
            return False

    def _refuse(self, name: str) -> NoReturn:
        raise InputError(
            f"{name}: this would use a {self._algorithm.name} key more than once (after a fork, "
            "the parent's keys count as used), and chosen ciphertexts reveal a reused one; make a "
            "key for each exchange, or use ML-KEM (allow_reuse overrides this, for study)"
        )
