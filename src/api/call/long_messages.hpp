// Runs a batch in which some messages are long. A message is hashed a block after another, so a
// long one would hold up its task or its chunk, and a GPU's thread is twenty times slower at that
// than a core. So the items with long messages run on the CPU, whatever the batch's device is:
//
//   1. They are gathered into a batch of their own, longest first (gathered_items.hpp).
//   2. Threads start on those, while the rest of the batch runs on its device. In the rest, each
//      long message has kBadSize, so that the kernel refuses its item and neither reads nor signs
//      anything for it.
//   3. Their outputs replace the zeros that the refused items got. HPKE's outputs are as long as
//   its
//      messages, so they are written in place, and have kBadSize in the rest too.
//
// Every back end gives the same bytes for an item, so no result depends on the threshold
// (message_threshold.hpp). This is done a window of items at a time, which bounds the memory.
#pragma once

#include <functional>

#include "batch/batch.hpp"

namespace ringmill {

// How a call runs a part of its batch.
struct PartRunner {
  int device;  // the batch's
  const CpuKernel& cpu_kernel;

  // Sets up a part for run_on_cpu, without running it.
  std::function<void(Batch&)> prepare_for_cpu;

  // Sets up a part for `device` and runs it there. Returns its first failed item, or kNoItem.
  std::function<uint64_t(Batch&)> run;

  bool is_hpke = false;  // if it is, every column must be in host memory
};

// The messages are column kInput, in host memory, and those over `threshold` bytes are long. `gpu`
// holds the columns that are on a device. Returns the index of the first failed item, or kNoItem.
uint64_t run_with_long_messages(const Batch& batch, uint64_t threshold, int gpu,
                                const PartRunner& runner);

}  // namespace ringmill
