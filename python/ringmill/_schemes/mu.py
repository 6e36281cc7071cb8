"""ML-DSA's message representative mu (FIPS 204, Algorithm 7), of a message in pieces."""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING, Self

from ringmill import _native
from ringmill._batch.items import read_buffer

if TYPE_CHECKING:
    from ringmill._batch.types import BufferLike

_PIECE = 16 << 20  # bytes in one native call; Ctrl-C is noticed between calls


class MuHasher:
    """A message being hashed for ML-DSA, from `Signer.mu_hasher`, with the interface of hashlib.

    Sign or verify its digest with `external_mu=True`.
    """

    name, digest_size, block_size = "mu", 64, 136

    def __init__(self, scheme: _native.Scheme, state: bytes) -> None:
        self._scheme, self._state, self._lock = scheme, state, threading.Lock()

    def update(self, data: BufferLike) -> None:
        """Appends `data` to the message. If the call is interrupted, nothing is appended."""
        with self._lock, memoryview(read_buffer("message", data)) as view:
            state = self._state
            for start in range(0, len(view), _PIECE):
                state = self._scheme.mu_update(state, view[start : start + _PIECE])
            self._state = state

    def digest(self) -> bytes:
        """The 64-byte mu of the message so far. More can be appended afterwards."""
        return self._scheme.mu_finish(self._state)

    def hexdigest(self) -> str:
        """The digest in hexadecimal."""
        return self.digest().hex()

    def copy(self) -> Self:
        """An independent hasher of the same message so far."""
        return type(self)(self._scheme, self._state)

    def __copy__(self) -> Self:
        return self.copy()
