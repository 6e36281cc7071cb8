// The operations of generic.hpp with the intrinsics of SSE2, AVX2 and AVX-512, and the further
// operations that capabilities.hpp promises for those sets. generic.hpp documents the former.
#pragma once

#include <algorithm>
#include <array>

#include "simd/generic.hpp"

#if defined(__AVX2__) || defined(__BMI2__)
#pragma GCC diagnostic push  // GCC 12's AVX-512 header trips its own warnings
#pragma GCC diagnostic ignored "-Wuninitialized"
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <immintrin.h>
#pragma GCC diagnostic pop
#else
#include <emmintrin.h>  // which compiles in a fraction of the time of immintrin.h
#endif

// Calls the intrinsic of this name for the target's width.
#if defined(RINGMILL_X86_AVX512)
#define RINGMILL_X86(name, a, b) _mm512_##name(__m512i(a), __m512i(b))
#elif defined(RINGMILL_X86_AVX2)
#define RINGMILL_X86(name, a, b) _mm256_##name(__m256i(a), __m256i(b))
#else
#define RINGMILL_X86(name, a, b) _mm_##name(__m128i(a), __m128i(b))
#endif

namespace ringmill::RINGMILL_TARGET {

template <class V>
RINGMILL_INLINE V value_barrier(V x) {
  asm("" : "+v"(x));
  return x;
}

RINGMILL_INLINE I16 mul_high(I16 a, I16 b) { return I16(RINGMILL_X86(mulhi_epi16, a, b)); }
RINGMILL_INLINE U16 mul_high(U16 a, U16 b) { return U16(RINGMILL_X86(mulhi_epu16, a, b)); }
RINGMILL_INLINE U64 mul_even(U32 a, U32 b) { return U64(RINGMILL_X86(mul_epu32, a, b)); }
RINGMILL_INLINE I32 dot_pairs(I16 a, I16 b) { return I32(RINGMILL_X86(madd_epi16, a, b)); }

#ifdef RINGMILL_HAS_BIT_EXTRACT
// The bits of x that the mask selects, moved together at the low end.
RINGMILL_INLINE uint32_t extract_bits(uint32_t x, uint32_t mask) { return _pext_u32(x, mask); }
#endif

#ifdef RINGMILL_HAS_CLMUL
// The product, as polynomials over GF(2), of word A of a and word B of b.
template <int A, int B>
RINGMILL_INLINE Bits128 carryless_product(Bits128 a, Bits128 b) {
  return Bits128(_mm_clmulepi64_si128(__m128i(a), __m128i(b), A | B << 4));
}

// Bit i of the result is the lowest bit of lane i.
RINGMILL_INLINE uint32_t lowest_bits(I16 lanes) {
#ifdef RINGMILL_X86_AVX512
  return _mm512_movepi16_mask(__m512i(U16(lanes) << 15));
#else
  return _pext_u32(_mm256_movemask_epi8(__m256i(U16(lanes) << 7)), 0x55555555);
#endif
}
#endif

#ifdef RINGMILL_HAS_AES
// ShiftRows and SubBytes of FIPS 197.
RINGMILL_INLINE Bits128 aes_shift_and_substitute(Bits128 x) {
  return Bits128(_mm_aesenclast_si128(__m128i(x), __m128i{}));
}

// Cipher of FIPS 197 on each block, side by side. It takes rounds + 1 round keys.
template <int Count>
RINGMILL_INLINE void aes_encrypt(Bits128 (&blocks)[Count], const Bits128* round_keys, int rounds) {
  RINGMILL_UNROLL
  for (Bits128& block : blocks) block ^= round_keys[0];
  for (int round = 1; round < rounds; ++round) {
    RINGMILL_UNROLL
    for (Bits128& block : blocks)
      block = Bits128(_mm_aesenc_si128(__m128i(block), __m128i(round_keys[round])));
  }
  RINGMILL_UNROLL
  for (Bits128& block : blocks)
    block = Bits128(_mm_aesenclast_si128(__m128i(block), __m128i(round_keys[rounds])));
}
#endif

#ifndef __AVX2__  // SSE2

using generic::all_below_vartime, generic::dot_bytes, generic::keep_below_vartime,
    generic::load_segments, generic::transpose2_16, generic::widen;

RINGMILL_INLINE I64 mul_even(I32 a, I32 b) {
  const U64 excess = generic::unsigned_excess(a, b);
  return I64(mul_even(U32(a), U32(b)) - excess);
}

#else  // AVX2 and AVX-512

RINGMILL_INLINE I64 mul_even(I32 a, I32 b) { return I64(RINGMILL_X86(mul_epi32, a, b)); }
RINGMILL_INLINE I16 dot_bytes(U8 a, U8 b) { return I16(RINGMILL_X86(maddubs_epi16, a, b)); }

// Byte i of the result is table[index[i]]. Requires each index below 16.
// CT: the look-up is within a register, so the indices may be secret.
RINGMILL_INLINE U8 look_up(const uint8_t* table, U8 index) {
#ifdef RINGMILL_X86_AVX512
  return U8(RINGMILL_X86(shuffle_epi8, _mm512_broadcast_i32x4(load<__m128i>(table)), index));
#else
  return U8(RINGMILL_X86(shuffle_epi8, _mm256_broadcastsi128_si256(load<__m128i>(table)), index));
#endif
}

// Lane i of the result is table[index[i]]. Requires each index below 8.
// CT: the look-up is within a register, so the indices may be secret.
RINGMILL_INLINE U64 look_up_word(const uint32_t* table, U64 index) {
#ifdef RINGMILL_X86_AVX512
  return U64(_mm512_permutexvar_epi64(__m512i(index), _mm512_cvtepu32_epi64(load<__m256i>(table))));
#else
  return U64(_mm256_permutevar8x32_epi32(load<__m256i>(table), __m256i(index))) & UINT32_MAX;
#endif
}

template <class V>
RINGMILL_INLINE V load_segments(const uint8_t* const* from, size_t offset) {
  using Segment = uint32_t __attribute__((vector_size(16)));
  const auto one = [&](int i) { return load<Segment>(from[4 * i] + offset); };
  const auto pair = [&](int i) { return _mm256_set_m128i(__m128i(one(i + 1)), __m128i(one(i))); };
#ifdef RINGMILL_X86_AVX512
  return V(_mm512_inserti64x4(_mm512_castsi256_si512(pair(0)), pair(2), 1));
#else
  return V(pair(0));
#endif
}

#endif

#ifdef RINGMILL_X86_AVX2

template <class V>
RINGMILL_INLINE void transpose2_16(V& x, V& y) {
  const U32 a = U32(x), b = U32(y);
  x = V(_mm256_blend_epi16(__m256i(a), __m256i(b << 16), 0xaa));
  y = V(_mm256_blend_epi16(__m256i(a >> 16), __m256i(b), 0xaa));
}

template <class T>
RINGMILL_INLINE U32 widen(const T* from) {
  if constexpr (sizeof(T) == 4) return load<U32>(from);
  if constexpr (sizeof(T) == 2) return U32(_mm256_cvtepu16_epi32(load<__m128i>(from)));
  if constexpr (sizeof(T) == 1)
    return U32(_mm256_cvtepu8_epi32(_mm_cvtsi64_si128(load<int64_t>(from))));
}

RINGMILL_INLINE bool all_below_vartime(U32 x, int count, uint32_t bound) {
  const I32 rejected = (I32(x) >= static_cast<int32_t>(bound)) & (iota<I32>() < count);
  // This shows only whether a candidate is rejected.
  return !ct::declassify(static_cast<uint32_t>(_mm256_movemask_ps(__m256(rejected))));
}

template <class T>
RINGMILL_INLINE int keep_below_vartime(T* out, int capacity, U32 x, uint32_t bound) {
  // AVX2 has no compress instruction. Row m of this table lists the set bits of m.
  static constexpr auto kOrders = [] {
    std::array<std::array<uint8_t, 8>, 256> orders = {};
    for (int accepted = 0; accepted < 256; ++accepted) {
      for (int lane = 0, count = 0; lane < 8; ++lane) {
        if ((accepted >> lane & 1) != 0) orders[accepted][count++] = lane;
      }
    }
    return orders;
  }();
  if (capacity >= kLanes32) {
    uint32_t accepted = _mm256_movemask_ps(__m256(I32(x) < static_cast<int32_t>(bound)));
    ct::declassify(&accepted, sizeof accepted);  // only which candidates are rejected
    const auto kept =
        _mm256_permutevar8x32_epi32(__m256i(x), __m256i(widen(&kOrders[accepted][0])));
    const __m128i halves =
        _mm_packus_epi32(_mm256_castsi256_si128(kept), _mm256_extracti128_si256(kept, 1));
    if constexpr (sizeof(T) == 4) store(out, kept);
    if constexpr (sizeof(T) == 2) store(out, halves);
    if constexpr (sizeof(T) == 1) store(out, _mm_packus_epi16(halves, halves)[0]);
    return popcount(accepted);
  }
  return generic::keep_below_vartime(out, capacity, x, bound);
}

#endif

#ifdef RINGMILL_X86_AVX512

template <class V>
RINGMILL_INLINE void transpose2_16(V& x, V& y) {
  constexpr __mmask64 kEvenLanes = 0x3333333333333333;
  const auto a = __m512i(x), b = __m512i(y), swap = __m512i((iota<U8>() & 15) ^ 2);
  x = V(_mm512_mask_shuffle_epi8(a, ~kEvenLanes, b, swap));
  y = V(_mm512_mask_shuffle_epi8(b, kEvenLanes, a, swap));
}

template <class T>
RINGMILL_INLINE U32 widen(const T* from) {
  if constexpr (sizeof(T) == 4) return load<U32>(from);
  if constexpr (sizeof(T) == 2) return U32(_mm512_cvtepu16_epi32(load<__m256i>(from)));
  if constexpr (sizeof(T) == 1) return U32(_mm512_cvtepu8_epi32(load<__m128i>(from)));
}

// Stores the first `count` 32-bit lanes of x, and touches no byte after them.
template <class V>
RINGMILL_INLINE void store_low_words(void* to, int count, V x) {
  _mm512_mask_storeu_epi32(to, (1U << count) - 1, __m512i(x));
}

// Whether the processor has VNNI, as from Cascade Lake and Zen 4 on. The avx512 target does not
// require that.
inline bool has_vnni() { return __builtin_cpu_supports("avx512vnni"); }

// sum + dot_pairs(a, b) in one instruction. Requires has_vnni(). The intrinsic would need every
// caller to be compiled for VNNI.
RINGMILL_INLINE I32 add_dot_pairs_vnni(I32 sum, I16 a, I16 b) {
  asm("vpdpwssd %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
  return sum;
}

// a ^ b ^ c in one instruction, for whole vectors and half vectors.
template <class V>
RINGMILL_INLINE V xor3_lanes(V a, V b, V c) {
  if constexpr (sizeof(V) == 64)
    return V(_mm512_ternarylogic_epi64(__m512i(a), __m512i(b), __m512i(c), 0x96));
  else
    return V(_mm256_ternarylogic_epi64(__m256i(a), __m256i(b), __m256i(c), 0x96));
}

// The number of lanes that a comparison's mask selects. When g++ 12 or 13 widens a mask that it has
// spilled, it reads the bytes after it too. So the mask goes through a register at its own width.
template <class Mask>
RINGMILL_INLINE int count_lanes(Mask mask) {
  return popcount(ct::opaque(mask));
}

RINGMILL_INLINE bool all_below_vartime(U32 x, int count, uint32_t bound) {
  return _mm512_mask_cmpge_epu32_mask((1U << count) - 1, __m512i(x), __m512i(splat<U32>(bound))) ==
         0;
}

template <class T>
RINGMILL_INLINE int keep_below_vartime(T* out, int capacity, U32 x, uint32_t bound) {
  const __mmask16 accepted = _mm512_cmplt_epu32_mask(__m512i(x), __m512i(splat<U32>(bound)));
  const __m512i kept = _mm512_mask_compress_epi32(__m512i(x), accepted, __m512i(x));
  if (capacity >= kLanes32) {
    if constexpr (sizeof(T) == 4) store(out, kept);
    if constexpr (sizeof(T) == 2) store(out, _mm512_cvtepi32_epi16(kept));
    if constexpr (sizeof(T) == 1) store(out, _mm512_cvtepi32_epi8(kept));
    return count_lanes(accepted);
  }
  const __mmask16 within = (1U << capacity) - 1;
  if constexpr (sizeof(T) == 4) _mm512_mask_storeu_epi32(out, within, kept);
  if constexpr (sizeof(T) == 2) _mm256_mask_storeu_epi16(out, within, _mm512_cvtepi32_epi16(kept));
  if constexpr (sizeof(T) == 1) _mm_mask_storeu_epi8(out, within, _mm512_cvtepi32_epi8(kept));
  return std::min<int>(count_lanes(accepted), capacity);
}

#endif

}  // namespace ringmill::RINGMILL_TARGET

#undef RINGMILL_X86
