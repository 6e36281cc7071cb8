// ML-DSA's ring, parameter sets and sizes (FIPS 204, section 4).
#pragma once

#include "engines/message_prefix.hpp"
#include "engines/staged/staged_set.hpp"
#include "ring/fixed/ring_params.hpp"

namespace ringmill {
namespace ml_dsa {

struct RingDefinition {
  using Storage = int32_t;
  static constexpr int32_t q = 8380417, zeta = 1753;
  static constexpr int n = 256, ntt_layers = 8;
  static constexpr int max_terms = 8;  // the largest l, and c t1 in verification
  static constexpr int32_t operand_bound = q;
};
using Rq = fixed::RingParams<RingDefinition>;

// d, the number of bits that are dropped from t.
constexpr int kD = 13;

// Sizes in bytes.
constexpr uint32_t kSeedBytes = 32;      // xi, rho, K and rnd
constexpr uint32_t kLongSeedBytes = 64;  // rho' and rho''
constexpr uint32_t kTrBytes = 64;
constexpr uint32_t kT1Bytes = 320, kT0Bytes = 416;  // one packed polynomial of each
constexpr uint32_t kHintBitmapBytes = 32;           // one polynomial of h, a bit a coefficient

struct Params {
  // The size of one packed polynomial of s1 or s2; of z or y; and of w1.
  RINGMILL_INLINE constexpr uint32_t s_bytes() const { return eta == 2 ? 96 : 128; }
  RINGMILL_INLINE constexpr uint32_t z_bytes() const { return 32 * z_bits; }
  RINGMILL_INLINE constexpr uint32_t w1_bytes() const { return m == 16 ? 128 : 192; }

  // The size of k polynomials in memory, and of A_hat.
  RINGMILL_INLINE constexpr uint32_t vector_size() const { return k * Rq::size; }
  RINGMILL_INLINE constexpr uint32_t matrix_size() const { return k * l * Rq::size; }

  // pkEncode, Algorithm 22: rho || t1.
  RINGMILL_INLINE constexpr uint32_t pk_size() const { return kSeedBytes + k * kT1Bytes; }

  // skEncode, Algorithm 24: rho || K || tr || s1 || s2 || t0.
  static constexpr uint32_t kTrOffset = 2 * kSeedBytes, kS1Offset = kTrOffset + kTrBytes;
  RINGMILL_INLINE constexpr uint32_t t0_offset() const { return kS1Offset + (l + k) * s_bytes(); }
  RINGMILL_INLINE constexpr uint32_t sk_size() const { return t0_offset() + k * kT0Bytes; }

  // An expanded secret key is sk || pk, and from this offset on its secrets in the NTT domain.
  RINGMILL_INLINE constexpr uint32_t secrets_hat_offset() const {
    return round_up<uint32_t>(sk_size() + pk_size(), kCacheLine);
  }

  // sigEncode, Algorithm 26: c_tilde || z || h.
  RINGMILL_INLINE constexpr uint32_t z_offset(int j) const { return c_tilde_size + j * z_bytes(); }
  RINGMILL_INLINE constexpr uint32_t h_offset() const { return z_offset(l); }
  RINGMILL_INLINE constexpr uint32_t signature_size() const { return h_offset() + omega + k; }

  // Signing works in a *signature buffer*: the signature, and then h again as k bitmaps.
  RINGMILL_INLINE constexpr uint32_t hint_bitmaps_offset() const {
    return round_up(signature_size(), 16);
  }
  RINGMILL_INLINE constexpr uint32_t signature_buffer_size() const {
    return hint_bitmaps_offset() + k * kHintBitmapBytes;
  }

  // Table 1.
  int k, l, eta, tau, lambda, gamma1, gamma2, omega;
  float repetitions;  // the expected number of attempts

  // make_params derives these, so that kernels need not.
  int beta = 0;
  uint32_t c_tilde_size = 0;
  int z_bits = 0;                // of a packed coefficient of z
  int m = 0;                     // the number of values that a coefficient of w1 can take
  int decompose_reciprocal = 0;  // 2^34 / (2 gamma2), rounded up
};

constexpr Params make_params(Params p) {
  p.beta = p.tau * p.eta;
  p.c_tilde_size = p.lambda / 4;
  p.z_bits = std::bit_width<uint32_t>(p.gamma1);
  p.m = (Rq::q - 1) / (2 * p.gamma2);
  p.decompose_reciprocal = ceil_div(1 << 25, p.gamma2 / 256);
  return p;
}

// clang-format off
constexpr Params k44 = make_params({.k = 4, .l = 4, .eta = 2, .tau = 39, .lambda = 128,
                                    .gamma1 = 1 << 17, .gamma2 = (Rq::q - 1) / 88, .omega = 80,
                                    .repetitions = 4.25F});
constexpr Params k65 = make_params({.k = 6, .l = 5, .eta = 4, .tau = 49, .lambda = 192,
                                    .gamma1 = 1 << 19, .gamma2 = (Rq::q - 1) / 32, .omega = 55,
                                    .repetitions = 5.1F});
constexpr Params k87 = make_params({.k = 8, .l = 7, .eta = 2, .tau = 60, .lambda = 256,
                                    .gamma1 = 1 << 19, .gamma2 = (Rq::q - 1) / 32, .omega = 75,
                                    .repetitions = 3.85F});
// clang-format on

struct Set : StagedSet {
  Params params;
};

}  // namespace ml_dsa

RINGMILL_DECLARE_STAGED_BACKENDS(kMlDsa)

}  // namespace ringmill
