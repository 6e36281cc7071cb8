"""`ringmill bench`, its checks of what it times, and the scripts in bench/."""

import json
import sys

import pytest

import ringmill
from commands import invoke
from ringmill.bench.libntru import Libntru
from ringmill.bench.timing import WrongResult
from ringmill.cli import run as run_command
from support import GPUS, ROOT, command, run

QUICK = ["bench", "ees401ep1", "--batch", "40", "--seconds", "0"]


def test_bench_times_the_two_standards_by_default():
    printed = command("bench", "--batch", "2", "--seconds", "0", "--device", "cpu", "--json").stdout
    names = dict.fromkeys(row["algorithm"] for row in json.loads(printed)["results"])
    assert list(names) == ["ML-KEM-768", "ML-DSA-65"]


def test_bench_reports_device_batch_and_copies():
    rows = [
        r
        for r in json.loads(command(*QUICK, "--json").stdout)["results"]
        if r["implementation"] == "ringmill"
    ]
    assert {r["device"] for r in rows} == set(ringmill.devices())
    assert {(r["operation"], r["batch"]) for r in rows} == {
        (op, n) for op in ("keygen", "encrypt", "decrypt") for n in (1, 40)
    }
    assert all(
        r["copies_included"] == (r["device"] != "cpu" and r["memory"] != "device") for r in rows
    )
    assert all(r["per_second"] > 0 and r["p99_us"] >= r["median_us"] for r in rows)


@pytest.mark.skipif(Libntru.installed() is None, reason="libntru is not installed")
def test_bench_shows_libntru_beside_ours():
    text = command(*QUICK, "--device", "cpu").stdout
    assert "libntru on cpu" in text
    assert "x libntru" in text


def test_bench_draws_a_plot(tmp_path):
    pytest.importorskip("matplotlib")
    command(*QUICK, "--device", "cpu", "--plot", tmp_path / "rates.png")
    assert (tmp_path / "rates.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("method", ["keygen_batch", "encrypt_batch", "decrypt_batch"])
def test_bench_withholds_the_figure_of_a_call_that_does_nothing(monkeypatch, capsys, method):
    monkeypatch.setattr(ringmill.Cipher, method, lambda *_, **__: None)
    with pytest.raises(ringmill.InputError if method == "keygen_batch" else WrongResult):
        run_command([*QUICK, "--device", "cpu"])
    assert "per second" not in capsys.readouterr().out


def test_bench_times_hashes_and_withholds_wrong_ones(monkeypatch):
    arguments = [
        "bench",
        "swifftx-256",
        "swifft",
        "--batch",
        "20",
        "--seconds",
        "0",
        "--device",
        "cpu",
        "--json",
    ]
    rows = json.loads(invoke(arguments).stdout)["results"]
    assert {r["operation"] for r in rows} == {f"{n} bytes" for n in (32, 256, 4096, 1 << 20)}
    real = ringmill.Swifft.compute_batch
    monkeypatch.setattr(
        ringmill.Swifft, "compute_batch", lambda self, rows, out=None: real(self, rows)
    )
    with pytest.raises(WrongResult):
        invoke(arguments)


def test_bench_times_signers_and_withholds_wrong_ones(monkeypatch):
    arguments = [
        "bench",
        "glp-256-8383489",
        "--batch",
        "9",
        "--seconds",
        "0",
        "--device",
        "cpu",
        "--json",
    ]
    rows = json.loads(invoke(arguments).stdout)["results"]
    assert {(r["operation"], r["batch"]) for r in rows} == {
        (op, n) for op in ("keygen", "sign", "verify") for n in (1, 9)
    }
    monkeypatch.setattr(ringmill.Signer, "sign_batch", lambda *arguments, **options: None)
    with pytest.raises(WrongResult):
        invoke(arguments)


def test_bench_times_kems_beside_pyca_and_withholds_wrong_ones(monkeypatch):
    pytest.importorskip("cryptography")
    arguments = ["bench", "ML-KEM-768", "bcns", "--batch", "9", "--seconds", "0", "--device", "cpu"]
    rows = json.loads(invoke([*arguments, "--json"]).stdout)["results"]
    assert {(r["implementation"], r["keys"]) for r in rows if r["operation"] == "decapsulate"} == {
        ("cryptography", "one"),
        *(("ringmill", keys) for keys in ("one", "per item", "seed")),
    }
    monkeypatch.setattr(ringmill.Kem, "decapsulate_batch", lambda *arguments, **options: None)
    with pytest.raises(WrongResult):
        invoke(arguments)


@pytest.mark.parametrize(
    ("script", "arguments", "lines"),
    [
        ("scaling", "swifftx-256", 1),
        ("startup", "1", 7),
    ],
)
def test_a_benchmark_script_runs(script, arguments, lines):
    printed = run(sys.executable, ROOT / "bench" / f"{script}.py", *arguments.split()).stdout
    assert len(printed.splitlines()) == lines


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["bench", "ees401"], "the nearest are ees401ep1"),
        (["bench", "--device", f"cuda:{len(GPUS)}"], "is not available"),
        (["bench", "--batch", "0"], "Invalid value"),
        (["bench", "X-Wing", "--aead", "AES-128-GCM"], "are for HPKE"),
        (["bench", "--record-size", "0"], "are for HPKE"),
        (["bench", "hpke", "--aead", "AES"], "expected one of ChaCha20-Poly1305"),
        (["bench", "hpke", "--kem", "bcns"], "HPKE does not use bcns"),
        (["bench", "hpke", "--record-size", "-1"], "Invalid value"),
        (["bench", "--plot", "rates.txt"], "--plot"),
        (["bench", "--libntru", "/no/such.so"], "cannot use /no/such.so as libntru"),
    ],
)
def test_bad_usage_exits_with_2_and_no_traceback(arguments, message):
    errors = command(*arguments, status=2).stderr
    assert message in errors
    assert "Traceback" not in errors
