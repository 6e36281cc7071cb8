"""Unpadded NTRU."""

import numpy as np
import pytest

import ringmill
from models import ring as model
from ringmill.textbook import Ntru, NtruSecret
from support import ROOT, run_python

BINARY = {"n": 251, "p": "X+2", "q": 256, "df": 72, "dg": 72, "dr": 72}


def round_trip(ntru, keys=(), count=8):
    public, secret = ntru.keygen(keys, rng=1)
    messages = ntru.random_messages(count, rng=2)
    return np.array_equal(ntru.decrypt(secret, ntru.encrypt(public, messages, rng=3)), messages)


@pytest.mark.parametrize("keys", [(), 8])
@pytest.mark.parametrize("preset", Ntru.PRESETS)
def test_each_preset_decrypts_under_one_key_or_many(preset, keys):
    assert round_trip(Ntru(preset), keys)


@pytest.mark.parametrize(
    "parameters",
    [
        BINARY,
        BINARY | {"df": (8, 8, 8), "dr": (8, 8, 8), "q": 512},
        BINARY | {"p": 2, "q": 239},
        {"n": 101, "p": 5, "q": 3**7, "df": (20, 19), "dg": 20, "dr": 10, "plain_f": True},
        {"n": 128, "q": 2**32, "df": (3, 4, 5), "dg": 30, "dr": 30},
    ],
)
def test_free_parameters(parameters):
    assert round_trip(Ntru(**parameters), 50, 50)


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_every_method_gives_the_same_keys_and_ciphertexts(device):
    results = []
    for method in ringmill.Ring(23, 256, "cyclic", device).methods:
        ntru = Ntru(
            n=23, q=256, df=(4, 3), dg=3, dr=(1, 1, 2), plain_f=True, method=method, device=device
        )
        public, secret = ntru.keygen(rng=1)
        ciphertext = ntru.encrypt(public, message := ntru.random_messages(rng=2), rng=3)
        assert np.array_equal(ntru.decrypt(secret, ciphertext), message)
        results.append([public, ciphertext])
    assert (np.array(results) == results[0]).all()


def test_the_almost_inverse_gives_the_same_keys():
    (public, secret), (same_public, same_secret) = (
        Ntru("ntru-107", inverse_method=method).keygen(5, rng=1)
        for method in ("auto", "almost-inverse")
    )
    assert np.array_equal(public, same_public)
    assert np.array_equal(secret.f_p, same_secret.f_p)


def test_keys_and_ciphertexts_are_as_the_papers_define_them():
    ntru = Ntru("ntru-107")
    (h, secret), m = ntru.keygen(rng=4), ntru.random_messages(rng=5)
    r = np.resize([1, 0, 0, -1], 107)
    three_g = (model.multiply(ntru.ring, secret.f, h).astype(int) + 32) % 64 - 32
    counts = [np.unique(x, return_counts=True) for x in (secret.f, three_g, m)]
    assert [(values.tolist(), sizes.tolist()) for values, sizes in counts] == [
        ([-1, 0, 1], [14, 78, 15]),
        ([-3, 0, 3], [12, 83, 12]),
        ([-1, 0, 1], [25, 57, 25]),
    ]
    assert np.array_equal(ntru.encrypt(h, m, r=r), (model.multiply(ntru.ring, r, h) + m) % 64)


def test_decryption_fails_exactly_when_the_sum_leaves_its_interval():
    ntru, wide = Ntru("ntru-107", q=32), ringmill.Ring(107, 2**16, "cyclic")
    (h, secret), m = ntru.keygen(rng=6), ntru.random_messages(300, rng=7)
    r = np.random.default_rng(8).permuted(np.tile([1, -1] * 5 + [0] * 97, (300, 1)), axis=1)
    three_g = (model.multiply(ntru.ring, secret.f, h).astype(int) + 16) % 32 - 16
    a = (model.multiply(wide, r, three_g) + model.multiply(wide, secret.f, m)).astype(np.int16)
    inside = ((a > -16) & (a <= 16)).all(-1)
    assert 0 < inside.sum() < 300
    assert np.array_equal((ntru.decrypt(secret, ntru.encrypt(h, m, r=r)) == m).all(-1), inside)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Ntru("ntru-108"), "preset: got 'ntru-108', expected one of ntru-107, "),
        (lambda: Ntru(n=11, q=32), "df, dg, dr: needed when there is no preset"),
        (lambda: Ntru("ntru-107", q=81), "p: got 3, which is not coprime to q = 81"),
        (lambda: Ntru("ntru-107", p=10, q=2053), "p: got 10, but inverting f needs a prime power"),
        (lambda: Ntru("ntru-107").encrypt([0] * 107, [0] * 107, r=()), "r: expected ternary"),
        (lambda: Ntru("ntru-107", dr=54), "dr: got 54, which needs more than n = 107"),
        (lambda: Ntru("ntru-107", p="X+2"), "needs the form f = 1 \\+ p F"),
        (lambda: Ntru("ntru-107", df=14).keygen(), "df: none of 100 keys had an inverse"),
        (lambda: Ntru("ntru-107", method="fast"), "method: got 'fast'"),
        (lambda: Ntru("ntru-107", inverse_method="fast"), "method: got 'fast'"),
        (
            lambda: Ntru("ntru-107").encrypt([0] * 107, [0] * 106 + [2]),
            r"message\[106\]: expected .* from -1 to 1",
        ),
        (
            lambda: Ntru("ntru-107").decrypt(NtruSecret(np.zeros(107, np.int8)), [0] * 107),
            "secret: it is of another form",
        ),
    ],
)
def test_a_mistake_is_named(call, message):
    with pytest.raises(ringmill.InputError, match=message):
        call()


def test_it_says_that_it_is_for_study():
    assert "study" in Ntru.__doc__.lower()
    assert "study" in repr(Ntru("ntru-107"))


def test_the_example_counts_failures():
    code = f"""
import runpy
from ringmill.textbook import Ntru
example = runpy.run_path({str(ROOT / "examples/failure_rates.py")!r})
example["main"](1000)
print(example["count_failures"](Ntru("ntru-107", q=16), 3))
"""
    lines = run_python(code).splitlines()
    assert [line.split(":")[0] for line in lines] == ["ntru-107", "ntru-503", "30"]
    assert "failures in 1,000 trials" in lines[0]
