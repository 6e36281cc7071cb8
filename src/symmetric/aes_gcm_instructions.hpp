// The AesGcm of aes_gcm.hpp, with the processor's instructions for AES and carry-less products.
//
// GHASH is computed as POLYVAL, which needs no reflected bits (RFC 8452, appendix A): every block
// has its bytes reversed, H is multiplied by x, and each product is a b / x^128 modulo x^128 +
// x^127 + x^126 + x^121 + 1. CT: leaks the sizes.
#pragma once

#include "symmetric/aead.hpp"

namespace ringmill::aead::inline RINGMILL_TARGET {

struct AesGcm {
  using Sum = Bits128;
  using Columns = uint32_t __attribute__((vector_size(16)));
  using Bytes = uint8_t __attribute__((vector_size(16)));

  // The blocks that are encrypted side by side, and that share one reduction.
  static constexpr int kRun = 8, kRunSize = kRun * kBlockSize;

  struct Key {
    Bits128 round_keys[15], mask;
    Columns first_counter;  // J_0, with its bytes reversed so that the counter is lane 0
    Bits128 powers[kRun];   // H, H^2, and so on
    int rounds;
  };

  RINGMILL_INLINE static void expand(Key& key, const uint32_t* words, uint32_t size,
                                     const uint32_t* nonce) {
    size == 16 ? expand_round_keys<1>(key, words) : expand_round_keys<2>(key, words);
    const Bits128 j_0 = Bits128(Columns{nonce[0], nonce[1], nonce[2], swap_bytes(1)});
    Bits128 blocks[2] = {{}, j_0};
    aes_encrypt(blocks, key.round_keys, key.rounds);
    key.mask = blocks[1], key.first_counter = Columns(reversed(j_0));

    const Bits128 h = reversed(blocks[0]), carries = h >> 63;
    const Bits128 overflows = -shuffle<[](int) { return 1; }>(carries, carries);
    key.powers[0] = (h << 1 | shift_word_up(carries)) ^ (overflows & modulus());
    RINGMILL_UNROLL
    for (int k = 1; k < kRun; ++k)
      key.powers[k] = product(key.powers[k / 2], key.powers[(k - 1) / 2]);
  }

  RINGMILL_KERNEL_HOT void apply(const Key& key, uint64_t offset, uint8_t* to, const uint8_t* from,
                                 uint64_t size) {
    Columns counter = key.first_counter + Columns{static_cast<uint32_t>(offset / kBlockSize)};
    for (uint64_t at = 0; at < size; at += kRunSize) {
      Bits128 stream[kRun];
      RINGMILL_UNROLL
      for (Bits128& block : stream) block = reversed(Bits128(counter += Columns{1}));
      aes_encrypt(stream, key.round_keys, key.rounds);
      if (size - at < kRunSize) return xor_last_run(to + at, from + at, size - at, stream);
      RINGMILL_UNROLL
      for (int k = 0; k < kRun; ++k)
        store(to + at + k * kBlockSize, load<Bits128>(from + at + k * kBlockSize) ^ stream[k]);
    }
  }

  // For a run of n blocks, sum = (sum + block_1) H^n + block_2 H^(n - 1) + ... + block_n H.
  RINGMILL_KERNEL_HOT Sum absorb(const Key& key, Sum sum, const uint8_t* data, uint64_t size) {
    for (; size >= kRunSize; data += kRunSize, size -= kRunSize) {
      Products products;
      RINGMILL_UNROLL
      for (int k = kRun - 1; k >= 0; --k) {
        const Bits128 block = reversed(load<Bits128>(data + k * kBlockSize));
        products.add(k == 0 ? block ^ sum : block, key.powers[kRun - 1 - k]);
      }
      sum = products.reduced();
    }
    if (size == 0) return sum;
    Products products;
    for (uint64_t at = 0; at < size; at += kBlockSize) {
      const Bits128 block = reversed(std::bit_cast<Bits128>(read_block(data + at, size - at)));
      products.add(block ^ std::exchange(sum, Sum{}), key.powers[(size - at - 1) / kBlockSize]);
    }
    return products.reduced();
  }

  RINGMILL_INLINE static Block tag(const Key& key, Sum sum, uint64_t aad_size, uint64_t text_size) {
    const Bits128 sizes = {8 * text_size, 8 * aad_size};
    return std::bit_cast<Block>(reversed(product(sum ^ sizes, key.powers[0])) ^ key.mask);
  }

 private:
  RINGMILL_INLINE static Bits128 reversed(Bits128 x) {
    return Bits128(shuffle<[](int i) { return 15 - i; }>(Bytes(x), Bytes(x)));
  }

  // Its terms below x^128.
  RINGMILL_INLINE static Bits128 modulus() { return Bits128{1, 0xc200000000000000}; }

  // A sum of products that has not been reduced.
  struct Products {
    RINGMILL_INLINE void add(Bits128 a, Bits128 b) {
      low = value_barrier(low ^ carryless_product<0, 0>(a, b));
      middle =
          value_barrier(middle ^ carryless_product<1, 0>(a, b) ^ carryless_product<0, 1>(a, b));
      high = value_barrier(high ^ carryless_product<1, 1>(a, b));
    }

    // Montgomery's reduction, 64 bits at a time: adding the low word times the modulus clears it.
    RINGMILL_INLINE Bits128 reduced() const {
      const auto fold = [](Bits128 x) __attribute__((always_inline)) {
        return shuffle<[](int i) { return 1 - i; }>(x, x) ^ carryless_product<0, 1>(x, modulus());
      };
      return fold(fold(low) ^ middle) ^ high;
    }

    Bits128 low = {}, middle = {}, high = {};
  };

  RINGMILL_INLINE static Bits128 product(Bits128 a, Bits128 b) {
    Products products;
    products.add(a, b);
    return products.reduced();
  }

  // KeyExpansion of FIPS 197, four words at a time, for a key of `Blocks` blocks. If all columns
  // are equal, ShiftRows does nothing, and SubBytes is SubWord in each.
  template <int Blocks>
  RINGMILL_INLINE static void expand_round_keys(Key& key, const uint32_t* words) {
    key.rounds = 4 * Blocks + 6;
    for (int i = 0; i < Blocks; ++i) key.round_keys[i] = load<Bits128>(words + 4 * i);
    uint32_t rcon = 1;
    RINGMILL_UNROLL
    for (int i = Blocks; i <= 4 * Blocks + 6; ++i) {
      const bool rotates = i % Blocks == 0;
      const Bytes last = Bytes(key.round_keys[i - 1]);
      const Bytes last_word = rotates ? shuffle<[](int j) { return 12 + (j + 1) % 4; }>(last, last)
                                      : shuffle<[](int j) { return 12 + j % 4; }>(last, last);
      Bits128 sums = key.round_keys[i - Blocks];
      sums ^= Bits128(shuffle<[](int j) { return j + 3; }>(Columns{}, Columns(sums)));
      sums ^= shift_word_up(sums) ^ Bits128(Columns{} + (rotates ? rcon : 0));
      key.round_keys[i] = sums ^ aes_shift_and_substitute(Bits128(last_word));
      if (rotates) rcon = (rcon << 1) ^ (rcon >> 7) * 0x11b;
    }
  }

  RINGMILL_INLINE static void xor_last_run(uint8_t* to, const uint8_t* from, uint64_t size,
                                           const Bits128 (&stream)[kRun]) {
    RINGMILL_UNROLL
    for (uint64_t at = 0; at < kRunSize; at += kBlockSize) {
      if (at >= size) return;
      const auto block = std::bit_cast<Block>(stream[at / kBlockSize]);
      write_block(to + at, size - at, read_block(from + at, size - at) ^ block);
    }
  }
};

}  // namespace ringmill::aead::inline RINGMILL_TARGET
