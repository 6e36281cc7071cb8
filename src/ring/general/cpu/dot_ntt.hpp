// Products by NTTs modulo a small q, on AVX2 and AVX-512. This has the incomplete NTT, the tiles
// and the twiddle factors of methods/butterflies.hpp, but multiplies by dot products
// (dot_multiply.hpp), so that a butterfly takes 7 or 8 operations in place of 12 or 14. The vector
// ports bound its speed.
//
// Values are signed, and every product is within B < 2^28. Only some layers reduce the operand that
// they do not multiply by a twiddle factor. They do so by multiplying it by alpha, so their twiddle
// factors are multiplied by alpha too, and the final scaling takes those powers out.
//   Forward: the first layer of each pass reduces, so that values stay within 5B. They end within
//            3B, and 3B + q/2 with the bias taken out.
//   Inverse: the base case gives values within 4B. Sums double them, and never exceed 8B, since the
//            first layer reduces, and so does every second layer of the outer passes.
// CT: leaks nothing.
#pragma once

#include "base/memory.hpp"
#include "ring/dot_multiply.hpp"
#include "ring/general/methods/butterflies.hpp"

namespace ringmill::ring::inline RINGMILL_TARGET {

constexpr int64_t kMaxDotBound = 1 << 28;  // B must be below this

// The transforms for one ring, with n > kLanes^2. Their buffers are aligned to a vector.
template <class Multiplier>
class DotNtt {
 public:
  DotNtt(const NttPlan::Prime& prime, const dot::Modulus& modulus)
      : ntt_(prime.ntt), modulus_(modulus), memory_(6 * ntt_.span * sizeof(uint32_t)) {
    product_correction_ = modulus.centred(int64_t{dot::kHalf} * modulus.alpha);
    const int n = ntt_.span;
    auto* tables = reinterpret_cast<uint32_t*>(memory_.data());
    convert_twiddles<false>(tables), ntt_.twiddles = tables;
    convert_twiddles<true>(tables + 2 * n), ntt_.inverse_twiddles = tables + 2 * n;

    // A transform of zeros gives the biases. The inverse's correction must also make its values
    // positive.
    const uint32_t q = ntt_.p, offset = round_up<uint32_t>(4 * kMaxDotBound, q);
    uint32_t *forward_table = tables + 4 * n, *inverse_table = tables + 5 * n;
    forward_correction_ = forward_table, inverse_correction_ = inverse_table;
    const SecretBuffer buffer(2 * n * sizeof(uint32_t));
    uint32_t *x = reinterpret_cast<uint32_t*>(buffer.data()), *zeros = x + n;
    forward(x, zeros);
    for (int i = 0; i < n; ++i) forward_table[i] = -modulus.centred(static_cast<int32_t>(x[i]));
    std::fill_n(inverse_table, n, offset);
    scale_ = shoup_constant(1, q);
    multiply_and_invert(x, x, zeros, zeros);
    for (int i = 0; i < n; ++i) inverse_table[i] += q - x[i];

    int alphas = 0;
    for (int layer = kBaseDegreeLog; layer < ntt_.log_length; ++layer)
      alphas += 2 * reduces<false>(layer, is_top(layer)) + reduces<true>(layer, is_top(layer));
    scale_ =
        shoup_constant(prime.scales[0].w * pow_mod(inverse_mod(modulus.alpha, q), alphas, q), q);
  }

  // The NTT of any unsigned words, times a power of alpha. `from` may be x, or have any alignment.
  // The lowest outer pass and the inner pass are one, since both hold a tile.
  [[gnu::noinline]] void forward(uint32_t* x, const uint32_t* from) const {
    const DirectIo io = {.rows = from != x ? const_cast<uint32_t*>(from) : nullptr};
    const NttConstants ntt = ntt_;
    with_top_layers(
        [&]<int Layers>() { outer_pass<false, Layers, true>(x, from, ntt.log_length - Layers); });
    for (int low = top_low() - kLanesLog; low > kLanesLog; low -= kLanesLog)
      outer_pass<false, kLanesLog, false>(x, x, low);
    const Multiplier multiplier(modulus_);
    const uint32_t* correction = forward_correction_;
    for (int row = 0; row < ntt.span / kLanes; row += kLanes) {
      prefetch<false>(io, ntt, row, 0);
      I32 v[kLanes];
      RINGMILL_UNROLL
      for (int j = 0; j < kLanes; ++j) v[j] = load<I32>(x + (row + j) * kLanes);
      shared_layers<false, kLanesLog, false>(v, multiplier, ntt,
                                             (ntt.span / kLanes + row) / kLanes);
      prefetch<false>(io, ntt, row, 1);
      transpose(v);
      lane_layers<false>(v, multiplier, ntt, row);
      RINGMILL_UNROLL
      for (int j = 0; j < kLanes; ++j)
        store(x + (row + j) * kLanes, v[j] + load<I32>(correction + (row + j) * kLanes));
    }
  }

  // Writes the product of two results of `forward` to `to`, in [0, q). It works in x, which may be
  // `to`, a or b. `to` may have any alignment.
  [[gnu::noinline]] void multiply_and_invert(uint32_t* to, uint32_t* x, const uint32_t* a,
                                             const uint32_t* b) const {
    const DirectIo io = {.rows = to != x ? to : nullptr};
    const NttConstants ntt = ntt_;
    const Multiplier multiplier(modulus_);
    const int32_t correction = product_correction_;
    for (int row = 0; row < ntt.span / kLanes; row += kLanes) {
      prefetch<true>(io, ntt, row, 0);
      I32 v[kLanes];
      RINGMILL_UNROLL
      for (int j = 0; j < kLanes; j += kBaseDegree) {
        const dot::Factor<I32> gamma = lane_factor<false>(ntt, row, (kLanes + j) / kBaseDegree);
        const auto times_gamma = [&](I32 y) {
          return multiplier.times(y + dot::kHalf, gamma) + correction;
        };
        base_case_multiply(v + j, reinterpret_cast<const I32*>(a) + row + j,
                           reinterpret_cast<const I32*>(b) + row + j, ntt, times_gamma);
      }
      lane_layers<true>(v, multiplier, ntt, row);
      prefetch<true>(io, ntt, row, 1);
      transpose(v);
      shared_layers<true, kLanesLog, false>(v, multiplier, ntt, (ntt.span / kLanes + row) / kLanes);
      RINGMILL_UNROLL
      for (int j = 0; j < kLanes; ++j) store(x + (row + j) * kLanes, v[j]);
    }
    for (int low = 2 * kLanesLog; low < top_low(); low += kLanesLog)
      outer_pass<true, kLanesLog, false>(x, x, low);
    with_top_layers(
        [&]<int Layers>() { outer_pass<true, Layers, true>(to, x, ntt.log_length - Layers); });
  }

 private:
  // Layer l has butterflies at distance 2^l. Each pass has kLanesLog layers, except that the top
  // one, which starts at this layer, may have fewer.
  int top_low() const { return (ntt_.log_length - 1) / kLanesLog * kLanesLog; }
  bool is_top(int layer) const { return layer == ntt_.log_length - 1; }

  template <class F>
  RINGMILL_INLINE void with_top_layers(F f) const {
    [&]<int... I>(std::integer_sequence<int, I...>) {
      ((ntt_.log_length - top_low() == I + 1 ? f.template operator()<I + 1>() : void()), ...);
    }
    (std::make_integer_sequence<int, kLanesLog>());
  }

  // Whether a layer reduces. Every outer pass but the top one has the same pattern.
  template <bool IsInverse>
  static constexpr bool reduces(int layer, bool is_top) {
    if (!IsInverse) return is_top || layer % kLanesLog == kLanesLog - 1;
    return layer < kLanesLog ? layer == kBaseDegreeLog : layer % kLanesLog % 2 == 1;
  }

  // Writes one direction's table in its own layout, with a dot::Factor for each ShoupConstant.
  template <bool IsInverse>
  void convert_twiddles(uint32_t* to) const {
    const uint32_t* from = IsInverse ? ntt_.inverse_twiddles : ntt_.twiddles;
    const auto convert = [&](int at, int apart, int layer) {
      const bool scales = layer >= kBaseDegreeLog && reduces<IsInverse>(layer, is_top(layer));
      const auto factor = modulus_.factor(int64_t{from[at]} * (scales ? modulus_.alpha : 1));
      to[at] = factor.quotients, to[at + apart] = factor.remainders;
    };
    constexpr int kNodes = twiddles_per_lane(NttKind::incomplete, kLanes);
    const int rows = ntt_.span / kLanes;
    for (int node = 1; node < rows; ++node)
      convert(2 * node, 1, ntt_.log_length - std::bit_width<uint32_t>(node));
    for (int row = 0; row < rows; ++row) {
      for (int node = 1; node < kNodes; ++node) {
        convert(2 * (rows + kNodes * (row & -kLanes) + kLanes * node) + row % kLanes, kLanes,
                kLanesLog - std::bit_width<uint32_t>(node));
      }
    }
  }

  // Runs `Layers` layers on v, of which the lowest is like layer `Low`. twiddle(d, k) serves group
  // k of the layer that is d below the highest. `first` is the Multiplier for a forward transform's
  // top layer.
  template <bool IsInverse, int Layers, int Low, bool HasTop, int Size, class Twiddle>
  RINGMILL_INLINE static void butterflies(I32 (&v)[Size], const Multiplier& multiplier,
                                          const Multiplier& first, Twiddle twiddle) {
    RINGMILL_UNROLL
    for (int step = 0; step < Layers; ++step) {
      const int depth = IsInverse ? Layers - 1 - step : step, distance = Size / 2 >> depth;
      const bool is_reducing = reduces<IsInverse>(Low + Layers - 1 - depth, HasTop && depth == 0);
      const Multiplier& m = !IsInverse && depth == 0 ? first : multiplier;
      RINGMILL_UNROLL
      for (int pair = 0; pair < Size / 2; ++pair) {
        const dot::Factor<I32> w = twiddle(depth, pair / distance);
        I32 &x = v[pair + pair / distance * distance],
            &y = v[pair + pair / distance * distance + distance];
        if constexpr (IsInverse) {
          const I32 sum = x + y;
          y = m.times(x - y, w), x = is_reducing ? m.times_alpha(sum) : sum;
        } else {
          const I32 left = is_reducing ? m.times_alpha(x) : x, right = m.times(y, w);
          x = left + right, y = left - right;
        }
      }
    }
  }

  // The layers of an outer pass, whose twiddle factors are the subheap at `node`.
  template <bool IsInverse, int Layers, bool IsTop>
  RINGMILL_INLINE static void shared_layers(I32 (&v)[1 << Layers], const Multiplier& multiplier,
                                            const NttConstants& ntt, size_t node,
                                            const Multiplier* first = nullptr) {
    const uint32_t* heap = IsInverse ? ntt.inverse_twiddles : ntt.twiddles;
    butterflies<IsInverse, Layers, kLanesLog, IsTop>(
        v, multiplier, first != nullptr ? *first : multiplier, [&](int depth, int k) {
          const uint32_t* factor = heap + 2 * ((node << depth) + k);
          return dot::Factor<I32>{splat<I32>(factor[0]), splat<I32>(factor[1])};
        });
  }

  // lane_twiddle, in a converted table.
  template <bool IsInverse>
  RINGMILL_INLINE static dot::Factor<I32> lane_factor(const NttConstants& ntt, int row, int node) {
    const auto [quotients, remainders] =
        lane_twiddle<IsInverse, NttKind::incomplete>(ntt, row, node);
    return {I32(quotients), I32(remainders)};
  }

  // The layers within the rows of a tile.
  template <bool IsInverse>
  RINGMILL_INLINE static void lane_layers(I32 (&v)[kLanes], const Multiplier& multiplier,
                                          const NttConstants& ntt, int row) {
    butterflies<IsInverse, kLanesLog - kBaseDegreeLog, kBaseDegreeLog, false>(
        v, multiplier, multiplier,
        [&](int depth, int k) { return lane_factor<IsInverse>(ntt, row, (1 << depth) + k); });
  }

  // Runs the layers from `low` on. The top pass of a forward NTT reads unsigned words, and that of
  // an inverse writes residues.
  template <bool IsInverse, int Layers, bool IsTop>
  RINGMILL_INLINE void outer_pass(uint32_t* to, const uint32_t* from, int low) const {
    constexpr int kSize = 1 << Layers;
    const NttConstants ntt = ntt_;
    const Multiplier multiplier(modulus_), first(modulus_, dot::kHalf + (1U << 31));
    const uint32_t* correction = inverse_correction_;
    const ShoupConstant scale = scale_;
    const size_t stride = size_t{1} << low, groups = IsTop ? 1 : ntt.span >> (low + Layers);
    for (size_t group = 0; group < groups; ++group) {
      for (size_t at = group * kSize * stride, end = at + stride; at < end; at += kLanes) {
        I32 v[kSize];
        RINGMILL_UNROLL
        for (int j = 0; j < kSize; ++j) v[j] = load<I32>(from + at + j * stride);
        shared_layers<IsInverse, Layers, IsTop>(v, multiplier, ntt, groups + group,
                                                IsTop ? &first : nullptr);
        RINGMILL_UNROLL
        for (int j = 0; j < kSize; ++j) {
          Word word = Word(v[j]);
          if constexpr (IsInverse && IsTop)
            word = reduce_once(
                mul_shoup_lazy(word + get(correction + at + j * stride), scale, ntt.p), ntt.p);
          put(to + at + j * stride, word);
        }
      }
    }
  }

  // c = a b / 2^32 modulo x^4 - gamma, by Montgomery's reduction.
  template <class TimesGamma>
  RINGMILL_INLINE static void base_case_multiply(I32* c, const I32* a, const I32* b,
                                                 const NttConstants& ntt, TimesGamma times_gamma) {
    // Index kBaseDegree + j has b[j] for j >= 0, and gamma b[j + 4] for -3 <= j < 0.
    I32 even[2 * kBaseDegree], odd[2 * kBaseDegree];
    RINGMILL_UNROLL
    for (int j = 0; j < kBaseDegree; ++j) {
      even[kBaseDegree + j] = b[j], odd[kBaseDegree + j] = load_odd_lanes(b[j]);
      if (j != 0) even[j] = times_gamma(b[j]), odd[j] = ringmill::odd_lanes(even[j]);
    }
    const I32 q = splat<I32>(ntt.p), minus_q_inverse = splat<I32>(ntt.minus_p_inverse);
    const auto cleared = [=](I64 s) {
      return s + mul_even(I32(mul_even(I32(s), minus_q_inverse)), q);
    };
    RINGMILL_UNROLL
    for (int k = 0; k < kBaseDegree; ++k) {
      I64 even_sum = {}, odd_sum = {};
      RINGMILL_UNROLL
      for (int j = 0; j < kBaseDegree; ++j) {
        even_sum += mul_even(a[j], even[kBaseDegree + k - j]);
        odd_sum += mul_even(load_odd_lanes(a[j]), odd[kBaseDegree + k - j]);
      }
      c[k] = upper_halves(cleared(even_sum), cleared(odd_sum));
    }
  }

  NttConstants ntt_;  // with the converted tables
  dot::Modulus modulus_;
  SecretBuffer memory_;  // for the tables, which are public but must be aligned
  // Adding these to the outputs of each direction takes out their biases.
  const uint32_t *forward_correction_ = nullptr, *inverse_correction_ = nullptr;
  int32_t product_correction_ = 0;  // the same for one product, whose operand is raised by 2^15
  ShoupConstant scale_ = {};
};

}  // namespace ringmill::ring::inline RINGMILL_TARGET
