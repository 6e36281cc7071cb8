"""age's own keys: the hybrid of ML-KEM-768 and X25519 (X-Wing), and X25519 alone."""

import hashlib
import os
from functools import cached_property
from typing import Final, NamedTuple, NoReturn, Self

from ringmill._errors import InputError, InputTypeError
from ringmill._keys import KeyPair
from ringmill._schemes.kem import Kem
from ringmill.age.primitives import BASE_POINT, x25519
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
    return Kem("ML-KEM-768", "cpu", threads=1)


def _x25519_public(scalar: bytes) -> bytes:
    return x25519(scalar, BASE_POINT) or b""  # never None: the base point has a large order


def _combine(ml_kem_secret: bytes, x25519_secret: bytes, share: bytes, point: bytes) -> bytes:
    """X-Wing's combiner. `share` is the ephemeral X25519 key, and `point` the recipient's."""
    return hashlib.sha3_256(ml_kem_secret + x25519_secret + share + point + b"\\.//^\\").digest()


class Recipient:
    """An age public key, from `load_key` or `Identity.public_key`.

    `str()` gives its "age1..." text.

    Attributes:
        algorithm: "mlkem768x25519" or "X25519".
        raw: The key's bytes.
    """

    def __init__(self, algorithm: str, raw: bytes) -> None:
        self.algorithm: Final = algorithm
        self.raw: Final = raw

    def __eq__(self, other: object) -> bool:
        return vars(self) == vars(other) if isinstance(other, Recipient) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.raw)

    def __repr__(self) -> str:
        return f"Recipient(algorithm={self.algorithm!r})"

    def __str__(self) -> str:
        return bech32.encode(_PUBLIC[self.algorithm][0], self.raw)

    def to_bytes(self) -> bytes:
        """The raw key: the ML-KEM key, if there is one, and then the X25519 point."""
        return self.raw

    def encapsulate(self) -> tuple[bytes, bytes]:
        """A new shared secret and its ciphertext. A point of low order raises InputError."""
        scalar, point = os.urandom(32), self.raw[-POINT_SIZE:]
        share, x25519_secret = _x25519_public(scalar), x25519(scalar, point)
        if x25519_secret is None:
            raise InputError("the recipient's X25519 point has a low order")
        if self.algorithm == X25519:
            return x25519_secret, share
        ml_kem_secret, ciphertext = _kem().encapsulate(self.raw[:-POINT_SIZE])
        return _combine(ml_kem_secret, x25519_secret, share, point), ciphertext + share


class Identity:
    """An age secret key, from `load_key` or `Identity.generate`.

    Its `repr` hides its value, and it refuses to be pickled. The constructor takes the `algorithm`,
    which is "mlkem768x25519" or "X25519", and a `seed` of 32 bytes.
    """

    def __init__(self, algorithm: str, seed: bytes) -> None:
        self.algorithm, self._seed = algorithm, seed

    @classmethod
    def generate(cls) -> Self:
        """Generates a key of the post-quantum hybrid, mlkem768x25519."""
        return cls(HYBRID, os.urandom(SEED_SIZE))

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
    def _expanded(self) -> tuple[KeyPair | None, bytes]:
        """The ML-KEM pair, if it is a hybrid key, and the X25519 scalar."""
        if self.algorithm == X25519:
            return None, self._seed
        seeds = hashlib.shake_256(self._seed).digest(96)
        return _kem().keygen(seed=seeds[:64]), seeds[64:]

    def public_key(self) -> Recipient:
        """The matching recipient."""
        pair, scalar = self._expanded
        return Recipient(
            self.algorithm, (pair.public.to_bytes() if pair else b"") + _x25519_public(scalar)
        )

    def decapsulate(self, ciphertext: bytes) -> bytes | None:
        """The shared secret of a `ciphertext`, or None if its X25519 point has a low order."""
        (pair, scalar), share = self._expanded, ciphertext[-POINT_SIZE:]
        x25519_secret = x25519(scalar, share)
        if x25519_secret is None or pair is None:
            return x25519_secret
        ml_kem_secret = _kem().decapsulate(pair.secret, ciphertext[:-POINT_SIZE])
        return _combine(ml_kem_secret, x25519_secret, share, _x25519_public(scalar))


def from_bech32(prefix: str, digits: str) -> Recipient | Identity:
    """The key with one of PREFIXES, from what follows the separator."""
    algorithm, size, is_secret = PREFIXES[prefix]
    raw = bech32.decode(prefix, digits, size)
    if is_secret:
        return Identity(algorithm, raw)
    if algorithm == HYBRID:
        _kem().public_key(raw[:-POINT_SIZE])  # raises if it is malformed
    return Recipient(algorithm, raw)
