// ringmill_pack_offsets. The host adds up the sizes, a piece of the batch at a time.
#include <vector>

#include "api/call/boundary.hpp"
#include "api/call/byte_call.hpp"
#include "api/call/rows.hpp"
#include "gpu/buffer.hpp"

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

}  // namespace

ringmill_status ringmill_pack_offsets(const ringmill_batch* offsets, uint64_t* end,
                                      const ringmill_batch* rows, int64_t growth) {
  return guard([&] {
    constexpr uint64_t kItemsInPiece = 1 << 17;
    const Rows out = read_rows(require_sized(offsets, "offsets"), "offsets");
    const Rows in = read_rows(require_sized(rows, "rows"), "rows");
    if (offsets->count != rows->count + 1 || out.ragged() || out.width != 8 || out.stride != 8)
      fail(Fault::input, "offsets: expected ", rows->count + 1, " rows of 8 bytes, end to end");
    if (growth < INT32_MIN || growth > INT32_MAX) fail(Fault::input, "growth: it is out of range");
    const int out_gpu = device_of(*offsets, out, "offsets"), in_gpu = device_of(*rows, in, "rows");

    uint64_t total = require(end, "end"), first = 0;
    std::vector<uint64_t> downloaded, to_upload;
    do {
      const uint64_t count = std::min(rows->count - first, kItemsInPiece);
      Rows piece = in.from(first);
      if (in_gpu != kCpu && piece.ragged())
        piece = with_sizes_on_host(piece, count, in_gpu, downloaded);
      if (out_gpu != kCpu) to_upload.resize(count + 1);
      uint8_t* to =
          out_gpu != kCpu ? reinterpret_cast<uint8_t*>(to_upload.data()) : out[first].data;
      store(to, total);
      piece.for_each(count, [&](uint64_t i, Row row) {
        if (__builtin_add_overflow(total, grown_size(row.size, growth), &total))
          fail(Fault::input, "rows: their total size exceeds the address space");
        store(to + 8 * (i + 1), total);
        return true;
      });
      if (out_gpu != kCpu) gpu::copy_sync(out[first].data, to, 8 * (count + 1), out_gpu);
      first += count;
    } while (first < rows->count);
    *end = total;
  });
}
