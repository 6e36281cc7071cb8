// Inner products of one vector of polynomials with many vectors of noise, on tensor cores. The ring
// has n = 256 and a 12-bit prime, and the noise has the centred binomial distribution.
//
// Multiplying by a polynomial a is a matrix product, with the entry a[x - k] in row k and column x,
// where a[x - n] = -a[x]. A warpgroup multiplies 64 items' noise by that matrix, over the integers.
// An entry is split into two signed bytes, as low + 32 high.
//
// The rows and columns are taken in an order that gives each thread 64 consecutive coefficients of
// the noise, and of the result. In the core matrix that is `down` from the top and `right` from the
// left, row 4 c + e stands for k = 64 c + 4 down + e, and column 2 c + e for x = 64 c + 2 right +
// e. So a core depends only on right - 2 down, and 62 of them make up the whole matrix.
//
// CT: leaks nothing.
#pragma once

#include "gpu/warpgroup.cuh"
#include "ring/fixed/poly.hpp"

namespace ringmill::fixed::inline cuda {

// Four values of centred_binomial<Eta>, each plus Eta, in the low four nibbles. For Eta = 2 the
// next four follow. `bits` has 2 Eta random bits for each.
template <int Eta>
RINGMILL_DEVICE uint32_t binomial_nibbles(uint32_t bits) {
  if constexpr (Eta == 2) {
    const uint32_t ones = bits ^ 0xcccccccc, pairs = ones - (ones >> 1 & 0x55555555);
    return (pairs & 0x33333333) + (pairs >> 2 & 0x33333333);
  } else {
    const uint32_t ones = bits ^ 0xe38e38;
    const uint32_t triples = (ones & 0x249249) + (ones >> 1 & 0x249249) + (ones >> 2 & 0x249249);
    const uint32_t six_apart = (triples + (triples >> 3)) & 0x1c71c7;
    const uint32_t paired = (six_apart & 0x7007) | (six_apart >> 2 & 0x70070);
    return (paired & 0xff) | paired >> 12 << 8;
  }
}

// The shared vector, in a block's shared memory.
template <class R>
class SharedVector {
  static_assert(R::n == 256 && R::q < 1 << 12 && ProductSum<R>::kRadix == 1);
  static constexpr int kLowBits = 5, kCores = 62, kCoresBeforeDiagonal = 30;
  static constexpr uint32_t kLimbBytes = kCores * warpgroup::kCoreBytes;

  // Results pass through a warp's scratch memory, for eight items at a time.
  static constexpr uint32_t kResultBytes = 4 * R::n + sizeof(warp::Vec16);

 public:
  using Sums = uint32_t[R::n / 8][4];
  static constexpr uint32_t kBytesPerPolynomial = 2 * kLimbBytes, kScratchBytes = 8 * kResultBytes;

  // The block's shared memory starts with the vector, and then has each warp's scratch memory.
  RINGMILL_DEVICE explicit SharedVector(int length)
      : length_(length),
        scratch_(warp::shared_memory() + length * kBytesPerPolynomial +
                 Warp::index() * kScratchBytes) {}

  // Collective in the block, which needs a warp for each polynomial. a_hat(j) gives one, within
  // 7q/4.
  template <class Source>
  RINGMILL_DEVICE void load(Source a_hat) const {
    // Warp j writes polynomial j as bytes: for each limb, a[n - 1 - y] at each y < 2n. Its two
    // PolyGroups do the same transform, and one of them writes the negated half.
    constexpr uint32_t kBytesAt = 2 * NttScratch<R>::bytes(0);
    if (Warp::warp_any(Warp::index() < length_)) {
      const int half = PolyGroup<R>::index() % 2;
      const NttPoly<R> values = a_hat(Warp::index());
      ScaledNttPoly<R> scaled;
      RINGMILL_UNROLL
      for (int i = 0; i < kWords<R>; ++i) scaled.words[i] = values.words[i];
      const Poly<R> a = NttScratch<R>(scratch_ + half * kBytesAt / 2).inverse_ntt(scaled);
      uint8_t* last =
          scratch_ + kBytesAt + (half + 1) * R::n - 1 - kWords<R> * PolyGroup<R>::rank();
      RINGMILL_UNROLL
      for (int i = 0; i < kWords<R>; ++i) {
        const int32_t value = half == 0 ? a.words[i] : -a.words[i];
        last[-i] = value & ((1 << kLowBits) - 1), last[2 * R::n - i] = value >> kLowBits;
      }
    }
    block::sync();

    // A lane writes word `lane` of a core, which is four rows of one column.
    const int lane = Warp::rank(), x = lane / 8 * 64 + lane / 4 % 2, k = lane % 4 * 64;
    RINGMILL_ROLLED
    for (int limb = 0; limb < 2 * length_; ++limb) {
      const auto* bytes = reinterpret_cast<const uint32_t*>(
          scratch_ + (limb / 2 - Warp::index()) * int{kScratchBytes} + kBytesAt +
          limb % 2 * 2 * R::n);
      auto* cores = reinterpret_cast<uint32_t*>(warp::shared_memory() + limb * kLimbBytes);
      for (int core = Warp::index(); core < kCores; core += Warp::count()) {
        const int y = R::n - 1 - (x - k + 2 * (core - kCoresBeforeDiagonal));
        cores[32 * core + lane] =
            warp::byte_perm(bytes[y / 4], bytes[y / 4 + 1], 0x3210 + 0x1111 * (y % 4));
      }
    }
    warpgroup::publish();
    block::sync();
  }

  // Collective in a warpgroup. Adds the inner products for this warp's 16 items. noise_of(row)
  // gives the random bytes of an item's polynomials, end to end.
  template <int Eta, class Noise>
  RINGMILL_DEVICE void multiply_add(Sums& sums, Noise noise_of) const {
    // In each step a thread takes eight coefficients of each of two items.
    constexpr int kStepBytes = 2 * Eta, kSteps = 8;
    const int g = Warp::rank() / 4, at = Warp::rank() % 4 * kSteps * kStepBytes;
    const uint8_t* rows[2] = {noise_of(g) + at, noise_of(g + 8) + at};
    constexpr uint32_t kCore = warpgroup::kCoreBytes;
    warpgroup::SharedMatrix cores(0, 2 * kCore, kCore);
    RINGMILL_ROLLED
    for (int j = 0; j < length_; ++j, cores = cores + kBytesPerPolynomial) {
      RINGMILL_UNROLL
      for (int step = 0; step < kSteps; ++step) {
        uint32_t noise[4], times_32[4];
        RINGMILL_UNROLL
        for (int r = 0; r < 2; ++r) {
          const auto [first, second] = nibbles_of<Eta>(rows[r] + 64 * Eta * j, step);
          // The second four come first, so that the cores lie at rising addresses.
          noise[r] = decode<Eta, 1>(second), times_32[r] = decode<Eta, 1 << kLowBits>(second);
          noise[2 + r] = decode<Eta, 1>(first), times_32[2 + r] = decode<Eta, 1 << kLowBits>(first);
        }
        const warpgroup::SharedMatrix low =
            cores + (kCoresBeforeDiagonal - 2 * (2 * step + 1)) * kCore;
        warpgroup::run(sums, [&] {
          warpgroup::multiply_add(sums, noise, low);
          warpgroup::multiply_add(sums, times_32, low + kLimbBytes);
        });
      }
    }
  }

  // Collective in a warp. Calls use(row, product) on a PolyGroup for each of the warp's items. The
  // product is within 7q/4.
  template <class Use>
  RINGMILL_DEVICE void for_each_product(const Sums& sums, Use use) const {
    // The address of coefficients 4v to 4v + 3. The swizzle avoids bank conflicts.
    const auto vector = [this](int row, int v) -> warp::Vec16& {
      return reinterpret_cast<warp::Vec16*>(scratch_ + row * kResultBytes)[v ^ (v >> 3)];
    };
    RINGMILL_ROLLED
    for (int half = 0; half < 2; ++half) {
      Warp::sync();
      RINGMILL_UNROLL
      for (int v = 0; v < R::n / 16; ++v) {
        warp::Vec16 four;
        RINGMILL_UNROLL
        for (int w = 0; w < 4; ++w) {
          const uint32_t* tile = sums[2 * v + w / 2];
          four.words[w] = roughly_reduced<R>(half == 0 ? tile[w % 2] : tile[2 + w % 2]);
        }
        vector(Warp::rank() / 4, Warp::rank() % 4 * 16 + v) = four;
      }
      Warp::sync();
      RINGMILL_ROLLED
      for (int pair = 0; pair < 4; ++pair) {
        const int row = 2 * pair + PolyGroup<R>::index() % 2;
        Poly<R> product;
        RINGMILL_UNROLL
        for (int i = 0; i < kWords<R>; i += 4) {
          const warp::Vec16 four = vector(row, 4 * PolyGroup<R>::rank() + i / 4);
          RINGMILL_UNROLL
          for (int w = 0; w < 4; ++w) product.words[i + w] = four.words[w];
        }
        use(8 * half + row, product);
      }
    }
  }

 private:
  struct Nibbles {
    uint32_t first, second;
  };

  // binomial_nibbles of coefficients 8 step to 8 step + 7, from aligned random bytes.
  template <int Eta>
  RINGMILL_DEVICE static Nibbles nibbles_of(const uint8_t* bytes, int step) {
    const auto word = [=](int i) {
      return block::read_only(reinterpret_cast<const uint32_t*>(bytes) + i);
    };
    if constexpr (Eta == 2) {
      const uint32_t eight = binomial_nibbles<2>(word(step));
      return {eight, eight >> 16};
    } else {
      const int first = 3 * step / 2;
      const uint64_t bits = (word(first) | uint64_t{word(first + 1)} << 32) >> (step % 2 * 16);
      return {binomial_nibbles<3>(bits), binomial_nibbles<3>(bits >> 24)};
    }
  }

  // The signed bytes Factor (nibble - Eta), for the low four nibbles.
  template <int Eta, int Factor>
  RINGMILL_DEVICE static uint32_t decode(uint32_t nibbles) {
    constexpr uint64_t kTable = [] {
      uint64_t table = 0;
      for (int i = 0; i <= 2 * Eta; ++i) table |= uint64_t(Factor * (i - Eta) & 255) << (8 * i);
      return table;
    }();
    return warp::byte_perm(static_cast<uint32_t>(kTable), kTable >> 32, nibbles);
  }

  int length_;
  uint8_t* scratch_;
};

}  // namespace ringmill::fixed::inline cuda
