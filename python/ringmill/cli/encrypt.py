"""`ringmill encrypt` and `ringmill decrypt`."""

import os
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

from ringmill._errors import DecryptionError, InputError
from ringmill._io import conflicts, files, outputs
from ringmill.age import container, stanzas
from ringmill.cli.common import Force, PassphraseFile
from ringmill.cli.keys import key_files, read_keys
from ringmill.cli.parser import Argument, Option
from ringmill.cli.progress import ProgressBar

Input = Annotated[str, Argument("IN", help="A file, or - for standard input.")]
Output = Annotated[
    str, Option("-o", "--output", metavar="OUT", help="A file, or - for standard output.")
]


def _check_paths(
    key_paths: list[str], passphrase_file: str | None, source: str, output: str, force: bool
) -> None:
    keep = key_files(key_paths, passphrase_file)
    conflicts.check(
        [*key_paths, passphrase_file], [output], force=force, keep=keep, in_place=source
    )


def _transform(
    description: str,
    run: Callable[..., None],
    keys: list[Any],
    source: str,
    output: str,
    force: bool,
) -> None:
    with (
        files.reading(source) as reader,
        ProgressBar(description, [files.size_of(source)]) as bar,
        outputs.writing(output, force=force) as writer,
    ):
        run(reader, writer, keys, progress=None if writer.isatty() else bar.advance)


def encrypt(
    key_paths: Annotated[
        list[str],
        Option("-k", "--key", metavar="PATH.pub", help="A recipient's public key. May repeat."),
    ],
    source: Input = "-",
    output: Output = "-",
    armor: Annotated[
        bool, Option("--armor", "-a", help="Write text, which can be pasted or mailed.")
    ] = False,
    force: Force = False,
) -> None:
    """Encrypt a file of any size, in the age format.

    Example: ringmill encrypt -k alice.pub notes.txt -o notes.age
    """
    _check_paths(key_paths, None, source, output, force)
    keys = read_keys(key_paths, None, partial(stanzas.check_key, secret=False))
    if output == "-" and os.isatty(1) and not armor:
        raise InputError("an encrypted file is not for a terminal; use -o OUT, a pipe or --armor")
    _transform("Encrypting", partial(container.encrypt, armor=armor), keys, source, output, force)


def decrypt(
    key_paths: Annotated[
        list[str], Option("-k", "--key", metavar="PATH", help="A secret key. May repeat.")
    ],
    source: Input = "-",
    output: Output = "-",
    passphrase_file: PassphraseFile = None,
    force: Force = False,
) -> None:
    """Decrypt an age file. OUT appears only if all of it is authentic.

    Example: ringmill decrypt -k alice notes.age -o notes.txt
    """
    _check_paths(key_paths, passphrase_file, source, output, force)
    keys = read_keys(key_paths, passphrase_file, partial(stanzas.check_key, secret=True))
    try:
        _transform("Decrypting", container.decrypt, keys, source, output, force)
    except DecryptionError as error:
        raise DecryptionError(f"{files.label(source)}: {error}") from error
