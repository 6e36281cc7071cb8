"""The measurements of a Cipher. Each checks what its last timed call wrote."""

import os
from collections.abc import Callable, Iterator
from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ringmill import (
    Cipher,
    Device,
    DeviceArray,
    Plaintexts,
    device_empty,
    devices,
    pinned_empty,
    to_device,
)
from ringmill._arrays import Array, View
from ringmill.bench.timing import MESSAGE_SIZE, Measurement, Memory, time_calls, verify


def _on_host(array: Array, rows: int | None = None) -> NDArray[Any]:
    return View.of("array", array).rows(0, len(array) if rows is None else rows).to_numpy()


class CipherBench:
    def __init__(
        self, cipher: Cipher, device: Device, threads: int, memory: Memory, seconds: float
    ) -> None:
        self.cipher, self.device, self.threads = cipher, device, threads
        self.memory, self.seconds = memory, seconds
        self.referee = Cipher(cipher.name, "cpu", simd="portable")

    def _empty(self, shape: tuple[int, ...], dtype: DTypeLike = np.uint8) -> Array:
        if self.memory == Memory.DEVICE:
            return device_empty(shape, dtype, self.device)
        return (
            pinned_empty(shape, dtype) if self.memory == Memory.PINNED else np.zeros(shape, dtype)
        )

    def _messages(self, batch: int) -> tuple[Array, NDArray[np.uint8]]:
        """New messages in the memory under test, and a copy on the host."""
        host = np.random.default_rng().integers(0, 256, (batch, MESSAGE_SIZE), np.uint8)
        placed = (
            to_device(host, self.device)
            if self.memory == Memory.DEVICE
            else self._empty(host.shape)
        )
        if not isinstance(placed, DeviceArray):
            placed[:] = host
        return placed, host

    def _time(
        self, operation: str, keys: str, batch: int, call: Callable[[], object]
    ) -> Measurement:
        call()
        return Measurement(
            implementation="ringmill",
            algorithm=self.cipher.name,
            operation=operation,
            keys=keys,
            device=self.device.name,
            hardware=self.device.description if self.device.is_gpu else self.cipher.simd,
            threads=self.threads,
            memory=self.memory,
            copies_included=self.device.is_gpu and self.memory != Memory.DEVICE,
            batch=batch,
            **asdict(time_calls(call, batch, self.seconds)),
        )

    def singles(self) -> Iterator[Measurement]:
        cipher, message = self.cipher, os.urandom(MESSAGE_SIZE)
        last: dict[str, Any] = {}
        keygen = self._time("keygen", "-", 1, lambda: last.update(pair=cipher.keygen()))
        public, secret = last["pair"]
        encrypt = self._time(
            "encrypt", "one", 1, lambda: last.update(ciphertext=cipher.encrypt(public, message))
        )
        ciphertext = last["ciphertext"]
        decrypt = self._time(
            "decrypt", "one", 1, lambda: last.update(message=cipher.decrypt(secret, ciphertext))
        )
        verify(
            last["message"] == message == self.referee.decrypt(secret, ciphertext), "single calls"
        )
        yield from (keygen, encrypt, decrypt)

    def batches(self, batch: int) -> Iterator[Measurement]:
        cipher, sizes = self.cipher, self.cipher.algorithm
        pairs = (
            self._empty((batch, sizes.public_key_size)),
            self._empty((batch, sizes.secret_key_size)),
        )
        ciphertexts = self._empty((batch, sizes.ciphertext_size))
        keygen = self._time("keygen", "-", batch, lambda: cipher.keygen_batch(batch, out=pairs))
        shared = list(self._round_trip("one", *cipher.keygen(), ciphertexts))
        own = list(
            self._round_trip("per item", *pairs, ciphertexts)
        )  # which also checks every pair
        yield from (keygen, *shared, *own)

    def _round_trip(
        self, keys: str, public: Any, secret: Any, ciphertexts: Array
    ) -> Iterator[Measurement]:
        cipher, batch = self.cipher, len(ciphertexts)
        messages, expected = self._messages(batch)
        data = self._empty((batch, cipher.algorithm.max_message_size))
        result = Plaintexts(data, self._empty((batch,), np.uint32), self._empty((batch,), np.bool_))
        yield self._time(
            "encrypt", keys, batch, lambda: cipher.encrypt_batch(public, messages, out=ciphertexts)
        )
        yield self._time(
            "decrypt", keys, batch, lambda: cipher.decrypt_batch(secret, ciphertexts, out=result)
        )

        whole = result.all() and bool((_on_host(result.lengths) == MESSAGE_SIZE).all())
        verify(
            whole and np.array_equal(_on_host(data)[:, :MESSAGE_SIZE], expected), "the round trip"
        )
        sample = min(batch, 64)
        sample_keys = secret if keys == "one" else _on_host(secret, sample)
        refereed = self.referee.decrypt_batch(sample_keys, _on_host(ciphertexts, sample))
        verify(
            refereed == [row.tobytes() for row in expected[:sample]], "the portable code disagrees"
        )


def default_batch(device: Device, threads: int) -> int:
    if not device.is_gpu:
        return 1024 * threads
    return 1 << 20 if device.memory >= 16 << 30 else 1 << 17


def measure(
    name: str,
    device: Device,
    seconds: float,
    *,
    batch: int | None,
    threads: int | None,
    memory: Memory | None,
) -> Iterator[Measurement]:
    """Single calls, then batches: on one core and on all, or for each kind of memory on a GPU."""
    cores = devices()[0].threads
    if device.is_gpu:
        plans = [(threads or cores, place) for place in ([memory] if memory else Memory)]
    else:
        plans = [(count, Memory.HOST) for count in sorted({threads} if threads else {1, cores})]
    for i, (count, place) in enumerate(plans):
        bench = CipherBench(Cipher(name, device, threads=count), device, count, place, seconds)
        if i == 0 and place == Memory.HOST:
            yield from bench.singles()
        yield from bench.batches(batch or default_batch(device, count))
