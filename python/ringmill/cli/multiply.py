"""`ringmill multiply`."""

from typing import Annotated

import ringmill
from ringmill._errors import InputError
from ringmill._io import conflicts, files
from ringmill.cli import polynomial_io
from ringmill.cli.parser import Argument, Option
from ringmill.cli.polynomial_io import (
    FILE_HELP,
    KIND,
    MODULUS,
    Device,
    Force,
    Header,
    Index,
    IsHex,
    Length,
    Output,
)


def multiply(
    a: Annotated[str, Argument("A", help=FILE_HELP)],
    b: Annotated[str, Argument("B", help=FILE_HELP)],
    q: Annotated[int, MODULUS],
    ring: Annotated[str, KIND],
    output: Output = "-",
    method: Annotated[str, Option(help="A method of multiplication.")] = "auto",
    bound: Annotated[
        int | None, Option(min=1, help="The largest size of a coefficient in A.")
    ] = None,
    window: Annotated[int | None, Option(min=1, help="For sliding-window.")] = None,
    device: Device = "auto",
    header: Header = None,
    index: Index = None,
    is_hex: IsHex = False,
    length: Length = None,
    force: Force = False,
) -> None:
    """Multiply the rows of A by those of B. A file with one row serves every row of the other.

    Rows have n coefficients, constant term first.

    Example: ringmill multiply -q 12289 --ring negacyclic a.csv b.npy -o c.csv
    """
    conflicts.check([a, b], [output], force=force)
    names = files.label(a), files.label(b)
    x, y = polynomial_io.load([a, b], q, header=header, index=index, is_hex=is_hex, length=length)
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
    polynomial_io.save(output, products, q, is_hex=is_hex, force=force)
