"""The field of NIST's curve K-163, on the unified multiplier."""

import cocotb

from rtl.bench import gf2
from rtl.bench.host import Field, connect

MODULUS = sum(1 << i for i in (163, 7, 6, 3, 0))
X = 0x2FE13C0537BBC11ACAA07D793DE4E6D5E5C94EEE8
Y = 0x289070FB05D38FF58321F2E800536D538CCDAA3D9


@cocotb.test()
async def products_are_pythons_and_put_the_base_point_on_the_curve(dut):
    host = await connect(dut)
    n = -(-163 // host.width)
    r_squared = gf2.reduce(1 << 2 * n * host.width, MODULUS)

    async def multiply(a, b):
        a_r = await host.montgomery(Field.BINARY, n, a, r_squared, MODULUS)
        return await host.montgomery(Field.BINARY, n, a_r, b, MODULUS)

    xy, xx = await multiply(X, Y), await multiply(X, X)
    assert xy == gf2.reduce(gf2.multiply(X, Y), MODULUS)
    assert await multiply(Y, Y) ^ xy == await multiply(xx, X) ^ xx ^ 1
