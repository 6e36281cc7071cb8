"""The keys and passphrases that commands read."""

import getpass
import os
import re
from collections.abc import Callable
from typing import Any

from ringmill._errors import InputError, PasswordError
from ringmill.cli.common import warn_of
from ringmill.formats import files


def _ask(prompt: str) -> str:
    try:
        os.close(os.open("/dev/tty", os.O_RDWR))
        return getpass.getpass(prompt)
    except (OSError, EOFError):
        raise InputError(
            "a passphrase is needed; with no terminal, use --passphrase-file"
        ) from None


def new_passphrase(path: str | None) -> bytes | str:
    if path is not None:
        return files.read_passphrase(path)
    if (chosen := _ask("New passphrase: ")) != _ask("Once more: "):
        raise InputError("the two passphrases differ")
    return chosen


def _load(path: str, passphrase: bytes | None) -> list[Any]:
    from ringmill._key_files import LARGEST_FILE, load_keys

    is_literal = path.startswith("age1") and not os.path.lexists(path)
    data = os.fsencode(path) if is_literal else files.read_whole(path, LARGEST_FILE + 1)
    try:
        try:
            return load_keys(data, passphrase)
        except PasswordError:
            if passphrase is not None:
                raise
            return load_keys(data, _ask(f"Passphrase for {files.label(path)}: "))
    except InputError as error:
        raise InputError(f"{'-k' if is_literal else files.label(path)}: {error}") from error


def read_keys(
    paths: list[str], passphrase_file: str | None, check: Callable[[Any], None]
) -> list[Any]:
    """The keys that pass `check`, of which each file must have one."""
    from ringmill.age.keys import Identity, Recipient

    if any(re.search("(?i)AGE-SECRET-KEY-(PQ-)?1|PRIVATE KEY-----", path) for path in paths):
        raise InputError("-k: got a secret key itself, which others could see; give its file")
    passphrase = None if passphrase_file is None else files.read_passphrase(passphrase_file)
    found = []
    for path in paths:
        usable, errors = [], []
        for key in _load(path, passphrase):
            try:
                check(key)
                usable.append(key)
            except InputError as error:
                errors.append((key, error))
        halves = [key.public_key() if hasattr(key, "public_key") else key for key in usable]
        for key, flaw in errors:  # the other half of a usable key may lie beside it
            if (key.public_key() if halves and hasattr(key, "public_key") else key) not in halves:
                raise InputError(f"{files.label(path)}: {flaw}")
        found += usable
    warn_of(key.algorithm for key in found if not isinstance(key, Recipient | Identity))
    return found


def key_files(key_paths: list[str], passphrase_file: str | None) -> list[str | None]:
    """What an output must not replace: those, and the other half of each key beside it."""
    halves = [path.removesuffix(".pub") + ending for path in key_paths for ending in ("", ".pub")]
    return [*key_paths, *halves, passphrase_file]
