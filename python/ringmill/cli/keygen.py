"""`ringmill keygen`."""

import sys
from typing import Annotated

from ringmill._errors import InputError
from ringmill._io import conflicts, files, outputs
from ringmill._keys import X_WING
from ringmill._schemes.scheme import Scheme
from ringmill.age import container
from ringmill.age.keys import HYBRID, Identity
from ringmill.cli.common import Force, PassphraseFile, checked_algorithm, warn_if_not_standard
from ringmill.cli.keys import new_passphrase, public_text
from ringmill.cli.parser import Argument, Option


def _generate(name: str, passphrase: bytes | str | None) -> tuple[bytes, bytes]:
    if name == X_WING:
        text = (identity := Identity.generate()).to_text().encode()
        locked = text if passphrase is None else container.lock(text, passphrase)
        return public_text(identity.public_key()), locked
    public, secret = Scheme(name, "cpu").keygen()
    return public_text(public), secret.to_pem(passphrase)


def keygen(
    output: Annotated[str, Option("-o", "--output", metavar="PATH", help="The secret key's file.")],
    name: Annotated[
        str | None, Argument("NAME", help="An algorithm, as `ringmill list` names it.")
    ] = None,
    sign: Annotated[bool, Option("--sign", help="Make a signing key.")] = False,
    passphrase: Annotated[
        bool, Option("--passphrase", "-p", help="Ask for a passphrase that protects it.")
    ] = False,
    passphrase_file: PassphraseFile = None,
    force: Force = False,
) -> None:
    """Make a secret key in PATH and its public key in PATH.pub.

    The default is X-Wing, or with --sign ML-DSA-65. X-Wing is age's hybrid of ML-KEM-768 and
    X25519, mlkem768x25519, and is written as an age key. It serves both files and HPKE records.

    Example: ringmill keygen -o alice
    """
    algorithm = checked_algorithm((name or ("ML-DSA-65" if sign else X_WING)).lower())
    name, kind = algorithm.name, algorithm.kind
    if kind == "hash" or (sign and kind != "signer"):
        raise InputError(f"{name} is a {kind}, and has no {'signing ' * sign}keys")
    paths = output, f"{output}.pub"
    if not output or any(map(outputs.is_stream, paths)):
        raise InputError(f"-o: got {files.printable(output)}, expected the name of a file")
    conflicts.check([passphrase_file], paths, force=force)
    warn_if_not_standard([name])

    protected = passphrase or passphrase_file is not None
    public, secret = _generate(name, new_passphrase(passphrase_file) if protected else None)
    outputs.write_files(zip(paths, (secret, public), strict=True), force=force, secret=[output])
    shown = files.printable(output)
    label = HYBRID if name == X_WING else name
    print(f"{label}: keep {shown} secret, and share {shown}.pub", file=sys.stderr)
