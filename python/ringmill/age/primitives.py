"""What age takes from pyca/cryptography, which is imported only when it is used."""

import hmac
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305

TAG_SIZE = 16
BASE_POINT = (9).to_bytes(32, "little")


def extract(salt: bytes, material: bytes) -> bytes:
    return hmac.digest(salt, material, "sha256")


def expand(key: bytes, info: bytes) -> bytes:
    """HKDF-SHA-256's first 32 bytes."""
    return hmac.digest(key, info + b"\1", "sha256")


def hkdf(material: bytes, salt: bytes, info: bytes) -> bytes:
    return expand(extract(salt, material), info)


def aead(key: bytes) -> "ChaCha20Poly1305":
    from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305

    return ChaCha20Poly1305(key)


def seal(key: bytes, plain: bytes, nonce: bytes = bytes(12)) -> bytes:
    return aead(key).encrypt(nonce, plain, None)


def unseal(key: bytes, sealed: bytes, nonce: bytes = bytes(12)) -> bytes | None:
    from cryptography.exceptions import InvalidTag

    try:
        return aead(key).decrypt(nonce, sealed, None)
    except InvalidTag:
        return None


def x25519(scalar: bytes, point: bytes) -> bytes | None:
    """None for a point of low order."""
    from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey

    try:
        own = X25519PrivateKey.from_private_bytes(scalar)
        return own.exchange(X25519PublicKey.from_public_bytes(point))
    except ValueError:
        return None
