"""NTRUEncrypt's own corners, against the plain model."""

import hashlib
import math
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ringmill
from models.ntru_encrypt import MODELS, Q, pack, unpack
from ringmill import selftest
from support import as_list, fixed_bytes

every_set = pytest.mark.parametrize("name", MODELS)


@pytest.fixture
def ntru(name, backend):
    return ringmill.Cipher(name, backend.device, simd=backend.simd)


@cache
def model_pair(name):
    """The public key, the secret key, and the factors of F."""
    model = MODELS[name]
    seed = fixed_bytes("pair", model.k // 2)
    return *model.keygen(seed), model.draw_small(seed[: model.k // 4])


def with_f(name, tag, encoded):
    return bytes([tag]) + model_pair(name)[0][1:] + encoded


@cache
def model_ciphertext(name, message, coins):
    return MODELS[name].encrypt(model_pair(name)[0], message, coins)


def salt(name, label=0):
    return fixed_bytes(("salt", label), MODELS[name].db // 8)


@every_set
def test_the_pinned_answers_are_the_models(name):
    model, case = MODELS[name], selftest.Case.of(ringmill.Cipher(name).algorithm)
    publics, secrets = zip(*map(model.keygen, case.seeds), strict=True)
    ciphertexts = [result[0] for result in map(model.encrypt, publics, case.messages, case.coins)]
    digest = hashlib.sha256(b"".join([*publics, *secrets, *ciphertexts])).hexdigest()
    assert digest == selftest.known_answers()[name]


@every_set
def test_each_budget_is_the_fewest_blocks_that_rarely_run_short(name):
    model = MODELS[name]

    def blocks(chances, bits):
        """chances[j]: that the next field of `bits` bits is kept, after j have been."""
        state, fields = np.eye(1, len(chances))[0], 0
        while state.sum() >= 2.0**-model.k:
            moved = state * chances
            state, fields = state - moved + np.append(0, moved[:-1]), fields + 1
        return math.ceil(fields * bits / (160 if model.sha == 1 else 256))

    def index_blocks(weights):
        each = 2**model.c // model.n / 2**model.c
        return blocks(np.concatenate([(model.n - np.arange(w)) * each for w in weights]), model.c)

    mask = blocks(np.full(math.ceil(model.n / 5), 243 / 256), 8)
    assert model.budgets == (
        index_blocks([2 * d for d in model.d]),
        mask,
        index_blocks([2 * model.dg + 1]),
    )


@pytest.mark.heavy
@pytest.mark.parametrize("name", ["ees659ep1", "ees1499ep1"])
def test_every_message_length_hashes_as_openssl_does(ntru, name):
    public, secret, _ = model_pair(name)
    messages = [fixed_bytes(size, size) for size in range(ntru.algorithm.max_message_size + 1)]
    expected = [model_ciphertext(name, message, salt(name))[0] for message in messages]
    assert (
        as_list(ntru.encrypt_batch(public, messages, coins=[salt(name)] * len(messages)))
        == expected
    )
    assert list(ntru.decrypt_batch(secret, expected)) == messages


@pytest.mark.parametrize("name", ["ees449ep1", "ees653ep1", "ees853ep1"])
def test_further_salts_come_from_the_stream_of_the_last(ntru, name):
    coins = [salt(name, i) + salt(name, -i) * (i % 3 == 0) for i in range(400)]
    retried = [
        c for c in coins if model_ciphertext(name, b"again", c)[1] > len(c) // len(salt(name))
    ]
    chosen = sorted(retried, key=lambda c: -model_ciphertext(name, b"again", c)[1])[:8]
    assert model_ciphertext(name, b"again", chosen[0])[1] >= 3
    ciphertexts = ntru.encrypt_batch(model_pair(name)[0], [b"again"] * 8, coins=chosen)
    assert as_list(ciphertexts) == [model_ciphertext(name, b"again", c)[0] for c in chosen]


@every_set
def test_products_are_exact_for_extreme_public_keys(ntru, name):
    model = MODELS[name]
    noise = unpack(fixed_bytes("h", model.n), model.n, 2)
    for h in (1020 + noise, 1024 + noise, Q - 1 - noise, 1022 + noise):
        public = model_pair(name)[0][:5] + pack(h, 11)
        assert (
            ntru.encrypt(public, b"edge", coins=salt(name))
            == model.encrypt(public, b"edge", salt(name))[0]
        )


@pytest.mark.parametrize("name", ["ees401ep1"])
def test_a_degenerate_key_is_an_error_and_not_an_endless_loop(ntru, name):
    model, header = MODELS[name], model_pair(name)[0][:5]
    # With h = 0 the mask is fixed, and this message cancels most of it.
    public = header + pack([0] * model.n, 11)
    mask = unpack(model.attempt(public, b"", bytes(14))[0], model.n, 11)
    pairs = ((-((mask + 1) % Q - 1)) % 3)[:-1].reshape(-1, 2)
    message = pack(np.minimum(3 * pairs[:, 0] + pairs[:, 1], 7), 3)[15:75]
    with pytest.raises(ValueError, match=r"items\[1\]: no salt gives"):
        ntru.encrypt_batch([model_pair(name)[0], public], [message] * 2)


@every_set
def test_secret_keys_are_read_in_every_form(ntru, name):
    model, (_, _, factors) = MODELS[name], model_pair(name)
    reordered = [(plus[::-1], sorted(minus)) for plus, minus in factors]
    keys = [with_f(name, 0xFF, model.index_form(reordered))]
    if len(factors) == 1:
        keys.append(with_f(name, 0xFE, model.trit_form(factors)))
    ciphertext = model_ciphertext(name, b"forms", salt(name))[0]
    assert list(ntru.decrypt_batch(keys, [ciphertext] * len(keys))) == [b"forms"] * len(keys)
    assert [ntru.secret_key(key).to_bytes() for key in keys] == keys


def malformed_keys(name):
    """Where it can, each keeps the value of F, so that only the check on its form can reject it."""
    model, (_, secret, factors) = MODELS[name], model_pair(name)
    (plus, minus), *others = factors
    for first in (plus[1], minus[0], model.n, 2 ** model.n.bit_length() - 1):
        yield with_f(name, 0xFF, model.index_form([([first, *plus[1:]], minus), *others]))
    indices = model.index_form(factors)
    if 2 * sum(model.d) * model.n.bit_length() % 8:
        yield with_f(name, 0xFF, indices[:-1] + bytes([indices[-1] | 1]))
    yield with_f(name, 0x03, secret[len(model_pair(name)[0]) :])
    if others:
        yield with_f(name, 0xFE, bytes(math.ceil(model.n / 5)))
        return
    trits = model.trit_form(factors)
    yield with_f(name, 0xFE, trits[:-1] + bytes([trits[-1] + 3 ** (model.n % 5)]))
    yield with_f(name, 0xFE, trits.replace(bytes([min(trits)]), bytes([min(trits) + 243]), 1))
    yield with_f(name, 0xFE, model.trit_form([(plus[1:], minus)]))
    yield with_f(name, 0xFE, model.trit_form([(plus[1:], [plus[0], *minus])]))


@every_set
def test_malformed_secret_keys_are_refused(ntru, name):
    keys = list(malformed_keys(name))
    for key in keys:
        with pytest.raises(ValueError, match=r"^secret_key: "):
            ntru.secret_key(key)
    ciphertext = model_ciphertext(name, b"forms", salt(name))[0]
    assert list(ntru.decrypt_batch(keys, [ciphertext] * len(keys))) == [None] * len(keys)


@pytest.mark.heavy
@pytest.mark.parametrize("name", ["ees443ep1", "ees587ep1", "ees1499ep1"])
def test_no_coefficient_or_fill_bit_of_a_ciphertext_is_malleable(ntru, name):
    model, ciphertext = MODELS[name], model_ciphertext(name, b"whole", salt(name))[0]
    e = unpack(ciphertext, model.n, 11)
    altered = [
        pack((e + step * row) % Q, 11) for row in np.eye(model.n, dtype=int) for step in (1, -1, 4)
    ]
    altered.append(ciphertext[:-1] + bytes([ciphertext[-1] | 1]))
    assert not ntru.decrypt_batch(model_pair(name)[1], altered).ok.any()


@given(name=st.sampled_from(list(MODELS)), data=st.data())
def test_any_seed_message_and_coins_match_the_model(backend, name, data):
    ntru, model = ringmill.Cipher(name, backend.device, simd=backend.simd), MODELS[name]
    sizes = ntru.algorithm
    seed, coins = (
        data.draw(st.binary(min_size=n, max_size=n)) for n in (sizes.seed_size, sizes.coins_size)
    )
    message = data.draw(st.binary(max_size=sizes.max_message_size))
    public, secret = ntru.keygen(seed=seed)
    assert (public.to_bytes(), secret.to_bytes()) == model.keygen(seed)
    ciphertext = ntru.encrypt(public, message, coins=coins)
    assert ciphertext == model.encrypt(public.to_bytes(), message, coins)[0]
    assert ntru.decrypt(secret, ciphertext) == message
