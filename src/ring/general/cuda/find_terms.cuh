// A GPU's search for the terms of a dense polynomial. methods/term_lists.hpp describes the
// interface.
//
// Mapping: a thread takes one coefficient, or with a window a range of 65, within which it finds
// the pairs. That length is odd, so that a warp's threads read different banks. Atomic counters
// give each term its place in the list.
//
// CT: NOT constant time. Branches and addresses depend on the digits.
#pragma once

#include "ring/general/methods/term_lists.hpp"

namespace ringmill::ring::inline cuda {

constexpr int find_terms_words(int n) { return padded(n); }

// Fills one list from the residues in `a`. Ends with a sync.
RINGMILL_DEVICE void fill_list_vartime(TermList list, const uint32_t* a, int bit,
                                       const Recoding& recoding, const Shape& shape) {
  constexpr int kRangeWithWindow = 65;
  if (team::is_leader()) list.count(false) = list.count(true) = 0;
  team::sync();
  team::each_range(shape.n, recoding.window > 1 ? kRangeWithWindow : 1, [&](int begin, int end) {
    // While `waiting`, the digit at `position` has no partner yet.
    bool waiting = false, negative = false;
    int position = 0;
    const auto emit = [&](uint32_t table) {
      list.term(negative, static_cast<int>(team::fetch_increment(&list.count(negative)))) =
          recoding.term(table, position);
      waiting = false;
    };
    for (int i = begin; i < end; ++i) {
      const bool next_negative = a[i] > shape.modulus.half;
      if (((next_negative ? shape.modulus.q - a[i] : a[i]) >> bit & 1) == 0) continue;
      if (waiting && i - position < recoding.window) {
        emit(Recoding::table_of_pair(i - position, negative == next_negative));
      } else {
        if (waiting) emit(0);
        waiting = true, negative = next_negative, position = i;
      }
    }
    if (waiting) emit(0);
  });
  team::sync();
}

RINGMILL_DEVICE void find_terms_vartime(uint32_t* lists, int bits, const Source& source,
                                        uint32_t* work, const Recoding& recoding,
                                        const Shape& shape) {
  read_poly(work, shape, source);
  for (int bit = 0; bit < bits; ++bit)
    fill_list_vartime({lists, bit, shape.n}, work, bit, recoding, shape);
}

}  // namespace ringmill::ring::inline cuda
