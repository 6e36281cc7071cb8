"""Checks that no output of a command would overwrite one of its inputs, under any name."""

import os
import stat
from collections.abc import Hashable, Iterable

from ringmill._errors import InputError
from ringmill._io.files import descriptor_of, label, printable
from ringmill._io.outputs import exists_error, is_stream


def _status(path: str, descriptor: int | None) -> os.stat_result | None:
    """The file's status, or None if there is no such file. Opening it will report that."""
    try:
        return os.stat(path if descriptor is None else descriptor)
    except OSError as error:
        if descriptor is None:
            return None
        # A closed descriptor is refused now, since a file opened later could get its number.
        raise InputError(f"{printable(path)}: {error.strerror}") from error


def _identity(status: os.stat_result | None) -> Hashable:
    """The device and inode. None for a terminal, a socket or /dev/null, which can be in and out."""
    if status is None or stat.S_ISCHR(status.st_mode) or stat.S_ISSOCK(status.st_mode):
        return None
    return status.st_dev, status.st_ino


def _output_label(path: str) -> str:
    return "standard output" if path == "-" else printable(path)


class Paths:
    """A command's outputs, against which each of its inputs is checked as it becomes known."""

    def __init__(self, outputs: Iterable[str]) -> None:
        self._outputs: dict[Hashable, str] = {}  # by identity
        self._read_once: dict[Hashable, str] = {}
        self.replaced: list[str] = []  # the outputs that take the place of something
        targets_seen: dict[Hashable, str] = {}
        for path in outputs:
            streamed = is_stream(path)
            target = path if streamed else os.path.realpath(path)
            identity = _identity(status := _status(target, descriptor_of(path, 1)))
            destination = identity if streamed else target
            other = targets_seen.get(destination)
            # Two hard links are replaced each on its own, but a stream writes to the file itself.
            if (linked := self._outputs.get(identity)) and (streamed or is_stream(linked)):
                other = linked
            if other is not None:
                names = " and ".join(map(_output_label, (other, path)))
                raise InputError(f"{names} are the same file; each output needs its own")
            if destination is not None:
                targets_seen[destination] = path
            if identity is not None:
                self._outputs[identity] = path
            is_disk = status is not None and stat.S_ISBLK(status.st_mode) and path != "-"
            if is_disk or (not streamed and (status is not None or os.path.lexists(path))):
                self.replaced.append(path)

    def read(self, path: str, *, in_place: bool = False) -> None:
        """Raises if this input is an output, or is a stream that another input uses up."""
        status = _status(path, descriptor := descriptor_of(path, 0))
        output = self._outputs.get(_identity(status))
        if output is not None and (is_stream(output) or not in_place):
            raise _overwrite_error(output, path)
        if status and (stat.S_ISFIFO(status.st_mode) or stat.S_ISSOCK(status.st_mode)):
            stream: Hashable = status.st_dev, status.st_ino
        elif descriptor == 0:
            stream = descriptor
        else:
            return
        if (other := self._read_once.get(stream)) is not None:
            also = "" if other == path else f"; it is also given as {printable(other)}"
            raise InputError(f"{label(path)} cannot be read twice{also}")
        self._read_once[stream] = path

    def keep(self, path: str) -> None:
        """Raises if this file, which need not exist, is an output."""
        if path != "-" and (output := self._outputs.get(_identity(_status(path, None)))):
            raise _overwrite_error(output, path)


def _overwrite_error(output: str, path: str) -> InputError:
    which = "" if path == output != "-" else f" ({label(path)})"
    return InputError(
        f"{_output_label(output)} is an input{which}, and would be lost; choose another output"
    )


def check(
    inputs: Iterable[str | None],
    outputs: Iterable[str],
    *,
    force: bool = False,
    keep: Iterable[str | None] = (),
    in_place: str | None = None,
) -> None:
    """Call this once, before reading or writing, with every path that the command uses.

    It raises InputError if an output is an input, if two outputs are one file, if standard input
    or a pipe would be read twice, or if an output exists and `force` is false. A terminal, a
    socket or /dev/null may be both read and written.

    "-" is a standard stream, so a command that prints lists it among its outputs. None, as from
    an option that was not given, is skipped. `keep` names other files that no output may be,
    such as the other half of a key. `in_place` is one more input, which an output may replace
    once it is whole, though not write into.
    """
    paths = Paths(outputs)
    for path in filter(None, inputs):
        paths.read(path)
    if in_place is not None:
        paths.read(in_place, in_place=True)
    for path in filter(None, keep):
        paths.keep(path)
    if paths.replaced and not force:
        raise exists_error(paths.replaced[0])
