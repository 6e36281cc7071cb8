"""What `make demo` runs: encrypt_parquet.py's job, on a table that it makes in a temporary folder.

Usage: python examples/demo.py [ROWS]
"""

import sys
import tempfile
import time
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from encrypt_parquet import Decryptor, Encryptor, convert

import ringmill


def timed(label: str, source: Path, target: Path, step: Encryptor | Decryptor) -> None:
    start = time.perf_counter()
    rate = convert(source, target, step) / (time.perf_counter() - start)
    print(f"{label}: {rate:,.0f} rows a second, from file to file", flush=True)


def main(folder: Path, rows: int) -> None:
    plain, sealed, opened = (folder / f"{name}.parquet" for name in ("plain", "sealed", "opened"))
    emails = [None if i % 10 == 9 else f"customer{i}@example.com" for i in range(rows)]
    table = pa.table({"id": range(rows), "email": emails})
    pq.write_table(table, plain)

    hpke = ringmill.Hpke()
    public, secret = hpke.keygen()
    encryptor = Encryptor("email", "id", key=public)
    decryptor = Decryptor("email", "id", key=secret)
    print(f"A Parquet file of {rows:,} rows. Each email is encrypted under its row's id.")
    print(f"HPKE with {hpke.name}, {hpke.kdf} and {hpke.aead}")
    print("Devices:", ", ".join(f"{each} ({each.description})" for each in ringmill.devices()))

    timed("Encrypt", plain, sealed, encryptor)
    timed("Decrypt", sealed, opened, decryptor)
    if pq.read_table(opened) != table:
        sys.exit("The decrypted table differs from the original.")
    print("The decrypted table equals the original, with its types and nulls.")

    print("Now row 0's ciphertext is copied to row 1:")
    head = pa.table(next(pq.ParquetFile(sealed).iter_batches(2)).to_pydict())
    try:
        decryptor(head.set_column(1, "email", head["email"].take([0, 0])), 0)
    except ValueError as error:
        print(f"  {error}")
    else:
        sys.exit("It opened, which it must not.")


if __name__ == "__main__":
    if len(sys.argv) > 2 or not all(word.isdecimal() and int(word) > 1 for word in sys.argv[1:]):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory(prefix="ringmill-demo-") as temporary:
        main(Path(temporary), int(sys.argv[1]) if sys.argv[1:] else 100_000)
