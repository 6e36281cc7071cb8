"""Files that earlier versions wrote, a folder for each format version. They are never rewritten.

NAME.key and NAME.key.pub go with a signature of `message`, a ciphertext and its shared secret, or
`message` encrypted: in NAME.age, or else in message.age. The largest keys are in DER.

NAME_KDF_AEAD.hpke is `message`, sealed to the key NAME of any folder, with INFO and AAD.
NAME.pickle is the public key, pickled.
"""

import hashlib
import io
import pickle
from contextlib import suppress

import pytest

import ringmill
from commands import invoke
from ringmill._schemes.hpke import AEADS, KDFS
from ringmill.age import container
from ringmill.age.keys import HYBRID, X25519
from ringmill.formats.keys import passphrases
from support import ROOT, fixed_bytes, of_kind

RELEASED = ROOT / "tests/released"
SECRETS = sorted(RELEASED.glob("*/*.key"))
SEALED = sorted(RELEASED.glob("*/*.hpke"))
V1, V2 = RELEASED / "v1", RELEASED / "v2"
INFO, AAD = b"released", b"row 1"
# New files go into a new folder, with a new entry here.
DIGESTS = {
    "v1": "2f1c77f506b46c152856c57f4d6fdeb5f56cbb1080364a380db2d5513c516b2f",
    "v2": "50157dfc755bddb07eb6d3c5c7bbb1af5d0f85d8a1f9152d589e615208f0f73c",
}


def output(*arguments):
    result = invoke(arguments)
    assert result.exit_code == 0, result.stderr
    return result.stdout


def decrypted(path, secret):
    ringmill.age.decrypt(io.BytesIO(path.read_bytes()), sink := io.BytesIO(), secret)
    return sink.getvalue()


@pytest.mark.parametrize("path", SECRETS, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_released_key_opens_or_verifies_its_file(path):
    """Those named "locked" have the password "released"."""
    secret, message = ringmill.load_key(path.read_bytes(), "released"), path.with_name("message")
    public, signature, ciphertext, own = map(
        path.with_suffix, (".key.pub", ".sig", ".ciphertext", ".age")
    )
    assert secret.algorithm == path.stem.removeprefix("locked-").removeprefix("expanded-")
    if ciphertext.exists():  # a single-use secret key need not determine its public key
        kem = ringmill.Kem(secret.algorithm, "cpu")
        shared = kem.decapsulate(secret, ciphertext.read_bytes())
        assert shared == path.with_suffix(".shared").read_bytes()
        shared, sent = kem.encapsulate(ringmill.load_key(public.read_bytes()))
        assert kem.decapsulate(secret, sent, allow_reuse=True) == shared
        if kem.algorithm.single_use:
            return
    assert ringmill.load_key(public.read_bytes()) == secret.public_key()
    if signature.exists():
        assert output("verify", "-k", public, message, "-s", signature).endswith(": OK\n")
    else:
        sealed = own if own.exists() else path.with_name("message.age")
        assert decrypted(sealed, secret) == message.read_bytes()


def test_released_files_in_armour_in_chunks_and_under_a_passphrase_open():
    secret, message = ringmill.load_key((V1 / "X25519.key").read_bytes()), V1 / "message"
    assert decrypted(V1 / "armoured.age", secret) == message.read_bytes()
    assert decrypted(V1 / "two-chunks.age", secret) == fixed_bytes("two chunks", 65537)
    locked, (passphrase,) = V1 / "passphrase.age", passphrases.read_candidates(f"{V1}/passphrase")
    assert container.unlock(locked.read_bytes(), passphrase) == message.read_bytes()


@pytest.mark.parametrize("path", SEALED, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_released_record_opens(path):
    name, kdf, aead = path.stem.split("_")
    secret = ringmill.load_key(next(key for key in SECRETS if key.stem == name).read_bytes())
    hpke, sealed = ringmill.Hpke(name, kdf, aead, "cpu"), path.read_bytes()
    message = path.with_name("message").read_bytes()
    assert hpke.open(secret, sealed, info=INFO, aad=AAD) == message
    assert list(hpke.open_batch(secret, [sealed], info=INFO, aad=AAD)) == [message]


@pytest.mark.parametrize("name", [HYBRID, f"locked-{HYBRID}"])
def test_a_released_age_key_serves_records(name):
    public = ringmill.load_key((V1 / f"{name}.key.pub").read_bytes())
    secret = ringmill.load_key((V1 / f"{name}.key").read_bytes(), "released")
    hpke, records = ringmill.Hpke(device="cpu"), [b"one", b"", b"three"]
    assert list(hpke.open_batch(secret, hpke.seal_batch(public, records))) == records


def test_a_released_pickle_of_a_public_key_loads():
    public = pickle.loads((V2 / "X-Wing.pickle").read_bytes())
    assert public == ringmill.load_key((V2 / "X-Wing.key.pub").read_bytes())


def test_a_released_checksum_list_checks(monkeypatch):
    monkeypatch.chdir(V1)
    assert output("hash", "--check", "sums") == "message: OK\n" * 8


def test_every_algorithm_has_a_released_file():
    every = ringmill.algorithms()
    keyed = {HYBRID, X25519, *(a.name for a in every if a.kind != "hash")}
    assert keyed - {path.stem for path in SECRETS} == set()
    sums = "".join(path.read_text() for path in RELEASED.glob("*/sums"))
    assert [a.name for a in every if a.state_size and f"{a.name.upper()} (" not in sums] == []


def test_every_kem_kdf_and_aead_of_hpke_has_a_released_record():
    kems = set()
    for algorithm in of_kind("kem"):
        with suppress(ringmill.InputError):  # HPKE does not take this KEM
            kems.add(ringmill.Hpke(algorithm.name, device="cpu").name)
    covered = {name for path in SEALED for name in path.stem.split("_")}
    assert covered == {*kems, HYBRID, *KDFS, *AEADS}


def test_no_released_file_has_changed():
    def digest(folder):
        files = [(path.name, path.read_bytes().hex()) for path in sorted(folder.iterdir())]
        return hashlib.sha256("\n".join(map(" ".join, files)).encode()).hexdigest()

    assert {folder.name: digest(folder) for folder in RELEASED.iterdir()} == DIGESTS
