"""The base of results that read as a sequence, although their items lie in arrays."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

ItemT_co = TypeVar("ItemT_co", bound=bytes | None, covariant=True)


class ArraySequence(Sequence[ItemT_co]):
    """Reads its items a range at a time, since the arrays may be on a GPU."""

    @abstractmethod
    def _read(self, start: int, stop: int) -> list[ItemT_co]:
        """The items from `start` to `stop`, of which there is at least one."""

    def __iter__(self) -> Iterator[ItemT_co]:
        for start in range(0, len(self), 1 << 14):
            yield from self._read(start, min(start + (1 << 14), len(self)))

    @overload
    def __getitem__(self, index: int) -> ItemT_co: ...
    @overload
    def __getitem__(self, index: slice) -> list[ItemT_co]: ...
    def __getitem__(self, index: int | slice) -> ItemT_co | list[ItemT_co]:
        try:
            chosen = range(len(self))[index]
        except IndexError:
            raise IndexError(f"index {index} is out of range for {len(self)} items") from None
        if isinstance(chosen, int):
            return self._read(chosen, chosen + 1)[0]
        if chosen and chosen.step == 1:
            return self._read(chosen.start, chosen.stop)
        return [self[i] for i in chosen]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        # Left to itself, NumPy would make an "S" array, which drops each item's trailing zeros.
        if copy is False:
            raise ValueError("an array of these items is always a copy")
        return np.array(list(self), object if dtype is None else dtype)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, ArraySequence | list | tuple):
            return NotImplemented
        return len(self) == len(other) and all(a == b for a, b in zip(self, other, strict=True))
