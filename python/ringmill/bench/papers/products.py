"""Timed products in a ring, each checked against the portable code's."""

import warnings
from collections.abc import Sequence
from functools import cache, partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ringmill import DeviceError, Ring, Sparse
from ringmill._batch.arrays import Array, View
from ringmill._cached import cached_property
from ringmill.bench.papers.machine import Setup
from ringmill.bench.papers.model import ABSENT
from ringmill.bench.timing import verify

Polynomials: TypeAlias = NDArray[Any]

SPARSE = "sparse", "sliding-window"
INDEX_LISTS = "index lists"  # timed like a method: the factors are given as `Sparse`
DISTINCT = 31  # random rows, which a batch repeats


def ternary(n: int, weight: int | None = None, seed: int | None = None) -> Polynomials:
    """Random ternary polynomials with `weight` nonzero terms, or by default uniform ones."""
    random = np.random.default_rng(seed)
    if weight is None:
        return random.integers(-1, 2, (DISTINCT, n), np.int8)
    row = np.zeros(n, np.int8)
    row[:weight] = np.resize([1, -1], weight)
    return random.permuted(np.tile(row, (DISTINCT, 1)), axis=1)


def uniform(n: int, q: int) -> Polynomials:
    """Random polynomials with uniform coefficients modulo q."""
    word = np.uint16 if q <= 2**16 else np.uint32
    return np.random.default_rng().integers(0, q, (DISTINCT, n), word)


def ring_at(setup: Setup, n: int, q: int, kind: str) -> Ring:
    """A ring on the setup's device."""
    return Ring(n, q, kind, setup.device, threads=setup.threads)


@cache
def _has_fft(device: str) -> bool:
    try:
        Ring(64, 257, "cyclic", device).multiply([0] * 64, [0] * 64, "fft")
    except DeviceError as error:
        if "libcufft" not in str(error):
            raise
        warnings.warn(f"some rows are left out, because {error}", stacklevel=1)
        return False
    return True


def methods_of(ring: Ring) -> list[str]:
    """The ring's methods that can run here. A GPU's `fft` needs cuFFT, which may be absent."""
    return [method for method in ring.methods if method != "fft" or _has_fft(ring.device)]


def _positions(chosen: NDArray[np.bool_]) -> NDArray[np.uint32]:
    """The true positions of each row, of which all rows must have as many."""
    return np.nonzero(chosen)[-1].astype(np.uint32).reshape(*chosen.shape[:-1], -1)


def _multiply(ring: Ring, a: Sequence[Any], b: Array, **options: Any) -> Any:
    if len(a) == 1:
        return ring.multiply(a[0], b, **options)
    return ring.multiply_product_form(b, a, **options)


class Products:
    """A batch of products a * b, in a setup's memory.

    `a` holds one factor, or the three of product form. Factors of a signed dtype are ternary. A 1-D
    `b` serves the whole batch. INDEX_LISTS needs every row of a factor to have the same weights.
    """

    def __init__(
        self, setup: Setup, ring: Ring, a: Sequence[Polynomials], b: Polynomials, batch: int
    ) -> None:
        self._place, self._ring, self._batch, self._word = setup, ring, batch, b.dtype
        self._bound = 1 if a[0].dtype.kind == "i" else None
        *few_a, few_b = few = [x[:batch] if x.ndim > 1 else x for x in (*a, b)]
        reference = Ring(ring.n, ring.q, ring.kind, "cpu", threads=1, simd="portable")
        self._expected = np.asarray(
            _multiply(reference, few_a, few_b, method="ntt", bound=self._bound)
        )
        self._few_a = few_a
        *self._a, self._b = map(self._repeated, few)

    def _repeated(self, rows: Polynomials) -> Array:
        """The rows over and over to fill the batch, or one that the batch shares."""
        whole = np.resize(rows, (self._batch, rows.shape[1])) if rows.ndim > 1 else rows
        return self._place.copy_in(whole)

    @cached_property
    def _lists(self) -> list[Sparse]:
        return [
            Sparse(*(self._repeated(_positions(factor == sign)) for sign in (1, -1)))
            for factor in self._few_a
        ]

    def time(self, method: str) -> float:
        """The microseconds for one product, or ABSENT if the method needs a ternary factor."""
        if method in SPARSE and self._bound is None:
            return ABSENT
        out = self._place.empty((self._batch, self._ring.n), self._word)
        if method == INDEX_LISTS:
            call = partial(_multiply, self._ring, self._lists, self._b, out=out)
        else:
            options = {"method": method, "bound": self._bound, "out": out}
            call = partial(_multiply, self._ring, self._a, self._b, **options)
        time, _ = self._place.time_per_item(call, self._batch)
        count = len(self._expected)
        for first in {0, self._batch - count}:
            got = View.of("out", out).rows(first, first + count).to_numpy()
            right = np.array_equal(got, np.roll(self._expected, -first, axis=0))
            verify(right, f"{method} in {self._ring}")
        return time
