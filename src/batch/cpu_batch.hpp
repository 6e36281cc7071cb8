// A batch as tasks for the CPU's threads. run_on_cpu runs them all, and a caller that has other
// tasks as well can put both kinds in one parallel_for.
#pragma once

#include "batch/batch.hpp"

namespace ringmill {

class CpuTasks {
 public:
  CpuTasks(const Batch& batch, const CpuKernel& kernel);

  uint64_t count() const { return count_; }

  // Several threads may call these at once. run_items takes any range of up to 256 items, for a
  // caller that cuts the batch in its own way.
  void run(uint64_t task);
  void run_items(uint64_t begin, uint64_t count);

  // The index of the first failed item so far, or kNoItem.
  uint64_t first_failed() const { return first_failed_; }

 private:
  const Batch& batch_;
  const CpuKernel& kernel_;
  uint64_t large_size_, small_size_;  // in items
  uint64_t large_tasks_, count_;      // the large tasks come first
  std::atomic<uint64_t> first_failed_{kNoItem};
};

}  // namespace ringmill
