"""`ringmill sign` and `ringmill verify`."""

import hashlib
import os
from collections.abc import Iterator
from typing import Annotated, Any

import ringmill
from ringmill._errors import InputError, InvalidSignature
from ringmill._io import conflicts, files, outputs
from ringmill.cli.common import Force, PassphraseFile, checked_algorithm
from ringmill.cli.keys import key_files, read_keys
from ringmill.cli.parser import Argument, Option
from ringmill.cli.progress import ProgressBar

_BATCH, _PIECE = 4096, 1 << 20
_FEW = 64  # so many single calls take less time than importing NumPy, which a batch needs

Paths = Annotated[list[str], Argument("FILE...", help="Files, or - for standard input.")]
Context = Annotated[str, Option(help="An ML-DSA context string, which verify needs too.")]


def _check_key(key: Any, secret: bool) -> None:
    if (
        not isinstance(key, ringmill.PublicKey | ringmill.SecretKey)
        or checked_algorithm(key.algorithm).kind != "signer"
    ):
        raise InputError(
            f"it is an encryption key ({key.algorithm}); make a signing key with keygen --sign"
        )
    if secret and isinstance(key, ringmill.PublicKey):
        raise InputError("it is a public key; signing needs the secret key")
    if not secret and isinstance(key, ringmill.SecretKey):
        raise InputError("it is a secret key; verifying needs the public key")


class _FileSigner:
    """Signs or verifies files by their digests: mu for ML-DSA, and otherwise SHA-512."""

    def __init__(
        self, key_path: str, secret: bool, passphrase_file: str | None, context: str
    ) -> None:
        self._key, *others = read_keys([key_path], passphrase_file, lambda k: _check_key(k, secret))
        if others:
            raise InputError(f"{files.label(key_path)}: it holds several keys, expected one")
        self.signer = ringmill.Signer(self._key.algorithm)
        self._piece = memoryview(bytearray(_PIECE))
        self._is_mu = self.signer.algorithm.max_context_size != 0
        if context and not self._is_mu:
            raise InputError(f"--context: {self.signer.name} has none; ML-DSA does")
        self._start: Any = hashlib.sha512()
        if self._is_mu:
            self._start = self.signer.mu_hasher(self._key, context=os.fsencode(context))

    def digest(self, path: str, bar: ProgressBar) -> bytes:
        hasher = self._start.copy()
        with files.reading(path) as file:
            while size := file.readinto(self._piece):
                hasher.update(self._piece[:size])
                bar.advance(size)
        return bytes(hasher.digest())

    def sign(self, digests: list[bytes]) -> list[bytes]:
        if len(digests) <= _FEW:
            return [self.signer.sign(self._key, each, external_mu=self._is_mu) for each in digests]
        signed = self.signer.sign_batch(self._key, digests, external_mu=self._is_mu)
        return [row.tobytes() for row in signed]

    def verify(self, signatures: list[bytes], digests: list[bytes]) -> list[bool]:
        if len(digests) <= _FEW:
            return list(map(self._is_valid, signatures, digests))
        verdicts = self.signer.verify_batch(self._key, signatures, digests, external_mu=self._is_mu)
        return list(map(bool, verdicts.ok))

    def _is_valid(self, signature: bytes, digest: bytes) -> bool:
        try:
            self.signer.verify(self._key, signature, digest, external_mu=self._is_mu)
        except InvalidSignature:
            return False
        return True


def _signature_paths(paths: list[str], option: str, chosen: str | None) -> dict[str, str]:
    """Maps each file to its signature's path. Signatures that a wildcard listed are skipped."""
    if chosen is not None and len(paths) > 1:
        raise InputError(f"{option} is for one file; several have FILE.sig beside each")
    if chosen is None and any(files.descriptor_of(path, 0) == 0 for path in paths):
        raise InputError(f"standard input has no FILE.sig; name its signature with {option}")
    signatures = {f"{path}.sig" for path in paths}
    return {path: chosen or f"{path}.sig" for path in paths if path not in signatures}


def _signed_file(path: str) -> str:
    """Turns FILE.sig into FILE if that file is missing, so that it is reported.

    A wildcard lists only the signature then. Any other path is returned as it is.
    """
    file = path.removesuffix(".sig")
    if file in (path, "", "-") or os.path.lexists(file) or os.path.lexists(f"{path}.sig"):
        return path
    return file


def _require_signature(path: str, signature: str) -> None:
    if signature == f"{path}.sig" and path.endswith(".sig") and not os.path.lexists(signature):
        raise InputError(f"{files.label(path)}: name the file that was signed, not its signature")


def _require_regular_file(signature: str, chosen: str | None) -> None:
    """Refuses a FILE.sig that is a FIFO or a device, which could block the other files."""
    if chosen is None and outputs.is_stream(signature):
        raise InputError(f"{files.label(signature)}: it is not a regular file")


def _batches(pairs: dict[str, str]) -> Iterator[list[str]]:
    paths = list(pairs)
    return (paths[at : at + _BATCH] for at in range(0, len(paths), _BATCH))


def sign(
    paths: Paths,
    key_path: Annotated[str, Option("-k", "--key", metavar="PATH", help="The secret key.")],
    output: Annotated[
        str | None, Option("-o", "--output", help="For one file, in place of FILE.sig.")
    ] = None,
    context: Context = "",
    passphrase_file: PassphraseFile = None,
    force: Force = False,
) -> int:
    """Write each file's signature to FILE.sig.

    Example: ringmill sign -k alice report.pdf data.tar
    """
    pairs = _signature_paths(paths, "-o", output)
    for target in pairs.values():
        _require_regular_file(target, output)
    keep = key_files([key_path], passphrase_file)
    conflicts.check([key_path, passphrase_file, *pairs], pairs.values(), force=force, keep=keep)
    keyed, failed = _FileSigner(key_path, True, passphrase_file, context), False

    def signatures(bar: ProgressBar) -> Iterator[tuple[str, bytes]]:
        nonlocal failed
        for batch in _batches(pairs):
            digests = {}
            for path in batch:
                try:
                    digests[path] = keyed.digest(path, bar)
                except InputError as error:
                    failed = True
                    bar.print_error(str(error))
            for path, signature in zip(digests, keyed.sign(list(digests.values())), strict=True):
                yield pairs[path], signature

    with ProgressBar("Signing", map(files.size_of, pairs)) as bar:
        outputs.write_files(signatures(bar), force=force)
    return 2 if failed else 0


def verify(
    paths: Paths,
    key_path: Annotated[str, Option("-k", "--key", metavar="PATH.pub", help="The public key.")],
    signature: Annotated[
        str | None, Option("-s", "--signature", help="For one file, in place of FILE.sig.")
    ] = None,
    context: Context = "",
    quiet: Annotated[bool, Option("--quiet", "-q", help="Name only the bad files.")] = False,
) -> int:
    """Check each file against FILE.sig, and name each bad or missing one.

    Example: ringmill verify -k alice.pub report.pdf data.tar
    """
    if signature is None:
        paths = list(map(_signed_file, paths))
    pairs = _signature_paths(paths, "--signature", signature)
    conflicts.check([key_path, *pairs, *pairs.values()], ["-"])
    keyed, good = _FileSigner(key_path, False, None, context), 0
    size = keyed.signer.algorithm.signature_size
    with ProgressBar("Verifying", map(files.size_of, pairs)) as bar:
        for batch in _batches(pairs):
            signed = {}
            for path in batch:
                try:
                    _require_regular_file(pairs[path], signature)
                    _require_signature(path, pairs[path])
                    signed[path] = (
                        keyed.digest(path, bar),
                        files.read_up_to(pairs[path], size + 1),
                    )
                except InputError as error:
                    bar.print_error(str(error))
            digests, signatures = ([pair[i] for pair in signed.values()] for i in range(2))
            verdicts = keyed.verify(signatures, digests)
            for path, given, is_valid in zip(signed, signatures, verdicts, strict=True):
                good += is_valid
                if not is_valid:
                    why = "valid for this file and key"
                    if len(given) != size:
                        why = f"the size for {keyed.signer.name}, {size} bytes"
                    bar.print_error(f"{files.label(path)}: FAILED: its signature is not {why}")
                elif not quiet:
                    bar.write(os.fsencode(f"{files.label(path)}: OK\n"))
        if good < len(pairs) and len(pairs) > 1:
            bar.print_error(f"{len(pairs) - good} of {len(pairs)} files did not verify")
    return int(good < len(pairs))
