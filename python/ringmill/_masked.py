"""The results of calls with errors="mask": arrays that carry a verdict for each row as `.ok`.

Stored pickles of such results name `ringmill._masked.masked`, so that function must stay here.
"""

from typing import Any, NoReturn, cast

import numpy as np
from numpy.typing import NDArray

from ringmill import _native
from ringmill._batch.arrays import Array, DeviceArray
from ringmill._batch.results import Masked
from ringmill._errors import refuse_truth


class MaskedRows(Masked, np.ndarray[Any, np.dtype[np.uint8]]):
    """A uint8 array whose row i is valid only if `ok[i]` is True.

    Copies and pickles keep `.ok`. Slices and computed values are ordinary arrays. Its `repr` hides
    the rows.
    """

    ok: NDArray[np.bool_]

    def __bool__(self) -> NoReturn:
        refuse_truth(".all() or .ok")

    def all(self, axis: Any = None, *args: Any, **options: Any) -> Any:
        """Whether every item succeeded. Given an axis or another option, it is NumPy's method."""
        has_options = any(each is not None for each in (axis, *args, *options.values()))
        if has_options or not hasattr(self, "ok"):  # a reshaped or converted array has no verdicts
            return self.view(np.ndarray).all(axis, *args, **options)
        return super().all()

    def __repr__(self) -> str:
        return f"<MaskedRows of shape {self.shape}>"

    __str__ = __repr__

    def __getitem__(self, index: Any) -> Any:
        return self.view(np.ndarray)[index]

    def __array_wrap__(self, array: Any, *context: Any) -> Any:
        return array.view(np.ndarray)[()]

    def copy(self, order: Any = "C") -> Any:
        return masked(self.view(np.ndarray).copy(order), getattr(self, "ok", None))

    def __copy__(self) -> Any:
        return self.copy()

    def __deepcopy__(self, memo: object) -> Any:
        return self.copy()

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        plain = self.view(np.ndarray)
        return (masked, (plain, self.ok)) if hasattr(self, "ok") else (np.asarray, (plain,))


class MaskedDeviceRows(Masked, DeviceArray):
    """Like MaskedRows, over an array on a GPU, which may be another library's."""

    def __init__(self, array: Any, layout: _native.Layout, ok: Array) -> None:
        self._array, self._layout, self.ok = array, layout, ok

    def __bool__(self) -> NoReturn:
        refuse_truth(".all() or .ok")

    def __dlpack__(self, **options: Any) -> object:
        return self._array.__dlpack__(**options)


def masked(array: Any, ok: Array | None) -> Any:
    """The array with `ok` attached, or the array itself if `ok` is None."""
    if isinstance(array, MaskedRows | MaskedDeviceRows):  # an earlier result, reused
        cast(Masked, array).ok = np.ones(len(array), np.bool_) if ok is None else ok
        return array
    if ok is None:
        return array
    layout = _native.layout_of("out", array)
    if layout.gpu is not None:
        return MaskedDeviceRows(array, layout, ok)
    rows = np.asarray(layout.owner).view(MaskedRows)
    rows.ok = cast(NDArray[np.bool_], ok)  # verdicts lie where their rows do
    return rows
