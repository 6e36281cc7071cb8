"""What there is to run, and where."""

from dataclasses import dataclass
from typing import Self

from ringmill import _native

SIMD_TARGETS = ("portable", "avx2", "avx512")
MAX_LENGTH, MAX_MODULUS = 2**17, 2**32  # of a ring


@dataclass(frozen=True)
class Algorithm:
    """An algorithm and its standing. Sizes are in bytes, and 0 where they do not apply."""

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
    raw_secret_size: int = 0  # before it is hashed, where that is on offer
    expanded_key_size: int = 0  # of a secret key's FIPS encoding; secret_key_size is its seed's
    single_use: bool = False  # whether a secret key may decapsulate only once
    max_context_size: int = 0


class Device(str):
    """A device's name, such as "cpu" or "cuda:0", that also describes the device."""

    description: str  # the CPU's vector target, or the GPU's model
    memory: int  # of a GPU, in bytes
    threads: int  # of the CPU
    capability: int  # of a GPU: 90 for compute capability 9.0

    @classmethod
    def _at(cls, index: int) -> Self:
        name, *facts = _native.device_at(index)
        device = cls(name)
        vars(device).update(zip(cls.__annotations__, facts, strict=True))
        return device

    @property
    def name(self) -> str:
        return str(self)

    @property
    def is_gpu(self) -> bool:
        return self != "cpu"


def algorithms() -> list[Algorithm]:
    """Every algorithm."""
    return [Algorithm(*fields) for fields in _native.algorithms()]


def devices() -> list[Device]:
    """The CPU, then each usable GPU. This starts the CUDA driver."""
    return [Device._at(index) for index in range(_native.device_count())]
