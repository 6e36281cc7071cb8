"""Files that earlier versions wrote, a folder for each format version. They are never rewritten."""

import io

import pytest

import ringmill
from support import ROOT, command

FOLDERS = sorted((ROOT / "tests/released").iterdir())
SECRETS = [path for folder in FOLDERS for path in sorted(folder.glob("*.key"))]


@pytest.mark.parametrize("path", SECRETS, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_released_key_opens_or_verifies_its_file(path):
    """Those named "locked" have the password "released"."""
    secret, message = ringmill.load_key(path.read_bytes(), "released"), path.with_name("message")
    public, signature = path.with_suffix(".key.pub"), path.with_suffix(".sig")
    assert ringmill.load_key(public.read_bytes()) == secret.public_key()
    if signature.exists():
        command("verify", "-k", public, message, "-s", signature)
        return
    with path.with_name("message.age").open("rb") as source:
        ringmill.age.decrypt(source, sink := io.BytesIO(), secret)
    assert sink.getvalue() == message.read_bytes()
