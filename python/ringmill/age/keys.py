"""age's own keys: the hybrid of ML-KEM-768 and X25519 (X-Wing), and X25519 alone."""

import hashlib
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NoReturn, Self

from ringmill._errors import InputError, InputTypeError
from ringmill._kem import Kem
from ringmill._keys import KeyPair
from ringmill.age.primitives import BASE_POINT, x25519
from ringmill.formats import bech32, pem

HYBRID, X25519 = "mlkem768x25519", "X25519"
POINT_SIZE, SEED_SIZE = 32, 32
CIPHERTEXT_SIZES = {HYBRID: 1088 + POINT_SIZE, X25519: POINT_SIZE}

_PUBLIC = {HYBRID: ("age1pq", 1184 + POINT_SIZE), X25519: ("age", POINT_SIZE)}
_SECRET = {HYBRID: "AGE-SECRET-KEY-PQ-", X25519: "AGE-SECRET-KEY-"}


def _kem() -> Kem:
    return Kem("ML-KEM-768", "cpu", threads=1)


def _share(scalar: bytes) -> bytes:
    return x25519(scalar, BASE_POINT) or b""  # the base point's order is not low


def _combine(lattice: bytes, curve: bytes, share: bytes, point: bytes) -> bytes:
    return hashlib.sha3_256(lattice + curve + share + point + b"\\.//^\\").digest()


@dataclass(frozen=True)
class Recipient:
    """A public key. `str()` gives its encoding."""

    algorithm: str
    raw: bytes = field(repr=False)

    def __str__(self) -> str:
        return bech32.encode(_PUBLIC[self.algorithm][0], self.raw)

    def to_bytes(self) -> bytes:
        return self.raw

    def encapsulate(self) -> tuple[bytes, bytes]:
        """The shared secret, and the ciphertext."""
        scalar, point = os.urandom(32), self.raw[-POINT_SIZE:]
        share, curve = _share(scalar), x25519(scalar, point)
        if curve is None:
            raise InputError("the recipient's X25519 point has a low order")
        if self.algorithm == X25519:
            return curve, share
        lattice, ciphertext = _kem().encapsulate(self.raw[:-POINT_SIZE])
        return _combine(lattice, curve, share, point), ciphertext + share


class Identity:
    """A secret key. It hides its value, and refuses to be pickled."""

    def __init__(self, algorithm: str, seed: bytes) -> None:
        self.algorithm, self._seed = algorithm, seed

    @classmethod
    def generate(cls) -> Self:
        """A new hybrid key."""
        return cls(HYBRID, os.urandom(SEED_SIZE))

    def __repr__(self) -> str:
        return f"<Identity {self.algorithm}>"

    def __reduce__(self) -> NoReturn:
        raise InputTypeError("a secret key is not pickled or copied; use .to_text() if you mean it")

    def to_bytes(self) -> bytes:
        return self._seed

    def to_text(self) -> str:
        """As age-keygen writes it."""
        secret = bech32.encode(_SECRET[self.algorithm], self._seed)
        return f"# public key: {self.public_key()}\n{secret}\n"

    @cached_property
    def _parts(self) -> tuple[KeyPair | None, bytes]:
        if self.algorithm == X25519:
            return None, self._seed
        seeds = hashlib.shake_256(self._seed).digest(96)
        return _kem().keygen(seed=seeds[:64]), seeds[64:]

    def public_key(self) -> Recipient:
        pair, scalar = self._parts
        return Recipient(self.algorithm, (pair.public.to_bytes() if pair else b"") + _share(scalar))

    def decapsulate(self, ciphertext: bytes) -> bytes | None:
        """None if its point has a low order."""
        (pair, scalar), share = self._parts, ciphertext[-POINT_SIZE:]
        curve = x25519(scalar, share)
        if curve is None or pair is None:
            return curve
        lattice = _kem().decapsulate(pair.secret, ciphertext[:-POINT_SIZE])
        return _combine(lattice, curve, share, _share(scalar))


def find(text: str) -> Iterator[Recipient | Identity]:
    """The keys in a text, even if their lines have been wrapped.

    A recipient in a `#` comment has been taken off its list, so it is skipped. Whatever else looks
    like a part of a key is an error, since its owner would be left out.
    """
    text, at = text.replace("\r", "\n"), 0
    kinds = {prefix.lower(): (name, size, False) for name, (prefix, size) in _PUBLIC.items()}
    kinds |= {prefix.lower(): (name, SEED_SIZE, True) for name, prefix in _SECRET.items()}
    publics = [f"{prefix}1(?=[a-z0-9]{{8}})" for prefix, _ in _PUBLIC.values()]
    secrets = [f"[{pem.SPACE}]*".join(f"{prefix}1") for prefix in _SECRET.values()]
    headless = f"[{bech32.ALPHABET}1]{{50}}|ge1[a-z0-9]{{50}}"
    signs = re.compile(f"(?ai)(?<![a-z0-9])(?:({'|'.join(publics + secrets)})|{headless})")
    digit = f"[{pem.SPACE}]*+[{bech32.ALPHABET}{bech32.ALPHABET.upper()}]"
    before: set[str] = set()  # what the line holds so far; a line is searched only once
    searched = 0
    while sign := signs.search(text, at):
        _, newline, passed = text[searched : sign.start()].rpartition("\n")
        before = {m for m in ("#", "age1") if m in passed or (m in before and not newline)}
        searched, at = sign.span()
        if sign[1] is None:
            if "#" in before or re.fullmatch("[0-9a-fA-F]+", sign[0]):
                continue
            raise InputError("a key in it is damaged: its start is missing")
        name, size, is_secret = kinds[prefix := pem.squeezed(sign[1])[:-1].lower()]
        if name == X25519 and not is_secret and re.match("[a-z0-9]{0,12}1", text[at : at + 13]):
            if "#" in before:
                continue
            raise InputError("it holds the recipient of an age plugin, which ringmill does not use")
        digits = re.compile(f"(?:{digit}){{1,{bech32.length(size)}}}").match(text, at)
        # A secret key after a comment's text has been joined to its line by wrapping.
        is_comment = "#" in before and not (is_secret and "age1" in before)
        try:
            raw = bech32.decode(prefix, pem.squeezed(digits[0] if digits else ""), size)
        except InputError:
            if is_comment:
                continue
            raise
        at = digits.end() if digits else at
        if not is_comment and name == HYBRID and not is_secret:
            _kem().public_key(raw[:-POINT_SIZE])
        if not is_comment:
            yield Identity(name, raw) if is_secret else Recipient(name, raw)
