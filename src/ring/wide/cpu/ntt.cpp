// The wide engine's transforms on the CPU, compiled once for each target.
//
// A pass loads eight vectors, runs up to three layers on them, and stores them. After a pass over a
// block, each of its parts is finished before the next is begun, so that the work stays in the
// cache. The last pass takes eight adjacent vectors, and also runs the layers within a vector.
//
// CT: leaks nothing.
#include "ring/wide/cpu/executor.hpp"

namespace ringmill::ring::wide::inline RINGMILL_TARGET {
namespace {

constexpr int kPassLayers = 3, kPassVectors = 1 << kPassLayers;

template <class Arithmetic, class T, bool IsInverse>
class LimbTransform {
 public:
  using V = Vector<T>;
  static constexpr int kWidth = kLaneCount<V>, kWidthLog = std::countr_zero<unsigned>(kWidth);
  static constexpr int kLastLog = kPassLayers + kWidthLog;  // the layers of the last pass

  LimbTransform(const Transform<T>& transform, Place place)
      : prime_(transform.plan.primes[place.limb]),
        heap_(IsInverse ? prime_.inverse_twiddles : prime_.twiddles),
        to_(transform.to.template at<T>(place)),
        from_(transform.from.template at<T>(place)),
        factor_(transform.factor.data ? transform.factor.template at<T>(place) : nullptr),
        format_(transform.from.format),
        scale_(transform.is_product ? prime_.product_scale : prime_.scale),
        log_length_(transform.plan.log_length),
        layers_(transform.plan.layers) {}

  // Runs the layers from `layer` on, for `count` adjacent blocks, of which the first has `node`.
  void run(int layer, int node, int count) const {
    const int above_last = log_length_ - kLastLog - layer;
    if (above_last == 0) return last_pass(layer, node, count);
    const int layers = (above_last - 1) % kPassLayers + 1;
    for (const int end = node + count; node < end; ++node) {
      if (!IsInverse) pass(layer, node, layers);
      run(layer + layers, node << layers, 1 << layers);
      if (IsInverse) pass(layer, node, layers);
    }
  }

 private:
  using Registers = V[kPassVectors];

  template <class F>
  RINGMILL_INLINE static void each(F f) {
    RINGMILL_UNROLL
    for (int j = 0; j < kPassVectors; ++j) f(j);
  }

  RINGMILL_INLINE int start_of(int layer, int node) const {
    return (node - (1 << layer)) << (log_length_ - layer);
  }

  // The first pass to run reads the input, and the last one gives residues.
  RINGMILL_INLINE void read(Registers& v, const Arithmetic& arithmetic, int at, int stride,
                            bool is_input) const {
    const T* from = (is_input ? from_ : to_) + at;
    each([&](int j) { v[j] = get(from + j * stride); });
    if (!is_input) return;
    if (const Format format = format_; !format.is_reduced) {
      const Modulus<T> m = prime_.modulus;
      each([&](int j) { v[j] = reduce(v[j], m); });
      if (format.is_signed) {
        each(
            [&](int j) { v[j] = sub_mod(v[j], sign_of(get(from + j * stride)) & m.radix.w, m.q); });
      }
    }
    if (IsInverse && factor_ != nullptr)
      each([&](int j) { v[j] = arithmetic.product(v[j], get(factor_ + at + j * stride)); });
  }

  RINGMILL_INLINE void write(Registers& v, const Arithmetic& arithmetic, int at, int stride,
                             bool is_output) const {
    T* to = to_ + at;
    if (is_output) {
      const auto scale = Twiddle<T>::of(scale_);
      each([&](int j) {
        v[j] = IsInverse ? arithmetic.leave_scaled(v[j], scale) : arithmetic.leave(v[j]);
      });
    }
    each([&](int j) { put(to + j * stride, v[j]); });
  }

  RINGMILL_INLINE void outer_layers(Registers& v, const Arithmetic& arithmetic, int node,
                                    int layers) const {
    butterflies<IsInverse, kPassLayers>(v, arithmetic, layers, [&](int l, int k) {
      return Twiddle<T>::of(heap_[(node << l) + k]);
    });
  }

  // The copy of *this, here and below, tells the compiler that no store changes a member.
  [[gnu::noinline, gnu::flatten]] void pass(int layer, int node, int layers) const {
    const LimbTransform self = *this;
    const Arithmetic arithmetic(prime_);
    const int start = start_of(layer, node), stride = 1 << (log_length_ - layer - kPassLayers);
    layers = layers < layers_ - layer ? layers : layers_ - layer;
    for (int at = start; at < start + stride; at += kWidth) {
      Registers v;
      self.read(v, arithmetic, at, stride, !IsInverse && layer == 0);
      self.outer_layers(v, arithmetic, node, layers);
      self.write(v, arithmetic, at, stride, IsInverse && layer == 0);
    }
  }

  // The twiddle factors of 2^Depth adjacent nodes, each in as many adjacent lanes.
  template <int Depth>
  RINGMILL_INLINE Twiddle<T> spread_twiddles(int node) const {
    constexpr int kRun = kWidth >> Depth;
    const V low = load<V>(heap_ + node),
            high = kRun == 1 ? load<V>(heap_ + node + kWidth / 2) : low;
    return {shuffle<[](int i) { return i / kRun * 2; }>(low, high),
            shuffle<[](int i) { return i / kRun * 2 + 1; }>(low, high)};
  }

  // Layer `Depth` below the one that pairs adjacent vectors. For each such pair of vectors, a
  // transposition moves the first operands of the butterflies to one, and the second to the other.
  template <int Depth>
  RINGMILL_INLINE void inner_layer(Registers& v, const Arithmetic& arithmetic, int node,
                                   int layers) const {
    constexpr int kBytes = sizeof(V) >> Depth, kLayer = kPassLayers - 1 + Depth;
    const auto each_pair = [&](auto f) {
      RINGMILL_UNROLL
      for (int k = 0; k < kPassVectors / 2; ++k) f(v[2 * k], v[2 * k + 1], k);
    };
    if (!IsInverse) each_pair([](V& x, V& y, int /*k*/) { transpose2<kBytes>(x, y); });
    if (kLayer < layers) [[likely]] {
      each_pair([&](V& x, V& y, int k) {
        const Twiddle<T> w = spread_twiddles<Depth>((node << kLayer) + (k << Depth));
        IsInverse ? arithmetic.inverse(x, y, w, 0) : arithmetic.forward(x, y, w, 0);
      });
    }
    if (IsInverse) each_pair([](V& x, V& y, int /*k*/) { transpose2<kBytes>(x, y); });
  }

  [[gnu::noinline, gnu::flatten]] void last_pass(int layer, int node, int count) const {
    const LimbTransform self = *this;
    const Arithmetic arithmetic(prime_);
    const int layers = layers_ - layer;
    for (const int end = node + count; node < end; ++node) {
      Registers v;
      const int at = self.start_of(layer, node);
      self.read(v, arithmetic, at, kWidth, IsInverse || layer == 0);
      if (!IsInverse) self.outer_layers(v, arithmetic, node, layers);
      // After the last transposition, one vector of a pair has the even residues and one the odd.
      if (IsInverse) each([&](int j) { j % 2 == 0 ? unzip(v[j], v[j | 1]) : void(); });
      [&]<int... Steps>(std::integer_sequence<int, Steps...>) {
        (self.template inner_layer<(IsInverse ? kWidthLog - Steps : Steps + 1)>(v, arithmetic, node,
                                                                                layers),
         ...);
      }
      (std::make_integer_sequence<int, kWidthLog>());
      if (!IsInverse) each([&](int j) { j % 2 == 0 ? interleave(v[j], v[j | 1]) : void(); });
      if (IsInverse) self.outer_layers(v, arithmetic, node, layers);
      self.write(v, arithmetic, at, kWidth, !IsInverse || layer == 0);
    }
  }

  const Prime<T>& prime_;
  const ShoupPair<T>* heap_;
  T* to_;
  const T *from_, *factor_;
  Format format_;
  ShoupPair<T> scale_;
  int log_length_, layers_;
};

template <class Arithmetic, class T>
[[gnu::noinline]] void transform_with(const Transform<T>& transform, Place place) {
  if (transform.plan.log_length < LimbTransform<Arithmetic, T, false>::kLastLog)
    return short_transform<Arithmetic>(transform, place);
  if (transform.is_inverse)
    return LimbTransform<Arithmetic, T, true>(transform, place).run(0, 1, 1);
  LimbTransform<Arithmetic, T, false>(transform, place).run(0, 1, 1);
}

}  // namespace

template <class T>
void transform_limb(const Transform<T>& transform, Place place) {
  with_reduction<T>(transform.plan.primes[place.limb].reduction,
                    [&]<class Arithmetic>() { transform_with<Arithmetic>(transform, place); });
}
template void transform_limb(const Transform<uint32_t>&, Place);
template void transform_limb(const Transform<uint64_t>&, Place);

}  // namespace ringmill::ring::wide::inline RINGMILL_TARGET
