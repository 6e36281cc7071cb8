"""The NTRU multiplier of rtl/, which only a checkout has: its cycles and its area."""

import shutil
import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ringmill._errors import Error


def cycles(n: int, units: int) -> int:
    """Of one product."""
    passes = -(-n // units)
    return passes * n + (n - (passes - 1) * units) + 3


def _checkout() -> Path | None:
    """The one that this package lies in, as its source or in its .venv."""
    core = "rtl/src/ringmill_ntru_multiplier.sv"
    return next((path for path in Path(__file__).parents if (path / core).is_file()), None)


def can_synthesise() -> bool:
    return bool(_checkout() and shutil.which("yosys"))


def can_simulate() -> bool:
    return bool(_checkout() and shutil.which("verilator") and find_spec("cocotb"))


def _flow(module: str, function: str, units: int, *arguments: int) -> Any:
    """Calls rtl.flow on the core as the thesis has it: Ling adders, and no modulo-3 mode."""
    if (root := str(_checkout())) not in sys.path:
        sys.path.append(root)
    design = import_module("rtl.flow.design").ntru(units, ling=True, mod3=False)
    try:
        return getattr(import_module(f"rtl.flow.{module}"), function)(design, *arguments)
    except import_module("rtl.flow.tools").ToolError as error:
        raise Error(str(error)) from error


def synthesised_gates(units: int) -> int:
    """NAND2 equivalents."""
    return int(_flow("synthesis", "area", units).total())


def simulated_cycles(n: int, units: int) -> int:
    """Of a product that the bench checks."""
    return int(_flow("report", "count_cycles", units, n))
