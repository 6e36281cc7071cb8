"""Encrypts a text or binary column of a Parquet file with HPKE, or decrypts it again.

    ringmill keygen -o alice
    python examples/encrypt_parquet.py encrypt in.parquet out.parquet -k alice.pub -c email --id id
    python examples/encrypt_parquet.py decrypt out.parquet back.parquet -k alice -c email --id id

Each cell is sealed with its row's id as aad and its column's name as info, so it opens under no
other id or name. The file is read and written a batch at a time. It needs pyarrow, but not Ray.
"""

import argparse
import base64
import operator
import re
import signal
import sqlite3
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import pairwise, starmap
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from rich.console import Console
from rich.progress import Progress

import ringmill
from ringmill.ray import Open, Seal

BATCH_ROWS, BATCH_BYTES, PIECE_ROWS = 16_384, 32 << 20, 256
# A null is sealed too, as an empty record with this suffix on its info. If it stayed a null,
# anyone could put one in place of a ciphertext.
NULL_SUFFIX = b"\0null"
FIELD_KEY = b"plaintext_field"  # the metadata in which an encrypted column keeps its former type
INFOS = "__info__"  # a temporary column
# The option for each argument that the library's errors name.
OPTIONS = {"key_path": "--key", "password_path": "--passphrase-file", "aad": "--id"}


class Encryptor:
    """Replaces a column of each table with its ciphertexts."""

    def __init__(self, column: str, ids: str, **key: Any) -> None:
        self.column, self.ids, self.info = column, ids, column.encode()
        self.seal = Seal(
            message=column, ciphertext=column, info_column=INFOS, aad_column=ids, **key
        )

    def __call__(self, table: pa.Table, start: int) -> pa.Table:
        field, place = table.field(self.column), table.column_names.index(self.column)
        kind = field.type.value_type if pa.types.is_dictionary(field.type) else field.type
        if not re.match("(large_|fixed_size_)?(string|binary)", str(kind)):
            raise ValueError(f"the column {self.column!r} holds {kind}, not text or binary")
        if getattr(field.type, "ordered", False):
            raise ValueError(f"the order of the categories in {self.column!r} would be lost")
        cells = table[self.column].cast(kind).cast(pa.large_binary())
        infos = pc.if_else(cells.is_null(), self.info + NULL_SUFFIX, self.info)
        table = table.set_column(place, self.column, cells.fill_null(b""))
        table = self.seal(table.append_column(INFOS, infos)).drop_columns(INFOS)
        former = {FIELD_KEY: base64.b64encode(pa.schema([field]).serialize())}
        return table.set_column(place, table.field(place).with_metadata(former), table[place])


class Decryptor:
    """Replaces a column of each table with its plaintexts, or raises if one does not open."""

    def __init__(self, column: str, ids: str, **key: Any) -> None:
        self.column, self.ids, info = column, ids, column.encode()
        options = {"message": column, "ciphertext": column, "aad_column": ids, **key}
        self.open = Open(info=info, **options)
        self.open_nulls = Open(info=info + NULL_SUFFIX, **options)

    def __call__(self, table: pa.Table, start: int) -> pa.Table:
        field, place = table.field(self.column), table.column_names.index(self.column)
        cells = self.open(table)[self.column]
        rest = pc.indices_nonzero(cells.is_null().combine_chunks())
        nulls = self.open_nulls(table.select([self.column, self.ids]).take(rest))[self.column]
        if failed := rest.filter(nulls.is_null().combine_chunks()).to_pylist():
            if start == 0 and len(failed) == len(table):
                raise ValueError(
                    f"none of the first {len(table):,} rows opens: {self.column!r} was not "
                    "encrypted to this key, or not with these ids and this name, or was altered"
                )
            row = f"row {start + failed[0]} (id {table[self.ids][failed[0]]})"
            raise ValueError(f"{row} does not open: it was altered, or moved from another row")
        if former := (field.metadata or {}).get(FIELD_KEY):
            field = pa.ipc.read_schema(pa.py_buffer(base64.b64decode(former))).field(0)
        else:  # the file was written by another program
            field = pa.field(self.column, pa.large_binary())
        if pa.types.is_dictionary(field.type):
            cells = cells.cast(field.type.value_type).dictionary_encode()
        elif pa.types.is_fixed_size_binary(field.type):  # pyarrow 14 has no cast to it
            cells = pa.array(cells.to_pylist(), field.type)
        return table.set_column(place, field, cells.cast(field.type))


@contextmanager
def open_parquet(path: Path) -> Iterator[pq.ParquetFile]:
    """With other settings, pyarrow reads a row group's whole column at once."""
    with (
        path.open("rb") as stream,
        pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False) as file,
    ):
        yield file


def decoded_size(array: pa.Array) -> int:
    is_encoded = pa.types.is_dictionary(array.type)
    return int((array.dictionary_decode() if is_encoded else array).nbytes)


def batches(file: pq.ParquetFile) -> Iterator[pa.Table]:
    """The file's rows, in tables of about BATCH_ROWS rows, or of BATCH_BYTES bytes if that is less.

    The file's own sizes count a repeated value once, so this reads small pieces and measures them.
    """
    for index in range(file.num_row_groups):
        group = file.metadata.row_group(index)
        rows = BATCH_BYTES * group.num_rows // max(group.total_byte_size, 1)
        pieces, size = [], 0
        for piece in file.iter_batches(min(max(rows, 1), PIECE_ROWS), [index], use_threads=False):
            pieces.append(piece)
            size += sum(map(decoded_size, piece.columns))
            if size >= BATCH_BYTES or len(pieces) * PIECE_ROWS >= BATCH_ROWS:
                yield pa.Table.from_batches(pieces).combine_chunks()
                pieces, size = [], 0
        if pieces:
            yield pa.Table.from_batches(pieces).combine_chunks()


def refuse_repeated_ids(source: Path, name: str) -> None:
    """Two rows with one id could swap their ciphertexts unnoticed."""

    def ids() -> Iterator[Any]:
        with open_parquet(source) as file:
            for batch in file.iter_batches(BATCH_ROWS, columns=[name], use_threads=False):
                yield from batch[name].drop_null().to_pylist()

    if all(starmap(operator.lt, pairwise(ids()))):
        return
    # With no name, this is a temporary file, so memory stays flat.
    with closing(sqlite3.connect("")) as seen:
        seen.execute("CREATE TABLE ids (id TEXT)")
        seen.executemany("INSERT INTO ids VALUES (?)", zip(map(repr, ids())))
        if found := seen.execute("SELECT id FROM ids GROUP BY id HAVING count(*) > 1").fetchone():
            raise ValueError(f"the ids must be unique, but {name!r} has {found[0]} more than once")


@contextmanager
def new_file(path: Path) -> Iterator[Path]:
    """A temporary path, whose file moves to `path` only if the block succeeds."""
    if path.exists() or path.is_symlink():
        raise ValueError(f"{path} exists already")
    if not path.parent.is_dir():
        raise ValueError(f"{path.parent} is not a folder")
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=path.parent) as folder:
        yield Path(folder, path.name)
        path.touch(exist_ok=False)  # this raises if another program has made it meanwhile
        Path(folder, path.name).replace(path)


def convert(source: Path, target: Path, step: Encryptor | Decryptor) -> int:
    """Writes `source` to `target`, and returns the number of rows.

    `step` gets each batch, and the number of its first row.
    """
    console, done = Console(stderr=True), 0
    with (
        open_parquet(source) as file,
        new_file(target) as partial,
        Progress(console=console, transient=True, disable=not console.is_terminal) as bar,
    ):
        names = file.schema_arrow.names
        for name in step.column, step.ids:
            if names.count(name) != 1:
                raise ValueError(f"expected one column {name!r}, but {source} has {names}")
        task = bar.add_task(target.name, total=file.metadata.num_rows)
        schema = step(file.schema_arrow.empty_table(), 0).schema
        # The writer keeps each row group's statistics in memory, and a ciphertext's are long.
        others = [each.path for each in file.schema if each.path != step.column]
        with pq.ParquetWriter(partial, schema, write_statistics=others) as writer:
            for table in batches(file):
                if (row := pc.index(table[step.ids].is_null(), True).as_py()) >= 0:
                    raise ValueError(f"row {done + row} has no id: its {step.ids!r} is null")
                writer.write_table(step(table, done))
                if done == 0 and isinstance(step, Encryptor):  # the step has checked the ids' type
                    refuse_repeated_ids(source, step.ids)
                done += len(table)
                bar.update(task, completed=done)
    return done


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("action", choices=["encrypt", "decrypt"])
    parser.add_argument("source", type=Path, help="a Parquet file")
    parser.add_argument("target", type=Path, help="the file to write, which must not exist")
    parser.add_argument("-k", "--key", required=True, help="a public key's file, or a secret one's")
    parser.add_argument("-c", "--column", required=True, help="the column to encrypt or decrypt")
    parser.add_argument("--id", required=True, help="the column with each row's unique id")
    parser.add_argument("--passphrase-file", help="a file with the secret key's passphrase")
    args = parser.parse_args()
    if args.column == args.id:
        parser.error("--column and --id must differ, since decrypting needs the ids")

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it too cleans up
    kind = Encryptor if args.action == "encrypt" else Decryptor
    try:
        step = kind(args.column, args.id, key_path=args.key, password_path=args.passphrase_file)
        rows = convert(args.source, args.target, step)
    except (ValueError, OSError, ringmill.Error, pa.ArrowException) as error:
        name, colon, rest = str(error).partition(": ")
        sys.exit(f"cannot {args.action} {args.source}: {OPTIONS.get(name, name)}{colon}{rest}")
    except KeyboardInterrupt:
        sys.exit(f"stopped before {args.target} was written")
    print(f"{args.action}ed {args.column!r} in {rows:,} rows, and wrote {args.target}")


if __name__ == "__main__":
    main()
