// The CPU's entry points. Each collects a job's items until there is a block for every vector lane,
// and passes them to the Compressor together.
#include "schemes/swifftx/kernels.hpp"

#include "base/threads.hpp"
#include "schemes/swifftx/cpu/compressor.hpp"
#include "schemes/swifftx/padder.hpp"

namespace ringmill::swifftx::inline RINGMILL_TARGET {
namespace {

// Records an item's verdict and returns it. It zeroes the output of an item that fails. Items must
// come in order.
bool record_verdict(const Job& job, uint64_t item, bool ok, uint64_t& first_failed) {
  job.set_verdict(item, ok);
  if (ok) return true;
  const Row output = job.columns[op::hash::kResult][item];
  std::memset(output.data, 0, output.size);
  if (first_failed == kNoItem) first_failed = item;
  return false;
}

uint64_t compress(const CpuTables& tables, const Job& job) {
  Scratch scratch;
  const Compressor compressor(scratch, job.count);
  PendingBlocks blocks;
  uint64_t first_failed = kNoItem;
  for (uint64_t item = 0; item < job.count; ++item) {
    if (record_verdict(job, item, has_input_size(job, item, kBlockSize), first_failed))
      blocks.add(job.columns[op::hash::kResult][item].data,
                 job.columns[op::hash::kMessage][item].data);
    if (blocks.count == kLanes32 || item + 1 == job.count) compressor.compress(tables, blocks);
  }
  return first_failed;
}

uint64_t swifft(const Key& key, const Job& job) {
  Scratch scratch;
  const Compressor compressor(scratch, job.count);
  const int size = 8 * key.words;
  const bool is_signed = job.columns[op::swifft::kSigns].present;
  // The Compressor reads whole blocks, so a shorter input is copied. A signed input is split into
  // the bits that count as 1 and those that count as -1.
  auto* copies = scratch.take<uint8_t[2][kBlockSize]>(job.count < kLanes32 ? job.count : kLanes32);
  PendingBlocks blocks;
  uint64_t first_failed = kNoItem;
  for (uint64_t item = 0; item < job.count; ++item) {
    if (record_verdict(job, item, has_input_size(job, item, size), first_failed)) {
      const uint8_t* input = job.columns[op::swifft::kBlock][item].data;
      uint8_t* output = job.columns[op::swifft::kResult][item].data;
      auto& [positive, negative] = copies[blocks.count];
      if (is_signed) {
        const uint8_t* signs = job.columns[op::swifft::kSigns][item].data;
        for (int i = 0; i < size; ++i)
          positive[i] = input[i] & ~signs[i], negative[i] = input[i] & signs[i];
        blocks.add(output, positive, negative);
      } else {
        if (size < kBlockSize) std::memcpy(positive, input, size);
        blocks.add(output, size < kBlockSize ? positive : input);
      }
    }
    if (blocks.count == kLanes32 || item + 1 == job.count)
      compressor.swifft(key, blocks, job.columns[op::swifft::kResult].width == kPackedSize);
  }
  return first_failed;
}

// The Padder's writes, by one thread.
struct BlockWriter {
  static void copy(uint8_t* to, const uint8_t* from, uint32_t size) {
    if (size != 0) std::memcpy(to, from, size);
  }
  static void zero(uint8_t* to, uint32_t size) { std::memset(to, 0, size); }
  static void write_big_endian(uint8_t* to, uint64_t value, int size) {
    const uint64_t swapped = __builtin_bswap64(value << (64 - 8 * size));
    std::memcpy(to, &swapped, size);
  }
};

// Hashes a message in each lane. A lane whose message ends takes the next one. When too few
// messages remain to fill the lanes, the Compressor takes their blocks one at a time.
uint64_t hash(const CpuTables& tables, const Job& job, uint32_t digest_bits) {
  struct HashLane {
    uint8_t block[kBlockSize];
    Padder padder;
    Row output;
  };
  Scratch scratch;
  const Compressor compressor(scratch, job.count);
  auto* lanes = scratch.take<HashLane>(job.count < kLanes32 ? job.count : kLanes32);
  PendingBlocks blocks;
  constexpr uint64_t kStepsPerCheckpoint = 1024;
  uint64_t next = 0, steps = 0, first_failed = kNoItem;
  // The first `busy` lanes have a message, and the first blocks.count have their next block ready.
  for (int busy = 0; busy > 0 || next < job.count; compressor.compress(tables, blocks)) {
    if (++steps % kStepsPerCheckpoint == 0) checkpoint();
    while (blocks.count < busy || (busy < kLanes32 && next < job.count)) {
      HashLane& lane = lanes[blocks.count];
      if (blocks.count == busy) {
        const uint64_t item = next++;
        lane.padder = Padder(job, item, digest_bits);
        if (!record_verdict(job, item, !lane.padder.invalid(), first_failed)) continue;
        std::memcpy(lane.block, job.columns[op::hash::kState][item].data, kBlockSize);
        lane.output = job.columns[op::hash::kResult][item];
        ++busy;
      }
      if (lane.padder.next_block(lane.block, BlockWriter())) {
        blocks.add(lane.block, lane.block);
        continue;
      }
      if (digest_bits != 0) {
        compressor.final_transform(tables, lane.output.data, lane.output.size, lane.block);
      } else {
        std::memcpy(lane.output.data, lane.block, kBlockSize);
      }
      // The last busy lane moves into the one that has ended.
      lane = lanes[--busy];
    }
  }
  return first_failed;
}

}  // namespace
}  // namespace ringmill::swifftx::inline RINGMILL_TARGET

namespace ringmill::RINGMILL_TARGET {
const swifftx::CpuKernels kSwifftxKernels = {
    .compress = swifftx::compress, .hash = swifftx::hash, .swifft = swifftx::swifft};
}
