"""Results as Arrow arrays."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ringmill._batch.arrays import DeviceArray, View, host_copy, host_empty, is_array
from ringmill._batch.plaintexts import Plaintexts
from ringmill._batch.records import Records
from ringmill._batch.types import (
    DLPackArray,
)
from ringmill._errors import InputError, wrong_type

if TYPE_CHECKING:
    import pyarrow


def _host(array: object) -> NDArray[Any]:
    return View.of("result", array).to_numpy()


def _dense(rows: NDArray[Any]) -> NDArray[Any]:
    """The rows end to end. If that takes a copy, it is one that is wiped when it is freed."""
    return (rows if rows.flags.c_contiguous else host_copy(rows, np.uint8)).reshape(-1)


def _packed(rows: NDArray[Any], lengths: NDArray[Any], offsets: NDArray[Any]) -> NDArray[Any]:
    """The first `lengths[i]` bytes of each row, end to end, in memory that is wiped when freed."""
    packed, step = host_empty((int(offsets[-1]),), np.uint8), 4096
    for start in range(0, len(rows), step):
        stop = min(start + step, len(rows))
        places = np.flatnonzero(np.arange(rows.shape[1]) < lengths[start:stop, None])
        # In its default mode, `take` would write to a temporary array first.
        _dense(rows[start:stop]).take(
            places, out=packed[offsets[start] : offsets[stop]], mode="clip"
        )
    return packed


def _validity(ok: object, count: int) -> NDArray[np.bool_]:
    """`ok` as a bool array on the host. None stands for all true."""
    if ok is None:
        return np.ones(count, np.bool_)
    valid = np.asarray(ok.to_numpy() if isinstance(ok, DeviceArray) else ok, np.bool_)
    if valid.shape != (count,):
        raise InputError(f"ok: got shape {valid.shape}, expected {(count,)}")
    return valid


def to_arrow(
    result: DLPackArray | Plaintexts[DLPackArray, Any] | Records[Any, DLPackArray],
    ok: DLPackArray | Sequence[bool] | None = None,
) -> "pyarrow.Array":
    """Converts a batch's result to a pyarrow array, with a null for each failed item.

    Args:
        result: Rows of uint8, which become fixed-size binary, with no copy if they are dense and on
            the host; `SealedRecords` or `OpenedRecords`, which become large binary, with no copy if
            they are on the host; `Plaintexts`, which become large binary too; or verdicts, which
            become bool.
        ok: Which items are valid. The default is the result's own `.ok`, which a slice lacks.

    Raises:
        InputError: pyarrow is not installed, or an argument has a wrong shape or dtype.
    """
    try:
        import pyarrow
    except ImportError as error:
        raise InputError("to_arrow needs pyarrow: pip install 'ringmill[arrow]'") from error

    def binary(kind: Any, valid: NDArray[np.bool_], *parts: NDArray[Any]) -> "pyarrow.Array":
        buffers = map(pyarrow.py_buffer, (np.packbits(valid, bitorder="little"), *parts))
        return pyarrow.Array.from_buffers(kind, len(valid), list(buffers))

    if isinstance(result, Records):
        valid = _validity(getattr(result, "ok", None) if ok is None else ok, len(result))
        data = View.of("result", result.data).rows(0, result._size).to_numpy()
        return binary(pyarrow.large_binary(), valid, _host(result.offsets), data)
    if not isinstance(result, Plaintexts) and not is_array(result):
        raise wrong_type("result", result, "one array, Plaintexts, or the result of an HPKE batch")
    rows = _host(result.data if isinstance(result, Plaintexts) else result)
    is_verdicts = rows.ndim == 1 and rows.dtype == np.bool_
    if not is_verdicts and (rows.ndim != 2 or rows.dtype != np.uint8):
        raise InputError(f"result: got {rows.dtype} of shape {rows.shape}, expected rows of uint8")
    valid = _validity(
        getattr(result, "ok", None) if ok is None and not is_verdicts else ok, len(rows)
    )
    if is_verdicts:
        return pyarrow.array(rows, mask=~valid)
    if not isinstance(result, Plaintexts):
        return binary(pyarrow.binary(rows.shape[1]), valid, _dense(rows))
    lengths = _host(result.lengths)
    offsets = np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])
    return binary(pyarrow.large_binary(), valid, offsets, _packed(rows, lengths, offsets))
