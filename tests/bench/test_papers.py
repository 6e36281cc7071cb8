"""`ringmill bench --paper`: the experiments, their checks and their verdicts."""

import json
import math
import sys
import time
from dataclasses import replace
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

import ringmill
from commands import invoke
from ringmill.bench import papers
from ringmill.bench.papers import (
    dai,
    dai_attempts,
    hermans,
    orourke,
    power,
    products,
    ulu,
    yuce_tok,
)
from ringmill.bench.papers.machine import Machine
from ringmill.bench.papers.model import ABSENT, Check, Conclusion, Source, Table, Verdict
from ringmill.bench.timing import WrongResult
from support import GPUS, ROOT, command, refused

CPU = ringmill.devices()[:1]
QUICK = ["--device", "cpu", "--batch", "2", "--seconds", "0"]
TITLES = {
    "hermans": ["Table 1", "Figure 1", "Table 2"],
    "dai": ["Table 4", "Section 4.1"],
    "yuce-tok": [*(f"Table 4.{i}" for i in [2, *range(4, 16)]), "Figure 4.3", "Remark 14"],
    "ulu": ["Table 6.1", "Section 6.6"],
    "orourke": ["Table 4.3", "Chapter 5", "Table 9.1"],
}


@cache
def quick(name):
    return papers.run(name, CPU, 2, 2, 0)


def names_of(tables):
    return {table.name for table in tables}


def is_measured(table):
    return any(row.source == Source.MEASURED for row in table.rows)


@pytest.mark.parametrize("name", papers.NAMES)
def test_without_a_gpu_the_cpu_rows_run(name):
    report = quick(name)
    assert names_of(report.tables) == set(TITLES[name])
    assert names_of(t for t in report.tables if not is_measured(t)) <= {"Table 4.5", "Section 6.6"}
    rows = [row for table in report.tables for row in table.rows]
    assert {Source.MEASURED, Source.PUBLISHED} <= {row.source for row in rows}
    assert not [row for row in rows if row.source == Source.MEASURED and "GPU" in row.label]
    checks = [check for conclusion in report.conclusions for check in conclusion.checks]
    assert {check.verdict for check in checks if "GPU" in check.what} <= {Verdict.UNTESTED}
    verdicts = {conclusion.verdict for conclusion in report.conclusions}
    assert verdicts - {Verdict.UNTESTED}
    assert (Verdict.UNTESTED in verdicts) == (name != "orourke")  # whose claims need no GPU
    assert json.loads(json.dumps(papers.as_json(report), allow_nan=False))["gpu"] is None


@pytest.mark.gpu
@pytest.mark.heavy
@pytest.mark.parametrize("name", papers.NAMES)
def test_with_a_gpu_every_conclusion_is_judged(name):
    report = papers.run(name, GPUS, 2, 3, 0)
    assert report.gpu == GPUS[0].description
    assert all(map(is_measured, report.tables))
    checks = [check for conclusion in report.conclusions for check in conclusion.checks]
    excused = ["2^11", "Prob[valid]", "power", "energy"]  # too slow for so short a run
    if find_spec("cryptography") is None:
        excused += ["RSA-", "P-224", "P-521"]
    untested = [check.what for check in checks if check.verdict == Verdict.UNTESTED]
    assert [what for what in untested if not any(word in what for word in excused)] == []


def test_the_command_prints_tables_and_verdicts_and_says_that_there_was_no_gpu():
    text = invoke(["bench", "--paper", "ULU", *QUICK]).stdout
    expected = "No GPU was used", "Table 6.1", "350,000", "not tested here", "--plot ulu.png"
    assert [each for each in expected if each not in text] == []


def test_the_command_gives_json_and_a_plot(tmp_path):
    pytest.importorskip("matplotlib")
    path = tmp_path / "orourke.svg"
    arguments = ["bench", "--paper", "orourke", *QUICK, "--json", "--plot", str(path)]
    report = json.loads(invoke(arguments).stdout)
    published = [row for row in report["tables"][0]["rows"] if row["source"] == "published"]
    assert published[0]["values"] == [16.2, 0.6, 1.4, 699.5, 15.0, 29.4]
    assert {each["verdict"] for each in report["conclusions"]} <= set(Verdict)
    assert "Chapter 5" in path.read_text()


def test_each_of_yuce_toks_tables_gets_a_picture_of_a_few_panels():
    pytest.importorskip("matplotlib")
    report, titles = quick("yuce-tok"), set()
    paths = papers.picture_paths("Yuce_Tok", Path("plots/y.png"))
    assert paths[:2] == [Path("plots/y.png"), Path("plots/y-table-4.4.png")]
    for figure, _ in zip(papers.pictures(report), set(paths), strict=True):
        assert 1 <= len(figure.axes) <= 3
        assert max(len(axes.get_legend().texts) for axes in figure.axes) <= 10
        (title,) = {axes.get_title("left").partition(":")[0] for axes in figure.axes}
        titles.add(title)
    assert titles == set(TITLES["yuce-tok"])


def test_every_picture_is_written_and_none_replaces_a_file_unasked(tmp_path, monkeypatch):
    pytest.importorskip("matplotlib")
    monkeypatch.setattr(papers, "_DRAWN_APART", {"orourke": TITLES["orourke"]})
    arguments = ["bench", "--paper", "orourke", *QUICK, "--plot", str(tmp_path / "o.svg")]
    (last := tmp_path / "o-table-9.1.svg").write_text("mine")
    with refused(last.name):
        invoke(arguments)
    assert (list(tmp_path.iterdir()), last.read_text()) == ([last], "mine")
    assert last.name in invoke([*arguments, "--force"]).stdout
    for name, title in zip(["o", "o-chapter-5", "o-table-9.1"], TITLES["orourke"], strict=True):
        assert title in (tmp_path / f"{name}.svg").read_text()


@pytest.mark.parametrize("published", dai.TABLE_4, ids=lambda each: each.name)
def test_dais_prob_valid_is_the_rate_of_step_6(published):
    parameters, keys = dai.PARAMETERS[published.name], 8
    expected = parameters.expected_rate()
    assert 100 * expected == pytest.approx(published.valid_percent, rel=0.02)
    deviation = math.sqrt(expected * (1 - expected) / (keys * dai_attempts.ATTEMPTS_FOR_A_KEY))
    counted = dai_attempts.step_6_rate(parameters, keys, seed=1)
    assert counted == pytest.approx(expected, abs=4 * deviation)


@pytest.mark.parametrize(("factor", "verdict"), [(1, Verdict.HOLDS), (0.5, Verdict.FAILS)])
def test_dais_acceptance_rates_are_judged_by_step_6(factor, verdict):
    table = replace(first := quick("dai").tables[0], rows=list(first.rows))
    table.add(dai.STEP_6, [factor * each.valid_percent for each in dai.TABLE_4], "%")
    verdicts = [c.verdict for c in dai._conclusions(table, None) if "accept " in c.claim]
    assert verdicts == [verdict] * 2


def test_hermans_product_form_is_judged_from_index_lists():
    report = quick("hermans")
    times, (check,) = report.tables[0], report.conclusions[0].checks
    ordinary = times.at("ordinary, sparse, one core", "encrypt")
    assert check.value == ordinary / times.at("product form, index lists, one core", "encrypt")


def test_names_ignore_case_and_underscores_and_an_unknown_one_is_refused(monkeypatch):
    monkeypatch.setattr(yuce_tok, "run", lambda machine: ([], []))
    assert papers.run("Yuce_Tok", CPU).name == "yuce-tok"
    assert ", ".join(papers.NAMES) in command("bench", "--paper", "herman", status=2).stderr


def test_rsa_and_ecc_are_timed_or_said_to_be_skipped(monkeypatch):
    times, _, rates = quick("hermans").tables
    assert rates.at("RSA-2048, one core", "private") > rates.at("RSA-15360, one core", "private")
    monkeypatch.setitem(sys.modules, "cryptography", None)
    skipped = hermans._table_2(Machine(None, 1, 2, 0), times)
    assert "skipped" in skipped.note
    assert math.isnan(skipped.at("RSA-2048, one core", "private"))


@pytest.mark.parametrize(
    ("name", "kind", "method"),
    [
        ("hermans", ringmill.Ring, "multiply"),
        ("dai", ringmill.Signer, "sign_batch"),
        ("yuce-tok", ringmill.Ring, "multiply"),
        ("ulu", ringmill.Hash, "digest_batch"),
        ("orourke", ringmill.Ring, "multiply"),
    ],
)
def test_a_wrong_output_withholds_the_report(monkeypatch, name, kind, method):
    right = getattr(kind, method)

    def wrong(*arguments, **options):
        result = right(*arguments, **options)
        if options.get("out") is not None:
            result[-1, 0] ^= 1
        return result

    monkeypatch.setattr(kind, method, wrong)
    with pytest.raises(WrongResult):
        papers.run(name, CPU, 1, 2, 0)


@pytest.mark.parametrize(
    ("values", "verdict"),
    [
        ([1, 2], Verdict.HOLDS),
        ([1, 2.1], Verdict.FAILS),
        ([1, ABSENT], Verdict.UNTESTED),
        ([0.9, ABSENT], Verdict.FAILS),
    ],
)
def test_a_conclusion_holds_only_if_every_check_was_made_and_passed(values, verdict):
    assert Conclusion("", [Check("", value, 1, 2) for value in values]).verdict == verdict


def test_a_published_figure_never_stands_in_for_a_measured_one():
    table = Table("", "", [1], "us")
    table.add_published("GPU", [5])
    assert math.isnan(table.at("GPU", 1))


@pytest.mark.parametrize(("factor", "verdict"), [(1e3, Verdict.HOLDS), (1e-3, Verdict.FAILS)])
def test_a_verdict_follows_the_measurements(factor, verdict):
    steps, crt, cores = quick("orourke").tables
    rows = [
        replace(row, values=tuple(factor * x for x in row.values)) if "crt" in row.label else row
        for row in crt.rows
    ]
    conclusions = orourke._conclusions(steps, replace(crt, rows=rows), cores)
    assert [c.verdict for c in conclusions if "CRT gains nothing" in c.claim] == [verdict]


@pytest.mark.parametrize(
    ("ratios", "weight"),
    [([0.2, 0.5, 2], 20), ([1.1, 0.5, 2], 20), ([2, 3, 4], 0), ([0.1, 0.2, 0.9], 40)],
)
def test_the_crossover_is_where_a_ratio_last_passes_one(ratios, weight):
    assert yuce_tok.crossover([1, 10, 40], ratios) == weight


def test_a_gpu_without_cufft_loses_only_that_method(monkeypatch):
    def missing(*arguments):
        raise ringmill.DeviceError("the method fft needs libcufft.so.12 on a GPU")

    ring = ringmill.Ring(64, 257, "cyclic", "cpu")
    monkeypatch.setattr(ringmill.Ring, "multiply", missing)
    monkeypatch.setattr(products, "_has_fft", products._has_fft.__wrapped__)
    with pytest.warns(UserWarning, match="libcufft"):
        assert set(ring.methods) - set(products.methods_of(ring)) == {"fft"}


def test_the_thesis_figures_are_those_of_the_hardware_report(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    theirs = pytest.importorskip("rtl.flow.thesis").TABLE_9_1
    fields = orourke.Multiplier._fields
    assert [tuple(getattr(c, field) for field in fields) for c in theirs] == orourke.TABLE_9_1


@pytest.mark.parametrize("kind", ulu.INPUTS)
@pytest.mark.parametrize(
    "gpu", [False, pytest.param(True, marks=[pytest.mark.gpu, pytest.mark.heavy])]
)
def test_plain_swifftx_gives_the_librarys_bytes(kind, gpu):
    setup = Machine(GPUS[0] if gpu else None, 1, None, 0).setups(ulu.ONE_CORE, ulu.GPU_RESIDENT)[-1]
    plain = ulu._Round.of(ulu.PLAIN, setup, ulu._blocks(kind, 250))
    plain.call()
    plain.check()


def test_watts_come_from_a_counters_steps_or_from_samples():
    stepped = [(t / 50, 30.0 * ((t + 3) // 5)) for t in range(40)]
    assert power.PowerMeter(float, counts=True).watts(stepped) == pytest.approx(300)
    assert math.isnan(power.PowerMeter(float, counts=True).watts(stepped[:4]))
    draw = power.PowerMeter(lambda: 70.0, counts=False).during(lambda: time.sleep(0.01), 0.4)
    assert draw.watts == 70
    assert draw.seconds_a_call >= 0.01


@pytest.mark.gpu
@pytest.mark.heavy
def test_a_gpu_that_reports_power_reports_a_plausible_one():
    with power.meter_of(0) as meter:
        if meter is None:
            pytest.skip("this GPU reports no power")
        assert 1 < meter.during(lambda: time.sleep(0.01), 1.5).watts < 2000


@pytest.mark.gpu
@pytest.mark.parametrize(
    ("name", "count", "cap"),
    [
        ("mls-2014-401", 3, 1),
        ("mls-2014-401", 1, 5),
        ("mls-2015-443", 1, 24),
        *(pytest.param("mls-2015-907", 9, cap, marks=pytest.mark.heavy) for cap in (1, 17, 384)),
    ],
)
def test_a_cap_on_parallel_attempts_changes_no_signature(monkeypatch, name, count, cap):
    cpu, messages = ringmill.Signer(name, "cpu"), [bytes([i]) for i in range(count)]
    secret = cpu.keygen(seed=bytes(32))[1]

    def signed(signer):
        attempts = np.zeros(count, np.uint32)
        return signer.sign_batch(secret, messages, attempts=attempts).tobytes(), attempts.tolist()

    monkeypatch.setenv("RINGMILL_PARALLEL_ATTEMPTS", str(cap))
    assert signed(ringmill.Signer(name, "cuda")) == signed(cpu)


@pytest.mark.parametrize("cap", ["0", "-1", "2x", "65537", "9" * 30])
def test_a_bad_cap_on_parallel_attempts_is_refused(monkeypatch, cap):
    monkeypatch.setenv("RINGMILL_PARALLEL_ATTEMPTS", cap)
    with refused(f"RINGMILL_PARALLEL_ATTEMPTS: got '{cap}', expected 1 to 65536"):
        ringmill.Signer("mls-2014-401", "cpu")
