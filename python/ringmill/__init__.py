"""Lattice cryptography in bulk, on CPU vector units and NVIDIA GPUs."""

from importlib import import_module
from typing import TYPE_CHECKING

from ringmill import _native

__version__: str = _native.version()

# The names load on first use, so that `ringmill --help` need not wait for NumPy.
if TYPE_CHECKING:
    from ringmill._public import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        if not name.startswith("_") or name == "__all__":
            public = import_module("ringmill._public")
            globals().update({each: getattr(public, each) for each in ["__all__", *public.__all__]})
        if name not in globals():
            raise AttributeError(f"module 'ringmill' has no attribute {name!r}")
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*__getattr__("__all__"), *globals()})
