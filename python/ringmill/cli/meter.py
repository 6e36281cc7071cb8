"""A progress bar on a terminal, and output that keeps clear of it."""

import os
import sys
import time
from collections.abc import Iterable
from typing import Self

from rich.console import Console
from rich.progress import (
    BarColumn,
    DownloadColumn,
    Progress,
    TimeRemainingColumn,
    TransferSpeedColumn,
)


def printable(name: bytes) -> str:
    """A file's name for a message, with nothing in it that a terminal would obey."""
    text = name.decode(sys.getfilesystemencoding(), "backslashreplace")
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text) or "''"


class Meter:
    """Counts bytes up to the sum of `sizes`, in which None stands for an unknown one."""

    _PAUSE = 0.2  # seconds before it shows, and between redrawings

    def __init__(self, doing: str, sizes: Iterable[int | None]) -> None:
        columns = doing, BarColumn(), DownloadColumn(), TransferSpeedColumn(), TimeRemainingColumn()
        self._bar = Progress(
            *columns,
            console=Console(stderr=True),
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        self._enabled, self._drawn = os.isatty(2), time.monotonic()
        known = list(sizes) if self._enabled else []
        self._task = self._bar.add_task(
            "", total=None if None in known else sum(filter(None, known))
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._hide()
        sys.stdout.flush()

    def advance(self, size: int) -> None:
        self._bar.advance(self._task, size)
        if self._enabled and time.monotonic() - self._drawn > self._PAUSE:
            sys.stdout.flush()
            self._bar.start()
            self._bar.refresh()
            self._drawn = time.monotonic()

    def write(self, line: bytes) -> None:
        if sys.stdout.isatty():
            self._hide()
        sys.stdout.buffer.write(line)
        if sys.stdout.isatty():
            sys.stdout.flush()

    def complain(self, message: str) -> None:
        self._hide()
        sys.stdout.flush()
        print(f"ringmill: {message}", file=sys.stderr)

    def _hide(self) -> None:
        if self._bar.live.is_started:
            self._bar.stop()
