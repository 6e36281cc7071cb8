// The permutation Keccak-f[1600] of FIPS 202, section 3. T is one 64-bit word, or a vector that
// holds one word of each of several states. The standard's lane (x, y) is word x + 5y of the state.
// It is called a word here, since "lane" means a lane of a vector or a warp.
// CT: leaks nothing.
#pragma once

#include "kernel/backend.hpp"

namespace ringmill::RINGMILL_TARGET::keccak {

constexpr int kWords = 25, kRounds = 24;

// The constants of iota (Algorithms 5 and 6): bit 2^j - 1 of round r's is rc(j + 7r).
struct RoundConstants {
  constexpr RoundConstants() {
    for (int i = 0, lfsr = 1; i < 7 * kRounds; ++i, lfsr = (lfsr << 1) ^ (lfsr >> 7) * 0x171)
      of[i / 7] |= static_cast<uint64_t>(lfsr & 1) << ((1 << (i % 7)) - 1);
  }
  uint64_t of[kRounds] = {};
};

// This cannot be a static in `permute`: nvcc 13.0 leaves such an object as zeros on the device.
RINGMILL_TABLE RoundConstants kRoundConstants;

// The offset by which rho rotates each word (Algorithm 2).
struct RhoOffsets {
  constexpr RhoOffsets() {
    for (int t = 0, x = 1, y = 0; t < 24; ++t) {
      of[x + 5 * y] = (t + 1) * (t + 2) / 2 % 64;
      const int next = (2 * x + 3 * y) % 5;
      x = y, y = next;
    }
  }
  int of[kWords] = {};
};

template <class T>
RINGMILL_KERNEL_FN T rotate_left64(T x, int bits) {
#ifdef RINGMILL_X86_AVX2
  // AVX2 has no rotation, and shifts run on fewer of a core's ports than additions and shuffles.
  if constexpr (sizeof(T) == kVectorBytes) {
    if (bits == 1) return (x + x) | x >> 63;
    if (bits == 8) return T(shuffle<[](int i) { return i / 8 * 8 + (i + 7) % 8; }>(U8(x), U8(x)));
    if (bits == 56) return T(shuffle<[](int i) { return i / 8 * 8 + (i + 1) % 8; }>(U8(x), U8(x)));
  }
#endif
  return bits == 0 ? x : x << bits | x >> (64 - bits);
}

// a ^ b ^ c. Compilers do not find the best grouping into three-input instructions by themselves.
template <class T>
RINGMILL_KERNEL_FN T xor3(T a, T b, T c) {
#ifdef RINGMILL_HAS_XOR3
  if constexpr (sizeof(T) > sizeof(uint64_t)) return xor3_lanes(a, b, c);
#endif
  return a ^ (b ^ c);
}

// One round, Rnd of section 3.3, which may overwrite `from`. With 32 vector registers, theta is
// fastest as a pass of its own, in place. With fewer, or on a GPU, it is merged with the other
// steps, one plane of the result at a time.
template <class T>
RINGMILL_KERNEL_FN void round(T (&to)[kWords], T (&from)[kWords], uint64_t round_constant) {
#ifdef RINGMILL_HAS_32_VECTOR_REGISTERS
  constexpr bool kInPlace = true;
#else
  constexpr bool kInPlace = false;
#endif
  constexpr RhoOffsets kRho;
  T parity[5];  // C[x] of Algorithm 1
  RINGMILL_UNROLL
  for (int x = 0; x < 5; ++x)
    parity[x] = xor3(xor3(from[x], from[x + 5], from[x + 10]), from[x + 15], from[x + 20]);
  const auto theta = [&](int x, int y) {
    return xor3(from[x + 5 * y], parity[(x + 4) % 5], rotate_left64(parity[(x + 1) % 5], 1));
  };
  RINGMILL_UNROLL
  for (int i = 0; i < kWords; ++i) {
    if (kInPlace) from[i / 5 + i % 5 * 5] = theta(i / 5, i % 5);
  }
  RINGMILL_UNROLL
  for (int y = 0; y < 5; ++y) {
    // Rho and pi: word (x, y) comes from word (x + 3y, x), rotated.
    T plane[5];
    RINGMILL_UNROLL
    for (int x = 0; x < 5; ++x) {
      const int column = (x + 3 * y) % 5, source = column + 5 * x;
      plane[x] = rotate_left64(kInPlace ? from[source] : theta(column, x), kRho.of[source]);
    }
    // Chi.
    RINGMILL_UNROLL
    for (int x = 0; x < 5; ++x)
      to[x + 5 * y] = plane[x] ^ (~plane[(x + 1) % 5] & plane[(x + 2) % 5]);
  }
  to[0] ^= round_constant;  // iota
}

// Keccak-p[1600, 24] (Algorithm 7).
template <class T>
RINGMILL_KERNEL_FN void permute(T (&state)[kWords]) {
  RINGMILL_ROLLED
  for (int r = 0; r < kRounds; r += 2) {
    T between[kWords];
    round(between, state, kRoundConstants.of[r]);
    round(state, between, kRoundConstants.of[r + 1]);
  }
}

}  // namespace ringmill::RINGMILL_TARGET::keccak
