"""Key files of every form."""

import codecs
import re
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
MOST_LOCKED = 64  # keys in a file, each of which costs a derivation
_ARMOR = pem.squeezed(armor.LABEL)
_SSH = r"(?<![^\r\n])[ \t\xa0>\ufeff]*(ssh|ecdsa)-\S+ AAAA"


def _text(data: bytes) -> str:
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return data.decode("utf-16" if is_wide else "utf-8-sig", "replace")


def _is_der(data: bytes) -> bool:
    """A text may start with "0" too, but then no field's tag follows a length."""
    if len(data) < 8 or data[0] != der.SEQUENCE or data[1] > 0x83:
        return False
    field = data[2 + max(data[1] - 128, 0) :]
    return field[0] == der.INTEGER or (field[0] == der.SEQUENCE and der.OID in field[2:4])


def _from_text(text: str, password: Any) -> list[Key]:
    found: list[Key] = []
    blocks, rest = pem.split(text, f"(RINGMILL.*|ENCRYPTED)?(PUBLIC|PRIVATE)KEY|{_ARMOR}")
    locked = sum(label == _ARMOR or key_der.is_locked(content) for label, content in blocks)
    if locked > MOST_LOCKED:
        raise InputError(f"it holds {locked} keys under a password; the limit is {MOST_LOCKED}")
    for label, content in blocks:
        if label == _ARMOR:
            found += _from_text(_text(container.unlock(content, password)), None)
        else:
            found.append(key_der.from_der(content, password))
    if re.search(_SSH, rest):
        raise InputError("it holds an SSH key, which ringmill does not use")
    if found := [*found, *keys.find(pem.without_bodies(rest))]:
        return found
    for label in pem.labels(text):
        raise InputError(f"it holds a PEM block of {label!a}, which ringmill does not use")
    raise InputError(
        "it holds no key: no PEM block, DER or age key" if text.strip() else "it is empty"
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
