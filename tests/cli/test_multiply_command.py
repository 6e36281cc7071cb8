"""`ringmill multiply`. test_polynomial_files.py has the forms that it reads."""

import json
import sys

import numpy as np
import pytest

import ringmill
from ringmill.bench import ring as bench
from ringmill.bench.timing import WrongResult
from support import run


@pytest.fixture
def multiply(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.csv").write_text("1,2,3\n0,1,0\n")
    np.save(tmp_path / "b.npy", [4, 5, 6])
    return lambda line, status=0: run(
        sys.executable, "-m", "ringmill", "multiply", *line.split(), status=status
    )


def test_products_go_to_the_terminal_or_a_file(multiply, tmp_path):
    assert multiply("-q 100 --ring cyclic a.csv b.npy").stdout == "31 31 28\n6 4 5\n"
    for name in "c.csv", "c.npy":
        assert (
            multiply(f"-q 100 --ring negacyclic a.csv b.npy -o {name} --method karatsuba").stdout
            == ""
        )
    assert (tmp_path / "c.csv").read_text() == "77,95,28\n94,4,5\n"
    assert np.load(tmp_path / "c.npy").tolist() == [[77, 95, 28], [94, 4, 5]]
    piped = f"echo 0 1 0 | {sys.executable} -m ringmill multiply -q 100 --ring cyclic - b.npy"
    assert run("sh", "-c", piped).stdout == "6 4 5\n"


@pytest.mark.parametrize("option", ["--force", "-f"])
def test_an_output_is_replaced_with_force(multiply, tmp_path, option):
    (tmp_path / "c").write_text("old")
    multiply(f"-q 100 --ring cyclic a.csv b.npy -o c {option}")
    assert (tmp_path / "c").read_text() == "31 31 28\n6 4 5\n"


TABLES = {
    "header": "0,1\n10,20\n30,40\n",
    "counts": "0 1\n5 0\n",
    "index": "0,10,20\n1,30,40\n",
    "years": "2025,2026\n10,20\n30,40\n",
    "marked": "# 2025,2026\n10,20\n30,40\n",
    "unlabelled": "# 0,1\n10,20\n30,40\n",
    "clear": "1 0\n3 0\n",
    "named": "c0,c1\n1,0\n3,0\n",
}


@pytest.fixture
def tables(multiply, tmp_path):
    for name, text in TABLES.items():
        (tmp_path / name).write_text(text)
    return lambda line, status=0: multiply(f"-q 1000 --ring cyclic {line}", status)


@pytest.mark.parametrize(
    ("arguments", "products"),
    [
        ("header clear --header", "10 20\n90 120\n"),
        ("clear index --index", "10 20\n90 120\n"),
        ("marked clear", "10 20\n90 120\n"),
        ("counts named --no-header", "0 1\n15 0\n"),
        ("header header --header", "500 400\n500 400\n"),
        ("counts unlabelled --no-header", "20 10\n150 200\n"),
    ],
)
def test_an_option_settles_a_doubt_and_leaves_a_clear_file_alone(tables, arguments, products):
    assert tables(arguments).stdout == products


def test_the_doubts_of_both_files_are_reported_together(tables):
    message = tables("header counts", 2).stderr
    assert "header: line 1 counts" in message
    assert "counts: line 1 counts" in message
    assert "an option answers for both files" in message


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("years years --header", "--header: neither file seems to have one"),
        ("clear clear --index", "--index: neither file seems to have one"),
        ("years clear --header", "--header: neither file seems to have one"),
        ("a.csv b.npy --header", "--header: neither file seems to have one"),
        ("clear clear --hex --header", "--hex: such a file has neither"),
    ],
)
def test_an_option_that_would_skip_nothing_is_refused(tables, arguments, message):
    assert message in tables(arguments, 2).stderr


def test_hex_is_read_and_written(multiply, tmp_path):
    (tmp_path / "a.mem").write_text("// one word on each line\n0ff\n1e3\n10\n")
    (tmp_path / "x.mem").write_text("0 1 0\n0 0 2\n")
    assert (
        multiply("-q 3329 --ring cyclic --hex a.mem x.mem").stdout == "010 0ff 1e3\n3c6 020 1fe\n"
    )
    multiply("-q 3329 --ring cyclic --hex a.mem x.mem -o c.npy")
    assert np.load(tmp_path / "c.npy").tolist() == [[16, 255, 483], [966, 32, 510]]


@pytest.mark.parametrize("q", [2**32 + 1, 2**63, 2**64 - 59, 2**64])
def test_a_wide_modulus_is_exact_in_every_form(multiply, tmp_path, q):
    a, b, c, d = q - 1, q // 3, -(2**63), 2**53 + 1
    expected = [(a * c - b * d) % q, (a * d + b * c) % q]
    (tmp_path / "a.tsv").write_text(f"{a}\t{b}\n")
    (tmp_path / "a.mem").write_text(f"{a:x} {b:x}\n")
    np.save(tmp_path / "b.npy", np.array([c, d], np.int64))
    ring, digits = f"-q {q} --ring negacyclic", len(f"{q - 1:x}")
    assert multiply(f"{ring} a.tsv b.npy").stdout.split() == list(map(str, expected))
    words = multiply(f"{ring} a.mem b.npy --hex").stdout.split()
    assert words == [f"{value:0{digits}x}" for value in expected]
    multiply(f"{ring} a.tsv b.npy -o c.npy")
    assert np.load(tmp_path / "c.npy").tolist() == [expected]


def test_a_modulus_past_2_to_the_64_is_refused(multiply):
    message = multiply(f"-q {2**64 + 1} --ring cyclic a.csv b.npy", 2).stderr
    assert f"expected from 2 to {2**64}" in message


def test_columns_are_multiplied_as_length_says(multiply, tmp_path):
    (tmp_path / "c").write_text("2\n3\n")
    assert "give --length 2" in multiply("-q 100 --ring cyclic c c", 2).stderr
    assert multiply("-q 100 --ring cyclic c c --length 2").stdout == "13 12\n"
    assert multiply("-q 100 --ring cyclic c c --length 1").stdout == "4\n9\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("a.csv missing -o kept -f", "missing: No such file"),
        ("a.csv kept -o kept2", "a.csv has 3 coefficients in a row, and kept has 2"),
        ("a.csv three -o kept -f", "a.csv has 2 rows, and three has 3"),
        (
            "a.csv b.npy --method sparse -o kept -f",
            "a.csv: polynomial 1: a coefficient lies outside",
        ),
        ("kept kept -o kept", "kept is an input"),
        ("kept kept -o kept --force", "kept is an input"),
        ("a.csv b.npy -o kept", "kept: it exists"),
        ("a.csv b.npy -o new --no-clobber", "No such option"),
        ("a.csv b.npy -o new/", "new/: No such file"),
        ("a.csv b.npy -o nowhere/c", "nowhere/c: No such file"),
    ],
)
def test_a_failure_changes_no_file(multiply, tmp_path, arguments, message):
    (tmp_path / "kept").write_text("7 8\n")
    (tmp_path / "three").write_text("1 2 3\n" * 3)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert message in multiply(f"-q 100 --ring cyclic {arguments}", status=2).stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_bench_times_each_method_of_a_ring_beside_flint():
    line = (
        "bench cyclic-35-2048-ternary --method all --device cpu --threads 1 --batch 5 --seconds 0"
    )
    command = [sys.executable, "-m", "ringmill", *line.split()]
    results = json.loads(run(*command, "--json").stdout)["results"]
    ours = [m for m in results if m["implementation"] == "ringmill"]
    for memory in "host", "plain":
        methods = [m["method"] for m in ours if m["memory"] == memory]
        assert methods == ringmill.Ring(35, 2048, "cyclic", "cpu").methods
    pytest.importorskip("flint")
    assert "x FLINT" in run(*command).stdout


def test_bench_notices_a_wrong_product():
    (case,) = bench.Case.named("negacyclic-16-97")
    a, b = (rows[0] for rows in case.operands(1))
    right = ringmill.Ring(16, 97, "negacyclic").multiply(a, b)
    case.verify(a, b, right, "it")
    with pytest.raises(WrongResult):
        case.verify(a, b, right ^ 1, "it")
