"""cocotbext-axi's AXI4-Lite master, with random stalls and a check of the subordinate's signals."""

import logging
import random
from collections import Counter
from collections.abc import Iterable, Iterator
from types import SimpleNamespace
from typing import Any

import cocotb
import numpy as np
from cocotb.triggers import RisingEdge
from cocotbext.axi import AxiLiteBus, AxiLiteMaster, AxiResp
from cocotbext.axi.axil_channels import AxiLiteAWTransaction, AxiLiteWTransaction

CHANNELS = {
    "aw": ("addr", "prot"),
    "w": ("data", "strb"),
    "b": ("resp",),
    "ar": ("addr", "prot"),
    "r": ("data", "resp"),
}


def _pauses() -> Iterator[bool]:
    """Bursts, so that any channel can fall several cycles behind another."""
    while True:
        yield from [False] * random.randint(1, 4)
        yield from [True] * random.choice([0, 1, 1, 2, 7])


class Master:
    def __init__(self, dut: Any) -> None:
        self.dut = dut
        # cocotb-bus would list the design's signals. Those that Verilator lists cannot be driven.
        names = [
            f"s_axi_{channel}{signal}"
            for channel, payload in CHANNELS.items()
            for signal in ("valid", "ready", *payload)
        ]
        ports = {name: getattr(dut, name) for name in names}
        bus = AxiLiteBus.from_prefix(SimpleNamespace(_name="bus", _log=dut._log, **ports), "s_axi")
        logging.getLogger("cocotb.bus").setLevel(logging.ERROR)
        self.axi = AxiLiteMaster(bus, dut.clk_i, dut.rst_ni, reset_active_level=False)
        self.channels = {
            name: getattr(self.axi.read_if if "r" in name else self.axi.write_if, f"{name}_channel")
            for name in CHANNELS
        }

    def stall(self, enabled: bool) -> None:
        """Starts or stops random stalls on all five channels."""
        for channel in self.channels.values():
            channel.set_pause_generator(_pauses() if enabled else None)
            channel.pause = False

    async def write(self, address: int, *words: int, expect: AxiResp = AxiResp.OKAY) -> None:
        data = b"".join((int(word) % 2**32).to_bytes(4, "little") for word in words)
        assert (await self.axi.write(address, data)).resp == expect, f"at {address:#x}"

    async def read(self, address: int, count: int = 1, expect: AxiResp = AxiResp.OKAY) -> list[int]:
        reply = await self.axi.read(address, 4 * count)
        assert reply.resp == expect, f"at {address:#x}"
        return np.frombuffer(reply.data, "<u4").tolist()

    async def write_lanes(self, address: int, word: int, strobes: int) -> None:
        """Any strobes, with data in the other lanes too, which AxiLiteMaster does not send."""
        await self.channels["aw"].send(AxiLiteAWTransaction(awaddr=address))
        await self.channels["w"].send(AxiLiteWTransaction(wdata=word, wstrb=strobes))
        assert int((await self.channels["b"].recv()).bresp) == AxiResp.OKAY


class Monitor:
    """Checks the subordinate in every cycle. `seen` counts the cases that a test has reached."""

    def __init__(self, dut: Any) -> None:
        self.dut, self.seen = dut, Counter[str]()
        cocotb.start_soon(self._run())

    def _sample(self, channel: str, signals: Iterable[str]) -> list[int]:
        """Raises on X."""
        return [int(getattr(self.dut, f"s_axi_{channel}{name}").value) for name in signals]

    async def _run(self) -> None:
        transfers, held, in_reset = Counter[str](), {}, False
        while True:
            await RisingEdge(self.dut.clk_i)
            now = {name: self._sample(name, ("valid", "ready")) for name in CHANNELS}
            if in_reset:
                assert not now["b"][0] | now["r"][0], "a response outlasts reset"
            if in_reset := not self.dut.rst_ni.value:
                transfers, held = Counter(), {}
                continue

            for name, requests in ("b", ("aw", "w")), ("r", ("ar",)):
                (valid, ready), payload = now[name], self._sample(name, CHANNELS[name])
                if name in held:
                    assert valid, f"{name}valid fell before its handshake"
                    assert payload == held.pop(name), f"{name} changed before its handshake"
                if valid:
                    early = any(transfers[request] <= transfers[name] for request in requests)
                    assert not early, f"{name}valid rose before its request"
                if valid and not ready:
                    held[name] = payload
            data, response = self._sample("r", CHANNELS["r"])
            assert not data or (now["r"][0] and response == AxiResp.OKAY), "stray data on rdata"

            transfers.update(name for name, pair in now.items() if all(pair))
            self.seen.update(f"{name} waits" for name, pair in now.items() if pair == [1, 0])
            if lead := transfers["aw"] - transfers["w"]:
                self.seen["address first" if lead > 0 else "data first"] += 1
            if now["b"][0] and now["r"][0]:
                self.seen["read beside write"] += 1
