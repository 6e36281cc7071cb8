// The CUDA kernels whose items have a fixed size: Compress, bare SWIFFT, and the operations on
// SWIFFT's outputs.
#include "schemes/swifftx/cuda/compressor.cuh"
#include "schemes/swifftx/kernels.hpp"

namespace ringmill::swifftx {
namespace {

// Collective. Loads the warp's items, of `size` bytes each, into its hash lanes eight at a time,
// and calls work(item, ok), which must leave each result at the start of its block. It wipes shared
// memory at the end.
template <class Work>
RINGMILL_DEVICE void for_each_item(const Job& job, uint64_t* first_failed, uint32_t size,
                                   Work work) {
  warp::zero_shared_memory(kSharedBytes);
  for (uint32_t first = kHashLanes * warp::index(); first < job.count;
       first += kHashLanes * warp::count()) {
    const uint32_t item = first + group_id();
    const bool ok = item < job.count && has_input_size(job, item, size);
    if (ok)
      BlockWriter::copy(hash_lane(group_id()).block,
                        warp::global(job.columns[op::swifft::kBlock][item].data), size);
    if (const uint32_t next = item + kHashLanes * warp::count(); next < job.count) {
      const Row block = job.columns[op::swifft::kBlock][next];
      if (block.size == size && 64U * thread_in_group() < size)
        warp::prefetch(block.data + 64 * thread_in_group());
    }
    work(item, ok);
    if (item < job.count) write_result(job, first_failed, item, ok, hash_lane(group_id()).block);
    warp::sync();
  }
  warp::zero_shared_memory(kSharedBytes);
}

struct Compress {
  RINGMILL_DEVICE void operator()() const {
    const Compressor compressor(*tables);
    for_each_item(job, first_failed, kBlockSize, [&](uint32_t, bool) { compressor.compress(); });
  }

  Job job;
  const GpuTables* tables;
  uint64_t* first_failed;
};

struct Swifft {
  RINGMILL_DEVICE void operator()() const {
    const Fft fft(key->fft);
    for_each_item(job, first_failed, 8 * words, [&](uint32_t item, bool ok) {
      Sums sums[1];
      fft.fft_and_sum(sums, &key->key, words);
      if (job.columns[op::swifft::kSigns].present) subtract_negative_bits(sums[0], fft, item, ok);
      if (job.columns[op::swifft::kResult].width == kPackedSize) return pack_into_blocks(sums);
      // Write z as 16-bit residues.
      RINGMILL_UNROLL
      for (int i = 0; i < kDigits; ++i) {
        const uint32_t* pair = sums[0][i / 4] + i % 4 * 2;
        as<uint32_t>(hash_lane(2 * thread_in_group() + i / 4).block + 16 * group_id() + i % 4 * 4) =
            residue(pair[0]) | residue(pair[1]) << 16;
      }
      warp::sync();
    });
  }

  // Collective. The sums have counted every set bit as 1. This subtracts twice the key sums of the
  // bits that count as -1.
  RINGMILL_DEVICE void subtract_negative_bits(Sums& sums, const Fft& fft, uint32_t item,
                                              bool ok) const {
    if (ok) {
      const uint8_t* signs = job.columns[op::swifft::kSigns][item].data;
      for (int i = thread_in_group(); i < 8 * words; i += 4)
        hash_lane(group_id()).block[i] &= signs[i];
    }
    Sums negative[1];
    fft.fft_and_sum(negative, &key->key, words);
    RINGMILL_UNROLL
    for (int i = 0; i < 2 * kDigits; ++i)
      sums[i / kDigits][i % kDigits] -= 2 * (negative[0][i / kDigits][i % kDigits] - kBias);
  }

  Job job;
  const Key::OnGpu* key;
  uint64_t* first_failed;
  int words;
};

// A warp takes four items, with a thread for each of their groups.
struct ApplyOutputOp {
  RINGMILL_DEVICE void operator()() const {
    const uint32_t item = 4 * warp::index() + warp::lane() / kGroups;
    const int group = warp::lane() % kGroups;
    const uint32_t carries =
        warp::ballot(item < job.count && apply_to_group(output_op, job, item, group) != 0);
    if (output_op == OutputOp::pack && item < job.count && group == 0)
      job.columns[op::swifft_output::kResult][item].data[kPackedSize - 1] =
          static_cast<uint8_t>(carries >> warp::lane());
  }

  Job job;
  OutputOp output_op;
};

// On an H200, Compress is bound by the issue of instructions: a block takes 44 MMAs, 122 dp2a and
// about 290 others. The first layer has 45% of the time, the second 15%, and Pack and the S-box
// 25%.
constexpr uint64_t kWaves = 4;

}  // namespace

void launch_compress(const Tables& tables, const Job& job, gpu::LaunchContext context) {
  const Compress kernel = {
      .job = job, .tables = tables.gpu.on(context.device), .first_failed = context.first_failed};
  gpu::launch(kernel, warps_for<Compress>(job, kWaves), kSharedBytes, context.stream);
}

void launch_swifft(const Key& key, const Job& job, gpu::LaunchContext context) {
  const Swifft kernel = {.job = job,
                         .key = key.gpu.on(context.device),
                         .first_failed = context.first_failed,
                         .words = key.words};
  gpu::launch(kernel, warps_for<Swifft>(job, kWaves), kSharedBytes, context.stream);
}

void launch_output_op(OutputOp output_op, const Job& job, gpu::LaunchContext context) {
  gpu::launch(ApplyOutputOp{job, output_op}, static_cast<uint32_t>(ceil_div(job.count, 4)), 0,
              context.stream);
}

}  // namespace ringmill::swifftx
