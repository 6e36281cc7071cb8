"""AddressSanitizer, UndefinedBehaviorSanitizer, ThreadSanitizer and libFuzzer.

The quick forms build the portable target alone.
"""

import os
import re
import sys

import numpy as np
import pytest
from checks import CLANG, LONG_RECORDS, TARGETS, WORKLOADS, build, needs

from support import DEEP, OWN_PEAK_MEMORY, ROOT, run

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="is tested on Linux alone")

FLAGS = {
    "address": "-O1 -fsanitize=address,undefined -fno-sanitize-recover=all",
    "thread": "-O1 -fsanitize=thread",
}
OPTIONS = [] if DEEP else ["RINGMILL_PORTABLE=ON"]
BUILT_TARGETS = TARGETS if DEEP else ["portable"]


def with_address_sanitizer():
    flags = FLAGS["address"] + " -fsanitize=fuzzer-no-link"
    return build(f"address-{len(OPTIONS)}", CLANG, flags, "threads", "fuzz", options=OPTIONS)


def test_no_step_misuses_memory_or_has_undefined_behaviour():
    program, workloads = with_address_sanitizer() / "threads", WORKLOADS + LONG_RECORDS
    for target in BUILT_TARGETS:
        assert run(program, target, 2, *workloads).stdout.count("passed") == len(workloads)
    for fault, found in ("overrun", "heap-buffer-overflow"), ("overflow", "integer overflow"):
        assert found in run(program, "portable", 1, f"planted-{fault}", status=1).stderr


def test_eight_threads_on_one_key_do_not_race():
    folder = build(f"thread-{len(OPTIONS)}", CLANG, FLAGS["thread"], "threads", options=OPTIONS)
    for count in 1, 3:
        done = run(folder / "threads", BUILT_TARGETS[-1], count, *WORKLOADS)
        assert done.stdout.count("passed") == len(WORKLOADS)
    assert "data race" in run(folder / "threads", "portable", 1, "planted-race", status=66).stderr


def fuzz(target, tmp_path, *options, status=0):
    command = with_address_sanitizer() / "fuzz", f"-artifact_prefix={tmp_path}/", "-max_len=256"
    env = {"RINGMILL_FUZZ": target}
    return run(*OWN_PEAK_MEMORY, *command, *options, env=env, status=status).stderr


FUZZ_TARGETS = ["keys", "ciphertexts", "signatures", "layouts", "states", "names", "rings"]
FUZZ_TARGETS += ["sealed", "packed", "points"]


@pytest.mark.parametrize("target", FUZZ_TARGETS)
def test_the_fuzzer_finds_nothing(target, tmp_path):
    options = ["-max_total_time=120"] if DEEP else ["-seed=1", "-runs=200"]
    log = fuzz(target, tmp_path, "-len_control=0", *options)
    print(*log.splitlines()[-2:], sep="\n")
    assert "Done" in log


def test_the_fuzzers_memory_limit_leaves_out_pytests_memory(tmp_path):
    limit_mib = 256
    np.ones(limit_mib << 20, np.uint8)  # takes this process's peak past the limit
    log = fuzz("names", tmp_path, "-seed=1", "-runs=10", f"-rss_limit_mb={limit_mib}")
    assert max(map(int, re.findall(r"rss: (\d+)Mb", log))) < limit_mib


def test_the_fuzzer_finds_a_planted_overread(tmp_path):
    assert "AddressSanitizer" in fuzz("planted", tmp_path, "-seed=1", "-runs=5000000", status=1)


@pytest.mark.deep
@pytest.mark.parametrize("kind", FLAGS)
def test_the_suite_passes_under_a_sanitizer(kind, tmp_path):
    """With the binding too. Python itself is not instrumented, and frees little as it exits."""
    needs("gcc")
    folder = ROOT / "build/checks" / f"suite-{kind}"
    settings = {
        "build-dir": folder,
        "cmake.build-type": "None",
        "cmake.define.RINGMILL_CUDA": "OFF",
        "cmake.define.CMAKE_CXX_COMPILER": "g++",
        "cmake.define.CMAKE_CXX_FLAGS": FLAGS[kind],
        "install.strip": "false",
    }
    install = ["--no-deps", "--no-build-isolation", "--upgrade", "--target", folder / "site", ROOT]
    run(
        sys.executable,
        "-m",
        "pip",
        "install",
        *(f"-C{k}={v}" for k, v in settings.items()),
        *install,
    )
    libraries = f"lib{kind[0]}san.so", "libstdc++.so"
    # glibc frees a detached thread's storage once the kernel has ended it, which TSan cannot see.
    # Nor can it see the atomic operations in PyArrow's libraries, which are not instrumented.
    (tmp_path / "suppressions").write_text("race:_dl_deallocate_tls\nrace:/pyarrow/\n")
    if kind == "thread":  # Importing Polars crashes under TSan, so its tests are made to skip.
        (folder / "site/polars.py").write_text("raise ModuleNotFoundError(name='polars')\n")
    env = {
        "LD_PRELOAD": " ".join(
            run("gcc", f"-print-file-name={x}").stdout.strip() for x in libraries
        ),
        "PYTHONPATH": os.pathsep.join([str(folder / "site"), os.environ.get("PYTHONPATH", "")]),
        "ASAN_OPTIONS": "detect_leaks=0:allocator_may_return_null=1",
        "TSAN_OPTIONS": "halt_on_error=1:allocator_may_return_null=1:die_after_fork=0"
        f":suppressions={tmp_path}/suppressions:log_path={tmp_path}/report",
    }
    unset = ["env", "-u", "RINGMILL_BUILD", "-u", "RINGMILL_DEEP"]
    chosen = "not heavy and not races" if kind == "thread" else "not heavy"
    pytest_options = ["-q", "-p", "no:cacheprovider", "-n", os.cpu_count(), "-m", chosen]
    # These cap the address space or bring a sanitizer of their own.
    left_out = "trust", "formats/test_limits.py", "fuzz"
    tests = [ROOT / "tests", *(f"--ignore={ROOT / 'tests' / name}" for name in left_out)]
    assigned = (f"{name}={value}" for name, value in env.items())
    command = *unset, *assigned, sys.executable, "-m", "pytest", *pytest_options, *tests
    try:
        summary = run(*command).stdout
    finally:  # pytest loses the output of a worker that a report has ended
        print(*(report.read_text() for report in tmp_path.glob("report.*")))
    print(summary.splitlines()[-1])
    assert " passed" in summary
