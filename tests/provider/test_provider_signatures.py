"""ML-DSA through OpenSSL's EVP functions, held against the default provider."""

import hashlib
from ctypes import byref, c_size_t

import pytest

from libcrypto import OpensslError, Output, altered, params, sized
from support import fixed_bytes

NAME, MESSAGE, CONTEXT = "ML-DSA-65", fixed_bytes("message", 1000), fixed_bytes("context", 255)
PIECES = [MESSAGE[:1], b"", MESSAGE[1:300], MESSAGE[300:]]
SEED = fixed_bytes("seed", 32)
FRAMINGS = [{}, {"context_string": b""}, {"context_string": CONTEXT}, {"message_encoding": 0}]


@pytest.fixture
def key(ours):
    return ours.generate(NAME, seed=SEED)


@pytest.mark.parametrize("name", ["ML-DSA-44", "ML-DSA-65", "ML-DSA-87"])
def test_each_option_gives_the_default_providers_signature(ours, stock, name):
    key, stock_key = ours.generate(name, seed=SEED), stock.generate(name, seed=SEED)
    cases = [(message, framing) for message in (b"", MESSAGE) for framing in FRAMINGS]
    for message, framing in [*cases, (MESSAGE[:64], {"mu": 1})]:
        for coins in (
            {"deterministic": 1},
            {"test_entropy": SEED},
            {"deterministic": 1, "test_entropy": SEED},
        ):
            expected = stock.sign(stock_key, message, **framing, **coins)
            assert ours.sign(key, message, **framing, **coins) == expected
        assert ours.verify(key, expected, message, **framing)


def test_signing_is_hedged_unless_asked_otherwise(ours, stock, key):
    first, second = ours.sign(key, MESSAGE), ours.sign(key, MESSAGE)
    assert first != second
    assert stock.verify(stock.generate(NAME, seed=SEED), first, MESSAGE)


def test_an_external_mu_stands_for_its_message_and_context(ours, key):
    tr = hashlib.shake_256(ours.export(key)["pub"]).digest(64)
    mu = hashlib.shake_256(tr + b"\0\xff" + CONTEXT + MESSAGE).digest(64)
    assert ours.verify(key, ours.sign(key, mu, mu=1), MESSAGE, context_string=CONTEXT)


@pytest.mark.parametrize("framing", FRAMINGS, ids=["plain", "empty", "context", "encoded"])
@pytest.mark.parametrize("pieces", [[], PIECES], ids=["none", "four"])
def test_a_message_in_pieces_has_the_signature_of_the_whole(ours, key, framing, pieces):
    expected = ours.sign(key, b"".join(pieces), deterministic=1, **framing)

    def fed(context, update):
        for piece in pieces:
            ours.call(update, context, *sized(piece))
        return context

    by_message = ours.start_message("sign", NAME, key, deterministic=1, **framing)
    by_digest = ours.start_digest("Sign", key, deterministic=1, **framing)
    for final, context in [
        ("EVP_PKEY_sign_message_final", fed(by_message, "EVP_PKEY_sign_message_update")),
        ("EVP_DigestSignFinal", fed(by_digest, "EVP_DigestSignUpdate")),
    ]:
        size, signature = c_size_t(), Output()
        ours.call(final, context, None, byref(size))
        ours.call(final, context, *signature.arguments)
        assert (size.value, bytes(signature)) == (len(expected), expected)

    for signature in (expected, altered(expected, 0)):
        context = ours.start_message("verify", NAME, key, **framing)
        fed(context, "EVP_PKEY_verify_message_update")
        ours.call("EVP_PKEY_CTX_set_signature", context, *sized(signature))
        assert ours.verdict("EVP_PKEY_verify_message_final", context) == (signature == expected)
        context = fed(ours.start_digest("Verify", key, **framing), "EVP_DigestVerifyUpdate")
        is_valid = ours.verdict("EVP_DigestVerifyFinal", context, *sized(signature))
        assert is_valid == (signature == expected)


def test_a_copied_operation_goes_on_by_itself(ours, key):
    first = ours.start_message("sign", NAME, key, context_string=CONTEXT)
    ours.call("EVP_PKEY_sign_message_update", first, *sized(b"both "))
    second = ours.new("EVP_PKEY_CTX_free", "EVP_PKEY_CTX_dup", first)
    for context, end in ((first, b"first"), (second, b"second")):
        ours.call("EVP_PKEY_sign_message_update", context, *sized(end))
        ours.call("EVP_PKEY_sign_message_final", context, *(signature := Output()).arguments)
        assert ours.verify(key, bytes(signature), b"both " + end, context_string=CONTEXT)


def test_a_malformed_signature_is_invalid(ours, key):
    good = ours.sign(key, MESSAGE)
    wrong = [b"", good[:-1], good + b"0", bytes(len(good)), b"\xff" * len(good)]
    wrong += [altered(good, at) for at in (0, 100, -1)]
    assert [ours.verify(key, each, MESSAGE) for each in (good, *wrong)] == [True] + [False] * 8
    assert not ours.verify(key, good, MESSAGE[1:])
    assert not ours.verify(key, good, MESSAGE, context_string=b"another")


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"context_string": CONTEXT + b"0"}, "at most 255 bytes"),
        ({"test_entropy": SEED[1:]}, "invalid seed length"),
        ({"mu": 1}, "mu: got 1000 bytes, expected 64"),
        ({"digest": b"SHA256"}, "invalid digest"),
        ({"room": 3308}, "output buffer too small"),
    ],
)
def test_both_providers_refuse_a_wrong_argument(ours, stock, key, options, error):
    with pytest.raises(OpensslError, match=error):
        ours.sign(key, MESSAGE, **options)
    with pytest.raises(OpensslError):
        stock.sign(stock.generate(NAME), MESSAGE, **options)


def test_signing_needs_a_private_key_of_its_own_parameter_set(ours, key):
    public = ours.load(NAME, pub=ours.export(key)["pub"])
    ours.call("EVP_PKEY_digestsign_supports_digest", public, ours.context, None, None)
    with pytest.raises(OpensslError, match="needs a private key"):
        ours.sign(public, MESSAGE)
    with pytest.raises(OpensslError):
        ours.start_message("sign", "ML-DSA-44", key)


def test_calls_out_of_order_are_errors(ours, key):
    context = ours.start_message("sign", NAME, key)
    ours.call("EVP_PKEY_sign_message_update", context, *sized(MESSAGE))
    with pytest.raises(OpensslError, match="before the message starts"):
        ours.call("EVP_PKEY_CTX_set_params", context, params({"context_string": CONTEXT}))
    with pytest.raises(OpensslError, match="needs the final call"):
        ours.call("EVP_PKEY_sign", context, *Output().arguments, *sized(MESSAGE))
    context = ours.start_message("sign", NAME, key, mu=1)
    with pytest.raises(OpensslError, match="in one call"):
        ours.call("EVP_PKEY_sign_message_update", context, *sized(MESSAGE[:32]))
