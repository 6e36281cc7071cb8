"""The papers' experiments, run again on this machine beside their published figures.

A paper is a module with its `PAPER`, the `PACE` that scales the time for each of its figures, and
`run(lab)`, which gives tables and conclusions.
"""

from collections.abc import Sequence

import ringmill
from ringmill.bench.papers import dai, hermans, orourke, ulu, yuce_tok
from ringmill.bench.papers.lab import Lab
from ringmill.bench.papers.model import Report
from ringmill.bench.papers.render import as_json, plot, tables

__all__ = ["NAMES", "Report", "as_json", "plot", "run", "tables"]

_PAPERS = {"hermans": hermans, "dai": dai, "yuce-tok": yuce_tok, "ulu": ulu, "orourke": orourke}
NAMES = tuple(_PAPERS)


def run(
    name: str,
    devices: Sequence[ringmill.Device],
    threads: int | None = None,
    batch: int | None = None,
    seconds: float = 0.3,
) -> Report:
    """Runs on the CPU, and on the first GPU among `devices`. `threads` is for the rows of all
    cores, and `batch` caps each experiment's own sizes."""
    plain = name.lower().replace("_", "-")
    if plain not in _PAPERS:
        raise ringmill.InputError(f"paper: got {name!r}, expected one of {', '.join(NAMES)}")
    paper, cpu = _PAPERS[plain], ringmill.devices()[0]
    gpu = next((device for device in devices if device.is_gpu), None)
    lab = Lab(gpu, threads or cpu.threads, batch, seconds * paper.PACE)
    machine = f"{lab.threads} {cpu.description} core{'s' * (lab.threads > 1)}"
    if gpu:
        machine += f" and {gpu} ({gpu.description})"
    return Report(plain, paper.PAPER, machine, gpu.description if gpu else None, *paper.run(lab))
