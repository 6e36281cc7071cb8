// Poly1305's field, of p = 2^130 - 5 (RFC 8439, section 2.5).
// CT: leaks nothing.
#pragma once

#include "base/ct.hpp"
#include "symmetric/aead.hpp"

namespace ringmill::poly1305::inline RINGMILL_TARGET {

using aead::Block;

constexpr uint32_t kLimbMask = (1 << 26) - 1;

// Five limbs of weight 2^(26 i). L is uint32_t, or a Limb for an element in each lane. The limbs of
// a product are below 2^26 + 2^12. Factors may have limbs up to 2^28, so that each sum of five
// products, times 5, stays below 2^61.
template <class L>
struct Residue {
  using Wide = decltype(wide_product(L{}, L{}));

  // The integer of these four little-endian words, and of `top` above them.
  RINGMILL_KERNEL_FN static Residue of_words(L w0, L w1, L w2, L w3, uint32_t top) {
    return {{w0 & kLimbMask, (w0 >> 26 | w1 << 6) & kLimbMask, (w1 >> 20 | w2 << 12) & kLimbMask,
             (w2 >> 14 | w3 << 18) & kLimbMask, w3 >> 8 | top << 24}};
  }

  // A block of the message, with the one bit that follows it.
  RINGMILL_KERNEL_FN static Residue of(Block block) {
    return of_words(block.words[0], block.words[1], block.words[2], block.words[3], 1);
  }

  // Reduces limbs below 2^61. A carry out of the top limb comes back as 5 times itself.
  RINGMILL_KERNEL_FN static Residue carried(Wide (&h)[5]) {
    RINGMILL_UNROLL
    for (int i = 0; i < 6; ++i) {
      const Wide c = h[i % 5] >> 26;
      h[i % 5] &= kLimbMask;
      h[(i + 1) % 5] += i == 4 ? (c << 2) + c : c;
    }
    return {{L(h[0]), L(h[1]), L(h[2]), L(h[3]), L(h[4])}};
  }

  RINGMILL_KERNEL_FN Residue operator+(Residue other) const {
    RINGMILL_UNROLL
    for (int i = 0; i < 5; ++i) other.limbs[i] += limbs[i];
    return other;
  }

  // Adds this times `other` to the limbs h.
  RINGMILL_KERNEL_FN void add_product(Wide (&h)[5], const Residue& other) const {
    RINGMILL_UNROLL
    for (int j = 0; j < 5; ++j) {
      const L factor = other.limbs[j], wrapped = (factor << 2) + factor;
      RINGMILL_UNROLL
      for (int i = 0; i < 5; ++i)
        h[(i + j) % 5] += wide_product(limbs[i], i + j < 5 ? factor : wrapped);
    }
  }

  RINGMILL_KERNEL_FN Residue operator*(const Residue& other) const {
    Wide h[5] = {};
    add_product(h, other);
    return carried(h);
  }

  L limbs[5];
};

using Scalar = Residue<uint32_t>;

// The first half of a one-time key, clamped.
RINGMILL_KERNEL_FN Scalar clamped_r(const uint32_t* key) {
  return Scalar::of_words(key[0] & 0x0fffffff, key[1] & 0x0ffffffc, key[2] & 0x0ffffffc,
                          key[3] & 0x0ffffffc, 0);
}

// (sum mod p) + s, modulo 2^128. A product is below 2p, and it is p or more exactly if adding 5
// carries into bit 130. Modulo 2^128, subtracting p is adding 5.
RINGMILL_KERNEL_FN Block finish(const Scalar& product, Block s) {
  uint32_t c = 5;
  RINGMILL_UNROLL
  for (const uint32_t limb : product.limbs) c = (limb + c) >> 26;
  uint64_t total = 5 * c + product.limbs[0];
  RINGMILL_UNROLL
  for (int i = 0; i < 4; ++i) {
    total += (uint64_t{product.limbs[i + 1]} << (26 - 6 * i)) + s.words[i];
    s.words[i] = static_cast<uint32_t>(total), total >>= 32;
  }
  return s;
}

#ifdef RINGMILL_ON_CPU

// aead::absorb_blocks for `count` runs of kLanes64 blocks. Lane l takes block l of each run, and
// steps by r^kLanes64. At the end it is multiplied by r^(kLanes64 - l) instead.
RINGMILL_INLINE Scalar absorb_runs(Scalar sum, const Scalar& r, const uint8_t* data,
                                   uint64_t count) {
  using Vector = Residue<U64>;
  Scalar powers[kLanes64] = {r};
  for (int k = 1; k < kLanes64; ++k) powers[k] = powers[k / 2] * powers[(k - 1) / 2];
  Vector lanes = {}, step, last_step;
  for (int i = 0; i < 5; ++i) {
    lanes.limbs[i][0] = sum.limbs[i];
    step.limbs[i] = splat<U64>(powers[kLanes64 - 1].limbs[i]);
    last_step.limbs[i] = from_lanes<U64>([&](int l) { return powers[kLanes64 - 1 - l].limbs[i]; });
  }
  const auto next_run = [&]() __attribute__((always_inline)) {
    U64 low = load<U64>(data), high = load<U64>(data + kVectorBytes);
    data += 2 * kVectorBytes;
    unzip(low, high);
    return Vector::of_words(low, low >> 32, high & UINT32_MAX, high >> 32, 1);
  };
  for (; count > 1; --count) lanes = (lanes + next_run()) * step;
  lanes = (lanes + next_run()) * last_step;
  uint64_t h[5] = {};
  for (int i = 0; i < 5; ++i) {
    for (int l = 0; l < kLanes64; ++l) h[i] += lanes.limbs[i][l];
  }
  return Scalar::carried(h);
}

#endif

}  // namespace ringmill::poly1305::inline RINGMILL_TARGET
