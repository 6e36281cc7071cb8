"""Batches of each kind of work, and their times in several places, for the scripts beside this."""

import random
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import NDArray

import ringmill
from ringmill.bench.ring import Case

Call = Callable[[str, int], object]  # takes a place's name, and a count
Places = dict[str, dict[str, Any]]  # the options of a scheme or a ring


def rows(count: int, size: int, dtype: Any = np.uint8) -> Any:
    return np.ones((count, size), dtype)


def pinned(rows: NDArray[Any]) -> NDArray[Any]:
    copy = ringmill.pinned_empty(rows.shape, rows.dtype)
    copy[...] = rows
    return copy


def copy_on_threads(
    pool: ThreadPoolExecutor, to: NDArray[Any], source: NDArray[Any]
) -> Callable[[], object]:
    """A call that copies `source` with NumPy, in one part for each of the CPU's threads."""
    parts = [np.array_split(each, ringmill.devices()[0].threads) for each in (to, source)]
    return lambda: list(pool.map(np.copyto, *parts))


def ring_calls(case: Case, most: int, places: Places) -> dict[str, Call]:
    on = {place: ringmill.Ring(case.n, case.q, case.kind, **how) for place, how in places.items()}
    a, b = (np.resize(each, (most, case.n)) for each in case.operands(256))
    out, bound = np.ones_like(b), 1 if case.ternary else None
    return {"multiply": lambda d, n: on[d].multiply(a[:n], b[:n], bound=bound, out=out[:n])}


def scheme_calls(sizes: ringmill.Algorithm, most: int, places: Places) -> dict[str, Call]:
    kind = getattr(ringmill, sizes.kind.title())
    on = {place: kind(sizes.name, **how) for place, how in places.items()}
    if sizes.kind == "hash":
        blocks, digests = rows(most, 32 if sizes.state_size else 256), rows(most, sizes.digest_size)
        return {"digest": lambda d, n: on[d].digest_batch(blocks[:n], out=digests[:n])}
    public, secret = kind(sizes.name, "cpu").keygen()
    texts = np.random.default_rng().integers(0, 256, (most, 32), np.uint8)
    sent, ok = rows(most, sizes.ciphertext_size or sizes.signature_size), np.ones(most, np.bool_)
    if sizes.kind == "kem":
        return {
            "encapsulate": lambda d, n: on[d].encapsulate_batch(
                public, n, out=(texts[:n], sent[:n])
            ),
            "decapsulate": lambda d, n: on[d].decapsulate_batch(
                secret, sent[:n], out=texts[:n], allow_reuse=True
            ),
        }
    if sizes.kind == "signer":
        return {
            "sign": lambda d, n: on[d].sign_batch(secret, texts[:n], out=sent[:n]),
            "verify": lambda d, n: on[d].verify_batch(public, sent[:n], texts[:n], out=ok[:n]),
        }
    data, lengths = rows(most, sizes.max_message_size), np.ones(most, np.uint32)
    return {
        "encrypt": lambda d, n: on[d].encrypt_batch(public, texts[:n], out=sent[:n]),
        "decrypt": lambda d, n: on[d].decrypt_batch(
            secret, sent[:n], out=ringmill.Plaintexts(data[:n], lengths[:n], ok[:n])
        ),
    }


def hpke_calls(most: int, places: Places) -> dict[str, Call]:
    """The default suite, on records of 256 bytes."""
    on = {place: ringmill.Hpke(**how) for place, how in places.items()}
    on_cpu = ringmill.Hpke(device="cpu")
    (public, secret), records = on_cpu.keygen(), rows(most, 256)
    sealed = rows(most, 256 + on_cpu.overhead)
    return {
        "seal": lambda d, n: on[d].seal_batch(public, records[:n], out=sealed[:n].reshape(-1)),
        "open": lambda d, n: on[d].open_batch(secret, sealed[:n], out=records[:n].reshape(-1)),
    }


def calls_of(name: str, most: int, places: Places) -> dict[str, Call]:
    """By operation, on NumPy arrays and under one key. An operation reads what the one before it
    wrote."""
    if name == "hpke":
        return hpke_calls(most, places)
    if cases := Case.named(name):
        return ring_calls(cases[0], most, places)
    sizes = {each.name: each for each in ringmill.algorithms()}[name]
    return scheme_calls(sizes, most, places)


def seconds(*calls: Callable[[], object], turns: int = 15) -> list[float]:
    """The median time of each call, with the freeing of its result. The calls take turns."""
    times: list[list[float]] = [[] for _ in calls]
    for _ in range(turns):
        for call, own in zip(calls, times, strict=True):
            call()
            start = time.perf_counter()
            call()
            own.append(time.perf_counter() - start)
    return [statistics.median(own) for own in times]


def in_turns(call: Call, counts: dict[str, int], seconds: float) -> dict[str, float]:
    """The median seconds of a call in each place. The first two calls of a turn do not count."""
    times: dict[str, list[float]] = {place: [] for place in counts}
    end, turns = time.perf_counter() + seconds, 0
    while turns < 2 or (turns < 24 and time.perf_counter() < end):
        turns += 1
        for place in random.sample(list(counts), len(counts)):
            for number in range(5):
                start = time.perf_counter()
                call(place, counts[place])
                if number >= 2:
                    times[place].append(time.perf_counter() - start)
    return {place: statistics.median(each) for place, each in times.items()}
