"""RSA with a 1024-bit modulus and the exponent 65537, on the unified multiplier."""

import random

import cocotb

from rtl.bench.host import Field, connect

BITS, EXPONENT = 1024, 2**16 + 1


def prime():
    while True:
        p = random.getrandbits(BITS // 2) | 3 << BITS // 2 - 2 | 1
        if p % EXPONENT != 1 and pow(2, p - 1, p) == 1:
            return p


@cocotb.test()
async def the_ciphertext_is_pythons_and_decrypts(dut):
    host, p, q = await connect(dut), prime(), prime()
    m, n = p * q, -(-BITS // host.width)
    message = random.randrange(m)

    async def multiply(a, b):
        c = await host.montgomery(Field.PRIME, n, a, b, m)
        return c - m if c >= m else c  # the final subtraction is the caller's

    power = await multiply(message, pow(host.q, 2 * n, m))
    for _ in range(16):
        power = await multiply(power, power)
    ciphertext = await multiply(power, message)  # a plain factor also leaves Montgomery's form

    assert ciphertext == pow(message, EXPONENT, m)
    assert pow(ciphertext, pow(EXPONENT, -1, (p - 1) * (q - 1)), m) == message
