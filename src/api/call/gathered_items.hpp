// Some items of a batch, as a batch of their own in host memory, so that the CPU can run them side
// by side wherever they lay. Their messages stay where they are, and their other inputs are copied.
// Their outputs wait here until scatter() writes them to the caller's columns. HPKE's output, info
// and aad may be long too, so they stay where they are.
#pragma once

#include <span>

#include "api/call/rows.hpp"
#include "base/memory.hpp"
#include "batch/batch.hpp"
#include "gpu/buffer.hpp"

namespace ringmill {

// A batch with the settings of another, for a job that is a part of its work.
struct BatchPart : Batch {
  BatchPart(const Batch& whole, const Job& part)
      : Batch{.job = part,
              .threads = whole.threads,
              .chunk = whole.chunk,
              .after = whole.after,
              .interrupt = whole.interrupt} {
    std::ranges::copy(whole.placements, placements);
  }
  ~BatchPart() { wipe(&job.seed, sizeof job.seed); }
};

class GatheredItems {
 public:
  struct Item {
    uint64_t index;  // in the whole batch
    Row message;     // in host memory
  };

  // `gpu` holds those of the batch's columns that are on a device. `items` must outlive this.
  GatheredItems(const Batch& whole, std::span<const Item> items, int gpu, bool is_hpke);

  // It always has a column of verdicts.
  Batch& batch() { return part_; }

  // Returns the index in the whole batch of the first item that failed, or kNoItem.
  uint64_t scatter() const;

 private:
  uint8_t* allocate(uint64_t size, bool pinned = false);
  void gather(Column column);
  void copy(uint8_t* to, const uint8_t* from, uint64_t size, Column column) const;

  const Batch& whole_;
  const std::span<const Item> items_;
  const int gpu_;
  BatchPart part_;
  ScatteredRows in_place_[kColumns];
  std::vector<uint64_t> indices_, lengths_[kOutput];
  std::vector<std::unique_ptr<SecretBuffer>> buffers_;
  std::vector<std::unique_ptr<gpu::Buffer>> pinned_buffers_;
};

}  // namespace ringmill
