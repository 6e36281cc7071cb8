// X25519 of a point that has a table of multiples (multiples.hpp), up to its last division.
// CT: leaks whether the point is on the twist. Each look-up reads all eight entries of a window.
#pragma once

#include "curve25519/ladder.hpp"
#include "curve25519/multiples.hpp"

namespace ringmill::curve25519::inline RINGMILL_TARGET {

// The extended coordinates of Hisil, Wong, Carter and Dawson: x = X / Z, y = Y / Z and xy = T / Z.
template <class F>
struct EdwardsPoint {
  F X, Y, Z, T;
};

// Their addition for a = -1, with the names of RFC 8032, section 5.1.4. The second point is given
// as Y + X, Y - X and 2 d T, and `z_product` is the product of the two points' Z.
template <class F, class Sum, class Difference, class Product>
RINGMILL_KERNEL_FN EdwardsPoint<F> add(const EdwardsPoint<F>& p, const Sum& y_plus_x,
                                       const Difference& y_minus_x, const Product& t_2d,
                                       const F& z_product) {
  const F A = (p.Y - p.X) * y_minus_x, B = (p.Y + p.X) * y_plus_x, C = p.T * t_2d;
  const auto D = z_product + z_product, H = B + A;
  const auto E = B - A, G = D + C;
  const auto D_minus_C = D - C;
  return {D_minus_C * E, G * H, D_minus_C * G, E * H};
}

// Requires each index below 8.
RINGMILL_KERNEL_FN Reduced look_up(const Multiples::Column (&columns)[kLimbs], Limb index) {
#ifdef RINGMILL_HAS_WORD_PERMUTE
  return {each_limb([&](int i) { return look_up_word(columns[i].entries, index); })};
#else
  const Limb odd = mask_of(index & 1), second = mask_of(index >> 1 & 1),
             upper = mask_of(index >> 2);
  return {each_limb([&](int i) __attribute__((always_inline)) {
    const Multiples::Column column = columns[i];
    const auto pair = [&](int j) {
      return ct::select(odd, Limb{} + column.entries[j + 1], Limb{} + column.entries[j]);
    };
    return ct::select(upper, ct::select(second, pair(6), pair(4)),
                      ct::select(second, pair(2), pair(0)));
  })};
#endif
}

// Let w_i be the hexadecimal digits of w = 2^255 + k / 2, for the even scalar k. Then the sum of
// (2 w_i - 15) 16^i is 2 w - (2^256 - 1), which is k + 1. So k P is -P plus one entry of each
// window or its negative, and no digit is zero.
template <class Form>
RINGMILL_KERNEL_FN Fraction from_multiples(const Scalars& k, const Multiples& table) {
  const auto zero = Form::from(constant(0)), one = Form::from(constant(1));
  EdwardsPoint<std::remove_const_t<decltype(zero)>> sum = {zero, one, one, zero};
  Limb digits = Limb{} + 7;  // in window 0, this digit stands for -P
  RINGMILL_ROLLED
  for (int i = -1; i < Multiples::kWindows; ++i, digits >>= 4) {
    if (i % 8 == 0) {
      const Limb next_bit = i + 8 < Multiples::kWindows ? k.word(i / 8 + 1) & 1 : Limb{} + 1;
      digits = k.word(i / 8) >> 1 | next_bit << 31;
    }
    const Limb is_positive = mask_of(digits >> 3 & 1), index = (digits ^ ~is_positive) & 7;
    const auto& window = table.windows[i < 0 ? 0 : i];
    const auto plus = Form::from(look_up(window[0], index));
    const auto minus = Form::from(look_up(window[1], index));
    const auto product = Form::from(look_up(window[2], index));
    // A point's negative has the opposite x.
    sum = add(sum, select(is_positive, plus, minus), select(is_positive, minus, plus),
              select(is_positive, product, zero - product), sum.Z);
  }
  const auto denominator = table.is_on_twist != 0 ? sum.Y - sum.Z : sum.Z - sum.Y;
  return {Form::to_reduced(reduced(sum.Z + sum.Y)), Form::to_reduced(reduced(denominator))};
}

}  // namespace ringmill::curve25519::inline RINGMILL_TARGET
