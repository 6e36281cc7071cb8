"""The measurements of a Kem. Each checks what its last timed call wrote.

With keys "per item", every item has a raw key, whose check and expansion are part of the time.
ML-KEM's secret keys then have the expanded form, as in other libraries. With keys "seed" they are
seeds. X-Wing's are always seeds.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from ringmill import Kem
from ringmill._batch.arrays import Array
from ringmill.bench.harness import Plan, SchemeBench, on_host
from ringmill.bench.timing import Measurement, verify


class KemBench(SchemeBench):
    """Times key generation, encapsulation and decapsulation, against the portable CPU code."""

    def __init__(self, name: str, plan: Plan) -> None:
        kem = Kem(name, plan.device, threads=plan.threads)
        super().__init__(kem, plan)
        self.kem, self.reference = kem, Kem(kem.name, "cpu", simd="portable")

    def gpu_batch(self) -> int:
        return 1 << 20 if self.plan.device.memory >= 64 << 30 and self.name != "bcns" else 1 << 17

    def singles(self) -> Iterator[Measurement]:
        kem = self.kem
        last: dict[str, Any] = {}
        keygen = self.time("keygen", "-", 1, lambda: last.update(pair=kem.keygen()))
        public, secret = last["pair"]
        send = self.time("encapsulate", "one", 1, lambda: last.update(sent=kem.encapsulate(public)))
        shared, ciphertext = last["sent"]
        decapsulate = partial(kem.decapsulate, secret, ciphertext, allow_reuse=True)
        receive = self.time("decapsulate", "one", 1, lambda: last.update(got=decapsulate()))
        verify(
            last["got"]
            == shared
            == self.reference.decapsulate(secret.to_bytes(), ciphertext, allow_reuse=True),
            "single calls",
        )
        yield from (keygen, send, receive)

    def batches(self, batch: int) -> Iterator[Measurement]:
        kem, sizes = self.kem, self.kem.algorithm
        publics = self.empty((batch, sizes.public_key_size))
        sent = (
            self.empty((batch, sizes.shared_secret_size)),
            self.empty((batch, sizes.ciphertext_size)),
        )
        results: list[Measurement] = []
        if not sizes.single_use:
            results += self._round_trip("one", *kem.keygen(), sent)
        forms = {"per item": sizes.secret_key_size}
        if sizes.expanded_key_size:
            forms = {"per item": sizes.expanded_key_size, "seed": sizes.secret_key_size}
        for keys, size in forms.items():
            pairs = publics, self.empty((batch, size))
            keygen = partial(kem.keygen_batch, batch, expanded=keys != "seed")
            results.append(
                self.time_batch("keygen", keys if keys == "seed" else "-", batch, keygen, pairs)
            )
            results += list(self._round_trip(keys, *pairs, sent))[keys == "seed" :]
        yield from results

    def _round_trip(
        self, keys: str, public: Any, secret: Any, sent: tuple[Array, Array]
    ) -> Iterator[Measurement]:
        kem, (shareds, ciphertexts) = self.kem, sent
        batch, received = len(shareds), self.empty(shareds.shape)
        send = partial(kem.encapsulate_batch, public, batch)
        yield self.time_batch("encapsulate", keys, batch, send, sent)
        receive = partial(kem.decapsulate_batch, secret, ciphertexts, allow_reuse=True)
        yield self.time_batch("decapsulate", keys, batch, receive, received)
        sample = min(batch, 64)
        from_reference = self.reference.decapsulate_batch(
            secret if keys == "one" else on_host(secret, sample),
            on_host(ciphertexts, sample),
            allow_reuse=True,
        )
        verify(np.array_equal(on_host(shareds), on_host(received)), "the two sides do not agree")
        verify(
            np.array_equal(from_reference, on_host(shareds, sample)), "the portable code disagrees"
        )
