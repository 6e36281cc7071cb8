// Modular arithmetic on vectors V of 32-bit or 64-bit lanes. The radix R is 2^32 or 2^64, and q may
// have any value up to R, which is passed as 0. M is a Modulus (shape.hpp) or a wide::Modulus.
// CT: leaks nothing.
#pragma once

#include "kernel/long_words.hpp"
#include "ring/general/methods/operation.hpp"

namespace ringmill::ring::inline RINGMILL_TARGET {

using words::reduce_once;

// a - b mod q, in [0, q). Requires a < q and b <= q.
template <class V>
RINGMILL_KERNEL_FN V sub_mod(V a, V b, LaneOf<V> q) {
  const V difference = a - b;
  return if_less(a, b, difference + q, difference);
}

// a + b mod q, in [0, q). Requires a < q and b < q. It subtracts q - b so that nothing overflows.
template <class V>
RINGMILL_KERNEL_FN V add_mod(V a, V b, LaneOf<V> q) {
  return sub_mod(a, q - b, q);
}

// x mod m for x in [0, 2m), by one conditional subtraction. If m is 0 it returns x.
RINGMILL_KERNEL_FN Word reduce_once(Word x, uint32_t m) { return smaller(x - m, x); }

// The residue x times the value of x^n in the ring: -1 if it is negacyclic, and otherwise 1.
RINGMILL_KERNEL_FN Word times_x_to_n(Word x, const Shape& shape) {
  return shape.negacyclic ? sub_mod(Word{}, x, shape.modulus.q) : x;
}

// The centred representative of a residue, in [-q/2, q/2), in two's complement.
template <class V, class M>
RINGMILL_KERNEL_FN V centre(V x, const M& m) {
  return if_less(broadcast(m.half), x, x - m.q, x);
}

// Shoup's multiplication by a constant: x w mod q, in [0, 2q), for any x. The estimate
// floor(x quotient / R) is at most 1 below floor(x w / q). The result fits in a lane only if
// q <= R / 2. F is a ShoupPair, or a struct with a w and a quotient for each lane.
template <class V, class F>
RINGMILL_KERNEL_FN V mul_shoup_lazy(V x, const F& factor, LaneOf<V> q) {
  if constexpr (sizeof q == 4) {
    return x * factor.w - mul_high(x, factor.quotient) * q;
  } else {
    return mul_wrapping(x, V{} + factor.w) -
           mul_wrapping(mul_high(x, V{} + factor.quotient), broadcast(q));
  }
}

// x w mod q, in [0, q), for any x and any q. Let r be the lazy product over the integers, and
// f = x quotient mod R. Then f - R < r - q < f, so r - q is negative exactly when it exceeds f
// modulo R.
template <class V>
RINGMILL_KERNEL_FN V mul_shoup(V x, ShoupPair<LaneOf<V>> factor, LaneOf<V> q) {
  const V low = mul_shoup_lazy(x, factor, q) - q;
  return if_less(mul_wrapping(x, broadcast(factor.quotient)), low, low + q, low);
}

// Whether `reduce_below_4q` takes this modulus, for which the quotient of 1 has 32 bits.
RINGMILL_INLINE bool has_short_quotient(uint64_t q) {
  return q > uint64_t{1} << 32 && q <= uint64_t{1} << 62;
}

// x mod q, in [0, 4q), for any x of 64 bits. Its top half estimates x / q within 3.
template <class V, class M>
RINGMILL_KERNEL_FN V reduce_below_4q(V x, const M& m) {
  const V estimate = mul_low_halves(x >> 32, broadcast(m.one.quotient)) >> 32;
  return x + mul_wrapping(estimate, broadcast(0 - m.q));
}

// x mod q, for any x.
template <class V, class M>
RINGMILL_KERNEL_FN V reduce(V x, const M& m) {
  if constexpr (sizeof m.q == 8) {
    if (has_short_quotient(m.q))
      return reduce_once(reduce_once(reduce_below_4q(x, m), 2 * m.q), m.q);
  }
  // Shoup's product with 1 is at most x, so it fits a lane for any q.
  const V q = broadcast(m.q), lazy = x - mul_wrapping(mul_high(x, broadcast(m.one.quotient)), q);
  if constexpr (sizeof m.q == 8) {
    return if_less(lazy, q, lazy, lazy - q);
  } else {
    return reduce_once(lazy, m.q);
  }
}

// (low + R high) mod q.
template <class V, class M>
RINGMILL_KERNEL_FN V reduce(V low, V high, const M& m) {
  return add_mod(reduce(low, m), mul_shoup(high, m.radix, m.q), m.q);
}

// a b mod q, for any a and b.
template <class V, class M>
RINGMILL_KERNEL_FN V mul_mod(V a, V b, const M& m) {
  return reduce(mul_wrapping(a, b), mul_high(a, b), m);
}

// Montgomery's product a b / R mod p, in [0, p), for an odd p. Requires b < p, and takes
// b_over_p = b / p mod R.
template <class V>
RINGMILL_KERNEL_FN V mul_montgomery(V a, V b, V b_over_p, LaneOf<V> p) {
  return sub_mod(mul_high(a, b), mul_high(mul_wrapping(a, b_over_p), broadcast(p)), p);
}

}  // namespace ringmill::ring::inline RINGMILL_TARGET
