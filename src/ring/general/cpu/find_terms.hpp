// The CPU's search for the terms of a dense polynomial. methods/term_lists.hpp describes the
// interface. Vectors first gather the nonzero digits. A scalar loop then makes terms of them, with
// no branch that a digit decides, since such branches are mostly mispredicted.
//
// CT: NOT constant time. Addresses and the length of that loop depend on the digits.
#pragma once

#include "ring/general/methods/term_lists.hpp"

namespace ringmill::ring::inline RINGMILL_TARGET {

RINGMILL_INLINE int find_terms_words(int n) { return n + kLanes; }

// Writes 2 position + (1 if negative) for each nonzero digit, in order, and returns their count.
// `a` has zeros after its n residues, and `digits` has room for a Word more than n.
RINGMILL_KERNEL_FN int gather_digits_vartime(uint32_t* digits, const uint32_t* a, int bit,
                                             const Shape& shape) {
  constexpr uint32_t kZeroDigit = 2 * kMaxLength;
  const Modulus m = shape.modulus;
  int count = 0;
  team::each_word(shape.n, [&](int i) {
    const Word x = get(a + i), magnitude = smaller(x, m.q - x);
    const Word digit = 2 * indices(i) + 1 + Word(x == magnitude);
    count +=
        keep_below_vartime(digits + count, kLanes,
                           digit | (equal_mask(magnitude & 1U << bit, 0) & kZeroDigit), kZeroDigit);
  });
  return count;
}

RINGMILL_KERNEL_NOINLINE void find_terms_vartime(TermList list, uint32_t* a, int bit,
                                                 Recoding recoding, Shape shape) {
  uint32_t* digits = a + padded(shape.n);
  const int count = gather_digits_vartime(digits, a, bit, shape);
  // A term is written to both ends of the list, and only the end for its sign advances.
  uint32_t plus = 0, minus = 0;
  const auto emit = [&](uint32_t digit, uint32_t table, uint32_t wanted) {
    list.term(false, plus) = list.term(true, minus) = recoding.term(table, digit / 2);
    plus += wanted & ~digit, minus += wanted & digit;
  };
  if (recoding.window == 1) {
    for (int j = 0; j < count; ++j) emit(digits[j], 0, 1);
  } else {
    digits[count] = 2 * (shape.n + recoding.window);  // too far away to be a partner
    uint32_t is_free = 1;                             // 0 if digit j is the second of a pair
    for (int j = 0; j < count; ++j) {
      const uint32_t digit = digits[j], next = digits[j + 1], distance = next / 2 - digit / 2;
      const uint32_t is_near = distance < static_cast<uint32_t>(recoding.window);
      emit(digit, Recoding::table_of_pair(distance, (digit ^ next) % 2 == 0) & (0 - is_near),
           is_free);
      is_free = (is_free & is_near) ^ 1;
    }
  }
  list.count(false) = plus, list.count(true) = minus;
}

}  // namespace ringmill::ring::inline RINGMILL_TARGET
