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

// The four butterflies of a layer cannot hide the latency of their products. So where there are
// registers enough, a pass works on two runs of eight vectors at once.
#ifdef RINGMILL_HAS_32_VECTOR_REGISTERS
constexpr int kRuns = 2;
#else
constexpr int kRuns = 1;
#endif

// Where the vectors of the registers lie.
struct Positions {
  RINGMILL_INLINE ptrdiff_t operator[](int j) const {
    return first + j / kPassVectors * run_stride + j % kPassVectors * stride;
  }
  ptrdiff_t first, stride, run_stride;
};

// The passes of one limb's transform. A block is the residues that one node's butterflies take.
template <class Arithmetic, class T, bool IsInverse>
struct LimbTransform {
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

  using Registers = V[kRuns * kPassVectors];

  template <class F>
  RINGMILL_INLINE static void each(F f) {
    RINGMILL_UNROLL
    for (int j = 0; j < kRuns * kPassVectors; ++j) f(j);
  }

  RINGMILL_INLINE int start_of(int layer, int node) const {
    return (node - (1 << layer)) << (log_length_ - layer);
  }

  // The first pass to run reads the input, and the last one gives residues.
  RINGMILL_INLINE void read(Registers& v, const Arithmetic& arithmetic, Positions at,
                            bool is_input) const {
    const T* from = is_input ? from_ : to_;
    each([&](int j) { v[j] = get(from + at[j]); });
    if (!is_input) return;
    const Modulus<T>& m = prime_.modulus;
    if (!IsInverse && !format_.is_reduced && !format_.is_signed) {
      each([&, m = m](int j) { v[j] = arithmetic.accept(v[j], m); });
    } else if (!format_.is_reduced) {
      const T wrap = format_.is_signed ? m.radix.w : 0;
      each([&, m = m](int j) { v[j] = sub_mod(reduce(v[j], m), sign_of(v[j]) & wrap, m.q); });
    }
    if (IsInverse && factor_ != nullptr)
      each([&](int j) { v[j] = arithmetic.product(v[j], get(factor_ + at[j])); });
  }

  RINGMILL_INLINE void write(Registers& v, const Arithmetic& arithmetic, Positions at,
                             bool is_output) const {
    if (is_output) {
      const auto scale = Twiddle<T>::of(scale_);
      each([&](int j) {
        v[j] = IsInverse ? arithmetic.leave_scaled(v[j], scale) : arithmetic.leave(v[j]);
      });
    }
    each([&](int j) { put(to_ + at[j], v[j]); });
  }

  // Run r of the registers belongs to the node `node` + r `node_step`.
  RINGMILL_INLINE void outer_layers(Registers& v, const Arithmetic& arithmetic, int node,
                                    int node_step, int layers) const {
    butterflies<IsInverse, kPassLayers>(v, arithmetic, layers, [&](int run, int l, int k) {
      return Twiddle<T>::of((heap_ + (ptrdiff_t{node + run * node_step} << l))[k]);
    });
  }

  // The copy of *this, here and below, tells the compiler that no store changes a member.
  [[gnu::noinline, gnu::flatten]] void pass(int layer, int node, int layers) const {
    const LimbTransform self = *this;
    const Arithmetic arithmetic(prime_);
    const int start = start_of(layer, node), stride = 1 << (log_length_ - layer - kPassLayers);
    layers = layers < layers_ - layer ? layers : layers_ - layer;
    for (int first = start; first < start + stride; first += kRuns * kWidth) {
      Registers v;
      const Positions at = {first, stride, kWidth};
      self.read(v, arithmetic, at, !IsInverse && layer == 0);
      self.outer_layers(v, arithmetic, node, 0, layers);
      self.write(v, arithmetic, at, IsInverse && layer == 0);
    }
  }

  // The twiddle factors of 2^Depth adjacent nodes, each in as many adjacent lanes.
  template <int Depth>
  RINGMILL_INLINE static Twiddle<T> spread_twiddles(const ShoupPair<T>* nodes) {
    constexpr int kRun = kWidth >> Depth;
    const V low = load<V>(nodes), high = kRun == 1 ? load<V>(nodes + kWidth / 2) : low;
    return {shuffle<[](int i) { return i / kRun * 2; }>(low, high),
            shuffle<[](int i) { return i / kRun * 2 + 1; }>(low, high)};
  }

  // Layer `Depth` below the one that pairs adjacent vectors. For each such pair of vectors, a
  // transposition moves the first operands of the butterflies to one, and the second to the other.
  template <int Depth>
  RINGMILL_INLINE void inner_layer(Registers& v, const Arithmetic& arithmetic, int node,
                                   int node_step, int layers) const {
    constexpr int kBytes = sizeof(V) >> Depth, kLayer = kPassLayers - 1 + Depth;
    if (!IsInverse) each_pair(v, [](V& x, V& y, int /*j*/) { transpose2<kBytes>(x, y); });
    if (kLayer < layers) [[likely]] {
      each_pair(v, [&](V& x, V& y, int j) {
        const ShoupPair<T>* first =
            heap_ + (ptrdiff_t{node + j / kPassVectors * node_step} << kLayer);
        const Twiddle<T> w = spread_twiddles<Depth>(first + (j % kPassVectors / 2 << Depth));
        IsInverse ? arithmetic.inverse(x, y, w, 0) : arithmetic.forward(x, y, w, 0);
      });
    }
    if (IsInverse) each_pair(v, [](V& x, V& y, int /*j*/) { transpose2<kBytes>(x, y); });
  }

  template <class F>
  RINGMILL_INLINE static void each_pair(Registers& v, F f) {
    RINGMILL_UNROLL
    for (int j = 0; j < kRuns * kPassVectors; j += 2) f(v[j], v[j + 1], j);
  }

  // All the layers of the last pass. After the last transposition, one vector of a pair has the
  // even residues and one the odd. The forward transform leaves them so, and the inverse expects
  // that.
  RINGMILL_INLINE void last_layers(Registers& v, const Arithmetic& arithmetic, int layer, int node,
                                   int step) const {
    const int layers = layers_ - layer;
    if (!IsInverse) outer_layers(v, arithmetic, node, step, layers);
    [&]<int... Steps>(std::integer_sequence<int, Steps...>) {
      (inner_layer<(IsInverse ? kWidthLog - Steps : Steps + 1)>(v, arithmetic, node, step, layers),
       ...);
    }
    (std::make_integer_sequence<int, kWidthLog>());
    if (IsInverse) outer_layers(v, arithmetic, node, step, layers);
  }

  // Calls f(node, step, positions) for `count` blocks, kRuns at a time. If there is only one, every
  // run of the registers has a copy of it.
  template <class F>
  RINGMILL_INLINE void each_last_block(int layer, int node, int count, F f) const {
    const int step = count > 1;
    for (const int end = node + count; node < end; node += kRuns)
      f(node, step, Positions{start_of(layer, node), kWidth, step << kLastLog});
  }

  [[gnu::noinline, gnu::flatten]] void last_pass(int layer, int first_node, int count) const {
    const LimbTransform self = *this;
    const Arithmetic arithmetic(prime_);
    each_last_block(layer, first_node, count, [&](int node, int step, Positions at) {
      Registers v;
      self.read(v, arithmetic, at, IsInverse || layer == 0);
      if (IsInverse) each_pair(v, [](V& x, V& y, int /*j*/) { unzip(x, y); });
      self.last_layers(v, arithmetic, layer, node, step);
      if (!IsInverse) each_pair(v, [](V& x, V& y, int /*j*/) { interleave(x, y); });
      self.write(v, arithmetic, at, !IsInverse || layer == 0);
    });
  }

  const Prime<T>& prime_;
  const ShoupPair<T>* heap_;
  T* to_;
  const T *from_, *factor_;
  Format format_;
  ShoupPair<T> scale_;
  int log_length_, layers_;
};

// Visits `count` adjacent blocks, of which the first has `node` in `layer`, and then their parts.
// It calls down(layer, node, layers) for each pass before the passes within it, and `up` after
// them. For the blocks of the last pass, which start at `last_layer`, it calls last(layer, node,
// count).
template <class Down, class Last, class Up>
void walk(int layer, int node, int count, int last_layer, const Down& down, const Last& last,
          const Up& up) {
  if (layer == last_layer) return last(layer, node, count);
  const int layers = (last_layer - layer - 1) % kPassLayers + 1;
  for (const int end = node + count; node < end; ++node) {
    down(layer, node, layers);
    walk(layer + layers, node << layers, 1 << layers, last_layer, down, last, up);
    up(layer, node, layers);
  }
}

template <class Arithmetic, class T, bool IsInverse>
void run_passes(const Transform<T>& transform, Place place) {
  const LimbTransform<Arithmetic, T, IsInverse> limb(transform, place);
  walk(
      0, 1, 1, transform.plan.log_length - limb.kLastLog,
      [&](int layer, int node, int layers) { IsInverse ? void() : limb.pass(layer, node, layers); },
      [&](int layer, int node, int count) { limb.last_pass(layer, node, count); },
      [&](int layer, int node, int layers) {
        IsInverse ? limb.pass(layer, node, layers) : void();
      });
}

// The last pass of a's transform, the product with b's, and the first pass of the inverse, with no
// store between them.
template <class Forward, class Inverse, class Arithmetic>
[[gnu::noinline, gnu::flatten]] void multiply_blocks(const Forward a, const Inverse inverse,
                                                     const Arithmetic arithmetic, int layer,
                                                     int first_node, int count) {
  a.each_last_block(layer, first_node, count, [&](int node, int step, Positions at) {
    typename Forward::Registers v;
    a.read(v, arithmetic, at, layer == 0);
    a.last_layers(v, arithmetic, layer, node, step);
    a.each_pair(v, [&](auto& x, auto& y, int j) {
      auto even = get(inverse.factor_ + at[j]), odd = get(inverse.factor_ + at[j + 1]);
      unzip(even, odd);
      x = arithmetic.product(x, even), y = arithmetic.product(y, odd);
    });
    inverse.last_layers(v, arithmetic, layer, node, step);
    inverse.write(v, arithmetic, at, layer == 0);
  });
}

// The three transforms of a product go through the blocks together, so that each is loaded from
// beyond the first cache only once.
template <class Arithmetic, class T>
void run_product(const Product<T>& product, Place place) {
  const LimbTransform<Arithmetic, T, false> a(product.a, place), b(product.b, place);
  const LimbTransform<Arithmetic, T, true> inverse(product.inverse, place);
  const bool transforms_b = !product.b.from.format.is_prepared;
  walk(
      0, 1, 1, a.log_length_ - a.kLastLog,
      [&](int layer, int node, int layers) {
        if (transforms_b) b.pass(layer, node, layers);
        a.pass(layer, node, layers);
      },
      [&](int layer, int node, int count) {
        if (transforms_b) b.last_pass(layer, node, count);
        multiply_blocks(a, inverse, Arithmetic(a.prime_), layer, node, count);
      },
      [&](int layer, int node, int layers) { inverse.pass(layer, node, layers); });
}

template <class T>
bool is_short(const NttPlan<T>& plan) {
  return plan.length() < kPassVectors * kLaneCount<Vector<T>>;
}

// Keeps the processor from starting a transform before the previous one has ended. On Zen 3, two
// that overlap take a time that depends on their inputs, by about 0.1%. The likely cause is
// speculative store bypass, since turning that off removes most of the difference.
RINGMILL_INLINE void speculation_barrier() {
#ifdef __x86_64__
  asm volatile("lfence" ::: "memory");
#endif
}

// It is out of line so that no instruction of one Arithmetic runs ahead of the test for it.
template <class Arithmetic, class T>
[[gnu::noinline]] void transform_with(const Transform<T>& transform, Place place) {
  if (is_short(transform.plan)) return short_transform<Arithmetic>(transform, place);
  transform.is_inverse ? run_passes<Arithmetic, T, true>(transform, place)
                       : run_passes<Arithmetic, T, false>(transform, place);
}

}  // namespace

template <class T>
void transform_limb(const Transform<T>& transform, Place place) {
  speculation_barrier();
  with_reduction<T>(transform.plan.primes[place.limb].reduction,
                    [&]<class Arithmetic>() { transform_with<Arithmetic>(transform, place); });
}
template void transform_limb(const Transform<uint32_t>&, Place);
template void transform_limb(const Transform<uint64_t>&, Place);

template <class T>
void multiply_limb(const Product<T>& product, Place place) {
  if (is_short(product.a.plan))
    return product.in_turn([&](const Transform<T>& each) { transform_limb(each, place); });
  speculation_barrier();
  with_reduction<T>(product.a.plan.primes[place.limb].reduction,
                    [&]<class Arithmetic>() { run_product<Arithmetic>(product, place); });
}
template void multiply_limb(const Product<uint32_t>&, Place);
template void multiply_limb(const Product<uint64_t>&, Place);

}  // namespace ringmill::ring::wide::inline RINGMILL_TARGET
