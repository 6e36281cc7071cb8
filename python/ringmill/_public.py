"""The public names that do not need NumPy."""

import ringmill.age as age
from ringmill._errors import (
    DecryptionError,
    DeviceError,
    Error,
    InputError,
    InputTypeError,
    InvalidSignature,
    NotInvertibleError,
    OutOfMemoryError,
    PasswordError,
    RandomnessError,
)
from ringmill._key_files import load_key, load_keys
from ringmill._keys import KeyPair, KeyPairs, PublicKey, PublicKeyTable, SecretKey, SecretKeyTable
from ringmill._paths import get_include, get_library_dir
from ringmill._registry import Algorithm, Device, algorithms, devices
from ringmill._schemes.cipher import Cipher
from ringmill._schemes.hash import Hash, HashStream
from ringmill._schemes.hpke import Hpke
from ringmill._schemes.kem import Encapsulation, Encapsulations, Kem
from ringmill._schemes.mu import MuHasher
from ringmill._schemes.signer import Signer

__all__ = [
    "Algorithm",
    "Cipher",
    "DecryptionError",
    "Device",
    "DeviceError",
    "Encapsulation",
    "Encapsulations",
    "Error",
    "Hash",
    "HashStream",
    "Hpke",
    "InputError",
    "InputTypeError",
    "InvalidSignature",
    "Kem",
    "KeyPair",
    "KeyPairs",
    "MuHasher",
    "NotInvertibleError",
    "OutOfMemoryError",
    "PasswordError",
    "PublicKey",
    "PublicKeyTable",
    "RandomnessError",
    "SecretKey",
    "SecretKeyTable",
    "Signer",
    "age",
    "algorithms",
    "devices",
    "get_include",
    "get_library_dir",
    "load_key",
    "load_keys",
]
