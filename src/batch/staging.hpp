// Staging: how the host columns of a batch cross to a GPU and back, one chunk at a time. Of the
// columns that are on the GPU already, it copies what a kernel both checks and uses, for the reason
// that snapshot.hpp gives.
#pragma once

#include <optional>

#include "batch/batch.hpp"
#include "gpu/buffer.hpp"

namespace ringmill {

// The layout of a batch's chunks in a slot's two buffers, and the copies into and out of them.
//
//   pinned:  first_failed, seed | staged outputs | staged inputs
//   device:  first_failed       | staged outputs | staged inputs | direct columns | snapshots
//
// first_failed and seed are those of gpu::LaunchContext. CopyMode explains the kinds of column.
class Staging {
 public:
  // kMaxSize bounds the pinned buffer, unless one row needs more. It is large enough to saturate
  // the bus, and small enough to stay near the cache. Direct columns may take as much again of the
  // device buffer.
  static constexpr size_t kMaxSize = 16 << 20, kMaxDeviceSize = 2 * kMaxSize;
  static constexpr size_t kOverhead = 64 << 10;  // alignment, a shared row and a small workspace

  static constexpr size_t kMaxSnapshotSize = 160 << 20;  // enough rows to fill a GPU

  // The most items in a chunk. With nothing to stage, this only bounds how long an interruption
  // waits.
  static constexpr uint64_t kMaxChunk = 1 << 19;

  // The device must be current, and done with the work that makes the batch's inputs.
  Staging(const Batch& batch, int device);

  // Uses fewer threads for the host's copies, because this many calls are running. Their own
  // threads then keep the cores busy, and workers that spin between copies would only hinder them.
  void share_cores(unsigned calls) { threads_ = std::max(threads_ / (calls * calls), 1U); }

  // The most items in any chunk.
  uint64_t chunk() const { return chunk_; }

  // The fewest items in a chunk, unless it is the last or its rows are long.
  uint64_t min_chunk() const { return min_chunk_; }

  // Whether no more crosses the bus than a few numbers for each item.
  bool has_little_traffic() const { return has_little_traffic_; }

  // Whether kernels write first_failed in the pinned buffer, which saves a copy. Each such write
  // takes a microsecond, so this is for a few items only.
  bool first_failed_is_pinned() const {
    return batch_.zero_copy || (batch_.writes_only_failures && batch_.job.count <= 512);
  }

  size_t pinned_size() const { return pinned_size_; }
  size_t device_size() const { return device_size_; }

  struct Buffers {
    uint8_t *pinned, *device;
    gpu::Stream stream;
  };

  // Queues the inputs of the chunk that starts at item `begin`, and returns its job as the device
  // must see it.
  Job send(uint64_t begin, Buffers buffers) const;

  // Where `send` puts the job's seed.
  static const Seed* seed_in(const uint8_t* pinned);

  // `fetch` queues the copies of first_failed and the outputs to the host. Once the stream has
  // finished, `deliver` copies the staged outputs to the caller's memory. `chunk` is that slice of
  // the batch's own job.
  void fetch(const Job& chunk, Buffers buffers) const;
  void deliver(const Job& chunk, uint8_t* pinned) const;

  // If these items' outputs go to fresh pages, writes to those pages and to some after them, on all
  // threads. `deliver` would do that slowly, since its threads all write to the same huge page.
  // No item from `begin` on may have been delivered.
  void fault_in_outputs(uint64_t begin, uint64_t count) const;

  // The first queues the wiping of the secret columns on the device. The second wipes them, and the
  // seed, in the pinned buffer.
  void wipe_on_device(Buffers buffers) const;
  void wipe_on_host(uint8_t* pinned) const;

 private:
  enum class CopyMode {
    none,     // absent, a key table, or on the device and used in place
    staged,   // on the host, and copied by way of the pinned buffer
    direct,   // on the host, dense and pinned already, so the host copies nothing
    snapshot  // on the device, where its sizes or its rows are copied
  };

  // How the rows of a staged column lie in the buffers. Ragged rows, and fixed rows that are too
  // long for the kernel, are padded or packed. A ragged output is always packed.
  enum class Layout {
    fixed,
    padded,  // a uint32_t length for each row, and then the rows, each padded to the limit
    packed   // see RaggedHeader
  };

  // A column's place in the buffers.
  struct Region {
    CopyMode mode = CopyMode::none;
    Layout layout = Layout::fixed;
    size_t offset = 0, size = 0;
  };

  // The start of the region of a packed column. The rows follow the offsets, end to end. The
  // offsets go to the device, and the rows go there or come back.
  struct RaggedHeader {
    uint8_t* rows(uint64_t count) const { return reinterpret_cast<uint8_t*>(offsets + count + 1); }

    uint8_t** starts;   // the addresses of the caller's rows
    uint64_t* offsets;  // one for each row of the chunk, and one for the end
  };

  CopyMode copy_mode_of(int column) const;
  Layout layout_of(int column) const;
  uint64_t copied_width(int column) const;
  uint64_t bytes_per_item(int column) const;
  uint64_t slack(int column) const;
  RaggedHeader ragged_header(uint8_t* pinned, int column) const;
  uint64_t read_sizes(uint64_t begin, uint8_t* pinned) const;
  Rows send_padded(int column, Rows rows, uint64_t count, Buffers buffers) const;
  Rows send_packed(int column, uint64_t count, Buffers buffers) const;
  void deliver_packed(int column, uint64_t count, uint8_t* pinned) const;
  Rows snapshot(int column, Rows rows, uint64_t count, Buffers buffers) const;

  const Batch& batch_;
  unsigned threads_;
  Region regions_[kColumns];
  // A reread column on the device that is cut by offsets is copied once, whole: the host does not
  // know which of its bytes a chunk uses.
  std::optional<gpu::Buffer> whole_copies_[kOutput];
  uint64_t chunk_, min_chunk_;
  size_t pinned_size_, device_size_;
  bool has_little_traffic_;
};

}  // namespace ringmill
