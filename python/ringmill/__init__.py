"""Lattice cryptography in bulk, on CPU vector units and NVIDIA GPUs."""

from ringmill import _native, textbook
from ringmill._arrays import DeviceArray, device_empty, pinned_empty, to_device
from ringmill._cipher import Cipher
from ringmill._errors import (
    DecryptionError,
    DeviceError,
    Error,
    InputError,
    InputTypeError,
    InvalidSignature,
    NotInvertibleError,
    OutOfMemoryError,
)
from ringmill._hash import Hash, HashStream
from ringmill._kem import Encapsulation, Encapsulations, Kem
from ringmill._keys import KeyPair, PublicKey, PublicKeyTable, SecretKey, SecretKeyTable
from ringmill._mu import MuHasher
from ringmill._plaintexts import Plaintexts
from ringmill._registry import Algorithm, Device, algorithms, devices
from ringmill._ring import Inverses, Ring
from ringmill._signer import Signer, Verdicts
from ringmill._swifft import Swifft

__version__: str = _native.version()

__all__ = [
    "Algorithm",
    "Cipher",
    "DecryptionError",
    "Device",
    "DeviceArray",
    "DeviceError",
    "Encapsulation",
    "Encapsulations",
    "Error",
    "Hash",
    "HashStream",
    "InputError",
    "InputTypeError",
    "InvalidSignature",
    "Inverses",
    "Kem",
    "KeyPair",
    "MuHasher",
    "NotInvertibleError",
    "OutOfMemoryError",
    "Plaintexts",
    "PublicKey",
    "PublicKeyTable",
    "Ring",
    "SecretKey",
    "SecretKeyTable",
    "Signer",
    "Swifft",
    "Verdicts",
    "algorithms",
    "device_empty",
    "devices",
    "pinned_empty",
    "textbook",
    "to_device",
]

for _name in set(__all__) - {"textbook"}:  # so that tracebacks and pickles use the public names
    globals()[_name].__module__ = __name__
