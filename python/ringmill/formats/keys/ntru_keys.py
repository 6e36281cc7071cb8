"""The NTRUEncrypt keys of other libraries: libntruencrypt's blobs and DER, and libntru's."""

import struct
from typing import Any

from ringmill._errors import InputError
from ringmill._numpy_import import import_after_numpy
from ringmill.formats.keys import der

OID = der.arcs("1.3.6.1.4.1.8342.1.1.1.1")
_SET_OID = der.arcs("1.3.6.1.4.1.8342.1.1.2")
_PUBLIC, _SECRET, _INDEX_FORM = 0x01, 0x02, 0xFF

# The three bytes that name a set in a blob, and the one that does in DER.
_SETS: dict[str, tuple[int, int | None]] = {
    "ees401ep1": (0x000204, 34),
    "ees541ep1": (0x000205, 38),
    "ees659ep1": (0x000206, 42),
    "ees449ep1": (0x000303, 35),
    "ees613ep1": (0x000304, 39),
    "ees761ep1": (0x000305, 43),
    "ees677ep1": (0x000503, 36),
    "ees887ep1": (0x000504, 40),
    "ees1087ep1": (0x000505, 44),
    "ees1087ep2": (0x000603, 37),
    "ees1171ep1": (0x000604, 41),
    "ees1499ep1": (0x000605, 45),
    "ees401ep2": (0x000210, 46),
    "ees439ep1": (0x000310, 47),
    "ees443ep1": (0x000311, 50),
    "ees587ep1": (0x000511, 51),
    "ees593ep1": (0x000510, 48),
    "ees743ep1": (0x000610, 49),
    "ees653ep1": (0xFF0501, None),
    "ees853ep1": (0xFF0601, None),
}


def _blob(tag: int, name: str, *parts: bytes) -> bytes:
    return bytes([tag, 3]) + _SETS[name][0].to_bytes(3) + b"".join(parts)


def identify_blob(data: bytes) -> tuple[str, bool] | None:
    """A libntruencrypt blob's parameter set and whether it is secret; or None for other data."""
    for name in _SETS:
        if data[1:5] == _blob(0, name)[1:] and data[0] in (_PUBLIC, _SECRET, 0xFE, _INDEX_FORM):
            return name, data[0] != _PUBLIC
    return None


def from_public_key_info(parameters: bytes, key: bytes) -> tuple[str, bytes]:
    """The parameter set and the raw key in libntruencrypt's SubjectPublicKeyInfo."""
    (oid,), (h,) = der.fields(parameters, der.OID), der.fields(key, der.OCTETS)
    for name, (_, number) in _SETS.items():
        if number is not None and oid == _SET_OID + bytes([number]):
            return name, _blob(_PUBLIC, name, h)
    raise InputError("it is an NTRUEncrypt key of an unknown parameter set")


def _fields(label: str, data: bytes, count: int, width: int) -> tuple[Any, bytes]:
    """Unpacks `count` fields of `width` bits, which libntru stores lowest bit first.

    Returns their bits, highest first as a blob has them, and the rest of the data.
    """
    np = import_after_numpy("numpy")
    size = (count * width + 7) // 8
    if len(data) < size:
        raise InputError(f"{label}: it is cut short")
    bits = np.unpackbits(np.frombuffer(data, np.uint8, size), bitorder="little")
    return bits[: count * width].reshape(count, width)[:, ::-1].ravel(), data[size:]


def from_libntru(name: str, public: bytes, private: bytes | None) -> bytes:
    """Converts libntru's exported key to the raw public key, or with `private` the secret one."""
    np = import_after_numpy("numpy")
    n = int(name[3:].partition("ep")[0])
    for label, data in ("public", public), ("private", private):
        if data is not None and data[:4] != struct.pack(">HH", n, 2048):
            raise InputError(f"{label}: it is not a libntru key with N = {n} and q = 2048")
    h, rest = _fields("public", public[4:], n, 11)
    if rest:
        raise InputError("public: it has extra bytes")
    if private is None:
        return _blob(_PUBLIC, name, np.packbits(h).tobytes())
    if private[4:5] not in (b"\3", b"\7"):
        raise InputError("private: it is not a libntru private key")
    factors, rest = [], private[5:]
    for _ in range(3 if private[4] == 7 else 1):
        plus, minus = struct.unpack(">HH", rest[:4].ljust(4))
        indices, rest = _fields("private", rest[4:], plus + minus, n.bit_length())
        if plus != minus:
            raise InputError("private: its weights are not those of the set")
        factors.append(indices)
    if rest:
        raise InputError("private: it has extra bytes")
    return _blob(_INDEX_FORM, name, *(np.packbits(b).tobytes() for b in (h, np.hstack(factors))))
