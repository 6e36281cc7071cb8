"""What both cores promise about requests and resets."""

import cocotb

from rtl.bench.host import connect, prepare


async def expect_silence(host):
    for _ in range(8):
        await host.wait()
        assert host.status() == set()
    assert not any(host.spans().values())


def short_sizes(host):
    return [n for n in (1, 2, 7, 12) if n <= host.max_n]


@cocotb.test()
async def a_bad_request_gets_an_error_and_touches_no_memory(dut):
    host = await connect(dut)
    operands, good, expected = host.sample(1)
    largest = 2 ** len(dut.n_i) - 1
    requests = [
        (n, good) for n in (0, host.max_n + 1, largest) if n == 0 or host.max_n < n <= largest
    ]
    for n, settings in requests + [(1, good | bad) for bad in host.bad_settings]:
        await host.start(n, **settings)
        assert host.status() == {"done", "error"}
        await expect_silence(host)
        assert await host.run(1, operands, **good) == expected


@cocotb.test()
async def a_reset_in_any_cycle_stops_the_run_and_wipes_the_registers(dut):
    host = await connect(dut)
    n = min(7, host.max_n)
    settings, _ = await prepare(host, n)
    for cycle in range(host.cycle_count(n)):
        await host.start(n, **settings)
        await host.wait(cycle)
        await host.reset()
        assert host.status() == set()
        host.forget_traffic()
        await host.wait(2)
        assert not any(int(register.value) for register in host.secrets())
        await expect_silence(host)


@cocotb.test()
async def a_run_may_start_straight_after_a_reset_in_any_cycle(dut):
    host = await connect(dut)
    for n in short_sizes(host)[:3]:
        for cycle in range(host.cycle_count(n)):
            settings, expected = await prepare(host, n)
            await host.start(n, **settings)
            await host.wait(cycle)
            await host.reset()
            await host.start(n, **settings)
            await host.finish(n)
            assert await host.read(len(expected)) == expected


@cocotb.test()
async def reset_overrules_start(dut):
    host = await connect(dut)
    _, settings, _ = host.sample(1)
    for n in 0, 1:
        dut.rst_ni.value = 0
        await host.start(n, **settings)
        dut.rst_ni.value = 1
        assert host.status() == set()
        await expect_silence(host)


@cocotb.test()
async def start_is_ignored_while_busy(dut):
    host = await connect(dut)
    for n in short_sizes(host):
        settings, expected = await prepare(host, n)
        await host.start(n, **settings)
        dut.start_i.value = 1
        dut.n_i.value = n - 1
        await host.finish(n)
        dut.start_i.value = 0
        assert await host.read(len(expected)) == expected


@cocotb.test()
async def a_run_may_start_in_the_done_cycle_of_another(dut):
    host = await connect(dut)
    for before in short_sizes(host):
        for n in short_sizes(host):
            other, _ = await prepare(host, before)
            settings, expected = await prepare(host, n)
            for size, chosen in (before, other), (n, settings):
                await host.start(size, **chosen)
                await host.finish(size)
            assert await host.read(len(expected)) == expected


@cocotb.test()
async def done_lasts_a_cycle_and_the_registers_are_then_wiped(dut):
    host = await connect(dut)
    for n in short_sizes(host):
        settings, _ = await prepare(host, n)
        await host.start(n, **settings)
        await host.finish(n)
        host.forget_traffic()
        await host.wait()
        assert host.status() == set()
        await host.wait()
        assert not any(int(register.value) for register in host.secrets())
        await expect_silence(host)
