// The kernel that runs any ring operation (methods/operation.hpp), and its launcher.
//
// Mapping: a block is one team. Block b takes the WorkUnits b, b + blocks, b + 2 blocks and so on,
// each of config.items_per_team items. Within a unit, thread t of T handles the indices t, t + T,
// ... of each array, unless the method says otherwise: methods/butterflies.hpp and tensor.cuh do. A
// block has config.threads threads, rounded up to whole warps, and at most block::kMaxThreads.
//
// Ranges: inputs are the caller's integers, of any value, and outputs are in [0, q).
//
// Memory: a team has `common` and then `scratch`. If they fit, they are the block's dynamic shared
// memory. Otherwise they are a slice of a workspace in global memory, and shared memory holds 33
// words for each thread, for transposing tiles. A team's memory is zeroed on entry, and both kinds
// are zeroed before exit.
#pragma once

#include <algorithm>
#include <stdexcept>

#include "batch/batch.hpp"
#include "ring/general/methods/operation.hpp"

namespace ringmill::ring::inline RINGMILL_TARGET {

// The words of shared memory that GlobalLayout::transpose needs in a block of this many threads.
RINGMILL_INLINE int transpose_words(int threads) { return threads * (kLanes + 1); }

// Where a team's memory is. With `either`, one kernel serves both and decides at run time.
enum class MemorySpace { shared, global, either };

template <class Op, MemorySpace Space>
struct TeamKernel {
  RINGMILL_DEVICE void operator()() const {
    const RingTeamConfig& config = operation.config;
    auto* shared = reinterpret_cast<uint32_t*>(warp::shared_memory());
    const bool in_shared =
        Space == MemorySpace::either ? workspace == nullptr : Space == MemorySpace::shared;
    uint32_t* memory = in_shared ? shared : workspace + size_t{block::index()} * words;
    if constexpr (Space == MemorySpace::global) memory = warp::global(memory);
    zero(memory, words);
    const uint64_t items = config.items_per_team, step = items * block::count();
    WorkUnit unit = {.common = memory,
                     .scratch = memory + padded(config.common_words),
                     .prepare_common = true,
                     .first_item = items * block::index(),
                     .rows = 0,
                     .first_failed = first_failed};
    for (; unit.first_item < job.count; unit.first_item += step, unit.prepare_common = false) {
      unit.rows = static_cast<int>(job.count - unit.first_item < items ? job.count - unit.first_item
                                                                       : items);
      unit.prefetch_item =
          in_shared && unit.first_item + step + items <= job.count ? unit.first_item + step : 0;
      operation(job, unit);
    }
    team::sync();
    zero(memory, words);
    if (!in_shared) zero(shared, transpose_words(block::size()));
  }

  RINGMILL_DEVICE static void zero(uint32_t* memory, int count) {
    team::each_word(count / 2, [=](int i) { reinterpret_cast<uint64_t*>(memory)[i] = 0; });
    team::sync();
  }

  Op operation;
  int words;  // in one team's memory
  Job job;
  uint32_t* workspace;  // null if teams work in shared memory
  uint64_t* first_failed;
};

// Sizes the grid and the workspace for a TeamKernel, and launches it.
template <class Op, MemorySpace Space>
class TeamLauncher final : public GpuKernel {
 public:
  TeamLauncher(const Op& operation, int words, bool in_shared, bool stoppable)
      : operation_(operation),
        words_(words),
        in_shared_(in_shared),
        stoppable_(stoppable),
        threads_(
            std::clamp(round_up(operation.config.threads, kLanes), kLanes, block::kMaxThreads)),
        shared_bytes_(sizeof(uint32_t) * (in_shared ? words : transpose_words(threads_))),
        capacity_(block::capacity<Kernel>(threads_, shared_bytes_)) {
    // Launches several times as many blocks as the GPU runs at once, because blocks that all start
    // together also wait for memory together. In global memory the workspace limits the grid.
    constexpr int kWaves = 4;
    capacity_ = in_shared ? kWaves * capacity_
                          : std::clamp<uint64_t>(block::kMaxWorkspace / sizeof(uint32_t) / words, 1,
                                                 capacity_);
  }

  size_t workspace_size(uint64_t count) const override {
    return in_shared_ ? 0 : sizeof(uint32_t) * words_ * blocks(count);
  }

  void launch(const Job& job, gpu::LaunchContext context) const override {
    auto* workspace = in_shared_ ? nullptr : reinterpret_cast<uint32_t*>(context.workspace);
    block::launch(Kernel{.operation = operation_,
                         .words = words_,
                         .job = job,
                         .workspace = workspace,
                         .first_failed = context.first_failed},
                  blocks(job.count), threads_, shared_bytes_, context.stream);
  }

  void* stop_flag() const override { return stoppable_ ? block::stop_flag_address() : nullptr; }

 private:
  using Kernel = TeamKernel<Op, Space>;
  uint32_t blocks(uint64_t count) const {
    return std::min(ceil_div(count, operation_.config.items_per_team), capacity_);
  }

  const Op& operation_;
  int words_;
  bool in_shared_, stoppable_;
  int threads_;
  size_t shared_bytes_;
  uint64_t capacity_;  // the most blocks in a launch
};

// Runs the operation on a batch, and returns the first item that failed, or kNoItem. If `stoppable`
// is set, the host may interrupt the kernel.
template <class Op>
uint64_t launch_ring_teams(const Op& operation, const Batch& batch, int device, bool stoppable) {
  const int words = padded(operation.config.common_words) + padded(operation.config.scratch_words);
  constexpr int kMaxSharedWords = 1 << 16;  // FastLayout::with_stride relies on this limit
  const bool in_shared =
      words <= kMaxSharedWords && sizeof(uint32_t) * words <= block::max_shared_bytes();
  const auto run = [&]<MemorySpace Space>() {
    return run_on_gpu(batch, TeamLauncher<Op, Space>(operation, words, in_shared, stoppable),
                      device);
  };
  if constexpr (requires { requires Op::kFitsSharedMemory; }) {
    if (!in_shared) throw std::logic_error("an operation does not fit shared memory");
    return run.template operator()<MemorySpace::shared>();
  } else if constexpr (requires { requires Op::kKernelPerMemorySpace; }) {
    return in_shared ? run.template operator()<MemorySpace::shared>()
                     : run.template operator()<MemorySpace::global>();
  } else {
    return run.template operator()<MemorySpace::either>();
  }
}

}  // namespace ringmill::ring::inline RINGMILL_TARGET
