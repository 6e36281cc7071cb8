"""`ringmill ntt`, against the definitions. test_polynomial_files.py has the forms that it reads."""

from pathlib import Path

import numpy as np
import pytest

from commands import invoke
from models.any_ring import GOLDILOCKS, remainder
from support import command, refused, reversed_bits


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.csv").write_text("1,2,3,4\n")


def ntt(line):
    return invoke(f"ntt {line}").stdout


def text(rows, separator=" ", form="d"):
    return "".join(separator.join(f"{value:{form}}" for value in row) + "\n" for row in rows)


def residues(a, degree, root, exponents, q):
    """a modulo x^degree - root^e, for each exponent e in turn."""
    return [value for e in exponents for value in remainder(a, degree, pow(root, int(e), q), q)]


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
@pytest.mark.parametrize(
    ("standard", "q", "zeta", "layers", "form"),
    [("fips203", 3329, 17, 7, "03x"), ("fips204", 8380417, 1753, 8, "06x")],
)
def test_a_standard_gives_its_transform_and_its_inverse(standard, q, zeta, layers, form, device):
    rows = [np.random.default_rng(0).integers(0, q, 256).tolist(), [q - 1] * 256]
    exponents = 2 * reversed_bits(layers) + 1
    expected = [residues(row, 256 >> layers, zeta, exponents, q) for row in rows]
    Path("f.csv").write_text(text(rows, ","))
    Path("f.mem").write_text(text(rows, "\n", form))
    options = f"--standard {standard} --device {device}"
    assert ntt(f"{options} f.csv") == text(expected)
    assert ntt(f"{options} --hex f.mem -o out.mem") == ""
    assert Path("out.mem").read_text() == text(expected, form=form)
    assert ntt(f"{options} --hex --inverse out.mem") == text(rows, form=form)


@pytest.mark.parametrize(
    ("options", "degree", "root", "exponents"),
    [
        ("--ring cyclic", 1, 4, [0, 1, 2, 3]),
        ("--ring negacyclic", 1, 2, [1, 3, 5, 7]),
        ("--ring negacyclic --root 8", 1, 8, [1, 3, 5, 7]),
        ("--ring negacyclic --root -2", 1, 15, [1, 3, 5, 7]),
        ("--ring negacyclic --order bit-reversed", 1, 2, [1, 5, 3, 7]),
        ("--ring negacyclic --layers 1", 2, 4, [1, 3]),
    ],
)
def test_the_options_choose_the_transform(options, degree, root, exponents):
    ntt(f"-q 17 {options} a.csv -o out.csv")
    expected = residues([1, 2, 3, 4], degree, root, exponents, 17)
    assert Path("out.csv").read_text() == text([expected], ",")
    assert ntt(f"-q 17 {options} --inverse out.csv") == "1 2 3 4\n"


@pytest.mark.parametrize("name", ["out", "out.csv", "out.tsv", "out.npy", "out.mem --hex"])
def test_a_64_bit_prime_is_exact_in_every_form(name):
    q, root, row = GOLDILOCKS, 2**24, [GOLDILOCKS - 1, 2**63 + 1, 2**53 + 1, 5]
    np.save("a.npy", np.array(row, np.uint64))
    ring = f"-q {q} --ring negacyclic --root {root}"
    assert ntt(f"{ring} a.npy") == text([residues(row, 1, root, [1, 3, 5, 7], q)])
    ntt(f"{ring} a.npy -o {name}")
    ntt(f"{ring} --inverse {name} -o back.npy")
    assert np.load("back.npy").tolist() == [row]


def test_doubts_are_settled_as_for_multiply():
    expected = ntt("-q 17 --ring cyclic a.csv")
    for content, option in [
        ("0,1,2,3\n1,2,3,4\n", "--header"),
        ("key,c0,c1,c2,c3\n9,1,2,3,4\n", "--index"),
        ("1\n2\n3\n4\n", "--length 4"),
    ]:
        Path("f").write_text(content)
        with refused(f"give {option}"):
            ntt("-q 17 --ring cyclic f")
        assert ntt(f"-q 17 --ring cyclic f {option}") == expected


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("a.csv", "give --standard fips203 or fips204, or else both -q and --ring"),
        ("a.csv -q 17", "both -q and --ring"),
        ("a.csv --ring cyclic", "both -q and --ring"),
        ("a.csv --standard fips203 -q 3329 --ring cyclic", "--standard fixes -q and --ring"),
        ("a.csv --standard fips203 --root 0", "--standard fixes --root"),
        ("a.csv --standard fips203 --order natural", "--standard fixes --order"),
        ("a.csv --standard fips204 --layers 8", "--standard fixes --layers"),
        ("a.csv --standard fips204 --length 4", "--length: got 4, and fips204 has n = 256"),
        ("a.csv --standard fips205", "expected fips203 or fips204"),
        ("a.csv --standard fips203", "4 coefficients in a row, and the n of fips203 is 256"),
        ("kept --standard fips203 --hex", "2 numbers, which is no multiple of 256 (the n of"),
        ("a.csv -q 17 --ring cyclic --header", "--header: the file does not seem to have one"),
        ("a.csv -q 17 --ring cyclic --order reversed", "expected natural or bit-reversed"),
        ("a.csv -q 17 --ring cyclic --root 3 -o kept -f", "root"),
        ("a.csv -q 17 --ring cyclic --layers 3 -o kept -f", "layers"),
        ("a.csv -q 19 --ring cyclic -o kept -f", "root of unity"),
        ("a.csv -q 17 --ring cyclic -o kept", "kept: it exists"),
        ("kept -q 17 --ring cyclic -o kept -f", "kept is an input"),
    ],
)
def test_bad_input_is_named_and_changes_no_file(arguments, message, tmp_path):
    Path("kept").write_text("7 8\n")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert message in command("ntt", *arguments.split(), status=2).stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_an_output_is_replaced_with_force():
    Path("out").write_text("old")
    ntt("-q 17 --ring cyclic a.csv -o out --force")
    assert Path("out").read_text() == "10 7 15 6\n"
