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
from ringmill.bench.papers.dai_attempts import ATTEMPTS_FOR_A_KEY, Parameters, step_6_rate
from ringmill.bench.papers.machine import ALL_CORES, GPU_WITH_COPIES, ONE_CORE, Machine, Setup
from ringmill.bench.papers.model import (
    ABSENT,
    Check,
    Conclusion,
    Findings,
    Source,
    Table,
    geometric_mean,
    lowest,
)
from ringmill.bench.timing import MESSAGE_SIZE, verify

PAPER = "Dai et al., NTRU Modular Lattice Signature Scheme on CUDA GPUs (2016)"
TIME_SCALE = 1 / 6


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
PARAMETERS = {
    "mls-2014-401": Parameters(401, 1 << 18, 240, 80, (8, 8, 6)),
    "mls-2014-439": Parameters(439, 1 << 19, 264, 88, (9, 8, 5)),
    "mls-2014-593": Parameters(593, 1 << 19, 300, 100, (10, 10, 8)),
    "mls-2014-743": Parameters(743, 1 << 20, 336, 112, (11, 11, 15)),
    "mls-2015-401": Parameters(401, 1 << 15, 138, 46, (8, 8, 6)),
    "mls-2015-443": Parameters(443, 1 << 16, 138, 46, (9, 8, 5)),
    "mls-2015-563": Parameters(563, 1 << 16, 174, 58, (10, 9, 8)),
    "mls-2015-743": Parameters(743, 1 << 17, 186, 62, (11, 11, 6)),
    "mls-2015-907": Parameters(907, 1 << 17, 225, 75, (13, 12, 7)),
}
ORIGINAL, REVISED = slice(0, 4), slice(4, 9)

KEYS, SINGLES, SWEPT_SINGLES = 32, 128, 48
GPU_ATTEMPTS = 1, 2, 4, 8, 16, 24, 48, 96, 192, 384
MIN_SIGNATURES = 64  # with fewer, the rate of accepted attempts is too noisy to report
STEP_6_ATTEMPTS = 1 << 14  # of each set; with fewer, that rate is too noisy to report
STEP_6, ACCEPTED, SPEEDUP = "pass step 6", "accepted by Signer", "speed-up"


@contextmanager
def _parallel_attempts(limit: int) -> Iterator[None]:
    """Caps the parallel attempts of every Signer that is made within the block."""
    name = "RINGMILL_PARALLEL_ATTEMPTS"
    before, os.environ[name] = os.environ.get(name), str(limit)
    try:
        yield
    finally:
        del os.environ[name]
        if before is not None:
            os.environ[name] = before


class _Workload:
    """The keys and messages of one set.

    Signing is deterministic, so every setup does the same work.
    """

    def __init__(self, name: str, singles: int) -> None:
        self.name, self.reference = name, Signer(name, "cpu")
        self.publics, self.secrets = map(on_host, self.reference.keygen_batch(min(singles, KEYS)))
        keys = [self.reference.secret_key(row.tobytes()) for row in self.secrets]
        self.singles = [(keys[i % len(keys)], os.urandom(MESSAGE_SIZE)) for i in range(singles)]

    def time_singles(self, setup: Setup, threads: int = 1, count: int | None = None) -> float:
        """The mean time of a call that signs one message."""
        signer, work = Signer(self.name, setup.device, threads=threads), self.singles[:count]
        time, signed = setup.time_per_item(lambda: [signer.sign(*each) for each in work], len(work))
        self._check(np.arange(len(work)) % len(self.publics), signed, [text for _, text in work])
        return time

    def time_batch(self, setup: Setup) -> tuple[float, NDArray[np.uint32]]:
        """The time of a signature, and the attempts that each one took."""
        signer = Signer(self.name, setup.device, threads=setup.threads)
        count = setup.batch(64, 1 << 14)
        index = np.arange(count) * len(self.secrets) // count
        texts = np.random.default_rng().integers(0, 256, (count, MESSAGE_SIZE), np.uint8)
        out = setup.empty((count, signer.algorithm.signature_size))
        attempts = np.zeros(count, np.uint32)
        sign = partial(signer.sign_batch, signer.secret_keys(self.secrets), setup.copy_in(texts))
        time, _ = setup.time_per_item(
            partial(sign, key_index=index, out=out, attempts=attempts), count
        )
        self._check(index, out, texts)
        return time, attempts

    def _check(self, index: NDArray[Any], signatures: Any, messages: Any) -> None:
        keys = self.reference.public_keys(self.publics)
        valid = self.reference.verify_batch(keys, signatures, messages, key_index=index)
        verify(bool(valid.all()), f"a signature of {self.name} is not valid")


def _table_4(machine: Machine, workloads: list[_Workload]) -> Table:
    table = Table(
        "Table 4: signing with NTRU-MLS",
        "set",
        [workload.name.removeprefix("mls-") for workload in workloads],
        "us",
        f"Means over up to {KEYS} keys, one signature to a call unless in a batch. Prob[valid] is "
        "the rate of the paper's step 6. Signer also bounds a f and a g, as the scheme's proof "
        "needs, and so accepts fewer attempts. The paper's sizes are twice the real ones.",
    )
    for setup in machine.setups(ONE_CORE, ALL_CORES, GPU_WITH_COPIES):
        table.add(setup.name, [each.time_singles(setup, setup.threads) for each in workloads])
    for setup in [*machine.setups(ONE_CORE, ALL_CORES)[-1:], *machine.setups(GPU_WITH_COPIES)]:
        times, attempts = zip(*(each.time_batch(setup) for each in workloads), strict=True)
        table.add(f"{setup.name}, in a batch", times)
    _, valid, sizes, cpu, gpu, grids, speedups = zip(*TABLE_4, strict=True)
    table.add_published("Core i7-3770K", cpu)
    table.add_published("Titan X", gpu)
    table.add(SPEEDUP, table.ratios(ONE_CORE, GPU_WITH_COPIES), "times")
    table.add_published(SPEEDUP, speedups, "times")
    table.add(
        ACCEPTED, [100 / n.mean() if len(n) >= MIN_SIGNATURES else ABSENT for n in attempts], "%"
    )
    sets = [PARAMETERS[each.name] for each in workloads]
    if (machine.batch or STEP_6_ATTEMPTS) >= STEP_6_ATTEMPTS:
        keys = STEP_6_ATTEMPTS // ATTEMPTS_FOR_A_KEY
        table.add(STEP_6, [100 * step_6_rate(each, keys) for each in sets], "%")
    expected = [100 * each.expected_rate() for each in sets]
    table.add("step 6, for uniform s and t", expected, "%", Source.COMPUTED)
    table.add_published("Prob[valid]", valid, "%")
    table.add("signature", [each.reference.algorithm.signature_size for each in workloads], "bytes")
    table.add_published("signature", sizes, "bytes")
    table.add_published("parallel attempts", grids, "attempts")
    return table


def _sweep_on_gpu(setup: Setup, workloads: list[_Workload]) -> Table:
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
        for limit in GPU_ATTEMPTS:
            with _parallel_attempts(limit):
                times.append(workload.time_singles(setup, count=SWEPT_SINGLES))
        table.add(workload.name, times)
    return table


def _sweep_on_cpu(machine: Machine, workloads: list[_Workload]) -> Table:
    counts = sorted({machine.threads, *(1 << k for k in range(machine.threads.bit_length()))})
    table = Table(
        "Section 4.1: one signature on the CPU, by the attempts made at once",
        "attempts, at most",
        counts,
        "us",
        "A thread makes one attempt at a time, and is woken only if it would have 50 us of work.",
    )
    for each in workloads:
        table.add(each.name, [each.time_singles(machine.core, n, SWEPT_SINGLES) for n in counts])
    return table


def _conclusions(table: Table, sweep: Table | None) -> list[Conclusion]:
    def acceptance(sets: slice) -> list[Check]:
        pairs = zip(table.row(STEP_6)[sets], TABLE_4[sets], strict=True)
        ratio = geometric_mean([rate / theirs.valid_percent for rate, theirs in pairs])
        return [Check("attempts that pass step 6 over Prob[valid], mean", ratio, 0.8, 1.25)]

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
            [Check(*revised_over_original(ONE_CORE), least=10)],
        ),
        Conclusion(
            "On a GPU their latency stays close to the original sets' (2 times)",
            [Check(*revised_over_original(GPU_WITH_COPIES), most=3)],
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


def run(machine: Machine) -> Findings:
    workloads = [_Workload(each.name, min(machine.batch or SINGLES, SINGLES)) for each in TABLE_4]
    table, on_cpu = _table_4(machine, workloads), _sweep_on_cpu(machine, workloads[REVISED])
    on_gpu = [_sweep_on_gpu(setup, workloads[REVISED]) for setup in machine.setups(GPU_WITH_COPIES)]
    return [table, *on_gpu, on_cpu], _conclusions(table, next(iter(on_gpu), None))
