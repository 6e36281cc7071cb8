"""Draws a ring's random polynomials."""

import hashlib
from numbers import Real
from typing import Any, overload

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ringmill import _native
from ringmill._batch.arrays import Shape, checked_shape, host_copy
from ringmill._batch.types import BytesLike, DLPackArray, Integer, OutT, Residues
from ringmill._checks import checked_int
from ringmill._errors import InputError, wrong_type
from ringmill._ring.base import RingBase, checked_choice, is_list
from ringmill._ring.broadcast import run_broadcast

# The values of `ringmill_distribution_kind`, and the parameter that each needs.
_KINDS = {
    "uniform": (1, ""),
    "binomial": (2, "eta"),
    "gaussian": (3, "sigma"),
    "ternary": (4, "weight"),
}
_TERNARY_BY_SIGN = 5
_SEED_SIZE = 32


def _read_seed(seed: Any) -> NDArray[np.uint8]:
    if isinstance(seed, int | np.integer):
        seed = checked_int("seed", seed, 0, 256**_SEED_SIZE - 1).to_bytes(_SEED_SIZE, "little")
    try:
        data = memoryview(seed).cast("B")
    except TypeError:
        raise wrong_type("seed", seed, "bytes or an integer") from None
    whole = data if len(data) == _SEED_SIZE else hashlib.sha256(data).digest()
    return host_copy(np.frombuffer(whole, np.uint8), np.uint8)


def _read_distribution(name: str, n: int, **given: Any) -> tuple[int, int, int, int, float]:
    """The fields of `ringmill_distribution`. The C ABI checks the range of sigma."""
    kind, needed = _KINDS[name := checked_choice("distribution", name, *_KINDS)]
    for option, value in given.items():
        if (value is None) == (option == needed):
            raise InputError(
                f"{option}: {name!r} {'needs it' if value is None else 'does not take it'}"
            )
    value = given.get(needed)
    if needed == "sigma":
        if isinstance(value, bool) or not isinstance(value, Real):
            raise wrong_type("sigma", value, "a number")
        return kind, 0, 0, 0, float(value)
    if needed == "eta":
        return kind, checked_int("eta", value, 1, 1024), 0, 0, 0
    if value is None or not is_list(value):
        return kind, 0, checked_int("weight", 0 if value is None else value, 0, n), 0, 0
    if len(value) != 2:
        raise InputError(f"weight: got {len(value)} numbers, expected one, or (ones, minus_ones)")
    ones, minus_ones = (checked_int("weight", count, 0, n) for count in value)
    return _TERNARY_BY_SIGN, 0, ones, minus_ones, 0


class Sampling(RingBase):
    """See `Ring`."""

    @overload
    def sample(
        self,
        distribution: str,
        shape: Shape = (),
        seed: BytesLike | Integer | None = None,
        *,
        eta: int | None = None,
        sigma: float | None = None,
        weight: int | tuple[int, int] | None = None,
        dtype: DTypeLike | None = None,
        out: None = None,
    ) -> Residues: ...
    @overload
    def sample(
        self,
        distribution: str,
        shape: Shape = (),
        seed: BytesLike | Integer | None = None,
        *,
        eta: int | None = None,
        sigma: float | None = None,
        weight: int | tuple[int, int] | None = None,
        dtype: DTypeLike | None = None,
        out: OutT,
    ) -> OutT: ...
    def sample(
        self,
        distribution: str,
        shape: Shape = (),
        seed: BytesLike | Integer | None = None,
        *,
        eta: int | None = None,
        sigma: float | None = None,
        weight: int | tuple[int, int] | None = None,
        dtype: DTypeLike | None = None,
        out: DLPackArray | None = None,
    ) -> DLPackArray:
        """Draws random polynomials, as residues. The result is on a GPU if `out` is.

        Args:
            distribution: "uniform", "binomial", "gaussian" or "ternary".
            shape: That of the batch. The default gives one polynomial.
            seed: Bytes, or an integer below 2^256, which give the same values on every device.
                Secrets need a seed of 32 random bytes, or the default, which is a new one from the
                system.
            eta: For "binomial", which is centred: the coefficients lie in -eta..eta. It is at most
                1,024.
            sigma: For "gaussian": x has the weight exp(-x^2 / (2 sigma^2)). It is from 1/8 to 2^60.
            weight: For "ternary": how many coefficients are not zero, each 1 or -1 at random. A
                pair gives the numbers of ones and of minus ones.
            dtype, out: As for `multiply`.
        """
        fields = _read_distribution(distribution, self._n, eta=eta, sigma=sigma, weight=weight)
        batch, key = checked_shape(shape), None if seed is None else _read_seed(seed)
        code = self._residue_types.choose(dtype, out)
        result, view = self._output(batch, self._shape, code, out, None)
        address, drawn = 0 if key is None else key.ctypes.data, 0

        def draw(rows: _native.Batch) -> None:
            nonlocal drawn
            self._native.sample(*fields, address, drawn, rows)
            drawn += rows.count

        # The polynomials are numbered in row-major order, so each call runs along the last axis.
        run_broadcast(
            draw,
            batch,
            {"out": view},
            [] if out is None else [view],
            may_share=False,
            in_order=True,
        )
        return result
