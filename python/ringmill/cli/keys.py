"""`ringmill keygen`, and the key files of the other commands."""

import getpass
import os
import re
import sys
from collections.abc import Callable, Iterable
from typing import Annotated, Any

import typer

from ringmill import InputError, PasswordError, load_keys
from ringmill._key_files import LARGEST_FILE
from ringmill._named import Named
from ringmill._scheme import Scheme
from ringmill.age import container
from ringmill.age.keys import HYBRID, Identity, Recipient
from ringmill.cli.common import Force
from ringmill.formats import files

PassphraseFile = Annotated[
    str | None,
    typer.Option(metavar="PATH", help="A file whose first line is the key's passphrase."),
]


def _ask(prompt: str) -> str:
    try:
        os.close(os.open("/dev/tty", os.O_RDWR))
        return getpass.getpass(prompt)
    except (OSError, EOFError):
        raise InputError(
            "a passphrase is needed; with no terminal, use --passphrase-file"
        ) from None


def warn_of(algorithms: Iterable[str]) -> None:
    for name in dict.fromkeys(algorithms):
        if (algorithm := Named(name, "cpu").algorithm).status != "standard":
            print(
                f"ringmill: {name} is a {algorithm.status} scheme. {algorithm.caution}",
                file=sys.stderr,
            )


def _load(path: str, passphrase: bytes | None) -> list[Any]:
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


def _new_passphrase(path: str | None) -> bytes | str:
    if path is not None:
        return files.read_passphrase(path)
    if (chosen := _ask("New passphrase: ")) != _ask("Once more: "):
        raise InputError("the two passphrases differ")
    return chosen


def _generate(name: str, passphrase: bytes | str | None) -> tuple[bytes, bytes]:
    if name == HYBRID:
        text = (identity := Identity.generate()).to_text().encode()
        locked = text if passphrase is None else container.lock(text, passphrase)
        return f"{identity.public_key()}\n".encode(), locked
    public, secret = Scheme(name, "cpu").keygen()
    return public.to_pem(), secret.to_pem(passphrase)


def keygen(
    output: Annotated[
        str, typer.Option("-o", "--output", metavar="PATH", help="The secret key's file.")
    ],
    name: Annotated[
        str | None, typer.Argument(help="An algorithm, as `ringmill list` names it.")
    ] = None,
    sign: Annotated[bool, typer.Option("--sign", help="Make a signing key.")] = False,
    passphrase: Annotated[
        bool, typer.Option("--passphrase", "-p", help="Ask for a passphrase that protects it.")
    ] = False,
    passphrase_file: PassphraseFile = None,
    force: Force = False,
) -> None:
    """Make a secret key in PATH and its public key in PATH.pub.

    The default is age's hybrid of ML-KEM-768 and X25519, or with --sign ML-DSA-65.

    Example: ringmill keygen -o alice
    """
    name, kind = (name or ("ML-DSA-65" if sign else HYBRID)).lower(), "kem"
    if name != HYBRID:
        algorithm = Named(name, "cpu").algorithm
        name, kind = algorithm.name, algorithm.kind
    if kind == "hash" or (sign and kind != "signer"):
        raise InputError(f"{name} is a {kind}, and has no {'signing ' * sign}keys")
    paths = output, f"{output}.pub"
    if not output or any(map(files.is_stream, paths)) or len(set(map(os.path.realpath, paths))) < 2:
        raise InputError(f"-o: got {files.printable(output)}, expected the name of a file")
    for path in paths:
        files.require_no_input(path, [passphrase_file])
        if not force:
            files.require_absent(path)
    warn_of([name] if name != HYBRID else [])

    protected = passphrase or passphrase_file is not None
    public, secret = _generate(name, _new_passphrase(passphrase_file) if protected else None)
    with files.replacing(f"{output}.pub", force=force) as public_file:
        public_file.write(public)
        public_file.flush()  # so that a full disk shows before either file appears
        with files.replacing(output, force=force, secret=True) as secret_file:
            secret_file.write(secret)
    shown = files.printable(output)
    print(f"{name}: keep {shown} secret, and share {shown}.pub", file=sys.stderr)
