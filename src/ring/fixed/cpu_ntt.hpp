// A fixed ring's NTT and inverse NTT on the CPU's vectors.
// They are FIPS 203's Algorithms 9 and 10, and FIPS 204's 41 and 42. butterfly.hpp has their steps.
//
// A pass loads some vectors, takes them through a few layers in registers, and stores them. The
// layers whose butterflies lie within one vector are part of the pass next to them. That pass is
// bound by the latency of its products, so it takes 16 vectors even if some must be spilled.
#pragma once

#include "ring/fixed/butterfly.hpp"

namespace ringmill::fixed::inline RINGMILL_TARGET {

// Interleaves x and y in units of `Unit` bytes, within each run of `Run` bytes. With `Undo` it is
// the inverse permutation.
template <int Unit, int Run, bool Undo, class V>
RINGMILL_INLINE void interleave(V& x, V& y) {
  // x86 can pick 32-bit lanes from two vectors in one instruction only if they are floats.
  using Words = std::conditional_t<Undo && Run == 16, F32, U32>;
  using As = std::conditional_t<Unit == 2, U16, std::conditional_t<Unit == 4, Words, U64>>;
  constexpr int kUnit = Unit / sizeof(Lane<As>), kRun = Run / sizeof(Lane<As>);
  constexpr int kUnits = Run / Unit, kAll = kLanesOf<As>;
  constexpr auto kSource = [](int i, int half) {
    const int to = half * kUnits + i % kRun / kUnit;
    const int from = Undo ? to % kUnits * 2 + half : to % 2 * kUnits + to / 2;
    return from / kUnits * kAll + i / kRun * kRun + from % kUnits * kUnit + i % kUnit;
  };
  const As a = As(x), b = As(y);
  [&]<int... I>(std::integer_sequence<int, I...>) __attribute__((always_inline)) {
    x = V(__builtin_shufflevector(a, b, kSource(I, 0)...));
    y = V(__builtin_shufflevector(a, b, kSource(I, 1)...));
  }
  (std::make_integer_sequence<int, kAll>());
}

// The layers within a vector work on pairs of vectors. Before each such layer, `interleave` moves
// the two operands of every butterfly into the same lane of the two vectors, and one more call
// restores the order at the end. Whole runs of 16 bytes are interleaved first and then the lanes
// within them, because most targets shuffle cheaply only within 16 bytes.
template <class R>
struct LaneLayout {
  using L = Lane<Word<R>>;
  static constexpr int kLanes = kLanesOf<Word<R>>, kLanesLog = std::countr_zero<unsigned>(kLanes);
  static constexpr int kBaseBytes = sizeof(L) << R::log_base_degree;
  static constexpr int kRun = kVectorBytes == 64 && kBaseBytes == 4 ? 64 : 16;
  static constexpr int kLayersAcrossRuns = std::countr_zero<unsigned>(kVectorBytes / kRun);
  static constexpr int kInnerLayers = kLanesLog - R::log_base_degree;

  // A block is a range of coefficients that share a twiddle factor. This is the block that a lane
  // is in after so many calls of `interleave`, counted within the pair of vectors.
  static constexpr int block(int lane, int interleaves) {
    const int run = lane * sizeof(L) / kRun, base = lane >> R::log_base_degree;
    if (interleaves <= kLayersAcrossRuns) return run & ((1 << interleaves) - 1);
    return run << (interleaves - kLayersAcrossRuns) |
           (base & ((1 << (interleaves - kLayersAcrossRuns)) - 1));
  }
};

// The twiddle factors in the order and the lanes where the passes need them. `outer` is for the
// layers between vectors and `inner` for those within. Their first index is 1 for the inverse NTT.
template <class R>
struct TwiddleTable {
  using Layout = LaneLayout<R>;
  using L = typename Layout::L;
  using Lanes = std::array<L, Layout::kLanes>;
  using BroadcastLanes = std::array<L, 4 / sizeof(L)>;  // a load broadcasts four bytes, but not two

  constexpr TwiddleTable() {
    const typename R::Zetas zetas;
    const auto set = [](auto& lanes, int lane, int32_t value) {
      const Twiddle<L> twiddle = NttArithmetic<R>::twiddle(value);
      lanes.w[lane] = twiddle.w, lanes.companion[lane] = twiddle.companion;
    };
    for (int direction = 0; direction < 2; ++direction) {
      for (int k = 0; k < kWords<R>; ++k) {
        for (size_t l = 0; l < BroadcastLanes().size(); ++l)
          set(outer[direction][k], l, zetas.of[direction][k]);
      }
      for (int pair = 0; pair < kWords<R> / 2; ++pair) {
        for (int s = 0; s < Layout::kInnerLayers; ++s) {
          const int first = (kWords<R> + 2 * pair) << s;
          for (int l = 0; l < Layout::kLanes; ++l)
            set(inner[direction][pair][s], l, zetas.of[direction][first + Layout::block(l, s + 1)]);
        }
      }
    }
    for (int p = 0; p < R::n * R::log_base_degree; ++p)
      set(gammas[p / Layout::kLanes], p % Layout::kLanes, p % 2 == 0 ? 1 : zetas.gamma(p));
  }

  Twiddle<Lanes> inner[2][kWords<R> / 2][Layout::kInnerLayers] = {};
  Twiddle<Lanes> gammas[R::log_base_degree != 0 ? kWords<R> : 1] = {};
  Twiddle<BroadcastLanes> outer[2][kWords<R>] = {};
};

template <class R>
RINGMILL_TABLE TwiddleTable<R> kTwiddles;

// What takes out the biases of a DotArithmetic: values to add to the outputs of the NTT, and to the
// inputs of its inverse. The inverse's last layer multiplies exactly.
template <class R>
struct BiasCorrections {
  constexpr BiasCorrections() {
    const typename R::Zetas zetas;
    const int64_t half = R::inverse(2);
    for (int l = R::log_n - 1; l >= R::log_base_degree; --l) {
      for (int b = 0; b < R::n / 2; ++b) {
        const int i = b + (b >> l << l), j = i + (1 << l), k = (R::n + i) >> (l + 1);
        const int64_t w = zetas.of[0][k], x = forward[i];
        const int64_t product = w * forward[j] - DotArithmetic<R>::bias(w);
        forward[i] = R::centred(x + product), forward[j] = R::centred(x - product);
        if (l == R::log_n - 1) continue;
        // These inputs of the inverse butterfly give the corrections that the later layers need.
        const int64_t sum = inverse[i];
        const int64_t difference =
            R::centred(w * R::centred(inverse[j] - DotArithmetic<R>::bias(zetas.of[1][k])));
        inverse[i] = R::centred(half * (sum + difference));
        inverse[j] = R::centred(half * (sum - difference));
      }
    }
  }

  alignas(kVectorBytes) int32_t forward[R::n] = {}, inverse[R::n] = {};
};

template <class R>
RINGMILL_TABLE BiasCorrections<R> kBiasCorrections;

template <class R, class Lanes>
RINGMILL_INLINE TwiddleVectors<Word<R>> load_twiddle(const Twiddle<Lanes>& twiddle) {
  using W = Word<R>;
  if constexpr (sizeof(Lanes) == 4)
    return {W(splat<U32>(load<uint32_t>(&twiddle.w))),
            W(splat<U32>(load<uint32_t>(&twiddle.companion)))};
  else
    return {load<W>(&twiddle.w), load<W>(&twiddle.companion), load<W>(&twiddle.companion[1])};
}

template <class R, class Butterfly>
struct Ntt {
  using Layout = LaneLayout<R>;
  using W = Word<R>;

  [[gnu::noinline]] static void run(W* out, const W* in) { passes<0>(out, in); }

 private:
  static constexpr bool kInverse = Butterfly::kInverse;
  static constexpr int kOuterLayers = R::log_n - Layout::kLanesLog;

  // Runs the layers whose butterflies are 2^Low or more vectors apart.
  template <int Low>
  RINGMILL_INLINE static void passes(W* out, const W* in) {
    constexpr int kLeft = kOuterLayers - Low;
    constexpr int kLayers = Low == 0 ? std::min(kLeft, 4) : kLeft == 4 ? 2 : std::min(kLeft, 3);
    constexpr bool kMore = Low + kLayers < kOuterLayers;
    if constexpr (!kInverse && kMore) passes<Low + kLayers>(out, in);
    pass<Low, kLayers>(out, (kInverse ? Low == 0 : !kMore) ? in : out);
    if constexpr (kInverse && kMore) passes<Low + kLayers>(out, in);
  }

  template <int Low, int Layers>
  RINGMILL_INLINE static void pass(W* out, const W* in) {
    constexpr int kSize = 1 << Layers;
    RINGMILL_ROLLED
    for (int group = 0; group < kWords<R> / kSize; ++group) {
      const int base = (group >> Low << (Low + Layers)) + (group & ((1 << Low) - 1));
      W x[kSize];
      RINGMILL_UNROLL
      for (int i = 0; i < kSize; ++i) x[i] = in[base + (i << Low)];
      if constexpr (kInverse && Low == 0)
        correct_biases(x, base), layers_within_vectors(x, base / 2);
      RINGMILL_UNROLL
      for (int step = 0; step < Layers * kSize / 2; ++step) {
        const int l = kInverse ? step / (kSize / 2) : Layers - 1 - step / (kSize / 2);
        const int b = step % (kSize / 2), i = (b >> l << (l + 1)) + (b & ((1 << l) - 1));
        const int k = ((kWords<R> + base) >> (Low + l + 1)) + (b >> l);
        Butterfly::butterfly(x[i], x[i + (1 << l)], Layout::kLanesLog + Low + l,
                             load_twiddle<R>(opaque(kTwiddles<R>).outer[kInverse][k]));
      }
      if constexpr (!kInverse && Low == 0)
        layers_within_vectors(x, base / 2), correct_biases(x, base);
      RINGMILL_UNROLL
      for (int i = 0; i < kSize; ++i) out[base + (i << Low)] = x[i];
    }
  }

  template <int Size>
  RINGMILL_INLINE static void correct_biases(W (&x)[Size], int first) {
    if constexpr (kUsesDots<R>) {
      const BiasCorrections<R>& table = opaque(kBiasCorrections<R>);
      RINGMILL_UNROLL
      for (int i = 0; i < Size; ++i)
        x[i] += load<W>((kInverse ? table.inverse : table.forward) + (first + i) * Layout::kLanes);
    }
  }

  template <int Size>
  RINGMILL_INLINE static void layers_within_vectors(W (&x)[Size], int pair) {
    constexpr int kPairs = Size / 2;
    constexpr int kSteps = Layout::kInnerLayers + 1 + (Layout::kLayersAcrossRuns != 0);
    RINGMILL_UNROLL
    for (int step = 0; step < kPairs * kSteps; ++step) {
      const int s = kInverse ? kSteps - 1 - step / kPairs : step / kPairs, i = step % kPairs;
      const auto regroup = [&]() __attribute__((always_inline)) {
        if (s < Layout::kLayersAcrossRuns || s > Layout::kInnerLayers)
          interleave<16, kVectorBytes, kInverse>(x[2 * i], x[2 * i + 1]);
        else
          interleave<Layout::kBaseBytes, Layout::kRun, kInverse>(x[2 * i], x[2 * i + 1]);
      };
      if (!kInverse) regroup();
      if (s < Layout::kInnerLayers) {
        Butterfly::butterfly(x[2 * i], x[2 * i + 1], Layout::kLanesLog - 1 - s,
                             load_twiddle<R>(opaque(kTwiddles<R>).inner[kInverse][pair + i][s]));
      }
      if (kInverse) regroup();
    }
  }
};

// Moves each coefficient to its bit-reversed index. Each bit of the lane index is exchanged with
// its mirror image in the vector index, and the bits in between are reversed by swapping vectors.
template <class R, int Bit = 0>
RINGMILL_INLINE void reverse_bits(Word<R>* x) {
  constexpr int kLanesLog = LaneLayout<R>::kLanesLog, kMirror = R::log_n - 1 - Bit - kLanesLog;
  if constexpr (Bit < kLanesLog && kMirror >= 0) {
    for (int b = 0; b < kWords<R> / 2; ++b) {
      const int i = b + (b >> kMirror << kMirror);
      transpose2<sizeof(Lane<Word<R>>) << Bit>(x[i], x[i + (1 << kMirror)]);
    }
    reverse_bits<R, Bit + 1>(x);
  } else {
    constexpr int kMiddle = R::log_n - 2 * kLanesLog;
    for (int low = 0, high = kMiddle - 1; low < high; ++low, --high) {
      for (int i = 0; i < kWords<R>; ++i) {
        if ((i >> low & 1) > (i >> high & 1)) std::swap(x[i], x[i ^ (1 << low) ^ (1 << high)]);
      }
    }
  }
}

}  // namespace ringmill::fixed::inline RINGMILL_TARGET
