"""The files that commands read, and their names. "-" is a standard stream.

_io/outputs.py writes files, and _io/conflicts.py checks a command's paths together.
"""

import io
import os
import re
import stat
import sys
from typing import Any

from ringmill._errors import InputError
from ringmill._io import streams

_MAX_LINKS = 40  # as many as Linux follows


def printable(name: str | bytes) -> str:
    """A file's name for a message, with nothing in it that a terminal would obey."""
    text = os.fsencode(name).decode(sys.getfilesystemencoding(), "backslashreplace")
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text) or "''"


def label(path: str) -> str:
    """An input's name for a message."""
    return "standard input" if path == "-" else printable(path)


def descriptor_of(path: str, dash_descriptor: int) -> int | None:
    """The descriptor that a path such as /dev/stdin, /dev/fd/3 or a link to one stands for.

    "-" stands for `dash_descriptor`. An ordinary path gives None.
    """
    if path == "-":
        return dash_descriptor
    for _ in range(_MAX_LINKS):
        folder, name = os.path.split(path)
        if re.fullmatch("[0-9]{1,9}", name) and (real := os.path.realpath(folder)).endswith("/fd"):
            own = "/dev/fd", "/proc/self/fd", "/proc/thread-self/fd"
            if real in map(os.path.realpath, own):
                return int(name)
        try:
            path = os.path.join(folder, os.readlink(path))
        except OSError:
            break
    return None


def open_raw(path: str) -> io.FileIO:
    """An input without a buffer, to be read through _io/streams.py. Raises OSError."""
    if path != "-" and size_of(path) is not None:
        return io.FileIO(path)  # from its start, even if it is named as /dev/fd/3
    descriptor = descriptor_of(path, 0)
    return io.FileIO(path) if descriptor is None else io.FileIO(descriptor, closefd=False)


class _Input(streams.Reader):
    def __init__(self, file: io.FileIO, name: str) -> None:
        super().__init__(file)
        self._file, self._name = file, name

    def readinto(self, buffer: Any) -> int:
        try:
            return super().readinto(buffer)
        except OSError as error:
            raise InputError(f"{self._name}: {error.strerror}") from error

    def fileno(self) -> int:
        return self._file.fileno()

    def close(self) -> None:
        self._file.close()
        super().close()


def reading(path: str) -> io.BufferedReader:
    """Opens an input. Reads wait for data, and a failure is an InputError that names the file."""
    try:
        return io.BufferedReader(_Input(open_raw(path), label(path)))
    except OSError as error:
        raise InputError(f"{label(path)}: {error.strerror}") from error


def read_up_to(path: str, limit: int) -> bytes:
    """An input's bytes, or the first `limit` of them if it is longer."""
    with reading(path) as file:
        return file.read(limit)


def size_of(path: str | bytes) -> int | None:
    """A regular file's size. It is None for a pipe or the like, and 0 if it cannot be found."""
    if os.fsencode(path) == b"-":
        return None
    try:
        status = os.stat(path)
    except OSError:
        return 0
    return status.st_size if stat.S_ISREG(status.st_mode) else None
