"""Operands, and the results that the cores must give."""

import random

import numpy as np

from ringmill import Ring


def draw(n, stop):
    return np.array([random.randrange(stop) for _ in range(n)])


def product(a, b, q):
    """The library's product modulo x^N - 1 and q."""
    return Ring(len(a), q, "cyclic", device="cpu").multiply(a, b).astype(np.int64)


def centre(values, q):
    return (np.asarray(values) + q // 2) % q - q // 2


def montgomery_product(a, b, m, r):
    """a b / r modulo m, before the final subtraction."""
    return (a * b + -a * b * pow(m, -1, r) % r * m) // r
