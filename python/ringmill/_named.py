"""What every class over the registry has."""

from functools import partial
from typing import ClassVar

from ringmill import _native
from ringmill._errors import InputError
from ringmill._registry import Algorithm
from ringmill._settings import Configured, text


class Named(Configured):
    """An algorithm, and where to run it; Configured describes the options."""

    _kind: ClassVar[str | None] = None  # of the algorithms that it takes

    def __init__(
        self,
        name: str,
        device: str = "auto",
        *,
        threads: int | None = None,
        simd: str | None = None,
        chunk: int | None = None,
    ) -> None:
        config = self._configure(device, threads, simd, chunk)
        self._native = _native.Scheme(text("name", name), *config)
        self._simd = self._native.target
        self.algorithm = Algorithm(*self._native.algorithm)
        if self._kind not in (None, kind := self.algorithm.kind):
            raise InputError(
                f"name: {self.name} is a {kind}, not a {self._kind}; use ringmill.{kind.title()}"
            )

    @property
    def name(self) -> str:
        return self.algorithm.name

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.name!r}, device={self.device!r})"

    def __reduce__(self) -> tuple[object, ...]:
        return partial(type(self), self.name, **self._options), ()
