// Inversion in the ring, for q = p^k. The inverse modulo p comes from 2n - 1 of Bernstein and
// Yang's division steps (divsteps), in time O(n^2). Newton's iteration v = v (2 - a v) then lifts
// it to q. Each iteration takes two NTT products and doubles the exponent of p.
//
// CT: leaks only whether the inverse exists.
#pragma once

#include "base/ct.hpp"
#include "ring/general/methods/ntt.hpp"

namespace ringmill::ring::inline RINGMILL_TARGET {

// A Combination computes c (s x - t y) mod p, in [0, p), from residues modulo a prime p. The
// nonzero constant c depends only on p. This one has c = 1, and is for p < kLimit. Its sum is below
// 2^15, where Barrett's estimate of the quotient is exact.
struct BarrettCombination {
  static constexpr uint32_t kLimit = 128;
  RINGMILL_KERNEL_FN Word operator()(uint32_t s, Word x, uint32_t t, Word y) const {
    const Word sum = x * s + y * (p - t);
    return sum - (sum * reciprocal >> 22) * p;
  }
  uint32_t p, reciprocal;  // the reciprocal is ceil(2^22 / p)
};

// The Combination for any odd p, with c = 2^-32.
struct MontgomeryCombination {
  RINGMILL_KERNEL_FN Word operator()(uint32_t s, Word x, uint32_t t, Word y) const {
    return sub_mod(montgomery_multiply(s, x), montgomery_multiply(t, y), p);
  }
  RINGMILL_KERNEL_FN Word montgomery_multiply(uint32_t s, Word x) const {
    return sub_mod(mul_high(x, s), mul_high(x * (s * p_inverse), p), p);
  }
  uint32_t p, p_inverse;  // p_inverse is 1 / p mod 2^32
};

// Runs 2n - 1 divsteps modulo p. On entry f is the ring's modulus and g the operand, both with
// their coefficients reversed, v is 0 and r is 1. Each step swaps (f, v) with (g, r) if delta > 0
// and g[0] is not zero, and then cancels the constant term of g. It divides g by x and multiplies v
// by x, by moving their pointers.
//
// Returns whether the gcd is a constant. If so, the n words from v - (2n - 1) on are f[0] times the
// inverse, reversed.
template <class Combination>
RINGMILL_KERNEL_NOINLINE ct::Mask divsteps(uint32_t* f, uint32_t* g, uint32_t* v, uint32_t* r,
                                           int n, Combination combine) {
  uint32_t delta = 1;
  for (int done = 0; done < 2 * n - 1; ++done, ++g) {
    if (done % 16 == 0 && team_should_stop(n)) break;
    --v;
    const ct::Mask swap = ct::opaque(0 - ((0 - delta) >> 31)) & ~ct::is_zero(g[0]);
    const uint32_t s = ct::select(swap, g[0], f[0]), t = ct::select(swap, f[0], g[0]);
    delta = ct::select(swap, 0 - delta, delta) + 1;
    team::sync();
    // Only `terms` coefficients are updated. Higher ones of f and g cannot affect the remaining
    // steps, and higher ones of v and r are still zero.
    const auto update = [&](uint32_t* x, uint32_t* y, int terms) {
      team::each_word(terms <= n ? terms : n + 1, [&](int i) {
        const Word difference = (get(x + i) ^ get(y + i)) & swap;
        const Word new_x = get(x + i) ^ difference, old_y = get(y + i) ^ difference;
        put(x + i, new_x), put(y + i, combine(s, old_y, t, new_x));
      });
    };
    update(f, g, 2 * n - 1 - done);
    update(v, r, done + 1);
    team::sync();
  }
  return ct::is_zero(delta);
}

// The operation. An item that has no inverse gets a result of zeros and a false verdict.
class Inverse {
 public:
  explicit Inverse(const Request& request)
      : shape_(request.ring.shape),
        format_(request.inputs[0].format),
        output_width_(request.output_width),
        field_(shape_of(shape_.n, request.ring.factors[0].prime, shape_.negacyclic).modulus),
        p_inverse_(static_cast<uint32_t>(inverse_mod(field_.q | 1, kMaxModulus))),
        newton_steps_(ceil_log2(request.ring.factors[0].exponent)),
        product_(request),
        row_words_(padded(shape_.n + 1) + 32) {
    const int ntt_words = newton_steps_ != 0 ? 2 * product_.work_words + 32 : 0;
    config = {
        .scratch_words = 2 * row_words_ + (ntt_words > 8 * row_words_ ? ntt_words : 8 * row_words_),
        .threads = shape_.n / 4};
  }

  RINGMILL_KERNEL_FN void operator()(const Job& job, const WorkUnit& unit) const {
    invert(job, unit, [&](uint32_t* out, const uint32_t* a, uint32_t* temp) {
      // Whether the inverse exists is public, since the caller is told.
      return ct::declassify(invert_modulo_prime(out, a, temp));
    });
  }

  RingTeamConfig config;

 protected:
  // Inverts the unit's item. modulo_prime(out, a, temp) sets out = 1 / a modulo p, and returns
  // whether that exists. Its `temp` has 8 row_words_ words.
  template <class ModuloPrime>
  RINGMILL_KERNEL_FN void invert(const Job& job, const WorkUnit& unit,
                                 ModuloPrime modulo_prime) const {
    const int n = shape_.n;
    uint32_t *a = unit.scratch, *inverse = a + row_words_, *temp = inverse + row_words_;
    read_poly(a, shape_, source_of(job.columns[op::ring::kFirstOperand], format_, unit, 1));
    const bool exists = modulo_prime(inverse, a, temp);
    for (int k = 0; exists && k < newton_steps_; ++k) newton_step(inverse, a, temp);
    if (!exists) team::generate(inverse, n, [](int /*i*/) { return Word{}; });
    write_poly(sink_of(job.columns[op::ring::kResult], output_width_, unit), inverse, n);
    if (!team::is_leader()) return;
    job.set_verdict(unit.first_item, exists);
    if (!exists) team::report_failure(unit.first_failed, unit.first_item);
  }

  // out = 1 / a modulo p, if the returned mask is set. `temp` has 8 row_words_ words.
  RINGMILL_KERNEL_FN ct::Mask invert_modulo_prime(uint32_t* out, const uint32_t* a,
                                                  uint32_t* temp) const {
    const Modulus m = field_;
    const int n = shape_.n;
    const uint32_t p = m.q;
    uint32_t *f = temp, *r = f + row_words_, *g = r + row_words_, *v = g + 3 * row_words_;
    team::generate(temp, 8 * row_words_, [](int /*i*/) { return Word{}; });
    team::generate(out, n, [&](int i) { return reduce(get(a + i), m); });
    team::each(n, [&](int i) { g[i] = out[n - 1 - i]; });
    if (team::is_leader()) f[0] = r[0] = 1, f[n] = shape_.negacyclic ? 1 : p - 1;
    team::sync();

    const ct::Mask exists =
        p < BarrettCombination::kLimit
            ? divsteps(f, g, v + 2 * n - 1, r, n, BarrettCombination{p, ceil_div(1U << 22, p)})
            : divsteps(f, g, v + 2 * n - 1, r, n, MontgomeryCombination{p, p_inverse_});

    // By Fermat's little theorem, 1 / f[0] = f[0]^(p - 2). The exponent is public.
    Word scale = all(1), square = all(f[0]);
    for (uint32_t exponent = p - 2; exponent != 0;
         exponent /= 2, square = mul_mod(square, square, m)) {
      if (exponent % 2 != 0) scale = mul_mod(scale, square, m);
    }
    team::each(n, [&](int i) { out[i] = v[n - 1 - i]; });
    team::sync();
    team::generate(out, n, [&](int i) { return mul_mod(get(out + i), scale, m); });
    return exists;
  }

  // v = v (2 - a v) modulo q. Both products use the same NTT of the old v.
  RINGMILL_KERNEL_FN void newton_step(uint32_t* v, const uint32_t* a, uint32_t* temp) const {
    const int n = shape_.n;
    const uint32_t q = shape_.modulus.q;
    uint32_t* v_ntt = temp + product_.work_words;
    prepare_ntt_operand(product_, 1, v_ntt, source_of(v, n));
    RINGMILL_ROLLED
    for (int second = 0; second < 2; ++second) {
      if (second != 0)
        team::generate(
            v, n, [&](int i) { return sub_mod(indices(i) == 0 ? all(2) : Word{}, get(v + i), q); });
      prepare_ntt_operand(product_, 0, temp, source_of(second != 0 ? v : a, n));
      product_.multiply(sink_of(v, n), temp, v_ntt, temp);
    }
  }

  Shape shape_;
  IntegerFormat format_;
  int output_width_;
  Modulus field_;  // p
  uint32_t p_inverse_;
  int newton_steps_;
  NttMethod product_;
  int row_words_;
};

}  // namespace ringmill::ring::inline RINGMILL_TARGET
