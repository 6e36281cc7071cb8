"""ML-KEM and X25519MLKEM768 through OpenSSL's EVP functions, held against the default provider."""

from ctypes import byref, c_size_t

import pytest

from libcrypto import Library, OpensslError, Output, altered
from support import fixed_bytes

PURE, HYBRID = ["ML-KEM-512", "ML-KEM-768", "ML-KEM-1024"], "X25519MLKEM768"
COINS = fixed_bytes("coins", 32)


@pytest.mark.parametrize("name", [*PURE, HYBRID])
def test_each_provider_recovers_the_secret_that_the_other_sent(ours, stock, name):
    for receiver, sender in ((ours, stock), (stock, ours)):
        key = receiver.generate(name)
        sent, shared = sender.encapsulate(sender.load_share(name, receiver.export(key)["pub"]))
        assert receiver.decapsulate(key, sent) == shared


@pytest.mark.parametrize("name", PURE)
def test_given_coins_give_the_default_providers_ciphertext_once(ours, stock, name):
    key = ours.generate(name)
    expected = stock.encapsulate(stock.load(name, **ours.export(key)), ikme=COINS)
    context, results = ours.start_kem("encapsulate", key, ikme=COINS), []
    for _ in range(2):
        sent, shared = Output(), Output()
        ours.call("EVP_PKEY_encapsulate", context, *sent.arguments, *shared.arguments)
        results.append((bytes(sent), bytes(shared)))
    assert results[0] == expected != results[1]


@pytest.mark.parametrize("name", [*PURE, HYBRID])
def test_an_altered_ciphertext_gives_the_rejection_secret_and_no_error(ours, stock, name):
    key = ours.generate(name)
    sent, shared = ours.encapsulate(key)
    expected = stock.decapsulate(stock.load(name, **ours.export(key)), altered(sent, 0))
    assert ours.decapsulate(key, altered(sent, 0)) == expected != shared
    assert ours.errors() == ""


@pytest.mark.parametrize("name", ["ML-KEM-768", HYBRID])
def test_a_call_with_no_buffers_gives_the_sizes(ours, name):
    key, sizes = ours.generate(name), [c_size_t() for _ in range(3)]
    sent, shared = ours.encapsulate(key)
    sender, receiver = ours.start_kem("encapsulate", key), ours.start_kem("decapsulate", key)
    ours.call("EVP_PKEY_encapsulate", sender, None, byref(sizes[0]), None, byref(sizes[1]))
    ours.call("EVP_PKEY_decapsulate", receiver, None, byref(sizes[2]), sent, c_size_t(len(sent)))
    assert [size.value for size in sizes] == [len(sent), len(shared), len(shared)]


@pytest.mark.parametrize("name", ["ML-KEM-768", HYBRID])
def test_a_wrong_size_or_a_missing_key_is_an_error(ours, name):
    key = ours.generate(name)
    sent, shared = ours.encapsulate(key)
    for wrong in (b"0", sent[:-1], sent + b"0"):
        with pytest.raises(OpensslError, match="wrong ciphertext size"):
            ours.decapsulate(key, wrong)
    with pytest.raises(OpensslError, match="output buffer too small"):
        ours.decapsulate(key, sent, room=len(shared) - 1)
    for outputs in ((Output(len(sent) - 1), Output()), (Output(), Output(len(shared) - 1))):
        arguments = *outputs[0].arguments, *outputs[1].arguments
        with pytest.raises(OpensslError, match="output buffer too small"):
            ours.call("EVP_PKEY_encapsulate", ours.start_kem("encapsulate", key), *arguments)
    with pytest.raises(OpensslError, match="needs a private key"):
        ours.decapsulate(ours.load(name, pub=ours.export(key)["pub"]), sent)
    with pytest.raises(OpensslError, match="the key is empty"):
        ours.encapsulate(ours.generate(name, "EVP_PKEY_paramgen_init"))


def test_an_x25519_point_of_low_order_is_refused_on_both_sides(ours):
    key = ours.generate(HYBRID)
    with pytest.raises(OpensslError, match="failed during derivation"):
        ours.encapsulate(ours.load_share(HYBRID, ours.export(key)["pub"][:-32] + bytes(32)))
    with pytest.raises(OpensslError, match="failed during derivation"):
        ours.decapsulate(key, ours.encapsulate(key)[0][:-32] + bytes(32))


def load(library, name):
    library.new("OSSL_PROVIDER_unload", "OSSL_PROVIDER_load", library.context, name.encode())


def agree(library, name):
    key = library.generate(name)
    sent, shared = library.encapsulate(key)
    return library.decapsulate(key, sent) == shared


def test_only_the_hybrid_needs_the_default_provider(openssl, module):
    with Library(openssl.libcrypto(), module) as alone:  # its name is the path that loads it
        load(alone, module)
        assert agree(alone, "ML-KEM-768")
        with pytest.raises(OpensslError, match="unsupported"):
            alone.generate(HYBRID)


def test_the_default_provider_may_be_loaded_second(openssl, module):
    with Library(openssl.libcrypto(), module) as library:
        load(library, module)
        load(library, "default")
        library.call("EVP_set_default_properties", library.context, b"?provider=ringmill")
        assert agree(library, HYBRID)


def test_a_default_provider_that_comes_as_a_fallback_keeps_the_hybrid(openssl, module):
    """Our provider is not told of it, and so has no X25519."""
    with Library(openssl.libcrypto(), module) as library:
        arguments = library.context, module.encode(), 1
        library.new("OSSL_PROVIDER_unload", "OSSL_PROVIDER_try_load", *arguments)
        library.call("EVP_set_default_properties", library.context, b"?provider=ringmill")
        assert agree(library, "ML-KEM-768")
        library.provider = "default"
        assert agree(library, HYBRID)
