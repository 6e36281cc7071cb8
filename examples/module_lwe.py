"""Module-LWE encryption, with a plot of the noise that decryption removes.

The scheme is the one inside ML-KEM-768, without its compression. It is for study only: chosen
ciphertexts break it. `Ring` does all the polynomial arithmetic. The plot needs matplotlib.
"""

import argparse
import math
import secrets
from collections import Counter
from pathlib import Path
from statistics import NormalDist, pstdev
from typing import Any

from matplotlib.figure import Figure

from ringmill import Ring

N, Q, RANK, ETA = 256, 3329, 3, 2
ONE = (Q + 1) // 2  # encodes the bit 1, as far from 0 as can be
LIMIT = Q // 4  # noise of this size can turn one bit into the other
# The noise is e.r - s.e1 + e2, and each of their coefficients has the variance ETA / 2.
DEVIATION = math.sqrt(2 * RANK * N * (ETA / 2) ** 2 + ETA / 2)

Pair = tuple[Any, Any]


def small(ring: Ring, *shape: int) -> Any:
    return ring.sample("binomial", shape, eta=ETA)


def keygen(ring: Ring) -> tuple[Pair, Any]:
    """The public key (A, t = A s + e), and the secret key s."""
    a, s = ring.sample("uniform", (RANK, RANK)), small(ring, RANK)
    return (a, ring.matmul(a, s, add=small(ring, RANK))), s


def dot(ring: Ring, x: Any, vectors: Any) -> Any:
    """The inner product of x with each vector. To `matmul`, x is a matrix of one row."""
    return ring.matmul(x[None], vectors)[:, 0]


def encrypt(ring: Ring, public: Pair, messages: list[list[int]]) -> Pair:
    """u = A^T r + e1 and v = t.r + e2 + ONE m, for each message m of N bits."""
    (a, t), count = public, len(messages)
    r = small(ring, count, RANK)
    u = ring.matmul(ring.prepare(a.swapaxes(0, 1)), r, add=small(ring, count, RANK))
    mask = ring.add(dot(ring, t, r), small(ring, count))
    return u, ring.add(mask, ring.scale(messages, ONE))


def decrypt(ring: Ring, s: Any, ciphertexts: Pair) -> tuple[list[list[int]], Any]:
    """The messages, and the v - s.u that they are rounded from, which is ONE m plus noise."""
    u, v = ciphertexts
    noisy = ring.subtract(v, dot(ring, s, u))
    return [[int(abs(c) > LIMIT) for c in row] for row in ring.centre(noisy).tolist()], noisy


def plot(noise: list[int], path: Path) -> None:
    figure = Figure(figsize=(8, 4), layout="constrained")
    axes, counts = figure.subplots(), Counter(noise)
    axes.vlines(list(counts), 0, list(counts.values()), label="measured")
    values, normal = range(-LIMIT, LIMIT + 1), NormalDist(0, DEVIATION)
    axes.plot(values, [len(noise) * normal.pdf(x) for x in values], "C1", label="predicted")
    axes.axvline(-LIMIT, color="C3", linestyle="--", label="±q/4, past which a bit is wrong")
    axes.axvline(LIMIT, color="C3", linestyle="--")
    axes.set(yscale="log", ylim=(0.5, 2 * max(counts.values())), xlabel="noise", ylabel="count")
    axes.set_title(f"The noise in {len(noise):,} decrypted coefficients")
    figure.legend(loc="outside lower center", ncols=3)
    figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="auto", help="auto, cpu, cuda or cuda:N")
    parser.add_argument("--count", type=int, default=1000, help="messages to encrypt")
    parser.add_argument("--plot", type=Path, default="noise.png", help="the picture to write")
    options = parser.parse_args()
    if options.count < 1:
        parser.error("--count must be at least 1")

    ring = Ring(N, Q, "negacyclic", options.device)
    public, secret = keygen(ring)
    messages = [[secrets.randbits(1) for _ in range(N)] for _ in range(options.count)]
    decrypted, noisy = decrypt(ring, secret, encrypt(ring, public, messages))
    right = sum(got == sent for got, sent in zip(decrypted, messages, strict=True))
    print(f"{right} of {options.count} messages decrypt rightly")

    noise = ring.centre(ring.subtract(noisy, ring.scale(messages, ONE))).ravel().tolist()
    print(f"Standard deviation of the noise: {pstdev(noise):.1f}, predicted {DEVIATION:.1f}")
    print(f"Largest noise: {max(map(abs, noise))}, of the {LIMIT} that can change a bit")
    plot(noise, options.plot)
    print(f"Wrote {options.plot}")


if __name__ == "__main__":
    main()
