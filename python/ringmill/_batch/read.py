"""Reads a batch argument: finds its form, and wraps it in the `Rows` class for that form."""

import operator
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ringmill import _native
from ringmill._batch.arrays import View, is_array
from ringmill._batch.arrow_rows import ArrowRows, is_arrow, read_arrow_integers
from ringmill._batch.columns import ObjectColumn, is_column, is_null, read_column
from ringmill._batch.items import byte_array, read_buffer, read_buffer_or_none
from ringmill._batch.records import OpenedRecords, Records
from ringmill._batch.rows import ArrayRows, IntegerRows, OffsetRows, PackedRows, Rows
from ringmill._errors import InputError, InputTypeError, wrong_type

_FORMS = "a list of bytes, a 2-D uint8 array, a Series, an Arrow column or (data, lengths)"
_Convert: TypeAlias = Callable[[str, Any], bytes | memoryview | None]


def _integer_or_none(item: Any) -> int | None:
    if isinstance(item, bool | np.bool_):
        return None
    try:
        return operator.index(item)
    except TypeError:
        return None


def _integers_of_items(name: str, items: Sequence[Any], verdicts: bool) -> NDArray[np.int64]:
    """Converts a list to an array. With `verdicts`, a bad item becomes -1."""
    if set(map(type, items)) <= {int}:
        with suppress(OverflowError):
            return np.array(items, np.int64)
    numbers = list(map(_integer_or_none, items))
    # If no item is an integer or a null, the whole argument is of another kind.
    may_fail_alone = verdicts and (numbers.count(None) < len(items) or any(map(is_null, items)))
    for i, number in enumerate(numbers):
        if number is not None and abs(number) < 2**63:
            continue
        if may_fail_alone:
            numbers[i] = -1
        elif number is None:
            raise wrong_type(f"{name}[{i}]", items[i], "an integer")
        else:
            raise InputError(f"{name}[{i}]: got an integer of more than 63 bits")
    return np.array(numbers, np.int64)


def read_integers(name: str, value: Any, verdicts: bool = False) -> IntegerRows:
    """Reads lengths or key indices.

    With `verdicts`, a null or other bad item becomes -1, so that only its own item fails.
    """
    value = read_column(name, value)
    if is_arrow(value):
        value = read_arrow_integers(name, value, verdicts)
    elif isinstance(value, ObjectColumn):
        value = value.items
    elif not is_array(value) and not isinstance(value, list | tuple):
        try:
            value = np.asarray(value) if len(value) else np.zeros(0, np.int64)
        except (TypeError, ValueError) as error:
            raise wrong_type(name, value, "a sequence of integers") from error
    if isinstance(value, list | tuple) or _is_object_array(value):
        value = _integers_of_items(name, list(value), verdicts)
    view = View.of(name, value)
    if view.dtype.kind not in "iu":
        raise InputTypeError(f"{name}: got dtype {view.dtype}, expected integers")
    if len(view.shape) != 1:
        raise InputError(f"{name}: got shape {view.shape}, expected a 1-D array")
    return IntegerRows(name, view)


def _is_object_array(value: object) -> bool:
    return type(value) is np.ndarray and value.dtype == object and value.ndim == 1


def _is_buffer(value: Any) -> bool:
    try:
        memoryview(value).release()
    except (TypeError, ValueError, BufferError):
        return False
    return True


def refuse_named_tuple(name: str, value: object) -> None:
    """Refuses a KeyPair or one of our other named tuples, which would pass for a batch of two."""
    if isinstance(value, tuple) and type(value).__module__.partition(".")[0] == "ringmill":
        fields = " or ".join(f".{field}" for field in getattr(value, "_fields", ()))
        raise InputTypeError(f"{name}: got a whole {type(value).__name__}; give its {fields}")


def is_data_and_lengths(name: str, value: object) -> bool:
    """Whether the value is a `(data, lengths)` pair, as opposed to a tuple of two items."""
    if not isinstance(value, tuple) or len(value) != 2:
        return False
    data, lengths = value
    if isinstance(lengths, list | tuple | range) or is_column(lengths):
        return True
    if not is_array(lengths):
        return False
    is_table = is_array(data) and len(View.of(name, data).shape) == 2
    if is_table or View.of(name, lengths).dtype != np.uint8:
        return True
    raise InputError(
        f"{name}: a pair that ends in a uint8 array is ambiguous; use a list for two items, "
        "or wider integers for (data, lengths)"
    )


def _read_ragged(name: str, data: Any, lengths: Any, verdicts: bool) -> Rows:
    if isinstance(data, bytes | bytearray):
        data = memoryview(data)
    if not is_array(data):
        raise wrong_type(f"{name} data", data, "a uint8 array")
    view = byte_array(f"{name} data", data, 2, 1)
    # Where rows lie end to end, a bad length moves all later ones, so it cannot fail alone.
    sizes = read_integers(f"{name} lengths", lengths, verdicts=verdicts and len(view.shape) == 2)
    if len(view.shape) == 1:
        return PackedRows(name, view, sizes)
    if sizes.count != view.shape[0]:
        raise InputError(f"{name}: got {sizes.count} lengths for {view.shape[0]} rows")
    return ArrayRows(name, view, sizes)


def _read_records(
    name: str, records: Records[Any, Any], typical_size: int, convert: _Convert, verdicts: bool
) -> Rows | _native.ListRows:
    """Reads a result of HPKE. A record that did not open must not pass for its zeros."""
    rows = OffsetRows(name, View.of(name, records.data), View.of(name, records.offsets))
    if not isinstance(records, OpenedRecords) or records.all():
        return rows
    if not verdicts:
        first = View.of(name, records.ok).to_numpy().argmin()
        raise InputError(f"{name}[{first}]: got a record that did not open, expected bytes")
    listed = _native.ListRows(name, list(records), typical_size, convert, False)
    listed.gpu = rows.gpu
    return listed


def _read_column_item(convert: _Convert, verdicts: bool, name: str, item: Any) -> Any:
    """Reads an item of a column of objects. As in Arrow, text is UTF-8, and there are nulls."""
    if isinstance(item, str):
        with suppress(UnicodeEncodeError):
            return str.encode(item)
        fault = "text with a lone surrogate, which has no UTF-8"
    elif is_null(item):
        fault = "a null, expected bytes"
    else:
        return convert(name, item)
    if verdicts:
        return None
    raise InputError(f"{name}: got {fault}")


def read_batch(
    name: str,
    value: Any,
    typical_size: int,
    verdicts: bool = False,
    to_bytes: _Convert | None = None,
) -> Rows | _native.ListRows:
    """Reads a batch of byte strings, in any of the accepted forms.

    `_native.read_batch` calls this for anything but a list or an array that it can use in place.

    Args:
        name: The argument's name, for errors.
        typical_size: A usual size for an item, which the call must accept. It sets the size of a
            list's windows, and a column whose items all have it is read as fixed rows.
        verdicts: Whether the call gives each item a verdict. Then a null or an item of a wrong type
            does not raise, but becomes a row that the kernel rejects.
        to_bytes: Converts a list item that is not `bytes`, in place of the usual conversion.
    """
    if type(value) is np.ndarray and value.ndim == 2:
        return ArrayRows(name, byte_array(name, value, 2))
    if isinstance(value, bytes | bytearray | str):
        raise InputTypeError(f"{name}: got one {type(value).__name__} object, expected {_FORMS}")
    convert: _Convert = to_bytes or (read_buffer_or_none if verdicts else read_buffer)
    if isinstance(value, Records):
        return _read_records(name, value, typical_size, convert, verdicts)
    value = read_column(name, value)
    if is_arrow(value):
        return ArrowRows(name, value, typical_size, verdicts)
    if takes_text := isinstance(value, ObjectColumn):
        value, convert = value.items, partial(_read_column_item, convert, verdicts)
    refuse_named_tuple(name, value)
    if is_data_and_lengths(name, value):
        return _read_ragged(name, value[0], value[1], verdicts)
    is_objects = _is_object_array(value)
    if is_array(value) and not is_objects:
        return ArrayRows(name, byte_array(name, value, 2))
    if not is_objects and (not isinstance(value, Sequence) or _is_buffer(value)):
        raise wrong_type(name, value, _FORMS)
    items = value if is_objects or isinstance(value, list | tuple) else list(value)
    if len(items) and all(isinstance(item, int | np.integer) for item in items):
        raise InputTypeError(f"{name}: got a sequence of integers, expected {_FORMS}")
    return _native.ListRows(name, items, typical_size, convert, takes_text)
