#include "batch/pipelines.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <utility>

#include "batch/staging.hpp"
#include "gpu/deferred_free.hpp"
#include "gpu/device_pool.hpp"

namespace ringmill {

struct Pipeline {
  std::atomic<bool> is_leased{false};
  gpu::Stream control_stream = nullptr;
  Slot slots[PipelineLease::kMaxSlots];
};

namespace {

using Kind = PipelineLease::Kind;

// Above zero at the start of a call only if a callback or a signal handler has made that call.
thread_local int leases_of_this_thread = 0;

class Pipelines {
 public:
  static Pipelines& of(int device) {
    // Never destroyed: CUDA may shut down before static destructors run.
    static auto* const all = new Once<Pipelines>[gpu::kMaxDevices];
    return const_cast<Pipelines&>(all[device].get([] { return std::make_unique<Pipelines>(); }));
  }

  std::span<Pipeline> of_kind(Kind kind) {
    return kind == Kind::small ? std::span<Pipeline>(small_)
                               : std::span(large_, kind == Kind::large ? std::size(large_) : 1);
  }

  // Takes the first idle one, so that later ones get memory only if calls do overlap.
  Pipeline& acquire(Kind kind, Interrupt interrupt) {
    for (;; interrupt.poll()) {
      std::unique_lock lock(mutex_);
      for (Pipeline& pipeline : of_kind(kind)) {
        if (!pipeline.is_leased.exchange(true)) return pipeline;
      }
      if (leases_of_this_thread != 0) {
        fail(Fault::device,
             "the GPU is busy with the batch that this callback or signal handler interrupted");
      }
      released_.wait_for(lock, std::chrono::milliseconds(50));
    }
  }

  void release(Pipeline& pipeline) {
    const std::lock_guard lock(mutex_);
    pipeline.is_leased = false;
    released_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable released_;
  Pipeline small_[16], large_[2];
};

bool is_leased(const Pipeline& pipeline) { return pipeline.is_leased; }

// Freeing pinned memory waits for every stream. So a slot gets its full size at once.
size_t usual_pinned_size(Kind kind) {
  return kind == Kind::small ? PipelineLease::kSmallPinnedSize : Staging::kMaxSize;
}

}  // namespace

void Slot::recover() noexcept {
  gpu::ignore_errors([&] { gpu::synchronize(stream); });
  pinned->scrub(), device->scrub();
  graphs->clear();
  first_failed_is_clear = false;
}

void Slot::free_buffers() noexcept {
  gpu::free_when_unused(std::move(pinned));
  device.reset();
}

PipelineLease::PipelineLease(int device, Kind kind, Interrupt interrupt)
    : device_(device), kind_(kind), pipeline_(Pipelines::of(device).acquire(kind, interrupt)) {
  ++leases_of_this_thread;
}

PipelineLease::~PipelineLease() {
  // Buffers that are far above the usual size are not kept. Only a very long row makes them so.
  constexpr size_t kMaxKeptOnDevice = size_t{1} << 30;
  for (Slot& slot : pipeline_.slots) {
    if (slot.pinned && slot.pinned->size() > 2 * Staging::kMaxSize) slot.free_buffers();
    if (slot.device && slot.device->size() > kMaxKeptOnDevice) slot.device.reset();
  }
  --leases_of_this_thread;
  Pipelines::of(device_).release(pipeline_);
}

std::span<Slot> PipelineLease::slots(size_t count, size_t pinned_size, size_t device_size) {
  const std::span slots(pipeline_.slots, count);
  pinned_size = std::max(pinned_size, usual_pinned_size(kind_));
  for (Slot& slot : slots) {
    // A small batch should not queue behind the blocks of a large kernel.
    if (slot.stream == nullptr)
      slot.stream =
          create_stream(kind_ == Kind::small ? gpu::Priority::high : gpu::Priority::usual);
    if (!slot.graphs) slot.graphs = std::make_unique<gpu::Graphs>();
    if (!slot.pinned || slot.pinned->size() < pinned_size) {
      gpu::free_when_unused(std::move(slot.pinned));
      slot.pinned = std::make_unique<gpu::Buffer>(gpu::Memory::pinned, device_, pinned_size);
    }
    if (slot.device && slot.device->size() >= device_size) continue;
    slot.device.reset();
    slot.first_failed_is_clear = false;
    // Up to the usual size of the staged rows, it grows by doubling.
    const size_t size =
        std::max(device_size, std::min(std::bit_ceil(device_size), Staging::kMaxSize));
    retry_if_short(device_, [&] {
      slot.device = std::make_unique<gpu::Buffer>(gpu::Memory::device, device_, size);
    });
  }
  return slots;
}

unsigned PipelineLease::calls_of_kind() const {
  return std::ranges::count_if(Pipelines::of(device_).of_kind(kind_), is_leased);
}

gpu::Stream PipelineLease::control_stream() {
  gpu::Stream& stream = pipeline_.control_stream;
  return stream != nullptr ? stream : stream = create_stream(gpu::Priority::high);
}

GpuLoad gpu_load(int device) {
  if (leases_of_this_thread != 0) return GpuLoad::interrupted_batch;
  Pipelines& pipelines = Pipelines::of(device);
  return std::ranges::any_of(pipelines.of_kind(Kind::large), is_leased) ||
                 std::ranges::all_of(pipelines.of_kind(Kind::small), is_leased)
             ? GpuLoad::full
             : GpuLoad::light;
}

uint64_t release_gpu_memory(int device) {
  gpu::DevicePool* pool = gpu::DevicePool::find(device);
  uint64_t bytes = 0;
  if (pool == nullptr || gpu::lost_to_fork()) return bytes;
  const gpu::UseDevice use(device);
  Pipelines& pipelines = Pipelines::of(device);
  for (const Kind kind : {Kind::small, Kind::large}) {
    for (Pipeline& pipeline : pipelines.of_kind(kind)) {
      if (pipeline.is_leased.exchange(true)) continue;
      for (Slot& slot : pipeline.slots) {
        bytes += slot.pinned ? slot.pinned->size() : 0;
        slot.free_buffers();
      }
      pipelines.release(pipeline);
    }
  }
  gpu::finish_deferred_frees();
  return bytes + pool->release();
}

}  // namespace ringmill
