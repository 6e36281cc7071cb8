"""How often an attempt at an NTRU-MLS signature passes the test in Dai et al.'s section 2.2.

`Signer` also bounds a f and a g, and does not say why it rejects an attempt. So the paper's steps
are run here on `Ring`, with random challenges.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ringmill import Ring, Sparse

P = 3
ATTEMPTS_FOR_A_KEY = 256


class Parameters(NamedTuple):
    """A row of the paper's Table 4. The weights are those of F and of g, in product form."""

    n: int
    q: int
    b_s: int
    b_t: int
    weights: tuple[int, int, int]

    def expected_rate(self) -> float:
        """The rate of step 6, if the coefficients of s and t are uniform over q values."""
        shares = ((self.q - 2 * bound + 1) / self.q for bound in (self.b_s, self.b_t))
        return float(np.prod([share**self.n for share in shares]))


def _centre(a: Any, modulus: int) -> NDArray[np.int32]:
    shifted = np.asarray(a).astype(np.int32) + modulus // 2
    return np.asarray(shifted % modulus - modulus // 2, np.int32)


def _times(ring: Ring, a: NDArray[Any], factors: tuple[Sparse, ...]) -> NDArray[np.int32]:
    """a (f1 f2 + f3 + 1) over the integers, for an `a` that keeps it below q / 2."""
    return np.asarray(_centre(ring.multiply_product_form(a, factors), ring.q) + a, np.int32)


def _invertible(
    ring: Ring, modulo: Ring, weights: tuple[int, ...], scale: int, random: np.random.Generator
) -> tuple[tuple[Sparse, ...], NDArray[np.int32], Any]:
    """Random factors, their polynomial times `scale`, and the inverse of that in `modulo`."""
    one = np.eye(1, ring.n, dtype=np.int32)[0]
    while True:
        factors = tuple(Sparse(*random.choice(ring.n, (2, d), replace=False)) for d in weights)
        polynomial = scale * _times(ring, one, factors)
        inverse, ok = modulo.try_inverse(polynomial)
        if ok:
            return factors, polynomial, inverse


def step_6_rate(parameters: Parameters, keys: int, seed: int | None = None) -> float:
    """The share of attempts that pass step 6, with ATTEMPTS_FOR_A_KEY under each of `keys` keys."""
    n, q, b_s, b_t, weights = parameters
    ring, small = Ring(n, q, "cyclic", "cpu"), Ring(n, P, "cyclic", "cpu")
    random, shape, reach = np.random.default_rng(seed), (ATTEMPTS_FOR_A_KEY, n), (q + P) // (2 * P)
    passed = 0
    for _ in range(keys):
        f_factors, _, f_inverse = _invertible(ring, ring, weights, P, random)
        g_factors, g, g_inverse = _invertible(ring, small, weights, 1, random)
        h = ring.multiply(g, f_inverse)
        s_p, t_p = random.integers(-1, 1, (2, *shape), np.int32, endpoint=True)
        s_0 = s_p + P * random.integers(-reach, reach, shape, np.int32, endpoint=True)
        t_0 = _centre(ring.multiply(s_0, h), q)
        a = _centre(small.multiply(t_p - t_0, g_inverse), P)
        s, t = s_0 + P * _times(ring, a, f_factors), t_0 + _times(ring, a, g_factors)
        passed += int(np.sum((abs(s).max(1) <= q // 2 - b_s) & (abs(t).max(1) <= q // 2 - b_t)))
    return passed / (keys * ATTEMPTS_FOR_A_KEY)
