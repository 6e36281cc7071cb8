"""The options, reading and writing that `ringmill multiply` and `ringmill ntt` share."""

from typing import Annotated, Any

from ringmill._errors import InputError
from ringmill._io import outputs
from ringmill._registry import MAX_LENGTH, MAX_MODULUS
from ringmill.cli.parser import Option
from ringmill.formats.polynomial_files.doubts import Answer, Doubt

FILE_HELP = "A polynomial in each row: text, CSV or .npy."
MODULUS = Option("-q", "--modulus", min=2, max=MAX_MODULUS, help="The modulus, up to 2^64.")
KIND = Option(help="cyclic for x^n - 1, or negacyclic for x^n + 1.")

Output = Annotated[str, Option("-o", "--output", help="A .npy, .csv, .tsv or text file.")]
Device = Annotated[str, Option(help="auto, cpu, cuda or cuda:N.")]
Header = Annotated[
    bool | None, Option(negation="--no-header", help="A doubtful first row is a header.")
]
Index = Annotated[
    bool | None, Option(negation="--no-index", help="A doubtful first column is an index.")
]
IsHex = Annotated[bool, Option("--hex", help="Read and write text as Verilog's $readmemh does.")]
Length = Annotated[
    int | None, Option(min=1, max=MAX_LENGTH, help="n, for a file that does not show it.")
]
Force = Annotated[bool, Option("-f", "--force", help="Replace a file at -o.")]


def _require_effect(answer: Answer, file_count: int) -> None:
    """An option that asks to skip something is never ignored."""
    if answer.value and not answer.was_relevant:
        subject = "neither file seems" if file_count == 2 else "the file does not seem"
        raise InputError(
            f"--{answer.option}: {subject} to have one; remove it from the file if its labels look"
            " like coefficients"
        )


def load(
    paths: list[str],
    q: int,
    *,
    header: bool | None,
    index: bool | None,
    is_hex: bool,
    length: int | None,
    length_name: str = "--length",
) -> list[Any]:
    """A (rows, n) array for each of one or two files.

    Both files' doubts are reported together, since one option would settle both.
    """
    from ringmill.formats.polynomial_files import polynomials

    if is_hex and (header or index):
        raise InputError("--hex: such a file has neither a header nor an index")
    answers = Answer("header", header), Answer("index", index)
    options = polynomials.Options(*answers, is_hex, length, length_name)
    arrays, doubts = [], []
    for path in paths:
        try:
            arrays.append(polynomials.load(path, q, options))
        except Doubt as doubt:
            doubts.append(str(doubt))
    if len(doubts := list(dict.fromkeys(doubts))) > 1:
        doubts.append("an option answers for both files; if only one has the labels, remove them")
    if doubts:
        raise InputError("\nringmill: ".join(doubts))
    for answer in answers:
        _require_effect(answer, len(paths))
    return arrays


def save(path: str, rows: Any, q: int, *, is_hex: bool, force: bool) -> None:
    """Writes residues modulo q. Hexadecimal words are as wide as q - 1."""
    from ringmill.formats.polynomial_files import polynomials

    with outputs.writing(path, force=force) as file:
        polynomials.write(file, path, rows, len(f"{q - 1:x}") if is_hex else 0)
