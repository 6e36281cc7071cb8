"""The samplers: their values against a model, and their distributions against the definitions."""

import hashlib
import math
from collections import Counter

import numpy as np
import pytest

from models import any_ring, samplers
from models.any_ring import GOLDILOCKS, MIXED_PRIMES, exact, name_of, same
from ringmill import InputError, Ring

SEED = bytes(range(32))
SMALL = [
    *(("binomial", "eta", eta) for eta in (1, 2, 16, 21)),
    *(("gaussian", "sigma", sigma) for sigma in (0.125, 3.2, 33.0, 33.5, 2.0**25, 2.0**60)),
    *(("ternary", "weight", weight) for weight in (0, 9, (3, 5), (0, 16))),
]


@pytest.mark.parametrize(
    "q", [2, 3329, 2**32, 2**32 + 1, GOLDILOCKS, 2**64, MIXED_PRIMES], ids=name_of
)
def test_uniform_values_are_the_models(open_ring, q):
    ring = open_ring(n := 64 if isinstance(q, list) else 45, q, "cyclic")
    moduli, is_narrow = ring.primes or [q], ring.q <= 2**32
    wanted = [samplers.uniform(SEED, item, n, moduli, is_narrow) for item in range(3)]
    assert same(
        ring.sample("uniform", 3, SEED),
        np.array(wanted, object).reshape(3, *any_ring.shape_of(ring)),
    )


@pytest.mark.parametrize(("name", "option", "value"), SMALL)
def test_small_values_are_the_models_in_every_ring(open_ring, name, option, value):
    for n, moduli in (45, [3, 2**32, 2**64]), (16, [MIXED_PRIMES]):
        wanted = np.array(
            [getattr(samplers, name)(SEED, item, n, value) for item in range(3)], object
        )
        for q in moduli:
            ring = open_ring(n, q, "negacyclic")
            assert same(
                ring.sample(name, 3, SEED, **{option: value}), any_ring.residues(ring, wanted)
            )


def test_a_seed_gives_one_sequence_however_the_batch_is_cut(open_ring):
    ring = open_ring(40, 12289, "cyclic")
    whole = ring.sample("gaussian", 60, SEED, sigma=2)
    out = np.empty((20, 4, 40), np.uint32)[:, :3]
    assert len(np.unique(whole, axis=0)) == 60
    assert np.array_equal(
        ring.sample("gaussian", (20, 3), SEED, sigma=2, out=out), whole.reshape(20, 3, 40)
    )
    assert np.array_equal(
        open_ring(40, 12289, "cyclic", chunk=7).sample("gaussian", 60, SEED, sigma=2), whole
    )
    assert np.array_equal(ring.sample("gaussian", seed=SEED, sigma=2), whole[0])


def test_the_forms_of_a_seed():
    ring = Ring(64, 2**32, "cyclic")

    def draw(seed):
        return ring.sample("uniform", (), seed).tobytes()

    assert draw(7) == draw(np.int8(7)) == draw(bytes([7]) + bytes(31)) != draw(8)
    assert draw(b"label") == draw(bytearray(hashlib.sha256(b"label").digest()))
    assert draw(None) != draw(None)


def assert_fits(values, weights):
    """Pearson's test, at six deviations, on the values that are expected at least ten times."""
    counts, scale = Counter(values.ravel().tolist()), values.size / sum(weights.values())
    assert counts.keys() <= weights.keys()
    terms = [
        (counts[x] - w * scale) ** 2 / (w * scale) for x, w in weights.items() if w * scale >= 10
    ]
    assert sum(terms) < len(terms) + 6 * math.sqrt(2 * len(terms))


def test_the_distributions_are_those_of_the_definitions():
    ring = Ring(1024, 2**40, "cyclic")
    assert_fits(Ring(1024, 97, "cyclic").sample("uniform", 200, 1), dict.fromkeys(range(97), 1))
    for eta in 3, 21:
        weights = {x: math.comb(2 * eta, eta + x) for x in range(-eta, eta + 1)}
        assert_fits(ring.centre(ring.sample("binomial", 200, 1, eta=eta)), weights)
    for sigma in 0.4, 3.2, 34, 200:
        weights = {x: math.exp(-x * x / (2 * sigma**2)) for x in range(-2000, 2001)}
        assert_fits(ring.centre(ring.sample("gaussian", 500, 1, sigma=sigma)), weights)
    wide = ring.centre(ring.sample("gaussian", 200, 1, sigma=2**33))
    assert abs(wide.std() / 2**33 - 1) < 0.01
    assert_fits(wide % 1024, dict.fromkeys(range(1024), 1))


@pytest.mark.parametrize(("weight", "count"), [(2, 40), ((1, 2), 30)])
def test_every_ternary_polynomial_of_a_weight_is_as_likely(weight, count):
    ring = Ring(5, 3, "cyclic")
    numbers = ring.sample("ternary", 20_000, 1, weight=weight) @ 3 ** np.arange(5)
    kinds = set(numbers.tolist())
    assert len(kinds) == count
    assert_fits(numbers, dict.fromkeys(kinds, 1))


def test_a_long_ternary_polynomial_has_its_weight(open_ring):
    ring = open_ring(4099, 17, "cyclic")
    values = exact(ring.centre(ring.sample("ternary", 2, weight=(64, 3000))))
    assert [(values == k).sum(-1).tolist() for k in (1, -1)] == [[64, 64], [3000, 3000]]


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("normal", {}, "expected uniform or binomial or gaussian or ternary"),
        ("binomial", {}, "eta: 'binomial' needs it"),
        ("uniform", {"sigma": 1}, "sigma: 'uniform' does not take it"),
        ("binomial", {"eta": 0}, "eta: got 0"),
        ("gaussian", {"sigma": 0}, "sigma: got 0, expected 0.125 to"),
        ("gaussian", {"sigma": math.nan}, "sigma: got nan"),
        ("gaussian", {"sigma": "3"}, "sigma: got str"),
        ("ternary", {"weight": 9}, "weight: got 9"),
        ("ternary", {"weight": (4, 5)}, "weight: got 9, expected 0 to 8"),
        ("ternary", {"weight": (1, 2, 3)}, "expected one, or"),
        ("uniform", {"seed": -1}, "seed: got -1"),
        ("uniform", {"seed": "text"}, "seed: got str"),
        ("uniform", {"shape": (2, -1)}, "shape: got -1"),
    ],
)
def test_mistakes_get_a_clear_error(name, options, message):
    with pytest.raises(InputError, match=message):
        Ring(8, 17, "cyclic").sample(name, **options)
