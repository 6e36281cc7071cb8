// For code that does the same arithmetic on several items at once, with an item in each lane of a
// vector. On a GPU the "vector" is one integer, and a thread has one item.
#pragma once

#include "kernel/backend.hpp"
#include "kernel/row_span.hpp"

namespace ringmill::RINGMILL_TARGET {

// Lanes32 and Lanes64 have lanes of that many bits. A Limb's lanes hold values below 2^32, and it
// has as many lanes as a Lanes64, so that its products fit one.
#ifdef RINGMILL_ON_CPU
using Lanes32 = U32;
using Lanes64 = U64;
using Limb = U64;

RINGMILL_INLINE U64 wide_product(U64 a, U64 b) { return mul_even(U32(a), U32(b)); }
#else
using Lanes32 = uint32_t;
using Lanes64 = uint64_t;
using Limb = uint32_t;
#endif

RINGMILL_KERNEL_FN uint64_t wide_product(uint32_t a, uint32_t b) { return uint64_t{a} * b; }

// The functions below take a vector or an integer as V.
template <class V>
RINGMILL_INLINE auto lane_of(V x, [[maybe_unused]] int lane) {
  if constexpr (std::is_integral_v<V>) {
    return x;
  } else {
    return x[lane];
  }
}

template <class V>
// NOLINTNEXTLINE(bugprone-sizeof-expression): an integer is its own one lane
constexpr int kLaneCount = sizeof(V) / sizeof(lane_of(V{}, 0));

// The vector whose lane l is f(l).
template <class V, class F>
RINGMILL_KERNEL_FN V from_lanes(F f) {
  if constexpr (std::is_integral_v<V>) {
    return f(0);
  } else {
    V x = {};
    for (int l = 0; l < kLaneCount<V>; ++l) x[l] = f(l);
    return x;
  }
}

// Some items of a sub-batch, of which there must be at least one. Lane l has item first + l, and
// any spare lanes repeat the last item.
struct ItemRange {
  RINGMILL_KERNEL_FN uint32_t operator[](int lane) const {
    return first + lane < end ? first + lane : end - 1;
  }

  // Word number `index` of each item's row.
  template <class Word, class V>
  RINGMILL_KERNEL_FN V read(RowSpan rows, int index) const {
    return from_lanes<V>([&](int l) { return reinterpret_cast<Word*>(rows[(*this)[l]])[index]; });
  }

  template <class Word, class V>
  RINGMILL_KERNEL_FN void write(RowSpan rows, int index, V words) const {
    for (int l = 0; l < kLaneCount<V> && first + l < end; ++l)
      reinterpret_cast<Word*>(rows[first + l])[index] = static_cast<Word>(lane_of(words, l));
  }

  uint32_t first, end;
};

}  // namespace ringmill::RINGMILL_TARGET
