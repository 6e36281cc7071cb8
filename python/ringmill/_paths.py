"""Where the package keeps the C library and its header."""

import os

from ringmill import _native


def get_library_dir() -> str:
    """The folder of `libringmill.so`, for linking C code against this package."""
    return os.path.dirname(os.path.abspath(_native.__file__))


def get_include() -> str:
    """The folder of `ringmill.h`, for compiling against this package."""
    return os.path.join(get_library_dir(), "include")
