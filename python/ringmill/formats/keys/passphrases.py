"""Passphrase files, for the command line and for Ray."""

import re
from contextlib import suppress

from ringmill._errors import InputError
from ringmill._io import files
from ringmill.formats.text import decode

MAX_FILE_SIZE = 1 << 16

# Control characters other than a tab, and the bytes that `decode` could not read as UTF-8.
_NOT_TEXT = "[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]"


def _lines(text: str) -> list[bytes]:
    return text.encode(errors="surrogateescape").splitlines() or [b""]


def read_new(path: str) -> bytes:
    """The passphrase for a new key, as it would be typed: the file's one line of text, in UTF-8.

    Any other file is refused, since only a part of it would protect the key.
    """
    data = files.read_up_to(path, MAX_FILE_SIZE + 1)
    try:
        if len(data) > MAX_FILE_SIZE:
            raise InputError(f"it is longer than {MAX_FILE_SIZE} bytes")
        if re.search(_NOT_TEXT, text := decode(data)):
            raise InputError("it is binary, or text that is neither UTF-8 nor UTF-16")
        first, *others = _lines(text)
        if any(line.strip() for line in others):
            raise InputError("it has more than one line")
        if not first.strip():
            raise InputError("it is empty")
    except InputError as error:
        raise InputError(
            f"{files.label(path)}: {error}; a new key's passphrase file must be one line of text"
        ) from error
    return first


def read_candidates(path: str) -> list[bytes]:
    """The passphrases to try on a key that was locked with this file.

    One is its first line of text. Release 0.1 took the bytes before the first CR or LF instead,
    whatever the file held. The two are the same for UTF-8.
    """
    data = files.read_up_to(path, MAX_FILE_SIZE)
    texts = [data.decode("utf-8-sig", "surrogateescape")]
    with suppress(InputError):
        texts.insert(0, decode(data))
    return list(dict.fromkeys(_lines(text)[0] for text in texts))
