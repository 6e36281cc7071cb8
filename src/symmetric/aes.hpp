// AES-128 and AES-256 (FIPS 197), bitsliced, for GPUs and for processors with no AES instructions.
//
// Two blocks take eight 32-bit words. Word b has bit b of each byte, and the byte in row r and
// column c of block k is at bit 8 r + 2 c + k. T is a word, or a vector with two blocks in each
// lane. CT: leaks the key's size.
#pragma once

#include "symmetric/aes_sbox.hpp"

namespace ringmill::aes::inline RINGMILL_TARGET {

constexpr int kMaxRounds = 14;

// Converts between that form and one in which word 2 c + k is column c of block k, little-endian.
// Either way it transposes the 8 x 8 bits that each byte's position has across the words.
template <class T>
RINGMILL_KERNEL_FN void transpose_bits(T (&q)[8]) {
  RINGMILL_UNROLL
  for (int step = 0; step < 3; ++step) {
    constexpr uint32_t kLowHalves[3] = {0x55555555, 0x33333333, 0x0f0f0f0f};
    const int distance = 1 << step;
    RINGMILL_UNROLL
    for (int i = 0; i < 8; ++i) {
      if ((i & distance) != 0) continue;
      const T swapped = (q[i] >> distance ^ q[i | distance]) & kLowHalves[step];
      q[i | distance] ^= swapped, q[i] ^= swapped << distance;
    }
  }
}

// Moves rows 1 and 3 by one column, and then rows 2 and 3 by two.
template <class T>
RINGMILL_KERNEL_FN void shift_rows(T (&q)[8]) {
  RINGMILL_UNROLL
  for (T& x : q) {
    x = (x & 0x00ff00ff) | (x >> 2 & 0x3f003f00) | (x << 6 & 0xc000c000);
    const T swapped = (x ^ x >> 4) & 0x0f0f0000;
    x ^= swapped ^ swapped << 4;
  }
}

// Row r becomes xTimes(t_r) + s_(r+1) + t_(r+2), where t_r = s_r + s_(r+1).
template <class T>
RINGMILL_KERNEL_FN void mix_columns(T (&q)[8]) {
  T t[8];
  RINGMILL_UNROLL
  for (int b = 0; b < 8; ++b) {
    const T next_row = rotate_left(q[b], 24);
    t[b] = q[b] ^ next_row;
    q[b] = next_row ^ rotate_left(t[b], 16);
  }
  RINGMILL_UNROLL
  for (int b = 0; b < 8; ++b)
    q[b] ^= (b > 0 ? t[(b + 7) % 8] : T{}) ^ ((0x1b >> b & 1) != 0 ? t[7] : T{});
}

struct RoundKeys {
  // KeyExpansion, Algorithm 2, for a key of 16 or 32 bytes.
  RINGMILL_KERNEL_FN void expand(const uint32_t* key, uint32_t size) {
    const uint32_t Nk = size / 4;
    rounds = Nk + 6;
    const auto w = [this](uint32_t i) -> uint32_t& { return keys[i / 4].words[i % 4 * 2]; };
    uint32_t rcon = 1, temp = 0;
    RINGMILL_ROLLED
    for (uint32_t i = 0; i < 4 * rounds + 4; ++i) {
      if (i >= Nk && i % 4 == 0) {
        temp = sub_word(temp);
        if ((i & (Nk - 1)) == 0)
          temp = rotate_left(temp, 24) ^ rcon, rcon = (rcon << 1) ^ (rcon >> 7) * 0x11b;
      }
      w(i) = temp = i < Nk ? key[i] : w(i - Nk) ^ temp;
    }
    RINGMILL_ROLLED
    for (uint32_t round = 0; round <= rounds; ++round) {
      Key both = keys[round];
      RINGMILL_UNROLL
      for (int c = 0; c < 4; ++c) both.words[2 * c + 1] = both.words[2 * c];
      transpose_bits(both.words);
      keys[round] = both;
    }
  }

  // Cipher, Algorithm 1, on four blocks in each lane, whose little-endian words lie end to end in
  // x.
  template <class T>
  RINGMILL_KERNEL_FN void encrypt(T (&x)[16]) const {
    T pairs[2][8];
    const auto word_of = [&](int i) -> T& { return pairs[i / 8][i % 4 * 2 + i / 4 % 2]; };
    RINGMILL_UNROLL
    for (int i = 0; i < 16; ++i) word_of(i) = x[i];
    transpose_bits(pairs[0]), transpose_bits(pairs[1]);
    RINGMILL_ROLLED
    for (uint32_t round = 0; round <= rounds; ++round) {
      const Key key = keys[round];
      RINGMILL_UNROLL
      for (auto& q : pairs) {
        if (round != 0) sub_bytes(q), shift_rows(q);
        if (round != 0 && round != rounds) mix_columns(q);
        RINGMILL_UNROLL
        for (int b = 0; b < 8; ++b) q[b] ^= key.words[b];
      }
    }
    transpose_bits(pairs[0]), transpose_bits(pairs[1]);
    RINGMILL_UNROLL
    for (int i = 0; i < 16; ++i) x[i] = word_of(i);
  }

  struct alignas(16) Key {
    uint32_t words[8];
  } keys[kMaxRounds + 1];
  uint32_t rounds;

 private:
  RINGMILL_KERNEL_FN static uint32_t sub_word(uint32_t word) {
    uint32_t q[8], result = 0;
    RINGMILL_UNROLL
    for (int b = 0; b < 8; ++b) q[b] = word >> b;
    sub_bytes(q);
    RINGMILL_UNROLL
    for (int b = 0; b < 8; ++b) result |= (q[b] & 0x01010101) << b;
    return result;
  }
};

}  // namespace ringmill::aes::inline RINGMILL_TARGET
