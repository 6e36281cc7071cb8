"""Verilator and Icarus: lint, and simulation under cocotb."""

import functools
import io
import os
import shutil
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any, Literal, TypeAlias

from rtl.flow import synthesis
from rtl.flow.design import BUILD, HARNESSES, Design, sources
from rtl.flow.tools import ToolError, require, run, tail

with warnings.catch_warnings(action="ignore"):  # that the runner is experimental
    from cocotb.runner import get_results, get_runner  # type: ignore

Simulator: TypeAlias = Literal["verilator", "icarus"]

# Registers start as noise, so a missing reset shows. In Icarus they start as X.
_NOISE = ["+verilator+rand+reset+2"]


def lint(design: Design) -> str:
    """Verilator's remarks. It raises on a warning."""
    overrides = (f"-G{name}={value}" for name, value in design.literals.items())
    arguments = ("--lint-only", "-Wall", "--top", design.core, *overrides)
    return run("verilator", *arguments, *sources(design.core))


def elaborate_in_icarus(design: Design) -> str:
    """Icarus's remarks. The design runs for no time, which is when its parameters are checked."""
    model = design.path("elaborated.vvp")
    overrides = (f"-P{design.core}.{name}={value}" for name, value in design.literals.items())
    arguments = ("-g2012", "-Wall", "-o", str(model), "-s", design.core, *overrides)
    return run("iverilog", *arguments, *sources(design.core)) + run("vvp", model)


def simulate(
    design: Design,
    benches: Iterable[str],
    options: Mapping[str, object] | None = None,
    *,
    gates: bool = False,
    simulator: Simulator = "verilator",
) -> None:
    """Runs modules of rtl/bench, which find `options` in `cocotb.plusargs`, and raises if a test
    fails. With `gates` the core is the netlist whose area the report counts."""
    runner, seed = _build(design, gates, simulator), int(os.environ.get("RANDOM_SEED", 1))
    log = runner.build_dir / "run.log"
    with _logged(log):
        results = runner.test(
            test_module=[f"rtl.bench.{name}" for name in benches],
            hdl_toplevel=design.harness,
            plusargs=[
                *_NOISE,
                f"+verilator+seed+{seed}",
                *(f"+{name}={value}" for name, value in (options or {}).items()),
            ],
            seed=seed,
            log_file=log,
        )
        tests, failures = get_results(results)
        if failures or not tests:
            raise SystemExit(f"{failures} of {tests} tests failed")


@functools.cache
def _build(design: Design, gates: bool, simulator: Simulator) -> Any:
    if simulator == "icarus":
        require("iverilog")
        arguments = []
    else:
        require("verilator", "g++", "make")
        arguments = ["--timing", *(["-Wno-fatal"] if gates else [])]
    if shutil.which("ccache"):  # every model links the same run-time library
        os.environ.setdefault("OBJCACHE", "ccache")
        os.environ.setdefault("CCACHE_DIR", str(BUILD / "ccache"))
    runner, folder = get_runner(simulator), design.path(simulator + ("-gates" if gates else ""))
    core = [synthesis.netlist(design)] if gates else sources(design.core)
    log = folder.with_suffix(".log")
    with _logged(log):
        runner.build(
            sources=[*core, *HARNESSES],
            hdl_toplevel=design.harness,
            parameters=design.literals,
            build_args=arguments,
            build_dir=folder,
            log_file=log,
        )
    return runner


@contextmanager
def _logged(log: Path) -> Iterator[None]:
    """Silences cocotb's runner, and turns its exit into an error that quotes the log."""
    try:
        with redirect_stdout(io.StringIO()):
            yield
    except SystemExit as stop:
        raise ToolError(f"{stop}\n{log} ends:\n{tail(log.read_text())}") from None
