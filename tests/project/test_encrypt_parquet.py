"""examples/encrypt_parquet.py, as its user runs it."""

import importlib.util
import os
import signal
import sys
import tracemalloc
from pathlib import Path
from unittest.mock import patch

import pytest

import ringmill
from support import ROOT, command, fixed_rows, run

pa = pytest.importorskip("pyarrow")
parquet = pytest.importorskip("pyarrow.parquet")
ops = pytest.importorskip("ringmill.ray")

SCRIPT = ROOT / "examples/encrypt_parquet.py"
spec = importlib.util.spec_from_file_location("encrypt_parquet", SCRIPT)
example = importlib.util.module_from_spec(spec)
spec.loader.exec_module(example)

ENCRYPT = "encrypt plain sealed -k key.pub -c cell --id id"
DECRYPT = "decrypt sealed opened -k key -c cell --id id"
CELLS = ["one", None, "", "né", "one", None, "seven"]
TABLE = pa.table({"id": range(10, 17), "cell": CELLS, "other": CELLS[::-1]})


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """A working folder with a key pair and TABLE. Batches have three rows."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(example, "BATCH_ROWS", 3)
    monkeypatch.setattr(example, "PIECE_ROWS", 3)
    identity = ringmill.age.Identity("mlkem768x25519", bytes(32))
    Path("key").write_text(identity.to_text())
    Path("key.pub").write_text(str(identity.public_key()))
    parquet.write_table(TABLE, "plain")
    handler = signal.getsignal(signal.SIGTERM)
    yield
    signal.signal(signal.SIGTERM, handler)


def main(words):
    with patch.object(sys, "argv", [SCRIPT.name, *words.split()]):
        example.main()


def files():
    return {path: path.is_file() and path.read_bytes() for path in Path().iterdir()}


def failure(words):
    """The message of a run that must fail, and leave the folder as it was."""
    before = files()
    with pytest.raises(SystemExit) as caught:
        main(words)
    assert files() == before
    return caught.value.code


def replace_in(path, name, values):
    table = parquet.read_table(path)
    place = table.column_names.index(name)
    parquet.write_table(table.set_column(place, name, pa.array(values)), path)


def test_the_commands_round_trip_with_keygens_files_and_show_a_bar_only_on_a_terminal():
    Path("words").write_text("sesame\n")
    command("keygen", "-o", "key", "--force", "--passphrase-file", "words")
    done = run(sys.executable, SCRIPT, *ENCRYPT.split(), env={"FORCE_COLOR": "1", "TERM": "xterm"})
    assert "100%" in done.stderr
    done = run(sys.executable, SCRIPT, *DECRYPT.split(), "--passphrase-file", "words")
    assert done.stdout == "decrypted 'cell' in 7 rows, and wrote opened\n"
    assert done.stderr.strip() == ""
    assert parquet.read_table("opened") == TABLE


@pytest.mark.parametrize(
    "cells",
    [
        pa.array(CELLS),
        pa.array(CELLS, pa.large_string()),
        pa.array(CELLS).dictionary_encode(),
        pa.array([b"\xff\0", None, b"", bytes(70_000)], pa.binary()),
        pa.array([b"ab", None, b"cd", b"ef"], pa.binary(2)),
        pa.array([None] * 4, pa.string()),
        pa.array([], pa.string()),
    ],
    ids=lambda cells: f"{cells.type}-{len(cells)}",
)
def test_types_nulls_metadata_and_other_columns_survive(cells):
    rows = range(len(cells))
    nested = pa.array([{"tags": [i, None]} for i in rows], pa.struct({"tags": pa.list_(pa.int8())}))
    table = pa.table({"nested": nested, "id": pa.array(rows, pa.uint16())}, metadata={"by": "me"})
    table = table.add_column(1, pa.field("cell", cells.type, metadata={"unit": "none"}), cells)
    parquet.write_table(table, "plain", row_group_size=5)
    main(ENCRYPT)
    main(DECRYPT)
    plain, sealed, opened = map(parquet.read_table, ["plain", "sealed", "opened"])
    assert sealed.drop_columns("cell") == plain.drop_columns("cell")
    assert len(sealed["cell"].drop_null().unique()) == len(cells)
    assert opened.schema.equals(plain.schema, check_metadata=True)
    assert opened.to_pydict() == plain.to_pydict()


def test_pandas_reads_the_encrypted_file_and_gets_its_frame_back():
    pandas = pytest.importorskip("pandas")
    frame = TABLE.to_pandas().set_index("id")
    frame.to_parquet("plain", index=True)
    main(ENCRYPT)
    main(DECRYPT)
    assert all(isinstance(cell, bytes) for cell in pandas.read_parquet("sealed")["cell"])
    pandas.testing.assert_frame_equal(pandas.read_parquet("opened"), frame)


def test_the_example_and_the_operations_open_each_others_files():
    options = {"message": "cell", "ciphertext": "cell", "info": b"cell", "aad_column": "id"}
    main(ENCRYPT)
    opened = ops.Open(key_path="key", **options)(parquet.read_table("sealed"))
    assert opened["cell"].cast(pa.string()).to_pylist() == CELLS
    parquet.write_table(ops.Seal(key_path="key.pub", **options)(TABLE.slice(2, 2)), "sealed")
    main(DECRYPT)
    assert parquet.read_table("opened")["cell"].to_pylist() == [b"", "né".encode()]


@pytest.mark.parametrize("change", ["bit", "moved", "moved null", "null", "other column"])
def test_an_altered_row_is_named(change):
    main(ENCRYPT)
    main("encrypt plain others -k key.pub -c other --id id")
    cells = parquet.read_table("sealed")["cell"].to_pylist()
    cells[4] = {
        "bit": cells[4][:-1] + bytes([cells[4][-1] ^ 1]),
        "moved": cells[0],
        "moved null": cells[1],
        "null": None,
        "other column": parquet.read_table("others")["other"][4].as_py(),
    }[change]
    replace_in("sealed", "cell", cells)
    assert "row 4 (id 14) does not open" in failure(DECRYPT)


def test_a_wrong_key_is_told_from_an_altered_row():
    main(ENCRYPT)
    Path("key").write_text(ringmill.age.Identity("mlkem768x25519", b"1" * 32).to_text())
    assert "was not encrypted to this key" in failure(DECRYPT)


@pytest.mark.parametrize(
    ("name", "values", "message"),
    [
        ("id", [0, 1, 2, 3, None, 5, 6], "row 4 has no id"),
        ("id", [0.5] * 7, "got double in the column 'id'"),
        ("cell", range(7), "'cell' holds int64, not text or binary"),
        ("cell", pa.DictionaryArray.from_arrays([0] * 7, ["a"], ordered=True), "would be lost"),
    ],
)
def test_a_column_that_cannot_serve_is_refused(name, values, message):
    replace_in("plain", name, values)
    assert message in failure(ENCRYPT)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("-c cell", "-c Cell", "expected one column 'Cell', but plain has ['id', 'cell', 'other']"),
        ("--id id", "--id row", "expected one column 'row'"),
        ("sealed", "plain", "plain exists already"),
        ("sealed", "key", "key exists already"),
        ("sealed", "absent/sealed", "absent is not a folder"),
        ("plain", "absent", "No such file"),
        ("plain", "key.pub", "not a parquet file"),
        ("key.pub", "key", "got SecretKey, expected the file of a PublicKey"),
        ("key.pub", "absent", "No such file or directory: 'absent'"),
    ],
)
def test_a_wrong_argument_is_named_and_changes_no_file(old, new, message):
    assert message in failure(ENCRYPT.replace(old, new))


@pytest.mark.parametrize("kind", [int, str, lambda number: bytes([number])])
def test_ids_may_come_in_any_order_but_may_not_repeat(kind):
    for ids in [1, 2, 3, 3, 4, 5, 6], [3, 2, 1, 7, 6, 5, 3]:
        replace_in("plain", "id", [*map(kind, ids)])
        assert failure(ENCRYPT).endswith(f"'id' has {kind(3)!r} more than once")
    replace_in("plain", "id", [*map(kind, [3, 2, 1, 7, 6, 5, 4])])
    main(ENCRYPT)
    main(DECRYPT)
    assert parquet.read_table("opened") == parquet.read_table("plain")


def test_an_error_names_the_option():
    main(ENCRYPT)
    assert "sealed: --key: got PublicKey" in failure(DECRYPT.replace("key", "key.pub"))


def test_the_ids_cannot_be_the_column(capsys):
    assert failure(ENCRYPT.replace("-c cell", "-c id")) == 2
    assert "must differ" in capsys.readouterr().err


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_midway_leaves_no_file(number):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts without it
    with patch.object(example.Progress, "update", lambda *_, **__: os.kill(os.getpid(), number)):
        assert failure(ENCRYPT) == "stopped before sealed was written"


def test_a_file_that_appears_meanwhile_is_kept():
    theirs = patch.object(example.Progress, "update", lambda *_, **__: Path("sealed").touch())
    with theirs, pytest.raises(SystemExit, match="File exists"):
        main(ENCRYPT)
    assert Path("sealed").read_bytes() == b""


@pytest.mark.heavy
@pytest.mark.parametrize("store_schema", [False, True])
def test_a_repeated_value_counts_each_time_towards_a_batchs_size(monkeypatch, store_schema):
    monkeypatch.setattr(example, "BATCH_ROWS", 16_384)
    monkeypatch.setattr(example, "BATCH_BYTES", 30_000)
    cells = pa.DictionaryArray.from_arrays(pa.array([0] * 300), ["x" * 1000])
    parquet.write_table(pa.table({"cell": cells}), "repeated", store_schema=store_schema)
    assert [len(table) for table in example.batches(parquet.ParquetFile("repeated"))] == [30] * 10


def test_memory_does_not_grow_with_a_row_group(monkeypatch):
    """Samples Arrow's memory and Python's at each batch. Cells are 16 KiB, and batches 1 MiB."""
    monkeypatch.setattr(example, "BATCH_ROWS", 16_384)
    monkeypatch.setattr(example, "BATCH_BYTES", 1 << 20)

    def peak(rows):
        cells = ringmill.to_arrow(fixed_rows("cells", rows, 16 << 10)).cast(pa.binary())
        parquet.write_table(
            pa.table({"id": range(rows), "cell": cells}), "plain", write_batch_size=16
        )
        del cells
        before, seen = pa.total_allocated_bytes(), []

        def sample(*_, **__):
            seen.append(pa.total_allocated_bytes() - before + tracemalloc.get_traced_memory()[0])

        tracemalloc.start()
        try:
            with patch.object(example.Progress, "update", sample):
                main(ENCRYPT.replace("sealed", f"sealed{rows}"))
        finally:
            tracemalloc.stop()
        return max(seen)

    assert peak(512) + (2 << 20) > peak(4096)
