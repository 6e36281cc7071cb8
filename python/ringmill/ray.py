"""The batch operations as actors for Ray Data's `map_batches`, over Arrow tables.

An operation with a `key_path` reads the file at its first batch, so Ray never carries that key.
None takes coins or a seed: every call draws from its own worker's operating system.
"""

import json
import os
from abc import ABC, abstractmethod
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias

import pyarrow as pa

import ringmill
from ringmill._batch.columns import is_column, list_columns, read_table
from ringmill._batch.to_arrow import to_arrow
from ringmill._batch.types import ArrowStreamExporter
from ringmill._cached import cached_property
from ringmill._checks import checked_int
from ringmill._errors import InputError, InputTypeError, wrong_type
from ringmill._key_files import MAX_KEY_FILE_SIZE, load_with_passwords, only_key
from ringmill._keys import AgeKey, PublicKey, SecretKey, as_key_object
from ringmill._schemes.scheme import Scheme
from ringmill.formats.keys import passphrases

if TYPE_CHECKING:
    from ray.data import Dataset

    from ringmill._keys import OtherPublicKey, OtherSecretKey

    _KeyObject: TypeAlias = PublicKey | SecretKey | OtherPublicKey | OtherSecretKey

__all__ = [
    "Decapsulate",
    "Decrypt",
    "Encapsulate",
    "Encrypt",
    "Hash",
    "Open",
    "Operation",
    "Seal",
    "Sign",
    "Verify",
    "apply",
]

_Path: TypeAlias = str | os.PathLike[str]
_Columns: TypeAlias = dict[str, pa.Array]
_MAX_STAGING_THREADS = 4


def _read(name: str, path: _Path, limit: int) -> bytes:
    with Path(path).open("rb") as file:
        data = file.read(limit + 1)
    if len(data) > limit:
        raise InputError(f"{name}: got a longer file, expected at most {limit} bytes")
    return data


def _key_object(name: str, key: object) -> object:
    """As `as_key_object`, but it refuses the age keys that are not X-Wing keys."""
    if isinstance(found := as_key_object(key), AgeKey):
        raise InputError(
            f"{name}: got an age key for {found.algorithm} alone, expected a post-quantum key, "
            "as `ringmill keygen` makes"
        )
    return found


def _column(table: pa.Table, name: str) -> pa.ChunkedArray:
    if name not in table.column_names:
        raise InputError(
            f"batch: got the columns {list_columns(table.column_names)}, expected {name!r}"
        )
    return table[name]


def _replace_column(table: pa.Table, name: str, column: pa.Array) -> pa.Table:
    """Also resets the column's dtype in pandas's metadata, lest it read ciphertexts as text."""
    table = table.set_column(table.column_names.index(name), name, column)
    if (pandas := table.schema.pandas_metadata) is None:
        return table
    for entry in pandas["columns"]:
        if entry.get("field_name", entry["name"]) == name:
            entry.update(pandas_type="object", numpy_type="object", metadata=None)
    return table.replace_schema_metadata(table.schema.metadata | {b"pandas": json.dumps(pandas)})


def _ids(table: pa.Table, name: str) -> pa.ChunkedArray:
    """A column for `info` or `aad`, with integers as decimal digits and UUIDs as their 16 bytes.

    Files and libraries change an integer's width and signedness, but not its digits. Floats, times
    and decimals are refused, since the same value may come back with another precision.
    """
    column = _column(table, name)
    kind = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
    if pa.types.is_integer(kind):
        return column.cast(kind).cast(pa.large_string())
    if getattr(kind, "extension_name", None) == "arrow.uuid":
        return column.cast(kind.storage_type)
    # Libraries give any type to a column with no values.
    if (pa.types.is_primitive(kind) or pa.types.is_decimal(kind)) and column.null_count < len(
        column
    ):
        raise InputTypeError(
            f"batch: got {kind} in the column {name!r}, expected integers, text, binary or UUIDs"
        )
    return column


class _SentKey:
    """Holds a key object, and pickles as its bytes. Ray logs only its `repr`, which hides them."""

    def __init__(self, key: PublicKey | SecretKey) -> None:
        self.key = key

    def __reduce__(self) -> tuple[object, ...]:
        is_secret = isinstance(self.key, SecretKey)
        return _received_key, (self.key.algorithm, is_secret, self.key.to_bytes())

    def __repr__(self) -> str:
        return repr(self.key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _SentKey) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key.algorithm)


def _received_key(algorithm: str, is_secret: bool, raw: bytes) -> _SentKey:
    scheme = Scheme(algorithm, "cpu")
    return _SentKey(scheme.secret_key(raw) if is_secret else scheme.public_key(raw))


@dataclass(frozen=True, kw_only=True)
class Operation(ABC):
    """The base of the operations.

    Calling one on a table returns an Arrow table with its columns and the result columns. The table
    may be Arrow's, a pandas or Polars DataFrame, or anything else with `__arrow_c_stream__`.

    They replace any columns of the same names. Each column's name is also the keyword argument that
    renames it, as in `Sign(message="body", ...)`. All arguments are keywords, and those for keys
    apply to every operation but `Hash`.

    Args:
        device: "auto", "cpu" or "cuda".
        threads: The CPU threads of each actor.
        key_path: A key file that every worker can read.
        password_path: A file with that key's password.
        key: In place of `key_path`, a key object of ringmill, age or pyca/cryptography. Ray sends
            it to the workers unencrypted, even if it is a secret key.
        key_column: In place of `key_path`, a column with a raw public key for each row.
        algorithm: The algorithm's name, which `key_column` needs.
    """

    device: str = "auto"
    threads: int | None = None

    def __call__(self, batch: ArrowStreamExporter) -> pa.Table:
        if not is_column(batch):
            raise wrong_type("batch", batch, 'a table; use batch_format="pyarrow"')
        table = read_table("batch", batch)
        for name, column in self._results(table).items():
            if name in table.column_names:
                table = _replace_column(table, name, column)
            else:
                table = table.append_column(name, column)
        return table

    @abstractmethod
    def _results(self, table: pa.Table) -> _Columns: ...


@dataclass(frozen=True, kw_only=True)
class _KeyedOperation(Operation):
    key_path: _Path | None = None
    password_path: _Path | None = None
    key: "_KeyObject | _SentKey | None" = None
    key_column: str | None = None
    algorithm: str | None = None

    _scheme_type: ClassVar[type[ringmill.Cipher | ringmill.Kem | ringmill.Signer]]
    _key_type: ClassVar[type[PublicKey | SecretKey]]

    def __post_init__(self) -> None:
        for name, path in ("key_path", self.key_path), ("password_path", self.password_path):
            if not isinstance(path, str | os.PathLike | None):
                raise wrong_type(name, path, "the path of a file on every worker")
            if "-----BEGIN" in str(path):
                raise InputError(f"{name}: got the text of a key, expected the path of its file")
        if self._key_type is SecretKey and self.key_column is not None:
            raise InputError(
                "key_column: a secret key comes from a file or an object, and never from a column"
            )
        if sum(each is not None for each in (self.key_path, self.key, self.key_column)) != 1:
            raise InputError("key_path: expected exactly one of key_path, key and key_column")
        if self.key is not None:
            key = self.key.key if isinstance(self.key, _SentKey) else _key_object("key", self.key)
            if not isinstance(key, self._key_type):
                kind = "secret" if self._key_type is SecretKey else "public"
                raise wrong_type("key", self.key, f"a {kind} key of ringmill or pyca/cryptography")
            object.__setattr__(self, "key", _SentKey(key))
        if self.key_column is not None and self.algorithm is None:
            raise InputError("algorithm: key_column needs it, since raw keys do not name theirs")

    @property
    def _key(self) -> PublicKey | SecretKey:
        return self.key.key if isinstance(self.key, _SentKey) else self._key_of_file

    @cached_property
    def _key_of_file(self) -> PublicKey | SecretKey:
        assert self.key_path is not None
        passwords = []
        if self.password_path is not None:  # made absolute, so that "-" is not standard input
            passwords = passphrases.read_candidates(str(Path(self.password_path).absolute()))
        data = _read("key_path", self.key_path, MAX_KEY_FILE_SIZE)
        try:
            loaded = only_key(load_with_passwords(data, passwords))
        except InputError as error:
            raise type(error)(f"key_path: {os.fspath(self.key_path)}: {error}") from error
        key = _key_object("key_path", loaded)
        if not isinstance(key, self._key_type):
            raise wrong_type("key_path", key, f"the file of a {self._key_type.__name__}")
        return key

    @cached_property
    def _scheme(self) -> Any:
        name = self.algorithm or self._key.algorithm
        return self._scheme_type(name, self.device, threads=self.threads)

    def _keys(self, table: pa.Table) -> Any:
        return self._key if self.key_column is None else _column(table, self.key_column)


@dataclass(frozen=True, kw_only=True)
class _SignatureOperation(_KeyedOperation):
    message: str = "message"
    signature: str = "signature"
    context: bytes = b""
    context_column: str | None = None
    prehash: str | None = None
    external_mu: bool = False

    _scheme_type = ringmill.Signer

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.context and self.context_column is not None:
            raise InputError("context: expected either it or context_column")

    def _framing(self, table: pa.Table) -> dict[str, Any]:
        name = self.context_column
        context = self.context if name is None else _column(table, name)
        return {"context": context, "prehash": self.prehash, "external_mu": self.external_mu}


@dataclass(frozen=True, kw_only=True)
class Sign(_SignatureOperation):
    """Adds the `signature` of each `message`. A bad or null row raises InputError.

    `context`, `prehash`, `external_mu` and `deterministic` are as for `Signer.sign`, and
    `context_column` names a column with each row's context. `Operation` describes the rest.
    """

    deterministic: bool | None = None

    _key_type = SecretKey

    def _results(self, table: pa.Table) -> _Columns:
        signatures = self._scheme.sign_batch(
            self._key,
            _column(table, self.message),
            deterministic=self.deterministic,
            **self._framing(table),
        )
        return {self.signature: to_arrow(signatures)}


@dataclass(frozen=True, kw_only=True)
class Verify(_SignatureOperation):
    """Adds `valid`, for each `message` and `signature`.

    It is False for any bad row, and never null.

    `context`, `prehash` and `external_mu` are as for `Signer.verify`, and `context_column` names a
    column with each row's context. `Operation` describes the rest.
    """

    valid: str = "valid"

    _key_type = PublicKey

    def _results(self, table: pa.Table) -> _Columns:
        verdicts = self._scheme.verify_batch(
            self._keys(table),
            _column(table, self.signature),
            _column(table, self.message),
            **self._framing(table),
        )
        return {self.valid: to_arrow(verdicts)}


@dataclass(frozen=True, kw_only=True)
class Encrypt(_KeyedOperation):
    """Adds the `ciphertext` of each `message`. A bad or null row raises InputError."""

    message: str = "message"
    ciphertext: str = "ciphertext"

    _scheme_type, _key_type = ringmill.Cipher, PublicKey

    def _results(self, table: pa.Table) -> _Columns:
        ciphertexts = self._scheme.encrypt_batch(self._keys(table), _column(table, self.message))
        return {self.ciphertext: to_arrow(ciphertexts)}


@dataclass(frozen=True, kw_only=True)
class Decrypt(_KeyedOperation):
    """Adds the `message` of each `ciphertext`, or a null if it is rejected."""

    ciphertext: str = "ciphertext"
    message: str = "message"

    _scheme_type, _key_type = ringmill.Cipher, SecretKey

    def _results(self, table: pa.Table) -> _Columns:
        plaintexts = self._scheme.decrypt_batch(self._key, _column(table, self.ciphertext))
        return {self.message: to_arrow(plaintexts)}


@dataclass(frozen=True, kw_only=True)
class _HpkeOperation(_KeyedOperation):
    message: str = "message"
    ciphertext: str = "ciphertext"
    kdf: str = "HKDF-SHA256"
    aead: str = "ChaCha20-Poly1305"
    info: bytes = b""
    info_column: str | None = None
    aad: bytes = b""
    aad_column: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, (shared, column) in self._bindings.items():
            if not isinstance(shared, bytes):
                raise wrong_type(name, shared, f"bytes for all rows ({name}_column names a column)")
            if shared and column is not None:
                raise InputError(f"{name}: expected either it or {name}_column")

    @property
    def _bindings(self) -> dict[str, tuple[bytes, str | None]]:
        return {"info": (self.info, self.info_column), "aad": (self.aad, self.aad_column)}

    @cached_property
    def _scheme(self) -> Any:
        kem = self.algorithm or self._key.algorithm
        return ringmill.Hpke(kem, self.kdf, self.aead, self.device, threads=self.threads)

    def _info_and_aad(self, table: pa.Table) -> dict[str, Any]:
        return {
            name: shared if column is None else _ids(table, column)
            for name, (shared, column) in self._bindings.items()
        }


@dataclass(frozen=True, kw_only=True)
class Seal(_HpkeOperation):
    """Adds the HPKE `ciphertext` of each `message`. A bad or null row raises InputError.

    The KEM is the key's, and `kdf` and `aead` are as for `Hpke`. `info` and `aad` are bytes for all
    rows, as for `Hpke.seal`. In their place, `info_column` and `aad_column` name a column with each
    row's own. There an integer stands for its decimal digits in ASCII, and a UUID for its 16 bytes.
    `Operation` describes the rest.
    """

    _key_type = PublicKey

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.ciphertext in (self.info_column, self.aad_column):
            raise InputError(
                f"ciphertext: it would replace the column {self.ciphertext!r}, which Open needs"
            )

    def _results(self, table: pa.Table) -> _Columns:
        sealed = self._scheme.seal_batch(
            self._keys(table), _column(table, self.message), **self._info_and_aad(table)
        )
        return {self.ciphertext: to_arrow(sealed)}


@dataclass(frozen=True, kw_only=True)
class Open(_HpkeOperation):
    """Adds the `message` of each HPKE `ciphertext`, or a null if it does not open.

    `kdf`, `aead`, `info`, `info_column`, `aad` and `aad_column` are as they were for `Seal`.
    `Operation` describes the rest.
    """

    _key_type = SecretKey

    def _results(self, table: pa.Table) -> _Columns:
        opened = self._scheme.open_batch(
            self._key, _column(table, self.ciphertext), **self._info_and_aad(table)
        )
        return {self.message: to_arrow(opened)}


@dataclass(frozen=True, kw_only=True)
class Encapsulate(_KeyedOperation):
    """Adds a new `shared` secret and its `ciphertext`, or nulls if the row's key is malformed."""

    shared: str = "shared"
    ciphertext: str = "ciphertext"

    _scheme_type, _key_type = ringmill.Kem, PublicKey

    def _results(self, table: pa.Table) -> _Columns:
        result = self._scheme.encapsulate_batch(self._keys(table), len(table), errors="mask")
        return {
            self.shared: to_arrow(result.shareds),
            self.ciphertext: to_arrow(result.ciphertexts, result.ok),
        }


@dataclass(frozen=True, kw_only=True)
class Decapsulate(_KeyedOperation):
    """Adds the `shared` secret of each `ciphertext`, or a null if that is null or a wrong size."""

    ciphertext: str = "ciphertext"
    shared: str = "shared"

    _scheme_type, _key_type = ringmill.Kem, SecretKey

    def _results(self, table: pa.Table) -> _Columns:
        kem = self._scheme
        if kem.algorithm.single_use:  # each worker has its own copy, so uses cannot be counted
            raise InputError(f"key_path: {kem.name} keys are for one use, not for a dataset")
        shareds = kem.decapsulate_batch(self._key, _column(table, self.ciphertext), errors="mask")
        return {self.shared: to_arrow(shareds)}


@dataclass(frozen=True, kw_only=True)
class Hash(Operation):
    """Adds the `digest` of each `message`. A bad or null row raises InputError.

    `algorithm` and `salt` are the name and the salt of `ringmill.Hash`.
    """

    algorithm: str
    salt: bytes | None = None
    message: str = "message"
    digest: str = "digest"

    @cached_property
    def _hasher(self) -> ringmill.Hash:
        return ringmill.Hash(self.algorithm, self.device, salt=self.salt, threads=self.threads)

    def _results(self, table: pa.Table) -> _Columns:
        return {self.digest: to_arrow(self._hasher.digest_batch(_column(table, self.message)))}


def _pool(
    nodes: list[dict[str, float]], operation: Operation, workers: int | None
) -> tuple[str, int, int]:
    """The device, the threads of each actor, and the number of actors.

    Actors hold their cores to the end, so reading and writing would starve if they took them all.
    """
    if operation.device not in ("auto", "cpu", "cuda"):
        raise InputError(
            f"device: got {operation.device!r}, expected 'auto', 'cpu' or 'cuda'; Ray picks the GPU"
        )
    node_sizes = [(int(node.get("CPU", 0)), int(node.get("GPU", 0))) for node in nodes]
    cores_per_gpu = [cores * 3 // 4 // gpus for cores, gpus in node_sizes if gpus]
    on_gpu = operation.device == "cuda" or (operation.device == "auto" and bool(cores_per_gpu))
    threads = max(min([*cores_per_gpu, _MAX_STAGING_THREADS]), 1) if on_gpu and cores_per_gpu else 1
    if operation.threads is not None:
        threads = checked_int("threads", operation.threads, 1)
    if workers is None:
        capacity = sum(
            min(cores // threads, gpus if on_gpu else cores) for cores, gpus in node_sizes
        )
        total = sum(cores for cores, _ in node_sizes)
        workers = min(capacity, (total - 1 if on_gpu else total * 3 // 4) // threads)
        if workers < 1:
            raise InputError(
                f"workers: the cluster has no room for an actor with {threads} CPU and "
                f"{on_gpu:d} GPU beside a CPU to read and write; give workers= if it will grow"
            )
    return "cuda" if on_gpu else "cpu", threads, checked_int("workers", workers, 1)


def apply(
    dataset: "Dataset", operation: Operation, *, workers: int | None = None, batch_size: int = 8192
) -> "Dataset":
    """Returns the dataset with an operation's result columns, computed by a pool of actors.

    Ray Data restarts an actor that dies, and runs its unfinished blocks again.

    Args:
        dataset: A Ray dataset.
        operation: Such as `Verify(key_path=...)`.
        workers: The number of actors. The default is one for each GPU, or if there is none, enough
            for three quarters of the cores.
        batch_size: The rows in each call.

    Raises:
        InputError: The cluster has no room for an actor, or the operation's device is not valid.
    """
    import ray
    from ray.data import ActorPoolStrategy

    if not isinstance(operation, Operation):
        raise wrong_type("operation", operation, "an operation, such as Verify(key_path=...)")
    nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
    device, threads, workers = _pool(nodes, operation, workers)
    options = {field.name: getattr(operation, field.name) for field in fields(operation)}
    return dataset.map_batches(
        type(operation),
        fn_constructor_kwargs=options | {"device": device, "threads": threads},
        compute=ActorPoolStrategy(size=workers),
        num_cpus=threads,
        num_gpus=int(device == "cuda"),
        batch_size=batch_size,
        batch_format="pyarrow",
        zero_copy_batch=True,
    )
