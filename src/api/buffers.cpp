// The memory of the section "Devices and their memory" of ringmill.h, for callers that have no CUDA
// of their own. Also ringmill_zero.
#include <memory>
#include <optional>

#include "api/call/boundary.hpp"
#include "api/call/rows.hpp"
#include "api/devices.hpp"
#include "base/host_pool.hpp"
#include "base/memory.hpp"
#include "batch/pipelines.hpp"
#include "gpu/deferred_free.hpp"

using namespace ringmill;

struct ringmill_buffer {
  ringmill_buffer(size_t size, int gpu, gpu::Contents contents, uint32_t promises)
      : may_be_in_use((promises & RINGMILL_NO_QUEUED_WORK) == 0) {
    const int context_gpu = gpu == RINGMILL_PINNED ? gpu_for_pinning() : kCpu;
    if (context_gpu != kCpu) {
      cuda = std::make_unique<gpu::Buffer>(gpu::Memory::pinned, context_gpu, size, contents,
                                           gpu::InChild::copy);
      may_be_in_use = true;  // whatever was promised, freeing it waits for all streams
    } else if (gpu == RINGMILL_PINNED || gpu == RINGMILL_HOST) {
      ordinary.emplace(size).is_secret = (promises & RINGMILL_HOLDS_NO_SECRET) == 0;
      if (contents == gpu::Contents::zeros) wipe(ordinary->data(), size);
    } else {
      require_gpu(gpu);
      retry_if_short(gpu, [&] {
        cuda = std::make_unique<gpu::Buffer>(gpu::Memory::device, gpu, size, contents);
      });
      cuda->is_secret = (promises & RINGMILL_HOLDS_NO_SECRET) == 0;
    }
  }

  ~ringmill_buffer() {
    if (may_be_in_use) gpu::free_when_unused(std::move(cuda));
  }

  // A buffer is of one kind or the other.
  std::unique_ptr<gpu::Buffer> cuda;
  std::optional<PooledBuffer> ordinary;
  bool may_be_in_use;
};

ringmill_status ringmill_buffer_new(ringmill_buffer** buffer, size_t size, int gpu) {
  return guard([&] {
    ringmill_buffer*& out = require(buffer, "buffer");
    out = new ringmill_buffer(size, gpu, gpu::Contents::zeros, 0);
  });
}

ringmill_status ringmill_buffer_for_output(ringmill_buffer** buffer, size_t size, int gpu,
                                           uint32_t promises) {
  return guard([&] {
    ringmill_buffer*& out = require(buffer, "buffer");
    if ((promises & ~uint32_t{RINGMILL_HOLDS_NO_SECRET | RINGMILL_NO_QUEUED_WORK}) != 0)
      fail(Fault::input, "promises: unknown flags");
    out = new ringmill_buffer(size, gpu, gpu::Contents::undefined, promises);
  });
}

void ringmill_buffer_withdraw(ringmill_buffer* buffer, uint32_t promises) {
  if (buffer == nullptr) return;
  if ((promises & RINGMILL_NO_QUEUED_WORK) != 0) buffer->may_be_in_use = true;
  if ((promises & RINGMILL_HOLDS_NO_SECRET) != 0)
    (buffer->ordinary ? buffer->ordinary->is_secret : buffer->cuda->is_secret) = true;
}

void* ringmill_buffer_data(const ringmill_buffer* buffer) {
  if (buffer == nullptr) return nullptr;
  return buffer->ordinary ? buffer->ordinary->data() : buffer->cuda->data();
}

void ringmill_buffer_free(ringmill_buffer* buffer) { delete buffer; }

ringmill_status ringmill_release_memory(uint64_t* bytes) {
  return guard([&] {
    uint64_t released = host_pool_size();
    release_host_pool();
    gpu::finish_deferred_frees();
    for (int gpu = 0; gpu < gpu::kMaxDevices; ++gpu) released += release_gpu_memory(gpu);
    if (bytes != nullptr) *bytes = released;
  });
}

ringmill_status ringmill_copy(void* to, const void* from, size_t size, int gpu) {
  return guard([&] {
    require_gpu(gpu);
    gpu::copy_sync(to, from, size, gpu);
  });
}

ringmill_status ringmill_zero(const ringmill_batch* rows) {
  return guard([&] {
    const ringmill_batch& given = require_sized(rows, "rows");
    const Rows fixed = read_rows(given, "rows");
    if (fixed.ragged()) fail(Fault::input, "rows: an output takes no offsets or lengths");
    if (given.count == 0 || given.row_size == 0) return;
    const bool on_device = (given.flags & RINGMILL_ON_DEVICE) != 0;
    if (on_device && gpu::device_count() == 0) fail(Fault::device, gpu::unavailable_reason());
    zero_rows(fixed, given.count, on_device ? gpu_holding(fixed, given.count, "rows") : kCpu);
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
    gpu::synchronize(nullptr);
  });
}
