"""An age file's payload: chunks of 64 KiB under ChaCha20-Poly1305, a block of them at a time."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from io import BufferedIOBase, RawIOBase
from itertools import chain, cycle
from typing import IO, NamedTuple, Protocol, TypeAlias

from ringmill._errors import DecryptionError
from ringmill._io.streams import read_some, write_fully
from ringmill.age.header import damaged
from ringmill.age.primitives import TAG_SIZE, aead

CHUNK = 64 << 10
_CHUNKS_PER_BLOCK, _PIPELINE_DEPTH = 16, 4


class Sink(Protocol):
    """A binary file, or any object with such a `write`."""

    def write(self, data: bytes, /) -> object: ...


Source: TypeAlias = IO[bytes] | BufferedIOBase | RawIOBase
Progress: TypeAlias = Callable[[int], None] | None


class _Block(NamedTuple):
    """Some chunks. An `error` lies just after them, and is raised once they have been written."""

    data: memoryview
    is_last: bool
    error: DecryptionError | None = None


def _blocks(source: Source, step: int) -> Iterator[_Block]:
    """Reads blocks of chunks of `step` bytes.

    A block's buffer is reused _PIPELINE_DEPTH blocks later.
    """
    ahead, size = b"", _CHUNKS_PER_BLOCK * step
    for view in cycle(memoryview(bytearray(size + 1)) for _ in range(_PIPELINE_DEPTH)):
        view[: (filled := len(ahead))] = ahead
        try:
            while filled <= size and (more := read_some(source, view[filled:])):
                filled += more
        except DecryptionError as error:  # from damaged armour
            yield _Block(view[: filled - filled % step], True, error)
            return
        yield _Block(view[: min(filled, size)], filled <= size)
        if not (ahead := bytes(view[size:filled])):
            return


class _Chunks:
    """Encrypts or decrypts the payload's blocks, in order."""

    def __init__(self, key: bytes, decrypts: bool) -> None:
        cipher, self._number = aead(key), 0
        self._apply = cipher.decrypt_into if decrypts else cipher.encrypt_into
        self.step, self._size_change = (
            (CHUNK + TAG_SIZE, -TAG_SIZE) if decrypts else (CHUNK, TAG_SIZE)
        )
        size = _CHUNKS_PER_BLOCK * (self.step + self._size_change)
        self._outputs = cycle(memoryview(bytearray(size)) for _ in range(_PIPELINE_DEPTH))

    def _try_chunk(self, chunk: memoryview, is_final: bool, out: memoryview) -> bool:
        """Encrypts or decrypts one chunk into `out`. Returns False if its tag is wrong."""
        from cryptography.exceptions import InvalidTag

        try:
            self._apply((self._number << 8 | is_final).to_bytes(12), chunk, None, out)
        except InvalidTag:
            return False
        return True

    def transform(self, block: _Block) -> _Block:
        """Encrypts or decrypts a block.

        After an error it returns the authentic chunks before that.
        """
        data, is_last, error = block
        out, size, is_whole = next(self._outputs), 0, is_last and error is None
        for at in range(0, max(len(data), 1), self.step):
            chunk, ends = data[at : at + self.step], is_whole and at + self.step >= len(data)
            if (length := len(chunk) + self._size_change) < (self._number != 0):
                return _Block(out[:size], True, error or damaged("it is cut short"))
            target = out[size : size + length]
            if not self._try_chunk(chunk, ends, target):
                why = f"it is cut short or changed, in chunk {self._number + 1}"
                # A full chunk may be authentic, with the file ending too early or too late.
                if len(chunk) == self.step and self._try_chunk(chunk, not ends, target):
                    size += length
                    why = "it is cut short" if ends else "there is data after its end"
                return _Block(out[:size], True, error or damaged(why))
            size, self._number = size + length, self._number + 1
        return _Block(out[:size], is_last, error)


def _write(sink: Sink, block: _Block) -> None:
    write_fully(sink, block.data)
    if block.error is not None:
        raise block.error


def _pipeline(blocks: Iterable[_Block], chunks: _Chunks, sink: Sink, progress: Progress) -> None:
    """Reads, transforms and writes blocks, on a thread for each of these steps.

    A write to a pipe may block for ever, so this thread does those itself, where Ctrl-C can stop
    them.
    """
    from concurrent.futures import Future, ThreadPoolExecutor  # slow to import

    is_file = hasattr(sink, "seekable") and sink.seekable()
    waiting: deque[Future[_Block]] = deque()

    def write(done: Future[_Block], before: Future[_Block] | None) -> _Block:
        if before is not None:
            before.result()  # raises if the block before failed, so that this one is not written
        _write(sink, block := done.result())
        return block

    with ThreadPoolExecutor(1) as cipher, ThreadPoolExecutor(1) as writer:
        for block in blocks:
            done = cipher.submit(chunks.transform, block)
            if is_file:
                done = writer.submit(write, done, waiting[-1] if waiting else None)
            waiting.append(done)
            while len(waiting) >= (1 if block.is_last else _PIPELINE_DEPTH):
                if is_file:
                    waiting.popleft().result()
                else:
                    write(waiting.popleft(), None)
            if progress is not None:
                progress(len(block.data))


def transform(source: Source, sink: Sink, key: bytes, decrypts: bool, progress: Progress) -> None:
    """Encrypts or decrypts a payload. A payload of one block needs no threads."""
    chunks = _Chunks(key, decrypts)
    first = next(blocks := _blocks(source, chunks.step))
    if not first.is_last:
        _pipeline(chain([first], blocks), chunks, sink, progress)
        return
    _write(sink, chunks.transform(first))
    if progress is not None:
        progress(len(first.data))
