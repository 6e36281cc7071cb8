"""The keys and passphrases that commands read."""

import os
import re
import sys
from collections.abc import Callable
from typing import Any

from ringmill._errors import InputError, PasswordError
from ringmill._io import files
from ringmill._key_files import MAX_KEY_FILE_SIZE, read_key_file
from ringmill.age.keys import Identity, Recipient, in_age_form
from ringmill.cli.common import warn_if_not_standard
from ringmill.formats.keys import passphrases

_SECRET_KEY = r"(?i:AGE-SECRET-KEY-(PQ-)?1|PRIVATE KEY-----)|AGE-PLUGIN-\S+-1[A-Z0-9]{6}"


def _ask(prompt: str) -> str:
    import getpass

    try:
        os.close(os.open("/dev/tty", os.O_RDWR))
        return getpass.getpass(prompt)
    except (OSError, EOFError):
        raise InputError(
            "a passphrase is needed; with no terminal, use --passphrase-file"
        ) from None


def new_passphrase(path: str | None) -> bytes | str:
    """The passphrase for a new key: from the file, or else typed twice."""
    if path is not None:
        return passphrases.read_new(path)
    if (chosen := _ask("New passphrase: ")) != _ask("Once more: "):
        raise InputError("the two passphrases differ")
    return chosen


def public_text(key: Any) -> bytes:
    """What a public key's file holds: a line for an age key, and PEM for any other."""
    return key.to_pem() if hasattr(key, "to_pem") else f"{key}\n".encode()


def _load(path: str, candidates: list[bytes]) -> list[Any]:
    """The keys in a file, or in an "age1..." argument. Asks for a passphrase if none was given.

    An X-Wing key comes as an age key, so the commands treat its two forms alike.
    """
    is_literal = path.startswith("age1") and not os.path.lexists(path)
    name = "the key on the command line" if is_literal else files.label(path)
    data = os.fsencode(path) if is_literal else files.read_up_to(path, MAX_KEY_FILE_SIZE + 1)
    try:
        try:
            keys, notices = read_key_file(data, candidates)
        except PasswordError:
            if candidates:
                raise
            keys, notices = read_key_file(data, [_ask(f"Passphrase for {name}: ")])
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    for notice in notices:
        print(f"ringmill: {name}: {notice}", file=sys.stderr)
    return list(map(in_age_form, keys))


def public_half(key: Any) -> Any:
    """A secret key's public key, or a public key itself. Raises for a one-use KEM's secret key."""
    return key.public_key() if hasattr(key, "public_key") else key


def _usable(path: str, keys: list[Any], check: Callable[[Any], None]) -> list[Any]:
    """The keys that pass `check`.

    Any other key raises, unless it is the other half of one of them.
    """
    usable, errors = [], []
    for key in keys:
        try:
            check(key)
            usable.append(key)
        except InputError as error:
            errors.append((key, error))
    related = set(map(public_half, usable)) if errors else set()
    for key, reason in errors:
        if not related or public_half(key) not in related:
            raise InputError(f"{files.label(path)}: {reason}")
    return usable


def read_keys(
    paths: list[str], passphrase_file: str | None, check: Callable[[Any], None]
) -> list[Any]:
    """Reads key files, and returns the keys that pass `check`. Each file must have such a key."""
    if any(re.search(_SECRET_KEY, path) for path in paths):
        raise InputError("got a secret key itself, which others could see; give its file")
    candidates = [] if passphrase_file is None else passphrases.read_candidates(passphrase_file)
    found = [key for path in paths for key in _usable(path, _load(path, candidates), check)]
    warn_if_not_standard(
        key.algorithm for key in found if not isinstance(key, Recipient | Identity)
    )
    return found


def key_files(key_paths: list[str], passphrase_file: str | None) -> list[str | None]:
    """The files that no output may replace: the keys, their other halves and the passphrase's."""
    related = [path.removesuffix(".pub") + ending for path in key_paths for ending in ("", ".pub")]
    return [*key_paths, *related, passphrase_file]
