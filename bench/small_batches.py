"""What a batch of one costs beyond the single call, and a list of key objects beyond a table.

Both are on one core. Usage: python bench/small_batches.py
"""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import ringmill

Call = Callable[[], object]
TURNS, MESSAGE = 300, bytes(32)


def extra_us(single: Call, batch: Call) -> float:
    """The two take turns, and the difference of their lower quartiles counts."""
    times = np.empty((TURNS, 2))
    for turn in range(TURNS):
        for k, call in enumerate((single, batch)):
            call()
            start = time.perf_counter()
            call()
            times[turn, k] = time.perf_counter() - start
    low = np.quantile(times, 0.25, axis=0)
    return float(1e6 * (low[1] - low[0]))


def row(data: bytes) -> Any:
    return np.frombuffer(data, np.uint8).reshape(1, -1)


def compare_forms(label: str, scheme: Any, name: str, key: Any, *items: bytes, **more: Any) -> None:
    """Times the operation `name` with each form of key and of items."""
    single, batch = getattr(scheme, name), getattr(scheme, f"{name}_batch")
    raw, lists, arrays = key.to_bytes(), [[item] for item in items], [row(item) for item in items]
    more_for_batch = more if items else {"count": 1}
    forms = [(key, key, lists), (key, key, arrays), (key, [key], lists)]
    forms += [(raw, raw, lists), (raw, [raw], lists), (raw, row(raw), arrays)]
    extras = [
        extra_us(
            partial(single, one, *items, **more), partial(batch, keys, *rest, **more_for_batch)
        )
        for one, keys, rest in forms
    ]
    print(f"{label + ' ' + name:28}" + "".join(f"{extra:8.1f}" for extra in extras))


def batches_of_one() -> None:
    print("us more for a batch of one; the key is an object or raw, the rest lists or arrays")
    print(f"{'':28}  object  arrays  [obj.]     raw   [raw]  arrays")
    for name in "ML-KEM-768", "newhope512cpa":
        kem = ringmill.Kem(name, "cpu", threads=1)
        public, secret = kem.keygen()
        compare_forms(name, kem, "encapsulate", public)
        sent = kem.encapsulate(public).ciphertext
        compare_forms(name, kem, "decapsulate", secret, sent, allow_reuse=True)
    for name in "ML-DSA-65", "glp-512-8383489":
        signer = ringmill.Signer(name, "cpu", threads=1)
        public, secret = signer.keygen()
        compare_forms(name, signer, "sign", secret, MESSAGE, deterministic=True)
        compare_forms(name, signer, "verify", public, signer.sign(secret, MESSAGE), MESSAGE)
    cipher = ringmill.Cipher("ees401ep1", "cpu", threads=1)
    public, secret = cipher.keygen()
    compare_forms(cipher.name, cipher, "encrypt", public, MESSAGE)
    compare_forms(cipher.name, cipher, "decrypt", secret, cipher.encrypt(public, MESSAGE))
    hpke = ringmill.Hpke("ML-KEM-768", device="cpu", threads=1)
    public, secret = hpke.keygen()
    compare_forms("HPKE", hpke, "seal", public, MESSAGE)
    compare_forms("HPKE", hpke, "open", secret, hpke.seal(public, MESSAGE))

    hasher, kem = ringmill.Hash("swifftx-256", "cpu"), ringmill.Kem("ML-KEM-768", "cpu")
    ring, a = ringmill.Ring(256, 8380417, "negacyclic", "cpu"), np.ones(256, np.uint32)
    rows, out, product = (
        a.reshape(1, -1),
        np.empty((1, 256), np.uint32),
        partial(ring.multiply, a, a),
    )
    cases: list[tuple[str, Call, Call]] = [
        ("ML-KEM-768 keygen", kem.keygen, partial(kem.keygen_batch, 1)),
        ("swifftx-256", partial(hasher.digest, MESSAGE), partial(hasher.digest_batch, [MESSAGE])),
        ("Ring multiply", product, partial(ring.multiply, rows, rows)),
        ("Ring multiply, broadcast", product, partial(ring.multiply, rows, a)),
        ("Ring multiply, out=", product, partial(ring.multiply, rows, rows, out=out)),
    ]
    for label, single, batch in cases:
        print(f"{label:28}{extra_us(single, batch):8.1f}")


def seconds(call: Callable[..., object], *arguments: object, **options: object) -> float:
    start = time.thread_time()
    call(*arguments, **options)
    return time.thread_time() - start


def compare_keys(scheme: Any, name: str, raw: Any, index: Any, *rest: Any, secret: bool) -> None:
    """Each turn starts with new objects and a new table. Making those is not timed."""
    call, kind = getattr(scheme, f"{name}_batch"), "secret" if secret else "public"
    calls = 1 if scheme.algorithm.single_use else 3
    times = []
    for _ in range(7):
        objects = [getattr(scheme, f"{kind}_key")(key) for key in raw]
        listed, table = [objects[i] for i in index], getattr(scheme, f"{kind}_keys")(raw)
        times.append(
            [
                (seconds(call, listed, *rest), seconds(call, table, *rest, key_index=index))
                for _ in range(calls)
            ]
        )
    best = 1e6 * np.min(times, axis=0) / len(index)
    cells = "".join(f"{a:8.2f}{b:7.2f}{a / b:6.2f}" for a, b in best[:: max(calls - 1, 1)])
    print(f"{scheme.name + ' ' + name:26}{len(raw):5}{cells}")


def lists_of_keys(count: int = 2048) -> None:
    print("\nus an item with a list of key objects, with a table, and their ratio")
    print(f"{'':26} keys{'first call':>21}{'later calls':>21}")
    kem, signer = (
        ringmill.Kem("ML-KEM-768", "cpu", threads=1),
        ringmill.Signer("ML-DSA-65", "cpu", threads=1),
    )
    for keys in 8, count:
        index = np.arange(count) % keys
        publics, secrets = kem.keygen_batch(keys)
        compare_keys(kem, "encapsulate", publics, index, secret=False)
        sent = kem.encapsulate_batch(publics[index]).ciphertexts
        compare_keys(kem, "decapsulate", secrets, index, sent, secret=True)
        publics, secrets = signer.keygen_batch(keys)
        messages = [MESSAGE] * count
        signatures = signer.sign_batch(secrets[index], messages)
        compare_keys(signer, "verify", publics, index, signatures, messages, secret=False)


def single_use_keys(count: int = 2048) -> None:
    """Such a table serves one call, so making it and wiping it belong to that call."""
    kem = ringmill.Kem("newhope512cpa", "cpu", threads=1)
    publics, secrets = kem.keygen_batch(count)
    sent, index = kem.encapsulate_batch(publics).ciphertexts, np.arange(count)
    compare_keys(kem, "decapsulate", secrets, index, sent, secret=True)
    whole = min(
        seconds(lambda: kem.decapsulate_batch(kem.secret_keys(secrets), sent, key_index=index))
        for _ in range(7)
    )
    print(f"{'  making and wiping the table too':39}{1e6 * whole / count:7.2f}")


if __name__ == "__main__":
    batches_of_one()
    lists_of_keys()
    single_use_keys()
