// How the host columns of a batch cross to a GPU and back, one chunk at a time.
#pragma once

#include "platform/batch.hpp"

namespace ringmill {

// A chunk has a pinned and a device buffer with the same layout. Each starts with the word for
// gpu::Queue::first_failed; then come the columns that pass through both; then, on the device only,
// those that are dense and pinned already, which need no copy on the host.
class Staging {
 public:
  // Bounds the pinned buffer. It is large enough to fill the bus and small enough to stay near the
  // cache. Columns that need no copy on the host may take as much again of the device's.
  static constexpr size_t kMaxSize = 16 << 20, kMaxDeviceSize = 2 * kMaxSize;
  static constexpr size_t kOverhead = 64 << 10;  // alignment, a shared row and a small workspace

  explicit Staging(const Batch& batch);

  // The most items in any chunk, and the items in the one that starts at `begin`.
  uint64_t chunk() const { return chunk_; }
  uint64_t chunk_at(uint64_t begin) const;
  uint64_t least_chunk() const { return least_chunk_; }  // but for the last, or long rows

  // Whether no more crosses the bus than a few numbers for each item.
  bool is_light() const { return is_light_; }

  size_t pinned_size() const { return pinned_size_; }
  size_t device_size() const { return device_size_; }

  struct Buffers {
    uint8_t *pinned, *device;
    gpu::Stream stream;
  };

  // Queues the inputs of a chunk, and returns the job as the device must see it.
  Job send(const Job& part, Buffers buffers) const;

  // Queues the outputs' way back. Once the stream has finished, `deliver` hands them to the caller.
  void fetch(const Job& part, Buffers buffers) const;
  void deliver(const Job& part, const uint8_t* pinned) const;

  void wipe_secrets(Buffers buffers) const;

 private:
  enum class Route { none, staged, direct };
  struct Area {
    Route route = Route::none;
    size_t offset = 0, size = 0;
  };

  uint64_t bytes_per_item(int column) const;
  uint64_t slack(int column) const;
  size_t pack_ragged(uint8_t* to, const Rows& rows, uint64_t count, uint64_t limit) const;

  const Batch& batch_;
  Area areas_[kColumns];
  uint64_t chunk_, least_chunk_;
  size_t pinned_size_, device_size_;
  bool is_light_;
};

}  // namespace ringmill
