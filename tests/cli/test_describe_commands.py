"""The commands that describe ringmill: `list`, `info`, `--help` and `--version`."""

import json
from importlib.metadata import version
from pathlib import Path

import ringmill
from support import command, of_kind


def test_list_shows_every_algorithm_and_its_caution():
    text, listed = command("list").stdout, json.loads(command("list", "--json").stdout)
    assert [ringmill.Algorithm(**fields) for fields in listed] == ringmill.algorithms()
    assert all(a.name in text and a.caution in text for a in ringmill.algorithms())


def test_list_starts_with_the_standards_and_fits_80_columns():
    text = command("list", env={"COLUMNS": "80"}).stdout
    rows = [line for line in text.splitlines() if line.startswith(" ")]
    by_name = {a.name: a for a in ringmill.algorithms()}
    shown = [by_name[word] for row in rows for word in row.split()[:1] if word in by_name]
    standards = [a for kind in ("kem", "signer") for a in of_kind(kind) if a.status == "standard"]
    assert (len(shown), shown[: len(standards)]) == (len(by_name), standards)
    assert [a for a in shown[len(standards) :] if a.status == "standard"] == []
    assert max(map(len, rows)) <= 80


def test_list_knows_x_wing_by_each_of_its_names():
    listed = command("list", "X-Wing", "MLKEM768-X25519", "mlkem768x25519", "--json").stdout
    assert [fields["name"] for fields in json.loads(listed)] == ["X-Wing"] * 3


def test_no_line_of_list_ends_in_a_space():
    lines = command("list", env={"COLUMNS": "40"}).stdout.splitlines()
    assert ("" in lines, [line for line in lines if line.endswith(" ")]) == (True, [])


def test_the_help_says_that_ringmill_is_unaudited():
    assert "ringmill is unaudited" in command("--help").stdout


def test_info_shows_the_version_and_each_device():
    assert version("ringmill") == ringmill.__version__
    assert command("--version").stdout == f"ringmill {ringmill.__version__}\n"
    assert all(f"{d}: {d.description}" in command("info").stdout for d in ringmill.devices())
    assert [
        d["name"] for d in json.loads(command("info", "--json").stdout)["devices"]
    ] == ringmill.devices()


def test_info_names_the_openssl_provider_if_the_package_has_one():
    package = Path(ringmill._native.__file__).parent
    expected = next((str(path) for path in package.glob("*/ringmill.so")), None)
    assert json.loads(command("info", "--json").stdout)["openssl_provider"] == expected
    assert f"OpenSSL provider: {expected or 'not built'}\n" in command("info").stdout
