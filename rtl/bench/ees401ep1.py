"""Products modulo 2048 on a key and a ciphertext of ringmill.Cipher, with either core."""

import random

import cocotb
import numpy as np
from numpy.testing import assert_array_equal

from ringmill import Cipher
from rtl.bench.host import connect
from rtl.bench.reference import centre, product

N, Q, HEADER, PACKED = 401, 2048, 5, 552


def unpack(data):
    bits = np.unpackbits(np.frombuffer(data, np.uint8))[: 11 * N]
    return bits.reshape(N, 11) @ 2 ** np.arange(11)[::-1]


def unpack_trits(data):
    return centre(np.array(list(data))[:, None] // 3 ** np.arange(5), 3).ravel()[:N]


@cocotb.test()
async def the_secret_key_opens_the_public_key_and_multiplies_a_ciphertext(dut):
    host, cipher = await connect(dut), Cipher("ees401ep1", device="cpu")
    public, secret = cipher.keygen(seed=random.randbytes(56))
    h = unpack(public.to_bytes()[HEADER:])
    big_f = unpack_trits(secret.to_bytes()[HEADER + PACKED :])

    three_g = centre(h + 3 * await host.multiply(h, big_f), Q)  # (1 + 3F) h
    assert [np.count_nonzero(three_g == value) for value in (3, -3, 0)] == [134, 133, 134]

    e = unpack(cipher.encrypt(public, b"hardware", coins=random.randbytes(14)))
    assert_array_equal(await host.multiply(e, big_f), product(e, big_f, Q))
