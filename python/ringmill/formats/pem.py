"""PEM (RFC 7468): written strictly, and read as it comes out of editors and mail."""

import base64
import binascii
import re
from collections.abc import Iterator

from ringmill._errors import InputError

# A label may have been wrapped too.
_MARK = re.compile(r"-----\s*(BEGIN|END)\s+([^\0]{1,80}?)\s*-----")
SPACE = r"\s>\ufeff"  # what may lie between a key's characters; ">" quotes mail


def encode(label: str, data: bytes) -> bytes:
    lines = [base64.b64encode(data[at : at + 48]).decode() for at in range(0, len(data), 48)]
    return "\n".join([f"-----BEGIN {label}-----", *lines, f"-----END {label}-----\n"]).encode()


def blocks(text: str) -> Iterator[tuple[str, bytes]]:
    """Each block's label and bytes. Text around them is ignored."""
    marks = _MARK.finditer(text)
    for begin in marks:
        end, label = next(marks, None), " ".join(begin[2].split())
        if begin[1] != "BEGIN" or end is None or end[1] != "END":
            raise InputError("the key is damaged: its BEGIN or END line is missing")
        body = re.sub(f"[{SPACE}]", "", text[begin.end() : end.start()])
        try:
            yield (
                label,
                b"" if body.startswith("Proc-Type:") else base64.b64decode(body, validate=True),
            )
        except (binascii.Error, ValueError) as error:
            raise InputError("the key is damaged: its PEM block is not base64") from error
