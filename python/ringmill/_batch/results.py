"""The arrays that a call writes: the caller's `out=`, checked, or else new ones."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ringmill import _native
from ringmill._batch.arrays import Array, DeviceArray, View, host_empty, is_array
from ringmill._batch.rows import OutputRows
from ringmill._errors import InputError, InputTypeError, wrong_type


class Masked:
    """The base of arrays that carry verdicts as `.ok`, from a call with errors="mask"."""

    ok: Any

    def all(self) -> bool:
        """Whether every item succeeded."""
        return bool(self.ok.all())


def _is_immutable(array: Any) -> bool:
    """Whether the array is read-only although DLPack does not say so.

    JAX exports by an older DLPack, which has no such flag, so its other interfaces are asked.
    """
    if isinstance(array, np.ndarray | DeviceArray):
        return False
    with suppress(AttributeError, KeyError, RuntimeError, TypeError):
        return bool(array.__cuda_array_interface__["data"][1])
    with suppress(BufferError, TypeError, ValueError):
        return memoryview(array).readonly
    return False


def output_array(
    name: str,
    out: Any,
    shape: tuple[int, ...],
    dtype: DTypeLike,
    gpu: int | None,
    view: View | None = None,
    is_public: bool = False,
) -> tuple[Array, View]:
    """The array to write, and its view: `out` after its checks, or else a new array.

    A new one is on `gpu`, or on the host if that is None. `view` is the view of `out`, if the
    caller has it already. Unless the result `is_public`, any memory of ours that it goes to will
    be wiped.
    """
    if out is None:
        out = host_empty(shape, dtype, is_public) if gpu is None else DeviceArray(shape, dtype, gpu)
    if not is_array(out):
        raise wrong_type(name, out, "an array")
    view = view or View.of(name, out)
    if view.dtype != dtype:
        raise InputTypeError(f"{name}: got dtype {view.dtype}, expected {np.dtype(dtype)}")
    if view.shape != shape:
        raise InputError(f"{name}: got shape {view.shape}, expected {shape}")
    if not view.writable or _is_immutable(out):
        raise InputError(f"{name}: the array is read-only")
    if not is_public and view.gpu is None:
        _native.expect_secret_at(view.address)
    return out, view


def output(
    name: str,
    out: Any,
    shape: tuple[int, ...],
    dtype: DTypeLike,
    gpu: int | None,
    is_public: bool = False,
) -> tuple[Array, OutputRows]:
    """Like `output_array`, but gives the array's `Rows` for `run_batch`."""
    array, view = output_array(name, out, shape, dtype, gpu, None, is_public)
    has_verdicts = isinstance(out, Masked) and hasattr(out, "ok")
    earlier = View.of("ok", out.ok) if has_verdicts else None
    rows = OutputRows(name, view, given=out is not None, earlier_verdicts=earlier)
    if not rows.is_contiguous:
        raise InputError(
            f"{name}: got strides {view.strides}, expected contiguous rows in rising order"
        )
    return array, rows


def output_pair(out: Any, contents: str) -> Sequence[Any]:
    """The two arrays of an `out=` pair, or two Nones. `contents` describes them for errors."""
    if out is not None and not (isinstance(out, tuple | list) and len(out) == 2):
        raise wrong_type("out", out, f"a pair of arrays, for {contents}")
    return (None, None) if out is None else out
