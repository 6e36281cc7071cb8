"""Reads the key argument of a call, in any of its forms."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from ringmill import _batch, _native
from ringmill._batch.items import is_one_item, read_buffer
from ringmill._errors import InputError, wrong_type
from ringmill._keys import X_WING, AgeKey, AgeSecretKey, PublicKey, SecretKey, _Key, _Keys
from ringmill._registry import Algorithm
from ringmill.formats.keys.pyca_keys import pyca_kind

if TYPE_CHECKING:
    from ringmill._batch.types import IntegersLike


def _is_2d_array(value: Any) -> bool:
    return hasattr(value, "__dlpack_device__") and len(getattr(value, "shape", ())) == 2


class KeyReader:
    """Reads a scheme's public keys, or its secret keys."""

    def __init__(self, scheme: _native.Scheme, algorithm: Algorithm, *, is_secret: bool) -> None:
        self._scheme, self._algorithm, self._is_secret = scheme, algorithm, is_secret
        self._type = SecretKey if is_secret else PublicKey
        self._name = "secret_key" if is_secret else "public_key"
        self._plural = f"{self._name}s"
        secret_size = max(algorithm.secret_key_size, algorithm.expanded_key_size)
        self._size = secret_size if is_secret else algorithm.public_key_size
        self._pyca_exports: dict[type, Callable[[Any], bytes]] = {}  # for classes that were checked

    def imported(self, raw: Any) -> _native.Keys:
        """A new handle for a raw key, or for a key of age or pyca/cryptography."""
        return self._scheme.import_key(self._is_secret, self._raw_key(self._name, raw))

    def one(self, key: Any) -> _native.Keys:
        """The handle for a single call's key."""
        if isinstance(key, _Key):
            return key._handle
        if isinstance(key, AgeKey):
            self._check_age_key(self._name, key)
            return key._x_wing._handle
        is_raw = isinstance(key, (bytes, bytearray, memoryview)) or hasattr(
            key, "__dlpack_device__"
        )
        if not is_raw and not pyca_kind(key):
            raise wrong_type(self._name, key, "a key object or its raw bytes")
        return self.imported(key)

    def table(self, keys: Any) -> _native.Keys:
        """A new table of a batch of keys."""
        rows = self._rows(keys, verdicts=False)
        joined = self._scheme.join_keys(rows, self._type)
        if joined is None and (objects := self._age_keys_as_objects(keys, rows)):
            joined = self._scheme.join_keys(objects, self._type)
        if joined is not None:
            return joined
        if rows.gpu is not None:  # the C ABI imports keys from host memory only
            if not _batch.arrays.is_array(keys):
                raise InputError(f"{rows.name}: a table from a device needs one 2-D array")
            rows = self._rows(_batch.arrays.View.of(rows.name, keys).to_numpy(), verdicts=False)
        return self._scheme.import_keys(self._is_secret, rows)

    def batch(
        self, keys: Any, key_index: IntegersLike | None, verdicts: bool = False
    ) -> tuple[_native.Keys | None, _native.Rows | None]:
        """A batch call's keys, as the C ABI's `ringmill_batch_keys` has them.

        The result is (key, None) for one key object, (table, indices) for a table or a list of key
        objects, and (None, rows) for raw keys.
        """
        if key_index is not None:
            return self._indexed(keys, key_index, verdicts)
        if isinstance(keys, _Key):
            return keys._handle, None
        if type(keys) is not list and not _is_2d_array(keys):
            if isinstance(keys, AgeKey):
                return self.one(keys), None
            if isinstance(keys, _Keys):
                raise InputError(f"{self._plural}: a key table needs key_index=")
            if is_one_item(keys):
                return None, _native.read_shared(self._name, keys)
            if pyca_kind(keys):
                return None, _native.read_shared(self._name, self._raw_key(self._name, keys))
            if _batch.columns.is_column(keys):
                keys = _batch.columns.read_column(self._plural, keys)
                if indexed := self._dictionary_as_table(keys, verdicts):
                    return indexed
        rows = self._rows(keys, verdicts)
        indexed = self._scheme.index_keys(rows, self._type)
        if indexed is None and (objects := self._age_keys_as_objects(keys, rows)):
            indexed = self._scheme.index_keys(objects, self._type)
        return indexed or (None, rows)

    def _indexed(
        self, keys: Any, key_index: IntegersLike, verdicts: bool
    ) -> tuple[_native.Keys, _native.Rows]:
        if isinstance(keys, _Keys) and not isinstance(keys, _Key):
            return keys._handle, _native.read_integers("key_index", key_index, verdicts)
        if isinstance(keys, _Key | AgeKey) or is_one_item(keys) or pyca_kind(keys):
            raise InputError(f"key_index: it needs a key table, but {self._plural} is one key")
        table, index = self.table(keys), _native.read_integers("key_index", key_index, verdicts)
        is_array = _batch.arrays.is_array(keys) and not _batch.arrow_rows.is_arrow(keys)
        if index.gpu is None and is_array:  # so that the result goes where the keys are
            index.gpu = _native.layout_of(self._plural, keys).gpu
        return table, index

    def _dictionary_as_table(
        self, column: Any, verdicts: bool
    ) -> tuple[_native.Keys, _native.Rows] | None:
        """A table and indices for an Arrow dictionary column, so that each key is expanded once.

        Returns None for any other column, if a key serves under four items on average, or if one is
        malformed. Then the column is read as raw keys, and only the items of a bad key fail.
        """
        if not _batch.arrow_rows.is_dictionary(column):
            return None
        self._rows(column, verdicts)  # this raises for a wrong type, or for a null that must not be
        if found := _batch.arrow_rows.read_dictionary(column, len(column) // 4):
            with suppress(InputError):
                return self.table(found[0]), _native.read_integers(self._plural, found[1])
        return None

    def _age_keys_as_objects(self, keys: Any, rows: _native.Rows) -> _native.Rows | None:
        """A list of keys, with the key object of each hybrid age key in its place.

        Returns None unless every item is then a key object of the right kind. In that case `rows`
        serves, which gives each key's bytes, so that only the items of a bad key fail.
        """
        if self._algorithm.name != X_WING or not isinstance(rows, _native.ListRows):
            return None
        objects = []
        for key in keys:
            try:
                each = key._x_wing if isinstance(key, AgeKey) and key._is_hybrid else key
            except InputError:
                return None
            if type(each) is not self._type:
                return None
            objects.append(each)
        return self._rows(objects, verdicts=False)

    def _rows(self, keys: Any, verdicts: bool) -> _native.Rows:
        convert = self._listed_key_or_none if verdicts else self._listed_key
        return _native.read_batch(self._plural, keys, self._size, verdicts, convert)

    def _check(self, name: str, algorithm: str, is_secret: bool) -> None:
        if algorithm != self._algorithm.name:
            raise InputError(
                f"{name}: got a key for {algorithm}, expected one for {self._algorithm.name}"
            )
        if is_secret != self._is_secret:
            got, expected = ("secret", "public") if is_secret else ("public", "secret")
            raise InputError(f"{name}: got a {got} key, expected a {expected} key")

    def _check_age_key(self, name: str, key: AgeKey) -> None:
        algorithm = X_WING if key._is_hybrid else key.algorithm
        self._check(name, algorithm, isinstance(key, AgeSecretKey))

    def _raw_key(self, name: str, key: Any) -> bytes | memoryview:
        if type(key) is bytes:
            return key
        if isinstance(key, AgeKey):
            self._check_age_key(name, key)
            return key.to_bytes()
        if kind := pyca_kind(key):
            self._check(name, *kind)
            self._pyca_exports[type(key)] = export = kind.raw_key
            return export(key)
        return read_buffer(name, key)

    def _listed_key(self, name: str, key: Any) -> bytes | memoryview:
        """The bytes of a key in a list that has more than this scheme's key objects."""
        if export := self._pyca_exports.get(type(key)):
            return export(key)
        if not isinstance(key, _Key):
            return self._raw_key(name, key)
        # A cipher's raw key names its parameter set and its kind, so the native code checks those.
        if self._algorithm.kind != "cipher":
            self._check(name, key.algorithm, isinstance(key, SecretKey))
        if (handle := key._keys) is None:
            raise InputError(f"{name}: it has been closed")
        return memoryview(handle.export(0, False))

    def _listed_key_or_none(self, name: str, key: Any) -> bytes | memoryview | None:
        try:
            return self._listed_key(name, key)
        except InputError:
            return None
