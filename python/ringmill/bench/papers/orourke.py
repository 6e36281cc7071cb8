"""O'Rourke: NTRU in software, whether the CRT helps its product, and the scalable multiplier."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ringmill.bench.papers.machine import GPU_RESIDENT, ONE_CORE, Machine, Setup
from ringmill.bench.papers.model import (
    Check,
    Conclusion,
    Findings,
    Source,
    Table,
    highest,
    lowest,
)
from ringmill.bench.papers.products import Products, methods_of, ring_at, ternary, uniform
from ringmill.bench.timing import verify
from ringmill.textbook import Ntru

PAPER = "O'Rourke, Efficient NTRU Implementations (2002)"
TIME_SCALE = 1 / 6

RINGS = {107: 64, 503: 256}
STEPS = "CreateKey", "Encode", "Decode"
TABLE_4_3 = {
    "Pentium II, 266 MHz": (16.2, 0.6, 1.4, 699.5, 15.0, 29.4),
    "ARM7TDMI, 50 MHz": (91.4, 4.9, 5.7, 2412.1, 110.9, 163.1),
}


class Multiplier(NamedTuple):
    units: int
    gates: int
    megahertz: float
    milliseconds: float


TABLE_9_1 = [
    Multiplier(1, 1483, 290.9, 0.878),
    Multiplier(2, 1750, 304.4, 0.421),
    Multiplier(5, 2932, 201.2, 0.255),
    Multiplier(10, 4695, 200.2, 0.129),
    Multiplier(15, 6551, 196.1, 0.088),
    Multiplier(20, 8386, 197.4, 0.067),
    Multiplier(50, 19270, 194.4, 0.029),
]
THESIS_METHODS = {"method": "schoolbook", "inverse_method": "almost-inverse"}
IN_A_BATCH = "the thesis's methods, in a batch"


def _time_steps(core: Setup, n: int, methods: dict[str, Any], count: int) -> list[float]:
    """The milliseconds for key generation, encryption and decryption.

    These sets fail to decrypt a few messages in 10^5, which the check allows for in a long batch.
    The seeds are fixed, so that a short batch never meets such a message.
    """
    ntru = Ntru(f"ntru-{n}", device="cpu", threads=1, **methods)
    creating, (publics, secrets) = core.time_per_item(partial(ntru.keygen, count, rng=1), count)
    messages = ntru.random_messages(count, rng=2)
    r = np.resize(ternary(n, 2 * Ntru.PRESETS[f"ntru-{n}"]["dr"], seed=3), (count, n))
    encoding, ciphertexts = core.time_per_item(partial(ntru.encrypt, publics, messages, r=r), count)
    decoding, decoded = core.time_per_item(partial(ntru.decrypt, secrets, ciphertexts), count)
    failures = np.any(decoded != messages, axis=1).sum()
    verify(failures <= count // 100, f"the round trip of NTRU-{n}")
    return [time / 1e3 for time in (creating, encoding, decoding)]


def _table_4_3(machine: Machine) -> Table:
    table = Table(
        "Table 4.3: NTRU in software, on one core",
        "N and step",
        [f"{n} {step}" for n in RINGS for step in STEPS],
        "ms",
        "By ringmill.textbook.Ntru, with a key for each message. The thesis's methods are "
        "`schoolbook` and `almost-inverse`; the defaults are constant time. A single call's time "
        "is mostly Python's.",
    )
    batch = machine.core.batch(128, 0)
    runs = {
        "the thesis's methods, single calls": (THESIS_METHODS, 1),
        IN_A_BATCH: (THESIS_METHODS, batch),
        "the defaults, in a batch": ({}, batch),
    }
    for label, setting in runs.items():
        table.add(label, [time for n in RINGS for time in _time_steps(machine.core, n, *setting)])
    for label, times in TABLE_4_3.items():
        table.add_published(label, times)
    return table


def _crt_share(n: int) -> float:
    """The sum of the squared degrees of the factors, over n^2.

    For a prime n and a q that is a power of two, x^n - 1 has x - 1 and factors whose degree is the
    order of 2 modulo n.
    """
    degree = next(d for d in range(1, n) if pow(2, d, n) == 1)
    return (1 + (n - 1) * degree) / n**2


def _chapter_5(machine: Machine) -> Table:
    cases = [(n, small) for small in (True, False) for n in RINGS]
    table = Table(
        "Chapter 5: does the Chinese remainder theorem speed up the product?",
        "N and first operand",
        [f"{n} {'ternary' if small else 'full'}" for n, small in cases],
        "us",
        "The thesis argues this and times nothing. `crt` goes to and from its residues by dense "
        "matrix products, which the count of multiplications leaves out.",
    )
    for setup in machine.setups(ONE_CORE, GPU_RESIDENT):
        batches = []
        for n, small in cases:
            q, batch = RINGS[n], setup.batch((1 << 17) // n, (1 << 24) // n)
            ring, a = ring_at(setup, n, q, "cyclic"), ternary(n) if small else uniform(n, q)
            batches.append(Products(setup, ring, [a], uniform(n, q), batch))
        for method in methods_of(ring):
            table.add(f"{setup.name}, {method}", [each.time(method) for each in batches])
    shares = [100 * _crt_share(n) for n, _ in cases]
    table.add("the residues' multiplications", shares, "% of N^2", Source.COMPUTED)
    return table


def multiplier_cycles(n: int, units: int) -> int:
    """The cycles of one product on the NTRU multiplier of rtl/, whose tests check this formula."""
    passes = -(-n // units)
    return passes * n + (n - (passes - 1) * units) + 3


def _table_9_1(software: float) -> Table:
    """`software` is the microseconds that one core takes for the same product."""
    units, gates, clocks, times = zip(*TABLE_9_1, strict=True)
    table = Table("Table 9.1: the hardware multiplier at N = 503", "units", units, "cycles")
    cycles = [multiplier_cycles(503, u) for u in units]
    table.add("by formula", cycles, source=Source.COMPUTED)
    table.add_published("0.35 um", gates, "gates")
    clocked = [count / megahertz / 1e3 for count, megahertz in zip(cycles, clocks, strict=True)]
    table.add("at the thesis's clock", clocked, "ms", Source.COMPUTED)
    table.add("software on one core, auto", [software / 1e3] * len(units), "ms")
    table.add_published("0.35 um", times, "ms")
    table.note = (
        "`make rtl-report`, in a checkout, simulates the cores, counts their gates and finds their "
        "clock rates on an FPGA."
    )
    return table


def _conclusions(steps: Table, crt: Table, cores: Table) -> list[Conclusion]:
    def over(slow: str, fast: str, least: float) -> list[Check]:
        times = partial(steps.at, IN_A_BATCH)
        return [
            Check(
                f"N = {n}: {slow} over {fast}", times(f"{n} {slow}") / times(f"{n} {fast}"), least
            )
            for n in RINGS
        ]

    gains = crt.ratios(f"{ONE_CORE}, schoolbook", f"{ONE_CORE}, crt")
    what = "one core: schoolbook's time over crt's, most"
    cycles = cores.row("by formula")
    units = [each.units for each in TABLE_9_1]
    efficiency = lowest(cycles[0] / count / u for count, u in zip(cycles, units, strict=True))
    return [
        Conclusion("CreateKey is the slowest step", over("CreateKey", "Decode", 1)),
        Conclusion("Decode takes about twice Encode's time", over("Decode", "Encode", 1.5)),
        Conclusion(
            "The CRT gains nothing when an operand is ternary",
            [Check(what, highest(gains[:2]), most=1)],
        ),
        Conclusion(
            "It may gain with two full operands, as in inversion (left for future work)",
            [Check(what, highest(gains[2:]), least=1)],
        ),
        Conclusion(
            "The multiplier's speed grows linearly with its units",
            [Check("by formula: the speed-up in cycles for each unit, least", efficiency, 0.8)],
        ),
    ]


def run(machine: Machine) -> Findings:
    steps, crt = _table_4_3(machine), _chapter_5(machine)
    cores = _table_9_1(crt.at(f"{ONE_CORE}, auto", "503 ternary"))
    return [steps, crt, cores], _conclusions(steps, crt, cores)
