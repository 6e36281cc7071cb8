// GHASH's field, GF(2)[x] / (x^128 + x^7 + x^2 + x + 1) (NIST SP 800-38D, section 6.3), with
// ordinary integer products. CT: leaks nothing.
#pragma once

#include "symmetric/aead.hpp"

namespace ringmill::ghash::inline RINGMILL_TARGET {

using aead::Block;

// The carry-less product of two words. Each is split into four parts that keep every fourth bit. At
// most eight terms then meet in a bit of an integer product, so its carries stay in the gaps.
RINGMILL_KERNEL_FN uint64_t carryless_product(uint32_t a, uint32_t b) {
  uint64_t result = 0;
  RINGMILL_UNROLL
  for (int k = 0; k < 4; ++k) {
    uint64_t sum = 0;
    RINGMILL_UNROLL
    for (int i = 0; i < 4; ++i)
      sum ^= wide_product(a & 0x11111111U << i, b & 0x11111111U << (k + 4 - i) % 4);
    result |= sum & uint64_t{0x1111111111111111} << k;
  }
  return result;
}

// A polynomial of degree below 128. Bit i of `low` is the coefficient of x^i.
struct Polynomial {
  // In a block, the highest bit of each byte is its lowest coefficient.
  RINGMILL_KERNEL_FN static uint64_t reflect_bytes(uint64_t x) {
    x = (x >> 1 & 0x5555555555555555) | (x & 0x5555555555555555) << 1;
    x = (x >> 2 & 0x3333333333333333) | (x & 0x3333333333333333) << 2;
    return (x >> 4 & 0x0f0f0f0f0f0f0f0f) | (x & 0x0f0f0f0f0f0f0f0f) << 4;
  }

  RINGMILL_KERNEL_FN static Polynomial of(Block block) {
    return {reflect_bytes(uint64_t{block.words[1]} << 32 | block.words[0]),
            reflect_bytes(uint64_t{block.words[3]} << 32 | block.words[2])};
  }

  RINGMILL_KERNEL_FN Block block() const {
    const uint64_t first = reflect_bytes(low), second = reflect_bytes(high);
    return {{static_cast<uint32_t>(first), static_cast<uint32_t>(first >> 32),
             static_cast<uint32_t>(second), static_cast<uint32_t>(second >> 32)}};
  }

  RINGMILL_KERNEL_FN Polynomial operator+(Polynomial other) const {
    return {low ^ other.low, high ^ other.high};
  }

  uint64_t low, high;
};

// The product of two halves, by Karatsuba's method.
RINGMILL_KERNEL_FN Polynomial half_product(uint64_t a, uint64_t b) {
  const uint64_t low = carryless_product(a, b), high = carryless_product(a >> 32, b >> 32);
  const uint64_t middle = carryless_product(a ^ a >> 32, b ^ b >> 32) ^ low ^ high;
  return {low ^ middle << 32, high ^ middle >> 32};
}

// Karatsuba's method again. Each of the top two words then comes back times x^7 + x^2 + x + 1.
RINGMILL_KERNEL_NOINLINE Polynomial operator*(Polynomial a, Polynomial b) {
  const Polynomial low = half_product(a.low, b.low), high = half_product(a.high, b.high);
  const Polynomial middle = half_product(a.low ^ a.high, b.low ^ b.high) + low + high;
  uint64_t words[4] = {low.low, low.high ^ middle.low, high.low ^ middle.high, high.high};
  RINGMILL_UNROLL
  for (int i = 3; i >= 2; --i) {
    const uint64_t top = words[i];
    words[i - 2] ^= top ^ top << 1 ^ top << 2 ^ top << 7;
    words[i - 1] ^= top >> 63 ^ top >> 62 ^ top >> 57;
  }
  return {words[0], words[1]};
}

}  // namespace ringmill::ghash::inline RINGMILL_TARGET
