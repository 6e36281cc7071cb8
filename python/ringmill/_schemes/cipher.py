"""Public-key encryption.

The `@overload` signatures before a batch method are only for type checkers, and _batch/types.py
explains them. _batch/__init__.py describes the steps of a batch call.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, overload

from ringmill import _batch
from ringmill._batch.items import read_buffer, read_bytes
from ringmill._errors import InputError
from ringmill._native import (
    check_counts,
    gpu_of,
    output,
    read_batch,
)
from ringmill._schemes.scheme import Scheme

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from ringmill._batch.plaintexts import Plaintexts
    from ringmill._batch.types import (
        BatchLike,
        BatchT,
        BatchT2,
        ByteArray,
        BytesLike,
        DLPackArray,
        HostBatch,
        HostIntegers,
        IntegersLike,
        IntegersT,
        OutT,
    )
    from ringmill._keys import (
        HostPublicKeys,
        HostSecretKeys,
        PublicKey,
        PublicKeysLike,
        PublicKeysT,
        SecretKey,
        SecretKeysLike,
        SecretKeysT,
    )


class Cipher(Scheme):
    """Public-key encryption of short messages, by the legacy NTRUEncrypt: `Cipher("ees1171ep1")`.

    Args:
        name: The name of a cipher in `algorithms()`.
        device: "cpu", "cuda", "cuda:N" or "auto". "auto" chooses for each call, by the batch's size
            and where its data lies. A named device never falls back to another.
        threads: The CPU threads to use. The default is one for each core that the process may use.
        simd: Caps the CPU's vector instructions at "portable", "neon", "avx2" or "avx512".
        chunk: Caps the items that are worked on at a time.

    Raises:
        InputError: The name is unknown, or an option is not valid.
        DeviceError: The named device is not available.
    """

    _kind = "cipher"

    @overload
    def from_libntru(self, public: BytesLike, private: None = None) -> PublicKey: ...
    @overload
    def from_libntru(self, public: BytesLike, private: BytesLike) -> SecretKey: ...
    def from_libntru(
        self, public: BytesLike, private: BytesLike | None = None
    ) -> PublicKey | SecretKey:
        """Imports a key that libntru 0.5 exported for this parameter set.

        libntru's ciphertexts have another format, and do not decrypt here.

        Args:
            public: The exported public key.
            private: The exported private key, if it is wanted.

        Returns:
            The `PublicKey`, or with `private` the `SecretKey`.

        Raises:
            InputError: A part is malformed or of another set, or the two are no pair.
        """
        from ringmill.formats.keys import ntru_keys

        halves = (
            read_bytes("public", public),
            None if private is None else read_bytes("private", private),
        )
        raw = ntru_keys.from_libntru(self.name, *halves)
        if private is None:
            return self.public_key(raw)
        secret = self.secret_key(raw)
        try:
            secret.public_key()  # this compares the two halves
        except InputError:
            raise InputError("private: it does not belong to this public key") from None
        return secret

    def encrypt(
        self,
        public_key: PublicKey | BytesLike,
        message: BytesLike,
        *,
        coins: BytesLike | None = None,
    ) -> bytes:
        """Returns the ciphertext of a message, of `algorithm.ciphertext_size` bytes.

        Args:
            public_key: A key object, or its raw bytes.
            message: Up to `algorithm.max_message_size` bytes.
            coins: One or more salts of `algorithm.coins_size` bytes in place of fresh randomness,
                for tests.

        Raises:
            InputError: The message is too long, or the key is malformed or of another set.
        """
        return self._native.encrypt(
            self._public_reader.one(public_key),
            read_buffer("message", message),
            None if coins is None else read_buffer("coins", coins),
        )

    def decrypt(self, secret_key: SecretKey | BytesLike, ciphertext: BytesLike) -> bytes:
        """Returns the message of a ciphertext.

        Args:
            secret_key: A key object, or its raw bytes.
            ciphertext: What `encrypt` returned.

        Raises:
            DecryptionError: The ciphertext was altered, or is for another key.
            InputError: The key is malformed or of another set.
        """
        return self._native.decrypt(
            self._secret_reader.one(secret_key),
            ciphertext if type(ciphertext) is bytes else read_bytes("ciphertext", ciphertext),
        )

    @overload
    def encrypt_batch(
        self,
        public_keys: HostPublicKeys,
        messages: HostBatch,
        *,
        key_index: HostIntegers | None = None,
        coins: HostBatch | None = None,
        out: None = None,
    ) -> ByteArray: ...
    @overload
    def encrypt_batch(
        self,
        public_keys: HostPublicKeys | PublicKeysT,
        messages: HostBatch | BatchT,
        *,
        key_index: HostIntegers | IntegersT | None = None,
        coins: HostBatch | BatchT2 | None = None,
        out: OutT | None = None,
    ) -> OutT: ...
    def encrypt_batch(
        self,
        public_keys: PublicKeysLike,
        messages: BatchLike,
        *,
        key_index: IntegersLike | None = None,
        coins: BatchLike | None = None,
        out: DLPackArray | None = None,
    ) -> DLPackArray:
        """Encrypts each message.

        Args:
            public_keys: One key for all items, a batch with a key for each, or a key table.
            messages: A batch of up to `algorithm.max_message_size` bytes each.
            key_index: With a key table, the index of each item's key in it.
            coins: A batch with each message's coins, as for `encrypt`.
            out: An array to write the result to, and to return.

        Returns:
            A (count, ciphertext_size) uint8 array. It is on a GPU if an argument is.

        Raises:
            InputError: An item or its key is not valid. The message gives its index.
        """
        sizes = self.algorithm
        message_rows = read_batch("messages", messages, sizes.max_message_size)
        table, key_rows = self._public_reader.batch(public_keys, key_index)
        coin_rows = None if coins is None else read_batch("coins", coins, sizes.coins_size)
        count = message_rows.count or 0
        check_counts(count, "messages", key_rows, coin_rows)

        gpu = gpu_of(message_rows, key_rows, coin_rows)
        ciphertexts = output("out", out, (count, sizes.ciphertext_size), "u1", gpu, is_public=True)
        self._native.encrypt_batch(table, count, key_rows, ciphertexts, message_rows, coin_rows)
        result: DLPackArray = ciphertexts.array
        return result

    @overload
    def decrypt_batch(
        self,
        secret_keys: HostSecretKeys,
        ciphertexts: HostBatch,
        *,
        key_index: HostIntegers | None = None,
        out: None = None,
    ) -> Plaintexts[ByteArray, NDArray[Any]]: ...
    @overload
    def decrypt_batch(
        self,
        secret_keys: HostSecretKeys | SecretKeysT,
        ciphertexts: HostBatch | BatchT,
        *,
        key_index: HostIntegers | IntegersT | None = None,
        out: Plaintexts[OutT, Any] | OutT | None = None,
    ) -> Plaintexts[OutT, Any]: ...
    def decrypt_batch(
        self,
        secret_keys: SecretKeysLike,
        ciphertexts: BatchLike,
        *,
        key_index: IntegersLike | None = None,
        out: Plaintexts[DLPackArray, Any] | DLPackArray | None = None,
    ) -> Plaintexts[DLPackArray, Any]:
        """Decrypts each ciphertext.

        An item gives None whatever is wrong with it, even its size or key.

        Args:
            secret_keys: One key for all items, a batch with a key for each, or a key table.
            ciphertexts: A batch of ciphertexts.
            key_index: With a key table, the index of each item's key in it.
            out: An earlier result to reuse, or an array for the result's `data`.

        Returns:
            The messages. Their arrays are on a GPU if an argument is.

        Raises:
            InputError: A whole argument is wrong, such as a malformed key that all items share.
        """
        sizes = self.algorithm
        rows = read_batch("ciphertexts", ciphertexts, sizes.ciphertext_size, verdicts=True)
        table, key_rows = self._secret_reader.batch(secret_keys, key_index, verdicts=True)
        count = rows.count or 0
        check_counts(count, "ciphertexts", key_rows)

        plaintexts = _batch.plaintexts.Plaintexts
        earlier = out if out is not None and isinstance(out, plaintexts) else None
        given = (
            (out, None, None) if earlier is None else (earlier.data, earlier.lengths, earlier.ok)
        )
        data = output(
            "out", given[0], (count, sizes.max_message_size), "u1", gpu_of(rows, key_rows)
        )
        lengths = output("out.lengths", given[1], (count,), "u4", data.gpu)
        ok = output("out.ok", given[2], (count,), "b1", data.gpu, is_public=True)
        self._native.decrypt_batch(table, count, key_rows, data, lengths, ok, rows)
        return plaintexts(data.array, lengths.array, ok.array) if earlier is None else earlier
