"""Brings the columns of pandas, Polars and other Arrow libraries into forms that read.py takes.

A column becomes a pyarrow array where that needs no copy, and otherwise a NumPy array of numbers or
an `ObjectColumn`. pandas and Polars are never imported here, and pyarrow only to read a column.
"""

import sys
from collections.abc import Sequence
from contextlib import suppress
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ringmill._batch.arrays import is_array
from ringmill._batch.arrow_rows import is_arrow, read_arrow_coefficients
from ringmill._errors import InputError, InputTypeError

_MIN_PYARROW = 16  # the first with string views, and with streams of any type
_MAX_LISTED_COLUMNS = 20


class ObjectColumn(Sequence[Any]):
    """A column of Python objects. Unlike a list, it may hold text, and pandas's nulls."""

    def __init__(self, items: list[Any] | NDArray[Any]) -> None:
        self.items = items

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, index: Any) -> Any:
        return self.items[index]


def _is_pandas(value: object) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(
        value,
        (pandas.Series, pandas.Index, pandas.DataFrame, pandas.api.extensions.ExtensionArray),
    )


def _is_polars(value: object) -> bool:
    polars = sys.modules.get("polars")
    return polars is not None and isinstance(value, (polars.Series, polars.DataFrame))


def is_column(value: object) -> bool:
    """Whether the value is a column or a table of some library. It does not read a stream."""
    if isinstance(value, (list, tuple, np.ndarray, bytes)):
        return False
    if is_arrow(value) or type(value) is ObjectColumn or _is_pandas(value) or _is_polars(value):
        return True
    # An array that offers DLPack too is read that way, since it may be on a GPU.
    kind = type(value)
    offers_arrow = hasattr(kind, "__arrow_c_stream__") or hasattr(kind, "__arrow_c_array__")
    return offers_arrow and not is_array(value)


def is_null(item: object) -> bool:
    """Whether an item of a column of objects is one of pandas's marks for a missing value."""
    if item is None or (isinstance(item, float | np.floating) and item != item):
        return True
    pandas = sys.modules.get("pandas")
    return pandas is not None and (item is pandas.NA or item is pandas.NaT)


def _pyarrow(min_version: int = _MIN_PYARROW) -> ModuleType | None:
    try:
        import pyarrow
    except ImportError:
        return None
    return pyarrow if int(pyarrow.__version__.partition(".")[0]) >= min_version else None


def list_columns(names: Sequence[object]) -> str:
    """The names of a table's columns, for an error. A long list is cut short."""
    more = len(names) - _MAX_LISTED_COLUMNS
    return f"{list(names[:_MAX_LISTED_COLUMNS])}{f' and {more} more' if more > 0 else ''}"


def _require_one_column(name: str, columns: Sequence[object]) -> None:
    if len(columns) != 1:
        raise InputError(
            f"{name}: got a table with the columns {list_columns(columns)}, expected one column"
        )


def _from_pandas(name: str, value: Any) -> Any:
    """The values of a pandas object in order of position. Its index is ignored."""
    pandas = sys.modules["pandas"]
    if isinstance(value, pandas.DataFrame):
        _require_one_column(name, value.columns)
        value = value.iloc[:, 0]
    if isinstance(value, pandas.MultiIndex):
        raise InputTypeError(f"{name}: got a MultiIndex, expected one of its levels")
    if isinstance(value, pandas.api.extensions.ExtensionArray):
        value = pandas.Series(value, dtype=value.dtype, copy=False)
    array, dtype = value.array, value.dtype
    kind = dtype.kind if isinstance(dtype, np.dtype) else None
    if kind == "O" or getattr(dtype, "storage", None) == "python":
        return ObjectColumn(np.asarray(array))
    if kind in ("S", "i", "u"):
        return np.asarray(array)
    if pyarrow := _pyarrow(min_version=0):
        # Arrow has no type for some values, such as categories that are key objects.
        with suppress(pyarrow.ArrowException, TypeError, UnicodeError):
            return pyarrow.array(array, from_pandas=True)
    if kind is not None and not array.isna().all():
        return np.asarray(array)
    return ObjectColumn(np.asarray(array.astype(object)))


def _from_polars(name: str, value: Any) -> Any:
    polars = sys.modules["polars"]
    if isinstance(value, polars.DataFrame):
        _require_one_column(name, value.columns)
        value = value.to_series()
    dtype = value.dtype
    # Polars would export Python objects to Arrow as their addresses, typed as binary.
    if dtype != polars.Object:
        with suppress(InputError):  # pyarrow is absent, or an old Polars exports categories wrongly
            return _from_arrow_interface(name, value)
    is_nested = dtype in (polars.Array, polars.List)
    number = dtype.inner if is_nested else dtype
    fits_numpy = number.is_integer() and str(number) not in ("Int128", "UInt128")
    is_dense = fits_numpy and dtype != polars.List and not value.null_count()
    if is_dense and (array := value.to_numpy()).dtype.kind in "iu":  # a null in a row gives floats
        return array
    if is_nested and number == polars.UInt8:
        return ObjectColumn(
            [None if row is None or row.null_count() else row.to_numpy() for row in value]
        )
    kinds = (
        polars.Binary,
        polars.String,
        polars.Categorical,
        polars.Enum,
        polars.Object,
        polars.Null,
    )
    if number.is_integer() or dtype in kinds:
        return ObjectColumn(value.to_list())
    return _from_arrow_interface(name, value)


def _from_arrow_interface(name: str, value: Any) -> Any:
    """Reads an object of the Arrow PyCapsule interface. A stream is read once, to its end."""
    pyarrow: Any = sys.modules.get("pyarrow")
    tables = pyarrow and (pyarrow.Table, pyarrow.RecordBatch, pyarrow.RecordBatchReader)
    if tables and isinstance(value, tables):
        _require_one_column(name, value.schema.names)  # before a reader is used up
        return (value.read_all() if hasattr(value, "read_all") else value).column(0)
    if (pyarrow := _pyarrow()) is None:
        raise InputError(
            f"{name}: reading this {type(value).__name__} needs pyarrow {_MIN_PYARROW} or later: "
            "pip install --upgrade pyarrow"
        )
    try:
        is_stream = hasattr(value, "__arrow_c_stream__")
        column = pyarrow.chunked_array(value) if is_stream else pyarrow.array(value)
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"{name}: cannot read this {type(value).__name__}: {error}") from error
    if not pyarrow.types.is_struct(column.type):
        return column
    _require_one_column(name, [field.name for field in column.type])  # a table comes as structs
    return column.flatten()[0]


def read_table(name: str, value: Any) -> Any:
    """A table of any library, for which `is_column` holds, as a pyarrow Table."""
    import pyarrow

    if isinstance(value, pyarrow.Table):
        return value
    if _is_polars(value) and sys.modules["polars"].Object in getattr(value, "dtypes", ()):
        raise InputTypeError(f"{name}: got a column of Python objects, which Arrow cannot hold")
    try:
        return pyarrow.table(value)
    except (pyarrow.ArrowException, TypeError, ValueError) as error:
        # For pandas, the error's first part quotes a value, which may be a secret. Its last names
        # the column.
        kind, reason = type(value).__name__, error.args[-1]
        raise InputError(f"{name}: cannot read this {kind} as a table: {reason}") from None


def read_column(name: str, value: Any) -> Any:
    """A column, or a table of one, in one of the three forms. Other values come back as they are.

    A stream is used up, so a caller that looks at an argument twice must keep the result.
    """
    if not is_column(value) or is_arrow(value) or type(value) is ObjectColumn:
        return value
    if _is_pandas(value):
        return _from_pandas(name, value)
    return (_from_polars if _is_polars(value) else _from_arrow_interface)(name, value)


def read_coefficients(name: str, value: Any, n: int) -> Any:
    """A column of integers, or of lists of `n` integers, as a NumPy array or a list.

    A null is an error. The caller checks the shape, and the types of a list's items.
    """
    column = read_column(name, value)
    if is_arrow(column):
        return read_arrow_coefficients(name, column, n)
    if not isinstance(column, ObjectColumn):
        return column
    items = list(column.items)
    for i, item in enumerate(items):
        if is_null(item):
            raise InputError(f"{name}[{i}]: got a null, expected no missing coefficients")
    return items
