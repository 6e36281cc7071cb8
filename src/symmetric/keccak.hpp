// Keccak-f[1600] (FIPS 202) over a type T that is one 64-bit word, or a vector that holds one word
// of each of several states. CT: leaks nothing.
#pragma once

#include "platform/bits.hpp"

namespace ringmill::keccak {

constexpr int kWords = 25, kRounds = 24;

struct RoundConstants {
  constexpr RoundConstants() {
    for (int i = 0, lfsr = 1; i < 7 * kRounds; ++i, lfsr = (lfsr << 1) ^ (lfsr >> 7) * 0x171)
      of[i / 7] |= static_cast<uint64_t>(lfsr & 1) << ((1 << (i % 7)) - 1);
  }
  uint64_t of[kRounds] = {};
};

// How far rho turns each word.
struct Turns {
  constexpr Turns() {
    for (int t = 0, x = 1, y = 0; t < 24; ++t) {
      of[x + 5 * y] = (t + 1) * (t + 2) / 2 % 64;
      const int next = (2 * x + 3 * y) % 5;
      x = y, y = next;
    }
  }
  int of[kWords] = {};
};

template <class T>
RINGMILL_INLINE T turn(T x, int bits) {
  return bits == 0 ? x : x << bits | x >> (64 - bits);
}

// One round, from one state into another, a row at a time so that few words are live.
template <class T>
RINGMILL_INLINE void round(T (&to)[kWords], const T (&from)[kWords], uint64_t constant) {
  constexpr Turns kTurns;
  T parity[5], turned[5];
  RINGMILL_UNROLL
  for (int x = 0; x < 5; ++x) {
    parity[x] = from[x] ^ from[x + 5] ^ from[x + 10] ^ from[x + 15] ^ from[x + 20];
    turned[x] = turn(parity[x], 1);
  }
  RINGMILL_UNROLL
  for (int y = 0; y < 5; ++y) {
    T row[5];
    RINGMILL_UNROLL
    for (int x = 0; x < 5; ++x) {
      const int column = (x + 3 * y) % 5, source = column + 5 * x;
      row[x] = turn(from[source] ^ (parity[(column + 4) % 5] ^ turned[(column + 1) % 5]),
                    kTurns.of[source]);
    }
    RINGMILL_UNROLL
    for (int x = 0; x < 5; ++x) to[x + 5 * y] = row[x] ^ (~row[(x + 1) % 5] & row[(x + 2) % 5]);
  }
  to[0] ^= constant;
}

template <class T>
RINGMILL_INLINE void permute(T (&state)[kWords]) {
  static constexpr RoundConstants kConstants;
  RINGMILL_ROLLED
  for (int r = 0; r < kRounds; r += 2) {
    T between[kWords];
    round(between, state, kConstants.of[r]);
    round(state, between, kConstants.of[r + 1]);
  }
}

}  // namespace ringmill::keccak
