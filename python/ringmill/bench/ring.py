"""The measurements of a Ring's products, and FLINT's and NTL's beside them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ringmill import InputError, Ring
from ringmill._batch.arrays import View
from ringmill.bench.harness import Bench, Plan
from ringmill.bench.ntl import Ntl
from ringmill.bench.timing import Measurement, Memory, time_peer, verify
from ringmill.bench.work import of_product

DEFAULTS = [
    "negacyclic-1024-49201153",
    "negacyclic-1024-1061093377",
    "negacyclic-8192-49201153",
    "negacyclic-8192-1061093377",
    "cyclic-1171-2048-ternary",
]
_DISTINCT_ROWS = 1021  # random rows, which a larger batch repeats
_SPARSE = ("sparse", "sliding-window")


@dataclass(frozen=True)
class Case:
    """A ring, and whether the first operand has coefficients -1, 0 and 1, a third of each."""

    name: str
    kind: str
    n: int
    q: int
    ternary: bool

    @staticmethod
    def named(name: str) -> "list[Case]":
        """The rings that a name stands for, or none if it is not a ring's name."""
        normalised = name.lower().replace("_", "-")
        if normalised == "ring":
            return [case for default in DEFAULTS for case in Case.named(default)]
        if not normalised.startswith(("cyclic", "negacyclic")):
            return []
        found = re.fullmatch(r"((?:nega)?cyclic)-(\d{1,12})-(\d{1,24})(-ternary)?", normalised)
        if found is None:
            raise InputError(
                f"got {name!r}, expected a ring such as {DEFAULTS[0]} or {DEFAULTS[-1]}"
            )
        ring = Ring(int(found[2]), int(found[3]), found[1], "cpu")
        return [Case(normalised, ring.kind, ring.n, ring.q, bool(found[4]))]

    def operands(self, count: int) -> tuple[NDArray[Any], NDArray[Any]]:
        """Two arrays of `count` random polynomials, in the narrowest of 16, 32 and 64 bits."""
        random, shape = np.random.default_rng(), (count, self.n)
        size = next(size for size in (2, 4, 8) if self.q <= 256**size)
        signed, word = np.dtype(f"i{size}"), np.dtype(f"u{size}")
        first = (
            random.integers(-1, 2, shape, signed)
            if self.ternary
            else random.integers(0, self.q, shape, word)
        )
        return first, random.integers(0, self.q, shape, word)

    def verify(self, a: NDArray[Any], b: NDArray[Any], c: NDArray[Any], what: str) -> None:
        """Recomputes some coefficients of one product from the definition."""
        exact = np.uint64 if self.q <= 2**32 else object  # holds the product of two residues
        x, y = ((v.astype(object) % self.q).astype(exact) for v in (a, b))
        wrapped = y if self.kind == "cyclic" else (self.q - y) % self.q
        for k in {0, self.n - 1, *np.random.default_rng().integers(0, self.n, 6).tolist()}:
            row = np.concatenate([y[k::-1], wrapped[:k:-1]])
            verify(int((x * row % self.q).sum()) % self.q == int(c[k]), what)


def _methods(ring: Ring, case: Case, wanted: list[str]) -> list[str]:
    if "all" not in wanted:
        return wanted or ["auto"]
    return [method for method in ring.methods if case.ternary or method not in _SPARSE]


def _batch_words(plan: Plan) -> int:
    """The coefficients in a batch: enough to exceed a core's caches, or hide a launch."""
    if not plan.device.is_gpu:
        return plan.threads << 20
    return 1 << 28 if plan.memory == Memory.DEVICE and plan.device.memory >= 16 << 30 else 1 << 25


def _measure(case: Case, plan: Plan, wanted: list[str]) -> Iterator[Measurement]:
    ring = Ring(case.n, case.q, case.kind, plan.device, threads=plan.threads)
    bench = Bench(case.name, ring.simd, plan)
    batch = plan.batch or max(_batch_words(plan) // case.n, 1)
    a, b = (np.resize(rows, (batch, case.n)) for rows in case.operands(min(batch, _DISTINCT_ROWS)))
    placed, work = (
        (bench.copy_in(a), bench.copy_in(b)),
        of_product(case.n, case.q, case.ternary, b.itemsize),
    )
    for method in _methods(ring, case, wanted):
        out = bench.empty(b.shape, b.dtype)
        call = partial(ring.multiply, *placed, method, bound=1 if case.ternary else None)
        result = bench.time_into(out, "multiply", "-", batch, call, method, work)
        for i in np.linspace(0, batch - 1, min(batch, 16), dtype=int).tolist():
            case.verify(a[i], b[i], View.of("out", out).rows(i, i + 1).to_numpy()[0], method)
        yield result


def measure(case: Case, plans: list[Plan], methods: list[str]) -> Iterator[Measurement]:
    """Times the product by each method, under each plan."""
    for plan in plans:
        yield from _measure(case, plan, methods)


def measure_flint(case: Case, seconds: float) -> Iterator[Measurement]:
    """Times FLINT's product and its reduction modulo x^n +- 1, without converting the operands.

    Yields nothing if python-flint is not installed.
    """
    if find_spec("flint") is None:
        return
    import flint

    a, b = (rows[0] for rows in case.operands(1))
    if case.q < 2**64:
        x, y = (flint.nmod_poly(row.tolist(), case.q) for row in (a, b))
    else:
        x, y = (flint.fmpz_mod_poly_ctx(case.q)(row.tolist()) for row in (a, b))

    def product() -> Any:
        whole = x * y
        low, high = whole.truncate(case.n), whole.right_shift(case.n)
        return low + high if case.kind == "cyclic" else low - high

    result = product()
    case.verify(a, b, np.array([int(result[k]) for k in range(case.n)], object), "FLINT's product")
    yield time_peer(
        "FLINT", f"python-flint {flint.__version__}", case.name, "multiply", "-", product, seconds
    )


def measure_ntl(case: Case, seconds: float) -> Iterator[Measurement]:
    """Times NTL's product in the same way. Yields nothing if NTL is absent, or q too large."""
    ntl = Ntl.installed()
    if ntl is None or case.q >= ntl.modulus_bound:
        return
    a, b = (rows[0] for rows in case.operands(1))
    product = ntl.product(a.tolist(), b.tolist(), case.q, case.kind)
    product()
    measured = time_peer("NTL", ntl.build, case.name, "multiply", "-", product, seconds)
    ours = Ring(case.n, case.q, case.kind, "cpu").multiply(a, b)
    verify(ntl.last_product_is(ours.tolist()), "NTL's product differs from ringmill's")
    yield measured
