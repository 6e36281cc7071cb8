"""The lists of algorithms and devices."""

from typing import NamedTuple, Self

from ringmill import _native

# For each vector target, those that a processor with it runs.
SIMD_TARGETS = {
    "portable": ("portable",),
    "neon": ("portable", "neon"),
    "avx2": ("portable", "avx2"),
    "avx512": ("portable", "avx2", "avx512"),
}
MAX_LENGTH, MAX_MODULUS = 2**17, 2**64  # the largest n and q of a ring


class Algorithm(NamedTuple):
    """Describes an algorithm. Sizes are in bytes, and 0 where they do not apply.

    Attributes:
        name: The name of the parameter set, such as "ML-KEM-768".
        family: The name of the scheme, such as "ML-KEM".
        kind: "kem", "signer", "cipher" or "hash", for the class that runs it.
        status: "standard", "legacy" or "research".
        caution: What to know before using it.
        security_bits: The security that the literature claims.
        public_key_size, secret_key_size: Raw keys. ML-KEM's and ML-DSA's secret key is a seed.
        expanded_key_size: The FIPS encoding of such a secret key.
        ciphertext_size, signature_size, shared_secret_size, digest_size: Results.
        raw_secret_size: A shared secret before it is hashed, where `raw=True` is allowed.
        max_message_size, max_context_size: The longest message of a cipher, and context of a
            signer.
        seed_size, coins_size, salt_size: The arguments `seed`, `coins` and `salt`.
        block_size, state_size: What a hash takes in one step, and keeps between steps.
        single_use: Whether a secret key may decapsulate only once.
    """

    name: str
    family: str
    kind: str
    status: str
    caution: str
    security_bits: int
    public_key_size: int
    secret_key_size: int
    ciphertext_size: int
    max_message_size: int
    seed_size: int
    coins_size: int
    digest_size: int = 0
    block_size: int = 0
    salt_size: int = 0
    state_size: int = 0
    signature_size: int = 0
    shared_secret_size: int = 0
    raw_secret_size: int = 0
    expanded_key_size: int = 0
    single_use: bool = False
    max_context_size: int = 0


class Device(str):
    """A device's name, such as "cpu" or "cuda:0", as a str that also describes the device.

    Attributes:
        description: The CPU's vector instructions, or the GPU's model.
        memory: A GPU's memory, in bytes.
        threads: The CPU's threads.
        capability: A GPU's compute capability, such as 90 for 9.0.
    """

    description: str
    memory: int
    threads: int
    capability: int

    @classmethod
    def _at(cls, index: int) -> Self:
        name, *facts = _native.device_at(index)
        device = cls(name)
        vars(device).update(zip(cls.__annotations__, facts, strict=True))
        return device

    @property
    def name(self) -> str:
        """The name as a plain str."""
        return str(self)

    @property
    def is_gpu(self) -> bool:
        """Whether the device is a GPU."""
        return self != "cpu"


def algorithms() -> list[Algorithm]:
    """Lists every algorithm, with its sizes and its standing."""
    return [Algorithm(*fields) for fields in _native.algorithms()]


def devices() -> list[Device]:
    """Lists the CPU, and then each usable GPU. This starts the CUDA driver."""
    return [Device._at(index) for index in range(_native.device_count())]


def algorithm_named(name: str) -> Algorithm:
    """The algorithm with this name. Raises InputError if there is none."""
    return Algorithm(*open_on_cpu(name).algorithm)


def open_on_cpu(name: str) -> _native.Scheme:
    """The native scheme with this name, on the CPU and with the default options."""
    return _native.Scheme(name, "cpu", "", 0, 0)
