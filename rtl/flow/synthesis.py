"""Yosys and nextpnr: proofs, area in NAND2 equivalents, and iCE40 figures."""

import json
import re
import statistics
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rtl.flow.design import HARNESSES, Design, sources
from rtl.flow.tools import run

# Module by module, down to three kinds of cell. Enables and resets become gates, and are counted.
RECIPE = "synth -noabc; dfflegalize -cell $_DFF_P_ x; abc -g NAND; opt_clean"
GATE_AREAS = {"$_NAND_": 1, "$_NOT_": 1, "$_DFF_P_": 6}

ICE40 = ("--hx8k", "--package", "ct256")
PLACEMENT_SEEDS = (1, 2, 3)


def yosys(top: str, parameters: Mapping[str, object], script: str) -> None:
    """Runs a script on a core or a harness. A warning is an error."""
    files = " ".join(f'"{path}"' for path in sources(top) + HARNESSES)
    overrides = " ".join(f"-chparam {name} {value}" for name, value in parameters.items())
    read = f"read_verilog -sv -defer {files}; hierarchy -check -top {top} {overrides}"
    run("yosys", "-q", "-e", ".", "-p", f"{read}; {script}")


def area(design: Design) -> Counter[str]:
    """NAND2 equivalents by module: all of its instances, without the modules inside them."""
    modules = _modules(design, RECIPE, "gates.json")
    areas: Counter[str] = Counter()

    def add(module: str) -> None:
        name = re.findall(r"ringmill_(\w+)", module)[0]
        for cell in modules[module]["cells"].values():
            if cell["type"] in modules:
                add(cell["type"])
            else:
                areas[name] += GATE_AREAS[cell["type"]]

    add(design.core)
    return areas


def netlist(design: Design) -> Path:
    """The gates that `area` counts, in a module that can stand in for the core."""
    path = design.path("gates.v")
    yosys(
        design.core, design.literals, f'{RECIPE}; flatten; opt_clean -purge; write_verilog "{path}"'
    )
    ignored = ", ".join(f"{name} = 0" for name in design.literals)
    header = f"module {design.core}"
    path.write_text(path.read_text().replace(header, f"{header} #(parameter {ignored}) "))
    return path


def ice40_cells(design: Design) -> Counter[str]:
    """Of the core alone, by type."""
    cells = _modules(design, "synth_ice40", "ice40-core.json")[design.core]["cells"]
    return Counter(cell["type"] for cell in cells.values())


def ice40_luts(design: Design) -> int:
    return ice40_cells(design)["SB_LUT4"]


def ice40_megahertz(design: Design) -> float:
    """The median routed clock of the core in its harness, so that paths through block RAM count."""
    source, timing = design.path("ice40.json"), design.path("ice40-timing.json")
    yosys(design.harness, design.literals, f'synth_ice40; write_json "{source}"')

    def place(seed: int) -> float:
        run("nextpnr-ice40", *ICE40, "--json", source, "--report", timing, "--seed", str(seed))
        (clock,) = json.loads(timing.read_text())["fmax"].values()
        return float(clock["achieved"])

    return statistics.median(map(place, PLACEMENT_SEEDS))


def _modules(design: Design, script: str, name: str) -> Any:
    path = design.path(name)
    yosys(design.core, design.literals, f'{script}; write_json "{path}"')
    return json.loads(path.read_text())["modules"]
