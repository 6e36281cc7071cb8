// NTT multiplication for schemes, such as GLP, that compute the operands and consume the product
// coefficient by coefficient, with no rows in between. It uses the same plans and transforms as the
// method `ntt` (ntt.hpp). The ring must have n >= 256, and need at most two auxiliary primes.
// CT: leaks nothing.
#pragma once

#include "kernel/segment.hpp"
#include "ring/general/methods/butterflies.hpp"

namespace ringmill::ring::inline RINGMILL_TARGET {

// The two transforms are not inlined, so that all of a kernel's products share one copy of each.
RINGMILL_KERNEL_NOINLINE void ntt_in_place(uint32_t* x, NttConstants ntt) {
  with_layout(x, [&](auto layout) { forward_ntt<decltype(layout), NttKind::incomplete>(x, ntt); });
}

RINGMILL_KERNEL_NOINLINE void multiply_and_inverse_ntt(uint32_t* x, uint32_t* reused,
                                                       NttConstants ntt) {
  with_layout(x, [&](auto layout) {
    inverse_ntt<decltype(layout), NttKind::incomplete>(x, ntt, {}, x, reused);
  });
}

// Works on buffers of `buffer_words` words in a team's memory, each of which holds
// `polys_per_buffer` polynomials. A product takes `forward` on two buffers, then multiply_modulo_q,
// and then for_each_product.
class NttMultiplier {
 public:
  // A product takes one operand of each kind. The `reused` one carries the plan's scale and is left
  // unchanged. The `in_place` one is overwritten by the product.
  enum class Operand { reused, in_place };

  NttMultiplier(const Ring& ring, int device, int warps = 0)
      : plan_(plan_ntt(ring, static_cast<uint32_t>(ring.q / 2), kLanes, device, warps)),
        shape_(ring.shape),
        log_length_(plan_.primes[0].ntt.log_length),
        prime_words_(FastLayout::words_for(plan_.primes[0].ntt.span)),
        digit_offset_(static_cast<uint32_t>(round_up(uint64_t{1} << 29, ring.q))),
        polys_per_buffer(plan_.primes[0].ntt.span >> log_length_),
        threads(plan_.primes[0].ntt.span / kLanes),
        buffer_words(plan_.prime_count * prime_words_) {}

  // Fills the first `rows` polynomials of x with the Words f(row, i), and transforms them. The
  // coefficients are signed, and their absolute values must be below the NTT's primes. If the plan
  // is padded, f must give zeros from n on. Ends with a sync.
  template <Operand Which, class F>
  RINGMILL_KERNEL_FN void forward(uint32_t* x, int rows, F f) const {
    forward_by_segment<Which>(x, rows, [&](int r, Segment segment, auto set) {
      segment.for_each([&](Index i) { return f(r, i); }, set);
    });
  }

  // The same, where fill(row, segment, set) is collective in a Warp, and calls set(i, word) for
  // each Word of the Segment.
  template <Operand Which, class Fill>
  RINGMILL_KERNEL_FN void forward_by_segment(uint32_t* x, int rows, Fill fill) const {
    const int primes = plan_.prime_count, prime_words = prime_words_;
    const uint32_t p[2] = {plan_.primes[0].ntt.p, plan_.primes[1].ntt.p};
    const ShoupConstant scales[2] = {plan_.primes[0].scales[0], plan_.primes[1].scales[0]};
    for_each_segment(x, 0, rows, [&](int r, Segment segment, auto at) {
      fill(r, segment, [&](Index i, Word value) {
        RINGMILL_UNROLL
        for (int k = 0; k < 2; ++k) {
          if (k == primes) break;
          put(at(i) + k * prime_words, Which == Operand::reused
                                           ? mul_shoup_lazy(value + p[k], scales[k], p[k])
                                           : value + p[k]);
        }
      });
    });
    team::sync();
    for (int k = 0; k < primes; ++k) ntt_in_place(x + k * prime_words, plan_.primes[k].ntt);
  }

  // Replaces x, an `in_place` operand, by the coefficients of its product with `reused`, as words
  // below 2q. The plan must not be padded. Ends with a sync.
  RINGMILL_KERNEL_FN void multiply_modulo_q(uint32_t* x, uint32_t* reused) const {
    multiply(x, reused);
    if (!plan_.modulo_q) crt_reconstruct(x, this);
  }

  // Divides the products in rows [first, end) among the team's warps, and calls f(row, segment,
  // product) for each Segment. product(i) gives the Word at index i, in [0, q).
  template <class F>
  RINGMILL_KERNEL_FN void for_each_product(uint32_t* x, int first, int end, F f) const {
    const uint32_t q = shape_.modulus.q;
    for_each_segment(x, first, end, [&](int r, Segment segment, auto at) {
      f(r, segment, [=](Index i) { return reduce_once(get(at(i)), q); });
    });
  }

 private:
  // Replaces x by its product with `reused` modulo each prime. Ends with a sync.
  RINGMILL_KERNEL_FN void multiply(uint32_t* x, uint32_t* reused) const {
    for (int k = 0; k < plan_.prime_count; ++k)
      multiply_and_inverse_ntt(x + k * prime_words_, reused + k * prime_words_,
                               plan_.primes[k].ntt);
  }

  // Calls f(row, segment, at) for each Segment of rows [first, end), where at(i) points to the Word
  // at index i of the row.
  template <class F>
  RINGMILL_KERNEL_FN void for_each_segment(uint32_t* x, int first, int end, F f) const {
    with_layout(x, [&, log = log_length_](auto layout) {
      using Layout = decltype(layout);
      words::for_each_segment(end - first, 1 << log, [&](int r, Segment segment) {
        uint32_t* row = Layout::base(x) + Layout::offset_of((first + r) << log);
        f(first + r, segment,
          [=](Index i) { return row + Layout::offset_of(i.first) + Layout::offset_of(i.offset); });
      });
    });
  }

  // The address of coefficient i of a row, modulo one prime.
  RINGMILL_KERNEL_FN uint32_t* at(uint32_t* x, int prime, int row, int i) const {
    int offset = 0;
    with_layout(
        x, [&](auto layout) { offset = decltype(layout)::offset_of((row << log_length_) + i); });
    return x + prime * prime_words_ + offset;
  }

  // Garner's algorithm for two primes: a coefficient is low + upper p_0. Replaces the residues
  // modulo p_0 by words below 2q. Ends with a sync.
  RINGMILL_KERNEL_NOINLINE void crt_reconstruct(uint32_t* x, const NttMultiplier* self) {
    const Modulus m = self->shape_.modulus;
    team::each_word(self->polys_per_buffer << self->log_length_, [&](int i) {
      const Word low = self->residue(x, 0, 0, i),
                 upper = self->upper_digit(x, 0, i, low) + self->digit_offset_;
      put(self->at(x, 0, 0, i),
          reduce(low, m) + mul_shoup(upper, self->plan_.primes[1].weight, m.q));
    });
    team::sync();
  }

  // Coefficient i of a product modulo one prime p, in [0, p). A padded product is folded as in a
  // cyclic ring.
  RINGMILL_KERNEL_FN Word residue(uint32_t* x, int prime, int row, int i) const {
    const uint32_t p = plan_.primes[prime].ntt.p;
    Word sum = get(at(x, prime, row, i));
    if (plan_.padded) sum = reduce_once(sum + get(at(x, prime, row, i + shape_.n)), 2 * p);
    return reduce_once(sum, p);
  }

  // The centred mixed-radix digit (coefficient - low) / p_0 mod p_1, where `low` is the residue
  // modulo p_0.
  RINGMILL_KERNEL_FN Word upper_digit(uint32_t* x, int row, int i, Word low) const {
    const uint32_t p = plan_.primes[1].ntt.p;
    const Word upper = reduce_once(
        mul_shoup_lazy(residue(x, 1, row, i) + p - low, plan_.primes[1].garner_inverses[0], p), p);
    return upper > p / 2 ? upper - p : upper;
  }

  NttPlan plan_;
  Shape shape_;
  int log_length_;
  int prime_words_;        // the size of the residues modulo one prime
  uint32_t digit_offset_;  // a multiple of q that makes an upper digit positive

 public:
  int polys_per_buffer;
  int threads;  // how many GPU threads the transforms keep busy
  int buffer_words;
};

}  // namespace ringmill::ring::inline RINGMILL_TARGET
