"""Finds whether scattered items overlap a caller's `out=`."""

from typing import Any

import numpy  # noqa: F401 (this waits if another thread is importing it; the next line would not)
from numpy.typing import NDArray

from ringmill._batch.arrays import View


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
