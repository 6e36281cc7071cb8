#include "ring/wide/host/radix_plan.hpp"

#include <algorithm>

namespace ringmill::ring::wide {
namespace {

// W_0 to W_L modulo q, of which the last is P.
std::vector<uint64_t> weights_modulo(const Ring& ring, uint64_t q) {
  std::vector<uint64_t> weights = {1};
  for (const uint64_t p : ring.moduli) weights.push_back(product_mod(weights.back(), p, q));
  return weights;
}

}  // namespace

template <class T>
RadixPlan<T> plan_radix(const Ring& from, const Ring& to, int device) {
  const int limbs = from.limbs;
  const ShoupPair<T>* to_digits = from.cached_table({}, device, [&] {
    std::vector<ShoupPair<T>> table(limbs * limbs);
    for (int k = 0; k < limbs; ++k) {
      const uint64_t p = from.moduli[k];
      const std::vector<uint64_t> weights = weights_modulo(from, p);
      const uint64_t inverse = inverse_mod(weights[k], p);
      for (int j = 0; j < k; ++j)
        table[k * limbs + j] = shoup_pair<T>(p - product_mod(weights[j], inverse, p), p);
      table[k * limbs + k] = shoup_pair<T>(inverse, p);
    }
    return table;
  });
  const ShoupPair<T>* weights = from.cached_table({from.key_of(to.moduli)}, device, [&] {
    std::vector<ShoupPair<T>> table;
    for (const uint64_t q : to.moduli) {
      const std::vector<uint64_t> row = weights_modulo(from, q);
      __uint128_t half = 0;  // for an odd P, each digit of floor(P / 2) is floor(p_k / 2)
      for (int k = 0; k < limbs; ++k) {
        table.push_back(shoup_pair<T>(row[k], q));
        half += product_mod(from.moduli[k] / 2, row[k], q);
      }
      table.push_back(shoup_pair<T>(half, q));
    }
    return table;
  });
  return {.to_digits = to_digits, .weights = weights};
}
template RadixPlan<uint32_t> plan_radix(const Ring&, const Ring&, int);
template RadixPlan<uint64_t> plan_radix(const Ring&, const Ring&, int);

const ShoupPair<uint64_t>* last_prime_inverses(const Ring& ring, int device) {
  return ring.cached_table({}, device, [&] {
    std::vector<ShoupPair<uint64_t>> table(ring.limbs - 1);
    std::transform(ring.moduli.begin(), ring.moduli.end() - 1, table.begin(), [&](uint64_t p) {
      return shoup_pair<uint64_t>(inverse_mod(ring.moduli.back(), p), p);
    });
    return table;
  });
}

int integer_words(const Ring& ring) {
  if (!ring.is_rns) return 1;
  uint64_t product[kMaxLimbs] = {1};
  int words = 1;
  for (const uint64_t p : ring.moduli) {
    __uint128_t carry = 0;
    for (uint64_t& word : std::span(product, words))
      word = carry += __uint128_t{word} * p, carry >>= 64;
    if (carry != 0) product[words++] = carry;
  }
  return words;
}

}  // namespace ringmill::ring::wide
