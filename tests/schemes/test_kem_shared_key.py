"""ML-KEM's large batches under one key, which a Hopper GPU multiplies on tensor cores."""

import numpy as np
import pytest

import ringmill
from support import fixed_bytes, fixed_rows

SETS = "ML-KEM-512", "ML-KEM-768", "ML-KEM-1024"
pytestmark = pytest.mark.gpu

# The emulator has one multiprocessor, so that a small batch is large there.
sizes = pytest.mark.parametrize(
    "count", [67, *(pytest.param(n, marks=pytest.mark.heavy) for n in (3001, 100_002))]
)


@sizes
@pytest.mark.parametrize("name", SETS)
def test_encapsulation_gives_the_cpus_bytes(name, count):
    gpu, cpu = (ringmill.Kem(name, device) for device in ("cuda", "cpu"))
    public, _ = cpu.keygen(seed=fixed_bytes(name, 64))
    coins = fixed_rows("coins", count, 32)
    ours = gpu.encapsulate_batch(public, coins=ringmill.to_device(coins, "cuda"))
    for got, expected in zip(ours, cpu.encapsulate_batch(public, coins=coins), strict=True):
        assert np.array_equal(got.to_numpy(), expected)


@sizes
@pytest.mark.parametrize("name", SETS)
def test_one_changed_bit_anywhere_gives_the_cpus_rejection(name, count):
    gpu, cpu = (ringmill.Kem(name, device) for device in ("cuda", "cpu"))
    public, secret = cpu.keygen(seed=fixed_bytes(name, 64))
    shared, ciphertexts = cpu.encapsulate_batch(public, coins=fixed_rows("coins", count, 32))
    changed = np.arange(0, count, 2)
    bits = np.linspace(0, 8 * ciphertexts.shape[1] - 1, len(changed), dtype=int)
    ciphertexts[changed, bits // 8] ^= (1 << bits % 8).astype(np.uint8)
    got = gpu.decapsulate_batch(secret, ringmill.to_device(ciphertexts, "cuda")).to_numpy()
    assert np.array_equal(got, cpu.decapsulate_batch(secret, ciphertexts))
    assert np.array_equal((got != shared).any(axis=1).nonzero()[0], changed)
