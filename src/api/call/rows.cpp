#include "api/call/rows.hpp"

#include "api/devices.hpp"
#include "base/error.hpp"
#include "base/memory.hpp"
#include "gpu/buffer.hpp"

namespace ringmill {
namespace {

bool aligned(const void* address, size_t size) {
  return reinterpret_cast<uintptr_t>(address) % size == 0;
}

// False only if none of the scattered rows has a byte from `begin` to `end`. It is a quick test for
// the usual case, with no branch for each row.
bool may_intersect(const Rows& rows, uint64_t count, uintptr_t begin, uintptr_t end) {
  if (rows.length_size != sizeof(uint64_t)) return true;
  bool has_hit = false;
  for (uint64_t i = 0; i < count; ++i) {
    const auto start = load<uintptr_t>(rows.data + i * sizeof(uintptr_t));
    has_hit |=
        (start < end) & (begin < start + load<uint64_t>(rows.lengths + i * sizeof(uint64_t)));
  }
  return has_hit;
}

}  // namespace

Rows read_rows(const ringmill_batch& batch, const char* name) {
  const auto refuse = [&](const char* why) { fail(Fault::input, name, ": ", why); };
  constexpr uint32_t kKnown = RINGMILL_ON_DEVICE | RINGMILL_SHARED | RINGMILL_SIGNED |
                              RINGMILL_SCATTERED | RINGMILL_BOOLEAN | RINGMILL_DISCARDABLE |
                              RINGMILL_PREPARED;
  const bool scattered = (batch.flags & RINGMILL_SCATTERED) != 0;
  if ((batch.flags & ~kKnown) != 0) refuse("unknown flags");
  if (batch.data == nullptr && batch.count != 0 && (batch.row_size != 0 || scattered))
    refuse("data is a null pointer");

  Rows rows = {.present = true,
               .scattered = scattered,
               .length_size = batch.length_size,
               .data = static_cast<uint8_t*>(const_cast<void*>(batch.data)),
               .width = batch.row_size,
               .stride = batch.stride != 0 ? batch.stride : batch.row_size,
               .offsets = batch.offsets,
               .lengths = static_cast<const uint8_t*>(batch.lengths)};
  if (scattered) {
    if (batch.lengths == nullptr || batch.offsets != nullptr || batch.stride != 0 ||
        (batch.flags & RINGMILL_ON_DEVICE) != 0) {
      refuse("scattered rows are on the host, with lengths, and without offsets or a stride");
    }
    rows.stride = sizeof(void*);
  } else if (batch.offsets != nullptr) {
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
  if (batch.count > RINGMILL_MAX_COUNT)
    fail(Fault::input, name, ": got ", batch.count, " rows, expected at most ", RINGMILL_MAX_COUNT);
  ptrdiff_t extent = 0;
  if (batch.row_size > PTRDIFF_MAX || __builtin_mul_overflow(batch.count, rows.stride, &extent))
    refuse("its size exceeds the address space");
  return rows;
}

bool overlap(const Rows& fixed, uint64_t count, const Rows& other, uint64_t other_count) {
  if (fixed.width == 0 || !other.present) return false;
  const auto begin = reinterpret_cast<uintptr_t>(fixed.data);
  const uintptr_t end = begin + (count - 1) * fixed.stride + fixed.width;
  const auto intersects = [&](const void* data, uint64_t size) {
    const auto start = reinterpret_cast<uintptr_t>(data);
    return data != nullptr && size != 0 && start < end && begin < start + size;
  };
  if (intersects(other.lengths, other_count * other.length_size) ||
      intersects(other.offsets, (other_count + 1) * sizeof(uint64_t))) {
    return true;
  }
  // Two columns may be fields of one array of records. Then their ranges intersect, but the rows of
  // one lie in the gaps between those of the other.
  const auto touches_fixed_row = [&](const uint8_t* row, uint64_t size) {
    const auto start = reinterpret_cast<uintptr_t>(row);
    const uint64_t offset = start >= begin ? (start - begin) % fixed.stride
                                           : fixed.stride - (begin - start) % fixed.stride;
    return offset < fixed.width || offset + size > fixed.stride;
  };
  if (other.scattered) {
    bool is_found = false;
    other.for_each(may_intersect(other, other_count, begin, end) ? other_count : 0,
                   [&](uint64_t /*index*/, Row row) {
                     is_found = row.size != kBadSize && intersects(row.data, row.size) &&
                                touches_fixed_row(row.data, row.size);
                     return !is_found;
                   });
    return is_found || intersects(other.data, other_count * other.stride);
  }
  if (other.width == 0 || !intersects(other.data, (other_count - 1) * other.stride + other.width))
    return false;
  return other.stride != fixed.stride || touches_fixed_row(other.data, other.width);
}

int gpu_holding(const Rows& rows, uint64_t count, const char* name) {
  int gpu = -1;
  if (count == 0) return gpu;
  const void* parts[] = {rows.width != 0 ? rows.data : nullptr, rows.offsets, rows.lengths};
  for (const void* part : parts) {
    if (part == nullptr) continue;
    const gpu::Location location = gpu::locate(part);
    if (location.memory != gpu::Memory::device || (gpu >= 0 && location.device != gpu)) {
      fail(Fault::input, name, ": it is flagged RINGMILL_ON_DEVICE, but is not all on one GPU");
    }
    require_gpu(gpu = location.device);
  }
  return gpu;
}

Row locate_row(const Batch& batch, Column column, uint64_t item, int gpu) {
  Rows rows = batch.job.columns[column].from(item);
  if (!batch.placements[column].on_device) return rows[0];
  const gpu::UseDevice use(gpu);
  gpu::synchronize(batch.after.value_or(nullptr));
  uint64_t bounds[2] = {};
  if (rows.offsets != nullptr) {
    gpu::copy_sync(bounds, rows.offsets, sizeof bounds, gpu);
    rows.offsets = bounds;
  } else if (rows.lengths != nullptr) {
    gpu::copy_sync(bounds, rows.lengths, rows.length_size, gpu);
    rows.lengths = reinterpret_cast<const uint8_t*>(bounds);
  }
  return rows[0];
}

Rows span_of_packed(const Batch& batch, Column column, uint64_t count, int gpu) {
  const Row first = locate_row(batch, column, 0, gpu),
            last = locate_row(batch, column, count - 1, gpu);
  const Rows& rows = batch.job.columns[column];
  if (first.size == kBadSize || last.size == kBadSize || last.data < first.data)
    return Rows::dense(rows.data, rows.width);
  return Rows::dense(first.data, last.data - first.data + last.size);
}

void zero_rows(const Rows& rows, uint64_t count, int device) {
  if (device == kCpu) {
    const uint64_t run = rows.stride == rows.width ? count : 1;
    for (uint64_t i = 0; i < count; i += run) wipe(rows[i].data, run * rows.width);
    return;
  }
  const gpu::UseDevice use(device);
  gpu::zero_rows(rows.data, rows.stride, count, rows.width, nullptr);
  gpu::synchronize(nullptr);
}

}  // namespace ringmill
