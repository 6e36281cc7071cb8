"""Yüce Tok: every method of multiplication by size, alone and within NTRUEncrypt and GLP."""

import math
import os
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from ringmill import InvalidSignature, Ring, Signer
from ringmill.bench.papers import yuce_tok_tables as thesis
from ringmill.bench.papers.ciphers import time_cipher
from ringmill.bench.papers.machine import GPU_RESIDENT, GPU_WITH_COPIES, ONE_CORE, Machine, Setup
from ringmill.bench.papers.model import (
    ABSENT,
    Check,
    Conclusion,
    Findings,
    Table,
    geometric_mean,
    highest,
)
from ringmill.bench.papers.products import (
    INDEX_LISTS,
    SPARSE,
    Polynomials,
    Products,
    methods_of,
    ring_at,
    ternary,
    uniform,
)
from ringmill.bench.timing import MESSAGE_SIZE, verify
from ringmill.textbook import Glp, Ntru
from ringmill.textbook.glp import Polynomial

PAPER = (
    "Yüce Tok, On the Efficiency of Lattice-Based Cryptographic Schemes on Graphical Processing "
    "Unit (2016)"
)
TIME_SCALE = 1 / 60

P_23, P_26, P_30 = 8383489, 49201153, 1061093377  # named for their bit lengths
QUADRATIC = "schoolbook", "karatsuba", "montgomery", "montgomery-interleaved", "crt"
METHODS = *QUADRATIC, *SPARSE, "ntt", "fft", "tensor"
BY_WEIGHT = *SPARSE, INDEX_LISTS
WEIGHTS = 1, 2, 4, 8, 16, 32, 64, 96, 128, 256, thesis.CROSSOVER, 512
TABLE_NAMES = *(f"Table 4.{i}" for i in (2, *range(4, 16))), "Figure 4.3", "Remark 14"
ILLEGIBLE_NOTE = " The thesis's other rows are left out, as their digits could not be read."

Times = dict[str, float]  # microseconds, by the label of a row


def _methods(ring: Ring) -> list[str]:
    """The methods to time. `crt` is left out for long rings, where its tables take a second."""
    usable = methods_of(ring)
    return [m for m in METHODS if m in usable and (m != "crt" or ring.n < 2048)]


def _table(theirs: thesis.Published, title: str, columns: Sequence[Times], note: str = "") -> Table:
    heading = "n" if isinstance(theirs.columns[0], int) else "set"
    unit = "op/s" if theirs.unit == "op/s" else "us"
    table = Table(f"{theirs.name}: {title}", heading, theirs.columns, unit, note.strip())
    for label in dict.fromkeys(label for column in columns for label in column):
        times = [column.get(label, ABSENT) for column in columns]
        table.add(label, [1e6 / time for time in times] if unit == "op/s" else times)
    for label, figures in theirs.rows.items():
        table.add_published(label, figures, theirs.unit)
    return table


def _time_products(
    machine: Machine, n: int, q: int, kind: str, a: Polynomials, methods: Sequence[str] = METHODS
) -> Times:
    """The time of a product by each method. The quadratic methods get a smaller batch."""
    times, b = {}, uniform(n, q)
    for setup in machine.setups(ONE_CORE, GPU_RESIDENT):
        ring = ring_at(setup, n, q, kind)
        short = Products(setup, ring, [a], b, setup.batch((1 << 25) // n**2, (1 << 22) // n))
        long = Products(setup, ring, [a], b, setup.batch((1 << 18) // n, (1 << 24) // n))
        for method in filter(methods.__contains__, [*_methods(ring), INDEX_LISTS]):
            slow = method in QUADRATIC or (method in SPARSE and np.count_nonzero(a[0]) > 512)
            times[f"{setup.name}, {method}"] = (short if slow else long).time(method)
    return times


def _products(
    machine: Machine,
    theirs: thesis.Published,
    kind: str,
    q: int,
    weight: int | None = None,
    note: str = "",
) -> Table:
    """A table of the times to multiply a ternary polynomial by a uniform one."""
    columns = [
        _time_products(machine, int(n), q, kind, ternary(int(n), weight)) for n in theirs.columns
    ]
    operand = f"{weight} terms" if weight else "ternary"
    return _table(theirs, f"{kind} products modulo {q}, {operand} by uniform", columns, note)


def _full_products(machine: Machine, theirs: thesis.Published) -> Table:
    sizes = map(int, theirs.columns)
    columns = [_time_products(machine, n, P_26, "negacyclic", uniform(n, P_26)) for n in sizes]
    note = "The thesis's two Montgomery rows are as printed; its text has them the other way round."
    return _table(theirs, f"negacyclic products modulo {P_26}, uniform by uniform", columns, note)


def _time_ntru(setup: Setup, name: str) -> Times:
    n, d = thesis.SETS[name]
    ntru = Ntru(n=n, q=2048, df=d, dg=n // 3, dr=d, device=setup.device, threads=setup.threads)
    batch, times = setup.batch(16, 256), {}
    public, secret = ntru.keygen()
    messages, r = ntru.random_messages(batch), np.resize(ternary(n, 2 * d), (batch, n))
    for method in _methods(ntru.ring):
        ntru.method = method
        time, ciphertexts = setup.time_per_item(partial(ntru.encrypt, public, messages, r=r), batch)
        ntru.method = "ntt"
        decrypted = ntru.decrypt(secret, ciphertexts)
        verify(np.array_equal(decrypted, messages), f"the round trip of {name} by {method}")
        times[f"{setup.name}, {method}"] = time
    padded, _ = time_cipher(setup, name, setup.batch(128, 1 << 13))
    return times | {f"{setup.name}, Cipher": padded}


def _ntru(setups: Iterable[Setup], theirs: thesis.Published, where: str) -> Table:
    columns = [
        {label: time for setup in setups for label, time in _time_ntru(setup, str(name)).items()}
        for name in theirs.columns
    ]
    note = (
        "Unpadded, by ringmill.textbook.Ntru, whose work in NumPy is the same under each method. "
        "`Cipher` is the library's padded scheme."
    )
    return _table(theirs, f"NTRUEncrypt's encryption on {where}", columns, note)


def _ntru_products(machine: Machine, theirs: thesis.Published) -> Table:
    methods = [method for method in METHODS if method != "crt"]
    columns = [
        _time_products(machine, n, 2048, "cyclic", ternary(n, 2 * d), methods)
        for n, d in thesis.SETS.values()
    ]
    note = "The thesis's text gives two of its figures."
    return _table(theirs, "NTRUEncrypt's product r h alone", columns, note)


class _Glp(Glp):
    """As in the thesis, a sparse method takes only the products with the challenge."""

    def _times(self, small: Polynomial, other: Polynomial, bound: int) -> Polynomial:
        method = "ntt" if self.method in SPARSE and bound > 1 else self.method
        return np.asarray(self.ring.multiply(small, other, method, bound=bound), np.int64)


def _time_glp(machine: Machine, n: int, p: int) -> tuple[Times, Times]:
    """The times to sign and to verify a message whose first attempt is accepted."""
    name, coins, attempts = f"glp-{n}-{p}", bytes(32), np.zeros(1, np.uint32)
    reference = Signer(name, "cpu", threads=1)
    public, secret = (key.to_bytes() for key in reference.keygen())
    while attempts[0] != 1:
        message = os.urandom(MESSAGE_SIZE)
        reference.sign_batch(secret, [message], coins=[coins], attempts=attempts)
    expected = reference.sign(secret, message, coins=coins)
    signing, verifying = {}, {}

    def time(setup: Setup, method: str, scheme: Any, *keys: Any) -> None:
        label = f"{setup.name}, {method}"
        signing[label], signature = setup.time_per_item(
            partial(scheme.sign, keys[1], message, coins=coins)
        )
        verify(signature == expected, f"a signature of {name} by {method}")
        try:
            verifying[label], _ = setup.time_per_item(
                partial(scheme.verify, keys[0], signature, message)
            )
        except InvalidSignature:
            verify(False, f"a verification of {name} by {method}")

    for setup in machine.setups(ONE_CORE, GPU_WITH_COPIES):
        glp = _Glp(name, method="ntt", device=setup.device, threads=1)
        for method in _methods(glp.ring):
            glp.method = method
            time(setup, method, glp, public, secret)
        signer = Signer(name, setup.device, threads=1)
        time(setup, "Signer", signer, signer.public_key(public), signer.secret_key(secret))
    return signing, verifying


def _glp(
    machine: Machine, p: int, sign: thesis.Published, check: thesis.Published, note: str = ""
) -> list[Table]:
    signing, verifying = zip(*(_time_glp(machine, int(n), p) for n in sign.columns), strict=True)
    how = (
        "Single calls of ringmill.textbook.Glp, whose work in NumPy is the same under each method. "
        "The sparse methods leave the product with the mask to `ntt`. `Signer` is the library's."
    )
    return [
        _table(sign, f"GLP modulo {p}, one accepted attempt at signing", signing, how + note),
        _table(check, f"GLP modulo {p}, verification", verifying),
    ]


def crossover(weights: Sequence[int], ratios: Sequence[float]) -> float:
    """The weight from which a ratio of times stays above 1, by interpolation.

    It is 0 if the ratio never is below, and the last weight if it ends below.
    """
    if any(map(math.isnan, ratios)):
        return ABSENT
    if ratios[-1] <= 1:
        return weights[-1]
    for (high, above), (low, below) in pairwise(reversed(list(zip(weights, ratios, strict=True)))):
        if below <= 1:
            return round(low + (high - low) * (1 - below) / (above - below))
    return 0


def _by_weight(machine: Machine) -> list[Table]:
    times = Table(
        f"Remark 14: negacyclic products at n = 512 modulo {P_23}", "weight", WEIGHTS, "us"
    )
    columns = [
        _time_products(machine, 512, P_23, "negacyclic", ternary(512, weight), [*BY_WEIGHT, "ntt"])
        for weight in WEIGHTS
    ]
    for label in columns[0]:
        times.add(label, [column[label] for column in columns])
    limits = Table(
        "Remark 14: the weight above which a sparse product loses to the NTT",
        "method",
        BY_WEIGHT,
        "terms",
        "0 means that it loses at every weight. The two methods must first find the nonzero "
        "terms, which index lists give. The thesis counts operations.",
    )
    for setup in machine.setups(ONE_CORE, GPU_RESIDENT):
        ratios = (times.ratios(f"{setup.name}, {m}", f"{setup.name}, ntt") for m in BY_WEIGHT)
        limits.add(setup.name, [crossover(WEIGHTS, each) for each in ratios])
    limits.add_published("by counting", [thesis.CROSSOVER] * len(BY_WEIGHT))
    return [times, limits]


def _conclusions(tables: Sequence[Table], limits: Table) -> list[Conclusion]:
    def gain(
        theirs: thesis.Published,
        slow: str,
        fast: str,
        minimum: float = 1,
        sizes: slice = slice(None),
    ) -> Check:
        table = next(each for each in tables if each.name == theirs.name)
        ratios = table.ratios(*((fast, slow) if table.unit == "op/s" else (slow, fast)))[sizes]
        what = f"{theirs.name}: the time of ({slow}) over ({fast}), mean"
        return Check(what, geometric_mean(ratios), minimum)

    cpu, gpu, copied = (
        f"{setup}, {{}}".format for setup in (ONE_CORE, GPU_RESIDENT, GPU_WITH_COPIES)
    )
    window, interleaved = "sliding-window", "montgomery-interleaved"
    short, long = slice(0, 2), slice(2, None)
    return [
        Conclusion(
            "With a ternary operand, sparse products beat the schoolbook, and a sliding window "
            "beats both",
            [
                gain(thesis.TABLE_4_2, cpu("schoolbook"), cpu("sparse")),
                gain(thesis.TABLE_4_2, cpu("sparse"), cpu(window)),
            ],
        ),
        Conclusion(
            "On a CPU the sliding window is the best product for NTRUEncrypt",
            [gain(thesis.FIGURE_4_3, cpu(m), cpu(window)) for m in ("schoolbook", "sparse", "ntt")],
        ),
        Conclusion(
            "It is on a GPU too",
            [
                gain(thesis.FIGURE_4_3, gpu(m), gpu(window))
                for m in (interleaved, "sparse", "ntt", "tensor")
            ],
        ),
        Conclusion(
            "Interleaving speeds up Montgomery's product on a GPU by at least 19%",
            [
                gain(theirs, gpu("montgomery"), gpu(interleaved), 1.19)
                for theirs in (thesis.FIGURE_4_3, thesis.TABLE_4_9)
            ],
        ),
        Conclusion(
            "On a CPU the NTT is far faster than the schoolbook (18 to 116 times)",
            [gain(thesis.TABLE_4_6, cpu("schoolbook"), cpu("ntt"), 10)],
        ),
        Conclusion(
            "Up to n = 2048, the NTT on a core beats a GPU",
            [
                gain(thesis.TABLE_4_6, gpu("ntt"), cpu("ntt"), sizes=short),
                gain(thesis.TABLE_4_7, copied("ntt"), cpu("ntt"), sizes=short),
            ],
        ),
        Conclusion(
            "From n = 4096 on, cuFFT gives the fastest product",
            [gain(thesis.TABLE_4_6, at("ntt"), gpu("fft"), sizes=long) for at in (cpu, gpu)],
        ),
        Conclusion(
            "With 64 terms, the sparse product is faster than a transform (by about 80%)",
            [gain(thesis.TABLE_4_10, other, cpu("sparse")) for other in (cpu("ntt"), gpu("fft"))],
        ),
        Conclusion(
            "So GLP is faster with sparse products of the challenge (1.2 to 2.2 times)",
            [
                gain(theirs, cpu("ntt"), cpu("sparse"), 1.2)
                for theirs in (thesis.TABLE_4_11, thesis.TABLE_4_12)
            ],
        ),
        Conclusion(
            f"At n = 512, sparse products beat the NTT up to {thesis.CROSSOVER} terms",
            [
                Check(
                    f"{setup}: the weight where all lose",
                    highest(limits.row(setup)),
                    0.8 * thesis.CROSSOVER,
                )
                for setup in (ONE_CORE, GPU_RESIDENT)
            ],
        ),
    ]


def run(machine: Machine) -> Findings:
    tables = [
        _products(machine, thesis.TABLE_4_2, "cyclic", P_26, note=ILLEGIBLE_NOTE),
        _ntru([machine.core], thesis.TABLE_4_4, "a core"),
        _ntru(machine.setups(GPU_WITH_COPIES), thesis.TABLE_4_5, "a GPU"),
        _ntru_products(machine, thesis.FIGURE_4_3),
        _products(machine, thesis.TABLE_4_6, "negacyclic", P_26),
        *_glp(machine, P_26, thesis.TABLE_4_7, thesis.TABLE_4_8),
        _full_products(machine, thesis.TABLE_4_9),
        _products(machine, thesis.TABLE_4_10, "negacyclic", P_30, weight=64),
        *_glp(machine, P_30, thesis.TABLE_4_11, thesis.TABLE_4_12, ILLEGIBLE_NOTE),
        _products(machine, thesis.TABLE_4_13, "negacyclic", P_23),
        *_glp(machine, P_23, thesis.TABLE_4_14, thesis.TABLE_4_15),
    ]
    times, limits = _by_weight(machine)
    return [*tables, times, limits], _conclusions(tables, limits)
