"""PEM (RFC 7468): written strictly, and read as it comes out of editors and mail."""

import base64
import binascii
import re
from itertools import pairwise

from ringmill._errors import InputError

SPACE = r"\s>\ufeff"  # what may lie between a key's characters; ">" quotes mail

# Wrapping may have broken a label anywhere, so labels are compared without their spaces.
_MARK = re.compile(
    rf"-----[{SPACE}]*+(BEGIN|END)\s([^\0]{{1,80}}?)(?<![{SPACE}])(?:[{SPACE}]*+-){{5}}"
)


def encode(label: str, data: bytes) -> bytes:
    lines = [base64.b64encode(data[at : at + 48]).decode() for at in range(0, len(data), 48)]
    return "\n".join([f"-----BEGIN {label}-----", *lines, f"-----END {label}-----\n"]).encode()


def squeezed(text: str) -> str:
    return re.sub(f"[{SPACE}]", "", text)


def labels(text: str) -> list[str]:
    """Of whatever begins as a block does."""
    return [" ".join(mark[2].split()) for mark in _MARK.finditer(text) if mark[1] == "BEGIN"]


def split(text: str, wanted: str) -> tuple[list[tuple[str, bytes]], str]:
    """The blocks whose squeezed labels match the pattern, and the text around them."""
    marks = [mark for mark in _MARK.finditer(text) if re.fullmatch(wanted, squeezed(mark[2]))]
    found, around, paired, at = [], [], set(), 0
    for begin, end in pairwise(marks):
        if (begin[1], end[1]) == ("BEGIN", "END"):
            body = squeezed(text[begin.end() : end.start()])
            if not re.match("[A-Za-z0-9+/]{4}", body):  # prose that names both marks
                continue
            try:
                found.append((squeezed(begin[2]), base64.b64decode(body, validate=True)))
            except (binascii.Error, ValueError) as error:
                raise InputError("the key is damaged: its PEM block is not base64") from error
            around.append(text[at : begin.start()])
            at = end.end()
            paired |= {begin, end}
    for mark in marks:  # one that is left over is prose, unless base64 lies where its body would
        start, stop = mark.span()
        beside = text[stop : stop + 40] if mark[1] == "BEGIN" else text[max(start - 40, 0) : start]
        if mark not in paired and re.search("[A-Za-z0-9+/]{19}", beside):
            raise InputError("the key is damaged: its BEGIN or END line is missing")
    return found, "\n".join([*around, text[at:]])


def without_bodies(text: str) -> str:
    """The text less the base64 of its blocks, which by chance can look like a part of an age key.
    Those have letters of one case only."""
    around, at = [], 0
    for begin, end in pairwise(_MARK.finditer(text)):
        body = squeezed(text[begin.end() : end.start()])
        is_base64 = re.fullmatch("[A-Za-z0-9+/]+=*", body) and not (
            body.islower() or body.isupper()
        )
        if (begin[1], end[1]) == ("BEGIN", "END") and is_base64:
            around.append(text[at : begin.end()])
            at = end.start()
    return "\n".join([*around, text[at:]])
