"""A roofline model: the highest rate that a device's scarcest resource allows for some work."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import inf
from typing import NamedTuple

from ringmill import Device
from ringmill.bench import probes
from ringmill.bench.probes import Primitive

Counts = Mapping[Primitive, float]


@dataclass(frozen=True)
class Work:
    """The least work that one item needs."""

    hashes: Counts
    products: Sequence[Counts]  # other ways to do the same arithmetic; the fastest one counts
    bytes_in: int
    bytes_out: int


class Limit(NamedTuple):
    """The scarcest resource, and the items a second that it allows."""

    name: str
    per_second: float


def bus_seconds(gpu: Device, bytes_in: int, bytes_out: int) -> float:
    """The least time to copy these bytes to a GPU and from it, in both directions at once."""
    both = min(bytes_in, bytes_out)
    sizes = {
        Primitive.DUPLEX: both,
        Primitive.UPLOAD: bytes_in - both,
        Primitive.DOWNLOAD: bytes_out - both,
    }
    return sum(size / probes.rate(way, gpu, "", 1) for way, size in sizes.items() if size)


def limit_of(work: Work, device: Device, simd: str, threads: int, crosses_bus: bool) -> Limit:
    """The limit for this work. `crosses_bus` says that the data is copied to and from a GPU."""

    def seconds(primitive: Primitive, count: float) -> float:
        rate = probes.rate(primitive, device, simd, 1 if device.is_gpu else threads) if count else 1
        return count / rate if rate else inf

    def timed(counts: Counts) -> dict[str, float]:
        return {primitive.value: seconds(primitive, count) for primitive, count in counts.items()}

    times = timed(work.hashes) | min(map(timed, work.products), key=lambda t: max(t.values()))
    if device.is_gpu:
        times |= timed({Primitive.MEMORY: work.bytes_in + work.bytes_out})
    if crosses_bus:
        times["bus"] = bus_seconds(device, work.bytes_in, work.bytes_out)
    name = max(times, key=times.__getitem__)
    return Limit(name, 1 / times[name])
