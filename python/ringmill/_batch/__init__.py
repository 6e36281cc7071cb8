"""Batches: the arrays that a call reads and writes, and the loop that runs it.

A batch call goes through three steps. Their usual cases are in python/binding, because a small
batch cannot afford the time that they would take in Python.

1. `read_batch` (rows.cpp) looks at each argument once, and wraps it in the `Rows` class for its
form. It takes lists (list_rows.cpp) and arrays that the C ABI can use in place. It passes every
other form, and every mistake, to read.py. That one's classes are in rows.py and arrow_rows.py, and
columns.py first turns a Series or a stream into an array.
2. `output` (outputs.cpp) checks the caller's `out=`, or allocates the outputs.
3. The native call (run.cpp) asks each `Rows` for a window of items, and passes them to the C ABI.

Beneath them, layout.cpp and arrays.py describe any library's array, and items.py reads one string
of bytes. types.py names the accepted forms for type checkers.
"""

from typing import TYPE_CHECKING

from ringmill._numpy_import import import_after_numpy

# Most of these modules import NumPy, which takes longer than a short program that makes only single
# calls. So `_batch.read`, for example, imports that module when it is first used.
if TYPE_CHECKING:
    from ringmill._batch import (
        arrays,
        arrow_rows,
        columns,
        plaintexts,
        read,
        records,
        results,
        rows,
        verdicts,
    )

    __all__ = [
        "arrays",
        "arrow_rows",
        "columns",
        "plaintexts",
        "read",
        "records",
        "results",
        "rows",
        "verdicts",
    ]
else:

    def __getattr__(name: str) -> object:
        if name.startswith("_"):
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return import_after_numpy(f"{__name__}.{name}")
