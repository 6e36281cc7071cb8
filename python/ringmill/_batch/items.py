"""Reads one string of bytes: the argument of a single call, or one item of a list.

Python's own types of bytes are read without importing NumPy.
"""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

from ringmill._errors import InputError, InputTypeError, wrong_type
from ringmill._numpy_import import import_after_numpy

if TYPE_CHECKING:
    from ringmill._batch.arrays import View


def byte_array(name: str, array: Any, *dimensions: int) -> View:
    """A view of the array, which must be uint8 and have one of the given numbers of dimensions."""
    view: View = import_after_numpy("ringmill._batch.arrays").View.of(name, array)
    if view.dtype.kind == "S":
        raise InputTypeError(
            f"{name}: got a NumPy {view.dtype} array, which drops trailing zero bytes; "
            "use uint8 or a list of bytes"
        )
    if view.dtype.char != "B":
        raise InputTypeError(f"{name}: got dtype {view.dtype}, expected uint8")
    if len(view.shape) not in dimensions:
        raise InputError(f"{name}: got shape {view.shape}, expected a {dimensions[0]}-D array")
    return view


def _is_array(value: object) -> bool:
    return isinstance(value, memoryview) or hasattr(value, "__dlpack_device__")


def is_one_item(value: Any) -> bool:
    """Whether the value is one string of bytes, for arguments that take one or a batch."""
    return isinstance(value, (bytes, bytearray)) or (
        isinstance(getattr(value, "shape", None), tuple)
        and len(value.shape) == 1
        and _is_array(value)
        and getattr(getattr(value, "dtype", None), "kind", None) != "O"
    )


def _is_misread_as_buffer(value: object) -> bool:
    """Whether the value is a NumPy number, or an array of a subclass, which may have a mask."""
    kind = type(value)
    is_numpy = hasattr(kind, "__array_struct__") and not isinstance(value, bytes)
    return is_numpy and kind is not getattr(sys.modules.get("numpy"), "ndarray", None)


def read_buffer(name: str, value: Any) -> bytes | memoryview:
    """The value as contiguous bytes in host memory. If they must be copied, the copy is wiped."""
    if type(value) is bytes:
        return value
    if not _is_misread_as_buffer(value):
        try:
            view = memoryview(value)
        except (TypeError, ValueError, BufferError):
            pass
        else:
            is_bytes = view.format == "B" or (view.itemsize == 1 and not _is_array(value))
            if is_bytes and view.ndim == 1 and view.c_contiguous:
                return view
            view.release()
    if not _is_array(value):
        raise wrong_type(name, value, "bytes")
    array = byte_array(name, value, 1)
    return (array if array.has_contiguous_rows else array.dense()).to_numpy().data


def read_bytes(name: str, value: Any) -> bytes:
    """The value as `bytes`. It is for what is kept, and is no secret."""
    return value if type(value) is bytes else bytes(read_buffer(name, value))


def read_buffer_or_none(name: str, value: Any) -> bytes | memoryview | None:
    """Like `read_buffer`, but gives None for a bad item, which then gets a failing verdict."""
    try:
        return read_buffer(name, value)
    except InputError:
        return None
