"""The NTRU multiplier's products, against Ring."""

import cocotb
import numpy as np
from numpy.testing import assert_array_equal

from rtl.bench.host import connect, sizes
from rtl.bench.reference import centre, draw, product

HAS_MOD3, WIDTH = bool(cocotb.top.Mod3.value), int(cocotb.top.Width.value)


def operand_pairs(n, q):
    """Random, then extreme: the longest carries, the largest sums, and the last wrap round x^N."""
    ones, last = np.ones(n, int), np.eye(1, n, n - 1, int)[0]
    yield draw(n, q), draw(n, 4) - 1
    for b in -1, 0, 1, 2:
        yield (q - 1) * ones, b * ones
    yield q // 2 * ones, -ones
    yield 0 * ones, -ones
    yield draw(n, q), last


@cocotb.test()
async def products_match_ring_on_random_and_extreme_operands(dut):
    host = await connect(dut)
    for n in sizes():
        for a, b in operand_pairs(n, host.q):
            assert_array_equal(await host.multiply(a, b), product(a, b, host.q))


@cocotb.test()
async def every_length_up_to_two_rows_and_a_bit_is_right(dut):
    host = await connect(dut)
    for n in range(1, min(2 * host.units + 3, host.max_n) + 1):
        operands, settings, expected = host.sample(n)
        assert await host.run(n, operands, **settings) == expected


@cocotb.test(skip=not HAS_MOD3)
async def products_modulo_3_match_ring_on_random_and_extreme_operands(dut):
    host = await connect(dut)
    for n in sizes():
        for a, b in operand_pairs(n, host.q):
            assert_array_equal(await host.multiply_mod3(a, b), product(centre(a, host.q), b, 3))


@cocotb.test(skip=not HAS_MOD3)
async def every_value_of_a_is_reduced_modulo_3_as_a_signed_number(dut):
    host = await connect(dut)
    n = min(8, host.max_n)
    for a in np.resize(np.arange(-host.q // 2, host.q // 2), (-(-host.q // n), n)):
        assert_array_equal(await host.multiply_mod3(a, np.eye(1, n, dtype=int)[0]), a % 3)


@cocotb.test(skip=not HAS_MOD3 or WIDTH != 8 or 503 not in sizes())
async def the_modulo_3_mode_is_right_where_reducing_afterwards_is_wrong(dut):
    host = await connect(dut)
    a, b = draw(503, 3), draw(503, 3)
    assert (await host.multiply(a, b) % 3 != product(a, b, 3)).any()
    assert_array_equal(await host.multiply_mod3(a, b), product(a, b, 3))
