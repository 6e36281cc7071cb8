"""Key objects and key tables. A scheme makes them; they are checked and expanded once."""

from __future__ import annotations

import hmac
from abc import abstractmethod
from collections.abc import Sequence, Sized
from typing import TYPE_CHECKING, Generic, NamedTuple, NoReturn, Self, TypeAlias, TypeVar, cast

from ringmill import _native
from ringmill._cached import cached_property
from ringmill._checks import checked_bool
from ringmill._errors import InputError, InputTypeError
from ringmill._registry import open_on_cpu
from ringmill.formats.keys import key_der
from ringmill.formats.keys.pyca_keys import pyca_kind

if TYPE_CHECKING:
    from ringmill._batch.types import BatchLike, BufferLike, BytesLike, HostBatch, RowsT_co
    from ringmill.formats.keys.pyca_keys import PycaPublicKey, PycaSecretKey
else:
    RowsT_co = TypeVar("RowsT_co", covariant=True)

X_WING = "X-Wing"


class _Keys:
    """Native keys of one algorithm: the base of a single key and of a table."""

    def __init__(self, algorithm: str, keys: _native.Keys) -> None:
        self._algorithm = algorithm
        self._keys: _native.Keys | None = keys

    @property
    def algorithm(self) -> str:
        """The name of the key's algorithm, such as "ML-KEM-768"."""
        return self._algorithm

    @property
    def _handle(self) -> _native.Keys:
        if (keys := self._keys) is None:
            raise InputError("secret_key: it has been closed")
        return keys

    def __repr__(self) -> str:
        return (
            f"<{type(self).__name__} {self.algorithm}{' (closed)' if self._keys is None else ''}>"
        )


class _Key(_Keys):
    def to_bytes(self, *, expanded: bool = False) -> bytes:
        """The raw key, in the form in which it was made or read.

        With `expanded`, an ML-KEM or ML-DSA secret key that is a seed gives its FIPS encoding
        instead. A closed key raises InputError.
        """
        return bytes(self._handle.export(0, checked_bool("expanded", expanded)))

    def _stored(self) -> key_der.RawKey:
        return key_der.RawKey(self.algorithm, isinstance(self, SecretKey), self.to_bytes())

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, type(self)):
            return NotImplemented
        if self.algorithm != other.algorithm:
            return False
        return self is other or hmac.compare_digest(
            self._handle.export(0, True), other._handle.export(0, True)
        )


class _Table(_Keys):
    def __len__(self) -> int:
        return len(self._handle)

    def _rows(self) -> list[bytes]:
        return [bytes(self._handle.export(i, False)) for i in range(len(self))]


class _Secret(_Keys):
    def close(self) -> None:
        """Wipes every copy that the library holds, as soon as no running call is using it.

        Any later use raises InputError. Leaving a `with` block calls this.
        """
        self._keys = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> NoReturn:
        raise InputTypeError(
            "a secret key is not pickled or copied; use .to_bytes() if you mean it"
        )


class PublicKey(_Key):
    """A public key, from a scheme's `keygen` or `public_key`, or from `load_key`.

    It can be pickled and hashed, and compares by value.
    """

    def to_pem(self) -> bytes:
        """The key as PEM: SubjectPublicKeyInfo for ML-KEM and ML-DSA, else ringmill's own form."""
        return key_der.to_pem(self._stored())

    def to_der(self) -> bytes:
        """The structure of `to_pem`, as binary DER."""
        return key_der.to_der(self._stored())

    def __hash__(self) -> int:
        return hash(self.to_bytes())

    def __reduce__(self) -> tuple[object, ...]:
        return _load_public_key, (self.algorithm, self.to_bytes())


class SecretKey(_Key, _Secret):
    """A secret key, from a scheme's `keygen` or `secret_key`, or from `load_key`.

    Its `repr` hides its value, and it refuses to be pickled. A `with` block closes it.
    """

    _public: PublicKey | None = None  # kept by keygen, since some secret keys do not determine it

    def to_pem(self, password: str | bytes | None = None) -> bytes:
        """The key as PEM: PKCS#8 for ML-KEM and ML-DSA, else ringmill's own form.

        With a `password` it is encrypted. An empty password raises InputError.
        """
        return key_der.to_pem(self._stored(), password)

    def to_der(self, password: str | bytes | None = None) -> bytes:
        """The structure of `to_pem`, as binary DER, and encrypted if there is a `password`."""
        return key_der.to_der(self._stored(), password)

    def public_key(self) -> PublicKey:
        """The matching public key.

        Raises:
            InputError: The key was made from raw bytes that do not determine its public key, as a
                single-use KEM's do not. Or it is an NTRUEncrypt key whose two halves disagree.
        """
        handle = self._handle
        return self._public or PublicKey(self.algorithm, handle.public())


class PublicKeyTable(_Table):
    """Public keys that the items of a batch pick by `key_index=`.

    A scheme's `public_keys` makes one. It has a `len`, and can be pickled.
    """

    def __reduce__(self) -> tuple[object, ...]:
        return _load_public_keys, (self.algorithm, self._rows())


class SecretKeyTable(_Table, _Secret):
    """Secret keys that the items of a batch pick by `key_index=`.

    A scheme's `secret_keys` makes one. It has a `len`, and a `with` block closes it.
    """

    def public_keys(self) -> PublicKeyTable:
        """The table of the matching public keys, in the same order."""
        return PublicKeyTable(self.algorithm, self._handle.public())


class AgeKey:
    """The base of age's keys, by which the schemes know them without importing ringmill.age."""

    algorithm: str

    @abstractmethod
    def to_bytes(self) -> bytes:
        """The raw key."""

    @property
    def _is_hybrid(self) -> bool:
        return self.algorithm == "mlkem768x25519"

    @cached_property
    def _x_wing(self) -> PublicKey | SecretKey:
        """A hybrid key as the X-Wing key that it is. This keeps its expanded form between calls."""
        return _imported(X_WING, isinstance(self, AgeSecretKey), self.to_bytes())


class AgePublicKey(AgeKey):
    """The base of `age.Recipient`."""


class AgeSecretKey(AgeKey):
    """The base of `age.Identity`."""


class KeyPair(NamedTuple):
    """What `keygen` returns: a named tuple of the `public` key and the `secret` key."""

    public: PublicKey
    secret: SecretKey


class KeyPairs(NamedTuple, Generic[RowsT_co]):
    """What `keygen_batch` returns: a named tuple of `publics` and `secrets`.

    Each is a uint8 array with a raw key in each row. The tuple's `repr` hides them.
    """

    publics: RowsT_co
    secrets: RowsT_co

    def __repr__(self) -> str:
        return f"<KeyPairs of {len(cast(Sized, self.publics))} items>"


if TYPE_CHECKING:
    # The key objects of other classes that serve in place of a PublicKey or a SecretKey.
    OtherPublicKey: TypeAlias = AgePublicKey | PycaPublicKey
    OtherSecretKey: TypeAlias = AgeSecretKey | PycaSecretKey
    OnePublicKey: TypeAlias = PublicKey | OtherPublicKey | BytesLike
    OneSecretKey: TypeAlias = SecretKey | OtherSecretKey | BytesLike
    ListedPublicKey: TypeAlias = PublicKey | OtherPublicKey | BufferLike
    ListedSecretKey: TypeAlias = SecretKey | OtherSecretKey | BufferLike
    HostPublicKeys: TypeAlias = (
        OnePublicKey | PublicKeyTable | Sequence[ListedPublicKey | None] | HostBatch
    )
    HostSecretKeys: TypeAlias = (
        OneSecretKey | SecretKeyTable | Sequence[ListedSecretKey | None] | HostBatch
    )
    PublicKeysLike: TypeAlias = HostPublicKeys | BatchLike
    SecretKeysLike: TypeAlias = HostSecretKeys | BatchLike

    # For overloads, as _batch/types.py explains.
    PublicKeysT = TypeVar("PublicKeysT", bound=PublicKeysLike)
    SecretKeysT = TypeVar("SecretKeysT", bound=SecretKeysLike)


def _imported(algorithm: str, is_secret: bool, raw: bytes) -> PublicKey | SecretKey:
    handle = open_on_cpu(algorithm).import_key(is_secret, raw)
    return (SecretKey if is_secret else PublicKey)(algorithm, handle)


def as_key_object(key: object) -> object:
    """The key object for a hybrid key of age, or for a key of pyca/cryptography.

    Any other value comes back as it is. An age key keeps the result, so do not close it.
    """
    if isinstance(key, AgeKey):
        return key._x_wing if key._is_hybrid else key
    if (kind := pyca_kind(key)) is None:
        return key
    return _imported(kind.algorithm, kind.is_secret, kind.raw_key(key))


# Stored pickles name these two functions, so they must keep their names and their module.
def _load_public_key(algorithm: str, raw: bytes) -> PublicKey:
    return PublicKey(algorithm, open_on_cpu(algorithm).import_key(False, raw))


def _load_public_keys(algorithm: str, rows: list[bytes]) -> PublicKeyTable:
    keys = _native.read_batch("public_keys", rows, 0)
    return PublicKeyTable(algorithm, open_on_cpu(algorithm).import_keys(False, keys))
