// ProductSum and NttScratch on the CPU. poly.hpp describes their use.
#pragma once

#include "ring/fixed/cpu_ntt.hpp"

namespace ringmill::fixed::inline RINGMILL_TARGET {

template <class R>
using ForwardButterfly = CooleyTukey<R, NttArithmetic<R>>;

// An operand that is ready for many products. forms[0] is the polynomial. If its values are pairs
// (b0, b1), then forms[1] holds (b0, gamma b1), so that BaseCaseMultiply is two dot products.
template <class R>
struct Tile {
  NttPoly<R> forms[1 + R::log_base_degree];
};

// The sums for the even and the odd positions are kept apart, in lanes of twice the width, and go
// through Montgomery's reduction once at the end.
template <class R>
class ProductSum {
 public:
  using A = Arithmetic<R>;
  using W = Word<R>;
  static constexpr int kRadixLog = 8 * sizeof(Lane<W>);
  static constexpr int64_t kRadix = R::power(2, kRadixLog);
  static constexpr int64_t kUnreducedBound =
      (R::kProductSumWeight * ForwardButterfly<R>::kGrowth.bound >> kRadixLog) + R::q / 2 + 2;
  static constexpr int64_t kBound = 2 * kUnreducedBound > A::kLimit
                                        ? A::reduce_bound(kUnreducedBound)
                                        : kUnreducedBound;
  static_assert(kUnreducedBound <= A::kLimit);

  using InverseButterfly = GentlemanSande<R, NttArithmetic<R>, kBound, kRadix>;

  RINGMILL_INLINE ProductSum() {
    RINGMILL_UNROLL_FEW
    for (int i = 0; i < kWords<R>; ++i) even_[i] = odd_[i] = Wide{};
  }

  // The inner product of `count` polynomials, `stride` apart, with as many tiles.
  RINGMILL_INLINE ProductSum(const NttPoly<R>* vector, int count, int stride,
                             const Tile<R>* tiles) {
    sum_in_registers(vector, count, stride, nullptr, tiles,
                     [&](int i, Wide even, Wide odd) { even_[i] = even, odd_[i] = odd; });
  }

  RINGMILL_INLINE void add_product(const NttPoly<R>& a, const Tile<R>* tile) {
    RINGMILL_UNROLL_FEW
    for (int i = 0; i < kWords<R>; ++i) add_product(even_[i], odd_[i], a.words[i], tile, i);
  }

  // The sum divided by kRadix modulo q, within kBound.
  RINGMILL_INLINE ScaledNttPoly<R> scaled() const {
    ScaledNttPoly<R> x;
    RINGMILL_UNROLL_FEW
    for (int i = 0; i < kWords<R>; ++i) x.words[i] = scaled(even_[i], odd_[i]);
    return x;
  }

  // The same for a single product, without storing the wide sums.
  RINGMILL_INLINE static ScaledNttPoly<R> scaled(const NttPoly<R>& a, const Tile<R>* tile) {
    ScaledNttPoly<R> x;
    RINGMILL_UNROLL_FEW
    for (int i = 0; i < kWords<R>; ++i) {
      Wide even = {}, odd = {};
      add_product(even, odd, a.words[i], tile, i);
      x.words[i] = scaled(even, odd);
    }
    return x;
  }

  // The same for an inner product. If `last` is not null, it is one more polynomial of the vector.
  RINGMILL_INLINE static ScaledNttPoly<R> scaled(const NttPoly<R>* vector, int count,
                                                 const NttPoly<R>* last, const Tile<R>* tiles) {
    ScaledNttPoly<R> x;
    sum_in_registers(vector, count, 1, last, tiles,
                     [&](int i, Wide even, Wide odd) { x.words[i] = scaled(even, odd); });
    return x;
  }

 private:
  using Wide = std::conditional_t<kIs16Bit<R>, I32, I64>;

  // Calls use(i, even, odd) with the sums of an inner product for each word i. It takes a few words
  // through all terms, so that the sums stay in registers. The loads bound its speed.
  template <class Use>
  RINGMILL_INLINE static void sum_in_registers(const NttPoly<R>* vector, int count, int stride,
                                               const NttPoly<R>* last, const Tile<R>* tiles,
                                               Use use) {
    constexpr int kAtOnce = kVectorRegisters / 4;
    for (int first = 0; first < kWords<R>; first += kAtOnce) {
      Wide even[kAtOnce] = {}, odd[kAtOnce] = {};
      const auto add = [&](const NttPoly<R>& a, const Tile<R>* tile)
          __attribute__((always_inline)) {
        RINGMILL_UNROLL
        for (int i = 0; i < kAtOnce; ++i)
          add_product(even[i], odd[i], a.words[first + i], tile, first + i);
      };
      for (int j = 0; j < count; ++j) add(vector[j * stride], tiles + j);
      if (last != nullptr) add(*last, tiles + count);
      RINGMILL_UNROLL
      for (int i = 0; i < kAtOnce; ++i) use(first + i, even[i], odd[i]);
    }
  }

  RINGMILL_INLINE static void add_product(Wide& even, Wide& odd, const W& x, const Tile<R>* tile,
                                          int i) {
    const W& y = tile->forms[0].words[i];
    if constexpr (!kIs16Bit<R>) {
      even += mul_even(x, y), odd += mul_even(load_odd_lanes(x), load_odd_lanes(y));
    } else if constexpr (R::log_base_degree == 0) {
      even += dot_pairs(x, W(U32(y) & 0xffff)), odd += dot_pairs(x, W(U32(y) & 0xffff0000));
    } else {
      even += dot_pairs(x, tile->forms[1].words[i]), odd += dot_pairs(x, swap_pairs(y));
    }
  }

  RINGMILL_INLINE static W scaled(Wide even, Wide odd) {
    const W q = broadcast<R>(R::q), q_inverse = broadcast<R>(R::kQInverse);
    W x;
    if constexpr (kIs16Bit<R>) {
      W low = W(even), high = W(odd);
      transpose2<2>(low, high);
      x = high - mul_high(mul_low(low, q_inverse), q);
    } else {
      const auto cleared = [=](I64 s) { return s - mul_even(W(mul_even(W(s), q_inverse)), q); };
      x = upper_halves(cleared(even), cleared(odd));
    }
    return kBound != kUnreducedBound ? A::reduce(x) : x;
  }

  Wide even_[kWords<R>], odd_[kWords<R>];
};

template <class R>
class NttScratch {
 public:
  static constexpr uint32_t bytes(int tiles) { return tiles * sizeof(Tile<R>); }

  RINGMILL_INLINE explicit NttScratch(uint8_t* memory) : memory(memory) {}

  RINGMILL_INLINE Tile<R>* operator[](int tile) const {
    return reinterpret_cast<Tile<R>*>(memory) + tile;
  }

  RINGMILL_INLINE NttPoly<R> ntt(const Poly<R>& x) const {
    NttPoly<R> x_hat;
    Ntt<R, ForwardButterfly<R>>::run(x_hat.words, x.words);
    return x_hat;
  }

  RINGMILL_INLINE void ntt_to_tile(int tile, const Poly<R>& x) const {
    Ntt<R, ForwardButterfly<R>>::run((*this)[tile]->forms[0].words, x.words);
    multiply_by_gammas(tile);
  }

  RINGMILL_INLINE Poly<R> inverse_ntt(const ScaledNttPoly<R>& product) const {
    Poly<R> x;
    Ntt<R, typename ProductSum<R>::InverseButterfly>::run(x.words, product.words);
    return x;
  }

  RINGMILL_INLINE void store(int tile, const NttPoly<R>& x_hat) const {
    (*this)[tile]->forms[0] = x_hat;
    multiply_by_gammas(tile);
  }

  RINGMILL_INLINE const NttPoly<R>& load(int tile) const { return (*this)[tile]->forms[0]; }

  RINGMILL_INLINE void spill(int tile, const Poly<R>& x) const {
    *reinterpret_cast<Poly<R>*>((*this)[tile]) = x;
  }

  RINGMILL_INLINE const Poly<R>& unspill(int tile) const {
    return *reinterpret_cast<const Poly<R>*>((*this)[tile]);
  }

  template <Domain D>
  RINGMILL_INLINE Polynomial<R, D> bit_reversed(Polynomial<R, D> x) const {
    reverse(x.words);
    return x;
  }

  uint8_t* memory;

 private:
  [[gnu::noinline]] static void reverse(Word<R>* x) { reverse_bits<R>(x); }

  // Fills in the tile's second form.
  RINGMILL_INLINE void multiply_by_gammas(int tile) const {
    if constexpr (R::log_base_degree != 0) {
      NttPoly<R>* forms = (*this)[tile]->forms;
      RINGMILL_UNROLL_FEW
      for (int i = 0; i < kWords<R>; ++i) {
        forms[1].words[i] = Arithmetic<R>::multiply(
            forms[0].words[i], load_twiddle<R>(opaque(kTwiddles<R>).gammas[i]));
      }
    }
  }
};

}  // namespace ringmill::fixed::inline RINGMILL_TARGET
