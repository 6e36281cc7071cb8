"""Exact arithmetic in Z_q[x]/(x^n - 1) and Z_q[x]/(x^n + 1)."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Generic, NamedTuple, NoReturn, TypeVar, overload

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ringmill import _native
from ringmill._batch.arrays import Array, View, is_array, view_of
from ringmill._batch.types import (
    DLPackArray,
    HostPolynomials,
    OkT_co,
    OutT,
    PolynomialsLike,
    PolynomialsT,
    PolynomialsT2,
    Residues,
    RowsT_co,
)
from ringmill._checks import checked_int, checked_name
from ringmill._errors import InputError, InputTypeError, refuse_truth, wrong_type
from ringmill._registry import MAX_LENGTH, MAX_MODULUS
from ringmill._ring.operands import (
    batch_shape,
    check_output,
    read_polynomials,
    run_broadcast,
    with_full_index,
)
from ringmill._settings import Configured

_AUTO = "auto"
_RESULT_DTYPES = np.dtype(np.uint32), np.dtype(np.uint16)
_FactorsT = TypeVar("_FactorsT", bound=Sequence[PolynomialsLike])  # see _batch/types.py


class Inverses(NamedTuple, Generic[RowsT_co, OkT_co]):
    """A named tuple of `values` and `ok`, from `Ring.try_inverse`.

    Where a polynomial has no inverse, `ok` is False and `values` is zero. `bool()` of it raises.
    """

    values: RowsT_co
    ok: OkT_co

    def __bool__(self) -> NoReturn:
        refuse_truth()

    def __repr__(self) -> str:
        return f"<Inverses of shape {tuple(getattr(self.values, 'shape', ()))}>"


def _choice(name: str, value: object, *known: str) -> str:
    normalised = checked_name(name, value).lower().replace("_", "-")
    if normalised not in known:
        raise InputError(f"{name}: got {value!r}, expected {' or '.join(known)}")
    return normalised


def _method_options(method: str, bound: int | None, window: int | None) -> tuple[str, int, int]:
    return (
        checked_name("method", method),
        0 if bound is None else checked_int("bound", bound, 1, 2**64 - 1),
        0 if window is None else checked_int("window", window, 1, 32),
    )


class Ring(Configured):
    """Polynomials modulo q and x^n - 1 or x^n + 1: `Ring(256, 8380417, "negacyclic")`.

    A polynomial is n integers of any width and sign, constant term first. An array of shape (...,
    n) is a batch, and batches broadcast as in NumPy. Results lie in [0, q), and are on a GPU if an
    operand is.

    Args:
        n: The number of coefficients, from 1 to 2^17.
        q: The modulus, from 2 to 2^32.
        kind: "cyclic" for x^n - 1, or "negacyclic" for x^n + 1.
        device: "cpu", "cuda", "cuda:N" or "auto". "auto" chooses for each call, by the batch's size
            and where its data lies. A named device never falls back to another.
        threads: The CPU threads to use. The default is one for each core that the process may use.
        simd: Caps the CPU's vector instructions at "portable", "avx2" or "avx512".
        chunk: Caps the items that are worked on at a time.

    Raises:
        InputError: A parameter or an option is not valid.
        DeviceError: The named device is not available.
    """

    def __init__(
        self,
        n: int,
        q: int,
        kind: str,
        device: str = "auto",
        *,
        threads: int | None = None,
        simd: str | None = None,
        chunk: int | None = None,
    ) -> None:
        self._n, self._q = checked_int("n", n, 1, MAX_LENGTH), checked_int("q", q, 2, MAX_MODULUS)
        self._kind = _choice("kind", kind, "cyclic", "negacyclic")
        config = self._configure(device, threads, simd, chunk)
        self._native = _native.Ring(self._n, self._q, self._kind == "negacyclic", *config)
        self._simd = self._native.target
        self._multiply_by_default = partial(
            self._native.multiply, *_method_options(_AUTO, None, None)
        )

    @property
    def n(self) -> int:
        """The number of coefficients in a polynomial."""
        return self._n

    @property
    def q(self) -> int:
        """The modulus of the coefficients."""
        return self._q

    @property
    def kind(self) -> str:
        """Either "cyclic" or "negacyclic"."""
        return self._kind

    @property
    def methods(self) -> list[str]:
        """The names that `method=` takes for this ring on its device."""
        return self._native.methods()

    @property
    def root(self) -> int | None:
        """The smallest root of unity of order n, or 2n if negacyclic; None if there is none."""
        return self._native.root() or None

    def __repr__(self) -> str:
        return f"Ring({self.n}, {self.q}, {self.kind!r}, device={self.device!r})"

    def __reduce__(self) -> tuple[object, ...]:
        return partial(type(self), self.n, self.q, self.kind, **self._options), ()

    @overload
    def multiply(
        self,
        a: HostPolynomials,
        b: HostPolynomials,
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
        a: HostPolynomials | PolynomialsT,
        b: HostPolynomials | PolynomialsT2,
        method: str = "auto",
        *,
        bound: int | None = None,
        window: int | None = None,
        dtype: DTypeLike | None = None,
        out: OutT | None = None,
    ) -> OutT: ...
    def multiply(
        self,
        a: PolynomialsLike,
        b: PolynomialsLike,
        method: str = "auto",
        *,
        bound: int | None = None,
        window: int | None = None,
        dtype: DTypeLike | None = None,
        out: DLPackArray | None = None,
    ) -> DLPackArray:
        """Returns the product a * b.

        Args:
            a, b: Polynomials, or batches of them.
            method: One of `methods`. "auto" is the fastest that is constant time.
            bound: Declares in public that a's coefficients lie in -bound..bound modulo q, which can
                save work. For "sparse" and "sliding-window" it defaults to 1.
            window: The window of "sliding-window", from 1 to 32. The default is 4.
            dtype: uint32, the default, or uint16.
            out: An array of either dtype to write the result to, and to return.

        Raises:
            InputError: The shapes do not fit, a breaks its bound, or the method does not apply.
        """
        if method is _AUTO and bound is None and window is None:
            call = self._multiply_by_default
        else:
            call = partial(self._native.multiply, *_method_options(method, bound, window))
        return self._run(call, {"a": a, "b": b}, dtype, out)

    @overload
    def multiply_product_form(
        self,
        a: HostPolynomials,
        factors: Sequence[HostPolynomials] | NDArray[Any],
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
        factors: Sequence[HostPolynomials] | NDArray[Any] | _FactorsT,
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
        factors: Sequence[PolynomialsLike] | NDArray[Any],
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
            factors: (f1, f2, f3).
            method, bound, window, dtype, out: As for `multiply`. The bound is on the factors.
        """
        if not isinstance(factors, Sequence | np.ndarray) or getattr(factors, "ndim", 1) == 0:
            raise wrong_type("factors", factors, "(f1, f2, f3)")
        if len(factors) != 3:
            raise InputError(f"factors: got {len(factors)} of them, expected (f1, f2, f3)")
        call = partial(self._native.multiply_product_form, *_method_options(method, bound, window))
        return self._run(
            call, {"a": a, "f1": factors[0], "f2": factors[1], "f3": factors[2]}, dtype, out
        )

    @overload
    def pointwise(
        self,
        a: HostPolynomials,
        b: HostPolynomials,
        *,
        dtype: DTypeLike | None = None,
        out: None = None,
    ) -> Residues: ...
    @overload
    def pointwise(
        self,
        a: HostPolynomials | PolynomialsT,
        b: HostPolynomials | PolynomialsT2,
        *,
        dtype: DTypeLike | None = None,
        out: OutT | None = None,
    ) -> OutT: ...
    def pointwise(
        self,
        a: PolynomialsLike,
        b: PolynomialsLike,
        *,
        dtype: DTypeLike | None = None,
        out: DLPackArray | None = None,
    ) -> DLPackArray:
        """Multiplies coefficient by coefficient. For two NTTs, that gives the NTT of the product.

        Args:
            a, b: Arrays of shape (..., n).
            dtype, out: As for `multiply`.
        """
        return self._run(self._native.pointwise, {"a": a, "b": b}, dtype, out)

    @overload
    def ntt(
        self,
        a: HostPolynomials,
        root: int | None = None,
        order: str = "natural",
        *,
        dtype: DTypeLike | None = None,
        out: None = None,
    ) -> Residues: ...
    @overload
    def ntt(
        self,
        a: HostPolynomials | PolynomialsT,
        root: int | None = None,
        order: str = "natural",
        *,
        dtype: DTypeLike | None = None,
        out: OutT | None = None,
    ) -> OutT: ...
    def ntt(
        self,
        a: PolynomialsLike,
        root: int | None = None,
        order: str = "natural",
        *,
        dtype: DTypeLike | None = None,
        out: DLPackArray | None = None,
    ) -> DLPackArray:
        """Returns the NTT of a: value i is a(root^i), or a(root^(2i+1)) if negacyclic.

        Args:
            a: A polynomial, or a batch of them.
            root: A root of unity of order n, or 2n if negacyclic. The default is the ring's `root`.
            order: "natural", or "bit-reversed", which puts value i at i with its bits reversed.
            dtype, out: As for `multiply`.

        Raises:
            InputError: The ring has no such root, or the given one has another order.
        """
        return self._run(
            partial(self._native.ntt, *self._ntt_options(root, order)), {"a": a}, dtype, out
        )

    @overload
    def intt(
        self,
        a: HostPolynomials,
        root: int | None = None,
        order: str = "natural",
        *,
        dtype: DTypeLike | None = None,
        out: None = None,
    ) -> Residues: ...
    @overload
    def intt(
        self,
        a: HostPolynomials | PolynomialsT,
        root: int | None = None,
        order: str = "natural",
        *,
        dtype: DTypeLike | None = None,
        out: OutT | None = None,
    ) -> OutT: ...
    def intt(
        self,
        a: PolynomialsLike,
        root: int | None = None,
        order: str = "natural",
        *,
        dtype: DTypeLike | None = None,
        out: DLPackArray | None = None,
    ) -> DLPackArray:
        """Returns the polynomial whose `ntt` is a.

        Args:
            a: A transform, or a batch of them.
            root, order: As they were given to `ntt`.
            dtype, out: As for `multiply`.
        """
        return self._run(
            partial(self._native.intt, *self._ntt_options(root, order)), {"a": a}, dtype, out
        )

    @overload
    def inverse(
        self, a: HostPolynomials, *, dtype: DTypeLike | None = None, out: None = None
    ) -> Residues: ...
    @overload
    def inverse(
        self,
        a: HostPolynomials | PolynomialsT,
        *,
        dtype: DTypeLike | None = None,
        out: OutT | None = None,
    ) -> OutT: ...
    def inverse(
        self, a: PolynomialsLike, *, dtype: DTypeLike | None = None, out: DLPackArray | None = None
    ) -> DLPackArray:
        """Returns 1 / a. The modulus q must be a prime or a power of one.

        Args:
            a: A polynomial, or a batch of them.
            dtype, out: As for `multiply`.

        Raises:
            NotInvertibleError: A polynomial has no inverse. The message gives its index.
        """
        return self._run(self._native.inverse, {"a": a}, dtype, out)

    @overload
    def try_inverse(
        self, a: HostPolynomials, *, dtype: DTypeLike | None = None, out: None = None
    ) -> Inverses[Residues, NDArray[np.bool_]]: ...
    @overload
    def try_inverse(
        self,
        a: HostPolynomials | PolynomialsT,
        *,
        dtype: DTypeLike | None = None,
        out: Inverses[OutT, Any] | OutT | None = None,
    ) -> Inverses[OutT, Any]: ...
    def try_inverse(
        self,
        a: PolynomialsLike,
        *,
        dtype: DTypeLike | None = None,
        out: Inverses[DLPackArray, Any] | DLPackArray | None = None,
    ) -> Inverses[DLPackArray, Any]:
        """Like `inverse`, but gives a verdict for each polynomial in place of the error.

        Args:
            a: A polynomial, or a batch of them.
            dtype: As for `multiply`.
            out: An earlier result to reuse, or an array for the result's `values`.
        """
        if out is None and (
            flat := self._run_if_flat(self._native.inverse, {"a": a}, dtype, None, True)
        ):
            return Inverses(*flat)
        view = read_polynomials("a", a, self.n, self.q)
        batch, given = view.shape[:-1], out if isinstance(out, Inverses) else (out, None)
        values, values_view = self._output(batch, dtype, given[0], view.gpu)
        ok, ok_layout = _native.output_array("out.ok", given[1], batch, "b1", values_view.gpu)
        ok_view = view_of(ok_layout)
        ok_view = replace(ok_view, shape=(*batch, 1), strides=(*ok_view.strides, 1))
        check_output("out.ok", ok_view)
        views = {"out": values_view, "a": view, "ok": ok_view}
        zeroed_on_error = [] if out is None else [ok_view, values_view]
        run_broadcast(self._native.inverse, batch, views, zeroed_on_error, may_share=False)
        return Inverses(values, ok)

    def _ntt_options(self, root: int | None, order: str) -> tuple[int, bool]:
        """The root, or 0 for the default, and whether the order is natural."""
        natural = _choice("order", order, "natural", "bit-reversed") == "natural"
        if root is None:
            return 0, natural
        number = checked_int("root", root, -(2**64), 2**64 - 1)
        if number % self.q == 0:  # the C ABI would take 0 to mean the default root
            raise InputError(
                f"root: got {number}, expected one of order n or 2n, such as {self.root}"
            )
        return number if number > 0 else number % self.q, natural

    def _output(
        self, batch: tuple[int, ...], dtype: DTypeLike | None, out: Any, gpu: int | None
    ) -> tuple[Array, View]:
        size = self._word_size(dtype)
        if size is None:
            is_narrow = is_array(out) and View.of("out", out).dtype == np.uint16
            size = self._word_size(np.uint16) if is_narrow else 4
        array, layout = _native.output_array("out", out, (*batch, self.n), f"u{size}", gpu)
        check_output("out", view := view_of(layout))
        return array, view

    def _word_size(self, dtype: DTypeLike | None) -> int | None:
        """The bytes in a coefficient of the result, if `dtype` says."""
        if dtype is None:
            return None
        try:
            dtype = np.dtype(dtype)
        except TypeError as error:
            raise InputTypeError(f"dtype: {error}") from error
        if dtype not in _RESULT_DTYPES:
            raise InputTypeError(f"dtype: got {dtype}, expected uint32 or uint16")
        if self._q > 2**16 and dtype.itemsize == 2:
            raise InputError(f"dtype: uint16 cannot hold residues modulo {self.q}")
        return dtype.itemsize

    def _views(self, operands: dict[str, Any]) -> dict[str, View]:
        return {
            name: read_polynomials(name, value, self.n, self.q) for name, value in operands.items()
        }

    def _run_if_flat(
        self,
        call: Callable[..., None],
        operands: dict[str, Any],
        dtype: DTypeLike | None,
        out: Any,
        with_verdicts: bool = False,
    ) -> Any:
        """The result, if the operands and `out` are arrays that one native call can take."""
        size = None if dtype is None else self._word_size(dtype)
        try:
            return _native.run_if_flat(call, self._n, self._q, operands, size, out, with_verdicts)
        except InputError as error:
            if re.match(r"\w+\[", str(error)):
                views = self._views(operands)
                error.args = (with_full_index(str(error), views, batch_shape(views), 0, 1),)
            raise

    def _run(
        self,
        call: Callable[..., None],
        operands: dict[str, Any],
        dtype: DTypeLike | None,
        out: Any,
    ) -> Array:
        flat: Array | None = self._run_if_flat(call, operands, dtype, out)
        if flat is not None:
            return flat
        views = self._views(operands)
        batch = batch_shape(views)
        gpu = next((view.gpu for view in views.values() if view.gpu is not None), None)
        result, view = self._output(batch, dtype, out, gpu)
        zeroed_on_error = [] if out is None else [view]
        run_broadcast(
            call, batch, {"out": view, **views}, zeroed_on_error, may_share=len(views) > 1
        )
        return result
