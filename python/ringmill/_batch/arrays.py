"""Arrays in the library's own memory, and View, which describes any library's array."""

import itertools
import math
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib import import_module
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, NoReturn, SupportsIndex, TypeAlias, cast

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ringmill import _native
from ringmill._checks import checked_int
from ringmill._errors import (
    Error,
    InputError,
    InputTypeError,
    refuse_truth,
    wrong_type,
)

Shape: TypeAlias = SupportsIndex | Iterable[SupportsIndex]

# The flags of `ringmill_batch`, which ringmill.h describes.
ON_DEVICE, SHARED, SIGNED, SCATTERED, BOOLEAN, DISCARDABLE, PREPARED = 1, 2, 4, 16, 32, 64, 128

# The capsule of NumPy's C API, for python/binding/layout.cpp. NumPy's own headers find it this way.
_CORE = "numpy.core" if np.__version__.startswith("1.") else "numpy._core"
NUMPY_API: object = import_module(f"{_CORE}._multiarray_umath")._ARRAY_API

_MAX_OVERLAP_WORK: Any = 10**6  # Any, since NumPy's hints allow only -1 and 0
_HOST_ARRAYS = np.ndarray, memoryview
_DLPACK_CUDA, _DLPACK_MANAGED = 2, 13
_LEGACY_STREAM = 1  # DLPack's number for CUDA's default stream, which calls on device data wait for


def checked_shape(shape: Shape) -> tuple[int, ...]:
    """The shape as a tuple of ints."""
    return tuple(
        checked_int("shape", n) for n in (shape if isinstance(shape, Iterable) else [shape])
    )


def _checked_layout(shape: Shape, dtype: DTypeLike) -> tuple[tuple[int, ...], np.dtype[Any], int]:
    """The checked shape and dtype, and the size in bytes."""
    sizes = checked_shape(shape)
    try:
        kind = np.dtype(dtype)
    except TypeError as error:
        raise InputTypeError(f"dtype: {error}") from error
    if kind.kind not in "biufc" or not kind.isnative:
        raise InputTypeError(f"dtype: got {kind}, expected a numeric dtype")
    return sizes, kind, checked_int("the size in bytes", math.prod(sizes) * kind.itemsize)


def _allocate(shape: tuple[int, ...], dtype: DTypeLike, gpu: int | None) -> _native.Layout:
    kind = np.dtype(dtype)
    return _native.allocate(shape, f"{kind.kind}{kind.itemsize}", gpu)


class DeviceArray:
    """A dense array in a GPU's memory, wiped when it is freed if it may hold a secret.

    Batch calls return one when an argument is on a GPU, and `device_empty` and `to_device` make
    one. CuPy, PyTorch and JAX take it without a copy through their `from_dlpack`. It can be indexed
    and sliced along its first axis. The constructor takes a `shape`, a `dtype` and the number of a
    `gpu`.

    Attributes:
        ok: Only an array of verdicts has it, where it is the array itself, and a result of
            errors="mask", where it has a bool for each row.
    """

    __module__ = "ringmill"  # a call may return one before its public name has been loaded

    def __init__(self, shape: Shape, dtype: DTypeLike, gpu: int) -> None:
        self._layout = _allocate(*_checked_layout(shape, dtype)[:2], gpu)

    @property
    def shape(self) -> tuple[int, ...]:
        """The length of each axis."""
        return self._layout.shape

    @property
    def dtype(self) -> np.dtype[Any]:
        """The NumPy dtype of the items."""
        return self._layout.dtype

    @property
    def nbytes(self) -> int:
        """The bytes that the items take."""
        return math.prod(self.shape) * self.dtype.itemsize

    @property
    def device(self) -> str:
        """The GPU that holds the array, such as "cuda:0"."""
        return f"cuda:{self._layout.gpu}"

    def to_numpy(self) -> NDArray[Any]:
        """A copy of the array in host memory."""
        return View.of("array", self).to_numpy()

    def reshape(self, *shape: Any) -> "DeviceArray":
        """The same memory, with another `shape`, which is given as in NumPy."""
        try:
            sizes = np.broadcast_to(False, self.shape).reshape(*shape).shape
        except ValueError as error:
            raise InputError(f"shape: {error}") from error
        return device_array_of(self._layout.dense_part(0, sizes))

    def __getitem__(self, index: SupportsIndex | slice) -> "DeviceArray":
        """A part of the first axis, in the same memory. A slice takes no step."""
        if not isinstance(index, slice | SupportsIndex):
            raise wrong_type("index", index, "an integer or a slice")
        rows = range(len(self))[index]
        if isinstance(rows, range) and rows.step != 1:
            raise InputError("index: a slice of a DeviceArray takes no step")
        first, count = (rows, ()) if isinstance(rows, int) else (rows.start, (len(rows),))
        offset = first * self._layout.strides[0]
        return device_array_of(self._layout.dense_part(offset, (*count, *self.shape[1:])))

    def all(self) -> bool:
        """Whether every item is nonzero. The array is copied to the host to find out.

        A result of errors="mask" tells instead whether every item succeeded.
        """
        return bool(self.to_numpy().all())

    if TYPE_CHECKING:  # a checker that saw __getattr__ would accept every attribute
        ok: "DeviceArray"
    else:

        def __getattr__(self, name: str) -> "DeviceArray":
            if name == "ok" and self.dtype == np.bool_:
                return self
            raise AttributeError(f"a DeviceArray has no attribute {name!r}")

    def __len__(self) -> int:
        return self.shape[0]

    def __bool__(self) -> NoReturn:
        refuse_truth(".all()")

    def __repr__(self) -> str:
        return f"DeviceArray(shape={self.shape}, dtype={self.dtype}, device={self.device!r})"

    def __array__(self, dtype: object = None, copy: object = None) -> NoReturn:
        raise InputTypeError(f"this array is on {self.device}; copy it with .to_numpy()")

    def __dlpack_device__(self) -> tuple[int, int]:
        return _DLPACK_CUDA, self._layout.gpu or 0

    def __dlpack__(
        self,
        *,
        stream: object = None,
        max_version: object = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        # Calls finish before they return, so the data is ready for every stream.
        if copy or dl_device not in (None, self.__dlpack_device__()):
            raise BufferError("a DeviceArray is shared in place; .to_numpy() makes a copy")
        return _native.make_capsule(self._layout)


Array: TypeAlias = NDArray[Any] | DeviceArray


def device_array_of(layout: _native.Layout) -> DeviceArray:
    """The DeviceArray of memory that the binding has allocated."""
    array = DeviceArray.__new__(DeviceArray)
    array._layout = layout
    return array


def _capsule_of(array: Any) -> object:
    """The array's DLPack capsule. Version 1.0 is tried first, since it has a read-only flag."""
    try:
        return array.__dlpack__(stream=_LEGACY_STREAM, max_version=(1, 0))
    except TypeError:
        return array.__dlpack__(stream=_LEGACY_STREAM)


def _is_immutable(array: Any) -> bool:
    """Whether the array is read-only although DLPack does not say so.

    JAX exports by an older DLPack, which has no such flag, so its other interfaces are asked.
    """
    with suppress(AttributeError, KeyError, RuntimeError, TypeError):
        return bool(array.__cuda_array_interface__["data"][1])
    with suppress(BufferError, TypeError, ValueError):
        return memoryview(array).readonly
    return False


def layout_of(name: str, array: Any, is_output: bool) -> _native.Layout:
    """What `_native.layout_of` calls for any array but a plain NumPy one."""
    if isinstance(array, DeviceArray):
        return array._layout
    if isinstance(array, _HOST_ARRAYS):
        if isinstance(array, np.ndarray) and isinstance(array, np.ma.MaskedArray):
            raise wrong_type(name, array, "an array with no mask")
        return _native.layout_of(name, np.asarray(array))
    if not hasattr(array, "__dlpack_device__"):
        raise wrong_type(name, array, "an array")
    is_on_gpu = array.__dlpack_device__()[0] in (_DLPACK_CUDA, _DLPACK_MANAGED)
    try:
        if is_on_gpu:
            layout, has_read_only_flag = _native.read_capsule(name, _capsule_of(array))
        else:
            layout, has_read_only_flag = _native.layout_of(name, np.from_dlpack(array)), False
    except Error:
        raise
    except (BufferError, RuntimeError, TypeError) as error:
        raise InputTypeError(f"{name}: cannot read this array: {error}") from error
    if is_output and not has_read_only_flag and _is_immutable(array):
        layout.is_writable = False
    return layout


@dataclass(slots=True)
class View:
    """Where an array's items lie: on the host if `gpu` is None, and otherwise on that GPU.

    Strides count bytes. It is a `_native.Layout` that can be sliced, copied and compared.
    """

    address: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    dtype: np.dtype[Any]
    gpu: int | None
    owner: object  # keeps the memory alive

    @staticmethod
    def of(name: str, array: Any) -> "View":
        """The view of a NumPy array, a memoryview or a DLPack array. `name` is for errors."""
        return view_of(_native.layout_of(name, array))

    def rows(self, start: int, stop: int) -> "View":
        """The view of `array[start:stop]`."""
        if start == 0 and stop == self.shape[0]:
            return self
        if isinstance(self.owner, np.ndarray):
            return View.of("rows", self.owner[start:stop])
        address = self.address + start * self.strides[0]
        return replace(self, address=address, shape=(stop - start, *self.shape[1:]))

    def _geometry(self) -> _native.Layout:
        return _native.Layout(self.address, self.shape, self.strides, self.dtype.itemsize)

    @property
    def extent(self) -> tuple[int, int]:
        """The address of its lowest byte, and the one after its highest."""
        return self._geometry().extent

    def _as_ndarray(self) -> NDArray[Any]:
        """A NumPy array at the same addresses. On a GPU, its items must not be touched."""
        layout = {"shape": self.shape, "strides": self.strides, "typestr": self.dtype.str}
        interface = {**layout, "data": (self.address, False), "version": 3}
        return np.asarray(SimpleNamespace(__array_interface__=interface))

    def overlaps(self, other: "View") -> bool:
        """Whether the two share a byte. Fields of the same records do not."""
        (begin, end), (other_begin, other_end) = self.extent, other.extent
        if end <= other_begin or other_end <= begin:
            return False
        try:
            return np.shares_memory(
                self._as_ndarray(), other._as_ndarray(), max_work=_MAX_OVERLAP_WORK
            )
        except (np.exceptions.TooHardError, OverflowError):
            return True

    @property
    def row_size(self) -> int:
        """The bytes in one item of the first axis."""
        return math.prod(self.shape[1:]) * self.dtype.itemsize

    @property
    def has_contiguous_rows(self) -> bool:
        """Whether the C ABI can take the array without a copy. It must be 1-D or 2-D."""
        return self._geometry().has_contiguous_rows

    def dense(self) -> "View":
        """A C-contiguous copy on the same device."""
        if self.gpu is None:
            return View.of("copy", host_copy(self._as_ndarray(), self.dtype.newbyteorder("=")))
        copy = view_of(_allocate(self.shape, self.dtype, self.gpu))
        # One call copies two axes of contiguous runs.
        axes, run = (
            [(1, 0), (1, 0), *zip(self.shape, self.strides, strict=True)],
            self.dtype.itemsize,
        )
        while len(axes) > 2 and axes[-1][1] == run:
            run *= axes.pop()[0]
        *others, (rows, row_stride), (columns, column_stride) = axes
        offsets = itertools.product(*([i * step for i in range(n)] for n, step in others))
        for k, offset in enumerate(offsets):
            to, start = copy.address + k * rows * columns * run, self.address + sum(offset)
            _native.gather(to, start, rows, columns, run, row_stride, column_stride, self.gpu)
        return copy

    def zero(self) -> None:
        """Overwrites the array with zeros. Its rows must be contiguous, and in rising order."""
        if 0 in self.shape:
            return
        if self.gpu is None:
            self._as_ndarray()[...] = 0
            return
        width = math.prod(self.shape[-1:]) * self.dtype.itemsize
        *others, (count, stride) = sorted(
            [(1, 0), *zip(self.shape[:-1], self.strides, strict=False)]
        )
        for offsets in itertools.product(*([i * step for i in range(n)] for n, step in others)):
            address = self.address + sum(offsets)
            _native.zero(
                _native.Batch(address, count, width, stride * (count > 1), 0, 0, 0, ON_DEVICE)
            )

    def to_numpy(self) -> NDArray[Any]:
        """The array itself if it is on the host, and otherwise a copy there."""
        if self.gpu is None:
            return np.asarray(self.owner)
        host = host_empty(self.shape, self.dtype)
        if host.size:
            source = self if self.strides == host.strides else self.dense()
            _native.copy(host.ctypes.data, source.address, host.nbytes, self.gpu)
        return host


def view_of(layout: _native.Layout) -> View:
    """The view with the same fields."""
    return View(
        layout.address, layout.shape, layout.strides, layout.dtype, layout.gpu, layout.owner
    )


def host_empty(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """Like `np.empty` for a numeric dtype, but from the pool, and wiped with its last view."""
    array: NDArray[Any] = _native.array_of(_allocate(shape, dtype, None))
    return array


def host_copy(array: NDArray[Any], dtype: DTypeLike) -> NDArray[Any]:
    """Like `array.astype(dtype)`, but C-contiguous, and wiped with its last view."""
    copy = host_empty(array.shape, dtype)
    np.copyto(copy, array, casting="unsafe")
    return copy


def release_memory() -> int:
    """Gives back the memory that ringmill keeps for later calls, on the host and on every GPU.

    The memory of freed results is kept in bounded pools, so that the next call need not allocate.
    Results that are still in use are not affected. The call may wait for a GPU's work.

    Returns:
        The number of bytes that it gave back.
    """
    return _native.release_memory()


def is_array(value: object) -> bool:
    """Whether `View.of` takes the value."""
    return isinstance(value, _HOST_ARRAYS) or hasattr(value, "__dlpack_device__")


def gpu_number(device: str) -> int:
    """The N of "cuda:N", or 0 for "cuda"."""
    kind, colon, number = str(device).lower().partition(":")
    if kind != "cuda" or (colon and not number.isdecimal()):
        raise InputError(f"device: got {device!r}, expected cuda or cuda:N")
    return checked_int("device", int(number or 0), maximum=2**31 - 1)


def device_empty(shape: Shape, dtype: DTypeLike = np.uint8, device: str = "cuda") -> DeviceArray:
    """Allocates an uninitialised array on a GPU, for use as `out=`.

    Args:
        shape: An integer or a tuple of them.
        dtype: A numeric NumPy dtype.
        device: "cuda" or "cuda:N".

    Raises:
        DeviceError: The GPU is absent or full.
    """
    return DeviceArray(shape, dtype, gpu_number(device))


def to_device(array: ArrayLike, device: str = "cuda") -> DeviceArray:
    """Copies a host array to a GPU.

    Args:
        array: A numeric array, or anything that NumPy makes one of.
        device: "cuda" or "cuda:N".

    Raises:
        DeviceError: The GPU is absent or full.
    """
    if isinstance(array, np.ma.MaskedArray):
        raise wrong_type("array", array, "an array with no mask")
    host = np.atleast_1d(array)
    copy = device_empty(host.shape, host.dtype, device)
    if not host.flags.c_contiguous:
        host = host_copy(host, host.dtype)
    _native.copy(copy._layout.address, host.ctypes.data, host.nbytes, gpu_number(device))
    return copy


def pinned_empty(shape: Shape, dtype: DTypeLike = np.uint8) -> NDArray[Any]:
    """Allocates an uninitialised NumPy array in pinned (page-locked) host memory.

    A GPU reads and writes it with no staging copy. With no GPU it is an ordinary array.

    Args:
        shape: An integer or a tuple of them.
        dtype: A numeric NumPy dtype.
    """
    sizes, kind, size = _checked_layout(shape, dtype)
    return np.ndarray(sizes, kind, cast(memoryview, _native.pinned_buffer(size)))
