"""Keeps a batch from using a single-use key twice."""

from collections.abc import Sequence
from typing import Any, NoReturn, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ringmill import _native
from ringmill._arguments import read_integers
from ringmill._batches import ArrayRows, IntegerRows, Rows
from ringmill._errors import InputError
from ringmill._keys import SecretKey


def is_listed(keys: Any) -> bool:
    if isinstance(keys, np.ndarray):
        return bool(keys.dtype == object)
    return isinstance(keys, Sequence) and not isinstance(keys, bytes | bytearray | memoryview | str)


class Uses:
    """Marks keys as used, and gives them back if the block raises, since it then has no result.

    An item whose key is used already is refused, masked or allowed.
    """

    def __init__(self, algorithm: str, *, masks: bool = False, allows: bool = False) -> None:
        self._algorithm, self._masks, self._allows = algorithm, masks, allows
        self._taken: list[tuple[_native.Keys, bytes]] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, *details: object) -> None:
        for keys, indices in self._taken if kind is not None else ():
            _native.mark(keys, indices, False)

    def listed(self, keys: Sequence[Any]) -> list[Any]:
        """The list, with None for each masked key. Raw bytes cannot be marked."""
        kept = list(keys)
        for i, key in enumerate(kept[:]):
            is_ours = isinstance(key, SecretKey) and key.algorithm == self._algorithm
            if is_ours and key._keys and self._take(key._keys, [0])[0] and not self._allows:
                kept[i] = None if self._masks else self._refuse(f"secret_keys[{i}]")
        return kept

    def rows(self, table: _native.Keys | None, rows: Rows | None, count: int) -> Rows | None:
        """For any other keys: the same rows, with an index of -1 for each masked key."""
        if table is not None and isinstance(rows, IntegerRows):
            index = rows.data.to_numpy().astype(np.int64)
            if not (used := self._take(table, index)).any() or self._allows:
                return rows
            if not self._masks:
                self._refuse(f"key_index[{used.argmax()}]")
            return read_integers("key_index", np.where(used, -1, index))
        is_one = rows is None or rows.count is None
        is_one |= isinstance(rows, ArrayRows) and rows.data.strides[0] == 0
        is_used = table is not None and count > 0 and self._take(table, [0])[0]
        if (is_used or (is_one and count > 1)) and not self._allows:
            self._refuse("secret_key")
        return rows

    def _take(self, keys: _native.Keys, index: ArrayLike) -> NDArray[np.bool_]:
        numbers = np.asarray(index, np.int64)
        used = np.frombuffer(_native.mark(keys, numbers.tobytes(), True), np.bool_)
        self._taken.append((keys, numbers[~used].tobytes()))
        return used

    def _refuse(self, name: str) -> NoReturn:
        raise InputError(
            f"{name}: this would use a {self._algorithm} key more than once, and chosen "
            "ciphertexts reveal a reused one; make a key for each exchange, or use ML-KEM "
            "(allow_reuse overrides this, for study)"
        )
