"""The `ringmill` command. Exit status: 0 for success, 1 for a failed check, 2 for bad usage."""

import signal
import sys
from typing import Annotated

import typer

import ringmill
from ringmill.bench.timing import WrongResult
from ringmill.cli import bench, describe, encrypt, hash, keys, multiply, selftest, sign

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command("keygen")(keys.keygen)
app.command("encrypt")(encrypt.encrypt)
app.command("decrypt")(encrypt.decrypt)
app.command("sign")(sign.sign)
app.command("verify")(sign.verify)
app.command("list")(describe.list_algorithms)
app.command("info")(describe.info)
app.command("selftest")(selftest.selftest)
app.command("bench")(bench.bench)
app.command("hash")(hash.hash_files)
app.command("multiply")(multiply.multiply)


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
    for number in signal.SIGTERM, signal.SIGHUP:
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, _end)
    try:
        app(prog_name="ringmill")
    except (ringmill.Error, OSError, MemoryError) as error:
        print(f"ringmill: {error}", file=sys.stderr)
        sys.exit(1 if isinstance(error, WrongResult | ringmill.DecryptionError) else 2)
