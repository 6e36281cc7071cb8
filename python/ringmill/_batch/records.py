"""The results of HPKE's batches, whose items differ in size and lie end to end in one array."""

from collections.abc import Sized
from itertools import pairwise
from typing import Any, Generic, NoReturn, cast

import numpy  # noqa: F401 (this waits if another thread is importing it; the next line would not)
from numpy.typing import NDArray

from ringmill import _native
from ringmill._batch.arrays import View, is_array
from ringmill._batch.sequences import ArraySequence, ItemT_co
from ringmill._batch.types import RowsT_co
from ringmill._errors import InputError, refuse_truth, wrong_type


def _on_host(array: object, start: int, stop: int) -> NDArray[Any]:
    return View.of("records", array).rows(start, stop).to_numpy()


class Records(ArraySequence[ItemT_co], Generic[ItemT_co, RowsT_co]):
    """Item i is `data[offsets[i]:offsets[i + 1]]`."""

    def __init__(self, data: RowsT_co, offsets: RowsT_co) -> None:
        self.data, self.offsets = data, offsets

    def __len__(self) -> int:
        return len(cast(Sized, self.offsets)) - 1

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self)} items>"

    @property
    def _size(self) -> int:
        """The bytes of `data` that are in use."""
        return int(_on_host(self.offsets, len(self), len(self) + 1)[0])

    def _read_bytes(self, start: int, stop: int) -> list[bytes]:
        offsets = _on_host(self.offsets, start, stop + 1)
        data = _on_host(self.data, int(offsets[0]), int(offsets[-1])).data
        return [bytes(data[begin:end]) for begin, end in pairwise((offsets - offsets[0]).tolist())]


class SealedRecords(Records[bytes, RowsT_co]):
    """What `Hpke.seal_batch` returns: a sequence of `bytes`, which lie end to end in one array.

    Any batch call takes it as an argument, where it lies. If its arrays are on a GPU, reading the
    sequence copies the items that it needs to the host.

    Attributes:
        data: A 1-D uint8 array. After a reuse as `out=`, it may go on past the last item.
        offsets: An int64 array. Item i is `data[offsets[i]:offsets[i + 1]]`.
    """

    __module__ = "ringmill"  # a call may return one before its public name has been loaded

    def _read(self, start: int, stop: int) -> list[bytes]:
        return self._read_bytes(start, stop)


class OpenedRecords(Records[bytes | None, RowsT_co]):
    """What `Hpke.open_batch` returns: a sequence of records, with None for each that did not open.

    It is laid out as `SealedRecords` are, and batch calls take it too, with a null for each None.
    `bool()` of it raises; use `all()`.

    Attributes:
        data: A 1-D uint8 array, with zeros in place of each record that did not open.
        offsets: An int64 array. Item i is `data[offsets[i]:offsets[i + 1]]`.
        ok: A bool array, False for each item that did not open.
    """

    __module__ = "ringmill"

    def __init__(self, data: RowsT_co, offsets: RowsT_co, ok: RowsT_co) -> None:
        super().__init__(data, offsets)
        self.ok = ok

    def all(self) -> bool:
        """Whether every item opened."""
        return bool(View.of("ok", self.ok).to_numpy().all())

    def __bool__(self) -> NoReturn:
        refuse_truth(".all() or .ok")

    def _read(self, start: int, stop: int) -> list[bytes | None]:
        verdicts = _on_host(self.ok, start, stop).tolist()
        items = zip(self._read_bytes(start, stop), verdicts, strict=True)
        return [record if ok else None for record, ok in items]


class RecordsOutput:
    """The arrays for a result in which each item has `growth` more bytes than its input.

    The offsets are always new, so an `out=` is left as it was if the call is refused.
    """

    def __init__(
        self, kind: type, out: Any, inputs: _native.Rows, growth: int, gpu: int | None
    ) -> None:
        count = inputs.count or 0
        self.earlier: Any = out if isinstance(out, kind) else None
        if self.earlier is not None and len(out) != count:
            raise InputError(f"out: got a result of {len(out)} items, expected {count}")
        if self.earlier is None and out is not None and not is_array(out):
            raise wrong_type("out", out, f"earlier {kind.__name__}, or a 1-D uint8 array")
        array = out if self.earlier is None else out.data
        given = None if array is None else View.of("out", array)
        self.gpu = gpu if given is None else given.gpu

        offsets = _native.output("offsets", None, (count + 1,), "i8", self.gpu, is_public=True)
        self._size = size = _native.pack_offsets(offsets, inputs, growth)
        if given is not None:
            if len(given.shape) != 1 or given.shape[0] < size:
                raise InputError(
                    f"out: got data of shape {given.shape}, expected 1-D of {size} bytes or more"
                )
            size = given.shape[0]
        self.rows = _native.output("out", array, (size,), "u1", self.gpu, is_public=growth > 0)
        self.rows.cut_by(offsets)
        self.offsets = offsets.array

    def reused(self) -> Any:
        """The earlier result, once the call has written it. No part of its old items is left."""
        if (old_size := self.earlier._size) > self._size:
            View.of("out", self.earlier.data).rows(self._size, old_size).zero()
        self.earlier.offsets = self.offsets
        return self.earlier
