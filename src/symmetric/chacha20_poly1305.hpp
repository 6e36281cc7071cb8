// ChaCha20 and AEAD_CHACHA20_POLY1305 (RFC 8439, sections 2.3 and 2.8), in the form of aead.hpp.
// CT: leaks the sizes.
#pragma once

#include "symmetric/poly1305.hpp"

namespace ringmill::aead::inline RINGMILL_TARGET {

struct ChaCha20Poly1305 {
  using Sum = poly1305::Scalar;

  struct Key {
    Block s;
    Sum point;  // r
    uint32_t key[8], nonce[3];
  };

  // The ChaCha20 block function. T is a word, or a vector with a word of each of several blocks.
  // The four constants spell "expand 32-byte k".
  template <class T>
  RINGMILL_KERNEL_FN static void block(T (&x)[16], const Key& key, T counter) {
    const auto input = [&](int i) __attribute__((always_inline)) {
      constexpr uint32_t kConstants[4] = {0x61707865, 0x3320646e, 0x79622d32, 0x6b206574};
      if (i == 12) return counter;
      return T{} + (i < 4    ? kConstants[i % 4]
                    : i < 12 ? key.key[(i + 4) % 8]
                             : key.nonce[(i + 2) % 3]);
    };
    const auto quarter_round = [](T & a, T & b, T & c, T & d) __attribute__((always_inline)) {
      a += b, d = rotate<16>(d ^ a), c += d, b = rotate<12>(b ^ c);
      a += b, d = rotate<8>(d ^ a), c += d, b = rotate<7>(b ^ c);
    };
    RINGMILL_UNROLL
    for (int i = 0; i < 16; ++i) x[i] = input(i);
    RINGMILL_ROLLED
    for (int round = 0; round < 20; round += 2) {
      RINGMILL_UNROLL
      for (int i = 0; i < 4; ++i) quarter_round(x[i], x[4 + i], x[8 + i], x[12 + i]);
      RINGMILL_UNROLL
      for (int i = 0; i < 4; ++i)
        quarter_round(x[i], x[4 + (i + 1) % 4], x[8 + (i + 2) % 4], x[12 + (i + 3) % 4]);
    }
    RINGMILL_UNROLL
    for (int i = 0; i < 16; ++i) x[i] += input(i);
  }

  // Block 0 gives Poly1305's one-time key (section 2.6).
  RINGMILL_KERNEL_FN static void expand(Key& key, const uint32_t* words, uint32_t /*size*/,
                                        const uint32_t* nonce) {
    for (int i = 0; i < 8; ++i) key.key[i] = words[i];
    for (int i = 0; i < 3; ++i) key.nonce[i] = nonce[i];
    uint32_t x[16];
    block(x, key, 0U);
    key.point = poly1305::clamped_r(x);
    key.s = {{x[4], x[5], x[6], x[7]}};
  }

  RINGMILL_KERNEL_HOT void apply(const Key& key, uint64_t offset, uint8_t* to, const uint8_t* from,
                                 uint64_t size) {
    apply_stream(offset, to, from, size, [&](Lanes32(&x)[16], Lanes32 n) { block(x, key, n + 1); });
  }

  RINGMILL_KERNEL_HOT Sum absorb(const Key& key, Sum sum, const uint8_t* data, uint64_t size) {
    const Sum r = key.point;
#ifdef RINGMILL_ON_CPU
    // With fewer runs, the lanes do not repay the powers of r.
    constexpr uint64_t kRunSize = kBlockSize * kLanes64, kMinRuns = 3;
    if (const uint64_t runs = size / kRunSize; runs >= kMinRuns) {
      sum = poly1305::absorb_runs(sum, r, data, runs);
      data += runs * kRunSize, size %= kRunSize;
    }
#endif
    return absorb_blocks(sum, r, data, size);
  }

  RINGMILL_KERNEL_FN static Block tag(const Key& key, Sum sum, uint64_t aad_size,
                                      uint64_t text_size) {
    const Block sizes = {{static_cast<uint32_t>(aad_size), static_cast<uint32_t>(aad_size >> 32),
                          static_cast<uint32_t>(text_size),
                          static_cast<uint32_t>(text_size >> 32)}};
    return poly1305::finish((sum + Sum::of(sizes)) * key.point, key.s);
  }

 private:
  // AVX2 has no rotation, but moves whole bytes in one instruction.
  template <int Bits, class T>
  RINGMILL_KERNEL_FN static T rotate(T x) {
#ifdef RINGMILL_X86_AVX2
    if constexpr (Bits % 8 == 0 && !std::is_integral_v<T>)
      return T(shuffle<[](int i) { return i / 4 * 4 + (i + 4 - Bits / 8) % 4; }>(U8(x), U8(x)));
#endif
    return rotate_left(x, Bits);
  }
};

}  // namespace ringmill::aead::inline RINGMILL_TARGET
