"""A report's tables as pictures. Drawing needs matplotlib."""

import math
import textwrap
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from ringmill.bench.papers.model import Report, Row, Source, Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MAX_SERIES = 8  # a panel with more is split by device, and the paper's figures get their own
_MAX_ACROSS = 3  # panels side by side
_WIDTH, _HEIGHT = 6.5, 6.0  # of a panel, in inches


class _Panel(NamedTuple):
    """Rows of one table and unit. `part` names their device or source, if they share one."""

    table: Table
    rows: list[Row]
    part: str = ""

    def name_of(self, row: Row) -> str:
        """The row's label, less what the panel's title says."""
        return row.label.removeprefix(f"{self.part}, ") if self.part else row.full_label


def _has_few_names(table: Table) -> bool:
    """Whether the table is drawn with a line of points for each row, rather than a series."""
    return isinstance(table.columns[0], str) and len(table.columns) <= 4


def _part_of(row: Row) -> str:
    return "in the paper" if row.source == Source.PUBLISHED else row.label.partition(", ")[0]


def _panels(table: Table) -> Iterator[_Panel]:
    for unit in dict.fromkeys(row.unit for row in table.rows):
        rows = [row for row in table.rows if row.unit == unit]
        if len(rows) > _MAX_SERIES and not _has_few_names(table):
            for part in dict.fromkeys(map(_part_of, rows)):
                yield _Panel(table, [row for row in rows if _part_of(row) == part], part)
        elif len(rows) > 1 or rows[0].source != Source.PUBLISHED:
            yield _Panel(table, rows)


def _style(index: int, row: Row) -> dict[str, Any]:
    """The paper's figures are hollow."""
    return {
        "color": f"C{index % 10}",
        "marker": "osD^v<>"[index % 7],
        "fillstyle": "none" if row.source == Source.PUBLISHED else "full",
    }


def _draw_series(axes: "Axes", panel: _Panel, styles: dict[str, int]) -> None:
    """A series for each row. One name keeps its entry in `styles` throughout a picture."""
    table = panel.table
    numbers = [column for column in table.columns if isinstance(column, int)]
    positions = numbers or list(range(len(table.columns)))
    for row in panel.rows:
        name = panel.name_of(row)
        line = ":" if not numbers else "--" if row.source == Source.PUBLISHED else "-"
        style = _style(styles.setdefault(name, len(styles)), row)
        axes.plot(positions, row.values, label=name, linestyle=line, **style)
    if numbers:
        axes.set_xscale("log", base=2)
    axes.set_xticks(positions, map(str, table.columns), rotation=45, ha="right")
    axes.set_xticks([], minor=True)
    axes.set(xlabel=table.heading, ylabel=panel.rows[0].unit, yscale="log")


def _draw_rows(axes: "Axes", panel: _Panel) -> None:
    """A line of points for each row, as in the table."""
    for y, row in enumerate(panel.rows):
        for i, (column, value) in enumerate(zip(panel.table.columns, row.values, strict=True)):
            axes.plot(value, -y, label=None if y else column, linestyle="none", **_style(i, row))
    axes.set_yticks(range(0, -len(panel.rows), -1), map(panel.name_of, panel.rows), fontsize=8)
    values = [value for row in panel.rows for value in row.values if value > 0]
    is_wide = max(values, default=0) > 30 * min(values, default=0)
    axes.set(xlabel=panel.rows[0].unit, xscale="log" if is_wide else "linear")


def plot(report: Report, tables: Sequence[Table]) -> "Figure":
    """One picture of some of the report's tables. The parts of a table share their scale."""
    from matplotlib.figure import Figure

    panels = [panel for table in tables for panel in _panels(table)]
    across = min(len(panels), _MAX_ACROSS)
    down = math.ceil(len(panels) / across)
    height = max(_HEIGHT, 0.16 * max(len(panel.rows) for panel in panels) + 2)
    figure = Figure(figsize=(_WIDTH * max(across, 1.5), height * down + 1), layout="constrained")
    scales: dict[tuple[str, str], Axes] = {}
    styles: dict[str, int] = {}
    for i, panel in enumerate(panels):
        scale = panel.table.title, panel.rows[0].unit
        axes = figure.add_subplot(
            down, across, i + 1, sharex=scales.get(scale), sharey=scales.get(scale)
        )
        scales.setdefault(scale, axes)
        if _has_few_names(panel.table):
            _draw_rows(axes, panel)
        else:
            _draw_series(axes, panel, styles if panel.part else {})
        title = textwrap.fill(panel.table.title, 50) + (panel.part and f"\n({panel.part})")
        axes.set_title(title, loc="left", fontsize=11)
        # The gap is in font sizes, and leaves room for the slanted names of the columns.
        gap = 3.5 + 0.4 * max(len(str(column)) for column in panel.table.columns)
        axes.legend(
            loc="upper center",
            bbox_to_anchor=(0.5, 0),
            borderaxespad=gap,
            ncols=2,
            frameon=False,
        )
        axes.grid(alpha=0.3)
    figure.suptitle(f"{textwrap.fill(report.paper, 90)}\nMeasured on {report.machine}")
    return figure
