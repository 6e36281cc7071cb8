// Runs each stage as a kernel: in order on one stream, or for a small batch as part of a graph.
#pragma once

#include "engines/staged/cuda/stage_graph.cuh"
#include "kernel/subwarp.hpp"
#include "symmetric/sponge_device.cuh"

namespace ringmill::staged::inline cuda {

// A warp's part of the block's shared memory. Stages have no block-wide barrier, so each warp wipes
// its own part.
class WarpMemory {
 public:
  RINGMILL_DEVICE explicit WarpMemory(uint32_t size)
      : size_(size), data_(warp::shared_memory() + block::thread() / 32 * size) {}

  // The part of it that belongs to the calling thread's Subwarp<Threads>.
  template <int Threads>
  RINGMILL_DEVICE uint8_t* share() const {
    return data_ + block::thread() % 32 / Threads * (size_ / (32 / Threads));
  }

  // Collective.
  RINGMILL_DEVICE void wipe() const {
    if (size_ == 0) return;
    warp::sync();
    Warp::each(size_ / sizeof(warp::Vec16),
               [this](int i) { reinterpret_cast<warp::Vec16*>(data_)[i] = {}; });
  }

 private:
  uint32_t size_;
  uint8_t* data_;
};

RINGMILL_DEVICE uint32_t thread_number() {
  return block::index() * block::size() + block::thread();
}

// Whether item < count. With Subwarps of 16 or 32 threads, a warp's items exist together. A vote
// tells the compiler so, and it then keeps what the threads share in uniform registers.
template <int Threads>
RINGMILL_DEVICE bool exists(uint32_t item, uint32_t count) {
  return Threads >= 16 ? Warp::warp_any(item < count) : item < count;
}

// Gives each of `count` items a Subwarp<Threads>.
template <int Threads, class Stage>
struct StageKernel {
  static constexpr block::LaunchBounds kLaunchBounds = block::kBoundsOf<Stage>;

  RINGMILL_DEVICE void operator()() const {
    const uint32_t item = thread_number() / Threads;
    // Even a wipe that does not run makes the compiler's code for global memory longer.
    if constexpr (requires { requires Stage::kHasNoScratch; }) {
      if (exists<Threads>(item, count)) stage(item, nullptr);
    } else {
      const WarpMemory memory(warp_bytes);
      if (exists<Threads>(item, count)) stage(item, memory.share<Threads>());
      memory.wipe();
    }
  }

  Stage stage;
  uint32_t count, warp_bytes;
};

template <class Sampler>
struct UniformSamplerStage {
  RINGMILL_DEVICE void operator()(uint32_t number, uint8_t* row) const {
    sponge::sample_uniform(hash, number, sampler, reinterpret_cast<warp::Vec16*>(row));
  }

  Footprint footprint() const { return footprint_of(hash); }

  sponge::Hash hash;
  Sampler sampler;
};

template <class Sampler>
struct XofSamplerStage {
  RINGMILL_DEVICE void operator()(uint32_t number, uint8_t* row) const {
    sponge::sample(hash, number, sampler, reinterpret_cast<warp::Vec16*>(row));
  }

  Footprint footprint() const { return footprint_of(hash); }

  sponge::Hash hash;
  Sampler sampler;
};

// The warps in a block, for a stage whose code is larger than the instruction cache. The warps of a
// block start together and so share the instructions that are fetched. It is therefore fastest to
// fill a multiprocessor's shared memory with only two blocks.
template <class Kernel>
uint32_t warps_for_long_stage(uint32_t warp_bytes) {
  constexpr size_t kReservedBytes = 1 << 10, kMaxWarps = 8;
  const uint32_t warps = std::clamp<size_t>(
      (block::max_shared_bytes() - kReservedBytes) / 2 / warp_bytes, 1, kMaxWarps);
  block::capacity<Kernel>(32 * warps, warps * warp_bytes);
  return warps;
}

struct Executor {
  // From this many items on, blocks of warps_for_long_stage leave no multiprocessor idle.
  static constexpr uint32_t kItemsToFillDevice = 2048;

  // A warp holds up to two PolyGroups, and all its threads must reach each collective call. So a
  // stage's count is rounded up to a multiple of this.
  static constexpr uint32_t kItemsPerWarp = 2;

  // Whether stages can work directly in `count` rows of a caller's.
  static bool can_use_in_place(RowSpan rows, uint64_t count) {
    return count % kItemsPerWarp == 0 &&
           (reinterpret_cast<uintptr_t>(rows.data) | rows.stride) % sizeof(warp::Vec16) == 0;
  }

  void hash(uint32_t count, const sponge::Hash& hash) const;
  void hash(uint32_t count, const sponge::MessageHash& message) const;

  // Zeroes memory after all stages so far. Its address and size must be multiples of 16.
  void zero(uint8_t* memory, size_t size) const;

  // Returns the stream, with all stages so far queued on it, for a kernel that is launched
  // directly.
  gpu::Stream flushed_stream() const {
    if (graph != nullptr) graph->launch();
    return stream;
  }

  template <class Sampler>
  void sample(uint32_t count, const sponge::Hash& hash, Sampler sampler) const {
    run<1>(count, sizeof(warp::Vec16) * sponge::kXofSamplerVectors<Sampler>,
           XofSamplerStage<Sampler>{hash, sampler}, 1);
  }

  template <class Sampler>
  void sample_uniform(uint32_t count, const sponge::Hash& hash, Sampler sampler) const {
    run<1>(count * hash.tag.sponges(),
           sizeof(warp::Vec16) * sponge::kUniformSamplerVectors<Sampler>,
           UniformSamplerStage<Sampler>{hash, sampler}, 1);
  }

  template <class Queue>
  void side_by_side(uint32_t /*count*/, Queue queue) const {
    queue();
  }

  // Each item gets `shared_bytes` of shared memory. The count is rounded up to a multiple of
  // `unit`.
  template <int Threads, class Stage>
  void run(uint32_t count, uint32_t shared_bytes, const Stage& stage,
           uint32_t unit = kItemsPerWarp) const {
    count = round_up(count, unit);
    const uint32_t warp_bytes = 32 / Threads * shared_bytes;
    uint32_t warps = warp_bytes == 0 ? 4 : warp_bytes <= (12 << 10) ? 2 : 1;
    if constexpr (requires { requires Stage::kIsLong; }) {
      if (warps == 1 && count >= kItemsToFillDevice)
        warps = warps_for_long_stage<StageKernel<Threads, Stage>>(warp_bytes);
    }
    const StageKernel<Threads, Stage> kernel = {stage, count, warp_bytes};
    const uint32_t blocks = ceil_div(count * Threads, 32 * warps);
    if (graph == nullptr)
      return block::launch(kernel, blocks, 32 * warps, warps * warp_bytes, stream);
    graph->add(block::describe(kernel, blocks, 32 * warps, warps * warp_bytes),
               footprint_if_any(stage));
  }

  gpu::Stream stream = nullptr;
  StageGraph* graph = nullptr;  // if it is set, stages are added to it
};

}  // namespace ringmill::staged::inline cuda
