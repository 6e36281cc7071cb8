// Runs a batch on the CPU: cuts it into tasks for the thread pool, and wipes the stack after each.
#include "batch/cpu_batch.hpp"

#include <algorithm>
#include <atomic>

#include "base/memory.hpp"
#include "base/threads.hpp"
#include "batch/snapshot.hpp"

namespace ringmill {
namespace {

// Runs `count` items from `begin` on, and returns the first failed one, counted from `begin`. It is
// out of line so that its copy of the seed lies in the part of the stack that the caller wipes.
[[gnu::noinline]] uint64_t run_task(const Batch& batch, const CpuKernel& kernel, uint64_t begin,
                                    uint64_t count) {
  uint64_t first_failed = kNoItem;
  for (uint64_t done = 0; done < count;) {
    Job job = batch.job.slice(begin + done, count - done);
    const Snapshot snapshot(job, batch.placements);
    const uint64_t failed = kernel.run(job);
    if (failed != kNoItem) first_failed = std::min(first_failed, done + failed);
    done += job.count;
  }
  return first_failed;
}

}  // namespace

void Batch::size_tasks(double cost_ns, uint64_t lanes) {
  constexpr double kMaxTaskNs = 2e6;  // so that an interruption need not wait long
  threads = useful_threads(cost_ns * static_cast<double>(job.count), threads);
  cap_chunk(std::min(round_up(static_cast<uint64_t>(kMaxTaskNs / cost_ns) + 1, lanes),
                     ceil_div(job.count, threads)));
}

// A task's size is a multiple of the widest hash's lanes. The last tasks have a quarter of the
// size, so that the threads finish together.
CpuTasks::CpuTasks(const Batch& batch, const CpuKernel& kernel) : batch_(batch), kernel_(kernel) {
  constexpr uint64_t kLanes = 16, kLargest = Snapshot::kMaxItems;
  const uint64_t items = batch.job.count, threads = batch.threads;
  large_size_ = std::clamp(items / (4 * threads) / kLanes * kLanes, kLanes, kLargest);
  if (batch.chunk != 0) large_size_ = std::min(large_size_, batch.chunk);
  small_size_ = std::min(round_up(ceil_div(large_size_, 4), kLanes), large_size_);
  large_tasks_ = items / large_size_ - std::min(items / large_size_, threads - 1);
  count_ = large_tasks_ + ceil_div(items - large_tasks_ * large_size_, small_size_);
}

void CpuTasks::run(uint64_t task) {
  const uint64_t size = task < large_tasks_ ? large_size_ : small_size_;
  const uint64_t begin =
      task * small_size_ + std::min(task, large_tasks_) * (large_size_ - small_size_);
  batch_.started += size;
  run_items(begin, std::min(size, batch_.job.count - begin));
}

void CpuTasks::run_items(uint64_t begin, uint64_t count) {
  const StackWiper wiper;
  const uint64_t failed = run_task(batch_, kernel_, begin, count);
  if (failed == kNoItem) return;
  uint64_t seen = first_failed_.load();
  while (begin + failed < seen && !first_failed_.compare_exchange_weak(seen, begin + failed)) {
  }
}

uint64_t run_on_cpu(const Batch& batch, const CpuKernel& kernel) {
  CpuTasks tasks(batch, kernel);
  parallel_for(
      batch.threads, tasks.count(), [&](size_t task) { tasks.run(task); }, batch.interrupt);
  return tasks.first_failed();
}

}  // namespace ringmill
