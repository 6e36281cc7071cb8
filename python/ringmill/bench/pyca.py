"""Times pyca/cryptography's ML-KEM, ML-DSA and HPKE for comparison, one item at a time."""

import hashlib
import os
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from typing import Any, NamedTuple

from ringmill import Hpke
from ringmill.bench.hpke import Case
from ringmill.bench.timing import MESSAGE_SIZE, Measurement, time_peer, verify


def measure(name: str, seconds: float) -> Iterator[Measurement]:
    """Times each operation. Yields nothing for an algorithm that pyca/cryptography lacks."""
    family, _, size = name.replace("-", "", 1).partition("-")
    try:
        from cryptography import __version__
        from cryptography.exceptions import UnsupportedAlgorithm

        module = import_module(f"cryptography.hazmat.primitives.asymmetric.{family.lower()}")
        kind = getattr(module, f"{family}{size}PrivateKey")
    except (ImportError, AttributeError):
        return
    try:
        secret = kind.generate()
    except UnsupportedAlgorithm:
        return
    public, message = secret.public_key(), os.urandom(MESSAGE_SIZE)
    calls: dict[str, Callable[[], Any]] = {"keygen": kind.generate}
    if family == "MLKEM":
        ciphertext = public.encapsulate()[1]
        calls |= {
            "encapsulate": public.encapsulate,
            "decapsulate": lambda: secret.decapsulate(ciphertext),
        }
    else:
        signature = secret.sign(message)
        calls |= {
            "sign": lambda: secret.sign(message),
            "verify": lambda: public.verify(signature, message),
        }
    for operation, call in calls.items():
        keys = "-" if operation == "keygen" else "one"
        yield time_peer("cryptography", __version__, name, operation, keys, call, seconds)


class HpkePeer(NamedTuple):
    """pyca/cryptography's single calls, under one key pair."""

    version: str
    seal: Callable[[bytes], bytes]
    open: Callable[[bytes], bytes]


def hpke_peer(ours: Hpke, seed: bytes) -> HpkePeer | None:
    """The same suite under the secret key `seed`, or None if pyca/cryptography lacks it."""
    try:
        from cryptography import __version__
        from cryptography.exceptions import UnsupportedAlgorithm

        hpke, mlkem, x25519 = (
            import_module(f"cryptography.hazmat.primitives.{name}")
            for name in ("hpke", "asymmetric.mlkem", "asymmetric.x25519")
        )
    except ImportError:
        return None
    try:
        if ours.name == "X-Wing":
            kem, expanded = "MLKEM768_X25519", hashlib.shake_256(seed).digest(96)
            secret = hpke.MLKEM768X25519PrivateKey(
                mlkem.MLKEM768PrivateKey.from_seed_bytes(expanded[:64]),
                x25519.X25519PrivateKey.from_private_bytes(expanded[64:]),
            )
        else:
            kem = ours.name.replace("-", "")
            secret = getattr(mlkem, f"{kem}PrivateKey").from_seed_bytes(seed)
        kdf, aead = (name.upper().replace("-", "_") for name in (ours.kdf, ours.aead))
        suite = hpke.Suite(getattr(hpke.KEM, kem), getattr(hpke.KDF, kdf), getattr(hpke.AEAD, aead))
    except (AttributeError, UnsupportedAlgorithm):
        return None
    seal = partial(suite.encrypt, public_key=secret.public_key())
    return HpkePeer(__version__, seal, partial(suite.decrypt, private_key=secret))


def measure_hpke(case: Case, seconds: float) -> Iterator[Measurement]:
    """Times sealing and opening, once each library has opened a message of the other's."""
    ours, record = Hpke(case.kem, aead=case.aead, device="cpu"), os.urandom(case.record_size)
    public, secret = ours.keygen()
    if (peer := hpke_peer(ours, secret.to_bytes())) is None:
        return
    sealed = peer.seal(record)
    verify(ours.open_batch(secret, [sealed]) == [record], "pyca/cryptography disagrees")
    verify(peer.open(ours.seal(public, record)) == record, "pyca/cryptography disagrees")
    calls = {"seal": partial(peer.seal, record), "open": partial(peer.open, sealed)}
    for operation, call in calls.items():
        yield time_peer("cryptography", peer.version, case.name, operation, "one", call, seconds)
