"""Measurements as tables and as a plot."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from rich import box
from rich.table import Table

from ringmill.bench.timing import Measurement, Memory

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def _rate(per_second: float) -> str:
    return f"{per_second / 1e6:.2f} M" if per_second >= 1e6 else f"{per_second / 1e3:.1f} k"


def _duration(microseconds: float) -> str:
    return f"{microseconds / 1e3:.1f} ms" if microseconds >= 1e3 else f"{microseconds:.1f} us"


def _setting(m: Measurement) -> str:
    if m.device == "cpu":
        where = f"{m.threads} thread{'s' * (m.threads > 1)}, "
        where += "plain call" if m.memory == Memory.PLAIN else "no copies"
    else:
        where = "plain call" if m.memory == Memory.PLAIN else f"{m.memory} memory"
        where += ", copies included" if m.copies_included else ", no copies"
    return f"{m.implementation} on {m.device} ({m.hardware}), {where}"


def tables(measurements: Sequence[Measurement]) -> Iterator[Table]:
    """One table for each algorithm and setting, with ratios to each peer that was measured."""
    peers: defaultdict[tuple[str, str], dict[str, float]] = defaultdict(dict)
    for m in measurements:
        if m.implementation != "ringmill":
            peers[m.algorithm, m.operation][m.implementation] = m.per_second
    for (algorithm, setting), group in groupby(measurements, lambda m: (m.algorithm, _setting(m))):
        rows = list(group)
        names, is_ring = list(peers[algorithm, rows[0].operation]), rows[0].operation == "multiply"
        table = Table(
            title=f"{algorithm}: {setting}", title_justify="left", box=box.SIMPLE_HEAD, min_width=79
        )
        table.add_column("operation")
        table.add_column("method" if is_ring else "keys")
        for heading in ["batch", "per second", "median", "99th pct"]:
            table.add_column(heading, justify="right")
        for name in names:
            table.add_column(f"x {name}", justify="right")
        if limited := any(m.limit for m in rows):
            table.add_column("of limit")
        for m in rows:
            cells = [str(m.batch), _rate(m.per_second), _duration(m.median_us), _duration(m.p99_us)]
            cells += [f"{m.per_second / peers[algorithm, m.operation][name]:.1f}" for name in names]
            if limited:
                cells.append(f"{m.share_of_limit:4.0%} {m.limit}" if m.limit else "")
            table.add_row(m.operation, m.method if is_ring else m.keys, *cells)
        yield table


def plot(measurements: Sequence[Measurement]) -> "Figure":
    """A bar for each measurement, on a logarithmic scale. Needs matplotlib."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(12, 1.2 + 0.24 * len(measurements)), layout="constrained")
    axes = figure.subplots()
    settings = list(dict.fromkeys(map(_setting, measurements)))
    for colour, setting in enumerate(settings):
        rows = {i: m.per_second for i, m in enumerate(measurements) if _setting(m) == setting}
        bars = axes.barh(list(rows), list(rows.values()), color=f"C{colour}", label=setting)
        axes.bar_label(bars, [_rate(rate) for rate in rows.values()], padding=3, fontsize=8)
    labels = [
        f"{m.algorithm} {m.operation}{f' by {m.method}' * (m.method != '-')}, batch {m.batch}"
        f"{', a key per item' * (m.keys == 'per item')}{', as seeds' * (m.keys == 'seed')}"
        for m in measurements
    ]
    axes.set_yticks(range(len(labels)), labels, fontsize=8)
    axes.set(xscale="log", xlabel="operations a second")
    axes.invert_yaxis()
    axes.margins(x=0.1, y=0.01)
    figure.legend(loc="outside lower center", fontsize=8)
    return figure
