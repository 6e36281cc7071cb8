"""A GPU's power draw, as NVIDIA's management library reports it. Nothing is set."""

import ctypes
import statistics
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from ringmill.bench.papers.model import ABSENT

SHORTEST = 0.5  # seconds of work; the readings change about ten times a second
_PERIOD = 0.02


class Draw(NamedTuple):
    watts: float
    seconds_a_call: float


@dataclass(frozen=True)
class Meter:
    """`read` gives the joules so far if it `counts`, and else watts; or ABSENT."""

    read: Callable[[], float]
    counts: bool

    def during(self, call: Callable[[], object], seconds: float) -> Draw:
        """Repeats the call. The first half of the time lets the clocks and the readings settle."""
        samples: list[tuple[float, float]] = []
        done, start = threading.Event(), time.perf_counter()

        def watch() -> None:
            done.wait(seconds / 2)
            while not done.wait(_PERIOD):
                samples.append((time.perf_counter(), self.read()))

        watcher, calls = threading.Thread(target=watch), 0
        watcher.start()
        try:
            while (elapsed := time.perf_counter() - start) < seconds:
                call()
                calls += 1
        finally:
            done.set()
            watcher.join()
        return Draw(self.watts(samples), elapsed / calls)

    def watts(self, samples: list[tuple[float, float]]) -> float:
        """A counter moves in steps, so it is taken from its first step to its last."""
        if not self.counts:
            return statistics.fmean([reading for _, reading in samples] or [ABSENT])
        steps = [after for before, after in pairwise(samples) if after[1] > before[1]]
        if len(steps) < 2:
            return ABSENT
        return (steps[-1][1] - steps[0][1]) / (steps[-1][0] - steps[0][0])


def _meter(nvml: ctypes.CDLL, cuda: ctypes.CDLL, index: int) -> Meter | None:
    """The two libraries number the GPUs differently, so one is found by its place on the bus."""
    device, bus, handle = ctypes.c_int(), ctypes.create_string_buffer(32), ctypes.c_void_p()
    if (
        cuda.cuInit(0)
        or cuda.cuDeviceGet(ctypes.byref(device), index)
        or cuda.cuDeviceGetPCIBusId(bus, len(bus), device)
        or nvml.nvmlDeviceGetHandleByPciBusId_v2(bus, ctypes.byref(handle))
    ):
        return None

    def read(function: str, kind: type[ctypes.c_uint64 | ctypes.c_uint32]) -> float:
        thousandths = kind()
        failed = nvml[function](handle, ctypes.byref(thousandths))
        return ABSENT if failed else thousandths.value / 1e3

    meters = [
        Meter(partial(read, "nvmlDeviceGetTotalEnergyConsumption", ctypes.c_uint64), counts=True),
        Meter(partial(read, "nvmlDeviceGetPowerUsage", ctypes.c_uint32), counts=False),
    ]
    return next((meter for meter in meters if meter.read() > 0), None)


@contextmanager
def meter_of(index: int) -> Iterator[Meter | None]:
    """Of a CUDA device; None if it reports neither energy nor power."""
    try:
        nvml, cuda = ctypes.CDLL("libnvidia-ml.so.1"), ctypes.CDLL("libcuda.so.1")
        started = nvml.nvmlInit_v2() == 0
    except OSError:
        started = False
    try:
        yield _meter(nvml, cuda, index) if started else None
    finally:
        if started:
            nvml.nvmlShutdown()
