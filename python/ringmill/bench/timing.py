"""One measurement, and how its times are taken."""

import statistics
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from enum import StrEnum

from ringmill._errors import Error

MESSAGE_SIZE = 32


class Memory(StrEnum):
    """Where the data starts and ends.

    PLAIN is the plain call, which takes ordinary arrays and returns new ones. With the others, the
    call writes to arrays that are given as `out=`.
    """

    PLAIN = "plain"
    HOST = "host"
    PINNED = "pinned"
    DEVICE = "device"


class WrongResult(Error):
    """The outputs of a timed operation were wrong, so its figure is withheld."""


@dataclass(frozen=True)
class Measurement:
    """One row of the benchmark's results. Its fields are the keys of the JSON output."""

    implementation: str  # "ringmill", or another library
    algorithm: str
    operation: str
    keys: str  # "one", "per item" or "seed"; "-" where there are none
    device: str
    hardware: str  # the vector target, or the GPU's model
    threads: int
    memory: Memory
    copies_included: bool  # whether the time covers copies to and from a GPU
    batch: int  # 1 for single calls
    per_second: float  # items, from the median call
    median_us: float  # of a call
    p99_us: float
    calls: int
    method: str = "-"  # of a ring's product
    verified: bool = True
    limit: str | None = None  # the resource that bounds a batch, by limits.py
    limit_per_second: float | None = None
    share_of_limit: float | None = None


@dataclass(frozen=True)
class Times:
    """The statistics of one timed call."""

    per_second: float
    median_us: float
    p99_us: float
    calls: int


def time_calls(call: Callable[[], object], items: int, seconds: float) -> Times:
    """Times `call` at least three times, until `seconds` have passed. The caller warms it up."""
    times: list[float] = []
    end = time.perf_counter() + seconds
    while (start := time.perf_counter()) < end or len(times) < 3:
        call()
        times.append(time.perf_counter() - start)
    median = statistics.median(times)
    p99 = sorted(times)[len(times) * 99 // 100]
    return Times(items / median, 1e6 * median, 1e6 * p99, len(times))


def time_peer(
    peer: str,
    build: str,
    algorithm: str,
    operation: str,
    keys: str,
    call: Callable[[], object],
    seconds: float,
) -> Measurement:
    """Times another library's call for one item, on one core."""
    setting = "cpu", build, 1, Memory.HOST, False, 1
    return Measurement(
        peer, algorithm, operation, keys, *setting, **asdict(time_calls(call, 1, seconds))
    )


def verify(correct: bool, what: str) -> None:
    """Raises WrongResult, which names `what`, unless the outputs were `correct`."""
    if not correct:
        raise WrongResult(f"the benchmark's outputs are wrong: {what}")
