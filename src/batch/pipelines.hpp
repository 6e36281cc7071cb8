// The streams and buffers that a GPU keeps between calls, and how calls share them.
//
// A call leases a pipeline for as long as it runs, and calls with different pipelines overlap. A
// small batch leaves most of a GPU idle, so there are sixteen pipelines of one slot for those. A
// large batch takes one of two pipelines of four slots. It nearly fills the GPU or the bus by
// itself, so more would only cost memory. Each pipeline gets its memory on first use.
#pragma once

#include <memory>
#include <span>

#include "base/error.hpp"
#include "base/threads.hpp"
#include "gpu/buffer.hpp"
#include "gpu/graph.hpp"

namespace ringmill {

// What one chunk needs while it is in flight.
struct Slot {
  // Cleans up after a failure. It waits, since nothing may go on using the caller's memory. Then it
  // wipes both buffers, since a kernel that never ran has not wiped what earlier ones left for it.
  void recover() noexcept;

  void free_buffers() noexcept;

  gpu::Stream stream = nullptr;
  std::unique_ptr<gpu::Graphs> graphs;
  std::unique_ptr<gpu::Buffer> pinned, device;

  // Whether the first word of `device` is kNoItem, as a kernel needs it to be.
  bool first_failed_is_clear = false;
};

struct Pipeline;

class PipelineLease {
 public:
  static constexpr size_t kMaxSlots = 4;

  // The limits of a small batch.
  static constexpr uint64_t kSmallCount = 4096;
  static constexpr size_t kSmallPinnedSize = 8 << 20, kSmallDeviceSize = 256 << 20;

  enum class Kind {
    small,
    large,
    stoppable  // always the first large one, since such kernels share their stop flag
  };

  // Waits for a pipeline of the current device, and polls the interrupt meanwhile.
  PipelineLease(int device, Kind kind, Interrupt interrupt);
  PipelineLease(const PipelineLease&) = delete;
  PipelineLease& operator=(const PipelineLease&) = delete;
  ~PipelineLease();

  // Returns `count` slots, whose buffers have at least these sizes.
  std::span<Slot> slots(size_t count, size_t pinned_size, size_t device_size);

  // How many pipelines of this one's kind are leased now, itself included.
  unsigned calls_of_kind() const;

  // A stream that no slot uses, for reaching the GPU while all their kernels run.
  gpu::Stream control_stream();

 private:
  const int device_;
  const Kind kind_;
  Pipeline& pipeline_;
};

// Gives back the memory that no call is using on a GPU: buffers whose freeing was deferred, those
// of idle pipelines, and the pool. Returns the bytes that the driver got back. It may wait for any
// stream.
uint64_t release_gpu_memory(int device);

// Calls `allocate`. If the GPU's memory runs short, releases what it can and tries once more.
template <class Allocate>
void retry_if_short(int device, Allocate allocate) {
  try {
    allocate();
  } catch (const Error& error) {
    if (error.fault != Fault::memory) throw;
    release_gpu_memory(device);
    allocate();
  }
}

}  // namespace ringmill
