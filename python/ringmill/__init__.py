"""Lattice cryptography in bulk, on CPU vector units and NVIDIA GPUs."""

from ringmill import _native
from ringmill._arrays import DeviceArray, device_empty, pinned_empty, to_device
from ringmill._cipher import Cipher
from ringmill._errors import (
    DecryptionError,
    DeviceError,
    Error,
    InputError,
    InputTypeError,
    OutOfMemoryError,
)
from ringmill._keys import KeyPair, PublicKey, PublicKeyTable, SecretKey, SecretKeyTable
from ringmill._plaintexts import Plaintexts
from ringmill._registry import Algorithm, Device, algorithms, devices

__version__: str = _native.version()

__all__ = [
    "Algorithm",
    "Cipher",
    "DecryptionError",
    "Device",
    "DeviceArray",
    "DeviceError",
    "Error",
    "InputError",
    "InputTypeError",
    "KeyPair",
    "OutOfMemoryError",
    "Plaintexts",
    "PublicKey",
    "PublicKeyTable",
    "SecretKey",
    "SecretKeyTable",
    "algorithms",
    "device_empty",
    "devices",
    "pinned_empty",
    "to_device",
]

for _name in __all__:  # so that tracebacks and pickles use the public names
    globals()[_name].__module__ = __name__
