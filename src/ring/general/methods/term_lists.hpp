// The terms (rotations.hpp) that a dense polynomial selects in the methods of sparse.hpp.
//
// A coefficient has a digit for each bit of its centred absolute value: that bit, with its sign.
// Each back end's find_terms header supplies two functions:
//   find_terms_vartime(lists, bits, source, work, recoding, shape)
//                         reads a caller's row, fills a TermList for each bit from the nonzero
//                         digits, and ends with a sync;
//   find_terms_words(n)   is the size of `work`, which is at least padded(n).
//
// CT: NOT constant time. Branches and addresses depend on the digits.
#pragma once

#include "ring/general/methods/rotations.hpp"

namespace ringmill::ring::inline RINGMILL_TARGET {

// Two counts and then n words. The terms to add fill those from the front, and the terms to
// subtract fill them from the back.
struct TermList {
  RINGMILL_INLINE static int words_for(int n) { return padded(n + 2); }

  // The list for one bit, among lists that lie end to end.
  RINGMILL_INLINE TermList(uint32_t* lists, int bit, int n)
      : words(lists + bit * words_for(n)), n(n) {}

  RINGMILL_INLINE uint32_t& count(bool negative) const { return words[negative]; }
  RINGMILL_INLINE uint32_t& term(bool negative, int k) const {
    return words[negative ? n + 1 - k : 2 + k];
  }

  // Up to `most` terms of each sign, after the first `done` of each.
  RINGMILL_INLINE SignedTerms part(int done, int most) const {
    const auto size = [&](bool negative) {
      const int left = static_cast<int>(count(negative)) - done;
      return left < 0 ? 0 : left < most ? left : most;
    };
    return {.plus = &term(false, done),
            .minus = &term(true, done + size(true) - 1),
            .plus_count = size(false),
            .minus_count = size(true)};
  }

  uint32_t* words;
  int n;
};

// How digits become terms. Table 0 is b itself. Two digits at a distance d < window, with none
// between them, together select one rotation of (1 + x^d) b, which is table 2d - 1, or of
// (1 - x^d) b, which is table 2d. The pairs are taken from the lowest position up.
struct Recoding {
  RINGMILL_INLINE int tables() const { return 2 * window - 1; }

  RINGMILL_INLINE static uint32_t table_of_pair(uint32_t distance, bool same_sign) {
    return 2 * distance - same_sign;
  }

  // The term for x^position times a table's polynomial.
  RINGMILL_INLINE uint32_t term(uint32_t table, uint32_t position) const {
    return origin + table * table_bytes - position * coefficient_bytes;
  }

  int window;       // 1 pairs nothing
  uint32_t origin;  // the term for b
  uint32_t table_bytes, coefficient_bytes;
};

}  // namespace ringmill::ring::inline RINGMILL_TARGET
