"""What Kem, Signer and Cipher share: making keys, importing them, and reading key arguments."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, overload

from ringmill._batch.items import read_buffer
from ringmill._cached import cached_property
from ringmill._checks import checked_bool, checked_int
from ringmill._errors import wrong_type
from ringmill._keys import (
    KeyPair,
    KeyPairs,
    PublicKey,
    PublicKeyTable,
    SecretKey,
    SecretKeyTable,
)
from ringmill._native import (
    check_counts,
    gpu_of,
    output,
    read_batch,
)
from ringmill._schemes.base import AlgorithmBase
from ringmill._schemes.key_reader import KeyReader

if TYPE_CHECKING:
    from ringmill._batch.types import (
        BatchLike,
        BatchT,
        ByteArray,
        BytesLike,
        DLPackArray,
        HostBatch,
        OutT,
    )
    from ringmill._keys import ListedPublicKey, ListedSecretKey, OtherPublicKey, OtherSecretKey


def output_pair(out: Any, contents: str) -> Sequence[Any]:
    """The two arrays of an `out=` pair, or two Nones. `contents` describes them for errors."""
    if out is None:
        return None, None
    if not (isinstance(out, (tuple, list)) and len(out) == 2):
        raise wrong_type("out", out, f"a pair of arrays, for {contents}")
    return out


class Scheme(AlgorithmBase):
    """An algorithm that has keys: the base of Kem, Signer and Cipher."""

    def keygen(self, *, seed: BytesLike | None = None) -> KeyPair:
        """Generates a key pair.

        Args:
            seed: `algorithm.seed_size` bytes that determine the pair. By default the operating
                system gives them.
        """
        public, secret = self._native.keygen(None if seed is None else read_buffer("seed", seed))
        name = self.algorithm.name
        public_key, secret_key = PublicKey(name, public), SecretKey(name, secret)
        secret_key._public = public_key
        return KeyPair(public_key, secret_key)

    @overload
    def keygen_batch(
        self,
        count: int | None = None,
        *,
        seeds: HostBatch | None = None,
        expanded: bool = False,
        out: None = None,
    ) -> KeyPairs[ByteArray]: ...
    @overload
    def keygen_batch(
        self,
        count: int | None = None,
        *,
        seeds: HostBatch | BatchT | None = None,
        expanded: bool = False,
        out: tuple[OutT, OutT] | None = None,
    ) -> KeyPairs[OutT]: ...
    def keygen_batch(
        self,
        count: int | None = None,
        *,
        seeds: BatchLike | None = None,
        expanded: bool = False,
        out: tuple[DLPackArray, DLPackArray] | None = None,
    ) -> KeyPairs[DLPackArray]:
        """Generates many key pairs, as raw bytes.

        Args:
            count: How many. It may be left out if there are `seeds`.
            seeds: A batch of `algorithm.seed_size` bytes for each pair.
            expanded: Gives ML-KEM's and ML-DSA's secret keys in their FIPS encoding, not as seeds.
            out: A pair of arrays to write the results to, and to return.

        Returns:
            The public keys and the secret keys, as two (count, size) uint8 arrays. They are on a
                GPU if the seeds are.
        """
        seed_rows = None if seeds is None else read_batch("seeds", seeds, self.algorithm.seed_size)
        count = checked_int("count", seed_rows.count if count is None and seed_rows else count)
        check_counts(count, "key pairs", seed_rows)
        given = output_pair(out, "public keys and secret keys")
        gpu = gpu_of(seed_rows)
        expanded_size = (
            self.algorithm.expanded_key_size if checked_bool("expanded", expanded) else 0
        )
        public_shape = count, self.algorithm.public_key_size
        secret_shape = count, expanded_size or self.algorithm.secret_key_size
        publics = output("out[0]", given[0], public_shape, "u1", gpu, is_public=True)
        secrets = output("out[1]", given[1], secret_shape, "u1", gpu)
        self._native.keygen_batch(count, publics, secrets, seed_rows)
        return KeyPairs(publics.array, secrets.array)

    def public_key(self, raw: BytesLike | OtherPublicKey) -> PublicKey:
        """Makes a key object of the bytes `raw`, or of a key of age or pyca/cryptography.

        A malformed key raises InputError.
        """
        return PublicKey(self.name, self._public_reader.imported(raw))

    def secret_key(self, raw: BytesLike | OtherSecretKey) -> SecretKey:
        """Makes a key object of the bytes `raw`, or of a key of age or pyca/cryptography.

        A malformed key raises InputError.
        """
        return SecretKey(self.name, self._secret_reader.imported(raw))

    def public_keys(self, rows: Sequence[ListedPublicKey] | BatchLike) -> PublicKeyTable:
        """Makes a key table, for `key_index=`. Each key is checked and expanded only once.

        `rows` is a batch of raw keys or a list of key objects. A malformed key raises InputError.
        """
        return PublicKeyTable(self.name, self._public_reader.table(rows))

    def secret_keys(self, rows: Sequence[ListedSecretKey] | BatchLike) -> SecretKeyTable:
        """Makes a key table, for `key_index=`. Each key is checked and expanded only once.

        `rows` is a batch of raw keys or a list of key objects. A malformed key raises InputError.
        """
        return SecretKeyTable(self.name, self._secret_reader.table(rows))

    @cached_property
    def _public_reader(self) -> KeyReader:
        return KeyReader(self._native, self.algorithm, is_secret=False)

    @cached_property
    def _secret_reader(self) -> KeyReader:
        return KeyReader(self._native, self.algorithm, is_secret=True)
