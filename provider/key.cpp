#include "key.hpp"

#include <algorithm>

namespace ringmill::provider {

Key Key::generate(const Scheme& scheme, std::optional<Bytes> seed) {
  if (seed)
    require_size("seed", seed->size(), scheme.sizes().seed_size, PROV_R_INVALID_SEED_LENGTH);
  Key key(scheme);
  ringmill_keys *public_key = nullptr, *secret_key = nullptr;
  const Bytes given = seed.value_or(Bytes());
  check(ringmill_keygen(scheme.handle, &public_key, &secret_key, given.data(), given.size()),
        PROV_R_FAILED_TO_GENERATE_KEY);
  // This owns the secret key in case the next line cannot allocate.
  std::unique_ptr<ringmill_keys, void (*)(ringmill_keys*)> secret(secret_key, ringmill_keys_free);
  key.public_.reset(public_key, ringmill_keys_free);
  key.secret_ = std::move(secret);
  if (scheme.is_hybrid()) key.set_x25519(X25519Key::generate(scheme.context->default_provider()));
  return key;
}

Key Key::import(const Scheme& scheme, const Encodings& given) {
  Key key(scheme);
  if (given.seed) {
    key = generate(scheme, given.seed);
    if (given.secret_key && !equal_secrets(*given.secret_key, key.secret_key()))
      throw Error(PROV_R_INVALID_KEY, "the private key does not match the seed");
  } else if (given.secret_key) {
    key.import_secret(*given.secret_key);
  } else if (given.public_key) {
    key.import_public(*given.public_key);
    return key;
  } else {
    throw Error(PROV_R_MISSING_KEY, "expected a seed, a private key or a public key");
  }
  if (given.public_key && !std::ranges::equal(*given.public_key, key.public_key()))
    throw Error(PROV_R_INVALID_KEY, "the public key does not match the private key");
  return key;
}

Key::Handle Key::import_handle(ringmill_key_kind kind, Bytes raw) const {
  ringmill_keys* key = nullptr;
  check(ringmill_key_import(&key, handle, kind, raw.data(), raw.size()), PROV_R_INVALID_KEY);
  return {key, ringmill_keys_free};
}

void Key::import_public(Bytes encoding) {
  const size_t size = sizes().public_key_size;
  require_size("public key", encoding.size(), size + x25519_size(), PROV_R_INVALID_KEY_LENGTH);
  public_ = import_handle(RINGMILL_PUBLIC_KEY, encoding.first(size));
  std::ranges::copy(encoding.subspan(size), x25519_public_.begin());
}

void Key::import_secret(Bytes encoding) {
  const size_t size = sizes().expanded_key_size;
  require_size("private key", encoding.size(), size + x25519_size(), PROV_R_INVALID_KEY_LENGTH);
  secret_ = import_handle(RINGMILL_SECRET_KEY, encoding.first(size));
  ringmill_keys* public_key = nullptr;
  check(ringmill_keys_public(&public_key, secret_.get()), PROV_R_INVALID_KEY);
  public_.reset(public_key, ringmill_keys_free);
  if (algorithm->kind != Kind::ml_dsa) check_kem_pair();
  if (is_hybrid())
    set_x25519(X25519Key::from_secret(context->default_provider(), encoding.subspan(size)));
}

// FIPS 203's key pair check, section 7.1. The hash in dk does not cover its secret vector, so only
// this finds damage there. ringmill's own check of an ML-DSA key is complete.
void Key::check_kem_pair() const {
  std::vector<uint8_t> ciphertext(sizes().ciphertext_size);
  SecretBytes sent(sizes().shared_secret_size), received(sent.size());
  check(ringmill_encapsulate(handle, ciphertext.data(), ciphertext.size(), sent.data(), sent.size(),
                             public_.get(), nullptr, 0),
        PROV_R_INVALID_KEY);
  check(ringmill_decapsulate(handle, received.data(), received.size(), secret_.get(),
                             ciphertext.data(), ciphertext.size(), RINGMILL_REFUSE_REUSE),
        PROV_R_INVALID_KEY);
  if (!equal_secrets(sent, received))
    throw Error(PROV_R_INVALID_KEY, "the private key fails its pairwise test");
}

void Key::set_x25519(const X25519Key& key) {
  key.write_public(x25519_public_);
  x25519_secret_ = key;
}

void Key::start_with(const Key* key, bool needs_secret) {
  if (key != nullptr && key->algorithm != algorithm) {
    throw Error(PROV_R_INVALID_KEY,
                std::string("got a key of ") + key->algorithm->name + " for " + algorithm->name);
  }
  if (key != nullptr) *this = *key;
  needs_secret ? secret_handle() : public_handle();
}

bool Key::has_seed() const {
  if (!has_secret() || is_hybrid()) return false;
  size_t size = 0;
  check(ringmill_keys_export(nullptr, 0, &size, secret_.get(), 0), PROV_R_INVALID_KEY);
  return size == sizes().seed_size;
}

Key Key::without_secret() const {
  Key key = *this;
  key.secret_.reset();
  key.x25519_secret_.reset();
  return key;
}

const ringmill_keys* Key::public_handle() const {
  if (!has_public()) throw Error(PROV_R_MISSING_KEY, "the key is empty");
  return public_.get();
}

const ringmill_keys* Key::secret_handle() const {
  if (!has_secret()) throw Error(PROV_R_MISSING_KEY, "this needs a private key");
  return secret_.get();
}

const X25519Key& Key::x25519_secret() const {
  if (!x25519_secret_) throw Error(PROV_R_MISSING_KEY, "this needs a private key");
  return *x25519_secret_;
}

std::vector<uint8_t> Key::public_key() const {
  std::vector<uint8_t> encoding(sizes().public_key_size + x25519_size());
  size_t size = 0;
  check(ringmill_keys_export(encoding.data(), encoding.size(), &size, public_handle(), 0),
        PROV_R_INVALID_KEY);
  std::copy_n(x25519_public_.begin(), x25519_size(), encoding.data() + size);
  return encoding;
}

SecretBytes Key::secret_key() const {
  SecretBytes encoding(sizes().expanded_key_size + x25519_size());
  size_t size = 0;
  check(ringmill_keys_export_expanded(encoding.data(), encoding.size(), &size, secret_handle(), 0),
        PROV_R_INVALID_KEY);
  if (is_hybrid()) x25519_secret().write_secret(Output(encoding).subspan(size));
  return encoding;
}

SecretBytes Key::seed() const {
  SecretBytes seed(sizes().seed_size);
  size_t size = 0;
  check(ringmill_keys_export(seed.data(), seed.size(), &size, secret_handle(), 0),
        PROV_R_MISSING_SEED);
  return seed;
}

}  // namespace ringmill::provider
