"""How a file key is wrapped for each kind of key. docs/formats.md describes our own stanza."""

import os
import re
from typing import Any

from ringmill._errors import DecryptionError, InputError, wrong_type
from ringmill._keys import X_WING, PublicKey, SecretKey
from ringmill._registry import algorithm_named
from ringmill._schemes.cipher import Cipher
from ringmill._schemes.hpke import Hpke
from ringmill._schemes.kem import Kem
from ringmill.age.header import Stanza, damaged, from_base64, to_base64
from ringmill.age.keys import CIPHERTEXT_SIZES, HYBRID, POINT_SIZE, Identity, Recipient
from ringmill.age.primitives import TAG_SIZE, has_low_order, hkdf, seal, unseal
from ringmill.formats.keys.passwords import scrypt

FILE_KEY_SIZE = 16
RINGMILL_STANZA = "ringmill/v1"
_HYBRID_INFO = b"age-encryption.org/mlkem768x25519"
_BAD_SHARE = "a stanza's key share is not valid"
_SCRYPT_LOG_N = 18  # age's default work factor


def check_key(key: Any, secret: bool) -> None:
    """Raises unless the key can decrypt files, or if `secret` is False, encrypt them."""
    if not isinstance(key, PublicKey | SecretKey | Recipient | Identity):
        raise wrong_type("key", key, "a key object, as from load_key")
    if isinstance(key, PublicKey | SecretKey):
        algorithm = algorithm_named(key.algorithm)
        if algorithm.kind == "signer":
            raise InputError(f"it is a signing key ({key.algorithm}); files need an encryption key")
        if algorithm.single_use:
            raise InputError(f"a {key.algorithm} key is safe for one use, so it cannot take files")
    if secret and isinstance(key, PublicKey | Recipient):
        raise InputError("it is a public key; decrypting needs the secret key")
    if not secret and isinstance(key, SecretKey | Identity):
        raise InputError("it is a secret key; encrypting needs the public key")


def _is_hybrid(key: PublicKey | SecretKey | Recipient | Identity) -> bool:
    """Whether the key is X-Wing's, in either form. Both forms use age's own stanza."""
    return key.algorithm in (HYBRID, X_WING)


def _hpke() -> Hpke:
    return Hpke(X_WING, "HKDF-SHA256", "ChaCha20-Poly1305", "cpu", threads=1)


def _wrap_hybrid(public: PublicKey | Recipient, file_key: bytes) -> Stanza:
    """The stanza is an HPKE message, with its enc as the argument and the rest as the body."""
    sealed, enc_size = _hpke().seal(public, file_key, info=_HYBRID_INFO), CIPHERTEXT_SIZES[HYBRID]
    return Stanza([HYBRID, to_base64(sealed[:enc_size])], sealed[enc_size:])


def _unwrap_hybrid(secret: SecretKey | Identity, enc: bytes, body: bytes) -> bytes | None:
    # HPKE has one error for every cause, but age tells a bad share from a stanza for another key.
    if len(enc) != CIPHERTEXT_SIZES[HYBRID] or has_low_order(enc[-POINT_SIZE:]):
        raise damaged(_BAD_SHARE)
    try:
        return _hpke().open(secret, enc + body, info=_HYBRID_INFO)
    except DecryptionError:
        return None


def _wrapping_key(public: PublicKey | Recipient, shared: bytes, ciphertext: bytes) -> bytes:
    """The key that encrypts the file key, in an X25519 stanza or in ringmill's own."""
    owner = "age-encryption.org/v1" if isinstance(public, Recipient) else RINGMILL_STANZA
    return hkdf(shared, ciphertext + public.to_bytes(), f"{owner}/{public.algorithm}".encode())


def _leading_arguments(key: PublicKey | SecretKey | Recipient | Identity) -> list[str]:
    """The arguments that a stanza for this key starts with."""
    if _is_hybrid(key):
        return [HYBRID]
    if isinstance(key, Recipient | Identity):
        return [key.algorithm]
    return [RINGMILL_STANZA, key.algorithm]


def _scheme(key: PublicKey | SecretKey) -> Kem | Cipher:
    is_kem = algorithm_named(key.algorithm).kind == "kem"
    return (Kem if is_kem else Cipher)(key.algorithm, "cpu")


def wrap(public: PublicKey | Recipient, file_key: bytes) -> Stanza:
    """The stanza that gives the file key to this key's holder."""
    if _is_hybrid(public):
        return _wrap_hybrid(public, file_key)
    if isinstance(public, Recipient):
        shared, ciphertext = public.encapsulate()
    elif isinstance(scheme := _scheme(public), Kem):
        shared, ciphertext = scheme.encapsulate(public)
    else:
        ciphertext = scheme.encrypt(public, shared := os.urandom(32))
    body = seal(_wrapping_key(public, shared, ciphertext), file_key)
    return Stanza([*_leading_arguments(public), to_base64(ciphertext)], body)


def _shared_secret(secret: SecretKey | Identity, ciphertext: bytes) -> bytes | None:
    """The secret that a stanza's ciphertext carries, or None if a cipher rejects it."""
    if isinstance(secret, Identity):
        if len(ciphertext) != CIPHERTEXT_SIZES[secret.algorithm] or not (
            shared := secret.decapsulate(ciphertext)
        ):
            raise damaged(_BAD_SHARE)
        return shared
    if len(ciphertext) != (scheme := _scheme(secret)).algorithm.ciphertext_size:
        raise damaged("a stanza's ciphertext has a wrong size")
    try:
        return (scheme.decapsulate if isinstance(scheme, Kem) else scheme.decrypt)(
            secret, ciphertext
        )
    except DecryptionError:
        return None


def _check_shape(stanza: Stanza, arguments: int) -> None:
    if len(stanza.arguments) != arguments or len(stanza.body) != FILE_KEY_SIZE + TAG_SIZE:
        raise damaged("a stanza has a wrong shape")


def unwrap(secret: SecretKey | Identity, stanza: Stanza) -> bytes | None:
    """The file key in a stanza, or None if the stanza is for another key."""
    names = _leading_arguments(secret)
    if stanza.arguments[: len(names)] != names:
        return None
    _check_shape(stanza, len(names) + 1)
    ciphertext = from_base64(stanza.arguments[-1])
    if _is_hybrid(secret):
        return _unwrap_hybrid(secret, ciphertext, stanza.body)
    if (shared := _shared_secret(secret, ciphertext)) is None:
        return None
    return unseal(_wrapping_key(secret.public_key(), shared, ciphertext), stanza.body)


def _password_key(password: bytes, salt: bytes, log_n: int) -> bytes:
    return scrypt(password, b"age-encryption.org/v1/scrypt" + salt, 1 << log_n, 8, 1, 32)


def wrap_by_password(password: bytes, file_key: bytes) -> Stanza:
    """The scrypt stanza that gives the file key to whoever knows the password."""
    key = _password_key(password, salt := os.urandom(16), _SCRYPT_LOG_N)
    return Stanza(["scrypt", to_base64(salt), str(_SCRYPT_LOG_N)], seal(key, file_key))


def unwrap_by_password(password: bytes, stanza: Stanza) -> bytes | None:
    """The file key in an scrypt stanza, or None if the password is wrong."""
    _check_shape(stanza, 3)
    salt, log_n = from_base64(stanza.arguments[1]), stanza.arguments[2]
    if len(salt) != 16 or not re.fullmatch("[1-9][0-9]?", log_n):
        raise damaged("a stanza has a wrong shape")
    return unseal(_password_key(password, salt, int(log_n)), stanza.body)
