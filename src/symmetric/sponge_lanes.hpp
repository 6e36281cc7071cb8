// Runs the sponges of sponge.hpp on the CPU, one in each 64-bit lane of a vector. Each function
// does all the sponges of items 0 to items - 1.
#pragma once

#include <array>

#include "simd/fields.hpp"
#include "symmetric/sponge.hpp"

namespace ringmill::sponge::inline RINGMILL_TARGET {

// The most sponges that run at once. AVX2 has a form of its own for 16 (keccak_sliced.hpp).
#ifdef RINGMILL_X86_AVX2
constexpr int kMaxSponges = 16;
#else
constexpr int kMaxSponges = kLanes64;
#endif

void hash(const Hash& hash, uint32_t items);
void hash(const MessageHash& message, uint32_t items);

// Squeezes each sponge, and passes its blocks to `sample`, until its output is full.
void sample(const Hash& hash, uint32_t items, SampleFromBlock sample, uint32_t bound);

template <class XofSampler>
void sample(const Hash& hash, uint32_t items, XofSampler sampler) {
  sample(hash, items, XofSampler::sample, sampler.bound);
}

// Hashes of different shapes, none of which reads what another writes. Their sponges share the
// lanes: they start in order, each as soon as a lane is free, so the longest should come first.
// This is for a few items, whose sponges of one shape would leave lanes empty.
class Group {
 public:
  struct Part {
    Hash hash;
    SampleFromBlock sample = nullptr;  // null if the output is the hash itself
    uint32_t bound = 0;
  };

  void add(const Part& part) { parts_[count_++] = part; }
  bool is_full() const { return count_ == kMaxParts; }
  void run(uint32_t items) const;

 private:
  static constexpr int kMaxParts = 2;
  Part parts_[kMaxParts];
  int count_ = 0;
};

// Writes the first `vectors` vectors of a block's candidates, and returns whether all are accepted.
template <class Sampler>
RINGMILL_INLINE bool copy_candidates(uint32_t* out, const uint8_t* block, int vectors,
                                     uint32_t bound) {
  constexpr int kVectors = ceil_div(Sampler::kFields, kLanes32);
  I32 largest = {};
  RINGMILL_UNROLL
  for (int i = 0; i < kVectors; ++i) {
    if (i == vectors) break;
    const U32 mask = U32(iota<I32>() < Sampler::kFields - i * kLanes32) & Sampler::kMask;
    const I32 fields = I32(get_fields<Sampler::kWidth>(block, i) & mask);
    store(out + i * kLanes32, fields);
    largest = fields > largest ? fields : largest;
  }
  return all_below_vartime(U32(largest), kLanes32, bound);
}

// The SampleFromBlock of a Sampler. It may read a vector's worth of bytes past the block.
template <class Sampler>
int uniform_from_block(uint8_t* out, int filled, int size, const uint8_t* block, uint32_t bound) {
  using Value = typename Sampler::Value;
  const int wanted = size / sizeof(Value);
  int count = filled / sizeof(Value), i = 0;
  if constexpr (sizeof(Value) == 4) {  // as for ML-DSA's q, where few blocks have a rejection
    const int vectors = static_cast<unsigned>(wanted - count) / kLanes32;
    if (copy_candidates<Sampler>(reinterpret_cast<Value*>(out) + count, block, vectors, bound))
      i = vectors, count += std::min(vectors * kLanes32, Sampler::kFields);
  }
  for (; i * kLanes32 < Sampler::kFields && count < wanted; ++i) {
    U32 fields = get_fields<Sampler::kWidth>(block, i) & Sampler::kMask;
    // Lanes past the end of the block get the bound, so that they are rejected.
    if constexpr (Sampler::kFields % kLanes32 != 0)
      fields = iota<I32>() < Sampler::kFields - i * kLanes32 ? fields : splat<U32>(bound);
    count +=
        keep_below_vartime(reinterpret_cast<Value*>(out) + count, wanted - count, fields, bound);
  }
  return count * static_cast<int>(sizeof(Value));
}

#ifdef RINGMILL_X86_AVX2
// Row m is the byte shuffle that brings to the front those of eight Values whose bits are set in m.
template <class Value>
alignas(16) constexpr auto kCompactions = [] {
  std::array<std::array<uint8_t, 8 * sizeof(Value)>, 256> orders = {};
  for (int accepted = 0; accepted < 256; ++accepted) {
    for (size_t byte = 0, count = 0; byte < 8 * sizeof(Value); ++byte) {
      if ((accepted >> byte / sizeof(Value) & 1) != 0) orders[accepted][count++] = byte;
    }
  }
  return orders;
}();

// uniform_from_block for 4-bit fields, in lanes of 8 bits.
template <class Sampler>
int uniform_from_block_4(uint8_t* out, int filled, int size, const uint8_t* block, uint32_t bound) {
  constexpr int kVectors = ceil_div(Sampler::kFields, kVectorBytes);
  uint8_t fields[kVectors * kVectorBytes], accepted[kVectors * kVectorBytes / 8];
  RINGMILL_UNROLL
  for (int i = 0; i < kVectors; ++i) {
    const U16 pairs = U16(_mm256_cvtepu8_epi16(load<__m128i>(block + 16 * i)));
    const auto halves = __m256i((pairs | pairs << 4) & 0x0f0f);
    store(fields + i * kVectorBytes, halves);
    store(accepted + 4 * i,
          _mm256_movemask_epi8(_mm256_cmpgt_epi8(__m256i(splat<U8>(bound)), halves)));
  }
  ct::declassify(accepted, sizeof accepted);  // only which candidates are rejected

  int count = 0;
  RINGMILL_UNROLL
  for (int i = 0; i < Sampler::kFields / 8; ++i) {
    const auto order = _mm_cvtsi64_si128(load<int64_t>(&kCompactions<uint8_t>[accepted[i]]));
    store(fields + count,
          _mm_shuffle_epi8(_mm_cvtsi64_si128(load<int64_t>(fields + 8 * i)), order)[0]);
    count += popcount(uint32_t{accepted[i]});
  }
  const int kept = std::min(count, size - filled);
  std::memcpy(out + filled, fields, kept);
  return filled + kept;
}

// uniform_from_block for 12-bit fields, in lanes of 16 bits. It always takes the whole block, which
// is quicker than testing for the end of the output after each vector.
template <class Sampler>
int uniform_from_block_12(uint8_t* out, int filled, int size, const uint8_t* block,
                          uint32_t bound) {
  static_assert(Sampler::kMask == 0xfff && Sampler::kFields % kLanes16 == 0);
  constexpr int kVectors = Sampler::kFields / kLanes16;
  __m256i fields[kVectors];
  uint32_t accepted[kVectors];  // byte 0 has the bits for the low half, and byte 2 for the high one
  RINGMILL_UNROLL
  for (int i = 0; i < kVectors; ++i) {
    // Each half of the vector gets eight fields, and each lane the two bytes that hold its own.
    const uint8_t* bytes = block + 24 * i;
    const U8 halves = U8(_mm256_set_m128i(load<__m128i>(bytes + 12), load<__m128i>(bytes)));
    const U16 pairs = U16(
        shuffle<[](int j) { return j / 16 * 16 + j % 16 / 2 * 3 / 2 + j % 2; }>(halves, halves));
    fields[i] = _mm256_blend_epi16(__m256i(pairs & 0xfff), __m256i(pairs >> 4), 0b10101010);
    const auto below = __m256i(I16(fields[i]) < static_cast<int16_t>(bound));
    accepted[i] = _mm256_movemask_epi8(_mm256_packs_epi16(below, below));
  }
  ct::declassify(accepted, sizeof accepted);  // only which candidates are rejected

  uint8_t spare[2 * Sampler::kFields];  // for values that might not all fit the output
  uint8_t* const start = size - filled >= int{sizeof spare} ? out + filled : spare;
  uint8_t* next = start;
  const auto keep = [&](__m128i half, uint8_t mask) {
    store(next, _mm_shuffle_epi8(half, load<__m128i>(&kCompactions<uint16_t>[mask])));
    next += 2 * popcount(uint32_t{mask});
  };
  RINGMILL_UNROLL
  for (int i = 0; i < kVectors; ++i) {
    keep(_mm256_castsi256_si128(fields[i]), accepted[i]);
    keep(_mm256_extracti128_si256(fields[i], 1), accepted[i] >> 16);
  }
  const int kept = std::min<int>(next - start, size - filled);
  if (start == spare) std::memcpy(out + filled, spare, kept);
  return filled + kept;
}
#endif

#ifdef RINGMILL_X86_AVX512
// Whether the processor can permute and compress lanes of 8 and 16 bits, as from Ice Lake and Zen 4
// on. The avx512 target does not require that.
inline bool has_vbmi2() {
  return __builtin_cpu_supports("avx512vbmi") && __builtin_cpu_supports("avx512vbmi2");
}

// uniform_from_block in lanes as narrow as the values, which is three times as fast. A field must
// lie within a lane's worth of bytes.
template <class Sampler>
[[gnu::target("avx512vbmi,avx512vbmi2")]] int uniform_from_block_vbmi(uint8_t* out, int filled,
                                                                      int size,
                                                                      const uint8_t* block,
                                                                      uint32_t bound) {
  constexpr bool kBytes = sizeof(typename Sampler::Value) == 1;
  constexpr int kFieldsPerVector = kBytes ? kVectorBytes : kLanes16;
  // Each 16-bit lane takes the two bytes from the start of its field, or of its pair of fields.
  const U16 byte_indices = iota<U16>() * (kBytes ? 8 : Sampler::kWidth) / 8 * 0x0101 + 0x0100;
  static_assert(!kBytes || Sampler::kWidth == 4);
  RINGMILL_UNROLL
  for (int i = 0; i < Sampler::kFields; i += kFieldsPerVector) {
    const auto bytes = load<__m512i>(block + i * Sampler::kWidth / 8);
    const U16 pairs = U16(_mm512_maskz_permutexvar_epi8(~0ULL, __m512i(byte_indices), bytes));
    const uint64_t present = _bzhi_u64(~0ULL, std::min(Sampler::kFields - i, kFieldsPerVector));
    std::conditional_t<kBytes, __mmask64, __mmask32> accepted;
    __m512i kept;
    if constexpr (kBytes) {
      const auto fields = __m512i((pairs & 0x000f) | (pairs << 4 & 0x0f00));
      accepted = _mm512_mask_cmplt_epu8_mask(present, fields, __m512i(splat<U8>(bound)));
      kept = _mm512_mask_compress_epi8(fields, accepted, fields);
    } else {
      const U16 shifted = pairs >> (iota<U16>() * Sampler::kWidth % 8);
      const auto fields = __m512i(shifted & static_cast<uint16_t>(Sampler::kMask));
      accepted = _mm512_mask_cmplt_epu16_mask(present, fields, __m512i(splat<U16>(bound)));
      kept = _mm512_mask_compress_epi16(fields, accepted, fields);
    }
    if (size - filled >= kVectorBytes)
      store(out + filled, kept);
    else
      _mm512_mask_storeu_epi8(out + filled, _bzhi_u64(~0ULL, size - filled), kept);
    filled = std::min<int>(filled + sizeof(typename Sampler::Value) * count_lanes(accepted), size);
  }
  return filled;
}
#endif

// The fastest SampleFromBlock of a UniformSampler on this processor.
template <class Sampler>
SampleFromBlock fastest_uniform_from_block() {
#ifdef RINGMILL_X86_AVX512
  if constexpr (sizeof(typename Sampler::Value) <= 2) {
    if (has_vbmi2()) return uniform_from_block_vbmi<Sampler>;
  }
#endif
#ifdef RINGMILL_X86_AVX2
  if constexpr (Sampler::kWidth == 12) return uniform_from_block_12<Sampler>;
  if constexpr (Sampler::kWidth == 4) return uniform_from_block_4<Sampler>;
#endif
  return uniform_from_block<Sampler>;
}

}  // namespace ringmill::sponge::inline RINGMILL_TARGET
