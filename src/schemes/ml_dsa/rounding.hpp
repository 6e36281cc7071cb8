// ML-DSA's norm checks, high and low bits, and hints (FIPS 204, section 7.4), on one Word at a
// time. CT: leaks nothing, except as marked.
#pragma once

#include "ring/fixed/poly.hpp"
#include "schemes/ml_dsa/params.hpp"

namespace ringmill::ml_dsa::inline RINGMILL_TARGET {

using namespace fixed;
using W = Word<Rq>;
using Group = PolyGroup<Rq>;

// Negative where |x| >= bound. A norm check ors these together and calls any_negative once.
RINGMILL_KERNEL_FN W norm_margin(W x, int bound) { return (bound - 1 - x) | (bound - 1 + x); }

// Negative in some lane if this thread holds a coefficient of x with |x| >= bound.
RINGMILL_KERNEL_FN W norm_margin(const Poly<Rq>& x, int bound) {
  return or_over_words([=](W word) { return norm_margin(word, bound); }, x);
}

// Whether x is negative in any lane of the Subwarp. Collective.
// CT: leaks the answer, which rejects an attempt, a signature or a key.
template <class Threads = Group>
RINGMILL_KERNEL_FN bool any_negative(W x) {
  return ct::declassify(Threads::any_bits(sign_mask(x)));  // a rejection may show
}

// Power2Round, Algorithm 35, for r in [0, q). This is r1.
RINGMILL_KERNEL_FN W power2round_high(W r) { return (r + ((1 << (kD - 1)) - 1)) >> kD; }

// And this is 2^(d-1) - r0, the form in which skEncode packs it.
RINGMILL_KERNEL_FN W power2round_low_field(W r) {
  return ~(r + ((1 << (kD - 1)) - 1)) & ((1 << kD) - 1);
}

struct Decomposed {
  W r1;  // HighBits, Algorithm 37
  W r0;  // LowBits, Algorithm 38
};

// Decompose, Algorithm 36, for r in [0, q). It finds floor((r + gamma2 - 1) / (2 gamma2)) without a
// division: 2 gamma2 is a multiple of 2^9, and the reciprocal is exact for the 15 bits that remain.
// A quotient of m is the algorithm's special case, where r1 = 0 and r0 is one less.
RINGMILL_KERNEL_FN Decomposed decompose(const Params& p, W r) {
  const W quotient =
      mul_low((r + (p.gamma2 - 1)) >> 9, broadcast<Rq>(p.decompose_reciprocal)) >> 25;
  const W wraps = sign_mask(p.m - 1 - quotient);
  return {quotient & ~wraps, r - mul_low(quotient, broadcast<Rq>(2 * p.gamma2)) + wraps};
}

// 2 r0, plus 1 if r1 = 0. That is all that make_hint needs to know about r.
RINGMILL_KERNEL_FN W tagged_low_bits(Decomposed r) { return r.r0 + r.r0 - sign_mask(r.r1 - 1); }

// MakeHint, Algorithm 39, in another form: 1 if r + e has other high bits than r, and otherwise 0.
// x is tagged_low_bits(r) + 2 e. The high bits stay while r0 + e is in (-gamma2, gamma2]. If r1 = 0
// they also stay at -gamma2, by Decompose's special case.
RINGMILL_KERNEL_FN W make_hint(const Params& p, W x) {
  return -sign_mask((2 * p.gamma2 + 1 - x) | (2 * p.gamma2 - 1 + x));
}

// UseHint, Algorithm 40, for r in [0, q): (r1 + 1) mod m or (r1 - 1) mod m where h is 1. Half of
// v = ceil(r / gamma2) is r1 modulo m, and v is odd exactly when r0 > 0. The reciprocal is exact
// for these 16 bits too, but the product may reach the sign bit.
RINGMILL_KERNEL_FN W use_hint(const Params& p, W h, W r) {
  const W v = mul_low((r + (p.gamma2 - 1)) >> 8, broadcast<Rq>(p.decompose_reciprocal)) >> 25;
  // If h is 1, adding 1 to an odd v or -1 to an even one moves its half in the right direction.
  const W moved = ((v & 127) + (-h & (((v & 1) << 1) - 1))) >> 1;
  return plus_if_negative(plus_if_negative(moved, p.m) - p.m, p.m);
}

}  // namespace ringmill::ml_dsa::inline RINGMILL_TARGET
