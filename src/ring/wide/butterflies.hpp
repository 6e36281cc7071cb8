// The arithmetic of the transforms. The forward one uses Cooley-Tukey butterflies, and takes
// natural order to bit-reversed order. The inverse uses Gentleman-Sande butterflies, and takes it
// back. Each Reduction has a class, which serves primes below a limit:
//
//   Reduction    32-bit lanes   64-bit lanes   Product with a twiddle factor
//   ifma                        2^50, CPU      Shoup's, with AVX-512 IFMA
//   doubles                     2^50, GPU      exact, by fused multiply-adds
//   lazy         2^30           2^61           Shoup's
//   lazy_by_ifma                2^61, CPU      the same, with IFMA for the quotient
//   tight        2^31           2^62           Shoup's, and one more conditional subtraction
//   montgomery   2^32           2^64           Montgomery's, and every sum is reduced
//
// Between layers, a class keeps values in a form of its own. Its functions are:
//   enter(x)                  converts a residue to that form, and leave(x) converts it back;
//   accept(x, modulus)        converts any word to it for the forward transform;
//   forward(x, y, w, step)    (x, y) = (x + w y, x - w y);
//   inverse(x, y, w, step)    (x, y) = (x + y, w (x - y));
//   leave_scaled(x, w)        gives the residue of w x;
//   product(a, b)             multiplies two residues, and divides by a constant (Prime::scale).
//                             On the CPU, a may also be a value of the forward transform.
// `step` is the layer's number within a pass.
//
// CT: leaks nothing. A GPU's double-precision instructions take a fixed time.
#pragma once

#include <cmath>

#include "ring/wide/host/ntt_plan.hpp"
#include "ring/wide/polys.hpp"

namespace ringmill::ring::wide::inline RINGMILL_TARGET {

// A constant for each lane, in the form of Prime's twiddle factors.
template <class T>
struct Twiddle {
  RINGMILL_KERNEL_FN static Twiddle of(ShoupPair<T> pair) {
    return {broadcast(pair.w), broadcast(pair.quotient)};
  }

  Vector<T> w, quotient;
};

// x mod q, for any x. With 64-bit lanes the result is only below 4q, which is quicker.
template <class T>
RINGMILL_KERNEL_FN Vector<T> reduce_for_forward(Vector<T> x, const Modulus<T>& m) {
  if constexpr (sizeof(T) == 8) {
    if (has_short_quotient(m.q)) return reduce_below_4q(x, m);
  }
  return reduce(x, m);
}

// Harvey's lazy butterflies. `Multiplier` gives products in [0, B), where B = kMultiple p. Values
// stay below 2B in the forward transform, and below B in the inverse.
template <class Multiplier, class T = typename Multiplier::Residue>
struct Harvey : Multiplier {
  using V = Vector<T>;
  using Multiplier::kMultiple, Multiplier::multiply, Multiplier::p;

  RINGMILL_KERNEL_FN explicit Harvey(const Prime<T>& prime)
      : Multiplier(), bound_(kMultiple == 2 ? prime.twice_p : kMultiple * prime.modulus.q) {
    p = prime.modulus.q, this->p_inverse = prime.p_inverse;
  }

  RINGMILL_KERNEL_FN V accept(V x, const Modulus<T>& m) const { return reduce_for_forward(x, m); }
  RINGMILL_KERNEL_FN V enter(V x) const { return x; }
  RINGMILL_KERNEL_FN V leave(V x) const { return below_p(reduce_once(x, bound_)); }
  RINGMILL_KERNEL_FN V leave_scaled(V x, const Twiddle<T>& w) const {
    return below_p(multiply(x, w));
  }

  RINGMILL_KERNEL_FN void forward(V& x, V& y, const Twiddle<T>& w, int /*step*/) const {
    const V left = reduce_once(x, bound_), right = multiply(y, w);
    x = left + right, y = left - right + bound_;
  }

  RINGMILL_KERNEL_FN void inverse(V& x, V& y, const Twiddle<T>& w, int /*step*/) const {
    const V difference = x - y + bound_;
    x = reduce_once(x + y, bound_), y = multiply(difference, w);
  }

 private:
  RINGMILL_KERNEL_FN V below_p(V x) const {
    RINGMILL_UNROLL
    for (T multiple = kMultiple / 2; multiple != 0; multiple /= 2) x = reduce_once(x, multiple * p);
    return x;
  }

  T bound_;  // B
};

// Shoup's product is below 2p. With 64-bit lanes its quotient is only estimated, which saves a
// quarter of the work and makes that 4p. `IsTight` halves the bound again.
template <class T, bool IsTight>
struct ShoupMultiplier {
  using Residue = T;
  using V = Vector<T>;
  static constexpr T kMultiple = (sizeof(T) == 8 ? 4 : 2) / (IsTight ? 2 : 1);

  RINGMILL_KERNEL_FN V multiply(V x, const Twiddle<T>& w) const {
    V lazy;
    if constexpr (sizeof(T) == 8) {
      lazy = sum_of_products_wrapping(x, w.w, estimate_mul_high(x, w.quotient), broadcast(0 - p));
    } else {
      lazy = value_barrier(mul_shoup_lazy(x, w, p));
    }
    return IsTight ? reduce_once(lazy, kMultiple * p) : lazy;
  }

  RINGMILL_KERNEL_FN V product(V a, V b) const {
    return mul_montgomery(a, b, mul_wrapping(b, broadcast(p_inverse)), p);
  }

  T p, p_inverse;
};

template <class T>
struct Montgomery : ShoupMultiplier<T, false> {
  using V = Vector<T>;
  using ShoupMultiplier<T, false>::p;

  RINGMILL_KERNEL_FN explicit Montgomery(const Prime<T>& prime)
      : ShoupMultiplier<T, false>{prime.modulus.q, prime.p_inverse} {}

  RINGMILL_KERNEL_FN V accept(V x, const Modulus<T>& m) const { return reduce(x, m); }
  RINGMILL_KERNEL_FN V enter(V x) const { return x; }
  RINGMILL_KERNEL_FN V leave(V x) const { return x; }
  RINGMILL_KERNEL_FN V leave_scaled(V x, const Twiddle<T>& w) const {
    return mul_montgomery(x, w.w, w.quotient, p);
  }

  RINGMILL_KERNEL_FN void forward(V& x, V& y, const Twiddle<T>& w, int /*step*/) const {
    const V right = leave_scaled(y, w);
    y = sub_mod(x, right, p), x = add_mod(x, right, p);
  }

  RINGMILL_KERNEL_FN void inverse(V& x, V& y, const Twiddle<T>& w, int /*step*/) const {
    const V difference = sub_mod(x, y, p);
    x = add_mod(x, y, p), y = leave_scaled(difference, w);
  }
};

#if defined(RINGMILL_X86_AVX512)

// x - m in the lanes that have any of these bits, and otherwise x.
RINGMILL_INLINE U64 subtract_if_any(U64 x, uint64_t bits, uint64_t m) {
  const auto lanes = _mm512_test_epi64_mask(__m512i(x), __m512i(broadcast(bits)));
  return U64(_mm512_mask_sub_epi64(__m512i(x), lanes, __m512i(x), __m512i(broadcast(m))));
}

// Shoup's and Montgomery's products with the radix 2^52.
struct IfmaMultiplier {
  using Residue = uint64_t;
  static constexpr uint64_t kMultiple = 2, kMask = (uint64_t{1} << 52) - 1;

  // sum + x w mod p, where the second term is in [0, 2p). Only the low 52 bits of x count, and only
  // those of the result are right.
  RINGMILL_INLINE U64 multiply_add(U64 sum, U64 x, const Twiddle<uint64_t>& w) const {
    const U64 quotient = multiply_add_52<true>(U64{}, x, w.quotient);
    return multiply_add_52<false>(multiply_add_52<false>(sum, x, w.w), quotient, broadcast(0 - p));
  }

  RINGMILL_INLINE U64 multiply(U64 x, const Twiddle<uint64_t>& w) const {
    return multiply_add(U64{}, x, w) & kMask;
  }

  RINGMILL_INLINE U64 product(U64 a, U64 b) const {
    const U64 m =
        multiply_add_52<false>(U64{}, multiply_add_52<false>(U64{}, a, b), broadcast(p_inverse));
    return reduce_once(
        multiply_add_52<true>(broadcast(p), a, b) - multiply_add_52<true>(U64{}, m, broadcast(p)),
        p);
  }

  uint64_t p, p_inverse;
};

// In the forward transform, a value is the low 52 bits of its lane, and the other bits hold
// anything. That saves masking. Subtracting 2p from a value of 2^51 or more leaves any value below
// 2^52 - 2p, to which a butterfly adds at most 2p.
struct Ifma : Harvey<IfmaMultiplier> {
  RINGMILL_INLINE explicit Ifma(const Prime<uint64_t>& prime)
      : Harvey(prime), reciprocal_(prime.modulus.one.quotient) {}

  // The estimate of x / p is within 3. Requires p > 2^12.
  RINGMILL_INLINE U64 accept(U64 x, const Modulus<uint64_t>& /*m*/) const {
    return less_multiple(x, multiply_add_52<true>(U64{}, x >> 12, broadcast(reciprocal_)));
  }

  RINGMILL_INLINE U64 leave(U64 x) const {
    const U64 quotient = multiply_add_52<true>(U64{}, x, broadcast(reciprocal_ >> 12));
    return reduce_once(less_multiple(x, quotient) & kMask, p);
  }

  RINGMILL_INLINE void forward(U64& x, U64& y, const Twiddle<uint64_t>& w, int /*step*/) const {
    const U64 left = subtract_if_any(x, uint64_t{1} << 51, 2 * p);
    x = multiply_add(left, y, w), y = value_barrier(left + left + 2 * p) - x;
  }

 private:
  RINGMILL_INLINE U64 less_multiple(U64 x, U64 quotient) const {
    return multiply_add_52<false>(x, quotient, broadcast(0 - p));
  }

  uint64_t reciprocal_;  // floor(2^64 / p)
};

// ShoupMultiplier, whose quotient IFMA estimates in half the instructions. Let x = x1 2^52 + x0,
// and the constant's quotient be u1 2^12 + u0. The estimate leaves out x0 u0, and is as close.
struct IfmaQuotientMultiplier : ShoupMultiplier<uint64_t, false> {
  RINGMILL_INLINE U64 multiply(U64 x, const Twiddle<uint64_t>& w) const {
    const U64 x1 = x >> 52, u1 = w.quotient >> 12;
    const U64 quotient =
        multiply_add_52<true>(multiply_add_52<true>(U64{}, x, u1), x1, w.quotient << 40) +
        mul_wrapping(x1, u1);
    return mul_wrapping(x, w.w) - mul_wrapping(quotient, broadcast(p));
  }
};

#elif !defined(RINGMILL_ON_CPU)

// A value is a double that holds a signed integer, and a twiddle factor is a centred w with w / p.
//
// For |y| <= 4p < 2^52, the rounded quotient is within 5/8 of y w / p. So `multiply` gives at most
// 5p/8, and exactly, since it recovers the product's rounding error. A forward layer adds that much
// to a value, and a pass of four starts by reducing. An inverse layer doubles a value, and every
// second one reduces, as the last of a pass does.
struct Doubles {
  using V = uint64_t;

  RINGMILL_DEVICE explicit Doubles(const Prime<V>& prime)
      : p_(number(enter(prime.modulus.q))), p_inverse_(number(prime.p_inverse)) {}

  // An integer below 2^52 is the mantissa of that number plus 2^52.
  RINGMILL_DEVICE static V enter(V x) { return bits(number(x | bits(0x1p52)) - 0x1p52); }
  RINGMILL_DEVICE static V accept(V x, const Modulus<V>& m) {
    return enter(reduce_for_forward(x, m));
  }
  RINGMILL_DEVICE V leave(V x) const { return residue(reduced(number(x))); }
  RINGMILL_DEVICE V leave_scaled(V x, const Twiddle<V>& w) const {
    return residue(multiply(number(x), number(w.w), number(w.quotient)));
  }

  RINGMILL_DEVICE void forward(V& x, V& y, const Twiddle<V>& w, int step) const {
    const double left = step == 0 ? reduced(number(x)) : number(x);
    const double right = multiply(number(y), number(w.w), number(w.quotient));
    x = bits(left + right), y = bits(left - right);
  }

  RINGMILL_DEVICE void inverse(V& x, V& y, const Twiddle<V>& w, int step) const {
    const double sum = number(x) + number(y), difference = number(x) - number(y);
    x = bits(step % 2 == 0 ? reduced(sum) : sum);
    y = bits(multiply(difference, number(w.w), number(w.quotient)));
  }

  // Here b / p has two roundings, and the quotient is within 3/4.
  RINGMILL_DEVICE V product(V a, V b) const {
    const double w = number(enter(b));
    return residue(multiply(number(enter(a)), w, w * p_inverse_));
  }

 private:
  RINGMILL_DEVICE static double number(V x) { return std::bit_cast<double>(x); }
  RINGMILL_DEVICE static V bits(double x) { return std::bit_cast<V>(x); }

  // The integer nearest to a b, for |a b| <= 2^51.
  RINGMILL_DEVICE static double rounded(double a, double b) {
    return fma(a, b, 0x1.8p52) - 0x1.8p52;
  }

  RINGMILL_DEVICE double reduced(double x) const { return fma(-rounded(x, p_inverse_), p_, x); }

  RINGMILL_DEVICE double multiply(double y, double w, double w_over_p) const {
    const double high = y * w;
    return fma(-rounded(y, w_over_p), p_, high) + fma(y, w, -high);
  }

  // For |x| < p.
  RINGMILL_DEVICE V residue(double x) const {
    return bits(x + (x < 0 ? p_ + 0x1p52 : 0x1p52)) ^ bits(0x1p52);
  }

  double p_, p_inverse_;
};

#endif

// Calls body.operator()<Arithmetic>() for the class of a Reduction.
template <class T, class Body>
void with_reduction(Reduction reduction, Body body) {
  if constexpr (sizeof(T) == 8) {
#if defined(RINGMILL_X86_AVX512)
    if (reduction == Reduction::ifma) return body.template operator()<Ifma>();
    if (reduction == Reduction::lazy_by_ifma)
      return body.template operator()<Harvey<IfmaQuotientMultiplier>>();
#elif !defined(RINGMILL_ON_CPU)
    if (reduction == Reduction::doubles) return body.template operator()<Doubles>();
#endif
  }
  if (reduction == Reduction::lazy)
    return body.template operator()<Harvey<ShoupMultiplier<T, false>>>();
  if (reduction == Reduction::tight)
    return body.template operator()<Harvey<ShoupMultiplier<T, true>>>();
  body.template operator()<Montgomery<T>>();
}

// It is out of line so that the compiler cannot move one of IFMA's instructions ahead of the test
// for them.
#ifdef RINGMILL_X86_AVX512
template <class Body>
RINGMILL_KERNEL_NOINLINE void with_ifma(const Prime<uint64_t>& prime, Body body) {
  body(Harvey<IfmaMultiplier>(prime));
}
#endif

// Calls body(arithmetic), for code that uses only `product`. Three of the classes share that.
template <class T, class Body>
RINGMILL_KERNEL_FN void with_products(const Prime<T>& prime, Body body) {
  if constexpr (sizeof(T) == 8) {
#if defined(RINGMILL_X86_AVX512)
    if (prime.reduction == Reduction::ifma) return with_ifma(prime, body);
#elif !defined(RINGMILL_ON_CPU)
    if (prime.reduction == Reduction::doubles) return body(Doubles(prime));
#endif
  }
  body(Montgomery<T>(prime));
}

// Runs the first `layers` layers of a pass, backwards if IsInverse, on each run of 2^Log vectors in
// v. Layer l has 2^l groups of butterflies, and twiddle(run, l, k) gives the factor of group k.
template <bool IsInverse, int Log, class Arithmetic, class V, int Count, class F>
RINGMILL_KERNEL_FN void butterflies(V (&v)[Count], const Arithmetic& arithmetic, int layers,
                                    F twiddle) {
  RINGMILL_UNROLL
  for (int step = 0; step < Log; ++step) {
    const int layer = IsInverse ? Log - 1 - step : step, distance = 1 << (Log - 1 - layer);
    if (layer >= layers) continue;
    RINGMILL_UNROLL
    for (int pair = 0; pair < Count / 2; ++pair) {
      const int group = pair / distance, first = pair + group * distance;
      const auto w = twiddle(group >> layer, layer, group & ((1 << layer) - 1));
      if constexpr (IsInverse) {
        arithmetic.inverse(v[first], v[first + distance], w, layer);
      } else {
        arithmetic.forward(v[first], v[first + distance], w, layer);
      }
    }
  }
}

// The arguments of a transform. All its arrays have the width of T and the plan's length, and `to`
// may be `from`.
template <class T>
struct Transform {
  NttPlan<T> plan;
  bool is_inverse;
  Polys to, from;
  // For an inverse: whether the values are results of `product`, and if `factor.data` is not null,
  // residues that they are first multiplied by.
  bool is_product = false;
  Polys factor = {};
};

// A product by three complete transforms. `a` writes to inverse.to, and `b` to inverse.factor,
// unless that is prepared already.
template <class T>
struct Product {
  // Runs them one after another, by calls of run(transform).
  template <class Run>
  void in_turn(Run run) const {
    if (!b.from.format.is_prepared) run(b);
    run(a), run(inverse);
  }

  Transform<T> a, b, inverse;
};

// A transform of one limb by one thread, a butterfly at a time. It is for lengths that cannot fill
// the registers of the back end's own transform.
template <class Arithmetic, class T>
RINGMILL_KERNEL_FN void short_transform(const Transform<T>& transform, Place place) {
  const Prime<T>& prime = transform.plan.primes[place.limb];
  const Arithmetic arithmetic(prime);
  const int n = 1 << transform.plan.log_length, layers = transform.plan.layers;
  T* x = transform.to.template at<T>(place);
  for (int i = 0; i < n; ++i) {
    Vector<T> value = residue_of(broadcast(transform.from.template at<T>(place)[i]),
                                 transform.from.format, prime.modulus);
    if (transform.factor.data != nullptr)
      value = arithmetic.product(value, broadcast(transform.factor.template at<T>(place)[i]));
    x[i] = lane_of(arithmetic.enter(value), 0);
  }
  for (int step = 0; step < layers; ++step) {
    const int layer = transform.is_inverse ? layers - 1 - step : step;
    const int log_distance = transform.plan.log_length - 1 - layer, distance = 1 << log_distance;
    for (int pair = 0; pair < n / 2; ++pair) {
      const int group = pair >> log_distance, i = pair + group * distance,
                node = (1 << layer) + group;
      Vector<T> a = broadcast(x[i]), b = broadcast(x[i + distance]);
      transform.is_inverse
          ? arithmetic.inverse(a, b, Twiddle<T>::of(prime.inverse_twiddles[node]), 0)
          : arithmetic.forward(a, b, Twiddle<T>::of(prime.twiddles[node]), 0);
      x[i] = lane_of(a, 0), x[i + distance] = lane_of(b, 0);
    }
  }
  const auto scale = Twiddle<T>::of(transform.is_product ? prime.product_scale : prime.scale);
  for (int i = 0; i < n; ++i) {
    const Vector<T> value = broadcast(x[i]);
    x[i] = lane_of(
        transform.is_inverse ? arithmetic.leave_scaled(value, scale) : arithmetic.leave(value), 0);
  }
}

}  // namespace ringmill::ring::wide::inline RINGMILL_TARGET
