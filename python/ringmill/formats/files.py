"""Paths where "-" is a standard stream, and output that appears whole or not at all."""

import codecs
import io
import os
import shutil
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from ringmill._errors import InputError

LONGEST_PASSPHRASE = 1 << 16


def printable(name: str | bytes) -> str:
    """A file's name for a message, with nothing in it that a terminal would obey."""
    text = os.fsencode(name).decode(sys.getfilesystemencoding(), "backslashreplace")
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text) or "''"


def label(path: str) -> str:
    return "standard input" if path == "-" else printable(path)


class _Input(io.FileIO):
    label: str

    def readinto(self, buffer: Any) -> int:
        try:
            return super().readinto(buffer) or 0
        except OSError as error:
            raise InputError(f"{self.label}: {error.strerror}") from error


def reading(path: str) -> io.BufferedReader:
    """Its errors name the file."""
    try:
        raw = _Input(0 if path == "-" else path, closefd=path != "-")
    except OSError as error:
        raise InputError(f"{label(path)}: {error.strerror}") from error
    raw.label = label(path)
    return io.BufferedReader(raw)


def read_whole(path: str, most: int) -> bytes:
    try:
        with reading(path) as file:
            return file.read(most)
    except OSError as error:
        raise InputError(f"{label(path)}: {error.strerror}") from error


def size_of(path: str | bytes) -> int | None:
    """None for a pipe or the like, and 0 for what cannot be read."""
    if os.fsencode(path) == b"-":
        return None
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError:
        return 0
    return status.st_size if stat.S_ISREG(status.st_mode) else None


def first_line(text: bytes) -> bytes:
    return b"".join(text.removeprefix(codecs.BOM_UTF8).splitlines()[:1])


def read_passphrase(path: str) -> bytes:
    return first_line(read_whole(path, LONGEST_PASSPHRASE))


def is_stream(path: str) -> bool:
    """Then there is nothing to replace."""
    is_special = path == "-" or path.startswith(("/dev/std", "/dev/fd/")) or path.endswith("/")
    return is_special or (Path(path).exists() and not Path(path).is_file())


def _exists(path: str) -> InputError:
    return InputError(f"{printable(path)}: it exists; use --force to replace it")


def require_absent(path: str) -> None:
    if not is_stream(path) and any(map(os.path.lexists, (path, os.path.realpath(path)))):
        raise _exists(path)


def require_no_input(output: str, inputs: Iterable[str | None]) -> None:
    if output == "-" or not (target := Path(os.path.realpath(output))).is_file():
        return
    for name in filter(None, inputs):
        if name != "-" and not os.path.lexists(name):
            continue
        if os.path.samestat(os.fstat(0) if name == "-" else Path(name).stat(), target.stat()):
            raise InputError(
                f"-o: {printable(output)} is an input, and would be lost; choose another name"
            )


def _move_unless_taken(partial: Path, target: Path, path: str) -> None:
    try:
        target.hardlink_to(partial)
    except FileExistsError:
        raise _exists(path) from None
    except OSError:  # a file system with no links
        require_absent(path)
        partial.replace(target)


@contextmanager
def replacing(path: str, *, force: bool = True, secret: bool = False) -> Iterator[BinaryIO]:
    """A file that takes the path's place when the block ends without an error.

    A `secret` one is its owner's alone from the start, and reaches the disk before it appears.
    """
    if path == "-":
        if sys.__stdout__ is None:
            raise InputError("standard output is closed")
        try:
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
        except BrokenPipeError:  # end as SIGPIPE would, since status 1 means a failed check
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
            raise SystemExit(141) from None
        return
    try:
        if is_stream(path):
            with open(path, "ab") as stream:  # noqa: PTH123
                yield stream
            return
        if not force:
            require_absent(path)
        target = Path(os.path.realpath(path))
        partial = target.with_name(f".ringmill-{os.urandom(8).hex()}")
        try:
            flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
            replaces = target.exists()  # then nobody may open it before it has the target's mode
            mode = 0o600 if secret or replaces else 0o666
            with os.fdopen(os.open(partial, flags, mode), "wb") as file:
                if replaces and not secret:
                    shutil.copymode(target, partial)
                yield file
                if secret:
                    file.flush()
                    os.fsync(file.fileno())
            if force:
                partial.replace(target)
            else:
                _move_unless_taken(partial, target, path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{printable(path)}: {error.strerror}") from error
