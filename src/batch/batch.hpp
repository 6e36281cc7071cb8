// A whole batch, and the two ways to run one: in tasks on CPU threads, or in chunks through a GPU.
// A task or a chunk is a slice of the batch's job. Neither way knows what the kernel computes, and
// neither needs memory in proportion to the batch.
#pragma once

#include <algorithm>
#include <atomic>
#include <optional>

#include "base/error.hpp"
#include "base/threads.hpp"
#include "batch/job.hpp"
#include "gpu/runtime.hpp"

namespace ringmill {

// The mean and the greatest size of `count` rows in host memory. A row of kBadSize counts as empty.
struct RowStats {
  RowStats(const Rows& rows, uint64_t count) {
    if (!rows.ragged()) mean = longest = rows.width;
    if (!rows.ragged() || count == 0) return;
    __uint128_t total = 0;
    uint64_t most = 0;
    rows.for_each(count, [&](uint64_t /*index*/, Row row) {
      if (row.size != kBadSize) total += row.size, most = std::max(most, row.size);
      return true;
    });
    mean = static_cast<uint64_t>(static_cast<double>(total) / static_cast<double>(count)),
    longest = most;
  }

  uint64_t mean = 0, longest = 0;
};

// A job over the caller's memory, and the settings for running it.
struct Batch {
  // Where a column's rows lie, and how they must be treated.
  struct Placement {
    bool on_device = false;  // the rows are in a GPU's memory
    bool shared = false;     // one row serves every item
    bool secret = false;     // staged copies are wiped
    uint64_t limit = 0;      // the kernel refuses any longer row
    // For ragged rows that may be far shorter than the limit, about their mean size, or zero if
    // that is unknown. With it, a chunk ends when its bytes fill the staging buffer.
    uint64_t typical = 0;
    bool reread = false;       // the kernel reads each row more than once, so it gets a copy
    bool discardable = false;  // an output, of which a failure need zero only the rows written
  };

  // For a column whose rows may have any size: measures them, and sets the placement's `limit` and
  // `typical` to suit. Rows on a device are not measured, and give zeros.
  RowStats fit_to_rows(Column column) {
    Placement& placement = placements[column];
    const Rows& rows = job.columns[column];
    const RowStats stats(placement.on_device ? Rows{} : rows, job.count);
    if (placement.on_device) return stats;
    // Another thread may raise a length after this, so rows up to 32 KiB wide get their whole
    // width.
    const uint64_t longest = rows.width <= (32 << 10) ? rows.width : stats.longest;
    placement.limit = std::min(placement.limit, longest);
    if (rows.ragged()) placement.typical = std::min(stats.mean, placement.limit) + 1;
    return stats;
  }

  // Lowers `threads` and `chunk` to suit items that take a core `cost_ns` nanoseconds each. A task
  // gets at least `lanes` items, if that leaves some for every thread.
  void size_tasks(double cost_ns, uint64_t lanes = 1);

  // Lowers `chunk` for a GPU, so that an interruption need not wait long. A chunk may still have
  // `min_items`, which is what it takes to fill a GPU.
  void size_chunks(double cost_ns, uint64_t min_items) {
    constexpr double kMaxChunkNs = 1e10;  // of a core's time
    cap_chunk(std::max(static_cast<uint64_t>(kMaxChunkNs / cost_ns), min_items));
  }

  void cap_chunk(uint64_t max_items) {
    chunk = chunk != 0 ? std::min(chunk, max_items) : max_items;
  }

  Job job;
  Placement placements[kColumns] = {};
  unsigned threads = 1;
  uint64_t chunk = 0;  // the most items in a task or chunk, or zero for no cap
  // The kernel reads and writes the pinned staging buffer itself. This pays for a few bytes only.
  bool zero_copy = false;
  bool writes_only_failures = false;  // see KeyedAlgorithm::writes_only_failures
  bool serial_chunks = false;         // chunks overlap on a GPU only if that hides copies
  // The caller's stream, whose work must finish first. Host data has none, unless it is asked for.
  std::optional<gpu::Stream> after = std::nullopt;
  Interrupt interrupt = {};
  mutable std::atomic<uint64_t> started{0};  // no item from this index on has written any output
};

class CpuKernel {
 public:
  // Returns the index of the job's first failed item, or kNoItem.
  virtual uint64_t run(const Job& job) const = 0;

 protected:
  ~CpuKernel() = default;
};

class GpuKernel {
 public:
  // The bytes of gpu::LaunchContext::workspace that a job of up to `count` items needs.
  virtual size_t workspace_size(uint64_t /*count*/) const { return 0; }
  virtual void launch(const Job& job, gpu::LaunchContext queue) const = 0;

  // Optional: the device address of a uint32_t. While it is not zero, long items end early.
  virtual void* stop_flag() const { return nullptr; }

 protected:
  ~GpuKernel() = default;
};

// Both return the index of the first failed item, or kNoItem.
uint64_t run_on_cpu(const Batch& batch, const CpuKernel& kernel);
uint64_t run_on_gpu(const Batch& batch, const GpuKernel& kernel, int device);

// `device` is a GPU's number or kCpu.
template <class Kernel>
uint64_t run_on(int device, const Batch& batch, const Kernel& kernel) {
  return device == kCpu ? run_on_cpu(batch, kernel) : run_on_gpu(batch, kernel, device);
}

// What this process's calls are doing with a GPU.
enum class GpuLoad {
  light,             // another batch would start at once, and hardly be slowed
  full,              // another batch would wait, or share the GPU with a large one
  interrupted_batch  // the calling thread is in a callback of a batch that runs there
};
GpuLoad gpu_load(int device);

// Allocates a GPU's staging buffers in advance, for batches of `count` items. An item's rows take
// at most `item_size` bytes, of which kernels reread `reread_size`.
void reserve_staging(int device, uint64_t count, uint64_t item_size, uint64_t reread_size,
                     size_t workspace_size);

}  // namespace ringmill
