"""Operands that a ring has transformed once, for many products."""

from typing import NoReturn

from ringmill._batch.arrays import Array, View, to_device
from ringmill._errors import InputError, InputTypeError
from ringmill._ring.broadcast import PreparedView


class Prepared:
    """Polynomials that `Ring.prepare` has transformed, for `multiply` and `matmul`.

    Any ring with the same n, q and kind takes it. Its first use on a GPU copies it there, and it
    keeps that copy.

    Attributes:
        shape: That of the array that it was made from.
    """

    shape: tuple[int, ...]
    _parameters: tuple[object, ...]  # of its ring
    _gpu: int | None  # where the array that it was made from lay
    _copies: dict[int | None, Array]  # each has a row for each polynomial

    def __init__(self) -> None:
        raise InputTypeError("a Prepared is made by Ring.prepare")

    def __repr__(self) -> str:
        return f"<Prepared of shape {self.shape}>"

    def __reduce__(self) -> NoReturn:
        raise InputTypeError("a Prepared cannot be pickled; prepare its polynomials again")


def new_prepared(parameters: tuple[object, ...], shape: tuple[int, ...], rows: Array) -> Prepared:
    """The operand whose transforms are these rows."""
    prepared = Prepared.__new__(Prepared)
    prepared.shape, prepared._parameters = shape, parameters
    prepared._gpu = View.of("rows", rows).gpu
    prepared._copies = {prepared._gpu: rows}
    return prepared


def prepared_rows(
    name: str, prepared: Prepared, parameters: tuple[object, ...], gpu: int | None
) -> View:
    """Its rows on that GPU, or with None where they were made. `parameters` are the ring's."""
    if prepared._parameters != parameters:
        raise InputError(f"{name}: it was prepared by another ring, Ring{prepared._parameters}")
    where = prepared._gpu if gpu is None else gpu
    if where not in prepared._copies:
        host = View.of(name, prepared._copies[prepared._gpu]).to_numpy()
        prepared._copies[where] = to_device(host, f"cuda:{where}")
    view = View.of(name, prepared._copies[where])
    return PreparedView(view.address, view.shape, view.strides, view.dtype, view.gpu, view.owner)
