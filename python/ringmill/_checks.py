"""Checks of scalar arguments. Each takes the argument's name, for its error message."""

import operator
import sys
from typing import Any

from ringmill._errors import InputError, wrong_type


def checked_int(name: str, value: Any, minimum: int = 0, maximum: int = 2**48 - 1) -> int:
    """The value as an int. It must be an integer within the range, and not a bool."""
    if type(value) is int and minimum <= value <= maximum:
        return value
    if not minimum <= (number := checked_any_int(name, value)) <= maximum:
        raise InputError(f"{name}: got {number}, expected an integer from {minimum} to {maximum}")
    return number


def checked_any_int(name: str, value: Any) -> int:
    """The value as an int. It must be an integer, and not a bool."""
    try:
        if not isinstance(value, bool):
            return operator.index(value)
    except TypeError:
        pass
    raise wrong_type(name, value, "an integer")


def checked_bool(name: str, value: object) -> bool:
    """The value as a bool. Other values are refused, whatever their truth."""
    if value is True or value is False:
        return value
    numpy = sys.modules.get("numpy")  # no value is NumPy's bool until NumPy has been imported
    if not isinstance(value, (bool, getattr(numpy, "bool_", bool))):
        raise wrong_type(name, value, "True or False")
    return bool(value)


def checked_name(name: str, value: object) -> str:
    """The value, if it is a str that C can take as a name: ASCII with no NUL."""
    if not isinstance(value, str):
        raise wrong_type(name, value, "a str")
    if "\0" in value or not value.isascii():
        raise InputError(f"{name}: got {value!r}, which is no known name")
    return value
