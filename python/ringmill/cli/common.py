"""Arguments and output that the commands share.

A command's `--help` imports its module, and must not wait for NumPy or Rich. So the commands write
public names as `ringmill.Name`, which is imported on first use, and import anything else that needs
NumPy within their functions.
"""

import json
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated

import ringmill
from ringmill._schemes.base import AlgorithmBase
from ringmill.cli.parser import Argument, Option

if TYPE_CHECKING:
    from rich.table import Table

Names = Annotated[
    list[str] | None, Argument("NAME...", help="Algorithms, as `ringmill list` names them.")
]
AsJson = Annotated[bool, Option("--json", help="Print JSON instead.")]
DeviceName = Annotated[
    str | None,
    Option("--device", help="cpu, cuda, cuda:N, or auto for the best. Default: each."),
]
Force = Annotated[bool, Option("--force", "-f", help="Replace files that exist.")]
PassphraseFile = Annotated[
    str | None,
    Option(metavar="PATH", help="A file that holds the key's passphrase, as one line."),
]


def print_table(table: "Table", *, fit_terminal: bool = True) -> None:
    """Prints a table without the spaces that Rich pads its lines with.

    It is narrowed to fit a terminal, if `fit_terminal` is set, but never for a file or a pipe.
    """
    from rich.console import Console

    width = None if fit_terminal and sys.stdout.isatty() else 200
    console = Console(markup=False, highlight=False, width=width)
    with console.capture() as captured:
        console.print(table)
    for line in captured.get().splitlines():
        print(line.rstrip())


def print_json(value: object) -> None:
    """Prints a value as indented JSON."""
    print(json.dumps(value, indent=2))


def checked_algorithm(name: str, device: str = "cpu") -> "ringmill.Algorithm":
    """The algorithm with this name. Raises if it is unknown, or if the device is bad or absent."""
    return AlgorithmBase(name, device).algorithm


def warn_if_not_standard(algorithms: Iterable[str]) -> None:
    """Prints the caution of each named algorithm that is not a standard."""
    for name in dict.fromkeys(algorithms):
        if (algorithm := checked_algorithm(name)).status != "standard":
            print(
                f"ringmill: {name} is a {algorithm.status} scheme. {algorithm.caution}",
                file=sys.stderr,
            )


def chosen_algorithms(names: list[str] | None) -> "list[ringmill.Algorithm]":
    """The named algorithms, or all of them if there are no names."""
    return [checked_algorithm(name) for name in names or []] or ringmill.algorithms()


def chosen_devices(name: str | None) -> "list[ringmill.Device]":
    """The devices that --device asks for, or all of them if it was not given."""
    found = ringmill.devices()
    if name is None:
        return found
    checked_algorithm(ringmill.algorithms()[0].name, name)  # to check the device
    kind, _, number = name.lower().partition(":")
    if kind == "auto":
        return found[1:2] or found
    return [d for d in found if d == (kind if kind == "cpu" else f"cuda:{int(number or 0)}")]
