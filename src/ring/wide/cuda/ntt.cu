// The wide engine's transforms on a GPU.
//
// Mapping: a thread holds 16 residues of one limb, a stride apart, and a *pass* runs up to four
// layers on them. A block holds a *tile* of 4,096 residues: a part of a limb, or several limbs.
// Between the passes within a tile, its threads exchange residues through shared memory. A longer
// transform first has *outer* passes, each of which goes through global memory. An inverse runs the
// same passes backwards.
//
// PassKernel takes any transform. TileKernel is faster, and takes the usual long ones.
//
// Memory: after an outer pass, the values wait in the output. A tile is zeroed before exit.
//
// CT: leaks nothing.
#include "ring/wide/cuda/thread_residues.cuh"

namespace ringmill::ring::wide::inline cuda {
namespace {

// Runs the layers from first_layer up to end_layer. They are one outer pass, or all within a tile.
template <class Arithmetic, class T, bool IsInverse>
struct PassKernel {
  RINGMILL_DEVICE void operator()() const {
    const int log_length = transform.plan.log_length, log_threads = log_length - kThreadLayers;
    const uint64_t index = uint64_t{block::index()} * kBlockThreads + block::thread();
    // Spare threads work on zeros, since they must reach the barriers.
    const bool is_spare = index >> log_threads >= places.count;
    ThreadResidues<Arithmetic, T, IsInverse> residues(
        transform, places[is_spare ? 0 : static_cast<uint32_t>(index >> log_threads)],
        static_cast<int>(index & ((1 << log_threads) - 1)));
    const bool is_top = first_layer == 0, is_bottom = end_layer == log_length;
    const int top_stride = log_threads - first_layer;
    if (!is_spare) residues.read(top_stride, IsInverse ? is_bottom : is_top);

    const int passes = (end_layer - first_layer + kThreadLayers - 1) >> 2;
    const bool is_padded = log_length >= 2 * kThreadLayers;
    int log_stride = top_stride;
    RINGMILL_ROLLED
    for (int step = 0;; ++step) {
      // The top pass runs the layers that the others leave. After the last, the residues return to
      // its stride, at which accesses to global memory coalesce.
      const int pass = step == passes ? 0 : IsInverse ? passes - 1 - step : step;
      const int wanted = pass == 0 ? top_stride : kThreadLayers * (passes - 1 - pass);
      if (wanted != log_stride) residues.exchange(log_stride, wanted, is_padded);
      log_stride = wanted;
      if (step == passes) break;
      const int end = pass == 0 ? end_layer - kThreadLayers * (passes - 1) : log_length;
      residues.run_pass(log_stride, (end < transform.plan.layers ? end : transform.plan.layers) -
                                        (log_threads - log_stride));
    }
    if (passes > 1) residues.wipe_tile(top_stride, is_padded);
    if (!is_spare) residues.write(top_stride, IsInverse ? is_top : is_bottom);
  }

  Transform<T> transform;
  Places places;
  int first_layer, end_layer;
};

// Runs the layers of a complete transform from first_layer on: those within a tile, whose strides
// are constants here, and up to one outer pass.
//
// With an outer pass, a block does its share of the first part, and then of the second part for a
// limb that earlier blocks began. The values thus wait in L2, and the outer pass's traffic overlaps
// with the tiles' arithmetic. Blocks number themselves as they start, so one waits only for blocks
// that are already running.
template <class Arithmetic, class T, bool IsInverse>
struct TileKernel {
  using Residues = ThreadResidues<Arithmetic, T, IsInverse>;

  static constexpr block::LaunchBounds kLaunchBounds = {kBlockThreads, sizeof(T) == 8 ? 3 : 5};
  // By how many blocks the second part follows the first. It is at least the tiles in a limb.
  static constexpr uint32_t kLag = 256;
  // The logarithms of the strides of a tile's three passes.
  static constexpr int kTop = kLogTile - kThreadLayers, kMiddle = kThreadLayers, kLast = 0;

  RINGMILL_DEVICE void operator()() const {
    const uint32_t number = has_outer_pass() ? next_number() : block::index();
    if constexpr (IsInverse) {
      if (number < tiles()) run_tile(number);
      if (has_outer_pass()) signal_and_wait(number);
      if (has_outer_pass() && number >= kLag) run_outer(number - kLag);
    } else {
      if (has_outer_pass() && number < tiles()) run_outer(number);
      if (has_outer_pass()) signal_and_wait(number);
      const uint32_t lag = has_outer_pass() ? kLag : 0;
      if (number >= lag) run_tile(number - lag);
    }
    Residues::wipe_tile(IsInverse ? kTop : kMiddle, true);
  }

  RINGMILL_INLINE int log_tiles() const { return transform.plan.log_length - kLogTile; }
  RINGMILL_INLINE uint32_t tiles() const { return places.count << log_tiles(); }
  RINGMILL_INLINE bool has_outer_pass() const { return log_tiles() != 0; }

  RINGMILL_DEVICE Residues residues_of(uint32_t number) const {
    const int tile = static_cast<int>(number & ((1 << log_tiles()) - 1));
    return {transform, places[number >> log_tiles()], tile * kBlockThreads + block::thread()};
  }

  RINGMILL_DEVICE void run_outer(uint32_t number) const {
    Residues residues = residues_of(number);
    const int log_stride = transform.plan.log_length - kThreadLayers - first_layer;
    residues.read(log_stride, !IsInverse && first_layer == 0);
    residues.run_pass(log_stride, log_tiles() - first_layer);
    residues.write(log_stride, IsInverse && first_layer == 0);
  }

  // Global memory is never accessed at the last stride, where the accesses would not coalesce.
  RINGMILL_DEVICE void run_tile(uint32_t number) const {
    constexpr int kTopLayers = kTop - kMiddle;
    Residues residues = residues_of(number);
    const auto pass = [&](int from, int log_stride, int layers) __attribute__((always_inline)) {
      residues.exchange(from, log_stride, true), residues.run_pass(log_stride, layers);
    };
    if constexpr (IsInverse) {
      residues.read(kMiddle, true);
      pass(kMiddle, kLast, kThreadLayers);
      pass(kLast, kMiddle, kThreadLayers);
      pass(kMiddle, kTop, kTopLayers);
      residues.write(kTop, !has_outer_pass());
    } else {
      residues.read(kTop, !has_outer_pass());
      residues.run_pass(kTop, kTopLayers);
      pass(kTop, kMiddle, kThreadLayers);
      pass(kMiddle, kLast, kThreadLayers);
      residues.exchange(kLast, kMiddle, true);
      residues.write(kMiddle, true);
    }
  }

  // It passes through the tile's first spare word.
  RINGMILL_DEVICE uint32_t next_number() const {
    T& word = reinterpret_cast<T*>(warp::shared_memory())[kHeld];
    if (block::thread() == 0) word = block::atomic_add(counters + places.count, 1);
    block::sync();
    return static_cast<uint32_t>(word);
  }

  // Signals this block's first part, and waits for the first parts that its second part reads.
  RINGMILL_DEVICE void signal_and_wait(uint32_t number) const {
    if (block::thread() == 0 && number >= kLag)
      block::wait_for(counters + ((number - kLag) >> log_tiles()), 1 << log_tiles());
    block::sync();
    if (block::thread() == 0 && number < tiles()) block::signal(counters + (number >> log_tiles()));
  }

  Transform<T> transform;
  Places places;
  int first_layer;
  // For each limb, the blocks that have done the first part; then the blocks that have started.
  uint32_t* counters;
};

// For fewer residues than a thread holds. Their plans have this one Reduction.
template <class T>
struct ShortTransformStage {
  RINGMILL_DEVICE void operator()(Place place, Span /*span*/) const {
    short_transform<Montgomery<T>>(transform, place);
  }

  Transform<T> transform;
};

// The primes of up to 30 or 61 bits. Kernels for the others would double the time to compile.
template <class Arithmetic, class T>
constexpr bool kHasTileKernel = std::is_same_v<Arithmetic, Doubles> ||
                                std::is_same_v<Arithmetic, Harvey<ShoupMultiplier<T, false>>>;

template <class T>
struct PassLauncher {
  template <class Arithmetic>
  void operator()() const {
    transform.is_inverse ? queue<Arithmetic, true>() : queue<Arithmetic, false>();
  }

  template <class Arithmetic, bool IsInverse>
  void queue() const {
    const int log_length = transform.plan.log_length, above = std::max(log_length - kLogTile, 0);
    const bool is_tiled = kHasTileKernel<Arithmetic, T> && log_length >= kLogTile &&
                          transform.plan.layers == log_length;
    const int outer = std::max(ceil_div(above, kThreadLayers) - (is_tiled ? 1 : 0), 0);
    for (int step = 0; step <= outer; ++step) {
      const int launch = IsInverse ? outer - step : step;
      const int first = std::min(launch * kThreadLayers, above);
      if (launch == outer && is_tiled) {
        if constexpr (kHasTileKernel<Arithmetic, T>) queue_tiles<Arithmetic, IsInverse>(first);
        continue;
      }
      const int end = launch == outer ? log_length : std::min(first + kThreadLayers, above);
      block::launch(PassKernel<Arithmetic, T, IsInverse>{transform, Places(extent), first, end},
                    ceil_div(uint64_t{extent.polys()} << log_length, kTile), kBlockThreads,
                    end - first > kThreadLayers ? kTileBytes : 0, stream);
    }
  }

  template <class Arithmetic, bool IsInverse>
  void queue_tiles(int first_layer) const {
    const TileKernel<Arithmetic, T, IsInverse> kernel = {transform, Places(extent), first_layer,
                                                         counters};
    if (kernel.has_outer_pass())
      gpu::fill(counters, 0, sizeof *counters * (extent.polys() + 1), stream);
    block::launch(kernel, kernel.tiles() + (kernel.has_outer_pass() ? kernel.kLag : 0),
                  kBlockThreads, kTileBytes, stream);
  }

  static constexpr size_t kTileBytes = sizeof(T) * kTileWords;

  Extent extent;
  const Transform<T>& transform;
  uint32_t* counters;
  gpu::Stream stream;
};

}  // namespace

template <class T>
void queue_transform(Extent extent, const Transform<T>& transform, uint32_t* counters,
                     gpu::Stream stream) {
  if (transform.plan.log_length >= kThreadLayers) {
    return with_reduction<T>(transform.plan.reduction,
                             PassLauncher<T>{extent, transform, counters, stream});
  }
  block::launch(StageKernel<ShortTransformStage<T>>{{transform}, Places(extent), 1, 0},
                ceil_div(extent.polys(), kBlockThreads), kBlockThreads, 0, stream);
}
template void queue_transform(Extent, const Transform<uint32_t>&, uint32_t*, gpu::Stream);
template void queue_transform(Extent, const Transform<uint64_t>&, uint32_t*, gpu::Stream);

}  // namespace ringmill::ring::wide::inline cuda
