"""What mypy --strict makes of programs that use the installed package."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support import PAGES, python_examples

pytest.importorskip("mypy")

# pandas and pyarrow have no type hints, and Ray's are not ours to check.
CONFIG = """
[mypy]
strict = True
[mypy-pandas.*,pyarrow.*,ray.*,cupy.*,torch.*]
ignore_missing_imports = True
follow_imports = skip
"""


@pytest.fixture(scope="module")
def check(tmp_path_factory):
    """Runs mypy outside the checkout, so that it finds ringmill as a user's run would."""
    folder = tmp_path_factory.mktemp("mypy")
    (folder / "mypy.ini").write_text(CONFIG)

    def errors(programs):
        for name, text in programs.items():
            (folder / name).write_text(text)
        command = [sys.executable, "-m", "mypy", "--no-error-summary", *programs]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        assert done.returncode == 0 or done.stdout, done.stderr
        return done.stdout.splitlines()

    yield errors
    shutil.rmtree(folder)


def test_the_manuals_examples_pass(check):
    """An error's line number is that of the page."""
    programs = {
        f"page_{Path(page).stem.replace('-', '_')}.py": python_examples(page) for page in PAGES
    }
    assert programs["page_README.py"]
    assert check(programs) == []


def test_results_have_their_types_and_wrong_calls_are_flagged(check):
    assert check({"cases.py": Path(__file__).with_name("typed_calls.py").read_text()}) == []
