"""How the words of a command line become a command's arguments."""

import re
from enum import StrEnum
from typing import Annotated

import pytest

import ringmill
from commands import invoke
from ringmill.cli import COMMANDS
from ringmill.cli.parser import Argument, Option, Parser


class Colour(StrEnum):
    RED = "red"
    BLUE = "blue"


def sample(
    paths: Annotated[list[str], Argument("FILE...", help="Files.")],
    keys: Annotated[list[str], Option("-k", "--key", help="Keys.")],
    long_text: Annotated[str, Option(help="Text.")] = "none",
    count: Annotated[int | None, Option("-n", min=1, max=9, metavar="N", help="A count.")] = None,
    seconds: Annotated[float, Option(min=0, help="A time.")] = 0.5,
    colour: Annotated[Colour | None, Option(help="A colour.")] = None,
    force: Annotated[bool, Option("-f", help="A flag.")] = False,
    header: Annotated[bool | None, Option(negation="--no-header", help="A choice.")] = None,
    hidden: Annotated[bool, Option()] = False,
):
    """The summary."""


def parse(line):
    return Parser("sample", sample).parse(line.split())


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("a -k x", {"paths": ["a"], "long_text": "none", "force": False, "header": None}),
        ("a -k x - --key=y b -kz", {"paths": ["a", "-", "b"], "keys": ["x", "y", "z"]}),
        ("-k x -- -f --key", {"paths": ["-f", "--key"], "force": False}),
        ("a -k -h --long-text --key", {"keys": ["-h"], "long_text": "--key"}),
        ("a -k x --long-text=", {"long_text": ""}),
        ("a -fk x -fn9 --seconds 1e3", {"force": True, "count": 9, "seconds": 1000.0}),
        ("a -k x --colour red --hidden", {"colour": Colour.RED, "hidden": True}),
        ("a -k x --header --no-header", {"header": False}),
    ],
)
def test_words_are_read_as_gnu_programs_read_them(line, expected):
    assert parse(line).items() >= expected.items()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("-k x", "Missing argument FILE.\n"),
        ("a", "Missing option -k / --key"),
        ("a -k", "-k option requires 1 argument"),
        ("a -k x -z", "No such option: -z"),
        ("a -k x --long-tex y", "No such option '--long-tex'. Did you mean --long-text?"),
        ("a -k x --hidden=yes", "--hidden option does not take a value"),
        ("a -k x -n 1 -n 1", "-n takes one value, and was given 2 times"),
        ("a -k x -n 10", "Invalid value for -n: got '10', expected from 1 to 9"),
        ("a -k x -n 1.5", "expected a whole number"),
        ("a -k x --seconds nan", "expected at least 0"),
        ("a -k x --colour green", "expected red or blue"),
    ],
)
def test_bad_usage_is_explained_and_gives_status_2(line, message, capsys):
    with pytest.raises(SystemExit, match=r"^2$"):
        parse(line)
    said = capsys.readouterr()
    assert (said.out, message in said.err) == ("", True)


def test_help_needs_no_other_argument_and_leaves_out_hidden_options(capsys):
    with pytest.raises(SystemExit, match=r"^0$"):
        parse("--help")
    text = capsys.readouterr().out
    assert text.startswith("Usage: sample [OPTIONS] FILE...\n\n  The summary.\n")
    assert all(each in text for each in ["[required]", "[default: 0.5]", "red|blue", "--no-header"])
    assert "hidden" not in text


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "Commands:"),
        ("encrpyt", "No such command 'encrpyt'. Did you mean encrypt?"),
        ("--", "Commands:"),
        ("-- --version", "No such command '--version'"),
        ("--verbose", "No such option '--verbose'"),
        ("pubkey one two", "unexpected extra argument, 'two'"),
    ],
)
def test_a_missing_or_unknown_word_gives_status_2(line, message):
    result = invoke(line)
    assert (result.exit_code, result.stdout, message in result.stderr) == (2, "", True)


def test_two_hyphens_may_come_before_the_command():
    assert invoke("-- list") == invoke("list")
    assert invoke("-- list").exit_code == 0


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("columns", [60, 70, 80, 90])
def test_help_never_breaks_a_word_at_a_hyphen(command, columns, monkeypatch):
    monkeypatch.setenv("COLUMNS", str(columns))
    text = invoke([command, "--help"]).stdout
    assert not re.search(r"\w-\n|\N{NON-BREAKING HYPHEN}", text)


def test_the_version_and_the_list_of_commands_go_to_standard_output():
    assert invoke("--version") == (0, f"ringmill {ringmill.__version__}\n".encode(), "")
    assert all(f"\n  {name} " in invoke("-h").stdout for name in COMMANDS)
