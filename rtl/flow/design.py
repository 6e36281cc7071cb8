"""A core with its parameters, and where its files lie."""

from dataclasses import dataclass
from pathlib import Path

RTL = Path(__file__).resolve().parents[1]
BUILD = RTL.parent / "build" / "rtl"
SOURCES = sorted((RTL / "src").glob("*.sv"))
WRAPPER = sorted((RTL / "axil").glob("*.sv"))
HARNESSES = sorted((RTL / "harness").glob("*.sv"))


def sources(top: str) -> list[Path]:
    """The wrapper's files are left out where they can be. Yosys's gate counts move by about 1% when
    it reads more files, even unused ones."""
    return SOURCES + WRAPPER if top == "ringmill_axil_multiplier" else SOURCES


@dataclass(frozen=True)
class Design:
    kind: str
    parameters: tuple[tuple[str, int], ...]

    @property
    def core(self) -> str:
        return f"ringmill_{self.kind}_multiplier"

    @property
    def harness(self) -> str:
        """The core with its memories. The AXI4-Lite wrapper has its own."""
        return self.core if self.kind == "axil" else f"{self.kind}_harness"

    @property
    def literals(self) -> dict[str, str]:
        """The parameters in Verilog's spelling."""
        return {
            name: f"1'b{value:d}" if isinstance(value, bool) else str(value)
            for name, value in self.parameters
        }

    def path(self, name: str) -> Path:
        """A place for one of this design's build products."""
        folder = BUILD / str(self)
        folder.mkdir(parents=True, exist_ok=True)
        return folder / name

    def __str__(self) -> str:
        return "-".join([self.kind, *(f"{name}{value:d}" for name, value in self.parameters)])


def ntru(
    units: int, *, max_n: int = 503, width: int = 8, ling: bool = False, mod3: bool = True
) -> Design:
    parameters = {"Units": units, "MaxN": max_n, "Width": width, "Ling": ling, "Mod3": mod3}
    return Design("ntru", tuple(parameters.items()))


def unified(*, max_n: int = 503, width: int = 8, ntru: bool = True) -> Design:
    return Design("unified", (("MaxN", max_n), ("Width", width), ("Ntru", ntru)))


def axil(core: Design) -> Design:
    """A core in the AXI4-Lite wrapper."""
    return Design("axil", (("Unified", core.kind == "unified"), *core.parameters))
