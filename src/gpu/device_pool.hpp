// The pool from which the library takes all its memory on a GPU.
//
// cudaMalloc and cudaFree take about a millisecond for a large result, and cudaFree waits for every
// stream of the process. So memory comes from a pool of CUDA's stream-ordered allocator, on
// streams that only the pool uses. If any allocation of the process runs short, the driver takes
// back what such a pool holds unused.
#pragma once

#include <mutex>

#include "gpu/runtime.hpp"

namespace ringmill::gpu {

// The device must be current for every function but `find`.
class DevicePool {
 public:
  // CUDA's pool takes several microseconds for each request, which is much for a small batch. So
  // blocks of up to this size are cached in front of it.
  static constexpr size_t kMaxCachedSize = 1 << 20;

  // The device's pool, which is made on first use. `find` gives null before then.
  static DevicePool& of(int device);
  static DevicePool* find(int device);

  // Returns uninitialised memory, which any stream may use at once.
  uint8_t* allocate(size_t size);

  // Takes back memory that nothing uses any more, and queues its wiping. It does not wait.
  void free(uint8_t* data, size_t size, bool needs_wipe) noexcept;

  // CUDA gives back what is over the limit only when someone waits for the wipes. `trim` does that.
  bool is_over_limit();
  void trim();

  // Gives all unused memory back to the driver, and returns its size.
  uint64_t release();

  // For short copies and fills. It waits for no other stream.
  Stream stream() const { return stream_; }

 private:
  explicit DevicePool(int device);

  struct Block {
    uint8_t* data;
    size_t size;
    uint64_t wipe_number;
  };
  static constexpr size_t kMaxBlocks = 32;

  static size_t block_size(size_t size);
  Block remove(size_t index);
  void wait_for_wipes();
  void free_in_cuda(uint8_t* data, size_t size) noexcept;

  // The most bytes that stay in CUDA's pool unused: a sixteenth of the device's memory.
  const uint64_t limit_;
  const Stream stream_, wipe_stream_;
  const MemoryPool pool_;

  std::mutex mutex_;
  Block cached_[kMaxBlocks] = {};  // oldest first
  size_t cached_count_ = 0;
  uint64_t wipes_queued_ = 0, wipes_done_ = 0;
  uint64_t taken_from_cuda_ = 0;  // in bytes
};

}  // namespace ringmill::gpu
