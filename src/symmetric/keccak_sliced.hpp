// Sixteen Keccak states at once for AVX2, bitsliced so that a rotation is one byte shuffle.
//
// AVX2 has no rotation, and with a state in each 64-bit lane, shifts and ors are 40% of a round.
// Here a byte holds the same bit of eight states, and a word is split into four vectors, as in the
// bit interleaving of 32-bit implementations. A round then takes 155 operations for four states in
// place of 184, and has more of them that can run at once. Converting a word takes 11.
// CT: leaks nothing.
#pragma once

#include "simd/simd.hpp"
#include "symmetric/keccak.hpp"

#ifdef RINGMILL_X86_AVX2
namespace ringmill::sponge::inline RINGMILL_TARGET {

// One word of each of 16 states. Bit 4u + j of state 8h + i is bit i of byte 16h + u of part j.
struct SlicedWord {
  static constexpr int kParts = 4, kStates = 16;

  RINGMILL_INLINE void operator^=(const SlicedWord& other) {
    RINGMILL_UNROLL
    for (int j = 0; j < kParts; ++j) parts[j] ^= other.parts[j];
  }

  U64 parts[kParts];
};

// The bytes of a SlicedWord in which every state has the same value.
struct SlicedConstant {
  constexpr explicit SlicedConstant(uint64_t value = 0) {
    for (int j = 0; j < SlicedWord::kParts; ++j) {
      for (int b = 0; b < kVectorBytes; ++b) bytes[j][b] = -(value >> (b % 16 * 4 + j) & 1);
    }
  }

  alignas(kVectorBytes) uint8_t bytes[SlicedWord::kParts][kVectorBytes] = {};
};

// The states, and the memory that their permutation works in. It is too large for the part of the
// stack that a call wipes, so it belongs in a Scratch.
struct SlicedState {
  SlicedWord words[keccak::kWords];
  SlicedWord between[keccak::kWords];  // the states after an odd number of rounds
  SlicedWord parity[5], effect[5];     // C[x] and D[x] of theta
};

// keccak::permute of state.words. keccak_sliced.cpp defines it.
void permute(SlicedState& state);

// Swaps the odd runs of `Bits` bits in x with the even runs in y.
template <int Bits>
RINGMILL_INLINE void transpose_bits(U64& x, U64& y) {
  const U64 difference = ((x >> Bits) ^ y) & UINT64_MAX / ((1 << Bits) + 1);
  x ^= difference << Bits, y ^= difference;
}

// Exchanges the index of a part with the index of a state modulo 4. It is its own inverse.
RINGMILL_INLINE void transpose_parts(SlicedWord& word) {
  U64* parts = word.parts;
  transpose_bits<1>(parts[0], parts[1]), transpose_bits<1>(parts[2], parts[3]);
  transpose_bits<2>(parts[0], parts[2]), transpose_bits<2>(parts[1], parts[3]);
}

// Reads two words from each of 16 rows, from `offset` bytes on.
RINGMILL_INLINE void read_pair(SlicedWord& a, SlicedWord& b, const uint8_t* const* rows,
                               int offset) {
  const auto read = [=](int l) {
    return U64(
        _mm256_set_m128i(load<__m128i>(rows[l + 8] + offset), load<__m128i>(rows[l] + offset)));
  };
  const auto merge_halves = [](U64 x) {
    return U64(shuffle<[](int i) { return i / 16 * 16 + i % 2 * 8 + i % 16 / 2; }>(U8(x), U8(x)));
  };
  RINGMILL_UNROLL
  for (int l = 0; l < SlicedWord::kParts; ++l) {
    // x gets the low half-bytes of two states, and y the high ones.
    U64 x = read(l), y = read(l + 4);
    transpose_bits<4>(x, y), zip<U64>(x, y);
    a.parts[l] = merge_halves(x), b.parts[l] = merge_halves(y);
  }
  transpose_parts(a), transpose_parts(b);
}

// The inverse of read_pair. It writes the first `Bytes` bytes of each row's pair.
template <int Bytes>
RINGMILL_INLINE void write_pair(uint8_t* const* rows, int offset, SlicedWord a, SlicedWord b) {
  const auto write = [=](int l, U64 x) {
    const Bits128 low = __builtin_shufflevector(x, x, 0, 1);
    const Bits128 high = __builtin_shufflevector(x, x, 2, 3);
    if constexpr (Bytes == 16)
      store(rows[l] + offset, low), store(rows[l + 8] + offset, high);
    else
      store(rows[l] + offset, low[0]), store(rows[l + 8] + offset, high[0]);
  };
  const auto even_bytes_first = [](U64 x) {
    return U64(shuffle<[](int i) { return i / 16 * 16 + i % 8 * 2 + i % 16 / 8; }>(U8(x), U8(x)));
  };
  transpose_parts(a), transpose_parts(b);
  RINGMILL_UNROLL
  for (int l = 0; l < SlicedWord::kParts; ++l) {
    U64 x = even_bytes_first(a.parts[l]), y = even_bytes_first(b.parts[l]);
    zip<U64>(x, y), transpose_bits<4>(x, y);
    write(l, x), write(l + 4, y);
  }
}

// As write_words in keccak_lanes.hpp.
inline void write_words(uint8_t* const* rows, int offset, const SlicedWord* words, int count) {
  int at = 0;
  for (; at + 2 <= count; at += 2) write_pair<16>(rows, offset + 8 * at, words[at], words[at + 1]);
  if (at < count) write_pair<8>(rows, offset + 8 * at, words[at], {});
}

}  // namespace ringmill::sponge::inline RINGMILL_TARGET
#endif
