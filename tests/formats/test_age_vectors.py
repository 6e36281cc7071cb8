"""age's conformance vectors, from C2SP's CCTV."""

import hashlib
import io
import zlib

import pytest

import ringmill
from ringmill.age import container
from support import VECTORS

PATHS = sorted((VECTORS / "age" / "testdata").glob("*"))


@pytest.mark.skipif(not PATHS, reason="needs age's vectors")
@pytest.mark.parametrize("path", PATHS, ids=lambda path: path.name)
def test_a_file_has_its_verdict_and_releases_what_age_does(path):
    head, _, data = path.read_bytes().partition(b"\n\n")
    lines = [line.split(": ", 1) for line in head.decode().splitlines()]
    fields, sink = dict(lines), io.BytesIO()
    if "compressed" in fields:
        data = zlib.decompress(data)
    keys = [ringmill.load_key(value) for name, value in lines if name == "identity"]
    try:
        if "passphrase" in fields:  # only a key file can be under one
            sink.write(container.unlock(data, fields["passphrase"]))
        else:
            ringmill.age.decrypt(io.BytesIO(data), sink, keys or ringmill.age.Identity.generate())
        failure = None
    except (ringmill.DecryptionError, ringmill.InputError) as error:
        failure = str(error)
    assert (failure is None) == (fields["expect"] == "success")
    if failure and "passphrase" not in fields:
        assert ("not encrypted to this key" in failure) == (fields["expect"] == "no match")
    released = fields.get("payload", hashlib.sha256().hexdigest())
    assert hashlib.sha256(sink.getvalue()).hexdigest() == released
