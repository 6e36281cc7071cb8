"""Batches: the arrays that a call reads and writes, and the loop that runs it.

A batch call goes through three steps:

1. read.py looks at each argument once, and wraps it in the `Rows` class for its form. Those classes
are in rows.py and arrow_rows.py. columns.py first turns a Series or a stream into an array.
2. results.py checks the caller's `out=`, or allocates the outputs.
3. run.py asks each `Rows` for a window of items, and passes the windows to the native call.

Beneath them, arrays.py describes any library's array as a `View`, and items.py reads one string of
bytes. types.py names the accepted forms for type checkers.
"""

from importlib import import_module
from typing import TYPE_CHECKING

# Most of these modules import NumPy, which takes longer than a short program that makes only single
# calls. So `_batch.read`, for example, imports that module when it is first used.
if TYPE_CHECKING:
    from ringmill._batch import (
        arrays,
        arrow_rows,
        columns,
        plaintexts,
        read,
        results,
        rows,
        run,
        verdicts,
    )

    __all__ = [
        "arrays",
        "arrow_rows",
        "columns",
        "plaintexts",
        "read",
        "results",
        "rows",
        "run",
        "verdicts",
    ]
else:

    def __getattr__(name: str) -> object:
        if name.startswith("_"):
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return import_module(f"{__name__}.{name}")
