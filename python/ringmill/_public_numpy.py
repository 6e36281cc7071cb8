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
from ringmill._ring.ring import Inverses, Ring
from ringmill._schemes.swifft import Swifft

__all__ = [
    "DeviceArray",
    "Inverses",
    "OpenedRecords",
    "Plaintexts",
    "Ring",
    "SealedRecords",
    "Swifft",
    "Verdicts",
    "device_empty",
    "pinned_empty",
    "release_memory",
    "textbook",
    "to_arrow",
    "to_device",
]
