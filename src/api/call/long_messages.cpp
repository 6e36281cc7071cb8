#include "api/call/long_messages.hpp"

#include <thread>

#include "api/call/gathered_items.hpp"
#include "batch/cpu_batch.hpp"
#include "batch/snapshot.hpp"

namespace ringmill {
namespace {

// A window ends at so many items, or at so many long messages.
constexpr uint64_t kMaxItems = 1 << 18, kMaxLongMessages = 1024;

using LongItems = std::vector<GatheredItems::Item>;

// Cuts the items, which are sorted longest first, into tasks. Returns the first item of each, and
// then their number. A task's messages share the lanes of a vector, so a task gets no more than a
// thread's share of the bytes, and no message that would leave its lane idle for most of the time.
std::vector<uint64_t> cut_into_tasks(const LongItems& items, const Batch& batch) {
  constexpr uint64_t kMaxSizeRatio = 8;
  double share = 0, bytes = 0;
  for (const auto& item : items) share += static_cast<double>(item.message.size) / batch.threads;
  std::vector<uint64_t> starts = {0};
  for (uint64_t i = 0; i < items.size(); ++i) {
    const uint64_t size = items[i].message.size, first = starts.back();
    if (i - first == std::min(batch.chunk, Snapshot::kMaxItems) || bytes >= share ||
        size < items[first].message.size / kMaxSizeRatio)
      starts.push_back(i), bytes = 0;
    bytes += static_cast<double>(size);
  }
  starts.push_back(items.size());
  return starts;
}

// A range of the batch's items. Those whose messages are not long are called the rest.
class Window {
 public:
  // Takes as many items from `begin` on as it can. It reads each message's length once.
  Window(const Batch& batch, uint64_t begin, uint64_t threshold, int gpu, const PartRunner& runner)
      : batch_(batch),
        runner_(runner),
        begin_(begin),
        gpu_(gpu),
        rest_(batch, batch.job.slice(begin, 0)) {
    const uint64_t end = std::min(batch.job.count, begin + kMaxItems);
    messages_.reserve(end - begin);
    for (uint64_t i = begin; i < end && long_items_.size() < kMaxLongMessages; ++i) {
      const Row message = batch.job.columns[kInput][i];
      const bool is_long = message.size > threshold && message.size != kBadSize;
      if (is_long) long_items_.push_back({i, message});
      messages_.add({message.data, is_long ? kBadSize : message.size});
      if (runner.is_hpke)
        outputs_.add(is_long ? Row{nullptr, kBadSize} : batch.job.columns[kOutput][i]);
      is_long_.push_back(is_long);
    }
    std::ranges::stable_sort(long_items_, std::greater(),
                             [](const auto& item) { return item.message.size; });
    rest_.job.count = long_items_.size() != count() ? count() : 0;
    rest_.job.columns[kInput] = messages_.rows();
    if (runner.is_hpke) rest_.job.columns[kOutput] = outputs_.rows();
    if (Rows& verdicts = rest_.job.columns[kVerdicts]; !verdicts.present) {
      verdicts_.resize(count());
      verdicts = Rows::dense(verdicts_.data(), 1);
      rest_.placements[kVerdicts] = {.limit = 1};
    }
  }

  uint64_t count() const { return messages_.count(); }

  // Returns the index in the batch of the first failed item, or kNoItem.
  uint64_t run() {
    if (long_items_.empty()) return first_real_failure(runner_.run(rest_));
    GatheredItems gathered(batch_, long_items_, gpu_, runner_.is_hpke);
    Batch& long_batch = gathered.batch();
    runner_.prepare_for_cpu(long_batch);
    const std::vector<uint64_t> starts = cut_into_tasks(long_items_, long_batch);
    CpuTasks tasks(long_batch, runner_.cpu_kernel);
    const auto run_long = [&](size_t t) { tasks.run_items(starts[t], starts[t + 1] - starts[t]); };

    uint64_t failed = kNoItem;
    if (rest_.job.count == 0)
      parallel_for(batch_.threads, starts.size() - 1, run_long, batch_.interrupt);
    else if (runner_.device != kCpu)
      failed = run_beside_gpu(starts.size() - 1, run_long);
    else
      failed = run_all_on_cpu(starts.size() - 1, run_long);
    failed = first_real_failure(failed);
    return std::min(failed, gathered.scatter());
  }

 private:
  using Task = std::function<void(size_t)>;

  // These two run the long tasks and the rest. They return the first failed item of the rest.
  uint64_t run_all_on_cpu(size_t long_tasks, const Task& run_long) {
    runner_.prepare_for_cpu(rest_);
    CpuTasks rest(rest_, runner_.cpu_kernel);
    parallel_for(
        std::min<size_t>(batch_.threads, long_tasks + rest_.threads), long_tasks + rest.count(),
        [&](size_t task) { task < long_tasks ? run_long(task) : rest.run(task - long_tasks); },
        batch_.interrupt);
    return rest.first_failed();
  }

  // Only the calling thread may feed the GPU, since the interrupt and the caller's stream belong to
  // it. It takes long tasks when that is done. The other threads start on them at once.
  uint64_t run_beside_gpu(size_t long_tasks, const Task& run_long) {
    const std::thread::id caller = std::this_thread::get_id();
    std::optional<uint64_t> failed;
    std::atomic<size_t> next{0};
    const auto work = [&](size_t /*thread*/) {
      if (std::this_thread::get_id() == caller && !failed) failed = runner_.run(rest_);
      for (size_t task = next++; task < long_tasks; task = next++) checkpoint(), run_long(task);
    };
    const size_t threads = std::min<size_t>(batch_.threads, long_tasks + 1);
    parallel_for(threads, threads, work, batch_.interrupt);
    work(0);  // in case the other threads left the calling one no turn
    return failed.value_or(kNoItem);
  }

  // Given the first failed item of the rest, returns the index in the batch of the first one that
  // was not refused for its long message, or kNoItem.
  uint64_t first_real_failure(uint64_t failed) {
    if (failed == kNoItem) return kNoItem;
    if (!is_long_[failed]) return begin_ + failed;
    Rows verdicts = rest_.job.columns[kVerdicts];
    if (rest_.placements[kVerdicts].on_device) {
      verdicts_.resize(count());
      const gpu::UseDevice use(gpu_);
      gpu::copy_rows(verdicts_.data(), verdicts.data, verdicts.stride, count(), 1, nullptr);
      gpu::synchronize(nullptr);
      verdicts = Rows::dense(verdicts_.data(), 1);
    }
    for (uint64_t i = failed; i < count(); ++i) {
      if (verdicts.data[i * verdicts.stride] == 0 && !is_long_[i]) return begin_ + i;
    }
    return kNoItem;
  }

  const Batch& batch_;
  const PartRunner& runner_;
  const uint64_t begin_;
  const int gpu_;
  BatchPart rest_;  // it is empty if every message is long
  ScatteredRows messages_, outputs_;
  LongItems long_items_;
  std::vector<bool> is_long_;
  std::vector<uint8_t> verdicts_;  // of the rest, unless the caller has them on the host
};

// It is out of line so that its copies of the seed lie in the part of the stack that the caller
// wipes.
[[gnu::noinline]] uint64_t run_windows(const Batch& batch, uint64_t threshold, int gpu,
                                       const PartRunner& runner) {
  uint64_t first_failed = kNoItem;
  for (uint64_t begin = 0; begin < batch.job.count;) {
    if (begin != 0) batch.interrupt.poll();
    Window window(batch, begin, threshold, gpu, runner);
    begin += window.count(), batch.started += window.count();
    first_failed = std::min(first_failed, window.run());
  }
  return first_failed;
}

}  // namespace

uint64_t run_with_long_messages(const Batch& batch, uint64_t threshold, int gpu,
                                const PartRunner& runner) {
  // The cores read the arguments too, so they must also wait for the caller's stream.
  if (batch.after && runner.device != kCpu) {
    const gpu::UseDevice use(runner.device);
    gpu::synchronize(*batch.after);
  }
  const StackWiper wiper;
  return run_windows(batch, threshold, gpu, runner);
}

}  // namespace ringmill
