"""FuseSoC builds from rtl/ringmill.core, alone and for a design that depends on it."""

import sys
from pathlib import Path

import pytest

from rtl.flow.design import RTL, SOURCES, WRAPPER
from rtl.flow.tools import ToolError, run

CORE = "ringmill:rtl:multipliers"
DEPENDENT = f"""CAPI=2:
name: ::dependent:0
filesets:
  rtl:
    depend: ["{CORE}"]
targets:
  lint:
    filesets: [rtl]
    toplevel: ringmill_ntru_multiplier
    flow: lint
    flow_options: {{tool: verilator, verilator_options: [-Wall]}}
"""


def fusesoc(folder: Path, target: str, *arguments: str) -> None:
    """Runs a target, with no configuration of the user's, and writes only under `folder`."""
    config = folder / "fusesoc.conf"
    config.write_text(f"[main]\nbuild_root = {folder}/build\ncache_root = {folder}/cache\n")
    options = ("--config", config, "--cores-root", RTL, "--cores-root", folder)
    run(sys.executable, "-m", "fusesoc.main", *options, "run", "--target", target, *arguments)


@pytest.mark.parametrize("target", ["lint", "icarus"])
def test_target_passes_and_takes_parameters(target: str, tmp_path: Path) -> None:
    fusesoc(tmp_path, target, CORE, "--Unified=1", "--Width=2", "--Ntru=0")
    fusesoc(tmp_path, target, CORE, "--MaxN=107", "--Units=3", "--Ling=1", "--Mod3=0")
    with pytest.raises(ToolError, match="Width must be at least 3"):
        fusesoc(tmp_path, target, CORE, "--Width=2")


def test_a_dependent_design_gets_every_source_file(tmp_path: Path) -> None:
    (tmp_path / "dependent.core").write_text(DEPENDENT)
    fusesoc(tmp_path, "lint", "dependent")
    assert {path.name for path in tmp_path.rglob("*.sv")} == {
        path.name for path in SOURCES + WRAPPER
    }
