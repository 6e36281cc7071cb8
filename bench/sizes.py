"""Times "cpu", "cuda" and "auto" in turns, on NumPy arrays, at batch sizes from 1 to 2^20.

Usage: python bench/sizes.py [NAME...] [--json FILE] [--plot FILE]
With no NAME, --plot draws what the JSON file already holds.
"""

import argparse
import json
import random
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import ringmill
from ringmill.bench.ring import Case

Calls = dict[str, Callable[[str, int], object]]  # each takes a device and a count
Curves = dict[str, dict[str, list[float]]]  # the seconds of a call, by work, device and log2(count)
DEVICES = ["cpu", "cuda", "auto"] if ringmill.devices()[1:] else ["cpu", "auto"]


def rows(count: int, size: int, dtype: Any = np.uint8) -> Any:
    return np.ones((count, size), dtype)


def ring_calls(case: Case, most: int) -> Calls:
    on = {device: ringmill.Ring(case.n, case.q, case.kind, device) for device in DEVICES}
    a, b = (np.resize(each, (most, case.n)) for each in case.operands(256))
    out, bound = np.ones_like(b), 1 if case.ternary else None
    return {"multiply": lambda d, n: on[d].multiply(a[:n], b[:n], bound=bound, out=out[:n])}


def scheme_calls(sizes: ringmill.Algorithm, most: int) -> Calls:
    on = {device: getattr(ringmill, sizes.kind.title())(sizes.name, device) for device in DEVICES}
    if sizes.kind == "hash":
        blocks, digests = rows(most, 32 if sizes.state_size else 256), rows(most, sizes.digest_size)
        return {"digest": lambda d, n: on[d].digest_batch(blocks[:n], out=digests[:n])}
    public, secret = on["cpu"].keygen()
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


def seconds_of(call: Callable[[str, int], object], device: str, count: int) -> float:
    start = time.perf_counter()
    call(device, count)
    return time.perf_counter() - start


def curves(call: Callable[[str, int], object], largest: int) -> dict[str, list[float]]:
    """A device drops out once it takes 10 ms and is three times slower than another. The first
    two calls of a turn do not count."""
    found: dict[str, list[float]] = {device: [] for device in DEVICES}
    running = DEVICES
    for log in range(largest + 1):
        times: dict[str, list[float]] = {device: [] for device in running}
        start, turns = time.perf_counter(), 0
        while turns < 2 or (turns < 24 and time.perf_counter() - start < 0.15):
            for device in random.sample(running, len(running)):
                times[device] += [seconds_of(call, device, 1 << log) for _ in range(5)][2:]
            turns += 1
        for device in running:
            found[device].append(statistics.median(times[device]))
        limit = max(0.01, 3 * min(found[device][-1] for device in running))
        running = [device for device in running if device == "auto" or found[device][-1] < limit]
    return found


def lag(times: dict[str, list[float]]) -> list[float]:
    """The time of "auto" over the faster device's, at each size."""
    named = [each for device, each in times.items() if device != "auto"]
    return [t / min(each[i] for each in named if each[i:]) for i, t in enumerate(times["auto"])]


def plot(results: Curves, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(11, 2.7 * -(-len(results) // 3)), layout="constrained")
    grid = figure.subplots(-(-len(results) // 3), 3, sharex=True, sharey=True, squeeze=False)
    for axes, (work, times) in zip(grid.flat, results.items(), strict=False):
        for device, each in times.items():
            counts = 2 ** np.arange(len(each))
            axes.loglog(counts, counts / each, "k." if device == "auto" else "-", label=device)
        axes.set_title(work, fontsize=10)
    grid[0, 0].legend()
    figure.supxlabel("items in a batch", fontsize=10)
    figure.supylabel("operations a second", fontsize=10)
    figure.savefig(path, dpi=90)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--largest", type=int, default=20, help="log2 of the last size")
    parser.add_argument("--json", type=Path)
    parser.add_argument("--plot", type=Path)
    options = parser.parse_args()
    if not options.names and not options.json:
        parser.error("give a NAME, or --json")

    results: Curves = {} if options.names else json.loads(options.json.read_text())
    known, most = {each.name: each for each in ringmill.algorithms()}, 1 << options.largest
    for name in options.names:
        cases = Case.named(name)
        calls = ring_calls(cases[0], most) if cases else scheme_calls(known[name], most)
        for operation, call in calls.items():
            times = results[f"{name} {operation}"] = curves(call, options.largest)
            print(f"{name} {operation}: auto over the best:", *(f"{x:.2f}" for x in lag(times)))
    if options.names and options.json:
        options.json.write_text(json.dumps(results))
    if options.plot:
        plot(results, options.plot)


if __name__ == "__main__":
    main()
