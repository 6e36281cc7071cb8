// The stages that multiply: in the NTT domain, and without a transform.
#pragma once

#include "batch/job.hpp"
#include "ring/wide/butterflies.hpp"

namespace ringmill::ring::wide::inline RINGMILL_TARGET {

// Entry r of `to` is row r of a matrix times a vector, all in the NTT domain, as results of
// `product`. With gammas the transform is one layer short, and pairs of residues are multiplied
// modulo x^2 - gamma. CT: leaks nothing.
template <class T>
struct SumOfProducts {
  RINGMILL_KERNEL_FN void operator()(Place place, Span span) const {
    const Prime<T>& prime = primes[place.limb];
    const T* first_a = matrix.at<T>({place.item, place.entry * columns, place.limb});
    const T* first_b = vector.at<T>({place.item, 0, place.limb});
    const uint64_t a_step = matrix.entry_stride / sizeof(T),
                   b_step = vector.entry_stride / sizeof(T);
    const T* gamma = gammas ? gammas + place.limb * padded(to.length) : nullptr;
    T* out = to.at<T>(place);
    with_products(prime, [=, m = prime.modulus, columns = columns](const auto& arithmetic) {
      span.each([&](int i) {
        Vector<T> sum = {}, upper = {};
        const T *a = first_a, *b = first_b;
        const auto add = [&](Vector<T>& total, Vector<T> x, Vector<T> y) {
          total = add_mod(total, arithmetic.product(x, y), m.q);
        };
        for (uint32_t c = 0; c < columns; ++c, a += a_step, b += b_step) {
          if (gamma == nullptr) {
            add(sum, get(a + i), get(b + i));
          } else {  // (a0 b0 + gamma a1 b1, a0 b1 + a1 b0)
            add(sum, get_paired<~1, 0>(a, i), get(b + i));
            add(upper, get_paired<~1, 1>(a, i), get_paired<~0, 1>(b, i));
          }
        }
        put(out + i, gamma ? add_mod(sum, mul_mod(upper, get(gamma + i), m), m.q) : sum);
      });
    });
  }

  Polys to, matrix, vector;
  uint32_t columns;
  const Prime<T>* primes;
  const T* gammas;
};

// The product of two incomplete transforms: each run of `degree` residues is a polynomial modulo
// x^degree - gamma. CT: leaks nothing.
template <class T>
struct FactorProducts {
  RINGMILL_KERNEL_FN void operator()(Place place, Span span) const {
    using V = Vector<T>;
    const Modulus<T> m = moduli[place.limb];
    const T *x = a.at<T>(place), *y = b.at<T>(place);
    const T* gamma = gammas + place.limb * padded(to.length);
    const Writer<T> write(to, place);
    span.each([&](int i) {
      V sum = {}, wrapped = {};
      if (degree == 2) {
        sum = mul_mod(get_paired<~1, 0>(x, i), get(y + i), m);
        wrapped = mul_mod(get_paired<~1, 1>(x, i), get_paired<~0, 1>(y, i), m);
      } else if (!should_stop(static_cast<int>(degree))) {
        const V power = lane_indices<T>(i) & (degree - 1), first = lane_indices<T>(i) - power;
        for (T j = 0; j < degree; ++j) {
          const V term =
              mul_mod(gather(x, first + j), gather(y, first + ((power - j) & (degree - 1))), m);
          const V wraps = if_less(power, broadcast(j), term, V{});
          sum = add_mod(sum, term - wraps, m.q), wrapped = add_mod(wrapped, wraps, m.q);
        }
      }
      write(i, add_mod(sum, mul_mod(wrapped, get(gamma + i), m), m.q));
    });
  }

  Polys to, a, b;
  const Modulus<T>* moduli;
  const T* gammas;
  T degree;
};

// All n^2 products, summed in three words. `b` is from Unroll. CT: leaks nothing.
struct Schoolbook {
  RINGMILL_KERNEL_FN void operator()(Place place, Span span) const {
    using V = Lanes64;
    const Modulus<uint64_t> m = moduli[place.limb];
    const int n = to.length;
    const uint64_t *x = a.at<uint64_t>(place), *y = b.at<uint64_t>(place) + n;
    const Writer<uint64_t> write(to, place);
    span.each([&](int i) {
      if (should_stop(n)) return;
      V low = {}, middle = {}, high = {};
      for (int j = 0; j < n; ++j) {
        const V u = broadcast(x[j]), v = get(y + i - j), lower = mul_wrapping(u, v);
        low += lower;
        const V upper = mul_high(u, v), carried = if_less(low, lower, upper + 1, upper);
        middle += carried;
        high = if_less(middle, carried, high + 1, high);
      }
      write(i, reduce(low, reduce(middle, high, m), m));
    });
  }

  Polys to, a, b;
  const Modulus<uint64_t>* moduli;
};

// A sum of shifts of b, which is from Unroll, with one for each position. CT: leaks the positions.
struct SumOfShifts {
  RINGMILL_KERNEL_FN void operator()(Place place, Span span) const {
    const uint64_t q = moduli[place.limb].q;
    const int n = to.length;
    const uint32_t* list = positions.at<uint32_t>({place.item, 0, 0});
    const uint64_t* y = b.at<uint64_t>(place) + n;
    const Writer<uint64_t> write(to, place);
    span.each([&](int i) {
      if (should_stop(positions.length)) return;
      Lanes64 sum = {};
      for (int j = 0; j < positions.length; ++j) {
        const uint64_t k = read_integer(list + j, sizeof *list);
        if (k >= static_cast<uint64_t>(n)) return failures.report(place.item);
        const Lanes64 term = get(y + i - k);
        sum = sub_mod(sum, j < plus_count ? q - term : term, q);
      }
      write(i, sum);
    });
  }

  Polys to, positions, b;
  int plus_count;
  const Modulus<uint64_t>* moduli;
  Failures failures;
};

}  // namespace ringmill::ring::wide::inline RINGMILL_TARGET
