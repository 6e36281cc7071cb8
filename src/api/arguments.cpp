#include "api/arguments.hpp"

#include "api/devices.hpp"
#include "platform/error.hpp"
#include "platform/gpu.hpp"

namespace ringmill {
namespace {

bool aligned(const void* address, size_t size) {
  return reinterpret_cast<uintptr_t>(address) % size == 0;
}

}  // namespace

Rows read_rows(const ringmill_batch& batch, const char* name) {
  const auto refuse = [&](const char* why) { fail(Fault::input, name, ": ", why); };
  if ((batch.flags & ~uint32_t{RINGMILL_ON_DEVICE | RINGMILL_SHARED}) != 0) refuse("unknown flags");
  if (batch.data == nullptr && batch.count != 0 && batch.row_size != 0)
    refuse("data is a null pointer");

  Rows rows = {.present = true,
               .length_size = batch.length_size,
               .data = static_cast<uint8_t*>(const_cast<void*>(batch.data)),
               .width = batch.row_size,
               .stride = batch.stride != 0 ? batch.stride : batch.row_size,
               .offsets = batch.offsets,
               .lengths = static_cast<const uint8_t*>(batch.lengths)};
  if (batch.offsets != nullptr) {
    if (batch.lengths != nullptr || batch.stride != 0)
      refuse("offsets exclude lengths and a stride");
    if (!aligned(batch.offsets, sizeof(uint64_t))) refuse("offsets are not aligned");
    rows.stride = 0;
  } else if (rows.stride < rows.width) {
    refuse("stride is less than row_size");
  }
  if (batch.lengths != nullptr) {
    if (batch.length_size != 4 && batch.length_size != 8) refuse("length_size must be 4 or 8");
    if (!aligned(batch.lengths, batch.length_size)) refuse("lengths are not aligned");
  }
  ptrdiff_t extent = 0;
  if (batch.count >> 48 != 0 || batch.row_size > PTRDIFF_MAX ||
      __builtin_mul_overflow(batch.count, rows.stride, &extent)) {
    refuse("its size exceeds the address space");
  }
  return rows;
}

int gpu_holding(const ringmill_batch& batch, const char* name) {
  require_gpu(0);
  int gpu = -1;
  if (batch.count == 0) return gpu;
  const void* offsets = batch.offsets;
  for (const void* part : {batch.row_size != 0 ? batch.data : nullptr, offsets, batch.lengths}) {
    if (part == nullptr) continue;
    const gpu::Location location = gpu::locate(part);
    if (location.memory != gpu::Memory::device || (gpu >= 0 && location.device != gpu)) {
      fail(Fault::input, name, ": it is flagged RINGMILL_ON_DEVICE, but is not all on one GPU");
    }
    gpu = location.device;
  }
  return gpu;
}

}  // namespace ringmill
