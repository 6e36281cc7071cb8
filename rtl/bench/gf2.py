"""Polynomials over GF(2), held as the bits of integers."""


def multiply(a, b):
    result = 0
    for i in range(b.bit_length()):
        result ^= (b >> i & 1) * a << i
    return result


def reduce(a, m):
    while (shift := a.bit_length() - m.bit_length()) >= 0:
        a ^= m << shift
    return a


def inverse(m, bits):
    """1 / m modulo x^bits."""
    result = 1
    for i in range(1, bits):
        result |= multiply(m, result) & 1 << i
    return result
