// The product by transforms, for schemes that compute its operands and use its result on the fly.
// The ring must need at most two auxiliary primes, and have n of at least 256. CT: leaks nothing.
#pragma once

#include "ring/methods/butterflies.hpp"
#include "ring/methods/squad.hpp"

namespace ringmill::RINGMILL_TARGET::rings {

RINGMILL_TEAM_CALL void to_leaves(uint32_t* x, Network network) {
  team::with_layout(x,
                    [&](auto layout) { transform<decltype(layout), Depth::leaves>(x, network); });
}

RINGMILL_TEAM_CALL void from_leaves(uint32_t* x, uint32_t* fixed, Network network) {
  team::with_layout(x, [&](auto layout) {
    transform_back<decltype(layout), Depth::leaves>(x, network, {}, x, fixed);
  });
}

// A spectrum takes `words` of a team's memory, and holds `group` polynomials. A product that is
// known to lie within 2^28 of zero can be `narrow`, which uses the first auxiliary prime alone.
class Convolver {
 public:
  enum class Side { fixed, moving };

  Convolver(const Ring& ring, int device, int warps = 0)
      : plan_(plan_ntt(ring, static_cast<uint32_t>(ring.q / 2), kLanes, device, warps)),
        shape_(ring.shape),
        log_(plan_.primes[0].network.log),
        plane_(team::Layout::room(plan_.primes[0].network.span)),
        lift_(static_cast<uint32_t>(round_up(uint64_t{1} << 29, ring.q))),
        group(plan_.primes[0].network.span >> log_),
        threads(plan_.primes[0].network.span / kLanes),
        words(plan_.count * plane_) {}

  // Transforms the first `rows` polynomials, whose Words f(row, i) are signed and smaller than a
  // prime. In a padded ring f must give zeros from n on. A product takes one operand of each side.
  // Ends with a sync.
  template <Side Which, class F>
  RINGMILL_TEAM void forward(uint32_t* x, int rows, F f, bool narrow = false) const {
    const int primes = narrow ? 1 : plan_.count, log = log_, plane = plane_;
    const uint32_t p[2] = {plan_.primes[0].network.p, plan_.primes[1].network.p};
    const Factor scales[2] = {plan_.primes[0].scales[0], plan_.primes[1].scales[0]};
    const Spacing spacing(x);
    squad::each_stretch(rows, 1 << log, [&](int r, squad::Stretch part) {
      part.sweep([&](int i) { return f(r, i); },
                 [&](int i, Word value) {
                   uint32_t* at = x + spacing((r << log) + i);
                   RINGMILL_UNROLL
                   for (int k = 0; k < 2; ++k) {
                     if (k == primes) break;
                     put(at + k * plane, Which == Side::fixed
                                             ? times_lazily(value + p[k], scales[k], p[k])
                                             : value + p[k]);
                   }
                 });
    });
    team::sync();
    for (int k = 0; k < primes; ++k) to_leaves(x + k * plane, plan_.primes[k].network);
  }

  // Replaces a moving spectrum by its product with a fixed one. Ends with a
  // sync.
  RINGMILL_TEAM void multiply(uint32_t* x, uint32_t* fixed, bool narrow = false) const {
    for (int k = 0; k < (narrow ? 1 : plan_.count); ++k)
      from_leaves(x + k * plane_, fixed + k * plane_, plan_.primes[k].network);
  }

  // Likewise, and then leaves words below 2q, which `residues` reads. For a ring that is not
  // padded.
  RINGMILL_TEAM void multiply_modulo_q(uint32_t* x, uint32_t* fixed) const {
    multiply(x, fixed);
    if (!plan_.direct) recombine(x, this);
  }

  // A function from i to a Word of one row.
  RINGMILL_TEAM auto residues(const uint32_t* x, int row) const {
    const Spacing spacing(x);
    const uint32_t q = shape_.modulus.q, *start = x + spacing(row << log_);
    return [=](int i) { return trim(get(start + spacing(i)), q); };
  }

  // The coefficient over the integers, modulo 2^32. Requires auxiliary primes.
  RINGMILL_TEAM Word integer(uint32_t* x, int row, int i, bool narrow = false) const {
    const uint32_t p = plan_.primes[0].network.p;
    const Word low = digit(x, 0, row, i);
    return narrow ? (low > p / 2 ? low - p : low) : low + upper_digit(x, row, i, low) * p;
  }

 private:
  // Where the team's layout puts a word.
  struct Spacing {
    RINGMILL_TEAM explicit Spacing(const uint32_t* x) {
      team::with_layout(x, [&](auto layout) { spare = decltype(layout)::place(kLanes) - kLanes; });
    }
    RINGMILL_TEAM int operator()(int i) const { return i + (i >> kLanesLog) * spare; }
    int spare = 0;
  };

  RINGMILL_TEAM uint32_t* at(uint32_t* x, int prime, int row, int i) const {
    return x + prime * plane_ + Spacing(x)((row << log_) + i);
  }

  RINGMILL_TEAM_CALL void recombine(uint32_t* x, const Convolver* self) {
    const Modulus m = self->shape_.modulus;
    team::each(self->group << self->log_, [&](int i) {
      const Word low = self->digit(x, 0, 0, i),
                 upper = self->upper_digit(x, 0, i, low) + self->lift_;
      put(self->at(x, 0, 0, i), reduce(low, m) + times(upper, self->plan_.primes[1].weight, m.q));
    });
    team::sync();
  }

  // Padded rings are cyclic.
  RINGMILL_TEAM Word digit(uint32_t* x, int prime, int row, int i) const {
    const uint32_t p = plan_.primes[prime].network.p;
    Word sum = get(at(x, prime, row, i));
    if (plan_.padded) sum = trim(sum + get(at(x, prime, row, i + shape_.n)), 2 * p);
    return trim(sum, p);
  }

  // The signed multiple of the first prime.
  RINGMILL_TEAM Word upper_digit(uint32_t* x, int row, int i, Word low) const {
    const uint32_t p = plan_.primes[1].network.p;
    const Word upper =
        trim(times_lazily(digit(x, 1, row, i) + p - low, plan_.primes[1].over_earlier[0], p), p);
    return upper > p / 2 ? upper - p : upper;
  }

  NttPlan plan_;
  Shape shape_;
  int log_, plane_;
  uint32_t lift_;  // a multiple of q that makes an upper digit positive

 public:
  int group, threads, words;
};

}  // namespace ringmill::RINGMILL_TARGET::rings
