#include "api/devices.hpp"

#include <strings.h>

#include <charconv>
#include <cstdio>
#include <cstring>
#include <memory>
#include <optional>

#include "api/boundary.hpp"
#include "platform/buffer.hpp"
#include "platform/memory.hpp"
#include "platform/target.hpp"
#include "platform/threads.hpp"

namespace ringmill {
namespace {

// The number of the GPU that is usable and has `rank` usable ones before it, or else kCpu.
int usable_gpu(size_t rank) {
  for (int gpu = 0; gpu < gpu::device_count(); ++gpu) {
    if (gpu::capability(gpu) >= gpu::kMinCapability && rank-- == 0) return gpu;
  }
  return kCpu;
}

}  // namespace

void require_gpu(int gpu) {
  const int count = gpu::device_count();
  if (count == 0) fail(Fault::device, "cuda:", gpu, " is not available: ", gpu::absence());
  if (gpu < 0 || gpu >= count) {
    fail(Fault::device, "cuda:", gpu, " is not available: the last GPU is cuda:", count - 1);
  }
  if (const int found = gpu::capability(gpu); found < gpu::kMinCapability) {
    fail(Fault::device, "cuda:", gpu, " is not available: its compute capability is ", found / 10.0,
         ", and ringmill needs ", gpu::kMinCapability / 10, ".0");
  }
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

struct ringmill_buffer {
  std::optional<gpu::Buffer> cuda;
  std::optional<SecretBuffer> ordinary;
};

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

ringmill_status ringmill_buffer_new(ringmill_buffer** buffer, size_t size, int gpu) {
  return guard([&] {
    ringmill_buffer*& out = require(buffer, "buffer");
    auto made = std::make_unique<ringmill_buffer>();
    if (gpu != RINGMILL_PINNED) {
      require_gpu(gpu);
      made->cuda.emplace(gpu::Memory::device, gpu, size);
    } else if (usable_gpu(0) != kCpu) {
      made->cuda.emplace(gpu::Memory::pinned, usable_gpu(0), size);
    } else {
      made->ordinary.emplace(size);
    }
    out = made.release();
  });
}

void* ringmill_buffer_data(const ringmill_buffer* buffer) {
  if (buffer == nullptr) return nullptr;
  return buffer->cuda ? buffer->cuda->data() : buffer->ordinary->data();
}

void ringmill_buffer_free(ringmill_buffer* buffer) { delete buffer; }

ringmill_status ringmill_copy(void* to, const void* from, size_t size, int gpu) {
  return guard([&] {
    require_gpu(gpu);
    gpu::copy_now(to, from, size, gpu);
  });
}

ringmill_status ringmill_gather(void* to, const void* from, uint64_t rows, uint64_t columns,
                                uint64_t item_size, int64_t row_stride, int64_t column_stride,
                                int gpu) {
  return guard([&] {
    uint64_t size = 0;
    if (__builtin_mul_overflow(rows, columns, &size) ||
        __builtin_mul_overflow(size, item_size, &size) || size > PTRDIFF_MAX)
      fail(Fault::input, "from: its size exceeds the address space");
    require_gpu(gpu);
    const gpu::UseDevice use(gpu);
    gpu::gather(
        static_cast<uint8_t*>(to),
        {static_cast<const uint8_t*>(from), rows, columns, item_size, row_stride, column_stride},
        nullptr);
    gpu::finish(nullptr);
  });
}
