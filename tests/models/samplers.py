"""Ring.sample, from the description in src/ring/wide/stages/sampling.hpp, for short rings."""

import struct
from bisect import bisect_right
from decimal import Decimal, localcontext
from itertools import accumulate

import numpy as np

from ringmill.textbook.salsa20 import salsa20

UNIFORM, BINOMIAL, GAUSSIAN, TERNARY, TERNARY_BY_SIGN = range(1, 6)


def stream_key(seed, n, kind, *parameters):
    for parameter in parameters:
        first = 16 * (n << 8 | kind)
        seed = salsa20(seed, parameter, first + 8)[first:].tobytes()
    return seed


def words(key, item, n, count, limb=0, dtype=np.uint32):
    """`count` words for each coefficient."""
    step, size = n + -n % 32, np.dtype(dtype).itemsize // 4
    total = count * step * size
    blocks = salsa20(key, item + (limb << 56), total + -total % 512).reshape(-1, 32, 16)
    ordered = blocks.transpose(0, 2, 1).reshape(-1)[:total].copy().view(dtype)
    return ordered.reshape(count, step)[:, :n].T.tolist()


def uniform(seed, item, n, moduli, is_narrow):
    key, (count, bits) = (
        stream_key(seed, n, UNIFORM, *(q % 2**64 for q in moduli)),
        (5, 32) if is_narrow else (3, 64),
    )
    return [
        [
            sum(word << bits * k for k, word in enumerate(reversed(number))) % q
            for number in words(key, item, n, count, limb, f"u{bits // 8}")
        ]
        for limb, q in enumerate(moduli)
    ]


def binomial(seed, item, n, eta):
    def count(number, shift):
        bits = sum((word >> shift & 0xFFFF) << 16 * k for k, word in enumerate(number))
        return (bits % 2**eta).bit_count()

    key = stream_key(seed, n, BINOMIAL, eta)
    return [count(number, 0) - count(number, 16) for number in words(key, item, n, -(-eta // 16))]


def gaussian(seed, item, n, sigma):
    with localcontext(prec=60):
        levels, variance = 1, Decimal(sigma) ** 2
        while (part := variance / sum(16**j for j in range(levels))) > 33**2:
            levels += 1
        sums = list(accumulate((-k * k / (2 * part)).exp() * (2 if k else 1) for k in range(500)))
        thresholds = [int(each / sums[-1] * 2**93) for each in sums]

    def level(low, middle, high):
        number = low % 2**31 | middle % 2**31 << 31 | high % 2**31 << 62
        return bisect_right(thresholds, number) * (-1 if low >> 31 else 1)

    key = stream_key(seed, n, GAUSSIAN, int.from_bytes(struct.pack("<d", sigma), "little"))
    return [
        sum(4**j * level(*number[3 * j : 3 * j + 3]) for j in range(levels))
        for number in words(key, item, n, 3 * levels)
    ]


def ternary(seed, item, n, weight):
    by_sign = isinstance(weight, tuple)
    ones, minus = weight if by_sign else (weight, 0)
    key = stream_key(seed, n, TERNARY_BY_SIGN if by_sign else TERNARY, ones | minus << 32)
    left, result = ones + minus, []
    for i, (low, middle, high, sign) in enumerate(words(key, item, n, 4)):
        rank = (low | middle << 32 | high << 64) * (n - i) >> 96
        is_negative = rank < minus if by_sign else sign >> 31
        result.append((rank < left) * (-1 if is_negative else 1))
        left, minus = left - (rank < left), minus - (rank < minus)
    return result
