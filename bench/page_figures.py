"""Measures one table of docs/performance.md for page.py, with the code of `ringmill bench`.

Usage: python bench/page_figures.py TABLE [--trial]
It prints a line of JSON for each row. A row that fails is reported, and the others still run.
"""

import json
import os
import statistics
import sys
import time
import traceback
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple
from unittest.mock import patch

import rings
import sizes

import ringmill
from ringmill.bench import hash, hpke, probes, ring, subjects
from ringmill.bench.cipher import CipherBench
from ringmill.bench.harness import Plan, SchemeBench
from ringmill.bench.kem import KemBench
from ringmill.bench.libntru import Libntru
from ringmill.bench.probes import Primitive
from ringmill.bench.signer import SignerBench
from ringmill.bench.timing import Measurement, Memory

Row = dict[str, dict[str, float]]  # figures, by where they were measured and then by name

CPU, *GPUS = ringmill.devices()
TARGETS = {"avx512": "AVX-512", "avx2": "AVX2"}

HPKE, HPKE_ML_KEM = "HPKE, X-Wing", "HPKE, ML-KEM-768"
COMPRESS, PRODUCT = "SWIFFTX compression", "26-bit product, n = 1,024"
TERNARY = "Ternary product, N = 1171"
WIDE_50, WIDE_60 = "50-bit product, n = 4,096", "60-bit product, n = 4,096"
LONG, LONG_AES = f"{HPKE_ML_KEM}, 4 KiB", f"{HPKE_ML_KEM}, 4 KiB, AES-256-GCM"

# The rows whose label is not their name in `ringmill bench`.
_NAMES = {
    COMPRESS: "swifftx-compress",
    PRODUCT: "negacyclic-1024-49201153",
    TERNARY: "cyclic-1171-2048-ternary",
    WIDE_50: f"negacyclic-4096-{ringmill.ntt_primes(8192, 50, 1)[0]}",
    WIDE_60: f"negacyclic-4096-{ringmill.ntt_primes(8192, 60, 1)[0]}",
}
_SUITES = {
    HPKE: hpke.Case("X-Wing", "ChaCha20-Poly1305", 256),
    HPKE_ML_KEM: hpke.Case("ML-KEM-768", "ChaCha20-Poly1305", 256),
    LONG: hpke.Case("ML-KEM-768", "ChaCha20-Poly1305", 4096),
    LONG_AES: hpke.Case("ML-KEM-768", "AES-256-GCM", 4096),
}
# A GPU's batch, where making and checking the usual one on the host would take many seconds.
_PLAIN_BATCHES = {COMPRESS: 1 << 20}
_DEVICE_BATCHES = {HPKE: 1 << 19, HPKE_ML_KEM: 1 << 19, LONG: 1 << 17, LONG_AES: 1 << 17}

_BENCHES: dict[str, Callable[[str, Plan], SchemeBench]] = {
    "cipher": CipherBench,
    "kem": KemBench,
    "signer": SignerBench,
}
_ROLES = {"keygen": "keygen"} | dict.fromkeys(
    ["decapsulate", "verify", "open", "decrypt"], "reverse"
)


def _subject(label: str) -> ring.Case | hpke.Case | subjects.Subject:
    return _SUITES.get(label) or subjects.named(_NAMES.get(label, label), [])[0]


def _plan(device: ringmill.Device, memory: Memory, trial: bool, batch: int | None = None) -> Plan:
    return Plan(device, CPU.threads, memory, 2 if trial else batch, 0 if trial else 0.2)


def _batches(label: str, plan: Plan) -> Iterator[Measurement]:
    subject = _subject(label)
    if isinstance(subject, ring.Case):
        return ring.measure(subject, [plan], [])
    if isinstance(subject, hpke.Case):
        return hpke.HpkeBench(subject, plan).measure(singles=False)
    if subject.kind == "hash":
        return hash.measure(subject.name, plan, singles=False)
    return _BENCHES[subject.kind](subject.name, plan).measure(singles=False)


def _name(m: Measurement) -> str:
    """Such as "keygen seed", "forward one", "reverse per item" or "reverse single"."""
    how = "single" if m.batch == 1 else "one" if m.keys == "-" else m.keys
    return f"{_ROLES.get(m.operation, 'forward')} {how}"


def _rates(measurements: Iterable[Measurement]) -> dict[str, float]:
    return {_name(m): m.per_second for m in measurements}


def plain(label: str, trial: bool) -> Row:
    """The rates of the plain call, on all cores and on the GPU."""
    plans = {"cpu": _plan(CPU, Memory.PLAIN, trial)}
    if GPUS:
        plans["gpu"] = _plan(GPUS[0], Memory.PLAIN, trial, _PLAIN_BATCHES.get(label))
    return {place: _rates(_batches(label, plan)) for place, plan in plans.items()}


def device(label: str, trial: bool) -> Row:
    """The rates with the data on the GPU, and their shares of the limits."""
    found = list(_batches(label, _plan(GPUS[0], Memory.DEVICE, trial, _DEVICE_BATCHES.get(label))))
    return {"gpu": _rates(found), "share": {_name(m): m.share_of_limit or 0 for m in found}}


def wide(label: str, trial: bool) -> Row:
    """The rates of long rings with the data on the GPU, for a label such as "60 bits"."""
    effort = rings.Effort(rings.LENGTHS, *((rings.DEVICE_WORDS, 1) if trial else (1, 5)))
    row: Row = {"transform": {}, "product": {}}
    for operation, rates in row.items():
        for n in effort.lengths:
            job = rings.basic_job(effort, operation, int(label.split()[0]), n, GPUS[0])
            ((_, with_out),) = effort.microseconds(job)
            rates[str(n)] = 1e6 / with_out
    return row


def core(label: str, trial: bool) -> Row:
    """One core's rates, by vector target and by peer. They take turns, since cores drift."""
    plan = Plan(CPU, 1, Memory.HOST, 2 if trial else 256, 0 if trial else 0.015)
    subject, libntru = _subject(label), Libntru.installed()
    rates: defaultdict[str, defaultdict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for target in list(TARGETS) * (1 if trial else 5):
        with patch.dict(os.environ, RINGMILL_SIMD=target):
            for m in subjects.measure(subject, [[plan]], [], libntru):
                is_ours = m.implementation == "ringmill"
                place = m.hardware if is_ours else f"peer {m.implementation}, {m.hardware}"
                rates[place][_name(m)].append(m.per_second)
    return {
        place: {name: statistics.median(turns) for name, turns in figures.items()}
        for place, figures in rates.items()
    }


def limits(label: str, trial: bool) -> Row:
    """The rates of the primitives on the GPU or on one core. It is zero for one that is lacking."""
    if label == "gpu" and not GPUS:
        return {label: {}}
    on, simd = GPUS[0] if label == "gpu" else CPU, ringmill.Kem("ML-KEM-768", "cpu").simd
    return {label: {each.value: probes.rate(each, on, simd, 1) for each in Primitive}}


def single(label: str, trial: bool) -> Row:
    """The rates of single calls with a key object, on the CPU and on the GPU."""
    kind = KemBench if label.startswith("ML-KEM") else SignerBench
    return {
        place: _rates(kind(label, _plan(on, Memory.HOST, trial)).singles())
        for place, on in (("cpu", CPU), ("gpu", GPUS[0]))
    }


def batch_sizes(label: str, trial: bool) -> Row:
    """The rates of batches of 1 to 2^18 items, by operation and device, and then by size."""
    return sizes.curves(label, *((1, 0) if trial else (18, 0.1)))


class Table(NamedTuple):
    """How to measure a row, and the labels of the rows."""

    measure: Callable[[str, bool], Row]
    labels: list[str]
    needs_gpu: bool = False


_MAIN = ["ML-KEM-768", "ML-DSA-65", HPKE, HPKE_ML_KEM, "ees1171ep1"]
_ON_DEVICE = [
    *("ML-KEM-512", "ML-KEM-768", "ML-KEM-1024", "ML-DSA-44", "ML-DSA-65", "ML-DSA-87"),
    *(HPKE, HPKE_ML_KEM, LONG, LONG_AES, "newhope1024cca", "bcns", "ees1171ep1"),
    *("mls-2014-401", "glp-512-8383489", COMPRESS, PRODUCT, TERNARY),
]
TABLES = {
    "plain": Table(plain, [*_MAIN, COMPRESS, PRODUCT]),
    "device": Table(device, _ON_DEVICE, needs_gpu=True),
    "wide": Table(wide, ["60 bits", "50 bits", "30 bits"], needs_gpu=True),
    "core": Table(core, [*_MAIN, PRODUCT, WIDE_50, WIDE_60]),
    "limits": Table(limits, ["gpu", "core"]),
    "single": Table(single, ["ML-KEM-768", "ML-DSA-65"], needs_gpu=True),
    "sizes": Table(
        batch_sizes, ["ML-KEM-768", "ML-DSA-65", "hpke", "swifftx-256", "negacyclic-256-8380417"]
    ),
}


def main(table: Table, trial: bool) -> None:
    for label in table.labels:
        start = time.perf_counter()
        try:
            print(json.dumps({label: table.measure(label, trial)}), flush=True)
        except Exception:
            traceback.print_exc()
        print(f"  {label}: {time.perf_counter() - start:.1f} s", file=sys.stderr)


if __name__ == "__main__":
    main(TABLES[sys.argv[1]], "--trial" in sys.argv)
