// The host's object for a ring of the 32-bit engine.
#pragma once

#include "ring/cache.hpp"
#include "ring/general/host/number_theory.hpp"

namespace ringmill::ring {

Shape shape_of(int n, uint64_t q, bool negacyclic);

class Ring : public Cache {
 public:
  Ring(int n, uint64_t q, bool negacyclic);

  // The order of the root of unity that a complete NTT needs.
  uint64_t root_order() const { return shape.negacyclic ? 2 * shape.n : shape.n; }
  // The smallest root of unity of that order, or zero if there is none.
  uint32_t root() const;

  const Shape shape;
  const uint64_t q;
  const std::vector<PrimePower> factors;  // of q
};

}  // namespace ringmill::ring
