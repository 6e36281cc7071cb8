// The operations of generic.hpp with AArch64's intrinsics, and the further operations that
// capabilities.hpp promises for NEON. generic.hpp documents the former, and x86.hpp the latter.
#pragma once

#include <arm_neon.h>

#include <array>

#include "simd/generic.hpp"

namespace ringmill::RINGMILL_TARGET {

using generic::dot_bytes, generic::load_segments;

template <class V>
RINGMILL_INLINE V value_barrier(V x) {
  asm("" : "+w"(x));
  return x;
}

template <class V>
RINGMILL_INLINE void transpose2_16(V& x, V& y) {
  const uint16x8_t a = uint16x8_t(x), b = uint16x8_t(y);
  x = V(vtrn1q_u16(a, b));
  y = V(vtrn2q_u16(a, b));
}

template <class T>
RINGMILL_INLINE U32 widen(const T* from) {
  if constexpr (sizeof(T) == 4) return load<U32>(from);
  if constexpr (sizeof(T) == 2) return U32(vmovl_u16(load<uint16x4_t>(from)));
  if constexpr (sizeof(T) == 1)
    return U32(vmovl_u16(vget_low_u16(vmovl_u8(vcreate_u8(load<uint32_t>(from))))));
}

// SQDMULH would take one instruction, but it doubles the product and saturates.
RINGMILL_INLINE I16 mul_high(I16 a, I16 b) {
  const int32x4_t low = vmull_s16(vget_low_s16(a), vget_low_s16(b)), high = vmull_high_s16(a, b);
  return vuzp2q_s16(int16x8_t(low), int16x8_t(high));
}

RINGMILL_INLINE U16 mul_high(U16 a, U16 b) {
  const uint32x4_t low = vmull_u16(vget_low_u16(a), vget_low_u16(b)), high = vmull_high_u16(a, b);
  return vuzp2q_u16(uint16x8_t(low), uint16x8_t(high));
}

RINGMILL_INLINE U64 mul_even(U32 a, U32 b) {
  return U64(vmull_u32(vmovn_u64(uint64x2_t(a)), vmovn_u64(uint64x2_t(b))));
}

RINGMILL_INLINE I64 mul_even(I32 a, I32 b) {
  return I64(vmull_s32(vmovn_s64(int64x2_t(a)), vmovn_s64(int64x2_t(b))));
}

RINGMILL_INLINE I32 dot_pairs(I16 a, I16 b) {
  return vpaddq_s32(vmull_s16(vget_low_s16(a), vget_low_s16(b)), vmull_high_s16(a, b));
}

RINGMILL_INLINE bool all_below_vartime(U32 x, int count, uint32_t bound) {
  const I32 rejected = (I32(x) >= static_cast<int32_t>(bound)) & (iota<I32>() < count);
  return !ct::declassify(vmaxvq_u32(U32(rejected)));  // only whether a candidate is rejected
}

template <class T>
RINGMILL_INLINE int keep_below_vartime(T* out, int capacity, U32 x, uint32_t bound) {
  // Row m of this table lists the low sizeof(T) bytes of each lane whose bit is set in m.
  static constexpr auto kOrders = [] {
    std::array<std::array<uint8_t, 16>, 16> orders = {};
    for (int accepted = 0; accepted < 16; ++accepted) {
      for (size_t byte = 0, count = 0; byte < 16; ++byte) {
        if ((accepted >> byte / 4 & 1) != 0 && byte % 4 < sizeof(T))
          orders[accepted][count++] = byte;
      }
    }
    return orders;
  }();
  if (capacity < kLanes32) return generic::keep_below_vartime(out, capacity, x, bound);
  uint32_t accepted = vaddvq_u32(U32(x < bound) & U32{1, 2, 4, 8});
  ct::declassify(&accepted, sizeof accepted);  // only which candidates are rejected
  const uint8x16_t kept = vqtbl1q_u8(uint8x16_t(x), load<uint8x16_t>(&kOrders[accepted][0]));
  std::memcpy(out, &kept, kLanes32 * sizeof(T));
  return popcount(accepted);
}

RINGMILL_INLINE U8 look_up(const uint8_t* table, U8 index) {
  return vqtbl1q_u8(load<uint8x16_t>(table), index);
}

// TBL gives zero for a byte index past the table, which clears the upper half of each lane.
RINGMILL_INLINE U64 look_up_word(const uint32_t* table, U64 index) {
  const uint8x16x2_t words = {{load<uint8x16_t>(table), load<uint8x16_t>(table + 4)}};
  return U64(vqtbl2q_u8(words, U8(U64(U32(index) * 0x04040404) + 0xffffffff03020100)));
}

RINGMILL_INLINE uint32_t lowest_bits(I16 lanes) {
  return vaddvq_u16((U16(lanes) & 1) << iota<U16>());
}

template <int A, int B>
RINGMILL_INLINE Bits128 carryless_product(Bits128 a, Bits128 b) {
  if constexpr (A == 1 && B == 1) return Bits128(vmull_high_p64(poly64x2_t(a), poly64x2_t(b)));
  return Bits128(vmull_p64(a[A], b[B]));
}

// AESE adds the round key first, and then does ShiftRows and SubBytes. AESMC is MixColumns.
RINGMILL_INLINE Bits128 aes_shift_and_substitute(Bits128 x) {
  return Bits128(vaeseq_u8(uint8x16_t(x), uint8x16_t{}));
}

template <int Count>
RINGMILL_INLINE void aes_encrypt(Bits128 (&blocks)[Count], const Bits128* round_keys, int rounds) {
  const auto aese = [=](Bits128 block, int round) __attribute__((always_inline)) {
    return vaeseq_u8(uint8x16_t(block), uint8x16_t(round_keys[round]));
  };
  for (int round = 0; round < rounds - 1; ++round) {
    RINGMILL_UNROLL
    for (Bits128& block : blocks) block = Bits128(vaesmcq_u8(aese(block, round)));
  }
  RINGMILL_UNROLL
  for (Bits128& block : blocks) block = Bits128(aese(block, rounds - 1)) ^ round_keys[rounds];
}

}  // namespace ringmill::RINGMILL_TARGET
