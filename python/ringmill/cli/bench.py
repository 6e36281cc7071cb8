"""`ringmill bench`."""

from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

import ringmill
from ringmill.bench import cipher, report
from ringmill.bench.libntru import Libntru
from ringmill.bench.timing import MESSAGE_SIZE, Measurement, Memory
from ringmill.cli.common import (
    AsJson,
    DeviceName,
    Names,
    chosen_algorithms,
    chosen_devices,
    console,
    print_json,
)


def _check_plot(path: Path) -> None:
    """Before the measuring, so that none is lost."""
    if find_spec("matplotlib") is None:
        raise ringmill.InputError("--plot needs matplotlib: pip install 'ringmill[plot]'")
    if path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise ringmill.InputError(f"--plot: got {path}, expected a .png, .svg or .pdf file")
    if not path.parent.is_dir():
        raise ringmill.InputError(f"--plot: the folder {path.parent} does not exist")


def bench(
    names: Names = None,
    device: DeviceName = None,
    batch: Annotated[int | None, typer.Option(min=1, max=1 << 32, help="Items in a batch.")] = None,
    threads: Annotated[
        int | None, typer.Option(min=1, help="CPU threads. Default: one, then all.")
    ] = None,
    memory: Annotated[
        Memory | None, typer.Option(help="Where a GPU's data lies. Default: each.")
    ] = None,
    seconds: Annotated[float, typer.Option(min=0, max=3600, help="Time for each figure.")] = 0.3,
    libntru: Annotated[
        str | None,
        typer.Option(help="A libntru shared library to time in place of the installed one."),
    ] = None,
    plot: Annotated[
        Path | None, typer.Option(help="Also draw the rates, as PNG, SVG or PDF.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Measure throughput and latency, and check every output. The default is ees1171ep1.

    Example: ringmill bench ees743ep1 --device cpu --batch 4096
    """
    algorithms, devices = chosen_algorithms(names or ["ees1171ep1"]), chosen_devices(device)
    peer = Libntru(libntru) if libntru else Libntru.installed()
    if plot:
        _check_plot(plot)

    results: list[Measurement] = []
    with Console(stderr=True).status("Measuring") as status:
        for algorithm in algorithms:
            results += peer.measure(algorithm.name, seconds) if peer else []
            for each in devices:
                status.update(f"Measuring {algorithm.name} on {each}")
                results += cipher.measure(
                    algorithm.name, each, seconds, batch=batch, threads=threads, memory=memory
                )

    if as_json:
        print_json(
            {
                "version": ringmill.__version__,
                "message_size": MESSAGE_SIZE,
                "results": [asdict(m) for m in results],
            }
        )
    else:
        for table in report.tables(results):
            console().print(table)
        print(f"Messages have {MESSAGE_SIZE} bytes. Times are for whole calls. Outputs checked.")
    if plot:
        report.plot(results, plot)
