// Computes ML-DSA's message representative mu, from a message that comes in pieces.
#pragma once

#include <array>
#include <optional>

#include "key.hpp"
#include "shake.hpp"

namespace ringmill::provider {

class MuStream {
 public:
  using Mu = std::array<uint8_t, RINGMILL_MU_SIZE>;

  // With a context, the pieces are the message M of FIPS 204's Algorithm 2. With none, the caller
  // has encoded it, and they are the M' of Algorithm 7.
  MuStream(const Key& key, std::optional<Bytes> context);
  MuStream(const MuStream&) = default;
  ~MuStream() { wipe(&state_, sizeof state_); }

  void update(Bytes piece);
  Mu finish() const;

 private:
  const ringmill_scheme* scheme_;
  ringmill_mu state_{};
  std::optional<Shake256> of_encoded_;  // in place of state_, since the C ABI takes no M'
};

}  // namespace ringmill::provider
