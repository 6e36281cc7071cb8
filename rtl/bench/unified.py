"""The unified multiplier's products, against Python's integers and Ring."""

import random

import cocotb
import numpy as np
from numpy.testing import assert_array_equal

from rtl.bench import gf2
from rtl.bench.host import Field, connect, sizes
from rtl.bench.reference import draw, montgomery_product, product


@cocotb.test()
async def products_in_gf_p_are_congruent_and_below_2m(dut):
    host = await connect(dut)
    for n in sizes():
        r = host.q**n
        m = random.randrange(r // 2, r) | 1
        for a, b, modulus in [
            (random.randrange(m), random.randrange(m), m),
            (m - 1, m - 1, m),
            (0, m - 1, m),
            (r - 1, r - 2, r - 1),
            (r - 1, 2, 3),
        ]:
            c = await host.montgomery(Field.PRIME, n, a, b, modulus)
            assert c < 2 * modulus
            assert c * r % modulus == a * b % modulus


@cocotb.test()
async def a_result_in_gf_p_can_need_word_n(dut):
    host = await connect(dut)
    for n in sizes():
        r = host.q**n
        a, b, m = 0, 0, r - 1
        while (expected := montgomery_product(a, b, m, r)) < r:
            a, b = random.randrange(m), random.randrange(m)
        assert await host.montgomery(Field.PRIME, n, a, b, m) == expected


@cocotb.test()
async def products_chain_without_subtraction_if_4m_is_below_r(dut):
    host = await connect(dut)
    n = min(4, host.max_n)
    r = host.q**n
    m = r // 4 - 1
    c = 2 * m - 1
    for _ in range(20):
        c, before = await host.montgomery(Field.PRIME, n, c, c, m), c
        assert c < 2 * m
        assert c * r % m == before**2 % m


@cocotb.test()
async def products_in_gf_2k_are_fully_reduced(dut):
    host = await connect(dut)
    for n in sizes():
        bits = n * host.width
        for k in bits, bits - 1:  # the modulus with word N, and without
            ones, m = 2**k - 1, 2**k | random.getrandbits(k) | 1
            for a, b, modulus in [
                (random.getrandbits(k), random.getrandbits(k), m),
                (ones, ones, 2 * ones + 1),
                (0, ones, m),
            ]:
                c = await host.montgomery(Field.BINARY, n, a, b, modulus)
                assert c <= ones
                assert gf2.reduce(c << bits ^ gf2.multiply(a, b), modulus) == 0


@cocotb.test(skip=not cocotb.top.Ntru.value)
async def ntru_products_match_ring_on_random_and_extreme_operands(dut):
    host = await connect(dut)
    for n in sizes():
        full, last = np.full(n, host.q - 1), np.eye(1, n, n - 1, int)[0]
        a, b = draw(n, host.q), draw(n, host.q)
        for x, y in (a, b), (full, full), (a, 0 * b), (a, last):
            assert_array_equal(await host.multiply(x, y), product(x, y, host.q))
