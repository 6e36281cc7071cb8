"""What the AXI4-Lite wrapper promises about its port, its registers and its memories."""

import random
from collections.abc import Iterator
from typing import Any

import cocotb
from cocotb.triggers import Combine, FallingEdge, RisingEdge
from cocotb.utils import get_sim_time
from cocotbext.axi import AxiResp

from rtl.bench.axil import CHANNELS, Monitor
from rtl.bench.driver import LATENCY, MEMORIES, PERIOD, Command, Register, Status
from rtl.bench.host import connect, prepare

UNIFIED, MAX_N = bool(cocotb.top.Unified.value), int(cocotb.top.MaxN.value)
REFUSED = AxiResp.SLVERR

# A lost transaction fails its test, where it would otherwise wait for ever.
TIMEOUT = PERIOD * (10_000 + 10 * MAX_N)
test = cocotb.test(timeout_time=TIMEOUT)


async def watch(dut: Any) -> Any:
    """The host, with a monitor on the bus."""
    host = await connect(dut)
    host.monitor = Monitor(dut)
    return host


async def check_product(host: Any, n: int) -> None:
    operands, settings, expected = host.sample(n)
    assert await host.run(n, operands, **settings) == expected


async def check_product_by_polling(host: Any) -> None:
    settings, expected = await prepare(host, 1)
    await host.configure(1, **settings)
    await host.bus.write(Register.COMMAND, Command.START)
    assert await host.poll() == Status.DONE
    assert await host.read(len(expected)) == expected


def ram(dut: Any, name: str) -> Any:
    return getattr(dut, f"u_{name}")


def contents(host: Any) -> dict[str, list[int]]:
    """Every word of every memory, from inside the design."""
    return {
        name: [int(ram(host.dut, name).words[i].value) for i in range(length)]
        for name, length in host.lengths(host.max_n).items()
    }


def residue(host: Any) -> list[int]:
    """The memories and the wrapper's registers that can hold part of an operand."""
    dut = host.dut
    registers = [dut.m_prime, dut.write_data, dut.s_axi_rdata]
    registers += [ram(dut, name).rdata_o for name in host.memories]
    words = [word for memory in contents(host).values() for word in memory]
    return words + [int(register.value) for register in registers]


def unmapped(host: Any) -> Iterator[int]:
    """The ends of each gap in the map, and addresses that differ from a register's in one bit."""
    yield from (max(Register) + 4, 0x1FFC, 0xA000, 0xC000, 0xE000, 0xFFFC)
    yield from (Register.N | 1 << bit for bit in range(6, 13))
    for name, base in MEMORIES.items():
        if (length := host.lengths(host.max_n).get(name, 0)) < 2048:
            yield from (base + 4 * length, base + 0x1FFC)


@test
async def the_registers_describe_the_core_and_start_at_zero(dut: Any) -> None:
    host = await watch(dut)
    extra = host.has_ntru if UNIFIED else host.has_mod3
    assert (await host.get(Register.ID)).to_bytes(4) == (b"RMU1" if UNIFIED else b"RMN1")
    assert await host.get(Register.CONFIG) == extra << 24 | host.width << 16 | host.max_n
    assert await host.get(Register.UNITS) == (0 if UNIFIED else host.units)
    assert await host.bus.read(Register.N, 2) == [0, 0]
    assert not any(residue(host))


@test
async def reads_and_writes_overlap_and_keep_their_order_under_stalls(dut: Any) -> None:
    host = await watch(dut)
    n = min(7, host.max_n)
    operands, settings, expected = host.sample(n)
    await host.run(n, operands, **settings)
    c = list(enumerate(expected))
    reads = [(MEMORIES["c"] + 4 * i, word, AxiResp.OKAY) for i, word in c] + [(0xFFFC, 0, REFUSED)]
    reads += [(Register.N, n, AxiResp.OKAY), (MEMORIES["a"], 0, REFUSED)]
    a, tasks = contents(host)["a"], []

    async def read(address: int, word: int, response: AxiResp) -> None:
        assert await host.bus.read(address, expect=response) == [word]

    for _ in range(150):
        i, word, good = random.randrange(n), random.randrange(host.q), random.random() < 0.7
        address = MEMORIES["a" if good else "c"] + 4 * i
        a[i] = word if good else a[i]
        write = host.bus.write(address, word, expect=AxiResp.OKAY if good else REFUSED)
        tasks += [cocotb.start_soon(write), cocotb.start_soon(read(*random.choice(reads)))]
    for task in tasks:
        await task
    assert contents(host)["a"] == a
    cases = {"address first", "data first", "read beside write"}
    assert set(host.monitor.seen) == cases | {f"{name} waits" for name in CHANNELS}


@test
async def a_response_does_not_wait_for_ready_nor_block_the_other_direction(dut: Any) -> None:
    host = await watch(dut)
    host.bus.stall(False)
    for held, blocked, free in [
        ("b", host.bus.write(Register.N, 1), host.bus.read(Register.ID)),
        ("r", host.bus.read(Register.ID), host.bus.write(Register.N, 1)),
    ]:
        host.bus.channels[held].pause = True
        await host.wait(3)
        task = cocotb.start_soon(blocked)
        await host.wait(8)
        await free
        assert getattr(dut, f"s_axi_{held}valid").value
        assert not task.done()
        host.bus.channels[held].pause = False
        await task


@test
async def without_stalls_a_write_takes_two_cycles_and_a_read_three(dut: Any) -> None:
    host = await watch(dut)
    host.bus.stall(False)

    async def cycles(writing: bool, count: int) -> int:
        await host.wait(4)
        started, bus = get_sim_time(), host.bus
        calls = (
            bus.write(Register.N, 1) if writing else bus.read(Register.N) for _ in range(count)
        )
        await Combine(*map(cocotb.start_soon, calls))
        return (get_sim_time() - started) // PERIOD

    assert await cycles(True, 20) - await cycles(True, 10) == 20
    assert await cycles(False, 20) - await cycles(False, 10) == 30


@test
async def a_write_changes_only_the_bytes_with_strobes(dut: Any) -> None:
    host = await watch(dut)
    places = [(Register.N, dut.u_map.n_q), (Register.MODE, dut.mode)]
    places += [(Register.IRQ_ENABLE, dut.u_map.irq_enable_q)]
    places += [(Register.M_PRIME, dut.m_prime)] if UNIFIED else []
    places += [(MEMORIES[name], ram(dut, name).words[0]) for name in host.memories[:-1]]
    for address, signal in places:
        for strobes in random.sample(range(16), 16):
            before = int(signal.value)
            mask = sum(0xFF << 8 * i for i in range(4) if strobes >> i & 1)
            await host.bus.write_lanes(address, ~before % 2**32, strobes)
            assert int(signal.value) == (before ^ mask) % 2 ** len(signal)

    await host.bus.write(Register.N, 0x44332211)
    await host.bus.axi.write(Register.N + 2, b"\xaa")
    assert (await host.bus.axi.read(Register.N + 1, 3)).data == b"\x22\xaa\x44"

    await check_product_by_polling(host)
    for command in Command:
        await host.bus.write_lanes(Register.COMMAND, command, 0b1110)
    await host.bus.write_lanes(Register.STATUS, Status.DONE, 0b1110)
    assert await host.get(Register.STATUS) == Status.DONE


@test
async def an_access_outside_the_map_or_against_its_direction_is_refused(dut: Any) -> None:
    host = await watch(dut)
    await check_product(host, min(7, host.max_n))
    before = contents(host), await host.bus.read(Register.ID, 5)
    read_only = [Register.ID, Register.CONFIG, Register.UNITS, MEMORIES["c"]]
    write_only = [Register.M_PRIME, Register.COMMAND, *(MEMORIES[name] for name in "abm")]
    for address in *unmapped(host), *read_only, *([] if UNIFIED else [Register.M_PRIME]):
        await host.bus.write(address, random.getrandbits(32), expect=REFUSED)
    for address in *unmapped(host), *write_only:
        assert await host.bus.read(address, expect=REFUSED) == [0]
    await host.bus.write(Register.COMMAND, Command.START | Command.WIPE, expect=REFUSED)
    assert await host.get(Register.STATUS) == Status.DONE
    assert (contents(host), await host.bus.read(Register.ID, 5)) == before


async def expect_refusals(host: Any) -> None:
    for name in host.memories[:-1]:
        await host.bus.write(MEMORIES[name], ~contents(host)[name][0], expect=REFUSED)
    assert await host.bus.read(MEMORIES["c"], expect=REFUSED) == [0]
    for command in Command:
        await host.bus.write(Register.COMMAND, command, expect=REFUSED)
    assert await host.get(Register.STATUS) == Status.BUSY


@cocotb.test(timeout_time=TIMEOUT, skip=MAX_N < 64)
async def memories_and_commands_are_refused_while_busy_and_settings_are_not(dut: Any) -> None:
    host, n = await watch(dut), 20 if UNIFIED else 64
    settings, expected = await prepare(host, n)
    await host.start(n, **settings)
    await expect_refusals(host)
    await host.configure(3, **{name: ~value for name, value in settings.items()})
    await host.finish(n)
    assert await host.read(len(expected)) == expected

    host.bus.stall(False)
    await host.bus.write(Register.COMMAND, Command.WIPE)
    await expect_refusals(host)


@test
async def a_read_that_races_with_start_gets_a_whole_result_or_is_refused(dut: Any) -> None:
    host, outcomes = await watch(dut), set()
    n = min(2, host.max_n)

    async def start_later() -> None:
        await host.wait(3)
        await host.bus.write(Register.COMMAND, Command.START)

    for delay in range(host.cycle_count(n) + 12):
        (old,) = await host.read(1)
        settings, expected = await prepare(host, n)
        await host.configure(n, **settings)
        host.bus.stall(False)
        await host.wait(3)
        start = cocotb.start_soon(start_later())
        await host.wait(delay)
        reply = await host.bus.axi.read(MEMORIES["c"], 4)
        late = REFUSED in outcomes
        outcomes.add(reply.resp)
        word = 0 if reply.resp == REFUSED else expected[0] if late else old
        assert int.from_bytes(reply.data, "little") == word
        await start
        assert await host.poll() == Status.DONE
        assert await host.read(len(expected)) == expected
    assert outcomes == {AxiResp.OKAY, REFUSED}
    assert reply.resp == AxiResp.OKAY


@test
async def a_bad_request_sets_error_and_touches_no_memory(dut: Any) -> None:
    host = await watch(dut)
    good, expected = await prepare(host, 1)
    sizes = [0, host.max_n + 1, 2 ** host.max_n.bit_length() + 1, 2**31 + 1]
    modes = host.bad_settings + ([] if UNIFIED else [{"mod3": 2}, {"mod3": 3}])
    for n, settings in [(n, good) for n in sizes] + [(1, good | bad) for bad in modes]:
        before = contents(host)
        await host.start(n, **settings)
        assert await host.poll() == Status.DONE | Status.ERROR
        assert dut.irq_o.value
        assert contents(host) == before
        await host.start(1, **good)
        await host.finish(1)
        assert await host.read(len(expected)) == expected


@test
async def the_interrupt_is_high_while_done_and_enabled(dut: Any) -> None:
    host = await watch(dut)
    await host.bus.write(Register.IRQ_ENABLE, 0)
    await check_product_by_polling(host)
    assert not dut.irq_o.value
    await host.bus.write(Register.IRQ_ENABLE, 1)
    await host.bus.write(Register.STATUS, Status.BUSY | Status.ERROR)
    assert await host.bus.read(Register.STATUS, 2) == [Status.DONE, 1]
    assert dut.irq_o.value
    await host.bus.write(Register.STATUS, Status.DONE)
    assert await host.get(Register.STATUS) == 0
    assert not dut.irq_o.value


@test
async def clearing_done_does_not_lose_a_product_that_ends_in_that_cycle(dut: Any) -> None:
    host = await watch(dut)
    await host.configure(1, **host.sample(1)[1])
    for delay in range(host.cycle_count(1) + 3):
        await host.start(1)
        host.bus.stall(False)
        await host.wait(delay)
        await host.bus.write(Register.STATUS, Status.DONE)
        await host.poll()
        assert await host.timing == host.cycle_count(1) + LATENCY


@test
async def products_follow_each_other_and_an_operand_may_stay(dut: Any) -> None:
    host = await watch(dut)
    for n in random.choices(range(1, min(12, host.max_n) + 1), k=6):
        operands, settings, expected = host.sample(n)
        await host.load(**operands)
        for reload in {}, {"b": operands["b"]}, {}:
            await host.load(**reload)
            await host.start(n, **settings)
            await host.finish(n)
        assert await host.read(len(expected)) == expected


@test
async def the_time_from_loading_to_reading_does_not_depend_on_the_operands(dut: Any) -> None:
    host, times = await watch(dut), set()
    n = min(7, host.max_n)
    operands, settings, _ = host.sample(n)
    host.bus.stall(False)
    for fill in 0, 1, -1, None:
        await host.wait(3)
        started = get_sim_time()
        await host.load(**{k: v if fill is None else [fill] * len(v) for k, v in operands.items()})
        await host.start(n, **settings)
        await host.poll()
        await host.read(n)
        times.add(get_sim_time() - started)
    assert len(times) == 1


async def fill(host: Any) -> None:
    """Leaves set bits in every word of every memory, and in the registers around them."""
    await check_product(host, min(7, host.max_n))
    for name, length in host.lengths(host.max_n).items():
        memory = ram(host.dut, name)
        for word in memory.rdata_o, *(memory.words[i] for i in range(length)):
            word.value = 2 ** len(word) - 1
    await host.wait()


@test
async def the_last_word_of_each_memory_is_in_the_map_and_wipe_zeroes_them_all(dut: Any) -> None:
    host = await watch(dut)
    await fill(host)
    for name, length in host.lengths(host.max_n).items():
        last = MEMORIES[name] + 4 * (length - 1)
        if name == "c":
            assert await host.bus.read(last) == [host.q - 1]
        else:
            await host.bus.write(last, 1)
            assert contents(host)[name][-1] == 1
    assert all(all(words) for words in contents(host).values())
    await host.bus.write(Register.COMMAND, Command.WIPE)
    assert await host.poll() == 0
    assert not any(residue(host))
    await check_product(host, min(7, host.max_n))


@test
async def a_wipe_takes_max_n_plus_1_cycles_and_a_reset_starts_it_again(dut: Any) -> None:
    host = await watch(dut)
    command = cocotb.start_soon(host.bus.write(Register.COMMAND, Command.WIPE))
    await RisingEdge(dut.wipe)
    started = get_sim_time()
    await FallingEdge(dut.wipe)
    assert get_sim_time() - started == PERIOD * (host.max_n + 1)
    await command

    await host.wait()
    await host.reset()
    await host.wait(host.max_n)
    for name in host.memories:
        ram(dut, name).words[0].value = 1
    await host.reset()
    await host.recover()
    assert not any(residue(host))


@test
async def a_reset_amid_transactions_and_a_product_drops_them_and_wipes(dut: Any) -> None:
    host = await watch(dut)
    n = min(7, host.max_n)
    for held in CHANNELS:
        await fill(host)
        await host.start(n)
        host.bus.stall(False)
        host.bus.channels[held].pause = True
        await host.wait(2)
        for _ in range(3):
            cocotb.start_soon(host.bus.axi.write(Register.N, b"\xff" * 4))
            cocotb.start_soon(host.bus.axi.read(Register.ID, 4))
        await host.wait(random.randrange(6, 12))
        await host.reset()
        await host.recover()
        assert await host.bus.read(Register.N, 2) == [0, 0]
        assert not any(residue(host))
    await check_product(host, n)
