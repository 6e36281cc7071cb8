"""`ringmill hash`."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
import threading

import pytest

import ringmill
from commands import invoke
from ringmill.cli import digests
from support import OWN_PEAK_MEMORY, fixed_bytes, run_python

HASHER = ringmill.Hash("swifftx-256", "cpu")
NAMES = [
    "plain",
    "two  spaces",
    " *lead",
    "back\\slash",
    "new\nline",
    "return\r",
    "é\udcff",
    "a) = b",
]
COMMAND = [sys.executable, "-m", "ringmill", "hash"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for i, name in enumerate(NAMES):
        (tmp_path / name).write_bytes(fixed_bytes(i, 100 * i))
    return tmp_path


def command(*arguments, status=0):
    result = invoke(["hash", *arguments])
    assert result.exit_code == status, result.stderr
    return result


def line(name, data):
    return f"{HASHER.digest(data).hex()}  {name}\n".encode()


@pytest.mark.skipif(not shutil.which("sha256sum"), reason="needs sha256sum")
@pytest.mark.parametrize("options", [[], ["--tag"], ["-z"]])
def test_lines_are_sha256sums_but_for_the_digest(options):
    theirs = subprocess.run(["sha256sum", *options, *NAMES], capture_output=True, check=True).stdout
    ours = command(*options, *NAMES).stdout_bytes.replace(b"SWIFFTX-256", b"SHA256")
    assert re.sub(rb"[0-9a-f]{64}", b"", ours) == re.sub(rb"[0-9a-f]{64}", b"", theirs)


@pytest.mark.parametrize("options", [[], ["--tag"], ["-a", "swifftx-512"]])
def test_its_own_lists_check(folder, options):
    (folder / "sums").write_bytes(command(*options, *NAMES).stdout_bytes)
    assert command("--check", "sums").stdout_bytes.count(b": OK\n") == len(NAMES)
    assert command("-c", "--quiet", "sums").stdout == ""
    assert "did NOT match" in command("-c", "sums", "--salt", "00" * 8, status=1).stderr


def test_a_missing_file_is_named_and_the_rest_are_done(folder):
    result = command("plain", "gone\x1b[2J", ".", "two  spaces", status=1)
    assert result.stdout_bytes == line("plain", b"") + line("two  spaces", fixed_bytes(1, 100))
    assert (
        result.stderr
        == "ringmill: gone\\x1b[2J: No such file or directory\nringmill: .: Is a directory\n"
    )


def test_a_check_names_each_changed_or_missing_file(folder):
    (folder / "sums").write_bytes(line("two  spaces", b"") + line("gone", b"") + line("plain", b""))
    result = command("-c", "sums", status=1)
    assert result.stdout == "two  spaces: FAILED\ngone: FAILED open or read\nplain: OK\n"
    assert "1 listed file could not be read" in result.stderr
    (folder / "sums").write_bytes(line("gone", b"") + line("plain", b""))
    assert command("-c", "--ignore-missing", "sums").stdout == "plain: OK\n"
    (folder / "sums").write_bytes(line("gone", b""))
    assert "no file was verified" in command("-c", "--ignore-missing", "sums", status=1).stderr


def test_a_list_survives_an_editor(folder):
    digest = HASHER.digest(b"").hex().encode()
    text = b"\xef\xbb\xbf%s *plain\r\n\r\n# a note\r\n  %s\tplain" % (digest, digest.upper())
    (folder / "sums").write_bytes(text)
    assert command("-c", "sums").stdout == "plain: OK\n" * 2


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-8-sig"])
def test_a_list_may_have_any_unicode_encoding(folder, encoding):
    (folder / "é😀").touch()
    text = line("é😀", b"").decode().replace("\n", "\r\n") * 300
    (folder / "sums").write_bytes(text.encode(encoding) * 2)  # as `cat` joins two lists
    assert command("-c", "sums").stdout == "é😀: OK\n" * 600


def test_a_list_of_another_hash_is_told_which_one_was_used(folder):
    (folder / "sums").write_text(f"{hashlib.sha256().hexdigest()}  plain\n")
    said = command("-c", "sums", status=1).stderr
    assert "sums: checked with swifftx-256; a list from another hash" in said


@pytest.mark.parametrize(
    "bad",
    [
        b"words",
        b"abcd  plain",
        b"SHA256 (plain) = " + b"0" * 64,
        b"\\" + b"0" * 64 + b"  a\\x",
        b"0" * 99999,
    ],
    ids=range(5),
)
def test_a_malformed_line_is_named_and_fails_the_check(folder, bad):
    (folder / "sums").write_bytes(bad + b"\n" + line("plain", b""))
    result = command("-c", "sums", status=1)
    assert (result.stdout, "sums: line 1: " in result.stderr) == ("plain: OK\n", True)
    (folder / "sums").write_bytes(bad)
    assert "no properly formatted" in command("-c", "sums", status=2).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--salt", "00", "plain"], "got 1 bytes, swifftx-256 needs 8"),
        (["--salt", "pepper", "plain"], "expected 8 bytes in hexadecimal"),
        (["-a", "swifftx-compress", "plain"], "takes one block, not files"),
        (["--quiet", "plain"], "for --check"),
    ],
)
def test_bad_usage_is_explained(arguments, message):
    with pytest.raises(ringmill.InputError, match=message):
        command(*arguments)


def test_many_files_keep_their_order_behind_a_long_one(folder, monkeypatch):
    for name, value in ("_MAX_OPEN_FILES", 4), ("_MAX_WAITING", 9), ("_BUFFER_SIZE", 1200):
        monkeypatch.setattr(digests, name, value)
    contents = [fixed_bytes(i, size) for i, size in enumerate([9000, *range(0, 1300, 50)])]
    for i, data in enumerate(contents):
        (folder / str(i)).write_bytes(data)
    names = map(str, range(len(contents)))
    assert command(*names).stdout_bytes == b"".join(
        line(i, data) for i, data in enumerate(contents)
    )


def test_pipes_are_read_in_turn(folder):
    data = fixed_bytes("pipe", 200_000)
    os.mkfifo("first"), os.mkfifo("second")
    writer = threading.Thread(
        target=lambda: [(folder / n).write_bytes(data) for n in ("first", "second")], daemon=True
    )
    writer.start()
    done = subprocess.run(
        [*COMMAND, "first", "-", "second"],
        input=b"in",
        capture_output=True,
        timeout=60,
        check=True,
    )
    assert done.stdout == line("first", data) + line("-", b"in") + line("second", data)
    assert done.stderr == b""


@pytest.mark.heavy
def test_a_terminal_gets_a_bar_and_memory_stays_flat(folder):
    with (folder / "large").open("wb") as file:
        file.truncate(200 << 20)
    code = f"""
import os, pty, resource, subprocess
main, side = pty.openpty()
os.environ["TERM"] = "xterm"
child = subprocess.Popen({[*COMMAND, "--device=cpu", "large"]}, stdout=subprocess.PIPE, stderr=side)
os.close(side)
shown = b""
try:
    while part := os.read(main, 4096):
        shown += part
except OSError:
    pass
print(child.wait(), b"/209.7 MB" in shown, end=" ")
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss < 120_000)
"""
    assert run_python(code, *OWN_PEAK_MEMORY) == "0 True True\n"


@pytest.mark.heavy
def test_few_descriptors_or_none_for_input_lose_no_file(folder):
    data, names = fixed_bytes("many", 300_000), [f"f{i}" for i in range(60)]
    for name in names:
        (folder / name).write_bytes(data)
    shell = ["sh", "-c", 'ulimit -n 24; exec "$@" <&-', "sh", *COMMAND, *names, "-"]
    done = subprocess.run(shell, capture_output=True, check=False)
    assert done.stdout == b"".join(line(name, data) for name in names)
    assert (done.returncode, done.stderr) == (1, b"ringmill: -: Bad file descriptor\n")


def test_a_list_that_cannot_be_read_does_not_stop_the_next(folder):
    (folder / "wide").write_bytes("# cut short".encode("utf-16")[:-1])
    (folder / "sums").write_bytes(line("plain", b""))
    result = command("-c", "--strict", "wide", "gone", "sums", status=2)
    assert (result.stdout, "wide: it is not text" in result.stderr) == ("plain: OK\n", True)
    assert command("-c", "--status", "sums") == (0, b"", "")
