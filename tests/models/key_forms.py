"""Builds the DER that other programs write around a key."""

from ringmill.formats.keys import der


def sequence(*parts):
    return der.encode(der.SEQUENCE, *parts)


def octets(*parts):
    return der.encode(der.OCTETS, *parts)


def bits(data, tag=der.BITS):
    return der.encode(tag, b"\0", data)


def identifier(oid):
    return der.identifier(der.arcs(oid))


def public_key_info(oid, raw):
    return sequence(identifier(oid), bits(raw))


def private_key_info(oid, private, public=None):
    """PKCS#8, in its second version if it has the public key."""
    extras = [] if public is None else [bits(public, 0x81)]
    return sequence(der.integer(len(extras)), identifier(oid), octets(private), *extras)


def certificate(key_info, subject="leaf", issuer="authority", serial=b"\1"):
    """With zeros for a signature of ML-DSA-87."""

    def name(common):
        pair = der.encode(der.OID, der.arcs("2.5.4.3")), der.encode(der.TEXT, common.encode())
        return sequence(der.encode(0x31, sequence(*pair)))

    algorithm = identifier("2.16.840.1.101.3.4.3.19")
    start = der.encode(0xA0, der.integer(2)), der.encode(der.INTEGER, serial), algorithm
    dates = sequence(der.encode(0x17, b"200101000000Z"), der.encode(0x17, b"210101000000Z"))
    signed = sequence(*start, name(issuer), dates, name(subject), key_info)
    return sequence(signed, algorithm, bits(bytes(4627)))
