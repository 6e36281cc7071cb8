"""The host's side of a harness. Every run checks the handshake, the cycles and the memory traffic.

The host acts and looks at falling edges of the clock, and every method returns at one.
"""

import random
from enum import IntEnum

import cocotb
import numpy as np
from cocotb.triggers import FallingEdge, First, RisingEdge, Timer
from cocotb.utils import get_sim_time

from rtl.bench import gf2
from rtl.bench.driver import Driver
from rtl.bench.reference import centre, draw, montgomery_product, product

PERIOD = 2  # of harness_clock, in time steps


def sizes():
    return [int(n) for n in cocotb.plusargs["sizes"].split(",")]


async def connect(dut):
    """Resets the core, for a single cycle, and returns its host."""
    if dut._name == "ringmill_axil_multiplier":
        host = UnifiedBusHost(dut) if dut.Unified.value else NtruBusHost(dut)
        await host.power_up()
        return host
    host = {"ntru_harness": NtruHost, "unified_harness": UnifiedHost}[dut._name](dut)
    dut.start_i.value = dut.host_we_i.value = 0
    await host.wait()
    await host.reset()
    return host


async def prepare(host, n):
    """Loads the operands of some product, and returns its settings and result."""
    operands, settings, expected = host.sample(n)
    await host.load(**operands)
    return settings, expected


class Host:
    def __init__(self, dut):
        self.dut, self.max_n, self.width = dut, int(dut.MaxN.value), int(dut.Width.value)
        self.q = 2**self.width
        self.cycles = None  # of the last run

    async def wait(self, cycles=1):
        for _ in range(cycles):
            await FallingEdge(self.dut.clk)

    def status(self):
        """Those of busy, done and error that are high."""
        return {name for name in ("busy", "done", "error") if getattr(self.dut, f"{name}_o").value}

    async def reset(self):
        self.dut.rst_ni.value = 0
        await self.wait()
        self.dut.rst_ni.value = 1

    async def load(self, **operands):
        """Writes each operand to the memory of its name, with noise after the shorter ones."""
        self.dut.host_we_i.value = 1
        for address in range(max(map(len, operands.values()))):
            self.dut.host_addr_i.value = address
            for name, words in operands.items():
                port = getattr(self.dut, f"host_{name}_i")
                word = words[address] if address < len(words) else random.getrandbits(len(port))
                port.value = int(word) % 2 ** len(port)
            await self.wait()
        self.dut.host_we_i.value = 0

    async def read(self, count):
        words = []
        for address in range(count):
            self.dut.host_addr_i.value = address
            await self.wait()
            words.append(int(self.dut.host_c_o.value))
        return words

    def forget_traffic(self):
        for name in self.memories:
            ram = getattr(self.dut, f"u_{name}")
            ram.read_span.value = ram.write_span.value = ram.writes.value = ram.collisions.value = 0

    def spans(self):
        """How far the core has read into each operand, and written into c."""
        read = {name: getattr(self.dut, f"u_{name}").read_span for name in self.memories[:-1]}
        return {
            name: int(span.value) for name, span in (read | {"c": self.dut.u_c.write_span}).items()
        }

    async def start(self, n, **settings):
        """Makes a request, then garbles it: the core must have kept its own copy."""
        ports = {
            getattr(self.dut, f"{name}_i"): value for name, value in {"n": n, **settings}.items()
        }
        for port, value in ports.items():
            port.value = int(value)
        self.dut.start_i.value = 1
        self.dut.host_addr_i.value = 0
        self.forget_traffic()
        await self.wait()
        self.started = get_sim_time()
        self.dut.start_i.value = 0
        for port in ports:
            port.value = random.getrandbits(len(port))

    async def finish(self, n):
        """Waits for the run that has started, and returns in its done cycle."""
        assert self.status() == {"busy"}
        ends = (
            FallingEdge(self.dut.busy_o),
            RisingEdge(self.dut.done_o),
            RisingEdge(self.dut.error_o),
        )
        await First(*ends, Timer(PERIOD * self.cycle_limit(n)))
        await self.wait()
        assert self.status() == {"done"}
        self.cycles = (get_sim_time() - self.started) // PERIOD
        assert self.cycles == self.cycle_count(n) <= self.cycle_limit(n)
        assert self.spans() == self.lengths(n)
        assert int(self.dut.u_c.writes.value) == self.write_count(n)
        assert int(self.dut.u_c.read_span.value) <= self.lengths(n)["c"]
        assert int(self.dut.u_c.collisions.value) == 0

    async def run(self, n, operands, **settings):
        await self.load(**operands)
        await self.start(n, **settings)
        await self.finish(n)
        return await self.read(self.lengths(n)["c"])


class NtruHost(Host):
    memories = "abc"

    def __init__(self, dut):
        super().__init__(dut)
        self.units, self.has_mod3 = int(dut.Units.value), bool(dut.Mod3.value)
        self.bad_settings = [] if self.has_mod3 else [{"mod3": 1}]

    def cycle_count(self, n):
        passes = -(-n // self.units)
        return passes * n + (n - (passes - 1) * self.units) + 3

    def cycle_limit(self, n):
        return -(-n // self.units) * (n + 1) + 2 * self.units + 8

    def lengths(self, n):
        return {"a": n, "b": n, "c": n}

    def write_count(self, n):
        return n

    def secrets(self):
        row = self.dut.u_core.u_row
        return [row.a_q, row.b_q, row.sums_q, row.c_o]

    def sample(self, n):
        """The operands, settings and result of some product."""
        a, b, mod3 = draw(n, self.q), draw(n, 4) - 1, self.has_mod3 and random.getrandbits(1)
        c = product(centre(a, self.q), b, 3 if mod3 else self.q)
        return {"a": a, "b": b}, {"mod3": mod3}, c.tolist()

    async def multiply(self, a, b, mod3=False):
        """For b in -1..2."""
        return np.array(await self.run(len(a), {"a": a, "b": b}, mod3=mod3))

    async def multiply_wide(self, a, b):
        """For any b, which is cut into base-4 digits in -1..2."""
        c = 0
        for shift in range(0, self.width, 2):
            digits = (b + 1) % 4 - 1
            c += await self.multiply(a, digits) << shift
            b = (b - digits) // 4
        return c % self.q

    async def multiply_mod3(self, a, b):
        return await self.multiply(a, b, mod3=True)


class Field(IntEnum):
    """The values of f_sel."""

    BINARY = 0b00
    PRIME = 0b01
    NTRU = 0b11


class UnifiedHost(Host):
    memories = "abmc"

    def __init__(self, dut):
        super().__init__(dut)
        self.has_ntru = bool(dut.Ntru.value)
        self.bad_settings = [{"f_sel": 0b10}] + ([] if self.has_ntru else [{"f_sel": Field.NTRU}])

    def cycle_count(self, n):
        return (n + 4) * n + 1

    def cycle_limit(self, n):
        return (2 * n + 4) * n + 1

    def lengths(self, n):
        return {"a": n, "b": n, "m": n + 1, "c": n + 1}

    def write_count(self, n):
        return n * (n + 1)

    def secrets(self):
        return [self.dut.u_core.u_q, self.dut.u_core.carry_q]

    def sample(self, n):
        """The operands, settings and result of some product."""
        r = self.q**n
        a, b, m = random.randrange(r), random.randrange(r), random.randrange(r) | 1
        c = montgomery_product(a, b, m, r)
        return *self._request(Field.PRIME, n, a, b, m), self._words(c, n + 1)

    async def montgomery(self, field, n, a, b, m):
        """On integers, or on binary polynomials held as integers."""
        operands, settings = self._request(field, n, a, b, m)
        words = await self.run(n, operands, **settings)
        return sum(word << self.width * i for i, word in enumerate(words))

    async def multiply(self, a, b):
        n = len(a)
        operands = {"a": a, "b": b, "m": [-1, *[0] * (n - 1), 1]}
        *c, top = await self.run(n, operands, f_sel=Field.NTRU, m_prime=1)
        assert top == 0
        return np.array(c)

    multiply_wide = multiply

    async def multiply_mod3(self, a, b):
        """In pieces of b that are too short for a sum to wrap."""
        a, b, piece = centre(a, 3), centre(b, 3), np.arange(len(b)) // (self.q // 2 - 1)
        sums = [await self.multiply(a, b * (piece == k)) for k in range(piece[-1] + 1)]
        return centre(sums, self.q).sum(0) % 3

    def _words(self, value, count):
        return [value >> self.width * i & self.q - 1 for i in range(count)]

    def _request(self, field, n, a, b, m):
        m_prime = (
            -pow(m, -1, self.q) % self.q if field == Field.PRIME else gf2.inverse(m, self.width)
        )
        operands = {"a": self._words(a, n), "b": self._words(b, n), "m": self._words(m, n + 1)}
        return operands, {"f_sel": field, "m_prime": m_prime}


class NtruBusHost(Driver, NtruHost):
    """The NTRU multiplier's operations, over AXI4-Lite."""


class UnifiedBusHost(Driver, UnifiedHost):
    """The unified multiplier's operations, over AXI4-Lite."""
