"""What calls get on a GPU when they are written in the plainest way, beside their targets.

Usage: python bench/plain_calls.py [SECTION...]
The sections are results, latency, servers, inputs, tables and long. The default is all of them.
"""

import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from workloads import copy_on_threads, pinned, seconds

import ringmill
from ringmill import to_device

COUNT = 1 << 18
KEM, SIGNER = ringmill.Kem("ML-KEM-768", "cuda"), ringmill.Signer("ML-DSA-65", "cuda")
RANDOM = np.random.default_rng(0)
MESSAGES = RANDOM.integers(0, 256, (COUNT, 32), np.uint8)

Call = Callable[..., Any]


def compare(label: str, count: int, call: Call, reference: Call) -> None:
    """Prints the two rates in M/s, and their ratio."""
    ours, theirs = (count / each / 1e6 for each in seconds(call, reference))
    print(f"  {label:44}{ours:8.1f}{theirs:8.1f}{ours / theirs:7.2f}")


def as_list(rows: NDArray[Any]) -> list[bytes]:
    return [row.tobytes() for row in rows]


def results() -> None:
    print("New results, and a reused out= (target 0.85)")
    cipher, hasher = ringmill.Cipher("ees1171ep1", "cuda"), ringmill.Hash("swifftx-256", "cuda")
    ring = ringmill.Ring(1024, 49201153, "negacyclic", "cuda")
    (public, secret), ntru, signing = KEM.keygen(), cipher.keygen(), SIGNER.keygen()
    hpke = ringmill.Hpke(KEM.name, device="cuda")
    polynomials = RANDOM.integers(0, ring.q, (2, COUNT // 8, ring.n), np.uint32)
    cases: list[tuple[str, Call, list[NDArray[Any]]]] = [
        ("ML-KEM-768 encapsulate, a key each", KEM.encapsulate_batch, [KEM.keygen_batch(COUNT)[0]]),
        (
            "ML-KEM-768 decapsulate",
            partial(KEM.decapsulate_batch, secret),
            [KEM.encapsulate_batch(public, COUNT)[1]],
        ),
        ("HPKE seal", partial(hpke.seal_batch, public), [MESSAGES]),
        (
            "HPKE open",
            partial(hpke.open_batch, secret),
            [hpke.seal_batch(public, MESSAGES).data.reshape(COUNT, -1)],
        ),
        ("ML-DSA-65 sign", partial(SIGNER.sign_batch, signing.secret), [MESSAGES[: COUNT // 4]]),
        ("ees1171ep1 encrypt", partial(cipher.encrypt_batch, ntru.public), [MESSAGES]),
        (
            "ees1171ep1 decrypt",
            partial(cipher.decrypt_batch, ntru.secret),
            [cipher.encrypt_batch(ntru.public, MESSAGES)],
        ),
        ("swifftx-256", hasher.digest_batch, [MESSAGES]),
        ("ring product", ring.multiply, list(polynomials)),
        ("ring transform", ring.ntt, [polynomials[0]]),
    ]

    def report(label: str, count: int, call: Call) -> None:
        compare(label, count, call, partial(call, out=call()))

    key = np.frombuffer(public.to_bytes(), np.uint8)
    report("host: ML-KEM-768 encapsulate", COUNT, partial(KEM.encapsulate_batch, public, COUNT))
    report("host: ML-KEM-768 key pairs", COUNT, partial(KEM.keygen_batch, COUNT))
    for label, call, arrays in cases:
        report(f"host: {label}", len(arrays[0]), partial(call, *arrays))
    report(
        "device: ML-KEM-768 encapsulate",
        COUNT,
        partial(KEM.encapsulate_batch, to_device(key), COUNT),
    )
    for label, call, arrays in cases:
        report(f"device: {label}", len(arrays[0]), partial(call, *map(to_device, arrays)))

    ringmill.release_memory()
    KEM.encapsulate_batch(public, COUNT // 8)  # which makes the pipeline's buffers again
    start = time.perf_counter()
    kept = KEM.encapsulate_batch(public, COUNT)
    rate = len(kept.ciphertexts) / (time.perf_counter() - start)
    print(f"  A first call, into fresh pages: {rate / 1e6:.1f}")


def latency() -> None:
    print(
        f"{'Small batches, in µs (target 90 to encapsulate)':48}{'1, host':>10}{'256, device':>14}"
    )
    publics, (signers, secrets) = KEM.keygen_batch(256)[0], SIGNER.keygen_batch(256)
    public, secret = KEM.keygen()
    pair, messages = SIGNER.keygen(), MESSAGES[:256]
    cases: list[tuple[str, Call, list[NDArray[Any]]]] = [
        ("encapsulate, raw keys", KEM.encapsulate_batch, [publics]),
        (
            "decapsulate, a key object",
            partial(KEM.decapsulate_batch, secret),
            [KEM.encapsulate_batch(public, 256)[1]],
        ),
        (
            "verify, raw keys",
            SIGNER.verify_batch,
            [signers, SIGNER.sign_batch(secrets, messages), messages],
        ),
        (
            "verify, a key object",
            partial(SIGNER.verify_batch, pair.public),
            [SIGNER.sign_batch(pair.secret, messages), messages],
        ),
    ]
    for label, call, arrays in cases:
        (one,) = seconds(partial(call, *(rows[:1] for rows in arrays)), turns=300)
        (many,) = seconds(partial(call, *map(to_device, arrays)), turns=300)
        print(f"  {label:46}{one * 1e6:10.0f}{many * 1e6:14.0f}")
    (single,) = seconds(partial(KEM.encapsulate, public), turns=300)
    print(f"  {'the single call, a key object':46}{single * 1e6:10.0f}")


def servers() -> None:
    print("Batches of 1,024 from 8 threads, and from one (target 8 M/s)")
    public, publics, calls = KEM.keygen().public, KEM.keygen_batch(1024)[0], 400

    def work(keys: Any) -> None:
        for _ in range(calls // 8):
            KEM.encapsulate_batch(keys, 1024)

    def serve(pool: ThreadPoolExecutor, keys: Any) -> None:
        list(pool.map(work, [keys] * 8))

    with ThreadPoolExecutor(8) as eight, ThreadPoolExecutor(1) as one:
        for label, keys in ("encapsulate", public), ("encapsulate, a key each", publics):
            compare(label, calls * 1024, partial(serve, eight, keys), partial(serve, one, keys))


def inputs() -> None:
    (public, secret), pair = KEM.keygen(), SIGNER.keygen()
    shareds, ciphertexts = KEM.encapsulate_batch(public, COUNT)
    cases: list[tuple[str, Call, list[NDArray[Any]], Any]] = [
        ("decapsulate", partial(KEM.decapsulate_batch, secret), [ciphertexts], pinned(shareds)),
        (
            "encapsulate, a key each",
            KEM.encapsulate_batch,
            [KEM.keygen_batch(COUNT)[0]],
            (pinned(shareds), pinned(ciphertexts)),
        ),
        (
            "verify",
            partial(SIGNER.verify_batch, pair.public),
            [SIGNER.sign_batch(pair.secret, MESSAGES), MESSAGES],
            None,
        ),
    ]
    print("Lists of bytes, and arrays (target 0.6)")
    for label, call, arrays, _ in cases:
        compare(label, COUNT, partial(call, *map(as_list, arrays)), partial(call, *arrays))
    print("NumPy input, and pinned input, both with pinned results (target 0.75)")
    for label, call, arrays, out in cases:
        compare(
            label,
            COUNT,
            partial(call, *arrays, out=out),
            partial(call, *map(pinned, arrays), out=out),
        )

    threads = ringmill.devices()[0].threads
    with ThreadPoolExecutor(threads) as pool:
        (copy,) = seconds(copy_on_threads(pool, pinned(ciphertexts), ciphertexts))
    print(f"  NumPy's copy on {threads} threads: {ciphertexts.nbytes / copy / 1e9:.0f} GB/s")


def tables() -> None:
    print("Verifying on the device with a table of 65,536 keys, and with raw keys (target 28 M/s)")
    publics, secrets = SIGNER.keygen_batch(1 << 16)
    index = RANDOM.integers(0, len(publics), COUNT, np.uint32)
    messages, table = to_device(MESSAGES), SIGNER.public_keys(publics)
    signatures = SIGNER.sign_batch(secrets[index], messages)
    from_table = partial(
        SIGNER.verify_batch, table, signatures, messages, key_index=to_device(index)
    )
    assert from_table().all()
    compare(
        "ML-DSA-65",
        COUNT,
        from_table,
        partial(SIGNER.verify_batch, to_device(publics[index]), signatures, messages),
    )


def long() -> None:
    print("One message of 8 MiB after 65,535 short ones, in ms (targets 40 and 55 to verify)")
    messages, pair = [*as_list(MESSAGES[:65_535]), bytes(8 << 20)], SIGNER.keygen()
    signatures = SIGNER.sign_batch(pair.secret, messages)
    for signer in SIGNER, ringmill.Signer(SIGNER.name, "cpu"):
        sign, verify = seconds(
            partial(signer.sign_batch, pair.secret, messages),
            partial(signer.verify_batch, pair.public, signatures, messages),
            turns=3,
        )
        print(f"  {signer.device}: sign {sign * 1e3:.0f}, verify {verify * 1e3:.0f}")


if __name__ == "__main__":
    sections = {each.__name__: each for each in (results, latency, servers, inputs, tables, long)}
    if unknown := set(sys.argv[1:]) - set(sections):
        sys.exit(f"unknown sections: {', '.join(sorted(unknown))}\n{__doc__}")
    print(f"{ringmill.devices()[1].description}; rates are in M/s")
    for name in sys.argv[1:] or sections:
        sections[name]()
