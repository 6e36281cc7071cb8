from typing import TypeAlias

_Algorithm: TypeAlias = tuple[str, str, str, str, str, int, int, int, int, int, int, int]

def version() -> str: ...
def algorithms() -> list[_Algorithm]: ...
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
def describe_capsule(capsule: object, /) -> tuple[int, list[int], list[int], int, int]: ...
def make_capsule(
    owner: object, address: int, shape: tuple[int, ...], code: int, bits: int, gpu: int, /
) -> object: ...

class Buffer:
    def __init__(self, size: int, gpu: int, /) -> None: ...
    @property
    def address(self) -> int: ...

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
    def export(self, index: int, /) -> bytes: ...
    def public(self) -> Keys: ...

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
