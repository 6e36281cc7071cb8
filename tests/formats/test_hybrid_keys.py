"""age's hybrid keys are X-Wing keys, and each form serves where the other does."""

import copy
import io
import pickle

import numpy as np
import pytest

import ringmill
from ringmill import age, load_key
from ringmill.age import header, primitives
from support import as_list, fixed_bytes, fixed_rows, peer, refused, run

KEM, HPKE = ringmill.Kem("X-Wing", "cpu"), ringmill.Hpke(device="cpu")
SEEDS = [fixed_bytes(("hybrid", i), 32) for i in range(3)]
IDENTITIES = [age.Identity("mlkem768x25519", seed) for seed in SEEDS]
RECIPIENTS = [identity.public_key() for identity in IDENTITIES]
PUBLICS, SECRETS = map(list, zip(*(KEM.keygen(seed=seed) for seed in SEEDS), strict=True))
RECORDS, COINS = [b"one", b"", b"three"], fixed_rows("coins", 3, 64)
CLASSIC_RECIPIENT = age.Recipient("X25519", fixed_bytes("point", 32))
CLASSIC_IDENTITY = age.Identity("X25519", SEEDS[0])

PRIME = 2**255 - 19
ORDER_8 = [
    325606250916557431795983626356110631294008115727848805560023387167927233504,
    39382357235489614581723060781553021112529911719440698176882885853963445705823,
]
LOW_ORDER = [
    (u + top).to_bytes(32, "little")
    for u in (0, 1, PRIME - 1, PRIME, PRIME + 1, *ORDER_8)
    for top in (0, 2**255)
]


def test_an_identity_and_an_x_wing_pair_of_one_seed_are_the_same_keys():
    for identity, public, secret in zip(IDENTITIES, PUBLICS, SECRETS, strict=True):
        assert (KEM.public_key(identity.public_key()), KEM.secret_key(identity)) == (public, secret)
        assert age.Recipient.from_key(public) == identity.public_key()
        assert age.Identity.from_key(secret).to_text() == identity.to_text()


# age's keys as arguments of Kem and Hpke


def test_single_calls_take_age_keys():
    coins = COINS[0].tobytes()
    shared, ciphertext = KEM.encapsulate(RECIPIENTS[0], coins=coins)
    assert (shared, ciphertext) == KEM.encapsulate(PUBLICS[0], coins=coins)
    assert KEM.decapsulate(IDENTITIES[0], ciphertext) == shared
    sealed = HPKE.seal(RECIPIENTS[0], b"record", coins=coins)
    assert sealed == HPKE.seal(PUBLICS[0], b"record", coins=coins)
    assert HPKE.open(IDENTITIES[0], sealed) == b"record"


def series(keys):
    return pytest.importorskip("pandas").Series(keys)


# From age's keys, the X-Wing keys and the function that makes a table: a call's keys and key_index.
FORMS = {
    "one key": lambda keys, *_: (keys[1], None),
    "list": lambda keys, *_: (keys, None),
    "one key repeated": lambda keys, *_: ([keys[1]] * 3, None),
    "tuple": lambda keys, *_: (tuple(keys), None),
    "array": lambda keys, *_: (np.array(keys, object), None),
    "Series": lambda keys, *_: (series(keys), None),
    "with key objects": lambda keys, plain, _: ([plain[0], *keys[1:]], None),
    "with raw keys": lambda keys, *_: ([*keys[:2], keys[2].to_bytes()], None),
    "indexed list": lambda keys, *_: (keys, [2, 0, 2]),
    "table": lambda keys, _, table: (table(keys), [2, 0, 2]),
    "table with raw keys": lambda keys, _, table: (table([*keys[:2], keys[2].to_bytes()]), [1] * 3),
}


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_a_batch_with_age_keys_equals_one_with_x_wing_keys(form, device):
    kem, hpke = ringmill.Kem("X-Wing", device), ringmill.Hpke(device=device)
    plain, index = form(PUBLICS, PUBLICS, KEM.public_keys)
    recipients, _ = form(RECIPIENTS, PUBLICS, kem.public_keys)
    identities, _ = form(IDENTITIES, SECRETS, kem.secret_keys)

    expected = KEM.encapsulate_batch(plain, key_index=index, coins=COINS)
    made = kem.encapsulate_batch(recipients, key_index=index, coins=COINS)
    assert list(map(as_list, made)) == list(map(as_list, expected))
    shareds = kem.decapsulate_batch(identities, made.ciphertexts, key_index=index)
    assert as_list(shareds) == as_list(expected.shareds)

    sealed = hpke.seal_batch(recipients, RECORDS, key_index=index, coins=COINS)
    assert list(sealed) == list(HPKE.seal_batch(plain, RECORDS, key_index=index, coins=COINS))
    assert list(hpke.open_batch(identities, sealed, key_index=index)) == RECORDS


def test_age_keys_keep_their_native_keys_between_calls():
    for reader, keys in (HPKE._public_reader, RECIPIENTS), (HPKE._secret_reader, IDENTITIES):
        handle, (table, _) = reader.one(keys[0]), reader.batch(keys, None)
        assert reader.one(keys[0]) is reader.batch(keys[0], None)[0] is handle
        assert table is not None  # raw keys would have none
        assert reader.batch(keys[::-1], None)[0] is table


def test_closing_a_key_or_a_table_made_from_an_identity_leaves_the_identity_usable():
    KEM.secret_key(IDENTITIES[0]).close()
    KEM.secret_keys(IDENTITIES).close()
    assert HPKE.open(IDENTITIES[0], HPKE.seal(PUBLICS[0], b"still")) == b"still"


def test_a_used_recipient_compares_hashes_and_pickles_as_an_unused_one():
    used, unused = (age.Recipient("mlkem768x25519", RECIPIENTS[0].raw) for _ in range(2))
    HPKE.seal(used, b"")
    assert (used, hash(used), pickle.dumps(used)) == (unused, hash(unused), pickle.dumps(unused))
    assert pickle.loads(pickle.dumps(used)) == copy.deepcopy(used) == used


@pytest.mark.parametrize(
    ("key", "message"),
    [
        (CLASSIC_RECIPIENT, "got a key for X25519, expected one for X-Wing"),
        (IDENTITIES[0], "got a secret key, expected a public key"),
    ],
)
def test_an_age_key_that_is_no_x_wing_public_key_is_named(key, message):
    for name, call in [
        ("public_key", lambda: HPKE.seal(key, b"")),
        ("public_key", lambda: HPKE.seal_batch(key, RECORDS)),
        ("public_key", lambda: KEM.encapsulate_batch(key, 2, errors="mask")),
        ("public_key", lambda: KEM.public_key(key)),
        ("public_keys[1]", lambda: HPKE.seal_batch([RECIPIENTS[0], key], RECORDS[:2])),
        ("public_keys[1]", lambda: KEM.public_keys([RECIPIENTS[0], key])),
    ]:
        with refused(f"{name}: {message}"):
            call()


@pytest.mark.parametrize(
    ("key", "message"),
    [
        (CLASSIC_IDENTITY, "got a key for X25519, expected one for X-Wing"),
        (RECIPIENTS[0], "got a public key, expected a secret key"),
    ],
)
def test_an_age_key_that_is_no_x_wing_secret_key_is_named_or_fails_its_own_item(key, message):
    sealed = HPKE.seal_batch(PUBLICS[0], RECORDS)
    for name, call in [
        ("secret_key", lambda: HPKE.open(key, sealed[0])),
        ("secret_key", lambda: HPKE.open_batch(key, sealed)),
        ("secret_key", lambda: KEM.secret_key(key)),
        ("secret_keys[1]", lambda: KEM.secret_keys([IDENTITIES[0], key])),
    ]:
        with refused(f"{name}: {message}"):
            call()
    assert list(HPKE.open_batch([key, None, IDENTITIES[0]], sealed)) == [None, None, RECORDS[2]]


def test_a_malformed_recipient_in_a_list_fails_its_own_item():
    keys = [RECIPIENTS[0], age.Recipient("mlkem768x25519", b"\xff" * 1216)]
    assert KEM.encapsulate_batch(keys, errors="mask").ok.tolist() == [True, False]
    with refused("public_keys[1]"):
        HPKE.seal_batch(keys, RECORDS[:2])


def test_other_algorithms_refuse_a_hybrid_key():
    for name, call in [
        ("ML-KEM-768", lambda: ringmill.Hpke("ML-KEM-768").seal(RECIPIENTS[0], b"")),
        ("ML-KEM-768", lambda: ringmill.Kem("ML-KEM-768").encapsulate_batch(RECIPIENTS)),
        ("ML-DSA-44", lambda: ringmill.Signer("ML-DSA-44").sign(IDENTITIES[0], b"")),
        ("ees401ep1", lambda: ringmill.Cipher("ees401ep1").encrypt_batch(RECIPIENTS, RECORDS)),
    ]:
        with refused(f"got a key for X-Wing, expected one for {name}"):
            call()


def test_one_age_key_is_no_table():
    with refused("key_index: it needs a key table, but public_keys is one key"):
        HPKE.seal_batch(RECIPIENTS[0], RECORDS, key_index=[0, 0, 0])


# The methods of age's keys


def test_the_methods_of_a_hybrid_key_are_x_wings():
    shared, ciphertext = RECIPIENTS[0].encapsulate()
    assert IDENTITIES[0].decapsulate(ciphertext) == shared
    assert KEM.decapsulate(SECRETS[0], ciphertext) == shared


@pytest.mark.parametrize("point", LOW_ORDER, ids=range(len(LOW_ORDER)))
def test_a_point_of_low_order_is_refused_in_a_ciphertext_and_in_a_recipient(point):
    assert IDENTITIES[0].decapsulate(RECIPIENTS[0].encapsulate()[1][:-32] + point) is None
    recipient = age.Recipient("mlkem768x25519", RECIPIENTS[0].raw[:-32] + point)
    for call in recipient.encapsulate, lambda: load_key(str(recipient)):
        with refused("X25519 point has a low order"):
            call()


def test_the_points_of_low_order_are_those_that_pyca_refuses():
    pytest.importorskip("cryptography")
    near = [bytes([point[0] ^ 2]) + point[1:] for point in LOW_ORDER]
    points = [*LOW_ORDER, *near, *as_list(fixed_rows("points", 20, 32))]
    refusals = [primitives.x25519(SEEDS[0], point) is None for point in points]
    assert list(map(primitives.has_low_order, points)) == refusals


def test_only_an_x_wing_key_of_the_right_kind_becomes_an_age_key():
    other, closed = ringmill.Kem("ML-KEM-768", "cpu").keygen(), KEM.secret_key(SEEDS[0])
    closed.close()
    for convert, key, message in [
        (age.Recipient.from_key, other.public, "got a key for ML-KEM-768, expected one for X-Wing"),
        (age.Identity.from_key, other.secret, "got a key for ML-KEM-768, expected one for X-Wing"),
        (age.Recipient.from_key, SECRETS[0], "expected a PublicKey for X-Wing"),
        (age.Identity.from_key, PUBLICS[0], "expected a SecretKey for X-Wing"),
        (age.Identity.from_key, closed, "it has been closed"),
    ]:
        with refused(message):
            convert(key)
    with refused("algorithm: expected 'mlkem768x25519' or 'X25519'"):
        age.Identity("x25519", SEEDS[0])


# X-Wing keys in files


def encrypted(keys):
    pytest.importorskip("cryptography")
    age.encrypt(io.BytesIO(b"a file"), sink := io.BytesIO(), keys)
    return sink.getvalue()


def decrypted(data, keys):
    age.decrypt(io.BytesIO(data), sink := io.BytesIO(), keys)
    return sink.getvalue()


@pytest.mark.parametrize("public", [PUBLICS[0], RECIPIENTS[0]], ids=["PublicKey", "Recipient"])
def test_either_form_of_a_key_writes_ages_stanza_which_either_form_opens(public):
    source = io.BytesIO((data := encrypted(public)).removeprefix(header.VERSION_LINE))
    assert [s.arguments[0] for s in header.Header(source.readline).stanzas] == ["mlkem768x25519"]
    assert decrypted(data, SECRETS[0]) == decrypted(data, IDENTITIES[0]) == b"a file"
    with pytest.raises(ringmill.DecryptionError, match="not encrypted to this key"):
        decrypted(data, [SECRETS[1], IDENTITIES[1]])


def test_an_x_wing_key_is_not_mixed_with_an_x25519_recipient():
    with refused("would undo"):
        encrypted([PUBLICS[0], CLASSIC_RECIPIENT])


def test_files_go_both_ways_with_age_under_an_x_wing_key(tmp_path):
    peer("age-keygen", "-pq")
    real_age, key, plain, ours, theirs = peer("age", "--version"), *map(tmp_path.joinpath, "kpot")
    key.write_text(age.Identity.from_key(SECRETS[0]).to_text())
    ours.write_bytes(encrypted(PUBLICS[0]))
    run(real_age, "-d", "-i", key, "-o", plain, ours)
    run(real_age, "-r", age.Recipient.from_key(PUBLICS[0]), "-o", theirs, plain)
    assert plain.read_bytes() == decrypted(theirs.read_bytes(), SECRETS[0]) == b"a file"


def test_a_key_beside_its_public_half_in_the_other_form_is_one_key():
    assert load_key(SECRETS[0].to_pem() + f"{RECIPIENTS[0]}\n".encode()) == SECRETS[0]
    assert load_key(PUBLICS[0].to_pem() + IDENTITIES[0].to_text().encode()).to_bytes() == SEEDS[0]
    with refused("it holds 2 keys"):
        load_key(SECRETS[0].to_pem() + f"{RECIPIENTS[1]}\n".encode())
