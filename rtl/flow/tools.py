"""Running the external programs."""

import shutil
import subprocess
from pathlib import Path


class ToolError(Exception):
    """A program is missing, or it failed."""


def require(*programs: str) -> None:
    """Debian's package for each of these programs has the program's name."""
    if missing := " ".join(name for name in programs if shutil.which(name) is None):
        raise ToolError(f"not found: {missing}. On Debian: apt-get install {missing}")


def run(program: str, *arguments: str | Path) -> str:
    """Everything that the program printed."""
    require(program)
    done = subprocess.run(
        [program, *arguments], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    if done.returncode != 0:
        raise ToolError(f"{program} failed:\n{tail(done.stdout)}")
    return done.stdout


def tail(log: str) -> str:
    return "\n".join(log.splitlines()[-80:])
