"""Hashes many files as batches, a piece of each at a time, in bounded memory."""

import errno
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from io import FileIO
from itertools import islice

import numpy as np
from numpy.typing import NDArray

# The first batch would import these, by which time the open files may have used every descriptor.
from ringmill._batch import read, results  # noqa: F401
from ringmill._io.files import open_raw, size_of
from ringmill._io.streams import read_fully
from ringmill._schemes.hash import Hash, HashStream

_MAX_OPEN_FILES = 128  # well within the usual limits on descriptors
_MAX_WAITING = 4096  # results that wait for an earlier file's
_BUFFER_SIZE = 16 << 20


@dataclass
class _Input:
    """A file being hashed. Its `result` is None until it has ended or failed."""

    path: bytes
    stream: HashStream
    file: FileIO | None = None
    result: bytes | OSError | None = None

    def read_into(self, row: memoryview) -> int:
        """Fills the row, unless the file ends first."""
        if self.file is None:
            self.file = open_raw(os.fsdecode(self.path))
        return read_fully(self.file, row)

    def end(self, result: bytes | OSError | None) -> None:
        self.result = result
        if self.file is not None:
            self.file.close()


def digest_files(
    hasher: Hash, paths: Iterable[bytes], advance: Callable[[int], object] = id
) -> Iterator[bytes | OSError]:
    """Yields each file's digest or error, in order. `advance` is called with each count of bytes.

    Pipes are read one at a time, since one writer may be feeding several in turn.
    """
    rest, start, buffer = iter(paths), hasher.new(), np.empty(_BUFFER_SIZE, np.uint8)
    waiting: deque[_Input] = deque()
    pipes: deque[_Input] = deque()
    files: list[_Input] = []
    try:
        while True:
            free_slots = min(_MAX_OPEN_FILES - len(files), _MAX_WAITING - len(waiting))
            for path in islice(rest, free_slots):
                waiting.append(item := _Input(path, start.copy()))
                (pipes if size_of(path) is None else files).append(item)
            if not waiting:
                return
            advance(_read_once(hasher, [*files, *islice(pipes, 1)], buffer))
            files = [item for item in files if item.result is None]
            if pipes and pipes[0].result is not None:
                pipes.popleft()
            while waiting and (result := waiting[0].result) is not None:
                waiting.popleft()
                yield result
    finally:
        for item in waiting:
            item.end(None)


def _read_once(hasher: Hash, inputs: list[_Input], buffer: NDArray[np.uint8]) -> int:
    """Gives each file a row of the buffer, hashes the rows as a batch, and counts their bytes."""
    width = min(len(buffer) // len(inputs), 4 << 20)
    rows, sizes = buffer[: width * len(inputs)].reshape(-1, width), []
    for item, row in zip(inputs, rows, strict=True):
        try:
            sizes.append(item.read_into(row.data))
        except OSError as error:
            sizes.append(0)
            others_open = any(other.file is not None for other in inputs)
            if error.errno not in (errno.EMFILE, errno.ENFILE) or not others_open:
                item.end(error)  # otherwise it is retried once another file has closed
    hasher.update_batch([item.stream for item in inputs], (rows, sizes))
    ended = [
        r
        for r, size in zip(inputs, sizes, strict=True)
        if size < width and r.file and r.result is None
    ]
    digests = hasher.digest_batch([b""] * len(ended), after=[item.stream for item in ended])
    for item, digest in zip(ended, np.asarray(digests), strict=True):
        item.end(digest.tobytes())
    return sum(sizes)
