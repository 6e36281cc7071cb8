"""`ringmill multiply`."""

from typing import Annotated, Any

import ringmill
from ringmill._errors import InputError
from ringmill._io import conflicts, files, outputs
from ringmill._registry import MAX_LENGTH, MAX_MODULUS
from ringmill.cli.parser import Argument, Option
from ringmill.formats.polynomial_files.doubts import Answer, Doubt

_OPERAND = "A polynomial in each row: text, CSV or .npy."


def _load_both(paths: list[str], q: int, **options: Any) -> list[Any]:
    """Both files' doubts are reported together, since one option would settle both."""
    from ringmill.formats.polynomial_files import polynomials

    arrays, doubts = [], []
    for path in paths:
        try:
            arrays.append(polynomials.load(path, q, polynomials.Options(**options)))
        except Doubt as doubt:
            doubts.append(str(doubt))
    if len(doubts := list(dict.fromkeys(doubts))) > 1:
        doubts.append("an option answers for both files; if only one has the labels, remove them")
    if doubts:
        raise InputError("\nringmill: ".join(doubts))
    return arrays


def _require_effect(answer: Answer) -> None:
    """An option that asks to skip something is never ignored."""
    if answer.value and not answer.was_relevant:
        raise InputError(
            f"--{answer.option}: neither file seems to have one; remove it from the file if its"
            " labels look like coefficients"
        )


def multiply(
    a: Annotated[str, Argument("A", help=_OPERAND)],
    b: Annotated[str, Argument("B", help=_OPERAND)],
    q: Annotated[int, Option("-q", "--modulus", min=2, max=MAX_MODULUS, help="The modulus.")],
    ring: Annotated[str, Option(help="cyclic for x^n - 1, or negacyclic for x^n + 1.")],
    output: Annotated[str, Option("-o", "--output", help="A .npy, .csv, .tsv or text file.")] = "-",
    method: Annotated[str, Option(help="A method of multiplication.")] = "auto",
    bound: Annotated[
        int | None, Option(min=1, help="The largest size of a coefficient in A.")
    ] = None,
    window: Annotated[int | None, Option(min=1, help="For sliding-window.")] = None,
    device: Annotated[str, Option(help="auto, cpu, cuda or cuda:N.")] = "auto",
    header: Annotated[
        bool | None,
        Option(negation="--no-header", help="A doubtful first row is a header."),
    ] = None,
    index: Annotated[
        bool | None,
        Option(negation="--no-index", help="A doubtful first column is an index."),
    ] = None,
    is_hex: Annotated[
        bool, Option("--hex", help="Read and write text as Verilog's $readmemh does.")
    ] = False,
    length: Annotated[
        int | None,
        Option(min=1, max=MAX_LENGTH, help="n, for a file that does not show it."),
    ] = None,
    force: Annotated[bool, Option("-f", "--force", help="Replace a file at -o.")] = False,
) -> None:
    """Multiply the rows of A by those of B. A file with one row serves every row of the other.

    Rows have n coefficients, constant term first.

    Example: ringmill multiply -q 12289 --ring negacyclic a.csv b.npy -o c.csv
    """
    import numpy as np

    from ringmill.formats.polynomial_files import polynomials

    if is_hex and (header or index):
        raise InputError("--hex: such a file has neither a header nor an index")
    conflicts.check([a, b], [output], force=force)
    names = files.label(a), files.label(b)
    answers = {"header": Answer("header", header), "index": Answer("index", index)}
    x, y = _load_both([a, b], q, is_hex=is_hex, length=length, **answers)
    for answer in answers.values():
        _require_effect(answer)
    (rows, n), (other_rows, other_n) = x.shape, y.shape
    if n != other_n:
        raise InputError(f"{names[0]} has {n} coefficients in a row, and {names[1]} has {other_n}")
    if rows != other_rows and 1 not in (rows, other_rows):
        raise InputError(
            f"{names[0]} has {rows} rows, and {names[1]} has {other_rows}; expected as many, or one"
        )

    try:
        products = ringmill.Ring(n, q, ring, device).multiply(
            x, y, method, bound=bound, window=window
        )
    except InputError as error:
        place, _, why = str(error).partition("]: ")
        if not place.startswith("a["):
            raise
        raise InputError(f"{names[0]}: polynomial {int(place[2:]) + 1}: {why}") from error
    with outputs.writing(output, force=force) as file:
        polynomials.write(file, output, np.asarray(products), len(f"{q - 1:x}") if is_hex else 0)
