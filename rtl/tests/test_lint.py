"""Verilator, Yosys and Icarus take good parameters without a warning, and name the bad ones."""

import pytest

from rtl.flow.design import Design, axil, ntru, unified
from rtl.flow.simulation import elaborate_in_icarus, lint
from rtl.flow.synthesis import yosys
from rtl.flow.tools import ToolError


def elaborate(design):
    yosys(design.core, design.literals, "proc; flatten; check -assert")


def icarus(design: Design) -> None:
    assert elaborate_in_icarus(design) == ""


each_tool = pytest.mark.parametrize("check", [lint, elaborate, icarus])


@each_tool
@pytest.mark.parametrize(
    "design",
    [
        ntru(10),
        ntru(1, ling=True, mod3=False),
        ntru(50, max_n=1499, width=11, ling=True),
        ntru(1, max_n=1, width=3, ling=True),
        ntru(20, max_n=7),
        ntru(16, max_n=512, width=16),
        unified(),
        unified(max_n=1, width=2),
        unified(max_n=511, width=11),
        unified(max_n=32, width=32, ntru=False),
        axil(ntru(10)),
        axil(ntru(1, max_n=1, width=3, mod3=False)),
        axil(ntru(4, max_n=512, width=11, ling=True)),
        axil(unified()),
        axil(unified(max_n=2047, width=32, ntru=False)),
    ],
    ids=str,
)
def test_good_parameters_get_no_warning(check, design):
    check(design)


@each_tool
@pytest.mark.parametrize(
    ("design", "message"),
    [
        (ntru(0), "Units must be at least 1"),
        (ntru(1, max_n=0), "MaxN must be at least 1"),
        (ntru(1, width=2), "Width must be at least 3"),
        (unified(max_n=0), "MaxN must be at least 1"),
        (unified(width=1), "Width must be at least 2"),
        (axil(ntru(0)), "Units must be at least 1"),
        (axil(unified(width=1)), "Width must be at least 2"),
        (axil(ntru(1, max_n=2048)), "MaxN must be from 1 to 2047"),
        (axil(ntru(1, width=33)), "Width must be at most 32"),
    ],
    ids=str,
)
def test_bad_parameter_is_named(check, design, message):
    if check is icarus and message.endswith("at least 1"):
        message = "greater than zero"  # Icarus refuses a signal of no bits before the check runs
    with pytest.raises(ToolError, match=message):
        check(design)
