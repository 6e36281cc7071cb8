"""What the default threads cost and gain on the CPU, beside threads=1.

A trickle is small batches with pauses between them, and should take no more CPU time than with one
thread. Batches that come back to back, or with short gaps, should finish sooner.

Usage: python bench/trickle.py
"""

import time
from collections.abc import Callable
from functools import partial

import numpy as np

import ringmill

Call = Callable[[], object]
ROUNDS, ROUND_SECONDS = 3, 0.06


def encapsulation(threads: int | None, count: int) -> Call:
    kem = ringmill.Kem("ML-KEM-768", "cpu", threads=threads)
    return partial(kem.encapsulate_batch, kem.keygen().public, count=count)


def signing(threads: int | None, count: int) -> Call:
    signer = ringmill.Signer("ML-DSA-65", "cpu", threads=threads)
    return partial(signer.sign_batch, signer.keygen().secret, np.zeros((count, 32), np.uint8))


def cpu_time_in_trickle(call: Call, pause: float) -> float:
    """The process's CPU time for each call, with a sleep after each."""
    calls, start, end = 0, time.process_time(), time.perf_counter() + ROUND_SECONDS
    while calls < 10 or time.perf_counter() < end:
        call()
        time.sleep(pause)
        calls += 1
    return (time.process_time() - start) / calls


def latency_when_busy(call: Call, gap: float) -> float:
    """The median time of a call, when the caller works for `gap` seconds after each."""
    times, end = [], time.perf_counter() + ROUND_SECONDS
    while (start := time.perf_counter()) < end:
        call()
        times.append(time.perf_counter() - start)
        while time.perf_counter() < start + times[-1] + gap:
            pass
    return float(np.median(times))


def compare(
    measure: Callable[[Call, float], float],
    make: Callable[[int | None, int], Call],
    count: int,
    wait: float,
) -> None:
    calls = make(1, count), make(None, count)
    one, default = np.min([[measure(c, wait) for c in calls] for _ in range(ROUNDS)], axis=0) * 1e6
    print(
        f"{make.__name__:>14} {count:6} {wait * 1e6:8.0f} {one:10.0f} {default:8.0f}"
        f" {default / one:6.2f}"
    )


def main() -> None:
    columns = "items  wait, µs  threads=1  default  ratio"
    print(f"CPU time, µs    {columns}")
    for count, pause in [(16, 1e-3), (64, 1e-3), (256, 1e-3), (256, 1e-2), (1024, 1e-2)]:
        compare(cpu_time_in_trickle, encapsulation, count, pause)
    for count, pause in [(16, 1e-3), (64, 1e-3), (256, 1e-2)]:
        compare(cpu_time_in_trickle, signing, count, pause)
    print(f"Latency, µs     {columns}")
    for count, gap in [(64, 0), (256, 0), (1024, 0), (1024, 3e-4)]:
        compare(latency_when_busy, encapsulation, count, gap)


if __name__ == "__main__":
    main()
