// Runs a job on the staged engine, on one CPU thread.
#include "engines/staged/common_stages.hpp"

namespace ringmill::staged::inline RINGMILL_TARGET {
namespace {

// A long record may be interrupted, so the wipe must follow an exception too.
struct DeepStackWiper {
  ~DeepStackWiper() {
    if (is_needed) wipe_deep_stack();
  }
  bool is_needed;
};

}  // namespace

uint64_t run(Stages::ProgramFunction program, const StagedSet& set, Operation operation,
             const Job& job) {
  // Keccak is the bottleneck, so a sub-batch must fill its lanes. HPKE's SHA-256 may have more
  // lanes, and a curve's items share an inversion. In each case the rows must fit the L2 cache.
  // Signing takes more items, since its lanes stay full only while messages are waiting. It may
  // take more memory too, since the rows of those messages need not be in the cache.
  constexpr int kItems = std::max(8, kMaxSponges);
  constexpr uint32_t kNttScratchBytes = 64 << 10;
  const uint32_t max_row_bytes = operation == Operation::sign ? 2 << 20 : 768 << 10;
  const uint32_t max_items = operation == Operation::sign        ? 64
                             : set.curve != nullptr              ? 16
                             : operation_info(operation).is_hpke ? std::max(kItems, kLanes32)
                                                                 : kItems;
  alignas(kCacheLine) uint8_t nowhere[1];
  const ScratchSize size =
      Stages::run_program(program, set, operation, job, {nowhere, nowhere}, {});
  uint32_t capacity = max_items;
  while (capacity * size.per_item() > max_row_bytes) capacity /= 2;
  capacity = std::min<uint64_t>(capacity, job.count);

  Scratch scratch(capacity * size.per_item() + size.for_teams + kNttScratchBytes);
  // Opening keeps a copy of each ciphertext on the stack, and its secrets lie below that. Sealing's
  // frames are as deep where the compiler does not share their slots.
  const DeepStackWiper wiper = {set.uses_deep_stack || operation_info(operation).is_hpke};
  uint64_t first_failed = kNoItem;
  SubBatch sub_batch = {
      .public_memory = scratch.take<uint8_t>(capacity * size.public_per_item),
      .secret_memory = scratch.take<uint8_t>(capacity * size.secret_per_item + kCacheLine),
      .capacity = capacity,
      .first_failed = &first_failed,
      .seed = &job.seed};
  for (; sub_batch.first < job.count; sub_batch.first += capacity) {
    sub_batch.count = std::min<uint64_t>(capacity, job.count - sub_batch.first);
    Stages::run_program(program, set, operation, job, sub_batch, {});
  }
  return first_failed;
}

}  // namespace ringmill::staged::inline RINGMILL_TARGET
