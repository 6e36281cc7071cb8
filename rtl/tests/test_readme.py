"""rtl/README.md agrees with the driver that the benches use, and its links lead somewhere."""

import re

import pytest

from project.test_links import broken_links
from rtl.bench.driver import MEMORIES, Command, Register, Status
from rtl.flow.design import RTL

pytestmark = pytest.mark.quick

README = RTL / "README.md"


def test_the_register_map_has_the_drivers_addresses_and_bits() -> None:
    rows = re.findall(r"^\| `(0x\w+)` \| `(\w+)` \|(.*)", README.read_text("utf-8"), re.MULTILINE)
    assert {name: int(address, 16) for address, name, _ in rows} == {
        **Register.__members__,
        **MEMORIES,
    }
    contents = {name: text for _, name, text in rows}
    for name, flags in ("COMMAND", Command), ("STATUS", Status):
        bits = re.findall(r"[Bb]it (\d) ([A-Z]+)", contents[name])
        assert {flag: 1 << int(bit) for bit, flag in bits} == dict(flags.__members__)


def test_every_link_leads_to_a_file_and_a_heading_that_exist() -> None:
    assert broken_links(README) == []
