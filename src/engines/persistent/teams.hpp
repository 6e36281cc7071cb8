// The persistent engine. It starts a fixed number of teams (kernel/team.hpp), each of which runs
// until the job's items are done. That suits operations whose time varies from item to item, such
// as signing with a rejection loop (rejection_loop.hpp). A team takes a range of items at a time:
// it hashes those side by side, one in each lane or thread, and then works on their polynomials
// with all of its lanes.
//
// A scheme supplies a Work for each operation. That is an object which is made on the host and
// copied to the device, and has:
//   TeamConfig config          the threads and memory that a team needs;
//   operator()(job, context)   which every thread of every team calls once. It finds the team's
//                              items with for_each_item_range, and its memory in the TeamContext.
//
// cpu/teams.hpp runs a Work with run_teams, and cuda/teams.cuh with PersistentLauncher. Both give:
//   kOnGpu                     whether this is the GPU's build;
//   max_shared_bytes()         on the host: the most shared memory for a block, or zero on the CPU;
//   get_scratch, put_scratch   load and store a Word of a long array in TeamContext::scratch, on a
//                              GPU without going through the first-level cache;
//   fetch_add, atomic_max      atomics for the SharedCounters. On a GPU, fetch_add first makes the
//                              thread's earlier writes visible to other teams.
#pragma once

#include "base/ct.hpp"
#include "engines/operations.hpp"
#include "kernel/segment.hpp"
#include "symmetric/salsa20_team.hpp"
#include "symmetric/sha512_team.hpp"

namespace ringmill::persistent {

struct TeamConfig {
  // Reserves `size` bytes of each team's scratch memory, and returns their offset, which is a
  // multiple of 64.
  uint32_t allocate(size_t size) {
    scratch_bytes += round_up<size_t>(size, 64);
    return static_cast<uint32_t>(scratch_bytes - round_up<size_t>(size, 64));
  }

  int threads = 32;             // of a block, on a GPU
  uint32_t items_per_team = 1;  // the most items in a range
  uint32_t teams_per_item = 1;  // the most teams that one item can keep busy
  uint32_t shared_bytes = 0;    // the size of TeamContext::shared
  int fast_words = 0;           // the size of TeamContext::fast
  uint32_t attempt_slots = 0;   // a team's attempts at once, if Job::threads is to cap an item's
  size_t scratch_bytes = 0;     // the size of TeamContext::scratch
};

// How the teams that share one item agree on its first accepted attempt. All start as zero.
struct SharedCounters {
  uint32_t next_attempt;  // the lowest index that no team has claimed
  // The bitwise complement of the lowest accepted index, so that zero can stand for none.
  uint32_t accepted_complement;
  uint32_t teams_done;  // those that have ended their search
};

// One team's memory, and its part in the job. The memory is wiped when the team ends.
struct TeamContext {
  // The part of `scratch` at an offset that TeamConfig::allocate gave.
  template <class T>
  RINGMILL_INLINE T* at(uint32_t offset) const {
    return reinterpret_cast<T*>(scratch + offset);
  }

  uint8_t* shared;   // on a GPU, in shared memory
  uint32_t* fast;    // for NTTs: in shared memory if it fits, and else in global memory
  uint8_t* scratch;  // on a GPU, in global memory. It may start with anything in it
  uint32_t team_index, team_count, items_per_team;
  uint32_t teams_per_item;   // if more than one, then a range is a single item
  SharedCounters* counters;  // one for each item, if teams share items
  uint64_t* first_failed;    // the lowest index of a failed item so far
};

}  // namespace ringmill::persistent

#ifdef RINGMILL_ON_CPU
#include "engines/persistent/cpu/teams.hpp"
#else
#include "engines/persistent/cuda/teams.cuh"
#endif

namespace ringmill::persistent::inline RINGMILL_TARGET {

// Collective. Calls f(first, count) for each range of items that falls to this team, with a sync
// after each. The teams that share an item all get the same range.
template <class F>
RINGMILL_KERNEL_FN void for_each_item_range(const Job& job, const TeamContext& context, F f) {
  const uint64_t step =
      uint64_t{context.team_count / context.teams_per_item} * context.items_per_team;
  for (uint64_t first = context.team_index / context.teams_per_item * context.items_per_team;
       first < job.count; first += step) {
    f(first, static_cast<int>(job.count - first < context.items_per_team ? job.count - first
                                                                         : context.items_per_team));
    team::sync();
  }
}

// By one thread. Records whether the item succeeded.
RINGMILL_KERNEL_FN void give_verdict(const Job& job, const TeamContext& context, uint64_t item,
                                     bool ok) {
  job.set_verdict(item, ok);
  if (!ok) team::report_failure(context.first_failed, item);
}

// Collective. Zeroes the item's outputs, and records that it failed.
RINGMILL_KERNEL_FN void fail_item(const Job& job, const TeamContext& context, uint64_t item) {
  for (int c = kOutput; c <= kSecondOutput; ++c) {
    const Row row = job.columns[c][item];
    team::each(static_cast<int>(row.size), [&](int i) { row.data[i] = 0; });
  }
  if (team::is_leader()) give_verdict(job, context, item, false);
}

constexpr uint32_t kSeedSize = 32;

// By one thread. Returns the item's seed: the caller's, or else the start of the Salsa20 block
// whose key is Job::seed and whose nonce is the item's index in the batch. That is written to
// `buffer`.
RINGMILL_KERNEL_FN sha512::Part seed_of(const Job& job, uint64_t item, sha512::Digest& buffer) {
  if (job.columns[kRandomness].present)
    return {job.columns[kRandomness][item].data, job.columns[kRandomness][item].size};
  salsa20::stream_block(reinterpret_cast<uint32_t*>(buffer.bytes), job.seed.words,
                        BatchIndices(job)[item], 0);
  return {buffer.bytes, kSeedSize};
}

// False if the caller gave a seed of the wrong size, which must fail the item.
RINGMILL_KERNEL_FN bool has_seed(const Job& job, uint64_t item) {
  return !job.columns[kRandomness].present || job.columns[kRandomness][item].size == kSeedSize;
}

// The first half of a digest, as a key of Salsa20.
RINGMILL_KERNEL_FN const uint32_t* as_key(const sha512::Digest& digest) {
  return reinterpret_cast<const uint32_t*>(digest.bytes);
}

// The top bit of the result is set where the signed word x has |x| > bound. Leaks nothing.
RINGMILL_KERNEL_FN Word excess(Word x, uint32_t bound) { return (bound - x) | (bound + x); }

}  // namespace ringmill::persistent::inline RINGMILL_TARGET
