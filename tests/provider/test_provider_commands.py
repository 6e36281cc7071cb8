"""The manual's openssl.cnf switches the `openssl` command over, and its files stay the same."""

import shutil
from pathlib import Path

import pytest

import ringmill
from libcrypto import altered
from programs import STOCK
from support import fixed_bytes, run


@pytest.fixture(autouse=True)
def _in_own_folder(switched, tmp_path, monkeypatch):
    """`switched` comes first, since RINGMILL_BUILD may be a relative path."""
    monkeypatch.chdir(tmp_path)
    Path("message").write_bytes(fixed_bytes("message", 5000))


def test_the_provider_is_listed_with_its_version_and_adds_no_tls_name(openssl, switched):
    listed = openssl("list", "-providers", env=switched).stdout
    assert f"name: ringmill\n    version: {ringmill.__version__}\n    status: active" in listed
    for option in ("-tls-groups", "-tls-signature-algorithms"):
        names = [openssl("list", option, env=env).stdout.strip() for env in (switched, STOCK)]
        assert set(names[0].split(":")) == set(names[1].split(":"))


def test_the_module_links_no_openssl_and_exports_only_its_entry_point(module):
    assert "libcrypto" not in run("readelf", "-d", module).stdout
    exported = run("nm", "-D", "--defined-only", "--format=just-symbols", module).stdout
    assert exported.split() == ["OSSL_provider_init"]


def test_an_openssl_before_3_5_is_told_what_it_needs(module):
    program = shutil.which("openssl", path="/usr/bin")
    if not program or not run(program, "version").stdout.startswith("OpenSSL 3.0."):
        pytest.skip("needs OpenSSL 3.0 in /usr/bin")
    done = run(program, "list", "-providers", "-provider", module, status=1)
    assert "ringmill needs OpenSSL 3.5 or later, and this is 3.0." in done.stderr


@pytest.mark.parametrize(("name", "seed_size"), [("ML-DSA-65", 32), ("ML-KEM-768", 64)])
def test_genpkey_writes_the_default_providers_files(openssl, switched, name, seed_size):
    seed = fixed_bytes(name, seed_size).hex()
    family = name[:6].lower()
    for options in (
        ["-text"],
        ["-provparam", f"{family}.output_formats=seed-only"],
        ["-provparam", f"{family}.output_formats=priv-only"],
        ["-provparam", f"{family}.retain_seed=no"],
    ):
        command = "genpkey", "-algorithm", name, "-pkeyopt", f"hexseed:{seed}", *options
        written = openssl(*command, "-outpubkey", "ours.pub", env=switched).stdout
        assert written == openssl(*command, "-outpubkey", "stock.pub").stdout
        assert Path("ours.pub").read_text() == Path("stock.pub").read_text()
        assert switched.take_calls() == {"keygen": 1}


@pytest.mark.parametrize("form", ["seed-priv", "seed-only", "priv-only"])
def test_pkeyutl_signs_and_verifies_both_ways_with_an_existing_key(openssl, switched, form):
    formats = "-provparam", f"ml-dsa.output_formats={form}"
    openssl("genpkey", "-algorithm", "ML-DSA-65", *formats, "-out", "key", "-outpubkey", "pub")
    common = "pkeyutl", "-in", "message", "-pkeyopt", "context-string:tests"
    verify = *common, "-verify", "-pubin", "-inkey", "pub", "-sigfile", "signature"
    for signer, verifier in ((switched, STOCK), (STOCK, switched)):
        openssl(*common, "-sign", "-inkey", "key", "-out", "signature", env=signer)
        openssl(*verify, env=verifier)
    calls = switched.take_calls()
    assert (calls["sign_framed"], calls["verify_framed"]) == (1, 1)
    Path("signature").write_bytes(altered(Path("signature").read_bytes(), 9))
    assert "Verification Failure" in openssl(*verify, env=switched, status=1).stdout


def test_pkeyutl_encapsulates_and_decapsulates_both_ways(openssl, switched):
    openssl("genpkey", "-algorithm", "ML-KEM-768", "-out", "key", "-outpubkey", "pub")
    for sender, receiver, call in (
        (switched, STOCK, "encapsulate"),
        (STOCK, switched, "decapsulate"),
    ):
        send = "-encap", "-pubin", "-inkey", "pub", "-out", "sent", "-secret", "first"
        openssl("pkeyutl", *send, env=sender)
        openssl(
            "pkeyutl", "-decap", "-inkey", "key", "-in", "sent", "-secret", "second", env=receiver
        )
        assert Path("first").read_bytes() == Path("second").read_bytes()
        assert switched.take_calls()[call] == 1


def test_req_and_verify_work_both_ways(openssl, switched):
    Path("leaf.cnf").write_text("basicConstraints = CA:false\n")
    for maker, checker in ((switched, STOCK), (STOCK, switched)):
        new = "req", "-noenc", "-newkey"
        root = "-x509", "-subj", "/CN=root", "-keyout", "root.key", "-out", "root.crt"
        openssl(*new, "ML-DSA-87", *root, "-addext", "basicConstraints=CA:true", env=maker)
        leaf = "-subj", "/CN=leaf", "-keyout", "leaf.key", "-out", "leaf.csr"
        openssl(*new, "ML-DSA-44", *leaf, env=maker)
        issuer = "-CA", "root.crt", "-CAkey", "root.key", "-extfile", "leaf.cnf"
        openssl("x509", "-req", "-in", "leaf.csr", *issuer, "-out", "leaf.crt", env=maker)
        assert switched.take_calls()["sign_framed"] == (3 if maker is switched else 0)
        openssl("req", "-verify", "-noout", "-in", "leaf.csr", env=checker)
        assert ("verify_framed" in switched.take_calls()) == (checker is switched)
        done = openssl("verify", "-check_ss_sig", "-CAfile", "root.crt", "leaf.crt", env=checker)
        assert done.stdout == "leaf.crt: OK\n"
        assert switched.take_calls()["verify_framed"] == (2 if checker is switched else 0)


def test_cms_signs_and_verifies_both_ways(openssl, switched):
    certificate, key = openssl.identity("ML-DSA-65")
    sign = "-sign", "-binary", "-nodetach", "-md", "sha512", "-signer", certificate, "-inkey", key
    verify = "-verify", "-binary", "-CAfile", certificate
    for signer, verifier in ((switched, STOCK), (STOCK, switched)):
        openssl("cms", *sign, "-in", "message", "-out", "signed", env=signer)
        openssl("cms", *verify, "-in", "signed", "-out", "opened", env=verifier)
        assert Path("opened").read_bytes() == Path("message").read_bytes()
    calls = switched.take_calls()
    assert (calls["sign_framed"], calls["verify_framed"]) == (1, 1)


def test_a_property_query_takes_one_command_back_to_the_default_provider(openssl, switched):
    command = "pkeyutl", "-sign", "-inkey", openssl.identity("ML-DSA-65")[1], "-in", "message"
    openssl(*command, "-out", "signature", "-propquery", "provider=default", env=switched)
    assert switched.take_calls() == {}
