// Modular powers and inverses, factoring, and the search for roots of unity.
#include "ring/general/host/number_theory.hpp"

#include <algorithm>
#include <numeric>
#include <span>
#include <utility>

namespace ringmill::ring {
namespace {

// a - b mod q, for a and b below q.
uint64_t minus(uint64_t a, uint64_t b, uint64_t q) { return a >= b ? a - b : a - b + q; }

// Appends the prime factors of an odd x, which has no small ones. Pollard's rho method splits it.
void split(uint64_t x, std::vector<uint64_t>& primes) {
  if (is_prime(x)) return primes.push_back(x);
  uint64_t divisor = x;
  for (uint64_t c = 1; divisor == x; ++c) {
    const auto next = [&](uint64_t y) { return minus(product_mod(y, y, x), c, x); };
    divisor = 1;
    for (uint64_t slow = 2, fast = 2; divisor == 1;) {
      slow = next(slow), fast = next(next(fast));
      divisor = std::gcd(minus(slow, fast, x), x);
    }
  }
  split(divisor, primes), split(x / divisor, primes);
}

// The least `start` + one term of each of `lists` + one of `sorted`, modulo q.
uint64_t least_sum(uint64_t start, std::span<const std::vector<uint64_t>> lists,
                   const std::vector<uint64_t>& sorted, uint64_t q) {
  if (lists.empty()) {
    const auto wraps = std::ranges::lower_bound(sorted, q - start);
    return wraps == sorted.end() ? start + sorted[0] : *wraps - (q - start);
  }
  uint64_t least = q;
  for (const uint64_t term : lists[0])
    least = std::min(least, least_sum(minus(start, q - term, q), lists.subspan(1), sorted, q));
  return least;
}

bool has_order(uint64_t root, uint64_t order, const std::vector<PrimePower>& order_factors,
               uint64_t q) {
  return pow_mod(root, order, q) == 1 &&
         std::ranges::all_of(order_factors, [&](const PrimePower& factor) {
           return std::gcd(minus(pow_mod(root, order / factor.prime, q), 1, q), q) == 1;
         });
}

// Every root of unity of exactly this order modulo a power of a prime p. Requires the order to
// divide p - 1.
std::vector<uint64_t> primitive_roots_of_unity(uint64_t order, const PrimePower& modulus) {
  const uint64_t q = modulus.value, units = q / modulus.prime * (modulus.prime - 1);
  const std::vector<PrimePower> order_factors = factorise(order);
  uint64_t root = 1;
  for (uint64_t base = 2; !has_order(root, order, order_factors, q); ++base) {
    root = pow_mod(base, units / order, q);
  }
  std::vector<uint64_t> roots;
  for (uint64_t k = 1, next = root; k <= order; ++k, next = product_mod(next, root, q)) {
    if (std::gcd(k, order) == 1) roots.push_back(next);
  }
  return roots;
}

}  // namespace

uint64_t pow_mod(uint64_t base, uint64_t exponent, uint64_t q) {
  uint64_t result = 1;
  for (; exponent != 0; exponent /= 2, base = product_mod(base, base, q)) {
    if (exponent % 2 != 0) result = product_mod(result, base, q);
  }
  return result;
}

uint64_t inverse_mod(uint64_t x, uint64_t q) {
  __int128_t inverse = 0, next = 1;
  for (__uint128_t a = value_of(q), b = x % a; b != 0; a = std::exchange(b, a % b)) {
    inverse = std::exchange(next, inverse - static_cast<__int128_t>(a / b) * next);
  }
  return static_cast<uint64_t>(inverse) + (inverse < 0 ? q : 0);
}

// The Miller-Rabin test, for which these bases suffice below 2^64.
bool is_prime(uint64_t x) {
  constexpr uint64_t kBases[] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37};
  for (const uint64_t base : kBases) {
    if (x < 2 || x % base == 0) return x == base;
  }
  const int twos = std::countr_zero(x - 1);
  return std::ranges::all_of(kBases, [&](uint64_t base) {
    uint64_t power = pow_mod(base, (x - 1) >> twos, x);
    if (power == 1) return true;
    for (int k = 1; k < twos && power != x - 1; ++k) power = product_mod(power, power, x);
    return power == x - 1;
  });
}

std::vector<uint64_t> ntt_primes(uint64_t order, int bits, size_t count) {
  std::vector<uint64_t> primes;
  const uint64_t largest = UINT64_MAX >> (64 - bits);
  for (uint64_t k = (largest - 1) / order; k != 0 && primes.size() < count; --k) {
    if (is_prime(k * order + 1)) primes.push_back(k * order + 1);
  }
  return primes;
}

std::vector<PrimePower> factorise(uint64_t x) {
  if (x == 0) return {{.prime = 2, .value = 0, .exponent = 64}};
  constexpr uint64_t kLargestTrialDivisor = 1 << 10;
  std::vector<uint64_t> primes;
  for (uint64_t d = 2; d <= kLargestTrialDivisor && d * d <= x; d += 1 + d % 2) {
    for (; x % d == 0; x /= d) primes.push_back(d);
  }
  if (x > 1) split(x, primes);
  std::ranges::sort(primes);
  std::vector<PrimePower> factors;
  for (const uint64_t prime : primes) {
    if (factors.empty() || factors.back().prime != prime)
      factors.push_back({.prime = prime, .value = 1, .exponent = 0});
    factors.back().value *= prime, ++factors.back().exponent;
  }
  return factors;
}

bool has_order(uint64_t root, uint64_t order, uint64_t q) {
  return has_order(root, order, factorise(order), q);
}

bool has_root(uint64_t order, const std::vector<PrimePower>& factors_of_q) {
  return std::ranges::all_of(
      factors_of_q, [=](const PrimePower& factor) { return (factor.prime - 1) % order == 0; });
}

uint64_t smallest_root(uint64_t order, uint64_t q) {
  if (order == 1) return 1;
  const std::vector<PrimePower> factors = factorise(q);
  if (!has_root(order, factors)) return 0;
  if (factors.size() == 1) return std::ranges::min(primitive_roots_of_unity(order, factors[0]));

  // By the CRT, a root modulo q is a sum with one term for each prime power. The sums for as many
  // of those as fit are listed and sorted, and each choice for the others is looked up among them.
  constexpr size_t kMaxSorted = 1 << 20;
  std::vector<uint64_t> sorted = {0};
  std::vector<std::vector<uint64_t>> others;
  uint64_t choices = 1;
  for (const PrimePower& factor : factors) {
    const uint64_t cofactor = q / factor.value,
                   idempotent = cofactor * inverse_mod(cofactor, factor.value);
    std::vector<uint64_t> terms = primitive_roots_of_unity(order, factor);
    for (uint64_t& term : terms) term = product_mod(term, idempotent, q);
    if (sorted.size() * terms.size() > kMaxSorted) {
      choices *= others.emplace_back(std::move(terms)).size();
      continue;
    }
    for (const uint64_t known : std::exchange(sorted, {})) {
      for (const uint64_t term : terms) sorted.push_back(minus(known, q - term, q));
    }
  }
  // With this many roots, counting up from 2 finds one sooner.
  if (q / (choices * sorted.size()) < choices) {
    const std::vector<PrimePower> order_factors = factorise(order);
    uint64_t root = 2;
    while (!has_order(root, order, order_factors, q)) ++root;
    return root;
  }
  std::ranges::sort(sorted);
  return least_sum(0, others, sorted, q);
}

int ceil_log2(uint64_t x) { return std::countr_zero(std::bit_ceil(x)); }

}  // namespace ringmill::ring
