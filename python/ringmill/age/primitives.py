"""The symmetric primitives and X25519. pyca/cryptography is imported only when it is needed."""

import hmac
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305

TAG_SIZE = 16
BASE_POINT = (9).to_bytes(32, "little")

_FIELD_PRIME = 2**255 - 19
# The u-coordinates of the points of Curve25519 and its twist whose order is 2, 4 or 8.
_LOW_ORDER = {
    0,
    1,
    _FIELD_PRIME - 1,
    0x00B8495F16056286FDB1329CEB8D09DA6AC49FF1FAE35616AEB8413B7C7AEBE0,
    0x57119FD0DD4E22D8868E1C58C45C44045BEF839C55B1D0B1248C50A3BC959C5F,
}


def hkdf(material: bytes, salt: bytes, info: bytes) -> bytes:
    """32 bytes of HKDF-SHA-256 (RFC 5869)."""
    return hmac.digest(hmac.digest(salt, material, "sha256"), info + b"\1", "sha256")


def aead(key: bytes) -> "ChaCha20Poly1305":
    """ChaCha20-Poly1305 under this key."""
    from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305

    return ChaCha20Poly1305(key)


def seal(key: bytes, plain: bytes, nonce: bytes = bytes(12)) -> bytes:
    """Encrypts with ChaCha20-Poly1305."""
    return aead(key).encrypt(nonce, plain, None)


def unseal(key: bytes, sealed: bytes) -> bytes | None:
    """Decrypts with ChaCha20-Poly1305 and a nonce of zeros, or returns None for a wrong tag."""
    from cryptography.exceptions import InvalidTag

    try:
        return aead(key).decrypt(bytes(12), sealed, None)
    except InvalidTag:
        return None


def has_low_order(point: bytes) -> bool:
    """Whether X25519 maps this public point to zero. As in RFC 7748, its top bit is ignored."""
    return int.from_bytes(point, "little") % 2**255 % _FIELD_PRIME in _LOW_ORDER


def x25519(scalar: bytes, point: bytes) -> bytes | None:
    """The X25519 function of RFC 7748, or None for a point of low order."""
    from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey

    try:
        own = X25519PrivateKey.from_private_bytes(scalar)
        return own.exchange(X25519PublicKey.from_public_bytes(point))
    except ValueError:
        return None
