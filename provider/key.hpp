// A key of any of the algorithms: empty, public, or a pair.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "bytes.hpp"
#include "context.hpp"
#include "x25519.hpp"

namespace ringmill::provider {

// The encodings that a key may come in. Those that are given must agree.
struct Encodings {
  std::optional<Bytes> seed, secret_key, public_key;
};

// Copies share ringmill's handles, and so the expanded keys. The last copy to go wipes them.
class Key : public Scheme {
 public:
  explicit Key(const Scheme& scheme) : Scheme(scheme) {}

  // Without a seed, the operating system gives one.
  static Key generate(const Scheme& scheme, std::optional<Bytes> seed);
  static Key import(const Scheme& scheme, const Encodings& given);

  // Sets the key of an operation, and checks that it suits. Null keeps the key that it has.
  void start_with(const Key* key, bool needs_secret);

  bool has_public() const { return public_ != nullptr; }
  bool has_secret() const { return secret_ != nullptr; }
  bool has_seed() const;
  Key without_secret() const;

  // These throw if the key lacks that part.
  const ringmill_keys* public_handle() const;
  const ringmill_keys* secret_handle() const;
  const X25519Key& x25519_secret() const;
  Bytes x25519_public() const { return x25519_public_; }

  std::vector<uint8_t> public_key() const;
  SecretBytes secret_key() const;  // FIPS 203's dk or FIPS 204's sk
  SecretBytes seed() const;

  // The bytes that X25519 adds to each key, ciphertext and shared secret.
  size_t x25519_size() const { return is_hybrid() ? kX25519Size : 0; }

  // The size of a signature or a ciphertext.
  size_t output_size() const {
    return sizes().signature_size + sizes().ciphertext_size + x25519_size();
  }

 private:
  using Handle = std::shared_ptr<ringmill_keys>;

  Handle import_handle(ringmill_key_kind kind, Bytes raw) const;
  void import_public(Bytes encoding);
  void import_secret(Bytes encoding);
  void set_x25519(const X25519Key& key);
  void check_kem_pair() const;

  Handle public_, secret_;
  std::optional<X25519Key> x25519_secret_;
  std::array<uint8_t, kX25519Size> x25519_public_{};
};

}  // namespace ringmill::provider
