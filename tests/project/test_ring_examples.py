"""examples/module_lwe.py and examples/ckks.py."""

import re
import runpy
import sys
from types import SimpleNamespace

import numpy as np
import pytest

import ringmill
from support import ROOT, run

EXAMPLES = ROOT / "examples"
on_each_device = pytest.mark.parametrize(
    "device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)]
)


def example(name):
    return SimpleNamespace(**runpy.run_path(str(EXAMPLES / f"{name}.py")))


@on_each_device
def test_module_lwe_decrypts_and_plots_noise_of_the_predicted_size(device, tmp_path):
    pytest.importorskip("matplotlib")
    options = "--device", device, "--count", 20, "--plot", tmp_path / "noise.png"
    text = run(sys.executable, EXAMPLES / "module_lwe.py", *options).stdout
    assert "20 of 20 messages decrypt rightly" in text
    deviation = float(re.search(r"noise: ([\d.]+), predicted 39.2", text)[1])
    assert deviation == pytest.approx(39.2, rel=0.2)
    assert (tmp_path / "noise.png").read_bytes().startswith(b"\x89PNG")


def test_module_lwe_gives_another_key_about_half_of_the_bits():
    pytest.importorskip("matplotlib")
    lwe = example("module_lwe")
    ring = ringmill.Ring(lwe.N, lwe.Q, "negacyclic", "cpu")
    (public, _), (_, other) = lwe.keygen(ring), lwe.keygen(ring)
    bits, _ = lwe.decrypt(ring, other, lwe.encrypt(ring, public, [[1] * lwe.N] * 20))
    assert np.mean(bits) == pytest.approx(0.5, abs=0.1)


@on_each_device
def test_ckks_decrypts_the_product_over_one_prime_fewer(device):
    text = run(sys.executable, EXAMPLES / "ckks.py", "--device", device).stdout
    assert "from 140 bits to 100" in text
    shown = np.array(re.findall(r"(\S+) \* +(\S+) decrypts to +(\S+)", text), float)
    assert shown.shape == (3, 3)
    assert shown[:, 2] == pytest.approx(shown[:, 0] * shown[:, 1], abs=3e-6)
    assert float(re.search(r"Largest error in 4096 slots: (\S+)", text)[1]) < 1e-6


def test_ckks_multiplies_complex_slots_only_with_the_secrets_own_key():
    ckks = example("ckks")
    ring, wide = (ckks.ring_over(ckks.PRIMES + more, "cpu") for more in ([], [ckks.SPECIAL]))
    secret, other = np.random.default_rng(0).integers(-1, 2, (2, ckks.N))
    x, y = np.exp(1j * np.arange(ckks.N)).reshape(2, -1)

    def error(key_owner):
        factors = (ckks.encrypt(ring, secret, slots) for slots in (x, y))
        product = ckks.multiply(*factors, wide, ckks.relinearisation_key(wide, key_owner))
        assert product.parts.shape == (2, len(ckks.PRIMES) - 1, ckks.N)
        return abs(ckks.decrypt(secret, product) - x * y).max()

    assert error(secret) < 1e-6
    assert error(other) > 1
