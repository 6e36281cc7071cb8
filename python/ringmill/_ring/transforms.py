"""The number-theoretic transforms of a ring, and its inverses."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Generic, NamedTuple, NoReturn, TypeAlias, overload

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ringmill import _native
from ringmill._batch.arrays import view_of
from ringmill._batch.types import (
    DLPackArray,
    HostPolynomials,
    Integer,
    OkT_co,
    OutT,
    PolynomialsLike,
    PolynomialsT,
    PolynomialsT2,
    Residues,
    RowsT_co,
)
from ringmill._checks import checked_int, checked_name
from ringmill._errors import InputError, refuse_truth
from ringmill._ring.base import RingBase, checked_choice, is_list
from ringmill._ring.broadcast import check_output, run_broadcast

_Roots: TypeAlias = Integer | Sequence[Integer]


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


class Transforms(RingBase):
    """See `Ring`."""

    @property
    def root(self) -> Any:
        """The smallest root of unity of order n, or 2n if negacyclic; None if there is none.

        In an RNS it is a tuple, with a root for each prime.
        """
        roots = self._native.roots(len(self._moduli))
        return tuple(roots) if self._is_rns else roots[0] or None

    @overload
    def ntt(
        self,
        a: HostPolynomials,
        root: _Roots | None = None,
        order: str = "natural",
        *,
        layers: int | None = None,
        dtype: DTypeLike | None = None,
        out: None = None,
    ) -> Residues: ...
    @overload
    def ntt(
        self,
        a: HostPolynomials | PolynomialsT,
        root: _Roots | None = None,
        order: str = "natural",
        *,
        layers: int | None = None,
        dtype: DTypeLike | None = None,
        out: OutT | None = None,
    ) -> OutT: ...
    def ntt(
        self,
        a: PolynomialsLike,
        root: _Roots | None = None,
        order: str = "natural",
        *,
        layers: int | None = None,
        dtype: DTypeLike | None = None,
        out: DLPackArray | None = None,
    ) -> DLPackArray:
        """Returns the NTT of a: value i is a(root^i), or a(root^(2i+1)) if negacyclic.

        Args:
            a: A polynomial, or a batch of them.
            root: A root of unity of order n, or 2n if negacyclic, or in an RNS one for each prime.
                The default is the smallest.
            order: "natural", or "bit-reversed", which puts value i at i with its bits reversed.
            layers: Stops after this many layers. There are then 2^layers values, each a run of d =
                n / 2^layers numbers: a modulo x^d - root^i, or x^d - root^(2i+1). The root's order
                is 2^layers, or twice that if negacyclic.
            dtype, out: As for `multiply`.

        Raises:
            InputError: The ring has no such root, or the given one has another order.
        """
        call = partial(self._native.ntt, *self._form(root, order, layers))
        return self._run(call, {"a": a}, dtype, out)

    @overload
    def intt(
        self,
        a: HostPolynomials,
        root: _Roots | None = None,
        order: str = "natural",
        *,
        layers: int | None = None,
        dtype: DTypeLike | None = None,
        out: None = None,
    ) -> Residues: ...
    @overload
    def intt(
        self,
        a: HostPolynomials | PolynomialsT,
        root: _Roots | None = None,
        order: str = "natural",
        *,
        layers: int | None = None,
        dtype: DTypeLike | None = None,
        out: OutT | None = None,
    ) -> OutT: ...
    def intt(
        self,
        a: PolynomialsLike,
        root: _Roots | None = None,
        order: str = "natural",
        *,
        layers: int | None = None,
        dtype: DTypeLike | None = None,
        out: DLPackArray | None = None,
    ) -> DLPackArray:
        """Returns the polynomial whose `ntt` is a.

        Args:
            a: A transform, or a batch of them.
            root, order, layers: As they were given to `ntt`.
            dtype, out: As for `multiply`.
        """
        call = partial(self._native.intt, *self._form(root, order, layers))
        return self._run(call, {"a": a}, dtype, out)

    @overload
    def pointwise(
        self,
        a: HostPolynomials,
        b: HostPolynomials,
        *,
        root: _Roots | None = None,
        order: str = "natural",
        layers: int | None = None,
        dtype: DTypeLike | None = None,
        out: None = None,
    ) -> Residues: ...
    @overload
    def pointwise(
        self,
        a: HostPolynomials | PolynomialsT,
        b: HostPolynomials | PolynomialsT2,
        *,
        root: _Roots | None = None,
        order: str = "natural",
        layers: int | None = None,
        dtype: DTypeLike | None = None,
        out: OutT | None = None,
    ) -> OutT: ...
    def pointwise(
        self,
        a: PolynomialsLike,
        b: PolynomialsLike,
        *,
        root: _Roots | None = None,
        order: str = "natural",
        layers: int | None = None,
        dtype: DTypeLike | None = None,
        out: DLPackArray | None = None,
    ) -> DLPackArray:
        """Multiplies value by value. For two NTTs, that gives the NTT of the product.

        Args:
            a, b: Arrays of the shape of polynomials.
            root, order, layers: As they were given to `ntt`. They are needed only with `layers`.
            dtype, out: As for `add`.
        """
        call: Any = self._native.pointwise
        if root is not None or order != "natural" or layers is not None:
            call = partial(self._native.pointwise_with, *self._form(root, order, layers))
        return self._run(call, {"a": a, "b": b}, dtype, out, in_place=True)

    @overload
    def inverse(
        self,
        a: HostPolynomials,
        method: str = "auto",
        *,
        dtype: DTypeLike | None = None,
        out: None = None,
    ) -> Residues: ...
    @overload
    def inverse(
        self,
        a: HostPolynomials | PolynomialsT,
        method: str = "auto",
        *,
        dtype: DTypeLike | None = None,
        out: OutT | None = None,
    ) -> OutT: ...
    def inverse(
        self,
        a: PolynomialsLike,
        method: str = "auto",
        *,
        dtype: DTypeLike | None = None,
        out: DLPackArray | None = None,
    ) -> DLPackArray:
        """Returns 1 / a. The modulus q must be a prime or a power of one, or the ring an RNS.

        Args:
            a: A polynomial, or a batch of them.
            method: "ntt", "divsteps", or "almost-inverse", which is not constant time. "auto" is
                the first of them that applies.
            dtype, out: As for `multiply`.

        Raises:
            NotInvertibleError: A polynomial has no inverse. The message gives its index.
        """
        call = partial(self._native.inverse, checked_name("method", method))
        return self._run(call, {"a": a}, dtype, out)

    @overload
    def try_inverse(
        self,
        a: HostPolynomials,
        method: str = "auto",
        *,
        dtype: DTypeLike | None = None,
        out: None = None,
    ) -> Inverses[Residues, NDArray[np.bool_]]: ...
    @overload
    def try_inverse(
        self,
        a: HostPolynomials | PolynomialsT,
        method: str = "auto",
        *,
        dtype: DTypeLike | None = None,
        out: Inverses[OutT, Any] | OutT | None = None,
    ) -> Inverses[OutT, Any]: ...
    def try_inverse(
        self,
        a: PolynomialsLike,
        method: str = "auto",
        *,
        dtype: DTypeLike | None = None,
        out: Inverses[DLPackArray, Any] | DLPackArray | None = None,
    ) -> Inverses[DLPackArray, Any]:
        """Like `inverse`, but gives a verdict for each polynomial in place of the error.

        Args:
            a, method, dtype: As for `inverse`.
            out: An earlier result to reuse, or an array for the result's `values`.
        """
        call, types = (
            partial(self._native.inverse, checked_name("method", method)),
            self._residue_types,
        )
        if out is None and (flat := self._run_if_flat(call, {"a": a}, types, dtype, None, True)):
            return Inverses(*flat)
        view = self._rows({"a": a})["a"]
        batch, given = view.shape[:-1], out if isinstance(out, Inverses) else (out, None)
        code = types.choose(dtype, given[0])
        values, values_view = self._output(batch, self._shape, code, given[0], view.gpu)
        ok, ok_layout = _native.output_array("out.ok", given[1], batch, "b1", values_view.gpu)
        ok_view = view_of(ok_layout)
        ok_view = replace(ok_view, shape=(*batch, 1), strides=(*ok_view.strides, 1))
        check_output("out.ok", ok_view)
        views = {"out": values_view, "a": view, "ok": ok_view}
        zeroed_on_error = [] if out is None else [ok_view, values_view]
        run_broadcast(call, batch, views, zeroed_on_error, may_share=False)
        return Inverses(values, ok)

    def _form(self, root: Any, order: str, layers: int | None) -> tuple[list[int], bool, int]:
        """The fields of `ringmill_transform`."""
        natural = checked_choice("order", order, "natural", "bit-reversed") == "natural"
        count = 0 if layers is None else checked_int("layers", layers, 1, 17)
        if root is None:
            return [], natural, count
        if self._is_rns and not (is_list(root) and len(root) == len(self._moduli)):
            raise InputError(f"root: expected a list of {len(self._moduli)}, one for each prime")
        given = [
            checked_int("root", r, -(2**64), 2**64 - 1) for r in (root if self._is_rns else [root])
        ]
        roots = [r if r >= 0 else r % q for r, q in zip(given, self._moduli, strict=True)]
        return roots, natural, count
