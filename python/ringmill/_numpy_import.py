"""Imports NumPy on the first call that needs it."""

import sys
import threading
from importlib import import_module
from types import ModuleType


def import_after_numpy(module: str) -> ModuleType:
    """Imports NumPy, and then the module.

    NumPy cannot be imported again once an exception has stopped its import halfway, as Ctrl-C
    would. Only the main thread runs signal handlers, so it leaves that import to another thread.
    """
    main = threading.main_thread()  # not alive in an atexit function, where no thread may start
    if "numpy" not in sys.modules and threading.current_thread() is main and main.is_alive():
        from concurrent.futures import ThreadPoolExecutor  # slow to import

        with ThreadPoolExecutor(1) as pool:
            pool.submit(import_module, "numpy").result()
    return import_module(module)
