"""A progress bar on a terminal, and output that keeps clear of it."""

import os
import sys
import time
from collections.abc import Iterable
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from rich.progress import Progress


def _make_bar(doing: str, sizes: list[int | None]) -> "Progress":
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        doing,
        progress.BarColumn(),
        progress.DownloadColumn(),
        progress.TransferSpeedColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    bar.add_task("", total=None if None in sizes else sum(filter(None, sizes)))
    return bar


class Meter:
    """Counts bytes up to the sum of `sizes`, in which None stands for an unknown one."""

    _PAUSE = 0.2  # seconds before it shows, and between redrawings

    def __init__(self, doing: str, sizes: Iterable[int | None]) -> None:
        self._bar = _make_bar(doing, list(sizes)) if os.isatty(2) else None
        self._drawn = time.monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._hide()
        sys.stdout.flush()

    def advance(self, size: int) -> None:
        if self._bar is None:
            return
        self._bar.advance(self._bar.task_ids[0], size)
        if time.monotonic() - self._drawn > self._PAUSE:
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
        if self._bar is not None and self._bar.live.is_started:
            self._bar.stop()
