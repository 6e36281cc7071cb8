// Inversion modulo a prime p and x^n -+ 1, by 2n - 1 of Bernstein and Yang's division steps
// (divsteps), in time O(n^2). T is the type of a residue, and a whole team calls each function.
// CT: leaks nothing.
#pragma once

#include "base/ct.hpp"
#include "ring/general/methods/modular.hpp"

namespace ringmill::ring::inline RINGMILL_TARGET {

// A Combination computes c (s x - t y) mod p, in [0, p), from residues modulo a prime p. The
// nonzero constant c depends only on p. This one has c = 1, and is for p < kLimit. Its sum is below
// 2^15, where Barrett's estimate of the quotient is exact.
template <class T>
struct BarrettCombination {
  static constexpr uint32_t kLimit = 128;
  RINGMILL_KERNEL_FN Vector<T> operator()(T s, Vector<T> x, T t, Vector<T> y) const {
    const Vector<T> sum = x * s + y * (p - t);
    return sum - (sum * reciprocal >> 22) * p;
  }
  T p, reciprocal;  // the reciprocal is ceil(2^22 / p)
};

// The Combination for any odd p, with c = 1 / R.
template <class T>
struct MontgomeryCombination {
  RINGMILL_KERNEL_FN Vector<T> operator()(T s, Vector<T> x, T t, Vector<T> y) const {
    return sub_mod(mul_montgomery(x, broadcast(s), broadcast(s * p_inverse), p),
                   mul_montgomery(y, broadcast(t), broadcast(t * p_inverse), p), p);
  }
  T p, p_inverse;  // p_inverse is 1 / p mod R
};

// Runs the divsteps. On entry f is the ring's modulus and g the operand, both with their
// coefficients reversed, v is 0 and r is 1. Each step swaps (f, v) with (g, r) if delta > 0 and
// g[0] is not zero, and then cancels the constant term of g. It divides g by x and multiplies v by
// x, by moving their pointers.
//
// Returns whether the gcd is a constant. If so, the n words from v - (2n - 1) on are f[0] times the
// inverse, reversed.
template <class T, class Combination>
RINGMILL_KERNEL_NOINLINE ct::Mask divsteps(T* f, T* g, T* v, T* r, int n, Combination combine) {
  uint32_t delta = 1;
  for (int done = 0; done < 2 * n - 1; ++done, ++g) {
    if (done % 16 == 0 && team_should_stop(n)) break;
    --v;
    const auto g_bits = static_cast<uint32_t>(g[0] | uint64_t{g[0]} >> 32);
    const ct::Mask swap = ct::opaque(0 - ((0 - delta) >> 31)) & ~ct::is_zero(g_bits);
    const auto wide_swap = static_cast<T>(static_cast<int32_t>(swap));
    const T s = ct::select(wide_swap, g[0], f[0]), t = ct::select(wide_swap, f[0], g[0]);
    delta = ct::select(swap, 0 - delta, delta) + 1;
    team::sync();
    // Only `terms` coefficients are updated. Higher ones of f and g cannot affect the remaining
    // steps, and higher ones of v and r are still zero.
    const auto update = [&](T* x, T* y, int terms) {
      each_vector<T>(terms <= n ? terms : n + 1, [&](int i) {
        const Vector<T> difference = (get(x + i) ^ get(y + i)) & wide_swap;
        const Vector<T> new_x = get(x + i) ^ difference, old_y = get(y + i) ^ difference;
        put(x + i, new_x), put(y + i, combine(s, old_y, t, new_x));
      });
    };
    update(f, g, 2 * n - 1 - done);
    update(v, r, done + 1);
    team::sync();
  }
  return ct::is_zero(delta);
}

// The words in each of the eight rows that invert_modulo_prime works in.
RINGMILL_INLINE constexpr int divstep_row_words(int n) { return padded(n + 1) + 32; }

// out = 1 / a modulo p = m.q, if the returned mask is set. `out` and `a` are padded, and may be the
// same. `p_inverse` is 1 / p mod R if p is odd. Ends with a sync.
template <class T, class M>
RINGMILL_KERNEL_FN ct::Mask invert_modulo_prime(T* out, const T* a, T* temp, int n, bool negacyclic,
                                                M m, T p_inverse) {
  const int row = divstep_row_words(n);
  const T p = m.q;
  T *f = temp, *r = f + row, *g = r + row, *v = g + 3 * row;
  each_vector<T>(8 * row, [&](int i) { put(temp + i, Vector<T>{}); });
  each_vector<T>(n, [&](int i) { put(out + i, reduce(get(a + i), m)); });
  team::sync();
  team::each(n, [&](int i) { g[i] = out[n - 1 - i]; });
  if (team::is_leader()) f[0] = r[0] = 1, f[n] = negacyclic ? 1 : p - 1;
  team::sync();

  const ct::Mask exists =
      p < BarrettCombination<T>::kLimit
          ? divsteps(f, g, v + 2 * n - 1, r, n,
                     BarrettCombination<T>{p, ceil_div(1U << 22, static_cast<uint32_t>(p))})
          : divsteps(f, g, v + 2 * n - 1, r, n, MontgomeryCombination<T>{p, p_inverse});

  // By Fermat's little theorem, 1 / f[0] = f[0]^(p - 2). The exponent is public.
  Vector<T> scale = broadcast(T{1}), square = broadcast(f[0]);
  for (T exponent = p - 2; exponent != 0; exponent /= 2, square = mul_mod(square, square, m)) {
    if (exponent % 2 != 0) scale = mul_mod(scale, square, m);
  }
  team::each(n, [&](int i) { out[i] = v[n - 1 - i]; });
  team::sync();
  each_vector<T>(n, [&](int i) { put(out + i, mul_mod(get(out + i), scale, m)); });
  team::sync();
  return exists;
}

}  // namespace ringmill::ring::inline RINGMILL_TARGET
