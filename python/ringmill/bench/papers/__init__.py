"""The papers' experiments, run again on this machine beside their published figures.

Each paper has a module with three names: `PAPER` is its title, `TIME_SCALE` multiplies the seconds
for each figure, and `run(machine)` returns its tables and conclusions.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import ringmill
from ringmill.bench.papers import dai, hermans, orourke, ulu, yuce_tok
from ringmill.bench.papers.machine import Machine
from ringmill.bench.papers.model import Report
from ringmill.bench.papers.plot import plot
from ringmill.bench.papers.render import as_json, tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = ["NAMES", "Report", "as_json", "picture_paths", "pictures", "run", "tables"]

_PAPERS = {"hermans": hermans, "dai": dai, "yuce-tok": yuce_tok, "ulu": ulu, "orourke": orourke}
NAMES = tuple(_PAPERS)
# The papers with too many tables for one picture, and the names of those tables.
_DRAWN_APART = {"yuce-tok": yuce_tok.TABLE_NAMES}


def _normalised(name: str) -> str:
    normalised = name.lower().replace("_", "-")
    if normalised not in _PAPERS:
        raise ringmill.InputError(f"paper: got {name!r}, expected one of {', '.join(NAMES)}")
    return normalised


def picture_paths(name: str, path: Path) -> list[Path]:
    """Where a paper's pictures go: the first to `path`, and any others beside it."""
    others = _DRAWN_APART.get(_normalised(name), ())[1:]
    suffixes = (table.lower().replace(" ", "-") for table in others)
    return [path, *(path.with_name(f"{path.stem}-{each}{path.suffix}") for each in suffixes)]


def pictures(report: Report) -> Iterator["Figure"]:
    """The report's pictures, in the order of `picture_paths`. Needs matplotlib."""
    if report.name not in _DRAWN_APART:
        yield plot(report, report.tables)
    for name in _DRAWN_APART.get(report.name, ()):
        yield plot(report, [table for table in report.tables if table.name == name])


def run(
    name: str,
    devices: Sequence[ringmill.Device],
    threads: int | None = None,
    batch: int | None = None,
    seconds: float = 0.3,
) -> Report:
    """Runs a paper's experiment on the CPU, and on the first GPU among `devices`.

    `threads` is for the rows that use all cores, and `batch` caps the experiment's batch sizes.
    """
    normalised = _normalised(name)
    paper, cpu = _PAPERS[normalised], ringmill.devices()[0]
    gpu = next((device for device in devices if device.is_gpu), None)
    machine = Machine(gpu, threads or cpu.threads, batch, seconds * paper.TIME_SCALE)
    description = f"{machine.threads} {cpu.description} core{'s' * (machine.threads > 1)}"
    if gpu:
        description += f" and {gpu} ({gpu.description})"
    return Report(
        normalised, paper.PAPER, description, gpu.description if gpu else None, *paper.run(machine)
    )
