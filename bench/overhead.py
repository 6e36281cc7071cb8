"""What a single call costs from Python beyond the same call from C. Needs a C compiler.

Usage: python bench/overhead.py
"""

import ctypes
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

import ringmill

CALLS, TURNS, MESSAGE = 20, 300, bytes(32)


def compile_loops() -> ctypes.CDLL:
    here, package = Path(__file__).parent, Path(ringmill._native.__file__).parent
    with tempfile.TemporaryDirectory() as folder:
        command = ["cc", "-O2", "-shared", "-fPIC", f"-I{here.parent}/include", f"-L{package}"]
        command += [f"{here}/overhead.c", "-lringmill", f"-Wl,-rpath,{package}"]
        subprocess.run([*command, "-o", f"{folder}/loops.so"], check=True)
        return ctypes.CDLL(f"{folder}/loops.so")


def compare(loops: ctypes.CDLL, name: str, calls: dict[str, Callable[[], object]]) -> None:
    """The two take turns, and the medians count."""
    for operation, call in calls.items():
        from_c, extra = [], []
        for _ in range(TURNS):
            start = time.perf_counter()
            if loops.repeat(operation.encode(), CALLS) != 0:
                raise SystemExit(f"{name} {operation} failed")
            middle = time.perf_counter()
            for _ in range(CALLS):
                call()
            extra.append(time.perf_counter() - middle - (middle - start))
            from_c.append(middle - start)
        base, more = (1e6 * statistics.median(each) / CALLS for each in (from_c, extra))
        print(f"{name + ' ' + operation:28} {base:6.1f} us from C, {more:4.1f} more from Python")


def calls_of(name: str, kind: str) -> dict[str, Callable[[], object]]:
    scheme = getattr(ringmill, kind)(name)
    if kind == "Hash":
        return {"digest": lambda: scheme.digest(MESSAGE)}
    seed = bytes(scheme.algorithm.seed_size)
    public, secret = scheme.keygen(seed=seed)
    calls: dict[str, Callable[[], object]] = {"keygen": lambda: scheme.keygen(seed=seed)}
    if kind == "Kem":
        sent = scheme.encapsulate(public).ciphertext
        calls["encapsulate"] = lambda: scheme.encapsulate(public)
        calls["decapsulate"] = lambda: scheme.decapsulate(secret, sent)
    elif kind == "Hpke":
        sent = scheme.seal(public, MESSAGE)
        calls["seal"] = lambda: scheme.seal(public, MESSAGE)
        calls["open"] = lambda: scheme.open(secret, sent)
    elif kind == "Cipher":
        sent = scheme.encrypt(public, MESSAGE)
        calls["encrypt"] = lambda: scheme.encrypt(public, MESSAGE)
        calls["decrypt"] = lambda: scheme.decrypt(secret, sent)
    else:
        sent = scheme.sign(secret, MESSAGE)
        calls["sign"] = lambda: scheme.sign(secret, MESSAGE, deterministic=True)
        calls["verify"] = lambda: scheme.verify(public, sent, MESSAGE)
    return calls


def main() -> None:
    loops = compile_loops()
    kinds = {"ML-KEM-768": "Kem", "ML-DSA-65": "Signer", "ees1171ep1": "Cipher"}
    for name, kind in (kinds | {"X-Wing": "Hpke", "swifftx-256": "Hash"}).items():
        loops.open_scheme(name.encode())
        compare(loops, name, calls_of(name, kind))
    ring, a = ringmill.Ring(256, 8380417, "negacyclic"), np.zeros(256, np.uint32)
    loops.open_ring(ctypes.c_uint64(ring.q))
    compare(loops, "n = 256", {"multiply": lambda: ring.multiply(a, a)})


if __name__ == "__main__":
    main()
