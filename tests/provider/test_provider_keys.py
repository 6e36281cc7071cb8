"""Our provider's keys are those of the default provider, and move to and from it."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from libcrypto import PUBLIC, ROOM, OpensslError, altered, sized
from support import fixed_bytes

SEEDED = [f"ML-DSA-{n}" for n in (44, 65, 87)] + [f"ML-KEM-{n}" for n in (512, 768, 1024)]
HYBRID = "X25519MLKEM768"
KINDS = ["ML-DSA-65", "ML-KEM-768", HYBRID]


@pytest.mark.parametrize("name", SEEDED)
def test_a_seed_gives_the_default_providers_key(ours, stock, name):
    seed = fixed_bytes(name, 32 if "DSA" in name else 64)
    expected = stock.export(stock.generate(name, seed=seed))
    assert set(expected) == {"seed", "priv", "pub"}
    for key in (ours.generate(name, seed=seed), ours.load(name, seed=seed)):
        assert ours.export(key) == expected
        assert ours.export(key, PUBLIC) == {"pub": expected["pub"]}


@pytest.mark.parametrize("name", [*SEEDED, HYBRID])
def test_each_form_of_a_key_has_the_default_providers_parameters(ours, stock, name):
    whole = stock.export(stock.generate(name))
    for form in (whole, {"priv": whole["priv"]}, {"pub": whole["pub"]}):
        key, expected = ours.load(name, **form), stock.load(name, **form)
        assert ours.export(key) == stock.export(expected)
        assert ours.attributes(key).items() >= stock.attributes(expected).items()
        assert ours.verdict("EVP_PKEY_public_check", ours.using(key))
        assert ours.verdict("EVP_PKEY_pairwise_check", ours.using(key)) == ("priv" in form)


@pytest.mark.parametrize("name", KINDS)
def test_a_key_equals_its_copies_in_either_provider_and_no_other_key(ours, stock, name):
    key = ours.generate(name)
    whole = ours.export(key)
    copy = ours.new("EVP_PKEY_free", "EVP_PKEY_dup", key)
    assert ours.export(copy) == whole
    for same in (copy, ours.load(name, PUBLIC, **whole), stock.load(name, **whole)):
        assert ours.verdict("EVP_PKEY_eq", key, same)
        assert ours.verdict("EVP_PKEY_eq", same, key)
    assert not ours.verdict("EVP_PKEY_eq", key, ours.generate(name))


@pytest.mark.parametrize("name", KINDS)
def test_importing_the_public_part_leaves_the_secret_out(ours, name):
    whole = ours.export(ours.generate(name))
    assert ours.export(ours.load(name, PUBLIC, **whole)) == {"pub": whole["pub"]}


@pytest.mark.parametrize("name", KINDS)
def test_a_malformed_key_gets_the_default_providers_error(ours, stock, name):
    whole, other = (stock.export(stock.generate(name)) for _ in range(2))
    public, secret = whole["pub"], whole["priv"]
    forms = [
        ({}, "missing key"),
        ({"pub": public[:-1]}, "invalid key length"),
        ({"pub": public + b"0"}, "invalid key length"),
        ({"priv": secret[:32]}, "invalid key length"),
        ({"priv": altered(secret, len(secret) - 80)}, "invalid key"),  # in t0, or in H(ek)
    ]
    if "KEM" in name:
        forms.append(({"pub": b"\xff" * len(public)}, "invalid key"))
    if name != HYBRID:
        forms += [
            ({"seed": whole["seed"][1:]}, "invalid seed length"),
            ({"seed": whole["seed"], "priv": other["priv"]}, "does not match the seed"),
            ({"priv": secret, "pub": other["pub"]}, "does not match the private key"),
            ({"priv": other["priv"][:384] + secret[384:]}, "invalid key"),
        ]
    for form, error in forms:
        with pytest.raises(OpensslError, match=error) as got:
            ours.load(name, **form)
        with pytest.raises(OpensslError) as usual:
            stock.load(name, **form)
        assert got.value.reason == usual.value.reason


@pytest.mark.parametrize("name", KINDS)
def test_an_empty_encoding_counts_as_absent(ours, name):
    whole = ours.export(ours.generate(name))
    public, secret = whole["pub"], whole["priv"]
    assert ours.export(ours.load(name, seed=b"", priv=b"", pub=public)) == {"pub": public}
    assert ours.export(ours.load(name, priv=secret, pub=b"")) == {"priv": secret, "pub": public}


def test_a_parameter_of_the_wrong_type_is_named(ours):
    with pytest.raises(OpensslError, match="pub: expected an octet string"):
        ours.load("ML-DSA-44", pub=1)


@pytest.mark.parametrize("name", ["ML-KEM-768", HYBRID])
def test_a_share_is_checked_and_fills_only_an_empty_key(ours, name):
    share = ours.export(ours.generate(name))["pub"]
    for wrong in (b"0", share[:-1], share + b"0", b"\xff" * len(share)):
        with pytest.raises(OpensslError, match="invalid key:"):
            ours.load_share(name, wrong)
    key = ours.load_share(name, share)
    assert ours.export(key) == {"pub": share}
    with pytest.raises(OpensslError, match="cannot change"):
        ours.call("EVP_PKEY_set1_encoded_public_key", key, *sized(share))


# Uses a new key, and sends its secrets to the parent without keeping a copy. It then waits twice.
HOLDER = """
import ctypes, os, sys
from libcrypto import Library, Output, ROOM

path, configuration, name = sys.argv[1:]
ours = Library(path, "ringmill", configuration)
key = ours.generate(name)
if "DSA" in name:
    ours.sign(key, b"message")
else:
    ours.decapsulate(key, ours.encapsulate(key)[0])
secret, seed_size = Output(), ctypes.c_size_t(64)
ours.call("EVP_PKEY_get_raw_private_key", key, *secret.arguments)
if "X25519" not in name:
    end = ctypes.byref(secret.data, ROOM - 64)
    ours.call("EVP_PKEY_get_octet_string_param", key, b"seed", end, seed_size, None)
os.write(1, secret.data)
ctypes.memset(secret.data, 0, ROOM)
os.read(0, 1)
ours.free_all_but(1)
os.write(1, b"!")
os.read(0, 1)
"""


def found_in_memory(process, pieces):
    regions = re.findall(r"(?m)^(\w+)-(\w+) rw", Path(f"/proc/{process}/maps").read_text())
    found = set()
    with Path(f"/proc/{process}/mem").open("rb", buffering=0) as memory:
        for start, end in ((int(a, 16), int(b, 16)) for a, b in regions):
            data = os.pread(memory.fileno(), end - start, start)
            found |= {piece for piece in pieces if piece in data}
    return found


@pytest.mark.skipif("LD_PRELOAD" in os.environ, reason="a sanitizer maps too much memory to search")
@pytest.mark.parametrize(
    ("name", "offsets"),
    [("ML-DSA-65", [32, 200, -64]), ("ML-KEM-768", [100, 2368, -64]), (HYBRID, [100, 2368, 2416])],
    ids=KINDS,
)
def test_a_freed_key_is_wiped(openssl, configuration, name, offsets):
    """The offsets are of K, s1 and the seed; of s, z and d; and of s, z and the X25519 key."""
    command = sys.executable, "-c", HOLDER, openssl.libcrypto(), configuration, name
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    env = os.environ | {"PYTHONPATH": str(Path(__file__).parent)}
    with subprocess.Popen(command, env=env, **pipes) as holder:
        secret = holder.stdout.read(ROOM)
        pieces = {secret[at : at + 16] for at in offsets}
        assert found_in_memory(holder.pid, pieces) == pieces
        os.write(holder.stdin.fileno(), b"!")
        assert holder.stdout.read(1) == b"!"
        assert found_in_memory(holder.pid, pieces) == set()
