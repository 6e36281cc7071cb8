"""Turns the figures of page_figures.py into the generated parts of the manual, for page.py."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypedDict

from page_figures import COMPRESS, HPKE, PRODUCT, TABLES, TARGETS, Row
from rings import LENGTHS


class Measured(TypedDict):
    """A table's rows by label, and the machine that they were measured on."""

    machine: str
    rows: dict[str, Row]


Results = dict[str, Measured]
Lines = Iterator[list[str]]  # a table's header, and then its rows

UNMEASURED, ABSENT = "?", "\N{EN DASH}"
_ROLES = "keygen", "forward", "reverse"
_COLUMNS = {
    "Key pairs": "keygen one",
    "Forward": "forward one",
    "Reverse": "reverse one",
    "Forward, key per item": "forward per item",
    "Reverse, key per item": "reverse per item",
}
_SEEDS = ["keygen seed", "", "", "", "reverse seed"]


def number(value: float | None) -> str:
    """Two significant digits, but every digit of the whole part."""
    if not value:
        return ABSENT
    rounded = float(f"{value:.2g}")
    if rounded >= 10:
        return f"{value:,.0f}"
    return f"{rounded:.{1 - int(f'{rounded:e}'.split('e')[1])}f}"


def _millions(rate: float | None) -> str:
    return number(rate and rate / 1e6)


def _microseconds(rate: float | None) -> str:
    return number(rate and 1e6 / rate)


def _row(results: Results, table: str, label: str) -> Row:
    return results[table]["rows"].get(label, {}) if table in results else {}


def _figure(results: Results, table: str, label: str, place: str, name: str) -> float | None:
    return _row(results, table, label).get(place, {}).get(name)


def _by_operation(results: Results, table: str, cell: Callable[[Row, str], str]) -> Lines:
    yield ["", *_COLUMNS]
    for label in TABLES[table].labels:
        row, lines = _row(results, table, label), {label: list(_COLUMNS.values())}
        if label == "ML-KEM-768":
            lines[f"{label}, secret keys as seeds"] = _SEEDS
        known = {name for figures in row.values() for name in figures}
        for title, names in lines.items():
            yield [title, *(cell(row, n) if n in known else UNMEASURED * (not row) for n in names)]


def plain(results: Results) -> Lines:
    def cell(row: Row, name: str) -> str:
        return " / ".join(_millions(row.get(place, {}).get(name)) for place in ("gpu", "cpu"))

    return _by_operation(results, "plain", cell)


def device(results: Results) -> Lines:
    def cell(row: Row, name: str) -> str:
        return f"{_millions(row['gpu'][name])} ({row['share'][name]:.0%})"

    return _by_operation(results, "device", cell)


def wide(results: Results) -> Lines:
    columns = [(operation, n) for operation in ("transform", "product") for n in LENGTHS]
    yield ["Prime", *(f"{operation.title()}, n = {n:,}" for operation, n in columns)]
    for label in TABLES["wide"].labels:
        row = _row(results, "wide", label)
        yield [label, *(_millions(row[o][str(n)]) if row else UNMEASURED for o, n in columns)]


def _fastest_peer(row: Row) -> tuple[str, dict[str, float]]:
    """The peer's name without its build, and its rates."""
    peers = [place for place in row if place.startswith("peer ")]
    if not peers:
        return ABSENT, {}
    best = max(peers, key=lambda peer: row[peer]["forward single"])
    return best.removeprefix("peer ").split(",")[0], row[best]


def _times(rates: dict[str, float], how: str) -> str:
    names = [f"{role} {how}" for role in _ROLES]
    return " / ".join(_microseconds(rates[name]) for name in names if name in rates)


def core(results: Results) -> Lines:
    yield ["", "Target", "Single call", "Batch", "Key per item", "Peer", "Peer's time", "Ratio"]
    for label in TABLES["core"].labels:
        row = _row(results, "core", label)
        peer, theirs = _fastest_peer(row)
        for i, (target, title) in enumerate(TARGETS.items()):
            if target not in row:
                yield [label * (i == 0), title, *[ABSENT if row else UNMEASURED] * 6]
                continue
            ours = row[target]
            ratios = (
                number(ours[f"{role} one"] / theirs[f"{role} single"])
                for role in _ROLES
                if f"{role} single" in theirs
            )
            times = (_times(ours, how) for how in ("single", "one", "per item"))
            beside = peer, _times(theirs, "single"), " / ".join(ratios)
            yield [label * (i == 0), title, *times, *beside]


_RESOURCES = {
    "Keccak-f[1600], M/s": (1e6, ["Keccak"]),
    "SHA-1, SHA-256, SHA-512, Salsa20, M blocks/s": (
        1e6,
        ["SHA-1", "SHA-256", "SHA-512", "Salsa20"],
    ),
    "Butterflies modulo a short prime, a long one, G/s": (
        1e9,
        ["short butterflies", "butterflies"],
    ),
    "Products of bytes on tensor cores, by `mma`, T/s": (1e12, ["tensor cores"]),
    "Memory, GB/s": (1e9, ["memory"]),
    "Bus: up, down, each way at once, GB/s": (1e9, ["upload", "download", "duplex"]),
}


def limits(results: Results) -> Lines:
    yield ["Resource", "GPU", "One core"]
    for title, (unit, names) in _RESOURCES.items():
        cells = []
        for place in "gpu", "core":
            rates = _row(results, "limits", place).get(place, {})
            found = (number(rates[name] / unit) for name in names if rates.get(name))
            cells.append(" / ".join(found) if rates else UNMEASURED)
        yield [title, *cells]


def losses(results: Results) -> Lines:
    def line(case: str, rival: str, ours: float | None, theirs: float | None) -> list[str]:
        if not ours or not theirs:
            return [case, rival, *[UNMEASURED] * 3]
        return [case, rival, _microseconds(ours), _microseconds(theirs), number(ours / theirs)]

    def on_both(table: str, label: str, name: str) -> list[float | None]:
        return [_figure(results, table, label, place, name) for place in ("gpu", "cpu")]

    yield ["Case", "Against", "µs an item", "The other's", "Ratio"]
    for label, work in ("ML-KEM-768", "encapsulation"), ("ML-DSA-65", "signature"):
        rates = on_both("single", label, "forward single")
        yield line(f"One {label} {work} on the GPU", "A core", *rates)
    rates = on_both("plain", PRODUCT, "forward one")
    yield line(f"{PRODUCT}, from NumPy on the GPU", "All cores", *rates)
    ours = _figure(results, "core", HPKE, "avx2", "reverse single")
    theirs = _fastest_peer(_row(results, "core", HPKE))[1].get("reverse single")
    yield line("Opening one X-Wing message with AVX2", "cryptography", ours, theirs)


_HEADLINES = {
    "ML-KEM-768, encapsulate": ("ML-KEM-768", "forward one"),
    "ML-KEM-768, decapsulate": ("ML-KEM-768", "reverse one"),
    "ML-KEM-768, key pairs": ("ML-KEM-768", "keygen seed"),
    "ML-DSA-65, sign": ("ML-DSA-65", "forward one"),
    "ML-DSA-65, verify": ("ML-DSA-65", "reverse one"),
    "HPKE with X-Wing, seal 256 bytes": (HPKE, "forward one"),
    "HPKE with X-Wing, open": (HPKE, "reverse one"),
    "NTRUEncrypt ees1171ep1, encrypt": ("ees1171ep1", "forward one"),
    "NTRUEncrypt ees1171ep1, decrypt": ("ees1171ep1", "reverse one"),
    COMPRESS: (COMPRESS, "forward one"),
    "Product modulo x^1024 + 1": (PRODUCT, "forward one"),
}


def headline(results: Results) -> Lines:
    yield ["", "Plain call, GPU", "Plain call, all cores", "Data on the GPU"]
    places = ("plain", "gpu"), ("plain", "cpu"), ("device", "gpu")
    for title, (label, name) in _HEADLINES.items():
        rates = (_figure(results, table, label, place, name) for table, place in places)
        yield [title, *(_millions(rate) if rate else UNMEASURED for rate in rates)]


def machine(results: Results) -> str:
    """If the tables come from several machines, this says which comes from which."""
    tables: dict[str, list[str]] = {}
    for name, measured in results.items():
        tables.setdefault(measured["machine"], []).append(f"`{name}`")
    if len(tables) > 1:
        return " ".join(f"Measured {', '.join(names)} on {on}." for on, names in tables.items())
    return f"Measured on {next(iter(tables), UNMEASURED)}."


def _markdown(lines: Iterable[Sequence[str]]) -> str:
    header, *rows = lines
    words = "", "Prime", "Target", "Peer", "Resource", "Case", "Against"
    rule = ["---" if title in words else "---:" for title in header]
    return "\n".join(
        "|" + "".join(f" {cell} |" if cell else " |" for cell in line)
        for line in (header, rule, *rows)
    )


def parts(results: Results) -> dict[str, str]:
    """The text of each generated part, by the name in its marker."""
    tables = plain, device, wide, core, limits, losses, headline
    return {"machine": machine(results)} | {t.__name__: _markdown(t(results)) for t in tables}


def filled(page: str, results: Results) -> str:
    """The page with new text between each `<!-- generated: NAME -->` and `<!-- end -->`."""
    texts = parts(results)
    return re.sub(
        r"(?s)(<!-- generated: (\w+) -->\n).*?(<!-- end -->)",
        lambda found: f"{found[1]}{texts[found[2]]}\n{found[3]}",
        page,
    )
