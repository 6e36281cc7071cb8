// The Gaussian sampler, which compares 192 random bits with every entry of its table.
// CT: leaks nothing.
#pragma once

#include "schemes/bcns/constants.hpp"
#include "schemes/bcns/product.hpp"

namespace ringmill::RINGMILL_TARGET::bcnses {

// A block is 64 signs and then 64 numbers.
constexpr int kNumberWords = 6, kBlockSamples = 64,
              kBlockSize = 8 + 4 * kNumberWords * kBlockSamples;

// Limbs leave room for a carry.
constexpr int kLimbs = 7, kLimbBits = 28, kLimbMask = (1 << kLimbBits) - 1;

// The entries rise towards all ones. Those from first[l] on have l top limbs that are full.
struct Thresholds {
  constexpr Thresholds() {
    for (int k = 0; k < kLargestNoise; ++k) {
      for (int bit = 0; bit < kLimbs * kLimbBits; ++bit) {
        const bool one = bit >= 192 || (kCumulative[k][2 - bit / 64] >> (bit % 64) & 1) != 0;
        of[k][bit / kLimbBits] |= one << (bit % kLimbBits);
      }
      int full = 0;
      while (of[k][kLimbs - 1 - full] == kLimbMask) ++full;
      while (full < kLimbs) first[++full] = k + 1;
    }
  }
  int32_t of[kLargestNoise][kLimbs] = {};
  int first[kLimbs + 1] = {};
};
RINGMILL_TABLE Thresholds kThresholds;

// How many entries are below the number, of those that have at most `Limbs` limbs that are not
// full. The number's other limbs count as full. From the lowest limb up, one that exceeds the
// entry's adds one to the next.
template <int Limbs = kLimbs>
RINGMILL_TEAM W entries_below(const W (&limbs)[kLimbs], const W (&raised)[kLimbs]) {
  constexpr int kBegin = Thresholds().first[kLimbs - Limbs],
                kEnd = Thresholds().first[kLimbs - Limbs + 1];
  W count = {};
  if constexpr (Limbs > 1)
    count = entries_below<Limbs - 1>(limbs, raised) & sign(kLimbMask - raised[Limbs - 1]);
  RINGMILL_UNROLL_FEW
  for (int k = kBegin; k < kEnd; ++k) {
    const int32_t* entry = looked_up(kThresholds).of[k];
    W x = limbs[0];
    RINGMILL_UNROLL
    for (int i = 1; i < Limbs; ++i) x = x > entry[i - 1] ? raised[i] : limbs[i];
    count = x > entry[Limbs - 1] ? count + 1 : count;
  }
  return count;
}

RINGMILL_TEAM W magnitude(const Bits (&words)[kNumberWords]) {
  W limbs[kLimbs], raised[kLimbs];
  RINGMILL_UNROLL
  for (int i = 0; i < kLimbs; ++i) {
    Bits bits = (i < kNumberWords ? words[i] : ~Bits{}) << (4 * i);
    if (i != 0) bits |= words[i - 1] >> (32 - 4 * i);
    limbs[i] = settled(W(bits & kLimbMask)), raised[i] = settled(limbs[i] + 1);
  }
  return entries_below(limbs, raised);
}

// Writes a signed word for each of `count` samples, from blocks that lie end to end.
RINGMILL_TEAM void sample(uint8_t* out, const uint8_t* blocks, int count) {
  using Samplers = GangOf<F>;
  RINGMILL_ROLLED
  for (int i = Samplers::rank(); i < count; i += Samplers::kStep) {
    const uint8_t* block = blocks + i / kBlockSamples * kBlockSize;
    const int j = i % kBlockSamples;
    Bits words[kNumberWords];
    Samplers::read_records(words, block + 8 + 4 * kNumberWords * j);
    const Bits signs = Bits{} + reinterpret_cast<const uint32_t*>(block)[j / 32];
    const W negative = -W(signs >> Samplers::indices(j % 32) & 1);
    *reinterpret_cast<W*>(out + 4 * i) = (magnitude(words) ^ negative) - negative;
  }
}

}  // namespace ringmill::RINGMILL_TARGET::bcnses
