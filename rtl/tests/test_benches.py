"""Which benches run on which designs."""

import pytest

from ringmill.bench.papers import orourke
from rtl.flow.design import Design, ntru, unified
from rtl.flow.report import count_cycles
from rtl.flow.simulation import simulate
from rtl.tests.marks import quick

# The quick subset builds only these.
NTRU_8, NTRU_11, UNIFIED_8 = ntru(10, ling=True), ntru(5, width=11), unified()


@pytest.mark.parametrize(
    ("design", "sizes"),
    [
        *((ntru(units, ling=True), "7,107,503") for units in (1, 2, 5, 20, 50)),
        quick(NTRU_8, "7,107,503"),
        quick(NTRU_11, "7,107"),
        (ntru(50, width=11, ling=True), "7,107,503"),
        (ntru(15, ling=True, mod3=False), "7,107,503"),
        (ntru(1, max_n=1, width=3), "1"),
        (ntru(20, max_n=7, width=4), "7"),
        (ntru(4, max_n=16), "15,16"),
        quick(UNIFIED_8, "1,2,3,7,107"),
        (UNIFIED_8, "503"),
        (unified(width=11), "1,2,7,107"),
        (unified(max_n=32, width=32, ntru=False), "1,2,7,32"),
        (unified(max_n=7, width=3), "2,3,7"),
        (unified(max_n=1), "1"),
    ],
    ids=str,
)
def test_core_keeps_the_protocol_and_multiplies(design, sizes):
    simulate(design, ["protocol", design.kind], {"sizes": sizes})


@pytest.mark.parametrize("design", [NTRU_8, NTRU_11, UNIFIED_8], ids=str)
def test_core_does_the_same_in_icarus(design: Design) -> None:
    simulate(design, ["protocol", design.kind], {"sizes": "1,7,23"}, simulator="icarus")


@pytest.mark.parametrize(
    ("bench", "design"),
    [
        quick("ntru_503", NTRU_8),
        ("ntru_503", UNIFIED_8),
        quick("ees401ep1", NTRU_11),
        ("ees401ep1", unified(width=11)),
        quick("rsa_1024", UNIFIED_8),
        ("rsa_1024", unified(max_n=32, width=32, ntru=False)),
        quick("gf_2_163", UNIFIED_8),
        ("gf_2_163", unified(max_n=32, width=32, ntru=False)),
    ],
    ids=str,
)
def test_scheme_runs_on_the_core(bench, design):
    simulate(design, [bench])


@pytest.mark.parametrize("design", [NTRU_8, UNIFIED_8], ids=str)
def test_synthesised_gates_multiply(design):
    simulate(design, [design.kind], {"sizes": "1,7,23"}, gates=True)


@pytest.mark.parametrize(
    ("design", "n"), [quick(NTRU_8, 503), quick(NTRU_11, 5), (ntru(50, ling=True), 7)], ids=str
)
def test_the_benchmarks_formula_gives_the_simulated_cycles(design, n):
    assert orourke.multiplier_cycles(n, dict(design.parameters)["Units"]) == count_cycles(design, n)
