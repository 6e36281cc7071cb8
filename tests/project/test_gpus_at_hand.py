"""Which GPUs a build from source makes code for, with stand-ins for nvidia-smi and nvcc."""

import shutil

import pytest

from support import ROOT, run

CMAKE = shutil.which("cmake")
WITHOUT_A_GPU = "80-real;90a-real;80-virtual"


def write_program(path, script):
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


@pytest.mark.skipif(not CMAKE, reason="needs CMake")
@pytest.mark.parametrize(
    ("nvidia_smi", "expected"),
    [
        ("echo 9.0", "90"),
        ("echo 8.6; echo 9.0; echo 8.6", "86;90"),
        ("echo 7.5; echo 10.0", "100"),
        ("echo 12.0", "80-virtual"),
        ("echo 7.5", WITHOUT_A_GPU),
        ("echo 'NVML library version: 580.95'; exit 18", WITHOUT_A_GPU),
        (None, WITHOUT_A_GPU),
    ],
)
def test_a_build_makes_code_for_the_gpus_at_hand(tmp_path, nvidia_smi, expected):
    write_program(tmp_path / "nvcc", "for n in 75 80 86 90 100; do echo sm_$n; done")
    if nvidia_smi:
        write_program(tmp_path / "nvidia-smi", nvidia_smi)
    (tmp_path / "ask.cmake").write_text(f"""
cmake_minimum_required(VERSION 3.25)
include("{ROOT}/cmake/gpus_at_hand.cmake")
choose_cuda_architectures(chosen nvcc)
message("${{chosen}}")
""")
    done = run(CMAKE, "-P", tmp_path / "ask.cmake", env={"PATH": str(tmp_path)})
    assert done.stderr.strip() == expected
