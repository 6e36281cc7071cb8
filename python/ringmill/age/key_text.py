"""Finds age's keys in a text: a list of them, or a lone key with anything around it.

Words beside a key can strike it off a list ("REVOKED age1…") or merely name its owner, and nothing
tells which. So a list is read as age reads it: each line is a key, a blank or a comment.
"""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple, TypeAlias

from ringmill._errors import InputError
from ringmill.age.keys import PREFIXES, Identity, Recipient, from_bech32
from ringmill.formats.keys import bech32, pem

MAX_KEYS = pem.MAX_BLOCKS
MAX_LONE_KEY_TEXT = 1 << 20  # the most characters that are searched for a lone key


class PluginIdentity(NamedTuple):
    """A secret key that only an age plugin can use."""

    plugin: str


Entry: TypeAlias = Recipient | Identity | PluginIdentity

# `find` turns the blanks beyond ASCII into tabs, since each use of them is slow to compile.
_WIDE_BLANK = re.compile(f"[{''.join(c for c in pem.BLANKS if not c.isascii())}]")
_DIGIT, _GAP = f"[{bech32.ALPHABET}]", f"[{''.join(filter(str.isascii, pem.SPACE))}]*+"
_PLUGIN_NAME = "[a-z0-9._+-]{1,24}?"
# The start of whatever looks like a key. Keys that ringmill cannot use count too, since their
# owners would be left out.
_START = re.compile(
    rf"""
    (?= [a-z0-9]{{3}} [a-z0-9-] | a{_GAP}g | -\ B )  # for speed: most of a hex dump fails here
    (?:
        (?P<identity> {_GAP.join("AGE-SECRET-KEY-")} (?:{_GAP.join("_PQ-")[1:]})? {_GAP} 1 )
      | AGE-PLUGIN- (?P<plugin_identity> {_PLUGIN_NAME} ) -1 {_DIGIT}{{6,}}+
      | (?P<ssh> (?:ssh|ecdsa) - [a-z0-9@.-]{{1,60}} {_GAP} AAAA | -\ BEGIN\ SSH2 )
      | (?: (?<![a-z0-9]) | (?=age1 (?:pq1)? {_DIGIT}{{20}}) ) (?:
            (?P<plugin_recipient> age1 (?!pq1) {_PLUGIN_NAME} 1 {_DIGIT}{{6}} )
          | (?P<recipient> age1 (?:pq1)? ) (?=[a-z0-9]{{8}})
          | (?P<fragment> (?![0-9a-f]{{50}}) [{bech32.ALPHABET}1]{{50}} | ge1 [a-z0-9]{{50}} )
          | (?P<base64> (?<![+/]) (?-i:MII[A-P]) [a-z0-9+/]{{4}} (?-i:[A-Za-z0-9+/]{{52}}) )
        )
    )""",
    re.ASCII | re.IGNORECASE | re.VERBOSE,
)
_UNUSABLE = {
    "ssh": "it holds an SSH key, which ringmill does not use",
    "plugin_recipient": "it holds the recipient of an age plugin, which ringmill does not use",
    "fragment": "a key in it is damaged: its start is missing",
    "base64": "it holds what looks like a key in base64, with no BEGIN line",
}
_FILLED_LINE = re.compile(f"^(?!{pem.COMMENT.pattern})[{pem.BLANKS}]*+(.+)", re.MULTILINE)
_MAX_SSH_OPTIONS = 1024  # before an SSH key on its line; past this the message is less exact
_MAX_MENTIONS = 3  # age-keygen prints one key three times: the public half twice, and the secret


def _read(text: str, start: re.Match[str]) -> tuple[Entry, int]:
    """Reads the key at a match of _START, even if it is wrapped. Returns it, and where it ends."""
    if start.lastgroup in _UNUSABLE:
        raise InputError(_UNUSABLE[start.lastgroup])
    if plugin := start["plugin_identity"]:
        return PluginIdentity(plugin.lower()), start.end()
    prefix = pem.without_spaces(start[0])[:-1].lower()
    count = bech32.length(PREFIXES[prefix].size)
    digits = re.compile(f"(?ai)(?:{_GAP}{_DIGIT}){{0,{count}}}+").match(text, start.end())
    assert digits is not None
    return from_bech32(prefix, pem.without_spaces(digits[0])), digits.end()


def _read_line(text: str, line: re.Match[str]) -> Entry:
    if start := _START.match(text, *line.span(1)):
        entry, end = _read(text, start)
        if end <= line.end() and not text[end : line.end()].strip(pem.BLANKS):
            return entry
    elif (start := _START.search(line[1], 0, _MAX_SSH_OPTIONS)) and start.lastgroup == "ssh":
        raise InputError(_UNUSABLE["ssh"])
    raise InputError(
        "it is not a key, a blank or a comment. Where a file has several keys, each is alone on "
        "one line, and any other line starts with #"
    )


def _read_list(text: str) -> list[Entry]:
    """Reads a text in which each line is one key, a comment or blank."""
    found: list[Entry] = []
    for line in _FILLED_LINE.finditer(text):
        if len(found) == MAX_KEYS:
            raise InputError(f"it holds more than {MAX_KEYS} keys, which is the limit")
        try:
            found.append(_read_line(text, line))
        except InputError as error:
            number = text.count("\n", 0, line.start()) + 1
            raise InputError(f"line {number}: {error}") from error
    return found


class _Mention(NamedTuple):
    """Something that looks like a key."""

    entry: Entry | str  # or why it cannot be used
    line_start: int
    is_comment: bool


def _mentions(text: str) -> Iterator[_Mention]:
    at = 0
    while start := _START.search(text, at):
        entry: Entry | str
        try:
            entry, at = _read(text, start)
        except InputError as error:
            entry, at = str(error), start.end()
        line_start = text.rfind("\n", 0, start.start()) + 1
        yield _Mention(entry, line_start, bool(pem.COMMENT.match(text, line_start)))


def _is_one_key(mentions: list[_Mention]) -> bool:
    """Whether the mentions are of one key, or of a secret key and its own public key."""
    secrets = [each.entry for each in mentions if isinstance(each.entry, Identity)]
    if len(secrets) == 1 and 1 < len(mentions) <= _MAX_MENTIONS:
        return all(each.entry in (secrets[0], secrets[0].public_key()) for each in mentions)
    return len(mentions) == 1


def _outside_comments(mentions: list[_Mention]) -> list[Entry | str]:
    """The mentioned keys that are not in comments.

    A secret key counts too if rewrapping has joined it to the comment that holds its public key.
    """
    return [
        each.entry
        for i, each in enumerate(mentions)
        if not each.is_comment
        or (
            i and isinstance(each.entry, Identity) and mentions[i - 1].line_start == each.line_start
        )
    ]


def find(text: str, *, has_other_keys: bool) -> list[Entry]:
    """The keys in a text whose lines end in LF.

    The text is read as a list first, and then as prose around a lone key. `has_other_keys` says
    that the file has PEM keys too, in which case only a list will do.
    """
    text, list_error = _WIDE_BLANK.sub("\t", text), None
    try:
        if listed := _read_list(text):
            return listed
    except InputError as error:
        list_error = str(error)
    if not has_other_keys and len(text) > MAX_LONE_KEY_TEXT:
        if list_error and not _START.search(text, 0, MAX_LONE_KEY_TEXT):
            list_error = f"it is no key file: its first {MAX_LONE_KEY_TEXT} characters hold no key"
    else:
        mentions = list(islice(_mentions(text), _MAX_MENTIONS + 1))
        entries = _outside_comments(mentions)
        if not entries and len(mentions) <= _MAX_MENTIONS:
            return []
        if not has_other_keys and _is_one_key(mentions):
            if isinstance(entries[0], str):
                raise InputError(entries[0])
            return [entry for entry in entries if not isinstance(entry, str)]
    if list_error:
        raise InputError(list_error)
    return []
