"""The `ringmill` command. Exit status: 0 for success, 1 for a failed check, 2 for bad usage."""

import gc
import os
import signal
import sys
from collections.abc import Callable
from importlib import import_module

import ringmill
from ringmill._errors import DecryptionError, Error
from ringmill.cli import standard_streams
from ringmill.cli.parser import Parser, no_such, refuse

# For each command: its module, its function and its line in the help. A module is imported only
# when its command runs.
COMMANDS = {
    "keygen": ("keygen", "keygen", "Make a key pair."),
    "pubkey": ("pubkey", "pubkey", "Write the public key of a secret key or a certificate."),
    "encrypt": ("encrypt", "encrypt", "Encrypt a file, in the age format."),
    "decrypt": ("encrypt", "decrypt", "Decrypt an age file."),
    "sign": ("sign", "sign", "Sign files."),
    "verify": ("sign", "verify", "Check files against their signatures."),
    "hash": ("hash", "hash_files", "Print or check digests of files."),
    "multiply": ("multiply", "multiply", "Multiply the polynomials in two files."),
    "ntt": ("ntt", "ntt", "Transform the polynomials in a file."),
    "list": ("describe", "list_algorithms", "List the algorithms and their standing."),
    "info": ("describe", "info", "Show the version and the devices."),
    "selftest": ("selftest", "selftest", "Check known answers on every device."),
    "bench": ("bench", "bench", "Measure throughput and latency."),
}
_USAGE = "[OPTIONS] COMMAND [ARGS]..."
_HELP = f"""Usage: ringmill {_USAGE}

  Lattice cryptography in bulk, on CPU vector units and NVIDIA GPUs.

  ringmill is unaudited: its security has had no independent review.

Options:
  --version   Show the version.
  -h, --help  Show this message and exit.

Commands:
""" + "\n".join(f"  {name:10}{summary}" for name, (_, _, summary) in COMMANDS.items())


def _load(name: str) -> Callable[..., int | None]:
    """Imports a command's function, which returns its exit status or None for 0."""
    module, function_name, _ = COMMANDS[name]
    if (path := f"{__name__}.{module}") not in sys.modules:
        # Modules are never garbage, but searching them, now and at exit, would take a tenth of a
        # short command's time. No key has been read yet, so none is kept from being wiped.
        gc.disable()
        import_module(path)
        gc.freeze()
        gc.enable()
    function: Callable[..., int | None] = getattr(sys.modules[path], function_name)
    return function


def run(words: list[str]) -> int:
    """Runs the command line that follows "ringmill", and returns its status."""
    match words:
        case ["--", name, *rest] | [name, *rest] if name in COMMANDS:
            function = _load(name)
            return function(**Parser(f"ringmill {name}", function).parse(rest)) or 0
        case ["--version", *_]:
            print(f"ringmill {ringmill.__version__}")
        case ["-h" | "--help", *_]:
            print(_HELP)
        case [] | ["--"]:
            print(_HELP, file=sys.stderr)
            return 2
        case ["--", name, *_]:
            refuse("ringmill", _USAGE, no_such("command", name, COMMANDS))
        case [name, *_]:
            kind = "option" if name.startswith("-") else "command"
            refuse("ringmill", _USAGE, no_such(kind, name, [*COMMANDS, "--help", "--version"]))
    return 0


def _exit_on_signal(number: int, frame: object) -> None:
    """Exits by an exception, as Ctrl-C does, so that partial files are cleaned up."""
    raise SystemExit(128 + number)


def main() -> None:
    """Runs the command that sys.argv gives, and exits with its status."""
    # No command uses BLAS, whose threads would spin beside ours for a while after NumPy loads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    standard_streams.install()
    for number in signal.SIGTERM, signal.SIGHUP:
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, _exit_on_signal)
    try:
        try:
            sys.exit(run(sys.argv[1:]))
        finally:
            sys.stdout.flush()  # while a failure can still be reported
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    except (Error, OSError, MemoryError) as error:
        from ringmill.bench.timing import WrongResult

        print(f"ringmill: {str(error) or 'out of memory'}", file=sys.stderr)
        sys.exit(1 if isinstance(error, WrongResult | DecryptionError) else 2)
