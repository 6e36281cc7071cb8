// The field of field.hpp in a second form, for AVX-512 IFMA: five limbs of weight 2^(51 i).
//
// Those instructions multiply the low 52 bits of their operands, which leaves no room for a sum of
// two limbs. So every operation ends with one round of carries, and every limb is below
// 2^51 + 2^45. On other targets the instructions are written out, so that this form can be tested.
// CT: leaks nothing.
#pragma once

#include "curve25519/field.hpp"
#include "kernel/long_words.hpp"

namespace ringmill::curve25519::inline RINGMILL_TARGET {

using words::multiply_add_52;

struct FiveLimbs {
  static constexpr uint64_t kMask = (uint64_t{1} << 51) - 1;

  template <class F>
  RINGMILL_INLINE static FiveLimbs each(F f) {
    return {{f(0), f(1), f(2), f(3), f(4)}};
  }

  RINGMILL_INLINE static FiveLimbs from(const Reduced& f) {
    return each([&](int i) { return f.limbs.of[2 * i] + (f.limbs.of[2 * i + 1] << 26); });
  }

  RINGMILL_INLINE static Reduced to_reduced(const FiveLimbs& f) {
    return {each_limb(
        [&](int i) { return i % 2 != 0 ? f.of[i / 2] >> 26 : f.of[i / 2] & limb_mask(0); })};
  }

  // The five carries are independent. Each is below 2^13.
  RINGMILL_INLINE FiveLimbs carried() const {
    return each([&](int i) {
      return i == 0 ? multiply_add_52<false>(of[0] & kMask, of[4] >> 51, splat<U64>(19))
                    : (of[i] & kMask) + (of[(i + 4) % 5] >> 51);
    });
  }

  // Reduces the ten columns of a product, which are below 2^56. column(k) returns one.
  template <class Column>
  RINGMILL_INLINE static FiveLimbs from_columns(Column column) {
    FiveLimbs sums;
    RINGMILL_UNROLL
    for (int k = 0; k < 5; ++k) {
      const U64 high = column(k + 5), twice = value_barrier(high + high);
      sums.of[k] = column(k) + high + twice + value_barrier(high << 4);
    }
    return sums.carried();
  }

  U64 of[5];
};

// sum + one half of each product f_i g_j with i + j = k, for which takes(i, j) holds.
template <bool High, class Takes>
RINGMILL_INLINE U64 add_column(U64 sum, const FiveLimbs& f, const FiveLimbs& g, int k,
                               Takes takes) {
  RINGMILL_UNROLL
  for (int i = 0; i < 5; ++i) {
    const int j = k - i;
    if (0 <= j && j < 5 && takes(i, j)) sum = multiply_add_52<High>(sum, f.of[i], g.of[j]);
  }
  return sum;
}

// A product's high half has the weight 2^52, so it counts twice in the next column.
RINGMILL_INLINE FiveLimbs operator*(const FiveLimbs& f, const FiveLimbs& g) {
  const auto all = [](int, int) { return true; };
  return FiveLimbs::from_columns([&](int k) __attribute__((always_inline)) {
    const U64 highs = add_column<true>(U64{}, f, g, k - 1, all);
    return add_column<false>(highs + highs, f, g, k, all);
  });
}

// Each product of two different limbs is made once, and doubled.
RINGMILL_INLINE FiveLimbs square(const FiveLimbs& f) {
  const auto different = [](int i, int j) { return i < j; };
  const auto same = [](int i, int j) { return i == j; };
  return FiveLimbs::from_columns([&](int k) __attribute__((always_inline)) {
    const U64 four_times = add_column<true>(U64{}, f, f, k - 1, different);
    const U64 twice = add_column<false>(
        add_column<true>(four_times + four_times, f, f, k - 1, same), f, f, k, different);
    return add_column<false>(twice + twice, f, f, k, same);
  });
}

RINGMILL_INLINE FiveLimbs operator+(const FiveLimbs& f, const FiveLimbs& g) {
  return FiveLimbs::each([&](int i) { return f.of[i] + g.of[i]; }).carried();
}

// Adding 2p keeps every limb positive.
RINGMILL_INLINE FiveLimbs operator-(const FiveLimbs& f, const FiveLimbs& g) {
  const auto limb = [&](int i) {
    return f.of[i] + 2 * (FiveLimbs::kMask - (i == 0 ? 18 : 0)) - g.of[i];
  };
  return FiveLimbs::each(limb).carried();
}

// f + small g, for small < 2^20.
RINGMILL_INLINE FiveLimbs add_multiple(const FiveLimbs& f, uint32_t small, const FiveLimbs& g) {
  const auto limb = [&](int i) __attribute__((always_inline)) {
    const U64 high = multiply_add_52<true>(U64{}, g.of[(i + 4) % 5], splat<U64>(small));
    const U64 sum = multiply_add_52<false>(f.of[i], g.of[i], splat<U64>(small));
    return i == 0 ? multiply_add_52<false>(sum, high, splat<U64>(2 * 19)) : sum + high + high;
  };
  return FiveLimbs::each(limb).carried();
}

RINGMILL_INLINE FiveLimbs reduced(const FiveLimbs& f) { return f; }

RINGMILL_INLINE FiveLimbs select(U64 mask, const FiveLimbs& yes, const FiveLimbs& no) {
  return FiveLimbs::each([&](int i) { return ct::select(mask, yes.of[i], no.of[i]); });
}

}  // namespace ringmill::curve25519::inline RINGMILL_TARGET
