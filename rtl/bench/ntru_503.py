"""Textbook NTRU-503 from end to end, with either core doing every product."""

import cocotb
import numpy as np
from numpy.testing import assert_array_equal

from ringmill import Ring
from ringmill.textbook import Ntru
from rtl.bench.host import connect
from rtl.bench.reference import centre, product

N, Q = 503, 256


@cocotb.test()
async def the_public_key_ciphertext_and_plaintext_are_the_librarys(dut):
    host, ntru, rng = await connect(dut), Ntru("ntru-503"), np.random.default_rng(503)
    public, secret = ntru.keygen(rng=rng)
    message = ntru.random_messages(rng=rng)
    f, g = secret.f, centre(product(secret.f, public, Q), Q) // 3
    r = rng.permutation(np.repeat([1, -1, 0], [55, 55, N - 110]))

    # The inverse modulo 2 takes no products. Newton's method lifts it to 4, 16 and 256.
    f_q = Ring(N, 2, "cyclic").inverse(f).astype(np.int64)
    for _ in range(3):
        f_q = (2 * f_q - await host.multiply_wide(f_q, await host.multiply(f_q, f))) % Q
    h = 3 * await host.multiply(f_q, g) % Q
    assert_array_equal(h, public)

    e = (await host.multiply(h, r) + message) % Q
    assert_array_equal(e, ntru.encrypt(public, message, r=r))

    a = centre(await host.multiply(e, f), Q)
    plaintext = centre(await host.multiply_mod3(a, secret.f_p), 3)
    assert_array_equal(plaintext, ntru.decrypt(secret, e))
    assert_array_equal(plaintext, message)
