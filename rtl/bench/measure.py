"""Counts the cycles of a checked product of each size, for the report."""

import json
from pathlib import Path

import cocotb

from rtl.bench.host import connect, sizes


@cocotb.test()
async def cycles(dut):
    host, counts = await connect(dut), []
    for n in sizes():
        operands, settings, expected = host.sample(n)
        assert await host.run(n, operands, **settings) == expected
        counts.append(host.cycles)
    Path(cocotb.plusargs["output"]).write_text(json.dumps(counts))
