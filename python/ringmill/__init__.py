"""Lattice cryptography in bulk, on CPU vector units and NVIDIA GPUs."""

from importlib import import_module
from typing import TYPE_CHECKING

from ringmill import _native
from ringmill._numpy_import import import_after_numpy as _import_after_numpy

__version__: str = _native.version()

# The names load on first use, in two groups, so that a program that needs no NumPy does not wait
# for it. Python's import lock makes a second thread wait until a group is whole.
if TYPE_CHECKING:
    from ringmill._public import *  # noqa: F403
    from ringmill._public_numpy import *  # noqa: F403
else:

    def _load(group: str) -> list[str]:
        """Brings a module's public names into this one, and lists them."""
        load = _import_after_numpy if group == "_public_numpy" else import_module
        module = load(f"ringmill.{group}")
        for name in module.__all__:
            if callable(value := getattr(module, name)):
                value.__module__ = __name__  # so that tracebacks and pickles use the public name
            globals()[name] = value
        return module.__all__

    def __getattr__(name: str) -> object:
        if name == "__all__":
            return sorted(_load("_public") + _load("_public_numpy"))
        if not name.startswith("_") and (
            name in _load("_public") or name in _load("_public_numpy")
        ):
            return globals()[name]
        raise AttributeError(f"module 'ringmill' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({"__all__", *__getattr__("__all__"), *globals()})
