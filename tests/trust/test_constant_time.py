"""No secret steers a branch, an address or a division, or changes the time, on the CPU."""

import platform
import re

import pytest
from checks import CLANG, EVERY, LONG_RECORDS, TARGETS, WORKLOADS, build, needs

from support import DEEP, ROOT, run

VALGRIND = ["valgrind", "--quiet", "--error-exitcode=9", "--error-limit=no"]
UNDER_VALGRIND = [target for target in TARGETS if target != "avx512"]
x86_only = pytest.mark.skipif(platform.machine() != "x86_64", reason="knows x86-64 alone")


# These differ from other sets in their sizes alone, and take Valgrind minutes.
SLOW = re.compile(r"mls-2015-(?!401)|glp-(2048|4096|8192)")


def check_under_valgrind(program, target, workloads):
    needs("valgrind")
    if not program.exists():
        pytest.skip("needs Valgrind's headers")
    run(*VALGRIND, program, target, 2, *(name for name in workloads if not SLOW.match(name)))
    run(*VALGRIND, program, target, 11, "swifftx-256", "swifft", "ML-KEM-512", "ees401ep1")
    run(*VALGRIND, program, target, 2, *LONG_RECORDS)
    planted = ["planted-branch", "planted-address", "planted-division"]
    found = run(*VALGRIND, program, target, 1, *planted, status=9).stdout
    assert found.splitlines() == [f"{name} step leaks" for name in planted]


@x86_only
@pytest.mark.parametrize("target", UNDER_VALGRIND)
def test_valgrind_sees_no_use_of_a_secret(built, target):
    check_under_valgrind(built("secrets"), target, WORKLOADS)


@x86_only
@pytest.mark.deep
@pytest.mark.parametrize("level", ["O2", "O3", "Os"])
@pytest.mark.parametrize("compiler", ["gcc", CLANG])
def test_every_compiler_keeps_constant_time_and_wipes(compiler, level):
    flags = f"-{level} -DNDEBUG" + (" -fno-integrated-as" if compiler == CLANG else "")
    folder = build(level, compiler, flags, "secrets", "wiping_over_nothing")
    for target in TARGETS:
        run(folder / "wiping_over_nothing", target, 2, 1, *EVERY)
    for target in UNDER_VALGRIND:
        check_under_valgrind(folder / "secrets", target, EVERY)


def unexplained_declassifications(text):
    lines = text.splitlines()
    return [
        line.strip()
        for before, line in zip(["", *lines], lines, strict=False)
        if "ct::declassify(" in line and "//" not in before and "//" not in line
    ]


def test_every_declassification_has_its_reason_beside_it():
    sources = [path.read_text() for path in (ROOT / "src").rglob("*.*")]
    assert sum(text.count("ct::declassify(") for text in sources) > 10
    assert [line for text in sources for line in unexplained_declassifications(text)] == []
    assert unexplained_declassifications("int x;\nif (ct::declassify(ok)) return;")


# The kernels that may divide, and what. Valgrind checks their operands on the targets that it runs.
MAY_DIVIDE = {
    r"::run_teams<|RejectionLoop<|::run\(ringmill::glp::": "items among teams, and slots",
    r"ntru_mls::\w+::(Keygen<|Verify<|expand_secret|\(anon)": "items among teams; N",
    r"ntru_encrypt::\w+::(Sampler::|encrypt|keygen|has_valid_F|\(anon)": "a set's sizes",
    r"write_streams": "a set's sizes",
    r"ntt256::|OverlapSave::|CyclicRing::|tables\(\)": "tables of roots, and N",
    r"ring::\w+::(Inverse|FftMethod|Product<|with_operation)": "n and q",
    r"::run_ring\(|::with_ntt_operation<|>::DotNtt\(": "n and q",
    r"ring::\w+::almost_inverse_vartime": "secrets: the method is not constant time",
    r"wide::\w+::(Executor::for_each|Program<[\w ]+>::)|WideKernel::run": "limbs among threads; q",
    r"Executor::run_team<[\w:]+::Divsteps>": "2^22 by the prime",
}
DIVISION = re.compile(r"\t(i?div[bwlq]?|v?(div|sqrt)[sp][sd]) |<__u?(div|mod|divmod)ti[34]")


def dividers(binary, within):
    needs("objdump")
    listing = run("objdump", "-d", "--demangle", "--no-show-raw-insn", binary).stdout
    parts = re.split(r"^[0-9a-f]+ <(.*)>:$", listing, flags=re.MULTILINE)
    functions = zip(parts[1::2], parts[2::2], strict=True)
    return [name for name, code in functions if re.search(within, name) and DIVISION.search(code)]


def unexpected(names):
    return [name for name in names if not any(re.search(known, name) for known in MAY_DIVIDE)]


@x86_only
def test_no_kernel_divides_but_those_that_divide_sizes(built):
    found = dividers(built("../libringmill.so"), "::(portable|avx2|avx512)::")
    if "g++" not in built("../CMakeCache.txt").read_text() and unexpected(found):
        pytest.skip("the list of functions follows g++'s inlining")
    assert any("::avx512::" in name for name in found)
    assert unexpected(found) == []
    assert unexpected(dividers(built("timing"), "kFaults")), "the planted division is found"


# dudect calls a |t| above this a leak beyond doubt.
LIMIT = 10


def timed(built, target, seconds, *workloads):
    """The largest |t| of each comparison."""
    lines = run(built("timing"), target, 1, seconds, *workloads).stdout.splitlines()
    print(*lines, sep="\n")
    return {line.split(" ", 2)[2]: float(line.split()[0]) for line in lines}


@pytest.mark.parametrize("workload", WORKLOADS)
def test_time_does_not_tell_fixed_secrets_from_random_ones(built, workload):
    """On the widest target. A leak shows in every run, and a disturbance does not."""
    suspects = None
    for _ in range(3):
        results = timed(built, TARGETS[-1], 1 if DEEP else 0.02, workload)
        assert results
        over = {name for name, t in results.items() if t > LIMIT}
        if not (suspects := over if suspects is None else suspects & over):
            break
    assert not suspects


def test_timing_finds_a_planted_branch(built):
    assert max(timed(built, TARGETS[-1], 0.3, "planted-branch").values()) > LIMIT
