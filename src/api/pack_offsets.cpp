// ringmill_pack_offsets.
#include <vector>

#include "api/call/boundary.hpp"
#include "api/call/rows.hpp"
#include "gpu/buffer.hpp"
#include "schemes/hpke/offsets.hpp"

using namespace ringmill;

namespace {

// kCpu, or the GPU that holds the batch. That is kCpu too if it has no bytes to hold.
int device_of(const ringmill_batch& batch, const Rows& rows, const char* name) {
  if ((batch.flags & RINGMILL_ON_DEVICE) == 0) return kCpu;
  if (gpu::device_count() == 0)
    fail(Fault::device, name, ": it is on a GPU, but ", gpu::unavailable_reason());
  return gpu_holding(rows, batch.count, name);
}

// The same rows, with their offsets or lengths downloaded to `copy`.
Rows with_sizes_on_host(Rows rows, uint64_t count, int gpu, std::vector<uint64_t>& copy) {
  copy.resize(count + 1);
  if (rows.offsets != nullptr) {
    gpu::copy_sync(copy.data(), rows.offsets, (count + 1) * sizeof(uint64_t), gpu);
    rows.offsets = copy.data();
  } else {
    gpu::copy_sync(copy.data(), rows.lengths, count * rows.length_size, gpu);
    rows.lengths = reinterpret_cast<const uint8_t*>(copy.data());
  }
  return rows;
}

// These two do the job, and return the last offset. The first is for a GPU that holds all of it.
uint64_t sum_on_gpu(const hpke::OffsetsJob& job, int gpu) {
  const gpu::UseDevice use(gpu);
  hpke::queue_offsets(job, nullptr);
  uint64_t total = 0;
  gpu::copy_sync(&total, job.offsets + job.count, sizeof total, gpu);
  return total;
}

// It takes a piece of the batch at a time, so that copies from or to a GPU need little memory.
uint64_t sum_on_host(const hpke::OffsetsJob& job, int input_device, int offsets_device) {
  constexpr uint64_t kItemsInPiece = 1 << 17;
  uint64_t total = job.first, first = 0;
  std::vector<uint64_t> downloaded, to_upload;
  do {
    const uint64_t count = std::min(job.count - first, kItemsInPiece);
    Rows piece = job.input.from(first);
    if (input_device != kCpu && piece.ragged())
      piece = with_sizes_on_host(piece, count, input_device, downloaded);
    if (offsets_device != kCpu) to_upload.resize(count + 1);
    uint64_t* offsets = offsets_device != kCpu ? to_upload.data() : job.offsets + first;
    offsets[0] = total;
    piece.for_each(count, [&, growth = job.growth](uint64_t i, Row row) {
      offsets[i + 1] = total += hpke::grown_size(row.size, growth);
      return true;
    });
    if (offsets_device != kCpu)
      gpu::copy_sync(job.offsets + first, offsets, (count + 1) * sizeof total, offsets_device);
    first += count;
  } while (first < job.count);
  return total;
}

}  // namespace

// A sum that wraps round gives offsets that are out of bounds, and the items that have those fail.
ringmill_status ringmill_pack_offsets(const ringmill_batch* offsets, uint64_t* end,
                                      const ringmill_batch* rows, int64_t growth) {
  return guard([&] {
    const Rows out = read_rows(require_sized(offsets, "offsets"), "offsets");
    const Rows in = read_rows(require_sized(rows, "rows"), "rows");
    if (offsets->count != rows->count + 1 || out.ragged() || out.width != 8 || out.stride != 8)
      fail(Fault::input, "offsets: expected ", rows->count + 1, " rows of 8 bytes, end to end");
    if (reinterpret_cast<uintptr_t>(out.data) % 8 != 0)
      fail(Fault::input, "offsets: they are not aligned");
    if (rows->count != 0 && overlap(out, offsets->count, in, rows->count))
      fail(Fault::input, "offsets: this output overlaps rows");
    if (growth < INT32_MIN || growth > INT32_MAX) fail(Fault::input, "growth: it is out of range");
    const int out_device = device_of(*offsets, out, "offsets"),
              in_device = device_of(*rows, in, "rows");
    const hpke::OffsetsJob job = {reinterpret_cast<uint64_t*>(out.data), require(end, "end"), in,
                                  rows->count, growth};
    // Fixed rows need not be read, so it does not matter where they lie.
    const bool is_all_on_gpu = out_device != kCpu && (in_device == out_device || !in.ragged());
    *end = is_all_on_gpu ? sum_on_gpu(job, out_device) : sum_on_host(job, in_device, out_device);
  });
}
