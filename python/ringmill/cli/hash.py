"""`ringmill hash`."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby, tee
from typing import Annotated

import ringmill
from ringmill._errors import InputError
from ringmill._io import conflicts
from ringmill._io.files import label, printable, reading, size_of
from ringmill.cli.parser import Argument, Option
from ringmill.cli.progress import ProgressBar
from ringmill.formats import checksums
from ringmill.formats.checksums import Entry

DEFAULT = "swifftx-256"


@dataclass
class Hashers:
    """A `Hash` for each algorithm's name, made on first use with the command's options."""

    device: str
    salt: bytes | None
    cache: "dict[str, ringmill.Hash]" = field(default_factory=dict)

    def __getitem__(self, name: str) -> "ringmill.Hash":
        if name not in self.cache:
            hasher = ringmill.Hash(name, self.device, salt=self.salt)
            if not hasher.algorithm.state_size:
                raise InputError(f"-a: {hasher.name} takes one block, not files; try {DEFAULT}")
            self.cache[name] = hasher
        return self.cache[name]


def _report(bar: ProgressBar, path: bytes, error: OSError) -> None:
    hint = ""
    if isinstance(error, FileNotFoundError) and (path != path.rstrip() or b"\r" in path):
        hint = " (the name ends in white space, or holds a carriage return)"
    bar.print_error(f"{printable(path)}: {error.strerror}{hint}")


def _write_list(hasher: "ringmill.Hash", paths: list[bytes], tag: bool, zero: bool) -> int:
    from ringmill.cli.digests import digest_files

    status = 0
    with ProgressBar("Hashing", map(size_of, paths)) as bar:
        for path, result in zip(paths, digest_files(hasher, paths, bar.advance), strict=True):
            if isinstance(result, OSError):
                _report(bar, path, result)
                status = 1
            else:
                bar.write(checksums.line_for(path, result, hasher.name if tag else None, zero))
    return status


@dataclass
class Checker:
    """Runs --check: compares files with the digests in lists."""

    hashers: Hashers
    paths: conflicts.Paths
    algorithm: str | None
    bar: ProgressBar
    quiet: bool
    silent: bool
    ignore_missing: bool

    def check(self, path: str) -> int:
        """Checks the files of one list, prints the results, and returns the exit status."""
        shown = label(path)
        counts: Counter[str] = Counter()
        used: dict[str, None] = {}  # the names of the hashes, as an ordered set
        for name, group in groupby(self._usable(path, counts), lambda line: line[0]):
            self._verify(self.hashers[name], (entry for _, entry in group), counts)
            used[name] = None
        for key, one, many in [
            ("malformed", "line is improperly formatted", "lines are improperly formatted"),
            ("unread", "listed file could not be read", "listed files could not be read"),
            ("changed", "computed checksum did NOT match", "computed checksums did NOT match"),
        ]:
            if counts[key] and not self.silent:
                self.bar.print_error(f"WARNING: {counts[key]} {one if counts[key] == 1 else many}")
        if counts["changed"] and not self.silent:
            hint = "; a list from another hash, such as sha256sum's, or another salt cannot match"
            self.bar.print_error(
                f"{shown}: checked with {' and '.join(used)}{'' if counts['good'] else hint}"
            )
        if counts["unread list"]:
            return 2
        if counts.total() == counts["malformed"]:
            self.bar.print_error(f"{shown}: no properly formatted checksum lines found")
            return 2
        if not counts["good"] and counts["ignored"]:
            self.bar.print_error(f"{shown}: no file was verified")
            return 1
        return int(counts.total() > counts["good"] + counts["ignored"])

    def _entries(self, path: str, counts: Counter[str]) -> Iterator[tuple[int, Entry | str]]:
        try:
            with reading(path) as file:
                yield from checksums.entries(file)
        except InputError as error:
            counts["unread list"] += 1
            prefix = f"{label(path)}: "  # a read error starts with this already
            self.bar.print_error(prefix + str(error).removeprefix(prefix))

    def _conflict(self, entry: Entry) -> str | None:
        try:
            self.paths.read(os.fsdecode(entry.name))
        except InputError as error:
            return str(error)
        return None

    def _usable(self, path: str, counts: Counter[str]) -> Iterator[tuple[str, Entry]]:
        """Yields each well-formed entry with its algorithm, and reports the other lines."""
        sizes = {a.name: a.digest_size for a in ringmill.algorithms() if a.state_size}
        if self.algorithm is not None:
            sizes = {self.algorithm: sizes[self.algorithm]}
        for number, entry in self._entries(path, counts):
            if isinstance(entry, str):
                why = entry
            elif conflict := self._conflict(entry):
                why = conflict
            else:
                tag = entry.tag and entry.tag.lower().replace("_", "-")
                fits = [
                    n for n, size in sizes.items() if size == len(entry.digest) and tag in (None, n)
                ]
                if fits:
                    yield fits[0], entry
                    continue
                got = f"{entry.tag or 'digest'} of {8 * len(entry.digest)} bits"
                why = f"got a {got}, expected {' or '.join(sizes)}"
            counts["malformed"] += 1
            if counts["malformed"] <= 20:
                self.bar.print_error(f"{label(path)}: line {number}: {why}")

    def _verify(
        self, hasher: "ringmill.Hash", entries: Iterable[Entry], counts: Counter[str]
    ) -> None:
        from ringmill.cli.digests import digest_files

        ahead, behind = tee(entries)
        results = digest_files(hasher, (entry.name for entry in ahead), self.bar.advance)
        for entry, result in zip(behind, results, strict=True):
            if self.ignore_missing and isinstance(result, FileNotFoundError):
                counts["ignored"] += 1
                continue
            outcome, verdict = ("good", b"OK") if result == entry.digest else ("changed", b"FAILED")
            if isinstance(result, OSError):
                _report(self.bar, entry.name, result)
                outcome, verdict = "unread", b"FAILED open or read"
            counts[outcome] += 1
            if not self.silent and (outcome != "good" or not self.quiet):
                mark, name = (
                    checksums.escaped(entry.name) if b"\n" in entry.name else (b"", entry.name)
                )
                self.bar.write(b"%s%s: %s\n" % (mark, name, verdict))


def hash_files(
    files: Annotated[
        list[str] | None,
        Argument("FILE...", help="Files, or lists to check. Default: standard input."),
    ] = None,
    algorithm: Annotated[
        str | None,
        Option("-a", "--algorithm", help=f"Default: {DEFAULT}, or what a list's lines fit."),
    ] = None,
    check: Annotated[
        bool, Option("--check", "-c", help="Check the files that lists name.")
    ] = False,
    salt: Annotated[str | None, Option(help="8 bytes, in hexadecimal.")] = None,
    tag: Annotated[bool, Option("--tag", help="Name the algorithm in each line.")] = False,
    zero: Annotated[
        bool, Option("--zero", "-z", help="End lines with NUL, and escape nothing.")
    ] = False,
    quiet: Annotated[bool, Option("--quiet", help="With --check, print only failures.")] = False,
    ignore_missing: Annotated[
        bool, Option("--ignore-missing", help="With --check, pass over absent files.")
    ] = False,
    silent: Annotated[
        bool, Option("--status", help="With --check, only set the exit status.")
    ] = False,
    _ignored: Annotated[
        bool,
        Option("--strict", "--warn", "-w", "--binary", "-b", "--text", "-t"),
    ] = False,
    device: Annotated[str, Option(help="auto, cpu, cuda or cuda:N.")] = "auto",
) -> int:
    """Print or check the digests of files, as sha256sum does.

    Example: ringmill hash *.tar > sums; ringmill hash --check sums
    """
    if (tag or zero) if check else (quiet or silent or ignore_missing):
        raise InputError(
            "--tag and --zero are for printing; --quiet, --status and --ignore-missing for --check"
        )
    try:
        salt_bytes = None if salt is None else bytes.fromhex(salt)
    except ValueError as error:
        raise InputError(f"--salt: got {salt!r}, expected 8 bytes in hexadecimal") from error
    names, paths = files or ["-"], conflicts.Paths(["-"])
    for name in names:
        paths.read(name)
    hashers = Hashers(device, salt_bytes)
    hasher = hashers[DEFAULT if algorithm is None else algorithm]
    if not check:
        return _write_list(hasher, list(map(os.fsencode, names)), tag, zero)
    with ProgressBar("Checking", [None]) as bar:
        chosen = algorithm and hasher.name
        checker = Checker(hashers, paths, chosen, bar, quiet, silent, ignore_missing)
        return max(map(checker.check, names))
