"""Keys as DER: the standard structures for ML-KEM and ML-DSA, and our own for the rest.

docs/formats.md describes both.
"""

import hashlib
import hmac
from typing import Any

from ringmill._errors import InputError
from ringmill._keys import PublicKey, SecretKey
from ringmill._scheme import Scheme
from ringmill.formats import der, ntru_keys, passwords, pem
from ringmill.formats.der import BITS, INTEGER, OCTETS, SEQUENCE, TEXT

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
_FOREIGN = {
    der.arcs("1.2.840.113549.1.1.1"): "an RSA",
    der.arcs("1.2.840.10045.2.1"): "an elliptic-curve",
    der.arcs("1.3.101.110"): "an X25519",
    der.arcs("1.3.101.112"): "an Ed25519",
}


def _checksum(name: bytes, kind: bytes, raw: bytes) -> bytes:
    return hashlib.sha256(b"\0".join([name, kind, raw])).digest()[:8]


def _plain(key: PublicKey | SecretKey) -> bytes:
    raw, is_secret = key.to_bytes(), isinstance(key, SecretKey)
    if key.algorithm not in _OIDS:
        name, kind = key.algorithm.encode(), b"secret" if is_secret else b"public"
        texts = [der.encode(TEXT, text) for text in (name, kind)]
        octets = [der.encode(OCTETS, data) for data in (raw, _checksum(name, kind, raw))]
        return der.encode(SEQUENCE, der.integer(VERSION), *texts, *octets)
    identifier = der.identifier(_OIDS[key.algorithm])
    if not is_secret:
        return der.encode(SEQUENCE, identifier, der.encode(BITS, b"\0", raw))
    is_seed = len(raw) == Scheme(key.algorithm, "cpu").algorithm.secret_key_size
    private = der.encode(OCTETS, der.encode(_SEED if is_seed else OCTETS, raw))
    return der.encode(SEQUENCE, der.integer(0), identifier, private)


def to_der(key: PublicKey | SecretKey, password: Any = None) -> bytes:
    return _plain(key) if password is None else passwords.encrypt(_plain(key), password)


def to_pem(key: PublicKey | SecretKey, password: Any = None) -> bytes:
    owner = "" if key.algorithm in _OIDS else f"RINGMILL {key.algorithm} "
    kind = "PUBLIC" if isinstance(key, PublicKey) else "PRIVATE"
    label = f"{owner}{'' if password is None else 'ENCRYPTED '}{kind} KEY"
    return pem.encode(label, to_der(key, password))


def _members(data: bytes) -> list[der.Value]:
    return der.values(der.fields(data, SEQUENCE)[0])


def is_locked(data: bytes) -> bool:
    return [value.tag for value in _members(data)] == [SEQUENCE, OCTETS]


def from_der(data: bytes, password: Any = None) -> PublicKey | SecretKey:
    found = _members(data)
    tags, contents = [value.tag for value in found], [value.content for value in found]
    if is_locked(data):
        return from_der(passwords.decrypt(contents[0], contents[1], password))
    if tags == [SEQUENCE, BITS]:
        return _public(contents[0], _whole_bytes(contents[1]))
    if tags[:3] == [INTEGER, SEQUENCE, OCTETS] and contents[0] in (b"\0", b"\1"):
        return _secret(_standard(contents[1]), contents[2], found[3:])
    if tags[:2] == [INTEGER, TEXT]:
        return _own(tags, contents)
    raise InputError("it is DER, but no key of a form that ringmill reads")


def _whole_bytes(bits: bytes) -> bytes:
    if bits[:1] != b"\0":
        raise der.malformed("its bits are not whole bytes")
    return bits[1:]


def _standard(identifier: bytes) -> Scheme:
    oid, parameters = der.algorithm(identifier)
    for name, known in _OIDS.items():
        if oid == known and parameters:
            raise der.malformed(f"{name} takes no parameters")
        if oid == known:
            return Scheme(name, "cpu")
    raise InputError(
        f"it is {_FOREIGN.get(oid, 'another kind of')} key, which ringmill does not use"
    )


def _public(identifier: bytes, key: bytes) -> PublicKey:
    oid, parameters = der.algorithm(identifier)
    if oid != ntru_keys.OID:
        return _standard(identifier).public_key(key)
    name, raw = ntru_keys.from_public_key_info(parameters, key)
    return Scheme(name, "cpu").public_key(raw)


def _secret(scheme: Scheme, private: bytes, extras: list[der.Value]) -> SecretKey:
    sizes, tag = scheme.algorithm, private[0] if private else 0
    if len(private) in (sizes.secret_key_size, sizes.expanded_key_size):  # bare, as in the drafts
        return scheme.secret_key(private)
    if tag not in (_SEED, OCTETS, SEQUENCE):
        raise InputError("the key holds neither a seed nor an expanded key, in a standard form")
    forms = der.fields(private, tag)
    seed, expanded = sizes.secret_key_size, sizes.expanded_key_size
    expected = {_SEED: [seed], OCTETS: [expanded], SEQUENCE: [seed, expanded]}[tag]
    if tag == SEQUENCE:
        forms = der.fields(forms[0], OCTETS, OCTETS)
    if list(map(len, forms)) != expected:
        raise der.malformed(f"its size is not that of {scheme.name}")
    key = scheme.secret_key(forms[0])
    if tag == SEQUENCE and not hmac.compare_digest(key.to_bytes(expanded=True), forms[1]):
        raise InputError("the key's seed and its expanded form disagree")
    for extra in extras:
        if extra.tag not in (_ATTRIBUTES, _PUBLIC_KEY):
            raise der.malformed("it has an extra field")
        if extra.tag == _PUBLIC_KEY and _whole_bytes(extra.content) != key.public_key().to_bytes():
            raise InputError("the key's secret and public halves disagree")
    return key


def _own(tags: list[int], contents: list[bytes]) -> PublicKey | SecretKey:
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
    scheme = Scheme(name.decode(), "cpu")
    return scheme.secret_key(raw) if kind == b"secret" else scheme.public_key(raw)
