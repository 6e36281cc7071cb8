"""Runs a `ringmill` command in this process, and keeps what it prints."""

import io
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple

from ringmill.cli import run


class Result(NamedTuple):
    exit_code: int
    stdout_bytes: bytes
    stderr: str

    @property
    def stdout(self):
        return self.stdout_bytes.decode()


def invoke(words):
    """Takes a line or a list of words. An error that `main` would report is raised instead."""
    out, err = io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err):
        try:
            status = run(words.split() if isinstance(words, str) else list(map(str, words)))
        except SystemExit as ended:
            status = ended.code
    return Result(status, out.buffer.getvalue(), err.getvalue())
