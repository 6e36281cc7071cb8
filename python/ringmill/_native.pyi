"""The signatures of the extension module, which python/binding builds over the C ABI."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np

_Algorithm: TypeAlias = tuple[Any, ...]  # the fields of ringmill_algorithm
_Bytes: TypeAlias = bytes | memoryview
_Convert: TypeAlias = Callable[[str, Any], _Bytes | None]
Framing: TypeAlias = tuple[bytes, str | None, bool] | None  # context, prehash, external mu

def version() -> str: ...
def algorithms() -> list[_Algorithm]: ...
def require_kind(name: str, kind: str, /) -> None: ...
def device_count() -> int: ...
def device_at(index: int, /) -> tuple[str, str, int, int, int]: ...
def copy(to: int, source: int, size: int, gpu: int, /) -> None: ...
def gather(
    to: int,
    source: int,
    rows: int,
    columns: int,
    item_size: int,
    row_stride: int,
    column_stride: int,
    gpu: int,
    /,
) -> None: ...
def zero(rows: Batch, /) -> None: ...
def address(array: object, /) -> int: ...

# Writes the address and length of `count` items of an Arrow array to the two tables. They are those
# that the int64 array at `index` names, or the first ones if that is 0. A null or malformed item
# gets the length -1. `layout` is "int32" or "int64" for offsets, "views", or "fixed" for `width`.
def locate_arrow(
    buffers: list[Any],
    layout: str,
    width: int,
    offset: int,
    length: int,
    index: int,
    count: int,
    addresses: int,
    lengths: int,
    /,
) -> None: ...

# For each item of the two tables, writes the position of the first one with the same bytes.
def find_first_equal(addresses: int, lengths: int, count: int, firsts: int, /) -> None: ...
def make_capsule(array: Layout, /) -> object: ...

# Memory that is wiped when it is freed, unless it holds a public result.
class Buffer:
    def __buffer__(self, flags: int, /) -> memoryview: ...

def pinned_buffer(size: int, /) -> Buffer: ...
def release_memory() -> int: ...

class Batch:
    def __init__(
        self,
        data: int,
        count: int,
        row_size: int,
        stride: int,
        offsets: int,
        lengths: int,
        length_size: int,
        flags: int,
        /,
    ) -> None: ...
    count: int

# Where an array's items lie. Strides count bytes.
class Layout:
    def __init__(
        self, address: int, shape: tuple[int, ...], strides: tuple[int, ...], item_size: int, /
    ) -> None: ...
    address: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    dtype: np.dtype[Any]
    gpu: int | None
    owner: object
    is_writable: bool
    extent: tuple[int, int]
    has_contiguous_rows: bool
    # The C-contiguous array of this shape that starts `offset` bytes into this one.
    def dense_part(self, offset: int, shape: tuple[int, ...], /) -> Layout: ...

# A dtype is given by NumPy's code for it, such as "u4". A `gpu` of None stands for the host.
def allocate(shape: tuple[int, ...], dtype: str, gpu: int | None, /) -> Layout: ...
def array_of(allocated: Layout, /) -> Any: ...
def layout_of(name: str, array: object, /) -> Layout: ...

# Also returns whether the capsule's version of DLPack has a read-only flag.
def read_capsule(name: str, capsule: object, /) -> tuple[Layout, bool]: ...

# One argument of a batch call.
class Rows:
    name: str
    count: int | None  # None for a row that every item shares
    gpu: int | None

class ConvertedRows(Rows):
    def __init__(self, rows: object, /) -> None: ...  # of a class in _batch/rows.py

class ListRows(Rows):
    def __init__(
        self,
        name: str,
        items: Iterable[Any],
        typical_size: int,
        convert: _Convert,
        is_column: bool,
        /,
    ) -> None: ...

class OutputRows(Rows):
    array: Any
    is_given: bool
    was_written: bool
    def cut_by(self, offsets: OutputRows, /) -> None: ...  # makes a 1-D array packed rows
    def zero(self) -> None: ...

# The functions of these names in _batch/read.py and _batch/rows.py explain the arguments.
def read_batch(
    name: str,
    value: object,
    typical_size: int,
    /,
    verdicts: bool = False,
    to_bytes: _Convert | None = None,
) -> Rows: ...
def read_integers(name: str, value: object, /, verdicts: bool = False) -> Rows: ...
def read_shared(name: str, value: object, /) -> Rows: ...

# `out` after its checks, or if that is None a new array on `gpu`. Unless the result `is_public`,
# any memory of ours that it goes to will be wiped.
def output(
    name: str,
    out: object,
    shape: tuple[int, ...],
    dtype: str,
    gpu: int | None,
    /,
    is_public: bool = False,
    is_one_row: bool = False,
) -> OutputRows: ...

# The same for a secret result with any number of axes and any strides.
def output_array(
    name: str, out: object, shape: tuple[int, ...], dtype: str, gpu: int | None, /
) -> tuple[Any, Layout]: ...

# Fills `offsets` for an output whose rows have `growth` more bytes than `rows`. Returns its size.
def pack_offsets(offsets: OutputRows, rows: Rows, growth: int, /) -> int: ...

# Raises unless each argument has `count` rows or is shared. `counted_by` names the items.
def check_counts(count: int, counted_by: str, /, *arguments: Rows | None) -> None: ...

# The GPU of the first argument that is on one. The results go there.
def gpu_of(*arguments: Rows | None) -> int | None: ...

class Keys:
    def __len__(self) -> int: ...
    def export(self, index: int, expanded: bool, /) -> Buffer: ...
    def public(self) -> Keys: ...

# The single-use keys that one call has marked as used. See python/binding/single_use.cpp.
class Claims:
    def claim(self, keys: Keys, index: int, /) -> bool: ...
    def claim_list(
        self, scheme: Scheme, items: list[Any], key_type: type, /
    ) -> tuple[list[int], list[int]]: ...
    def claim_indexed(
        self, table: Keys, index: Rows, out: OutputRows, drop_used: bool, /
    ) -> tuple[Rows, int | None]: ...
    def undo(self) -> None: ...

# A batch call runs all the windows of its arguments. See python/binding/run.hpp.
class Scheme:
    def __init__(self, name: str, device: str, simd: str, threads: int, chunk: int, /) -> None: ...
    @property
    def algorithm(self) -> _Algorithm: ...
    @property
    def target(self) -> str: ...
    def import_key(self, secret: bool, raw: _Bytes, /) -> Keys: ...
    def import_keys(self, secret: bool, rows: Rows, /) -> Keys: ...

    # For a list of this scheme's key objects: a new table of them, or a table and each item's index
    # in it. For any other argument, None.
    def join_keys(self, rows: Rows, key_type: type, /) -> Keys | None: ...
    def index_keys(self, rows: Rows, key_type: type, /) -> tuple[Keys, Rows] | None: ...
    def keygen(self, seed: _Bytes | None, /) -> tuple[Keys, Keys]: ...
    def encrypt(self, key: Keys, message: _Bytes, coins: _Bytes | None, /) -> bytes: ...
    def decrypt(self, key: Keys, ciphertext: bytes, /) -> bytes: ...
    def encapsulate(
        self, key: Keys, shared_size: int, coins: _Bytes | None, /
    ) -> tuple[bytes, bytes]: ...
    def decapsulate(
        self, key: Keys, shared_size: int, ciphertext: bytes | memoryview, allow_reuse: bool, /
    ) -> bytes: ...
    def encapsulate_batch(
        self,
        table: Keys | None,
        count: int,
        key_rows: Rows | None,
        shareds: Rows,
        ciphertexts: Rows,
        ok: Rows | None,
        coins: Rows | None,
        /,
    ) -> None: ...
    def decapsulate_batch(
        self,
        table: Keys | None,
        count: int,
        key_rows: Rows | None,
        shareds: Rows,
        ok: Rows | None,
        ciphertexts: Rows,
        /,
    ) -> None: ...
    def hpke_overhead(self) -> int: ...
    def seal(
        self,
        suite: tuple[int, int],
        key: Keys,
        record: _Bytes,
        info: _Bytes,
        aad: _Bytes,
        coins: _Bytes | None,
        /,
    ) -> bytes: ...
    def open(
        self, suite: tuple[int, int], key: Keys, sealed: _Bytes, info: _Bytes, aad: _Bytes, /
    ) -> bytes: ...
    def seal_batch(
        self,
        suite: tuple[int, int],
        table: Keys | None,
        count: int,
        key_rows: Rows | None,
        sealed: Rows,
        records: Rows,
        info: Rows | None,
        aad: Rows | None,
        coins: Rows | None,
        /,
    ) -> None: ...
    def open_batch(
        self,
        suite: tuple[int, int],
        table: Keys | None,
        count: int,
        key_rows: Rows | None,
        records: Rows,
        ok: Rows,
        sealed: Rows,
        info: Rows | None,
        aad: Rows | None,
        /,
    ) -> None: ...
    def sign(
        self,
        key: Keys,
        message: bytes | memoryview,
        framing: Framing,
        mode: int,
        coins: _Bytes | None,
        /,
    ) -> bytes: ...
    def verify(
        self,
        key: Keys,
        signature: bytes | memoryview,
        message: bytes | memoryview,
        framing: Framing,
        /,
    ) -> None: ...
    def sign_batch(
        self,
        table: Keys | None,
        framing: Framing,
        mode: int,
        count: int,
        key_rows: Rows | None,
        signatures: Rows,
        attempts: Rows | None,
        messages: Rows,
        contexts: Rows | None,
        coins: Rows | None,
        /,
    ) -> None: ...
    def verify_batch(
        self,
        table: Keys | None,
        framing: Framing,
        count: int,
        key_rows: Rows | None,
        ok: Rows,
        signatures: Rows,
        messages: Rows,
        contexts: Rows | None,
        /,
    ) -> None: ...
    def mu_start(self, key: Keys, context: bytes, /) -> bytes: ...
    def mu_update(self, state: bytes, message: bytes | memoryview, /) -> bytes: ...
    def mu_finish(self, state: bytes, /) -> bytes: ...
    def keygen_batch(
        self, count: int, public_keys: Rows, secret_keys: Rows, seeds: Rows | None, /
    ) -> None: ...

    # `key_rows` is the key index if there is a table, and raw keys if there is none.
    def encrypt_batch(
        self,
        table: Keys | None,
        count: int,
        key_rows: Rows | None,
        ciphertexts: Rows,
        messages: Rows,
        coins: Rows | None,
        /,
    ) -> None: ...
    def decrypt_batch(
        self,
        table: Keys | None,
        count: int,
        key_rows: Rows | None,
        messages: Rows,
        lengths: Rows,
        ok: Rows,
        ciphertexts: Rows,
        /,
    ) -> None: ...

def hash_start(scheme: Scheme, salt: bytes | None, /) -> bytes: ...
def hash_update(scheme: Scheme, state: bytes, message: bytes | memoryview, /) -> bytes: ...
def hash(scheme: Scheme, state: bytes | None, message: bytes | memoryview, /) -> bytes: ...
def hash_update_batch(
    scheme: Scheme, count: int, new_states: Rows, states: Rows, messages: Rows, /
) -> None: ...
def hash_batch(
    scheme: Scheme,
    count: int,
    digests: Rows,
    states: Rows | None,
    messages: Rows,
    unused_bits: Rows | None,
    /,
) -> None: ...
def swifft_standard_key(index: int, /) -> bytes: ...

class Swifft:
    def __init__(
        self, key: int, words: int, device: str, simd: str, threads: int, chunk: int, /
    ) -> None: ...
    @property
    def target(self) -> str: ...
    def compute(self, count: int, out: Rows, blocks: Rows, signs: Rows | None, /) -> None: ...
    def add(self, count: int, out: Rows, a: Rows, b: Rows, /) -> None: ...
    def subtract(self, count: int, out: Rows, a: Rows, b: Rows, /) -> None: ...
    def multiply(self, count: int, out: Rows, a: Rows, b: Rows, /) -> None: ...
    def pack(self, count: int, out: Rows, a: Rows, /) -> None: ...

# Ring's usual case, or None. See python/binding/ring.cpp.
def run_if_flat(
    call: Callable[..., None],
    shape: tuple[int, ...],
    operands: dict[str, Any],
    lists: int,
    dtype: str,
    narrowest: int,
    out: object,
    with_verdicts: bool,
    /,
) -> Any: ...
def ntt_primes(n: int, bits: int, count: int, /) -> list[int]: ...

class Ring:
    def __init__(
        self,
        n: int,
        moduli: Sequence[int],
        is_rns: bool,
        negacyclic: bool,
        device: str,
        simd: str,
        threads: int,
        chunk: int,
        /,
    ) -> None: ...
    @property
    def target(self) -> str: ...
    def roots(self, moduli: int, /) -> list[int]: ...
    def prepared_size(self) -> int: ...
    def methods(self) -> list[str]: ...
    def add(self, out: Batch, a: Batch, b: Batch, /) -> None: ...
    def subtract(self, out: Batch, a: Batch, b: Batch, /) -> None: ...
    def negate(self, out: Batch, a: Batch, /) -> None: ...
    def scale(self, k: Sequence[int], out: Batch, a: Batch, /) -> None: ...
    def centre(self, out: Batch, a: Batch, /) -> None: ...
    def automorphism(self, k: int, out: Batch, a: Batch, /) -> None: ...
    def multiply(
        self, method: str, bound: int, window: int, out: Batch, a: Batch, b: Batch, /
    ) -> None: ...
    def multiply_product_form(
        self,
        method: str,
        bound: int,
        window: int,
        out: Batch,
        a: Batch,
        f1: Batch,
        f2: Batch,
        f3: Batch,
        /,
    ) -> None: ...
    def multiply_sparse(self, plus_count: int, out: Batch, a: Batch, b: Batch, /) -> None: ...
    def multiply_sparse_product_form(
        self,
        plus1: int,
        plus2: int,
        plus3: int,
        out: Batch,
        a: Batch,
        f1: Batch,
        f2: Batch,
        f3: Batch,
        /,
    ) -> None: ...
    def prepare(self, out: Batch, a: Batch, /) -> None: ...
    def matmul(
        self,
        rows: int,
        columns: int,
        out: Batch,
        matrix: Batch,
        vector: Batch,
        add: Batch | None = None,
        /,
    ) -> None: ...
    def pointwise(self, out: Batch, a: Batch, b: Batch, /) -> None: ...
    def pointwise_with(
        self, roots: Sequence[int], natural: bool, layers: int, out: Batch, a: Batch, b: Batch, /
    ) -> None: ...
    def ntt(
        self, roots: Sequence[int], natural: bool, layers: int, out: Batch, a: Batch, /
    ) -> None: ...
    def intt(
        self, roots: Sequence[int], natural: bool, layers: int, out: Batch, a: Batch, /
    ) -> None: ...
    def inverse(self, method: str, out: Batch, a: Batch, ok: Batch | None = None, /) -> None: ...
    def sample(
        self,
        kind: int,
        eta: int,
        weight: int,
        minus_weight: int,
        sigma: float,
        seed: int,
        first: int,
        out: Batch,
        /,
    ) -> None: ...
    def rescale(self, out: Batch, a: Batch, /) -> None: ...
    def extend(self, other: Ring, out: Batch, a: Batch, /) -> None: ...
    def from_integers(self, out: Batch, a: Batch, /) -> None: ...
    def to_integers(self, out: Batch, a: Batch, /) -> None: ...
