import pytest

from rtl.flow.synthesis import yosys


@pytest.mark.quick
@pytest.mark.parametrize("mod3", [0, 1])
@pytest.mark.parametrize("width", [3, 8, 11, 16])
def test_ling_unit_equals_inferred_unit_and_the_arithmetic(width, mod3):
    prove = "proc; flatten; memory; opt; sat -verify -prove holds_o 1"
    yosys("unit_proof", {"Width": width, "Mod3": mod3}, prove)
