"""SWIFFT, the linear function inside SWIFFTX."""

from collections.abc import Callable
from functools import partial
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ringmill import _native
from ringmill._batch.arrays import Array, View, host_empty, is_array
from ringmill._batch.columns import is_column, read_coefficients
from ringmill._batch.items import read_buffer
from ringmill._batch.rows import ArrayRows, SharedRow, rows_per_window
from ringmill._batch.types import (
    BatchLike,
    BatchT,
    BatchT2,
    ByteArray,
    BytesLike,
    DLPackArray,
    HostBatch,
    HostPolynomials,
    Integer,
    OutT,
    PolynomialsLike,
    PolynomialsT,
    PolynomialsT2,
    Residues,
)
from ringmill._checks import checked_bool, checked_int
from ringmill._errors import InputError, InputTypeError, wrong_type
from ringmill._native import (
    ConvertedRows,
    Rows,
    check_counts,
    gpu_of,
    output,
    read_batch,
)
from ringmill._settings import Configured

_MODULUS = 257
_VALUES, _PACKED = 64, 65  # the values in an output, and its bytes when packed


def _integers(name: str, value: Any) -> NDArray[Any]:
    if is_column(value) and not hasattr(value, "columns"):  # NumPy reads a table as rows
        value = read_coefficients(name, value, _VALUES)
    try:
        array = View.of(name, value).to_numpy() if is_array(value) else np.asarray(value)
    except ValueError as error:
        raise wrong_type(name, value, "an array of integers with rows of one length") from error
    if array.dtype.kind not in "iu":
        raise InputTypeError(f"{name}: got dtype {array.dtype}, expected integers")
    return array


def _read_key(key: ArrayLike) -> NDArray[np.uint16]:
    rows = _integers("key", key).copy()
    if rows.ndim == 1 and rows.size % _VALUES == 0:
        rows = rows.reshape(-1, _VALUES)
    if rows.ndim != 2 or rows.shape[1] != _VALUES:
        raise InputError(f"key: got shape {rows.shape}, expected 1 to 32 rows of {_VALUES}")
    for i, j in np.argwhere((rows < 0) | (rows > 256))[:1]:
        hint = "; take a centred key modulo 257" if -128 <= rows[i, j] < 0 else ""
        raise InputError(f"key[{i}][{j}]: got {rows[i, j]}, expected 0 to 256{hint}")
    return np.array(rows, np.uint16, order="C")


def _read_values(name: str, value: Any) -> View:
    """Reads one output or rows of them as uint16. A number stands for 64 copies of itself."""
    if isinstance(value, int) and not isinstance(value, bool):
        value %= _MODULUS
    view = View.of(name, value) if is_array(value) and not is_column(value) else None
    if view is not None and view.dtype == np.uint8:
        raise InputTypeError(
            f"{name}: got bytes, expected 64 values; packed outputs cannot be combined"
        )
    if view is None or view.dtype != np.uint16 or not view.shape:
        if view is not None and view.gpu is not None:
            raise InputTypeError(f"{name}: got dtype {view.dtype} on a GPU, expected uint16")
        integers = _integers(name, value)
        residues = host_empty(integers.shape or (_VALUES,), np.uint16)
        np.remainder(integers, np.uint16(_MODULUS), out=residues, casting="unsafe")
        view = View.of(name, residues)
    if len(view.shape) > 2 or view.shape[-1] != _VALUES:
        raise InputError(f"{name}: got shape {view.shape}, expected (64,) or (count, 64)")
    return view


def _as_rows(name: str, view: View) -> Rows:
    return ConvertedRows(ArrayRows(name, view) if len(view.shape) == 2 else SharedRow(name, view))


class Swifft(Configured):
    """SWIFFT, which maps 8 bytes for each row of its key to 64 values modulo 257.

    It is linear, so it is no general hash, MAC or PRF.

    Args:
        key: 1 to 32 rows of 64 integers from 0 to 256. It is public. The default is
            `standard_key()`.
        device: "cpu", "cuda", "cuda:N" or "auto". "auto" chooses for each call, by the batch's size
            and where its data lies. A named device never falls back to another.
        threads: The CPU threads to use. The default is one for each core that the process may use.
        simd: Caps the CPU's vector instructions at "portable", "neon", "avx2" or "avx512".
        chunk: Caps the items that are worked on at a time.

    Raises:
        InputError: The key or an option is not valid.
        DeviceError: The named device is not available.
    """

    def __init__(
        self,
        key: ArrayLike | None = None,
        device: str = "auto",
        *,
        threads: int | None = None,
        simd: str | None = None,
        chunk: int | None = None,
    ) -> None:
        config = self._configure(device, threads, simd, chunk)
        self.key = _read_key(self.standard_key() if key is None else key)
        self.key.flags.writeable = False
        self._native = _native.Swifft(self.key.ctypes.data, len(self.key), *config)
        self._simd = self._native.target

    @staticmethod
    def standard_key(index: int = 0) -> NDArray[np.uint16]:
        """SWIFFTX's key of `index` 0, 1 or 2, with 32 rows. LibSWIFFT uses the first."""
        raw = _native.swifft_standard_key(checked_int("index", index, 0, 2))
        return np.frombuffer(raw, np.uint16).reshape(-1, _VALUES).copy()

    @property
    def block_size(self) -> int:
        """The bytes of input: 8 for each row of the key."""
        return 8 * len(self.key)

    def __repr__(self) -> str:
        return f"Swifft(<{len(self.key)} rows>, device={self.device!r})"

    def __reduce__(self) -> tuple[object, ...]:
        return partial(type(self), self.key, **self._options), ()

    def compute(
        self, block: BytesLike, *, signs: BytesLike | None = None, packed: bool = False
    ) -> Residues:
        """Returns the output for one block: 64 uint16 values.

        Args:
            block: `block_size` bytes.
            signs: As many bytes again. A bit of the block counts as -1 where this has a bit set.
            packed: Returns the 65 bytes of `pack` instead.
        """
        rows = {}
        for name, value in ("block", block), ("signs", signs):
            if name == "block" or value is not None:
                rows[name] = [data := read_buffer(name, value)]
                if len(data) != self.block_size:
                    raise InputError(
                        f"{name}: got {len(data)} bytes, SWIFFT needs {self.block_size}"
                    )
        result = self.compute_batch(rows["block"], signs=rows.get("signs"), packed=packed)
        return np.asarray(result).reshape(-1)

    @overload
    def compute_batch(
        self,
        blocks: HostBatch,
        *,
        signs: HostBatch | None = None,
        packed: bool = False,
        out: None = None,
    ) -> Residues: ...
    @overload
    def compute_batch(
        self,
        blocks: HostBatch | BatchT,
        *,
        signs: HostBatch | BatchT2 | None = None,
        packed: bool = False,
        out: OutT | None = None,
    ) -> OutT: ...
    def compute_batch(
        self,
        blocks: BatchLike,
        *,
        signs: BatchLike | None = None,
        packed: bool = False,
        out: DLPackArray | None = None,
    ) -> DLPackArray:
        """Computes the output for each block.

        Args:
            blocks: A batch of `block_size` bytes each.
            signs: A batch with each block's signs, as for `compute`.
            packed: Returns the 65 bytes of `pack` for each instead.
            out: An array to write the result to, and to return.

        Returns:
            A (count, 64) uint16 array, or a (count, 65) uint8 one. It is on a GPU if an argument
                is.
        """
        rows = read_batch("blocks", blocks, self.block_size)
        sign_rows = None if signs is None else read_batch("signs", signs, self.block_size)
        count = rows.count or 0
        check_counts(count, "blocks", sign_rows)
        width, dtype = (_PACKED, "u1") if checked_bool("packed", packed) else (_VALUES, "u2")
        results = output("out", out, (count, width), dtype, gpu_of(rows, sign_rows))
        self._native.compute(count, results, rows, sign_rows)
        result: Array = results.array
        return result

    @overload
    def add(
        self, a: Integer | HostPolynomials, b: Integer | HostPolynomials, *, out: None = None
    ) -> Residues: ...
    @overload
    def add(
        self,
        a: Integer | HostPolynomials | PolynomialsT,
        b: Integer | HostPolynomials | PolynomialsT2,
        *,
        out: OutT | None = None,
    ) -> OutT: ...
    def add(
        self,
        a: Integer | PolynomialsLike,
        b: Integer | PolynomialsLike,
        *,
        out: DLPackArray | None = None,
    ) -> DLPackArray:
        """Adds `a` and `b` value by value, modulo 257, into `out` or a new uint16 array.

        Each operand is one output, a (count, 64) array of them, or a number.
        """
        return self._combine(self._native.add, out, a=a, b=b)

    @overload
    def subtract(
        self, a: Integer | HostPolynomials, b: Integer | HostPolynomials, *, out: None = None
    ) -> Residues: ...
    @overload
    def subtract(
        self,
        a: Integer | HostPolynomials | PolynomialsT,
        b: Integer | HostPolynomials | PolynomialsT2,
        *,
        out: OutT | None = None,
    ) -> OutT: ...
    def subtract(
        self,
        a: Integer | PolynomialsLike,
        b: Integer | PolynomialsLike,
        *,
        out: DLPackArray | None = None,
    ) -> DLPackArray:
        """Like `add`, but gives `a` minus `b`, into `out` or a new array."""
        return self._combine(self._native.subtract, out, a=a, b=b)

    @overload
    def multiply(
        self, a: Integer | HostPolynomials, b: Integer | HostPolynomials, *, out: None = None
    ) -> Residues: ...
    @overload
    def multiply(
        self,
        a: Integer | HostPolynomials | PolynomialsT,
        b: Integer | HostPolynomials | PolynomialsT2,
        *,
        out: OutT | None = None,
    ) -> OutT: ...
    def multiply(
        self,
        a: Integer | PolynomialsLike,
        b: Integer | PolynomialsLike,
        *,
        out: DLPackArray | None = None,
    ) -> DLPackArray:
        """Like `add`, but gives `a` times `b`, into `out` or a new array."""
        return self._combine(self._native.multiply, out, a=a, b=b)

    @overload
    def pack(self, outputs: HostPolynomials, *, out: None = None) -> ByteArray: ...
    @overload
    def pack(self, outputs: HostPolynomials | PolynomialsT, *, out: OutT | None = None) -> OutT: ...
    def pack(self, outputs: PolynomialsLike, *, out: DLPackArray | None = None) -> DLPackArray:
        """Packs each of the `outputs` into 65 bytes, into `out` or a new uint8 array.

        LibSWIFFT's compact form is the first 64 of them.
        """
        return self._combine(self._native.pack, out, outputs=outputs)

    def sum(self, outputs: PolynomialsLike) -> NDArray[np.uint16]:
        """The sum of a (count, 64) array of `outputs`, modulo 257. It is always on the host."""
        view = _read_values("outputs", outputs)
        if len(view.shape) != 2:
            raise InputError(f"outputs: got shape {view.shape}, expected (count, 64)")
        total = np.zeros(_VALUES, np.uint16)
        step = rows_per_window(2 * _VALUES)
        for start in range(0, view.shape[0], step):
            rest = view.rows(start, min(start + step, view.shape[0]))
            # Each round adds one half of the rows to the other. An odd row goes to the total.
            while count := rest.shape[0]:
                if count % 2:
                    total = np.asarray(self.add(total, rest.rows(count - 1, count).to_numpy()[0]))
                halves = {"a": rest.rows(0, count // 2), "b": rest.rows(count // 2, count // 2 * 2)}
                rest = View.of("sum", self._apply(self._native.add, None, halves))
        return total

    def _combine(self, call: Callable[..., None], out: Any, **operands: Any) -> Array:
        return self._apply(
            call, out, {name: _read_values(name, value) for name, value in operands.items()}
        )

    def _apply(self, call: Callable[..., None], out: Any, operands: dict[str, View]) -> Array:
        rows = [_as_rows(name, view) for name, view in operands.items()]
        leading = max((view.shape[:-1] for view in operands.values()), key=len)
        count = leading[0] if leading else 1
        check_counts(count, "rows of a", *rows)
        width, dtype = (_VALUES, "u2") if len(rows) == 2 else (_PACKED, "u1")
        shape = *leading, width
        results = output("out", out, shape, dtype, gpu_of(*rows), is_one_row=not leading)
        call(count, results, *rows)
        result: Array = results.array
        return result
