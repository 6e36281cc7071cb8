// X25519 (RFC 7748) as stages. It takes two steps, so that many results can share one inversion:
// `multiply` leaves each result as a fraction, and `divide` then finishes them all.
// CT: leaks which points have a low order, where that is checked.
#pragma once

#include "curve25519/fixed_base.hpp"
#include "curve25519/powers.hpp"
#include "engines/staged/stages.hpp"
#ifdef RINGMILL_X86_AVX512
#include "curve25519/field_ifma.hpp"
#endif

namespace ringmill::x25519::inline RINGMILL_TARGET {

using namespace curve25519;
using namespace staged;

constexpr int kItemsInVector = kLaneCount<Limb>;

// A fraction's row is its encoded numerator, and then its encoded denominator.
constexpr uint32_t kFractionSize = 2 * kSize;

#ifdef RINGMILL_X86_AVX512
// It is out of line so that the compiler cannot move one of IFMA's instructions ahead of the test
// for them.
template <class Body>
RINGMILL_KERNEL_NOINLINE void with_ifma(Body body) {
  body.template operator()<FiveLimbs>();
}
#endif

// Calls body.operator()<Form>() for the faster form of the field.
template <class Body>
RINGMILL_KERNEL_FN void with_field(Body body) {
#ifdef RINGMILL_X86_AVX512
  if (__builtin_cpu_supports("avx512ifma")) return with_ifma(body);
#endif
  body.template operator()<TenLimbs>();
}

RINGMILL_KERNEL_HOT Reduced read_element(ItemRange items, RowSpan rows) {
  Words words;
  RINGMILL_UNROLL
  for (int i = 0; i < 8; ++i) words.of[i] = items.read<uint32_t, Limb>(rows, i);
  return decode(words);
}

RINGMILL_KERNEL_HOT void write_words(ItemRange items, RowSpan rows, const Words& words) {
  RINGMILL_UNROLL
  for (int i = 0; i < 8; ++i) items.write<uint32_t>(rows, i, words.of[i]);
}

// X25519 gives zero for the point at infinity. That becomes 0 / 1, since a denominator of zero
// would spoil every result that shares its inversion.
RINGMILL_KERNEL_FN void write_fraction(ItemRange items, RowSpan rows, const Fraction& fraction) {
  Words z = encode(fraction.z);
  const Limb is_infinity = are_zero(z);
  z.of[0] |= is_infinity & 1;
  write_words(items, rows, encode(select(is_infinity, constant(0), fraction.x)));
  write_words(items, rows + kSize, z);
}

struct LadderStage {
  RINGMILL_KERNEL_FN void operator()(ItemRange items) const {
    const Reduced u = read_element(items, points);
    with_field([&]<class Form>() {
      write_fraction(items, fractions, ladder<Form>({scalars, items}, u));
    });
  }

  Footprint footprint() const {
    return {.reads = {{scalars, kSize}, {points, kSize}}, .writes = {{fractions, kFractionSize}}};
  }

  RowSpan fractions, scalars, points;
};

struct FixedBaseStage {
  RINGMILL_KERNEL_FN void operator()(ItemRange items) const {
    with_field([&]<class Form>() {
      write_fraction(items, fractions, from_multiples<Form>({scalars, items}, *multiples));
    });
  }

  Footprint footprint() const {
    return {.reads = {{scalars, kSize}}, .writes = {{fractions, kFractionSize}}};
  }

  RowSpan fractions, scalars;
  const Multiples* multiples;
};

// Montgomery's trick, over the fractions that fall to one lane. The first pass multiplies each
// numerator by the denominators before it. The second goes backwards, and multiplies it by the
// inverse of those and its own.
struct DivideStage {
  // On a GPU, more would leave too few threads.
  static constexpr int kItems = kItemsInVector == 1 ? 4 : 16;

  RINGMILL_KERNEL_FN void operator()(ItemRange all) const {
    with_field([&]<class Form>() {
      auto product = Form::from(constant(1));
      const auto step = [&](uint32_t first, uint32_t k, RowSpan to) __attribute__((always_inline)) {
        const ItemRange items = {first, all.end};
        const RowSpan fraction = fractions + k * kFractionSize;
        const auto scaled = product * Form::from(read_element(items, fraction));
        product = product * Form::from(read_element(items, fraction + kSize));
        write_words(items, to, encode(Form::to_reduced(scaled)));
      };
      uint32_t first = all.first;
      for (; first < all.end; first += kItemsInVector) {
        RINGMILL_ROLLED
        for (uint32_t k = 0; k < count; ++k) step(first, k, fractions + k * kFractionSize);
      }
      product = inverse(product);
      while (first != all.first) {
        first -= kItemsInVector;
        RINGMILL_ROLLED
        for (uint32_t k = count; k-- != 0;) step(first, k, results + k * kSize);
      }
    });
  }

  Footprint footprint() const {
    return {.writes = {{results, count * kSize}, {fractions, count * kFractionSize}}};
  }

  RowSpan results, fractions;
  uint32_t count;  // of each item's fractions, and of its results; both lie end to end
};

struct OrderCheckStage {
  RINGMILL_KERNEL_FN void operator()(ItemRange items) const {
    const Limb is_low = has_low_order(read_element(items, points));
    for (uint32_t item = items.first; item < items.end; ++item)
      fail_if(lane_of(is_low, item - items.first) != 0, failed, item);
  }

  Footprint footprint() const { return {.reads = {{points, kSize}}}; }

  RowSpan points, failed;
};

// These two write X25519(scalar, point) as a fraction.
inline void multiply(Stages& stages, RowSpan fraction, RowSlice scalar, RowSlice point) {
  stages.run_ranges<kItemsInVector>(LadderStage{fraction, scalar.rows, point.rows});
}

inline void multiply(Stages& stages, RowSpan fraction, RowSlice scalar, const Multiples* point) {
  stages.run_ranges<kItemsInVector>(FixedBaseStage{fraction, scalar.rows, point});
}

// Turns as many fractions into points as `results` has room for. It overwrites the fractions.
inline void divide(Stages& stages, RowSlice results, RowSpan fractions) {
  stages.run_ranges<DivideStage::kItems>(
      DivideStage{results.rows, fractions, results.size / kSize});
}

// Fails the items whose point has a low order. The points must be public.
inline void refuse_low_order(Stages& stages, RowSlice points) {
  stages.run_ranges<kItemsInVector>(OrderCheckStage{points.rows, stages.failed});
}

}  // namespace ringmill::x25519::inline RINGMILL_TARGET
