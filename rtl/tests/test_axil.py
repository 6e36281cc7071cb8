"""The AXI4-Lite wrapper: which benches run on it, and what Yosys makes of it."""

import pytest

from rtl.flow.design import Design, axil, ntru, unified
from rtl.flow.simulation import simulate
from rtl.flow.synthesis import yosys
from rtl.tests.marks import quick


@pytest.mark.parametrize(
    ("core", "sizes"),
    [
        quick(ntru(5, max_n=64), "7"),
        quick(unified(max_n=64, width=11), "3"),
        (ntru(1, max_n=1, width=3, mod3=False), "1"),
        (unified(max_n=1), "1"),
        (unified(max_n=31, width=32, ntru=False), "1,31"),
    ],
    ids=str,
)
def test_wrapper_keeps_the_bus_rules_and_multiplies_in_icarus(core: Design, sizes: str) -> None:
    simulate(axil(core), ["bus", core.kind], {"sizes": sizes}, simulator="icarus")


@pytest.mark.parametrize(
    ("core", "benches", "sizes"),
    [
        (ntru(50), ["bus", "ntru_503"], ""),
        (ntru(50, max_n=2047, width=11), ["bus", "ees401ep1"], ""),
        (unified(), ["bus", "unified", "gf_2_163"], "1,23"),
    ],
    ids=lambda value: "+".join(value) if isinstance(value, list) else str(value),
)
def test_wrapper_keeps_the_bus_rules_and_runs_schemes_in_verilator(
    core: Design, benches: list[str], sizes: str
) -> None:
    simulate(axil(core), benches, {"sizes": sizes})


@pytest.mark.quick
@pytest.mark.parametrize("core", [ntru(1), unified()], ids=str)
def test_no_output_depends_on_an_input_within_a_cycle(core: Design) -> None:
    design = axil(core)
    check = "proc; flatten; opt_clean; select -assert-none i:* %co*:-$dff o:* %i"
    yosys(design.core, design.literals, check)


@pytest.mark.parametrize(
    ("core", "script", "cell", "count"),
    [
        quick(ntru(1), "synth_ice40", "SB_RAM40_4K", 3),
        (unified(), "synth_ice40", "SB_RAM40_4K", 4),
        (ntru(1, max_n=512), "synth_ice40", "SB_RAM40_4K", 3),
        (unified(max_n=255, width=16), "synth_ice40", "SB_RAM40_4K", 4),
        (ntru(1, width=11), "synth_ecp5", "DP16KD", 3),
        (unified(), "synth_xilinx -flatten", "RAMB18E1", 4),
    ],
    ids=str,
)
def test_each_memory_is_one_block_ram(core: Design, script: str, cell: str, count: int) -> None:
    """The script stops before it builds the memories that are left from flip-flops."""
    design = axil(core)
    check = f"select -assert-count {count} t:{cell}; select -assert-none t:$mem_v2 n:*.words %i"
    yosys(design.core, design.literals, f"{script} -run :map_ffram; {check}")
