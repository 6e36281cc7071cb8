"""Keys as DER: the standard structures for ML-KEM and ML-DSA, and our own for the rest.

docs/formats.md describes both.
"""

import hashlib
import hmac
from typing import NamedTuple

from ringmill._errors import InputError
from ringmill._registry import Algorithm, algorithm_named
from ringmill.formats.keys import der, foreign_keys, ntru_keys, passwords, pem
from ringmill.formats.keys.der import BITS, INTEGER, OCTETS, SEQUENCE, TEXT

VERSION = 1
_SEED, _ATTRIBUTES, _PUBLIC_KEY = 0x80, 0xA0, 0x81

_OIDS = {
    name: der.arcs(f"2.16.840.1.101.3.4.{arcs}")
    for name, arcs in [
        ("ML-KEM-512", "4.1"),
        ("ML-KEM-768", "4.2"),
        ("ML-KEM-1024", "4.3"),
        ("ML-DSA-44", "3.17"),
        ("ML-DSA-65", "3.18"),
        ("ML-DSA-87", "3.19"),
    ]
}
# A key for HashML-DSA with SHA-512 has an OID of its own, and is otherwise an ML-DSA key.
_NAMES = {oid: name for name, oid in _OIDS.items()} | {
    der.arcs(f"2.16.840.1.101.3.4.3.{arc}"): f"ML-DSA-{level}"
    for arc, level in [(32, 44), (33, 65), (34, 87)]
}


class RawKey(NamedTuple):
    """A key as a file stores it. Nothing has checked yet that it is a valid key.

    A secret key's file may also state its `expanded` form and its `public_keys`. Those must agree
    with what `raw` gives.
    """

    algorithm: str
    is_secret: bool
    raw: bytes
    expanded: bytes = b""
    public_keys: tuple[bytes, ...] = ()

    def __repr__(self) -> str:
        return f"<RawKey {self.algorithm}>"  # without the secret


def _checksum(name: bytes, kind: bytes, raw: bytes) -> bytes:
    return hashlib.sha256(b"\0".join([name, kind, raw])).digest()[:8]


def _encode(key: RawKey) -> bytes:
    if key.algorithm not in _OIDS:
        name, kind = key.algorithm.encode(), b"secret" if key.is_secret else b"public"
        texts = [der.encode(TEXT, text) for text in (name, kind)]
        octets = [der.encode(OCTETS, data) for data in (key.raw, _checksum(name, kind, key.raw))]
        return der.encode(SEQUENCE, der.integer(VERSION), *texts, *octets)
    identifier = der.identifier(_OIDS[key.algorithm])
    if not key.is_secret:
        return der.encode(SEQUENCE, identifier, der.encode(BITS, b"\0", key.raw))
    is_seed = len(key.raw) == algorithm_named(key.algorithm).secret_key_size
    private = der.encode(OCTETS, der.encode(_SEED if is_seed else OCTETS, key.raw))
    return der.encode(SEQUENCE, der.integer(0), identifier, private)


def to_der(key: RawKey, password: str | bytes | None = None) -> bytes:
    """The key as DER, encrypted if there is a password."""
    return _encode(key) if password is None else passwords.encrypt(_encode(key), password)


def to_pem(key: RawKey, password: str | bytes | None = None) -> bytes:
    """The key's DER in a PEM block."""
    owner = "" if key.algorithm in _OIDS else f"RINGMILL {key.algorithm} "
    kind = "PRIVATE" if key.is_secret else "PUBLIC"
    label = f"{owner}{'' if password is None else 'ENCRYPTED '}{kind} KEY"
    return pem.encode(label, to_der(key, password))


def _members(data: bytes) -> list[der.Value]:
    """The fields of the outer SEQUENCE."""
    return der.values(der.fields(data, SEQUENCE)[0])


def is_locked(data: bytes) -> bool:
    """Whether the DER is a key under a password: an EncryptedPrivateKeyInfo."""
    return [value.tag for value in _members(data)] == [SEQUENCE, OCTETS]


def is_for_encryption(public_key_info: bytes) -> bool:
    """Whether a SubjectPublicKeyInfo names ML-KEM or NTRUEncrypt."""
    oid, _ = der.algorithm(_members(public_key_info)[0].content)
    return oid == ntru_keys.OID or _NAMES.get(oid, "").startswith("ML-KEM")


def from_der(data: bytes, password: str | bytes | None = None) -> RawKey:
    """The key in any of the structures of docs/formats.md."""
    found = _members(data)
    tags, contents = [value.tag for value in found], [value.content for value in found]
    if is_locked(data):
        return from_der(passwords.decrypt(contents[0], contents[1], password))
    if tags == [SEQUENCE, BITS]:
        return _public(contents[0], _whole_bytes(contents[1]))
    if tags[:3] == [INTEGER, SEQUENCE, OCTETS] and contents[0] in (b"\0", b"\1"):
        return _secret(_standard_algorithm(contents[1]), contents[2], found[3:])
    if tags[:2] == [INTEGER, TEXT]:
        return _ringmill_key(tags, contents)
    raise foreign_keys.by_structure(tags)


def _whole_bytes(bits: bytes) -> bytes:
    """The content of a BIT STRING, whose first byte counts its unused bits."""
    if bits[:1] != b"\0":
        raise der.malformed("its bits are not whole bytes")
    return bits[1:]


def _standard_algorithm(identifier: bytes) -> Algorithm:
    """The ML-KEM or ML-DSA set that an AlgorithmIdentifier names."""
    oid, parameters = der.algorithm(identifier)
    if oid not in _NAMES:
        raise foreign_keys.by_algorithm(oid)
    if parameters:
        raise InputError(f"it is an {_NAMES[oid]} key with parameters, which its standard forbids")
    return algorithm_named(_NAMES[oid])


def _public(identifier: bytes, key: bytes) -> RawKey:
    """Parses the two fields of a SubjectPublicKeyInfo."""
    oid, parameters = der.algorithm(identifier)
    if oid != ntru_keys.OID:
        return RawKey(_standard_algorithm(identifier).name, False, key)
    name, raw = ntru_keys.from_public_key_info(parameters, key)
    return RawKey(name, False, raw)


def _private_key_parts(algorithm: Algorithm, private: bytes) -> tuple[bytes, bytes, bytes]:
    """The seed, the expanded key and the public key in PKCS#8's privateKey field.

    Each is b"" if it is absent. Some libraries store a bare key there, with no DER around it. No
    two forms have the same size, so the size tells them apart.
    """
    seed, expanded = algorithm.secret_key_size, algorithm.expanded_key_size
    raw_sizes = seed, expanded, expanded + algorithm.public_key_size
    tag = None if len(private) in raw_sizes else private[0] if private else 0
    if tag not in (None, _SEED, OCTETS, SEQUENCE):
        raise InputError("the key holds neither a seed nor an expanded key, in a known form")
    raw = private if tag is None else der.fields(private, tag)[0]
    if tag == SEQUENCE:
        both = der.fields(raw, OCTETS, OCTETS)
        if list(map(len, both)) == [seed, expanded]:
            return both[0], both[1], b""
    elif len(raw) == seed:
        return raw, b"", b""
    elif len(raw) in raw_sizes and tag != _SEED:
        return b"", raw[:expanded], raw[expanded:]
    raise der.malformed(f"its size is not that of {algorithm.name}")


def _secret(algorithm: Algorithm, private: bytes, extras: list[der.Value]) -> RawKey:
    """Parses the fields of a PKCS#8 key. `extras` are those after its privateKey."""
    seed, expanded, public = _private_key_parts(algorithm, private)
    if any(extra.tag not in (_ATTRIBUTES, _PUBLIC_KEY) for extra in extras):
        raise der.malformed("it has an extra field")
    publics = [public] if public else []
    publics += [_whole_bytes(extra.content) for extra in extras if extra.tag == _PUBLIC_KEY]
    return RawKey(algorithm.name, True, seed or expanded, expanded if seed else b"", tuple(publics))


def _ringmill_key(tags: list[int], contents: list[bytes]) -> RawKey:
    """Parses ringmill's own structure, for algorithms that have no standard one."""
    if contents[0] != bytes([VERSION]):
        version = int.from_bytes(contents[0][:4])
        raise InputError(f"the key's format is version {version}; it needs a newer ringmill")
    if tags != [INTEGER, TEXT, TEXT, OCTETS, OCTETS]:
        raise der.malformed("a field is missing or extra")
    _, name, kind, raw, checksum = contents
    if not hmac.compare_digest(checksum, _checksum(name, kind, raw)):
        raise der.malformed("its checksum is wrong")
    if kind not in (b"secret", b"public") or not name.replace(b"-", b"").isalnum():
        raise der.malformed("its algorithm or its kind is not a name")
    return RawKey(name.decode(), kind == b"secret", raw)
