// Runs a batch on a GPU. It is cut into chunks, which take the slots of a pipeline (pipelines.hpp)
// in turn. Each slot has its own stream and staging buffers, so that the host's copies, both
// directions of the bus and the kernels all overlap.
#include <algorithm>
#include <optional>
#include <utility>

#include "base/memory.hpp"
#include "batch/batch.hpp"
#include "batch/pipelines.hpp"
#include "batch/staging.hpp"
#include "gpu/deferred_free.hpp"

namespace ringmill {
namespace {

using Kind = PipelineLease::Kind;

Staging::Buffers buffers_of(const Slot& slot) {
  return {.pinned = slot.pinned->data(), .device = slot.device->data(), .stream = slot.stream};
}

// One batch's passage through the slots.
class PipelineRun {
 public:
  PipelineRun(const Batch& batch, const GpuKernel& kernel, int device)
      : batch_(batch),
        kernel_(kernel),
        staging_(batch, device),
        device_(device),
        stop_word_(kernel.stop_flag()),
        device_size_(staging_.device_size() + kernel.workspace_size(staging_.chunk())),
        lease_(device, kind(), batch.interrupt),
        slots_(lease_.slots(slot_count(), staging_.pinned_size(), device_size_)) {
    if (stop_word_ != nullptr) postponed_frees_.emplace();
    if (kind() == Kind::small) staging_.share_cores(lease_.calls_of_kind());
  }

  PipelineRun(const PipelineRun&) = delete;
  PipelineRun& operator=(const PipelineRun&) = delete;

  ~PipelineRun() {
    if (finished_) return;
    gpu::ignore_errors([&] { set_stop_flag(1); });
    for (Slot& slot : slots_) slot.recover();
    gpu::ignore_errors([&] { set_stop_flag(0); });
  }

  // Returns the index of the first failed item, or kNoItem. It is out of line so that its copies of
  // the seed lie in the part of the stack that the caller wipes.
  [[gnu::noinline]] uint64_t run() {
    std::optional<KeepWorkersAwake> for_copies;
    if (slots_.size() > 1) for_copies.emplace();
    set_stop_flag(0);  // in case the last run failed to clear it
    for (size_t s = 0; delivered_ < batch_.job.count; s = (s + 1) % slots_.size()) {
      if (counts_[s] != 0) retire(s);
      if (submitted_ == batch_.job.count) continue;
      submit(s);
      if (submitted_ < batch_.job.count) continue;
      for (const Slot& slot : slots_) staging_.wipe_on_device(buffers_of(slot));
    }
    for (const Slot& slot : slots_) staging_.wipe_on_host(slot.pinned->data());
    // A slot that had no chunk in flight when its wipe was queued has not been waited for since.
    for (size_t s = 0; slots_.size() > 1 && s < slots_.size(); ++s)
      gpu::synchronize(slots_[s].stream);
    finished_ = true;
    return first_failed_;
  }

 private:
  size_t slot_count() const {
    if (batch_.serial_chunks && staging_.has_little_traffic()) return 1;
    return std::min<uint64_t>(ceil_div(batch_.job.count, staging_.min_chunk()),
                              PipelineLease::kMaxSlots);
  }

  Kind kind() const {
    if (stop_word_ != nullptr) return Kind::stoppable;
    const bool is_small = slot_count() == 1 && batch_.job.count <= PipelineLease::kSmallCount &&
                          staging_.pinned_size() <= PipelineLease::kSmallPinnedSize &&
                          device_size_ <= PipelineLease::kSmallDeviceSize;
    return is_small ? Kind::small : Kind::large;
  }

  // This uses a copy, since a memset would wait until the running kernels left room for it.
  void set_stop_flag(uint32_t stop) {
    if (stop_word_ == nullptr) return;
    gpu::copy(stop_word_, &stop, sizeof stop, lease_.control_stream());
    gpu::synchronize(lease_.control_stream());
  }

  // Queues the next chunk on the slot's stream: its inputs, its kernel and its outputs.
  void submit(size_t s) {
    Slot& slot = slots_[s];
    const Staging::Buffers buffers = buffers_of(slot);
    const Job sent = staging_.send(submitted_, buffers);
    const Job host = batch_.job.slice(submitted_, counts_[s] = sent.count);
    submitted_ += host.count;
    batch_.started += host.count;
    if (staging_.first_failed_is_pinned()) {
      store(buffers.pinned, kNoItem);
    } else if (!std::exchange(slot.first_failed_is_clear, true)) {
      gpu::fill(buffers.device, 0xff, sizeof kNoItem, slot.stream);
    }
    uint8_t* first_failed = staging_.first_failed_is_pinned() ? buffers.pinned : buffers.device;
    kernel_.launch(sent, {.device = device_,
                          .stream = slot.stream,
                          .first_failed = reinterpret_cast<uint64_t*>(first_failed),
                          .workspace = buffers.device + staging_.device_size(),
                          .seed = Staging::seed_in(buffers.pinned),
                          .graphs = slot.graphs.get()});
    if (!batch_.zero_copy) staging_.fetch(host, buffers);
  }

  // Waits for the slot's chunk, and copies its outputs to the caller's memory.
  void retire(size_t s) {
    Slot& slot = slots_[s];
    staging_.fault_in_outputs(delivered_, counts_[s]);
    while (stop_word_ != nullptr && !gpu::is_idle(slot.stream)) batch_.interrupt.poll();
    gpu::synchronize(slot.stream);
    staging_.deliver(batch_.job.slice(delivered_, counts_[s]), slot.pinned->data());
    if (const auto failed = load<uint64_t>(slot.pinned->data()); failed != kNoItem) {
      first_failed_ = std::min(first_failed_, delivered_ + failed);
      slot.first_failed_is_clear = false;
    }
    delivered_ += std::exchange(counts_[s], 0);
    if (submitted_ < batch_.job.count) batch_.interrupt.poll();
  }

  const Batch& batch_;
  const GpuKernel& kernel_;
  Staging staging_;
  const int device_;
  void* const stop_word_;
  const size_t device_size_;
  PipelineLease lease_;
  const std::span<Slot> slots_;
  std::optional<gpu::PostponeFrees> postponed_frees_;  // for a kernel that may run for long
  uint64_t counts_[PipelineLease::kMaxSlots] = {};     // the items in flight in each slot
  uint64_t submitted_ = 0, delivered_ = 0;             // in items
  uint64_t first_failed_ = kNoItem;
  bool finished_ = false;
};

}  // namespace

uint64_t run_on_gpu(const Batch& batch, const GpuKernel& kernel, int device) {
  if (batch.job.count == 0) return kNoItem;
  const gpu::UseDevice use(device);
  if (batch.after) gpu::synchronize(*batch.after);
  const StackWiper wiper;
  return PipelineRun(batch, kernel, device).run();
}

void reserve_staging(int device, uint64_t count, uint64_t item_size, uint64_t reread_size,
                     size_t workspace_size) {
  const gpu::UseDevice use(device);
  count = std::min(count, Staging::kMaxChunk);
  const size_t size =
      std::min(count * item_size + Staging::kOverhead, Staging::kMaxDeviceSize) +
      std::min(count * (reread_size + kOutput * sizeof(uint64_t)), Staging::kMaxSnapshotSize) +
      workspace_size;
  PipelineLease(device, Kind::small, {})
      .slots(1, 0, std::min(size, PipelineLease::kSmallDeviceSize));
  PipelineLease(device, Kind::large, {}).slots(PipelineLease::kMaxSlots, 0, size);
}

}  // namespace ringmill
