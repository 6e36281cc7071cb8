"""The rate on all cores over that many times one core's, timed in turns. Beside it is what the
machine allows: the same for as many separate single-threaded calls, side by side.

Usage: python bench/scaling.py NAME...
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from workloads import Call, Places, calls_of, in_turns

import ringmill

ITEMS = 4096  # for each thread
CORES = ringmill.devices()[0].threads
POOL = ThreadPoolExecutor(CORES)


def run(whole: Call, parts: list[Call], place: str, count: int) -> object:
    if place == "apart":
        return list(POOL.map(lambda part: part("one", count), parts))
    return whole(place, count)


def main() -> None:
    places: Places = {"one": {"device": "cpu", "threads": 1}, "all": {"device": "cpu"}}
    for name in sys.argv[1:]:
        apart = [calls_of(name, ITEMS, places) for _ in range(CORES)]
        for operation, call in calls_of(name, ITEMS * CORES, places).items():
            timed = partial(run, call, [calls[operation] for calls in apart])
            times = in_turns(timed, {"one": ITEMS, "all": ITEMS * CORES, "apart": ITEMS}, 1)
            print(
                f"{name} {operation}: {ITEMS * CORES / times['all'] / 1e6:.2f} M/s, "
                f"{times['one'] / times['all']:.0%}; apart {times['one'] / times['apart']:.0%}"
            )


if __name__ == "__main__":
    main()
