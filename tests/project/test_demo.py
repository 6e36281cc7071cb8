"""`make demo`'s script."""

import re
import sys

import pytest

from support import ROOT, run

pytest.importorskip("pyarrow")


def test_the_demo_shows_its_rates_and_its_checks_and_leaves_no_file(tmp_path):
    script = re.search(r"(?s)\ndemo:.*?python (examples/\S+)\n", (ROOT / "Makefile").read_text())[1]
    text = run(sys.executable, ROOT / script, 50, env={"TMPDIR": str(tmp_path)}).stdout
    assert re.findall(r"(\w+): [\d,]+ rows a second", text) == ["Encrypt", "Decrypt"]
    assert "equals the original" in text
    assert "row 1 (id 1) does not open" in text
    assert list(tmp_path.iterdir()) == []
