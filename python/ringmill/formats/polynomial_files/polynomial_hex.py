"""Hexadecimal words, as Verilog's $readmemh reads them."""

import io
import re
from array import array
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ringmill._errors import InputError
from ringmill.formats.polynomial_files import residues
from ringmill.formats.text import decode

_COMMENT = re.compile(r"//[^\r\n]*|/\*.*?(\*/|\Z)", re.DOTALL)
_WORD = re.compile(r"@?[0-9a-fA-F][0-9a-fA-F_]*")


def _blank(comment: re.Match[str]) -> str:
    """Only a comment's line ends stay."""
    if comment[1] == "":
        raise InputError("a /* comment is never closed")
    return " " + re.sub(r"[^\r\n]+", "", comment[0])


def read(data: bytes | bytearray, q: int, length: int | None) -> NDArray[Any]:
    """The words modulo q. Each line is a row, but a single word on every line makes one row.

    If `length` is given, lines mean nothing, and the words form one column for the caller to cut.
    """
    dtype = residues.dtype_for(q)
    words, width = array(dtype.char), 0
    text = _COMMENT.sub(_blank, decode(data))
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        before = len(words)
        for word in line.split():
            if not _WORD.fullmatch(word):
                raise InputError(f"line {number}: got {word[:40]!r}, expected hexadecimal digits")
            value = int(word.lstrip("@").replace("_", ""), 16)
            if word[0] != "@":
                words.append(value % q)
            elif value != len(words):
                why = f"expected @{len(words):x}, since words must follow one another from 0"
                raise InputError(f"line {number}: got {word[:40]}, {why}")
        count = len(words) - before
        width = 1 if length else width or count
        if not length and count not in (0, width):
            why = f"it has {count} words, and the first has {width}"
            raise InputError(f"line {number}: {why}; if lines are not rows, give --length")
    shape = (-1, width) if width > 1 or (length and words) else (1, len(words))
    return np.asarray(words, dtype).reshape(shape)
