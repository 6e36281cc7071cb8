"""The rates of "cpu", "cuda" and "auto" at each batch size, and their plot, for page.py."""

from collections.abc import Mapping
from pathlib import Path

from workloads import calls_of, in_turns

import ringmill

Curves = dict[str, dict[str, float]]  # rates by "OPERATION on DEVICE", and then by batch size
DEVICES = ["cpu", "cuda", "auto"] if ringmill.devices()[1:] else ["cpu", "auto"]
_STYLES = {"cpu": "C0-", "cuda": "C1-", "auto": "k."}
_COLUMNS = 4


def curves(name: str, largest: int, seconds: float) -> Curves:
    """Times batches of up to 2^largest items, for about `seconds` at each size.

    A device drops out once it takes 10 ms and is three times slower than another.
    """
    found: Curves = {}
    places = {device: {"device": device} for device in DEVICES}
    for operation, call in calls_of(name, 1 << largest, places).items():
        running = DEVICES
        for count in (1 << log for log in range(largest + 1)):
            times = in_turns(call, dict.fromkeys(running, count), seconds)
            for device, each in times.items():
                found.setdefault(f"{operation} on {device}", {})[str(count)] = count / each
            limit = max(0.01, 3 * min(times.values()))
            running = [device for device in running if device == "auto" or times[device] < limit]
    return found


def plot(results: Mapping[str, Curves], path: Path) -> None:
    """Draws a panel for each operation of each name."""
    from matplotlib.figure import Figure

    panels: dict[str, Curves] = {}
    for name, found in results.items():
        for key, rates in found.items():
            operation, device = key.split(" on ")
            panels.setdefault(f"{name} {operation}", {})[device] = rates
    rows = -(-len(panels) // _COLUMNS)
    figure = Figure(figsize=(12, 2.7 * rows), layout="constrained")
    grid = figure.subplots(rows, _COLUMNS, sharex=True, sharey=True, squeeze=False)
    for axes, (title, panel) in zip(grid.flat, panels.items(), strict=False):
        for device, rates in panel.items():
            axes.loglog(list(map(int, rates)), list(rates.values()), _STYLES[device], label=device)
        axes.set_title(title, fontsize=10)
    for axes in grid.flat[len(panels) :]:
        axes.remove()
    grid[0, 0].legend()
    figure.supxlabel("items in a batch", fontsize=10)
    figure.supylabel("operations a second", fontsize=10)
    figure.savefig(path, dpi=90)
