// Arithmetic modulo a fixed prime on the CPU, in signed vector lanes of 16 or 32 bits. poly.hpp
// gives the ranges that callers rely on.
#pragma once

#include "kernel/subwarp.hpp"
#include "ring/dot_multiply.hpp"
#include "ring/fixed/ring_params.hpp"

namespace ringmill::fixed::inline RINGMILL_TARGET {

template <class R>
constexpr bool kIs16Bit = sizeof(typename R::Storage) == 2;
template <class R>
using Word = std::conditional_t<kIs16Bit<R>, I16, I32>;
using Bits = U32;

// One thread holds a whole polynomial, as kWords vectors.
template <class R>
constexpr int kWords = R::size / kVectorBytes;
template <class R>
constexpr int kThreads = 1;

template <class R>
RINGMILL_INLINE Word<R> broadcast(int32_t value) {
  return value_barrier(splat<Word<R>>(value));
}

// All ones in the negative lanes, and zero in the others.
template <class W>
RINGMILL_INLINE W sign_mask(W x) {
  return x >> (8 * sizeof(Lane<W>) - 1);
}

// The number of set bits in each lane, whose value must be below 2^Width.
template <int Width>
RINGMILL_INLINE I16 count_ones(I16 x) {
#ifdef RINGMILL_HAS_BYTE_SHUFFLE
  static constexpr uint8_t kOnes[16] = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};
  if constexpr (Width <= 4) return I16(look_up(kOnes, U8(x)));
  const U8 counts = look_up(kOnes, U8(x) & 15) + look_up(kOnes, U8(U16(x) >> 4) & 15);
  return Width <= 8 ? I16(counts) : dot_bytes(counts, splat<U8>(1));
#else
  U16 y = U16(x) - (U16(x) >> 1 & 0x5555);
  y = (y & 0x3333) + (y >> 2 & 0x3333);
  return Width <= 4 ? I16(y) : I16(((y + (y >> 4)) & 0x0f0f) * 0x0101 >> 8);
#endif
}

// A constant w to multiply by, with the precomputed value that the reduction needs.
template <class T>
struct Twiddle {
  T w, companion;
};

// A Twiddle for each lane. `odd_companion` has the odd lanes' companions in the even lanes.
template <class W>
struct TwiddleVectors {
  W w, companion, odd_companion = companion;
};

// 16-bit lanes use Montgomery's multiplication, since the low and the high half of a product are
// one instruction each there. 32-bit lanes use Shoup's. Operands must be within kLimit. Each
// `_bound` function bounds its namesake's result for operands within x.
template <class R>
struct Arithmetic {
  using W = Word<R>;
  using L = Lane<W>;
  static constexpr int kLog = std::bit_width<uint32_t>(R::q);
  static constexpr int64_t kLimit = kIs16Bit<R> ? INT16_MAX : INT32_MAX - (1 << kLog);

  static constexpr Twiddle<L> twiddle(int64_t value) {
    if constexpr (kIs16Bit<R>) {
      const int32_t w = R::centred(value * 65536);
      return {static_cast<L>(w), static_cast<L>(int64_t{w} * R::kQInverse)};
    } else {
      return {R::centred(value), R::scaled_quotient(R::centred(value))};
    }
  }

  static constexpr int64_t multiply_bound(int64_t x) {
    return kIs16Bit<R> ? (x * (R::q / 2) >> 16) + R::q / 2 + 2 : R::q + R::q / 4 + 1;
  }

  RINGMILL_INLINE static W multiply(W x, TwiddleVectors<W> f) {
    if constexpr (kIs16Bit<R>) {
      return mul_high(x, f.w) - mul_high(mul_low(x, f.companion), broadcast<R>(R::q));
    } else {
      const W quotient =
          upper_halves(mul_even(x, f.companion), mul_even(odd_lanes(x), f.odd_companion));
      return W(U32(mul_low(x, f.w)) - U32(mul_low(quotient, broadcast<R>(R::q))));
    }
  }

  template <int64_t Value>
  RINGMILL_INLINE static W multiply(W x) {
    constexpr Twiddle<L> kTwiddle = twiddle(Value);
    return multiply(x, {broadcast<R>(kTwiddle.w), broadcast<R>(kTwiddle.companion)});
  }

  // (x, y) becomes (x + w y, x - w y).
  RINGMILL_INLINE static void cooley_tukey(W& x, W& y, TwiddleVectors<W> f) {
    const W product = value_barrier(multiply(y, f));
    y = x - product, x += product;
  }

  static constexpr int64_t reduce_bound(int64_t x) {
    return kIs16Bit<R> ? multiply_bound(x) : R::shift_reduction_bound(x);
  }
  static_assert(reduce_bound(kLimit) < R::q * 4 / 5);

  RINGMILL_INLINE static W reduce(W x) {
    if constexpr (kIs16Bit<R>) {
      return multiply<1>(x);
    } else {
      return x - mul_low((x + (1 << (kLog - 1))) >> kLog, broadcast<R>(R::q));
    }
  }

  // round(2^D x / q) mod 2^D, for any x and without a division. x kScale / 2^16 is within 1/4 of
  // the quotient, so the estimate is the rounded quotient or one less, and the remainder tells
  // which.
  template <int D>
  RINGMILL_INLINE static W compress(W x) {
    constexpr int kScale = ((1 << (16 + D)) + R::q / 2) / R::q;
    W estimate = mul_high(x, broadcast<R>(kScale));
    if constexpr (kScale > INT16_MAX) estimate += x;  // the lanes took kScale for 2^16 less
    const W rest = W((U16(x) << D) - U16(mul_low(estimate, broadcast<R>(R::q))));
    return (estimate - (rest > R::q / 2)) & ((1 << D) - 1);
  }

  // round(q y / 2^D).
  template <int D>
  RINGMILL_INLINE static W decompress(W y) {
    return W((mul_high(U16(y) << (16 - D), U16(broadcast<R>(2 * R::q))) + 1) >> 1);
  }
};

// Arithmetic for the butterflies of an NTT only, which multiplies by twiddle factors as
// dot_multiply.hpp does. So its products have a bias, which the transform must take out.
template <class R>
struct DotArithmetic : Arithmetic<R> {
  static constexpr dot::Modulus kModulus{R::q};

  static constexpr Twiddle<int32_t> twiddle(int64_t value) {
    const auto [quotients, remainders] = kModulus.factor(value);
    return {quotients, remainders};
  }

  // multiply(x, twiddle(w)) is w x + bias(w) modulo q.
  static constexpr int64_t bias(int64_t w) { return -dot::kHalf * (w + kModulus.alpha); }

  // The q/2 allows for the correction of the biases.
  static constexpr int64_t multiply_bound(int64_t /*x*/) { return kModulus.bound + R::q / 2; }

  RINGMILL_INLINE static I32 multiply(I32 x, TwiddleVectors<I32> f) {
    return dot::Multiplier(kModulus).times(x, {f.w, f.companion});
  }

  template <int64_t Value>
  RINGMILL_INLINE static I32 multiply(I32 x) {
    return Arithmetic<R>::template multiply<Value>(x);
  }

  RINGMILL_INLINE static void cooley_tukey(I32& x, I32& y, TwiddleVectors<I32> f) {
    const I32 product = multiply(y, f);
    y = x - product, x += product;
  }
};

// A longer prime's products would be so large that most layers had to reduce.
template <class R>
constexpr bool kUsesDots = dot::kIsQuick && !kIs16Bit<R> && R::q < 1 << 23;

template <class R>
using NttArithmetic = std::conditional_t<kUsesDots<R>, DotArithmetic<R>, Arithmetic<R>>;

}  // namespace ringmill::fixed::inline RINGMILL_TARGET
