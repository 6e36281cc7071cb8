// The memory of the section "Devices and their memory" of ringmill.h, for callers that have no CUDA
// of their own. Also ringmill_zero.
#include <memory>
#include <optional>

#include "api/call/boundary.hpp"
#include "api/call/rows.hpp"
#include "api/devices.hpp"
#include "base/host_pool.hpp"
#include "base/memory.hpp"
#include "gpu/buffer.hpp"

using namespace ringmill;

struct ringmill_buffer {
  ringmill_buffer(size_t size, int gpu, uint32_t promises) {
    const int context_gpu = gpu == RINGMILL_PINNED ? gpu_for_pinning() : kCpu;
    if (context_gpu != kCpu) {
      cuda.emplace(gpu::Memory::pinned, context_gpu, size, gpu::InChild::copy);
    } else if (gpu == RINGMILL_PINNED || gpu == RINGMILL_HOST) {
      ordinary.emplace(size).is_secret = (promises & RINGMILL_HOLDS_NO_SECRET) == 0;
    } else {
      require_gpu(gpu);
      cuda.emplace(gpu::Memory::device, gpu, size);
    }
  }

  std::optional<gpu::Buffer> cuda;
  std::optional<PooledBuffer> ordinary;
};

ringmill_status ringmill_buffer_for_output(ringmill_buffer** buffer, size_t size, int gpu,
                                           uint32_t promises) {
  return guard([&] {
    ringmill_buffer*& out = require(buffer, "buffer");
    if ((promises & ~uint32_t{RINGMILL_HOLDS_NO_SECRET | RINGMILL_NO_QUEUED_WORK}) != 0)
      fail(Fault::input, "promises: unknown flags");
    out = new ringmill_buffer(size, gpu, promises);
  });
}

ringmill_status ringmill_buffer_new(ringmill_buffer** buffer, size_t size, int gpu) {
  const ringmill_status status = ringmill_buffer_for_output(buffer, size, gpu, 0);
  if (status != RINGMILL_OK) return status;
  if (const auto& ordinary = (*buffer)->ordinary) wipe(ordinary->data(), size);
  return status;
}

void ringmill_buffer_withdraw(ringmill_buffer* buffer, uint32_t promises) {
  if (buffer == nullptr) return;
  if (buffer->ordinary && (promises & RINGMILL_HOLDS_NO_SECRET) != 0)
    buffer->ordinary->is_secret = true;
}

void* ringmill_buffer_data(const ringmill_buffer* buffer) {
  if (buffer == nullptr) return nullptr;
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): a buffer is of one kind or the other
  return buffer->cuda ? buffer->cuda->data() : buffer->ordinary->data();
}

void ringmill_buffer_free(ringmill_buffer* buffer) { delete buffer; }

ringmill_status ringmill_release_memory(uint64_t* bytes) {
  return guard([&] {
    const uint64_t released = host_pool_size();
    release_host_pool();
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
