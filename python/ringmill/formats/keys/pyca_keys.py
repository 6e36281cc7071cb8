"""Recognises the ML-KEM and ML-DSA key objects of pyca/cryptography, without importing it."""

import re
from collections.abc import Callable
from functools import lru_cache
from operator import methodcaller
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric import mldsa, mlkem

    PycaPublicKey: TypeAlias = (
        mlkem.MLKEM768PublicKey
        | mlkem.MLKEM1024PublicKey
        | mldsa.MLDSA44PublicKey
        | mldsa.MLDSA65PublicKey
        | mldsa.MLDSA87PublicKey
    )
    PycaSecretKey: TypeAlias = (
        mlkem.MLKEM768PrivateKey
        | mlkem.MLKEM1024PrivateKey
        | mldsa.MLDSA44PrivateKey
        | mldsa.MLDSA65PrivateKey
        | mldsa.MLDSA87PrivateKey
    )


class PycaKind(NamedTuple):
    """What the objects of one of pyca/cryptography's classes are keys for."""

    algorithm: str
    is_secret: bool

    @property
    def raw_key(self) -> Callable[[Any], bytes]:
        """The function that gives the bytes of such a key. For a secret key they are its seed."""
        return methodcaller("private_bytes_raw" if self.is_secret else "public_bytes_raw")


def pyca_kind(key: object) -> PycaKind | None:
    """The kind of the key, or None if it is no such object."""
    cls: type = type(key)
    return _kind_of_class(cls)


@lru_cache(maxsize=64)
def _kind_of_class(cls: type) -> PycaKind | None:
    for base in cls.__mro__:
        found = re.fullmatch(r"ML(KEM|DSA)(\d+)(Public|Private)Key", base.__name__)
        if found and base.__module__.startswith("cryptography."):
            return PycaKind(f"ML-{found[1]}-{found[2]}", found[3] == "Private")
    return None
