// The product by transforms, for schemes that compute its operands and use its result on the fly.
// The ring must need at most two auxiliary primes, and have n of at least 256. CT: leaks nothing.
#pragma once

#include "ring/methods/butterflies.hpp"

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

  Convolver(const Ring& ring, int device)
      : plan_(plan_ntt(ring, static_cast<uint32_t>(ring.q / 2), kLanes, device)),
        shape_(ring.shape),
        log_(plan_.primes[0].network.log),
        plane_(team::Layout::room(plan_.primes[0].network.span)),
        lift_(static_cast<uint32_t>(round_up(uint64_t{1} << 29, ring.q))),
        group(plan_.primes[0].network.span >> log_),
        threads(plan_.primes[0].network.span / kLanes),
        words(plan_.count * plane_) {}

  // Transforms the first `rows` polynomials, whose Words f(row, i) are signed and smaller than a
  // prime. A product takes one operand of each side. Ends with a sync.
  template <class F>
  RINGMILL_TEAM void forward(uint32_t* x, Side side, int rows, F f, bool narrow = false) const {
    const int n = shape_.n, primes = narrow ? 1 : plan_.count;
    for (int r = 0; r < rows; ++r) {
      const auto coefficient = [&](int i) {
        return i >= n ? Word{} : indices(i) < static_cast<uint32_t>(n) ? f(r, i) : Word{};
      };
      team::sweep(1 << log_, coefficient, [&](int i, Word value) {
        RINGMILL_UNROLL
        for (int k = 0; k < 2; ++k) {
          if (k == primes) break;
          const NttPlan::Prime& prime = plan_.primes[k];
          const uint32_t p = prime.network.p;
          put(at(x, k, r, i),
              side == Side::fixed ? times_lazily(value + p, prime.scales[0], p) : value + p);
        }
      });
    }
    team::sync();
    for (int k = 0; k < primes; ++k) to_leaves(x + k * plane_, plan_.primes[k].network);
  }

  // Replaces a moving spectrum by its product with a fixed one, for the two below. Ends with a
  // sync.
  RINGMILL_TEAM void multiply(uint32_t* x, uint32_t* fixed, bool narrow = false) const {
    for (int k = 0; k < (narrow ? 1 : plan_.count); ++k)
      from_leaves(x + k * plane_, fixed + k * plane_, plan_.primes[k].network);
  }

  RINGMILL_TEAM Word residue(uint32_t* x, int row, int i) const {
    const Modulus& m = shape_.modulus;
    if (plan_.direct) return trim(get(at(x, 0, row, i)), m.q);
    const Word low = digit(x, 0, row, i);
    return add(reduce(low, m),
               times(upper_digit(x, row, i, low) + lift_, plan_.primes[1].weight, m.q), m.q);
  }

  // The coefficient over the integers, modulo 2^32. Requires auxiliary primes.
  RINGMILL_TEAM Word integer(uint32_t* x, int row, int i, bool narrow = false) const {
    const uint32_t p = plan_.primes[0].network.p;
    const Word low = digit(x, 0, row, i);
    return narrow ? (low > p / 2 ? low - p : low) : low + upper_digit(x, row, i, low) * p;
  }

 private:
  RINGMILL_TEAM uint32_t* at(uint32_t* x, int prime, int row, int i) const {
    int place = 0;
    team::with_layout(x, [&](auto layout) { place = decltype(layout)::place((row << log_) + i); });
    return x + prime * plane_ + place;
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
