// Sums of signed rotations of a polynomial b: out = sum of x^k b - sum of x^l b. This is the inner
// loop of every sparse product (Hermans' Algorithm 2, and Yüce Tok's Algorithms 10 and 20).
//
// A table holds b, with b x^n below it, so that each x^k b is n consecutive coefficients. A term is
// the offset in bytes of one such rotation. A thread keeps a run of the result in registers while
// it goes through all the terms, and reduces it once.
//
// A Coefficients class says how tables and results are stored. Coefficients32 serves any q, and
// cpu/coefficients16.hpp has a faster one for a q that divides 2^16. It has the type `Type` of one
// coefficient, and these functions, each of which ends with a sync:
//   read(b, shape, source)                 reads a caller's row;
//   extend(b, shape)                       makes b a table, by filling the n coefficients below it;
//   combine(sum, difference, b, d, shape)  makes tables of (1 + x^d) b and (1 - x^d) b, for the
//                                          rotations below n - d;
//   add(out, carry, base, terms, shape)    out = carry out + the terms' sum, for a carry of 0, 1 or
//                                          2 and at most kMaxTerms terms, which count from `base`;
//   write(sink, from, shape)               writes a caller's row.
// `add` may read kMargin words past a table, and read and write as many past a result. `combine`
// may read 32 words before a table.
//
// CT: NOT constant time. Addresses depend on the terms. No branch or address depends on b.
#pragma once

#include "ring/general/methods/rows.hpp"
#ifdef RINGMILL_X86_AVX512
#include "ring/general/cpu/aligned_loads.hpp"
#endif

namespace ringmill::ring::inline RINGMILL_TARGET {

// The rotations to add and to subtract.
struct SignedTerms {
  const uint32_t *plus, *minus;
  int plus_count, minus_count;
};

constexpr int kMaxTerms = 1 << 14;  // in one sum; SplitSum sets the limit

// The words that n coefficients take, which is also how far a table's b lies from its start.
template <class Coefficients>
RINGMILL_INLINE int row_words(int n) {
  return padded(ceil_div<int>(n * sizeof(typename Coefficients::Type), sizeof(uint32_t)));
}

// The accumulators for residues. Each starts at `bias`, a multiple of q that keeps the total from
// being negative. This one is for a total below 2^32, or a q that is a power of two.
struct WordSum {
  static constexpr int kLaneBytes = 4, kWordsPerRun = kLanes == 32 ? 4 : 8;
  RINGMILL_KERNEL_FN void start(uint64_t bias) { sum = all(static_cast<uint32_t>(bias)); }
  RINGMILL_KERNEL_FN void add(Word x) { sum += x; }
  RINGMILL_KERNEL_FN void subtract(Word x) { sum -= x; }
  RINGMILL_KERNEL_FN Word result(const Modulus& m) const { return reduce(sum, m); }
  Word sum;
};

// For any total. It keeps the total modulo 2^32, and the sum of the terms' upper 16 bits. With at
// most kMaxTerms terms, that sum is within 2^15 of total / 2^16, and so gives the bits from 32 on.
struct SplitSum {
  static constexpr int kLaneBytes = 4, kWordsPerRun = kLanes == 16 ? 8 : 4;
  RINGMILL_KERNEL_FN void start(uint64_t bias) {
    low = all(static_cast<uint32_t>(bias)), uppers = all(static_cast<uint32_t>(bias >> 16));
  }
  // The barrier keeps the compiler from loading x twice.
  RINGMILL_KERNEL_FN void add(Word x) { x = value_barrier(x), low += x, uppers += x >> 16; }
  RINGMILL_KERNEL_FN void subtract(Word x) { x = value_barrier(x), low -= x, uppers -= x >> 16; }
  RINGMILL_KERNEL_FN Word result(const Modulus& m) const {
    return reduce(low, (uppers - (low >> 16) + (1 << 15)) >> 16, m);
  }
  Word low, uppers;
};

// Computes the run of `Words` Words that starts at word i of `out`.
template <class Sum, int Words>
RINGMILL_KERNEL_FN void sum_run_vartime(uint32_t* out, int i, int carry, const uint32_t* base,
                                        const SignedTerms& terms, const Modulus& m) {
  Sum sums[Words];
  const auto each = [](auto f) { team::unrolled<Words>(f); };
  each([&](int k, int /*at*/) { sums[k].start(uint64_t{m.q} * terms.minus_count); });
  const auto each_word_of = [&](uint32_t term, auto use) {
    const auto* x =
        reinterpret_cast<const uint32_t*>(reinterpret_cast<const uint8_t*>(base + i) + term);
#ifdef RINGMILL_X86_AVX512
    if constexpr (Sum::kLaneBytes == 4) return load_by_cache_lines<Words>(x, use);
#endif
    each([&](int k, int at) { use(k, get(x + at)); });
  };
  RINGMILL_ROLLED
  for (int j = 0; j < carry; ++j) each([&](int k, int at) { sums[k].add(get(out + i + at)); });
  for (int j = 0; j < terms.plus_count; ++j)
    each_word_of(terms.plus[j], [&](int k, Word x) { sums[k].add(x); });
  for (int j = 0; j < terms.minus_count; ++j)
    each_word_of(terms.minus[j], [&](int k, Word x) { sums[k].subtract(x); });
  each([&](int k, int at) { put(out + i + at, sums[k].result(m)); });
}

// Computes `words` words of `out`. On the CPU, a short last run has half the length. Ends with a
// sync.
template <class Sum>
RINGMILL_KERNEL_NOINLINE void sum_rotations_vartime(uint32_t* out, int words, int carry,
                                                    const uint32_t* base, SignedTerms terms,
                                                    Shape shape) {
  constexpr int kWords = Sum::kWordsPerRun;
  static_assert(kWords * kLanes <= kMargin);
  team::each_run<kWords>(words, [&](int i) {
    if (should_stop(shape.n)) return;
    if (kLanes < 32 && words - i <= kWords / 2 * kLanes)
      return sum_run_vartime<Sum, kWords / 2>(out, i, carry, base, terms, shape.modulus);
    sum_run_vartime<Sum, kWords>(out, i, carry, base, terms, shape.modulus);
  });
  team::sync();
}

// Residues in [0, q), one to a word.
struct Coefficients32 {
  using Type = uint32_t;

  RINGMILL_KERNEL_FN static void read(uint32_t* b, const Shape& shape, const Source& source) {
    read_poly(b, shape, source);
  }

  RINGMILL_KERNEL_FN static void extend(uint32_t* b, const Shape& shape) { extend_below(b, shape); }

  RINGMILL_KERNEL_FN static void combine(uint32_t* sum, uint32_t* difference, const uint32_t* b,
                                         int d, const Shape& shape) {
    const uint32_t q = shape.modulus.q;
    const int below = padded(shape.n - d);
    team::each_word(below + shape.n, [=](int i) {
      const Word x = get(b + i - below), shifted = get(b + i - below - d);
      put(sum + i - below, add_mod(x, shifted, q));
      put(difference + i - below, sub_mod(x, shifted, q));
    });
    team::sync();
  }

  RINGMILL_KERNEL_FN static void add(uint32_t* out, int carry, const uint32_t* base,
                                     const SignedTerms& terms, const Shape& shape) {
    const uint64_t q = shape.modulus.q, count = carry + terms.plus_count + terms.minus_count;
    if ((q & (q - 1)) == 0 || count * q <= UINT32_MAX) {
      sum_rotations_vartime<WordSum>(out, shape.n, carry, base, terms, shape);
    } else {
      sum_rotations_vartime<SplitSum>(out, shape.n, carry, base, terms, shape);
    }
  }

  RINGMILL_KERNEL_FN static void write(const Sink& sink, const uint32_t* from, const Shape& shape) {
    write_poly(sink, from, shape.n);
  }
};

}  // namespace ringmill::ring::inline RINGMILL_TARGET
