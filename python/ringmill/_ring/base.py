"""A ring's parameters, and how any of its operations gets from arrays to the C ABI."""

import math
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ringmill import _native
from ringmill._batch.arrays import Array, View, is_array, view_of
from ringmill._batch.types import Integer
from ringmill._checks import checked_int, checked_name
from ringmill._errors import InputError, InputTypeError
from ringmill._registry import MAX_LENGTH, MAX_MODULUS
from ringmill._ring.broadcast import batch_shape, check_output, run_broadcast, with_full_index
from ringmill._ring.operands import as_rows, has_dense_rows, read_polynomials
from ringmill._settings import Configured

NativeCall = Callable[..., None]


def checked_choice(name: str, value: object, *known: str) -> str:
    """The one of `known` that the value names."""
    normalised = checked_name(name, value).lower().replace("_", "-")
    if normalised not in known:
        raise InputError(f"{name}: got {value!r}, expected {' or '.join(known)}")
    return normalised


def is_list(value: object) -> bool:
    """Whether the value lists numbers, as opposed to being one."""
    is_array_of_them = isinstance(value, np.ndarray) and value.ndim != 0
    return is_array_of_them or (isinstance(value, Sequence) and not isinstance(value, str | bytes))


class ResultTypes:
    """The dtypes that hold residues up to `largest`, or with `centred` their signed forms."""

    def __init__(self, largest: int, default_size: int, *, centred: bool = False) -> None:
        self.narrowest = next(size for size in (2, 4, 8) if largest < 256**size)
        self.default = "i8" if centred else f"u{default_size}"
        sizes = [size for size in (2, 4, 8) if size >= self.narrowest]
        self._codes = [f"{self.default[0]}{size}" for size in sizes]
        self._codes += ["i8"] * (not centred and largest < 2**63)
        self._known = {np.dtype(code) for code in ("u2", "u4", "u8", "i8") if not centred}
        self._modulus = largest + 1

    def choose(self, dtype: DTypeLike | None, out: object = None) -> str:
        """The code, such as "u4", of `dtype`, or else of `out` if that is allowed."""
        if dtype is None:
            given = View.of("out", out).dtype.str[1:] if is_array(out) else None
            return given if given in self._codes else self.default
        try:
            dtype = np.dtype(dtype)
        except TypeError as error:
            raise InputTypeError(f"dtype: {error}") from error
        if dtype.isnative and dtype.str[1:] in self._codes:
            return dtype.str[1:]
        if dtype in self._known:
            raise InputError(f"dtype: {dtype} cannot hold residues modulo {self._modulus}")
        expected = " or ".join(str(np.dtype(code)) for code in self._codes)
        raise InputTypeError(f"dtype: got {dtype}, expected {expected}")


class RingBase(Configured):
    """The base of the classes that each give `Ring` one group of its methods."""

    def __init__(
        self,
        n: int,
        q: Integer | Sequence[Integer] | NDArray[Any],
        kind: str,
        device: str = "auto",
        *,
        threads: int | None = None,
        simd: str | None = None,
        chunk: int | None = None,
    ) -> None:
        self._n, self._is_rns = checked_int("n", n, 1, MAX_LENGTH), is_list(q)
        given: Any = q
        self._moduli = (
            tuple(checked_int(f"primes[{i}]", p, 2, 2**64 - 1) for i, p in enumerate(given))
            if self._is_rns
            else (checked_int("q", q, 2, MAX_MODULUS),)
        )
        self._kind = checked_choice("kind", kind, "cyclic", "negacyclic")
        self._native = _native.Ring(
            self._n,
            [modulus % 2**64 for modulus in self._moduli],
            self._is_rns,
            self._kind == "negacyclic",
            *self._configure(device, threads, simd, chunk),
        )
        self._simd = self._native.target
        self._q = math.prod(self._moduli)
        self._shape = (len(self._moduli), self._n) if self._is_rns else (self._n,)
        largest, size = max(self._moduli) - 1, 8 if self._q > 2**32 else 4
        self._residue_types = ResultTypes(largest, size)
        self._centred_types = ResultTypes(largest, size, centred=True)

    @property
    def n(self) -> int:
        """The number of coefficients in a polynomial."""
        return self._n

    @property
    def q(self) -> int:
        """The modulus of the coefficients. In an RNS it is the product of the primes."""
        return self._q

    @property
    def kind(self) -> str:
        """Either "cyclic" or "negacyclic"."""
        return self._kind

    @property
    def primes(self) -> tuple[int, ...] | None:
        """The primes of an RNS, or None if the ring was made from one modulus."""
        return self._moduli if self._is_rns else None

    def _parameters(self) -> tuple[int, int | list[int], str]:
        return self._n, list(self._moduli) if self._is_rns else self._q, self._kind

    def __repr__(self) -> str:
        return f"Ring({', '.join(map(repr, self._parameters()))}, device={self.device!r})"

    def __reduce__(self) -> tuple[object, ...]:
        return partial(type(self), *self._parameters(), **self._options), ()

    def _read(self, name: str, value: object) -> View:
        return read_polynomials(name, value, self._shape, self._moduli)

    def _rows(self, operands: dict[str, Any], lists: int = 0) -> dict[str, View]:
        """The operands, with each polynomial as one row.

        If bit i of `lists` is set, operand i is an array whose rows are lists of positions.
        """
        return {
            name: View.of(name, value)
            if lists >> i & 1
            else as_rows(self._read(name, value), len(self._shape))
            for i, (name, value) in enumerate(operands.items())
        }

    def _output(
        self, batch: tuple[int, ...], row: tuple[int, ...], dtype: str, out: Any, gpu: int | None
    ) -> tuple[Array, View]:
        """The array for a result, and its view with the axes of `row` as one."""
        array, layout = _native.output_array("out", out, (*batch, *row), dtype, gpu)
        view = view_of(layout)
        if not has_dense_rows(view, len(row)):
            raise InputError(
                f"out: got strides {view.strides}, expected contiguous rows in rising order"
            )
        check_output("out", view := as_rows(view, len(row)))
        return array, view

    def _run_if_flat(
        self,
        call: NativeCall,
        operands: dict[str, Any],
        types: ResultTypes,
        dtype: DTypeLike | None,
        out: Any,
        with_verdicts: bool = False,
        lists: int = 0,
    ) -> Any:
        """The result, if the operands and `out` are arrays that one native call can take."""
        code, narrowest = (
            (types.default, types.narrowest) if dtype is None else (types.choose(dtype), 0)
        )
        try:
            return _native.run_if_flat(
                call, self._shape, operands, lists, code, narrowest, out, with_verdicts
            )
        except InputError as error:
            if re.match(r"\w+\[", str(error)):
                views = self._rows(operands, lists)
                error.args = (with_full_index(str(error), views, batch_shape(views), 0, 1),)
            raise

    def _run_rows(
        self,
        call: NativeCall,
        views: dict[str, View],
        row: tuple[int, ...],
        dtype: str,
        out: Any,
        *,
        gpu: int | None = None,
        in_place: bool = False,
    ) -> Array:
        """Broadcasts rows, and gives a result of the shape `row` for each item.

        That is on a GPU if `gpu` or a view is. A prepared operand's view does not count.
        """
        batch = batch_shape(views)
        plain = (view for view in views.values() if type(view) is View)
        gpu = next((view.gpu for view in plain if view.gpu is not None), gpu)
        result, view = self._output(batch, row, dtype, out, gpu)
        zeroed_on_error = [] if out is None else [view]
        every = {"out": view, **views}
        run_broadcast(
            call, batch, every, zeroed_on_error, may_share=len(views) > 1, in_place=in_place
        )
        return result

    def _run(
        self,
        call: NativeCall,
        operands: dict[str, Any],
        dtype: DTypeLike | None,
        out: Any,
        *,
        centred: bool = False,
        in_place: bool = False,
        lists: int = 0,
    ) -> Array:
        """Runs an operation whose operands and result are polynomials of this ring."""
        types = self._centred_types if centred else self._residue_types
        flat: Array | None = self._run_if_flat(call, operands, types, dtype, out, False, lists)
        if flat is not None:
            return flat
        views = self._rows(operands, lists)
        return self._run_rows(
            call, views, self._shape, types.choose(dtype, out), out, in_place=in_place
        )
