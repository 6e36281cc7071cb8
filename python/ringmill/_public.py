"""The public names."""

import ringmill.age as age
import ringmill.textbook as textbook
from ringmill._batch.arrays import (
    DeviceArray,
    device_empty,
    pinned_empty,
    release_memory,
    to_device,
)
from ringmill._batch.plaintexts import Plaintexts
from ringmill._batch.to_arrow import to_arrow
from ringmill._batch.verdicts import Verdicts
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
from ringmill._registry import Algorithm, Device, algorithms, devices
from ringmill._ring.ring import Inverses, Ring
from ringmill._schemes.cipher import Cipher
from ringmill._schemes.hash import Hash, HashStream
from ringmill._schemes.kem import Encapsulation, Encapsulations, Kem
from ringmill._schemes.mu import MuHasher
from ringmill._schemes.signer import Signer
from ringmill._schemes.swifft import Swifft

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
    "KeyPairs",
    "MuHasher",
    "NotInvertibleError",
    "OutOfMemoryError",
    "PasswordError",
    "Plaintexts",
    "PublicKey",
    "PublicKeyTable",
    "RandomnessError",
    "Ring",
    "SecretKey",
    "SecretKeyTable",
    "Signer",
    "Swifft",
    "Verdicts",
    "age",
    "algorithms",
    "device_empty",
    "devices",
    "load_key",
    "load_keys",
    "pinned_empty",
    "release_memory",
    "textbook",
    "to_arrow",
    "to_device",
]

# So that tracebacks and pickles use the public names.
for _name in set(__all__) - {"age", "textbook"}:
    globals()[_name].__module__ = "ringmill"
