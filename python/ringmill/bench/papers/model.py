"""What an experiment gives: tables of figures, and the paper's conclusions judged by them.

A figure that is absent is NaN, so whatever is computed from it is absent too.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

ABSENT = math.nan


class Source(StrEnum):
    """Where a row's figures come from."""

    MEASURED = "measured"
    COMPUTED = "computed"  # by a formula, with nothing run
    PUBLISHED = "published"


class Verdict(StrEnum):
    """Whether this run agrees with a paper's conclusion."""

    HOLDS = "holds"
    FAILS = "does not hold"
    UNTESTED = "not tested here"


@dataclass(frozen=True)
class Row:
    """A labelled figure for each column of a table."""

    label: str
    source: Source
    unit: str
    values: tuple[float, ...]

    @property
    def full_label(self) -> str:
        """The label, which also names the source unless the row is measured."""
        prefix = {Source.MEASURED: "", Source.COMPUTED: "computed: ", Source.PUBLISHED: "paper: "}
        return prefix[self.source] + self.label


@dataclass
class Table:
    """Figures of this run, and the paper's beside them."""

    title: str
    heading: str  # of the columns
    columns: Sequence[int] | Sequence[str]
    unit: str  # of the rows that name no other
    note: str = ""
    rows: list[Row] = field(default_factory=list)

    @property
    def name(self) -> str:
        """What the paper calls it, such as "Table 4.2"."""
        return self.title.partition(":")[0]

    def add(
        self, label: str, values: Iterable[float], unit: str = "", source: Source = Source.MEASURED
    ) -> None:
        """Appends a row, unless all of its figures are absent."""
        row = Row(label, source, unit or self.unit, tuple(map(float, values)))
        assert len(row.values) == len(self.columns)
        if not all(map(math.isnan, row.values)):
            self.rows.append(row)

    def add_published(self, label: str, values: Iterable[float], unit: str = "") -> None:
        """Appends a row of the paper's own figures."""
        self.add(label, values, unit, Source.PUBLISHED)

    def row(self, label: str) -> tuple[float, ...]:
        """This run's figures under a label, and never the paper's."""
        ours = (r.values for r in self.rows if r.label == label and r.source != Source.PUBLISHED)
        return next(ours, (ABSENT,) * len(self.columns))

    def at(self, label: str, column: int | str) -> float:
        """This run's figure in a row and a column."""
        return dict(zip(self.columns, self.row(label), strict=True))[column]

    def ratios(self, above: str, below: str) -> list[float]:
        """The figures of the row `above` divided by those of the row `below`."""
        return [a / b for a, b in zip(self.row(above), self.row(below), strict=True)]


@dataclass(frozen=True)
class Check:
    """A figure of this run, and the range in which it agrees with the paper."""

    what: str
    value: float
    least: float = -math.inf
    most: float = math.inf

    @property
    def verdict(self) -> Verdict:
        if math.isnan(self.value):
            return Verdict.UNTESTED
        return Verdict.HOLDS if self.least <= self.value <= self.most else Verdict.FAILS


@dataclass(frozen=True)
class Conclusion:
    """A claim of the paper, and the checks that test it."""

    claim: str
    checks: Sequence[Check]

    @property
    def verdict(self) -> Verdict:
        """One failed check refutes it, and it holds only if all were made."""
        found = {check.verdict for check in self.checks}
        return next(v for v in (Verdict.FAILS, Verdict.UNTESTED, Verdict.HOLDS) if v in found)


@dataclass(frozen=True)
class Report:
    """The results of one paper's experiment."""

    name: str
    paper: str
    machine: str
    gpu: str | None
    tables: Sequence[Table]
    conclusions: Sequence[Conclusion]


Findings = tuple[list[Table], list[Conclusion]]


def lowest(values: Iterable[float]) -> float:
    """The least of the figures that are not absent."""
    return min((value for value in values if not math.isnan(value)), default=ABSENT)


def highest(values: Iterable[float]) -> float:
    """The greatest of the figures that are not absent."""
    return -lowest(-value for value in values)


def geometric_mean(values: Sequence[float]) -> float:
    return math.exp(sum(map(math.log, values)) / len(values))
