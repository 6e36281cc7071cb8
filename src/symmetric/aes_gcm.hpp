// AES-GCM with a nonce of 96 bits (NIST SP 800-38D, section 7), in the form of aead.hpp. The tag's
// mask is the block with counter 1, and the key stream starts at counter 2.
// CT: leaks the sizes.
#pragma once

#include "kernel/backend.hpp"

#if defined(RINGMILL_HAS_AES) && defined(RINGMILL_HAS_CLMUL)
#include "symmetric/aes_gcm_instructions.hpp"
#else
#include "symmetric/aes.hpp"
#include "symmetric/ghash.hpp"

namespace ringmill::aead::inline RINGMILL_TARGET {

struct AesGcm {
  using Sum = ghash::Polynomial;

  struct Key {
    aes::RoundKeys cipher;
    Block mask;
    Sum point;  // H
    uint32_t nonce[3];
  };

  RINGMILL_KERNEL_FN static void expand(Key& key, const uint32_t* words, uint32_t size,
                                        const uint32_t* nonce) {
    key.cipher.expand(words, size);
    uint32_t x[16] = {0, 0, 0, 0, nonce[0], nonce[1], nonce[2], swap_bytes(1)};
    for (int i = 0; i < 3; ++i) key.nonce[i] = nonce[i];
    key.cipher.encrypt(x);
    key.point = Sum::of({{x[0], x[1], x[2], x[3]}});
    key.mask = {{x[4], x[5], x[6], x[7]}};
  }

  RINGMILL_KERNEL_HOT void apply(const Key& key, uint64_t offset, uint8_t* to, const uint8_t* from,
                                 uint64_t size) {
    apply_stream(offset, to, from, size, [&](Lanes32(&x)[16], Lanes32 n) {
      RINGMILL_UNROLL
      for (int k = 0; k < 4; ++k) {
        for (int i = 0; i < 3; ++i) x[4 * k + i] = Lanes32{} + key.nonce[i];
        x[4 * k + 3] =
            from_lanes<Lanes32>([&](int l) { return swap_bytes(4 * lane_of(n, l) + k + 2); });
      }
      key.cipher.encrypt(x);
    });
  }

  RINGMILL_KERNEL_HOT Sum absorb(const Key& key, Sum sum, const uint8_t* data, uint64_t size) {
    return absorb_blocks(sum, Sum(key.point), data, size);
  }

  // The last block has the two sizes in bits, big-endian.
  RINGMILL_KERNEL_FN static Block tag(const Key& key, Sum sum, uint64_t aad_size,
                                      uint64_t text_size) {
    const Block sizes = {{swap_bytes(aad_size >> 29), swap_bytes(aad_size << 3),
                          swap_bytes(text_size >> 29), swap_bytes(text_size << 3)}};
    return ((sum + Sum::of(sizes)) * key.point).block() ^ key.mask;
  }
};

}  // namespace ringmill::aead::inline RINGMILL_TARGET
#endif
