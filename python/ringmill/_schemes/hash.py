"""Hashes: of one message, of a batch, and of streams."""

from __future__ import annotations

import array
import copy
import sys
import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Self, overload

from ringmill import _batch, _native
from ringmill._batch.items import read_buffer, read_bytes
from ringmill._checks import checked_int
from ringmill._errors import InputError, wrong_type
from ringmill._native import (
    Rows,
    check_counts,
    output,
    read_batch,
    read_shared,
)
from ringmill._numpy_import import import_after_numpy
from ringmill._schemes.base import AlgorithmBase

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from ringmill._batch.types import (
        BatchLike,
        BatchT,
        BufferLike,
        ByteArray,
        BytesLike,
        DLPackArray,
        HostBatch,
        HostIntegers,
        Integer,
        OutT,
    )


def _message(data: Any) -> bytes | memoryview:
    """The message's bytes. As in hashlib, a contiguous numeric array stands for its memory."""
    if type(data) is bytes:
        return data
    is_ndarray = type(data) is getattr(sys.modules.get("numpy"), "ndarray", None)
    if is_ndarray and data.dtype.kind in "biufc" and data.flags.c_contiguous:
        data = data.reshape(-1).view("u1")
    elif isinstance(data, memoryview | array.array) and memoryview(data).c_contiguous:
        return memoryview(data).cast("B") if memoryview(data).nbytes else b""
    return read_buffer("message", data)


def _unused_bits(value: Any) -> Rows | None:
    if value is None:
        return None
    np = import_after_numpy("numpy")

    if isinstance(value, int | np.integer):
        return read_shared("unused_bits", bytes([checked_int("unused_bits", value, 0, 7)]))
    counts = _batch.read.read_integers("unused_bits", value).data.to_numpy().copy()
    for i in np.flatnonzero((counts < 0) | (counts > 7))[:1]:
        raise InputError(f"unused_bits[{i}]: got {counts[i]}, expected 0 to 7")
    return read_batch("unused_bits", counts.astype(np.uint8).reshape(-1, 1), 1)


class Hash(AlgorithmBase):
    """Hashes of messages of any length: `Hash("swifftx-256")`.

    "swifftx-compress" is the exception: it takes exactly 256 bytes.

    Args:
        name: The name of a hash in `algorithms()`.
        salt: `algorithm.salt_size` bytes that every digest depends on.
        device: "cpu", "cuda", "cuda:N" or "auto". "auto" chooses for each call, by the batch's size
            and where its data lies. A named device never falls back to another.
        threads: The CPU threads to use. The default is one for each core that the process may use.
        simd: Caps the CPU's vector instructions at "portable", "neon", "avx2" or "avx512".
        chunk: Caps the items that are worked on at a time.

    Raises:
        InputError: The name is unknown, or an option is not valid.
        DeviceError: The named device is not available.
    """

    _kind = "hash"

    def __init__(
        self,
        name: str,
        device: str = "auto",
        *,
        salt: BytesLike | None = None,
        threads: int | None = None,
        simd: str | None = None,
        chunk: int | None = None,
    ) -> None:
        super().__init__(name, device, threads=threads, simd=simd, chunk=chunk)
        self._options["salt"] = salt = None if salt is None else read_bytes("salt", salt)
        has_state = self.algorithm.state_size or salt is not None
        self._start = _native.hash_start(self._native, salt) if has_state else None

    @property
    def digest_size(self) -> int:
        """The bytes in a digest."""
        return self.algorithm.digest_size

    def digest(self, message: BufferLike | NDArray[Any], *, unused_bits: int = 0) -> bytes:
        """Returns the digest of one message.

        Args:
            message: Bytes, or a contiguous numeric array, which stands for its memory.
            unused_bits: How many low bits of the last byte are no part of the message, 0 to 7.
        """
        if checked_int("unused_bits", unused_bits, 0, 7):
            data = _message(message)
            return self.digest_batch([data], unused_bits=unused_bits).tobytes()
        return _native.hash(self._native, self._start, _message(message))

    @overload
    def digest_batch(
        self,
        messages: HostBatch,
        *,
        after: Sequence[HashStream] | None = None,
        unused_bits: Integer | HostIntegers | DLPackArray | None = None,
        out: None = None,
    ) -> ByteArray: ...
    @overload
    def digest_batch(
        self,
        messages: HostBatch | BatchT,
        *,
        after: Sequence[HashStream] | None = None,
        unused_bits: Integer | HostIntegers | DLPackArray | None = None,
        out: OutT | None = None,
    ) -> OutT: ...
    def digest_batch(
        self,
        messages: BatchLike,
        *,
        after: Sequence[HashStream] | None = None,
        unused_bits: Integer | HostIntegers | DLPackArray | None = None,
        out: DLPackArray | None = None,
    ) -> DLPackArray:
        """Hashes each message.

        Args:
            messages: A batch of messages of any lengths.
            after: A stream for each message. Each digest is then of that stream followed by the
                message, and the streams are left as they are.
            unused_bits: As for `digest`: one number for all messages, or one for each.
            out: An array to write the result to, and to return.

        Returns:
            A (count, digest_size) uint8 array. It is on a GPU if the messages are.
        """
        rows = read_batch("messages", messages, self.algorithm.block_size)
        count, unused = rows.count or 0, _unused_bits(unused_bits)
        states: Rows | None = None
        if after is not None:
            states = self._states_of("after", after)
        elif self._start is not None:
            states = read_shared("state", self._start)
        check_counts(count, "messages", states, unused)
        digests = output("out", out, (count, self.digest_size), "u1", rows.gpu)
        _native.hash_batch(self._native, count, digests, states, rows, unused)
        result: DLPackArray = digests.array
        return result

    def new(
        self, message: BufferLike | NDArray[Any] = b"", *, usedforsecurity: bool = True
    ) -> HashStream:
        """Starts a stream like hashlib's, so `hashlib.file_digest(file, hasher.new)` works.

        `message` is its first part. `usedforsecurity` is hashlib's option, and is ignored.
        "swifftx-compress" has no streams, and raises InputError.
        """
        if self._start is None:
            raise InputError(f"new: {self.name} takes one whole block; use digest")
        stream = HashStream(self, self._start)
        if type(message) is not bytes or message:
            stream.update(message)
        return stream

    def update_batch(self, streams: Sequence[HashStream], messages: BatchLike) -> None:
        """Appends each of a batch of `messages` to its stream in `streams`.

        After an error no stream has changed. No stream may be there twice, and no other thread may
        be updating them.
        """
        rows = read_batch("messages", messages, self.algorithm.block_size)
        count, states = rows.count or 0, self._states_of("streams", streams)
        check_counts(count, "messages", states)
        if len(set(map(id, streams))) < count:
            raise InputError("streams: one stream is there twice")
        shape = count, self.algorithm.state_size
        result = output("states", None, shape, "u1", None)
        _native.hash_update_batch(self._native, count, result, states, rows)
        for stream, state in zip(streams, result.array, strict=True):
            stream._state = state.tobytes()

    def _states_of(self, name: str, streams: Sequence[HashStream]) -> Rows:
        if not isinstance(streams, Sequence):
            raise wrong_type(name, streams, "a list of streams from new()")
        for i, stream in enumerate(streams):
            if not isinstance(stream, HashStream):
                raise wrong_type(f"{name}[{i}]", stream, "a stream from new()")
            if stream.name != self.name:
                raise InputError(
                    f"{name}[{i}]: got a stream of {stream.name}, expected {self.name}"
                )
        np = import_after_numpy("numpy")
        size = self.algorithm.state_size
        joined = np.frombuffer(b"".join(stream._state for stream in streams), np.uint8)
        return read_batch(name, joined.reshape(len(streams), size), size)


class HashStream:
    """A message being hashed, from `Hash.new`, with the interface of hashlib. It can be pickled."""

    def __init__(self, hasher: Hash, state: bytes) -> None:
        self._hasher, self._state, self._lock = hasher, state, threading.Lock()

    @property
    def name(self) -> str:
        """The name of the hash function."""
        return self._hasher.name

    @property
    def digest_size(self) -> int:
        """The bytes in a digest."""
        return self._hasher.digest_size

    @property
    def block_size(self) -> int:
        """The bytes of a message that the hash takes in one step."""
        return self._hasher.algorithm.block_size

    def update(self, message: BufferLike | NDArray[Any], /) -> None:
        """Appends the bytes of `message`. If the call fails, nothing is appended."""
        with self._lock:
            self._state = _native.hash_update(self._hasher._native, self._state, _message(message))

    def digest(self) -> bytes:
        """The digest of the message so far. More can be appended afterwards."""
        return _native.hash(self._hasher._native, self._state, b"")

    def hexdigest(self) -> str:
        """The digest in hexadecimal."""
        return self.digest().hex()

    def copy(self) -> Self:
        """An independent stream of the same message so far."""
        return copy.copy(self)

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self._hasher, self._state)

    def __repr__(self) -> str:
        return f"<HashStream of {self.name}>"
