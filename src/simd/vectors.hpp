// The vector types, and the operations that the compiler's vector extensions express well on every
// instruction set. Kernels include simd.hpp, not this file.
#pragma once

#include <utility>

#include "base/bits.hpp"
#include "simd/capabilities.hpp"

namespace ringmill::RINGMILL_TARGET {

// The number of lanes of 16, 32 and 64 bits in a vector.
constexpr int kLanes16 = kVectorBytes / 2, kLanes32 = kVectorBytes / 4, kLanes64 = kVectorBytes / 8;

using U8 = uint8_t __attribute__((vector_size(kVectorBytes)));
using I16 = int16_t __attribute__((vector_size(kVectorBytes)));
using U16 = uint16_t __attribute__((vector_size(kVectorBytes)));
using I32 = int32_t __attribute__((vector_size(kVectorBytes)));
using U32 = uint32_t __attribute__((vector_size(kVectorBytes)));
using I64 = int64_t __attribute__((vector_size(kVectorBytes)));
using U64 = uint64_t __attribute__((vector_size(kVectorBytes)));
using F32 = float __attribute__((vector_size(kVectorBytes)));
using F64 = double __attribute__((vector_size(kVectorBytes)));
using HalfU16 = uint16_t __attribute__((vector_size(kVectorBytes / 2)));
using Bits128 = uint64_t __attribute__((vector_size(16)));  // on every target

// The type of a vector's lanes, and their number.
template <class V>
using Lane = std::remove_cvref_t<decltype(V{}[0])>;
template <class V>
constexpr int kLanesOf = sizeof(V) / sizeof(Lane<V>);

// A vector with `value`, truncated to a lane, in every lane.
template <class V>
RINGMILL_INLINE V splat(uint64_t value) {
  return V{} + static_cast<Lane<V>>(value);
}

// The vector {0, 1, 2, ...}.
template <class V>
RINGMILL_INLINE V iota() {
  return []<int... I>(std::integer_sequence<int, I...>) { return V{I...}; }
  (std::make_integer_sequence<int, kLanesOf<V>>());
}

template <auto Source, class V, int... I>
RINGMILL_INLINE V shuffle(V x, V y, std::integer_sequence<int, I...> /*lanes*/) {
  return __builtin_shufflevector(x, y, Source(I)...);
}

// Lane i of the result is lane Source(i) of the concatenation of x and y.
template <auto Source, class V>
RINGMILL_INLINE V shuffle(V x, V y) {
  return shuffle<Source>(x, y, std::make_integer_sequence<int, kLanesOf<V>>());
}

// x 2^64 modulo 2^128, and x / 2^64 rounded down.
RINGMILL_INLINE Bits128 shift_word_up(Bits128 x) {
  return shuffle<[](int i) { return i + 1; }>(Bits128{}, x);
}
RINGMILL_INLINE Bits128 shift_word_down(Bits128 x) {
  return shuffle<[](int i) { return i + 1; }>(x, Bits128{});
}

// Folds a vector into a word that is zero exactly when every lane is.
template <class V>
RINGMILL_INLINE uint32_t or_lanes(V x) {
  uint64_t all = 0;
  for (int i = 0; i < kLanes64; ++i) all |= U64(x)[i];
  return static_cast<uint32_t>(all | (all >> 32));
}

}  // namespace ringmill::RINGMILL_TARGET
