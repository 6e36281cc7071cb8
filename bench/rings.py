"""The targets of long and wide rings, each beside what this machine gets.

The sections are avx2 and operations, and the default is both; page.py has the usual rates. Rings
are negacyclic, modulo the largest prime of their size that has an NTT, and transforms are in
bit-reversed order. The portable code checks the last item of each batch.
"""

import argparse
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from tables import heading, row, verdict
from workloads import seconds

import ringmill
from ringmill import Ring, Sparse, ntt_primes
from ringmill._batch.arrays import View
from ringmill.bench.timing import verify

CPU, *GPUS = ringmill.devices()
LENGTHS = [4096, 16_384, 65_536]

# The most that one operation may take on an AVX2 core, as a multiple of another.
AVX2_TARGETS = [
    (("product", 60), ("product", 30), 8),
    (("transform", 31), ("transform", 30), 2),
    (("inverse", 30), ("product", 30), 4),
    (("inverse", 60), ("product", 60), 4),
]
# The most µs on an AVX2 core for Hermans' product form, whose factors have 5 ones and 5 minus ones.
PRODUCT_FORM_TARGET = 1

# The coefficients in a batch: few enough for a core's cache, or enough to fill a GPU.
CORE_WORDS, DEVICE_WORDS = 1 << 16, 1 << 27


class Job(NamedTuple):
    """A call on `items` items, an array for its `out=`, and the right result of its last item."""

    items: int
    call: Callable[..., Any]
    out: Any
    expected: Any


def last_item(array: Any) -> Any:
    return View.of("array", array).rows(len(array) - 1, len(array)).to_numpy()


@dataclass(frozen=True)
class Effort:
    """How much to measure."""

    lengths: list[int]
    divisor: int
    turns: int

    def count(self, words: int, words_in_item: int) -> int:
        return max(words // words_in_item // self.divisor, 1)

    def microseconds(self, *jobs: Job) -> list[tuple[float, float]]:
        """For an item of each job, by the plain call and with `out=`. The jobs take turns."""
        calls = [call for job in jobs for call in (job.call, partial(job.call, out=job.out))]
        times = iter(seconds(*calls, turns=self.turns))
        for job in jobs:
            for result in job.call(), job.out:
                verify(np.array_equal(last_item(result), job.expected), "the portable code differs")
        return [(1e6 * next(times) / job.items, 1e6 * next(times) / job.items) for job in jobs]


def empty(ring: Ring, shape: tuple[int, ...], dtype: Any) -> Any:
    """A new array on the ring's device."""
    if ring.device == CPU:
        return np.zeros(shape, dtype)
    return ringmill.device_empty(shape, dtype, ring.device)


def uniform(ring: Ring, *shape: int, seed: int) -> Any:
    """Random polynomials on the ring's device."""
    one = ring.sample("uniform")
    return ring.sample("uniform", shape, seed, out=empty(ring, (*shape, *one.shape), one.dtype))


def job_of(ring: Ring, method: str, count: int, batches: dict[str, Any], **options: Any) -> Job:
    """A method's call. Its arguments are `batches`, which have `count` items, and `options`."""
    portable = Ring(ring.n, ring.primes or ring.q, ring.kind, "cpu", simd="portable")
    lasts = {name: last_item(batch) for name, batch in batches.items()}
    expected = getattr(portable, method)(**lasts, **options)[-1:]
    out = empty(ring, (count, *expected.shape[1:]), expected.dtype)
    return Job(count, partial(getattr(ring, method), **batches, **options), out, expected)


def open_ring(n: int, q: int | list[int], device: str, simd: str | None = None) -> Ring:
    return Ring(n, q, "negacyclic", device, threads=1 if device == CPU else None, simd=simd)


def basic_job(
    effort: Effort, operation: str, bits: int, n: int, device: str, simd: str | None = None
) -> Job:
    """A batch of transforms, of inverses, or of products whose operands both differ by item."""
    ring = open_ring(n, ntt_primes(n, bits, 1)[0], device, simd)
    count = effort.count(CORE_WORDS if device == CPU else DEVICE_WORDS, n)
    a = uniform(ring, count, seed=1)
    if operation == "transform":
        return job_of(ring, "ntt", count, {"a": a}, order="bit-reversed")
    if operation == "inverse":
        return job_of(ring, "inverse", count, {"a": a})
    return job_of(ring, "multiply", count, {"a": a, "b": uniform(ring, count, seed=2)})


def product_form_job(effort: Effort) -> Job:
    """As in Hermans' encryption: one public key, and three new factors for each item."""
    ring = Ring(1171, 2048, "cyclic", "cpu", threads=1, simd="avx2")
    count, random = effort.count(4 * CORE_WORDS, ring.n), np.random.default_rng(0)
    positions = random.random((3, count, ring.n)).argsort()[..., :10]
    factors = [Sparse(each[:, :5], each[:, 5:]) for each in positions]
    key = ring.sample("uniform", seed=1, dtype=np.uint16)
    return job_of(ring, "multiply_product_form", count, {}, a=key, factors=factors, dtype=np.uint16)


def avx2(effort: Effort) -> None:
    simd = open_ring(4, 17, CPU, "avx2").simd

    def judged(value: float, target: float) -> tuple[float, str]:
        return target, verdict(value <= target) if simd == "avx2" else "no AVX2"

    heading(f"One core ({simd}), in µs with out=", "first", "second", "ratio", "target")
    for *pair, target in AVX2_TARGETS:
        name = " over ".join(f"{bits}-bit {operation}" for operation, bits in pair)
        for n in effort.lengths:
            jobs = [basic_job(effort, operation, bits, n, CPU, simd) for operation, bits in pair]
            (_, first), (_, second) = effort.microseconds(*jobs)
            row(f"{name}, n = {n}", first, second, first / second, *judged(first / second, target))
    heading(f"One core ({simd}), in µs", "plain", "out=", "target")
    ((plain, tuned),) = effort.microseconds(product_form_job(effort))
    row("product form, N = 1171", plain, tuned, *judged(tuned, PRODUCT_FORM_TARGET))


def other_jobs(effort: Effort, device: str) -> Iterator[tuple[str, Job]]:
    """In ML-KEM's ring, and in a residue number system (RNS) of four 50-bit primes."""
    n, words = effort.lengths[0], 4 * CORE_WORDS if device == CPU else DEVICE_WORDS // 8
    primes = ntt_primes(n, 50, 8)
    small, rns = open_ring(256, 3329, device), open_ring(n, primes[:4], device)
    for name, ring, size in ("n = 256, q = 3329", small, 256), (f"n = {n}, 4 primes", rns, 4 * n):
        count, vectors = effort.count(words, size), effort.count(words, 3 * size)
        a, b = (uniform(ring, count, seed=seed) for seed in (1, 2))
        yield f"{name}, add", job_of(ring, "add", count, {"a": a, "b": b})
        yield f"{name}, automorphism", job_of(ring, "automorphism", count, {"a": a}, k=5)
        matrix = ring.prepare(ring.sample("uniform", (3, 3), 3))
        s, e = (uniform(ring, vectors, 3, seed=seed) for seed in (4, 5))
        matmul = job_of(ring, "matmul", vectors, {"vector": s, "add": e}, matrix=matrix)
        yield f"{name}, matmul, prepared 3 by 3", matmul
        if ring is rns:
            other = open_ring(n, primes[4:], device)
            yield f"{name}, rescale", job_of(ring, "rescale", count, {"a": a})
            yield f"{name}, extend to 4 more", job_of(ring, "extend", count, {"a": a}, other=other)
        for distribution, parameter in (
            ("uniform", {}),
            ("binomial", {"eta": 2}),
            ("gaussian", {"sigma": 3.2}),
            ("ternary", {"weight": ring.n // 2}),
        ):
            options = {"distribution": distribution, "shape": count, "seed": 6, **parameter}
            yield f"{name}, sample {distribution}", job_of(ring, "sample", count, {}, **options)


def operations(effort: Effort) -> None:
    """These have no targets. A GPU's plain `sample` includes the copy of its result to the host."""
    for on in [CPU, *GPUS[:1]]:
        if on.is_gpu:
            heading("Data on the device, in M/s", "plain", "out=")
        else:
            heading(f"One core ({open_ring(4, 17, CPU).simd}), in µs", "plain", "out=")
        for name, job in other_jobs(effort, on):
            (times,) = effort.microseconds(job)
            row(name, *(1 / each if on.is_gpu else each for each in times))


def main() -> None:
    sections = {each.__name__: each for each in (avx2, operations)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION")
    parser.add_argument(
        "--length",
        type=int,
        action="append",
        choices=[1 << k for k in range(1, 18)],
        metavar="N",
        help=f"a power of two in place of {LENGTHS}; may repeat, but operations takes the first",
    )
    parser.add_argument("--divide", type=int, default=1, help="divides counts, for a quick trial")
    parser.add_argument("--turns", type=int, default=9, help="timed calls for each figure")
    options = parser.parse_args()
    for name in options.sections:
        if name not in sections:
            parser.error(f"unknown section: {name}")
    if min(options.divide, options.turns) < 1:
        parser.error("--divide and --turns must be at least 1")

    print(", ".join(each.description for each in [CPU, *GPUS[:1]]))
    for name in sections:
        if name in options.sections or not options.sections:
            sections[name](Effort(options.length or LENGTHS, options.divide, options.turns))


if __name__ == "__main__":
    main()
