// The stages of inversion. `refusals` has a word for each limb, which is not zero if that limb has
// no inverse. CT: leaks only whether the inverse exists, for each limb.
#pragma once

#include "batch/job.hpp"
#include "ring/general/methods/divsteps.hpp"
#include "ring/wide/butterflies.hpp"

namespace ringmill::ring::wide::inline RINGMILL_TARGET {

// Modulo x^2 - gamma, 1 / (a0 + a1 x) is the conjugate a0 - a1 x over the norm a0^2 - gamma a1^2.
// This writes the conjugate, and the norm in both places of the pair.
template <class T>
struct ConjugateAndNorm {
  RINGMILL_KERNEL_FN void operator()(Place place, Span span) const {
    const Modulus<T> m = primes[place.limb].modulus;
    const T *a = from.at<T>(place), *gamma = gammas + place.limb * padded(from.length);
    span.each([&](int i) {
      const Vector<T> a0 = get_paired<~1, 0>(a, i), a1 = get_paired<~1, 1>(a, i), zero = {};
      const Vector<T> twisted = mul_mod(mul_mod(a1, a1, m), get_paired<~1, 0>(gamma, i), m);
      put(norms.at<T>(place) + i, sub_mod(mul_mod(a0, a0, m), twisted, m.q));
      put(conjugates.at<T>(place) + i,
          if_less(zero, lane_indices<T>(i) & 1, sub_mod(zero, a1, m.q), a0));
    });
  }

  Polys conjugates, norms, from;
  const Prime<T>* primes;
  const T* gammas;
};

// Inverts the first n residues of each limb of `tree`, which has room for 2n. Lane i takes those at
// i, i + lanes, i + 2 lanes and so on, and needs only one exponentiation for them (Montgomery's
// trick). It multiplies them in pairs, level by level, inverts the product of all, and goes back.
template <class T>
struct InvertValues {
  RINGMILL_KERNEL_FN void operator()(Place place, Span span) const {
    const Prime<T>& prime = primes[place.limb];
    T* refusal = refusals.at<T>(place);
    with_products(prime, [=, x = tree.at<T>(place), n = n, lanes = lanes,
                          exponent = prime.totient - 1](const auto& arithmetic) {
      using V = Vector<T>;
      const auto times = [&](V a, V b) { return arithmetic.product(a, b); };
      span.each([&](int i) {
        T* level = x + i;
        for (int half = n / 2; half >= lanes; level += 2 * half, half /= 2) {
          for (int j = 0; j < half; j += lanes)
            put(level + 2 * half + j, times(get(level + j), get(level + half + j)));
        }
        // Euler's theorem gives the inverse. Each product divides by a constant, and the two with
        // `one` make up for that.
        const V total = get(level), one = broadcast(T{1}), zero = {};
        V inverse = total;
        for (int bit = floor_log2(exponent) - 1; bit >= 0; --bit) {
          inverse = times(inverse, inverse);
          if ((exponent >> bit & 1) != 0) inverse = times(inverse, total);
        }
        const V error = times(times(inverse, total), one) ^ one;
        if (any_lane_set(if_less(lane_indices<T>(i), broadcast<T>(lanes), error, zero)))
          *refusal = 1;
        put(level, times(times(inverse, one), one));
        for (int half = lanes; half < n; half *= 2) {
          level -= 2 * half;
          for (int j = 0; j < half; j += lanes) {
            const V left = get(level + j), right = get(level + half + j);
            const V both = get(level + 2 * half + j);
            put(level + j, times(both, right)), put(level + half + j, times(both, left));
          }
        }
      });
    });
  }

  Polys tree, refusals;
  int n, lanes;
  const Prime<T>* primes;
};

// Replaces a by its inverse modulo the prime of q. A whole team calls it.
struct Divsteps {
  RINGMILL_KERNEL_FN void operator()(Place place) const {
    uint64_t* x = a.at<uint64_t>(place);
    const ct::Mask exists =
        invert_modulo_prime(x, x, temp.at<uint64_t>(place), a.length, negacyclic, field, p_inverse);
    // The caller is told whether there is an inverse.
    if (team::is_leader()) *refusals.at<uint64_t>(place) = !ct::declassify(exists);
  }

  Polys a, temp, refusals;
  bool negacyclic;
  Modulus<uint64_t> field;
  uint64_t p_inverse;
};

// Gives each item its verdict. One that has no inverse gets a result of zeros.
template <class T>
struct Verdicts {
  RINGMILL_KERNEL_FN void operator()(Place place, Span span) const {
    T refused = 0;
    for (uint32_t limb = 0; limb < limbs; ++limb) refused |= *refusals.at<T>({place.item, 0, limb});
    if (place.limb == 0 && span.begin == 0) {
      if (verdicts.present) verdicts.data[place.item * verdicts.stride] = refused == 0;
      if (refused != 0) failures.report(place.item);
    }
    const Writer<T> write(to, place);
    if (refused != 0) span.each([&](int i) { write(i, Vector<T>{}); });
  }

  Polys to, refusals;
  uint32_t limbs;
  Rows verdicts;
  Failures failures;
};

}  // namespace ringmill::ring::wide::inline RINGMILL_TARGET
