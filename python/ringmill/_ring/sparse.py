"""Polynomials that are given by the positions of their ones and minus ones."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ringmill._batch.arrays import Array, View, host_empty, to_device
from ringmill._batch.types import PolynomialsLike
from ringmill._errors import InputError, InputTypeError
from ringmill._registry import MAX_LENGTH
from ringmill._ring.operands import read_integers


def _read_positions(name: str, value: object) -> tuple[NDArray[Any], int | None]:
    """The positions on the host, and the GPU that they came from."""
    integers = read_integers(name, value)
    positions, gpu = (
        (integers.to_numpy(), integers.gpu) if isinstance(integers, View) else (integers, None)
    )
    if positions.dtype == np.bool_:
        raise InputTypeError(f"{name}: got bools, expected positions")
    if positions.ndim == 0:
        raise InputError(f"{name}: got one integer, expected an array of shape (..., weight)")
    if positions.size and not 0 <= positions.min() <= positions.max() < MAX_LENGTH:
        index = np.argwhere((positions < 0) | (positions >= MAX_LENGTH))[0].tolist()
        raise InputError(f"{name}{index}: the position is out of range, expected 0 to n - 1")
    return positions, gpu


class Sparse:
    """Polynomials whose coefficients are 1 at some positions, -1 at others, and otherwise 0.

    `Ring.multiply` takes it as an operand, and `Ring.multiply_product_form` as its factors. Such a
    product is **not constant time**: the memory that it reads shows the positions.

    Args:
        plus: The positions of 1, each below n, as an array of shape (..., weight). They are copied.
            A position that is listed twice counts twice.
        minus: Those of -1, of which there may be another number, or none. The two batches
            broadcast.

    Raises:
        InputError: The shapes do not broadcast, or a position is out of range for every ring.
    """

    def __init__(self, plus: PolynomialsLike, minus: PolynomialsLike = ()) -> None:
        (ones, gpu), (minus_ones, minus_gpu) = (
            _read_positions("plus", plus),
            _read_positions("minus", minus),
        )
        try:
            batch = np.broadcast_shapes(ones.shape[:-1], minus_ones.shape[:-1])
        except ValueError:
            raise InputError(
                f"plus has shape {ones.shape} and minus {minus_ones.shape}, which do not broadcast"
            ) from None
        self._plus_count = ones.shape[-1]
        joined = host_empty((*batch, self._plus_count + minus_ones.shape[-1]), np.uint32)
        joined[..., : self._plus_count], joined[..., self._plus_count :] = ones, minus_ones
        gpu = minus_gpu if gpu is None else gpu
        self._positions: Array = joined if gpu is None else to_device(joined, f"cuda:{gpu}")

    def __repr__(self) -> str:
        *batch, weight = self._positions.shape
        return f"<Sparse of shape {tuple(batch)} and weight {weight}>"

    def __reduce__(self) -> tuple[object, ...]:
        joined = View.of("positions", self._positions).to_numpy()
        return partial(Sparse, *np.split(joined, [self._plus_count], axis=-1)), ()
