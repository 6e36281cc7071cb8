"""Helpers that several test files use."""

import gzip
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import ringmill

ROOT = Path(__file__).parents[1]
VECTORS = Path(os.environ.get("RINGMILL_VECTORS", ROOT.parent / "shared" / "vectors"))
DEEP = bool(os.environ.get("RINGMILL_DEEP"))
GPUS = ringmill.devices()[1:]
PAGES = ["README.md", *sorted(f"docs/{path.name}" for path in ROOT.glob("docs/*.md"))]
EMULATED = any(gpu.description == "Emulator" for gpu in GPUS)

# Goes before a command that reads its peak memory, `ru_maxrss`. Linux keeps that peak across exec,
# so a child of pytest starts with pytest's. A child of this shell starts with the shell's.
OWN_PEAK_MEMORY = "sh", "-c", '"$@"; exit', "sh"


def python_examples(page):
    """A page's Python examples as one program, in which each line keeps its number."""
    parts = re.split(r"(?s)(?<=```python\n)(.*?)(?=```)", (ROOT / page).read_text())
    kept = (part if i % 2 else "\n" * part.count("\n") for i, part in enumerate(parts))
    return "".join(kept).rstrip()


def of_kind(kind):
    return [algorithm for algorithm in ringmill.algorithms() if algorithm.kind == kind]


def fixed_bytes(label, size):
    return hashlib.shake_128(str(label).encode()).digest(size)


def fixed_rows(label, count, size):
    return np.frombuffer(fixed_bytes(label, count * size), np.uint8).reshape(count, size).copy()


def mixed_messages(algorithm, count):
    """Lengths from empty to the longest."""
    most = algorithm.max_message_size
    return [
        fixed_bytes(("message", i), (i * (most - 37) + most) % (most + 1)) for i in range(count)
    ]


def as_list(rows):
    return [row.tobytes() for row in rows]


def run(*command, env=None, status=0):
    done = subprocess.run(
        [str(part) for part in command],
        capture_output=True,
        text=True,
        env={**os.environ, **(env or {})},
        check=False,
        timeout=3600 if DEEP else 1200,
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done


def run_python(code, *before, **options):
    return run(*before, sys.executable, "-c", code, **options).stdout


def pack_fields(values, width):
    """Lowest bit first."""
    bits = np.asarray(values, np.int64).reshape(-1, 1) >> np.arange(width) & 1
    return np.packbits(bits.astype(np.uint8), bitorder="little").tobytes()


def unpack_fields(data, width):
    bits = np.unpackbits(np.frombuffer(data, np.uint8), bitorder="little")
    return bits.reshape(-1, width).astype(np.int64) @ (1 << np.arange(width))


def reversed_bits(width):
    return np.array([int(f"{i:0{width}b}"[::-1], 2) for i in range(1 << width)])


def powers(base, count, modulus):
    return np.array([pow(base, e, modulus) for e in range(count)])


def acvp_groups(folder, name, algorithm):
    with gzip.open(VECTORS / folder / f"acvp-{name}.json.gz") as file:
        groups = [g for g in json.load(file)["testGroups"] if g["parameterSet"] == algorithm]
    assert groups
    return groups


def hex_field(records, name):
    return [bytes.fromhex(record[name]) for record in records]


def peer(name, *probe):
    """A program from RINGMILL_PEERS or the PATH, if it runs with these arguments; else a skip."""
    path = shutil.which(name, path=os.environ.get("RINGMILL_PEERS")) or shutil.which(name)
    if not path or subprocess.run([path, *probe], capture_output=True, check=False).returncode:
        pytest.skip(f"needs a recent {name}")
    return path


def command(*arguments, **options):
    return run(sys.executable, "-m", "ringmill", *arguments, **options)


def refused(message):
    return pytest.raises(ringmill.InputError, match=re.escape(message))
