"""The files that `ringmill multiply` and `ringmill ntt` read and write."""

import io
import json

import numpy as np
import pytest

import ringmill
from ringmill.formats.polynomial_files import polynomials
from ringmill.formats.polynomial_files.doubts import Answer, Doubt

ROWS, RESIDUES = [[1, -2, 300], [40, 5, 0]], [[1, 998, 300], [40, 5, 0]]


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def savetxt(array, **options):
    file = io.BytesIO()
    np.savetxt(file, array, **options)
    return file.getvalue()


def read(content, header=None, index=None, **form):
    data = content if isinstance(content, bytes) else content.encode()
    options = polynomials.Options(Answer("header", header), Answer("index", index), **form)
    return (polynomials.read("f", data, 1000, options) % 1000).tolist()


@pytest.mark.parametrize(
    "content",
    [
        "1 -2 300\n40 5 0",
        "1\t-2\t300\r\n\r\n40\t5\t0\r\n",
        "\ufeff1,-2,300\r40,5,0\r,,\r",
        "sep=;\n1; -2; 300\n40;5;0\n",
        "1 -2\t300\n40\t5 0",
        "1 -2 300 // the secret key of test one\n40 5 0",
        "2026 results\n1 -2 300\n40 5 0",
        "Test vectors\n1 -2 300\n40 5 0",
        "My title,,\n,,\n1,-2,300\n40,5,0",
        "Unnamed: 0,a,b,c\n0,1,-2,300\n1,40,5,0",
        "id c0 c1 c2\n7 1 -2 300\n9 40 5 0",
        "1 -2 300\n\t# a remark\n40 5 0\n\x1a",
        'id,c0,c1,c2\n"key, first",1,-2,300\nsecond,40,5,0',
        "001 -002 300\n040 005 000",
        savetxt(ROWS),
        savetxt(ROWS, fmt="%5d", delimiter=",", header="two rows", footer="the end"),
        repr(np.array(ROWS, float)),
        repr(list(np.array(ROWS))),
        repr([list(row) for row in np.array(ROWS)]),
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
        "[['1', '-2', '300'], ['40', '5', '0']]",
        "[[ 1,-2,300],\n [40, 5,0]]",
        ",0,1,2\n0,1,-2,300\n1,40,5,0",
        "1.000000e+00 -2.0 3e2\n40.00 5.0000 0.000",
        "Résumé\n1 -2 300\n40 5 0".encode("cp1252"),
        "1\t-2\t300\r\n40\t5\t0\r\n".encode("utf-16"),
        npy(np.array(ROWS)),
        npy(np.asfortranarray(np.array(ROWS, ">i2"))),
        npy(np.array(ROWS, float)),
    ],
)
def test_files_as_people_save_them(content):
    assert read(content) == RESIDUES


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1 2 3\n\n4 5.5 6", "line 3, column 2: got '5.5', expected an integer"),
        ("1.5 2.5 3.5\n4 5 6", "line 1, column 1: got '1.5'"),
        ("1 2 1/2", "line 1, column 3: got '1/2'"),
        ("1;2,5;3", "line 1, column 2: got '2,5'"),
        ("1,5 2,5", "line 1, column 2: got '5 2'"),
        ("1 234;5 678", "line 1, column 1: got '1 234'"),
        ('"1,234",5', "line 1, column 1: got '1,234'"),
        ("1.000;5", "line 1, column 1: got '1.000', where the point could mark thousands"),
        ("1.000000e+00 -2.0 3e2\n40.000 5.000 0.000", "line 2, column 1: got '40.000', where"),
        ('"1,-2,300"\n"40 5 0"', "line 1, column 1: got '1,-2,300', expected an integer"),
        (",index,0,1,2\n0,7,1,-2,300\n1,9,40,5,0", "line 1 has 'index', so it is a header"),
        (",index,a,b\n0,7,1,-2\n1,9,40,5", "the column 'index' is not named as the others are"),
        ("1\t-2\t300\t\r\n\r\n40\t5\t0\t\r\n", "line 1 ends in an empty cell.*--length"),
        ("1 3 1//2", "line 1, column 3: got '1//2'"),
        ("1 2\n3 4 5 6 7", "line 2, column 3: this row has 5"),
        ("[[1, 2], 3]", "got '3' outside the brackets of a row"),
        ("7,1.06E+09", "line 1, column 2: got '1.06E\\+09', which may have lost digits"),
        ("title\n1 2 3\n4 5", "line 3, column 3: this row has 2 coefficients, and the first has 3"),
        ("[[1,2],\n[3,4,5]]", "row 2, column 3: this row has 3"),
        ("1 2 is the key of test one\n3 4", "line 1 has 'is', so it is a header, is damaged"),
        ("1,,3", "line 1, column 2: it is empty"),
        (",2,3\n4,5,6", "line 1, column 1: it is empty"),
        ("l 2 3\n4 5 6", "line 1 has 'l'"),
        ("0x1 0x2\n4 5", "line 1, column 1: got '0x1'"),
        ("4,5\n#DIV/0!,2", "line 2, column 1: got '#DIV/0!'"),
        ("#N/A,2\n4,5", "line 1 has '#N/A', so it is a header, is damaged"),
        ("1,-,-\n4,5,6", "line 1, column 2: got '-'"),
        ("1,234, 5,678", "a comma as in 1,234, 5 could mark thousands"),
        ("c0,c1,c2\n1,2,\n5,6,", "line 2 ends in an empty cell"),
        ("c0,c1,c2,\n1,-2,300,\n40,5,0,", "line 2 ends in an empty cell.*--length"),
        ("c0,c1,c2\n1,2\n5,6", "its header names 3 columns, and the first row has 2"),
        (",0,1,5\n4,5,6,7", "line 1, column 1: it is empty"),
        ("1 x\n4 5", "line 1 has 'x'"),
        ("nan nan\n4 5", "line 1 has 'nan'"),
        ("1 2\ntotal 3", "line 2, column 1: got 'total'"),
        ("[1 2\n3 4", "its brackets do not pair up"),
        ("[1 2; 3 4]", "row 1, column 1: got '1 2'"),
        ("1,2\n,\n5,6", "line 2, column 1: it is empty"),
        ("c0,c1\n,\n5,6", "line 2, column 1: it is empty"),
        ("1\t2\n\t\n5\t6", "line 2, column 1: it is empty"),
        ("1\t\t3\n4\t\t6", "line 1, column 2: it is empty"),
        ("c0\tc1\tc2\n1\t2\t\n", "line 2 ends in an empty cell"),
        ('5,6\n7,"1\n2"', "line 2, column 2: got '\"1'"),
        ("1\xa0234 5\xa0678", r"line 1, column 1: got '1\\xa0234'"),
        ("1E+11,2", "line 1, column 1: got '1E\\+11', which may have lost digits"),
        (savetxt([[1000001, 2]], fmt="%g"), "line 1, column 1: got '1e\\+06', which may have lost"),
        (savetxt([[2**53 + 1, 1]]), "line 1, column 1: got '9.007.*may have lost digits"),
        ("ff 01 ff ff\n01 00 00 01", "line 1 has 'ff'.*--hex"),
        ("1e3 002 010", "line 1, column 1: got '1e3', which looks hexadecimal"),
        ("c2,c1,c0\n3,2,1", "its header has the columns out of order"),
        ("c0,c1,c10,c2\n4,3,2,1", "its header has the columns out of order"),
        ("c0,c1,sum\n3,2,5", "the column 'sum' is not named as the others are"),
        (",key,c0,c1\n0,7,3,2", "the column 'key' is not named"),
        ("a,b,__index_level_0__\n3,2,5", "the column '__index_level_0__' is not named"),
        ("id,a,b\n1,1,2\n2,5,6\nTotal,6,8", "its last row sums up the others"),
        (repr(np.arange(2000)), "it has '...', so only a part was printed"),
        (str(np.ones((2000, 2), int)), "it has '...', so only a part was printed"),
        ("[[1, 2], [], [3, 4]]", "row 2, column 1: it is empty"),
        ("5\n6\n7", "it is one column.*--length 3"),
        (npy(np.array([[5], [6]])), "it is one column"),
        (npy(np.array([2**53 + 1, 1], float)), "row 1, column 1: got 9007199254740992"),
        (npy(np.array([2**24 + 1, 1], "f4")), "row 1, column 1: got .*an exact integer"),
        (npy(ROWS[0]) + npy(ROWS[1]), "more follows its array"),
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
    rows = polynomials.read(
        "f", npy(np.array([0, 1, 7], np.uint8).view(bool)), 97, polynomials.Options()
    )
    assert ringmill.Ring(3, 97, "cyclic", "cpu").multiply(rows, [1, 0, 0]).tolist() == [[0, 1, 1]]


@pytest.mark.parametrize(
    ("content", "option"),
    [
        ("0,1,2\n1,-2,300\n40,5,0", "header"),
        ('"0","1","2"\n1,-2,300\n40,5,0', "header"),
        ('"1","2","3"\n1,-2,300\n40,5,0', "header"),
        ("A title\n0 1 2\n1 -2 300\n40 5 0", "header"),
        ("1,2,x\n1,-2,300\n40,5,0", "header"),
        ("0,1,-2,300\n1,40,5,0", "index"),
        ("i,a,b,c\n1,1,-2,300\n2,40,5,0", "index"),
        ("key,c0,c1,c2\n7,1,-2,300\n3,40,5,0", "index"),
        (" one two three\n7 1 -2 300\n3 40 5 0", "index"),
        ("id one two three\n7 1 -2 300\n3 40 5 0", "index"),
        ("V1 V2 V3\n1 1 -2 300\n2 40 5 0", "index"),
        ('"V1" "V2" "V3"\n"1" 1 -2 300\n"2" 40 5 0', "index"),
        ("name,a,b,c\nfirst,1,-2,300\nsecond,40,5,0", "index"),
        ("first 1 -2 300\nsecond 40 5 0", "index"),
        ("    c0 c1 c2\nkey\n7 1 -2 300\n3 40 5 0", "index"),
    ],
)
def test_a_doubtful_file_is_refused_with_the_option_that_settles_it(content, option):
    with pytest.raises(Doubt, match=f"give --{option} to skip it, or --no-{option} to keep it"):
        read(content)
    assert read(content, **{option: True}) == RESIDUES


def test_a_numbered_header_is_in_doubt_above_an_index_of_words():
    content = "key,0,1,2\nfirst,1,-2,300\nsecond,40,5,0"
    with pytest.raises(Doubt, match="line 1 counts 0, 1, 2"):
        read(content, index=True)
    assert read(content, header=True, index=True) == RESIDUES


def test_a_doubtful_row_and_column_can_be_kept():
    assert read("0 1 2\n1 5 6", header=False, index=False) == [[0, 1, 2], [1, 5, 6]]


@pytest.mark.parametrize("answer", [True, False])
@pytest.mark.parametrize("content", ["1 -2 300\n40 5 0", "id,c0,c1,c2\n0,1,-2,300\n1,40,5,0"])
def test_an_answer_does_not_change_a_clear_file(content, answer):
    assert read(content, header=answer, index=answer) == RESIDUES


@pytest.mark.parametrize("title", ["Row major order", "Row 1 onwards"])
def test_a_title_that_starts_like_an_index_costs_no_column(title):
    content = f"{title}\n1 -2 300\n40 5 0"
    with pytest.raises(Doubt, match="column 1 is not named as the others are"):
        read(content)
    assert read(content, index=False) == RESIDUES


def test_a_counting_column_is_in_doubt_even_if_it_is_named_as_a_coefficient():
    with pytest.raises(Doubt, match="column 1 counts up from 0"):
        read("c0,c1\n0,5\n1,6")
    assert read("c0,c1\n0,5\n1,6", index=False) == [[0, 5], [1, 6]]


@pytest.mark.parametrize(
    "content",
    [
        "1\n-2\n300\n40\n5\n0",
        "1,-2,300,\n40,5,0,",
        "c0,c1,c2,\n1,-2,300,\n40,5,0,",
        "1\t-2\t300\t\r\n\r\n40\t5\t0\t\r\n",
    ],
)
def test_length_settles_a_column_and_a_last_separator(content):
    assert read(content, length=3) == RESIDUES
    with pytest.raises(ringmill.InputError, match="--length"):
        read(content, length=4)


def test_a_large_file_is_exact_and_a_late_mistake_is_named_by_its_line():
    rows = np.random.default_rng(1).integers(-(2**63), 2**63, (700, 256)).tolist()
    rows[300][7] = 2**64 + 5
    text = "".join(",".join(map(str, row)) + "\n" for row in rows)
    assert read(text) == [[value % 1000 for value in row] for row in rows]
    with pytest.raises(ringmill.InputError, match="line 701, column 3: this row has 2"):
        read(text + "1,2")


@pytest.mark.parametrize(
    ("content", "length"),
    [
        ("001 3e6 12c\r\n028 005 000\r\n", None),
        ("// two rows\n@0 1 3_E6 12c/* a\nb */28 5 0", None),
        ("1\n3e6\n12C\n@3\n28\n5\n0", 3),
        ("1 3e6 12c 28\n5 0".encode("utf-16"), 3),
    ],
)
def test_hex_is_read_as_readmemh_reads_it(content, length):
    assert read(content, is_hex=True, length=length) == RESIDUES


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1 2\n3 xx", "line 2: got 'xx', expected hexadecimal digits"),
        ("1 -2", "line 1: got '-2'"),
        ("1 2\n@4 3 4", "line 2: got @4, expected @2"),
        ("1 2\n3", "line 2: it has 1 words, and the first has 2"),
        ("1 2 /* 3", "a /\\* comment is never closed"),
        ("// nothing", "it holds no polynomial"),
    ],
)
def test_hex_with_unknown_or_missing_words_is_refused(content, message):
    with pytest.raises(ringmill.InputError, match="^f: " + message):
        read(content, is_hex=True)


@pytest.mark.parametrize("is_hex", [False, True])
@pytest.mark.parametrize("name", ["c", "c.csv", "c.tsv", "c.npy"])
@pytest.mark.parametrize("rows", [[[0, 1, 2], [1, 999, 483]], [[0], [1]], [[7, 100, 200]]])
def test_what_is_written_reads_back(rows, name, is_hex):
    polynomials.write(file := io.BytesIO(), name, np.array(rows, np.uint32), 3 * is_hex)
    assert read(file.getvalue(), False, False, is_hex=is_hex, length=len(rows[0])) == rows


WIDE_MODULI = [97, 2**32, 2**32 + 1, 2**53 + 5, 2**63 - 1, 2**63, 2**63 + 1, 2**64 - 59, 2**64]


@pytest.mark.parametrize("q", WIDE_MODULI)
@pytest.mark.parametrize(
    "row",
    [
        [-(2**63), -1, 0, 2**53 + 1, 2**63 - 1],
        [2**64 - 1, 2**64 - 59, 2**63, 2**32, 0],
        [2**64 - 1, -1, 2**63, 7, 0],
        [2**64, -(2**64), -(2**63) - 1, 10**40 + 1, 0],
    ],
    ids=["int64", "uint64", "both", "neither"],
)
def test_text_is_exact_for_every_modulus(row, q):
    cells = list(map(str, row))
    lines = [separator.join(cells) for separator in " ,;\t"]
    for text in *lines, repr(row), f"id,a,b,c,d,e\n7,{lines[1]}":
        got = polynomials.read("f", text.encode(), q, polynomials.Options())
        assert got.tolist() == [[value % q for value in row]], text


def test_a_float_in_a_row_does_not_round_its_long_neighbours():
    got = polynomials.read(
        "f", f"{2**64 - 1} 2.0 {2**53 + 1}".encode(), 2**64, polynomials.Options()
    )
    assert got.tolist() == [[2**64 - 1, 2, 2**53 + 1]]


@pytest.mark.parametrize("q", WIDE_MODULI)
def test_hex_is_exact_for_every_modulus(q):
    row = [2**64 - 1, 2**63, 2**53 + 1, 2**32, 2**70 + 3]
    data = " ".join(f"{value:_x}" for value in row).encode()
    got = polynomials.read("f", data, q, polynomials.Options(is_hex=True))
    assert got.tolist() == [[value % q for value in row]]


@pytest.mark.parametrize("is_hex", [False, True])
@pytest.mark.parametrize("name", ["c", "c.csv", "c.tsv", "c.npy"])
def test_64_bit_words_are_written_and_read_back(name, is_hex):
    rows = [[2**64 - 1, 2**63 + 1, 2**53 + 1], [5, 0, 2**32]]
    polynomials.write(file := io.BytesIO(), name, np.array(rows, np.uint64), 16 * is_hex)
    options = polynomials.Options(is_hex=is_hex)
    assert polynomials.read("f", file.getvalue(), 2**64, options).tolist() == rows
