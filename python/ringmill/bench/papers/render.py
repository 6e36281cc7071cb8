"""A report as Rich tables and as JSON."""

import math
from collections.abc import Iterator
from dataclasses import is_dataclass
from typing import Any

from rich import box
from rich.table import Table as RichTable
from rich.text import Text

from ringmill.bench.papers.model import Check, Report, Source, Table, Verdict

_WIDTH, _MAX_COLUMNS = 100, 6
_COLOURS = {Verdict.HOLDS: "green", Verdict.FAILS: "red", Verdict.UNTESTED: "yellow"}


def _number(value: float, exact: bool = False) -> str:
    """Formats a figure to three significant digits, but never rounds its integer part."""
    if math.isnan(value):
        return "-"
    if exact or value.is_integer():
        return f"{value:,.12g}"
    return f"{value:,.{max(2 - math.floor(math.log10(abs(value))), 0)}f}"


def _evidence(check: Check) -> str:
    limits = {"at least": check.least, "at most": check.most}
    needs = " and ".join(f"{side} {x:,g}" for side, x in limits.items() if math.isfinite(x))
    found = "not measured" if math.isnan(check.value) else _number(check.value)
    return f"{check.what}: {found} (needs {needs})"


def _rich_table(title: str, note: str = "", **options: Any) -> RichTable:
    return RichTable(
        title=title,
        caption=note and f"{note}\n",
        title_justify="left",
        caption_justify="left",
        box=box.SIMPLE_HEAD,
        min_width=_WIDTH,
        **options,
    )


def _heading(report: Report) -> RichTable:
    grid = RichTable.grid()
    grid.add_row(report.paper, style="bold")
    grid.add_row(f"Measured on {report.machine}. Outputs checked.")
    if report.gpu is None:
        grid.add_row("No GPU was used, so only the CPU rows were run.")
    grid.add_row()
    return grid


def _figures(table: Table) -> Iterator[RichTable]:
    """A table's figures. A wide table is cut into parts of equal width."""
    count = len(table.columns)
    step = math.ceil(count / math.ceil(count / _MAX_COLUMNS))
    for first in range(0, count, step):
        part, title = slice(first, first + step), "" if first else table.title
        rich_table = _rich_table(
            title, table.note if first + step >= count else "", collapse_padding=True
        )
        rich_table.add_column(table.heading, overflow="fold")
        for column in table.columns[part]:
            rich_table.add_column(str(column), justify="right", no_wrap=True)
        rich_table.add_column("unit", no_wrap=True)
        for row in table.rows:
            if all(map(math.isnan, row.values[part])):
                continue
            published = row.source == Source.PUBLISHED
            cells = (_number(value, published) for value in row.values[part])
            rich_table.add_row(
                row.full_label, *cells, row.unit, style="italic" if published else None
            )
        yield rich_table


def _conclusions(report: Report) -> RichTable:
    rich_table = _rich_table("Which conclusions still hold", leading=1)
    rich_table.add_column("the paper's conclusion", max_width=_WIDTH // 2)
    rich_table.add_column("verdict", no_wrap=True)
    rich_table.add_column("this run", max_width=_WIDTH)
    for each in report.conclusions:
        evidence = "\n".join(map(_evidence, each.checks))
        rich_table.add_row(each.claim, Text(each.verdict, _COLOURS[each.verdict]), evidence)
    return rich_table


def tables(report: Report) -> Iterator[RichTable]:
    """The heading, the figures and the conclusions, in the order to print them."""
    yield _heading(report)
    for table in report.tables:
        yield from _figures(table)
    yield _conclusions(report)


def _to_json(value: Any) -> Any:
    """The value in JSON's types. A figure that is absent or infinite becomes null."""
    if is_dataclass(value):
        verdict = {"verdict": value.verdict} if hasattr(value, "verdict") else {}
        return {name: _to_json(each) for name, each in (vars(value) | verdict).items()}
    if isinstance(value, list | tuple):
        return [_to_json(each) for each in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def as_json(report: Report) -> dict[str, Any]:
    """The report as a dict that `json.dumps` takes."""
    return dict(_to_json(report))
