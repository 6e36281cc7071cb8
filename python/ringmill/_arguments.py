"""Reads what a caller passed, or says what is wrong with it."""

import sys
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ringmill._arrays import Array, DeviceArray, View, host_empty, is_array
from ringmill._batches import (
    ArrayRows,
    ArrowRows,
    BatchLike,
    IntegerRows,
    ListRows,
    OutputRows,
    PackedRows,
    Rows,
)
from ringmill._errors import InputError, InputTypeError, wrong_type

BytesLike: TypeAlias = bytes | bytearray | memoryview | NDArray[np.uint8]

_FORMS = "a list of bytes, a 2-D uint8 array, an Arrow binary array or (data, lengths)"


def flag(name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise wrong_type(name, value, "True or False")
    return bool(value)


def byte_array(name: str, array: Any, *dimensions: int) -> View:
    view = View.of(name, array)
    if view.dtype.kind == "S":
        raise InputTypeError(
            f"{name}: got a NumPy {view.dtype} array, which drops trailing zero bytes; "
            "use uint8 or a list of bytes"
        )
    if view.dtype != np.uint8:
        raise InputTypeError(f"{name}: got dtype {view.dtype}, expected uint8")
    if len(view.shape) not in dimensions:
        raise InputError(f"{name}: got shape {view.shape}, expected a {dimensions[0]}-D array")
    return view


def is_one_row(value: Any) -> bool:
    """Whether it is one string of bytes, where a batch of them could stand."""
    return isinstance(value, bytes | bytearray) or (
        isinstance(getattr(value, "shape", None), tuple)
        and len(value.shape) == 1
        and is_array(value)
        and getattr(value, "dtype", None) != np.dtype(object)
    )


def read_bytes(name: str, value: Any) -> bytes:
    if type(value) is bytes:
        return value
    if isinstance(value, bytes | bytearray):
        return bytes(memoryview(value))
    if is_array(value):
        return byte_array(name, value, 1).to_numpy().tobytes()
    raise wrong_type(name, value, "bytes")


def read_buffer(name: str, value: Any) -> bytes | memoryview:
    """Like read_bytes, but in place where it can be, and for any buffer of bytes."""
    if type(value) is bytes:
        return value
    if isinstance(value, str | np.generic | np.ma.MaskedArray):
        return read_bytes(name, value)
    if isinstance(value, np.ndarray | memoryview):
        byte_array(name, value, 1)
    try:
        view = memoryview(value)
    except (TypeError, ValueError, BufferError):
        return read_bytes(name, value)
    if view.ndim == 1 and view.itemsize == 1 and view.c_contiguous:
        return view
    view.release()
    return read_bytes(name, value)


def _buffer_or_none(name: str, value: Any) -> bytes | memoryview | None:
    """For items that get a verdict: whatever is not bytes becomes a row that fails."""
    try:
        return read_buffer(name, value)
    except InputError:
        return None


def read_integers(name: str, value: Any, *, verdicts: bool = False) -> IntegerRows:
    """With `verdicts`, a null becomes -1, which fails its item."""
    if verdicts and _is_arrow(value) and value.null_count:
        value = value.to_pylist()
    if verdicts and isinstance(value, list | tuple):
        value = [-1 if item is None else item for item in value]
    if not is_array(value) or _is_arrow(value):
        try:
            value = np.asarray(value) if len(value) else np.zeros(0, np.int64)
        except (TypeError, ValueError) as error:
            raise wrong_type(name, value, "a sequence of integers") from error
    view = View.of(name, value)
    if view.dtype.kind not in "iu":
        raise InputTypeError(f"{name}: got dtype {view.dtype}, expected integers")
    if len(view.shape) != 1:
        raise InputError(f"{name}: got shape {view.shape}, expected a 1-D array")
    return IntegerRows(name, view)


def _is_arrow(value: object) -> bool:
    pyarrow = sys.modules.get("pyarrow")
    return pyarrow is not None and isinstance(value, pyarrow.Array | pyarrow.ChunkedArray)


def is_dictionary(value: Any) -> bool:
    return _is_arrow(value) and sys.modules["pyarrow"].types.is_dictionary(value.type)


def read_dictionary(column: Any) -> tuple[Any, NDArray[np.int64]]:
    """The values that an Arrow dictionary column uses, and each item's place among them or -1."""
    column = column.cast(sys.modules["pyarrow"].dictionary("int64", "large_binary"))
    if hasattr(column, "chunks"):
        column = column.unify_dictionaries().combine_chunks()
    index = column.indices.fill_null(-1).to_numpy()
    known = (index >= 0) & (index < len(column.dictionary))
    is_used = np.bincount(index[known], minlength=len(column.dictionary) + 1) != 0
    places = np.cumsum(is_used)[np.where(known, index, -1)] - 1
    return column.dictionary.take(np.flatnonzero(is_used)), np.where(known, places, -1)


def _read_arrow(name: str, array: Any, verdicts: bool) -> Rows:
    kind = array.type.value_type if is_dictionary(array) else array.type
    if "binary" not in str(kind).partition("<")[0]:
        raise InputTypeError(f"{name}: got an Arrow {array.type} array, expected binary")
    if array.null_count and not verdicts:
        raise InputError(
            f"{name}[{array.is_null().index(True).as_py()}]: got a null, expected bytes"
        )
    return ArrowRows(name, array)


def _is_data_and_lengths(name: str, value: object) -> bool:
    """Tells (data, lengths) from a tuple of two items."""
    if not isinstance(value, tuple) or len(value) != 2:
        return False
    data, lengths = value
    if isinstance(lengths, list | tuple | range) or _is_arrow(lengths):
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


def _read_ragged(name: str, data: Any, lengths: Any) -> Rows:
    if isinstance(data, bytes | bytearray):
        data = memoryview(data)
    if not is_array(data):
        raise wrong_type(f"{name} data", data, "a uint8 array")
    view, sizes = byte_array(f"{name} data", data, 2, 1), read_integers(f"{name} lengths", lengths)
    if len(view.shape) == 1:
        return PackedRows(name, view, sizes)
    if sizes.count != view.shape[0]:
        raise InputError(f"{name}: got {sizes.count} lengths for {view.shape[0]} rows")
    return ArrayRows(name, view, sizes)


def read_batch(
    name: str,
    value: BatchLike,
    typical_size: int,
    *,
    verdicts: bool = False,
    to_bytes: Callable[[str, Any], bytes] | None = None,
) -> Rows:
    """With `verdicts`, a null or ill-typed item is left for the kernel to reject."""
    if type(value) is np.ndarray and value.ndim == 2:
        return ArrayRows(name, byte_array(name, value, 2))
    if isinstance(value, bytes | bytearray | str):
        raise InputTypeError(f"{name}: got one {type(value).__name__} object, expected {_FORMS}")
    if _is_arrow(value):
        return _read_arrow(name, value, verdicts)
    if _is_data_and_lengths(name, value):
        return _read_ragged(name, *value)
    is_objects = isinstance(value, np.ndarray) and value.dtype == object and value.ndim == 1
    if is_array(value) and not is_objects:
        return ArrayRows(name, byte_array(name, value, 2))
    if not is_objects and not isinstance(value, Sequence):
        raise wrong_type(name, value, _FORMS)
    items = value if is_objects or isinstance(value, list | tuple) else list(value)
    return ListRows(
        name, items, typical_size, to_bytes or (_buffer_or_none if verdicts else read_buffer)
    )


def output_array(
    name: str,
    out: Any,
    shape: tuple[int, ...],
    dtype: DTypeLike,
    gpu: int | None,
    view: View | None = None,
) -> tuple[Array, View]:
    """The caller's buffer, checked, or else a new one on the host or the given GPU."""
    if out is None:
        out = host_empty(shape, dtype) if gpu is None else DeviceArray(shape, dtype, gpu)
    if not is_array(out):
        raise wrong_type(name, out, "an array")
    view = view or View.of(name, out)
    if view.dtype != dtype:
        raise InputTypeError(f"{name}: got dtype {view.dtype}, expected {np.dtype(dtype)}")
    if view.shape != shape:
        raise InputError(f"{name}: got shape {view.shape}, expected {shape}")
    if not view.writable:
        raise InputError(f"{name}: the array is read-only")
    return out, view


def output(
    name: str, out: Any, shape: tuple[int, ...], dtype: DTypeLike, gpu: int | None
) -> tuple[Array, Rows]:
    """The same, as the rows of a batch."""
    out, view = output_array(name, out, shape, dtype, gpu)
    rows = OutputRows(name, view)
    if not rows.is_plain:
        raise InputError(
            f"{name}: got strides {view.strides}, expected contiguous rows in rising order"
        )
    return out, rows


def output_pair(out: Any, contents: str) -> Sequence[Any]:
    """The caller's two buffers, or two Nones."""
    if out is not None and not (isinstance(out, tuple | list) and len(out) == 2):
        raise wrong_type("out", out, f"a pair of arrays, for {contents}")
    return out or (None, None)
