"""`ringmill bench`."""

from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import ringmill
from ringmill._io import conflicts, outputs
from ringmill.bench.timing import MESSAGE_SIZE, Measurement, Memory
from ringmill.cli.common import (
    AsJson,
    DeviceName,
    Force,
    Names,
    chosen_devices,
    print_json,
    print_table,
)
from ringmill.cli.parser import Option

if TYPE_CHECKING:
    from matplotlib.figure import Figure


DEFAULTS = "ML-KEM-768", "ML-DSA-65"


def _plot_paths(path: Path, paper: str | None) -> list[Path]:
    """The files of --plot. It is checked before anything is measured, so as to waste no time."""
    if find_spec("matplotlib") is None:
        raise ringmill.InputError("--plot needs matplotlib: pip install 'ringmill[plot]'")
    if path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise ringmill.InputError(f"--plot: got {path}, expected a .png, .svg or .pdf file")
    if not path.parent.is_dir():
        raise ringmill.InputError(f"--plot: the folder {path.parent} does not exist")
    if paper is None:
        return [path]
    from ringmill.bench import papers  # slow to import

    return papers.picture_paths(paper, path)


def _save(figure: "Figure", path: Path, force: bool) -> None:
    with outputs.writing(str(path), force=force) as file:
        figure.savefig(file, format=path.suffix[1:].lower())


def _run_paper(
    paper: str,
    devices: "list[ringmill.Device]",
    threads: int | None,
    batch: int | None,
    seconds: float,
    plots: list[Path],
    force: bool,
    as_json: bool,
) -> None:
    from rich.console import Console  # slow to import

    from ringmill.bench import papers

    with Console(stderr=True).status(f"Measuring {paper}"):
        report = papers.run(paper, devices, threads, batch, seconds)
    if as_json:
        print_json({"version": ringmill.__version__, **papers.as_json(report)})
    else:
        for table in papers.tables(report):
            print_table(table)
        if not plots:
            print(f"For the plot, add: --plot {report.name}.png")
        elif len(plots) > 1:
            print(f"The {len(plots)} pictures are {', '.join(map(str, plots))}")
    if plots:
        for figure, path in zip(papers.pictures(report), plots, strict=True):
            _save(figure, path, force)


def bench(
    names: Names = None,
    device: DeviceName = None,
    batch: Annotated[int | None, Option(min=1, max=1 << 32, help="Items in a batch.")] = None,
    threads: Annotated[
        int | None, Option(min=1, help="CPU threads. Default: one, then all.")
    ] = None,
    memory: Annotated[
        Memory | None,
        Option(help="Where a GPU's data lies; plain is the call with no out=. Default: each."),
    ] = None,
    seconds: Annotated[float, Option(min=0, max=3600, help="Time for each figure.")] = 0.3,
    method: Annotated[
        list[str] | None, Option(help="A ring's method, or all. May repeat. Default: auto.")
    ] = None,
    kem: Annotated[
        list[str] | None, Option(help="HPKE's KEM. May repeat. Default: X-Wing.")
    ] = None,
    aead: Annotated[
        list[str] | None, Option(help="HPKE's AEAD. May repeat. Default: ChaCha20-Poly1305.")
    ] = None,
    record_size: Annotated[
        list[int] | None,
        Option(min=0, max=1 << 30, help="Bytes in an HPKE record. May repeat. Default: 256."),
    ] = None,
    libntru: Annotated[
        str | None,
        Option(help="A libntru shared library to time in place of the installed one."),
    ] = None,
    paper: Annotated[
        str | None,
        Option(help="Rerun a paper's experiment: hermans, dai, yuce-tok, ulu or orourke."),
    ] = None,
    plot: Annotated[Path | None, Option(help="Also draw the rates, as PNG, SVG or PDF.")] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Measure throughput and latency, and check the outputs.

    The default is ML-KEM-768 and ML-DSA-65.

    A ring is named like negacyclic-1024-12289 or cyclic-1171-2048-ternary; "ring" stands for five.
    "swifft" is the bare function. "hpke" seals and opens records.

    Example: ringmill bench ML-KEM-1024 --device cpu --batch 4096
    """
    from rich.console import Console  # slow to import

    from ringmill.bench import hpke, report, ring, subjects
    from ringmill.bench.harness import plans_for
    from ringmill.bench.libntru import Libntru

    if (kem or aead or record_size) and hpke.HPKE not in map(str.lower, names or []):
        raise ringmill.InputError(
            "--kem, --aead and --record-size are for HPKE, such as: "
            "ringmill bench hpke --kem ML-KEM-768"
        )
    suites = hpke.Case.combine(kem or [], aead or [], record_size or [])
    chosen = [each for name in names or DEFAULTS for each in subjects.named(name, suites)]
    if method and not any(isinstance(subject, ring.Case) for subject in chosen):
        raise ringmill.InputError(
            "--method is for a ring, such as: ringmill bench ring --method ntt"
        )
    devices, peer = chosen_devices(device), Libntru(libntru) if libntru else Libntru.installed()
    plots = _plot_paths(plot, paper) if plot else []
    conflicts.check([libntru], ["-", *map(str, plots)], force=force)
    if paper is not None:
        if names or memory or libntru:
            raise ringmill.InputError("--paper chooses its own algorithms, memory and peers")
        _run_paper(paper, devices, threads, batch, seconds, plots, force, as_json)
        return

    results: list[Measurement] = []
    plans = [plans_for(each, threads, memory, batch, seconds) for each in devices]
    with Console(stderr=True).status("Measuring") as status:
        for subject in chosen:
            status.update(f"Measuring {subject.name}")
            results += subjects.measure(subject, plans, method or [], peer)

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
            print_table(table)
        if any(m.operation in ("encrypt", "sign") for m in results):
            print(f"Messages have {MESSAGE_SIZE} bytes.", end=" ")
        print("Times are for whole calls. Outputs checked.")
        print("A limit is the rate if only the named resource took time, as measured just now.")
        if any("X-Wing" in m.algorithm for m in results):
            print("X-Wing's limits leave out X25519, which takes much of its time.")
        if any(m.operation == "seal" for m in results):
            print("HPKE's limits leave out the AEAD.")
    if plot:
        _save(report.plot(results), plot, force)
