"""Arrow columns as batch arguments. Their items are read where they lie, and never copied.

The chunks of a dictionary column often share one large dictionary, so nothing here takes time in
proportion to a dictionary's size.
"""

import itertools
import sys
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ringmill import _native
from ringmill._batch.arrays import View, host_empty
from ringmill._batch.output_guard import overlaps_ranges
from ringmill._batch.rows import (
    ArrayRows,
    Rows,
    Window,
    packed_window,
    rows_per_window,
    scattered_window,
)
from ringmill._errors import InputError, InputTypeError

_Integers: TypeAlias = NDArray[np.int64]
# An array of values, and the indices of the items in it, or None if the items are all the values.
_Group: TypeAlias = tuple[Any, _Integers | None]

# How each type finds its items: by offsets of a dtype, by views, or by a fixed width.
_LAYOUTS = {
    "binary": "int32",
    "string": "int32",
    "large_binary": "int64",
    "large_string": "int64",
    "binary_view": "views",
    "string_view": "views",
    "fixed_size_binary": "fixed",
}


def is_arrow(value: object) -> bool:
    """Whether the value is a pyarrow array. This never imports pyarrow."""
    pyarrow = sys.modules.get("pyarrow")
    return pyarrow is not None and isinstance(value, pyarrow.Array | pyarrow.ChunkedArray)


def is_dictionary(value: Any) -> bool:
    """Whether the value is a dictionary-encoded pyarrow array."""
    return is_arrow(value) and sys.modules["pyarrow"].types.is_dictionary(value.type)


def _value_type(column: Any) -> Any:
    return column.type.value_type if is_dictionary(column) else column.type


def _layout(column: Any) -> str | None:
    return _LAYOUTS.get(str(_value_type(column)).partition("[")[0])


def _is_list(kind: Any) -> bool:
    types = sys.modules["pyarrow"].types
    return bool(types.is_list(kind) or types.is_large_list(kind) or types.is_fixed_size_list(kind))


def _chunks(column: Any) -> list[Any]:
    return [chunk for chunk in getattr(column, "chunks", [column]) if len(chunk)]


def _concatenated(parts: Sequence[NDArray[Any]]) -> NDArray[Any]:
    return parts[0] if len(parts) == 1 else np.concatenate([np.empty(0, np.int64), *parts])


def _is_valid(chunk: Any) -> NDArray[np.bool_]:
    """Whether each item is not null. The chunk must have a null, and so a validity bitmap."""
    skipped, bit = divmod(chunk.offset, 8)
    bitmap = np.frombuffer(chunk.buffers()[0], np.uint8)[skipped:]
    return np.unpackbits(bitmap, count=bit + len(chunk), bitorder="little")[bit:].view(np.bool_)


def _has_value(chunk: Any) -> NDArray[np.bool_] | None:
    """Whether each item is not null, or None if the chunk cannot hold a null.

    A dictionary may have a null among its values, which the chunk's `null_count` leaves out.
    """
    if chunk.null_count == len(chunk):
        return np.zeros(len(chunk), np.bool_)
    if not is_dictionary(chunk) or not (values := chunk.dictionary).null_count:
        return _is_valid(chunk) if chunk.null_count else None
    index = _integers(chunk.indices).astype(np.int64)
    # A malformed index is refused later, when its item is located.
    at = index.clip(0, len(values) - 1) + values.offset
    bits = np.frombuffer(values.buffers()[0], np.uint8)[at // 8] >> at % 8 & 1
    has_value: NDArray[np.bool_] = (bits == 1) | (at != index + values.offset)
    return has_value & _is_valid(chunk) if chunk.null_count else has_value


def _first_null(column: Any) -> int | None:
    start = 0
    for chunk in _chunks(column) if column.null_count or is_dictionary(column) else ():
        if (has_value := _has_value(chunk)) is not None and not has_value.all():
            return start + int(has_value.argmin())
        start += len(chunk)
    return None


def _refuse_nulls(name: str, column: Any, expected: str) -> None:
    if (first := _first_null(column)) is not None:
        raise InputError(f"{name}[{first}]: got a null, expected {expected}")


def _integers(chunk: Any) -> NDArray[Any]:
    """The items of an integer array, with -1 for a null. pyarrow's `to_numpy` imports pandas."""
    stored = np.frombuffer(chunk.buffers()[1], str(chunk.type), chunk.offset + len(chunk))
    if not chunk.null_count:
        return stored[chunk.offset :]
    numbers = stored[chunk.offset :].astype(np.int64)
    numbers[~_is_valid(chunk)] = -1
    return numbers


def read_arrow_integers(name: str, column: Any, verdicts: bool) -> NDArray[Any]:
    """An Arrow column of integers as a NumPy array. With `verdicts`, a null becomes -1."""
    kind, has_values = _value_type(column), column.null_count < len(column)
    if has_values and not sys.modules["pyarrow"].types.is_integer(kind):
        raise InputTypeError(f"{name}: got a column of {kind}, expected integers")
    if has_values and is_dictionary(column):
        column = column.cast(kind)
    if not verdicts:
        _refuse_nulls(name, column, "an integer")
    if not has_values:
        return np.full(len(column), -1)
    parts = [_integers(chunk) for chunk in _chunks(column)]
    if len(parts) == 1:
        return parts[0]
    joined = host_empty((len(column),), np.int64 if verdicts else parts[0].dtype)
    return np.concatenate(parts, out=joined, casting="unsafe")


def read_arrow_coefficients(name: str, column: Any, n: int) -> NDArray[Any]:
    """A column of integers as a 1-D array, or one of lists of `n` integers as a 2-D array."""
    if not _is_list(column.type):
        return read_arrow_integers(name, column, verdicts=False)
    _refuse_nulls(name, column, f"{n} integers")
    chunks = _chunks(column)
    lengths = _concatenated([_integers(chunk.value_lengths()) for chunk in chunks])
    for i in np.flatnonzero(lengths != n)[:1]:
        raise InputError(f"{name}[{i}]: got a list of {lengths[i]}, expected {n} integers")
    parts = [chunk.flatten() for chunk in chunks]
    items = sys.modules["pyarrow"].chunked_array(parts, column.type.value_type)
    if (first := _first_null(items)) is not None:
        raise InputError(f"{name}{list(divmod(first, n))}: got a null, expected an integer")
    return read_arrow_integers(name, items, verdicts=False).reshape(-1, n)


def _dictionary_id(chunk: Any) -> tuple[object, ...]:
    """A value that is equal for chunks that share one dictionary in memory."""
    values = chunk.dictionary
    return values.offset, len(values), [each and each.address for each in values.buffers()]


def _dictionary_groups(column: Any) -> list[tuple[Any, _Integers]]:
    """Groups adjacent chunks that share a dictionary. Gives it, and a copy of their indices."""
    groups = []
    for _, group in itertools.groupby(_chunks(column), _dictionary_id):
        chunks = list(group)
        parts = [_integers(chunk.indices) for chunk in chunks]
        index = np.concatenate(parts, dtype=np.int64, casting="unsafe")
        groups.append((chunks[0].dictionary, index))
    return groups


def _locate(layout: str, groups: Sequence[_Group]) -> tuple[_Integers, _Integers]:
    """The address and length of each item. A null or malformed one gets the length -1."""
    counts = [len(values if index is None else index) for values, index in groups]
    addresses, lengths = host_empty((2, sum(counts)), np.int64)
    done = 0
    for (values, index), count in zip(groups, counts, strict=True):
        _native.locate_arrow(
            values.buffers(),
            layout,
            values.type.byte_width if layout == "fixed" else 0,
            values.offset,
            len(values),
            0 if index is None else _native.address(index),
            count,
            _native.address(addresses) + 8 * done,
            _native.address(lengths) + 8 * done,
        )
        done += count
    return addresses, lengths


def _byte_lists_as_binary(chunk: Any) -> Any:
    """Lists of uint8 as binary, in the same memory. A list that holds a null becomes a null."""
    pyarrow, values = sys.modules["pyarrow"], chunk.values
    if pyarrow.types.is_fixed_size_list(chunk.type):
        width = chunk.type.list_size
        values = values.slice(chunk.offset * width, len(chunk) * width)
        kind, offsets, begin, end = pyarrow.binary(width), None, 0, len(values)
    else:
        is_large = pyarrow.types.is_large_list(chunk.type)
        kind = pyarrow.large_binary() if is_large else pyarrow.binary()
        stored = np.frombuffer(
            chunk.buffers()[1], _LAYOUTS[str(kind)], chunk.offset + len(chunk) + 1
        )
        offsets = stored[chunk.offset :]
        begin, end = max(int(offsets[0]), 0), min(int(offsets[-1]), len(values))
    is_valid = _is_valid(chunk) if chunk.null_count else np.ones(len(chunk), np.bool_)
    step = rows_per_window(16)  # a null takes two int64 below
    for start in range(begin, end, step):
        if (part := values.slice(start, min(step, end - start))).null_count:
            nulls = start + np.flatnonzero(~_is_valid(part))
            items = (
                nulls // width
                if offsets is None
                else np.searchsorted(offsets[1:-1], nulls, "right")
            )
            is_valid[items] = False
    data = values.buffers()[1].slice(values.offset, len(values)) if len(values) else b""
    buffers = [np.packbits(is_valid, bitorder="little"), offsets, data]
    wrapped = [pyarrow.py_buffer(each) for each in buffers if each is not None]
    return pyarrow.Array.from_buffers(kind, len(chunk), wrapped)


def _as_binary(name: str, column: Any) -> Any:
    """A column whose type is not in _LAYOUTS, as one whose type is."""
    pyarrow, kind = sys.modules["pyarrow"], column.type
    if column.null_count == len(column):  # libraries give any type to a column with no values
        return pyarrow.nulls(len(column), pyarrow.binary())
    # The rows of a batch's result become such lists in Polars, Parquet and Ray.
    if _is_list(kind) and kind.value_type == pyarrow.uint8():
        return pyarrow.chunked_array([_byte_lists_as_binary(chunk) for chunk in _chunks(column)])
    raise InputTypeError(f"{name}: got a column of {kind}, expected binary or string")


class ArrowRows(Rows):
    """An Arrow column of bytes or of text, which is UTF-8. With `verdicts`, a null fails its item.

    A window within one chunk that has no nulls is passed on as it lies, as fixed or packed rows.
    Any other becomes a table of addresses and lengths.
    """

    def __init__(self, name: str, column: Any, typical_size: int, verdicts: bool) -> None:
        if not getattr(column, "is_cpu", True):
            raise InputTypeError(f"{name}: got an Arrow column on a device, expected the host")
        if (layout := _layout(column)) is None:
            column = _as_binary(name, column)
        if not verdicts:
            _refuse_nulls(name, column, "bytes")
        self.name, self.count, self.max_window = name, len(column), rows_per_window(0)
        self._column, self._typical_size = column, typical_size
        self._layout: str = layout or _layout(column) or ""
        self._is_dictionary = is_dictionary(column)

    def overlaps(self, out: View) -> bool:
        ranges = []
        for chunk in _chunks(self._column):
            buffers = chunk.buffers() + (chunk.dictionary.buffers() if self._is_dictionary else [])
            extents = [(0, 0) if each is None else (each.address, each.size) for each in buffers]
            if self._layout == "fixed" and not self._is_dictionary:  # `out` may be the other rows
                width = chunk.type.byte_width
                extents[1] = extents[1][0] + chunk.offset * width, len(chunk) * width
            ranges += extents
        starts, sizes = np.array(ranges, np.int64).reshape(-1, 2).T
        return overlaps_ranges(out, starts, starts + sizes)

    def window(self, start: int, stop: int) -> Window:
        part = self._column.slice(start, stop - start)
        groups: Sequence[_Group]
        if self._is_dictionary:
            groups = _dictionary_groups(part)
        else:
            chunks = _chunks(part)
            if len(chunks) == 1 and (window := self._window_in_place(chunks[0])):
                return window
            groups = [(chunk, None) for chunk in chunks]
        return scattered_window(self.name, *_locate(self._layout, groups), part)

    def _window_in_place(self, chunk: Any) -> Window | None:
        """The chunk as fixed or packed rows, if it is laid out as either.

        Only rows of the typical size count as fixed. The C ABI refuses fixed rows of a wrong size
        as a whole, whereas the items of a column must fail one by one.
        """
        if self._layout == "views" or chunk.null_count or (buffer := chunk.buffers()[-1]) is None:
            return None
        data, count, size = np.frombuffer(buffer, np.uint8), len(chunk), self._typical_size
        if self._layout == "fixed":
            begin, offsets, is_fixed = chunk.offset * size, None, chunk.type.byte_width == size
        else:
            stored = np.frombuffer(chunk.buffers()[1], self._layout, chunk.offset + count + 1)
            offsets = stored[chunk.offset :]
            begin = int(offsets[0])
            is_fixed = int(offsets[-1]) - begin == count * size and (np.diff(offsets) == size).all()
        if is_fixed and 0 <= begin < begin + count * size <= len(data):
            rows = data[begin : begin + count * size].reshape(count, size)
            return ArrayRows(self.name, View.of(self.name, rows)).window(0, count)
        if offsets is None:
            return None
        wide = np.require(offsets, np.int64, "A")
        return packed_window(View.of(self.name, data), View.of("offsets", wide))


def _used_values(index: _Integers, size: int) -> tuple[_Integers, _Integers]:
    """The indices below `size` that occur, in order, and each item's place among them or -1."""
    if index.view(np.uint64).max() >= size:
        index[index.view(np.uint64) >= size] = -1
    if size > 16 * len(index):  # sorting the items is then quicker than marking the values
        used = np.unique(index[index >= 0])
        return used, np.where(index >= 0, np.searchsorted(used, index), -1)
    is_used = np.zeros(size + 1, np.bool_)  # the last entry is for the index -1
    is_used[index] = True
    used = np.flatnonzero(is_used[:-1])
    if len(used) == size:
        return used, index
    places = np.full(size + 1, -1)
    places[used] = np.arange(len(used))
    return used, places[index]


def _picked(values: Any, index: _Integers) -> Any:
    """`values.take(index)` with no copy of the values, which may be secret keys."""
    pyarrow = sys.modules["pyarrow"]
    indices = pyarrow.Array.from_buffers(
        pyarrow.int64(), len(index), [None, pyarrow.py_buffer(index)]
    )
    return pyarrow.DictionaryArray.from_arrays(indices, values, safe=False)


def read_dictionary(column: Any, limit: int) -> tuple[Any, _Integers] | None:
    """The distinct values that a dictionary column uses, and each item's index in them or -1.

    Returns None if there are no values, more than `limit`, or a null or malformed one among them.
    """
    if (layout := _layout(column)) is None:
        return None
    groups, places = [], []
    for values, index in _dictionary_groups(column):
        used, place = _used_values(index, len(values))
        if len(used) > limit:
            return None
        groups.append((values, used))
        places.append(place)
    addresses, lengths = _locate(layout, groups)
    if len(lengths) == 0 or lengths.min() < 0:
        return None
    # Each chunk may have a dictionary of its own, with the same values again.
    firsts = np.empty_like(lengths)
    tables = _native.address(addresses), _native.address(lengths)
    _native.find_first_equal(*tables, len(firsts), _native.address(firsts))
    is_first = firsts == np.arange(len(firsts))
    if is_first.sum() > limit:
        return None
    numbers = (np.cumsum(is_first) - 1)[firsts]
    distinct, indices, start = [], [], 0
    for (values, used), place in zip(groups, places, strict=True):
        own = slice(start, start := start + len(used))
        distinct.append(_picked(values, used[is_first[own]]))
        is_unchanged = own.start == 0 and is_first[own].all()
        indices.append(place if is_unchanged else np.append(numbers[own], -1)[place])
    return sys.modules["pyarrow"].chunked_array(distinct), _concatenated(indices)
