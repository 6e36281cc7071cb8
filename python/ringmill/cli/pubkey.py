"""`ringmill pubkey`."""

from typing import Annotated

from ringmill._io import conflicts, outputs
from ringmill.cli.common import Force, PassphraseFile
from ringmill.cli.keys import public_half, public_text, read_keys
from ringmill.cli.parser import Argument, Option


def pubkey(
    key_path: Annotated[
        str, Argument("KEY", help="A key or a certificate, or - for standard input.")
    ],
    output: Annotated[
        str, Option("-o", "--output", metavar="OUT", help="A file, or - for standard output.")
    ] = "-",
    passphrase_file: PassphraseFile = None,
    force: Force = False,
) -> None:
    """Write the public key of each key or certificate in a file, as keygen would.

    Example: ringmill pubkey alice -o alice.pub
    """
    conflicts.check([key_path, passphrase_file], [output], force=force)
    keys = read_keys([key_path], passphrase_file, public_half)
    text = b"".join(map(public_text, dict.fromkeys(map(public_half, keys))))
    with outputs.writing(output, force=force) as file:
        file.write(text)
