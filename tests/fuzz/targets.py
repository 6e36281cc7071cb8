"""What parsers.py fuzzes. A target may raise one of REFUSALS; anything else is a fault."""

import hashlib
import io
import os
import random
import warnings
from contextlib import contextmanager, nullcontext, redirect_stderr, suppress
from functools import cache, partial
from itertools import accumulate, cycle
from pathlib import Path

import numpy as np

import ringmill
from models.key_forms import certificate
from models.ntru_encrypt import unpack
from ringmill import age
from ringmill._key_files import from_der
from ringmill._schemes.scheme import Scheme
from ringmill.age import armor, container, header, payload, primitives, stanzas
from ringmill.age.keys import HYBRID, X25519
from ringmill.cli import sign
from ringmill.formats import checksums
from ringmill.formats.keys import bech32, der, key_der, ntru_keys, passwords, pem
from ringmill.formats.polynomial_files import polynomials
from ringmill.formats.polynomial_files.doubts import Answer
from support import fixed_bytes, pack_fields

REFUSALS = ringmill.InputError, ringmill.DecryptionError
TARGETS = {}
PASSWORD, PLAIN = b"password", fixed_bytes("plain", 100)
FILE_KEY, NONCE, Q = bytes(16), bytes(16), 12289
SIGNERS = ["ML-DSA-44", "mls-2015-401", "glp-256-8383489"]
FAMILIES = ["ML-KEM-512", "ees401ep1", "ees401ep2", "newhope512cca", "newhope512cpa", "bcns"]
FAMILIES += ["X-Wing", *SIGNERS]
FOLDER = Path()


def make_cheap_and_repeatable(folder):
    """Changes this process for good. Key derivation checks its cost, and then does not pay it."""
    global FOLDER
    pbkdf2, scrypt = hashlib.pbkdf2_hmac, hashlib.scrypt

    def cheap_pbkdf2(function, password, salt, rounds, size=None):
        assert rounds <= 10**7
        return pbkdf2(function, password, salt, 1, size)

    def cheap_scrypt(password, *, n, r, p, **rest):
        assert n * r * p <= 1 << 23
        assert 128 * r * (n + p + 2) < 1026 << 20  # the bytes that OpenSSL takes
        return scrypt(password, n=n if n < 16 else 16, r=min(r, 2), p=min(p, 2), **rest)

    def with_coins(call):
        return lambda self, *given: call(self, *given, coins=os.urandom(self.algorithm.coins_size))

    FOLDER, os.urandom = folder, random.Random(0).randbytes
    hashlib.pbkdf2_hmac, hashlib.scrypt = cheap_pbkdf2, cheap_scrypt
    ringmill.Kem.encapsulate = with_coins(ringmill.Kem.encapsulate)
    ringmill.Cipher.encrypt = with_coins(ringmill.Cipher.encrypt)
    payload.CHUNK, payload._CHUNKS_PER_BLOCK = (
        8,
        2,
    )  # so that a short input has many chunks and blocks
    warnings.simplefilter("error")
    warnings.filterwarnings("ignore", ".* is passed over")  # the notices of load_keys


def target(seeds):
    return lambda check: TARGETS.setdefault(check.__name__, (check, seeds))[0]


@contextmanager
def accepted():
    try:
        yield
    except REFUSALS as error:
        raise AssertionError("a sound input was refused") from error


def written(write):
    write(sink := io.BytesIO())
    return sink.getvalue()


def spliced(valid, edit):
    """`edit` is a distance from the end, a count of bytes to remove there, and what to insert."""
    at = len(valid) - int.from_bytes(edit[:2]) % (len(valid) + 1)
    return valid[:at] + edit[3:] + valid[at + sum(edit[2:3]) :]


# Keys


@cache
def pair(name):
    if name in (HYBRID, X25519):
        return (identity := age.Identity(name, fixed_bytes(name, 32))).public_key(), identity
    scheme = Scheme(name, "cpu")
    return scheme.keygen(seed=fixed_bytes(name, scheme.algorithm.seed_size))


def keys(*names):
    return [key for name in names for key in pair(name)]


def text_of(key):
    if isinstance(key, age.Recipient):
        return f"{key}\n".encode()
    return key.to_text().encode() if isinstance(key, age.Identity) else key.to_pem()


def comes_back(key):
    with accepted():
        again = ringmill.load_key(text_of(key))
    assert (type(again), again.algorithm) == (type(key), key.algorithm)
    assert again.to_bytes() == key.to_bytes()


def sequence(*parts):
    return der.encode(der.SEQUENCE, *parts)


def octets(*parts):
    return der.encode(der.OCTETS, *parts)


def standard_keys():
    for name in "ML-KEM-512", "ML-DSA-44":
        (public, secret), identifier = pair(name), der.identifier(key_der._OIDS[name])
        yield from (public.to_der(), secret.to_der())
        forms = secret.to_bytes(), secret.to_bytes(expanded=True)
        extras = der.encode(0xA0), der.encode(0x81, b"\0", public.to_bytes())
        oqs = octets(forms[1], public.to_bytes())
        for private in forms[0], octets(forms[1]), sequence(*map(octets, forms)), oqs:
            yield sequence(der.integer(1), identifier, octets(private), *extras)


def locked_keys():
    yield pair("ML-KEM-512").secret.to_der(PASSWORD)
    yield pair("ees401ep2").secret.to_der(PASSWORD)
    plain, salt, iv = pair("ML-DSA-44").secret.to_der(), b"salt", bytes(16)
    cost = sequence(octets(salt), *map(der.integer, (1 << 14, 8, 1)))
    aes = der.identifier(next(iter(passwords._AES_CBC)), octets(iv))
    scheme = sequence(der.identifier(passwords._SCRYPT, cost), aes)
    key, padding = passwords.scrypt(PASSWORD, salt, 1 << 14, 8, 1, 16), 16 - len(plain) % 16
    body = passwords._aes(key, iv).encryptor().update(plain + bytes([padding]) * padding)
    yield sequence(der.identifier(passwords._PBES2, scheme), octets(body))


def key_files():
    texts = [text_of(key) for key in keys(X25519, HYBRID, "ML-KEM-512", "ees401ep2")]
    yield from (*texts, texts[0] + texts[1], texts[5].decode().encode("utf-16"))
    yield from (b"> " + texts[5].replace(b"\n", b"\r\n> "), pair("ML-DSA-44").secret.to_der())
    yield b"# Alice\n" + texts[0] + b"\n#" + texts[0] + b"AGE-PLUGIN-X-1QQQQQQQQ\n" + texts[4]
    yield (issued := certificate(pair("ML-KEM-512").public.to_der()))
    yield pem.encode("CERTIFICATE", issued)
    yield pair("ML-KEM-512").secret.to_pem(PASSWORD)
    yield (locked := container.lock(texts[1], PASSWORD))
    yield pem.split(locked.decode(), ".*")[0][0].content


def ntru_blobs():
    yield from (key.to_bytes() for key in keys("ees401ep1", "ees401ep2", "ees1087ep1"))
    named = der.identifier(ntru_keys.OID, der.encode(der.OID, ntru_keys._SET_OID, bytes([34])))
    h = pair("ees401ep1").public.to_bytes()[5:]
    yield sequence(named, der.encode(der.BITS, b"\0", octets(h)))


def product_form_keys():
    """A public and a private key of ees401ep2, as libntru exports them."""
    raw, head = pair("ees401ep2").secret.to_bytes(), bytes.fromhex("01910800")
    private, indices = head + b"\7", unpack(raw[557:], 44, 9)
    for start, d in (0, 8), (16, 8), (32, 6):
        private += bytes([0, d, 0, d]) + pack_fields(indices[start : start + 2 * d], 9)
    return head + pack_fields(unpack(raw[5:557], 401, 11), 11), private


@target(lambda: [*standard_keys(), *locked_keys()])
def der_values(data):
    """DER has one encoding of each value."""
    found = der.values(data)
    assert b"".join(der.encode(*value) for value in found) == data


@target(lambda: [pem.encode("A B", PLAIN), b"Hi\r\n> " + pem.encode("C", b"abc") * 2])
def pem_blocks(data):
    blocks, _ = pem.split(data.decode("latin-1"), "[A-Z]+")
    again = b"".join(pem.encode(*block[:2]) for block in blocks).decode()
    with accepted():
        assert [each[:2] for each in pem.split(again, "[A-Z]+")[0]] == [each[:2] for each in blocks]


@target(lambda: [bech32.encode("age", PLAIN[:size])[4:].encode() for size in (0, 1, 32)])
def bech32_text(data):
    text = data.decode("latin-1")
    raw = bech32.decode("age", text, max(len(text) - 6, 0) * 5 // 8)
    assert bech32.encode("age", raw) == f"age1{text.lower()}"


@target(key_files)
def key_file(data):
    for key in ringmill.load_keys(data, PASSWORD):
        comes_back(key)
    with suppress(ringmill.InputError):
        comes_back(ringmill.load_key(data, PASSWORD))


@target(standard_keys)
def standard_key(data):
    comes_back(from_der(data))


@target(ntru_blobs)
def ntru_blob(data):
    comes_back(ringmill.load_key(data))


@target(lambda: accumulate(product_form_keys()))
def libntru_key(data):
    comes_back(ringmill.Cipher("ees401ep2", "cpu").from_libntru(data[:556], data[556:] or None))


@target(
    lambda: [
        b" ".join([name.encode(), kind, key.to_bytes()])
        for name in FAMILIES
        for kind, key in zip((b"public", b"secret"), pair(name), strict=True)
    ]
)
def own_key(data):
    """A name, a kind and a raw key get their checksum."""
    name, kind, raw = [*data.split(b" ", 2), b"", b""][:3]
    texts = der.encode(der.TEXT, name), der.encode(der.TEXT, kind)
    checksum = octets(key_der._checksum(name, kind, raw))
    comes_back(from_der(sequence(der.integer(1), *texts, octets(raw), checksum)))


@target(lambda: [pair(X25519)[0].raw, bytes(32), pair(HYBRID)[0].raw, b"+" + PLAIN[:32]])
def age_key(data):
    """Any bytes get each prefix and their checksum. A hybrid identity is slow, so it needs a +."""
    forms = [(prefix, data) for prefix in ("age", "age1pq", "AGE-SECRET-KEY-")]
    for prefix, raw in [("AGE-SECRET-KEY-PQ-", data[1:])] if data[:1] == b"+" else forms:
        with suppress(*REFUSALS):  # the zeros, for one, are a point of low order
            key = ringmill.load_key(bech32.encode(prefix, raw))
            assert key.to_bytes() == raw
            comes_back(key)
            stanzas.wrap(key.public_key() if isinstance(key, age.Identity) else key, FILE_KEY)


@target(locked_keys)
def locked_key(data):
    comes_back(from_der(data, PASSWORD))


@target(lambda: [key.to_der() for key in keys("ML-KEM-512", "ees401ep2")])
def under_a_password(data):
    """What is under a password is read as it would be without one."""
    assert from_der(passwords.encrypt(data, PASSWORD), PASSWORD) == from_der(data)


# Encrypted files

RECIPIENTS = [X25519, HYBRID, "ML-KEM-512", "ees401ep2", "newhope512cca"]


def decrypted(data):
    secrets = [pair(name)[1] for name in RECIPIENTS]
    return written(lambda sink: age.decrypt(io.BytesIO(data), sink, secrets))


def age_files():
    for name in RECIPIENTS:
        yield (data := written(partial(age.encrypt, io.BytesIO(PLAIN), public_keys=pair(name)[0])))
        yield pem.encode(armor.LABEL, data)


def stanza_lines():
    made = [stanzas.wrap(pair(name)[0], FILE_KEY) for name in RECIPIENTS]
    lists = [*([stanza] for stanza in made), [stanzas.wrap_by_password(PASSWORD, FILE_KEY)]]
    for each in *lists, [header.Stanza(["other", "kind"], bytes(48)), made[0]]:
        yield header.write(each, FILE_KEY).removeprefix(header.VERSION_LINE).rpartition(b"---")[0]


def transformed(data, key, opens):
    return written(lambda sink: payload.transform(io.BytesIO(data), sink, key, opens, None))


@target(age_files)
def age_file(data):
    assert decrypted(data) == PLAIN


@target(lambda: [pem.encode(armor.LABEL, PLAIN[:n]).partition(b"\n")[2] for n in (1, 48, 100)])
def age_armor(data):
    """Armour has one form, but for line endings and what space follows it."""
    again = pem.encode(armor.LABEL, armor.Unarmored(io.BytesIO(data)).read())
    assert again.partition(b"\n")[2].rstrip() == data.replace(b"\r\n", b"\n").rstrip()


@target(lambda: [lines + b"--- AAAA\n" for lines in stanza_lines()])
def age_header(data):
    """A header has one form."""
    again = header.write(header.Header(io.BytesIO(data).readline).stanzas, FILE_KEY)
    assert (header.VERSION_LINE + data).startswith(again.rpartition(b" ")[0])


@target(stanza_lines)
def age_stanzas(data):
    """Any stanzas get their MAC and a payload."""
    found = header.Header(io.BytesIO(data + b"--- \n").readline).stanzas
    body = transformed(PLAIN[:9], primitives.hkdf(FILE_KEY, NONCE, b"payload"), False)
    file = header.write(found, FILE_KEY) + NONCE + body
    is_locked = found[0].arguments[0] == "scrypt"
    assert (container.unlock(file, PASSWORD) if is_locked else decrypted(file)) == PLAIN[:9]


@target(lambda: [b"\0\1\0", *(b"\0\0\x08" * n + b"\0\1\x08" for n in (0, 1, 9))])
def age_payload(data):
    """Three bytes give an authentic chunk: its number's error, its final flag and its size.

    Only the chunks that the writer would make may pass.
    """
    key, plain, sealed = bytes(32), b"", b""
    for number, at in enumerate(range(0, len(data) - 2, 3)):
        error, flag, size = data[at : at + 3]
        plain += (chunk := fixed_bytes(number, size % 10))
        sealed += primitives.seal(key, chunk, ((number ^ error) << 8 | flag).to_bytes(12))
    is_sound = sealed == transformed(plain, key, False)
    with accepted() if is_sound else nullcontext():
        assert transformed(sealed, key, True) == plain
    assert is_sound


# Records

SUITES = [
    ("X-Wing", "HKDF-SHA256", "ChaCha20-Poly1305"),
    ("ML-KEM-512", "HKDF-SHA384", "AES-128-GCM"),
    ("ML-KEM-768", "HKDF-SHA512", "AES-256-GCM"),
]
RECORDS = [b"", PLAIN[:1], PLAIN]


@cache
def sealed_by(number):
    """A suite's Hpke, its secret key, and the record in each of a few sealed messages."""
    hpke = ringmill.Hpke(*SUITES[number % len(SUITES)], device="cpu")
    (public, secret), size = pair(hpke.name), hpke.algorithm.coins_size
    seal = partial(hpke.seal, public, info=b"info", aad=b"aad")
    return hpke, secret, {seal(each, coins=fixed_bytes(each, size)): each for each in RECORDS}


@target(lambda: [bytes([i, j, 0, 0, 0]) for i in range(len(SUITES)) for j in range(len(RECORDS))])
def sealed_message(data):
    """A suite, one of its messages, and an edit for `spliced`. Every failure is the same error."""
    hpke, secret, records = sealed_by(sum(data[:1]))
    message = spliced(list(records)[sum(data[1:2]) % len(records)], data[2:])
    try:
        opened = hpke.open(secret, message, info=b"info", aad=b"aad")
    except REFUSALS as error:
        opened = type(error), str(error)
    rejected = ringmill.DecryptionError, "sealed: it does not open with this key, info and aad"
    assert opened == records.get(message, rejected)


@target(lambda: [bytes([i]) + bytes(4 * len(RECORDS)) for i in range(len(SUITES))])
def sealed_batch(data):
    """A suite, and then an edit of up to four bytes for each item. None may spoil another."""
    hpke, secret, records = sealed_by(sum(data[:1]))
    edits = (data[at : at + 4].rstrip(b"\0") for at in range(1, len(data), 4))
    messages = list(map(spliced, cycle(records), edits))
    with accepted():
        opened = hpke.open_batch(secret, messages, info=b"info", aad=[b"aad"] * len(messages))
    assert list(opened) == [records.get(each) for each in messages]


def x25519_points():
    """The base point, one on the twist, one that is not reduced, and a key's."""
    yield from (u.to_bytes(32, "little") for u in (9, 2, 2**256 - 1))
    yield pair("X-Wing").public.to_bytes()[-32:]


@target(x25519_points)
def x_wing_key(data):
    """The end of a public key. What is accepted serves alike as an object and as raw bytes."""
    kem, valid = ringmill.Kem("X-Wing", "cpu"), pair("X-Wing").public.to_bytes()
    raw, coins = valid[: max(len(valid) - len(data), 0)] + data, [bytes(64)]
    from_raw = kem.encapsulate_batch([raw], coins=coins, errors="mask")
    with accepted() if from_raw.ok[0] else nullcontext():
        comes_back(key := kem.public_key(raw))
    assert from_raw.ok[0]
    assert np.array_equal(kem.encapsulate_batch(key, coins=coins).shareds, from_raw.shareds)


@target(x25519_points)
def x_wing_ciphertext(data):
    """The end of a ciphertext. Any bytes decapsulate, and only the sender's give its secret."""
    kem, (public, secret) = ringmill.Kem("X-Wing", "cpu"), pair("X-Wing")
    shared, valid = (rows.tobytes() for rows in kem.encapsulate_batch(public, coins=[bytes(64)]))
    ciphertext = valid[: max(len(valid) - len(data), 0)] + data
    with accepted() if len(ciphertext) == len(valid) else nullcontext():
        assert (kem.decapsulate(secret, ciphertext) == shared) == (ciphertext == valid)


# What the other commands read


@cache
def signature_by(name):
    (FOLDER / "message").write_bytes(PLAIN)
    (FOLDER / name).write_bytes(pair(name).public.to_pem())
    signed = PLAIN if name == "ML-DSA-44" else hashlib.sha512(PLAIN).digest()
    return ringmill.Signer(name, "cpu").sign(pair(name).secret, signed, deterministic=True)


@target(lambda: [bytes([i, 0, 0, 0]) for i in range(len(SIGNERS))])
def signature_file(data):
    """A signer, and an edit of its signature for `spliced`.

    `verify` takes only the signature that was made, but GLP's are malleable.
    """
    made = signature_by(name := SIGNERS[sum(data[:1]) % len(SIGNERS)])
    (FOLDER / "message.sig").write_bytes(edited := spliced(made, data[1:]))
    with redirect_stderr(io.StringIO()):
        status = sign.verify([str(FOLDER / "message")], str(FOLDER / name), quiet=True)
    assert status == (edited != made) or (name.startswith("glp") and status == 0)


@target(
    lambda: [
        b"# note\r\n" + checksums.line_for(name, PLAIN[:4], tag)
        for name in (b"a b", b"*\\\n\r) = 0")
        for tag in (None, "swifftx-256")
    ]
)
def checksum_list(data):
    for _, entry in checksums.entries(io.BytesIO(data)):
        if isinstance(entry, checksums.Entry):
            line = checksums.line_for(entry.name, entry.digest, entry.tag)
            tag = entry.tag and entry.tag.upper()
            expected = [(1, checksums.Entry(entry.name, entry.digest, tag))]
            assert list(checksums.entries(io.BytesIO(line))) == expected


ROWS = np.array([[1, -2, 300], [40, 5, 0]])


def saved(name, rows, hex_digits=0):
    return written(lambda sink: polynomials.write(sink, name, rows, hex_digits))


def check_polynomials(data, is_hex=False):
    """The rows agree modulo a number and its factor, so no modulus loses a digit."""
    for q, multiple in (Q, Q * (2**64 // Q)), (2**32, 2**64):
        narrow, wide = (checked_rows(data, each, is_hex) for each in (q, multiple))
        assert narrow == [[c % q for c in row] for row in wide]


def checked_rows(data, q, is_hex):
    """A ring takes the rows as they are, and each writer's file gives them back."""
    rows = polynomials.read("input", data, q, polynomials.Options(is_hex=is_hex))
    expected, n = [[int(c) % q for c in row] for row in rows], rows.shape[1]
    with accepted():
        same = ringmill.Ring(n, q, "cyclic", "cpu").multiply(rows, np.eye(1, n, dtype=int))
        for name in "a.txt", "a.csv", "a.tsv", "a.npy":
            options = polynomials.Options(
                Answer("header", False), Answer("index", False), is_hex, n
            )
            data = saved(name, same, hex_digits=4 * is_hex)
            assert polynomials.read(name, data, q, options).tolist() == expected
    return expected


@target(
    lambda: [
        *(saved(name, ROWS) for name in ("a.txt", "a.csv", "a.tsv")),
        *(
            text.encode()
            for text in (str(ROWS), f"a = np.{ROWS.astype('i2')!r}", str(ROWS % 9 / 1))
        ),
        saved("a.csv", ROWS.astype(np.uint64)),
        b'Title 1\n\n,c0,c1\r\n0,"1",2.0 # note\r\n1,3e2,4\r\n',
        '"";"V1";"V2"\n"1";1;2\n'.encode("utf-16"),
    ]
)
def polynomial_text(data):
    check_polynomials(data)


@target(
    lambda: [
        saved("a", ROWS % Q, 4),
        saved("a", ROWS.astype(np.uint64), 16),
        b"// a memory\n@0\n0_1 /* one */\nfF\n",
    ]
)
def polynomial_hex(data):
    check_polynomials(data, is_hex=True)


@target(lambda: [saved("a.npy", ROWS.T.astype(kind)) for kind in ("?", "u8", ">i2", "f2", "f8")])
def polynomial_npy(data):
    check_polynomials(data)
