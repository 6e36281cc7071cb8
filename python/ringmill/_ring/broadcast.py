"""Turns NumPy's broadcasting into the C ABI's flat batches.

The last axis of each view here is one row of the C ABI, such as a polynomial or a matrix of them.
"""

import itertools
import math
import operator
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ringmill import _native
from ringmill._batch.arrays import BOOLEAN, DISCARDABLE, ON_DEVICE, PREPARED, SHARED, SIGNED, View
from ringmill._batch.rows import rows_per_window
from ringmill._errors import DeviceError, Error, InputError

_SHARED_STRIDE = 2**62  # marks an operand with one row for the whole call; wider than any row


class PreparedView(View):
    """The rows of a prepared operand."""


def batch_shape(operands: dict[str, View]) -> tuple[int, ...]:
    """The shape to which the operands broadcast, without their last axis."""
    shapes = {view.shape[:-1] for view in operands.values()}
    try:
        return shapes.pop() if len(shapes) == 1 else np.broadcast_shapes(*shapes)
    except ValueError:
        given = ", ".join(
            f"{name} is a batch of shape {view.shape[:-1]}" for name, view in operands.items()
        )
        raise InputError(f"the operands do not broadcast: {given}") from None


def _merged_axes(
    shape: tuple[int, ...], views: list[View]
) -> tuple[list[int], list[tuple[int, ...]]]:
    """The sizes of the batch axes, and each view's strides along them.

    Two adjacent axes become one if every view steps through them evenly, which saves native calls.
    """
    sizes: list[int] = []
    axes: list[list[int]] = []
    for axis, size in enumerate(shape, -len(shape) - 1):
        if size == 1:
            continue
        strides = [
            v.strides[axis] if len(v.shape) >= -axis and v.shape[axis] != 1 else 0 for v in views
        ]
        if axes and axes[-1] == [size * stride for stride in strides]:
            sizes[-1], axes[-1] = sizes[-1] * size, strides
        else:
            sizes.append(size)
            axes.append(strides)
    return (sizes, list(zip(*axes, strict=True))) if sizes else ([1], [(0,)] * len(views))


def _is_contiguous(view: View, stride: int) -> bool:
    """Whether the C ABI can take the view's rows, `stride` apart, as they are."""
    size, n = view.dtype.itemsize, view.shape[-1]
    aligned = view.dtype.isnative and math.gcd(view.address, *view.strides) % size == 0
    return aligned and (n <= 1 or view.strides[-1] == size) and stride >= n * size


def check_output(name: str, view: View) -> None:
    """Raises unless the C ABI can write to the view in place."""
    steps = [s for s, size in zip(view.strides[:-1], view.shape, strict=False) if size > 1]
    if 0 not in view.shape and not _is_contiguous(view, min(steps, default=_SHARED_STRIDE)):
        raise InputError(
            f"{name}: got strides {view.strides}, expected contiguous rows in rising order"
        )


def _batch(
    view: View, offset: int, count: int, stride: int, copies: list[View] | None
) -> _native.Batch:
    """The `ringmill_batch` of `count` rows that start `offset` bytes into the view.

    A stride of _SHARED_STRIDE asks for one shared row. If `copies` is a list, the rows are copied
    to a dense array, which is appended to the list to keep it alive.
    """
    flags = (
        DISCARDABLE  # after a failure run_broadcast zeroes the outputs, so the C ABI need not
        | SIGNED * (view.dtype.kind == "i")
        | BOOLEAN * (view.dtype.kind == "b")
        | PREPARED * isinstance(view, PreparedView)
        | ON_DEVICE * (view.gpu is not None)
        | SHARED * (stride == _SHARED_STRIDE)
    )
    address, n = view.address + offset, view.shape[-1]
    if stride == _SHARED_STRIDE:
        count, stride = 1, 0
    if copies is not None:
        rows = replace(view, address=address, shape=(count, n), strides=(stride, view.strides[-1]))
        copies.append(rows.dense())
        address, stride = copies[-1].address, 0
    return _native.Batch(address, count, n * view.dtype.itemsize, stride, 0, 0, 0, flags)


def _check_overlaps(views: dict[str, View], in_place: bool) -> None:
    for written, name in itertools.product(views.keys() & {"out", "ok"}, views):
        output, other = views[written], views[name]
        is_same = (output.address, output.shape, output.strides, output.dtype.itemsize) == (
            other.address,
            other.shape,
            other.strides,
            other.dtype.itemsize,
        )
        if name != written and not (in_place and is_same) and other.overlaps(output):
            raise InputError(f"{written}: this output overlaps {name}")


def run_broadcast(
    call: Callable[..., None],
    shape: tuple[int, ...],
    views: dict[str, View],
    given_outputs: Sequence[View],
    *,
    may_share: bool,
    in_place: bool = False,
    in_order: bool = False,
) -> None:
    """Calls `call(*batches)` as often as it takes to cover `shape`, and once if that is empty.

    Each call covers the longest axis, or the last if `in_order`, or a window of it if some operand
    must be copied. With `may_share`, an operand that is constant along that axis is passed as one
    shared row. With `in_place`, an operand may be the output. A failure zeroes `given_outputs`,
    unless the first call refused its arguments.
    """
    arrays = list(views.values())
    if 0 in shape:
        call(*(_batch(view, -view.address, 0, 0, None) for view in arrays))
        return
    sizes, steps = _merged_axes(shape, arrays)
    count = sizes[-1] if in_order else max(sizes)
    longest = len(sizes) - 1 - sizes[::-1].index(count)
    strides = [
        step[longest] or (_SHARED_STRIDE if may_share and count > 1 else 0) for step in steps
    ]
    contiguous = [
        _is_contiguous(view, stride if count > 1 else _SHARED_STRIDE)
        for view, stride in zip(arrays, strides, strict=True)
    ]
    window_rows = (
        count if all(contiguous) else rows_per_window(8 * max(view.shape[-1] for view in arrays))
    )
    if given_outputs and (len(sizes) > 1 or not all(contiguous)):
        _check_overlaps(views, in_place)  # the C ABI will see only a part or a copy
    starts = (range(0, size, window_rows if k == longest else 1) for k, size in enumerate(sizes))
    has_started = False
    try:
        for at in itertools.product(*starts):
            rows = min(window_rows, count - at[longest])
            copies: list[View] = []
            batches = [
                _batch(
                    view,
                    sum(map(operator.mul, at, steps[k])),
                    rows,
                    strides[k],
                    None if contiguous[k] else copies,
                )
                for k, view in enumerate(arrays)
            ]
            try:
                call(*batches)
            except InputError as error:
                first, step = int(np.ravel_multi_index(at, sizes)), math.prod(sizes[longest + 1 :])
                error.args = (with_full_index(str(error), views, shape, first, step),)
                raise
            has_started = True
    except BaseException as error:
        if has_started or not (isinstance(error, Error) and error._was_refused):
            for view in given_outputs:
                with suppress(DeviceError):  # the device may have failed for good
                    view.zero()
        raise


def with_full_index(
    message: str, views: dict[str, View], shape: tuple[int, ...], first: int, step: int
) -> str:
    """Rewrites the index in an error like "a[5]: ...", from the native call's to the caller's."""
    found = re.match(r"(\w+)\[(\d+)\]", message)
    if found is None:
        return message
    index = np.unravel_index(first + int(found[2]) * step, shape)
    operand_shape = views[found[1]].shape[:-1] if found[1] in views else shape
    kept = [
        int(i) % size
        for i, size in zip(index[len(shape) - len(operand_shape) :], operand_shape, strict=True)
    ]
    return f"{found[1]}{kept or ''}{message[found.end() :]}"
