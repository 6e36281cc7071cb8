"""Batch arguments of every accepted form, as the C ABI's batch struct.

A form that the C ABI cannot take in place is converted a window of items at a time, so that the
memory it needs does not grow with the batch.
"""

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ringmill import _native
from ringmill._arrays import View, to_device
from ringmill._errors import DeviceError, InputError, RandomnessError

ON_DEVICE, SHARED, SIGNED, SCATTERED = 1, 2, 4, 16
_WINDOW_BYTES = 16 << 20
_FAILS = np.uint64(2**64 - 1)  # as a length

# A list of bytes, a 2-D uint8 array on the host or a GPU, an Arrow array, or (data, lengths).
BatchLike: TypeAlias = Any


@dataclass(slots=True)
class Window:
    batch: _native.Batch
    owners: object  # keeps what `batch` points to alive
    lent: Sequence[object] = ()  # views of the caller's buffers

    def close(self) -> None:
        """So that a traceback does not keep those buffers from being resized or closed."""
        for item in self.lent:
            if isinstance(item, memoryview):
                item.release()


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


def _packed_window(data: View, lengths: NDArray[Any]) -> Window:
    offsets = np.zeros(len(lengths) + 1, np.uint64)
    np.cumsum(lengths, out=offsets[1:], dtype=np.uint64)
    return _window(
        data, len(lengths), data.shape[0], offsets=_beside(data, View.of("offsets", offsets))
    )


def _scattered_window(addresses: View, lengths: View, owners: object) -> Window:
    window = _window(addresses, addresses.shape[0], sys.maxsize, lengths=lengths, flags=SCATTERED)
    return Window(window.batch, (window.owners, owners))


def _beside(data: View, other: View) -> View:
    """`other`, moved to where `data` is."""
    if other.gpu == data.gpu:
        return other
    host = other.to_numpy()
    return View.of("lengths", host if data.gpu is None else to_device(host, f"cuda:{data.gpu}"))


def rows_per_window(row_size: int) -> int:
    return max(_WINDOW_BYTES // (row_size + 32), 1)


class Rows(ABC):
    """One argument of a batch call."""

    name: str
    count: int | None  # None for a row that every item shares
    gpu: int | None = None
    most: int = sys.maxsize  # items in a window

    @abstractmethod
    def window(self, start: int, stop: int) -> Window:
        """Windows are asked for in order."""


class SharedRow(Rows):
    def __init__(self, name: str, row: View) -> None:
        self.name, self.count, self.gpu = name, None, row.gpu
        self._data = row if row.has_plain_rows else row.dense()

    def window(self, start: int, stop: int) -> Window:
        return _window(self._data, 1, self._data.shape[0] * self._data.dtype.itemsize, flags=SHARED)


class ArrayRows(Rows):
    """The rows of a 2-D array of bytes, perhaps with lengths, or the items of a 1-D array."""

    def __init__(self, name: str, data: View, lengths: "IntegerRows | None" = None) -> None:
        self.name, self.count, self.gpu = name, data.shape[0], data.gpu
        self.data, self._lengths = data, lengths
        self.is_plain = data.has_plain_rows
        if not self.is_plain:
            self.most = rows_per_window(data.row_size)
        if lengths is not None:
            self.most = min(
                self.most,
                lengths.most,
                rows_per_window(8) if lengths.gpu != data.gpu else sys.maxsize,
            )
            self.gpu = lengths.gpu if data.gpu is None else data.gpu

    def part(self, start: int, stop: int) -> View:
        part = self.data.rows(start, stop)
        return part if self.is_plain or part.has_plain_rows else part.dense()

    def window(self, start: int, stop: int) -> Window:
        part = self.part(start, stop)
        lengths = _beside(part, self._lengths.part(start, stop)) if self._lengths else None
        return _window(part, stop - start, part.row_size, part.strides[0], lengths=lengths)


class OutputRows(ArrayRows):
    """Rows that the call writes."""


class IntegerRows(ArrayRows):
    """Lengths or key indices, as integers of 4 or 8 bytes."""

    def __init__(self, name: str, data: View) -> None:
        super().__init__(name, data)
        self._widen = data.dtype.itemsize < 4 or not data.dtype.isnative
        if self._widen:
            self.most = rows_per_window(8)

    def part(self, start: int, stop: int) -> View:
        part = super().part(start, stop)
        return View.of(self.name, part.to_numpy().astype(np.int64)) if self._widen else part


class PackedRows(Rows):
    """Rows that lie end to end in a 1-D array. The lengths are summed on the host."""

    def __init__(self, name: str, data: View, lengths: IntegerRows) -> None:
        self.name, self.count = name, lengths.count
        self.gpu = lengths.gpu if data.gpu is None else data.gpu
        self._data, self._lengths, self._used = data, lengths, 0
        count, size = lengths.data.shape[0], data.shape[0]
        self.most = rows_per_window(8 if data.has_plain_rows else size // max(count, 1))
        total = 0
        for start in range(0, count, self.most):
            part = lengths.part(start, min(start + self.most, count)).to_numpy()
            for i in np.flatnonzero((part < 0) | (part > size))[:1]:
                raise InputError(
                    f"{name}[{start + i}]: got length {part[i]}, the data has {size} bytes"
                )
            total += int(part.sum(dtype=np.uint64))
        if total != size:
            raise InputError(f"{name}: its lengths sum to {total}, the data has {size} bytes")

    def window(self, start: int, stop: int) -> Window:
        lengths = self._lengths.part(start, stop).to_numpy()
        begin, self._used = self._used, self._used + int(lengths.sum(dtype=np.uint64))
        part = self._data.rows(begin, self._used)
        return _packed_window(part if part.has_plain_rows else part.dense(), lengths)


class ListRows(Rows):
    """Items are read where they lie.

    `to_bytes(name, item)` refuses one that is not bytes, or gives a contiguous form, or None to
    fail it alone.
    """

    def __init__(
        self,
        name: str,
        items: Sequence[Any],
        typical_size: int,
        to_bytes: Callable[[str, Any], bytes | memoryview | None],
    ) -> None:
        self.name, self.count, self.most = name, len(items), rows_per_window(typical_size)
        self._items, self._to_bytes = items, to_bytes

    def window(self, start: int, stop: int) -> Window:
        items = list(self._items[start:stop])
        addresses = View.of(self.name, np.empty(len(items), np.uintp))
        lengths = View.of(self.name, np.empty(len(items), np.uint64))
        if not _native.locate(items, False, addresses.address, lengths.address):
            items = [
                self._to_bytes(f"{self.name}[{i}]", item) for i, item in enumerate(items, start)
            ]
            _native.locate(items, True, addresses.address, lengths.address)
            return replace(_scattered_window(addresses, lengths, items), lent=items)
        return _scattered_window(addresses, lengths, items)


def _locate_arrow(array: Any) -> tuple[NDArray[np.uintp], NDArray[np.uint64], object]:
    """Where the items of one chunk lie, their lengths, and what holds them."""
    import pyarrow

    if pyarrow.types.is_dictionary(array.type):
        addresses, lengths, owner = _locate_arrow(array.dictionary)
        index = array.indices.cast(pyarrow.int64()).fill_null(-1).to_numpy()
        index = np.where((index < 0) | (index >= len(lengths)), -1, index)
        return np.append(addresses, np.uintp(0))[index], np.append(lengths, _FAILS)[index], owner
    if len(array) == 0:
        return np.empty(0, np.uintp), np.empty(0, np.uint64), None
    if pyarrow.types.is_fixed_size_binary(array.type):
        ends = (np.arange(len(array) + 1) + array.offset) * array.type.byte_width
    else:
        if array.type not in (pyarrow.binary(), pyarrow.large_binary()):
            array = array.cast(pyarrow.large_binary())
        width = 4 if array.type == pyarrow.binary() else 8
        ends = np.frombuffer(array.buffers()[1], f"i{width}", len(array) + 1, width * array.offset)
    data = array.buffers()[-1]
    address, size = (0, 0) if data is None else (data.address, data.size)
    usable = (ends[:-1] >= 0) & (ends[:-1] <= ends[1:]) & (ends[1:] <= size)
    if array.null_count:
        usable &= np.asarray(array.is_valid())
    lengths = np.where(usable, np.diff(ends).astype(np.uint64), _FAILS)
    return ends[:-1].astype(np.uintp) + np.uintp(address), lengths, array


class ArrowRows(Rows):
    """An Arrow binary or dictionary array, chunked or not, read where it lies. A null fails."""

    def __init__(self, name: str, array: Any) -> None:
        self.name, self.count, self._array = name, len(array), array
        is_copied = "view" in str(array.type)  # its items have no offsets
        self.most = rows_per_window(array.nbytes // max(len(array), 1) if is_copied else 16)

    def window(self, start: int, stop: int) -> Window:
        part = self._array.slice(start, stop - start)
        addresses, lengths = np.empty(len(part), np.uintp), np.empty(len(part), np.uint64)
        done, kept = 0, []
        for piece in filter(len, getattr(part, "chunks", [part])):
            rows = slice(done, done := done + len(piece))
            addresses[rows], lengths[rows], owner = _locate_arrow(piece)
            kept.append(owner)
        return _scattered_window(View.of(self.name, addresses), View.of(self.name, lengths), kept)


def check_counts(count: int, counted_by: str, *arguments: Rows | None) -> None:
    for rows in arguments:
        if rows is not None and rows.count not in (None, count):
            raise InputError(
                f"{rows.name}: got {rows.count} rows, expected {count}, "
                f"one for each of the {counted_by}"
            )


def gpu_of(*arguments: Rows | None) -> int | None:
    return next((rows.gpu for rows in arguments if rows is not None and rows.gpu is not None), None)


@contextmanager
def zeroed_on_fault(outputs: Sequence[View]) -> Iterator[None]:
    """The C ABI zeroes only what one call was given, and a batch may take several."""
    try:
        yield
    except (DeviceError, MemoryError, RandomnessError):
        for view in outputs:
            with suppress(DeviceError, MemoryError):
                view.zero()
        raise


def run(call: Callable[..., None], count: int, *arguments: Rows | None) -> None:
    """Calls call(first, *batches) for each window. An empty batch still gets its checks."""
    most = min(rows.most for rows in arguments if rows is not None)
    with zeroed_on_fault([rows.data for rows in arguments if isinstance(rows, OutputRows)]):
        for start in range(0, max(count, 1), most):
            _run_window(call, start, min(start + most, count), arguments)


def _run_window(
    call: Callable[..., None], start: int, stop: int, arguments: Sequence[Rows | None]
) -> None:
    windows: list[Window | None] = []
    try:
        for rows in arguments:
            windows.append(None if rows is None else rows.window(start, stop))
        call(start, *(None if window is None else window.batch for window in windows))
    finally:
        for window in filter(None, windows):
            window.close()
