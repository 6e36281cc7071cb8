// X-Wing's sizes, and what its kernels need from the host.
#pragma once

#include "curve25519/multiples.hpp"
#include "schemes/ml_kem/params.hpp"

namespace ringmill {
namespace x_wing {

constexpr ml_kem::Params kMlKem768 = ml_kem::k768;

// Of a secret key, a shared secret, and each of X25519's points and scalars.
constexpr uint32_t kShortSize = 32;

constexpr uint32_t kPublicKeySize = kMlKem768.ek_size() + kShortSize;
constexpr uint32_t kCiphertextSize = kMlKem768.ciphertext_size() + kShortSize;
constexpr uint32_t kCoinsSize = 2 * kShortSize;

// An expanded public key is pk || H(pk_M). An expanded secret key is sk_M || sk_X || pk.
constexpr uint32_t kPublicKeyOffset = kMlKem768.dk_size() + kShortSize;

// The table for X25519's base point, on kCpu or the current GPU. It is made on first use.
const curve25519::Multiples* base_point_multiples(int device);

}  // namespace x_wing

RINGMILL_DECLARE_STAGED_BACKENDS(kXWing)

}  // namespace ringmill
