"""The public names that need NumPy."""

import ringmill.textbook as textbook
from ringmill._batch.arrays import (
    DeviceArray,
    device_empty,
    pinned_empty,
    release_memory,
    to_device,
)
from ringmill._batch.plaintexts import Plaintexts
from ringmill._batch.records import OpenedRecords, SealedRecords
from ringmill._batch.to_arrow import to_arrow
from ringmill._batch.verdicts import Verdicts
from ringmill._ring.prepared import Prepared
from ringmill._ring.ring import Ring
from ringmill._ring.rns import ntt_primes
from ringmill._ring.sparse import Sparse
from ringmill._ring.transforms import Inverses
from ringmill._schemes.swifft import Swifft

__all__ = [
    "DeviceArray",
    "Inverses",
    "OpenedRecords",
    "Plaintexts",
    "Prepared",
    "Ring",
    "SealedRecords",
    "Sparse",
    "Swifft",
    "Verdicts",
    "device_empty",
    "ntt_primes",
    "pinned_empty",
    "release_memory",
    "textbook",
    "to_arrow",
    "to_device",
]
