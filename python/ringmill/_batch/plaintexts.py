"""The result of decrypting a batch."""

from collections.abc import Sized
from typing import Any, Generic, NoReturn, cast

import numpy  # noqa: F401 (this waits if another thread is importing it; the next line would not)
from numpy.typing import NDArray

from ringmill._batch.arrays import View
from ringmill._batch.sequences import ArraySequence
from ringmill._batch.types import (
    OkT_co,
    RowsT_co,
)
from ringmill._errors import refuse_truth


class Plaintexts(ArraySequence[bytes | None], Generic[RowsT_co, OkT_co]):
    """What `Cipher.decrypt_batch` returns: a sequence of messages, with None for each rejected one.

    If its arrays are on a GPU, reading the sequence copies the rows that it needs to the host.
    `bool()` of it raises; use `all()`.

    Attributes:
        data: A (count, max_message_size) uint8 array, zero past each message and in rejected rows.
        lengths: A uint32 array with each message's length.
        ok: A bool array, False for each rejected ciphertext.
    """

    __module__ = "ringmill"  # a call may return one before its public name has been loaded

    def __init__(self, data: RowsT_co, lengths: OkT_co, ok: OkT_co) -> None:
        self.data, self.lengths, self.ok = data, lengths, ok

    def all(self) -> bool:
        """Whether every ciphertext decrypted."""
        return bool(View.of("ok", self.ok).to_numpy().all())

    def __len__(self) -> int:
        return len(cast(Sized, self.ok))

    def __bool__(self) -> NoReturn:
        refuse_truth(".all() or .ok")

    def __repr__(self) -> str:
        return f"<Plaintexts of {len(self)} ciphertexts>"

    def _read(self, start: int, stop: int) -> list[bytes | None]:
        def part(array: object) -> NDArray[Any]:
            return View.of("plaintexts", array).rows(start, stop).to_numpy()

        rows = zip(
            part(self.data), part(self.lengths).tolist(), part(self.ok).tolist(), strict=True
        )
        return [row[:length].tobytes() if ok else None for row, length, ok in rows]
