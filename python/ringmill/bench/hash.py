"""The measurements of a Hash, and of the bare SWIFFT. Each checks its last timed call."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ringmill import Hash, Swifft
from ringmill.bench.harness import Bench, Plan, on_host
from ringmill.bench.timing import MESSAGE_SIZE, Measurement, verify
from ringmill.bench.work import of_swifft

SWIFFT = "swifft"
_LONG, _STREAM = 4096, 1 << 20
_PADDING = 11  # the fewest bytes of padding that SWIFFTX adds to a message


def _batch(
    bench: Bench,
    operation: str,
    count: int,
    sizes: tuple[int, int],
    dtype: DTypeLike,
    calls: tuple[Callable[..., Any], Callable[..., Any]],
    rounds: tuple[int, int],
) -> Measurement:
    """Times one batch of random rows, and checks a sample of the results.

    `sizes` are the lengths of an input row and an output row. `calls` are the call to time and its
    reference. `rounds` counts a row's first and second rounds of SWIFFT, for its limit.
    """
    host = np.frombuffer(np.random.default_rng().bytes(count * sizes[0]), np.uint8).reshape(
        count, -1
    )
    rows, out = bench.copy_in(host), bench.empty((count, sizes[1]), dtype)
    work = of_swifft(sizes[0], sizes[1] * np.dtype(dtype).itemsize, *rounds)
    measured = bench.time_into(out, operation, "-", count, partial(calls[0], rows), work=work)
    sample = np.linspace(0, count - 1, min(count, 64), dtype=int)
    verify(
        np.array_equal(on_host(out)[sample], calls[1](host[sample])), "the portable code disagrees"
    )
    return measured


def measure(name: str, plan: Plan, singles: bool) -> Iterator[Measurement]:
    """Times batches of short and of long messages, and with `singles` single calls too."""
    gpu_batch = 1 << 22 if plan.device.memory >= 16 << 30 else 1 << 19
    count = plan.batch or (gpu_batch if plan.device.is_gpu else 16384 * plan.threads)
    if name == SWIFFT:
        swifft = Swifft(None, plan.device, threads=plan.threads)
        calls = swifft.compute_batch, Swifft(None, "cpu", simd="portable").compute_batch
        yield _batch(
            Bench(name, swifft.simd, plan), "256 bytes", count, (256, 64), np.uint16, calls, (1, 0)
        )
        return
    hasher, reference = (
        Hash(name, plan.device, threads=plan.threads),
        Hash(name, "cpu", simd="portable"),
    )
    bench, takes_any_length = Bench(name, hasher.simd, plan), bool(hasher.algorithm.state_size)
    short = MESSAGE_SIZE if takes_any_length else hasher.algorithm.block_size
    for size in [short, _STREAM][: 1 + takes_any_length] if singles else []:
        message = np.random.default_rng().bytes(size)
        yield bench.time(f"{size} bytes", "-", 1, partial(hasher.digest, message))
        verify(hasher.digest(message) == reference.digest(message), "single calls")
    for size, items in [(short, count), (_LONG, plan.batch or count // 16)][: 1 + takes_any_length]:
        methods = hasher.digest_batch, reference.digest_batch
        blocks = -(-(size + _PADDING) // hasher.algorithm.block_size) if takes_any_length else 1
        sizes = size, hasher.digest_size
        yield _batch(bench, f"{size} bytes", items, sizes, np.uint8, methods, (blocks, blocks))
