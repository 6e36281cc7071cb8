"""Exact arithmetic in Z_q[x]/(x^n - 1) and Z_q[x]/(x^n + 1)."""

from ringmill._ring.arithmetic import Arithmetic
from ringmill._ring.products import Products
from ringmill._ring.rns import ResidueNumberSystem
from ringmill._ring.sampling import Sampling
from ringmill._ring.transforms import Transforms


class Ring(Arithmetic, Products, Transforms, Sampling, ResidueNumberSystem):
    """Polynomials modulo q and x^n - 1 or x^n + 1: `Ring(256, 8380417, "negacyclic")`.

    A polynomial is n integers of any width and sign, constant term first. An array of shape (...,
    n) is a batch, and batches broadcast as in NumPy. Results lie in [0, q), and are on a GPU if an
    operand is.

    With a list of primes for q, the ring is a residue number system (RNS). A polynomial then has
    the shape (primes, n), with a row of residues for each prime.

    Args:
        n: The number of coefficients, from 1 to 2^17.
        q: The modulus, from 2 to 2^64, or up to 128 different primes such as `ntt_primes` gives.
            For those, n must be a power of two.
        kind: "cyclic" for x^n - 1, or "negacyclic" for x^n + 1.
        device: "cpu", "cuda", "cuda:N" or "auto". "auto" chooses for each call, by the batch's size
            and where its data lies. A named device never falls back to another.
        threads: The CPU threads to use. The default is one for each core that the process may use.
        simd: Caps the CPU's vector instructions at "portable", "neon", "avx2" or "avx512".
        chunk: Caps the items that are worked on at a time.

    Raises:
        InputError: A parameter or an option is not valid.
        DeviceError: The named device is not available.
    """
