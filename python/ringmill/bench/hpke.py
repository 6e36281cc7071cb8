"""The measurements of an Hpke. Each checks what its last timed call wrote.

The KDF is HKDF-SHA256, and `info` and `aad` are empty. Keys "per item" are as in kem.py.
"""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ringmill import Hpke, Kem, OpenedRecords, SealedRecords
from ringmill._batch.arrays import Array
from ringmill.bench.harness import Plan, SchemeBench, on_host
from ringmill.bench.timing import Measurement, verify
from ringmill.bench.work import of_hpke

HPKE = "hpke"
_USUAL_RECORD_SIZE = 256


@dataclass(frozen=True)
class Case:
    """A KEM, an AEAD, and the bytes in each record."""

    kem: str
    aead: str
    record_size: int

    @property
    def name(self) -> str:
        """What the results call it."""
        return f"HPKE, {self.kem}, {self.aead}, {self.record_size} bytes"

    @staticmethod
    def combine(kems: Sequence[str], aeads: Sequence[str], sizes: Sequence[int]) -> "list[Case]":
        """Every combination. An empty sequence stands for the default."""
        usual = Hpke(device="cpu")
        suites = [
            Hpke(kem, aead=aead, device="cpu")  # which checks the names
            for kem, aead in product(kems or [usual.name], aeads or [usual.aead])
        ]
        return [
            Case(suite.name, suite.aead, size)
            for suite, size in product(suites, sizes or [_USUAL_RECORD_SIZE])
        ]

    def records(self, count: int) -> NDArray[np.uint8]:
        """A row of random bytes for each record."""
        data = np.random.default_rng().bytes(count * self.record_size)
        return np.frombuffer(data, np.uint8).reshape(count, self.record_size)


class HpkeBench(SchemeBench):
    """Times sealing and opening. The portable CPU code is the reference."""

    def __init__(self, case: Case, plan: Plan) -> None:
        self.hpke = Hpke(case.kem, aead=case.aead, device=plan.device, threads=plan.threads)
        super().__init__(self.hpke, plan)
        self.case, self.name = case, case.name
        self.reference = Hpke(case.kem, aead=case.aead, device="cpu", simd="portable")
        self.items_per_thread = self._that_fit(self.items_per_thread, 16 << 20)

    def _that_fit(self, count: int, size: int) -> int:
        """`count`, or as many records as fit in `size` bytes if that is less, but at least one."""
        return max(min(count, size // max(self.case.record_size, 1)), 1)

    def gpu_batch(self) -> int:
        count = 1 << 20 if self.plan.device.memory >= 64 << 30 else 1 << 17
        return self._that_fit(count, 1024 * count)

    def singles(self) -> Iterator[Measurement]:
        hpke, record = self.hpke, os.urandom(self.case.record_size)
        public, secret = hpke.keygen()
        last: dict[str, Any] = {}
        seal = self.time("seal", "one", 1, lambda: last.update(sealed=hpke.seal(public, record)))
        sealed = last["sealed"]
        opening = self.time("open", "one", 1, lambda: last.update(got=hpke.open(secret, sealed)))
        verify([last["got"]] == [record] == self._opened(secret, [sealed]), "single calls")
        yield from (seal, opening)

    def batches(self, batch: int) -> Iterator[Measurement]:
        kem = Kem(self.case.kem, self.plan.device, threads=self.plan.threads)
        shared = list(self._round_trip("one", *self.hpke.keygen(), batch))
        publics, secrets = map(self.copy_in, kem.keygen_batch(batch, expanded=True))
        own = list(self._round_trip("per item", publics, secrets, batch))
        yield from (*shared, *own)

    def _opened(self, secret: Any, sealed: list[bytes]) -> list[bytes | None]:
        return list(self.reference.open_batch(secret, sealed))

    def _ragged(self, batch: int, size: int) -> tuple[Array, Array]:
        """The data and the offsets of a result whose items have `size` bytes each."""
        offsets = np.arange(batch + 1, dtype=np.int64) * size
        return self.empty((batch * size,)), self.copy_in(offsets)

    def _round_trip(self, keys: str, public: Any, secret: Any, batch: int) -> Iterator[Measurement]:
        hpke, size, expected = self.hpke, self.case.record_size, self.case.records(batch)
        sealed = SealedRecords(*self._ragged(batch, size + hpke.overhead))
        opened = OpenedRecords(*self._ragged(batch, size), self.empty((batch,), np.bool_))
        for operation, call, out in (
            ("seal", partial(hpke.seal_batch, public, self.copy_in(expected)), sealed),
            ("open", partial(hpke.open_batch, secret, sealed), opened),
        ):
            work = of_hpke(self.sizes, operation, keys, size)
            yield self.time_into(out, operation, keys, batch, call, work=work)

        is_equal = np.array_equal(on_host(opened.data), expected.reshape(-1))
        verify(opened.all() and is_equal, "the round trip")
        sample = self._that_fit(min(batch, 64), 1 << 20)
        sample_keys = secret if keys == "one" else on_host(secret, sample)
        verify(
            self._opened(sample_keys, sealed[:sample]) == opened[:sample],
            "the portable code disagrees",
        )
