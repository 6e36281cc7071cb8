"""The rate that a device cannot exceed for some work: that of its scarcest resource."""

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
    """What one item needs at least."""

    hashes: Counts
    products: Sequence[Counts]  # ways to do its arithmetic, of which a device takes its fastest
    bytes_in: int
    bytes_out: int


class Limit(NamedTuple):
    name: str
    per_second: float


def limit_of(work: Work, device: Device, simd: str, threads: int, crosses_bus: bool) -> Limit:
    def seconds(primitive: Primitive, count: float) -> float:
        rate = probes.rate(primitive, device, simd, 1 if device.is_gpu else threads) if count else 1
        return count / rate if rate else inf

    def timed(counts: Counts) -> dict[str, float]:
        return {primitive.value: seconds(primitive, count) for primitive, count in counts.items()}

    times = timed(work.hashes) | min(map(timed, work.products), key=lambda t: max(t.values()))
    if device.is_gpu:
        times |= timed({Primitive.MEMORY: work.bytes_in + work.bytes_out})
    if crosses_bus:
        both = min(work.bytes_in, work.bytes_out)
        times["bus"] = (
            seconds(Primitive.DUPLEX, both)
            + seconds(Primitive.UPLOAD, work.bytes_in - both)
            + seconds(Primitive.DOWNLOAD, work.bytes_out - both)
        )
    name = max(times, key=times.__getitem__)
    return Limit(name, 1 / times[name])
