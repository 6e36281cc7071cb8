"""The products of a ring: of polynomials, in product form, and of matrices."""

from collections.abc import Sequence
from functools import partial
from typing import Any, TypeVar, overload

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ringmill._batch.arrays import Array, View, gpu_number, is_array
from ringmill._batch.types import (
    DLPackArray,
    HostPolynomials,
    OutT,
    PolynomialsLike,
    PolynomialsT,
    PolynomialsT2,
    PolynomialsT3,
    Residues,
)
from ringmill._cached import cached_property
from ringmill._checks import checked_int, checked_name
from ringmill._errors import InputError, InputTypeError, wrong_type
from ringmill._ring.base import NativeCall, RingBase
from ringmill._ring.operands import as_rows
from ringmill._ring.prepared import Prepared, new_prepared, prepared_rows
from ringmill._ring.sparse import Sparse

_AUTO = "auto"
_FactorsT = TypeVar("_FactorsT", bound=Sequence[PolynomialsLike])  # see _batch/types.py


def _method_options(method: str, bound: int | None, window: int | None) -> tuple[str, int, int]:
    return (
        checked_name("method", method),
        0 if bound is None else checked_int("bound", bound, 1, 2**64 - 1),
        0 if window is None else checked_int("window", window, 1, 32),
    )


def _check_sparse_options(method: str, bound: int | None, window: int | None) -> None:
    if checked_name("method", method).lower() not in (_AUTO, "sparse"):
        raise InputError(f"method: got {method!r}, and a Sparse operand needs auto or sparse")
    if bound is not None or window is not None:
        raise InputError("a Sparse operand takes no bound and no window")


class Products(RingBase):
    """See `Ring`."""

    @property
    def methods(self) -> list[str]:
        """The names that `method=` takes for this ring on its device."""
        return self._native.methods()

    @cached_property
    def _multiply_by_default(self) -> NativeCall:
        return partial(self._native.multiply, *_method_options(_AUTO, None, None))

    @overload
    def multiply(
        self,
        a: HostPolynomials | Prepared | Sparse,
        b: HostPolynomials | Prepared | Sparse,
        method: str = "auto",
        *,
        bound: int | None = None,
        window: int | None = None,
        dtype: DTypeLike | None = None,
        out: None = None,
    ) -> Residues: ...
    @overload
    def multiply(
        self,
        a: HostPolynomials | PolynomialsT | Prepared | Sparse,
        b: HostPolynomials | PolynomialsT2 | Prepared | Sparse,
        method: str = "auto",
        *,
        bound: int | None = None,
        window: int | None = None,
        dtype: DTypeLike | None = None,
        out: OutT | None = None,
    ) -> OutT: ...
    def multiply(
        self,
        a: PolynomialsLike | Prepared | Sparse,
        b: PolynomialsLike | Prepared | Sparse,
        method: str = "auto",
        *,
        bound: int | None = None,
        window: int | None = None,
        dtype: DTypeLike | None = None,
        out: DLPackArray | None = None,
    ) -> DLPackArray:
        """Returns the product a * b.

        Args:
            a, b: Polynomials, or batches of them. Each may be `Prepared`, or one may be `Sparse`.
            method: One of `methods`. "auto" is the fastest that is constant time.
            bound: Declares in public that a's coefficients lie in -bound..bound modulo q, which can
                save work. For "sparse" and "sliding-window" it defaults to 1.
            window: The window of "sliding-window", from 1 to 32. The default is 4.
            dtype: As for `add`.
            out: As for `add`, but it must not overlap an operand.

        Raises:
            InputError: The shapes do not fit, a breaks its bound, a position is out of range, or
                the method does not apply.
        """
        if isinstance(a, Sparse) or isinstance(b, Sparse):
            _check_sparse_options(method, bound, window)
            return self._multiply_sparse(a, b, dtype, out)
        if method is _AUTO and bound is None and window is None:
            call = self._multiply_by_default
        else:
            call = partial(self._native.multiply, *_method_options(method, bound, window))
        if isinstance(a, Prepared) or isinstance(b, Prepared):
            views, gpu = self._read_factors({"a": a, "b": b}, out)
            code = self._residue_types.choose(dtype, out)
            return self._run_rows(call, views, self._shape, code, out, gpu=gpu)
        return self._run(call, {"a": a, "b": b}, dtype, out)

    @overload
    def multiply_product_form(
        self,
        a: HostPolynomials,
        factors: Sequence[HostPolynomials | Sparse] | NDArray[Any],
        method: str = "auto",
        *,
        bound: int | None = None,
        window: int | None = None,
        dtype: DTypeLike | None = None,
        out: None = None,
    ) -> Residues: ...
    @overload
    def multiply_product_form(
        self,
        a: HostPolynomials | PolynomialsT,
        factors: Sequence[HostPolynomials | Sparse] | NDArray[Any] | _FactorsT,
        method: str = "auto",
        *,
        bound: int | None = None,
        window: int | None = None,
        dtype: DTypeLike | None = None,
        out: OutT | None = None,
    ) -> OutT: ...
    def multiply_product_form(
        self,
        a: PolynomialsLike,
        factors: Sequence[PolynomialsLike | Sparse] | NDArray[Any],
        method: str = "auto",
        *,
        bound: int | None = None,
        window: int | None = None,
        dtype: DTypeLike | None = None,
        out: DLPackArray | None = None,
    ) -> DLPackArray:
        """Returns a * (f1 * f2 + f3), by three products that each have one of the factors.

        Args:
            a: A polynomial, or a batch of them.
            factors: (f1, f2, f3), which may all be `Sparse`.
            method, bound, window, dtype, out: As for `multiply`. The bound is on the factors.
        """
        if not isinstance(factors, Sequence | np.ndarray) or getattr(factors, "ndim", 1) == 0:
            raise wrong_type("factors", factors, "(f1, f2, f3)")
        if len(factors) != 3:
            raise InputError(f"factors: got {len(factors)} of them, expected (f1, f2, f3)")
        named = {f"f{i}": factor for i, factor in enumerate(factors, 1)}
        lists = {name: factor for name, factor in named.items() if isinstance(factor, Sparse)}
        if not lists:
            options = _method_options(method, bound, window)
            call = partial(self._native.multiply_product_form, *options)
            return self._run(call, {"a": a, **named}, dtype, out)
        if len(lists) != 3:
            raise InputTypeError("factors: either all three are Sparse, or none")
        _check_sparse_options(method, bound, window)
        counts = (factor._plus_count for factor in lists.values())
        call = partial(self._native.multiply_sparse_product_form, *counts)
        positions = {name: factor._positions for name, factor in lists.items()}
        return self._run(call, {"a": a, **positions}, dtype, out, lists=0b1110)

    def prepare(self, a: PolynomialsLike) -> Prepared:
        """Transforms polynomials once, for many calls of `multiply` and `matmul`.

        Args:
            a: A polynomial, or a batch or matrix of them. Later changes to it have no effect.
        """
        view, size = self._read("a", a), 8 if self._is_rns or self._q > 2**32 else 4
        rows = {"a": as_rows(view, len(self._shape))}
        words = self._native.prepared_size() // size
        transforms = self._run_rows(self._native.prepare, rows, (words,), f"u{size}", None)
        return new_prepared(self._parameters(), view.shape, transforms)

    @overload
    def matmul(
        self,
        matrix: HostPolynomials | Prepared,
        vector: HostPolynomials | Prepared,
        *,
        add: HostPolynomials | None = None,
        dtype: DTypeLike | None = None,
        out: None = None,
    ) -> Residues: ...
    @overload
    def matmul(
        self,
        matrix: HostPolynomials | PolynomialsT | Prepared,
        vector: HostPolynomials | PolynomialsT2 | Prepared,
        *,
        add: HostPolynomials | PolynomialsT3 | None = None,
        dtype: DTypeLike | None = None,
        out: OutT | None = None,
    ) -> OutT: ...
    def matmul(
        self,
        matrix: PolynomialsLike | Prepared,
        vector: PolynomialsLike | Prepared,
        *,
        add: PolynomialsLike | None = None,
        dtype: DTypeLike | None = None,
        out: DLPackArray | None = None,
    ) -> DLPackArray:
        """Returns matrix * vector + add. It transforms each polynomial once.

        The leading axes broadcast. In an RNS, n stands for the two axes (primes, n).

        Args:
            matrix: Polynomials of shape (..., rows, columns, n), with up to 65,536 columns.
            vector: Polynomials of shape (..., columns, n). It and the matrix may be `Prepared`.
            add: Polynomials of shape (..., rows, n), which is the shape of the result.
            dtype, out: As for `multiply`.
        """
        operands = {"matrix": matrix, "vector": vector} | ({} if add is None else {"add": add})
        views, gpu = self._read_factors(operands, out)
        shapes = {name: view.shape[:-1] for name, view in views.items()}
        if len(shapes["matrix"]) < 2:
            raise InputError(
                f"matrix: its polynomials have the shape {shapes['matrix']}, expected "
                "(..., rows, columns)"
            )
        rows, columns = shapes["matrix"][-2:]
        for name, length in ("vector", columns), ("add", rows):
            if name in views and shapes[name][-1:] != (length,):
                raise InputError(
                    f"{name}: its polynomials have the shape {shapes[name]}, expected "
                    f"(..., {length}) for a matrix of {rows} rows and {columns} columns"
                )
        return self._run_rows(
            partial(self._native.matmul, rows, columns),
            {name: as_rows(view, 3 if name == "matrix" else 2) for name, view in views.items()},
            (rows, *self._shape),
            self._residue_types.choose(dtype, out),
            out,
            gpu=gpu,
        )

    def _multiply_sparse(self, a: object, b: object, dtype: DTypeLike | None, out: Any) -> Array:
        lists, other = (a, b) if isinstance(a, Sparse) else (b, a)
        if not isinstance(lists, Sparse) or isinstance(other, Sparse | Prepared):
            raise wrong_type("b" if lists is a else "a", other, "an array, as the other is Sparse")
        call = partial(self._native.multiply_sparse, lists._plus_count)
        return self._run(call, {"a": lists._positions, "b": other}, dtype, out, lists=0b01)

    def _read_factors(
        self, operands: dict[str, Any], out: object
    ) -> tuple[dict[str, View], int | None]:
        """Like `_rows`, with prepared operands. Also gives the GPU that one of those came from."""
        prepared = {name: value for name, value in operands.items() if isinstance(value, Prepared)}
        views = self._rows({name: operands[name] for name in operands if name not in prepared})
        if not prepared:
            return views, None
        home = next((value._gpu for value in prepared.values() if value._gpu is not None), None)
        gpus = [view.gpu for view in views.values()] + [home]
        gpus += [gpu_number(self.device)] if self.device.lower().startswith("cuda") else []
        gpus += [View.of("out", out).gpu] if is_array(out) else []
        gpu = next((each for each in gpus if each is not None), None)
        for name, value in prepared.items():
            views[name] = prepared_rows(name, value, self._parameters(), gpu)
        return {name: views[name] for name in operands}, home
