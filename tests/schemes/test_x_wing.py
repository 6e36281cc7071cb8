"""What X-Wing does beyond what test_kem.py checks of every KEM."""

import numpy as np
import pytest

import ringmill
from models.kem import model
from models.x25519 import EDGE_POINTS, LOW_ORDER
from support import EMULATED, as_list, fixed_bytes, fixed_rows, refused

MODEL = model("X-Wing")
PUBLIC, SECRET = MODEL.keygen(fixed_bytes("seed", 32))
COINS = fixed_rows("coins", 67, 64)  # enough for a table of multiples, and no whole vectors


@pytest.mark.parametrize("name", ["X-Wing", "xwing", "MLKEM768-X25519", "mlkem768x25519"])
def test_it_has_the_names_of_hpke_and_age_too(name):
    assert ringmill.Kem(name, "cpu").name == "X-Wing"


@pytest.mark.parametrize(
    "point", [PUBLIC[-32:], *EDGE_POINTS[:: 6 if EMULATED else 1]], ids=bytes.hex
)
def test_one_key_for_many_items_gives_what_a_key_for_each_does(open_kem, point):
    """The first uses a table of multiples, and the second the ladder."""
    kem, public = open_kem("X-Wing"), PUBLIC[:-32] + point
    expected = ringmill.Kem("X-Wing", "cpu").encapsulate_batch([public] * len(COINS), coins=COINS)
    assert (bytes(expected[0][0]), bytes(expected[1][0])) == MODEL.encapsulate(
        public, bytes(COINS[0])
    )
    got = kem.encapsulate_batch(kem.public_key(public) if point[0] % 2 else public, coins=COINS)
    assert all(map(np.array_equal, got, expected))


def test_a_key_gives_the_same_bytes_before_and_after_it_gets_its_table(open_kem):
    kem = open_kem("X-Wing")
    key = kem.public_key(PUBLIC)
    before = kem.encapsulate(key, coins=COINS[0])
    kem.encapsulate_batch(key, coins=COINS)
    assert (
        kem.encapsulate(key, coins=COINS[0]) == before == MODEL.encapsulate(PUBLIC, bytes(COINS[0]))
    )


def test_a_share_of_low_order_gives_the_drafts_secret_and_spoils_no_neighbour(open_kem):
    _, ciphertext = MODEL.encapsulate(PUBLIC, bytes(COINS[0]))
    points = [
        p for pair in zip(LOW_ORDER, [*EDGE_POINTS, ciphertext[-32:]], strict=True) for p in pair
    ]
    ciphertexts = [ciphertext[:-32] + point for point in points]
    got = open_kem("X-Wing").decapsulate_batch(SECRET, ciphertexts)
    assert as_list(got) == [MODEL.decapsulate(SECRET, each) for each in ciphertexts]


def test_a_public_key_of_low_order_or_not_reduced_is_refused(open_kem):
    kem = open_kem("X-Wing")
    bad = [*(PUBLIC[:-32] + point for point in LOW_ORDER), b"\xff\x0f" + PUBLIC[2:]]
    for key in bad:
        with refused("or its X25519 point has a low order"):
            kem.public_key(key)
    with refused("public_keys[1]: a coefficient"):
        kem.encapsulate_batch([PUBLIC, bad[0]])
    keys = [key for each in bad for key in (each, PUBLIC)]
    got = kem.encapsulate_batch(keys, coins=COINS[[0] * len(keys)], errors="mask")
    assert got.ok.tolist() == [False, True] * len(bad)
    assert set(as_list(got.shareds[1::2])) == {MODEL.encapsulate(PUBLIC, bytes(COINS[0]))[0]}


def test_a_secret_key_is_its_seed_and_gives_its_public_key():
    key = ringmill.Kem("X-Wing", "cpu").secret_key(SECRET)
    assert (key.to_bytes(), key.public_key().to_bytes()) == (fixed_bytes("seed", 32), PUBLIC)
