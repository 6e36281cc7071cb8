// Runs the sponges of sponge.hpp side by side in vector lanes.
#pragma once

#include "platform/simd_fields.hpp"
#include "symmetric/sponge.hpp"

namespace ringmill::RINGMILL_TARGET::sponges {

using namespace sponge;

void hash(const Hash& hash, uint32_t items);

void hash(const Message& message, uint32_t items);
void pick(const Hash& hash, uint32_t items, Pick pick, uint32_t bound);

template <class Picker>
void pick(const Hash& hash, uint32_t items, Picker picker) {
  pick(hash, items, Picker::pick, picker.bound);
}

template <class Sieve>
int take(uint8_t* out, int filled, int size, const uint8_t* block, uint32_t bound) {
  using Kept = typename Sieve::Kept;
  const int wanted = size / sizeof(Kept);
  int count = filled / sizeof(Kept);
  for (int i = 0; i * kLanes32 < Sieve::kFields && count < wanted; ++i) {
    U32 fields = get_fields<Sieve::kWidth>(block, i) & Sieve::kMask;
    if constexpr (Sieve::kFields % kLanes32 != 0)
      fields = iota<I32>() < Sieve::kFields - i * kLanes32 ? fields : splat<U32>(bound);
    count +=
        keep_below_vartime(reinterpret_cast<Kept*>(out) + count, wanted - count, fields, bound);
  }
  return count * static_cast<int>(sizeof(Kept));
}

#if RINGMILL_VECTOR_BYTES == 64
// The same in 16-bit lanes, which is three times as fast, on processors from Ice Lake and Zen 4 on.
template <class Sieve>
[[gnu::target("avx512vbmi,avx512vbmi2")]] int take_shorts(uint8_t* out, int filled, int size,
                                                          const uint8_t* block, uint32_t bound) {
  const U16 bits = iota<U16>() * Sieve::kWidth, places = bits / 8 * 0x0101 + 0x0100;
  RINGMILL_UNROLL
  for (int i = 0; i < Sieve::kFields; i += kLanes16) {
    const auto bytes = load<__m512i>(block + i * Sieve::kWidth / 8);
    const U16 pairs = U16(_mm512_maskz_permutexvar_epi8(~0ULL, __m512i(places), bytes));
    const auto fields = __m512i(pairs >> (bits % 8) & static_cast<uint16_t>(Sieve::kMask));
    const __mmask32 chosen = _mm512_mask_cmplt_epu16_mask(_bzhi_u32(~0U, Sieve::kFields - i),
                                                          fields, __m512i(splat<U16>(bound)));
    const __m512i kept = _mm512_mask_compress_epi16(fields, chosen, fields);
    if (size - filled >= kVectorBytes)
      store(out + filled, kept);
    else
      _mm512_mask_storeu_epi16(out + filled, _bzhi_u32(~0U, (size - filled) / 2), kept);
    filled = std::min<int>(filled + 2 * popcount(chosen), size);
  }
  return filled;
}
#endif

template <class Sieve>
void sift(const Hash& hash, uint32_t items, Sieve sieve) {
#if RINGMILL_VECTOR_BYTES == 64
  if constexpr (sizeof(typename Sieve::Kept) == 2) {
    if (__builtin_cpu_supports("avx512vbmi") && __builtin_cpu_supports("avx512vbmi2"))
      return pick(hash, items, take_shorts<Sieve>, sieve.bound);
  }
#endif
  pick(hash, items, take<Sieve>, sieve.bound);
}

}  // namespace ringmill::RINGMILL_TARGET::sponges
