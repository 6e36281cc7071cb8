#include "api/call/device_choice.hpp"

#include <atomic>
#include <cmath>

#include "api/devices.hpp"
#include "batch/batch.hpp"

namespace ringmill {
namespace {

using Clock = std::chrono::steady_clock;

// The model's constants, measured on an H200 beside 16 cores.
constexpr double kMinGpuCallNs = 40e3;   // no call on a GPU is quicker
constexpr double kLaunchNs = 50e3;       // the fixed cost of a usual call on a GPU
constexpr double kWakeThreadsNs = 20e3;  // the fixed cost of using several cores
constexpr double kWorthWaitingNs = 1e6;  // the least gain for which to wait for a busy GPU
constexpr double kStartCudaNs = 100e6;
constexpr double kBusBytesPerNs = 15;
constexpr double kCoresPerGpu = 400;  // a full GPU does the work of so many cores

// The process keeps a tuner for each kind of call, in a direct-mapped cache. A kind that loses its
// slot to another starts to learn again.
struct CacheSlot {
  std::atomic_flag busy;
  uint64_t kind = 0;
  DeviceTuner tuner;
};
constexpr int kCacheBits = 10;
constinit CacheSlot tuner_cache[1 << kCacheBits];

// Calls use(tuner), unless another thread is using the slot. No thread ever waits here, so a forked
// child cannot hang on a slot that was busy in its parent.
template <class Use>
void with_tuner(uint64_t kind, Use use) {
  CacheSlot& slot = tuner_cache[kind >> (64 - kCacheBits)];
  if (slot.busy.test_and_set(std::memory_order_acquire)) return;
  if (std::exchange(slot.kind, kind) != kind) slot.tuner = {};
  use(slot.tuner);
  slot.busy.clear(std::memory_order_release);
}

// After a GPU's fault, "auto" keeps to the CPU until this time.
std::atomic<Clock::time_point> back_off_until;

void back_off() { back_off_until = Clock::now() + std::chrono::seconds(1); }

// The GPU, if it is worth considering for a call with these predictions, or else kCpu.
int candidate_gpu(DeviceTuner::Times predicted) try {
  // Starting CUDA takes long, and leaves forked children unable to use it. So it is not started
  // until the gains that have been forgone add up to its cost.
  static std::atomic<double> forgone_ns{0};
  const double gain = std::max(predicted[DeviceTuner::cpu] - predicted[DeviceTuner::gpu], 0.0);
  if (!gpu::is_started() && (forgone_ns += gain) < kStartCudaNs) return kCpu;
  const int gpu = Clock::now() < back_off_until.load() ? kCpu : best_device();
  if (gpu == kCpu) return kCpu;
  // A signal handler cannot wait for the batch that it interrupted, and a short call should not.
  const GpuLoad load = gpu_load(gpu);
  if (load == GpuLoad::interrupted_batch) return kCpu;
  return load == GpuLoad::full && gain < kWorthWaitingNs ? kCpu : gpu;
} catch (const Error&) {
  back_off();
  return kCpu;
}

}  // namespace

int DeviceChoice::choose(const CostEstimate& cost, uint64_t count, unsigned threads) {
  const auto items = static_cast<double>(count);
  const double one_core_ns = cost.cost_ns * items;
  if (one_core_ns < kMinGpuCallNs || has_fallen_back_) return kCpu;
  const double cores = cost.parallel_attempts ? threads : std::min<double>(threads, items);
  const DeviceTuner::Times predicted = {
      std::min(one_core_ns, kWakeThreadsNs + one_core_ns / cores),
      kLaunchNs + cost.gpu_latency_ns +
          std::max(items * cost.bytes / kBusBytesPerNs, one_core_ns / kCoresPerGpu)};
  const int gpu = candidate_gpu(predicted);
  if (gpu == kCpu) return kCpu;

  // Calls are of one kind only if their counts and costs are within the same powers of two.
  const auto octave = [](double x) { return static_cast<uint64_t>(std::ilogb(x)); };
  kind_ = call_kind({cost.kind, threads, octave(items), octave(cost.cost_ns)}) | 1;
  side_ = predicted[DeviceTuner::gpu] < predicted[DeviceTuner::cpu] ? DeviceTuner::gpu
                                                                    : DeviceTuner::cpu;
  with_tuner(kind_, [&](DeviceTuner& tuner) { side_ = tuner.choose(predicted); });
  predicted_ = predicted[side_];
  start_ = Clock::now();
  return side_ == DeviceTuner::gpu ? gpu : kCpu;
}

bool DeviceChoice::fall_back(Fault fault) {
  if (kind_ == 0 || side_ == DeviceTuner::cpu || (fault != Fault::device && fault != Fault::memory))
    return false;
  back_off();
  kind_ = 0;
  return has_fallen_back_ = true;
}

void DeviceChoice::record() const {
  if (kind_ == 0) return;
  const double taken = std::chrono::duration<double, std::nano>(Clock::now() - start_).count();
  with_tuner(kind_, [&](DeviceTuner& tuner) { tuner.record(side_, predicted_, taken); });
}

}  // namespace ringmill
