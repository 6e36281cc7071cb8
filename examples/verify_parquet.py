"""Verifies a Parquet dataset of signed records with Ray Data, and writes the verdicts.

Records have the columns `message` and `signature`. The verdicts are the records with `valid` in
place of the signature. It joins the cluster that RAY_ADDRESS names, or else starts one on loopback.
The exit status is 1 if a record is invalid, and 2 if the job failed.
"""

import argparse
import os
import site
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any
from unittest.mock import patch

import pyarrow.dataset

from ringmill.ray import Verify, apply

# Without the second, which it reads on import, Ray swaps 127.0.0.1 for an outward address.
LOOPBACK = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}


@contextmanager
def local_cluster(**options: Any) -> Iterator[None]:
    """A cluster that contacts no other host, if Ray was not imported without LOOPBACK."""
    with tempfile.TemporaryDirectory(prefix="ray", ignore_cleanup_errors=True) as home:
        # Even with usage reporting off, Ray asks the clouds' metadata addresses where it is
        # running unless it finds this file.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        settings = {
            "HOME": home,
            "PYTHONUSERBASE": site.getuserbase(),
            "RAY_DATA_PARQUET_FOOTER_NUM_ACTORS": "1",  # local files do not need eight processes
        }
        with patch.dict(os.environ, LOOPBACK | settings):
            import ray

            try:
                ray.init(
                    "local",
                    include_dashboard=False,
                    _node_ip_address="127.0.0.1",
                    _temp_dir=home,
                    **options,
                )
                yield
            finally:
                ray.shutdown()


def verify(records: Path, verdicts: Path, operation: Verify, **options: Any) -> tuple[int, int]:
    """Returns the numbers of valid records and of all records that were written."""
    import ray.data

    checked = apply(ray.data.read_parquet(str(records)), operation, **options)
    checked.drop_columns([operation.signature]).write_parquet(str(verdicts))
    written = pyarrow.dataset.dataset(verdicts if verdicts.exists() else [])
    total = written.count_rows()
    return total and written.count_rows(pyarrow.dataset.field(operation.valid)), total


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("records", type=Path, help="a Parquet file, or a folder of them")
    parser.add_argument("verdicts", type=Path, help="a new or empty folder")
    keys = parser.add_mutually_exclusive_group(required=True)
    keys.add_argument("--key", type=Path, help="the file of the public key that signed them all")
    keys.add_argument("--algorithm", help="that of the raw keys in the column `public_key`")
    parser.add_argument("--context", default="", help="the context that they were signed with")
    parser.add_argument("--workers", type=int, help="the number of actors")
    args = parser.parse_args()
    if any(args.verdicts.glob("*")):
        parser.error(f"{args.verdicts} is not empty, and its rows would mix with the new ones")

    operation = Verify(
        key_path=args.key and args.key.resolve(),
        key_column=None if args.key else "public_key",
        algorithm=args.algorithm,
        context=args.context.encode(),
    )
    try:
        records, verdicts = args.records.resolve(strict=True), args.verdicts.resolve()
        with nullcontext() if os.environ.get("RAY_ADDRESS") else local_cluster():
            valid, total = verify(records, verdicts, operation, workers=args.workers)
    except Exception as error:  # of any type from Ray; left alone, it would exit with 1
        parser.exit(2, f"{type(error).__name__}: {error}\n")
    print(f"{valid:,} of {total:,} records are valid; the verdicts are in {args.verdicts}")
    return int(valid < total)


if __name__ == "__main__":
    sys.exit(main())
