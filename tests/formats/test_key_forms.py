"""Keys in the forms of other programs, certificates among them, and keys whose parts disagree."""

import pytest

import ringmill
from models.key_forms import certificate, octets, private_key_info, public_key_info, sequence
from ringmill import load_key, load_keys
from ringmill._schemes.scheme import Scheme
from ringmill.formats.keys import der, pem
from support import fixed_bytes, of_kind, peer, refused, run

NIST = "2.16.840.1.101.3.4"
OIDS = [
    ("ML-KEM-512", f"{NIST}.4.1"),
    ("ML-KEM-768", f"{NIST}.4.2"),
    ("ML-KEM-1024", f"{NIST}.4.3"),
    ("ML-DSA-44", f"{NIST}.3.17"),
    ("ML-DSA-65", f"{NIST}.3.18"),
    ("ML-DSA-87", f"{NIST}.3.19"),
    ("ML-DSA-44", f"{NIST}.3.32"),  # HashML-DSA
    ("ML-DSA-65", f"{NIST}.3.33"),
    ("ML-DSA-87", f"{NIST}.3.34"),
]
ED25519 = public_key_info("1.3.101.112", bytes(32))


def pair(name, label=0):
    scheme = Scheme(name, "cpu")
    return scheme.keygen(seed=fixed_bytes(label, scheme.algorithm.seed_size))


def forms(seed, expanded, public):
    """What the privateKey field may hold. The first six have OpenSSL's names."""
    return {
        "seed-only": der.encode(0x80, seed),
        "priv-only": octets(expanded),
        "seed-priv": sequence(octets(seed), octets(expanded)),
        "oqskeypair": octets(expanded, public),
        "bare-seed": seed,
        "bare-priv": expanded,
        "Bouncy Castle's seed": octets(seed),
        "bare pair": expanded + public,
    }


def parts(keys):
    return keys.secret.to_bytes(), keys.secret.to_bytes(expanded=True), keys.public.to_bytes()


def flipped(data, at):
    return data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]


def certified(key_info, *names):
    return pem.encode("CERTIFICATE", certificate(key_info, *names))


@pytest.mark.parametrize(("name", "oid"), OIDS)
def test_every_form_gives_the_key_unless_the_public_key_after_it_is_another(name, oid):
    (public, secret), other = (keys := pair(name)), pair(name, 1).public
    assert load_key(public_key_info(oid, public.to_bytes())) == public
    for private in forms(*parts(keys)).values():
        assert load_key(private_key_info(oid, private)) == secret
        assert load_key(private_key_info(oid, private, public.to_bytes())) == secret
        with refused("secret and public halves disagree"):
            load_key(private_key_info(oid, private, other.to_bytes()))


@pytest.mark.parametrize(("name", "oid"), OIDS)
def test_parts_of_two_keys_in_one_field_are_refused(name, oid):
    (seed, expanded, _), (_, other_expanded, other_public) = parts(pair(name)), parts(pair(name, 1))
    for private, message in [
        (sequence(octets(seed), octets(other_expanded)), "seed and its expanded form disagree"),
        (octets(expanded, other_public), "secret and public halves disagree"),
        (expanded + other_public, "secret and public halves disagree"),
        (der.encode(0x80, expanded), "its size is not that of"),
    ]:
        with refused(message):
            load_key(private_key_info(oid, private))


@pytest.mark.parametrize(("name", "oid"), OIDS[:6])
@pytest.mark.parametrize("form", ["priv-only", "oqskeypair", "bare-priv", "bare pair"])
def test_an_expanded_key_with_a_changed_bit_is_refused(name, oid, form):
    seed, expanded, public = parts(pair(name))
    for at in range(0, len(expanded) - 32, 97):  # z and K, at 32, only seed randomness
        with pytest.raises(ringmill.InputError):
            load_key(private_key_info(oid, forms(seed, flipped(expanded, at), public)[form]))


@pytest.mark.parametrize("name", [a.name for a in of_kind("cipher")])
def test_an_ntru_blob_with_a_changed_bit_is_refused(name):
    raw = pair(name).secret.to_bytes()
    for at in range(len(raw) - 2, 5, -23):
        with pytest.raises(ringmill.InputError):
            load_key(flipped(raw, at))


@pytest.mark.parametrize("name", ["ees401ep1", "ees401ep2", "ees1171ep1"])
def test_an_ntru_key_that_would_decrypt_only_some_messages_is_refused(name):
    """A small multiple of 3 that is added to a coefficient of h only raises the failure rate."""
    raw, size = pair(name).secret.to_bytes(), len(pair(name).public.to_bytes())
    first, rest = divmod(int.from_bytes(raw[5:7]), 32)  # the header has five bytes
    changed = [((first + error) % 2048 * 32 + rest).to_bytes(2) for error in (-9, 3, 6, 12, 24, 48)]
    for h in [*(each + raw[7:size] for each in changed), bytes(size - 5)]:
        with refused("secret and public halves disagree"):
            load_key(raw[:5] + h + raw[size:])


@pytest.mark.parametrize("name", ["newhope512cca", "newhope1024cca", "ees401ep1"])
def test_a_key_that_was_damaged_before_it_got_its_checksum_is_refused(name):
    damaged = Scheme(name, "cpu").secret_key(flipped(pair(name).secret.to_bytes(), 9))
    with refused("secret and public halves disagree"):
        load_key(damaged.to_pem())


@pytest.mark.parametrize("name", [a.name for a in of_kind("kem") if a.single_use])
def test_loading_does_not_spend_a_one_use_key(name):
    kem, (public, secret) = ringmill.Kem(name, "cpu"), pair(name)
    shared, ciphertext = kem.encapsulate(public)
    assert kem.decapsulate(load_key(secret.to_pem()), ciphertext) == shared


@pytest.mark.parametrize(("name", "oid"), [OIDS[1], OIDS[4]])
def test_openssl_writes_these_forms(name, oid, tmp_path):
    openssl, keys = peer("openssl", "genpkey", "-algorithm", name), pair(name)
    (path := tmp_path / "key").write_bytes(keys.secret.to_pem())
    for form, private in list(forms(*parts(keys)).items())[:6]:
        choice = f"{name[:6].lower()}.output_formats={form}"
        written = run(openssl, "pkey", "-in", path, "-provparam", choice).stdout
        assert written.encode() == pem.encode("PRIVATE KEY", private_key_info(oid, private))
        assert load_key(written) == keys.secret


@pytest.mark.parametrize(
    ("data", "what"),
    [
        (private_key_info("1.3.6.1.4.1.2.267.12.6.5", b"key"), "the draft of ML-DSA"),
        (public_key_info("1.3.6.1.4.1.22554.5.6.2", b"key"), "Kyber or of the draft of ML-KEM"),
        (public_key_info("1.3.9999.7.7", b"key"), "oqs-provider's hybrid keys"),
        (public_key_info(f"{NIST}.3.20", b"key"), "an SLH-DSA key"),
        (public_key_info("2.999.1234567", b"key"), "the algorithm 2.999.1234567,"),
        (sequence(*map(der.integer, range(9))), "an RSA or DSA key"),
        (sequence(der.integer(1), octets(bytes(32))), "an elliptic-curve key"),
        (sequence(der.integer(3), sequence(), sequence()), "a PKCS#12 file"),
        (pem.encode("OPENSSH PRIVATE KEY", fixed_bytes(0, 99)), "'OPENSSH PRIVATE KEY'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_sound_key_that_is_of_no_use_is_named_and_not_called_damaged(data, what):
    with refused(what) as caught:
        load_key(data)
    assert "damaged" not in str(caught.value)


@pytest.mark.parametrize(("name", "oid"), OIDS)
def test_a_certificate_gives_its_key_though_it_is_expired_and_unsigned(name, oid):
    public = pair(name).public
    info = public_key_info(oid, public.to_bytes())
    assert load_key(certified(info)) == load_key(certificate(info)) == public


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("serial", [b"\0", b"\x96"])
def test_a_certificate_gives_its_key_though_its_serial_number_is_not_positive(serial):
    public = pair("ML-DSA-44").public
    assert load_key(certificate(public.to_der(), serial=serial)) == public


def test_a_chain_gives_the_key_at_its_end_and_no_authoritys():
    public, secret = pair("ML-DSA-44")
    leaf = certified(public.to_der(), "leaf", "middle")
    middle = certified(pair("ML-DSA-44", 1).public.to_der(), "middle", "root")
    root = certified(ED25519, "root", "root")
    assert load_keys(leaf + middle + root) == load_keys(root + middle + leaf) == [public]
    assert load_key(secret.to_pem() + leaf + middle + root) == secret
    assert load_key(secret.to_pem() + root) == secret
    assert load_key(public.to_pem() + leaf) == public
    with refused("it holds 2 keys"):
        load_key(secret.to_pem() + middle)


def test_no_certificate_in_a_list_of_recipients_is_left_out():
    a, b, c = (pair("ML-KEM-512", i).public for i in range(3))
    namesakes = certified(b.to_der(), "b", "c") + certified(c.to_der(), "c", "b")
    assert load_keys(a.to_pem() + namesakes) == [a, b, c]
    with refused("line 21: it is an Ed25519 key"):
        load_keys(a.to_pem() + certified(ED25519))
    with refused("line 21: the key is damaged: it is cut short"):
        load_keys(a.to_pem() + pem.encode("CERTIFICATE", certificate(b.to_der())[:-1]))


def test_openssls_certificates_give_their_key_and_its_requests_are_named(tmp_path):
    openssl, (public, secret) = (
        peer("openssl", "genpkey", "-algorithm", "ML-DSA-65"),
        pair("ML-DSA-65"),
    )
    key, made, changed = (tmp_path / name for name in ("key", "made", "changed"))
    key.write_bytes(secret.to_pem())
    request = openssl, "req", "-config", "/dev/null", "-new", "-key", key, "-subj", "/CN=a"
    run(*request, "-x509", "-out", made)
    for way in [], ["-text"], ["-outform", "DER"], ["-addtrust", "emailProtection"]:
        run(openssl, "x509", "-in", made, "-out", changed, *way)
        assert load_key(changed.read_bytes()) == public
    for form, message in ("PEM", "'CERTIFICATE REQUEST'"), ("DER", "a certificate request"):
        run(*request, "-outform", form, "-out", made)
        with refused(message):
            load_key(made.read_bytes())
