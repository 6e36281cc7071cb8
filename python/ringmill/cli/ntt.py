"""`ringmill ntt`."""

from enum import StrEnum
from typing import Annotated, NamedTuple

import ringmill
from ringmill._errors import InputError
from ringmill._io import conflicts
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


class Standard(StrEnum):
    """The values of --standard."""

    FIPS203 = "fips203"
    FIPS204 = "fips204"


class _Transform(NamedTuple):
    """The arguments of `Ring` and of its `ntt`. If n is None, the file shows it."""

    n: int | None
    q: int
    kind: str
    root: int | None
    order: str
    layers: int | None


_STANDARDS = {
    Standard.FIPS203: _Transform(256, 3329, "negacyclic", 17, "bit-reversed", 7),
    Standard.FIPS204: _Transform(256, 8380417, "negacyclic", 1753, "bit-reversed", None),
}


def _of_standard(standard: Standard, length: int | None, fixed: dict[str, object]) -> _Transform:
    """The standard's transform. None of the options in `fixed` may have been given."""
    if given := [option for option, value in fixed.items() if value is not None]:
        raise InputError(f"--standard fixes {' and '.join(given)}; give one or the other")
    transform = _STANDARDS[standard]
    if length not in (None, transform.n):
        raise InputError(f"--length: got {length}, and {standard} has n = {transform.n}")
    return transform


def ntt(
    file: Annotated[str, Argument("FILE", help=FILE_HELP)],
    inverse: Annotated[bool, Option(help="Turn transforms back into polynomials.")] = False,
    standard: Annotated[Standard | None, Option(help="The NTT of ML-KEM or of ML-DSA.")] = None,
    q: Annotated[int | None, MODULUS] = None,
    ring: Annotated[str | None, KIND] = None,
    root: Annotated[int | None, Option(help="The root of unity. Default: the smallest.")] = None,
    order: Annotated[str | None, Option(help="natural, the default, or bit-reversed.")] = None,
    layers: Annotated[
        int | None, Option(min=1, help="Stop after this many layers. Default: all.")
    ] = None,
    output: Output = "-",
    device: Device = "auto",
    header: Header = None,
    index: Index = None,
    is_hex: IsHex = False,
    length: Length = None,
    force: Force = False,
) -> None:
    """Write the number-theoretic transform of each row of FILE.

    Give --standard, or else -q and --ring. Rows have n coefficients, constant term first.

    Example: ringmill ntt --standard fips203 --hex f.mem -o f_hat.mem
    """
    if standard is not None:
        fixed: dict[str, object] = {"-q": q, "--ring": ring}
        fixed |= {"--root": root, "--order": order, "--layers": layers}
        chosen = _of_standard(standard, length, fixed)
    elif q is not None and ring is not None:
        chosen = _Transform(length, q, ring, root, "natural" if order is None else order, layers)
    else:
        raise InputError("give --standard fips203 or fips204, or else both -q and --ring")

    conflicts.check([file], [output], force=force)
    (rows,) = polynomial_io.load(
        [file],
        chosen.q,
        header=header,
        index=index,
        is_hex=is_hex,
        length=chosen.n,
        length_name=f"the n of {standard}" if standard else "--length",
    )
    opened = ringmill.Ring(rows.shape[1], chosen.q, chosen.kind, device)
    transform = opened.intt if inverse else opened.ntt
    results = transform(rows, chosen.root, chosen.order, layers=chosen.layers)
    polynomial_io.save(output, results, chosen.q, is_hex=is_hex, force=force)
