"""Parses a command's arguments, which its function declares with `Option` and `Argument`.

The work is done by optparse. Typer takes longer to import than a small file takes to encrypt, and
so does Click. argparse refuses a value that starts with "-", as in `--context -x`.
"""

import optparse
import sys
import textwrap
from collections.abc import Callable, Iterable
from enum import StrEnum
from math import inf
from types import UnionType
from typing import Any, NoReturn, get_args, get_origin

_REQUIRED = object()  # stands for the default of a parameter that has none
_WIDTH = 78  # of the help


class Option:
    """Declares a parameter as an option: `Annotated[int, Option("-n", min=1, help="…")]`.

    A bool is a flag, and a list may repeat. With no `names`, `key_file` is named `--key-file`.
    `negation` names a flag that sets False. An option with no `help` is not shown.
    """

    def __init__(
        self,
        *names: str,
        help: str = "",
        metavar: str = "",
        min: float = -inf,
        max: float = inf,
        negation: str = "",
    ) -> None:
        self.names, self.help, self.metavar = names, help, metavar
        self.min, self.max, self.negation = min, max, negation


class Argument(Option):
    """Declares a parameter as a positional argument. A list takes all that remain."""

    def __init__(self, metavar: str, help: str) -> None:
        super().__init__(metavar, help=help, metavar=metavar)


class _Parameter:
    """One parameter of a command's function."""

    def __init__(self, name: str, annotation: Any, default: object) -> None:
        self.name, self.default = name, default
        self.type, self.declared = get_args(annotation)
        if isinstance(self.type, UnionType):  # with None
            self.type = get_args(self.type)[0]
        self.is_list = get_origin(self.type) is list
        if self.is_list:
            (self.type,) = get_args(self.type)
        self.names = self.declared.names or (f"--{name.replace('_', '-')}",)
        self.choices: list[str] = list(self.type) if issubclass(self.type, StrEnum) else []

    def __str__(self) -> str:
        return " / ".join(self.names)

    def help(self) -> str:
        if self.default is _REQUIRED:
            return f"{self.declared.help} [required]"
        shows_default = self.default and self.type is not bool
        return f"{self.declared.help}{f' [default: {self.default}]' if shows_default else ''}"

    def value(self, given: list[Any]) -> object:
        """The value, from each that the command line gave. Raises OptParseError."""
        if not given:
            if self.default is _REQUIRED:
                kind = "argument" if isinstance(self.declared, Argument) else "option"
                raise optparse.OptParseError(f"Missing {kind} {str(self).removesuffix('...')}.")
            return self.default
        if self.type is bool:
            return given[-1]
        if self.is_list:
            return list(map(self._converted, given))
        if len(given) > 1:
            raise optparse.OptParseError(
                f"{self} takes one value, and was given {len(given)} times."
            )
        return self._converted(given[0])

    def _converted(self, text: str) -> object:
        low, high = self.declared.min, self.declared.max
        try:
            value = self.type(text)
            if self.type not in (int, float) or low <= value <= high:
                return value
            expected = f"at least {low}" if high == inf else f"from {low} to {high}"
        except ValueError:
            expected = " or ".join(self.choices) or f"a{' whole' * (self.type is int)} number"
        raise optparse.OptParseError(
            f"Invalid value for {self}: got {text!r}, expected {expected}."
        )


def refuse(program: str, usage: str, message: str) -> NoReturn:
    """Reports bad usage, and exits with status 2."""
    print(f"Usage: {program} {usage}\nTry '{program} -h' for help.\n", file=sys.stderr)
    print(f"Error: {message}", file=sys.stderr)
    sys.exit(2)


def no_such(kind: str, name: str, known: Iterable[str]) -> str:
    """The message for an unknown option or command. It suggests the nearest known one."""
    from difflib import get_close_matches

    hints = [f" Did you mean {each}?" for each in get_close_matches(name, list(known), 1)]
    return "".join([f"No such {kind} {name!r}.", *hints])


class _Formatter(optparse.IndentedHelpFormatter):
    """Wraps an option's help only at spaces, so that a name such as ML-DSA-65 stays whole."""

    def expand_default(self, option: optparse.Option) -> str:
        return super().expand_default(option).replace("-", "\N{NON-BREAKING HYPHEN}")

    def format_option(self, option: optparse.Option) -> str:
        return super().format_option(option).replace("\N{NON-BREAKING HYPHEN}", "-")


class Parser(optparse.OptionParser):
    """The parser of one command. The help starts with the function's docstring."""

    def __init__(self, program: str, function: Callable[..., object]) -> None:
        super().__init__(add_help_option=False, formatter=_Formatter(2, 32))
        self._program, self._about = program, function.__doc__ or ""
        annotations = {k: v for k, v in function.__annotations__.items() if k != "return"}
        defaults = dict(
            zip(reversed(annotations), reversed(function.__defaults__ or ()), strict=False)
        )
        self._parameters = [
            _Parameter(name, annotation, defaults.get(name, _REQUIRED))
            for name, annotation in annotations.items()
        ]
        self._arguments = [p for p in self._parameters if isinstance(p.declared, Argument)]
        for parameter in self._parameters:
            if parameter not in self._arguments:
                self._add(parameter)
        self.add_option("-h", "--help", action="help", help="Show this message and exit.")

    def _add(self, parameter: _Parameter) -> None:
        """Adds an option that collects every value that it is given."""
        declared, name = parameter.declared, parameter.name
        text = parameter.help() if declared.help else optparse.SUPPRESS_HELP
        if parameter.type is not bool:
            metavar = (
                declared.metavar or "|".join(parameter.choices) or parameter.names[-1][2:].upper()
            )
            self.add_option(
                *parameter.names, dest=name, action="append", metavar=metavar, help=text
            )
            return
        self.add_option(*parameter.names, dest=name, action="append_const", const=True, help=text)
        if declared.negation:
            text = f"The opposite of {parameter}."
            self.add_option(
                declared.negation, dest=name, action="append_const", const=False, help=text
            )

    def parse(self, words: list[str]) -> dict[str, object]:
        """The function's keyword arguments. It exits after the help, or after an error."""
        options, rest = self.parse_args(words)
        given = vars(options)
        for argument in self._arguments:
            count = len(rest) if argument.is_list else 1
            given[argument.name], rest = rest[:count], rest[count:]
        if rest:
            self.error(f"Got an unexpected extra argument, {rest[0]!r}.")
        try:
            return {each.name: each.value(given[each.name] or []) for each in self._parameters}
        except optparse.OptParseError as error:
            self.error(str(error))

    def _usage(self) -> str:
        words = [str(p) if p.default is _REQUIRED else f"[{p}]" for p in self._arguments]
        return " ".join(["[OPTIONS]", *words])

    # The rest replace optparse's methods.

    def _match_long_opt(self, opt: str) -> str:
        """Refuses an abbreviation, or `--passphrase SECRET` would be read as --passphrase-file."""
        if not self.has_option(opt):
            self.error(no_such("option", opt, self._long_opt))
        return opt

    def error(self, msg: str) -> NoReturn:
        refuse(self._program, self._usage(), msg[:1].upper() + msg[1:])

    def format_help(self, formatter: optparse.HelpFormatter | None = None) -> str:
        def fill(text: str) -> str:
            lines = textwrap.fill(" ".join(text.split()), _WIDTH - 2, break_on_hyphens=False)
            return textwrap.indent(lines, "  ")

        parts = [f"Usage: {self._program} {self._usage()}", *map(fill, self._about.split("\n\n"))]
        if self._arguments:
            parts.append(
                "\n".join(["Arguments:", *(f"  {p}  {p.help()}" for p in self._arguments)])
            )
        return "\n\n".join([*parts, self.format_option_help(formatter)])
