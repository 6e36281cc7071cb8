"""Reads arrays of polynomials."""

import math
import operator
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ringmill._batch.arrays import View, host_copy, is_array
from ringmill._batch.columns import is_column, read_coefficients
from ringmill._batch.read import refuse_named_tuple
from ringmill._errors import InputError, InputTypeError, wrong_type


def _from_objects(name: str, value: Any) -> View | NDArray[np.object_]:
    """Reads nested sequences. If no NumPy dtype holds their integers, the result holds ints."""
    refuse_named_tuple(name, value)
    if isinstance(value, str | bytes) or not isinstance(value, Sequence | np.ndarray):
        raise wrong_type(name, value, "an array or a sequence of integers")
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise InputError(f"{name}: its rows differ in length") from error
    is_copy = isinstance(value, (list, tuple))
    try:
        if array.dtype.kind in "iub":
            return View.of(name, host_copy(array, array.dtype.newbyteorder("=")))
    finally:
        if is_copy:  # NumPy's own memory, which nothing else would wipe
            array.fill(0)
    integers = np.array(value, object)
    for k, item in enumerate(items := integers.reshape(-1)):
        if type(item) is not int:
            try:
                items[k] = operator.index(item)
            except TypeError:
                index = [int(i) for i in np.unravel_index(k, integers.shape)]
                raise wrong_type(f"{name}{index}", item, "an integer") from None
    return items.reshape(integers.shape)


def read_integers(name: str, value: Any, n: int | None = None) -> View | NDArray[np.object_]:
    """Reads integers of any size. With `n`, they may be a column, and have the shape (..., n)."""
    if n is not None and is_column(value):
        value = read_coefficients(name, value, n)
    if not is_array(value) or (isinstance(value, np.ndarray) and value.dtype == object):
        integers = _from_objects(name, value)
    else:
        integers = View.of(name, value)
    if isinstance(integers, View) and integers.dtype.kind not in "iub":
        raise InputTypeError(f"{name}: got dtype {integers.dtype}, expected integers")
    if n is not None and integers.shape[-1:] != (n,):
        raise InputError(
            f"{name}: got shape {integers.shape}, expected {n} coefficients on the last axis"
        )
    return integers


def read_polynomials(name: str, value: Any, shape: tuple[int, ...], moduli: Sequence[int]) -> View:
    """Reads an operand, whose last axes must have a polynomial's `shape`: (n,) or (primes, n)."""
    integers = read_integers(name, value, shape[-1])
    if integers.shape[-len(shape) :] != shape:
        raise InputError(
            f"{name}: got shape {integers.shape}, expected (..., {shape[0]}, {shape[1]}), with a "
            "row for each prime; from_integers makes that from integers"
        )
    if isinstance(integers, View):
        return integers
    residues = integers % np.array(moduli, object).reshape(*shape[:-1], 1)
    return View.of(name, host_copy(residues, np.uint64 if max(moduli) > 2**32 else np.uint32))


def has_dense_rows(view: View, axes: int) -> bool:
    """Whether the integers of the last `axes` axes lie end to end."""
    step = view.dtype.itemsize
    for size, stride in zip(view.shape[: -axes - 1 : -1], view.strides[::-1], strict=False):
        if size > 1 and stride != step:
            return 0 in view.shape
        step *= size
    return True


def as_rows(view: View, axes: int) -> View:
    """The view with its last `axes` axes as one. It is of a copy if they are not dense."""
    if axes == 1:
        return view
    if not has_dense_rows(view, axes):
        view = view.dense()
    return replace(
        view,
        shape=(*view.shape[:-axes], math.prod(view.shape[-axes:])),
        strides=(*view.strides[:-axes], view.dtype.itemsize),
    )
