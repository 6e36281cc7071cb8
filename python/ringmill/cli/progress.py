"""A progress bar for a terminal, and a way to print while it is showing."""

import os
import sys
import time
from collections.abc import Iterable
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from rich.progress import Progress


def _make_bar(description: str, sizes: list[int | None]) -> "Progress":
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        description,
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


class ProgressBar:
    """Counts bytes up to the sum of `sizes`, where None is an unknown size. It needs a terminal."""

    _PAUSE = 0.2  # seconds before the bar first shows, and between redraws

    def __init__(self, description: str, sizes: Iterable[int | None]) -> None:
        self._description, self._is_wanted = description, os.isatty(2)
        self._sizes, self._done = list(sizes) if self._is_wanted else [], 0
        self._bar: Progress | None = None  # made when it first shows, since Rich is slow to import
        self._drawn = time.monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._hide()
        sys.stdout.flush()

    def advance(self, size: int) -> None:
        """Counts `size` more bytes as done."""
        self._done += size
        if self._is_wanted and time.monotonic() - self._drawn > self._PAUSE:
            if self._bar is None:
                self._bar = _make_bar(self._description, self._sizes)
            self._bar.update(self._bar.task_ids[0], completed=self._done)
            sys.stdout.flush()
            self._bar.start()
            self._bar.refresh()
            self._drawn = time.monotonic()

    def write(self, line: bytes) -> None:
        """Writes a line to standard output, hiding the bar if they share a terminal."""
        if sys.stdout.isatty():
            self._hide()
        sys.stdout.buffer.write(line)
        if sys.stdout.isatty():
            sys.stdout.flush()

    def print_error(self, message: str) -> None:
        """Hides the bar, and prints a message to standard error."""
        self._hide()
        sys.stdout.flush()
        print(f"ringmill: {message}", file=sys.stderr)

    def _hide(self) -> None:
        if self._bar is not None and self._bar.live.is_started:
            self._bar.stop()
