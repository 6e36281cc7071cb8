// Moves polynomials between bytes and the CPU's vectors. poly.hpp describes these functions.
#pragma once

#include "ring/fixed/polynomial.hpp"
#include "simd/fields.hpp"

namespace ringmill::fixed::inline RINGMILL_TARGET {

template <class R, Domain D = Domain::coefficients>
RINGMILL_INLINE const Polynomial<R, D>& read(const uint8_t* bytes) {
  return *reinterpret_cast<const Polynomial<R, D>*>(bytes);
}

template <class R, Domain D>
requires(D != Domain::scaled_ntt) RINGMILL_INLINE
    void write(uint8_t* bytes, const Polynomial<R, D>& x) {
  *reinterpret_cast<Polynomial<R, D>*>(bytes) = x;
}

template <class R, int Width, int Period = R::n, Domain D = Domain::coefficients>
RINGMILL_INLINE Polynomial<R, D> unpack(const uint8_t* bytes) {
  Polynomial<R, D> x;
  RINGMILL_UNROLL_FEW
  for (int i = 0; i < kWords<R>; ++i) {
    const int number = i & (kWords<R> * Period / R::n - 1);
    if constexpr (kIs16Bit<R>)
      x.words[i] = I16(get_short_fields<Width>(bytes, number));
    else
      x.words[i] = I32(get_fields<Width>(bytes, number));
  }
  return x;
}

template <int Width, class R, Domain D>
requires(D != Domain::scaled_ntt) RINGMILL_INLINE
    void pack(uint8_t* bytes, const Polynomial<R, D>& x) {
  constexpr int kSize = R::n * Width / 8;
  const auto put_pairs = [=](int number, I16 word) __attribute__((always_inline)) {
    if constexpr (Width < 15) {
      const I32 pairs = dot_pairs(word, I16(splat<U32>(1 | 1 << (16 + Width))));
      put_fields<2 * Width>(bytes, kSize, number, U32(pairs));
    }
  };
  RINGMILL_UNROLL_FEW
  for (int i = 0; i < kWords<R>; ++i) {
    if constexpr (kIs16Bit<R>) {
      put_pairs(i, x.words[i]);
    } else if constexpr (Width >= 15) {
      put_fields<Width>(bytes, kSize, i, U32(x.words[i]));
    } else if (i % 2 == 1) {
      I16 low = I16(x.words[i - 1]), high = I16(x.words[i]);
      unzip(low, high);
      put_pairs(i / 2, low);
    }
  }
}

template <int Period, class R>
RINGMILL_INLINE Poly<R> sum_of_periods(Poly<R> x) {
  constexpr int kApart = kWords<R> * Period / R::n;
  for (int i = kApart; i < kWords<R>; ++i) x.words[i % kApart] += x.words[i];
  for (int i = kApart; i < kWords<R>; ++i) x.words[i] = x.words[i % kApart];
  return x;
}

}  // namespace ringmill::fixed::inline RINGMILL_TARGET
