"""Dai et al.: NTRU-MLS signing, with its rejected attempts made side by side on a GPU."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ringmill import Signer
from ringmill.bench.harness import on_host
from ringmill.bench.papers.lab import COPIED, CORE, CORES, Lab, Place
from ringmill.bench.papers.model import (
    ABSENT,
    Check,
    Conclusion,
    Findings,
    Table,
    geometric_mean,
    lowest,
)
from ringmill.bench.timing import MESSAGE_SIZE, verify

PAPER = "Dai et al., NTRU Modular Lattice Signature Scheme on CUDA GPUs (2016)"
PACE = 1 / 6


class Published(NamedTuple):
    name: str
    valid_percent: float
    signature_size: int
    cpu_us: float
    gpu_us: float
    grid: int
    speedup: float


TABLE_4 = [
    Published("mls-2014-401", 37.57, 1706, 475, 238, 24, 2.00),
    Published("mls-2014-439", 55.46, 1976, 367, 250, 24, 1.47),
    Published("mls-2014-593", 40.46, 2670, 870, 311, 24, 2.80),
    Published("mls-2014-743", 53.00, 3530, 852, 379, 24, 2.25),
    Published("mls-2015-401", 1.11, 1404, 25_147, 533, 48, 47),
    Published("mls-2015-443", 8.31, 1662, 4975, 272, 24, 18),
    Published("mls-2015-563", 1.86, 2112, 20_097, 639, 48, 31),
    Published("mls-2015-743", 6.01, 2972, 13_894, 447, 24, 31),
    Published("mls-2015-907", 1.57, 3628, 72_719, 1617, 48, 45),
]
ORIGINAL, REVISED = slice(0, 4), slice(4, 9)

KEYS, SINGLES, SWEPT_SINGLES = 32, 128, 48
GPU_ATTEMPTS = 1, 2, 4, 8, 16, 24, 48, 96, 192, 384
ENOUGH = 64  # signatures, for their attempts to give a rate
ACCEPTED, SPEEDUP = "attempts accepted", "speed-up"


@contextmanager
def _parallel_attempts(most: int) -> Iterator[None]:
    """Caps those of the signers that are made meanwhile."""
    name = "RINGMILL_PARALLEL_ATTEMPTS"
    before, os.environ[name] = os.environ.get(name), str(most)
    try:
        yield
    finally:
        del os.environ[name]
        if before is not None:
            os.environ[name] = before


class _Workload:
    """Keys and messages of one set. Signing is deterministic, so each place makes the same
    attempts."""

    def __init__(self, name: str, singles: int) -> None:
        self.name, self.referee = name, Signer(name, "cpu")
        self.publics, self.secrets = map(on_host, self.referee.keygen_batch(min(singles, KEYS)))
        keys = [self.referee.secret_key(row.tobytes()) for row in self.secrets]
        self.singles = [(keys[i % len(keys)], os.urandom(MESSAGE_SIZE)) for i in range(singles)]

    def time_singles(self, place: Place, threads: int = 1, count: int | None = None) -> float:
        """The mean time of a call that signs one message."""
        signer, work = Signer(self.name, place.device, threads=threads), self.singles[:count]
        time, signed = place.clock(lambda: [signer.sign(*each) for each in work], len(work))
        self._check(np.arange(len(work)) % len(self.publics), signed, [text for _, text in work])
        return time

    def time_batch(self, place: Place) -> tuple[float, NDArray[np.uint32]]:
        """The time of a signature, and the attempts that each one took."""
        signer = Signer(self.name, place.device, threads=place.threads)
        count = place.batch(64, 1 << 14)
        index = np.arange(count) * len(self.secrets) // count
        texts = np.random.default_rng().integers(0, 256, (count, MESSAGE_SIZE), np.uint8)
        out = place.empty((count, signer.algorithm.signature_size))
        attempts = np.zeros(count, np.uint32)
        sign = partial(signer.sign_batch, signer.secret_keys(self.secrets), place.place(texts))
        time, _ = place.clock(partial(sign, key_index=index, out=out, attempts=attempts), count)
        self._check(index, out, texts)
        return time, attempts

    def _check(self, index: NDArray[Any], signatures: Any, messages: Any) -> None:
        keys = self.referee.public_keys(self.publics)
        valid = self.referee.verify_batch(keys, signatures, messages, key_index=index)
        verify(bool(valid.all()), f"a signature of {self.name} is not valid")


def _table_4(lab: Lab, workloads: list[_Workload]) -> Table:
    table = Table(
        "Table 4: signing with NTRU-MLS",
        "set",
        [workload.name.removeprefix("mls-") for workload in workloads],
        "us",
        f"Means over up to {KEYS} keys, one signature to a call unless in a batch. Attempts here "
        "must also pass the bounds on a f and a g, which the scheme's proof needs and the paper's "
        "GPU code and Prob[valid] leave out. The paper's sizes are twice the real ones.",
    )
    for place in lab.places(CORE, CORES, COPIED):
        table.add(place.name, [each.time_singles(place, place.threads) for each in workloads])
    for place in [*lab.places(CORE, CORES)[-1:], *lab.places(COPIED)]:
        times, attempts = zip(*(each.time_batch(place) for each in workloads), strict=True)
        table.add(f"{place.name}, in a batch", times)
    _, valid, sizes, cpu, gpu, grids, speedups = zip(*TABLE_4, strict=True)
    table.cite("Core i7-3770K", cpu)
    table.cite("Titan X", gpu)
    table.add(SPEEDUP, table.ratios(CORE, COPIED), "times")
    table.cite(SPEEDUP, speedups, "times")
    table.add(ACCEPTED, [100 / n.mean() if len(n) >= ENOUGH else ABSENT for n in attempts], "%")
    table.cite("Prob[valid]", valid, "%")
    table.add("signature", [each.referee.algorithm.signature_size for each in workloads], "bytes")
    table.cite("signature", sizes, "bytes")
    table.cite("parallel attempts", grids, "attempts")
    return table


def _sweep_on_gpu(place: Place, workloads: list[_Workload]) -> Table:
    table = Table(
        "Section 4.1: one signature on the GPU, by the attempts made at once",
        "attempts, at most",
        GPU_ATTEMPTS,
        "us",
        "A block makes up to 16 attempts as one matrix product, and ringmill never makes more at "
        "once than four times a signature's mean. The paper chose 24 or 48.",
    )
    for workload in workloads:
        times = []
        for most in GPU_ATTEMPTS:
            with _parallel_attempts(most):
                times.append(workload.time_singles(place, count=SWEPT_SINGLES))
        table.add(workload.name, times)
    return table


def _sweep_on_cpu(lab: Lab, workloads: list[_Workload]) -> Table:
    counts = sorted({lab.threads, *(1 << k for k in range(lab.threads.bit_length()))})
    table = Table(
        "Section 4.1: one signature on the CPU, by the attempts made at once",
        "attempts, at most",
        counts,
        "us",
        "A thread makes one attempt at a time, and is woken only if it would have 50 us of work.",
    )
    for each in workloads:
        table.add(each.name, [each.time_singles(lab.core, n, SWEPT_SINGLES) for n in counts])
    return table


def _conclusions(table: Table, sweep: Table | None) -> list[Conclusion]:
    def acceptance(sets: slice) -> list[Check]:
        pairs = zip(table.row(ACCEPTED)[sets], TABLE_4[sets], strict=True)
        ratio = geometric_mean([rate / theirs.valid_percent for rate, theirs in pairs])
        return [Check("attempts accepted over Prob[valid], mean", ratio, 0.8, 1.25)]

    def speedup(sets: slice, least: float) -> list[Check]:
        return [
            Check("a core's time over the GPU's, least", lowest(table.row(SPEEDUP)[sets]), least)
        ]

    def revised_over_original(label: str) -> tuple[str, float]:
        times = table.row(label)
        ratio = geometric_mean(times[REVISED]) / geometric_mean(times[ORIGINAL])
        return f"{label}: the revised sets' time over the original sets', mean", ratio

    gain = loss = ABSENT
    if sweep:
        gain = geometric_mean([row.values[0] / min(row.values) for row in sweep.rows])
        loss = max(sweep.at(s.name, s.grid) / min(sweep.row(s.name)) for s in TABLE_4[REVISED])
    return [
        Conclusion("The original sets accept 38 to 55% of attempts", acceptance(ORIGINAL)),
        Conclusion("The revised sets accept 1.1 to 8.3% of attempts", acceptance(REVISED)),
        Conclusion(
            "On a CPU the revised sets are far slower to sign (32 times)",
            [Check(*revised_over_original(CORE), least=10)],
        ),
        Conclusion(
            "On a GPU their latency stays close to the original sets' (2 times)",
            [Check(*revised_over_original(COPIED), most=3)],
        ),
        Conclusion(
            "A GPU beats a core on the original sets (1.5 to 2.8 times)", speedup(ORIGINAL, 1)
        ),
        Conclusion("It is far ahead on the revised sets (18 to 47 times)", speedup(REVISED, 10)),
        Conclusion(
            "Attempts made side by side hide the cost of rejection",
            [Check("GPU: the time with one at a time over the best, mean", gain, least=2)],
        ),
        Conclusion(
            "24 or 48 attempts at once are the best choice (on a Titan X)",
            [Check("GPU: the time with the paper's choice over the best, most", loss, most=1.1)],
        ),
    ]


def run(lab: Lab) -> Findings:
    workloads = [_Workload(each.name, min(lab.batch or SINGLES, SINGLES)) for each in TABLE_4]
    table, on_cpu = _table_4(lab, workloads), _sweep_on_cpu(lab, workloads[REVISED])
    on_gpu = [_sweep_on_gpu(place, workloads[REVISED]) for place in lab.places(COPIED)]
    return [table, *on_gpu, on_cpu], _conclusions(table, next(iter(on_gpu), None))
