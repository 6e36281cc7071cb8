// The CPU's search for the terms of a dense polynomial. methods/term_lists.hpp describes the
// interface. It first gathers the nonzero digits in order, each as 2 position + (1 if negative). A
// second loop makes terms of them, with no branch that a digit decides, since such branches are
// mostly mispredicted.
//
// CT: NOT constant time. Branches and addresses depend on the digits.
#pragma once

#include "ring/general/methods/term_lists.hpp"

namespace ringmill::ring::inline RINGMILL_TARGET {

// The row, as residues or bytes, and then its digits.
RINGMILL_INLINE int find_terms_words(int n) { return 2 * padded(n) + kLanes; }

// Gathers the digits of residues, which zeros follow, and returns their count.
RINGMILL_KERNEL_FN int gather_digits_vartime(uint32_t* digits, const uint32_t* a, int bit,
                                             const Shape& shape) {
  constexpr uint32_t kZeroDigit = 2 * kMaxLength;
  const uint32_t q = shape.modulus.q;
  int count = 0;
  team::each_word(shape.n, [&](int i) {
    const Word x = get(a + i), magnitude = smaller(x, q - x);
    const Word digit = 2 * indices(i) + 1 + Word(x == magnitude);
    const Word is_zero = equal_mask(magnitude & 1U << bit, 0);
    count += keep_below_vartime(digits + count, kLanes, digit | (is_zero & kZeroDigit), kZeroDigit);
  });
  return count;
}

constexpr int kBytesPerMask = 64;

// If the row consists of bytes that are -1, 0 or 1 as they stand, copies it to `bytes` with zeros
// up to a whole mask, and returns true. Such a row needs no reduction modulo q.
RINGMILL_KERNEL_FN bool read_ternary_bytes_vartime(uint8_t* bytes, const Source& source,
                                                   const Shape& shape) {
  const IntegerFormat& format = source.format;
  if (format.width != 1) return false;
  const int size = round_up(shape.n, kBytesPerMask);
  std::memset(bytes + size - kBytesPerMask, 0, kBytesPerMask);
  std::memcpy(bytes, source.data, shape.n);
  // 1 if the byte 255 stands for -1, as it does if it is signed or q divides 256.
  const uint32_t q = shape.modulus.q;
  const uint8_t offset =
      format.largest_byte == 255 && (format.sign_bit != 0 || (std::has_single_bit(q) && q <= 256));
  U8 highest = {};
  for (int i = 0; i < size; i += kVectorBytes) {
    const U8 x = load<U8>(bytes + i) + offset;
    highest = x > highest ? x : highest;
  }
  return or_lanes(highest > static_cast<uint8_t>(1 + offset)) == 0;
}

// Gathers the digits of such bytes, and returns their count.
RINGMILL_KERNEL_FN int gather_bytes_vartime(uint32_t* digits, const uint8_t* bytes, int n) {
  // Multiplying by kCollect moves the low bits of eight bytes into the top byte.
  constexpr uint64_t kLowBits = 0x0101010101010101, kCollect = 0x0102040810204080;
  int count = 0;
  for (int first = 0; first < n; first += kBytesPerMask) {
    uint64_t nonzero = 0;
    RINGMILL_UNROLL
    for (int i = 0; i < kBytesPerMask; i += 8)
      nonzero |= (load<uint64_t>(bytes + first + i) & kLowBits) * kCollect >> 56 << i;
    for (; nonzero != 0; nonzero &= nonzero - 1) {
      const int i = first + std::countr_zero(nonzero);
      digits[count++] = 2 * i + (bytes[i] >> 7);
    }
  }
  return count;
}

// Fills the list from `count` digits, after which there is room for one more.
RINGMILL_KERNEL_NOINLINE void recode_vartime(TermList list, uint32_t* digits, int count,
                                             Recoding recoding) {
  // A term is written to both ends of the list, and only the end for its sign advances.
  uint32_t plus = 0, minus = 0;
  const auto emit = [&](uint32_t digit, uint32_t table, uint32_t wanted) {
    list.term(false, plus) = list.term(true, minus) = recoding.term(table, digit / 2);
    plus += wanted & ~digit, minus += wanted & digit;
  };
  if (recoding.window == 1) {
    for (int j = 0; j < count; ++j) emit(digits[j], 0, 1);
  } else {
    digits[count] = 2 * (list.n + recoding.window);  // too far away to be a partner
    uint32_t is_free = 1;                            // 0 if digit j is the second of a pair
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

RINGMILL_KERNEL_NOINLINE void find_terms_vartime(uint32_t* lists, int bits, const Source& source,
                                                 uint32_t* work, Recoding recoding, Shape shape) {
  const int n = shape.n;
  uint32_t* digits = work + padded(n);
  auto* bytes = reinterpret_cast<uint8_t*>(work);
  if (bits == 1 && read_ternary_bytes_vartime(bytes, source, shape))
    return recode_vartime({lists, 0, n}, digits, gather_bytes_vartime(digits, bytes, n), recoding);
  read_poly(work, shape, source);
  for (int bit = 0; bit < bits; ++bit) {
    recode_vartime({lists, bit, n}, digits, gather_digits_vartime(digits, work, bit, shape),
                   recoding);
  }
}

}  // namespace ringmill::ring::inline RINGMILL_TARGET
