"""The mark for the cases that `make rtl-quick` runs."""

from typing import Any

import pytest


def quick(*values: object) -> Any:
    return pytest.param(*values, marks=pytest.mark.quick)
