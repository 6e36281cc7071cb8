"""The register map, and a driver that does a host's work through it."""

from collections.abc import Iterable
from enum import IntEnum, IntFlag
from typing import Any

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, RisingEdge, Timer, with_timeout
from cocotb.utils import get_sim_time

from rtl.bench.axil import Master

PERIOD = 2  # in time steps
LATENCY = 2  # cycles from the response to START until the interrupt, beyond the core's own
MEMORIES = {"a": 0x2000, "b": 0x4000, "m": 0x6000, "c": 0x8000}


class Register(IntEnum):
    ID = 0x00
    CONFIG = 0x04
    UNITS = 0x08
    N = 0x0C
    MODE = 0x10
    M_PRIME = 0x14
    COMMAND = 0x18
    STATUS = 0x1C
    IRQ_ENABLE = 0x20


class Command(IntFlag):
    START = 1
    WIPE = 2


class Status(IntFlag):
    BUSY = 1
    DONE = 2
    ERROR = 4


# The register for each of a bare core's mode inputs.
SETTINGS = {"mod3": Register.MODE, "f_sel": Register.MODE, "m_prime": Register.M_PRIME}


class Driver:
    """Goes before a Host among a class's bases, and replaces its ports with the bus. The bus stalls
    at random, and every product checks the status and the exact number of cycles."""

    def __init__(self, dut: Any) -> None:
        super().__init__(dut)
        self.bus = Master(dut)

    async def power_up(self) -> None:
        # The master first sees an edge of reset, so that it does not sample undefined signals.
        self.dut.rst_ni.value, self.dut.clk_i.value = 1, 0
        await Timer(1)
        self.dut.rst_ni.value = 0
        cocotb.start_soon(Clock(self.dut.clk_i, PERIOD).start(start_high=False))
        await RisingEdge(self.dut.clk_i)
        await self.wait()
        self.dut.rst_ni.value = 1
        await self.recover()

    async def recover(self) -> None:
        """What software does after a reset."""
        await self.wait(self.max_n)
        self.bus.stall(True)
        assert await self.poll() == 0
        await self.bus.write(Register.IRQ_ENABLE, 1)

    async def wait(self, cycles: int = 1) -> None:
        await ClockCycles(self.dut.clk_i, cycles, rising=False)

    async def get(self, register: Register) -> int:
        return (await self.bus.read(register))[0]

    async def poll(self) -> int:
        """STATUS, once BUSY is clear."""
        while (status := await self.get(Register.STATUS)) & Status.BUSY:
            assert status == Status.BUSY
        return status

    async def load(self, **operands: Iterable[int]) -> None:
        for name, words in operands.items():
            await self.bus.write(MEMORIES[name], *words)

    async def read(self, count: int) -> list[int]:
        return await self.bus.read(MEMORIES["c"], count)

    async def configure(self, n: int, **settings: int) -> None:
        await self.bus.write(Register.N, n)
        for name, value in settings.items():
            await self.bus.write(SETTINGS[name], value)

    async def start(self, n: int, **settings: int) -> None:
        await self.configure(n, **settings)
        self.timing = await cocotb.start(self._count_cycles())
        await self.bus.write(Register.COMMAND, Command.START)

    async def finish(self, n: int) -> None:
        self.bus.stall(False)  # which only saves the simulation's time
        self.cycles = await with_timeout(self.timing, PERIOD * (self.cycle_limit(n) + 100))
        self.bus.stall(True)
        assert self.cycles == self.cycle_count(n) + LATENCY
        assert await self.get(Register.STATUS) == Status.DONE

    async def _count_cycles(self) -> int:
        await RisingEdge(self.dut.s_axi_bvalid)
        started = get_sim_time()
        await RisingEdge(self.dut.irq_o)
        return (get_sim_time() - started) // PERIOD
