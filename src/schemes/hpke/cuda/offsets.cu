// The prefix sum of offsets.hpp, in three passes over tiles of rows. It needs no memory of its own,
// since each tile's total waits in the offset at that tile's end.
#include "schemes/hpke/offsets.hpp"

#include <algorithm>

#include "gpu/launch.cuh"
#include "gpu/warp.cuh"

namespace ringmill::hpke::cuda {
namespace {

constexpr uint64_t kTileRows = 512;

// Collective. For each i from `begin` to `end`, calls put(i, sum + the values up to and with
// value(i)).
template <class Value, class Put>
RINGMILL_DEVICE void scan(uint64_t sum, uint64_t begin, uint64_t end, Value value, Put put) {
  for (; begin < end; begin += 32) {
    const uint64_t i = begin + warp::lane();
    uint64_t mine = i < end ? value(i) : 0;
    RINGMILL_UNROLL
    for (int distance = 1; distance < 32; distance *= 2) {
      const uint64_t below = warp::broadcast(mine, (warp::lane() - distance) & 31);
      mine += warp::lane() >= distance ? below : 0;
    }
    if (i < end) put(i, sum + mine);
    sum += warp::broadcast(mine, 31);
  }
}

struct OffsetsKernel {
  enum class Pass { tile_totals, tile_ends, rows };

  RINGMILL_DEVICE uint64_t end_of(uint64_t tile) const {
    return (tile + 1) * kTileRows < job.count ? (tile + 1) * kTileRows : job.count;
  }

  RINGMILL_DEVICE void operator()() const {
    uint64_t* offsets = job.offsets;
    if (pass == Pass::tile_ends) {
      if (warp::lane() == 0) offsets[0] = job.first;
      return scan(
          job.first, 0, tiles, [&](uint64_t tile) { return offsets[end_of(tile)]; },
          [&](uint64_t tile, uint64_t sum) { offsets[end_of(tile)] = sum; });
    }
    for (uint64_t tile = warp::index(); tile < tiles; tile += warp::count()) {
      const uint64_t begin = tile * kTileRows, end = end_of(tile);
      const bool is_totalling = pass == Pass::tile_totals;
      scan(
          is_totalling ? 0 : offsets[begin], begin, end,
          [&](uint64_t i) { return grown_size(job.input[i].size, job.growth); },
          [&](uint64_t i, uint64_t sum) {
            if ((i + 1 == end) == is_totalling) offsets[i + 1] = sum;
          });
    }
  }

  OffsetsJob job;
  uint64_t tiles;
  Pass pass;
};

}  // namespace

void queue_offsets(const OffsetsJob& job, gpu::Stream stream) {
  using Pass = OffsetsKernel::Pass;
  const uint64_t tiles = ceil_div(job.count, kTileRows);
  const auto warps = static_cast<uint32_t>(std::clamp<uint64_t>(tiles, 1, 1 << 16));
  gpu::launch(OffsetsKernel{job, tiles, Pass::tile_totals}, warps, 0, stream);
  gpu::launch(OffsetsKernel{job, tiles, Pass::tile_ends}, 1, 0, stream);
  gpu::launch(OffsetsKernel{job, tiles, Pass::rows}, warps, 0, stream);
}

}  // namespace ringmill::hpke::cuda
