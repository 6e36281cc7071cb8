"""No command writes over its input, or uses one stream for two things, under any name."""

import os
import pty
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from support import command, run

RINGMILL = [sys.executable, "-m", "ringmill"]


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")
    (folder / "data").write_text("5 7\n")
    command("keygen", "-o", folder / "key")
    command("keygen", "--sign", "-o", folder / "signer")
    command("sign", "-k", folder / "signer", folder / "data")
    command("encrypt", "-k", folder / "key.pub", folder / "data", "-o", folder / "sealed")
    return folder


@pytest.fixture(autouse=True)
def folder(samples, tmp_path, monkeypatch):
    shutil.copytree(samples, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    Path("hard").hardlink_to("data")
    Path("soft").symlink_to("data")


def shell(line, status=0):
    script = f'ringmill() {{ {" ".join(RINGMILL)} "$@"; }}; {line}'
    return run("bash", "-c", script, status=status)


def listing():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.parametrize(
    "line",
    [
        "encrypt -k key.pub data >> data",
        "encrypt -k key.pub < soft >> hard",
        "encrypt -k key.pub data -o /dev/stdout --force >> data",
        "encrypt -k key.pub /dev/fd/4 -o /proc/self/fd/5 4< data 5>> data",
        "encrypt -k key.pub data >> key",
        "decrypt -k key sealed 1<> sealed",
        "sign -k signer data -o - >> data",
        "sign -k signer /dev/stdin -o hard --force < data",
        "verify -k signer.pub data >> data.sig",
        "hash key soft >> data",
        "hash --check data >> data",
        "multiply -q 17 --ring cyclic data data >> data",
        "multiply -q 17 --ring cyclic data data -o soft --force",
        "ntt --standard fips203 data >> data",
        "ntt --standard fips203 data -o soft --force",
    ],
)
def test_an_output_that_is_an_input_is_refused(line):
    before = listing()
    assert "is an input" in shell(f"ringmill {line}", status=2).stderr
    assert listing() == before


@pytest.mark.parametrize(
    "line",
    [
        "cat key.pub data | ringmill encrypt -k /dev/stdin",
        "cat key.pub data | ringmill encrypt -k /dev/fd/3 3<&0",
        "ln -s /dev/stdin link; ringmill encrypt -k link < key.pub",
        "ringmill decrypt -k key --passphrase-file /proc/self/fd/0 < sealed",
        "cat data | ringmill verify -k signer.pub - -s /dev/stdin",
        "cat data | ringmill multiply -q 17 --ring cyclic /dev/stdin -",
        "cat data | ringmill hash - -",
        "printf '%064d  /dev/stdin' 0 | ringmill hash --check",
    ],
)
def test_standard_input_is_not_read_twice(line):
    done = shell(line, status=2)
    assert ("cannot be read twice" in done.stderr, done.stdout) == (True, "")


@pytest.mark.parametrize(
    "line",
    [
        "ln -s new new.pub; ringmill keygen -o new --force",
        "ln -s data.sig key.sig; ringmill sign -k signer data key --force",
    ],
)
def test_two_outputs_are_not_one_file(line):
    assert "are the same file" in shell(line, status=2).stderr


def test_a_plot_replaces_no_file_without_force_and_is_not_standard_output():
    pytest.importorskip("matplotlib")
    bench = "ringmill bench ees401ep1 --batch 4 --seconds 0 --device cpu --plot"
    Path("old.svg").write_text("precious")
    assert "old.svg: it exists" in shell(f"{bench} old.svg", status=2).stderr
    assert "the same file" in shell(f"{bench} old.svg --force >> old.svg", status=2).stderr
    assert Path("old.svg").read_text() == "precious"
    shell(f"{bench} old.svg --force")
    assert "</svg>" in Path("old.svg").read_text()


def test_force_lets_a_file_be_encrypted_and_decrypted_in_place():
    assert "it exists" in shell("ringmill encrypt -k key.pub data -o data", status=2).stderr
    shell("ringmill encrypt -k key.pub data -o data --force")
    assert Path("data").read_bytes().startswith(b"age-encryption.org")
    shell("ringmill decrypt -k key data -o data --force")
    assert Path("data").read_text() == "5 7\n"


def test_a_named_descriptor_is_written_where_it_stands():
    shell("{ echo head; ringmill decrypt -k key sealed -o /dev/stdout; echo tail; } > log")
    assert Path("log").read_text() == "head\n5 7\ntail\n"
    said = shell("ringmill decrypt -k key sealed -o /dev/fd/3 3>&-", status=2).stderr
    assert said == "ringmill: /dev/fd/3: Bad file descriptor\n"


def test_dev_null_may_be_on_both_sides():
    done = shell(
        "ringmill encrypt -k key.pub /dev/null -o /dev/null; ringmill hash <> /dev/null >&0"
    )
    assert done.stderr == ""


def test_a_socket_may_be_on_both_sides():
    ours, theirs = socket.socketpair()
    with ours, theirs:
        ours.sendall(Path("sealed").read_bytes())
        ours.shutdown(socket.SHUT_WR)
        line = [*RINGMILL, "decrypt", "-k", "key", "/dev/stdin", "-o", "/dev/stdout"]
        subprocess.run(line, stdin=theirs, stdout=theirs, check=True, timeout=120)
        assert ours.recv(99) == b"5 7\n"


def test_a_terminal_may_be_on_both_sides_but_gets_only_armour():
    terminal, its_end = pty.openpty()
    os.write(terminal, b"typed\n\x04")
    line = [*RINGMILL, "encrypt", "-k", "key.pub"]
    statuses = [
        subprocess.run(each, stdin=its_end, stdout=its_end, check=False, timeout=120).returncode
        for each in (line, [*line, "--armor"])
    ]
    assert statuses == [2, 0]
    shown = b""
    while b"END AGE ENCRYPTED FILE-----" not in shown:
        shown += os.read(terminal, 1 << 16)
    os.close(terminal), os.close(its_end)
    Path("pasted").write_bytes(shown[shown.index(b"-----BEGIN") :])
    assert command("decrypt", "-k", "key", "pasted").stdout == "typed\n"
