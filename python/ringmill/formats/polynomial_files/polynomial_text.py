"""Rows of decimal integers in text. docs/cli.md states the rules."""

import re
import warnings
from contextlib import suppress
from decimal import MAX_EMAX, MAX_PREC, Context, Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ringmill._errors import InputError
from ringmill.formats.polynomial_files import residues, tables
from ringmill.formats.polynomial_files.doubts import Answer
from ringmill.formats.text import decode

_EXACT = Context(prec=MAX_PREC, Emax=MAX_EMAX)
_BLOCK = 1 << 16  # cells for each call of NumPy
_NUMBER = re.compile(r"[-+]?(\d++\.?\d*|\.\d+)([eE][-+]?\d{1,3})?")
_COMMENT = re.compile(r"(?<!\S)(//|#(?!#*[,;\t]|N/A|[A-Z/0]+[!?])).*")  # not the cells # or #REF!
_CODE = re.compile(r"dtype=[\w.]+|\b\w+ *=|(np\.|numpy\.)?array")  # as in a = np.array([1, 2])


def _lines(data: bytes | bytearray) -> list[str]:
    """A file's lines, without comments, and without empty rows at the end."""
    text = decode(data).replace("\N{MINUS SIGN}", "-").removesuffix("\x1a")  # DOS's end of file
    if "\0" in text:
        raise InputError("it is neither text nor .npy; save a spreadsheet as CSV")
    lines = [_COMMENT.sub("", s) if "#" in s or "/" in s else s for s in text.splitlines()]
    while lines and not lines[-1].strip(" \t,;"):
        lines.pop()
    return lines


def _opens_list(line: str) -> bool:
    """Whether a line starts with a bracket, apart from code and quotes."""
    return _CODE.sub("", line[:200]).lstrip(' \t"').startswith(("[", "(", "{"))


def _lists(text: str) -> list[str]:
    """Each innermost pair of brackets holds a row, and only code may stand between them."""
    text = re.sub(r"np\.\w+\(([-\d.]+)\)", r"\1", text).replace("'", '"')  # np.int64(5) is 5
    parts = re.split(r"[\[({]([^][(){}]*+)[\])}]", text)
    if "..." in text:
        raise InputError("it has '...', so only a part was printed; save it with numpy.save")
    if sum(map(text.count, "[({")) != sum(map(text.count, "])}")):
        raise InputError("its brackets do not pair up")
    if stray := _CODE.sub("", " ".join(parts[::2])).strip('[](){} \t,;"'):
        raise InputError(f"got {stray[:40]!r} outside the brackets of a row")
    return [row.strip().removesuffix(",") or '""' for row in parts[1::2] or [""]]


def _why_not_integer(cell: str, is_among_zeros: bool) -> str | None:
    """Why a cell is not surely an integer. Next to a cell such as 002, even 1e3 is in doubt."""
    if is_among_zeros and re.fullmatch(r"(?i)\d*+[a-f][\da-f]*", cell):
        return "which looks hexadecimal; if it is, give --hex"
    if not _NUMBER.fullmatch(cell) or (value := Decimal(cell)) != value.to_integral():
        return "expected an integer"
    is_float = "." in cell or "+" in cell[1:]  # as a program prints one; a person types 3e2
    if is_float and (int(value.as_tuple().exponent) > 0 or value.copy_abs() >= 2**53):
        return "which may have lost digits; save it as a whole number"
    if re.fullmatch(r"[-+]?[1-9]\d?\d?\.000", cell):
        return "where the point could mark thousands; save it as a whole number"
    return None


def _exact_row(cells: list[str], place: str, skip: int, width: int, q: int) -> list[int]:
    """Reads what NumPy cannot, such as integers of any size, and names a mistake by its place."""
    has_zeros = any(re.match(r"0\w", cell) for cell in cells[skip:])
    for column, cell in enumerate(cells[skip:width], skip + 1):
        if reason := _why_not_integer(cell, has_zeros):
            why = f"got {cell[:40]!r}, {reason}" if cell else "it is empty"
            raise InputError(f"{place}, column {column}: {why}")
    if len(cells) != width:
        why = f"this row has {len(cells) - skip} coefficients, and the first has {width - skip}"
        raise InputError(f"{place}, column {min(len(cells), width) + 1}: {why}")
    return [int(_EXACT.remainder(Decimal(c), q)) for c in cells[skip:]]  # int(c) is quadratic


def _quick_rows(lines: list[str], separator: str, skip: int) -> NDArray[Any] | None:
    """The same rows from numpy.loadtxt, or None if they need _exact_row."""
    text = "\n".join(lines)
    # A float is flawless if it has savetxt's long form or no exponent, and is not like 1.000.
    suspects = ("E", r"e(?<![0-9]{16}e)", r"\.000\b") if "." in text else ()
    if not text.isascii() or any(re.search(suspect, text) for suspect in suspects):
        return None
    options: dict[str, Any] = {"comments": None, "quotechar": '"', "encoding": None, "ndmin": 2}
    options |= {"delimiter": separator.strip(" ") or None, "converters": {0: len} if skip else None}
    for dtype in [np.float64] if suspects else [np.int64, np.uint64]:
        with (
            suppress(ValueError, Warning),
            warnings.catch_warnings(action="error"),
        ):  # NumPy 1 warns
            rows = np.loadtxt(lines, dtype, **options)[:, skip:]
            if '"' in text and len(rows) < len(lines) - lines.count(
                ""
            ):  # an open quote joins lines
                return None
            if not suspects:
                return rows
            is_whole = np.all((rows == np.rint(rows)) & (abs(rows) < 2**53))
            return rows.astype(np.int64) if is_whole else None
    return None


def _unpadded(lines: list[str], top: int, length: int | None) -> list[str]:
    """Drops a separator that ends the rows, if --length shows that no cell is missing."""
    if tables.split(lines[top])[-1]:
        return lines
    if not length:
        raise InputError(f"line {top + 1} ends in an empty cell; if none is missing, give --length")
    separator = tables.separator_of(lines[top])
    return [line.rstrip(" ").removesuffix(separator) or line for line in lines]


def read(
    data: bytes | bytearray, q: int, header: Answer, index: Answer, length: int | None
) -> NDArray[Any]:
    """The rows, modulo q."""
    lines = _lines(data)
    top = next((k for k, s in enumerate(lines) if _opens_list(s) or tables.is_row(s)), None)
    if top is None:
        raise InputError("it holds no polynomial")
    if _opens_list(lines[top]):
        lines, unit, top, skip = _lists(" ".join(lines[top:])), "row", 0, False
    else:
        lines, unit = _unpadded(lines, top, length), "line"
        top, skip = tables.find_data(lines, top, header, index)
    first = next(filter(str.strip, lines[top:]))
    separator, width = tables.separator_of(first), len(tables.split(first))
    if ", " in first and re.search(r"\d,\d", first) and not re.search(r",(?! |\d{3}\b)", first):
        raise InputError("a comma as in 1,234, 5 could mark thousands; space all commas or none")
    blocks, step = [], _BLOCK // width + 1
    for start in range(top, len(lines), step):
        rows = _quick_rows(block := lines[start : start + step], separator, skip)
        if rows is None or rows.shape[1] != width - skip:
            exact = [
                _exact_row(tables.split(line, separator), f"{unit} {k}", skip, width, q)
                for k, line in enumerate(block, start + 1)
                if line.strip(" " if separator == "\t" else None)  # tabs alone are empty cells
            ]
            rows = np.array(exact, object).reshape(len(exact), width - skip)
        blocks.append(residues.reduce(rows, q))
    return np.concatenate(blocks)
