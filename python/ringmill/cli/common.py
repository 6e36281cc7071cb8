"""Arguments and output that the commands share."""

import json
import sys
from typing import TYPE_CHECKING, Annotated

import typer

import ringmill
from ringmill._named import Named

if TYPE_CHECKING:
    from rich.console import Console

Names = Annotated[
    list[str] | None, typer.Argument(help="Algorithms, as `ringmill list` names them.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON instead.")]
DeviceName = Annotated[
    str | None,
    typer.Option("--device", help="cpu, cuda, cuda:N, or auto for the best. Default: each."),
]
Force = Annotated[bool, typer.Option("--force", "-f", help="Replace files that exist.")]


def console() -> "Console":
    """Prints text as it is, and wraps no table that goes to a file or a pipe."""
    from rich.console import Console  # slow to import

    return Console(markup=False, highlight=False, width=None if sys.stdout.isatty() else 200)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def chosen_algorithms(names: list[str] | None) -> list[ringmill.Algorithm]:
    return [Named(name, "cpu").algorithm for name in names or []] or ringmill.algorithms()


def chosen_devices(name: str | None) -> list[ringmill.Device]:
    found = ringmill.devices()
    if name is None:
        return found
    Named(ringmill.algorithms()[0].name, name)  # raises for a bad or absent device
    kind, _, number = name.lower().partition(":")
    if kind == "auto":
        return found[1:2] or found
    return [d for d in found if d == (kind if kind == "cpu" else f"cuda:{int(number or 0)}")]
