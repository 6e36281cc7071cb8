"""Zeroes a caller's `out=` if a batch fails, however many native calls the batch takes."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, Self

import numpy  # noqa: F401 (this waits if another thread is importing it; the next line would not)
from numpy.typing import NDArray

from ringmill._batch.arrays import View
from ringmill._errors import DeviceError, Error


def overlaps_ranges(out: View, begins: NDArray[Any], ends: NDArray[Any]) -> bool:
    """Whether `out`, whose rows are contiguous, has a byte in any of these address ranges."""
    first, last = out.extent
    within = (begins < ends) & (begins < last) & (first < ends)
    if not within.any():
        return False
    # A range may lie in the gap between two rows, as another field of the same records does.
    stride = max(out.strides[0], out.row_size)
    place = (begins[within] - first) % stride
    return bool(((place < out.row_size) | (place + (ends - begins)[within] > stride)).any())


class OutputGuard:
    """Wraps a native call, and zeroes the outputs if the `with` block raises.

    Otherwise they could hold an earlier batch's verdicts or secrets, or a part of this one's, and
    pass for a result. They are left alone only if the first native call rejected its arguments.
    """

    def __init__(self, call: Callable[..., None], outputs: Sequence[View]) -> None:
        self._call, self._outputs = call, outputs
        self.has_started = self._was_refused = False

    def __call__(self, *arguments: object) -> None:
        is_first, self.has_started = not self.has_started, True
        try:
            self._call(*arguments)
        except Error as error:
            if is_first and error._was_refused:
                self.has_started, self._was_refused = False, True
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, *details: object) -> None:
        if kind is not None and not self._was_refused:
            for view in self._outputs:
                with suppress(DeviceError):  # the device may have failed for good
                    view.zero()
