"""Multiplies encrypted vectors as CKKS does, with relinearisation and rescaling.

It is for study only. `Ring` does all the ring arithmetic. NumPy arranges arrays, and computes only
in floating point: it encodes and decodes the slots, and checks the result.
"""

import argparse
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ringmill import Prepared, Ring, ntt_primes

N, SCALE, SIGMA = 8192, 2.0**40, 3.2
FIRST, SPECIAL = ntt_primes(N, 60, 2)
PRIMES = [FIRST, *ntt_primes(N, 40, 2)]  # a multiplication uses up the last, which is near SCALE
TWIST = np.exp(1j * np.pi * np.arange(N) / N)  # the powers of z, a root of x^N + 1


def encode(slots: NDArray[Any], scale: float) -> NDArray[np.int64]:
    """The polynomial m with m(z^(2j+1)) = scale * slots[j] for j < N/2, rounded."""
    values = np.concatenate([slots, slots[::-1].conj()])
    return np.array(np.rint((np.fft.fft(values) / TWIST).real * scale / N), np.int64)


def decode(coefficients: NDArray[Any], scale: float) -> NDArray[Any]:
    return np.fft.ifft(coefficients.astype(float) * TWIST)[: N // 2] * N / scale


class Ciphertext(NamedTuple):
    """Polynomials (c0, c1) of `ring`, where c0 + c1 s encodes the slots at `scale`."""

    ring: Ring
    parts: Any
    scale: float


def ring_over(primes: list[int], device: str) -> Ring:
    return Ring(N, primes, "negacyclic", device)


def hide(ring: Ring, s: Any, m: Any) -> Any:
    """(m + e - a s, a), for a uniform a and a small e."""
    a, e = ring.sample("uniform"), ring.sample("gaussian", sigma=SIGMA)
    return np.stack([ring.subtract(ring.add(m, e), ring.multiply(a, s)), a])


def encrypt(ring: Ring, secret: Any, slots: NDArray[Any]) -> Ciphertext:
    s, m = ring.from_integers(secret), ring.from_integers(encode(slots, SCALE))
    return Ciphertext(ring, hide(ring, s, m), SCALE)


def decrypt(secret: Any, ciphertext: Ciphertext) -> NDArray[Any]:
    ring, (c0, c1), scale = ciphertext
    m = ring.add(c0, ring.multiply(c1, ring.from_integers(secret)))
    return decode(ring.to_integers(m, centred=True), scale)


def relinearisation_key(wide: Ring, secret: Any) -> Prepared:
    """A matrix of two rows over PRIMES and SPECIAL. Column i hides SPECIAL g s^2, where g is 1
    modulo PRIMES[i] and 0 modulo the others."""
    s, columns = wide.from_integers(secret), []
    square = wide.multiply(s, s)
    for prime in PRIMES:
        others = wide.q // SPECIAL // prime
        g = others * pow(others, -1, prime)
        columns.append(hide(wide, s, wide.scale(square, SPECIAL * g)))
    return wide.prepare(np.stack(columns, axis=1))


def multiply(x: Ciphertext, y: Ciphertext, wide: Ring, key: Prepared) -> Ciphertext:
    """The product of two new ciphertexts, slot by slot. It has one prime fewer."""
    ring = x.ring
    # (x0 + x1 s)(y0 + y1 s) = d0 + d1 s + d2 s^2
    (d0, x0_y1), (x1_y0, d2) = ring.multiply(x.parts[:, None], y.parts)
    d1 = ring.add(x0_y1, x1_y0)

    # Relinearise. The key times d2's residues hides SPECIAL d2 s^2. Dividing that by SPECIAL, which
    # is the last prime of `wide`, shrinks the noise too.
    residues = wide.from_integers(d2)
    parts = ring.add(np.stack([d0, d1]), wide.rescale(wide.matmul(key, residues)))

    # Rescale, from about SCALE^2 back to about SCALE.
    lower = ring_over(PRIMES[:-1], ring.device)
    return Ciphertext(lower, ring.rescale(parts), x.scale * y.scale / PRIMES[-1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="auto", help="auto, cpu, cuda or cuda:N")
    device = parser.parse_args().device

    ring, wide = ring_over(PRIMES, device), ring_over([*PRIMES, SPECIAL], device)
    secret = ring.to_integers(ring.sample("ternary", weight=2 * N // 3), centred=True)
    key = relinearisation_key(wide, secret)

    x, y = np.random.default_rng().uniform(-1, 1, (2, N // 2))
    product = multiply(encrypt(ring, secret, x), encrypt(ring, secret, y), wide, key)
    slots = decrypt(secret, product)

    print(f"The modulus falls from {ring.q.bit_length()} bits to {product.ring.q.bit_length()}")
    for j in range(3):
        print(f"{x[j]:9.6f} * {y[j]:9.6f} decrypts to {slots[j].real:9.6f}")
    print(f"Largest error in {len(slots)} slots: {abs(slots - x * y).max():.1e}")


if __name__ == "__main__":
    main()
