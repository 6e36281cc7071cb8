"""Encrypts and decrypts whole age files: the header, and then the payload."""

import io
import os
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from ringmill._errors import DecryptionError, InputError, PasswordError, wrong_type
from ringmill._io import streams
from ringmill._keys import PublicKey, SecretKey, as_key_object
from ringmill.age import header, payload, stanzas
from ringmill.age.armor import BEGIN, MAX_WHITESPACE, Armored, Unarmored
from ringmill.age.header import VERSION_LINE, Header, Stanza
from ringmill.age.keys import X25519, Identity, Recipient
from ringmill.age.payload import Progress, Sink, Source
from ringmill.age.primitives import hkdf
from ringmill.formats.keys.passwords import new_password, require_password

if TYPE_CHECKING:
    from ringmill.formats.keys.pyca_keys import PycaPublicKey, PycaSecretKey

    _Recipient = PublicKey | PycaPublicKey | Recipient
    _Identity = SecretKey | PycaSecretKey | Identity

_NONCE_SIZE = 16


def _key_list(keys: Any, secret: bool) -> list[Any]:
    chosen = (
        list(keys) if isinstance(keys, Iterable) and not isinstance(keys, bytes | str) else [keys]
    )
    if not chosen:
        raise InputError("keys: got none")
    chosen = [as_key_object(key) for key in chosen]
    for key in chosen:
        stanzas.check_key(key, secret)
    return chosen


def _check_streams(source: Any, sink: Any) -> None:
    for name, stream, method in ("source", source, "readinto"), ("sink", sink, "write"):
        if not hasattr(stream, method) or isinstance(stream, io.TextIOBase):
            raise wrong_type(name, stream, "a file opened in binary mode, or io.BytesIO")
    if streams.are_same(source, sink):
        raise InputError("sink: it is also the source, which would be spoiled; choose another")


def _write(
    source: Source,
    sink: Sink,
    wrap: Callable[[bytes], list[Stanza]],
    progress: Progress,
    armor: bool,
) -> None:
    """Writes an age file. `wrap` makes the header's stanzas from a new file key."""
    file_key, nonce = os.urandom(stanzas.FILE_KEY_SIZE), os.urandom(_NONCE_SIZE)
    armored = Armored(sink) if armor else None
    out = sink if armored is None else armored
    streams.write_fully(out, header.write(wrap(file_key), file_key) + nonce)
    payload.transform(source, out, hkdf(file_key, nonce, b"payload"), False, progress)
    if armored is not None:
        armored.finish()
    streams.drain(sink)


def _skip_version_line(source: Source) -> Source:
    """Reads a file's first line. Returns the source of the rest, with any armour taken off."""
    line, skipped = b"", 0
    while not line.strip() and skipped <= MAX_WHITESPACE and (line := source.readline(64)):
        skipped += len(line)
    if line.isspace():
        raise DecryptionError(f"it is not an age file: it starts with over {MAX_WHITESPACE} spaces")
    if line.strip() == BEGIN:
        source = Unarmored(source)
        skipped = len(line := source.readline(64))
    if line == VERSION_LINE and skipped == len(line):
        return source
    if line == VERSION_LINE[:-1] + b"\r\n":
        raise header.damaged("its line endings have been converted; copy it as binary")
    if b"-BEGIN AGE" in line.replace(b"\0", b""):
        if b"\0" in line or not line[:1].isascii():
            raise DecryptionError(
                "its armour is not plain ASCII: it has a byte-order mark, or is in UTF-16 or "
                "UTF-32; save it as ASCII"
            )
        raise header.damaged("its armour is not plain ASCII lines that end in LF or CRLF")
    is_age = line.startswith(VERSION_LINE[:-3])
    raise DecryptionError("it is not an age v1 file" if is_age else "it is not an age file")


def _read(
    source: Source, sink: Sink, unwrap: Callable[[list[Stanza]], bytes], progress: Progress
) -> None:
    """Reads an age file. `unwrap` gets the file key from the header's stanzas, or raises."""
    source = _skip_version_line(io.BufferedReader(streams.Reader(source)))
    found = Header(source.readline)
    if len(found.stanzas) > 1 and any(s.arguments[0] == "scrypt" for s in found.stanzas):
        raise header.damaged("it has both a password and recipients")
    found.verify(file_key := unwrap(found.stanzas))
    nonce = bytearray(_NONCE_SIZE)
    if streams.read_fully(source, memoryview(nonce)) < _NONCE_SIZE:
        raise header.damaged("it is cut short")
    try:
        payload.transform(source, sink, hkdf(file_key, bytes(nonce), b"payload"), True, progress)
    except DecryptionError:
        streams.drain(sink)
        raise
    streams.drain(sink)


def encrypt(
    source: Source,
    sink: Sink,
    public_keys: "_Recipient | Iterable[_Recipient]",
    *,
    armor: bool = False,
    progress: Progress = None,
) -> None:
    """Encrypts a stream of any size as an age file. A non-blocking stream is waited for.

    Args:
        source: A binary file to read to its end, or io.BytesIO.
        sink: A binary file to write to.
        public_keys: One recipient or several: age's own, or keys of a `Kem` or a `Cipher`.
            An X-Wing key counts as age's hybrid, so age can open the file.
        armor: Writes age's text form.
        progress: Called with the size of each block that is read.

    Raises:
        InputError: A key is secret, for signing or for a single use, or X25519 recipients are mixed
            with post-quantum ones. Or the sink is the same object or file as the source.
    """
    _check_streams(source, sink)
    keys = _key_list(public_keys, False)
    if len({key.algorithm == X25519 for key in keys}) > 1:
        raise InputError("an X25519 recipient would undo the others' safety from quantum attack")
    _write(
        source,
        sink,
        lambda file_key: [stanzas.wrap(key, file_key) for key in keys],
        progress,
        armor,
    )


def decrypt(
    source: Source,
    sink: Sink,
    secret_keys: "_Identity | Iterable[_Identity]",
    *,
    progress: Progress = None,
) -> None:
    """Decrypts an age file, binary or armoured. A non-blocking stream is waited for.

    Args:
        source: A binary file to read to its end, or io.BytesIO.
        sink: A binary file to write to.
        secret_keys: One key, or several to try.
        progress: Called with the size of each block that is read.

    Raises:
        DecryptionError: The file is for another key, or damaged. The sink then has the authentic
            chunks before the damage, and no more.
        InputError: A key is public, for signing or for a single use. Or the sink is the same object
            or file as the source.
    """
    _check_streams(source, sink)
    keys = _key_list(secret_keys, True)

    def unwrap(found: list[Stanza]) -> bytes:
        for key in keys:
            for stanza in found:
                if file_key := stanzas.unwrap(key, stanza):
                    return file_key
        if found[0].arguments[0] == "scrypt":
            raise DecryptionError("it is encrypted with a password, not to a key; age opens it")
        raise DecryptionError("it is not encrypted to this key, or its header is damaged")

    _read(source, sink, unwrap, progress)


def lock(text: bytes, password: str | bytes) -> bytes:
    """Encrypts a key file under a password, as `age --passphrase --armor` does."""
    sink, chosen = io.BytesIO(), new_password(password)
    _write(io.BytesIO(text), sink, lambda key: [stanzas.wrap_by_password(chosen, key)], None, True)
    return sink.getvalue()


def unlock(data: bytes, password: str | bytes | None) -> bytes:
    """Decrypts a key file that `lock` or `age --passphrase` encrypted."""

    def unwrap(found: list[Stanza]) -> bytes:
        if found[0].arguments[0] != "scrypt":
            raise InputError("it is an encrypted file, not a key")
        if file_key := stanzas.unwrap_by_password(require_password(password), found[0]):
            return file_key
        raise PasswordError("the password is wrong, or the key is damaged")

    sink = io.BytesIO()
    try:
        _read(io.BytesIO(data), sink, unwrap, None)
    except DecryptionError as error:
        raise InputError(str(error)) from error
    return sink.getvalue()
