"""The devices that an experiment can run on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import ringmill
from ringmill._cached import cached_property
from ringmill.bench.harness import Bench, Plan
from ringmill.bench.timing import Memory, time_calls

Result = TypeVar("Result")

ONE_CORE, ALL_CORES, GPU_WITH_COPIES, GPU_RESIDENT = (
    "one core",
    "all cores",
    "GPU with copies",
    "GPU",
)


class Setup(Bench):
    """A device, a number of threads and a kind of memory. Its name labels the rows of a table."""

    def __init__(self, label: str, plan: Plan) -> None:
        super().__init__(label, "", plan)
        self.device, self.threads = plan.device, plan.threads

    def batch(self, on_a_core: int, on_a_gpu: int) -> int:
        """The experiment's batch size for this device, capped by --batch."""
        own = max(on_a_gpu if self.device.is_gpu else on_a_core * self.threads, 1)
        return min(own, self.plan.batch or own)

    def time_per_item(self, call: Callable[[], Result], items: int = 1) -> tuple[float, Result]:
        """Times `call`. Returns the median microseconds for an item, and the last call's result."""
        result = call()

        def again() -> None:
            nonlocal result
            result = call()

        return time_calls(again, items, self.plan.seconds).median_us / items, result


@dataclass(frozen=True)
class Machine:
    """The hardware of a run, and its options. The papers compare a GPU with one core."""

    gpu: ringmill.Device | None
    threads: int
    batch: int | None  # caps every batch size
    seconds: float  # for each figure

    @cached_property
    def _setups(self) -> dict[str, Setup]:
        cpu = ringmill.devices()[0]
        settings = {ONE_CORE: (cpu, 1, Memory.HOST)}
        if self.threads > 1:
            settings[ALL_CORES] = cpu, self.threads, Memory.HOST
        if self.gpu:
            settings[GPU_WITH_COPIES] = self.gpu, self.threads, Memory.PINNED
            settings[GPU_RESIDENT] = self.gpu, self.threads, Memory.DEVICE
        return {
            label: Setup(label, Plan(*setting, self.batch, self.seconds))
            for label, setting in settings.items()
        }

    @property
    def core(self) -> Setup:
        """The setup of one CPU core, which every machine has."""
        return self._setups[ONE_CORE]

    def setups(self, *labels: str) -> Sequence[Setup]:
        """The setups with these labels, leaving out those that this machine lacks."""
        return [self._setups[label] for label in labels if label in self._setups]
