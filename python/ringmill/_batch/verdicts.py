"""The result of verifying a batch."""

from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from ringmill._errors import refuse_truth


class Verdicts(np.ndarray[Any, np.dtype[np.bool_]]):
    """A NumPy bool array with a verdict for each item, from `Signer.verify_batch`.

    `bool()` of it raises, even with one item, so that no failure is overlooked. Use `.all()`.
    """

    __module__ = "ringmill"  # a call may return one before its public name has been loaded

    @property
    def ok(self) -> NDArray[np.bool_]:
        """The same verdicts as an ordinary NumPy array."""
        return self.view(np.ndarray)

    def __bool__(self) -> NoReturn:
        refuse_truth(".all() or .ok")

    def __array_wrap__(self, array: Any, *context: Any) -> Any:
        # Values computed from verdicts, such as `~verdicts`, are ordinary arrays.
        return array.view(np.ndarray)[()]
