#include "ring/wide/host/ring.hpp"

#include <algorithm>
#include <ranges>

namespace ringmill::ring::wide {
namespace {

std::vector<PrimePower> factors_of(const std::vector<uint64_t>& moduli, bool is_rns) {
  if (!is_rns) return factorise(moduli[0]);
  std::vector<PrimePower> factors;
  factors.reserve(moduli.size());
  for (const uint64_t p : moduli) factors.push_back({.prime = p, .value = p, .exponent = 1});
  return factors;
}

}  // namespace

Ring::Ring(int n, std::vector<uint64_t> moduli, bool negacyclic, bool is_rns)
    : n(n),
      negacyclic(negacyclic),
      is_rns(is_rns),
      moduli(std::move(moduli)),
      limbs(static_cast<int>(this->moduli.size())),
      factors(factors_of(this->moduli, is_rns)),
      largest_residue(std::ranges::max(this->moduli) - 1),
      is_narrow(!is_rns && largest_residue < kMaxModulus),
      log_n(std::has_single_bit<uint32_t>(n) ? ceil_log2(n) : -1) {}

std::span<const uint64_t> Ring::roots(uint64_t order) const {
  return cached({static_cast<int64_t>(order)}, [&] {
    std::vector<uint64_t> all = moduli;
    for (uint64_t& each : all) each = smallest_root(order, each);
    return all;
  });
}

template <class T>
const Modulus<T>* Ring::moduli_on(int device) const {
  return cached_table({}, device, [&] {
    std::vector<Modulus<T>> all(limbs);
    std::ranges::transform(moduli, all.begin(), modulus_of<T>);
    return all;
  });
}
template const Modulus<uint32_t>* Ring::moduli_on(int) const;
template const Modulus<uint64_t>* Ring::moduli_on(int) const;

const Ring& Ring::cyclic_ring(int length) const {
  return cached({length}, [&] { return Ring(length, moduli, false); });
}

}  // namespace ringmill::ring::wide
