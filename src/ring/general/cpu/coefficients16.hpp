// The Coefficients class (methods/rotations.hpp) for a q that divides 2^16. A vector holds twice as
// many coefficients as a Word has lanes. They wrap modulo 2^16, and only `write` reduces them.
// CT: as in methods/rotations.hpp.
#pragma once

#include "ring/general/methods/rotations.hpp"

namespace ringmill::ring::inline RINGMILL_TARGET {

class Coefficients16 {
 public:
  using Type = uint16_t;

  static bool suits(uint64_t q) { return std::has_single_bit(q) && q <= 1 << 16; }

  // Modulo q, an integer of two bytes or more equals its low 16 bits, whatever its sign.
  RINGMILL_KERNEL_NOINLINE void read(uint32_t* b, const Shape& shape, const Source& source) {
    uint16_t* to = halves(b);
    const int width = source.format.width;
    if (width == 2) return copy(to, source.row<uint16_t>(0), shape.n, UINT16_MAX);
    if (width == 4) return copy(to, source.row<uint32_t>(0), shape.n, UINT16_MAX);
    if (width == 8) return copy(to, source.row<uint64_t>(0), shape.n, UINT16_MAX);
    read_words(shape, source, 0,
               [=](int i, Word x) { store(to + i, __builtin_convertvector(x, HalfU16)); });
  }

  RINGMILL_KERNEL_FN static void extend(uint32_t* words, const Shape& shape) {
    uint16_t* b = halves(words);
    const int n = shape.n;
    const U16 negate = splat<U16>(shape.negacyclic ? UINT16_MAX : 0);
    for (int i = -round_up(n, kLanes16); i < 0; i += kLanes16)
      store(b + i, (load<U16>(b + i + n) ^ negate) - negate);
  }

  RINGMILL_KERNEL_FN static void combine(uint32_t* sum, uint32_t* difference, const uint32_t* b,
                                         int d, const Shape& shape) {
    for (int n = shape.n, i = -round_up(n - d, kLanes16); i < n; i += kLanes16) {
      const U16 x = load<U16>(halves(b) + i), shifted = load<U16>(halves(b) + i - d);
      store(halves(sum) + i, x + shifted), store(halves(difference) + i, x - shifted);
    }
  }

  RINGMILL_KERNEL_FN static void add(uint32_t* out, int carry, const uint32_t* base,
                                     const SignedTerms& terms, const Shape& shape) {
    sum_rotations_vartime<Sum>(out, ceil_div(shape.n, 2), carry, base, terms, shape);
  }

  RINGMILL_KERNEL_NOINLINE void write(const Sink& sink, const uint32_t* from, const Shape& shape) {
    const auto write_as = [&](auto type) {
      copy(reinterpret_cast<decltype(type)*>(sink.data), halves(from), shape.n,
           shape.modulus.q - 1);
    };
    if (sink.width == 8) return write_as(uint64_t{});
    sink.width == 2 ? write_as(uint16_t{}) : write_as(uint32_t{});
  }

 private:
  struct Sum {
    // A longer run shares each term's overhead among more vectors, and kMargin is the limit.
    static constexpr int kLaneBytes = 2, kWordsPerRun = kLanes == 16 ? 8 : 10;
    RINGMILL_INLINE void start(uint64_t /*bias*/) { sum = U16{}; }
    RINGMILL_INLINE void add(Word x) { sum += U16(x); }
    RINGMILL_INLINE void subtract(Word x) { sum -= U16(x); }
    RINGMILL_INLINE Word result(const Modulus& /*m*/) const { return Word(sum); }
    U16 sum;
  };

  RINGMILL_INLINE static uint16_t* halves(uint32_t* words) {
    return reinterpret_cast<uint16_t*>(words);
  }
  RINGMILL_INLINE static const uint16_t* halves(const uint32_t* words) {
    return reinterpret_cast<const uint16_t*>(words);
  }

  // The compiler turns this loop into vectors.
  template <class To, class From>
  RINGMILL_INLINE static void copy(To* __restrict to, const From* __restrict from, int n,
                                   uint16_t mask) {
    for (int i = 0; i < n; ++i) to[i] = static_cast<uint16_t>(from[i] & mask);
  }
};

}  // namespace ringmill::ring::inline RINGMILL_TARGET
