"""The forms that arguments may take, for type checkers.

Most batch methods have two overloads. The first takes only host arguments and no `out=`, and
returns a NumPy array. The second takes everything, and returns `OutT`.

In the second, a batch is written `HostBatch | BatchT`, which means the same as `BatchLike`. The
reason is that mypy returns Any when several overloads match an argument whose type contains Any, as
every NDArray's does, unless that parameter has the same type in each. For a NumPy argument
`HostBatch | BatchT` reduces to `HostBatch`, so the first overload wins. For an argument that is Any
itself, such as an array of a library without type hints, the result is rightly Any. Each parameter
needs a type variable of its own, since the arguments may come from different libraries.
"""

import typing
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ringmill._batch.arrays import DeviceArray

if TYPE_CHECKING:
    from typing_extensions import TypeVar
else:

    def TypeVar(name, *, default=None, **options):  # noqa: N802
        """Drops `default`, which only checkers read, and which `typing` lacks before 3.13."""
        return typing.TypeVar(name, **options)


class Buffer(Protocol):
    """An object with the buffer protocol, such as an mmap."""

    def __buffer__(self, flags: int, /) -> memoryview: ...


class DLPackArray(Protocol):
    """An array on the host or a GPU: a DeviceArray, or one of NumPy, CuPy, PyTorch or JAX."""

    def __dlpack_device__(self) -> tuple[object, object]: ...


class ArrowArray(Protocol):
    """A pyarrow Array or ChunkedArray."""

    @property
    def null_count(self) -> int: ...
    def to_pylist(self) -> object: ...


class ArrowStreamExporter(Protocol):
    """A pandas or Polars Series, a table of one column, or any other source of an Arrow stream."""

    def __arrow_c_stream__(self) -> object: ...


class ArrowArrayExporter(Protocol):
    """Any library's Arrow array."""

    def __arrow_c_array__(self) -> object: ...


class PandasColumn(Protocol):
    """A pandas Series, Index or array, of which only a Series exports to Arrow."""

    def isna(self) -> object: ...
    def to_numpy(self) -> object: ...


Integer: TypeAlias = int | np.integer[Any]
ByteArray: TypeAlias = NDArray[np.uint8]
Residues: TypeAlias = NDArray[np.integer[Any]]

BytesLike: TypeAlias = bytes | bytearray | memoryview | ByteArray
BufferLike: TypeAlias = BytesLike | Buffer

Column: TypeAlias = ArrowArray | ArrowStreamExporter | ArrowArrayExporter | PandasColumn

HostIntegers: TypeAlias = Sequence[Integer | None] | NDArray[Any] | Column
IntegersLike: TypeAlias = HostIntegers | DLPackArray

HostBatch: TypeAlias = (
    Sequence[BufferLike | None] | NDArray[Any] | Column | tuple[BytesLike, HostIntegers]
)
BatchLike: TypeAlias = HostBatch | DLPackArray | tuple[BytesLike | DLPackArray, IntegersLike]

# A recursive alias would accept a str, which is a sequence of itself.
_Row: TypeAlias = Sequence[Integer | NDArray[Any]]
HostPolynomials: TypeAlias = (
    NDArray[Any] | Column | _Row | Sequence[_Row] | Sequence[Sequence[_Row]]
)
PolynomialsLike: TypeAlias = HostPolynomials | DLPackArray

BatchT = TypeVar("BatchT", bound=BatchLike)
BatchT2 = TypeVar("BatchT2", bound=BatchLike)
BatchT3 = TypeVar("BatchT3", bound=BatchLike)
BatchT4 = TypeVar("BatchT4", bound=BatchLike)
IntegersT = TypeVar("IntegersT", bound=IntegersLike)
PolynomialsT = TypeVar("PolynomialsT", bound=PolynomialsLike)
PolynomialsT2 = TypeVar("PolynomialsT2", bound=PolynomialsLike)
PolynomialsT3 = TypeVar("PolynomialsT3", bound=PolynomialsLike)

# The type of `out=`, or without one a DeviceArray. A checker cannot tell where another library's
# array lies, so it takes a PyTorch tensor, for example, to be on a GPU.
OutT = TypeVar("OutT", bound=DLPackArray, default=DeviceArray)

# The arrays within a result, such as Plaintexts: its rows, and its verdicts.
RowsT_co = TypeVar("RowsT_co", bound=DLPackArray, covariant=True, default=NDArray[Any])
OkT_co = TypeVar("OkT_co", bound=DLPackArray | None, covariant=True, default=Any)
