"""The operations of a residue number system (RNS), which change a coefficient's moduli."""

from functools import partial
from typing import overload

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ringmill import _native
from ringmill._batch.arrays import View, host_empty
from ringmill._batch.types import (
    DLPackArray,
    HostPolynomials,
    OutT,
    PolynomialsLike,
    PolynomialsT,
    Residues,
)
from ringmill._checks import checked_bool, checked_int
from ringmill._errors import InputError, wrong_type
from ringmill._registry import MAX_LENGTH
from ringmill._ring.base import RingBase
from ringmill._ring.operands import read_integers


def ntt_primes(n: int, bits: int, count: int) -> list[int]:
    """Lists the largest primes below 2^bits that are 1 modulo 2n, in falling order.

    Args:
        n: The length of the ring that they are for.
        bits: From 2 to 64. Primes of up to 50 bits are the fastest, and then those of up to 61.
        count: How many to find, up to 4,096.

    Raises:
        InputError: There are fewer such primes.
    """
    return _native.ntt_primes(
        checked_int("n", n, 1, MAX_LENGTH),
        checked_int("bits", bits, 2, 64),
        checked_int("count", count, 0, 4096),
    )


class ResidueNumberSystem(RingBase):
    """See `Ring`."""

    @overload
    def from_integers(
        self, x: HostPolynomials, *, dtype: DTypeLike | None = None, out: None = None
    ) -> Residues: ...
    @overload
    def from_integers(
        self,
        x: HostPolynomials | PolynomialsT,
        *,
        dtype: DTypeLike | None = None,
        out: OutT | None = None,
    ) -> OutT: ...
    def from_integers(
        self, x: PolynomialsLike, *, dtype: DTypeLike | None = None, out: DLPackArray | None = None
    ) -> DLPackArray:
        """Returns the residues of integers of any size and sign, of shape (..., primes, n).

        Args:
            x: Integers of shape (..., n), in an array or in lists.
            dtype, out: As for `multiply`.
        """
        integers, code = read_integers("x", x, self._n), self._residue_types.choose(dtype, out)
        if isinstance(integers, View):
            view = integers
        else:
            size = 8 * self._words()
            words = host_empty((*integers.shape[:-1], self._n * self._words()), np.uint64)
            reduced = (integers % self._q).ravel().tolist()
            packed = b"".join([each.to_bytes(size, "little") for each in reduced])
            words.reshape(-1)[:] = np.frombuffer(packed, np.uint64)
            view = View.of("x", words)
        return self._run_rows(self._native.from_integers, {"x": view}, self._shape, code, out)

    def to_integers(self, a: PolynomialsLike, *, centred: bool = False) -> NDArray[np.object_]:
        """Returns the coefficients as Python integers in [0, q), in an array of shape (..., n).

        Python's integers are neither constant time nor wiped.

        Args:
            a: A polynomial, or a batch of them.
            centred: Gives them in [-q/2, q/2) instead.
        """
        offset = self._q // 2 if checked_bool("centred", centred) else 0
        row = self._n, self._words()
        words = self._run_rows(self._native.to_integers, self._rows({"a": a}), row, "u8", None)
        data, size = View.of("a", words).to_numpy().reshape(-1).view(np.uint8).data, 8 * row[1]
        values = [int.from_bytes(data[i : i + size], "little") for i in range(0, len(data), size)]
        integers = np.array(values, object).reshape(words.shape[:-1])
        return (integers + offset) % self._q - offset if offset else integers

    @overload
    def rescale(
        self, a: HostPolynomials, *, dtype: DTypeLike | None = None, out: None = None
    ) -> Residues: ...
    @overload
    def rescale(
        self,
        a: HostPolynomials | PolynomialsT,
        *,
        dtype: DTypeLike | None = None,
        out: OutT | None = None,
    ) -> OutT: ...
    def rescale(
        self, a: PolynomialsLike, *, dtype: DTypeLike | None = None, out: DLPackArray | None = None
    ) -> DLPackArray:
        """Divides each coefficient by the last prime, and rounds it to the nearest integer.

        The result is over the other primes, and so has one row fewer.

        Args:
            a: A polynomial, or a batch of them.
            dtype, out: As for `multiply`.
        """
        if len(self._moduli) < 2:
            raise InputError("rescale: it needs a ring over two or more primes")
        row, code = (len(self._moduli) - 1, self._n), self._residue_types.choose(dtype, out)
        return self._run_rows(self._native.rescale, self._rows({"a": a}), row, code, out)

    @overload
    def extend(
        self,
        a: HostPolynomials,
        other: RingBase,
        *,
        dtype: DTypeLike | None = None,
        out: None = None,
    ) -> Residues: ...
    @overload
    def extend(
        self,
        a: HostPolynomials | PolynomialsT,
        other: RingBase,
        *,
        dtype: DTypeLike | None = None,
        out: OutT | None = None,
    ) -> OutT: ...
    def extend(
        self,
        a: PolynomialsLike,
        other: RingBase,
        *,
        dtype: DTypeLike | None = None,
        out: DLPackArray | None = None,
    ) -> DLPackArray:
        """Returns a in another ring: each coefficient is the same integer in [0, q).

        Args:
            a: A polynomial, or a batch of them.
            other: A ring with the same n, and any moduli.
            dtype, out: As for `multiply`.
        """
        if not isinstance(other, RingBase):
            raise wrong_type("other", other, "a Ring")
        if other.n != self._n:
            raise InputError(f"other: got a ring with n = {other.n}, expected {self._n}")
        call, code = (
            partial(self._native.extend, other._native),
            other._residue_types.choose(dtype, out),
        )
        return self._run_rows(call, self._rows({"a": a}), other._shape, code, out)

    def _words(self) -> int:
        """The 64-bit words of an integer below q."""
        return -(-(self._q - 1).bit_length() // 64)
