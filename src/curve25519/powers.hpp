// Fixed powers modulo p = 2^255 - 19. F is the reduced type of either form of the field.
// CT: leaks nothing.
#pragma once

#include "curve25519/field.hpp"

namespace ringmill::curve25519::inline RINGMILL_TARGET {

// f^(2^squarings) g.
template <class F>
RINGMILL_KERNEL_NOINLINE F square_and_multiply(F f, int squarings, F g) {
  RINGMILL_ROLLED
  for (int i = 0; i < squarings; ++i) f = square(f);
  return f * g;
}

// f^(2^250 - 1). The exponent of ones_n is n one bits.
template <class F>
RINGMILL_KERNEL_FN F power_of_250_ones(const F& f) {
  const F ones_2 = square_and_multiply(f, 1, f);
  const F ones_5 = square_and_multiply(square_and_multiply(ones_2, 2, ones_2), 1, f);
  const F ones_10 = square_and_multiply(ones_5, 5, ones_5);
  const F ones_25 = square_and_multiply(square_and_multiply(ones_10, 10, ones_10), 5, ones_5);
  const F ones_50 = square_and_multiply(ones_25, 25, ones_25);
  const F ones_125 = square_and_multiply(square_and_multiply(ones_50, 50, ones_50), 25, ones_25);
  return square_and_multiply(ones_125, 125, ones_125);
}

// f^(p - 2), which is 1 / f, or zero for zero. In binary, p - 2 is 250 ones and then 01011.
template <class F>
RINGMILL_KERNEL_FN F inverse(const F& f) {
  return square_and_multiply(
      square_and_multiply(square_and_multiply(power_of_250_ones(f), 2, f), 2, f), 1, f);
}

}  // namespace ringmill::curve25519::inline RINGMILL_TARGET
