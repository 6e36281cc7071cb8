"""Keeps a batch from using a single-use key twice.

The C ABI marks keys as used, but one native call at a time. A batch may take several calls, and
with errors="mask" a used key must fail only its own item. So Python marks all of a batch's keys
first.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NoReturn, Self

from ringmill import _batch, _native
from ringmill._batch.items import read_bytes
from ringmill._errors import DeviceError, InputError
from ringmill._keys import SecretKey, _Keys
from ringmill._registry import Algorithm

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

    from ringmill._batch.rows import OutputRows, Rows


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
    `allow_reuse` it is accepted. If the `with` block raises, the keys are marked as unused again,
    unless shared secrets from them may have reached the caller.
    """

    def __init__(
        self, algorithm: Algorithm, *, mask_errors: bool = False, allow_reuse: bool = False
    ) -> None:
        self._algorithm, self._masks_errors, self._allow_reuse = algorithm, mask_errors, allow_reuse
        self._claimed: list[tuple[_native.Keys, bytes]] = []
        self._shareds: OutputRows | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, *details: object) -> None:
        if kind is None or not self._claimed:
            return
        if self._shareds is not None:
            if self._shareds.was_written:  # the caller's out= may have held the secrets
                return
            if not self._shareds.is_given:  # our own array, which a traceback would keep alive
                with suppress(DeviceError):
                    self._shareds.data.zero()
        for keys, indices in self._claimed:
            _native.mark(keys, indices, False)

    def claim_keys(self, keys: Any) -> Any:
        """Refuses raw keys, and claims those of a list. Tables are left for `claim_table`."""
        if isinstance(keys, _Keys):
            return keys
        keys = _batch.columns.read_column("secret_keys", keys)
        if not is_list(keys):
            return keys if self._allow_reuse else refuse_raw("secret_keys", self._algorithm)
        keys = list(keys)
        for i, key in enumerate(() if self._allow_reuse else keys):
            if self._is_raw(key):
                refuse_raw(f"secret_keys[{i}]", self._algorithm)
        return self.claim_list(keys)

    def claim_list(self, keys: Any) -> list[Any]:
        """Claims the key objects of a list. Returns the list, with None for each masked key."""
        kept = list(keys)
        for i, key in enumerate(kept[:]):
            is_ours = isinstance(key, SecretKey) and key.algorithm == self._algorithm.name
            if is_ours and key._keys and self._claim(key._keys, [0])[0] and not self._allow_reuse:
                kept[i] = None if self._masks_errors else self._refuse(f"secret_keys[{i}]")
        return kept

    def claim_table(
        self, table: _native.Keys | None, rows: Rows | None, shareds: OutputRows
    ) -> Rows | None:
        """Claims the keys that the index `rows` picks from a table, or else its one key.

        Returns a copy of the index, with -1 for each masked key. `shareds` is the call's output.
        """
        self._shareds, count = shareds, shareds.count or 0
        if table is None or count == 0:
            return rows
        if not isinstance(rows, _batch.rows.IntegerRows):
            if (self._claim(table, [0])[0] or count > 1) and not self._allow_reuse:
                self._refuse("secret_key")
            return rows
        if shareds.is_given and rows.overlaps(shareds.data):
            raise InputError("out: this output overlaps key_index")
        index = rows.data.to_numpy().astype("int64")
        if (used := self._claim(table, index)).any() and not self._allow_reuse:
            if not self._masks_errors:
                self._refuse(f"key_index[{used.argmax()}]")
            index[used] = -1
        return _batch.read.read_integers("key_index", index)

    def _is_raw(self, key: Any) -> bool:
        """Whether a list's item is a raw key. Items of other sizes or types fail later."""
        if isinstance(key, _Keys):
            return False
        try:
            return len(read_bytes("key", key)) == self._algorithm.secret_key_size
        except InputError:
            return False

    def _claim(self, keys: _native.Keys, index: ArrayLike) -> NDArray[np.bool_]:
        """Marks the keys at `index`, and returns which of them were used already."""
        import numpy as np

        numbers = np.asarray(index, np.int64)
        used = np.frombuffer(_native.mark(keys, numbers.tobytes(), True), np.bool_)
        self._claimed.append((keys, numbers[~used].tobytes()))
        return used

    def _refuse(self, name: str) -> NoReturn:
        raise InputError(
            f"{name}: this would use a {self._algorithm.name} key more than once (after a fork, "
            "the parent's keys count as used), and chosen ciphertexts reveal a reused one; make a "
            "key for each exchange, or use ML-KEM (allow_reuse overrides this, for study)"
        )
