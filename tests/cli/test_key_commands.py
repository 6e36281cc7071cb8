"""pubkey, passphrase files, and what commands say about key files."""

from pathlib import Path

import pytest

import ringmill
from commands import invoke
from models.key_forms import certificate
from ringmill.age import Identity, container, stanzas
from ringmill.formats.keys import bech32, passwords, pem
from support import refused

pytest.importorskip("cryptography")


@pytest.fixture(autouse=True)
def cheap_and_apart(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(passwords, "ITERATIONS", 1000)
    monkeypatch.setattr(stanzas, "_SCRYPT_LOG_N", 10)


def cli(line):
    result = invoke(line)
    assert result.exit_code == 0, result.stderr
    return result


@pytest.mark.parametrize("name", ["", "ML-KEM-768", "ML-DSA-44", "ees401ep1", "glp-256-8383489"])
def test_pubkey_writes_what_keygen_did(name):
    cli(f"keygen {name} -o key")
    public = Path("key.pub").read_text()
    assert cli("pubkey key").stdout == public
    Path("key.pub").unlink()
    cli("pubkey key -o key.pub")
    assert Path("key.pub").read_text() == public


def test_pubkey_gives_the_key_of_a_certificate_or_a_public_key_once():
    public, secret = ringmill.Kem("ML-KEM-512", "cpu").keygen()
    block = pem.encode("CERTIFICATE", issued := certificate(public.to_der()))
    for data in issued, block, public.to_der(), secret.to_pem() + block + public.to_pem():
        Path("key").write_bytes(data)
        assert cli("pubkey key").stdout_bytes == public.to_pem()


@pytest.mark.parametrize("name", ["X-Wing", "xwing", "MLKEM768-X25519", "mlkem768x25519"])
def test_keygen_writes_an_age_key_for_x_wing_which_serves_files_and_records(name):
    said = cli(f"keygen {name} -o key").stderr
    assert said == "mlkem768x25519: keep key secret, and share key.pub\n"
    secret, public = (ringmill.load_key(Path(path).read_bytes()) for path in ("key", "key.pub"))
    assert (Path("key").read_text(), Path("key.pub").read_text()) == (
        secret.to_text(),
        f"{public}\n",
    )
    hpke = ringmill.Hpke(device="cpu")
    assert hpke.open(secret, hpke.seal(public, b"record")) == b"record"
    Path("data").write_text("file")
    cli("encrypt -k key.pub data -o sealed")
    assert cli("decrypt -k key sealed").stdout == "file"


def test_the_commands_treat_an_x_wing_key_in_pem_as_the_age_key():
    public, secret = ringmill.Kem("X-Wing", "cpu").keygen(seed=bytes(32))
    line = f"{Identity('mlkem768x25519', bytes(32)).public_key()}\n".encode()
    Path("key").write_bytes(secret.to_pem() + line)
    Path("key.pub").write_bytes(public.to_pem())
    assert cli("pubkey key").stdout_bytes == cli("pubkey key.pub").stdout_bytes == line
    Path("data").write_text("file")
    assert cli("encrypt -k key.pub data -o sealed").stderr == ""
    assert Path("sealed").read_bytes().startswith(b"age-encryption.org/v1\n-> mlkem768x25519 ")
    assert cli("decrypt -k key sealed").stdout == "file"
    with refused("key.pub: it is a public key"):
        cli("decrypt -k key.pub sealed")


def test_pubkey_gives_a_line_for_each_identity():
    identities = [Identity("X25519", bytes([i]) * 32) for i in (1, 2)]
    Path("keys").write_text("".join(each.to_text() for each in identities))
    assert cli("pubkey keys").stdout.split() == [str(each.public_key()) for each in identities]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("pubkey once", "once: "),
        ("pubkey key -o once", "once: it exists"),
        ("pubkey key -o key --force", "would be lost"),
        ("pubkey AGE-SECRET-KEY-1QQQ", "got a secret key itself"),
    ],
)
def test_a_mistake_with_pubkey_is_named_and_changes_nothing(line, message):
    cli("keygen -o key")
    cli("keygen newhope512cpa -o once")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    with refused(message):
        cli(line)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_command_says_once_that_it_passes_over_a_plugins_identity():
    identity, plugin = Identity("X25519", bytes(32)), bech32.encode("AGE-PLUGIN-SE-", bytes(9))
    Path("key").write_bytes(container.lock(f"{plugin}\n{identity.to_text()}".encode(), "words"))
    Path("words").write_text("words")
    said = cli("pubkey key --passphrase-file words")
    assert (said.stdout, said.stderr) == (
        f"{identity.public_key()}\n",
        "ringmill: key: the identity for age-plugin-se is passed over, "
        "since ringmill runs no plugins\n",
    )


@pytest.mark.parametrize("name", ["", "ML-DSA-44"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32"])
@pytest.mark.parametrize("ending", ["", "\r\n", "\n \n"])
def test_a_new_key_opens_with_its_file_and_with_the_typed_passphrase(name, encoding, ending):
    typed = "a 上海\tsecret "  # in UTF-16, 上 has the byte of LF
    Path("words").write_bytes((typed + ending).encode(encoding))
    cli(f"keygen {name} -o key --passphrase-file words")
    public = ringmill.load_key(cli("pubkey key --passphrase-file words").stdout)
    assert ringmill.load_key(Path("key").read_bytes(), typed).public_key() == public


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\x9c\r" + bytes(range(128, 158)), "it is binary"),
        (b"text\0more", "it is binary"),
        ("naïve".encode("latin-1"), "it is binary, or text that is neither UTF-8 nor UTF-16"),
        ("odd".encode("utf-16") + b"\n", "it is not text"),
        (b"# for the release key\nwords\n", "it has more than one line"),
        (b"\nwords", "it has more than one line"),
        (b"", "it is empty"),
        (" \r\n".encode("utf-16"), "it is empty"),
        (b"a" * 65537, "it is longer than 65536 bytes"),
    ],
    ids=range(9),
)
def test_no_new_key_is_locked_with_a_part_of_its_passphrase_file(content, cause):
    Path("words").write_bytes(content)
    with refused(f"words: {cause}"):
        cli("keygen -o key --passphrase-file words")
    assert [path.name for path in Path().iterdir()] == ["words"]


@pytest.mark.parametrize(
    ("content", "taken"),
    [
        ("words\r\n".encode("utf-16"), "words".encode("utf-16")),
        ("上海".encode("utf-16"), b"\xff\xfe"),
        (b"\xff\xfeodd", b"\xff\xfeodd"),
        (b"\x9c\0\x85\x0c\r\xff", b"\x9c\0\x85\x0c"),
        (b"\xef\xbb\xbfna\xefve\nmore", b"na\xefve"),
        (b"a" * 70000, b"a" * 65536),
    ],
    ids=range(6),
)
def test_a_key_that_release_0_1_locked_with_any_file_opens_with_it(content, taken):
    identity, pair = Identity("X25519", bytes(32)), ringmill.Kem("ML-KEM-512", "cpu").keygen()
    Path("words").write_bytes(content)
    for locked, public in [
        (container.lock(identity.to_text().encode(), taken), identity.public_key()),
        (pair.secret.to_pem(taken), pair.public),
    ]:
        Path("key").write_bytes(locked)
        assert ringmill.load_key(cli("pubkey key --passphrase-file words").stdout) == public
