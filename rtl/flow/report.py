"""Measures the cores, and prints the thesis's Tables 9.1, 14.1 and 14.2 beside the results.
The last table is the cost of the AXI4-Lite wrapper."""

import functools
import json
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from rtl.flow import synthesis, thesis
from rtl.flow.design import Design, axil, ntru, unified
from rtl.flow.simulation import simulate
from rtl.flow.tools import ToolError, require, run

Column: TypeAlias = Mapping[str, str]


@dataclass(frozen=True)
class Cost:
    areas: Mapping[str, int]
    luts: int
    megahertz: float

    @property
    def gates(self) -> int:
        return sum(self.areas.values())

    def milliseconds(self, cycles: int) -> float:
        return cycles / self.megahertz / 1000


@functools.cache
def cost(design: Design) -> Cost:
    print(f"Measuring {design}", file=sys.stderr)
    return Cost(
        synthesis.area(design), synthesis.ice40_luts(design), synthesis.ice40_megahertz(design)
    )


def count_cycles(design: Design, n: int) -> int:
    output = design.path("cycles.json")
    simulate(design, ["measure"], {"sizes": n, "output": output})
    (cycles,) = json.loads(output.read_text())
    return int(cycles)


def unified_cycles(n: int) -> int:
    """MaxN does not change them, so one model serves every N."""
    return count_cycles(unified(max_n=thesis.TABLE_14_1[-1].n), n)


def scalable_column(theirs: thesis.Scalable) -> Column:
    design = ntru(theirs.units, ling=True, mod3=False)
    ours, cycles = cost(design), count_cycles(design, thesis.SCALABLE_N)
    inferred = cost(ntru(theirs.units, mod3=False))
    row, registers = ours.areas["ntru_unit"] + ours.areas["ling_adder"], ours.areas["ntru_row"]
    ratio = ours.gates * cycles / (theirs.gates * theirs.cycles)
    return {
        "Units": f"{theirs.units}",
        "Cycles": f"{cycles:,}",
        "*thesis's cycles*": f"{theirs.cycles:,}",
        "Gates": f"{ours.gates:,}",
        "*thesis's gates*": f"{theirs.gates:,}",
        "**Gates times cycles, over the thesis's**": f"**{ratio:.2f}**",
        "Gates in units": f"{row:,}",
        "*thesis's units*": f"{theirs.row_gates:,}",
        "Gates in registers and read-out": f"{registers:,}",
        "*thesis's registers*": f"{theirs.register_gates:,}",
        "Gates in control": f"{ours.gates - row - registers:,}",
        "*thesis's control*": f"{theirs.gates - theirs.row_gates - theirs.register_gates:,}",
        "iCE40 LUTs": f"{ours.luts:,}",
        "iCE40 MHz": f"{ours.megahertz:.0f}",
        "*thesis's MHz*": f"{theirs.megahertz:.0f}",
        "iCE40 ms": f"{ours.milliseconds(cycles):.3f}",
        "*thesis's ms*": f"{theirs.milliseconds:.3f}",
        "Inferred adders: gates": f"{inferred.gates:,}",
        "Inferred adders: LUTs": f"{inferred.luts:,}",
        "Inferred adders: MHz": f"{inferred.megahertz:.0f}",
        "Gates for the modulo-3 mode": (
            f"{synthesis.area(ntru(theirs.units, ling=True)).total() - ours.gates:,}"
        ),
    }


def unified_column(theirs: thesis.Unified) -> Column:
    ours, cycles = cost(unified(max_n=theirs.n)), unified_cycles(theirs.n)
    without_ntru = synthesis.area(unified(max_n=theirs.n, ntru=False)).total()
    return {
        "N": f"{theirs.n}",
        "Cycles": f"{cycles:,}",
        "*thesis's cycles*": f"{theirs.cycles:,}",
        "Gates": f"{ours.gates:,}",
        "*thesis's gates*": f"{theirs.gates:,}",
        "Gates outside the arithmetic": f"{ours.gates - ours.areas['dual_field_mac']:,}",
        "*thesis's control*": f"{theirs.control_gates:,}",
        "**Gates for NTRU**": f"**{ours.gates - without_ntru}**",
        "*thesis's gates for NTRU*": f"{thesis.NTRU_SUPPORT_GATES}",
        "iCE40 LUTs": f"{ours.luts:,}",
        "iCE40 MHz": f"{ours.megahertz:.0f}",
        "*thesis's MHz*": f"{theirs.megahertz:.0f}",
        "iCE40 ms": f"{ours.milliseconds(cycles):.4f}",
        "*thesis's ms*": f"{theirs.cycles / theirs.megahertz / 1000:.4f}",
    }


def application_column(theirs: thesis.Application) -> Column:
    ours, cycles = cost(unified(max_n=theirs.n)), theirs.products * unified_cycles(theirs.n)
    return {
        "Operation": theirs.name,
        "N": f"{theirs.n}",
        "Products": f"{theirs.products:,}",
        "Cycles": f"{cycles:,}",
        "*thesis's cycles*": f"{theirs.products * thesis.unified_cycles(theirs.n):,}",
        "iCE40 ms": f"{ours.milliseconds(cycles):.2f}",
        "*thesis's ms*": f"{theirs.milliseconds:.2f}",
    }


def wrapper_column(name: str, core: Design) -> Column:
    cells = synthesis.ice40_cells(axil(core))
    return {
        "Core": name,
        "iCE40 LUTs": f"{cells['SB_LUT4']:,}",
        "iCE40 LUTs, bare": f"{synthesis.ice40_luts(core):,}",
        "Block RAMs of 4 kbit": f"{cells['SB_RAM40_4K']}",
        "iCE40 MHz": f"{synthesis.ice40_megahertz(axil(core)):.0f}",
        "iCE40 MHz, bare": f"{synthesis.ice40_megahertz(core):.0f}",
    }


def table(columns: Sequence[Column]) -> str:
    """Markdown, with a row for each key."""
    head, *body = ([label, *(column[label] for column in columns)] for label in columns[0])
    rule = ["---", *["---:"] * len(columns)]
    return "\n".join(f"| {' | '.join(row)} |" for row in (head, rule, *body))


def paragraphs() -> Iterator[str]:
    versions = [
        " ".join(run("verilator", "--version").split()[:2]),
        " ".join(run("yosys", "-V").split()[:2]),
        "nextpnr " + run("nextpnr-ice40", "--version").partition("Version ")[2].strip(")\n"),
    ]
    yield (
        f"Measured with {', '.join(versions)}.\n\n"
        "- Gates are NAND2 equivalents after this Yosys script, which works module by module:\n"
        f"  `{synthesis.RECIPE}`.\n"
        "  A NAND or an inverter counts 1, and a flip-flop 6.\n"
        "- The thesis's figures are for TSMC 0.35 µm. Gate counts from different cell libraries\n"
        "  compare only roughly, and an FPGA's clock does not compare with an ASIC's.\n"
        "- Cycles are counted in simulation, on a product that is checked.\n"
        "- LUTs are the core's own, after `synth_ice40`. The clock is the median of\n"
        f"  {len(synthesis.PLACEMENT_SEEDS)} placements, with block RAM attached, by"
        f" `nextpnr-ice40 {' '.join(synthesis.ICE40)}`."
    )
    yield "### Table 9.1: the NTRU multiplier"
    yield "N = `MaxN` = 503, 8 bits, Ling adders and no modulo-3 mode, unless a row says otherwise."
    yield table([scalable_column(column) for column in thesis.TABLE_9_1])
    yield "### Table 14.1: the unified multiplier"
    yield "N = `MaxN`, and 8 bits. NTRU's gates are the difference that `Ntru` makes."
    yield table([unified_column(column) for column in thesis.TABLE_14_1])
    yield "### Table 14.2: operations on the unified multiplier"
    yield "Estimates: the thesis's count of products times one product, without the host's work."
    yield table([application_column(column) for column in thesis.TABLE_14_2])
    yield "### The cores in the AXI4-Lite wrapper"
    yield "With the default parameters. The clock leaves out paths to and from the bus."
    yield table([wrapper_column("NTRU", ntru(10)), wrapper_column("Unified", unified())])


def main() -> None:
    try:
        require("verilator", "yosys", "nextpnr-ice40")
        print("\n\n".join(paragraphs()))
    except ToolError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
