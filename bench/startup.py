"""How long the file commands take on a small file, beside Python's own start.

Usage: python bench/startup.py [RUNS]
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

RINGMILL = [sys.executable, "-c", "from ringmill.cli import main; main()"]  # as its script does
KEYS = {"hybrid": "", "ML-KEM": "ML-KEM-768", "ML-DSA": "ML-DSA-65"}
LINES = [
    "encrypt -k hybrid.pub data -o data.age --force",
    "decrypt -k hybrid data.age -o copy --force",
    "encrypt -k ML-KEM.pub data -o data.age --force",
    "decrypt -k ML-KEM data.age -o copy --force",
    "sign -k ML-DSA data --force",
    "verify -k ML-DSA.pub data",
]


def seconds(command: list[str], folder: str) -> float:
    """The time of one run. Bytecode is cached, as it is in an installed package."""
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
    return time.perf_counter() - start


def main(runs: int = 20) -> None:
    """The commands take turns, and the quickest run of each counts."""
    commands = {"python -c pass": [sys.executable, "-c", "pass"]}
    commands |= {line: [*RINGMILL, *line.split()] for line in LINES}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "data").write_bytes(bytes(1000))
        for path, name in KEYS.items():
            seconds([*RINGMILL, "keygen", *name.split(), "-o", path], folder)
        turns = [[seconds(each, folder) for each in commands.values()] for _ in range(runs)]
    best = [min(times) for times in zip(*turns, strict=True)]
    for name, taken in zip(commands, best, strict=True):
        print(f"{name:48} {1e3 * taken:5.0f} ms {taken / best[0]:5.1f} x")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
