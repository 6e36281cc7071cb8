"""An age file's payload: chunks of 64 KiB under ChaCha20-Poly1305, a block of them at a time."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from io import BufferedIOBase
from typing import BinaryIO, TypeAlias

from ringmill.age.header import damaged
from ringmill.age.primitives import TAG_SIZE, aead

CHUNK = 64 << 10
_BLOCK = 16  # chunks; few enough to stay in the cache

Source: TypeAlias = BinaryIO | BufferedIOBase
Progress: TypeAlias = Callable[[int], None] | None


def read_fully(source: Source, view: memoryview) -> int:
    """Fills the view unless the source ends."""
    size = 0
    while size < len(view) and (more := source.readinto(view[size:])):  # type: ignore[union-attr]
        size += more
    return size


def _blocks(source: Source, size: int) -> Iterator[tuple[memoryview, bool]]:
    """Each block, and whether it is the last. A byte is read ahead to tell."""
    view, ahead = memoryview(bytearray(size + 1)), 0
    while (filled := ahead + read_fully(source, view[ahead:])) > size:
        yield view[:size], False
        view[0], ahead = view[size], 1
    yield view[:filled], True


def write_fully(sink: BinaryIO, view: memoryview) -> None:
    while view:
        view = view[sink.write(view) :]


def transform(source: Source, sink: BinaryIO, key: bytes, opens: bool, progress: Progress) -> None:
    """Seals or opens. A second thread writes one block while this one makes the next."""
    from cryptography.exceptions import InvalidTag

    cipher, growth = aead(key), -TAG_SIZE if opens else TAG_SIZE
    apply, step = (cipher.decrypt_into, CHUNK + TAG_SIZE) if opens else (cipher.encrypt_into, CHUNK)
    outputs, number = [memoryview(bytearray(_BLOCK * (step + growth))) for _ in range(2)], 0
    with ThreadPoolExecutor(1) as writer:
        written = None
        for block, is_last in _blocks(source, _BLOCK * step):
            out, size = outputs[number // _BLOCK % 2], 0
            for at in range(0, max(len(block), 1), step):
                chunk, ends = block[at : at + step], is_last and at + step >= len(block)
                if len(chunk) + growth < (1 if opens and number else 0):
                    raise damaged("it is cut short")
                nonce, end = (number << 8 | ends).to_bytes(12), size + len(chunk) + growth
                try:
                    apply(nonce, chunk, None, out[size:end])
                except InvalidTag:
                    raise damaged(f"it is cut short or changed, in chunk {number + 1}") from None
                size, number = end, number + 1
            if written is not None:
                written.result()
            if is_last:
                write_fully(sink, out[:size])
            else:
                written = writer.submit(write_fully, sink, out[:size])
            if progress is not None:
                progress(len(block))
