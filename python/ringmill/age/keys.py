"""age's own keys: the hybrid of ML-KEM-768 and X25519 (X-Wing), and X25519 alone."""

import os
from typing import Final, NamedTuple, NoReturn, Self, cast

from ringmill._cached import cached_property
from ringmill._errors import InputError, InputTypeError, wrong_type
from ringmill._keys import X_WING, AgePublicKey, AgeSecretKey, PublicKey, SecretKey
from ringmill._schemes.kem import Kem
from ringmill.age.primitives import BASE_POINT, has_low_order, x25519
from ringmill.formats.keys import bech32

HYBRID, X25519 = "mlkem768x25519", "X25519"
POINT_SIZE, SEED_SIZE = 32, 32
CIPHERTEXT_SIZES = {HYBRID: 1088 + POINT_SIZE, X25519: POINT_SIZE}

_PUBLIC = {HYBRID: ("age1pq", 1184 + POINT_SIZE), X25519: ("age", POINT_SIZE)}
_SECRET = {HYBRID: "AGE-SECRET-KEY-PQ-", X25519: "AGE-SECRET-KEY-"}


class Kind(NamedTuple):
    """What a Bech32 prefix says of a key: its algorithm, its size and whether it is secret."""

    algorithm: str
    size: int
    is_secret: bool


# What each Bech32 prefix, in lower case, stands for.
PREFIXES = {prefix: Kind(name, size, False) for name, (prefix, size) in _PUBLIC.items()} | {
    prefix.lower(): Kind(name, SEED_SIZE, True) for name, prefix in _SECRET.items()
}


def _kem() -> Kem:
    return Kem(X_WING, "cpu", threads=1)


def _x25519_public(scalar: bytes) -> bytes:
    return x25519(scalar, BASE_POINT) or b""  # never None: the base point has a large order


def _checked_algorithm(algorithm: str) -> str:
    if algorithm not in (HYBRID, X25519):
        raise InputError(f"algorithm: expected {HYBRID!r} or {X25519!r}")
    return algorithm


def _x_wing_bytes(key: object, kind: type[PublicKey | SecretKey]) -> bytes:
    """The bytes of an X-Wing key of this kind. Any other value raises."""
    if not isinstance(key, kind):
        raise wrong_type("key", key, f"a {kind.__name__} for {X_WING}")
    if key.algorithm != X_WING:
        raise InputError(f"key: got a key for {key.algorithm}, expected one for {X_WING}")
    return key.to_bytes()


class Recipient(AgePublicKey):
    """An age public key, from `load_key` or `Identity.public_key`.

    `str()` gives its "age1..." text. A hybrid one serves wherever an X-Wing public key does.

    Attributes:
        algorithm: "mlkem768x25519" or "X25519".
        raw: The key's bytes.
    """

    def __init__(self, algorithm: str, raw: bytes) -> None:
        self.algorithm = _checked_algorithm(algorithm)
        self.raw: Final = raw

    @classmethod
    def from_key(cls, key: PublicKey) -> Self:
        """The hybrid recipient that is the X-Wing public `key`. Another key raises InputError."""
        return cls(HYBRID, _x_wing_bytes(key, PublicKey))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Recipient):
            return NotImplemented
        return (self.algorithm, self.raw) == (other.algorithm, other.raw)

    def __hash__(self) -> int:
        return hash(self.raw)

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.algorithm, self.raw)  # without the cached key object

    def __repr__(self) -> str:
        return f"Recipient(algorithm={self.algorithm!r})"

    def __str__(self) -> str:
        return bech32.encode(_PUBLIC[self.algorithm][0], self.raw)

    def to_bytes(self) -> bytes:
        """The raw key: the ML-KEM key, if there is one, and then the X25519 point."""
        return self.raw

    def encapsulate(self) -> tuple[bytes, bytes]:
        """A new shared secret and its ciphertext. A point of low order raises InputError."""
        if self._is_hybrid:
            shared, ciphertext = _kem().encapsulate(self)
            return shared, ciphertext
        if (secret := x25519(scalar := os.urandom(32), self.raw)) is None:
            raise InputError("the recipient's X25519 point has a low order")
        return secret, _x25519_public(scalar)


class Identity(AgeSecretKey):
    """An age secret key, from `load_key` or `Identity.generate`.

    A hybrid one serves wherever an X-Wing secret key does.

    Its `repr` hides its value, and it refuses to be pickled. The constructor takes the `algorithm`,
    which is "mlkem768x25519" or "X25519", and a `seed` of 32 bytes.
    """

    def __init__(self, algorithm: str, seed: bytes) -> None:
        self.algorithm, self._seed = _checked_algorithm(algorithm), seed

    @classmethod
    def generate(cls) -> Self:
        """Generates a key of the post-quantum hybrid, mlkem768x25519."""
        return cls(HYBRID, os.urandom(SEED_SIZE))

    @classmethod
    def from_key(cls, key: SecretKey) -> Self:
        """The hybrid identity that is the X-Wing secret `key`. Another key raises InputError.

        It holds a copy of the seed, which closing `key` does not wipe.
        """
        return cls(HYBRID, _x_wing_bytes(key, SecretKey))

    def __repr__(self) -> str:
        return f"<Identity {self.algorithm}>"

    def __reduce__(self) -> NoReturn:
        raise InputTypeError("a secret key is not pickled or copied; use .to_text() if you mean it")

    def to_bytes(self) -> bytes:
        """The 32 secret bytes."""
        return self._seed

    def to_text(self) -> str:
        """The key's file as age-keygen writes it, with the public key in a comment."""
        secret = bech32.encode(_SECRET[self.algorithm], self._seed)
        return f"# public key: {self.public_key()}\n{secret}\n"

    @cached_property
    def _recipient(self) -> Recipient:
        if self._is_hybrid:
            return Recipient.from_key(cast(SecretKey, self._x_wing).public_key())
        return Recipient(X25519, _x25519_public(self._seed))

    def public_key(self) -> Recipient:
        """The matching recipient."""
        return self._recipient

    def decapsulate(self, ciphertext: bytes) -> bytes | None:
        """The shared secret of a `ciphertext`, or None if its X25519 point has a low order."""
        share = ciphertext[-POINT_SIZE:]
        if not self._is_hybrid:
            return x25519(self._seed, share)
        shared = _kem().decapsulate(self, ciphertext)  # X-Wing itself takes any point
        return None if has_low_order(share) else shared


def in_age_form(key: object) -> object:
    """An X-Wing key as a Recipient or an Identity. Any other value comes back as it is."""
    if not isinstance(key, PublicKey | SecretKey) or key.algorithm != X_WING:
        return key
    return Identity.from_key(key) if isinstance(key, SecretKey) else Recipient.from_key(key)


def from_bech32(prefix: str, digits: str) -> Recipient | Identity:
    """The key with one of PREFIXES, from what follows the separator."""
    algorithm, size, is_secret = PREFIXES[prefix]
    raw = bech32.decode(prefix, digits, size)
    if is_secret:
        return Identity(algorithm, raw)
    if algorithm == HYBRID:
        _kem().public_key(raw)  # raises if it is malformed
    return Recipient(algorithm, raw)
