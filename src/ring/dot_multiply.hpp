// Multiplication by a constant modulo a small q, by dot products of 16-bit pairs on the CPU.
//
// Write x = x0 + 2^16 x1. Then w x = w x0 + (2^16 w) x1 modulo q. Dividing those two constants by
// a small alpha gives quotients and remainders of 16 bits, so that
//
//   w x = alpha S + (x0, x1) . remainders,   where S = (x0, x1) . quotients.
//
// If beta = 2^16 alpha mod q is small too, then alpha S = (S0, S1) . (alpha, beta) for the halves
// of S. That makes three multiplications, which Intel's cores run in half the time of the four in
// Shoup's method, and no shuffles. The result is only within about 2^15 sqrt(q).
//
// The instruction takes both halves as signed, so it gets x with bit 15 flipped, which stands for
// x - 2^15. Each result is therefore off by a constant, its *bias*. In a linear transform the
// biases add up to a constant for each output, which one addition removes.
// CT: leaks nothing.
#pragma once

#include <algorithm>
#include <numeric>

#include "simd/simd.hpp"

namespace ringmill::dot::inline RINGMILL_TARGET {

// Whether the target has an instruction for `dot_pairs`, and so gains by this method.
#ifdef __x86_64__
constexpr bool kIsQuick = true;
#else
constexpr bool kIsQuick = false;
#endif

constexpr int32_t kHalf = 1 << 15;

// A constant to multiply by. Each member is a pair of 16-bit integers, or a vector of such pairs.
template <class T>
struct Factor {
  T quotients, remainders;
};

// The constants for one odd q. The host or the compiler computes them.
struct Modulus {
  // Chooses the alpha that gives the least bound. It is INT32_MAX if q is too large for any.
  constexpr explicit Modulus(int32_t q) : q(q) {
    for (int64_t a = q / (2 * kHalf - 4) + 1; a < kHalf && 2 * kHalf * a < bound; ++a) {
      const int64_t b = centred(a << 16), magnitude = b < 0 ? -b : b;
      const int64_t largest =
          std::max(2 * kHalf * a + magnitude * (q / 2 / a + 2), kHalf * (a + magnitude));
      if (magnitude < kHalf && largest < bound && std::gcd(a, q) == 1)
        alpha = static_cast<int32_t>(a), beta = static_cast<int32_t>(b), bound = largest;
    }
  }

  constexpr int32_t centred(int64_t x) const {
    const int64_t residue = (x % q + q) % q;
    return static_cast<int32_t>(residue > q / 2 ? residue - q : residue);
  }

  static constexpr int32_t pair(int32_t low, int32_t high) { return (low & 0xffff) | high << 16; }

  constexpr Factor<int32_t> factor(int64_t w) const {
    const int32_t low = centred(w), high = centred(int64_t{low} << 16);
    const auto quotient = [&](int32_t v) { return (v + (v < 0 ? -alpha : alpha) / 2) / alpha; };
    return {pair(quotient(low), quotient(high)),
            pair(low - alpha * quotient(low), high - alpha * quotient(high))};
  }

  int32_t q, alpha = 0, beta = 0;
  int64_t bound = INT32_MAX;  // on the magnitude of any result of a Multiplier
};

// `UsesVnni` saves an addition, and requires AVX-512 with has_vnni().
template <bool UsesVnni = false>
struct Multiplier {
  // With `flip` = kHalf + 2^31, the operands x are read as unsigned, and stand for x - flip.
  RINGMILL_INLINE explicit Multiplier(const Modulus& m, uint32_t flip = kHalf)
      : alpha_and_beta(value_barrier(I16(splat<I32>(Modulus::pair(m.alpha, m.beta))))),
        half(value_barrier(splat<I32>(kHalf))),
        flip(flip == kHalf ? half : splat<I32>(flip)) {}

  // alpha (x - 2^15) mod q.
  RINGMILL_INLINE I32 times_alpha(I32 x) const { return dot_pairs(I16(x ^ flip), alpha_and_beta); }

  // w (x - 2^15) - 2^15 alpha mod q.
  RINGMILL_INLINE I32 times(I32 x, Factor<I32> w) const {
    const I16 halves = I16(x ^ flip);
    const I16 s = I16(dot_pairs(halves, I16(w.quotients)) ^ half);
    const I32 rest = dot_pairs(halves, I16(w.remainders));
#ifdef RINGMILL_X86_AVX512
    if constexpr (UsesVnni) return add_dot_pairs_vnni(rest, s, alpha_and_beta);
#endif
    return value_barrier(rest + dot_pairs(s, alpha_and_beta));
  }

  I16 alpha_and_beta;
  I32 half, flip;
};

}  // namespace ringmill::dot::inline RINGMILL_TARGET
