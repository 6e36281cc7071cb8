"""The arrays that hold a file's numbers modulo q, for any q up to 2^64."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def dtype_for(q: int) -> np.dtype[Any]:
    """As for a ring's results."""
    return np.dtype(np.uint32 if q <= 2**32 else np.uint64)


def reduce(integers: NDArray[Any], q: int) -> NDArray[Any]:
    """The residues of int64, uint64 or Python integers."""
    if integers.dtype != object and q > np.iinfo(integers.dtype).max:
        # NumPy cannot divide by this q. No value is below -q, so adding it once is enough.
        words = integers.astype(np.uint64)
        words[integers < 0] += np.uint64(q % 2**64)
        return words
    return np.asarray(integers % np.array(q, integers.dtype), dtype_for(q))
