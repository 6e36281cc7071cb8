"""bench/page.py, which measures and writes the generated parts of docs/performance.md."""

import importlib
import json
import shutil
import sys

import pytest

import ringmill
from ringmill.bench import probes
from support import GPUS, ROOT, run

SCRIPT = ROOT / "bench" / "page.py"
PAGES = ["README.md", "docs/performance.md"]


@pytest.fixture
def load(monkeypatch):
    """Imports a module of bench/. The probes take time, and do not run on the emulator."""
    monkeypatch.syspath_prepend(SCRIPT.parent)
    monkeypatch.setattr(probes, "rate", lambda *_: 1e6)
    return importlib.import_module


def measured(machine="a machine", **tables):
    return {name: {"machine": machine, "rows": rows} for name, rows in tables.items()}


@pytest.mark.parametrize("page", PAGES)
def test_the_pages_show_the_saved_figures(load, page):
    results = json.loads((ROOT / "docs/performance.json").read_text())
    text = (ROOT / page).read_text("utf-8")
    assert "<!-- generated: machine -->" in text
    assert load("page_markdown").filled(text, results) == text


@pytest.mark.parametrize(
    ("value", "text"),
    [(0.0123, "0.012"), (0.996, "1.0"), (4.25001, "4.3"), (9.97, "10"), (1045.2, "1,045")],
)
def test_a_figure_has_two_digits_or_its_whole_part(load, value, text):
    assert load("page_markdown").number(value) == text


def test_only_the_text_between_markers_changes(load):
    page = "before\n<!-- generated: machine -->\nold\n<!-- end -->\nafter\n"
    filled = load("page_markdown").filled(page, measured(plain={}))
    assert filled == page.replace("old", "Measured on a machine.")


def test_tables_from_different_machines_say_so(load):
    results = measured("A", plain={}, wide={}) | measured("B", core={})
    expected = "Measured `plain`, `wide` on A. Measured `core` on B."
    assert load("page_markdown").machine(results) == expected


def test_a_row_has_its_figures_or_question_marks(load):
    row = {"gpu": {"forward one": 6.76e6}, "share": {"forward one": 0.31}}
    parts = load("page_markdown").parts(measured(device={"ML-DSA-65": row}))
    assert "| ML-DSA-65 | | 6.8 (31%) | | | |" in parts["device"]
    assert "| ML-DSA-87 | ? | ? | ? | ? | ? |" in parts["device"]
    assert "| ML-DSA-65, sign | ? | ? | 6.8 |" in parts["headline"]


def test_a_cores_ratio_is_to_the_fastest_peer(load):
    row = {
        "avx2": {"forward one": 1e6},
        "peer FLINT, 3": {"forward single": 1e4},
        "peer NTL, 11": {"forward single": 2e4},
    }
    parts = load("page_markdown").parts(measured(core={load("page_figures").PRODUCT: row}))
    assert "| | AVX2 | | 1.0 | | NTL | 50 | 50 |" in parts["core"]


def test_a_row_that_fails_does_not_stop_the_others(load, capsys):
    figures = load("page_figures")
    table = figures.Table(lambda label, _: {"cpu": {"one": 1 / len(label)}}, ["", "ab"])
    figures.main(table, trial=True)
    printed = capsys.readouterr()
    assert json.loads(printed.out) == {"ab": {"cpu": {"one": 0.5}}}
    assert "ZeroDivisionError" in printed.err


@pytest.mark.gpu
@pytest.mark.parametrize("name", ["plain", "device", "wide", "single"])
def test_a_gpus_row_is_measured_and_shown(load, name):
    table, parts = load("page_figures").TABLES[name], load("page_markdown").parts
    label = table.labels[0]
    shown = parts(measured(**{name: {label: table.measure(label, True)}}))
    part = "losses" if name == "single" else name
    assert "?" in parts({})[part].splitlines()[2]
    assert "?" not in shown[part].splitlines()[2]


def test_a_trial_saves_the_named_tables_and_keeps_the_others(load, tmp_path):
    path, before = tmp_path / "figures.json", [(ROOT / page).read_bytes() for page in PAGES]
    path.write_text(json.dumps(measured(wide={})))
    printed = run(sys.executable, SCRIPT, "core", "--trial", "--json", path).stdout
    results = json.loads(path.read_text())
    assert list(results) == ["wide", "core"]
    assert list(results["core"]["rows"]) == load("page_figures").TABLES["core"].labels
    assert ringmill.__version__ in results["core"]["machine"]
    assert printed.startswith("core: ")
    assert [(ROOT / page).read_bytes() for page in PAGES] == before


def test_a_table_that_runs_out_of_time_keeps_its_earlier_figures(tmp_path):
    path, earlier = tmp_path / "figures.json", json.dumps(measured(core={}))
    path.write_text(earlier)
    done = run(sys.executable, SCRIPT, "core", "--trial", "--json", path, "--timeout", 0, status=1)
    assert "core: ML-KEM-768" in done.stderr
    assert path.read_text() == earlier


def test_rendering_writes_both_pages_and_the_plot(load, tmp_path):
    pytest.importorskip("matplotlib")
    (tmp_path / "docs").mkdir()
    for page in PAGES:
        shutil.copy(ROOT / page, tmp_path / page)
    curves = load("page_figures").batch_sizes("swifftx-256", trial=True)
    load("page").render(measured(sizes={"swifftx-256": curves}), tmp_path)
    assert all("Measured on a machine." in (tmp_path / page).read_text("utf-8") for page in PAGES)
    assert (tmp_path / "docs/batch-sizes.png").read_bytes().startswith(b"\x89PNG")


def test_the_command_refuses_what_it_cannot_do(tmp_path):
    assert "unknown table: bus" in run(sys.executable, SCRIPT, "bus", status=2).stderr
    absent = ["--render-only", "--json", tmp_path / "absent.json"]
    assert "does not exist" in run(sys.executable, SCRIPT, *absent, status=2).stderr
    if not GPUS:
        assert "wide needs a GPU" in run(sys.executable, SCRIPT, "wide", status=2).stderr
