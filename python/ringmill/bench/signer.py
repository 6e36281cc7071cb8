"""The measurements of a Signer. Each checks what its last timed call wrote.

With keys "per item", every item has a raw key. ML-DSA's secret keys then have the expanded form.
"""

import os
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from ringmill import Signer
from ringmill.bench.harness import Plan, SchemeBench, on_host
from ringmill.bench.timing import MESSAGE_SIZE, Measurement, verify


class SignerBench(SchemeBench):
    """Times key generation, signing and verification. The portable CPU code is the reference."""

    items_per_thread = 256

    def __init__(self, name: str, plan: Plan) -> None:
        signer = Signer(name, plan.device, threads=plan.threads)
        super().__init__(signer, plan)
        self.signer, self.reference = signer, Signer(signer.name, "cpu", simd="portable")

    def gpu_batch(self) -> int:
        is_large = self.plan.device.memory >= 64 << 30
        if self.sizes.status == "standard":
            return 1 << 19 if is_large else 1 << 17
        return 1 << 20 if is_large and self.sizes.signature_size < 2048 else 1 << 15

    def singles(self) -> Iterator[Measurement]:
        """Each call signs a new message, so the times vary as the attempts do."""
        signer = self.signer
        last: dict[str, Any] = {}
        keygen = self.time("keygen", "-", 1, lambda: last.update(pair=signer.keygen()))
        public, secret = last["pair"]
        numbers = iter(range(int.from_bytes(os.urandom(8)), 1 << 65))

        def sign() -> None:
            message = last["message"] = next(numbers).to_bytes(MESSAGE_SIZE)
            last["signature"] = signer.sign(secret, message)

        signing = self.time("sign", "one", 1, sign)
        claim = last["signature"], last["message"]
        verifying = self.time("verify", "one", 1, lambda: signer.verify(public, *claim))
        verify(
            bool(self.reference.verify_batch(public, [claim[0]], [claim[1]]).all()), "single calls"
        )
        yield from (keygen, signing, verifying)

    def batches(self, batch: int) -> Iterator[Measurement]:
        signer, sizes = self.signer, self.signer.algorithm
        # Key pairs are slow to make and large, so the batches with a key per item are smaller.
        few = self.plan.batch or max(batch // (2 if sizes.expanded_key_size else 16), 1)
        secret_size = sizes.expanded_key_size or sizes.secret_key_size
        pairs = self.empty((few, sizes.public_key_size)), self.empty((few, secret_size))
        keygen = self.time_batch(
            "keygen", "-", few, partial(signer.keygen_batch, few, expanded=True), pairs
        )
        shared = list(self._round_trip("one", *signer.keygen(), batch))
        own = list(self._round_trip("per item", *pairs, few))  # also checks every pair
        yield from (keygen, *shared, *own)

    def _round_trip(self, keys: str, public: Any, secret: Any, batch: int) -> Iterator[Measurement]:
        signer = self.signer
        texts = np.random.default_rng().integers(0, 256, (batch, MESSAGE_SIZE), np.uint8)
        messages, ok = self.copy_in(texts), self.empty((batch,), np.bool_)
        signatures = self.empty((batch, signer.algorithm.signature_size))
        sign, attempts = (
            partial(signer.sign_batch, secret, messages),
            self.empty((batch,), np.uint32),
        )
        sign(attempts=attempts)
        mean = max(float(on_host(attempts).mean()), 1)
        yield self.time_batch("sign", keys, batch, sign, signatures, mean)
        yield self.time_batch(
            "verify", keys, batch, partial(signer.verify_batch, public, signatures, messages), ok
        )
        sample = min(batch, 64)
        sample_keys = public if keys == "one" else on_host(public, sample)
        from_reference = self.reference.verify_batch(
            sample_keys, on_host(signatures, sample), texts[:sample]
        )
        verify(bool(ok.all() and from_reference.all()), "a signature is not valid")
