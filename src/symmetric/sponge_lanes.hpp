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
    if constexpr (sizeof(Kept) == 4) {  // then nearly all are kept
      const int whole = std::min(kLanes32, Sieve::kFields - i * kLanes32);
      if (wanted - count >= kLanes32 && all_below_vartime(fields, whole, bound)) {
        store(out + sizeof(Kept) * count, fields), count += whole;
        continue;
      }
    }
    if constexpr (Sieve::kFields % kLanes32 != 0)
      fields = iota<I32>() < Sieve::kFields - i * kLanes32 ? fields : splat<U32>(bound);
    count +=
        keep_below_vartime(reinterpret_cast<Kept*>(out) + count, wanted - count, fields, bound);
  }
  return count * static_cast<int>(sizeof(Kept));
}

#if RINGMILL_VECTOR_BYTES == 64
// Processors do from Ice Lake and Zen 4 on.
inline bool compresses_narrow_lanes() {
  return __builtin_cpu_supports("avx512vbmi") && __builtin_cpu_supports("avx512vbmi2");
}

// `take` in lanes as narrow as what is kept, which is three times as fast. A field must lie within
// a lane's worth of bytes.
template <class Sieve>
[[gnu::target("avx512vbmi,avx512vbmi2")]] int take_narrow(uint8_t* out, int filled, int size,
                                                          const uint8_t* block, uint32_t bound) {
  constexpr bool kBytes = sizeof(typename Sieve::Kept) == 1;
  constexpr int kAbreast = kBytes ? kVectorBytes : kLanes16;
  const U16 places = iota<U16>() * (kBytes ? 8 : Sieve::kWidth) / 8 * 0x0101 + 0x0100;
  static_assert(!kBytes || Sieve::kWidth == 4);
  RINGMILL_UNROLL
  for (int i = 0; i < Sieve::kFields; i += kAbreast) {
    const auto bytes = load<__m512i>(block + i * Sieve::kWidth / 8);
    const U16 pairs = U16(_mm512_maskz_permutexvar_epi8(~0ULL, __m512i(places), bytes));
    const uint64_t present = _bzhi_u64(~0ULL, std::min(Sieve::kFields - i, kAbreast));
    std::conditional_t<kBytes, __mmask64, __mmask32> chosen;
    __m512i kept;
    if constexpr (kBytes) {
      const auto fields = __m512i((pairs & 0x000f) | (pairs << 4 & 0x0f00));
      chosen = _mm512_mask_cmplt_epu8_mask(present, fields, __m512i(splat<U8>(bound)));
      kept = _mm512_mask_compress_epi8(fields, chosen, fields);
    } else {
      const U16 shifted = pairs >> (iota<U16>() * Sieve::kWidth % 8);
      const auto fields = __m512i(shifted & static_cast<uint16_t>(Sieve::kMask));
      chosen = _mm512_mask_cmplt_epu16_mask(present, fields, __m512i(splat<U16>(bound)));
      kept = _mm512_mask_compress_epi16(fields, chosen, fields);
    }
    if (size - filled >= kVectorBytes)
      store(out + filled, kept);
    else
      _mm512_mask_storeu_epi8(out + filled, _bzhi_u64(~0ULL, size - filled), kept);
    filled = std::min<int>(filled + sizeof(typename Sieve::Kept) * count_lanes(chosen), size);
  }
  return filled;
}
#endif

template <class Sieve>
void sift(const Hash& hash, uint32_t items, Sieve sieve) {
#if RINGMILL_VECTOR_BYTES == 64
  if constexpr (sizeof(typename Sieve::Kept) <= 2) {
    if (compresses_narrow_lanes()) return pick(hash, items, take_narrow<Sieve>, sieve.bound);
  }
#endif
  pick(hash, items, take<Sieve>, sieve.bound);
}

}  // namespace ringmill::RINGMILL_TARGET::sponges
