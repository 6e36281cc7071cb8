// The devices of the section "Devices and their memory" of ringmill.h, and the checks of a GPU.
#include "api/devices.hpp"

#include <strings.h>

#include <atomic>
#include <charconv>
#include <cstdio>
#include <cstring>

#include "api/call/boundary.hpp"
#include "base/limits.hpp"
#include "base/target.hpp"

namespace ringmill {
namespace {
std::atomic<int> last_required{kCpu};  // the GPU that last passed require_gpu
}  // namespace

int usable_gpu(size_t rank) {
  for (int gpu = 0; gpu < gpu::device_count(); ++gpu) {
    if (gpu::capability(gpu) >= gpu::kMinCapability && rank-- == 0) return gpu;
  }
  return kCpu;
}

void require_gpu(int gpu) {
  const int count = gpu::device_count();
  if (count == 0)
    fail(Fault::device, "cuda:", gpu, " is not available: ", gpu::unavailable_reason());
  if (gpu < 0 || gpu >= count) {
    fail(Fault::device, "cuda:", gpu, " is not available: the last GPU is cuda:", count - 1);
  }
  if (const int found = gpu::capability(gpu); found < gpu::kMinCapability) {
    fail(Fault::device, "cuda:", gpu, " is not available: its compute capability is ", found / 10.0,
         ", and ringmill needs ", gpu::kMinCapability / 10, ".0");
  }
  last_required.store(gpu, std::memory_order_relaxed);
}

int gpu_for_pinning() {
  if (usable_gpu(0) == kCpu) return kCpu;
  if (const int gpu = last_required; gpu != kCpu) return gpu;
  const int current = gpu::current_device();
  return gpu::capability(current) >= gpu::kMinCapability ? current : usable_gpu(0);
}

int parse_device(const char* name) {
  if (name == nullptr || strcasecmp(name, "auto") == 0) return kAuto;
  if (strcasecmp(name, "cpu") == 0) return kCpu;
  int gpu = strcasecmp(name, "cuda") == 0 ? 0 : -1;
  if (strncasecmp(name, "cuda:", 5) == 0) {
    const char* end = name + std::strlen(name);
    if (std::from_chars(name + 5, end, gpu).ptr != end) gpu = -1;
  }
  if (gpu < 0) fail(Fault::input, "device: got '", name, "', expected auto, cpu, cuda or cuda:N");
  require_gpu(gpu);
  return gpu;
}

int best_device() {
  for (size_t rank = 0;; ++rank) {
    if (const int gpu = usable_gpu(rank); gpu == kCpu || gpu::has_code(gpu)) return gpu;
  }
}

}  // namespace ringmill

using namespace ringmill;

size_t ringmill_device_count(void) {
  size_t gpus = 0;
  guard([&] {
    while (usable_gpu(gpus) != kCpu) ++gpus;
  });
  return 1 + gpus;
}

ringmill_status ringmill_device_at(ringmill_device* device, size_t index) {
  return guard([&] {
    ringmill_device& out = require_sized(device, "device");
    ringmill_device found = {};
    found.struct_size = sizeof found;
    if (index == 0) {
      std::snprintf(found.name, sizeof found.name, "cpu");
      std::snprintf(found.description, sizeof found.description, "%s", name_of(choose_target()));
      found.threads = available_cores();
    } else {
      const int gpu = usable_gpu(index - 1);
      if (gpu == kCpu) fail(Fault::input, "index: got ", index, ", which is past the last device");
      const gpu::Properties properties = gpu::properties(gpu);
      std::snprintf(found.name, sizeof found.name, "cuda:%d", gpu);
      std::snprintf(found.description, sizeof found.description, "%s", properties.name.c_str());
      found.memory = properties.memory;
      found.capability = gpu::capability(gpu);
    }
    out = found;
  });
}
