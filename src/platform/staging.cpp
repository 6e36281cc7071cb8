#include "platform/staging.hpp"

#include <algorithm>

#include "platform/memory.hpp"
#include "platform/threads.hpp"

namespace ringmill {
namespace {

constexpr size_t kAlignment = 256;

// With nothing to stage, this only bounds how long an interruption waits.
constexpr uint64_t kMaxChunk = 1 << 19;

// Nothing overlaps the first chunk's way in or the last one's way out. So chunks start and end this
// small, in bytes and in items.
constexpr uint64_t kLeastChunkSize = 4 << 20, kLeastChunk = 2048;

// A chunk waits for the last task of its copy, so tasks are short. A small copy is not worth
// sharing.
constexpr uint64_t kTaskSize = 32 << 10, kSmallCopy = 256 << 10;

// An output of this size has left the cache by the time that the caller reads it.
constexpr uint64_t kLargeOutput = 8 << 20;

// Calls copy(begin, end) over the rows, on several threads: one alone cannot keep up with the bus.
template <class Copy>
void share_rows(unsigned threads, uint64_t count, uint64_t row_size, Copy copy) {
  const uint64_t rows = std::max<uint64_t>(kTaskSize / std::max<uint64_t>(row_size, 1), 1);
  parallel_for(count * row_size <= kSmallCopy ? 1 : threads, ceil_div(count, rows),
               [&](size_t task) { copy(task * rows, std::min(count, (task + 1) * rows)); });
}

void copy_rows(unsigned threads, uint8_t* to, uint64_t to_stride, const uint8_t* from,
               uint64_t from_stride, uint64_t count, uint64_t width, bool past_cache = false) {
  if (width == 0) return;
  share_rows(threads, count, width, [=](uint64_t begin, uint64_t end) {
    const uint64_t run = to_stride == width && from_stride == width ? end - begin : 1;
    if (past_cache && run == end - begin)
      return copy_past_cache(to + begin * to_stride, from + begin * from_stride, run * width);
    for (uint64_t i = begin; i < end; i += run) {
      std::memcpy(to + i * to_stride, from + i * from_stride, run * width);
    }
  });
}

bool is_dense_and_pinned(const Rows& rows, uint64_t count) {
  const uint64_t size = count * rows.width;
  return !rows.ragged() && rows.stride == rows.width && size >= (64 << 10) &&
         gpu::locate(rows.data).memory == gpu::Memory::pinned &&
         gpu::locate(rows.data + size - 1).memory == gpu::Memory::pinned;
}

// Fixed rows that are too long for the kernel travel as ragged ones, which are cut short.
bool travels_ragged(const Rows& rows, uint64_t limit) {
  return rows.ragged() || rows.width > limit;
}

}  // namespace

Staging::Staging(const Batch& batch) : batch_(batch) {
  uint64_t per_item = 1, staged_per_item = 1, room = kMaxSize - kOverhead;
  for (int c = 0; c < kColumns; ++c) {
    const Rows& rows = batch.job.columns[c];
    const Batch::Placement& placement = batch.placements[c];
    if (!rows.present || placement.on_device) continue;
    const bool direct = !batch.mapped && rows.width <= placement.limit &&
                        is_dense_and_pinned(rows, batch.job.count);
    areas_[c].route = direct ? Route::direct : Route::staged;
    if (!placement.shared) per_item += bytes_per_item(c);
    if (!placement.shared && !direct) staged_per_item += bytes_per_item(c);
    room -= std::min(slack(c), room / 2);
  }
  is_light_ = per_item <= 3 * sizeof(uint64_t);
  chunk_ = std::min(room / staged_per_item, (room + kMaxDeviceSize - kMaxSize) / per_item);
  chunk_ = std::clamp<uint64_t>(chunk_, 1, kMaxChunk);
  chunk_ = std::min({chunk_, batch.job.count, batch.chunk != 0 ? batch.chunk : chunk_});
  least_chunk_ = std::min(chunk_, std::max(kLeastChunkSize / per_item, kLeastChunk));
  chunk_ = std::min(chunk_, std::max(batch.job.count / 3, least_chunk_) + least_chunk_ / 2);

  size_t end = kAlignment;
  const auto place = [&](Route route) {
    for (int c = 0; c < kColumns; ++c) {
      if (areas_[c].route != route) continue;
      const uint64_t rows = batch.placements[c].shared ? 1 : chunk_;
      areas_[c].offset = end;
      areas_[c].size = round_up(rows * bytes_per_item(c) + slack(c) + sizeof(uint64_t), kAlignment);
      end += areas_[c].size;
    }
    return end;
  };
  pinned_size_ = place(Route::staged);
  device_size_ = place(Route::direct);
}

uint64_t Staging::bytes_per_item(int column) const {
  const Rows& rows = batch_.job.columns[column];
  const Batch::Placement& placement = batch_.placements[column];
  if (!travels_ragged(rows, placement.limit)) return rows.width;
  return sizeof(uint64_t) + (placement.typical != 0 ? placement.typical : placement.limit + 1);
}

// Room for one row of any size, in an area that is sized for typical ones.
uint64_t Staging::slack(int column) const {
  const Batch::Placement& placement = batch_.placements[column];
  return areas_[column].route == Route::staged && placement.typical != 0 ? placement.limit + 1 : 0;
}

uint64_t Staging::chunk_at(uint64_t begin) const {
  const uint64_t left = batch_.job.count - begin;
  uint64_t count = std::clamp(std::min(begin, left / 2), least_chunk_, chunk_);
  if (left <= chunk_ && left < count + least_chunk_ / 2) count = left;
  count = std::min(count, left);
  for (int c = 0; c < kColumns; ++c) {
    if (slack(c) == 0) continue;
    uint64_t size = sizeof(uint64_t);
    for (uint64_t i = 0; i < count; ++i) {
      size += sizeof(uint64_t) + std::min(batch_.job.columns[c][begin + i].size, slack(c));
      if (size > areas_[c].size) count = i;
    }
  }
  return count;
}

// Writes offsets, then the rows end to end, and returns the size of both. A row over the limit gets
// room for one byte too many and is not read, so the kernel finds it of kBadSize.
size_t Staging::pack_ragged(uint8_t* to, const Rows& rows, uint64_t count, uint64_t limit) const {
  auto* offsets = reinterpret_cast<uint64_t*>(to);
  uint8_t* data = to + (count + 1) * sizeof(uint64_t);
  offsets[0] = 0;
  for (uint64_t i = 0; i < count; ++i)
    offsets[i + 1] = offsets[i] + std::min(rows[i].size, limit + 1);
  share_rows(batch_.threads, count, offsets[count] / count + 64, [&](uint64_t begin, uint64_t end) {
    for (uint64_t i = begin; i < end; ++i) {
      const Row row = rows[i];
      const uint64_t size = offsets[i + 1] - offsets[i];
      if (size != 0 && size <= limit && row.size == size)
        std::memcpy(data + offsets[i], row.data, size);
    }
  });
  return data + offsets[count] - to;
}

Job Staging::send(const Job& part, Buffers buffers) const {
  Job job = part;
  for (int c = 0; c < kColumns; ++c) {
    const Area& area = areas_[c];
    if (area.route == Route::none) continue;
    const Rows& rows = part.columns[c];
    const Batch::Placement& placement = batch_.placements[c];
    const uint64_t count = placement.shared ? 1 : part.count;
    uint8_t* device = (batch_.mapped ? buffers.pinned : buffers.device) + area.offset;
    job.columns[c] = {.present = true,
                      .data = device,
                      .width = rows.width,
                      .stride = placement.shared ? 0 : rows.width};
    if (c >= kOutput) continue;

    size_t size = count * rows.width;
    if (area.route == Route::direct) {
      gpu::copy(device, rows.data, size, buffers.stream);
      continue;
    }
    uint8_t* pinned = buffers.pinned + area.offset;
    if (travels_ragged(rows, placement.limit)) {
      const size_t header = (count + 1) * sizeof(uint64_t);
      size = pack_ragged(pinned, rows, count, placement.limit);
      job.columns[c] = {.present = true,
                        .data = device + header,
                        .width = size - header,
                        .offsets = reinterpret_cast<const uint64_t*>(device),
                        .longest = placement.limit};
    } else {
      copy_rows(batch_.threads, pinned, rows.width, rows.data, rows.stride, count, rows.width);
    }
    if (!batch_.mapped) gpu::copy(device, pinned, size, buffers.stream);
  }
  return job;
}

void Staging::fetch(const Job& part, Buffers buffers) const {
  for (int c = kOutput; c < kColumns; ++c) {
    const Area& area = areas_[c];
    if (area.route == Route::none) continue;
    const Rows& rows = part.columns[c];
    gpu::copy(area.route == Route::direct ? rows.data : buffers.pinned + area.offset,
              buffers.device + area.offset, part.count * rows.width, buffers.stream);
  }
}

void Staging::deliver(const Job& part, const uint8_t* pinned) const {
  for (int c = kOutput; c < kColumns; ++c) {
    if (areas_[c].route != Route::staged) continue;
    const Rows& rows = part.columns[c];
    copy_rows(batch_.threads, rows.data, rows.stride, pinned + areas_[c].offset, rows.width,
              part.count, rows.width, batch_.job.count * rows.width >= kLargeOutput);
  }
}

void Staging::wipe_secrets(Buffers buffers) const {
  for (int c = 0; c < kColumns; ++c) {
    const Area& area = areas_[c];
    if (area.route == Route::none || !batch_.placements[c].secret) continue;
    if (!batch_.mapped) gpu::fill(buffers.device + area.offset, 0, area.size, buffers.stream);
    if (area.route != Route::staged) continue;
    share_rows(batch_.threads, area.size, 1, [&](uint64_t begin, uint64_t end) {
      wipe(buffers.pinned + area.offset + begin, end - begin);
    });
  }
}

}  // namespace ringmill
