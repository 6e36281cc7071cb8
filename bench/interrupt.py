"""How long Ctrl-C waits during a long batch. Usage: python bench/interrupt.py [DEVICE]"""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

import ringmill

TARGET = 1.0  # seconds
Case = tuple[str, Callable[[], object]]


def wait_after_signal(work: Callable[[], object]) -> float:
    """The work repeats, so that the signal always finds it running."""
    sent: list[float] = []

    def send() -> None:
        sent.append(time.perf_counter())
        os.kill(os.getpid(), signal.SIGINT)

    threading.Timer(0.4, send).start()
    try:
        while True:
            work()
    except KeyboardInterrupt:
        return time.perf_counter() - sent[0]


def repeated(row: Any, count: int, device: str) -> Any:
    """On a GPU, data that is already there makes the longest chunks."""
    rows = np.tile(row, (count, 1))
    return rows if device == "cpu" else ringmill.to_device(rows, device)


def scheme_cases(device: str) -> Iterator[Case]:
    count = 1 << (15 if device == "cpu" else 19)
    messages = repeated(np.ones(32, np.uint8), count, device)
    for name in "ees1499ep1", "ML-KEM-1024", "X-Wing", "newhope1024cca", "bcns":
        scheme = (ringmill.Cipher if name.startswith("ees") else ringmill.Kem)(name, device)
        seeds = repeated(np.ones(scheme.algorithm.seed_size, np.uint8), count, device)
        yield f"{name} keygen", partial(scheme.keygen_batch, seeds=seeds)
    for name in "ML-DSA-87", "mls-2015-907", "glp-8192-8383489":
        signer = ringmill.Signer(name, device)
        yield f"{name} sign", partial(signer.sign_batch, signer.keygen().secret, messages)
    signer = ringmill.Signer("ML-DSA-87", device)
    keys = np.tile(signer.keygen_batch(1, expanded=True)[1], (1 << 15, 1))
    yield "ML-DSA-87 key table", partial(signer.secret_keys, keys)
    yield "ML-DSA-87 public keys", signer.secret_keys(keys[:, :32]).public_keys
    hasher = ringmill.Hash("swifftx-512", device)
    yield "swifftx-512, 1 GiB", partial(hasher.digest, bytes(1 << 30))
    yield (
        "swifftx-512 batch",
        partial(hasher.digest_batch, repeated(np.ones(4096, np.uint8), count, device)),
    )


def hpke_cases(device: str) -> Iterator[Case]:
    """The slowest suite, on many short records and on one long one."""
    hpke = ringmill.Hpke("X-Wing", "HKDF-SHA512", "AES-256-GCM", device)
    public, secret = hpke.keygen()
    many = 1 << (15 if device == "cpu" else 19)
    for name, count, size in ("4 KiB records", many, 4096), ("1 GiB", 1, 1 << 30):
        records = repeated(np.ones(size, np.uint8), count, device)
        seal = partial(hpke.seal_batch, public, records)
        yield f"HPKE seal, {name}", seal
        yield f"HPKE open, {name}", partial(hpke.open_batch, secret, seal())


def ring_cases(device: str) -> Iterator[Case]:
    for n in 1 << 13, 1 << 15, 1 << 17:
        ring = ringmill.Ring(n, 2**32 - 5, "negacyclic", device)
        row = np.random.default_rng(n).integers(-1, 2, n, np.int8)
        a = repeated(row, (1 << (25 if device == "cpu" else 28)) // n, device)
        for method in "ntt", "karatsuba", "schoolbook", "montgomery":
            yield f"{method}, n = {n}", partial(ring.multiply, a, a, method)
        yield f"inverse, n = {n}", partial(ring.inverse, a)


def main() -> None:
    device = sys.argv[1] if len(sys.argv) > 1 else "cpu"
    for cases in scheme_cases, hpke_cases, ring_cases:
        for name, work in cases(device):
            wait = wait_after_signal(work)
            print(
                f"{name:32} {wait:6.3f} s{'' if wait < TARGET else '  over the target'}", flush=True
            )


if __name__ == "__main__":
    main()
