"""Arrays of polynomials, and how they broadcast over the C ABI's batches."""

import itertools
import math
import operator
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from ringmill._arrays import View, is_array
from ringmill._batches import SHARED, SIGNED, Window, rows_per_window, window_of
from ringmill._errors import InputError, InputTypeError, wrong_type

# Integers of shape (..., n): nested sequences, a NumPy array, or a DLPack array on any device.
PolynomialsLike: TypeAlias = Any


def _from_objects(name: str, value: Any, q: int) -> View:
    """Python's integers have no width, so they are reduced here if NumPy has no type for them."""
    if isinstance(value, str | bytes) or not isinstance(value, Sequence | np.ndarray):
        raise wrong_type(name, value, "an array or a sequence of integers")
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise InputError(f"{name}: its rows differ in length") from error
    if array.dtype.kind not in "iub":
        objects = np.asarray(value, object)
        array = np.empty(objects.shape, np.uint32)
        for index, item in np.ndenumerate(objects):
            try:
                array[index] = operator.index(item) % q
            except TypeError:
                raise wrong_type(f"{name}{list(index)}", item, "an integer") from None
    return View.of(name, array)


def read_polynomials(name: str, value: PolynomialsLike, n: int, q: int) -> View:
    if not is_array(value) or (isinstance(value, np.ndarray) and value.dtype == object):
        view = _from_objects(name, value, q)
    else:
        view = View.of(name, value)
    if view.dtype.kind not in "iub":
        raise InputTypeError(f"{name}: got dtype {view.dtype}, expected integers")
    if view.shape[-1:] != (n,):
        raise InputError(
            f"{name}: got shape {view.shape}, expected {n} coefficients on the last axis"
        )
    return view


def batch_shape(operands: dict[str, View]) -> tuple[int, ...]:
    try:
        return np.broadcast_shapes(*(view.shape[:-1] for view in operands.values()))
    except ValueError:
        shapes = ", ".join(f"{name} has shape {view.shape}" for name, view in operands.items())
        raise InputError(f"the operands do not broadcast: {shapes}") from None


def _merged_axes(shape: tuple[int, ...], views: list[View]) -> list[tuple[int, list[int]]]:
    """The size of each batch axis, and each view's stride along it. Axes that all step as one are
    one."""
    axes: list[tuple[int, list[int]]] = []
    for axis, size in enumerate(shape, -len(shape) - 1):
        strides = [
            v.strides[axis] if len(v.shape) >= -axis and v.shape[axis] != 1 else 0 for v in views
        ]
        if size == 1:
            continue
        if axes and axes[-1][1] == [size * stride for stride in strides]:
            size *= axes.pop()[0]
        axes.append((size, strides))
    return axes or [(1, [0] * len(views))]


def _is_plain(view: View, stride: int) -> bool:
    """Whether the C ABI can take the view's rows, `stride` apart, as they are."""
    size, n = view.dtype.itemsize, view.shape[-1]
    aligned = view.dtype.isnative and all(x % size == 0 for x in (view.address, *view.strides))
    return aligned and (n == 1 or view.strides[-1] == size) and stride >= n * size


def check_output(name: str, view: View) -> None:
    steps = [s for s, size in zip(view.strides[:-1], view.shape, strict=False) if size > 1]
    if 0 not in view.shape and not _is_plain(view, min(steps, default=2**62)):
        raise InputError(
            f"{name}: got strides {view.strides}, expected contiguous rows in rising order"
        )


def _window(view: View, offset: int, count: int, stride: int, may_share: bool) -> Window:
    flags = SIGNED if view.dtype.kind == "i" else 0
    if may_share and stride == 0 and count > 1:
        count, flags = 1, flags | SHARED
    rows = replace(
        view,
        address=view.address + offset,
        shape=(count, view.shape[-1]),
        strides=(stride, view.strides[-1]),
    )
    if count != 0 and not _is_plain(rows, stride if count > 1 else rows.row_size):
        rows = rows.dense()
    return window_of(rows, count, rows.row_size, rows.strides[0], flags=flags)


def run_broadcast(
    call: Callable[..., None], shape: tuple[int, ...], views: dict[str, View], *, may_share: bool
) -> None:
    """Calls call(first, *batches) until the batch is done. An empty one still gets its checks.

    The longest axis is the C ABI's batch, and an operand that is constant along it is shared. Rows
    that need a copy go a window at a time.
    """
    arrays = list(views.values())
    if 0 in shape:
        return call(
            0, *(_window(replace(view, address=0), 0, 0, 0, False).batch for view in arrays)
        )
    axes = _merged_axes(shape, arrays)
    sizes = [size for size, _ in axes]
    longest = max(reversed(range(len(axes))), key=sizes.__getitem__)
    count, strides = axes[longest]
    plain = all(
        _is_plain(v, s) or (may_share and s == 0) for v, s in zip(arrays, strides, strict=True)
    )
    most = count if plain else rows_per_window(8 * arrays[0].shape[-1])
    for at in itertools.product(
        *(range(0, size, most if k == longest else 1) for k, size in enumerate(sizes))
    ):
        rows = min(most, count - at[longest])
        windows = [
            _window(
                view,
                sum(i * axis[1][k] for i, axis in zip(at, axes, strict=True)),
                rows,
                strides[k],
                may_share,
            )
            for k, view in enumerate(arrays)
        ]
        try:
            call(0, *(window.batch for window in windows))
        except InputError as error:
            first = int(np.ravel_multi_index(at, sizes))
            error.args = (
                _with_full_index(str(error), views, shape, first, math.prod(sizes[longest + 1 :])),
            )
            raise
    return None


def _with_full_index(
    message: str, views: dict[str, View], shape: tuple[int, ...], first: int, step: int
) -> str:
    """Turns the index in "a[5]: ..." from one within a call into one that the caller can use."""
    found = re.match(r"(\w+)\[(\d+)\]", message)
    if found is None:
        return message
    index = np.unravel_index(first + int(found[2]) * step, shape)
    own = views[found[1]].shape[:-1] if found[1] in views else shape
    kept = [int(i) % size for i, size in zip(index[len(shape) - len(own) :], own, strict=True)]
    return f"{found[1]}{kept or ''}{message[found.end() :]}"
