// The stages that treat each coefficient alone, or only move it. `to` may be an operand of Unary,
// Binary and Scale. CT: leaks nothing, except whether a bound is broken.
#pragma once

#include "ring/wide/polys.hpp"

namespace ringmill::ring::wide::inline RINGMILL_TARGET {

// Writes f(i, x...) to a limb, where x... are the residues at index i of each of `from`.
template <class T, class F, class... From>
RINGMILL_KERNEL_FN void map_limb(Place place, Span span, const Modulus<T>& m, const Polys& to, F f,
                                 const From&... from) {
#ifdef RINGMILL_ON_CPU
  // On the CPU, the tests of the formats would take longer than the usual format's arithmetic.
  const auto is_plain = [&](const Polys& polys) {
    return polys.format.width == sizeof(T) && !polys.format.is_signed && polys.length >= span.end;
  };
  if (span.end % kLaneCount<Vector<T>> == 0 && is_plain(to) && (is_plain(from) && ...)) {
    const auto loop = [&, out = to.at<T>(place)](auto residue, const auto*... in) {
      span.each([&](int i) { put(out + i, f(i, residue(get(in + i))...)); });
    };
    return (from.format.is_reduced && ...)
               ? loop([](Vector<T> x) { return x; }, from.template at<T>(place)...)
               : loop([&](Vector<T> x) { return reduce(x, m); }, from.template at<T>(place)...);
  }
#endif
  [&, write = Writer<T>(to, place)](const auto... read) {
    span.each([&](int i) { write(i, f(i, read(i)...)); });
  }(Reader<T>(from, place, m)...);
}

enum class UnaryKind { copy, negate, centre, two_minus };

template <class T>
struct Unary {
  RINGMILL_KERNEL_FN void operator()(Place place, Span span) const {
    const Modulus<T> m = moduli[place.limb];
    const auto f = [&m, kind = kind](int i, Vector<T> x) {
      if (kind == UnaryKind::copy) return x;
      if (kind == UnaryKind::centre) return centre(x, m);
      // The polynomial 2 - a is for Newton's iteration, and so for q > 2.
      const Vector<T> constant = broadcast<T>(kind == UnaryKind::two_minus ? 2 : 0), zero = {};
      return sub_mod(if_less(zero, lane_indices<T>(i), zero, constant), x, m.q);
    };
    map_limb(place, span, m, to, f, from);
  }

  UnaryKind kind;
  Polys to, from;
  const Modulus<T>* moduli;
};

enum class BinaryKind { add, subtract, multiply };

template <class T>
struct Binary {
  RINGMILL_KERNEL_FN void operator()(Place place, Span span) const {
    const Modulus<T> m = moduli[place.limb];
    const auto f = [&m, kind = kind](int /*i*/, Vector<T> x, Vector<T> y) {
      if (kind == BinaryKind::multiply) return mul_mod(x, y, m);
      return sub_mod(x, kind == BinaryKind::add ? m.q - y : y, m.q);
    };
    map_limb(place, span, m, to, f, needed(a), needed(b));
  }

  // mul_mod takes any unsigned words, so those need no reducing.
  RINGMILL_KERNEL_FN Polys needed(Polys operand) const {
    operand.format.is_reduced |= kind == BinaryKind::multiply && !operand.format.is_signed;
    return operand;
  }

  BinaryKind kind;
  Polys to, a, b;
  const Modulus<T>* moduli;
};

template <class T>
struct Scale {
  RINGMILL_KERNEL_FN void operator()(Place place, Span span) const {
    const Modulus<T> m = moduli[place.limb];
    const auto f = [&m, k = scalars[place.limb]](int /*i*/, Vector<T> x) {
      return mul_shoup(x, k, m.q);
    };
    map_limb(place, span, m, to, f, from);
  }

  Polys to, from;
  const Modulus<T>* moduli;
  ShoupPair<T> scalars[sizeof(T) == 8 ? kMaxLimbs : 1] = {};
};

// Fails each item that has a centred coefficient outside [-bound, bound].
template <class T>
struct CheckBound {
  RINGMILL_KERNEL_FN void operator()(Place place, Span span) const {
    const Modulus<T> m = moduli[place.limb];
    const Reader<T> read(from, place, m);
    const Vector<T> limit = broadcast(bound), zero = {};
    Vector<T> outside = {};
    span.each([&](int i) {
      const Vector<T> x = read(i);
      outside |= if_less(limit, x, if_less(limit, m.q - x, limit, zero), zero);
    });
    // This branch reveals a broken bound, which is an error that the caller is told of anyway.
    if (any_lane_set(outside)) failures.report(place.item);
  }

  Polys from;
  const Modulus<T>* moduli;
  T bound;
  Failures failures;
};

// Writes a x^n and then a, which is 2n residues. The product x^k a, for 0 <= k <= n, is then the n
// residues from n - k on.
template <class T>
struct Unroll {
  RINGMILL_KERNEL_FN void operator()(Place place, Span span) const {
    const Modulus<T> m = moduli[place.limb];
    const Reader<T> read(from, place, m);
    const Writer<T> write_lower(lower, place), write_upper(upper, place);
    span.each([&](int i) {
      const Vector<T> x = read(i);
      write_lower(i, negacyclic ? sub_mod(Vector<T>{}, x, m.q) : x), write_upper(i, x);
    });
  }

  Polys lower, upper, from;
  const Modulus<T>* moduli;
  bool negacyclic;
};

// to[i] = from[table[i]]. With no table, the index is n + i multiplier modulo 2n. That applies the
// automorphism x -> x^(1 / multiplier) to a polynomial that Unroll has written.
template <class T>
struct Permute {
  RINGMILL_KERNEL_FN void operator()(Place place, Span span) const {
    const T* source = from.at<T>(place);
    const Writer<T> write(to, place);
    const auto n = static_cast<T>(to.length);
    span.each([&](int i) {
      const Vector<T> index =
          table != nullptr
              ? get(table + i)
              : add_mod(mul_shoup(lane_indices<T>(i), multiplier, 2 * n), broadcast(n), 2 * n);
      write(i, gather(source, index));
    });
  }

  Polys to, from;
  const T* table;
  ShoupPair<T> multiplier = {};
};

}  // namespace ringmill::ring::wide::inline RINGMILL_TARGET
