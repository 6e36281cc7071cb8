// The host's object for a ring of the wide engine.
#pragma once

#include <span>

#include "ring/cache.hpp"
#include "ring/general/host/number_theory.hpp"
#include "ring/wide/wide.hpp"

namespace ringmill::ring::wide {

template <class T>
ShoupPair<T> shoup_pair(__uint128_t value, uint64_t q) {
  const __uint128_t w = value % value_of(q);
  return {static_cast<T>(w), static_cast<T>((w << 8 * sizeof(T)) / value_of(q))};
}

template <class T>
Modulus<T> modulus_of(uint64_t q) {
  return {.one = shoup_pair<T>(1, q),
          .radix = shoup_pair<T>(__uint128_t{1} << 8 * sizeof(T), q),
          .q = static_cast<T>(q),
          .half = static_cast<T>((q - 1) / 2),
          .two_to_64 = shoup_pair<T>(value_of(0), q).w};
}

class Ring : public Cache {
 public:
  // One modulus, where 0 stands for 2^64, or the primes of an RNS.
  Ring(int n, std::vector<uint64_t> moduli, bool negacyclic, bool is_rns = false);

  // The order of the root of unity for a transform of this many layers, or for a complete one.
  uint64_t root_order(int layers) const { return uint64_t{negacyclic ? 2U : 1U} << layers; }
  uint64_t root_order() const { return negacyclic ? 2 * n : n; }

  // The smallest root of unity of this order for each modulus, or zero where there is none.
  std::span<const uint64_t> roots(uint64_t order) const;

  // The moduli in the form that kernels read, on `device`.
  template <class T>
  const Modulus<T>* moduli_on(int device) const;

  // The cyclic ring of another length, with the same moduli.
  const Ring& cyclic_ring(int length) const;

  const int n;
  const bool negacyclic, is_rns;
  const std::vector<uint64_t> moduli;
  const int limbs;
  const std::vector<PrimePower> factors;  // of the product of the moduli
  const uint64_t largest_residue;
  const bool is_narrow;  // T is uint32_t
  const int log_n;       // log2(n), or -1 if n is not a power of two
};

}  // namespace ringmill::ring::wide
