"""A test that takes `openssl` runs on two versions of OpenSSL, with one build of the provider.

RINGMILL_PEERS has the newer one. RINGMILL_SERVERS has 3.5, with an nginx and a Python that link it.
"""

import json
import os
import re
from pathlib import Path

import pytest

from libcrypto import Library
from programs import Installation, LoggedEnvironment
from support import ROOT, command, peer


@pytest.fixture(scope="session")
def module():
    path = json.loads(command("info", "--json").stdout)["openssl_provider"]
    if path is None:
        pytest.skip("ringmill was built without OpenSSL's headers")
    return path


@pytest.fixture(scope="session")
def configuration(module, tmp_path_factory):
    """The openssl.cnf that the manual prints."""
    text = re.search(r"(?s)```ini\n(.*?)```", (ROOT / "docs/openssl.md").read_text())[1]
    path = tmp_path_factory.mktemp("provider") / "openssl.cnf"
    path.write_text(re.sub(r"(?m)^module = .*", lambda _: f"module = {module}", text))
    return path


@pytest.fixture(scope="session")
def servers(tmp_path_factory):
    if "RINGMILL_SERVERS" not in os.environ:
        pytest.skip("needs OpenSSL 3.5, nginx and Python in the folder RINGMILL_SERVERS")
    program = Path(os.environ["RINGMILL_SERVERS"]) / "openssl"
    return Installation(program, tmp_path_factory.mktemp("servers"))


@pytest.fixture(scope="session", params=["peers", "servers"])
def openssl(request, tmp_path_factory):
    if request.param == "servers":
        return request.getfixturevalue("servers")
    program = peer("openssl", "genpkey", "-algorithm", "ML-DSA-44")
    return Installation(Path(program), tmp_path_factory.mktemp("peers"))


@pytest.fixture
def switched(configuration, built, tmp_path):
    """The environment of a program that uses our provider."""
    return LoggedEnvironment(configuration, built("libcall_log.so"), tmp_path / "calls")


@pytest.fixture
def stock(openssl):
    with Library(openssl.libcrypto(), "default") as library:
        yield library


@pytest.fixture
def ours(openssl, configuration):
    with Library(openssl.libcrypto(), "ringmill", configuration) as library:
        yield library
