"""Measures the tables and the plot of docs/performance.md, and rewrites it and the README's table.

The figures are saved as JSON after each table, and those of tables that are not named stay as they
are. Each table has a process of its own, so a crash loses only the rest of that table.
"""

import argparse
import json
import platform
import re
import subprocess
import sys
import time
from pathlib import Path

import page_figures
import sizes
from page_figures import CPU, GPUS, TABLES, TARGETS, Row
from page_markdown import Results, filled, parts

import ringmill

ROOT = Path(__file__).resolve().parents[1]
FIGURES = ROOT / "docs/performance.json"
PAGES = "docs/performance.md", "README.md"


def this_machine() -> str:
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (?!unknown)(.+)", info.read_text() if info.exists() else "")
    name = re.sub(r"\((R|TM)\)", "", model[1]) if model else platform.machine()
    cores = f"{CPU.threads} cores ({name}, {TARGETS.get(CPU.description, CPU.description)})"
    hardware = " and ".join([*(f"one {gpu.description}" for gpu in GPUS[:1]), cores])
    return f"{hardware}, with ringmill {ringmill.__version__}"


def measure(name: str, trial: bool, timeout: float) -> dict[str, Row]:
    """The rows that a table's process finished, to four significant digits."""
    command = [sys.executable, page_figures.__file__, name, *["--trial"] * trial]
    try:
        printed = subprocess.run(command, stdout=subprocess.PIPE, timeout=timeout).stdout
    except subprocess.TimeoutExpired as error:
        printed = error.stdout or b""
    rows: dict[str, Row] = {}
    for line in re.findall(rb"(?m)^\{.*\}$", printed):
        rows |= json.loads(line, parse_float=lambda text: float(f"{float(text):.4g}"))
    return rows


def render(results: Results, root: Path) -> None:
    for page in PAGES:
        (root / page).write_text(filled((root / page).read_text("utf-8"), results), "utf-8")
    if "sizes" in results:
        sizes.plot(results["sizes"]["rows"], root / "docs/batch-sizes.png")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=f"of {', '.join(TABLES)}")
    parser.add_argument("--json", type=Path, help="in place of docs/performance.json")
    parser.add_argument("--timeout", type=float, default=300, help="seconds for each table")
    only = parser.add_mutually_exclusive_group().add_argument
    only("--measure-only", action="store_true", help="leave the pages as they are")
    only("--render-only", action="store_true", help="use the figures that were saved")
    only("--trial", action="store_true", help="tiny batches, which are saved only with --json")
    options = parser.parse_args()
    possible = [name for name, table in TABLES.items() if GPUS or not table.needs_gpu]
    for name in options.tables:
        if name not in possible:
            parser.error(f"{name} needs a GPU" if name in TABLES else f"unknown table: {name}")
    path = options.json or (None if options.trial else FIGURES)
    if path and not (path if options.render_only else path.parent).exists():
        parser.error(f"{path if options.render_only else path.parent} does not exist")

    results: Results = json.loads(path.read_text()) if path and path.exists() else {}
    missing: list[str] = []
    for name in [] if options.render_only else options.tables or possible:
        start = time.perf_counter()
        if rows := measure(name, options.trial, options.timeout):
            results[name] = {"machine": this_machine(), "rows": rows}
            if path:
                path.write_text(json.dumps(results, indent=1) + "\n")
        missing += [f"{name}: {label}" for label in TABLES[name].labels if label not in rows]
        print(f"{name}: {time.perf_counter() - start:.1f} s", flush=True)
    if options.measure_only or options.trial:
        print(*parts(results).values(), sep="\n\n")
    else:
        render(results, ROOT)
    if missing:
        sys.exit("These rows were not measured:\n" + "\n".join(missing))


if __name__ == "__main__":
    main()
