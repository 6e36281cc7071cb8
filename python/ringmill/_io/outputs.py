"""The files that commands write. Each appears whole and synced to the disk, or not at all.

"-" is standard output. A command first passes all of its paths to `conflicts.check`.
"""

import errno
import io
import os
import resource
import stat
import sys
from collections.abc import Container, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice
from typing import Any, BinaryIO

from ringmill._errors import InputError
from ringmill._io import streams
from ringmill._io.files import descriptor_of, printable

_MAX_OPEN_FILES, _SYNC_THREADS = 128, 16


def is_stream(path: str) -> bool:
    """Whether an output is written where it is, as a pipe or a device is, and replaces no file."""
    if path.endswith("/") or descriptor_of(path, 1) is not None:
        return True
    # A path and its real path lead to different files for "absent/../name", and for
    # another process's pipe under /proc.
    for each in path, os.path.realpath(path):
        with suppress(OSError):
            return not stat.S_ISREG(os.stat(each).st_mode)
    return False


def exists_error(path: str) -> InputError:
    """The refusal to replace a file."""
    return InputError(f"{printable(path)}: it exists; use --force to replace it")


@contextmanager
def _naming_errors(name: str) -> Iterator[None]:
    """Turns an OSError into an InputError that names the file."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{name}: {error.strerror}") from error


class Writer(streams.CopyingSink):
    """Writes all that it is given to a descriptor, which it leaves open. Errors name the file.

    It has no fileno(), so that NumPy and the like cannot write around it.
    """

    def __init__(self, descriptor: int, name: str) -> None:
        self._file, self._name = io.FileIO(descriptor, "w", closefd=False), name
        self._has_failed = False

    def writable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return self._file.seekable()

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        return self._file.seek(offset, whence)

    def isatty(self) -> bool:
        return self._file.isatty()

    def write(self, data: Any) -> int:
        view = memoryview(data).cast("B")
        # After an error or Ctrl-C, a BufferedWriter retries as it closes. That would repeat
        # some bytes, or hang on a full pipe.
        if not self._has_failed:
            self._has_failed = True
            with _naming_errors(self._name):
                try:
                    streams.write_fully(self._file, view)
                    self._has_failed = False
                except BrokenPipeError:
                    self.on_broken_pipe()
        return len(view)

    def on_broken_pipe(self) -> None:
        """Exits with the status that SIGPIPE would give, since status 1 means a failed check."""
        raise SystemExit(141)


class _DiskWriter(Writer):
    """Starts writing each 8 MiB to the disk at once, so that the final sync is short."""

    _PART = 8 << 20
    _written = _started = 0

    def write(self, data: Any) -> int:
        self._written += (size := super().write(data))
        if (waiting := self._written - self._started) >= self._PART:
            # On Linux this starts writing the pages. Since they are dirty, they stay in the cache.
            with suppress(AttributeError, OSError):
                os.posix_fadvise(
                    self._file.fileno(), self._started, waiting, os.POSIX_FADV_DONTNEED
                )
            self._started = self._written
        return size


def _sync(descriptor: int) -> None:
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # these mean that it cannot be synced
            raise


def _sync_folder(folder: str) -> None:
    # A folder that may be written but not read cannot be opened.
    with _naming_errors(printable(folder)), suppress(PermissionError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            _sync(descriptor)
        finally:
            os.close(descriptor)


def _open_unnamed(folder: str, mode: int) -> int | None:
    """Opens a file with O_TMPFILE, which vanishes unless it is linked.

    None if that is unsupported.
    """
    if hasattr(os, "O_TMPFILE") and os.access("/proc/self/fd", os.F_OK):
        with suppress(OSError):
            return os.open(folder, os.O_TMPFILE | os.O_WRONLY, mode)
    return None


def _mode_of(path: str) -> int | None:
    """The file's mode, or None if the path leads to no file."""
    try:
        return stat.S_IMODE(os.stat(path).st_mode)
    except OSError as error:
        if error.errno not in (errno.ENOENT, errno.ENOTDIR, errno.ELOOP):
            raise
        return None


def _default_mode() -> int:
    os.umask(mask := os.umask(0o077))
    return 0o666 & ~mask


class _TemporaryFile:
    """A file in its target's folder, which gets the target's name only from `commit`.

    Until then it has no name or, on a file system without O_TMPFILE, a hidden one and mode 600.
    """

    def __init__(self, path: str, force: bool, secret: bool, cleanup: ExitStack) -> None:
        self._path, self._force, self.name = path, force, printable(path)
        self._target = os.path.realpath(path)
        self.folder = os.path.dirname(self._target)
        self._hidden = os.path.join(self.folder, f".ringmill-{os.urandom(8).hex()}")
        with _naming_errors(self.name):
            if not force and os.path.lexists(path):
                raise exists_error(path)
            self._mode = 0o600 if secret else _mode_of(self._target)
            cleanup.callback(self._remove_hidden)
            descriptor = _open_unnamed(self.folder, 0o666 if self._mode is None else 0o600)
            self._is_unnamed = descriptor is not None
            if descriptor is None:
                descriptor = os.open(self._hidden, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
                self._mode = _default_mode() if self._mode is None else self._mode
            cleanup.callback(os.close, descriptor)
            self.descriptor = descriptor

    def sync(self) -> None:
        with _naming_errors(self.name):
            _sync(self.descriptor)

    def commit(self) -> None:
        """Gives the file its mode and its target's name."""
        with _naming_errors(self.name):
            if self._mode is not None:
                with suppress(PermissionError):  # FAT has no modes
                    os.fchmod(self.descriptor, self._mode)
            try:
                self._link(self._target)
                return
            except FileExistsError:
                pass
            except OSError:  # with a hidden name, a file system without links can still rename
                if self._is_unnamed:
                    raise
            if not self._force and os.path.lexists(self._target):
                raise exists_error(self._path)
            if self._is_unnamed:
                self._link(self._hidden)  # a link cannot replace a file, but a rename can
            os.replace(self._hidden, self._target)

    def _link(self, name: str) -> None:
        if self._is_unnamed:
            # Python follows the link in /proc only if it is given a src_dir_fd, which goes unused.
            os.link(f"/proc/self/fd/{self.descriptor}", name, src_dir_fd=self.descriptor)
        else:
            os.link(self._hidden, name)

    def _remove_hidden(self) -> None:
        with suppress(OSError):
            os.unlink(self._hidden)


def _sync_all(files: list[_TemporaryFile]) -> None:
    """Syncs that wait at the same time share one commit of the file system's journal."""
    if len(files) == 1:
        files[0].sync()
    elif files:
        from concurrent.futures import ThreadPoolExecutor  # slow to import

        with ThreadPoolExecutor(_SYNC_THREADS) as pool:
            list(pool.map(_TemporaryFile.sync, files))


@contextmanager
def _streaming(path: str) -> Iterator[BinaryIO]:
    if path == "-":
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    name = printable(path)
    with ExitStack() as cleanup:
        with _naming_errors(name):
            if (descriptor := descriptor_of(path, 1)) is None:
                descriptor = os.open(path, os.O_WRONLY | os.O_APPEND)
                cleanup.callback(os.close, descriptor)
            writer = Writer(descriptor, name)
        with io.BufferedWriter(writer) as file:
            yield file


@contextmanager
def writing(path: str, *, force: bool, secret: bool = False) -> Iterator[BinaryIO]:
    """A file that gets the path's name when the block ends without an error.

    It replaces a file only with `force`, and then keeps that file's mode. A `secret` one has mode
    600. A stream (see `is_stream`) is written at once. A failure is an InputError with the path.
    """
    if is_stream(path):
        with _streaming(path) as stream:
            yield stream
        return
    with ExitStack() as cleanup:
        temporary = _TemporaryFile(path, force, secret, cleanup)
        with io.BufferedWriter(_DiskWriter(temporary.descriptor, temporary.name)) as file:
            yield file
        temporary.sync()
        temporary.commit()
    _sync_folder(temporary.folder)


def write_files(
    contents: Iterable[tuple[str, bytes]], *, force: bool, secret: Container[str] = ()
) -> None:
    """Writes each (path, bytes) as `writing` would. `secret` holds the paths of the secret files.

    Files are written in groups of at least two, so a key pair is one group. Every file of a group
    is written and synced before any gets its name, in the order given. Each folder is synced once.
    """
    rest, folders = iter(contents), set()
    group_size = max(2, min(_MAX_OPEN_FILES, resource.getrlimit(resource.RLIMIT_NOFILE)[0] // 4))
    try:
        while group := list(islice(rest, group_size)):
            with ExitStack() as cleanup:
                temporaries = []
                for path, data in group:
                    if is_stream(path):
                        with _streaming(path) as stream:
                            stream.write(data)
                    else:
                        temporaries.append(
                            temporary := _TemporaryFile(path, force, path in secret, cleanup)
                        )
                        Writer(temporary.descriptor, temporary.name).write(data)
                _sync_all(temporaries)
                for temporary in temporaries:
                    temporary.commit()
                    folders.add(temporary.folder)
    finally:
        for folder in folders:
            _sync_folder(folder)
