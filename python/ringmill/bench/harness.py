"""What the benchmarks share: putting data in the memory under test, and timing a call."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ringmill import (
    Device,
    DeviceArray,
    OpenedRecords,
    Plaintexts,
    SealedRecords,
    device_empty,
    devices,
    pinned_empty,
    to_device,
)
from ringmill._batch.arrays import Array, View
from ringmill._schemes.scheme import Scheme
from ringmill.bench.limits import Work, limit_of
from ringmill.bench.timing import Measurement, Memory, time_calls
from ringmill.bench.work import of_scheme

_MAX_PLAIN_BATCH = 1 << 18  # its results are in host memory twice, to be checked


@dataclass(frozen=True)
class Plan:
    """The settings of one run.

    `batch` is None for the usual size, and `seconds` is for each figure.
    """

    device: Device
    threads: int
    memory: Memory
    batch: int | None
    seconds: float


def plans_for(
    device: Device, threads: int | None, memory: Memory | None, batch: int | None, seconds: float
) -> list[Plan]:
    """The runs for a device. An option that is None takes each of its usual values in turn."""
    cores = devices()[0].threads
    if device.is_gpu:
        settings = [(threads or cores, kind) for kind in ([memory] if memory else Memory)]
    else:
        settings = [(count, Memory.HOST) for count in sorted({threads} if threads else {1, cores})]
        plain = [(threads or cores, Memory.PLAIN)]
        settings = plain if memory == Memory.PLAIN else settings if memory else settings + plain
    return [Plan(device, count, kind, batch, seconds) for count, kind in settings]


def on_host(array: Array, rows: int | None = None) -> NDArray[Any]:
    """The array, or its first `rows` rows, as a NumPy array."""
    return View.of("array", array).rows(0, len(array) if rows is None else rows).to_numpy()


def _arrays_of(result: Any) -> tuple[Any, ...]:
    if isinstance(result, Plaintexts):
        return result.data, result.lengths, result.ok
    if isinstance(result, SealedRecords):
        return result.data, result.offsets
    if isinstance(result, OpenedRecords):
        return result.data, result.offsets, result.ok
    return result if isinstance(result, tuple) else (result,)


class Bench:
    """Times calls under one plan."""

    def __init__(self, name: str, simd: str, plan: Plan) -> None:
        self.name, self.simd, self.plan = name, simd, plan

    def empty(self, shape: tuple[int, ...], dtype: DTypeLike = np.uint8) -> Array:
        """A new array in the memory under test."""
        if self.plan.memory == Memory.DEVICE:
            return device_empty(shape, dtype, self.plan.device)
        return (pinned_empty if self.plan.memory == Memory.PINNED else np.zeros)(shape, dtype)

    def copy_in(self, host: NDArray[Any]) -> Array:
        """A copy of a host array in the memory under test."""
        if self.plan.memory == Memory.DEVICE:
            return to_device(host, self.plan.device)
        placed = self.empty(host.shape, host.dtype)
        assert not isinstance(placed, DeviceArray)
        placed[:] = host
        return placed

    def time(
        self,
        operation: str,
        keys: str,
        batch: int,
        call: Callable[[], object],
        method: str = "-",
        work: Work | None = None,
    ) -> Measurement:
        """Warms `call` up and times it. With `work`, the result includes the machine's limit."""
        device, memory = self.plan.device, self.plan.memory
        call()
        measured = Measurement(
            implementation="ringmill",
            algorithm=self.name,
            operation=operation,
            keys=keys,
            method=method,
            device=device.name,
            hardware=device.description if device.is_gpu else self.simd,
            threads=self.plan.threads,
            memory=memory,
            copies_included=device.is_gpu and memory != Memory.DEVICE,
            batch=batch,
            **asdict(time_calls(call, batch, self.plan.seconds)),
        )
        if work is None:
            return measured
        name, rate = limit_of(work, device, self.simd, self.plan.threads, measured.copies_included)
        share = measured.per_second / rate
        return replace(measured, limit=name, limit_per_second=rate, share_of_limit=share)

    def time_into(
        self,
        out: object,
        operation: str,
        keys: str,
        batch: int,
        call: Callable[..., object],
        method: str = "-",
        work: Work | None = None,
    ) -> Measurement:
        """Times `call(out=out)`, or the plain `call()`. Either way, `out` then holds a result."""
        if self.plan.memory != Memory.PLAIN:
            return self.time(operation, keys, batch, partial(call, out=out), method, work)
        measured = self.time(operation, keys, batch, call, method, work)
        for kept, new in zip(_arrays_of(out), _arrays_of(call()), strict=True):
            kept[...] = new
        return measured


class SchemeBench(Bench, ABC):
    """The base of the benchmarks of algorithms that have keys."""

    items_per_thread = 1024

    def __init__(self, scheme: Scheme, plan: Plan) -> None:
        super().__init__(scheme.name, scheme.simd, plan)
        self.sizes = scheme.algorithm

    def measure(self, singles: bool) -> Iterator[Measurement]:
        """Times the batch calls, and with `singles` the single calls first."""
        plan = self.plan
        if singles:
            yield from self.singles()
        usual = self.gpu_batch() if plan.device.is_gpu else self.items_per_thread * plan.threads
        if plan.memory == Memory.PLAIN:
            usual = min(usual, _MAX_PLAIN_BATCH)
        yield from self.batches(plan.batch or usual)

    @abstractmethod
    def singles(self) -> Iterator[Measurement]:
        """Times each operation on one item."""

    @abstractmethod
    def batches(self, batch: int) -> Iterator[Measurement]:
        """Times each operation on `batch` items."""

    @abstractmethod
    def gpu_batch(self) -> int:
        """Enough items to fill the GPU, and few enough for its memory."""

    def time_batch(
        self,
        operation: str,
        keys: str,
        batch: int,
        call: Callable[..., object],
        out: object,
        attempts: float = 1,
    ) -> Measurement:
        """Like `time_into`, with the work that the operation needs."""
        work = of_scheme(self.sizes, operation, keys, attempts)
        return self.time_into(out, operation, keys, batch, call, work=work)
