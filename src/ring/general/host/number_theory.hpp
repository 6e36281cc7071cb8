// Number theory on public values, with moduli of at most 2^64, for which 0 stands.
// CT: none of it is constant time.
#pragma once

#include <vector>

#include "ring/general/shape.hpp"

namespace ringmill::ring {

// The value of a modulus.
constexpr __uint128_t value_of(uint64_t q) { return __uint128_t{q - 1} + 1; }

inline uint64_t product_mod(uint64_t a, uint64_t b, uint64_t q) {
  return __uint128_t{a} * b % value_of(q);
}

uint64_t pow_mod(uint64_t base, uint64_t exponent, uint64_t q);

// base^i mod q for 0 <= i < count.
template <class T = uint32_t>
std::vector<T> powers(uint64_t base, size_t count, uint64_t q) {
  std::vector<T> all(count, 1);
  for (size_t i = 1; i < count; ++i) all[i] = product_mod(all[i - 1], base, q);
  return all;
}

// x^-1 mod q, by the extended Euclidean algorithm. Requires x and q to be coprime.
uint64_t inverse_mod(uint64_t x, uint64_t q);

bool is_prime(uint64_t x);

// The largest primes below 2^bits that are 1 modulo `order`, in falling order. There are fewer than
// `count` only if no more exist.
std::vector<uint64_t> ntt_primes(uint64_t order, int bits, size_t count);

struct PrimePower {
  uint64_t prime, value;  // value = prime^exponent
  int exponent;
};

// In rising order of the primes.
std::vector<PrimePower> factorise(uint64_t x);

// Whether `root` is a root of unity that has exactly this order modulo every prime factor of q.
// Only such a root gives an invertible NTT.
bool has_order(uint64_t root, uint64_t order, uint64_t q);

// Whether such a root exists, which is when the order divides p - 1 for every prime factor p.
bool has_root(uint64_t order, const std::vector<PrimePower>& factors_of_q);

// The smallest such root, or zero if there is none.
uint64_t smallest_root(uint64_t order, uint64_t q);

// The least k with 2^k >= x.
int ceil_log2(uint64_t x);

}  // namespace ringmill::ring
