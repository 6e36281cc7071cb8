"""The options that say where and how an object's calls run. None of them changes a result."""

from typing import Any

from ringmill._checks import checked_int, checked_name


class Configured:
    """The base of every class that takes `device`, `threads`, `simd` and `chunk`."""

    _simd: str

    def _configure(
        self, device: str, threads: int | None, simd: str | None, chunk: int | None
    ) -> tuple[str, str, int, int]:
        """Keeps the options for pickling, and returns them as the fields of `ringmill_config`."""
        self._options: dict[str, Any] = {
            "device": str(device),
            "threads": threads,
            "simd": simd,
            "chunk": chunk,
        }
        return (
            checked_name("device", device),
            "" if simd is None else checked_name("simd", simd),
            0 if threads is None else checked_int("threads", threads, 1, 1024),
            0 if chunk is None else checked_int("chunk", chunk, 1),
        )

    @property
    def device(self) -> str:
        """The device that was asked for: "auto", "cpu", "cuda" or "cuda:N"."""
        return str(self._options["device"])

    @property
    def simd(self) -> str:
        """Its vector instructions on the CPU: "portable", "neon", "avx2" or "avx512"."""
        return self._simd
