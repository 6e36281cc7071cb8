// Several Keccak states at once on the CPU, one in each 64-bit lane of a vector, and the transposes
// that move their words from and to rows of bytes.
#pragma once

#include "simd/simd.hpp"
#include "symmetric/keccak.hpp"
#include "symmetric/sponge.hpp"

namespace ringmill::sponge::inline RINGMILL_TARGET {

// The word type to use when there are few states, since a core runs more narrow instructions at
// once than wide ones.
#if RINGMILL_VECTOR_BYTES == 64
using Narrow = uint64_t __attribute__((vector_size(32)));
#else
using Narrow = uint64_t;
#endif

// keccak::permute, out of line. sponge_lanes.cpp defines these.
void permute(U64 (&state)[keccak::kWords]);
void permute(Narrow (&state)[keccak::kWords]);

// The number of states that words of the type V hold.
template <class V>
constexpr int kStates = sizeof(V) / sizeof(uint64_t);  // NOLINT(bugprone-sizeof-expression)

// Calls use(word) for each of the first `count` words of the rows, where lane l of `word` comes
// from rows[l]. The rows are read in whole vectors, so up to a vector past those words.
template <class V, class Use>
RINGMILL_INLINE void read_words(const uint8_t* const* rows, int count, Use use) {
  for (int at = 0; at < count; at += kStates<V>) {
    V tile[kStates<V>];
    RINGMILL_UNROLL
    for (int l = 0; l < kStates<V>; ++l) tile[l] = load<V>(rows[l] + 8 * at);
    transpose_words(tile);
    RINGMILL_UNROLL
    for (int w = 0; w < kStates<V>; ++w) {
      if (at + w < count) use(tile[w]);
    }
  }
}

// Writes lane l of `count` words to rows[l], from `offset` bytes on.
template <class V>
RINGMILL_INLINE void write_words(uint8_t* const* rows, int offset, const V* words, int count) {
  int at = 0;
  for (; at + kStates<V> <= count; at += kStates<V>) {
    V tile[kStates<V>];
    RINGMILL_UNROLL
    for (int w = 0; w < kStates<V>; ++w) tile[w] = words[at + w];
    transpose_words(tile);
    RINGMILL_UNROLL
    for (int l = 0; l < kStates<V>; ++l) store(rows[l] + offset + 8 * at, tile[l]);
  }
  for (; at < count; ++at) {
    RINGMILL_UNROLL
    for (int l = 0; l < kStates<V>; ++l)
      std::memcpy(rows[l] + offset + 8 * at, reinterpret_cast<const uint64_t*>(words + at) + l, 8);
  }
}

// Room for a block of each lane's output, for write_words to fill in whole vectors.
struct OutputBlocks {
  static constexpr int kWords = round_up(kMaxRate, kLanes64);

  OutputBlocks() {
    for (int l = 0; l < kLanes64; ++l) rows[l] = bytes[l];
  }
  OutputBlocks(const OutputBlocks&) = delete;
  OutputBlocks& operator=(const OutputBlocks&) = delete;

  // There is one more block than lanes, since a sampler may read past its own.
  alignas(kVectorBytes) uint8_t bytes[kLanes64 + 1][8 * kWords] = {};
  uint8_t* rows[kLanes64];
};

}  // namespace ringmill::sponge::inline RINGMILL_TARGET
