"""Key files of every form."""

import codecs
from typing import Any, TypeAlias

from ringmill._arguments import BytesLike, read_bytes
from ringmill._errors import InputError
from ringmill._keys import PublicKey, SecretKey
from ringmill._scheme import Scheme
from ringmill.age import armor, container, header, keys
from ringmill.age.keys import Identity, Recipient
from ringmill.formats import der, key_der, ntru_keys, pem

Key: TypeAlias = PublicKey | SecretKey | Recipient | Identity
LARGEST_FILE = 1 << 20


def _text(data: bytes) -> str:
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return data.decode("utf-16" if is_wide else "utf-8-sig", "replace")


def _is_der(data: bytes) -> bool:
    """A text may start with "0" too, but not with a long length after it."""
    return (
        data[:1] == bytes([der.SEQUENCE])
        and data[1:2] != b""
        and (data[1] > 127 or b"\x06" in data[:8])
    )


def _from_text(text: str, password: Any) -> list[Key]:
    found: list[Key] = []
    others = []
    for label, content in pem.blocks(text):
        if label == armor.LABEL:
            found += _from_text(_text(container.unlock(content, password)), None)
        elif (
            label.removeprefix("ENCRYPTED ") in ("PUBLIC KEY", "PRIVATE KEY") or "RINGMILL" in label
        ):
            found.append(key_der.from_der(content, password))
        else:
            others.append(label)
    found = found or list(keys.find(text))
    if found:
        return found
    if others:
        raise InputError(f"it holds a PEM block of {others[0]!a}, which ringmill does not use")
    if text.lstrip().startswith(("ssh-", "ecdsa-")):
        raise InputError("it is an SSH key, which ringmill does not use")
    raise InputError(
        "it is empty" if not text.strip() else "it holds no key: no PEM block, DER or age key"
    )


def load_keys(data: BytesLike | str, password: str | bytes | None = None) -> list[Key]:
    """Every key in a file, such as a list of age recipients or several PEM blocks."""
    content = data.encode(errors="replace") if isinstance(data, str) else read_bytes("data", data)
    if len(content) > LARGEST_FILE:
        raise InputError(f"it is no key file: those have at most {LARGEST_FILE} bytes")
    if blob := ntru_keys.identify_blob(content):
        scheme = Scheme(blob[0], "cpu")
        return [scheme.secret_key(content) if blob[1] else scheme.public_key(content)]
    if content.startswith(header.INTRO):
        return _from_text(_text(container.unlock(content, password)), None)
    if _is_der(content):
        return [key_der.from_der(content, password)]
    return _from_text(_text(content), password)


def load_key(data: BytesLike | str, password: str | bytes | None = None) -> Any:
    """The PublicKey or SecretKey in PEM, DER or an NTRUEncrypt blob; or an age key.

    A secret key may have its public key beside it.
    """
    found = load_keys(data, password)
    secrets = [key for key in found if isinstance(key, SecretKey | Identity)]
    if len(found) == 2 and len(secrets) == 1 and secrets[0].public_key() in found:
        return secrets[0]
    if len(found) != 1:
        raise InputError(f"it holds {len(found)} keys, expected one; load_keys gives them all")
    return found[0]
