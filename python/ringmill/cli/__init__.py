"""The `ringmill` command. Exit status: 0 for success, 1 for a failed check, 2 for bad usage."""

import os
import signal
import sys
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

import ringmill
from ringmill._errors import DecryptionError, Error

# Each one's module and function, which load only when it is called, and its line of the help.
COMMANDS = {
    "keygen": ("keygen", "keygen", "Make a key pair."),
    "encrypt": ("encrypt", "encrypt", "Encrypt a file, in the age format."),
    "decrypt": ("encrypt", "decrypt", "Decrypt an age file."),
    "sign": ("sign", "sign", "Sign files."),
    "verify": ("sign", "verify", "Check files against their signatures."),
    "hash": ("hash", "hash_files", "Print or check digests of files."),
    "multiply": ("multiply", "multiply", "Multiply the polynomials in two files."),
    "list": ("describe", "list_algorithms", "List the algorithms and their standing."),
    "info": ("describe", "info", "Show the version and the devices."),
    "selftest": ("selftest", "selftest", "Check known answers on every device."),
    "bench": ("bench", "bench", "Measure throughput and latency."),
}
_SETTINGS: dict[str, Any] = {
    "add_completion": False,
    "pretty_exceptions_enable": False,
    "rich_markup_mode": None,
    "context_settings": {"help_option_names": ["-h", "--help"]},
}


def _load(name: str) -> Any:
    module, function, _ = COMMANDS[name]
    alone = typer.Typer(**_SETTINGS)
    alone.command(name)(getattr(import_module(f"{__name__}.{module}"), function))
    return typer.main.get_command(alone)


class _Commands(TyperGroup):
    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if args[0] in COMMANDS:
            return args[0], _load(args[0]), args[1:]
        return super().resolve_command(ctx, args)


app = typer.Typer(cls=_Commands, no_args_is_help=True, **_SETTINGS)
for _name, (_, _, _summary) in COMMANDS.items():
    app.command(_name, help=_summary)(lambda: None)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"ringmill {ringmill.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Lattice cryptography in bulk, on CPU vector units and NVIDIA GPUs."""


def _end(number: int, frame: object) -> None:
    """Unwinds, as Ctrl-C does, so that no partial file stays."""
    raise SystemExit(128 + number)


def main() -> None:
    # No command uses BLAS, whose threads would spin beside ours for a while after NumPy loads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in "stdout", "stderr":  # if it is closed, print would fail or take the other one
        if getattr(sys, stream) is None:
            setattr(sys, stream, Path(os.devnull).open("w"))  # noqa: SIM115
    for number in signal.SIGTERM, signal.SIGHUP:
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, _end)
    try:
        if (name := "".join(sys.argv[1:2])) in COMMANDS:  # Typer is slow to parse our own option
            _load(name)(sys.argv[2:], prog_name=f"ringmill {name}")
        else:
            app(prog_name="ringmill")
    except (Error, OSError, MemoryError) as error:
        from ringmill.bench.timing import WrongResult

        print(f"ringmill: {str(error) or 'out of memory'}", file=sys.stderr)
        sys.exit(1 if isinstance(error, WrongResult | DecryptionError) else 2)
