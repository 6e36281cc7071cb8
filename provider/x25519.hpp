// The X25519 half of X25519MLKEM768, which OpenSSL's default provider computes.
#pragma once

#include <memory>

#include "bytes.hpp"
#include "default_provider.hpp"

namespace ringmill::provider {

constexpr size_t kX25519Size = 32;  // of a key of either kind, and of a shared secret

// A key of the default provider, which wipes it when the last copy goes.
class X25519Key {
 public:
  static X25519Key generate(const DefaultProvider& provider);
  static X25519Key from_public(const DefaultProvider& provider, Bytes point);
  static X25519Key from_secret(const DefaultProvider& provider, Bytes scalar);

  void write_public(Output point) const { write(OSSL_PKEY_PARAM_PUB_KEY, point); }
  void write_secret(Output scalar) const { write(OSSL_PKEY_PARAM_PRIV_KEY, scalar); }

  // Throws if the peer's point has low order, as RFC 8446 asks.
  void derive(Output shared, Bytes peer) const;

 private:
  explicit X25519Key(const DefaultProvider& provider);
  void own(void* key);
  void import(int selection, const char* name, Bytes value);
  void write(const char* name, Output value) const;

  const DefaultProvider* provider_;
  const OSSL_DISPATCH* keymgmt_;
  std::shared_ptr<void> key_;
};

}  // namespace ringmill::provider
