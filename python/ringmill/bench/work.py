"""The least work that each family's operations take, by their specifications.

Only hashing and the transforms or matrix products count. Sampling, rounding, packing and pointwise
products are taken to be free, so no implementation of these methods reaches the limits.

X25519 and HPKE's AEADs are also taken to be free, because no probe measures their primitives. They
may take most of the time, so the limits of X-Wing and of HPKE are far looser than the others.
"""

import re
from dataclasses import dataclass, replace
from math import ceil, log2

from ringmill import Algorithm
from ringmill._registry import algorithm_named
from ringmill.bench import probes
from ringmill.bench.limits import Counts, Work
from ringmill.bench.probes import Primitive
from ringmill.bench.timing import MESSAGE_SIZE

_Arithmetic = tuple[Counts, list[Counts]]  # hashes, and the ways to multiply


@dataclass(frozen=True)
class Operation:
    """An operation of an algorithm with keys. `keys` is as in Measurement."""

    sizes: Algorithm
    operation: str
    keys: str
    attempts: float = 1  # for a signature, on average

    @property
    def expands_key(self) -> bool:
        """Whether each item has a raw key, which must be expanded first."""
        return self.keys != "one"

    @property
    def number(self) -> int:
        """The number in the algorithm's name, such as 768 in ML-KEM-768."""
        numbers = re.findall(r"\d+", self.sizes.name)
        return int(numbers[1 if self.sizes.family == "NTRU-MLS" else 0])


def _shake256(size: int) -> int:
    """The Keccak permutations that absorb `size` bytes in SHAKE256, or in SHA3-256."""
    return size // 136 + 1


def _butterflies(n: int) -> float:
    return n / 2 * log2(n)


def _convolutions(n: int, digits: float, primes: float) -> list[Counts]:
    """Two ways to multiply by a fixed operand: in bytes on tensor cores, or by 256-point NTTs."""
    transforms = 2 * primes * ceil(n / 128)
    return [
        {Primitive.TENSOR: digits * n * n},
        {Primitive.SHORT_BUTTERFLY: transforms * _butterflies(256)},
    ]


def _ml_kem(op: Operation) -> _Arithmetic:
    k = op.number // 256
    noise_blocks = 2 if k == 2 else 1
    matrix, key_hash = 3 * k * k, _shake256(op.sizes.public_key_size)
    if op.operation == "keygen":
        hashes, transforms = (
            1 + matrix + 2 * k * noise_blocks + key_hash * (op.keys != "seed"),
            2 * k,
        )
    else:
        hashes, transforms = (
            2 + k * noise_blocks + k + op.expands_key * (matrix + key_hash),
            2 * k + 1,
        )
    if op.operation == "decapsulate":
        hashes += _shake256(32 + op.sizes.ciphertext_size)
        transforms += k + 1
        if op.keys == "seed":
            hashes, transforms = hashes + 1 + 2 * k * noise_blocks, transforms + 2 * k
    return {Primitive.KECCAK: hashes}, [{Primitive.SHORT_BUTTERFLY: transforms * 7 * 128}]


def _x_wing(op: Operation) -> _Arithmetic:
    """ML-KEM-768, and a permutation each to expand a secret key's seed and for the combiner."""
    expands_seed = op.expands_key and op.operation != "encapsulate"
    keys = "seed" if expands_seed else op.keys
    hashes, ways = _ml_kem(replace(op, sizes=algorithm_named("ML-KEM-768"), keys=keys))
    combines = op.operation != "keygen"
    return {Primitive.KECCAK: hashes[Primitive.KECCAK] + expands_seed + combines}, ways


def _newhope(op: Operation) -> _Arithmetic:
    sizes, poly, cca = op.sizes, op.number // 64, not op.sizes.single_use
    key_hash, binding = _shake256(sizes.public_key_size), _shake256(sizes.ciphertext_size)
    if op.operation == "keygen":
        hashes, transforms = 1 + 3 * poly + cca * key_hash, 2
    elif op.operation == "encapsulate":
        hashes, transforms = 2 + (3 + op.expands_key) * poly, 3
        hashes += cca * (1 + binding + op.expands_key * key_hash)
    else:
        hashes, transforms = 1 + cca * (1 + (3 + op.expands_key) * poly + binding), 1 + 3 * cca
    butterflies = transforms * _butterflies(op.number)
    return {Primitive.KECCAK: hashes}, [{Primitive.SHORT_BUTTERFLY: butterflies}]


def _bcns(op: Operation) -> _Arithmetic:
    """BCNS's modulus has no NTT, so each transform is done modulo two primes."""
    noises, transforms = {"keygen": (2, 2), "encapsulate": (3, 4)}.get(op.operation, (0, 3))
    hashes = 1 + noises * 16 * _shake256(8 + 64 * 24)
    butterflies = 2 * transforms * _butterflies(1024)
    return {Primitive.KECCAK: hashes}, [{Primitive.LONG_BUTTERFLY: butterflies}]


def _ml_dsa(op: Operation) -> _Arithmetic:
    rows, columns = divmod(op.number, 10)
    matrix = op.expands_key * 5 * rows * columns
    key = matrix + op.expands_key * _shake256(op.sizes.public_key_size)
    challenge = _shake256(64 + rows * (192 if rows == 4 else 128)) + 1
    hashes: float
    transforms: float
    if op.operation == "keygen":
        hashes, transforms = 1 + key + (2 if rows == 6 else 1.5) * (rows + columns), rows + columns
    elif op.operation == "verify":
        hashes, transforms = 1 + key + challenge, columns + 1 + rows * (1 + op.expands_key)
    else:
        hashes = 2 + matrix + op.attempts * (5 * columns + challenge)
        transforms = op.attempts * (columns + rows + 2) + 2 * rows * (1 + op.expands_key)
    return {Primitive.KECCAK: hashes}, [{Primitive.LONG_BUTTERFLY: transforms * _butterflies(256)}]


def _ntru_encrypt(op: Operation) -> _Arithmetic:
    n, (primitive, for_keys, for_message) = op.number, probes.ntru_hashing(op.sizes.name)
    if op.operation == "keygen":  # an inverse modulo 2, and four steps that lift it
        return {primitive: for_keys}, _convolutions(n, log2(n) + 2 * 8, 2 * 8)
    products = 2 if op.operation == "decrypt" else 1
    return {primitive: for_message}, _convolutions(n, 2 * products, 2 * products)


def _ntru_mls(op: Operation) -> _Arithmetic:
    n = op.number
    digits = ceil((8 * op.sizes.signature_size // n + 1) / 8)
    products_by_h = digits * (digits + 1) / 2
    if op.operation == "keygen":  # inverses modulo 2 and 3, and the lifting of one
        return {}, _convolutions(n, 2 * log2(n) + 8, 2 * log2(n) + 8)
    challenge = {Primitive.SHA512: 1 + 2 * n / 192}
    if op.operation == "verify":
        return challenge, _convolutions(n, products_by_h, 3)
    masks = {Primitive.SALSA20: op.attempts * n / 16}
    return challenge | masks, _convolutions(n, op.attempts * (products_by_h + 3), op.attempts * 6)


def _glp(op: Operation) -> _Arithmetic:
    n, signs = op.number, op.operation == "sign"
    hashes = {
        Primitive.SHA512: 1 if op.operation == "keygen" else op.attempts * (n / 128 + 1),
        Primitive.SALSA20: signs * op.attempts * 2 * n / 16,
    }
    transforms = 4 * op.attempts if signs else 2
    return hashes, [{Primitive.LONG_BUTTERFLY: transforms * _butterflies(n)}]


_FAMILIES = {
    "ML-KEM": _ml_kem,
    "X-Wing": _x_wing,
    "NewHope": _newhope,
    "BCNS": _bcns,
    "ML-DSA": _ml_dsa,
    "NTRUEncrypt": _ntru_encrypt,
    "NTRU-MLS": _ntru_mls,
    "GLP": _glp,
}


def _traffic(op: Operation) -> tuple[int, int]:
    """The bytes of an item's arguments and of its results."""
    s = op.sizes
    public = s.public_key_size
    secret = s.secret_key_size if op.keys == "seed" else s.expanded_key_size or s.secret_key_size
    key, given, made = {
        "keygen": (0, 0, public + secret),
        "encrypt": (public, MESSAGE_SIZE, s.ciphertext_size),
        "decrypt": (secret, s.ciphertext_size, s.max_message_size + 5),
        "encapsulate": (public, 0, s.ciphertext_size + s.shared_secret_size),
        "decapsulate": (secret, s.ciphertext_size, s.shared_secret_size),
        "sign": (secret, MESSAGE_SIZE, s.signature_size),
        "verify": (public, MESSAGE_SIZE + s.signature_size, 1),
    }[op.operation]
    return op.expands_key * key + given, made


def of_scheme(sizes: Algorithm, operation: str, keys: str, attempts: float = 1) -> Work:
    """The work of one item of an operation with keys."""
    op = Operation(sizes, operation, keys, attempts)
    return Work(*_FAMILIES[sizes.family](op), *_traffic(op))


def of_hpke(kem: Algorithm, operation: str, keys: str, record_size: int) -> Work:
    """The work of one record, with HKDF-SHA256 and an `info` that all records share."""
    is_sealing = operation == "seal"
    inner = of_scheme(kem, "encapsulate" if is_sealing else "decapsulate", keys)
    # Each of two HMAC keys takes two compressions. The messages then take two for the secret, and
    # three each for the AEAD's key and nonce.
    hashes = {**inner.hashes, Primitive.SHA256: 2 * 2 + 2 + 2 * 3}
    ciphertext = record_size + 16  # with its tag; `inner` has counted enc and a raw key
    if is_sealing:
        traffic = inner.bytes_in + record_size, kem.ciphertext_size + ciphertext
    else:
        traffic = inner.bytes_in + ciphertext, record_size + 1
    return Work(hashes, inner.products, *traffic)


def of_swifft(size: int, digest_size: int, blocks: int, finals: int) -> Work:
    """The work of `blocks` SWIFFTs of 32 words, and `finals` second rounds of 25 words."""
    words = 32 * blocks + 25 * finals
    ways: list[Counts] = [
        {Primitive.TENSOR: words * 64 * 64},
        {Primitive.SHORT_BUTTERFLY: words * _butterflies(64) / 2},  # tables do three layers
    ]
    return Work({}, ways, size, digest_size)


def of_product(n: int, q: int, ternary: bool, word_size: int) -> Work:
    """The work of one product in a ring, when neither operand has been transformed before.

    No probe measures butterflies of over 32 bits. They count as 32-bit ones, so a wide ring's
    limit is looser.
    """
    digits = ceil((q - 1).bit_length() / 8)
    pairs = digits * (digits + 1) / 2 if q.bit_count() == 1 else digits * digits
    is_short = q % 2 == 1 and q < 1 << 14
    butterfly = Primitive.SHORT_BUTTERFLY if is_short else Primitive.LONG_BUTTERFLY
    ways: list[Counts] = [
        {Primitive.TENSOR: (digits if ternary else pairs) * n * n},
        {butterfly: 3 * _butterflies(n) + n},
    ]
    return Work({}, ways, 2 * n * word_size, n * word_size)
