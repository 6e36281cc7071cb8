"""An armoured age file, read as a stream."""

import base64
import binascii
import io
from typing import Any

from ringmill.age.header import damaged
from ringmill.age.payload import Source

LABEL = "AGE ENCRYPTED FILE"
BEGIN, _END = (f"-----{word} {LABEL}-----".encode() for word in ("BEGIN", "END"))
MOST_SPACE = 1024  # before and after it
_LINE = 48  # bytes, in 64 columns


class Unarmored(io.RawIOBase):
    """What lies between the BEGIN line, which has been read, and the END line."""

    def __init__(self, source: Source) -> None:
        self._source, self._ready = source, bytearray()
        self._is_full, self._has_ended = True, False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while len(self._ready) < len(buffer) and not self._has_ended:
            self._read_line()
        size = min(len(buffer), len(self._ready))
        buffer[:size] = self._ready[:size]
        del self._ready[:size]
        return size

    def _read_line(self) -> None:
        line = self._source.readline(80).removesuffix(b"\n").removesuffix(b"\r")
        if line == _END:
            self._has_ended, rest = True, self._source.read(MOST_SPACE + 1)
            if rest.strip() or len(rest) > MOST_SPACE:
                raise damaged(f"there is text, or over {MOST_SPACE} spaces, after its armour")
            return
        if line != line.strip():
            raise damaged("a line of its armour starts or ends with white space")
        try:
            data = base64.b64decode(line, validate=True)
        except binascii.Error:
            data = b""
        if not (self._is_full and 0 < len(data) <= _LINE and base64.b64encode(data) == line):
            raise damaged("its armour is cut short, or has a line that is not 64 columns of base64")
        self._ready += data
        self._is_full = len(data) == _LINE
