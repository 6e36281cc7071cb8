"""Loads key files: PEM, DER, age's text and NTRUEncrypt blobs."""

import hmac
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, TypeAlias, TypeVar

from ringmill._batch.items import read_bytes
from ringmill._errors import InputError, PasswordError
from ringmill._keys import PublicKey, SecretKey
from ringmill._schemes.pair_test import import_and_test
from ringmill._schemes.scheme import Scheme
from ringmill.age import armor, container, header, key_text
from ringmill.age.keys import Identity, Recipient, in_age_form
from ringmill.formats.keys import certificates, der, key_der, ntru_keys, pem
from ringmill.formats.keys.passwords import spellings
from ringmill.formats.text import decode

if TYPE_CHECKING:
    from ringmill._batch.types import BytesLike

Key: TypeAlias = PublicKey | SecretKey | Recipient | Identity
Password: TypeAlias = str | bytes
_T = TypeVar("_T")

MAX_KEY_FILE_SIZE = 32 << 20  # holds 1,024 of the largest certificates, in UTF-16
MAX_LOCKED_KEYS = 64  # in one file, since each costs a slow key derivation

_ARMOR = pem.without_spaces(armor.LABEL)
_CERTIFICATE = "(X509|TRUSTED)?CERTIFICATE"
_SUPPORTED_LABEL = f"(RINGMILL.*|ENCRYPTED)?(PUBLIC|PRIVATE)KEY|{_ARMOR}|{_CERTIFICATE}"
_ANY_KEY_LABEL = "(?!AGE).*((PUBLIC|PRIVATE)KEY(BLOCK)?|CERTIFICATEREQUEST)|PKCS7"
_KEY_STARTS = [b"age1", b"AGE-", b"ssh-", b"-BEGIN"]
# Bytes of a DER key that no text has, even in UTF-16: the start of an AlgorithmIdentifier, or the
# version and the next tag of ringmill's own form.
_INSIDE_DER = re.compile(rb"\x30[\x05-\x7f]\x06[\x03-\x0f][\x2a\x2b\x60]|\x02\x01\x01\x0c")
_BINARY = re.compile("[\x01-\x06]")  # control characters that DER and NTRUEncrypt blobs have
_DER_NOT_ALONE = "it holds DER beside another key or other data; DER must be alone in its file"


class Contents(NamedTuple):
    """A file's keys, and a sentence for each thing in it that was skipped."""

    keys: list[Key]
    notices: list[str]


@contextmanager
def _errors_at_line(line: int, is_list: bool) -> Iterator[None]:
    """Adds the line's number to errors, if the file has several entries."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"line {line}: {error}" if is_list else str(error)) from error


def _try_passwords(
    unlock: Callable[[bytes | None], _T], passwords: Sequence[Password | None]
) -> _T:
    """Calls `unlock` with each spelling of each password until one fits, or once with None."""
    tries = [each for given in passwords if given is not None for each in spellings(given)]
    for password in tries[:-1]:
        with suppress(PasswordError):
            return unlock(password)
    return unlock(tries[-1] if tries else None)


def _import(stored: key_der.RawKey) -> PublicKey | SecretKey:
    """The key object. A secret key must agree with all that its file says about it."""
    scheme = Scheme(stored.algorithm, "cpu")
    if not stored.is_secret:
        return scheme.public_key(stored.raw)
    key = import_and_test(scheme, stored.raw)
    if stored.expanded and not hmac.compare_digest(key.to_bytes(expanded=True), stored.expanded):
        raise InputError("the key's seed and its expanded form disagree")
    if any(each != key.public_key().to_bytes() for each in stored.public_keys):
        raise InputError("the key's secret and public halves disagree")
    return key


def from_der(data: bytes, password: Password | None = None) -> PublicKey | SecretKey:
    """The key object for a key in DER."""
    return _import(key_der.from_der(data, password))


def _from_age_file(data: bytes, passwords: Sequence[Password | None]) -> Contents:
    return _from_text(_try_passwords(partial(container.unlock, data), passwords), [])


def _text(data: bytes) -> str:
    """The file as text, with LF for every line ending.

    A file of mixed encodings is refused, since the keys in one part would be silently left out.
    PowerShell's >> makes one, by appending UTF-16 to a file of any encoding.
    """
    if b"\0" in data and any(start in data for start in _KEY_STARTS):
        wide = b"|".join(rb"\0{1,3}".join(bytes([c]) for c in start) for start in _KEY_STARTS)
        if re.search(wide, data):
            raise InputError("it mixes UTF-8 and UTF-16; save all of it in one encoding")
    return decode(data).replace("\r\n", "\n").replace("\r", "\n")


def _from_certificates(blocks: list[pem.Block], must_use_all: bool, is_list: bool) -> list[Key]:
    """The keys of certificates, leaving out the issuers' if the file is a chain.

    An issuer's certificate is one whose subject issued another in the file, and whose key can sign.
    Unless `must_use_all` is set, a certificate that cannot be used is skipped.
    """
    chain: dict[pem.Block, certificates.Certificate] = {}
    found: list[Key] = []
    ignored = [] if must_use_all else [InputError]
    for block in blocks:
        with suppress(*ignored), _errors_at_line(block.line, is_list):
            chain[block] = certificates.read(block.content)
    issuers = {each.issuer for each in chain.values() if each.issuer != each.subject}
    for block, certificate in chain.items():
        with suppress(*ignored), _errors_at_line(block.line, is_list):
            if certificate.subject not in issuers or key_der.is_for_encryption(certificate.key):
                found.append(from_der(certificate.key))
    return found


def _from_blocks(
    blocks: list[pem.Block], passwords: Sequence[Password | None], is_list: bool
) -> Contents:
    locked, found = 0, Contents([], [])
    for label, content, line in blocks:
        with _errors_at_line(line, is_list):
            locked += label == _ARMOR or key_der.is_locked(content)
    if locked > MAX_LOCKED_KEYS:
        raise InputError(f"it holds {locked} keys under a password; the limit is {MAX_LOCKED_KEYS}")
    for label, content, line in blocks:
        with _errors_at_line(line, is_list):
            if label == _ARMOR:
                keys, notices = _from_age_file(content, passwords)
                found.keys.extend(keys)
                found.notices.extend(notices)
            else:
                found.keys.append(_try_passwords(partial(from_der, content), passwords))
    return found


def _from_text(data: bytes, passwords: Sequence[Password | None]) -> Contents:
    blocks, rest = pem.split(text := _text(data), _SUPPORTED_LABEL)
    entries = key_text.find(rest, has_other_keys=bool(blocks))
    is_list = len(blocks) + len(entries) > 1
    certificate_blocks = [block for block in blocks if re.fullmatch(_CERTIFICATE, block.label)]
    key_blocks = [block for block in blocks if not re.fullmatch(_CERTIFICATE, block.label)]
    keys, notices = _from_blocks(key_blocks, passwords, is_list)
    for entry in entries:
        if isinstance(entry, key_text.PluginIdentity):
            notices.append(
                f"the identity for age-plugin-{entry.plugin} is passed over, "
                "since ringmill runs no plugins"
            )
        else:
            keys.append(entry)
    if keys:
        notices += [
            f"line {block.line}: the block is passed over, since it holds no certificate"
            for block in certificate_blocks
            if not _is_der(block.content)
        ]
        certificate_blocks = [block for block in certificate_blocks if _is_der(block.content)]

    # A file of public keys may be a list of recipients, of whom none may be left out.
    is_public = not any(isinstance(key, SecretKey | Identity) for key in keys)
    keys += _from_certificates(certificate_blocks, is_public, is_list)
    for label, line in pem.labels(rest) if is_public else []:
        name = pem.without_spaces(label)
        if not keys or (
            re.fullmatch(_ANY_KEY_LABEL, name) and not re.fullmatch(_SUPPORTED_LABEL, name)
        ):
            with _errors_at_line(line, bool(keys)):
                raise InputError(f"it holds a PEM block of {label!a}, which ringmill does not use")
    if keys and _BINARY.search(text):
        raise InputError("it holds binary data beside a key; a binary key needs a file of its own")
    if keys:
        return Contents(keys, notices)
    if notices:
        raise InputError(f"it holds no other key, and {notices[0]}")
    raise InputError(
        "it holds no key: no PEM block, DER or age key outside # comments"
        if text.strip()
        else "it is empty"
    )


def _is_der(data: bytes) -> bool:
    """Whether the data starts like a DER key or certificate.

    The tag of a SEQUENCE is also the character "0", so the first field's tag is checked too.
    """
    if len(data) < 8 or data[0] != der.SEQUENCE or data[1] > 0x83:
        return False
    field = data[2 + max(data[1] - 128, 0) :]
    is_sequence = field[0] == der.SEQUENCE and (der.OID in field[2:4] or field[1] in (0x81, 0x82))
    return field[0] == der.INTEGER or is_sequence


def _from_der_file(data: bytes, passwords: Sequence[Password | None]) -> Contents:
    """Reads one key or certificate, after which there may be only white space."""
    data, rest = der.split_first(data)
    is_certificate = certificates.is_signed(data)  # raises if a damaged length has left the rest
    if rest.strip():
        raise InputError(_DER_NOT_ALONE)
    if is_certificate:
        data = certificates.read(data).key
    return Contents([_try_passwords(partial(from_der, data), passwords)], [])


def read_key_file(data: bytes, passwords: Sequence[Password | None]) -> Contents:
    """A file's keys and notices. Each locked key is tried with each password in turn."""
    if len(data) > MAX_KEY_FILE_SIZE:
        raise InputError(f"it is no key file: those have at most {MAX_KEY_FILE_SIZE} bytes")
    if blob := ntru_keys.identify_blob(data):
        return Contents([_import(key_der.RawKey(*blob, data))], [])
    if data.startswith(header.VERSION_LINE):
        return _from_age_file(data, passwords)
    if _is_der(data):
        return _from_der_file(data, passwords)
    if _INSIDE_DER.search(data):
        raise InputError(_DER_NOT_ALONE)
    return _from_text(data, passwords)


def only_key(keys: list[Key]) -> Key:
    """The one key among a file's keys, or InputError if there are several.

    Copies of that key's public half, in any form or from a certificate, do not count.
    """
    secrets = [key for key in keys if isinstance(key, SecretKey | Identity)]
    chosen = (secrets or keys)[0]
    others = [key for key in keys if key is not chosen]
    if others and len(secrets) < 2:
        public = in_age_form(secrets[0].public_key() if secrets else chosen)
        others = [key for key in others if in_age_form(key) != public]
    if others:
        raise InputError(f"it holds {len(keys)} keys, expected one; load_keys gives them all")
    return chosen


def load_with_passwords(data: "BytesLike | str", passwords: Sequence[Password | None]) -> list[Key]:
    """`load_keys` with any number of passwords to try."""
    content = data.encode(errors="replace") if isinstance(data, str) else read_bytes("data", data)
    keys, notices = read_key_file(content, passwords)
    for notice in notices:
        warnings.warn(notice, stacklevel=3)
    return keys


def load_keys(data: "BytesLike | str", password: str | bytes | None = None) -> list[Key]:
    """Loads every key in a file, such as a list of age recipients or several PEM blocks.

    An age plugin's identity is skipped with a warning.

    Args:
        data: The file's contents, in any form that `load_key` takes.
        password: For the keys that are encrypted.

    Raises:
        PasswordError: A key is encrypted, and the password is missing or wrong.
        InputError: There is no key, or one is damaged or of an unsupported kind.
    """
    return load_with_passwords(data, [password])


def load_key(data: "BytesLike | str", password: str | bytes | None = None) -> Key:
    """Loads the one key in a file.

    A secret key may have its public key beside it. An X.509 certificate gives its subject's key,
    and nothing else in the certificate is checked.

    Args:
        data: The file's contents: PEM, DER, an NTRUEncrypt blob or an age key.
        password: For a key that is encrypted.

    Returns:
        A `PublicKey`, `SecretKey`, `age.Recipient` or `age.Identity`, as the file decides. Use
            `isinstance` to tell a type checker which you expect.

    Raises:
        PasswordError: The key is encrypted, and the password is missing or wrong.
        InputError: There is no key or several, or it is damaged or of an unsupported kind.
    """
    return only_key(load_with_passwords(data, [password]))
