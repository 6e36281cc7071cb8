"""The rate on all cores over that many times one core's, timed in turns.

Usage: python bench/scaling.py NAME...
"""

import sys

from workloads import calls_of, in_turns

import ringmill

ITEMS = 1024  # for each thread


def main() -> None:
    cores = ringmill.devices()[0].threads
    threads = {"one": 1, "all": cores}
    places = {place: {"device": "cpu", "threads": n} for place, n in threads.items()}
    for name in sys.argv[1:]:
        for operation, call in calls_of(name, ITEMS * cores, places).items():
            times = in_turns(call, {place: ITEMS * n for place, n in threads.items()}, 0.6)
            rate, share = ITEMS * cores / times["all"] / 1e6, times["one"] / times["all"]
            print(f"{name} {operation}: {rate:.2f} M/s on {cores} cores, {share:.0%}")


if __name__ == "__main__":
    main()
