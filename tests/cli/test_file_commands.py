"""keygen, encrypt, decrypt, sign and verify."""

import hashlib
import os
import pty
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import ringmill
from ringmill.cli import COMMANDS, main
from ringmill.formats.keys import passwords
from support import OWN_PEAK_MEMORY, fixed_bytes, peer, run, run_python

RINGMILL = [sys.executable, "-m", "ringmill"]
DATA = fixed_bytes("data", 3 << 20)


@pytest.fixture
def cli(tmp_path, monkeypatch, capfd):
    """Runs a command in this process, in a folder with `data` and the keys `key` and `signer`."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(signal, "signal", lambda *_: None)

    def call(line, *more, status=0):
        monkeypatch.setattr(sys, "argv", ["ringmill", *line.split(), *more])
        with pytest.raises(SystemExit) as ended:
            main()
        said = capfd.readouterr()
        assert ended.value.code == status, said.err
        return said

    Path("data").write_bytes(DATA)
    call("keygen -o key")
    call("keygen --sign -o signer")
    return call


def listing():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


def test_keygen_has_defaults_and_hides_the_secret(cli):
    keys = [ringmill.load_key(Path(name).read_bytes()) for name in ("key", "signer")]
    assert [key.algorithm for key in keys] == ["mlkem768x25519", "ML-DSA-65"]
    assert keys[0].public_key() == ringmill.load_key(Path("key.pub").read_bytes())
    Path("key").chmod(0o644)
    cli("keygen -o key --force")
    assert {Path(name).stat().st_mode & 0o777 for name in ("key", "signer")} == {0o600}


@pytest.mark.parametrize("name", ["", "ml_kem_1024", "ees1171ep1", "newhope512cca"])
def test_a_file_comes_back_for_each_recipient(cli, name):
    said = cli(f"keygen {name} -o other").err
    assert ("legacy scheme" in said) == (name[:1] in ("e", "n"))
    cli("encrypt -k key.pub -k other.pub data -o sealed")
    for key in "key", "other":
        cli(f"decrypt -k {key} sealed -o {key}.out")
        assert Path(f"{key}.out").read_bytes() == DATA


def test_a_replacement_is_never_more_open_than_the_file_that_it_replaces(cli, monkeypatch):
    change_mode, before = os.fchmod, []

    def watched(descriptor, mode):
        before.append(os.fstat(descriptor).st_mode & 0o777)
        change_mode(descriptor, mode)

    monkeypatch.setattr(os, "fchmod", watched)
    Path("out").touch()
    Path("out").chmod(0o640)
    cli("encrypt -k key.pub data -o out --force")
    assert (before, Path("out").stat().st_mode & 0o777) == ([0o600], 0o640)


def test_a_failed_decryption_leaves_nothing_and_replaces_nothing(cli):
    cli("keygen -o other")
    cli("encrypt -k key.pub data -o sealed")
    whole = Path("sealed").read_bytes()
    Path("cut").write_bytes(whole[:-1])
    Path("changed").write_bytes(whole[:-99] + bytes([whole[-99] ^ 1]) + whole[-98:])
    before = listing()
    for key, source, message in [
        ("other", "sealed", "not encrypted to this key"),
        ("key", "cut", "cut short or changed"),
        ("key", "changed", "cut short or changed"),
        ("key", "data", "not an age file"),
    ]:
        for output in "out", "data --force":
            assert message in cli(f"decrypt -k {key} {source} -o {output}", status=1).err
    assert listing() == before


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("keygen -o key", "key: it exists; use --force"),
        ("keygen -o lone", "lone.pub: it exists"),
        ("keygen swifftx-256 -o new", "is a hash, and has no keys"),
        ("keygen ML-KEM-768 --sign -o new", "has no signing keys"),
        ("keygen Kyber768 -o new", "standardised as ML-KEM"),
        ("keygen -o absent/new", "No such file"),
        ("keygen -o .", "expected the name of a file"),
        ("encrypt -k key.pub data -o data.sig", "it exists"),
        ("encrypt -k key.pub data -o key.pub --force", "is an input, and would be lost"),
        ("encrypt -k key.pub data -o absent/../key --force", "would be lost"),
        ("keygen -o lone.pub --passphrase-file lone.pub --force", "would be lost"),
        ("decrypt -k key --passphrase-file - -o new", "standard input cannot be read twice"),
        ("decrypt -k #AGE-SECRET-KEY-PQ-1QQQ data", "got a secret key itself"),
        ("encrypt -k key data -o new", "key: it is a secret key"),
        ("encrypt -k signer.pub data -o new", "it is a signing key (ML-DSA-65)"),
        ("encrypt -k data data -o new", "data: it is no key file"),
        ("encrypt -k absent data -o new", "absent: No such file"),
        ("encrypt -k key.pub . -o new", "Is a directory"),
        ("encrypt -k key.pub data -o /dev/full", "No space left"),
        ("encrypt -k - -o new", "standard input cannot be read twice"),
        ("decrypt -k key.pub data -o new", "key.pub: it is a public key"),
        ("sign -k signer.pub key", "it is a public key; signing needs"),
        ("sign -k key key.pub", "it is an encryption key (mlkem768x25519)"),
        ("sign -k signer key data", "data.sig: it exists"),
        ("sign -k signer data -o signer --force", "would be lost"),
        ("sign -k signer key data -o new", "-o is for one file"),
        ("sign -k signer -", "name its signature with -o"),
        ("sign -k signer /dev/stdin", "name its signature with -o"),
        ("sign -k signer -k key data", "-k / --key takes one value, and was given 2 times"),
        ("verify -k key.pub --key=signer.pub data", "--key takes one value"),
        ("encrypt -k key.pub data -oone -o two", "--output takes one value"),
        ("keygen -o one -fo two", "--output takes one value"),
        ("multiply -q 17 -q 19 --ring cyclic data data", "--modulus takes one value"),
        ("hash --salt 00 --salt 00 data", "--salt takes one value"),
        ("bench --batch 1 --batch 2", "--batch takes one value"),
        ("sign -k signer absent", "absent: No such file"),
        ("verify -k signer data", "it is a secret key; verifying needs"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(cli, line, message):
    for name in "lone.pub", "data.sig":
        Path(name).write_text("precious")
    before = listing()
    assert message in cli(line, status=2).err
    assert listing() == before


@pytest.mark.parametrize("name", ["ML-DSA-44", "glp-512-8383489", "mls-2014-401"])
def test_a_signature_is_bare_and_the_library_verifies_it(cli, name):
    assert ("research scheme" in cli(f"keygen {name} -o own").err) == (name != "ML-DSA-44")
    cli("sign -k own data")
    assert cli("verify -k own.pub data").out == "data: OK\n"
    signed = DATA if name == "ML-DSA-44" else hashlib.sha512(DATA).digest()
    public = ringmill.load_key(Path("own.pub").read_bytes())
    ringmill.Signer(name).verify(public, Path("data.sig").read_bytes(), signed)
    assert "the size for ML-DSA-65" in cli("verify -k signer.pub data", status=1).err


def test_signatures_go_both_ways_with_openssl(cli):
    tool = peer("openssl", "genpkey", "-algorithm", "ML-DSA-65"), "pkeyutl", "-in", "data"
    context = "-pkeyopt", "context-string:files"
    cli("sign -k signer data --context files")
    run(*tool, *context, "-verify", "-pubin", "-inkey", "signer.pub", "-sigfile", "data.sig")
    run(*tool, "-sign", "-inkey", "signer", "-out", "theirs")
    assert cli("verify -k signer.pub data -s theirs").out == "data: OK\n"
    assert "FAILED" in cli("verify -k signer.pub data", status=1).err


def test_verify_names_each_bad_file_among_thousands_as_plain_text(cli):
    names = [f"{i}" for i in range(4200)] + ["[bold]\x1b[2J\n", os.fsdecode(b"\xff")]
    for name in names:
        Path(name).write_bytes(os.fsencode(name))
    cli("sign -k signer", *names)
    for name in "7", names[-2]:
        Path(name).write_text("changed")
    Path("4100").unlink()
    Path("9.sig").unlink()
    said = cli("verify -k signer.pub", *names, status=1)
    assert (said.out.count(": OK\n"), said.out.endswith("\\xff: OK\n")) == (4198, True)
    assert [line.split(": ")[1] for line in said.err.splitlines()] == [
        "9.sig",
        "7",
        "4100",
        "[bold]\\x1b[2J\\n",
        "4 of 4202 files did not verify",
    ]


@pytest.mark.parametrize("kind", ["", "ML-KEM-768"])
def test_a_key_may_have_a_passphrase(cli, monkeypatch, kind):
    monkeypatch.setattr(passwords, "ITERATIONS", 1000)
    monkeypatch.setattr(ringmill.age.stanzas, "_SCRYPT_LOG_N", 10)
    Path("words").write_bytes(b"two words\r\n")
    cli(f"keygen {kind} -o locked --passphrase-file words")
    cli("encrypt -k locked.pub words -o sealed")
    assert cli("decrypt -k locked sealed --passphrase-file words").out == "two words\r\n"
    assert (
        "password is wrong" in cli("decrypt -k locked sealed --passphrase-file key", status=2).err
    )
    assert ringmill.load_key(Path("locked").read_bytes(), "two words").public_key()
    done = subprocess.run(
        [*RINGMILL, "decrypt", "-k", "locked", "sealed"],
        capture_output=True,
        text=True,
        start_new_session=True,
    )
    assert (done.returncode, "use --passphrase-file" in done.stderr) == (2, True)


@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's count of resident memory")
@pytest.mark.heavy
def test_a_long_pipe_takes_little_memory(cli):
    program = " ".join(RINGMILL)
    line = (
        f"head -c 300M /dev/zero | {program} encrypt -k key.pub | {program} decrypt -k key | "
        f"{program} sign -k signer - -o zeros.sig && "
        f"head -c 300M /dev/zero | {program} verify -k signer.pub - -s zeros.sig"
    )
    code = f"""
import resource, subprocess
subprocess.run(["bash", "-o", "pipefail", "-c", {line!r}], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
    assert int(run_python(code, *OWN_PEAK_MEMORY).split()[-1]) < 100 << 10


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_no_partial_file_and_a_terminal_shows_progress(cli, number):
    before, (terminal, its_end) = listing(), pty.openpty()
    # A shell's background job inherits an ignored SIGINT.
    code = "import signal as s; s.signal(s.SIGINT, s.default_int_handler); import ringmill.__main__"
    line = [sys.executable, "-c", code, "encrypt", "-k", "key.pub", "-o", "out"]
    environment = {**os.environ, "TERM": "xterm"}
    with subprocess.Popen(line, stdin=subprocess.PIPE, stderr=its_end, env=environment) as child:
        for _ in range(2):
            child.stdin.write(DATA)
            child.stdin.flush()
            time.sleep(0.3)
        assert child.poll() is None
        child.send_signal(number)
        assert child.wait(30) == (-number if number == signal.SIGKILL else 128 + number)
    shown = os.read(terminal, 1 << 16)
    os.close(terminal), os.close(its_end)
    assert (b"Encrypting" in shown, b"Traceback" in shown) == (True, False)
    assert listing() == before


def test_closed_streams_and_pipes_spoil_nothing(cli):
    cli("keygen ees401ep1 -o legacy")
    program = " ".join(RINGMILL)
    run("sh", "-c", f"{program} encrypt -k legacy.pub data -o sealed >&-")
    run("sh", "-c", f"{program} decrypt -k legacy sealed 2>&- | cmp - data")
    assert (
        "is closed" in run("sh", "-c", f"{program} decrypt -k legacy sealed >&-", status=2).stderr
    )
    assert "is closed" in run("sh", "-c", f"{program} hash data >&-", status=2).stderr
    run("sh", "-c", f"{program} hash data | {program} hash --check --status >&-")
    run(
        "bash", "-o", "pipefail", "-c", f"{program} decrypt -k legacy sealed | head -c0", status=141
    )


@pytest.mark.parametrize("line", ["info", "info --json", "list", "--version", "hash --help"])
def test_a_command_that_prints_to_a_closed_output_fails(line):
    said = run("sh", "-c", f"{' '.join(RINGMILL)} {line} >&-", status=2).stderr
    assert said == "ringmill: standard output is closed\n"


def test_signatures_that_a_wildcard_lists_are_passed_over(cli):
    cli("sign -k signer data")
    assert cli("verify -k signer.pub data data.sig").out == "data: OK\n"
    os.mkfifo("key.sig")
    assert "key.sig: it is not a regular file" in cli("verify -k signer.pub key data", status=1).err


def test_verify_names_a_signed_file_that_is_gone(cli):
    Path("gone").touch()
    cli("sign -k signer data gone")
    Path("gone").unlink()
    said = cli("verify -k signer.pub data data.sig gone.sig", status=1)
    assert (said.out, said.err.split(": ")[1]) == ("data: OK\n", "gone")
    assert "name the file that was signed" in cli("verify -k signer.pub data.sig", status=1).err
    cli("sign -k signer gone.sig")
    assert cli("verify -k signer.pub gone.sig").out == "gone.sig: OK\n"


def test_a_damaged_file_sends_its_authentic_chunks_down_a_pipe(cli):
    cli("encrypt -k key.pub data -o sealed")
    cut = Path("sealed").read_bytes()[:-1]
    line = [*RINGMILL, "decrypt", "-k", "key"]
    done = subprocess.run(line, input=cut, capture_output=True, check=False)
    assert (done.returncode, done.stdout) == (1, DATA[: -64 << 10])


def test_a_disk_that_fills_leaves_no_partial_file(cli):
    before, line = (
        listing(),
        f"ulimit -f 2500; exec {' '.join(RINGMILL)} encrypt -k key.pub data -o out",
    )
    assert run("sh", "-c", line, status=2).stderr == "ringmill: out: File too large\n"
    assert listing() == before


def test_each_command_has_an_example(cli):
    assert all(f"Example: ringmill {name}" in cli(f"{name} --help").out for name in COMMANDS)


@pytest.mark.parametrize("name", ["", *COMMANDS])
def test_help_imports_nothing_slow(name):
    done = run(sys.executable, "-X", "importtime", "-m", "ringmill", *name.split(), "--help")
    assert all(each in done.stdout for each in name.split() or COMMANDS)
    imported = {line.split()[-1] for line in done.stderr.splitlines()}
    assert "ringmill.cli" in imported
    assert imported & {"numpy", "cryptography", "rich"} == set()
