"""The least work that each family's operations take, by their specifications.

Only hashing and the transforms or matrix products count. Sampling, rounding, packing and pointwise
products are taken to be free, so no implementation of these methods reaches the limits.
"""

import re
from dataclasses import dataclass
from math import ceil, log2

from ringmill import Algorithm
from ringmill.bench import probes
from ringmill.bench.limits import Counts, Work
from ringmill.bench.probes import Primitive
from ringmill.bench.timing import MESSAGE_SIZE

_Arithmetic = tuple[Counts, list[Counts]]  # hashes, and the ways to multiply


@dataclass(frozen=True)
class Call:
    """An operation of an algorithm with keys. `keys` is as in Measurement."""

    sizes: Algorithm
    operation: str
    keys: str
    attempts: float = 1  # for a signature, on average

    @property
    def expands(self) -> bool:
        return self.keys != "one"

    @property
    def number(self) -> int:
        """The degree or size in the algorithm's name."""
        numbers = re.findall(r"\d+", self.sizes.name)
        return int(numbers[1 if self.sizes.family == "NTRU-MLS" else 0])


def _shake256(size: int) -> int:
    """The permutations that absorb so many bytes. SHA3-256 takes the same."""
    return size // 136 + 1


def _butterflies(n: int) -> float:
    return n / 2 * log2(n)


def _convolutions(n: int, digits: float, primes: float) -> list[Counts]:
    """Products by a fixed operand: in bytes on tensor cores, or by 256-point transforms."""
    transforms = 2 * primes * ceil(n / 128)
    return [
        {Primitive.TENSOR: digits * n * n},
        {Primitive.SHORT_BUTTERFLY: transforms * _butterflies(256)},
    ]


def _ml_kem(call: Call) -> _Arithmetic:
    k = call.number // 256
    noise = 2 if k == 2 else 1
    matrix, key_hash = 3 * k * k, _shake256(call.sizes.public_key_size)
    if call.operation == "keygen":
        hashes, transforms = 1 + matrix + 2 * k * noise + key_hash * (call.keys != "seed"), 2 * k
    else:
        hashes, transforms = 2 + k * noise + k + call.expands * (matrix + key_hash), 2 * k + 1
    if call.operation == "decapsulate":
        hashes += _shake256(32 + call.sizes.ciphertext_size)
        transforms += k + 1
        if call.keys == "seed":
            hashes, transforms = hashes + 1 + 2 * k * noise, transforms + 2 * k
    return {Primitive.KECCAK: hashes}, [{Primitive.SHORT_BUTTERFLY: transforms * 7 * 128}]


def _newhope(call: Call) -> _Arithmetic:
    sizes, poly, cca = call.sizes, call.number // 64, not call.sizes.single_use
    key_hash, binding = _shake256(sizes.public_key_size), _shake256(sizes.ciphertext_size)
    if call.operation == "keygen":
        hashes, transforms = 1 + 3 * poly + cca * key_hash, 2
    elif call.operation == "encapsulate":
        hashes, transforms = 2 + (3 + call.expands) * poly, 3
        hashes += cca * (1 + binding + call.expands * key_hash)
    else:
        hashes, transforms = 1 + cca * (1 + (3 + call.expands) * poly + binding), 1 + 3 * cca
    butterflies = transforms * _butterflies(call.number)
    return {Primitive.KECCAK: hashes}, [{Primitive.SHORT_BUTTERFLY: butterflies}]


def _bcns(call: Call) -> _Arithmetic:
    """Its modulus takes two primes."""
    noises, transforms = {"keygen": (2, 2), "encapsulate": (3, 4)}.get(call.operation, (0, 3))
    hashes = 1 + noises * 16 * _shake256(8 + 64 * 24)
    butterflies = 2 * transforms * _butterflies(1024)
    return {Primitive.KECCAK: hashes}, [{Primitive.LONG_BUTTERFLY: butterflies}]


def _ml_dsa(call: Call) -> _Arithmetic:
    rows, columns = divmod(call.number, 10)
    matrix = call.expands * 5 * rows * columns
    key = matrix + call.expands * _shake256(call.sizes.public_key_size)
    challenge = _shake256(64 + rows * (192 if rows == 4 else 128)) + 1
    hashes: float
    transforms: float
    if call.operation == "keygen":
        hashes, transforms = 1 + key + (2 if rows == 6 else 1.5) * (rows + columns), rows + columns
    elif call.operation == "verify":
        hashes, transforms = 1 + key + challenge, columns + 1 + rows * (1 + call.expands)
    else:
        hashes = 2 + matrix + call.attempts * (5 * columns + challenge)
        transforms = call.attempts * (columns + rows + 2) + 2 * rows * (1 + call.expands)
    return {Primitive.KECCAK: hashes}, [{Primitive.LONG_BUTTERFLY: transforms * _butterflies(256)}]


def _ntru_encrypt(call: Call) -> _Arithmetic:
    n, (primitive, for_keys, for_message) = call.number, probes.ntru_hashing(call.sizes.name)
    if call.operation == "keygen":  # an inverse modulo 2, and four steps that lift it
        return {primitive: for_keys}, _convolutions(n, log2(n) + 2 * 8, 2 * 8)
    products = 2 if call.operation == "decrypt" else 1
    return {primitive: for_message}, _convolutions(n, 2 * products, 2 * products)


def _ntru_mls(call: Call) -> _Arithmetic:
    n = call.number
    digits = ceil((8 * call.sizes.signature_size // n + 1) / 8)
    by_h = digits * (digits + 1) / 2
    if call.operation == "keygen":  # inverses modulo 2 and 3, and the lifting of one
        return {}, _convolutions(n, 2 * log2(n) + 8, 2 * log2(n) + 8)
    challenge = {Primitive.SHA512: 1 + 2 * n / 192}
    if call.operation == "verify":
        return challenge, _convolutions(n, by_h, 3)
    masks = {Primitive.SALSA20: call.attempts * n / 16}
    return challenge | masks, _convolutions(n, call.attempts * (by_h + 3), call.attempts * 6)


def _glp(call: Call) -> _Arithmetic:
    n, signs = call.number, call.operation == "sign"
    hashes = {
        Primitive.SHA512: 1 if call.operation == "keygen" else call.attempts * (n / 128 + 1),
        Primitive.SALSA20: signs * call.attempts * 2 * n / 16,
    }
    transforms = 4 * call.attempts if signs else 2
    return hashes, [{Primitive.LONG_BUTTERFLY: transforms * _butterflies(n)}]


_FAMILIES = {
    "ML-KEM": _ml_kem,
    "NewHope": _newhope,
    "BCNS": _bcns,
    "ML-DSA": _ml_dsa,
    "NTRUEncrypt": _ntru_encrypt,
    "NTRU-MLS": _ntru_mls,
    "GLP": _glp,
}


def _traffic(call: Call) -> tuple[int, int]:
    """The bytes of an item's arguments and of its results."""
    s = call.sizes
    public = s.public_key_size
    secret = s.secret_key_size if call.keys == "seed" else s.expanded_key_size or s.secret_key_size
    key, given, made = {
        "keygen": (0, 0, public + secret),
        "encrypt": (public, MESSAGE_SIZE, s.ciphertext_size),
        "decrypt": (secret, s.ciphertext_size, s.max_message_size + 5),
        "encapsulate": (public, 0, s.ciphertext_size + s.shared_secret_size),
        "decapsulate": (secret, s.ciphertext_size, s.shared_secret_size),
        "sign": (secret, MESSAGE_SIZE, s.signature_size),
        "verify": (public, MESSAGE_SIZE + s.signature_size, 1),
    }[call.operation]
    return call.expands * key + given, made


def of_scheme(sizes: Algorithm, operation: str, keys: str, attempts: float = 1) -> Work:
    call = Call(sizes, operation, keys, attempts)
    return Work(*_FAMILIES[sizes.family](call), *_traffic(call))


def of_swifft(size: int, digest_size: int, blocks: int, finals: int) -> Work:
    """For so many SWIFFTs of 32 words, and second rounds of 25."""
    words = 32 * blocks + 25 * finals
    ways: list[Counts] = [
        {Primitive.TENSOR: words * 64 * 64},
        {Primitive.SHORT_BUTTERFLY: words * _butterflies(64) / 2},  # tables do three layers
    ]
    return Work({}, ways, size, digest_size)


def of_product(n: int, q: int, ternary: bool, word_size: int) -> Work:
    """Of two new operands in a ring."""
    digits = ceil(log2(q) / 8)
    pairs = digits * (digits + 1) / 2 if q.bit_count() == 1 else digits * digits
    is_short = q % 2 == 1 and q < 1 << 14
    butterfly = Primitive.SHORT_BUTTERFLY if is_short else Primitive.LONG_BUTTERFLY
    ways: list[Counts] = [
        {Primitive.TENSOR: (digits if ternary else pairs) * n * n},
        {butterfly: 3 * _butterflies(n) + n},
    ]
    return Work({}, ways, 2 * n * word_size, n * word_size)
