"""Wide rings and NTL in `ringmill bench`, and bench/rings.py."""

import json
import re
import runpy
import sys

import numpy as np
import pytest

import ringmill
from commands import invoke
from models.any_ring import GOLDILOCKS, prime
from ringmill.bench import probes, work
from ringmill.bench import ring as bench
from ringmill.bench.ntl import Ntl
from ringmill.bench.probes import Primitive
from ringmill.bench.timing import WrongResult
from support import ROOT, refused, run

QUICK = "--batch 3 --seconds 0 --threads 1"
SCRIPT = ROOT / "bench" / "rings.py"
needs_ntl = pytest.mark.skipif(Ntl.installed() is None, reason="NTL is not installed")


@pytest.fixture(autouse=True)
def made_up_rates(monkeypatch):
    """The probes take time, and do not run on the emulator. test_bench_limits.py tests them."""
    monkeypatch.setattr(probes, "rate", lambda *_: 1e6)


def results(name, device="cpu"):
    return json.loads(invoke(f"bench {name} {QUICK} --device {device} --json").stdout)["results"]


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
@pytest.mark.parametrize("q", [2**32 + 1, prime(60), GOLDILOCKS, 2**64])
@pytest.mark.parametrize("name", ["negacyclic-64-{}", "cyclic-35-{}-ternary"])
def test_bench_times_and_checks_a_wide_ring(name, q, device):
    ours = [m for m in results(name.format(q), device) if m["implementation"] == "ringmill"]
    assert {(m["algorithm"], m["batch"]) for m in ours} == {(name.format(q), 3)}
    assert all(m["limit_per_second"] > 0 for m in ours)


def test_bench_refuses_a_modulus_past_2_to_the_64():
    with refused(f"q: got {2**64 + 1}"):
        results(f"cyclic-8-{2**64 + 1}")


@pytest.mark.parametrize("q", [2**32, prime(60), 2**64])
def test_bench_notices_a_wrong_lowest_bit(q):
    (case,) = bench.Case.named(f"negacyclic-16-{q}")
    a, b = (rows[0] for rows in case.operands(1))
    assert int(a.max()) > q // 16
    right = ringmill.Ring(16, q, "negacyclic", "cpu").multiply(a, b)
    case.verify(a, b, right, "it")
    with pytest.raises(WrongResult):
        case.verify(a, b, right ^ np.ones_like(right), "it")


def test_a_wide_products_work_counts_every_byte():
    job = work.of_product(16, 2**56 + 1, False, 8)
    assert (job.bytes_in, job.bytes_out) == (2 * 16 * 8, 16 * 8)
    assert job.products[0] == {Primitive.TENSOR: 8 * 8 * 16 * 16}


@needs_ntl
@pytest.mark.parametrize("kind", ["cyclic", "negacyclic"])
@pytest.mark.parametrize(
    ("n", "q"),
    [(1, 2), (2, 5), (256, 3329), (512, 12289), (4096, 12289), (1171, 2048), (1024, prime(50))],
)
def test_ntl_agrees_whether_or_not_q_has_the_roots(n, q, kind):
    for suffix in "", "-ternary":
        (case,) = bench.Case.named(f"{kind}-{n}-{q}{suffix}")
        assert [m.implementation for m in bench.measure_ntl(case, 0)] == ["NTL"]


@needs_ntl
def test_ntl_is_timed_up_to_its_largest_modulus():
    bound = Ntl.installed().modulus_bound
    for q, is_timed in (bound - 1, True), (bound, False), (2**64, False):
        assert ("NTL" in {m["implementation"] for m in results(f"cyclic-64-{q}")}) == is_timed


@needs_ntl
def test_ntls_figure_is_withheld_if_its_product_differs(monkeypatch):
    real = Ntl.product
    monkeypatch.setattr(Ntl, "product", lambda self, a, b, q, _: real(self, a, b, q, "cyclic"))
    with pytest.raises(WrongResult, match="NTL's product"):
        results("negacyclic-64-12289")


def test_a_library_that_is_not_ntl_is_named():
    with refused("as NTL"):
        Ntl(ringmill._native.__file__)


@needs_ntl
def test_each_peer_has_a_column():
    pytest.importorskip("flint")
    printed = invoke(f"bench negacyclic-64-{prime(50)} {QUICK} --device cpu").stdout
    assert re.search(r"x FLINT +x NTL +of limit\n.*\n +multiply .* us +[\d.]+ +[\d.]+ ", printed)


@pytest.fixture
def script(monkeypatch, capsys):
    """Runs bench/rings.py on single items, and returns the cells of each row by its label."""

    def rows(arguments):
        monkeypatch.syspath_prepend(SCRIPT.parent)
        words = f"{arguments} --divide {2**27} --turns 1".split()
        monkeypatch.setattr(sys, "argv", [str(SCRIPT), *words])
        runpy.run_path(str(SCRIPT), run_name="__main__")
        lines = capsys.readouterr().out.splitlines()
        return {line[:52].strip(): line[52:].split() for line in lines if re.match(r"  \S", line)}

    return rows


def test_the_script_gives_each_ratio_of_an_avx2_core_beside_its_target(script):
    *ratios, product_form = script("avx2 --length 256").values()
    assert [float(cells[3]) for cells in ratios] == [8, 2, 4, 4]
    for first, second, ratio, target, *verdict in ratios:
        assert float(ratio) == pytest.approx(float(first) / float(second), rel=0.05, abs=0.01)
        if verdict != ["no", "AVX2"] and ratio != target:
            assert (verdict == ["met"]) == (float(ratio) < float(target))
    assert float(product_form[2]) == 1


@pytest.mark.parametrize("on_gpu", [False, pytest.param(True, marks=pytest.mark.gpu)])
def test_the_script_times_the_other_operations(script, monkeypatch, on_gpu):
    devices = ringmill.devices()[: 1 + on_gpu]
    monkeypatch.setattr(ringmill, "devices", lambda: devices)
    rows = script("operations --length 64")
    assert {label.split(", ")[2].split()[0] for label in rows} == {
        *("add", "automorphism", "matmul", "rescale", "extend", "sample")
    }
    assert sum("sample" in label for label in rows) == 2 * 4
    assert all(len(cells) == 2 for cells in rows.values())


def test_the_script_withholds_the_figure_of_a_call_that_ignores_out(script, monkeypatch):
    real = ringmill.Ring.multiply
    monkeypatch.setattr(ringmill.Ring, "multiply", lambda self, a, b, out=None: real(self, a, b))
    with pytest.raises(WrongResult, match="the portable code differs"):
        script("avx2 --length 64")


def test_the_script_refuses_what_it_cannot_measure():
    assert "unknown section: bus" in run(sys.executable, SCRIPT, "bus", status=2).stderr
    assert "invalid choice" in run(sys.executable, SCRIPT, "--length", 100, status=2).stderr
    assert "at least 1" in run(sys.executable, SCRIPT, "--turns", 0, status=2).stderr
