// The AesGcm of aes_gcm.hpp, with AES-NI and PCLMULQDQ.
//
// GHASH is computed as POLYVAL, which needs no reflected bits (RFC 8452, appendix A): every block
// has its bytes reversed, H is multiplied by x, and each product is a b / x^128 modulo x^128 +
// x^127 + x^126 + x^121 + 1. CT: leaks the sizes.
#pragma once

#include "symmetric/aead.hpp"

namespace ringmill::aead::inline RINGMILL_TARGET {

struct AesGcm {
  using Sum = __m128i;

  // The blocks that are encrypted side by side, and that share one reduction.
  static constexpr int kRun = 8, kRunSize = kRun * kBlockSize;

  struct Key {
    __m128i round_keys[15], mask;
    __m128i first_counter;  // J_0, with its bytes reversed so that the counter is lane 0
    __m128i powers[kRun];   // H, H^2, and so on
    int rounds;
  };

  RINGMILL_INLINE static void expand(Key& key, const uint32_t* words, uint32_t size,
                                     const uint32_t* nonce) {
    size == 16 ? expand_round_keys<1>(key, words) : expand_round_keys<2>(key, words);
    const __m128i j_0 = _mm_setr_epi32(nonce[0], nonce[1], nonce[2], swap_bytes(1));
    __m128i blocks[2] = {_mm_setzero_si128(), j_0};
    encrypt(key, blocks);
    key.mask = blocks[1], key.first_counter = reversed(j_0);

    const __m128i h = reversed(blocks[0]),
                  overflows = _mm_srai_epi32(_mm_shuffle_epi32(h, 0xff), 31);
    const __m128i shifted = _mm_slli_epi64(h, 1) | _mm_slli_si128(_mm_srli_epi64(h, 63), 8);
    key.powers[0] = shifted ^ (overflows & modulus());
    RINGMILL_UNROLL
    for (int k = 1; k < kRun; ++k)
      key.powers[k] = product(key.powers[k / 2], key.powers[(k - 1) / 2]);
  }

  RINGMILL_KERNEL_HOT void apply(const Key& key, uint64_t offset, uint8_t* to, const uint8_t* from,
                                 uint64_t size) {
    __m128i counter = _mm_add_epi32(key.first_counter, _mm_cvtsi32_si128(offset / kBlockSize));
    for (uint64_t at = 0; at < size; at += kRunSize) {
      __m128i stream[kRun];
      RINGMILL_UNROLL
      for (__m128i& block : stream)
        block = reversed(counter = _mm_add_epi32(counter, _mm_cvtsi32_si128(1)));
      encrypt(key, stream);
      if (size - at < kRunSize) return xor_last_run(to + at, from + at, size - at, stream);
      RINGMILL_UNROLL
      for (int k = 0; k < kRun; ++k)
        store(to + at + k * kBlockSize, load<__m128i>(from + at + k * kBlockSize) ^ stream[k]);
    }
  }

  // For a run of n blocks, sum = (sum + block_1) H^n + block_2 H^(n - 1) + ... + block_n H.
  RINGMILL_KERNEL_HOT Sum absorb(const Key& key, Sum sum, const uint8_t* data, uint64_t size) {
    for (; size >= kRunSize; data += kRunSize, size -= kRunSize) {
      Products products;
      RINGMILL_UNROLL
      for (int k = kRun - 1; k >= 0; --k) {
        const __m128i block = reversed(load<__m128i>(data + k * kBlockSize));
        products.add(k == 0 ? block ^ sum : block, key.powers[kRun - 1 - k]);
      }
      sum = products.reduced();
    }
    if (size == 0) return sum;
    Products products;
    for (uint64_t at = 0; at < size; at += kBlockSize) {
      const __m128i block = reversed(std::bit_cast<__m128i>(read_block(data + at, size - at)));
      products.add(block ^ std::exchange(sum, Sum{}), key.powers[(size - at - 1) / kBlockSize]);
    }
    return products.reduced();
  }

  RINGMILL_INLINE static Block tag(const Key& key, Sum sum, uint64_t aad_size, uint64_t text_size) {
    const __m128i sizes = _mm_set_epi64x(8 * aad_size, 8 * text_size);
    return std::bit_cast<Block>(reversed(product(sum ^ sizes, key.powers[0])) ^ key.mask);
  }

 private:
  RINGMILL_INLINE static __m128i reversed(__m128i x) {
    return _mm_shuffle_epi8(x, _mm_set_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
  }

  // Its terms below x^128.
  RINGMILL_INLINE static __m128i modulus() { return _mm_set_epi32(0xc2000000, 0, 0, 1); }

  // A sum of products that has not been reduced.
  struct Products {
    RINGMILL_INLINE void add(__m128i a, __m128i b) {
      low = value_barrier(low ^ _mm_clmulepi64_si128(a, b, 0x00));
      middle = value_barrier(middle ^ _mm_clmulepi64_si128(a, b, 0x01) ^
                             _mm_clmulepi64_si128(a, b, 0x10));
      high = value_barrier(high ^ _mm_clmulepi64_si128(a, b, 0x11));
    }

    // Montgomery's reduction, 64 bits at a time: adding the low word times the modulus clears it.
    RINGMILL_INLINE __m128i reduced() const {
      const auto fold = [](__m128i x) __attribute__((always_inline)) {
        return _mm_shuffle_epi32(x, 0x4e) ^ _mm_clmulepi64_si128(x, modulus(), 0x10);
      };
      return fold(fold(low) ^ middle) ^ high;
    }

    __m128i low = {}, middle = {}, high = {};
  };

  RINGMILL_INLINE static __m128i product(__m128i a, __m128i b) {
    Products products;
    products.add(a, b);
    return products.reduced();
  }

  // KeyExpansion of FIPS 197, four words at a time, for a key of `Blocks` blocks. If all columns
  // are equal, ShiftRows does nothing, so AES's last round is SubWord and then adds Rcon.
  template <int Blocks>
  RINGMILL_INLINE static void expand_round_keys(Key& key, const uint32_t* words) {
    key.rounds = 4 * Blocks + 6;
    for (int i = 0; i < Blocks; ++i) key.round_keys[i] = load<__m128i>(words + 4 * i);
    int rcon = 1;
    RINGMILL_UNROLL
    for (int i = Blocks; i <= 4 * Blocks + 6; ++i) {
      const bool rotates = i % Blocks == 0;
      const __m128i last_word = _mm_shuffle_epi8(key.round_keys[i - 1],
                                                 _mm_set1_epi32(rotates ? 0x0c0f0e0d : 0x0f0e0d0c));
      __m128i sums = key.round_keys[i - Blocks];
      sums ^= _mm_slli_si128(sums, 4), sums ^= _mm_slli_si128(sums, 8);
      key.round_keys[i] =
          sums ^ _mm_aesenclast_si128(last_word, _mm_set1_epi32(rotates ? rcon : 0));
      if (rotates) rcon = (rcon << 1) ^ (rcon >> 7) * 0x11b;
    }
  }

  template <int Count>
  RINGMILL_INLINE static void encrypt(const Key& key, __m128i (&blocks)[Count]) {
    RINGMILL_UNROLL
    for (__m128i& block : blocks) block ^= key.round_keys[0];
    for (int round = 1; round < key.rounds; ++round) {
      RINGMILL_UNROLL
      for (__m128i& block : blocks) block = _mm_aesenc_si128(block, key.round_keys[round]);
    }
    RINGMILL_UNROLL
    for (__m128i& block : blocks) block = _mm_aesenclast_si128(block, key.round_keys[key.rounds]);
  }

  RINGMILL_INLINE static void xor_last_run(uint8_t* to, const uint8_t* from, uint64_t size,
                                           const __m128i (&stream)[kRun]) {
    RINGMILL_UNROLL
    for (uint64_t at = 0; at < kRunSize; at += kBlockSize) {
      if (at >= size) return;
      const auto block = std::bit_cast<Block>(stream[at / kBlockSize]);
      write_block(to + at, size - at, read_block(from + at, size - at) ^ block);
    }
  }
};

}  // namespace ringmill::aead::inline RINGMILL_TARGET
