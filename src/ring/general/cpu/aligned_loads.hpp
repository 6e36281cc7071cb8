// With AVX-512, every unaligned vector crosses a cache line. That costs more than an aligned load
// and a permutation together: sums of rotations (methods/rotations.hpp) take a fifth less time on
// Zen 5. CT: the addresses depend only on `from`.
#pragma once

#include "ring/general/methods/operation.hpp"

namespace ringmill::ring::inline RINGMILL_TARGET {

// Calls use(k, Word k) for the `Words` Words from `from` on. It reads Words + 1 whole cache lines,
// from the one that `from` lies in.
template <int Words, class Use>
RINGMILL_INLINE void load_by_cache_lines(const uint32_t* from, Use use) {
  const int skipped = static_cast<int>(reinterpret_cast<uintptr_t>(from) / sizeof *from % kLanes);
  const auto order = __m512i(indices(skipped));
  Word lower = get(from - skipped);
  team::unrolled<Words>([&](int k, int at) {
    const Word upper = value_barrier(get(from - skipped + at + kLanes));
    use(k, Word(_mm512_permutex2var_epi32(__m512i(lower), order, __m512i(upper))));
    lower = upper;
  });
}

}  // namespace ringmill::ring::inline RINGMILL_TARGET
