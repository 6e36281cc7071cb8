"""The signatures of the extension module, which python/binding builds over the C ABI."""

from collections.abc import Callable
from typing import Any, TypeAlias

_Algorithm: TypeAlias = tuple[Any, ...]  # the fields of ringmill_algorithm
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

# Writes each item's address and length to the two arrays. Returns False if an item is not `bytes`,
# unless the items were `converted`: then contiguous memoryviews are taken too, and None gets a
# length that fails its item.
def locate(items: list[Any], converted: bool, addresses: int, lengths: int, /) -> bool: ...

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
def describe_capsule(capsule: object, /) -> tuple[int, list[int], list[int], int, int, bool]: ...
def make_capsule(
    owner: object, address: int, shape: tuple[int, ...], code: int, bits: int, gpu: int, /
) -> object: ...

# Uninitialised memory on the GPU `place`, or on the host for -2, or pinned for -1. It is wiped when
# it is freed, unless it `is_public`.
class Buffer:
    def __init__(self, size: int, place: int, is_public: bool, /) -> None: ...
    def __buffer__(self, flags: int, /) -> memoryview: ...
    @property
    def address(self) -> int: ...
    def expect_queued_work(self) -> None: ...

def expect_secret_at(address: int, /) -> None: ...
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

class Keys:
    def __len__(self) -> int: ...
    def export(self, index: int, expanded: bool, /) -> bytes: ...
    def public(self) -> Keys: ...

# Marks the keys at the uint64 `indices` as used or unused. Returns their former marks, a byte each.
def mark(keys: Keys, indices: bytes, used: bool, /) -> bytes: ...

# In a batch call, `first` is the index of the window's first item, for error messages.
class Scheme:
    def __init__(self, name: str, device: str, simd: str, threads: int, chunk: int, /) -> None: ...
    @property
    def algorithm(self) -> _Algorithm: ...
    @property
    def target(self) -> str: ...
    def import_key(self, secret: bool, raw: bytes, /) -> Keys: ...
    def import_keys(self, secret: bool, rows: Batch, /) -> Keys: ...
    def keygen(self, seed: bytes | None, /) -> tuple[Keys, Keys]: ...
    def encrypt(self, key: Keys, message: bytes, coins: bytes | None, /) -> bytes: ...
    def decrypt(self, key: Keys, ciphertext: bytes, /) -> bytes: ...
    def encapsulate(
        self, key: Keys, shared_size: int, coins: bytes | None, /
    ) -> tuple[bytes, bytes]: ...
    def decapsulate(
        self, key: Keys, shared_size: int, ciphertext: bytes | memoryview, allow_reuse: bool, /
    ) -> bytes: ...
    def encapsulate_batch(
        self,
        table: Keys | None,
        first: int,
        key_rows: Batch | None,
        shareds: Batch,
        ciphertexts: Batch,
        ok: Batch | None,
        coins: Batch | None,
        /,
    ) -> None: ...
    def decapsulate_batch(
        self,
        table: Keys | None,
        first: int,
        key_rows: Batch | None,
        shareds: Batch,
        ok: Batch | None,
        ciphertexts: Batch,
        /,
    ) -> None: ...
    def sign(
        self,
        key: Keys,
        message: bytes | memoryview,
        framing: Framing,
        mode: int,
        coins: bytes | None,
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
        first: int,
        key_rows: Batch | None,
        signatures: Batch,
        attempts: Batch | None,
        messages: Batch,
        contexts: Batch | None,
        coins: Batch | None,
        /,
    ) -> None: ...
    def verify_batch(
        self,
        table: Keys | None,
        framing: Framing,
        first: int,
        key_rows: Batch | None,
        ok: Batch,
        signatures: Batch,
        messages: Batch,
        contexts: Batch | None,
        /,
    ) -> None: ...
    def mu_start(self, key: Keys, context: bytes, /) -> bytes: ...
    def mu_update(self, state: bytes, message: bytes | memoryview, /) -> bytes: ...
    def mu_finish(self, state: bytes, /) -> bytes: ...
    def keygen_batch(
        self, first: int, public_keys: Batch, secret_keys: Batch, seeds: Batch | None, /
    ) -> None: ...

    # `key_rows` is the key index if there is a table, and raw keys if there is none.
    def encrypt_batch(
        self,
        table: Keys | None,
        first: int,
        key_rows: Batch | None,
        ciphertexts: Batch,
        messages: Batch,
        coins: Batch | None,
        /,
    ) -> None: ...
    def decrypt_batch(
        self,
        table: Keys | None,
        first: int,
        key_rows: Batch | None,
        messages: Batch,
        lengths: Batch,
        ok: Batch,
        ciphertexts: Batch,
        /,
    ) -> None: ...

def hash_start(scheme: Scheme, salt: bytes | None, /) -> bytes: ...
def hash_update(scheme: Scheme, state: bytes, message: bytes | memoryview, /) -> bytes: ...
def hash(scheme: Scheme, state: bytes | None, message: bytes | memoryview, /) -> bytes: ...
def hash_update_batch(
    scheme: Scheme, first: int, new_states: Batch, states: Batch, messages: Batch, /
) -> None: ...
def hash_batch(
    scheme: Scheme,
    first: int,
    digests: Batch,
    states: Batch | None,
    messages: Batch,
    unused_bits: Batch | None,
    /,
) -> None: ...
def swifft_standard_key(index: int, /) -> bytes: ...

class Swifft:
    def __init__(
        self, key: int, words: int, device: str, simd: str, threads: int, chunk: int, /
    ) -> None: ...
    @property
    def target(self) -> str: ...
    def compute(self, first: int, out: Batch, blocks: Batch, signs: Batch | None, /) -> None: ...
    def add(self, first: int, out: Batch, a: Batch, b: Batch, /) -> None: ...
    def subtract(self, first: int, out: Batch, a: Batch, b: Batch, /) -> None: ...
    def multiply(self, first: int, out: Batch, a: Batch, b: Batch, /) -> None: ...
    def pack(self, first: int, out: Batch, a: Batch, /) -> None: ...

# Ring's fast path. If the operands are dense NumPy arrays of integers, all of shape (n,) or all of
# (count, n), it makes an output, calls `call(out, *operands)` and returns it. Otherwise it is None.
def run_plain(
    call: Callable[..., None],
    n: int,
    operands: dict[str, Any],
    new_output: Callable[..., Any],
    uint32: object,
    /,
) -> Any: ...

class Ring:
    def __init__(
        self, n: int, q: int, negacyclic: bool, device: str, simd: str, threads: int, chunk: int, /
    ) -> None: ...
    @property
    def target(self) -> str: ...
    def root(self) -> int: ...
    def methods(self) -> list[str]: ...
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
    def pointwise(self, out: Batch, a: Batch, b: Batch, /) -> None: ...
    def ntt(self, root: int, natural: bool, out: Batch, a: Batch, /) -> None: ...
    def intt(self, root: int, natural: bool, out: Batch, a: Batch, /) -> None: ...
    def inverse(self, out: Batch, a: Batch, ok: Batch | None = None, /) -> None: ...
