"""The measurements of a Cipher. Each checks what its last timed call wrote."""

import os
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from ringmill import Cipher, Plaintexts
from ringmill._batch.arrays import Array
from ringmill.bench.harness import Plan, SchemeBench, on_host
from ringmill.bench.timing import MESSAGE_SIZE, Measurement, verify


class CipherBench(SchemeBench):
    """Times key generation, encryption and decryption. The portable CPU code is the reference."""

    def __init__(self, name: str, plan: Plan) -> None:
        cipher = Cipher(name, plan.device, threads=plan.threads)
        super().__init__(cipher, plan)
        self.cipher, self.reference = cipher, Cipher(cipher.name, "cpu", simd="portable")

    def gpu_batch(self) -> int:
        return 1 << 20 if self.plan.device.memory >= 16 << 30 else 1 << 17

    def singles(self) -> Iterator[Measurement]:
        cipher, message = self.cipher, os.urandom(MESSAGE_SIZE)
        last: dict[str, Any] = {}
        keygen = self.time("keygen", "-", 1, lambda: last.update(pair=cipher.keygen()))
        public, secret = last["pair"]
        encrypt = self.time(
            "encrypt", "one", 1, lambda: last.update(ciphertext=cipher.encrypt(public, message))
        )
        ciphertext = last["ciphertext"]
        decrypt = self.time(
            "decrypt", "one", 1, lambda: last.update(message=cipher.decrypt(secret, ciphertext))
        )
        verify(
            last["message"] == message == self.reference.decrypt(secret, ciphertext), "single calls"
        )
        yield from (keygen, encrypt, decrypt)

    def batches(self, batch: int) -> Iterator[Measurement]:
        cipher, sizes = self.cipher, self.cipher.algorithm
        pairs = (
            self.empty((batch, sizes.public_key_size)),
            self.empty((batch, sizes.secret_key_size)),
        )
        ciphertexts = self.empty((batch, sizes.ciphertext_size))
        keygen = self.time_batch("keygen", "-", batch, partial(cipher.keygen_batch, batch), pairs)
        shared = list(self._round_trip("one", *cipher.keygen(), ciphertexts))
        own = list(self._round_trip("per item", *pairs, ciphertexts))  # also checks every pair
        yield from (keygen, *shared, *own)

    def _round_trip(
        self, keys: str, public: Any, secret: Any, ciphertexts: Array
    ) -> Iterator[Measurement]:
        cipher, batch = self.cipher, len(ciphertexts)
        expected = np.random.default_rng().integers(0, 256, (batch, MESSAGE_SIZE), np.uint8)
        messages = self.copy_in(expected)
        data = self.empty((batch, cipher.algorithm.max_message_size))
        result = Plaintexts(data, self.empty((batch,), np.uint32), self.empty((batch,), np.bool_))
        yield self.time_batch(
            "encrypt", keys, batch, partial(cipher.encrypt_batch, public, messages), ciphertexts
        )
        yield self.time_batch(
            "decrypt", keys, batch, partial(cipher.decrypt_batch, secret, ciphertexts), result
        )

        complete = result.all() and bool((on_host(result.lengths) == MESSAGE_SIZE).all())
        verify(
            complete and np.array_equal(on_host(data)[:, :MESSAGE_SIZE], expected), "the round trip"
        )
        sample = min(batch, 64)
        sample_keys = secret if keys == "one" else on_host(secret, sample)
        from_reference = self.reference.decrypt_batch(sample_keys, on_host(ciphertexts, sample))
        verify(
            from_reference == [row.tobytes() for row in expected[:sample]],
            "the portable code disagrees",
        )
