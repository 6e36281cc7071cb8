// The wide engine's transforms on a GPU.
//
// Mapping: a thread holds 16 residues of one limb, a stride apart, and a *pass* runs up to four
// layers on them. A block holds a *tile* of 4,096 residues: a part of a limb, or several limbs. One
// launch runs all the layers within a tile, and between its passes the threads exchange residues
// through shared memory. A longer transform first has a launch for each pass above those, which
// needs no shared memory. An inverse runs the same passes backwards.
//
// Memory: between launches, the values wait in the output. A tile in shared memory has a spare word
// after each 16, so that no stride causes bank conflicts, and is zeroed before exit.
//
// CT: leaks nothing.
#include "ring/wide/cuda/executor.cuh"

namespace ringmill::ring::wide::inline cuda {
namespace {

constexpr int kHeld = 1 << kThreadLayers, kTile = kHeld * kBlockThreads;
constexpr int kTileWords = kTile + kTile / kHeld;

// The index of the first residue that a thread holds, when they lie 2^log_stride apart.
RINGMILL_DEVICE int first_held(int thread, int log_stride) {
  return (thread >> log_stride << (log_stride + kThreadLayers)) +
         (thread & ((1 << log_stride) - 1));
}

// Runs the layers from first_layer up to end_layer. They are one pass, or all those within a tile.
template <class Arithmetic, class T, bool IsInverse>
struct PassKernel {
  RINGMILL_DEVICE void operator()() const {
    const int log_length = transform.plan.log_length, log_threads = log_length - kThreadLayers;
    const uint64_t index = uint64_t{block::index()} * kBlockThreads + block::thread();
    const int thread = static_cast<int>(index & ((1 << log_threads) - 1));
    // Spare threads work on zeros, since they must reach the barriers.
    const bool is_spare = index >> log_threads >= places.count;
    const Place place = places[is_spare ? 0 : static_cast<uint32_t>(index >> log_threads)];
    const Prime<T>& prime = transform.plan.primes[place.limb];
    const Arithmetic arithmetic(prime);
    const bool is_top = first_layer == 0, is_bottom = end_layer == log_length;
    const int top_stride = log_threads - first_layer, first = first_held(thread, top_stride);

    T v[kHeld] = {};
    if (!is_spare) read(v, arithmetic, place, first, top_stride, IsInverse ? is_bottom : is_top);

    const int passes = (end_layer - first_layer + kThreadLayers - 1) >> 2;
    int log_stride = top_stride;
    RINGMILL_ROLLED
    for (int step = 0;; ++step) {
      // The top pass runs the layers that the others leave. After the last, the residues return to
      // its stride, at which accesses to global memory coalesce.
      const int pass = step == passes ? 0 : IsInverse ? passes - 1 - step : step;
      const int wanted = pass == 0 ? top_stride : kThreadLayers * (passes - 1 - pass);
      if (wanted != log_stride) exchange(v, log_stride, wanted);
      log_stride = wanted;
      if (step == passes) break;
      const int layer = log_threads - log_stride;
      const int end = pass == 0 ? end_layer - kThreadLayers * (passes - 1) : log_length;
      const int layers = (end < transform.plan.layers ? end : transform.plan.layers) - layer;
      const ShoupPair<T>* heap = IsInverse ? prime.inverse_twiddles : prime.twiddles;
      const int group = thread >> log_stride;
      butterflies<IsInverse, kThreadLayers>(v, arithmetic, layers, [&](int /*copy*/, int l, int k) {
        const int node = log_stride == 0 ? group + (k << layer) : (group << l) + k;
        return Twiddle<T>::of(load_twiddle(heap + (1 << (layer + l)) + node));
      });
    }
    if (passes > 1) {
      block::sync();
      team::each(kTileWords, [](int i) { reinterpret_cast<T*>(warp::shared_memory())[i] = 0; });
    }

    if (IsInverse ? is_top : is_bottom) {
      const auto scale = Twiddle<T>::of(transform.is_product ? prime.product_scale : prime.scale);
      each([&](int j) {
        v[j] = IsInverse ? arithmetic.leave_scaled(v[j], scale) : arithmetic.leave(v[j]);
      });
    }
    T* to = transform.to.template at<T>(place) + first;
    if (!is_spare) each([&](int j) { to[j << top_stride] = v[j]; });
  }

  template <class F>
  RINGMILL_DEVICE static void each(F f) {
    RINGMILL_UNROLL
    for (int j = 0; j < kHeld; ++j) f(j);
  }

  RINGMILL_DEVICE static ShoupPair<T> load_twiddle(const ShoupPair<T>* at) {
#ifdef __CUDA_ARCH__
    const auto pair =
        __ldg(reinterpret_cast<const std::conditional_t<sizeof(T) == 4, uint2, ulonglong2>*>(at));
    return {pair.x, static_cast<T>(pair.y)};
#else
    return *at;
#endif
  }

  RINGMILL_DEVICE void read(T (&v)[kHeld], const Arithmetic& arithmetic, Place place, int first,
                            int log_stride, bool is_input) const {
    const T* from = (is_input ? transform.from : transform.to).template at<T>(place) + first;
    each([&](int j) { v[j] = from[j << log_stride]; });
    if (!is_input) return;
    if (!transform.from.format.is_reduced) {
      const Modulus<T> m = transform.plan.primes[place.limb].modulus;
      const T wrap = transform.from.format.is_signed ? m.radix.w : 0;
      each([&](int j) { v[j] = sub_mod(reduce(v[j], m), sign_of(v[j]) & wrap, m.q); });
    }
    if (IsInverse && transform.factor.data != nullptr) {
      const T* factor = transform.factor.template at<T>(place) + first;
      each([&](int j) { v[j] = arithmetic.product(v[j], factor[j << log_stride]); });
    }
    each([&](int j) { v[j] = arithmetic.enter(v[j]); });
  }

  // Where the tile has this thread's residue j. Limbs of under 256 residues have strides between 1
  // and 16, for which the spare words would lie unevenly, so they do without.
  RINGMILL_DEVICE T* in_tile(int log_stride, int j) const {
    const int shift = transform.plan.log_length >= 2 * kThreadLayers ? kThreadLayers : 31;
    const int first = first_held(block::thread(), log_stride), stride = 1 << log_stride;
    return reinterpret_cast<T*>(warp::shared_memory()) + first + (first >> shift) +
           j * (stride + (stride >> shift));
  }

  // A thread writes the words that it read last, so one barrier is enough.
  RINGMILL_DEVICE void exchange(T (&v)[kHeld], int from_log_stride, int to_log_stride) const {
    each([&](int j) { *in_tile(from_log_stride, j) = v[j]; });
    block::sync();
    each([&](int j) { v[j] = *in_tile(to_log_stride, j); });
  }

  Transform<T> transform;
  Places places;
  int first_layer, end_layer;
};

// For fewer residues than a thread holds. Their plans have this one Reduction.
template <class T>
struct ShortTransformStage {
  RINGMILL_DEVICE void operator()(Place place, Span /*span*/) const {
    short_transform<Montgomery<T>>(transform, place);
  }

  Transform<T> transform;
};

template <class Arithmetic, class T, bool IsInverse>
void queue_passes(Extent extent, const Transform<T>& transform, gpu::Stream stream) {
  const int log_length = transform.plan.log_length;
  const int above = std::max(log_length - ceil_log2(kTile), 0),
            outer = ceil_div(above, kThreadLayers);
  const uint64_t residues = uint64_t{extent.polys()} << log_length;
  for (int step = 0; step <= outer; ++step) {
    const int launch = IsInverse ? outer - step : step;
    const int first = std::min(launch * kThreadLayers, above);
    const int end = launch == outer ? log_length : std::min(first + kThreadLayers, above);
    const size_t shared_bytes = end - first > kThreadLayers ? sizeof(T) * kTileWords : 0;
    block::launch(PassKernel<Arithmetic, T, IsInverse>{transform, Places(extent), first, end},
                  ceil_div(residues, kTile), kBlockThreads, shared_bytes, stream);
  }
}

template <class T>
struct PassLauncher {
  template <class Arithmetic>
  void operator()() const {
    transform.is_inverse ? queue_passes<Arithmetic, T, true>(extent, transform, stream)
                         : queue_passes<Arithmetic, T, false>(extent, transform, stream);
  }

  Extent extent;
  const Transform<T>& transform;
  gpu::Stream stream;
};

}  // namespace

template <class T>
void queue_transform(Extent extent, const Transform<T>& transform, gpu::Stream stream) {
  if (transform.plan.log_length >= kThreadLayers)
    return with_reduction<T>(transform.plan.reduction, PassLauncher<T>{extent, transform, stream});
  block::launch(StageKernel<ShortTransformStage<T>>{{transform}, Places(extent), 1, 0},
                ceil_div(extent.polys(), kBlockThreads), kBlockThreads, 0, stream);
}
template void queue_transform(Extent, const Transform<uint32_t>&, gpu::Stream);
template void queue_transform(Extent, const Transform<uint64_t>&, gpu::Stream);

}  // namespace ringmill::ring::wide::inline cuda
