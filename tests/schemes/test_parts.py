"""Parts of ML-KEM, NewHope, BCNS and ML-DSA on inputs that no hash gives, by native/parts.cu."""

import json

import numpy as np
import pytest

from models import kem as kem_model
from models import ml_dsa as dsa_model
from models.ml_dsa import Q, ntt
from support import VECTORS, pack_fields, powers, reversed_bits, unpack_fields

RANDOM = np.random.default_rng


@pytest.mark.parametrize(
    ("q", "n", "layers", "root"), [(3329, 256, 7, 17), (12289, 1024, 10, 7), (Q, 256, 8, 1753)]
)
def test_transforms_are_exact_with_every_coefficient_on_its_bound(part, q, n, layers, root):
    """Signs that follow a bit of the index make a layer's sums, or its differences, the largest."""
    index, size = np.arange(n), 1 << layers
    walsh = [
        np.bitwise_xor.reduce((index & m)[:, None] >> np.arange(10), 1) & 1
        for m in range(0, n, n // 64 + 1)
    ]
    bits = np.array(
        [*walsh, *(index >> b & 1 for b in range(10)), *RANDOM(q).integers(0, 2, (8, n))]
    )
    bits = np.vstack([bits, 1 - bits])
    got = part("extremes", q, np.packbits(bits.astype(np.uint8), 1, "little"), 8 * n)

    exponents, zetas = (
        np.outer(2 * reversed_bits(layers) + 1, range(size)),
        powers(root, 2 * size, q),
    )
    matrices = (
        zetas[exponents % (2 * size)],
        zetas[-exponents.T % (2 * size)] * pow(size, -1, q) % q,
    )
    width = 14 if q < 1 << 14 else 28
    for half, matrix in zip(np.hsplit(got, 2), matrices, strict=True):
        expected = matrix @ (1 - 2 * bits).reshape(len(bits), size, -1) % q
        assert half[:, : n * width // 8].tobytes() == pack_fields(expected, width)


@pytest.mark.parametrize(
    ("q", "n", "widths"), [(3329, 256, (1, 4, 5, 10, 11)), (12289, 1024, (3,))]
)
def test_compression_is_exact_for_every_value(part, q, n, widths):
    values = np.resize(np.arange(-2 * q, 2 * q), (4 * q // n + 1, n))
    got = part("compress", q, values.astype(np.int16), n * sum(widths) // 8)
    assert got.tobytes() == b"".join(
        pack_fields(kem_model.compress(row, d, q), d) for row in values for d in widths
    )


@pytest.mark.parametrize("name", ["ML-DSA-44", "ML-DSA-65"])
def test_decompose_and_use_hint_for_every_residue(part, name):
    plain, r = dsa_model.model(name), np.resize(np.arange(Q, dtype=np.int32), (Q // 256 + 1, 256))
    highs, lows = np.hsplit(part("rounding", name, r, 2048).view(np.int32), 2)
    high, low = plain.decompose(r)
    assert np.array_equal(lows, low)
    assert np.array_equal(highs, high | plain.use_hint(r, 0) << 8 | plain.use_hint(r, 1) << 16)


@pytest.mark.parametrize("name", dsa_model.SETS)
def test_each_check_of_an_attempt_fires_on_its_bound_and_not_before(part, name):
    plain = dsa_model.model(name)
    k, gamma2, beta = plain.k, plain.gamma2, plain.beta
    c = np.zeros(256, np.int64)
    c[: plain.tau] = 1

    def case(y=0, w=0, s=0, ct0=0, hints=0):
        """The value of the last coefficient of each, but for s, which is constant."""
        ys, ws, t0 = (np.zeros((rows, 256), np.int64) for rows in (plain.l, k, k))
        ys[-1, -1], ws[-1, -1] = y, w % Q
        t0[-1, -plain.tau :] = np.sign(ct0) * ((abs(ct0) + np.arange(plain.tau)) // plain.tau)
        if hints:
            ws[0, plain.tau :][:hints], t0[0] = gamma2 - beta - 1, 100
        return ys, ws, np.full((plain.l, 256), s), np.full((k, 256), -s), t0

    z, r0, eta = plain.gamma1 - beta, gamma2 - beta, plain.eta
    cases = [(set(), case(hints=plain.omega)), ({"hints"}, case(hints=plain.omega + 1))]
    for sign in 1, -1:
        cases += [
            (set(), case(y=sign * (z - beta - 1), s=sign * eta)),
            ({"z"}, case(y=sign * (z - beta), s=sign * eta)),
            (set(), case(w=4 * gamma2 + sign * (r0 - beta - 1), s=sign * eta)),
            ({"r0"}, case(w=4 * gamma2 + sign * (r0 - beta), s=sign * eta)),
        ]
        if gamma2 < plain.tau * 4095:  # otherwise no t0 is large enough
            cases += [
                (set(), case(ct0=sign * (gamma2 - 1))),
                ({"ct0"}, case(ct0=sign * gamma2)),
            ]
        cases.append((set(), case(ct0=sign * min(plain.tau * 4095, gamma2 - 2))))
        for high, past in np.ndindex(2, 2):  # where a hint becomes due
            half = sign * gamma2 // 2
            cases.append((set(), case(w=2 * gamma2 * high + half, ct0=half + sign * past)))

    z_size = plain.l * 32 * plain.z_bits
    bitmaps_at = -(-(plain.hash_size + z_size + plain.omega + k) // 16) * 16
    rows = []
    for _, (y, w, s1, s2, t0) in cases:
        high, low = plain.decompose(w)
        pairs = s2 + 512 * np.pad(s1, ((0, k - plain.l), (0, 0)))
        words = np.vstack([ntt(pairs), ntt(t0), 2 * low + (high == 0)]).astype(np.int32)
        sig = bytes(plain.hash_size) + pack_fields(plain.gamma1 - y, plain.z_bits)
        key = bytes(128) + pack_fields(eta - np.vstack([s1, s2]), (2 * eta).bit_length())
        key += pack_fields(4096 - t0, 13) + bytes(32 + 320 * k)
        key += bytes(-len(key) % 64)
        sig = sig.ljust(bitmaps_at + 32 * k, b"\0")
        rows.append(list(pack_fields(c, 8) + key + words.tobytes() + sig))
    results = part("respond", name, np.array(rows, np.uint8), 16 + bitmaps_at + 32 * k)
    for (expected, inputs), result in zip(cases, results, strict=True):
        z, hints, reasons = plain.respond(c, *inputs)
        assert (reasons, result[0]) == (expected, not expected)
        if not expected:
            sig = result[16:].tobytes()
            assert sig[plain.hash_size :][:z_size] == pack_fields(plain.gamma1 - z, plain.z_bits)
            assert sig[bitmaps_at:] == pack_fields(hints, 1)


def magnitudes(part, numbers):
    blocks = [
        list(
            bytes(8)
            + b"".join(r.to_bytes(24, "little") for r in numbers[at : at + 64]).ljust(1536, b"\0")
        )
        for at in range(0, len(numbers), 64)
    ]
    return (
        part("sample", "-", np.array(blocks, np.uint8), 256)
        .view(np.int32)
        .ravel()[: len(numbers)]
        .tolist()
    )


def bcns_words(part, words, small):
    """The product, and for each word the key bit, the hint and the reconciled bit."""
    row = np.array([np.resize(words, 1024), np.resize(small, 1024)]).astype(np.uint32)
    product, bits = part("words", "-", row[None], 8192).view(np.uint32).reshape(2, 1024)
    return product, *((bits >> b & 1)[: len(words)].tolist() for b in range(3))


def test_the_bcns_sampler_beside_every_entry_and_in_every_limb(part):
    plain = kem_model.model("bcns")
    steps = [0, *(sign << bit for bit in range(0, 192, 14) for sign in (1, -1))]
    numbers = [(entry + step) % 2**192 for entry in plain.cdf for step in steps]
    assert magnitudes(part, numbers) == list(map(plain.magnitude, numbers))


def test_bcns_rounds_and_reconciles_beside_every_eighth(part):
    plain = kem_model.model("bcns")
    v = np.repeat((np.arange(8)[:, None] * 2**29 + np.arange(-3, 4)) % plain.q, 4)
    coins = np.arange(len(v)) % 4
    expected = *plain.round(v, (coins >> 1) - (coins & 1)), plain.reconcile(v, coins & 1)
    assert np.array_equal(bcns_words(part, v, coins)[1:], expected)


@pytest.mark.parametrize("word", [2**31 - 1, 2**31, 2**32 - 2, 2**32 - 1])
def test_the_largest_bcns_products_are_exact(part, word):
    x, small = np.full(1024, word), np.full(1024, -128)
    assert np.array_equal(bcns_words(part, x, small)[0], kem_model.model("bcns").multiply(x, small))


@pytest.mark.skipif(not (VECTORS / "bcns").is_dir(), reason=f"no vectors in {VECTORS}")
def test_bcns_parts_equal_rlwekex(part):
    def columns(name, *fields):
        cases = json.loads((VECTORS / "bcns" / f"{name}.json").read_text())["cases"]
        return [[case[field] for case in cases] for field in fields]

    numbers, expected = columns("sampler", "r", "magnitude")
    assert magnitudes(part, [int(r, 16) for r in numbers]) == expected
    v, e, *expected = columns("rounding", "v", "e", "key_bit", "hint")
    assert list(bcns_words(part, v, [{-1: 1, 0: 0, 1: 2}[x] for x in e])[1:3]) == expected
    w, hints, expected = columns("rec", "w", "hint", "key_bit")
    assert bcns_words(part, w, hints)[3] == expected
    for texts in zip(*columns("mul", "x", "small", "product"), strict=True):
        x, small, product = map(bytes.fromhex, texts)
        assert (
            bcns_words(part, unpack_fields(x, 32), np.frombuffer(small, np.int8))[0].tobytes()
            == product
        )
