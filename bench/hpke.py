"""HPKE's targets under one key, each beside what this machine gets.

The sections are memory, x25519, host and long; page.py has the usual rates. The default is all of
them, or without a GPU all but host. Without a GPU, memory takes minutes. It needs 9 GB either way.
"""

import argparse
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from tables import heading, row, verdict
from workloads import copy_on_threads, pinned, seconds

import ringmill
from ringmill import Hpke, to_device
from ringmill.bench.harness import on_host
from ringmill.bench.hpke import Case
from ringmill.bench.limits import bus_seconds
from ringmill.bench.timing import verify

CHACHA = "ChaCha20-Poly1305"
CPU, *GPUS = ringmill.devices()

# The most µs, which is the time of Intel's crypto_mb on a processor with IFMA.
X25519_TARGET = 7.5
# The least share of the rate that the bus and the host's copy allow.
HOST_TARGET = 0.7
# The most MiB by which two measurements of memory may differ and still count as the same, since
# each new output is rounded up to whole pages.
MEMORY_TOLERANCE = 4


@dataclass(frozen=True)
class Effort:
    """How much to measure."""

    divisor: int
    turns: int

    def count(self, usual: int) -> int:
        return max(usual // self.divisor, 1)

    def gpu_count(self, case: Case) -> int:
        return self.count(min(1 << 20, (1 << 30) // case.record_size))

    def seconds(self, *calls: Callable[[], object]) -> list[float]:
        return seconds(*calls, turns=self.turns)


def label(case: Case, operation: str) -> str:
    return f"{case.kem}, {case.aead}, {case.record_size} bytes, {operation}"


def check(opened: ringmill.OpenedRecords[Any], records: Any) -> None:
    is_equal = np.array_equal(on_host(opened.data), records.reshape(-1))
    verify(opened.all() and is_equal, "the round trip")


def memory(effort: Effort) -> None:
    """Each count has a process of its own, since a process's peak never falls."""
    device = (GPUS or [CPU])[0]
    counts = effort.count(10**6), effort.count(10**7)
    heading(f"MiB beyond inputs and outputs, {device}", *map(str, counts), "target")
    script = [sys.executable, str(Path(__file__).with_name("memory.py")), device]
    found = []
    for count in counts:
        words = subprocess.check_output([*script, str(count), "hpke"], text=True).split()
        found.append([int(words[i - 1]) for i, word in enumerate(words) if word == "MiB"])
    for place, fewer, more in zip(("host", "device"), *found, strict=False):
        is_met = abs(more - fewer) <= MEMORY_TOLERANCE
        row(f"on the {place}", str(fewer), str(more), f"± {MEMORY_TOLERANCE}", verdict(is_met))


def x25519(effort: Effort) -> None:
    """The difference is a ladder, its share of an inversion, and one permutation of Keccak."""
    count, calls = effort.count(1024), []
    for name in "X-Wing", "ML-KEM-768":
        kem = ringmill.Kem(name, "cpu", threads=1)
        public, secret = kem.keygen()
        shareds, ciphertexts = kem.encapsulate_batch(public, count)
        calls.append(partial(kem.decapsulate_batch, secret, ciphertexts))
        verify(np.array_equal(calls[-1](), shareds), "the two sides do not agree")
    hybrid, alone = (1e6 * each / count for each in effort.seconds(*calls))
    has_ifma = kem.simd == "avx512" and "avx512ifma" in Path("/proc/cpuinfo").read_text()
    title = f"X25519 in a batch on one core ({kem.simd}), in µs; the target is for IFMA"
    heading(title, "X-Wing", "ML-KEM", "X25519", "target")
    outcome = verdict(hybrid - alone <= X25519_TARGET) if has_ifma else "no IFMA"
    row("decapsulate", hybrid, alone, hybrid - alone, X25519_TARGET, outcome)


def to_column(call: Callable[..., Any], key: object, column: object) -> Any:
    return ringmill.to_arrow(call(key, column))


def host(effort: Effort) -> None:
    """A call copies its input to pinned memory, and its output from there. NumPy's time for those
    two copies on all threads, or the bus's time if that is longer, gives the rate that is allowed.
    """
    title = "Host to host, from an Arrow column to a new one, in M/s"
    if find_spec("pyarrow") is None:
        print(f"{title}: not measured, since pyarrow is not installed")
        return
    import pyarrow

    heading(title, "ringmill", "bus", "copy", "share", "target")
    for case in Case.combine(["ML-KEM-768"], [CHACHA], [256, 4096]):
        hpke = Hpke(case.kem, aead=case.aead, device=GPUS[0])
        count = max(effort.gpu_count(case) // 4, 1)
        (public, secret), records = hpke.keygen(), case.records(count)
        column = ringmill.to_arrow(records).cast(pyarrow.binary())
        sealed = hpke.seal_batch(public, column)
        sealed_column = ringmill.to_arrow(sealed)
        check(hpke.open_batch(secret, sealed_column), records)
        for operation, call, given, made in (
            ("seal", partial(to_column, hpke.seal_batch, public, column), records, sealed.data),
            (
                "open",
                partial(to_column, hpke.open_batch, secret, sealed_column),
                sealed.data,
                records,
            ),
        ):
            with ThreadPoolExecutor(CPU.threads) as pool:
                ours, copy_in, copy_out = effort.seconds(
                    call,
                    copy_on_threads(pool, pinned(given), given),
                    copy_on_threads(pool, np.empty_like(made), pinned(made)),
                )
            times = ours, bus_seconds(GPUS[0], given.nbytes, made.nbytes), copy_in + copy_out
            share = max(times[1:]) / ours
            rates = (count / each / 1e6 for each in times)
            row(label(case, operation), *rates, share, HOST_TARGET, verdict(share >= HOST_TARGET))


def long(effort: Effort) -> None:
    """Times short records and a long one, together and apart. The ratio should be at most 1."""
    count, size, short = effort.count(65_536), effort.count(8 << 20), 256
    title = f"{count} records of {short} bytes and one of {size}, in ms; the ratio is to their sum"
    heading(title, "short", "long", "together", "ratio")
    half = [short] * (count // 2)
    batches = [short] * count, [size], [*half, size, *[short] * (count - len(half))]
    places = [(CPU, "host")] + [(gpu, place) for gpu in GPUS[:1] for place in ("host", "device")]
    for on, place in places:
        hpke = Hpke("ML-KEM-768", device=on)
        public, secret = hpke.keygen()
        calls: dict[str, list[Callable[[], object]]] = {"seal": [], "open": []}
        for sizes in batches:
            data = np.frombuffer(np.random.default_rng(0).bytes(sum(sizes)), np.uint8)
            arrays: list[Any] = [data, np.cumsum([0, *sizes])]
            if place == "device":
                arrays = [to_device(array, on) for array in arrays]
            # A result's class is the one ragged batch that can lie on either side of the bus.
            records = ringmill.SealedRecords(*arrays)
            sealed = hpke.seal_batch(public, records)
            check(hpke.open_batch(secret, sealed), data)
            calls["seal"].append(partial(hpke.seal_batch, public, records))
            calls["open"].append(partial(hpke.open_batch, secret, sealed))
        for operation, three in calls.items():
            times = [1e3 * each for each in seconds(*three, turns=min(effort.turns, 3))]
            name = f"ML-KEM-768 on {on}, data on the {place}, {operation}"
            row(name, *times, times[2] / (times[0] + times[1]))


def main() -> None:
    # `memory` always runs first, because a child process starts with its parent's peak.
    sections = {each.__name__: each for each in (memory, x25519, host, long)}
    possible = [name for name in sections if GPUS or name != "host"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION")
    parser.add_argument("--divide", type=int, default=1, help="divides counts, for a quick trial")
    parser.add_argument("--turns", type=int, default=9, help="timed calls for each figure")
    options = parser.parse_args()
    for name in options.sections:
        if name not in possible:
            parser.error(f"{name} needs a GPU" if name in sections else f"unknown section: {name}")
    if min(options.divide, options.turns) < 1:
        parser.error("--divide and --turns must be at least 1")

    print(", ".join([f"{CPU.threads} threads", *(each.description for each in [CPU, *GPUS[:1]])]))
    for name in possible:
        if name in options.sections or not options.sections:
            sections[name](Effort(options.divide, options.turns))


if __name__ == "__main__":
    main()
