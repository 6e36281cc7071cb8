"""Paths where "-" is a standard stream, and output that appears whole or not at all."""

import os
import secrets
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from ringmill._errors import InputError


def label(path: str) -> str:
    return "standard input" if path == "-" else path


def read_whole(path: str) -> bytes:
    try:
        with open(0 if path == "-" else path, "rb", closefd=path != "-") as file:
            return file.read()
    except OSError as error:
        raise InputError(f"{label(path)}: {error.strerror}") from error


@contextmanager
def replacing(path: str) -> Iterator[BinaryIO]:
    """A file that takes the path's place when the block ends without an error."""
    if path == "-":
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    try:
        is_special = path.startswith(("/dev/std", "/dev/fd/")) or path.endswith("/")
        if is_special or (Path(path).exists() and not Path(path).is_file()):  # nothing to replace
            with open(path, "ab") as stream:  # noqa: PTH123
                yield stream
            return
        target = Path(os.path.realpath(path))
        partial = target.with_name(f".ringmill-{secrets.token_hex(8)}")
        try:
            with partial.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, partial)
                yield file
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
