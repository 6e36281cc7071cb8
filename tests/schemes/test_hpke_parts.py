"""X25519's field, Poly1305 and the AEADs on inputs that no hash gives, by native/hpke_parts.cuh."""

import itertools
import random
import struct
from pathlib import Path

import numpy as np
import pytest

from models.x25519 import EDGE_POINTS, LOW_ORDER, P, encoded, x25519
from support import as_list, fixed_bytes

WEIGHTS = [2 ** ((51 * i + 1) // 2) for i in range(10)]
SCALARS = [bytes(32), b"\xff" * 32, b"\x55" * 32, b"\x88" * 32, b"\xf0" * 32, fixed_bytes("k", 32)]
POINTS = [*EDGE_POINTS, *(fixed_bytes(("u", i), 32) for i in range(8))]


def pyca(module):
    return pytest.importorskip(f"cryptography.hazmat.primitives.{module}")


def as_rows(strings):
    width = max(map(len, strings))
    return np.array([np.frombuffer(each.ljust(width, b"\0"), np.uint8) for each in strings])


@pytest.fixture(params=["ten", "five"])
def limbs(request, backend):
    """A form of the field. Five limbs are for IFMA, which other CPU targets write out."""
    if request.param == "five" and not backend.simd:
        pytest.skip("a GPU has one form")
    if request.param == "five" and backend.simd == "avx512":
        info = Path("/proc/cpuinfo")
        if not info.exists() or "avx512ifma" not in info.read_text():
            pytest.skip("needs IFMA")
    return request.param


def extreme_limbs(bound, count):
    """Each limb is at an end of the range that an Element<bound> allows, or near one, or random."""
    chance, full = random.Random(bound), [2 ** (26 - i % 2) for i in range(10)]
    most = [bound * (each + each // 128) for each in full]
    near_p = [[full[0] - low, *(each - 1 for each in full[1:])] for low in (20, 19, 18, 1, 0)]
    mixed = [
        [
            chance.choice([0, f - 1, f, m, m, chance.randrange(m)])
            for f, m in zip(full, most, strict=True)
        ]
        for _ in range(count - 7)
    ]
    return [most, [0] * 10, *near_p, *mixed]


def value(limbs):
    return sum(limb * weight for limb, weight in zip(limbs, WEIGHTS, strict=True))


def residues(*numbers):
    return b"".join(encoded(number % P) for number in numbers)


def test_products_are_exact_with_every_limb_on_its_bound(part):
    pairs = list(zip(extreme_limbs(10, 201), extreme_limbs(3, 201), strict=True))
    got = part("largest-factors", "", np.array([f + g for f, g in pairs], np.uint32), 64)
    assert as_list(got) == [residues(value(f) * value(g), value(g) ** 2) for f, g in pairs]


def test_the_field_agrees_with_integers_where_every_carry_runs(part, limbs):
    every = extreme_limbs(1, 120)
    pairs = [*itertools.product(every[:7], repeat=2), *itertools.pairwise(every)]
    got = part("field", limbs, np.array([f + g for f, g in pairs], np.uint32), 160)
    assert as_list(got) == [
        residues(f, f * g, (f + g) * (f - g) ** 2, f + 121665 * (f - g), pow(f, P - 2, P))
        for f, g in ((value(f), value(g)) for f, g in pairs)
    ]


def test_the_model_of_x25519_agrees_with_pyca():
    keys = pyca("asymmetric.x25519")
    for scalar, point in itertools.product(SCALARS, POINTS + LOW_ORDER):
        own = keys.X25519PrivateKey.from_private_bytes(scalar)
        try:
            expected = own.exchange(keys.X25519PublicKey.from_public_bytes(point))
        except ValueError:
            expected = bytes(32)
        assert x25519(scalar, point) == expected
        assert (expected == bytes(32)) == (point in LOW_ORDER)


def test_the_ladder_is_right_on_points_of_low_order_not_reduced_or_on_the_twist(part, limbs):
    cases = list(itertools.product(SCALARS, POINTS + LOW_ORDER))
    got = part("ladder", limbs, as_rows([k + u for k, u in cases]), 32)
    assert as_list(got) == [x25519(k, u) for k, u in cases]


def test_a_table_of_multiples_gives_what_the_ladder_does(part, limbs, backend):
    if not backend.simd:
        pytest.skip("the host makes the tables; test_x_wing.py uses them on a GPU")
    cases = list(itertools.product(SCALARS, POINTS))
    got = part("fixed-base", limbs, as_rows([k + u for k, u in cases]), 32)
    assert as_list(got) == [x25519(k, u) for k, u in cases]


def row(key, data, nonce=bytes(12), from_skew=0, to_skew=0, offset=0):
    skews = from_skew + 16 * to_skew
    header = struct.pack("<32s12sIIIQ", key, nonce, len(key), len(data), skews, offset)
    return header + bytes(from_skew) + data


def poly1305(key, message):
    r, s = (int.from_bytes(half, "little") for half in (key[:16], key[16:]))
    total = 0
    for at in range(0, len(message), 16):
        block = int.from_bytes(message[at : at + 16] + b"\1", "little")
        total = (total + block) * (r & 0x0FFFFFFC0FFFFFFC0FFFFFFC0FFFFFFF) % (2**130 - 5)
    return ((total + s) % 2**128).to_bytes(16, "little")


def poly1305_cases():
    keys = [
        r + s
        for r in (b"\xff" * 16, b"\1" + bytes(15), fixed_bytes("r", 16))
        for s in (bytes(16), b"\xff" * 16)
    ]
    fills = [b"\xff" * 1024, bytes(1024), fixed_bytes("blocks", 1024)]
    cases = [(k, fill[: 16 * n]) for k in keys for fill in fills for n in (*range(1, 34), 63, 64)]
    # With r = 1, these three blocks and their one bits add up to just below or above p and 2^130.
    for below in range(10):
        blocks = [2**128 - 1 - below, 2, 0]
        cases += [(k, b"".join(b.to_bytes(16, "little") for b in blocks)) for k in keys[2:4]]
    return cases


def test_the_model_of_poly1305_agrees_with_pyca():
    tag = pyca("poly1305").Poly1305.generate_tag
    assert all(poly1305(key, message) == tag(key, message) for key, message in poly1305_cases())


def test_poly1305_is_right_where_every_carry_runs(part):
    cases = poly1305_cases()
    got = part("poly1305", "", as_rows([row(*case) for case in cases]), 16)
    assert as_list(got) == [poly1305(*case) for case in cases]


CIPHERS = pytest.mark.parametrize(("name", "key_size"), [("chacha", 32), ("aes", 16), ("aes", 32)])


@CIPHERS
def test_an_aead_agrees_with_pyca_at_every_size_and_alignment(part, name, key_size):
    aeads = pyca("ciphers.aead")
    cipher = aeads.AESGCM if name == "aes" else aeads.ChaCha20Poly1305
    rows, expected = [], []
    for i, size in enumerate([*range(290), *range(500, 530), *range(1015, 1035)]):
        key, nonce, data = (
            [fixed_bytes((label, i), n), b"\xff" * n, bytes(n)][kind % 3]
            for label, n, kind in [
                ("key", key_size, i // 7),
                ("nonce", 12, i // 5),
                ("data", size, i // 2),
            ]
        )
        if i % 11 == 0:  # a ciphertext of all ones
            data = cipher(key).encrypt(nonce, b"\xff" * size, None)[:size]
        from_skew, to_skew = i // 17 % 16, i // 3 % 16
        rows.append(row(key, data, nonce, from_skew, to_skew))
        sealed = cipher(key).encrypt(nonce, data, data)
        expected.append((bytes(to_skew) + sealed).ljust(1088, b"\0"))
    assert as_list(part("seal", name, as_rows(rows), 1088)) == expected


@CIPHERS
def test_the_key_stream_is_right_up_to_the_end_of_the_longest_record(part, name, key_size):
    ciphers = pyca("ciphers")
    key, nonce = fixed_bytes("key", key_size), fixed_bytes("nonce", 12)
    offsets = [64, 4096 - 512, 2**20 - 512, 2**32 - 512, 2**35 - 512, 2**36 - 1024]

    def stream(offset):
        if name == "aes":
            mode = ciphers.modes.CTR(nonce + (offset // 16 + 2).to_bytes(4))
            cipher = ciphers.Cipher(ciphers.algorithms.AES(key), mode)
        else:
            start = (offset // 64 + 1).to_bytes(4, "little") + nonce
            cipher = ciphers.Cipher(ciphers.algorithms.ChaCha20(key, start), None)
        return cipher.encryptor().update(bytes(992))

    got = part(
        "seal", name, as_rows([row(key, bytes(992), nonce, offset=at) for at in offsets]), 1008
    )
    assert as_list(got[:, :992]) == list(map(stream, offsets))
