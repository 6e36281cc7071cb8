// A ring's constants for modular arithmetic.
#include "ring/general/host/ring.hpp"

#include <algorithm>
#include <climits>

namespace ringmill::ring {

Shape shape_of(int n, uint64_t q, bool negacyclic) {
  const auto max_terms = [&](uint64_t largest_sum, uint64_t term) {
    return static_cast<int>(
        std::has_single_bit(q) ? INT_MAX : std::min<uint64_t>(largest_sum / term, INT_MAX));
  };
  const uint64_t square = (q - 1) * (q - 1);
  return {.n = n,
          .negacyclic = negacyclic,
          .modulus = {.q = static_cast<uint32_t>(q),
                      .half = static_cast<uint32_t>((q - 1) / 2),
                      .one = shoup_constant(1, q),
                      .radix = shoup_constant(kMaxModulus, q),
                      .residues_in_32 = max_terms(UINT32_MAX, q - 1),
                      .products_in_32 = max_terms(UINT32_MAX, square),
                      .products_in_64 = max_terms(UINT64_MAX, square)}};
}

Ring::Ring(int n, uint64_t q, bool negacyclic)
    : shape(shape_of(n, q, negacyclic)), q(q), factors(factorise(q)) {}

uint32_t Ring::root() const {
  return cached({}, [&] { return static_cast<uint32_t>(smallest_root(root_order(), q)); });
}

}  // namespace ringmill::ring
