// SHAKE256 with 64 bytes of output, which OpenSSL's default provider computes.
#pragma once

#include <array>

#include "bytes.hpp"
#include "default_provider.hpp"

namespace ringmill::provider {

class Shake256 {
 public:
  using Digest = std::array<uint8_t, 64>;

  explicit Shake256(const DefaultProvider& provider);
  Shake256(const Shake256& other);
  Shake256& operator=(const Shake256&) = delete;

  void update(Bytes piece);

  // The digest of the pieces so far. More may follow.
  Digest digest() const;

 private:
  void own(void* state);

  const OSSL_DISPATCH* functions_;
  std::unique_ptr<void, OSSL_FUNC_digest_freectx_fn*> state_{nullptr, nullptr};
};

}  // namespace ringmill::provider
