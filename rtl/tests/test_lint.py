"""Verilator and Yosys take good parameters without a warning, and name the bad ones."""

import pytest

from rtl.flow.design import ntru, unified
from rtl.flow.simulation import lint
from rtl.flow.synthesis import yosys
from rtl.flow.tools import ToolError


def elaborate(design):
    yosys(design.core, design.literals, "proc; flatten; check -assert")


either_tool = pytest.mark.parametrize("check", [lint, elaborate])


@either_tool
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
    ],
    ids=str,
)
def test_good_parameters_get_no_warning(check, design):
    check(design)


@either_tool
@pytest.mark.parametrize(
    ("design", "message"),
    [
        (ntru(0), "Units must be at least 1"),
        (ntru(1, max_n=0), "MaxN must be at least 1"),
        (ntru(1, width=2), "Width must be at least 3"),
        (unified(max_n=0), "MaxN must be at least 1"),
        (unified(width=1), "Width must be at least 2"),
    ],
    ids=str,
)
def test_bad_parameter_is_named(check, design, message):
    with pytest.raises(ToolError, match=message):
        check(design)
