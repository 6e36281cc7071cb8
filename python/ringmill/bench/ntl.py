"""NTL's products of polynomials modulo a word (`zz_pX`), through ctypes, for comparison.

NTL is C++, so its functions have the names that GCC and Clang give them. A reference is passed as
a pointer, and a new `zz_pX` is one null pointer.
"""

import ctypes
import ctypes.util
from collections.abc import Callable, Sequence
from ctypes import c_long, c_void_p
from functools import cache
from typing import Any

from ringmill import InputError, ntt_primes

# The name, the result's type and the arguments' types.
_FUNCTIONS: dict[str, tuple[str, Any, list[Any]]] = {
    "IsFFTPrime": ("_ZN3NTL10IsFFTPrimeElRl", c_long, [c_long, c_void_p]),
    "CalcMaxRoot": ("_ZN3NTL11CalcMaxRootEl", c_long, [c_long]),
    "UserFFTInit": ("_ZN3NTL4zz_p11UserFFTInitEl", None, [c_long]),
    "init": ("_ZN3NTL4zz_p4initEll", None, [c_long, c_long]),
    "SetCoeff": ("_ZN3NTL8SetCoeffERNS_5zz_pXEll", None, [c_void_p, c_long, c_long]),
    "IsZero": ("_ZN3NTL6IsZeroERKNS_5zz_pXE", c_long, [c_void_p]),
    "add": ("_ZN3NTL3addERNS_5zz_pXERKS0_S3_", None, [c_void_p] * 3),
    "sub": ("_ZN3NTL3subERNS_5zz_pXERKS0_S3_", None, [c_void_p] * 3),
    "mul": ("_ZN3NTL3mulERNS_5zz_pXERKS0_S3_", None, [c_void_p] * 3),
    "trunc": ("_ZN3NTL5truncERNS_5zz_pXERKS0_l", None, [c_void_p, c_void_p, c_long]),
    "RightShift": ("_ZN3NTL10RightShiftERNS_5zz_pXERKS0_l", None, [c_void_p, c_void_p, c_long]),
}


class Ntl:
    """An NTL shared library. It has one modulus at a time, so this holds one product at a time."""

    def __init__(self, path: str) -> None:
        try:
            library = ctypes.CDLL(path)
            self._call = {
                name: ctypes.CFUNCTYPE(result, *arguments)((symbol, library))
                for name, (symbol, result, arguments) in _FUNCTIONS.items()
            }
        except (OSError, AttributeError) as error:
            raise InputError(f"cannot use {path} as NTL: {error}") from error
        self.build = path
        # NTL's destructors are inline, so these are reused and never freed.
        self._a, self._b, self._whole, self._high, self._result = (
            ctypes.pointer(c_void_p()) for _ in range(5)
        )
        # NTL_SP_BOUND depends on the build. NTL aborts the process if a modulus reaches it.
        usable = (b for b in (62, 60, 50, 30) if self._is_fft_prime(ntt_primes(1024, b, 1)[0]))
        self.modulus_bound = 1 << next(usable, 0)

    @staticmethod
    @cache
    def installed() -> "Ntl | None":
        """The system's NTL, or None."""
        path = ctypes.util.find_library("ntl")
        return Ntl(path) if path else None

    def product(self, a: Sequence[int], b: Sequence[int], q: int, kind: str) -> Callable[[], None]:
        """A call that multiplies a by b in the ring. The operands are converted only now."""
        call, n = self._call, len(a)
        log_points = (2 * n - 1).bit_length()
        if self._is_fft_prime(q) and call["CalcMaxRoot"](q) >= log_points:
            call["UserFFTInit"](q)  # transforms modulo q, and not modulo up to three other primes
        else:
            call["init"](q, log_points)
        self._assign(self._a, a)
        self._assign(self._b, b)
        fold = call["add" if kind == "cyclic" else "sub"]

        def multiply() -> None:
            call["mul"](self._whole, self._a, self._b)
            call["trunc"](self._result, self._whole, n)
            call["RightShift"](self._high, self._whole, n)
            fold(self._result, self._result, self._high)

        return multiply

    def last_product_is(self, coefficients: Sequence[int]) -> bool:
        """Whether the last product has these coefficients."""
        self._assign(self._whole, coefficients)
        self._call["sub"](self._whole, self._whole, self._result)
        return bool(self._call["IsZero"](self._whole))

    def _is_fft_prime(self, q: int) -> bool:
        return bool(self._call["IsFFTPrime"](q, ctypes.byref(c_long())))

    def _assign(self, polynomial: object, coefficients: Sequence[int]) -> None:
        self._call["trunc"](polynomial, polynomial, 0)
        for power, coefficient in enumerate(coefficients):
            self._call["SetCoeff"](polynomial, power, coefficient)
