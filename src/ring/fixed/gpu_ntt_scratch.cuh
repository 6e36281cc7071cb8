// ProductSum and NttScratch on a GPU. poly.hpp describes their use.
#pragma once

#include "ring/fixed/gpu_ntt.cuh"
#include "ring/fixed/gpu_packing.cuh"

namespace ringmill::fixed::inline cuda {

template <class R>
using ForwardButterfly = CooleyTukey<R, Arithmetic<R>>;

// The sums stay in registers and are reduced once at the end: by Montgomery's method if they need
// 64 bits, and otherwise by Barrett's, for which kRadix is 1.
template <class R>
class ProductSum {
 public:
  using A = Arithmetic<R>;
  static constexpr int64_t kLargest = R::kProductSumWeight * ForwardButterfly<R>::kGrowth.bound;
  static constexpr bool kWide = 2 * kLargest > INT32_MAX;
  static constexpr int64_t kRadix = R::power(2, kWide ? 32 : 0);
  static constexpr int64_t kBound = kWide ? (kLargest >> 32) + R::q / 2 + 2 : 7 * R::q / 4 + 4;
  static_assert(!kWide || R::log_base_degree == 0);

  using InverseButterfly = GentlemanSande<R, A, kBound, kRadix>;

  RINGMILL_DEVICE void add_product(const NttPoly<R>& a, Tile<R> tile) {
    add_product(a, tile.template get<Domain::ntt>());
  }

  RINGMILL_DEVICE void add_product(const NttPoly<R>& a, const NttPoly<R>& b) {
    RINGMILL_UNROLL
    for (int i = 0; i < kWords<R>; ++i) {
      if constexpr (R::log_base_degree == 0) {
        sums_[i] += Wide{a.words[i]} * b.words[i];
      } else {
        (i % 2 == 0 ? sums_[i] : squares_[i / 2]) += a.words[i] * b.words[i];
        sums_[i | 1] += a.words[i] * b.words[i ^ 1];
      }
    }
  }

  RINGMILL_DEVICE ScaledNttPoly<R> scaled() const {
    ScaledNttPoly<R> x;
    RINGMILL_UNROLL
    for (int i = 0; i < kWords<R>; ++i) {
      const auto low = static_cast<int32_t>(sums_[i]);
      if constexpr (kWide) {
        x.words[i] =
            static_cast<int32_t>(sums_[i] >> 32) - mul_high(mul_low(low, R::kQInverse), R::q);
      } else if (R::log_base_degree == 0 || i % 2 == 1) {
        x.words[i] = roughly_reduced<R>(low);
      } else {
        x.words[i] =
            A::multiply(roughly_reduced<R>(squares_[i / 2]),
                        kRowTwiddles<R>.gammas[i / 2][Tile<R>::rank()], roughly_reduced<R>(low));
      }
    }
    return x;
  }

  RINGMILL_DEVICE static ScaledNttPoly<R> scaled(const NttPoly<R>& a, Tile<R> tile) {
    ProductSum sum;
    sum.add_product(a, tile);
    return sum.scaled();
  }

 private:
  using Wide = std::conditional_t<kWide, int64_t, int32_t>;
  Wide sums_[kWords<R>] = {};
  int32_t squares_[kWords<R> / 2] = {};  // for pairs, the sums of a1 b1, which gamma multiplies
};

// In shared memory, the numbered tiles, and a spare one for transforms whose result goes to
// registers. The last 64 bytes put the tiles of a warp's two PolyGroups 16 banks apart.
template <class R>
class NttScratch {
 public:
  static constexpr uint32_t bytes(int tiles) { return (tiles + 1) * Tile<R>::kBytes + 64; }

  RINGMILL_DEVICE explicit NttScratch(uint8_t* memory) : memory(memory) {}

  RINGMILL_DEVICE Tile<R> operator[](int tile) const {
    return {static_cast<uint32_t>(memory - warp::shared_memory()) + (tile + 1) * Tile<R>::kBytes};
  }

  RINGMILL_DEVICE NttPoly<R> ntt(const Poly<R>& x) const {
    ntt_to_tile(kSpare, x);
    return load(kSpare);
  }

  RINGMILL_DEVICE void ntt_to_tile(int tile, const Poly<R>& x) const {
    spill(tile, x);
    Ntt<R, ForwardButterfly<R>>::run((*this)[tile]);
  }

  // Threads write to each other's rows here, so they first wait until all have read the spare tile.
  template <class Function>
  RINGMILL_DEVICE NttPoly<R> ntt_from_memory(const uint8_t* bytes, Function f) const {
    Poly<R> x = read_striped<R, Domain::coefficients>(bytes);
    RINGMILL_UNROLL
    for (int32_t& word : x.words) word = f(word);
    warp::sync();
    (*this)[kSpare].template set<Striped>(x);
    Ntt<R, ForwardButterfly<R>>::run((*this)[kSpare]);
    return load(kSpare);
  }

  RINGMILL_DEVICE Poly<R> inverse_ntt(const ScaledNttPoly<R>& product) const {
    (*this)[kSpare].set(product);
    Ntt<R, typename ProductSum<R>::InverseButterfly>::run((*this)[kSpare]);
    return unspill(kSpare);
  }

  // Each polynomial of the vector is being loaded while the one before it is multiplied.
  RINGMILL_DEVICE Poly<R> inverse_ntt_of_inner_product(const uint8_t* vector, int count,
                                                       const uint8_t* last) const {
    ProductSum<R> sum;
    const int terms = count + (last != nullptr);
    const auto term = [&](int j) {
      return read_striped<R, Domain::ntt>(j < count ? vector + j * R::size : last);
    };
    const auto add = [&](const NttPoly<R>& a, int j) {
      sum.add_product(a, (*this)[j].template get<Domain::ntt, Striped>());
    };
    NttPoly<R> even = term(0);
    warp::sync();
    RINGMILL_ROLLED
    for (int j = 0;; j += 2) {
      if (j + 1 == terms) {
        add(even, j);
        break;
      }
      const NttPoly<R> odd = term(j + 1);
      add(even, j);
      if (j + 2 < terms) even = term(j + 2);
      add(odd, j + 1);
      if (j + 2 == terms) break;
    }
    (*this)[kSpare].template set<Striped>(sum.scaled());
    warp::sync();
    Ntt<R, typename ProductSum<R>::InverseButterfly>::run((*this)[kSpare]);
    return unspill(kSpare);
  }

  RINGMILL_DEVICE void store(int tile, const NttPoly<R>& x_hat) const { (*this)[tile].set(x_hat); }

  RINGMILL_DEVICE NttPoly<R> load(int tile) const {
    return (*this)[tile].template get<Domain::ntt>();
  }

  RINGMILL_DEVICE void spill(int tile, const Poly<R>& x) const { (*this)[tile].set(x); }

  RINGMILL_DEVICE Poly<R> unspill(int tile) const {
    return (*this)[tile].template get<Domain::coefficients>();
  }

  // Word i of the result's row t is word BitRev(i) of the tile's column BitRev(t).
  template <Domain D>
  RINGMILL_DEVICE Polynomial<R, D> bit_reversed(Polynomial<R, D> x) const {
    (*this)[kSpare].set(x);
    warp::sync();
    const int column = bit_rev<Tile<R>::kThreadsLog>(Tile<R>::rank());
    RINGMILL_UNROLL
    for (int i = 0; i < kWords<R>; ++i)
      x.words[i] = (*this)[kSpare].in_column(column, bit_rev<Tile<R>::kWordsLog>(i));
    warp::sync();
    return x;
  }

  uint8_t* memory;

 private:
  using Striped = typename Tile<R>::Striped;
  static constexpr int kSpare = -1;

  template <int Width>
  RINGMILL_DEVICE static int bit_rev(int x) {
    int result = 0;
    RINGMILL_UNROLL
    for (int bit = 0; bit < Width; ++bit) result |= (x >> bit & 1) << (Width - 1 - bit);
    return result;
  }
};

}  // namespace ringmill::fixed::inline cuda
