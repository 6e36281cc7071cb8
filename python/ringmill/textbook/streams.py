"""Salsa20, and draws from its words."""

import numpy as np
from numpy.typing import NDArray

_QUARTERS = [(0, 4, 8, 12), (5, 9, 13, 1), (10, 14, 2, 6), (15, 3, 7, 11)]
_COLUMNS = np.array(_QUARTERS).T
_ROWS = _COLUMNS % 4 * 4 + _COLUMNS // 4


def salsa20(key: bytes, nonce: int, count: int) -> NDArray[np.uint32]:
    """The first `count` words of the key stream."""
    constant = b"expand 32-byte k"
    parts = (
        constant[:4],
        key[:16],
        constant[4:8],
        nonce.to_bytes(16, "little"),
        constant[8:12],
        key[16:32],
        constant[12:],
    )
    start = np.repeat(np.frombuffer(b"".join(parts), "<u4")[:, np.newaxis], -(-count // 16), axis=1)
    start[8] = np.arange(start.shape[1])
    x = start.copy()
    for lines in [_COLUMNS, _ROWS] * 10:
        for step, turn in enumerate([7, 9, 13, 18]):
            total = x[lines[step]] + x[lines[step - 1]]
            x[lines[(step + 1) % 4]] ^= total << turn | total >> (32 - turn)
    words: NDArray[np.uint32] = (x + start).T.reshape(-1)[:count]
    return words


def draws(words: NDArray[np.uint32], size: int) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    """Numbers below `size`, and which of them may be used without bias."""
    scaled = words.astype(np.int64) * size
    return scaled >> 32, scaled % 2**32 >= 2**32 % size
