// Arithmetic modulo a fixed prime on a GPU, in 32 bits whatever the prime. poly.hpp lists it.
// Each thread of a gang holds a run of 16 or 32 coefficients in its registers.
#pragma once

#include "platform/gang.hpp"
#include "ring/fixed/field.hpp"

namespace ringmill::cuda::polys {

using namespace fixed;

template <class F>
using Word = int32_t;
using Bits = uint32_t;

template <class F>
constexpr int kThreads = F::n < 1024 ? 16 : 32;
template <class F>
constexpr int kWords = F::n / kThreads<F>;

template <class F>
RINGMILL_DEVICE int32_t all(int32_t value) {
  return value;
}

RINGMILL_DEVICE int32_t settled(int32_t x) { return x; }
RINGMILL_DEVICE int32_t sign(int32_t x) { return x >> 31; }
RINGMILL_DEVICE int32_t mul_low(int32_t a, int32_t b) { return Bits(a) * Bits(b); }
RINGMILL_DEVICE int32_t mul_high(int32_t a, int32_t b) { return int64_t{a} * b >> 32; }

template <int Width>
RINGMILL_DEVICE int32_t ones(int32_t x) {
  return popcount(Bits(x) & ((1U << Width) - 1));
}

struct alignas(8) Factor {
  int32_t w, helper;
};

// Shoup's method, with the quotient rounded.
template <class F>
struct Arithmetic {
  static constexpr int64_t kLimit = INT32_MAX;

  static constexpr Factor factor(int64_t value) {
    return {F::centred(value), F::ratio(F::centred(value))};
  }

  static constexpr int64_t times_bound(int64_t x) { return F::q / 2 + (x * F::q >> 33) + 2; }
  static constexpr int64_t reduce_bound(int64_t x) { return times_bound(x); }

  RINGMILL_DEVICE static int32_t times(int32_t x, Factor f) {
    return Bits(x) * Bits(f.w) + Bits(rounded(x, f.helper)) * Bits(-F::q);
  }

  template <int64_t Value>
  RINGMILL_DEVICE static int32_t times(int32_t x) {
    constexpr Factor kFactor = factor(Value);
    return times(x, kFactor);
  }

  RINGMILL_DEVICE static int32_t reduce(int32_t x) { return times<1>(x); }

  // The ratio errs by less than 1 / 2q for |x| < 2^32 / q. Its whole part is added separately.
  template <int D>
  RINGMILL_DEVICE static int32_t compress(int32_t x) {
    constexpr Factor kRatio = factor(1 << D);
    return (rounded(x, kRatio.helper) + x * (((1 << D) - kRatio.w) / F::q)) & ((1 << D) - 1);
  }

  template <int D>
  RINGMILL_DEVICE static int32_t decompress(int32_t y) {
    return (y * F::q + (1 << (D - 1))) >> D;
  }

 private:
  RINGMILL_DEVICE static int32_t rounded(int32_t x, int32_t ratio) {
    return (int64_t{x} * ratio + (int64_t{1} << 31)) >> 32;
  }
};

template <class F>
struct Poly {
  int32_t words[kWords<F>];
};

}  // namespace ringmill::cuda::polys
