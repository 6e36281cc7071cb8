"""An age file's payload: chunks of 64 KiB under ChaCha20-Poly1305, a block of them at a time."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from io import BufferedIOBase
from itertools import cycle
from typing import BinaryIO, TypeAlias

from ringmill.age.header import damaged
from ringmill.age.primitives import TAG_SIZE, aead

CHUNK = 64 << 10
_BLOCK, _DEPTH = 16, 4  # the chunks in a block, and the blocks under way
_NOTHING = memoryview(b"")

Source: TypeAlias = BinaryIO | BufferedIOBase
Progress: TypeAlias = Callable[[int], None] | None


def read_fully(source: Source, view: memoryview) -> int:
    """Fills the view unless the source ends."""
    size = 0
    while size < len(view) and (more := source.readinto(view[size:])):  # type: ignore[union-attr]
        size += more
    return size


def write_fully(sink: BinaryIO, view: memoryview) -> None:
    while view:
        taken: int | None = sink.write(view)
        view = view[len(view) if taken is None else taken :]  # a plain object may give no count


def _blocks(source: Source, size: int) -> Iterator[tuple[memoryview, bool]]:
    """Each block, which stays for _DEPTH turns, and whether it is the last."""
    ahead = b""
    for view in cycle(memoryview(bytearray(size + 1)) for _ in range(_DEPTH)):
        view[: len(ahead)] = ahead
        filled = len(ahead) + read_fully(source, view[len(ahead) :])
        yield view[: min(filled, size)], filled <= size
        if not (ahead := bytes(view[size:filled])):
            return


class _Chunks:
    """Seals or opens one block after another."""

    def __init__(self, key: bytes, opens: bool) -> None:
        cipher, self._number = aead(key), 0
        self._apply = cipher.decrypt_into if opens else cipher.encrypt_into
        self.step, self._growth = (CHUNK + TAG_SIZE, -TAG_SIZE) if opens else (CHUNK, TAG_SIZE)
        size = _BLOCK * (self.step + self._growth)
        self._outputs = cycle(memoryview(bytearray(size)) for _ in range(_DEPTH))

    def transform(self, block: memoryview, is_last: bool) -> memoryview:
        from cryptography.exceptions import InvalidTag

        out, size = next(self._outputs), 0
        for at in range(0, max(len(block), 1), self.step):
            chunk, ends = block[at : at + self.step], is_last and at + self.step >= len(block)
            if (length := len(chunk) + self._growth) < (self._number != 0):
                raise damaged("it is cut short")
            nonce, self._number = (self._number << 8 | ends).to_bytes(12), self._number + 1
            try:
                self._apply(nonce, chunk, None, out[size : size + length])
            except InvalidTag:
                raise damaged(f"it is cut short or changed, in chunk {self._number}") from None
            size += length
        return out[:size]


def transform(source: Source, sink: BinaryIO, key: bytes, opens: bool, progress: Progress) -> None:
    """This thread reads, and a second one seals or opens. A third writes to a file.

    A pipe may block for good, so it is written here, where Ctrl-C is heard.
    """
    chunks, is_file = _Chunks(key, opens), hasattr(sink, "seekable") and sink.seekable()
    waiting: deque[Future[memoryview]] = deque()

    def write(block: Future[memoryview], before: Future[memoryview] | None) -> memoryview:
        if before is not None:
            before.result()  # nothing follows a failure
        write_fully(sink, block.result())
        return _NOTHING

    with ThreadPoolExecutor(1) as cipher, ThreadPoolExecutor(1) as writer:
        for block, is_last in _blocks(source, _BLOCK * chunks.step):
            done = cipher.submit(chunks.transform, block, is_last)
            if is_file:
                done = writer.submit(write, done, waiting[-1] if waiting else None)
            waiting.append(done)
            while len(waiting) >= (1 if is_last else _DEPTH):
                write_fully(sink, waiting.popleft().result())
            if progress is not None:
                progress(len(block))
