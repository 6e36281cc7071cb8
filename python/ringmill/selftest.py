"""Known answers for every algorithm, on every back end that this machine has."""

import hashlib
import json
from dataclasses import dataclass
from functools import cache
from importlib import resources

import numpy as np

from ringmill._batch.arrays import Array
from ringmill._registry import SIMD_TARGETS, Algorithm, devices
from ringmill._ring.ring import Ring
from ringmill._schemes.cipher import Cipher
from ringmill._schemes.hash import Hash
from ringmill._schemes.hpke import AEADS, KDFS, Hpke
from ringmill._schemes.kem import Kem
from ringmill._schemes.signer import Signer
from ringmill._schemes.swifft import Swifft

HPKE_SUITES = list(zip(KDFS, AEADS, strict=True))  # each KDF and each AEAD once


@dataclass(frozen=True)
class Backend:
    """A GPU, or the CPU with one vector target."""

    device: str
    simd: str | None = None

    def __str__(self) -> str:
        return f"{self.device}-{self.simd}" if self.simd else self.device


def backends() -> list[Backend]:
    """The CPU with each vector target that it supports, and then each GPU."""
    cpu, *gpus = devices()
    targets = SIMD_TARGETS[cpu.description]
    return [Backend("cpu", target) for target in targets] + [Backend(gpu.name) for gpu in gpus]


def fixed_inputs(algorithm: Algorithm, label: str, sizes: list[int]) -> list[bytes]:
    """Pseudorandom strings of the given sizes, fixed by the algorithm and the label."""
    return [
        hashlib.shake_128(f"{algorithm.name} {label} {i}".encode()).digest(size)
        for i, size in enumerate(sizes)
    ]


def hash_inputs(algorithm: Algorithm) -> list[bytes]:
    """A hash's test messages: enough to fill the widest vector's lanes, and a few more."""
    sizes = [0, 1, 163, 164, 174, 175, 176, 700, *range(20, 240, 20)]
    return fixed_inputs(
        algorithm,
        "message",
        [size if algorithm.state_size else algorithm.block_size for size in sizes],
    )


@dataclass(frozen=True)
class Case:
    """The fixed inputs of a known-answer test, with one of each for every item."""

    seeds: list[bytes]
    messages: list[bytes]
    coins: list[bytes]

    @staticmethod
    def of(algorithm: Algorithm) -> "Case":
        """The inputs for an algorithm."""
        lengths = [0, 1, 32, algorithm.max_message_size] if algorithm.kind == "cipher" else [0, 200]
        return Case(
            fixed_inputs(algorithm, "seed", [algorithm.seed_size] * len(lengths)),
            fixed_inputs(algorithm, "message", lengths),
            fixed_inputs(algorithm, "coins", [algorithm.coins_size] * len(lengths)),
        )


@cache
def known_answers() -> dict[str, str]:
    """By algorithm, the SHA-256 of the outputs that its check lists."""
    answers: dict[str, str] = json.loads(
        (resources.files("ringmill") / "known_answers.json").read_text()
    )
    return answers


def check(algorithm: Algorithm, backend: Backend) -> str | None:
    """Runs an algorithm's known-answer test on a back end. Returns what went wrong, or None."""
    checks = {
        "cipher": _check_cipher,
        "kem": _check_kem,
        "signer": _check_signer,
        "hash": _check_hash,
    }
    return checks[algorithm.kind](algorithm, backend)


def digest_of(*outputs: bytes) -> str:
    """The form in which `known_answers` has these outputs."""
    return hashlib.sha256(b"".join(outputs)).hexdigest()


def _is_known(algorithm: Algorithm, *outputs: Array) -> bool:
    digest = digest_of(*(np.asarray(part).tobytes() for part in outputs))
    return digest == known_answers()[algorithm.name]


def _check_hash(algorithm: Algorithm, backend: Backend) -> str | None:
    hasher = Hash(algorithm.name, backend.device, simd=backend.simd)
    if not _is_known(algorithm, hasher.digest_batch(hash_inputs(algorithm))):
        return "digests differ from the known answer"
    return None


def _check_signer(algorithm: Algorithm, backend: Backend) -> str | None:
    signer, case = Signer(algorithm.name, backend.device, simd=backend.simd), Case.of(algorithm)
    publics, secrets = signer.keygen_batch(seeds=case.seeds)
    signatures = np.asarray(signer.sign_batch(secrets, case.messages, coins=case.coins))
    if not _is_known(algorithm, publics, secrets, signatures):
        return "keys or signatures differ from the known answer"
    signatures[0, 40] ^= 1
    verdicts = np.asarray(signer.verify_batch(publics, signatures, case.messages))
    if verdicts.tolist() != [False, True]:
        return "an altered signature was accepted, or a good one was not"
    return None


def _check_kem(algorithm: Algorithm, backend: Backend) -> str | None:
    kem, case = Kem(algorithm.name, backend.device, simd=backend.simd), Case.of(algorithm)
    publics, secrets = kem.keygen_batch(seeds=case.seeds)
    shareds, ciphertexts = map(np.asarray, kem.encapsulate_batch(publics, coins=case.coins))
    if not np.array_equal(kem.decapsulate_batch(secrets, ciphertexts, allow_reuse=True), shareds):
        return "the two sides do not agree"
    others = kem.decapsulate_batch(secrets, ciphertexts[::-1], allow_reuse=True)
    if not _is_known(algorithm, publics, secrets, shareds, ciphertexts, others):
        return "keys, ciphertexts or secrets differ from the known answer"
    return _check_hpke(algorithm, backend) if f"{algorithm.name} HPKE" in known_answers() else None


def _check_hpke(kem: Algorithm, backend: Backend) -> str | None:
    case, every = Case.of(kem), list[bytes]()
    aad = [record[:9] for record in case.messages]
    for kdf, aead in HPKE_SUITES:
        hpke = Hpke(kem.name, kdf, aead, backend.device, simd=backend.simd)
        publics, secrets = hpke.keygen_batch(seeds=case.seeds)
        sealed = hpke.seal_batch(publics, case.messages, info=b"info", aad=aad, coins=case.coins)
        every += sealed
        sealed.data[hpke.overhead - 1] ^= 1
        if hpke.open_batch(secrets, sealed, info=b"info", aad=aad) != [None, case.messages[1]]:
            return "HPKE opened an altered message, or did not open a good one"
    if digest_of(*every) != known_answers()[f"{kem.name} HPKE"]:
        return "HPKE's messages differ from the known answer"
    return None


def _check_cipher(algorithm: Algorithm, backend: Backend) -> str | None:
    cipher, case = Cipher(algorithm.name, backend.device, simd=backend.simd), Case.of(algorithm)
    publics, secrets = cipher.keygen_batch(seeds=case.seeds)
    ciphertexts = np.asarray(cipher.encrypt_batch(publics, case.messages, coins=case.coins))
    if not _is_known(algorithm, publics, secrets, ciphertexts):
        return "keys or ciphertexts differ from the known answer"
    if cipher.decrypt_batch(secrets, ciphertexts) != case.messages:
        return "a ciphertext did not decrypt to its message"
    ciphertexts[:, 0] ^= 1
    if any(message is not None for message in cipher.decrypt_batch(secrets, ciphertexts)):
        return "an altered ciphertext was accepted"
    return None


def check_swifft(backend: Backend) -> str | None:
    """Checks Swifft against its definition. Returns what went wrong, or None."""
    swifft = Swifft(None, backend.device, simd=backend.simd)
    blocks, signs = np.random.default_rng(0).integers(0, 256, (2, 19, 256), np.uint8)
    x, negated = (np.unpackbits(a, 1, bitorder="little").astype(int) for a in (blocks, signs))
    powers = [
        [pow(42, (2 * j + 1) * int(f"{t:06b}"[::-1], 2), 257) for j in range(64)] for t in range(64)
    ]
    expected = ((x - 2 * x * negated).reshape(-1, 32, 64) @ powers * swifft.key).sum(1) % 257
    outputs = np.asarray(swifft.compute_batch(blocks, signs=signs))
    total = expected.sum(0) % 257
    if not np.array_equal(outputs, expected) or not np.array_equal(swifft.sum(outputs), total):
        return "outputs differ from the definition"
    return None


def check_rings(backend: Backend) -> str | None:
    """Checks Ring's methods, NTT and inverse against convolution.

    Returns what went wrong, or None.
    """
    for n, q, kind in (256, 12289, "negacyclic"), (139, 2048, "cyclic"), (107, 643, "cyclic"):
        ring = Ring(n, q, kind, backend.device, simd=backend.simd)
        random = np.random.default_rng(n)
        a, b = random.integers(-1, 2, (3, n)), random.integers(0, q, (3, n))
        whole = np.array([np.append(np.convolve(x, y), 0) for x, y in zip(a, b, strict=True)])
        expected = (whole[:, :n] + (1 if kind == "cyclic" else -1) * whole[:, n:]) % q
        results = {
            method: ring.multiply(a, b, method)
            for method in ring.methods
            if method != "auto" and (backend.simd or method != "fft")  # cuFFT may be absent
        }
        if ring.root:
            results["the transform"] = ring.intt(ring.pointwise(ring.ntt(a), ring.ntt(b)))
        unit = 3 * np.eye(1, n, 5, int) + (2 * b if q % 2 == 0 else 0)
        results["the inverse"] = ring.multiply(
            ring.multiply(expected, unit, "ntt"), ring.inverse(unit), "ntt"
        )
        for name, result in results.items():
            if not np.array_equal(np.asarray(result), expected):
                return f"{name} is wrong in {ring}"
    return None
