"""The operations of a ring that treat each coefficient alone, or only move it."""

import math
from functools import partial
from typing import overload

import numpy as np  # noqa: F401, before its submodule, as another thread may be importing it
from numpy.typing import DTypeLike

from ringmill._batch.types import (
    DLPackArray,
    HostPolynomials,
    Integer,
    OutT,
    PolynomialsLike,
    PolynomialsT,
    PolynomialsT2,
    Residues,
)
from ringmill._checks import checked_any_int
from ringmill._errors import InputError
from ringmill._ring.base import RingBase


class Arithmetic(RingBase):
    """See `Ring`."""

    @overload
    def add(
        self,
        a: HostPolynomials,
        b: HostPolynomials,
        *,
        dtype: DTypeLike | None = None,
        out: None = None,
    ) -> Residues: ...
    @overload
    def add(
        self,
        a: HostPolynomials | PolynomialsT,
        b: HostPolynomials | PolynomialsT2,
        *,
        dtype: DTypeLike | None = None,
        out: OutT | None = None,
    ) -> OutT: ...
    def add(
        self,
        a: PolynomialsLike,
        b: PolynomialsLike,
        *,
        dtype: DTypeLike | None = None,
        out: DLPackArray | None = None,
    ) -> DLPackArray:
        """Returns a + b.

        Args:
            a, b: Polynomials, or batches of them.
            dtype: uint16, uint32, uint64 or int64, if it holds the residues. The default is uint32,
                or uint64 for a q above 2^32.
            out: An array of such a dtype to write the result to, and to return. It may be a or b.
        """
        return self._run(self._native.add, {"a": a, "b": b}, dtype, out, in_place=True)

    @overload
    def subtract(
        self,
        a: HostPolynomials,
        b: HostPolynomials,
        *,
        dtype: DTypeLike | None = None,
        out: None = None,
    ) -> Residues: ...
    @overload
    def subtract(
        self,
        a: HostPolynomials | PolynomialsT,
        b: HostPolynomials | PolynomialsT2,
        *,
        dtype: DTypeLike | None = None,
        out: OutT | None = None,
    ) -> OutT: ...
    def subtract(
        self,
        a: PolynomialsLike,
        b: PolynomialsLike,
        *,
        dtype: DTypeLike | None = None,
        out: DLPackArray | None = None,
    ) -> DLPackArray:
        """Returns a - b.

        Args:
            a, b, dtype, out: As for `add`.
        """
        return self._run(self._native.subtract, {"a": a, "b": b}, dtype, out, in_place=True)

    @overload
    def negate(
        self, a: HostPolynomials, *, dtype: DTypeLike | None = None, out: None = None
    ) -> Residues: ...
    @overload
    def negate(
        self,
        a: HostPolynomials | PolynomialsT,
        *,
        dtype: DTypeLike | None = None,
        out: OutT | None = None,
    ) -> OutT: ...
    def negate(
        self, a: PolynomialsLike, *, dtype: DTypeLike | None = None, out: DLPackArray | None = None
    ) -> DLPackArray:
        """Returns -a.

        Args:
            a, dtype, out: As for `add`.
        """
        return self._run(self._native.negate, {"a": a}, dtype, out, in_place=True)

    @overload
    def scale(
        self, a: HostPolynomials, k: Integer, *, dtype: DTypeLike | None = None, out: None = None
    ) -> Residues: ...
    @overload
    def scale(
        self,
        a: HostPolynomials | PolynomialsT,
        k: Integer,
        *,
        dtype: DTypeLike | None = None,
        out: OutT | None = None,
    ) -> OutT: ...
    def scale(
        self,
        a: PolynomialsLike,
        k: Integer,
        *,
        dtype: DTypeLike | None = None,
        out: DLPackArray | None = None,
    ) -> DLPackArray:
        """Returns k * a.

        Args:
            a: A polynomial, or a batch of them.
            k: An integer of any size and sign. It is taken to be public.
            dtype, out: As for `add`.
        """
        factor = checked_any_int("k", k)
        call = partial(self._native.scale, [factor % modulus for modulus in self._moduli])
        return self._run(call, {"a": a}, dtype, out, in_place=True)

    @overload
    def centre(
        self, a: HostPolynomials, *, dtype: DTypeLike | None = None, out: None = None
    ) -> Residues: ...
    @overload
    def centre(
        self,
        a: HostPolynomials | PolynomialsT,
        *,
        dtype: DTypeLike | None = None,
        out: OutT | None = None,
    ) -> OutT: ...
    def centre(
        self, a: PolynomialsLike, *, dtype: DTypeLike | None = None, out: DLPackArray | None = None
    ) -> DLPackArray:
        """Returns the coefficients as signed integers in [-q/2, q/2).

        In an RNS, each residue is centred modulo its prime. `to_integers` can centre the whole.

        Args:
            a: A polynomial, or a batch of them.
            dtype: int64, the default, or int32 or int16 if it holds the values.
            out: An array of such a dtype to write the result to, and to return.
        """
        return self._run(self._native.centre, {"a": a}, dtype, out, centred=True)

    @overload
    def automorphism(
        self, a: HostPolynomials, k: Integer, *, dtype: DTypeLike | None = None, out: None = None
    ) -> Residues: ...
    @overload
    def automorphism(
        self,
        a: HostPolynomials | PolynomialsT,
        k: Integer,
        *,
        dtype: DTypeLike | None = None,
        out: OutT | None = None,
    ) -> OutT: ...
    def automorphism(
        self,
        a: PolynomialsLike,
        k: Integer,
        *,
        dtype: DTypeLike | None = None,
        out: DLPackArray | None = None,
    ) -> DLPackArray:
        """Returns a(x^k).

        Args:
            a: A polynomial, or a batch of them.
            k: An integer that is coprime to n, and odd if the ring is negacyclic. It is taken to be
                public.
            dtype, out: As for `multiply`.
        """
        exponent, is_negacyclic = checked_any_int("k", k), self._kind == "negacyclic"
        order = 2 * self._n if is_negacyclic else self._n
        if math.gcd(exponent, order) != 1:
            rule = "odd, and coprime" if is_negacyclic else "coprime"
            raise InputError(
                f"k: x -> x^{exponent} is not an automorphism: k must be {rule} to n = {self._n}"
            )
        return self._run(partial(self._native.automorphism, exponent % order), {"a": a}, dtype, out)
