"""The subject's key in an X.509 certificate (RFC 5280). No signature, date or use is checked."""

from typing import NamedTuple

from ringmill._errors import InputError
from ringmill.formats.keys import der
from ringmill.formats.keys.der import BITS, INTEGER, SEQUENCE

_VERSION = _ATTRIBUTES = 0xA0  # the tag [0], in a certificate and in a request


class Certificate(NamedTuple):
    """The fields of a certificate that ringmill uses, as DER."""

    issuer: bytes
    subject: bytes
    key: bytes  # a SubjectPublicKeyInfo


def is_signed(data: bytes) -> bool:
    """Whether DER has the outline of a certificate, which a request and a CRL share."""
    fields = der.values(der.fields(data, SEQUENCE)[0])
    return [field.tag for field in fields] == [SEQUENCE, SEQUENCE, BITS]


def read(data: bytes) -> Certificate:
    """Parses DER. OpenSSL's TRUSTED CERTIFICATE has a second value after it, which is ignored.

    pyca/cryptography does not serve here. It warns about a serial number of zero or less, which
    some authorities issue (RFC 5280, 4.1.2.2), and refuses keys of ML-KEM-512 and HashML-DSA.
    """
    whole = der.encode(*der.values(data)[0])
    body = der.fields(whole, SEQUENCE)[0]
    signed = der.values(der.values(body)[0].content) if is_signed(whole) else []
    if [field.tag for field in signed] == [INTEGER, SEQUENCE, SEQUENCE, _ATTRIBUTES]:
        raise InputError("it is a certificate request, which ringmill does not use")
    if signed and signed[0].tag == _VERSION:
        del signed[0]
    if [field.tag for field in signed[:6]] != [INTEGER, *5 * [SEQUENCE]]:
        raise InputError("it cannot be read as an X.509 certificate: it has other fields")
    _serial, _signature, issuer, _validity, subject, key = signed[:6]
    return Certificate(issuer.content, subject.content, der.encode(*key))
