"""The limits of docs/formats.md, each in a process with little memory and CPU time."""

import hashlib
import io
import os
import resource
import signal
import sys
import traceback
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

import ringmill
from commands import invoke
from ringmill import age
from ringmill.age import armor, header, stanzas
from ringmill.cli.keys import public_text
from ringmill.formats.keys import der, passwords, pem
from ringmill.formats.polynomial_files import polynomials
from support import ROOT, run

MIB, N = 1 << 20, 1 << 17
ROOM, SECONDS = 256 * MIB, 4  # beyond the address space of an idle process; of CPU time
RELEASED = ROOT / "tests/released/v1"
IDENTITY = age.Identity("X25519", bytes(32))
KEY = f"{age.Recipient('X25519', bytes(range(32)))}\n".encode()  # collecting needs no cryptography

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads its size from /proc")


def command(line):
    """A failure is raised with what the command printed."""
    result = invoke(line)
    if result.exit_code:
        raise ringmill.Error(result.stderr)


def endless(start, piece, path="fifo"):
    """A FIFO that never ends, or with the path `-` standard input."""
    os.mkfifo("fifo")
    if os.fork() == 0:
        signal.alarm(60)  # in case nothing opens it
        try:
            with Path("fifo").open("wb") as fifo:
                fifo.write(start)
                while True:
                    fifo.write(piece * 4096)
        finally:
            os._exit(0)
    if path == "-":
        os.dup2(os.open("fifo", os.O_RDONLY), 0)
    return path


def file(data, size=None):
    Path("file").write_bytes(data)
    os.truncate("file", size or len(data))
    return "file"


def load(data):
    return ringmill.load_keys(data, "password")


def locked(derivation, salt, *costs):
    """A key that no password opens, which shows only once the cost has been paid."""
    parameters = der.encode(der.SEQUENCE, der.encode(der.OCTETS, salt), *map(der.integer, costs))
    block = der.encode(der.OCTETS, bytes(16))
    cipher = der.identifier(next(iter(passwords._AES_CBC)), block)
    scheme = der.encode(der.SEQUENCE, der.identifier(derivation, parameters), cipher)
    whole = der.encode(der.SEQUENCE, der.identifier(passwords._PBES2, scheme), block)
    return pem.encode("ENCRYPTED PRIVATE KEY", whole)


def pbkdf2(rounds):
    load(locked(passwords._PBKDF2, b"salt", rounds))


def scrypt(n, r, p, salt=16):
    load(locked(passwords._SCRYPT, bytes(salt), n, r, p))


def age_scrypt(work):
    stanza = header.Stanza(["scrypt", header.to_base64(bytes(16)), str(work)], bytes(32))
    load(header.write([stanza], bytes(16)))


def unpaid(call, *arguments):
    """Runs it with derivations that cost nothing."""
    hashlib.pbkdf2_hmac = hashlib.scrypt = lambda *_, **__: bytes(32)
    call(*arguments)


def locked_keys(count):
    passwords.ITERATIONS = 1
    load(ringmill.Kem("ML-KEM-512", "cpu").keygen().secret.to_pem("password") * count)


def longest_list(name, encoding):
    public = ringmill.load_key((RELEASED / f"{name}.key.pub").read_bytes())
    text = public_text(public).decode().replace("\n", "\r\n") * header.MAX_STANZAS
    assert load(text.encode(encoding)) == [public] * header.MAX_STANZAS


def decrypt(data, key=IDENTITY):
    age.decrypt(io.BytesIO(data), io.BytesIO(), key)


def header_of(size):
    """With as many arguments as fit, and no stanza for our key."""
    tail = b"\n\n--- " + b"A" * 43 + b"\n"
    room = size - len(header.VERSION_LINE + b"->" + tail)
    decrypt(header.VERSION_LINE + b"->" + b" a" * (room // 2) + b"a" * (room % 2) + tail)


def costly_stanzas(name, count):
    """Each must be decapsulated before it proves to be for another key."""
    secret = ringmill.load_key((RELEASED / f"{name}.key").read_bytes())
    stanza = stanzas.wrap(secret.public_key(), bytes(16))._replace(body=bytes(32))
    lines = (
        header.write([stanza], bytes(16)).removeprefix(header.VERSION_LINE).rpartition(b"---")[0]
    )
    decrypt(header.VERSION_LINE + lines * count + b"--- \n", secret)


def armoured(before, after):
    age.encrypt(io.BytesIO(), sink := io.BytesIO(), IDENTITY.public_key())
    decrypt(b"\n" * before + pem.encode(armor.LABEL, sink.getvalue()) + b" " * after)


def decrypt_file(path):
    command(f"decrypt -k {file(IDENTITY.to_text().encode())} {path} -o out")


def verify(signature):
    Path("v1").symlink_to(RELEASED)
    command(f"verify -k v1/ML-DSA-44.key.pub v1/message -s {signature}")


def checksum_line(size):
    digest = ringmill.Hash("swifftx-256", "cpu").digest(b"").hex()
    Path("empty").touch()
    line = f"{digest}  empty\n".rjust(size)
    command(f"hash --device cpu --check {file(line.encode())}")


def multiply(path):
    Path("one").write_text("1")
    command(f"multiply -q 97 --ring cyclic --device cpu {path} one")


def rows(data, expected=None):
    found = polynomials.load(file(data), 1000, polynomials.Options())
    assert expected is None or found.tolist() == expected


def npy(*shape):
    fields = {"descr": "|u1", "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(sink := io.BytesIO(), fields)
    return sink.getvalue()


def endless_text():
    polynomials.LARGEST_TEXT = 8 * MIB  # a stream is held until it passes the limit
    multiply(endless(b"", b"1 2\n", "-"))


KEY_SIZE, NO_KEY = "at most 33554432 bytes", "it holds no key"
PAID, NOT_OURS = "the password is wrong", "not encrypted to this key"
LONG_HEADER, LONG_ROW = "longer than 4194304 bytes", "limit of 131072 coefficients"
LARGE_TEXT, LARGE_ARRAY = "limit of 1073741824 bytes", "limit of 17179869184 bytes"

# What is done, and a part of its error's message, or None if it succeeds.
CASES = {
    "key file at the limit": (lambda: load(KEY.ljust(32 * MIB)), None),
    "key file past it": (lambda: load(KEY.ljust(32 * MIB + 1)), KEY_SIZE),
    "endless key file": (lambda: command(f"encrypt -k {endless(b'', KEY)} -o out"), KEY_SIZE),
    "endless key input": (lambda: command(f"verify -k {endless(b'', KEY, '-')} x"), KEY_SIZE),
    "key after blank lines": (lambda: load(KEY.rjust(4 * MIB, b"\n")), None),
    "comment full of keys": (lambda: load(b"#" + b" age1qqqqqqqq" * 80_000), NO_KEY),
    "comment full of hybrids": (lambda: load(b"#" + b" age1pq1qqqqqqqq" * 65_000), NO_KEY),
    "spaces after PEM marks": (lambda: load((b"-----BEGIN x" * 6).ljust(MIB)), "block of 'x'"),
    "lone key in text at the limit": (lambda: load(KEY.rjust(MIB, b"-")), None),
    "lone key in text past it": (lambda: load(KEY.rjust(2 * MIB, b"-")), "first 1048576 char"),
    "keys at the limit": (lambda: load(KEY * 16384), None),
    "keys past it": (lambda: load(KEY * 16385), "more than 16384 keys"),
    "PEM blocks past it": (lambda: load(pem.encode("A", b"a") * 16385), "more than 16384 PEM"),
    "the longest list": (lambda: longest_list("ees1499ep1", "utf-32"), None),
    "the longest list of hybrids": (lambda: longest_list("mlkem768x25519", "utf-16"), None),
    "locked keys at the limit": (lambda: locked_keys(64), None),
    "locked keys past it": (lambda: locked_keys(65), "the limit is 64"),
    "PBKDF2 at the limit": (lambda: unpaid(pbkdf2, 10**7), PAID),
    "PBKDF2 past it": (lambda: pbkdf2(10**7 + 1), "from 1 to 10000000"),
    "scrypt at the limit": (lambda: unpaid(scrypt, 1 << 20, 8, 1), PAID),
    "scrypt past it": (lambda: scrypt(1 << 20, 9, 1), "limit of 8388608"),
    "scrypt past the memory": (lambda: scrypt(1 << 20, 8, 1), "scrypt refuses"),
    "widest scrypt": (lambda: scrypt(2, 1, 4096, 1024), PAID),
    "scrypt too wide": (lambda: scrypt(2, 1, 4097), "r p is past the limit of 4096"),
    "scrypt with a long salt": (lambda: scrypt(2, 1, 1, 1025), "limit of 1024 bytes"),
    "age's scrypt at the limit": (lambda: unpaid(age_scrypt, 20), PAID),
    "age's scrypt past it": (lambda: age_scrypt(21), "limit of 8388608"),
    "header at the limit": (lambda: header_of(4 * MIB), NOT_OURS),
    "header past it": (lambda: header_of(4 * MIB + 1), LONG_HEADER),
    "endless header line": (lambda: decrypt_file(endless(header.VERSION_LINE, b"a")), LONG_HEADER),
    "endless stanza": (
        lambda: decrypt_file(endless(header.VERSION_LINE + b"-> a\n", b"A" * 64 + b"\n", "-")),
        LONG_HEADER,
    ),
    "costliest NTRU header": (lambda: costly_stanzas("ees1499ep1", 1024), NOT_OURS),
    "costliest hybrid header": (lambda: costly_stanzas("mlkem768x25519", 1024), NOT_OURS),
    "longest real header": (lambda: costly_stanzas("newhope1024cca", 1024), NOT_OURS),
    "stanzas past the limit": (lambda: costly_stanzas("X25519", 1025), "more than 1024"),
    "space round armour at the limit": (lambda: armoured(1024, 1024), None),
    "space before armour past it": (lambda: armoured(1025, 0), "over 1024 spaces"),
    "space after armour past it": (lambda: armoured(0, 1025), "over 1024 spaces"),
    "endless line of armour": (
        lambda: decrypt_file(endless(armor.BEGIN + b"\n", b"A")),
        "a line that is not 64 columns",
    ),
    "signature of its size": (lambda: verify("v1/ML-DSA-44.sig"), None),
    "endless signature": (lambda: verify(endless(b"", b"a")), "ML-DSA-44, 2420 bytes"),
    "checksum line at the limit": (lambda: checksum_line(1 << 16), None),
    "checksum line past it": (lambda: checksum_line((1 << 16) + 1), "longer than 65536 bytes"),
    "endless checksum line": (
        lambda: command(f"hash --device cpu --check {endless(b'', b'0')}"),
        "longer than 65536 bytes",
    ),
    "row at the limit": (lambda: rows(b"1 " * N, [[1] * N]), None),
    "row past it": (lambda: rows(b"1 " * (N + 1)), LONG_ROW),
    "integer of a million digits": (lambda: rows(b"-" + b"9" * MIB, [[1]]), None),
    "word of a million digits": (lambda: rows(b"1\n" + b"9" * MIB + b"x"), "expected an integer"),
    "long gaps in a row": (lambda: rows(b"1" + b" " * N + b"2" + b"\t" * N, [[1, 2]]), None),
    "hexadecimal row past it": (lambda: multiply("--hex " + file(b"f\n" * (N + 1))), LONG_ROW),
    "long title": (lambda: rows(b"z" * MIB + b"\n1 2", [[1, 2]]), None),
    "deep brackets": (lambda: rows(b"[" * MIB + b"1 2" + b"]" * MIB, [[1, 2]]), None),
    "text past the limit": (lambda: multiply(file(b"1", (1 << 30) + 1)), LARGE_TEXT),
    "endless text": (endless_text, LARGE_TEXT),
    "npy row at the limit": (lambda: rows(npy(N) + bytes(N), [[0] * N]), None),
    "npy row past it": (lambda: rows(npy(N + 1) + bytes(N + 1)), LONG_ROW),
    "npy that only claims the limit": (lambda: rows(npy(N, N)), "it is cut short"),
    "endless npy past it": (lambda: multiply(endless(npy(N + 1, N), b"a")), LARGE_ARRAY),
    "npy with an endless tail": (lambda: multiply(endless(npy(1), b"a")), "more follows"),
    "npy of many empty rows": (lambda: rows(npy(1 << 62, 0)), "it holds no polynomial"),
    "ring at the limit": (lambda: ringmill.Ring(N, 1 << 32, "cyclic", "cpu"), None),
    "ring past it": (lambda: ringmill.Ring(N + 1, 97, "cyclic", "cpu"), "131072"),
}


def run_capped(name):
    """In a child, which writes its outcome in the working folder."""
    size = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    caps = {resource.RLIMIT_AS: size + ROOM, resource.RLIMIT_CPU: SECONDS, resource.RLIMIT_CORE: 0}
    Path("outcome").write_text("it was killed")
    signal.alarm(60)
    for kind, cap in caps.items():
        resource.setrlimit(kind, (cap, cap))
    try:
        CASES[name][0]()
        outcome = "accepted"
    except ringmill.Error as error:
        outcome = f"refused: {error}"
    except Exception:
        outcome = traceback.format_exc()
    Path("outcome").write_text(outcome)


def is_right(outcome, message):
    if message is None:
        return outcome == "accepted"
    return outcome.startswith("refused: ") and message in outcome


def test_each_limit_holds_within_the_caps(tmp_path):
    """One new interpreter forks for each case, since ours may have threads or a GPU's mappings."""
    run(
        sys.executable,
        __file__,
        tmp_path,
        env={"OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": os.pathsep.join(sys.path)},
    )
    outcomes = {name: (tmp_path / name / "outcome").read_text() for name in CASES}
    wrong = [f"{name}: {o}" for name, o in outcomes.items() if not is_right(o, CASES[name][1])]
    assert not wrong, "\n".join(wrong)


if __name__ == "__main__":
    for module in "cli.encrypt", "cli.hash", "cli.multiply", "cli.sign":  # once, for every child
        import_module(f"ringmill.{module}")
    for case in CASES:
        if (child := os.fork()) == 0:
            (place := Path(sys.argv[1], case)).mkdir()
            os.chdir(place)
            run_capped(case)
            os._exit(0)
        os.waitpid(child, 0)
