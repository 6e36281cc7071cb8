"""X-Wing and HPKE in `ringmill bench`, and bench/hpke.py."""

import json
import runpy
import sys

import pytest

import ringmill
from commands import invoke
from ringmill.bench import probes, pyca
from ringmill.bench.timing import WrongResult
from support import EMULATED, GPUS, ROOT, run

QUICK = "--batch 3 --seconds 0 --threads 1"
SCRIPT = ROOT / "bench" / "hpke.py"


def results(arguments, device="cpu"):
    return json.loads(invoke(f"bench {arguments} {QUICK} --device {device} --json").stdout)[
        "results"
    ]


@pytest.fixture(autouse=True)
def made_up_rates(monkeypatch):
    """The probes take time, and do not run on the emulator. test_bench_limits.py tests them."""
    monkeypatch.setattr(probes, "rate", lambda *_: 1e6)


@pytest.fixture
def with_pyca():
    pytest.importorskip("cryptography")
    if pyca.hpke_peer(ringmill.Hpke(device="cpu"), bytes(32)) is None:
        pytest.skip("this pyca/cryptography has no HPKE with X-Wing")


@pytest.fixture
def script(monkeypatch, capsys):
    """Runs sections of bench/hpke.py on a few items, and returns the rows that have figures."""

    def rows(sections):
        monkeypatch.syspath_prepend(SCRIPT.parent)
        arguments = f"{sections} --divide 300000 --turns 1".split()
        monkeypatch.setattr(sys, "argv", [str(SCRIPT), *arguments])
        runpy.run_path(str(SCRIPT), run_name="__main__")
        lines = capsys.readouterr().out.splitlines()
        return [line.split() for line in lines if line.startswith("  ") and line[2] != " "]

    return rows


def test_x_wing_is_timed_like_other_kems_and_its_limits_say_what_they_leave_out():
    batches = {(r["operation"], r["keys"]) for r in results("X-Wing") if r["limit"]}
    assert batches == {("keygen", "-")} | {
        (op, keys) for op in ("encapsulate", "decapsulate") for keys in ("one", "per item")
    }
    assert "leave out X25519" in invoke(f"bench X-Wing {QUICK} --device cpu").stdout


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_hpke_is_timed_singly_and_in_batches_in_each_memory(device):
    rows = [r for r in results("hpke", device) if r["implementation"] == "ringmill"]
    assert {r["algorithm"] for r in rows} == {"HPKE, X-Wing, ChaCha20-Poly1305, 256 bytes"}
    memories = ["plain", "host"] + ["pinned", "device"] * (device == "cuda")
    settings = [("host", "one", 1)]
    settings += [(memory, keys, 3) for memory in memories for keys in ("one", "per item")]
    assert sorted((r["operation"], r["memory"], r["keys"], r["batch"]) for r in rows) == sorted(
        (operation, *setting) for operation in ("seal", "open") for setting in settings
    )


def test_hpke_is_timed_with_each_combination_that_is_asked_for(monkeypatch):
    seen, real = set(), ringmill.Hpke.seal_batch

    def seal_batch(self, keys, records, **options):
        seen.add((self.name, self.aead, records.shape[1]))
        return real(self, keys, records, **options)

    monkeypatch.setattr(ringmill.Hpke, "seal_batch", seal_batch)
    options = "--kem mlkem512 --kem X-Wing --aead aes128gcm --record-size 0 --record-size 70"
    names = dict.fromkeys(r["algorithm"] for r in results(f"HPKE {options}"))
    cases = [(kem, "AES-128-GCM", size) for kem in ("ML-KEM-512", "X-Wing") for size in (0, 70)]
    assert list(names) == [f"HPKE, {kem}, {aead}, {size} bytes" for kem, aead, size in cases]
    assert seen == set(cases)


@pytest.mark.usefixtures("with_pyca")
@pytest.mark.parametrize("kem", ["X-Wing", "ML-KEM-768", "ML-KEM-1024"])
def test_pyca_is_timed_beside_ours(kem):
    printed = invoke(f"bench hpke --kem {kem} --aead AES-256-GCM {QUICK} --device cpu").stdout
    assert "cryptography on cpu" in printed
    assert "x cryptography" in printed
    assert "leave out the AEAD" in printed


def test_hpke_is_timed_alone_without_pyca(monkeypatch):
    monkeypatch.setitem(sys.modules, "cryptography", None)
    assert {r["implementation"] for r in results("hpke")} == {"ringmill"}


@pytest.mark.parametrize("method", ["seal_batch", "open_batch"])
def test_the_figure_of_a_call_that_ignores_out_is_withheld(monkeypatch, method):
    real = getattr(ringmill.Hpke, method)
    monkeypatch.setattr(ringmill.Hpke, method, lambda *arguments, out=None: real(*arguments))
    with pytest.raises(WrongResult, match="the round trip"):
        results("hpke --memory host")


def test_the_figures_of_plain_calls_that_seal_other_records_are_withheld(monkeypatch):
    real = ringmill.Hpke.seal_batch
    monkeypatch.setattr(ringmill.Hpke, "seal_batch", lambda self, key, x: real(self, key, x ^ 1))
    with pytest.raises(WrongResult, match="the round trip"):
        results("hpke --memory plain")


def test_the_script_takes_x25519_as_what_x_wing_adds_to_ml_kem(script):
    ((_, hybrid, alone, difference, *_),) = script("x25519")
    assert float(difference) == pytest.approx(float(hybrid) - float(alone), abs=0.02)


@pytest.mark.skipif(sys.platform != "linux" or EMULATED, reason="needs Linux, and a GPU's driver")
def test_the_script_measures_memory_and_a_long_record(script):
    rows = [" ".join(row) for row in script("long memory")]
    assert rows[0].startswith("on the host")
    assert sum("on cpu, data on the host" in row for row in rows) == 2


@pytest.mark.gpu
def test_the_script_times_a_long_record_on_the_device(script):
    assert sum("device," in row for row in script("long")) == 2


@pytest.mark.gpu
def test_the_script_gives_the_share_of_what_the_bus_and_the_copy_allow(script):
    pytest.importorskip("pyarrow")
    assert [(row[4], float(row[-2])) for row in script("host")] == [
        ("seal", 0.7),
        ("open", 0.7),
    ] * 2


def test_the_script_refuses_what_it_cannot_measure():
    assert "unknown section: bus" in run(sys.executable, SCRIPT, "bus", status=2).stderr
    assert "at least 1" in run(sys.executable, SCRIPT, "--turns", "0", status=2).stderr
    if not GPUS:
        assert "host needs a GPU" in run(sys.executable, SCRIPT, "host", status=2).stderr
