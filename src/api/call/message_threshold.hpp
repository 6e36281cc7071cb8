// Which messages of a batch count as long (long_messages.hpp): those of more than a threshold of
// bytes. Messages in a GPU's memory never do.
#pragma once

#include "batch/batch.hpp"

namespace ringmill {

// The threshold that no message is over.
constexpr uint64_t kNoThreshold = kBadSize;

// For a batch that runs on the CPU. `sizes` are those of its messages.
uint64_t threshold_on_cpu(const Batch& batch, RowStats sizes);

struct MessageCosts {
  double item_ns;      // on a core, with an empty message
  double ns_per_byte;  // on a core, with all of its lanes in use
  bool in_pieces;      // whether a GPU gets a message in pieces of kGpuPieceSize, or whole
};

// A GPU needs thousands of messages in its buffers at once to keep up with the bus.
constexpr uint64_t kGpuPieceSize = 32 << 10;

// How a batch that is given to a GPU is best shared with the cores.
struct GpuShare {
  uint64_t threshold;
  uint64_t mean_size;  // of the bytes of messages that go to the GPU, over all items
  double latency_ns;   // until the cores and the GPU have both hashed their messages
};
GpuShare share_with_gpu(const Batch& batch, RowStats sizes, const MessageCosts& costs);

}  // namespace ringmill
