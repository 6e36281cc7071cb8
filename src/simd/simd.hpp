// Vectors for CPU kernels. A source that includes this is compiled once for each target, with
// RINGMILL_TARGET as its namespace.
//
//   capabilities.hpp   the target's width, and the instructions that it has
//   vectors.hpp        the types, splat, iota and shuffle
//   generic.hpp        widening loads, high products, dot products and compaction, in portable form
//   x86.hpp, neon.hpp  those operations with intrinsics
//   this file          transposes and products that are built from the above
//
// A segment is an aligned run of 16 bytes of a vector. Shuffles within segments are the cheap ones.
#pragma once

#ifdef __x86_64__
#include "simd/x86.hpp"
#elif defined(RINGMILL_ARM_NEON)
#include "simd/neon.hpp"
#else
#include "simd/generic.hpp"
namespace ringmill::RINGMILL_TARGET {
using generic::all_below_vartime, generic::dot_bytes, generic::dot_pairs,
    generic::keep_below_vartime, generic::load_segments, generic::mul_even, generic::mul_high,
    generic::transpose2_16, generic::value_barrier, generic::widen;
}
#endif

namespace ringmill::RINGMILL_TARGET {

// Interleaves the lanes of x and y within each segment, taking them as lanes of the vector type As.
// The lanes from the lower half of each segment go to x, and those from the upper half to y.
template <class As, class V>
RINGMILL_INLINE void zip(V& x, V& y) {
  constexpr int kAll = kLanesOf<As>, kRun = 16 / sizeof(Lane<As>);
  constexpr auto kLow = [](int i) { return i / kRun * kRun + i % kRun / 2 + i % 2 * kAll; };
  constexpr auto kHigh = [](int i) {
    return (i / kRun * 2 + 1) * kRun / 2 + i % kRun / 2 + i % 2 * kAll;
  };
  const As a = As(x), b = As(y);
  x = V(shuffle<kLow>(a, b));
  y = V(shuffle<kHigh>(a, b));
}

// Cuts x and y into runs of `Bytes`, and swaps the odd runs of x with the even runs of y. That
// transposes each 2 x 2 matrix of runs, so it is its own inverse.
template <int Bytes, class V>
RINGMILL_INLINE void transpose2(V& x, V& y) {
  if constexpr (Bytes == 2) {
    transpose2_16(x, y);
  } else {
    using As =
        std::conditional_t<Bytes == 4, U32, std::conditional_t<sizeof(Lane<V>) == 8, V, U64>>;
    constexpr int kAll = kLanesOf<As>, kRun = Bytes / sizeof(Lane<As>);
    constexpr auto kEven = [](int i) { return i & kRun ? kAll + i - kRun : i; };
    constexpr auto kOdd = [](int i) { return i & kRun ? kAll + i : i + kRun; };
    const As a = As(x), b = As(y);
    x = V(shuffle<kEven>(a, b));
    y = V(shuffle<kOdd>(a, b));
  }
}

// Moves the even lanes of the concatenation of x and y to x, and the odd lanes to y.
template <class V>
RINGMILL_INLINE void unzip(V& x, V& y) {
  const V a = x, b = y;
  x = shuffle<[](int i) { return 2 * i; }>(a, b);
  y = shuffle<[](int i) { return 2 * i + 1; }>(a, b);
}

// The inverse of `unzip`.
template <class V>
RINGMILL_INLINE void interleave(V& x, V& y) {
  const V a = x, b = y;
  x = shuffle<[](int i) { return i / 2 + i % 2 * kLanesOf<V>; }>(a, b);
  y = shuffle<[](int i) { return (kLanesOf<V> + i) / 2 + i % 2 * kLanesOf<V>; }>(a, b);
}

// Transposes a square matrix of 32-bit words, with a vector for each row.
template <class V>
RINGMILL_INLINE void transpose(V (&v)[kLanes32]) {
  RINGMILL_UNROLL
  for (int i = 0; i < kLanes32; i += 4) {
    zip<U32>(v[i], v[i + 1]), zip<U32>(v[i + 2], v[i + 3]);
    zip<U64>(v[i], v[i + 2]), zip<U64>(v[i + 1], v[i + 3]);
    std::swap(v[i + 1], v[i + 2]);
  }
  RINGMILL_UNROLL
  for (int i = 0; i < kLanes32 / 2; ++i) {
    if constexpr (kLanes32 >= 8) transpose2<16>(v[i + i / 4 * 4], v[i + i / 4 * 4 + 4]);
  }
  RINGMILL_UNROLL
  for (int i = 0; i < kLanes32 / 2; ++i) {
    if constexpr (kLanes32 >= 16) transpose2<32>(v[i], v[i + 8]);
  }
}

// Transposes a square matrix of 64-bit words. Its rows are vectors of any width, or one word.
template <class Vectors>
RINGMILL_INLINE void transpose_words(Vectors&& v) {
  constexpr int kCount = sizeof(std::remove_reference_t<decltype(v[0])>) / 8;
  RINGMILL_UNROLL
  for (int i = 0; i < kCount / 2; ++i) {
    if constexpr (kCount >= 2) transpose2<8>(v[2 * i], v[2 * i + 1]);
  }
  RINGMILL_UNROLL
  for (int i = 0; i < kCount / 2; ++i) {
    if constexpr (kCount >= 4) transpose2<16>(v[i + i / 2 * 2], v[i + i / 2 * 2 + 2]);
  }
  RINGMILL_UNROLL
  for (int i = 0; i < kCount / 2; ++i) {
    if constexpr (kCount >= 8) transpose2<32>(v[i], v[i + 4]);
  }
}

// Reverses the bytes of each 32-bit lane.
RINGMILL_INLINE U32 swap_lane_bytes(U32 x) {
  if constexpr (kHasByteShuffle) return U32(shuffle<[](int i) { return i ^ 3; }>(U8(x), U8(x)));
  return rotate_left(U32((U16(x) << 8) | (U16(x) >> 8)), 16);
}

// Swaps the 16-bit halves of each 32-bit lane.
RINGMILL_INLINE I16 swap_pairs(I16 x) {
  if constexpr (kHasByteShuffle) return I16(shuffle<[](int i) { return i ^ 2; }>(U8(x), U8(x)));
  return I16(rotate_left(U32(x), 16));
}

// The low half of each product. Unsigned lanes make the wrap-around defined.
RINGMILL_INLINE I16 mul_low(I16 a, I16 b) { return I16(U16(a) * U16(b)); }

// Copies each odd lane to the even lane below it, where `mul_even` reads it.
RINGMILL_INLINE I32 odd_lanes(I32 x) {
  return shuffle<[](int i) { return i | 1; }>(x, x);
}

// odd_lanes of a vector in memory. x86 can do this shuffle within the load, where it costs nothing,
// but compilers choose other instructions.
RINGMILL_INLINE I32 load_odd_lanes(const I32& from) {
#if defined(RINGMILL_X86_AVX2) || defined(RINGMILL_X86_AVX512)
  I32 odd;
  asm("vmovshdup %1, %0" : "=v"(odd) : "m"(from));
  return odd;
#else
  return odd_lanes(from);
#endif
}

// The high 32 bits of the products of the even lanes and of the odd lanes, back in lane order.
RINGMILL_INLINE I32 upper_halves(I64 even, I64 odd) {
  return shuffle<[](int i) { return i % 2 * kLanes32 + (i | 1); }>(I32(even), I32(odd));
}

RINGMILL_INLINE I32 mul_low(I32 a, I32 b) { return I32(U32(a) * U32(b)); }
RINGMILL_INLINE I32 mul_high(I32 a, I32 b) {
  return upper_halves(mul_even(a, b), mul_even(odd_lanes(a), odd_lanes(b)));
}

}  // namespace ringmill::RINGMILL_TARGET

// The target's vector types are in scope throughout a source file that is built for it.
namespace ringmill {
using namespace RINGMILL_TARGET;
}
