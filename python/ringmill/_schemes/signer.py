"""Signatures.

The `@overload` signatures before a batch method are only for type checkers, and _batch/types.py
explains them. _batch/__init__.py describes the steps of a batch call.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypeAlias, overload

from ringmill import _batch
from ringmill._batch.items import is_one_item, read_buffer, read_bytes
from ringmill._checks import checked_bool, checked_name
from ringmill._errors import InputTypeError, wrong_type
from ringmill._native import (
    Rows,
    check_counts,
    gpu_of,
    output,
    read_batch,
)
from ringmill._schemes.mu import MuHasher
from ringmill._schemes.scheme import Scheme
from ringmill.formats.keys.pyca_keys import pyca_kind

if TYPE_CHECKING:
    from ringmill._batch.types import (
        BatchLike,
        BatchT,
        BatchT2,
        BatchT3,
        BufferLike,
        ByteArray,
        BytesLike,
        DLPackArray,
        HostBatch,
        HostIntegers,
        IntegersLike,
        IntegersT,
        OutT,
    )
    from ringmill._batch.verdicts import Verdicts
    from ringmill._keys import (
        HostPublicKeys,
        HostSecretKeys,
        OnePublicKey,
        OneSecretKey,
        PublicKeysLike,
        PublicKeysT,
        SecretKeysLike,
        SecretKeysT,
    )

_TYPICAL_MESSAGE_SIZE = 64  # bytes; it only sets how many items of a list go in one window
_Framing: TypeAlias = tuple[bytes, str | None, bool] | None


def _signing_mode(deterministic: bool | None) -> int:
    """The C ABI's mode: 0 for the algorithm's default, 1 for hedged, 2 for deterministic."""
    if deterministic is None:
        return 0
    try:
        return 2 if checked_bool("deterministic", deterministic) else 1
    except InputTypeError:
        raise wrong_type("deterministic", deterministic, "True, False or None") from None


def _framing(context: Any, prehash: str | None, external_mu: bool) -> _Framing:
    """The fields of `ringmill_framing`, which say how ML-DSA forms M'; None for the defaults."""
    if type(context) is bytes and not context and prehash is None and external_mu is False:
        return None
    return (
        read_bytes("context", context),
        None if prehash is None else checked_name("prehash", prehash),
        checked_bool("external_mu", external_mu),
    )


def _contexts(context: Any, *, verdicts: bool) -> tuple[Any, Rows | None]:
    """Returns (context, None) if all items share a context, and (b"", rows) if each has its own."""
    if is_one_item(context) or isinstance(context, str):
        return context, None
    return b"", read_batch("context", context, _TYPICAL_MESSAGE_SIZE, verdicts=verdicts)


class Signer(Scheme):
    """Signatures of messages of any length: `Signer("ML-DSA-65")`.

    Args:
        name: The name of a signer in `algorithms()`.
        device: "cpu", "cuda", "cuda:N" or "auto". "auto" chooses for each call, by the batch's size
            and where its data lies. A named device never falls back to another.
        threads: The CPU threads to use. The default is one for each core that the process may use.
        simd: Caps the CPU's vector instructions at "portable", "neon", "avx2" or "avx512".
        chunk: Caps the items that are worked on at a time.

    Raises:
        InputError: The name is unknown, or an option is not valid.
        DeviceError: The named device is not available.
    """

    _kind = "signer"

    def sign(
        self,
        secret_key: OneSecretKey,
        message: BufferLike,
        *,
        context: BytesLike = b"",
        prehash: str | None = None,
        external_mu: bool = False,
        deterministic: bool | None = None,
        coins: BytesLike | None = None,
    ) -> bytes:
        """Returns the signature of a message, of `algorithm.signature_size` bytes.

        Args:
            secret_key: A key object, or its raw bytes.
            message: Bytes of any length.
            context: ML-DSA only. Up to 255 bytes that the verifier must give too.
            prehash: ML-DSA only. The name of a hash function, such as "sha512". The message is then
                a digest by that function (HashML-DSA).
            external_mu: ML-DSA only. The message is the 64-byte digest of a `mu_hasher`.
            deterministic: Whether to sign with no fresh randomness. By default only NTRU-MLS does.
            coins: `algorithm.coins_size` bytes in place of fresh randomness, for tests.

        Raises:
            InputError: The key is malformed or of another algorithm, or an option does not apply.
        """
        return self._native.sign(
            self._secret_reader.one(secret_key),
            read_buffer("message", message),
            _framing(context, prehash, external_mu),
            _signing_mode(deterministic),
            None if coins is None else read_buffer("coins", coins),
        )

    def verify(
        self,
        public_key: OnePublicKey,
        signature: BufferLike,
        message: BufferLike,
        *,
        context: BytesLike = b"",
        prehash: str | None = None,
        external_mu: bool = False,
    ) -> None:
        """Returns None if the signature is valid, and otherwise raises.

        Args:
            public_key: A key object, or its raw bytes.
            signature: The signature to check.
            message: The bytes that were signed.
            context, prehash, external_mu: As they were given to `sign`.

        Raises:
            InvalidSignature: The signature is not valid for this key and message.
            InputError: The key is malformed or of another algorithm, or an option does not apply.
        """
        self._native.verify(
            self._public_reader.one(public_key),
            read_buffer("signature", signature),
            read_buffer("message", message),
            _framing(context, prehash, external_mu),
        )

    @overload
    def sign_batch(
        self,
        secret_keys: HostSecretKeys,
        messages: HostBatch,
        *,
        key_index: HostIntegers | None = None,
        context: BytesLike | HostBatch = b"",
        prehash: str | None = None,
        external_mu: bool = False,
        deterministic: bool | None = None,
        coins: HostBatch | None = None,
        out: None = None,
        attempts: DLPackArray | None = None,
    ) -> ByteArray: ...
    @overload
    def sign_batch(
        self,
        secret_keys: HostSecretKeys | SecretKeysT,
        messages: HostBatch | BatchT,
        *,
        key_index: HostIntegers | IntegersT | None = None,
        context: BytesLike | HostBatch | BatchT2 = b"",
        prehash: str | None = None,
        external_mu: bool = False,
        deterministic: bool | None = None,
        coins: HostBatch | BatchT3 | None = None,
        out: OutT | None = None,
        attempts: DLPackArray | None = None,
    ) -> OutT: ...
    def sign_batch(
        self,
        secret_keys: SecretKeysLike,
        messages: BatchLike,
        *,
        key_index: IntegersLike | None = None,
        context: BytesLike | BatchLike = b"",
        prehash: str | None = None,
        external_mu: bool = False,
        deterministic: bool | None = None,
        coins: BatchLike | None = None,
        out: DLPackArray | None = None,
        attempts: DLPackArray | None = None,
    ) -> DLPackArray:
        """Signs each message.

        Args:
            secret_keys: One key for all items, a batch with a key for each, or a key table.
            messages: A batch of messages of any lengths.
            key_index: With a key table, the index of each item's key in it.
            context: ML-DSA only. Up to 255 bytes for all items, or a batch with one for each.
            prehash, external_mu, deterministic: As for `sign`.
            coins: A batch of `algorithm.coins_size` bytes in place of fresh randomness, for tests.
            out: An array to write the result to, and to return.
            attempts: A uint32 array that receives, for each message, the number of attempts that a
                serial signer would have made.

        Returns:
            A (count, signature_size) uint8 array. It is on a GPU if an argument is.

        Raises:
            InputError: An item or its key is not valid. The message gives its index.
        """
        sizes = self.algorithm
        rows = read_batch("messages", messages, _TYPICAL_MESSAGE_SIZE)
        table, key_rows = self._secret_reader.batch(secret_keys, key_index)
        coin_rows = None if coins is None else read_batch("coins", coins, sizes.coins_size)
        count = rows.count or 0
        context, contexts = _contexts(context, verdicts=False)
        framing = _framing(context, prehash, external_mu)
        check_counts(count, "messages", key_rows, contexts, coin_rows)

        gpu = gpu_of(rows, key_rows, contexts, coin_rows)
        signatures = output("out", out, (count, sizes.signature_size), "u1", gpu, is_public=True)
        attempt_rows = (
            None if attempts is None else output("attempts", attempts, (count,), "u4", gpu)
        )
        self._native.sign_batch(
            table,
            framing,
            _signing_mode(deterministic),
            count,
            key_rows,
            signatures,
            attempt_rows,
            rows,
            contexts,
            coin_rows,
        )
        result: DLPackArray = signatures.array
        return result

    @overload
    def verify_batch(
        self,
        public_keys: HostPublicKeys,
        signatures: HostBatch,
        messages: HostBatch,
        *,
        key_index: HostIntegers | None = None,
        context: BytesLike | HostBatch = b"",
        prehash: str | None = None,
        external_mu: bool = False,
        out: None = None,
    ) -> Verdicts: ...
    @overload
    def verify_batch(
        self,
        public_keys: HostPublicKeys | PublicKeysT,
        signatures: HostBatch | BatchT,
        messages: HostBatch | BatchT2,
        *,
        key_index: HostIntegers | IntegersT | None = None,
        context: BytesLike | HostBatch | BatchT3 = b"",
        prehash: str | None = None,
        external_mu: bool = False,
        out: OutT | None = None,
    ) -> OutT: ...
    def verify_batch(
        self,
        public_keys: PublicKeysLike,
        signatures: BatchLike,
        messages: BatchLike,
        *,
        key_index: IntegersLike | None = None,
        context: BytesLike | BatchLike = b"",
        prehash: str | None = None,
        external_mu: bool = False,
        out: DLPackArray | None = None,
    ) -> DLPackArray:
        """Checks each signature.

        An item is False whatever is wrong with it, even its size or its key.

        Args:
            public_keys: One key for all items, a batch with a key for each, or a key table.
            signatures: A batch of signatures.
            messages: A batch with the message of each.
            key_index: With a key table, the index of each item's key in it.
            context: ML-DSA only. Up to 255 bytes for all items, or a batch with one for each.
            prehash, external_mu: As they were given to `sign`.
            out: An array to write the result to, and to return.

        Returns:
            A bool for each item, as `Verdicts`, or as a `DeviceArray` if an argument is on a GPU.

        Raises:
            InputError: A whole argument is wrong, such as a malformed key that all items share.
        """
        rows = read_batch("signatures", signatures, self.algorithm.signature_size, verdicts=True)
        message_rows = read_batch("messages", messages, _TYPICAL_MESSAGE_SIZE, verdicts=True)
        table, key_rows = self._public_reader.batch(public_keys, key_index, verdicts=True)
        count = rows.count or 0
        context, contexts = _contexts(context, verdicts=True)
        framing = _framing(context, prehash, external_mu)
        check_counts(count, "signatures", message_rows, key_rows, contexts)

        gpu = gpu_of(rows, message_rows, key_rows, contexts)
        ok = output("out", out, (count,), "b1", gpu, is_public=True)
        self._native.verify_batch(table, framing, count, key_rows, ok, rows, message_rows, contexts)
        is_new_on_host = out is None and gpu is None
        result: DLPackArray = (
            ok.array.view(_batch.verdicts.Verdicts) if is_new_on_host else ok.array
        )
        return result

    def mu_hasher(self, key: OnePublicKey | OneSecretKey, *, context: BytesLike = b"") -> MuHasher:
        """Starts hashing a message for ML-DSA, so that one of any size can be signed or verified.

        Args:
            key: Either key object of the pair, or the raw public key.
            context: Up to 255 bytes that the verifier must give too.

        Raises:
            InputError: The algorithm is not ML-DSA, or the key or the context is not valid.
        """
        kind = pyca_kind(key)
        handle = (self._secret_reader if kind and kind.is_secret else self._public_reader).one(key)
        return MuHasher(self._native, self._native.mu_start(handle, read_bytes("context", context)))
