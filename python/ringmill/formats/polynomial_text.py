"""Rows of integers in text, as people and spreadsheets save them. docs/cli.md has the rules."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import MAX_EMAX, MAX_PREC, Context, Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ringmill._errors import InputError
from ringmill._registry import MAX_LENGTH

TOO_LONG = f"a row is past the limit of {MAX_LENGTH} coefficients"
_EXACT = Context(prec=MAX_PREC, Emax=MAX_EMAX)
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}

# A pattern that could scan a run of spaces or digits from each of its places takes quadratic time.
_OPENERS, _CLOSERS = "[({", "])}"
_BRACKET = re.compile(r"([][(){}])")
# What code puts round a list: `a = np.array(` before it, and `, dtype=int64)` after it.
_CODE = re.compile(
    r"^\s*[A-Za-z_]\w*\s*=\s*(?=[\w.]*[\[({])|\b(?:np\.|numpy\.)?array(?=\()"
    r"|,?(?<!\s)\s*dtype=[\w.]+"
)
_DECIMAL = re.compile(r"[+-]?(?:\d++\.?\d*|\.\d+)(?:[eE][+-]?\d{1,3})?")
_SHEET_ERROR = r"#(?:N/A|[A-Z/0]+[!?]|#+)(?=[,;\t]|$)"
_COMMENT = re.compile(rf"(?:^ *(?!{_SHEET_ERROR})#(?![,;\t])|\s#(?= |$)).*")
_LIKE_A_NUMBER = re.compile(
    rf"(?!\d+[-/.:]\d+[-/.:]\d+$)\W?\W?(?:\d.*|(?i:nan|inf|n/?a|null|none|true|false))|-|{_SHEET_ERROR}"
)
_THOUSANDS = r"\d,\d{3}(?!\d)"
_INDEX_HEADINGS = ("", "#", "id", "index", "row")


def _flaw(line: int, column: int, why: str) -> InputError:
    return InputError(f"line {line}, column {column}: {why}")


@dataclass
class _Row:
    cells: list[str] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)  # of each cell


def _decode(data: bytes | bytearray) -> str:
    encoding = next((name for mark, name in _MARKS.items() if data.startswith(mark)), "utf-8-sig")
    # Only a title can hold other than ASCII, so its encoding does not matter.
    return (
        data.decode(encoding, "replace")
        .replace("\N{MINUS SIGN}", "-")
        .replace("\ufeff", "")
        .rstrip("\x1a")
    )


def _cells(text: str) -> list[str]:
    """Splits at spaces, tabs, commas and semicolons. Where a line mixes them, one that could be a
    decimal comma or a gap between thousands stays in its cell, which is then refused."""
    has_gap = re.search(r"\d +[\d+-]", text)
    has_other = has_gap or re.search(r"\d(?:\s*;|[^\S\t]*\t)\s*[\d+-]", text)
    commas_are_inner = (has_other and re.search(r"\d,\d", text)) or (
        re.search(_THOUSANDS, text)
        and ", " in text
        and not re.search(r"\d,(?!\d{3}(?!\d))\S", text)
    )
    inner = r"|(?<=\d),(?=\d)" if commas_are_inner else ""
    if has_gap and re.search(r"\d\s*[;,]\s*[\d+-]|\d\t[\d+-]", text):
        inner += r"|(?<=\d) (?=\d{3}\b)"
    cells, position = [], 0
    for found in re.finditer(rf'"[^"]*"|(?:[^ \t,;]+{inner})+', text):
        gap = text[position : found.start()]
        cells += [""] * (gap.count(",") + gap.count(";") - bool(position))
        cells.append(found[0].strip("\"'").strip())
        position = found.end()
        if len(cells) > MAX_LENGTH + 1:  # too many for a row, even with an index
            return cells
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _lines(text: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(re.split(r"\r\n|\r|\n", text), 1):
        line = _CODE.sub("", _COMMENT.sub("", line))
        whole = re.fullmatch(r'\s*"([^"]*)"[\s,;]*', line)  # one cell may hold a whole row
        if whole and not re.fullmatch(r"-?\d{1,3}(,\d{3})+|-?\d+,\d+", whole[1]):
            line = whole[1]
        if line.strip(' \t,;"\xa0'):
            yield number, line


def _count_headings(lines: list[tuple[int, str]]) -> int:
    """The lines of words before the data.

    A row of numbers with a slip in it is not taken for words, so that no data is lost unnoticed.
    """
    seen: list[tuple[list[str], int]] = []
    for _, line in lines:
        cells = _cells(_BRACKET.sub(" ", line))
        numbers = sum(bool(_LIKE_A_NUMBER.fullmatch(cell)) for cell in cells)
        names = _names(line)
        counts_columns = names[1:] == [str(k) for k in range(len(names) - 1)]  # as pandas does
        if len(names) > 2 and names[0].lower() in _INDEX_HEADINGS and counts_columns:
            numbers = 0
        elif 2 * numbers > sum(map(bool, cells)) or not cells:
            break
        seen.append((cells, numbers))
    else:
        return 0 if any(numbers for _, numbers in seen) else len(lines)
    for k, (heading, numbers) in enumerate(seen):
        is_as_long = len(heading) == len(cells) and (numbers > 1 or len(cells) == 2)
        if numbers and is_as_long and _is_tabular(heading):
            return k
    return len(seen)


def _names(line: str) -> list[str]:
    """Splits at the one strongest separator, so that a name may hold spaces or be empty."""
    separator = next((mark for mark in "\t;," if mark in line), None)
    return [name.strip(' "') for name in line.split(separator)]


def _has_index(heading: str, first: tuple[int, str]) -> bool:
    """Whether the last heading says that the first column only numbers the rows."""
    names, cells = _names(heading), _names(first[1])
    if len(names) == len(cells) - 1:  # R leaves its name out
        return heading.count('"') == 2 * len(names) and first[1].startswith('"1"')
    if len(names) == len(cells) > 1 and names[-1] and not cells[-1]:
        raise _flaw(first[0], len(cells), "it is empty")
    return len(names) == len(cells) > 1 and names[0].lower() in _INDEX_HEADINGS


def _is_tabular(cells: list[str]) -> bool:
    """Whether words and numbers look more like a damaged row than like a title."""
    return all(len(cell) < 3 or re.search(r"\d", cell) for cell in cells)


def _rows(lines: list[tuple[int, str]], most: int) -> Iterator[_Row]:
    """A row is a line, or the contents of innermost brackets, which may run over several lines."""
    row, opened = _Row(), []
    for number, line in lines:
        for part in filter(None, _BRACKET.split(line)):
            if part in _OPENERS + _CLOSERS:
                if part in _OPENERS:
                    opened.append(number)
                elif not opened:
                    raise _flaw(number, len(row.cells) + 1, f"{part} closes no bracket")
                else:
                    opened.pop()
                if row.cells:
                    yield row
                row = _Row()
                continue
            if opened and re.search(r";\s*[\d+-]", part) and re.search(r"\d[ ,]+[\d+-]", part):
                raise _flaw(
                    number, 1, "semicolons could end rows or cells here; give each row a line"
                )
            cells = _cells(part)
            row.cells += cells
            row.lines += [number] * len(cells)
            if len(row.cells) > most:
                raise _flaw(row.lines[most], most + 1, TOO_LONG)
        if row.cells and not opened:
            yield row
            row = _Row()
    if opened:
        raise _flaw(opened[-1], 1, "this bracket is never closed")


def _residue(row: _Row, k: int, q: int) -> int:
    cell = row.cells[k]
    try:
        return int(cell) % q
    except ValueError:
        why = f"got {cell[:40]!r}, expected an integer" if cell else "it is empty"
    if _DECIMAL.fullmatch(cell) and (value := Decimal(cell)) == value.to_integral_value():
        if "." in cell and int(value.as_tuple().exponent) > 0:
            why = f"got {cell[:40]}, which has lost digits; save the column as whole numbers"
        elif re.fullmatch(r"[+-]?[1-9]\d{0,2}\.000", cell) and not all("." in c for c in row.cells):
            why = f"got {cell}, where the point could mark thousands; leave it out"
        else:
            return int(_EXACT.remainder(value, q)) % q  # int(value) takes quadratic time
    raise _flaw(row.lines[k], k + 1, why)


def read(data: bytes | bytearray, q: int) -> NDArray[Any]:
    """The rows, modulo q."""
    if b"\0" in data and not data.startswith(tuple(_MARKS)):
        raise InputError("it is neither text nor .npy; save a spreadsheet as CSV")
    lines = list(_lines(_decode(data)))
    start = _count_headings(lines)
    has_index = 0 < start < len(lines) and _has_index(lines[start - 1][1], lines[start])
    polynomials: list[NDArray[np.uint32]] = []
    for row in _rows(lines[start:], MAX_LENGTH + has_index):
        values = [_residue(row, k, q) for k in range(has_index, len(row.cells))]
        if polynomials and len(values) != (n := len(polynomials[0])):
            k = min(len(values), n) + has_index
            why = f"this row has {len(values)} coefficients, and the first has {n}"
            raise _flaw(row.lines[min(k, len(row.lines) - 1)], k + 1, why)
        polynomials.append(np.array(values, np.uint32))
    return np.array(polynomials)
