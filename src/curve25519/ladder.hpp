// X25519 of RFC 7748, section 5, up to its last division. `Form` is TenLimbs or FiveLimbs.
// CT: leaks nothing.
#pragma once

#include "curve25519/field.hpp"

namespace ringmill::curve25519::inline RINGMILL_TARGET {

// The u-coordinate x / z. The point at infinity has z = 0.
struct Fraction {
  Reduced x, z;
};

// The 32-byte scalars of some items.
struct Scalars {
  // A word of decodeScalar25519, which clears bits 0 to 2 and 255, and sets bit 254.
  RINGMILL_KERNEL_FN Limb word(int i) const {
    const Limb given = items.read<uint32_t, Limb>(rows, i);
    return i == 0 ? given & ~7U : i == 7 ? (given & 0x7fffffff) | 0x40000000 : given;
  }

  RowSpan rows;
  ItemRange items;
};

// Doubles the point (x : z), given A = x + z and B = x - z.
template <class F, class Sum, class Difference>
RINGMILL_KERNEL_FN void double_point(F& x, F& z, const Sum& A, const Difference& B) {
  constexpr uint32_t a24 = 121665;
  const F AA = square(A), BB = square(B);
  const auto E = AA - BB;
  x = AA * BB;
  z = E * add_multiple(AA, a24, E);
}

// The Montgomery ladder, with the RFC's names. It swaps only the point that is doubled, because
// swapping the two that are added would change nothing but the sign of DA - CB, which is squared.
template <class Form>
RINGMILL_KERNEL_FN Fraction ladder(const Scalars& k, const Reduced& u) {
  const auto x_1 = Form::from(u);
  auto x_2 = Form::from(constant(1)), z_2 = Form::from(constant(0)), x_3 = x_1, z_3 = x_2;
  Limb word = k.word(7), last_bit = {};
  RINGMILL_ROLLED
  for (int t = 254; t >= 0; --t) {
    if (t % 32 == 31) word = k.word(t / 32);
    const Limb k_t = word >> (t % 32) & 1, swap = mask_of(k_t ^ last_bit);
    last_bit = k_t;
    const auto A = x_2 + z_2, C = x_3 + z_3;
    const auto B = x_2 - z_2, D = x_3 - z_3;
    const auto DA = D * A, CB = C * B;
    double_point(x_2, z_2, select(swap, C, A), select(swap, D, B));
    x_3 = square(DA + CB);
    z_3 = square(DA - CB) * x_1;
  }
  return {Form::to_reduced(x_2), Form::to_reduced(z_2)};  // bit 0 is clear, so no swap is left
}

// A mask of the lanes whose point has an order of 1, 2, 4 or 8, on the curve or its twist. Those
// are the points for which X25519 gives zero, whatever the scalar.
RINGMILL_KERNEL_FN Limb has_low_order(const Reduced& u) {
  Reduced x = u, z = constant(1);
  RINGMILL_ROLLED
  for (int i = 0; i < 3; ++i) double_point(x, z, x + z, x - z);
  return are_zero(encode(z));
}

}  // namespace ringmill::curve25519::inline RINGMILL_TARGET
