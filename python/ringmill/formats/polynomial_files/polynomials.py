"""Files with a polynomial in each row: decimal text, hexadecimal text, or NumPy's .npy."""

import io
import math
import os
import warnings
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ringmill._errors import InputError
from ringmill._io import files
from ringmill._registry import MAX_LENGTH
from ringmill.formats.polynomial_files import polynomial_hex, polynomial_text
from ringmill.formats.polynomial_files.doubts import Answer
from ringmill.formats.polynomial_files.tables import TOO_LONG

LARGEST_TEXT, LARGEST_ARRAY = 1 << 30, 1 << 34
_NPY, _PIECE = b"\x93NUMPY", 1 << 20
_TOO_LARGE = f"it is past the limit of {LARGEST_TEXT} bytes for text; save it as .npy"


@dataclass
class Options:
    """What the user said about one file."""

    header: Answer = field(default_factory=lambda: Answer("header"))
    index: Answer = field(default_factory=lambda: Answer("index"))
    is_hex: bool = False
    length: int | None = None  # of each polynomial
    length_name: str = "--length"  # what gave that length, for messages


class _Layout(NamedTuple):
    shape: tuple[int, ...]
    is_fortran: bool
    dtype: np.dtype[Any]
    start: int
    end: int


def _unreadable(why: str) -> InputError:
    return InputError(f"it is not a readable .npy file: {why[:200]}")


def _npy_layout(data: bytes | bytearray) -> _Layout:
    """What the header claims, if that is within the limits."""
    head, npy = io.BytesIO(data[:_PIECE]), np.lib.format
    readers = {(1, 0): npy.read_array_header_1_0}
    readers |= dict.fromkeys([(2, 0), (3, 0)], npy.read_array_header_2_0)
    try:
        with warnings.catch_warnings(action="ignore"):
            shape, is_fortran, dtype = readers[npy.read_magic(head)](head)
    except Exception as error:  # NumPy lets its parser's errors through, of many kinds
        raise _unreadable(str(error)) from error
    if dtype.hasobject or not all(type(size) is int and 0 <= size < 2**63 for size in shape):
        raise _unreadable("it holds objects, or its shape is not valid")
    if len(shape) > 2 or dtype.kind not in "biuf":
        raise InputError(f"got {dtype} of shape {shape}, expected rows of integers")
    if shape and shape[-1] > MAX_LENGTH:
        raise InputError(TOO_LONG)
    if (size := math.prod(shape) * dtype.itemsize) > LARGEST_ARRAY:
        raise InputError(f"its shape {shape} is past the limit of {LARGEST_ARRAY} bytes")
    return _Layout(shape if size else (0,), is_fortran, dtype, head.tell(), head.tell() + size)


def _read_npy(data: bytes | bytearray) -> NDArray[Any]:
    shape, is_fortran, dtype, start, end = _npy_layout(data)
    if len(data) < end:
        raise _unreadable("it is cut short")
    if len(data) > end:
        raise InputError("more follows its array; save all the rows in one call of numpy.save")
    flat = np.frombuffer(memoryview(data)[start:end], dtype)
    array = np.atleast_2d(flat.reshape(shape, order="F" if is_fortran else "C"))
    if array.dtype.kind != "f":
        return array
    # From here on, two integers can round to one float.
    limit = 2.0 ** min(np.finfo(array.dtype).nmant + 1, 62)
    with np.errstate(invalid="ignore"):
        is_exact = (array == np.rint(array)) & (abs(array) < limit)
    for row, column in np.argwhere(~is_exact)[:1]:
        got = array[row, column]
        raise InputError(
            f"row {row + 1}, column {column + 1}: got {got}, expected an exact integer"
        )
    return array.astype(np.int64)


def _read_text(data: bytes | bytearray, q: int, options: Options) -> NDArray[Any]:
    if len(data) > LARGEST_TEXT:
        raise InputError(_TOO_LARGE)
    if options.is_hex:
        return polynomial_hex.read(data, q, options.length)
    return polynomial_text.read(data, q, options.header, options.index, options.length)


def _as_polynomials(array: NDArray[Any], length: int | None, length_name: str) -> NDArray[Any]:
    """A single column could be one polynomial or many, so it is cut into rows of `length`."""
    rows, n = array.shape
    if array.size == 0:
        raise InputError("it holds no polynomial")
    if n > MAX_LENGTH:
        raise InputError(TOO_LONG)
    if length is None and n == 1 < rows:
        raise InputError(
            f"it is one column, which could hold one polynomial or many; give --length {rows} for"
            " one, or the number of coefficients in each"
        )
    if n == 1 and length and rows % length:
        raise InputError(f"it has {rows} numbers, which is no multiple of {length} ({length_name})")
    if n > 1 and length not in (None, n):
        raise InputError(f"it has {n} coefficients in a row, and {length_name} is {length}")
    return array.reshape(-1, length or n)


def read(name: str, data: bytes | bytearray, q: int, options: Options) -> NDArray[Any]:
    """A (rows, n) array of integers that are right modulo q."""
    try:
        array = _read_npy(data) if data.startswith(_NPY) else _read_text(data, q, options)
        return _as_polynomials(array, options.length, options.length_name)
    except InputError as error:
        error.args = (f"{name}: {error}",)
        raise


def load(path: str, q: int, options: Options) -> NDArray[Any]:
    """As `read`, from a file or a stream, of which it takes no more than the limits allow."""
    with files.reading(path) as file:
        data, wanted = bytearray(file.read(_PIECE)), 0
        if data.startswith(_NPY):
            with suppress(InputError):  # `read` reports it
                wanted = _npy_layout(data).end + 1
        elif os.fstat(file.fileno()).st_size > LARGEST_TEXT:
            raise InputError(f"{files.label(path)}: {_TOO_LARGE}")
        else:
            wanted = LARGEST_TEXT + 1
        while len(data) < wanted and (more := file.read(_PIECE)):
            data += more
    return read(files.label(path), data, q, options)


def write(file: BinaryIO, name: str, polynomials: NDArray[Any], hex_digits: int = 0) -> None:
    """In the form that the name's ending asks for; by default with spaces.

    With `hex_digits`, text has hexadecimal words of that width, always between spaces.
    """
    ending = Path(name).suffix.lower()
    if ending == ".npy":
        np.save(file, polynomials)
    elif hex_digits:
        np.savetxt(file, polynomials, f"%0{hex_digits}x")
    else:
        separator = {".csv": ",", ".tsv": "\t"}.get(ending, " ")
        for row in polynomials:
            file.write(separator.join(map(str, row.tolist())).encode() + b"\n")
