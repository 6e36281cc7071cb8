"""A `Rows` class for each form of batch argument that needs converting for the C ABI.

It is converted a window (a range of items) at a time, so that the memory for the conversion does
not grow with the batch. The binding reads the other forms, and wraps these as `ConvertedRows`.
"""

import itertools
import sys
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ringmill import _native
from ringmill._batch.arrays import (
    ON_DEVICE,
    SCATTERED,
    SHARED,
    View,
    host_copy,
    is_array,
    to_device,
    view_of,
)
from ringmill._batch.items import byte_array
from ringmill._batch.output_guard import overlaps_ranges
from ringmill._errors import InputError

_WINDOW_BYTES = 16 << 20


@dataclass(slots=True)
class Window:
    """A range of one argument's items, ready for a native call."""

    batch: _native.Batch
    owners: object  # keeps what `batch` points to alive


def _window(
    data: View,
    count: int,
    row_size: int,
    stride: int = 0,
    *,
    offsets: View | None = None,
    lengths: View | None = None,
    flags: int = 0,
) -> Window:
    batch = _native.Batch(
        data.address,
        count,
        row_size,
        stride if count > 1 and row_size else 0,
        offsets.address if offsets else 0,
        lengths.address if lengths else 0,
        lengths.dtype.itemsize if lengths else 0,
        flags | (0 if data.gpu is None else ON_DEVICE),
    )
    return Window(batch, (data, offsets, lengths))


def packed_window(data: View, offsets: View) -> Window:
    """A window of rows that lie end to end in `data`, with one more int64 offset than rows."""
    return _window(data, offsets.shape[0] - 1, data.shape[0], offsets=offsets)


def scattered_window(
    name: str, addresses: NDArray[Any], lengths: NDArray[Any], owners: object
) -> Window:
    """A window of rows that lie anywhere in host memory. `owners` keeps them alive."""
    starts, sizes = View.of(name, addresses), View.of(name, lengths)
    window = _window(starts, len(addresses), sys.maxsize, lengths=sizes, flags=SCATTERED)
    return Window(window.batch, (window.owners, owners))


def _moved_to(data: View, other: View) -> View:
    """`other` on the device that holds `data`, copied if it is elsewhere."""
    if other.gpu == data.gpu:
        return other
    host = other.to_numpy()
    return View.of("lengths", host if data.gpu is None else to_device(host, f"cuda:{data.gpu}"))


def rows_per_window(row_size: int) -> int:
    """How many rows of this size to convert at a time."""
    return max(_WINDOW_BYTES // (row_size + 32), 1)


class Rows(ABC):
    """One argument of a batch call: a row of bytes for each item."""

    name: str
    count: int | None  # None for a row that every item shares
    gpu: int | None = None  # the GPU that holds it, if any
    max_window: int = sys.maxsize  # the most items that one window may have

    @abstractmethod
    def window(self, start: int, stop: int) -> Window:
        """The items from `start` to `stop`, as the C ABI takes them."""

    @abstractmethod
    def overlaps(self, out: View) -> bool:
        """Whether the caller's argument shares a byte with an output."""


class SharedRow(Rows):
    """One row that serves every item, such as a single raw key."""

    def __init__(self, name: str, row: View) -> None:
        self.name, self.count, self.gpu = name, None, row.gpu
        self._given, self._data = row, row if row.has_contiguous_rows else row.dense()

    def overlaps(self, out: View) -> bool:
        return self._given.overlaps(out)

    def window(self, start: int, stop: int) -> Window:
        return _window(self._data, 1, self._data.shape[0] * self._data.dtype.itemsize, flags=SHARED)


def read_shared(name: str, value: Any) -> SharedRow:
    """Reads one string of bytes that serves every item."""
    return SharedRow(name, byte_array(name, value if is_array(value) else memoryview(value), 1))


class ArrayRows(Rows):
    """The rows of a 2-D array of bytes, perhaps with lengths, or the items of a 1-D array."""

    def __init__(self, name: str, data: View, lengths: "IntegerRows | None" = None) -> None:
        self.name, self.count, self.gpu = name, data.shape[0], data.gpu
        self.data, self._lengths = data, lengths
        self.is_contiguous = data.has_contiguous_rows
        if not self.is_contiguous:
            self.max_window = rows_per_window(data.row_size)
        if lengths is not None:
            self.max_window = min(
                self.max_window,
                lengths.max_window,
                rows_per_window(8) if lengths.gpu != data.gpu else sys.maxsize,
            )
            self.gpu = lengths.gpu if data.gpu is None else data.gpu

    def overlaps(self, out: View) -> bool:
        return self.data.overlaps(out) or bool(self._lengths and self._lengths.overlaps(out))

    def part(self, start: int, stop: int) -> View:
        """The rows from `start` to `stop`, copied if they are not contiguous."""
        part = self.data.rows(start, stop)
        return part if self.is_contiguous or part.has_contiguous_rows else part.dense()

    def window(self, start: int, stop: int) -> Window:
        part = self.part(start, stop)
        lengths = _moved_to(part, self._lengths.part(start, stop)) if self._lengths else None
        return _window(part, stop - start, part.row_size, part.strides[0], lengths=lengths)


class IntegerRows(ArrayRows):
    """Lengths or key indices, as integers of 4 or 8 bytes."""

    def __init__(self, name: str, data: View) -> None:
        super().__init__(name, data)
        self._widen = data.dtype.itemsize < 4 or not data.dtype.isnative
        if self._widen:
            self.max_window = rows_per_window(8)

    def part(self, start: int, stop: int) -> View:
        part = super().part(start, stop)
        return View.of(self.name, host_copy(part.to_numpy(), np.int64)) if self._widen else part


class PackedRows(Rows):
    """Rows that lie end to end in a 1-D array. Their lengths are read once, on the host."""

    def __init__(self, name: str, data: View, lengths: IntegerRows) -> None:
        self.name, self.count = name, lengths.count
        self.gpu = lengths.gpu if data.gpu is None else data.gpu
        self._data, self._lengths = data, lengths
        count, size = lengths.data.shape[0], data.shape[0]
        self.max_window = rows_per_window(8 if data.has_contiguous_rows else size // max(count, 1))
        self._offsets = np.zeros(count + 1, np.int64)
        sizes = self._offsets[1:]
        np.copyto(sizes, lengths.data.to_numpy(), casting="unsafe")
        for i in np.flatnonzero((sizes < 0) | (sizes > size))[:1]:
            raise InputError(f"{name}[{i}]: got length {sizes[i]}, the data has {size} bytes")
        np.cumsum(sizes, out=sizes)
        if self._offsets[-1] != size or self._offsets.min() < 0:
            raise InputError(
                f"{name}: its lengths sum to {self._offsets[-1]}, the data has {size} bytes"
            )

    def overlaps(self, out: View) -> bool:
        return self._data.overlaps(out) or self._lengths.overlaps(out)

    def window(self, start: int, stop: int) -> Window:
        begin, end = int(self._offsets[start]), int(self._offsets[stop])
        part = self._data.rows(begin, end)
        part = part if part.has_contiguous_rows else part.dense()
        offsets = View.of("offsets", self._offsets[start : stop + 1] - begin)
        return packed_window(part, _moved_to(part, offsets))


class OffsetRows(Rows):
    """Rows that lie end to end in a 1-D array, with their int64 offsets on the same device."""

    def __init__(self, name: str, data: View, offsets: View) -> None:
        arrays = (data, np.uint8), (offsets, np.int64)
        if (
            any(
                len(a.shape) != 1 or a.dtype != kind or not a.has_contiguous_rows
                for a, kind in arrays
            )
            or offsets.shape == (0,)
            or offsets.gpu != data.gpu
        ):
            raise InputError(
                f"{name}: expected dense 1-D uint8 data and int64 offsets, on one device"
            )
        self.name, self.count, self.gpu = name, offsets.shape[0] - 1, data.gpu
        self._data, self._offsets = data, offsets

    def overlaps(self, out: View) -> bool:
        return self._data.overlaps(out) or self._offsets.overlaps(out)

    def window(self, start: int, stop: int) -> Window:
        return packed_window(self._data, self._offsets.rows(start, stop + 1))


def _extent_of_item(item: Any) -> tuple[int, int]:
    """The item's range of addresses. It is empty for a bad item, which is reported later."""
    try:
        return View.of("item", item if is_array(item) else memoryview(item)).extent
    except (TypeError, ValueError, BufferError):
        return 0, 0


def items_overlap(items: Sequence[Any], out: _native.Layout) -> bool:
    """Whether an item of a list shares a byte with an output."""
    extents = (_extent_of_item(item) for item in items if type(item) not in (bytes, str))
    while part := list(itertools.islice(extents, 1 << 16)):
        if overlaps_ranges(view_of(out), *np.array(part, np.int64).T):
            return True
    return False
