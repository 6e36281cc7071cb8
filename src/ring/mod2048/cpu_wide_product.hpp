// Cyclic products modulo 2^20, from their residues modulo up to five small primes. Their 16-bit
// transforms are several times cheaper than 32-bit ones.
// CT: leaks n and the bound.
#pragma once

#include "ring/mod2048/cpu_blocks.hpp"

namespace ringmill::RINGMILL_TARGET {

// Operands are signed words within 2^21 of zero. Arrays reach to a multiple of 32 words.
class WideRing {
 public:
  static constexpr int kMaxDegree = 1024;

  WideRing(int n, Scratch& scratch);

  // For products whose coefficients over the integers lie within `bound`, which is below 2^53.
  void prepare(const uint32_t* b, uint64_t bound);

  // out = a b, where out may be a.
  void multiply(uint32_t* out, const uint32_t* a);

 private:
  void split(const uint32_t* x);
  const int16_t* reduce(int prime);

  Blocks blocks_;
  const int vectors_, room_;  // that hold n coefficients, and whole blocks
  I16 *low_, *high_, *reduced_, *residues_, *prepared_;
  int primes_ = 0;
};

}  // namespace ringmill::RINGMILL_TARGET
