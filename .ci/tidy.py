#!/usr/bin/env python3
"""Runs clang-tidy once on each source of a build that has the tests. Usage: tidy.py BUILD

Vector code is read as its AVX2 build, and CUDA kernels as the emulator's C++.
CLANG_TIDY may name the program. Version 22 passes over the system's headers, which saves two thirds
of the time.
"""

import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

root = Path(__file__).resolve().parents[1]
program = os.environ.get("CLANG_TIDY", "clang-tidy")
chosen: dict[str, dict[str, str]] = {}
for entry in json.loads((Path(sys.argv[1]) / "compile_commands.json").read_text()):
    command, source = entry["command"], entry["file"]
    ours = Path(source).is_relative_to(root) and ".venv" not in Path(source).parts
    if ours and "nvcc" not in command.split()[0] and (source not in chosen or "=avx2" in command):
        chosen[source] = entry

with tempfile.TemporaryDirectory() as folder:
    (Path(folder) / "compile_commands.json").write_text(json.dumps(list(chosen.values())))

    def is_clean(source: str) -> bool:
        done = subprocess.run(
            [program, "--quiet", "-p", folder, source], capture_output=True, text=True
        )
        if done.returncode:
            print(done.stdout + done.stderr, flush=True)
        return done.returncode == 0

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(is_clean, chosen))
print(f"clang-tidy: {sum(results)} of {len(results)} sources are clean")
sys.exit(not all(results))
