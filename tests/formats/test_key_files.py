"""Keys as PEM, DER and age's text, ours and other programs'."""

import base64
import json
import re
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ringmill
from fuzz.targets import product_form_keys
from ringmill import load_key
from ringmill._schemes.scheme import Scheme
from ringmill.age import Identity
from ringmill.bench.libntru import Libntru
from ringmill.formats.keys import passwords, pem
from support import VECTORS, of_kind, peer, refused, run

KEYED = [a.name for a in ringmill.algorithms() if a.kind != "hash"]
# The sets whose keys have a standard DER form. X-Wing's keys are written in ringmill's own.
STANDARD = [a.name for a in ringmill.algorithms() if a.family in ("ML-KEM", "ML-DSA")]
needs_vectors = pytest.mark.skipif(
    not (VECTORS / "ml-kem").is_dir(), reason=f"no vectors in {VECTORS}"
)


def pair(name):
    return Scheme(name, "cpu").keygen()


@pytest.fixture
def cheap(monkeypatch):
    monkeypatch.setattr(passwords, "ITERATIONS", 1000)


@pytest.mark.parametrize("name", KEYED)
def test_every_key_comes_back_from_each_form(name, cheap):
    public, secret = pair(name)
    for key in public, secret:
        assert load_key(key.to_pem()) == load_key(key.to_der()) == key
        assert (name in STANDARD) != (name.encode() in key.to_pem().splitlines()[0])
    assert load_key(secret.to_pem("pass phrase"), b"pass phrase") == secret
    assert load_key(secret.to_der(b"\xff"), b"\xff") == secret


MANGLES = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "indented": lambda text: textwrap.indent(text, "\t  ").encode(),
    "quoted": lambda text: textwrap.indent(text, "> ").encode(),
    "one line": lambda text: text.replace("\n", " ").encode(),
    "wrapped": lambda text: re.sub("([A-Za-z0-9+/]{37})", "\\1\n", text).encode(),
    "folded": lambda text: "\n".join(textwrap.wrap(text, 24, break_on_hyphens=False)).encode(),
    "signed mail": lambda text: (
        f"0\u20ac -----BEGIN PUBLIC KEY----- or age1pq starts it\n"
        f"-----BEGIN PGP SIGNED MESSAGE-----\n{text}"
        "-----BEGIN PGP SIGNATURE-----\nVersion: 1\n\n=abc\n-----END PGP SIGNATURE-----\n"
    ).encode(),
    "in a letter": lambda text: f"0 Gr\u00fc\u00dfe, my key:\n\n{text}\nBye ----- A".encode(
        "latin-1"
    ),
}


@pytest.mark.parametrize("mangle", MANGLES.values(), ids=MANGLES)
def test_a_key_survives_what_people_do_to_it(mangle):
    identity = Identity.generate()
    for key in *pair("ML-DSA-44"), pair("ees401ep1").secret:
        assert load_key(mangle(key.to_pem().decode())) == key
    assert load_key(mangle(f"{identity.public_key()}\n")) == identity.public_key()
    assert load_key(mangle(identity.to_text().partition("\n")[2])).to_bytes() == identity.to_bytes()


def test_der_with_only_white_space_after_it_is_that_key():
    kem = ringmill.Kem("ML-KEM-512", "cpu")
    for key in *pair("ees401ep1"), *kem.keygen(seed=b"\n" * 64):  # the last one ends in newlines
        for space in b"", b"\n", b" \t\r\n" * 9:
            assert load_key(key.to_der() + space) == key


def test_a_file_may_hold_several_keys():
    (public, secret), other = pair("ML-KEM-512"), pair("ML-KEM-512").public
    assert load_key(public.to_pem() + secret.to_pem()) == secret
    assert ringmill.load_keys(other.to_pem() + secret.to_pem()) == [other, secret]
    with refused("it holds 2 keys"):
        load_key(other.to_pem() + secret.to_pem())


def test_a_password_that_is_missing_wrong_or_costly_is_named(cheap, monkeypatch):
    secret = pair("ML-DSA-44").secret
    for password, message in (None, "needs its password"), ("other", "the password is wrong"):
        with pytest.raises(ringmill.PasswordError, match=message):
            load_key(secret.to_pem("right"), password)
    with refused("password: it is empty"):
        secret.to_pem("")
    monkeypatch.setattr(passwords, "MAX_ITERATIONS", 999)
    with refused("iteration count"):
        load_key(secret.to_pem("right"), "right")


def test_a_password_opens_its_key_however_its_accents_are_composed(cheap):
    secret, composed, decomposed = pair("ML-DSA-44").secret, "caf\xe9", "cafe\u0301"
    assert load_key(secret.to_pem(composed), decomposed) == secret
    assert load_key(secret.to_pem(decomposed), composed.encode()) == secret
    with pytest.raises(ringmill.PasswordError):
        load_key(secret.to_pem(composed), "cafe")


def test_another_block_beside_a_key_is_passed_over_whatever_its_base64_spells():
    public, unlucky = pair("ML-KEM-512").public, base64.b64decode("AAA/ge1" + "Xy" * 28 + "z")
    assert load_key(public.to_pem() + pem.encode("X509 CRL", unlucky)) == public
    with pytest.warns(UserWarning, match="line 21: the block is passed over"):
        assert load_key(public.to_pem() + pem.encode("CERTIFICATE", unlucky)) == public


def test_what_is_no_usable_key_is_named():
    own, text = pair("glp-256-8383489").public.to_der(), pair("ML-KEM-512").public.to_pem()
    recipient = str(Identity.generate().public_key())
    ed25519 = bytes.fromhex("302a300506032b6570032100") + bytes(32)
    for data, message in [
        (b"", "it is empty"),
        (b"hello", "it holds no key"),
        (bytes(33 << 20), "at most 33554432 bytes"),
        (text[:-40], "BEGIN or END line is missing"),
        (text[:100] + b"!" + text[100:], "not base64"),
        (text[:28] + text[93:], "damaged"),
        (own[:100] + bytes([own[100] ^ 1]) + own[101:], "checksum is wrong"),
        (own[:6] + b"\2" + own[7:], "version 2; it needs a newer ringmill"),
        (own + b"\0", "DER beside another key or other data"),
        (own[:3] + bytes([own[3] - 1]) + own[4:], "damaged"),
        (ed25519, "an Ed25519 key"),
        (pem.encode("CERTIFICATE", own), "cannot be read as an X.509 certificate"),
        (pem.encode("X509 CRL", own), "a PEM block of 'X509 CRL'"),
        (b"ssh-ed25519 AAAA", "an SSH key"),
        (recipient[:-1], "cut short"),
        (recipient[:50] + ("q" if recipient[50] != "q" else "p") + recipient[51:], "is wrong"),
    ]:
        with refused(message):
            load_key(data)


SEEDS = [key.to_der() for key in (*pair("ML-DSA-44"), pair("ees401ep1").secret)]


@given(st.sampled_from(SEEDS), st.integers(0, 40), st.binary(max_size=3), st.integers(0, 3))
def test_a_damaged_structure_loads_or_raises_an_input_error(data, at, insert, removed):
    try:
        key = load_key(data[:at] + insert + data[at + removed :])
    except ringmill.InputError:
        return
    assert load_key(key.to_der()) == key


@needs_vectors
@pytest.mark.parametrize("name", STANDARD)
def test_the_ietfs_examples(name):
    def read(ending):
        return (VECTORS / name[:6].lower() / "pem" / f"{name}{ending}").read_bytes()

    scheme = Scheme(name, "cpu")
    public, secret = scheme.keygen(seed=bytes(range(scheme.algorithm.seed_size)))
    assert [public.to_pem(), secret.to_pem()] == [read(".pub"), read("-seed.priv")]
    assert load_key(read("-both.priv")).to_pem() == secret.to_pem()
    assert load_key(read("-expanded.priv")) == secret
    assert load_key(read("-expanded.priv")).to_pem() == read("-expanded.priv")


@pytest.mark.parametrize("name", STANDARD[1:])
def test_keys_go_both_ways_with_pyca(name, cheap):
    pytest.importorskip("cryptography", minversion="48")  # 47's wheels lack ML-KEM and ML-DSA
    forms = pytest.importorskip("cryptography.hazmat.primitives.serialization")
    public, secret = pair(name)
    theirs = forms.load_pem_private_key(secret.to_pem(b"ours"), b"ours")
    assert theirs.private_bytes_raw() == secret.to_bytes()
    assert forms.load_der_public_key(public.to_der()) == theirs.public_key()
    protection = forms.BestAvailableEncryption(b"theirs")
    written = theirs.private_bytes(forms.Encoding.PEM, forms.PrivateFormat.PKCS8, protection)
    assert load_key(written, "theirs") == secret


@pytest.mark.parametrize("name", STANDARD)
def test_keys_go_both_ways_with_openssl(name, tmp_path, cheap):
    openssl, path = peer("openssl", "genpkey", "-algorithm", name), tmp_path / "key"
    public, secret = pair(name)
    path.write_bytes(secret.to_pem("ours"))
    assert (
        load_key(run(openssl, "pkey", "-in", path, "-passin", "pass:ours", "-pubout").stdout)
        == public
    )

    run(openssl, "genpkey", "-algorithm", name, "-out", path)
    secret = load_key(path.read_bytes())
    assert load_key(run(openssl, "pkey", "-in", path, "-text").stdout) == secret
    for way in ["-scrypt"], ["-v2", "aes-128-cbc", "-v2prf", "hmacWithSHA1"], ["-v2", "aes192"]:
        locked = run(openssl, "pkcs8", "-topk8", "-in", path, "-passout", "pass:x", *way).stdout
        assert load_key(locked, "x") == secret


@needs_vectors
@pytest.mark.parametrize("name", [a.name for a in of_kind("cipher")])
def test_the_ntru_references_blobs_and_der(name):
    keys = json.loads((VECTORS / "ntru-encrypt" / f"{name}.json").read_text())["keys"]
    for key in keys:
        public, secret = (load_key(bytes.fromhex(key[part])) for part in ("public", "private"))
        assert (public.algorithm, secret.public_key()) == (name, public)
        assert not key.get("spki") or load_key(bytes.fromhex(key["spki"])) == public


@pytest.mark.parametrize("name", ["ees401ep1", "ees1087ep2", "ees1171ep1", "ees401ep2"])
def test_libntrus_keys_convert(name):
    """Debian's build has no product form, so those keys are written here from our own."""
    cipher = ringmill.Cipher(name, "cpu")
    public, private = product_form_keys() if name == "ees401ep2" else libntru_keys(name)
    secret = cipher.from_libntru(public, private)
    assert cipher.decrypt(secret, cipher.encrypt(cipher.from_libntru(public), b"hi")) == b"hi"
    with refused("does not belong to this public key"):
        cipher.from_libntru(public[:9] + bytes([public[9] ^ 1]) + public[10:], private)
    with refused("private: it is cut short"):
        cipher.from_libntru(public, private[:-1])
    with refused("not a libntru key with N = 743"):
        ringmill.Cipher("ees743ep1", "cpu").from_libntru(public)


def libntru_keys(name):
    if (library := Libntru.installed()) is None:
        pytest.skip("needs libntru")
    return library.exported_keys(name)
