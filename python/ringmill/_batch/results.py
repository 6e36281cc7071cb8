"""What the binding's outputs.cpp needs from Python, for the arrays that a call writes."""

from contextlib import suppress
from typing import Any

from ringmill import _native
from ringmill._batch.arrays import View, view_of
from ringmill._errors import DeviceError


class Masked:
    """The base of arrays that carry verdicts as `.ok`, from a call with errors="mask"."""

    ok: Any

    def all(self) -> bool:
        """Whether every item succeeded."""
        return bool(self.ok.all())


def zero_output(array: object, layout: _native.Layout) -> None:
    """Zeroes an output after a failure, and any verdicts that it has from the call that made it."""
    with suppress(DeviceError):  # the device may have failed for good
        if isinstance(array, Masked) and hasattr(array, "ok"):
            View.of("ok", array.ok).zero()
    with suppress(DeviceError):
        view_of(layout).zero()
