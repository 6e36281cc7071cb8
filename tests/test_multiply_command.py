"""`ringmill multiply`, and the files that it reads."""

import io
import json
import sys

import numpy as np
import pytest

import ringmill
from ringmill.bench import ring as bench
from ringmill.bench.timing import WrongResult
from ringmill.formats import polynomials
from support import run

ROWS = [[1, -2, 300], [40, 5, 0]]


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def read(content):
    return (
        polynomials.read("f", content if isinstance(content, bytes) else content.encode(), 1000)
        % 1000
    )


@pytest.mark.parametrize(
    "content",
    [
        "1 -2 300\n40 5 0",
        "1\t-2\t300\t\r\n\r\n40\t5\t0\t\r\n",
        "\ufeff1,-2,300\r40,5,0\r,,\r",
        "sep=;\n1; -2; 300;\n40;5;0\n",
        "1, -2;300\n40\t5 0",
        "  +1   \N{MINUS SIGN}2 1300  # first\n# 7 8 9\n 40 5 " + "9" * 30 + "000",
        '"1","-2","300"\n"40","5","0"',
        "[1, -2, 300]\n(40, 5, 0)\n",
        "[[1,-2,300],[40,5,0]]",
        '"[1, -2, 300]"\n"[40, 5, 0]"',
        json.dumps(ROWS, indent=2),
        "[[  1  -2\n  300]\n [ 40   5\n    0]]",
        "a = np.array([[1, -2, 300],\n  [40, 5, 0]], dtype=int32)",
        "c0,c1,c2\n1,-2,300\n40,5,0",
        "Test 3 (mod 17), 2026-12-25\n\n1,x,x^2\n1,-2,300\n40,5,0",
        "Polynomials mod 17\n1 -2 300\n40 5 0",
        ",c0,c1,c2\n0,1,-2,300\n1,40,5,0",
        "\tc0\tc1\tc2\n0\t1\t-2\t300\n1\t40\t5\t0",
        "#,a[0],coef 1,coef 2\n0,1,-2,300\n1,40,5,0",
        "id,0,1,2\n7,1,-2,300\n9,40,5,0",
        '"V1" "V2" "V3"\n"1" 1 -2 300\n"2" 40 5 0',
        '"1,-2,300",\n"40 5 0",',
        "[[ 1,-2,300],\n [40, 5,0]]",
        ",0,1,2\n0,1,-2,300\n1,40,5,0",
        "1.000000e+00 -2.0 3e2\n40.000 5.000 0.000",
        "Résumé\n1 -2 300\n40 5 0".encode("cp1252"),
        "1\t-2\t300\r\n40\t5\t0\r\n".encode("utf-16"),
        npy(np.array(ROWS)),
        npy(np.asfortranarray(np.array(ROWS, ">i2"))),
        npy(np.array(ROWS, float)),
    ],
)
def test_files_as_people_save_them(content):
    assert read(content).tolist() == [[1, 998, 300], [40, 5, 0]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1 2 3\n\n4 5.5 6", "line 3, column 2: got '5.5', expected an integer"),
        ("1.5 2.5 3.5\n4 5 6", "line 1, column 1: got '1.5'"),
        ("1 2 1/2", "line 1, column 3: got '1/2'"),
        ("1;2,5;3", "line 1, column 2: got '2,5'"),
        ("1,5 2,5", "line 1, column 1: got '1,5'"),
        ("1 234;5 678", "line 1, column 1: got '1 234'"),
        ('"1,234",5', "line 1, column 1: got '1,234'"),
        ("1.000;5", "line 1, column 1: got 1.000, where the point could mark thousands"),
        ("7,1.06E+09", "line 1, column 2: got 1.06E\\+09, which has lost digits"),
        ("title\n1 2 3\n4 5", "line 3, column 3: this row has 2 coefficients, and the first has 3"),
        ("[[1,2],\n[3,4,5]]", "line 2, column 3: this row has 3"),
        ("1,,3", "line 1, column 2: it is empty"),
        (",2,3\n4,5,6", "line 1, column 1: it is empty"),
        ("l 2 3\n4 5 6", "line 1, column 1: got 'l'"),
        ("0x1 0x2\n4 5", "line 1, column 1: got '0x1'"),
        ("4,5\n#DIV/0!,2", "line 2, column 1: got '#DIV/0!'"),
        ("#N/A,2\n4,5", "line 1, column 1: got '#N/A'"),
        ("1,-,-\n4,5,6", "line 1, column 2: got '-'"),
        ("1,234, 5,678", "line 1, column 1: got '1,234'"),
        ("c0,c1,c2\n1,2,\n5,6,", "line 2, column 3: it is empty"),
        (",0,1,5\n4,5,6,7", "line 1, column 1: it is empty"),
        ("1 x\n4 5", "line 1, column 2: got 'x'"),
        ("nan nan\n4 5", "line 1, column 1: got 'nan'"),
        ("1 2\ntotal 3", "line 2, column 1: got 'total'"),
        ("[1 2\n3 4", "line 1, column 1: this bracket is never closed"),
        ("[1 2; 3 4]", "line 1, column 1: semicolons could end rows or cells"),
        ("", "it holds no polynomial"),
        ("c0,c1\n", "it holds no polynomial"),
        (b"PK\3\4\0\0", "it is neither text nor .npy"),
        (npy(np.array([[1, 2], [3, 4.5]])), "row 2, column 2: got 4.5"),
        (npy(np.zeros((2, 2, 2), int)), "got int64 of shape"),
        (npy(np.array([1, None])), "it is not a readable .npy file"),
        (npy(np.arange(9))[:-3], "it is not a readable .npy file"),
    ],
)
def test_what_cannot_be_read_is_named_by_its_place(content, message):
    with pytest.raises(ringmill.InputError, match="^f: " + message):
        read(content)


def test_any_byte_but_zero_in_an_array_of_bools_is_one():
    rows = polynomials.read("f", npy(np.array([0, 1, 7], np.uint8).view(bool)), 97)
    assert ringmill.Ring(3, 97, "cyclic", "cpu").multiply(rows, [1, 0, 0]).tolist() == [[0, 1, 1]]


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


@pytest.mark.parametrize(("option", "exists"), [("", True), ("--force", True), ("-n", False)])
def test_an_output_is_replaced_with_or_without_force(multiply, tmp_path, option, exists):
    if exists:
        (tmp_path / "c").write_text("old")
    multiply(f"-q 100 --ring cyclic a.csv b.npy -o c {option}")
    assert (tmp_path / "c").read_text() == "31 31 28\n6 4 5\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("a.csv missing -o kept", "missing: No such file"),
        ("a.csv kept -o kept2", "a.csv has 3 coefficients in a row, and kept has 2"),
        ("a.csv three -o kept", "a.csv has 2 rows, and three has 3"),
        ("a.csv b.npy --method sparse -o kept", "a.csv: polynomial 1: a coefficient lies outside"),
        ("kept kept -o kept", "kept is an input"),
        ("kept kept -o kept --force", "kept is an input"),
        ("a.csv b.npy -o kept --no-clobber", "kept: it exists"),
        ("a.csv b.npy -o new/", "new/: Is a directory"),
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
    ours = [m["method"] for m in results if m["implementation"] == "ringmill"]
    assert ours == ringmill.Ring(35, 2048, "cyclic", "cpu").methods
    pytest.importorskip("flint")
    assert "x FLINT" in run(*command).stdout


def test_bench_notices_a_wrong_product():
    (case,) = bench.Case.named("negacyclic-16-97")
    a, b = (rows[0] for rows in case.operands(1))
    right = ringmill.Ring(16, 97, "negacyclic").multiply(a, b)
    case.verify(a, b, right, "it")
    with pytest.raises(WrongResult):
        case.verify(a, b, right ^ 1, "it")
