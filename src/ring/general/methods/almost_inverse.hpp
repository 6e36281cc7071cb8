// Inversion by the almost inverse algorithm (O'Rourke, Algorithms 5 and 6), for a power q of a
// prime p. It finds a polynomial b and a power k with a b = x^k f[0] modulo p, and divides b by
// that. Newton's iteration (inverse.hpp) then lifts the inverse to q.
//
// Departures: the ring may be negacyclic, Algorithm 6's result is lifted too, and the loop ends if
// f becomes zero, as it does when there is no inverse.
//
// CT: NOT constant time. Branches, addresses and the number of steps depend on the operand.
#pragma once

#include "ring/general/methods/inverse.hpp"

namespace ringmill::ring::inline RINGMILL_TARGET {

// 1 / x modulo a prime p, for 0 < x < p, by Euclid's algorithm. The cofactors alternate in sign, so
// it keeps their absolute values, which are at most p.
RINGMILL_KERNEL_FN uint32_t reciprocal_vartime(uint32_t x, uint32_t p) {
  uint32_t above = p, cofactor = 1, cofactor_above = 0;
  bool negative = false;
  while (x != 1) {
    const uint32_t quotient = above / x, rest = above - quotient * x,
                   next = cofactor_above + quotient * cofactor;
    above = x, x = rest, cofactor_above = cofactor, cofactor = next, negative = !negative;
  }
  return negative ? p - cofactor : cofactor;
}

// x = x - u y modulo p, for at least `count` coefficients. There is no sync.
RINGMILL_KERNEL_FN void subtract_multiple_vartime(uint32_t* x, const uint32_t* y, int count,
                                                  ShoupConstant u, uint32_t p) {
  const auto update = [&](auto f) {
    team::each_word(count, [&](int i) { put(x + i, f(get(x + i), get(y + i))); });
  };
  if (p == 2) return update([](Word a, Word b) { return a ^ b; });
  if (u.w == 1) return update([=](Word a, Word b) { return sub_mod(a, b, p); });
  if (u.w == p - 1) return update([=](Word a, Word b) { return add_mod(a, b, p); });
  update([=](Word a, Word b) { return sub_mod(a, mul_shoup(b, u, p), p); });
}

// The source's f or g, with its cofactor: a cofactor = x^k value. Zeros follow both polynomials.
struct Remainder {
  uint32_t* value;
  int degree;
  uint32_t* cofactor;
};

// out = 1 / a modulo the prime of `field`, and returns whether that exists. `temp` has 6 rows of at
// least n + 33 words. Ends with a sync.
//
// The source's b is f.cofactor, and its c is g.cofactor. Every step keeps
// deg b + deg g <= n and deg c + deg f <= n. Moving a pointer divides f by x, or multiplies c by x,
// and no pointer moves more than n times.
RINGMILL_KERNEL_NOINLINE bool almost_inverse_vartime(uint32_t* out, const uint32_t* a,
                                                     uint32_t* temp, int row_words, Shape field) {
  const Modulus m = field.modulus;
  const int n = field.n;
  const uint32_t p = m.q;
  Remainder f = {.value = temp, .degree = n - 1, .cofactor = temp + 3 * row_words};
  Remainder g = {.value = temp + row_words, .degree = n, .cofactor = temp + 5 * row_words};
  team::generate(temp, 6 * row_words, [](int /*i*/) { return Word{}; });
  team::generate(f.value, n, [&](int i) { return reduce(get(a + i), m); });
  if (team::is_leader()) f.cofactor[0] = g.value[n] = 1, g.value[0] = field.negacyclic ? 1 : p - 1;
  team::sync();

  int k = 0;
  uint32_t reciprocal = field.negacyclic ? 1 : p - 1;  // of g[0]
  for (int step = 1;; ++step) {
    while (f.degree >= 0 && f.value[f.degree] == 0) --f.degree;
    if (f.degree < 0 || (step % 16 == 0 && team_should_stop(n))) {
      team::sync();
      return false;
    }
    for (; f.value[0] == 0; ++k) ++f.value, --f.degree, --g.cofactor;
    if (f.degree == 0) break;
    if (f.degree < g.degree) {
      const Remainder lower = f;
      f = g, g = lower;
      reciprocal = reciprocal_vartime(g.value[0], p);
    }
    const ShoupConstant u =
        p == 2 ? ShoupConstant{} : shoup_constant(uint64_t{f.value[0]} * reciprocal, p);
    team::sync();
    subtract_multiple_vartime(f.value, g.value, g.degree + 1, u, p);
    subtract_multiple_vartime(f.cofactor, g.cofactor, n - f.degree + 1, u, p);
    team::sync();
  }

  // Dividing by x^k takes each coefficient round the ring at most twice, since k < 2n.
  team::each(n, [&](int i) {
    const int turns = (i + k >= n) + (i + k >= 2 * n);
    const uint32_t x = f.cofactor[i + k - turns * n];
    out[i] = field.negacyclic && turns == 1 ? p - x : x;
  });
  team::sync();
  const ShoupConstant scale = shoup_constant(reciprocal_vartime(f.value[0], p), p);
  team::generate(out, n, [&](int i) { return mul_shoup(get(out + i), scale, p); });
  return true;
}

// The operation. Its results and verdicts are those of Inverse.
class AlmostInverse : public InverseBase {
 public:
  using InverseBase::InverseBase;

  RINGMILL_KERNEL_FN void operator()(const Job& job, const WorkUnit& unit) const {
    invert(job, unit, [&](uint32_t* out, const uint32_t* a, uint32_t* temp) {
      return almost_inverse_vartime(
          out, a, temp, row_words_,
          {.n = shape_.n, .negacyclic = shape_.negacyclic, .modulus = field_});
    });
  }
};

}  // namespace ringmill::ring::inline RINGMILL_TARGET
