"""A test that takes `backend` or `algorithm` runs once for each one that there is.

The algorithms are those of its module's KIND, by default the ciphers.
"""

import os
import subprocess
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

import ringmill
from ringmill.selftest import Backend, backends
from support import DEEP, EMULATED, GPUS, of_kind

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=4 if EMULATED else 500 if DEEP else 25,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_configure(config):
    config.addinivalue_line("markers", "gpu: needs a GPU, real or emulated")
    config.addinivalue_line("markers", "heavy: too much work for the emulator or a sanitizer")
    config.addinivalue_line("markers", "races: changes a call's arguments while it runs")
    config.addinivalue_line("markers", "deep: runs only under `make check-deep`")


def pytest_generate_tests(metafunc):
    if "backend" in metafunc.fixturenames:
        every = backends() + ([] if GPUS else [Backend("cuda:0")])
        marked = [
            pytest.param(b, marks=[] if b.simd else [pytest.mark.gpu], id=str(b)) for b in every
        ]
        metafunc.parametrize("backend", marked)
    if "algorithm" in metafunc.fixturenames:
        kind = getattr(metafunc.module, "KIND", "cipher")
        metafunc.parametrize("algorithm", of_kind(kind), ids=lambda algorithm: algorithm.name)


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not GPUS:
        pytest.skip("no GPU")
    if item.get_closest_marker("deep") and not DEEP:
        pytest.skip("a long check, for `make check-deep`")


@pytest.fixture
def cipher(algorithm, backend):
    return ringmill.Cipher(algorithm.name, backend.device, simd=backend.simd)


@pytest.fixture
def kem(algorithm, backend):
    return ringmill.Kem(algorithm.name, backend.device, simd=backend.simd)


@pytest.fixture
def open_kem(backend):
    return partial(ringmill.Kem, device=backend.device, simd=backend.simd)


@pytest.fixture
def signer(algorithm, backend):
    return ringmill.Signer(algorithm.name, backend.device, simd=backend.simd)


@pytest.fixture
def open_signer(backend):
    return partial(ringmill.Signer, device=backend.device, simd=backend.simd)


@pytest.fixture
def open_ring(backend):
    return partial(ringmill.Ring, device=backend.device, simd=backend.simd)


@pytest.fixture
def open_hash(backend):
    return partial(ringmill.Hash, device=backend.device, simd=backend.simd)


@pytest.fixture
def open_swifft(backend):
    return partial(ringmill.Swifft, device=backend.device, simd=backend.simd)


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def small(request):
    """The cheapest cipher, on each kind of device, for tests of the frame."""
    return ringmill.Cipher("ees401ep1", request.param)


@pytest.fixture
def kernel_outputs(monkeypatch):
    """After an error, `out=` keeps what the kernels wrote, as in C. Python would zero it."""
    monkeypatch.setattr(ringmill._batch.arrays.View, "zero", lambda view: None)


@pytest.fixture
def built():
    """Finds a program or library that tests/CMakeLists.txt builds."""

    def find(name):
        if "RINGMILL_BUILD" not in os.environ:
            pytest.skip("the native tests are built and named by `make test`")
        return Path(os.environ["RINGMILL_BUILD"]).resolve() / "testing" / name

    return find


@pytest.fixture
def part(built, backend):
    """Runs a part of a scheme by native/parts.cu. Gives a row of `size` bytes for each row."""
    program = built(f"parts_{backend.simd or ('emulated' if EMULATED else 'cuda')}")

    def run(name, variant, rows, size):
        rows = np.ascontiguousarray(rows).view(np.uint8).reshape(len(rows), -1)
        rows, stride = np.pad(rows, ((0, 0), (0, -rows.shape[1] % 64))), size + -size % 64
        command = [program, name, str(variant), str(rows.shape[1]), str(stride)]
        done = subprocess.run(command, input=rows.tobytes(), stdout=subprocess.PIPE, check=True)
        return np.frombuffer(done.stdout, np.uint8).reshape(len(rows), stride)[:, :size].copy()

    return run
