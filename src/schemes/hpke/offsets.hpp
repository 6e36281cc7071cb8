// The layout of a packed output whose rows are `growth` bytes longer than those of an input.
#pragma once

#include "schemes/hpke/suite.hpp"

namespace ringmill::hpke {

// The size of one row. It is zero if there can be none: if the input is too short, or if the
// shorter of the two is too long for a record.
RINGMILL_INLINE constexpr uint64_t grown_size(uint64_t size, int64_t growth) {
  const uint64_t grown = size + static_cast<uint64_t>(growth);
  return (growth < 0 ? grown : size) <= kMaxRecordSize ? grown : 0;
}

// offsets[0] = first, and offsets[i + 1] = offsets[i] + the size of row i.
struct OffsetsJob {
  uint64_t* offsets;
  uint64_t first;
  Rows input;
  uint64_t count;
  int64_t growth;
};

// Queues kernels that do that on the current GPU, which must hold the offsets and the input.
void queue_offsets(const OffsetsJob& job, gpu::Stream stream);

namespace cuda {
void queue_offsets(const OffsetsJob& job, gpu::Stream stream);
}

}  // namespace ringmill::hpke
