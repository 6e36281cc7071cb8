"""Runs OpenSSL's programs and servers, with or without our provider."""

import os
import signal
import socket
import subprocess
import time
from collections import Counter
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from support import run

STOCK = {"OPENSSL_CONF": os.devnull}
PATIENCE = 300  # seconds, after which a peer counts as hung


class Installation:
    """One OpenSSL. Calling it runs its command line, by default with the default provider alone."""

    def __init__(self, program, folder):
        self.program, self.prefix, self.folder = program, program.resolve().parents[1], folder

    def __call__(self, *arguments, env=STOCK, status=0):
        return run(self.program, *arguments, env=env, status=status)

    def libcrypto(self):
        found = sorted(self.prefix.glob("lib*/**/libcrypto.so.*"))
        if not found:
            pytest.skip(f"needs the shared library of {self.program}")
        return found[-1]

    def identity(self, algorithm):
        """A self-signed certificate for localhost and its key, from the default provider."""
        certificate, key = self.folder / f"{algorithm}.crt", self.folder / f"{algorithm}.key"
        if not certificate.exists():
            request = "req", "-x509", "-noenc", "-subj", "/CN=localhost", "-newkey", algorithm
            self(*request, "-keyout", key, "-out", certificate)
        return certificate, key


class LoggedEnvironment(dict):
    """Switches a program to our provider, and logs its calls of libringmill with call_log.c."""

    def __init__(self, configuration, library, log):
        super().__init__(
            OPENSSL_CONF=str(configuration), LD_PRELOAD=str(library), RINGMILL_CALL_LOG=str(log)
        )
        self.log = log

    def callers(self, function):
        """The process and the thread of each call."""
        lines = map(str.split, self.log.read_text().splitlines())
        return [(int(process), thread) for name, process, thread in lines if name == function]

    def take_calls(self):
        """Counts the calls since the last time."""
        self.log.touch()
        calls = Counter(line.split()[0] for line in self.log.read_text().splitlines())
        self.log.write_text("")
        return calls


@contextmanager
def server(*command, env, **options):
    """Runs a program, and then ends it and its workers."""
    with subprocess.Popen(
        [str(part) for part in command],
        env=os.environ | env,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
        **options,
    ) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def stop(process):
    """Waits for the signal to act. Until then, a worker may still be woken for a new client."""
    os.kill(process, signal.SIGSTOP)
    while Path(f"/proc/{process}/stat").read_text().rpartition(") ")[2][0] != "T":
        time.sleep(0.01)


@contextmanager
def s_server(openssl, *options, env):
    """Gives the loopback port that the server has chosen."""
    command = openssl.program, "s_server", "-accept", "127.0.0.1:0", "-www", *options
    with server(*command, env=env) as process:
        address = next(line for line in process.stdout if line.startswith("ACCEPT"))
        yield int(address.rpartition(":")[2])


def listener():
    """A socket on a free loopback port, for a server to inherit."""
    return socket.create_server(("127.0.0.1", 0))


def fetch(openssl, port, certificate, group, *options, env=STOCK):
    """Makes one request over a verified connection. Returns the reply."""
    command = [openssl.program, "s_client", "-connect", f"127.0.0.1:{port}", "-groups", group]
    done = subprocess.run(
        [*command, "-CAfile", certificate, "-verify_return_error", "-quiet", *options],
        input="GET / HTTP/1.0\r\n\r\n",
        env=os.environ | env,
        capture_output=True,
        text=True,
        timeout=PATIENCE,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout
