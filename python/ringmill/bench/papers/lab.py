"""The places where an experiment runs on this machine."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import ringmill
from ringmill.bench.harness import Bench, Plan
from ringmill.bench.timing import Memory, time_calls

Result = TypeVar("Result")

CORE, CORES, COPIED, RESIDENT = "one core", "all cores", "GPU with copies", "GPU"


class Place(Bench):
    """A device, its threads and the memory that the data lies in, under the label of its rows."""

    def __init__(self, label: str, plan: Plan) -> None:
        super().__init__(label, "", plan)
        self.device, self.threads = plan.device, plan.threads

    def batch(self, on_a_core: int, on_a_gpu: int) -> int:
        """The experiment's own size, unless a smaller one was asked for."""
        own = max(on_a_gpu if self.device.is_gpu else on_a_core * self.threads, 1)
        return min(own, self.plan.batch or own)

    def clock(self, call: Callable[[], Result], items: int = 1) -> tuple[float, Result]:
        """Microseconds an item in the median call, and the last call's result, to be checked."""
        result = call()

        def again() -> None:
            nonlocal result
            result = call()

        return time_calls(again, items, self.plan.seconds).median_us / items, result


@dataclass(frozen=True)
class Lab:
    """The papers compare a GPU with a core, so there is always a core."""

    gpu: ringmill.Device | None
    threads: int
    batch: int | None  # the largest
    seconds: float  # for each figure

    @cached_property
    def _places(self) -> dict[str, Place]:
        cpu = ringmill.devices()[0]
        settings = {CORE: (cpu, 1, Memory.HOST)}
        if self.threads > 1:
            settings[CORES] = cpu, self.threads, Memory.HOST
        if self.gpu:
            settings[COPIED] = self.gpu, self.threads, Memory.PINNED
            settings[RESIDENT] = self.gpu, self.threads, Memory.DEVICE
        return {
            label: Place(label, Plan(*setting, self.batch, self.seconds))
            for label, setting in settings.items()
        }

    @property
    def core(self) -> Place:
        return self._places[CORE]

    def places(self, *labels: str) -> Sequence[Place]:
        """Those of them that there are."""
        return [self._places[label] for label in labels if label in self._places]
