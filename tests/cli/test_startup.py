"""A command on a small file loads nothing that it does not need. bench/startup.py has the times."""

import os
import pty
import subprocess
import sys
from pathlib import Path

import pytest

import ringmill
from commands import invoke
from ringmill.cli import progress, sign

SLOW = {"numpy", "rich", "concurrent.futures", "cryptography.x509"}
PROGRAM = """
import math, sys
from ringmill.cli import progress, run
progress.ProgressBar._PAUSE = math.inf  # or a busy machine would show the bar
assert run(sys.argv[1:]) == 0
print(*sys.modules)
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("data").write_bytes(b"a small file")


def modules_after(line):
    """Runs a command in a new process, whose standard error is a terminal."""
    terminal, its_end = pty.openpty()
    try:
        command = [sys.executable, "-c", PROGRAM, *line.split()]
        printed = subprocess.check_output(command, stderr=its_end, text=True, timeout=600)
    finally:
        os.close(terminal)
        os.close(its_end)
    return set(printed.split())


@pytest.mark.parametrize("name", ["", "ML-KEM-768"])
def test_encrypting_and_decrypting_a_small_file_imports_nothing_slow(name):
    invoke(f"keygen {name} -o key")
    assert modules_after("encrypt -k key.pub data -o sealed") & SLOW == set()
    assert modules_after("decrypt -k key sealed -o opened") & SLOW == set()
    assert Path("opened").read_bytes() == b"a small file"


def test_making_a_hybrid_key_and_its_public_key_imports_neither_numpy_nor_pyca():
    for line in "keygen -o key", "pubkey key -o public":
        assert modules_after(line) & {"numpy", "cryptography"} == set()


def test_signing_and_verifying_a_small_file_imports_nothing_slow():
    invoke("keygen --sign -o key")
    for line in "sign -k key data", "verify -k key.pub data":
        assert modules_after(line) & {*SLOW, "cryptography", "dataclasses"} == set()


@pytest.mark.parametrize("name", ["ML-DSA-44", "glp-256-8383489", "mls-2014-401"])
def test_a_few_files_get_the_verdicts_that_a_batch_would(name, monkeypatch):
    invoke(f"keygen {name} -o key")
    size = ringmill.Signer(name).algorithm.signature_size
    names = ["data", "empty", "short", "long", "zeros", "ones"]
    for each in names:
        Path(each).write_text(each)
    said = []
    for few in sign._FEW, 0:
        monkeypatch.setattr(sign, "_FEW", few)
        assert invoke("sign -k key data --force").exit_code == 0
        good = Path("data.sig").read_bytes()
        wrong = b"", good[:-1], good + b"\0", bytes(size), b"\xff" * size
        for each, signature in zip(names[1:], wrong, strict=True):
            Path(f"{each}.sig").write_bytes(signature)
        said.append(invoke(["verify", "-k", "key.pub", *names]))
    assert said[0] == said[1]
    assert said[0][:2] == (1, b"data: OK\n")


def test_a_bar_that_shows_late_counts_the_bytes_before_it(monkeypatch):
    monkeypatch.setattr(os, "isatty", lambda _: True)
    monkeypatch.setattr(progress.ProgressBar, "_PAUSE", float("inf"))
    with progress.ProgressBar("Reading", [60, 40]) as bar:
        bar.advance(30)
        monkeypatch.setattr(progress.ProgressBar, "_PAUSE", -1)
        bar.advance(5)
        (task,) = bar._bar.tasks
    assert (task.completed, task.total) == (35, 100)
