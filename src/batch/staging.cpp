#include "batch/staging.hpp"

#include <algorithm>
#include <utility>

#include "base/memory.hpp"
#include "base/threads.hpp"

namespace ringmill {
namespace {

constexpr size_t kAlignment = 256, kSeedOffset = kCacheLine;

// Nothing overlaps the first chunk's upload or the last one's download. So the first and last
// chunks are this small, in bytes and in items, and those between are larger.
constexpr uint64_t kMinChunkBytes = 4 << 20, kMinChunk = 2048;

// A chunk waits for the last task of its host copy, so those tasks are short. A copy of up to
// kSmallCopy bytes is not worth a second thread.
constexpr uint64_t kTaskBytes = 32 << 10, kSmallCopy = 256 << 10;

// A column of this size has left the cache by the time that the GPU or the caller reads it. So it
// is copied with non-temporal stores, which need not read the destination first.
constexpr uint64_t kLargeColumn = 8 << 20;

// The processor cannot foresee where a ragged row starts, so that is prefetched this far ahead.
constexpr uint64_t kRowsAhead = 4;

// Calls copy(begin, end) over the rows, on several threads: one alone cannot keep up with the bus.
template <class Copy>
void parallel_rows(unsigned threads, uint64_t count, uint64_t row_size, Copy copy) {
  const uint64_t rows = std::max<uint64_t>(kTaskBytes / std::max<uint64_t>(row_size, 1), 1);
  const uint64_t bytes = count * row_size;
  // At a nanosecond a byte, one task is enough work for a thread that is awake.
  threads = bytes <= kSmallCopy ? 1 : useful_threads(static_cast<double>(bytes), threads);
  parallel_for(threads, ceil_div(count, rows), [&](size_t task) {
    copy(task * rows, std::min(count, (task + 1) * rows));
    finish_copies_past_cache();
  });
}

void copy_rows(unsigned threads, uint8_t* to, uint64_t to_stride, const uint8_t* from,
               uint64_t from_stride, uint64_t count, uint64_t width, bool past_cache = false) {
  if (width == 0) return;
  parallel_rows(threads, count, width, [=](uint64_t begin, uint64_t end) {
    const uint64_t run = to_stride == width && from_stride == width ? end - begin : 1;
    if (past_cache && run == end - begin)
      return copy_past_cache(to + begin * to_stride, from + begin * from_stride, run * width);
    for (uint64_t i = begin; i < end; i += run) {
      std::memcpy(to + i * to_stride, from + i * from_stride, run * width);
    }
  });
}

// Whether CUDA can copy the rows straight from or to the caller's memory, and they are large enough
// to be worth asking. One copy cannot span memory that was pinned in several parts.
bool is_dense_and_pinned(const Rows& rows, uint64_t count) {
  const uint64_t size = count * rows.width;
  if (rows.ragged() || rows.stride != rows.width || size < (64 << 10)) return false;
  const gpu::Location location = gpu::locate(rows.data);
  return location.memory == gpu::Memory::pinned && location.bytes_left >= size;
}

}  // namespace

Staging::Staging(const Batch& batch, int device) : batch_(batch), threads_(batch.threads) {
  // Choose each column's mode, and add up the bytes that an item takes in each buffer.
  uint64_t per_item = 1, staged_per_item = 1, snapshot_per_item = 1, budget = kMaxSize - kOverhead;
  for (int c = 0; c < kColumns; ++c) {
    const CopyMode mode = regions_[c].mode = copy_mode_of(c);
    if (mode == CopyMode::none) continue;
    regions_[c].layout = layout_of(c);
    const uint64_t bytes = batch.placements[c].shared ? 0 : bytes_per_item(c);
    (mode == CopyMode::snapshot ? snapshot_per_item : per_item) += bytes;
    if (mode == CopyMode::staged) staged_per_item += bytes;
    budget -= std::min(slack(c), budget / 2);

    const Rows& rows = batch.job.columns[c];
    if (mode == CopyMode::snapshot && batch.placements[c].reread && rows.offsets != nullptr) {
      const auto& copy = whole_copies_[c].emplace(gpu::Memory::device, device, rows.width,
                                                  gpu::Contents::undefined);
      gpu::copy_sync(copy.data(), rows.data, rows.width, device);
    }
  }
  has_little_traffic_ = per_item <= 3 * sizeof(uint64_t);

  // The largest chunk fits every buffer. A batch that is long enough is cut into about three or
  // more.
  chunk_ = std::min({budget / staged_per_item, (budget + kMaxDeviceSize - kMaxSize) / per_item,
                     (kMaxSnapshotSize - kOverhead) / snapshot_per_item});
  chunk_ = std::clamp<uint64_t>(chunk_, 1, kMaxChunk);
  chunk_ = std::min({chunk_, batch.job.count, batch.chunk != 0 ? batch.chunk : chunk_});
  min_chunk_ = std::min(chunk_, std::max(kMinChunkBytes / per_item, kMinChunk));
  chunk_ = std::min(chunk_, std::max(batch.job.count / 3, min_chunk_) + min_chunk_ / 2);

  size_t end = kAlignment;
  const auto lay_out = [&](CopyMode mode) {
    for (int c = kColumns - 1; c >= 0; --c) {
      if (regions_[c].mode != mode) continue;
      const uint64_t rows = batch.placements[c].shared ? 1 : chunk_;
      regions_[c].offset = end;
      regions_[c].size =
          round_up(rows * bytes_per_item(c) + slack(c) + sizeof(uint64_t), kAlignment);
      end += regions_[c].size;
    }
    return end;
  };
  pinned_size_ = lay_out(CopyMode::staged);
  lay_out(CopyMode::direct);
  device_size_ = lay_out(CopyMode::snapshot);
}

Staging::CopyMode Staging::copy_mode_of(int column) const {
  const Rows& rows = batch_.job.columns[column];
  const Batch::Placement& placement = batch_.placements[column];
  if (!rows.present || batch_.job.is_table(column)) return CopyMode::none;
  if (placement.on_device && column >= kOutput) return CopyMode::none;
  if (placement.on_device)
    return rows.ragged() || copied_width(column) != 0 ? CopyMode::snapshot : CopyMode::none;
  const bool direct = !batch_.zero_copy && rows.width <= placement.limit &&
                      is_dense_and_pinned(rows, batch_.job.count);
  return direct ? CopyMode::direct : CopyMode::staged;
}

// Packing needs a pass over the sizes by one thread, which cannot keep up with the bus. So rows are
// padded if that adds little, as for a list of ciphertexts or of keys.
Staging::Layout Staging::layout_of(int column) const {
  constexpr uint64_t kMaxPaddedSize = 32 << 10, kSmallPadding = 32;
  const Rows& rows = batch_.job.columns[column];
  const Batch::Placement& placement = batch_.placements[column];
  const uint64_t limit = placement.limit;
  if (regions_[column].mode != CopyMode::staged || (!rows.ragged() && rows.width <= limit))
    return Layout::fixed;
  if (column >= kOutput) return Layout::packed;
  const uint64_t usual = std::min(placement.typical != 0 ? placement.typical : rows[0].size, limit);
  return limit <= kMaxPaddedSize && limit - usual <= kSmallPadding + limit / 16 ? Layout::padded
                                                                                : Layout::packed;
}

// How many bytes of each row on the device go into a chunk's snapshot. A kernel reads no row that
// is over the limit.
uint64_t Staging::copied_width(int column) const {
  const Rows& rows = batch_.job.columns[column];
  const Batch::Placement& placement = batch_.placements[column];
  if (column == kKeyIndex) return rows.width;
  if (!placement.reread || rows.offsets != nullptr) return 0;
  return rows.ragged() || rows.width <= placement.limit ? std::min(rows.width, placement.limit) : 0;
}

uint64_t Staging::bytes_per_item(int column) const {
  const Rows& rows = batch_.job.columns[column];
  const Batch::Placement& placement = batch_.placements[column];
  if (regions_[column].mode == CopyMode::snapshot)
    return copied_width(column) + (rows.ragged() ? sizeof(uint64_t) : 0);
  if (regions_[column].layout == Layout::fixed) return rows.width;
  if (regions_[column].layout == Layout::padded) return sizeof(uint32_t) + placement.limit;
  return sizeof(uint8_t*) + sizeof(uint64_t) +
         (placement.typical != 0 ? placement.typical : placement.limit + 1);
}

// The extra bytes that align padded rows, or that let one row of any size fit a packed region that
// is sized for typical rows.
uint64_t Staging::slack(int column) const {
  const Batch::Placement& placement = batch_.placements[column];
  if (regions_[column].layout == Layout::padded) return kCacheLine;
  return regions_[column].layout == Layout::packed && placement.typical != 0 ? placement.limit + 1
                                                                             : 0;
}

Staging::RaggedHeader Staging::ragged_header(uint8_t* pinned, int column) const {
  auto* starts = reinterpret_cast<uint8_t**>(pinned + regions_[column].offset);
  return {starts, reinterpret_cast<uint64_t*>(starts + chunk_)};
}

// Returns the number of items in the chunk that starts at `begin`. It reads the address and size of
// each packed row, once, into the RaggedHeader. A row over the limit gets limit + 1 bytes and
// is not copied, so the kernel finds it of kBadSize.
uint64_t Staging::read_sizes(uint64_t begin, uint8_t* pinned) const {
  const uint64_t left = batch_.job.count - begin;
  // Chunks double in size from the start of the batch, and halve towards its end.
  uint64_t count = std::clamp(std::min(begin, left / 2), min_chunk_, chunk_);
  if (left <= chunk_ && left < count + min_chunk_ / 2) count = left;
  count = std::min(count, left);
  for (int c = 0; c < kColumns; ++c) {
    if (regions_[c].layout != Layout::packed) continue;
    const Rows rows = batch_.job.columns[c].from(begin);
    const uint64_t limit = batch_.placements[c].limit;
    const uint64_t budget = regions_[c].size - chunk_ * sizeof(uint8_t*);
    const auto [starts, offsets] = ragged_header(pinned, c);
    offsets[0] = 0;
    uint64_t end = 0, fitting = 0;
    rows.for_each(count, [&, starts = starts, offsets = offsets](uint64_t i, Row row) {
      starts[i] = row.data, offsets[i + 1] = end += std::min(row.size, limit + 1);
      fitting += (i + 2) * sizeof(uint64_t) + end <= budget;
      return fitting > i;
    });
    count = fitting;
  }
  return count;
}

// Copies a chunk's rows, reading the address and size of each once, and queues their upload.
// Returns them as the kernel sees them. A row over the limit is not copied, and has kBadSize there.
Rows Staging::send_padded(int column, Rows rows, uint64_t count, Buffers buffers) const {
  const uint64_t limit = batch_.placements[column].limit, offset = regions_[column].offset;
  const uint64_t header = round_up(count * sizeof(uint32_t), kCacheLine);
  uint8_t* pinned = buffers.pinned + offset;
  // Short rows have few whole cache lines, and only those are written past the cache.
  const bool past_cache = limit >= 4 * kCacheLine && batch_.job.count * limit >= kLargeColumn;
  parallel_rows(threads_, count, limit + 64, [=](uint64_t begin, uint64_t end) {
    for (uint64_t i = begin; i < end; ++i) {
      if (i + kRowsAhead < end) __builtin_prefetch(rows[i + kRowsAhead].data);
      const Row row = rows[i];
      store(pinned + i * sizeof(uint32_t), static_cast<uint32_t>(std::min(row.size, limit + 1)));
      if (row.size == 0 || row.size > limit) continue;
      uint8_t* to = pinned + header + i * limit;
      past_cache ? copy_past_cache(to, row.data, row.size)
                 : void(std::memcpy(to, row.data, row.size));
    }
  });
  uint8_t* device = batch_.zero_copy ? pinned : buffers.device + offset;
  if (!batch_.zero_copy) gpu::copy(device, pinned, header + count * limit, buffers.stream);
  return {.present = true,
          .length_size = sizeof(uint32_t),
          .data = device + header,
          .width = limit,
          .stride = limit,
          .lengths = device};
}

// Packs the rows that read_sizes listed, queues their upload, and returns them as the kernel sees
// them. Of an output, only the offsets are uploaded.
Rows Staging::send_packed(int column, uint64_t count, Buffers buffers) const {
  const uint64_t limit = batch_.placements[column].limit;
  const RaggedHeader ragged = ragged_header(buffers.pinned, column);
  const uint64_t header = (count + 1) * sizeof(uint64_t), total = ragged.offsets[count];
  auto* pinned = reinterpret_cast<uint8_t*>(ragged.offsets);
  const bool is_input = column < kOutput;
  parallel_rows(threads_, is_input ? count : 0, total / count + 64,
                [&](uint64_t begin, uint64_t end) {
                  for (uint64_t i = begin; i < end; ++i) {
                    if (i + kRowsAhead < end) __builtin_prefetch(ragged.starts[i + kRowsAhead]);
                    const uint64_t size = ragged.offsets[i + 1] - ragged.offsets[i];
                    if (size != 0 && size <= limit)
                      std::memcpy(pinned + header + ragged.offsets[i], ragged.starts[i], size);
                  }
                });
  uint8_t* device = batch_.zero_copy ? pinned : buffers.device + (pinned - buffers.pinned);
  if (!batch_.zero_copy) gpu::copy(device, pinned, header + (is_input ? total : 0), buffers.stream);
  return {.present = true,
          .data = device + header,
          .width = total,
          .offsets = reinterpret_cast<const uint64_t*>(device),
          .longest = limit};
}

// Copies the rows of a packed output to where read_sizes found the caller's.
void Staging::deliver_packed(int column, uint64_t count, uint8_t* pinned) const {
  const RaggedHeader ragged = ragged_header(pinned, column);
  const uint8_t* rows = ragged.rows(count);
  const Batch::Placement& placement = batch_.placements[column];
  const bool past_cache = batch_.job.count * placement.typical >= kLargeColumn;
  parallel_rows(
      threads_, count, ragged.offsets[count] / count + 64, [&](uint64_t begin, uint64_t end) {
        const auto size_of = [&](uint64_t i) { return ragged.offsets[i + 1] - ragged.offsets[i]; };
        for (uint64_t i = begin; i < end;) {
          // Rows that lie end to end in the caller's memory too take one copy.
          const uint64_t first = i;
          uint64_t size = 0;
          while (i < end && size_of(i) <= placement.limit &&
                 ragged.starts[i] == ragged.starts[first] + size)
            size += size_of(i++);
          if (i == first) ++i;  // the kernel has not written a row that is over the limit
          if (size == 0) continue;
          const uint8_t* from = rows + ragged.offsets[first];
          past_cache ? copy_past_cache(ragged.starts[first], from, size)
                     : void(std::memcpy(ragged.starts[first], from, size));
        }
      });
}

// Queues the snapshot of a device column, and returns the rows as the kernel sees them. The region
// holds the lengths or offsets, if there are any, and then the copied rows.
Rows Staging::snapshot(int column, Rows rows, uint64_t count, Buffers buffers) const {
  uint8_t* next = buffers.device + regions_[column].offset;
  if (rows.offsets != nullptr) {
    gpu::copy(next, rows.offsets, (count + 1) * sizeof(uint64_t), buffers.stream);
    rows.offsets = reinterpret_cast<const uint64_t*>(next);
    if (const auto& copy = whole_copies_[column]) rows.data = copy->data();
  } else if (rows.lengths != nullptr) {
    gpu::copy(next, rows.lengths, count * rows.length_size, buffers.stream);
    rows.lengths = std::exchange(next, next + count * sizeof(uint64_t));
  }
  if (const uint64_t width = copied_width(column); width != 0) {
    gpu::copy_rows(next, rows.data, rows.stride, count, width, buffers.stream);
    rows.data = next, rows.width = rows.stride = width;
  }
  return rows;
}

const Seed* Staging::seed_in(const uint8_t* pinned) {
  return reinterpret_cast<const Seed*>(pinned + kSeedOffset);
}

Job Staging::send(uint64_t begin, Buffers buffers) const {
  store(buffers.pinned + kSeedOffset, batch_.job.seed);
  Job job = batch_.job.slice(begin, read_sizes(begin, buffers.pinned));
  for (int c = 0; c < kColumns; ++c) {
    const Region& region = regions_[c];
    const Rows rows = job.columns[c];
    if (region.mode == CopyMode::none) continue;
    if (region.mode == CopyMode::snapshot || region.layout != Layout::fixed) {
      job.columns[c] = region.mode == CopyMode::snapshot ? snapshot(c, rows, job.count, buffers)
                       : region.layout == Layout::padded ? send_padded(c, rows, job.count, buffers)
                                                         : send_packed(c, job.count, buffers);
      continue;
    }
    const bool shared = batch_.placements[c].shared;
    const uint64_t count = shared ? 1 : job.count;
    uint8_t* device = (batch_.zero_copy ? buffers.pinned : buffers.device) + region.offset;
    job.columns[c] = {
        .present = true, .data = device, .width = rows.width, .stride = shared ? 0 : rows.width};
    if (c >= kOutput) continue;

    uint8_t* pinned = region.mode == CopyMode::direct ? rows.data : buffers.pinned + region.offset;
    if (region.mode == CopyMode::staged)
      copy_rows(threads_, pinned, rows.width, rows.data, rows.stride, count, rows.width,
                !shared && batch_.job.count * rows.width >= kLargeColumn);
    if (!batch_.zero_copy) gpu::copy(device, pinned, count * rows.width, buffers.stream);
  }
  return job;
}

void Staging::fetch(const Job& chunk, Buffers buffers) const {
  // A chunk of the largest size fills its regions, so one copy takes all the staged outputs.
  const size_t begin = first_failed_is_pinned() ? kAlignment : 0;
  size_t end = std::max(begin, sizeof kNoItem);
  for (int c = kOutput; c < kColumns; ++c) {
    const Region& region = regions_[c];
    if (region.mode == CopyMode::none) continue;
    if (region.layout == Layout::packed) {
      const RaggedHeader ragged = ragged_header(buffers.pinned, c);
      uint8_t* pinned = ragged.rows(chunk.count);
      gpu::copy(pinned, buffers.device + (pinned - buffers.pinned), ragged.offsets[chunk.count],
                buffers.stream);
      continue;
    }
    const Rows& rows = chunk.columns[c];
    const size_t size = chunk.count * rows.width;
    if (region.mode == CopyMode::staged && chunk.count == chunk_) {
      end = std::max(end, region.offset + size);
      continue;
    }
    gpu::copy(region.mode == CopyMode::direct ? rows.data : buffers.pinned + region.offset,
              buffers.device + region.offset, size, buffers.stream);
  }
  gpu::copy(buffers.pinned + begin, buffers.device + begin, end - begin, buffers.stream);
}

void Staging::fault_in_outputs(uint64_t begin, uint64_t count) const {
  constexpr size_t kSmallPage = 4096;
  for (int c = kOutput; c < kColumns; ++c) {
    const Rows& rows = batch_.job.columns[c];
    if (regions_[c].mode != CopyMode::staged || rows.ragged() || rows.stride != rows.width ||
        batch_.job.count * rows.width < kLargeColumn)
      continue;
    uint8_t* first = rows.data + begin * rows.width;
    const size_t needed = count * rows.width;
    if (!has_no_resident_page(first + needed - 1, 1)) continue;
    const size_t size =
        std::min(needed + 2 * kHugePage * threads_, (batch_.job.count - begin) * rows.width);
    // Each task has one huge page.
    const size_t before = reinterpret_cast<uintptr_t>(first) % kHugePage;
    parallel_for(threads_, ceil_div(before + size, kHugePage), [=](size_t task) {
      const size_t end = std::min((task + 1) * kHugePage - before, size);
      for (size_t at = std::max(task * kHugePage, before) - before; at < end; at += kSmallPage)
        first[at] = 0;
    });
  }
}

void Staging::deliver(const Job& chunk, uint8_t* pinned) const {
  for (int c = kOutput; c < kColumns; ++c) {
    if (regions_[c].layout == Layout::packed) deliver_packed(c, chunk.count, pinned);
    if (regions_[c].mode != CopyMode::staged || regions_[c].layout == Layout::packed) continue;
    const Rows& rows = chunk.columns[c];
    copy_rows(threads_, rows.data, rows.stride, pinned + regions_[c].offset, rows.width,
              chunk.count, rows.width, batch_.job.count * rows.width >= kLargeColumn);
  }
}

void Staging::wipe_on_device(Buffers buffers) const {
  for (int c = 0; c < kColumns && !batch_.zero_copy; ++c) {
    const Region& region = regions_[c];
    if (region.mode != CopyMode::none && batch_.placements[c].secret)
      gpu::fill(buffers.device + region.offset, 0, region.size, buffers.stream);
  }
}

void Staging::wipe_on_host(uint8_t* pinned) const {
  wipe(pinned + kSeedOffset, sizeof(Seed));
  for (int c = 0; c < kColumns; ++c) {
    const Region& region = regions_[c];
    if (region.mode != CopyMode::staged || !batch_.placements[c].secret) continue;
    parallel_rows(threads_, region.size, 1, [&](uint64_t begin, uint64_t end) {
      wipe(pinned + region.offset + begin, end - begin);
    });
  }
}

}  // namespace ringmill
