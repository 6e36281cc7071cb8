// The persistent engine on the CPU, where a team is one thread. ../teams.hpp gives the interface.
#pragma once

#include <optional>

#include "base/memory.hpp"
#include "base/threads.hpp"

namespace ringmill::persistent::inline RINGMILL_TARGET {

using namespace words;

constexpr bool kOnGpu = false;
inline size_t max_shared_bytes() { return 0; }

RINGMILL_INLINE Word get_scratch(const uint32_t* at) { return get(at); }
RINGMILL_INLINE void put_scratch(uint32_t* at, Word word) { put(at, word); }

RINGMILL_INLINE uint32_t fetch_add(uint32_t* word, uint32_t value) {
  return __atomic_fetch_add(word, value, __ATOMIC_SEQ_CST);
}

RINGMILL_INLINE void atomic_max(uint32_t* word, uint32_t value) {
  for (uint32_t seen = 0;
       seen < value && !__atomic_compare_exchange_n(word, &seen, value, false, __ATOMIC_SEQ_CST,
                                                    __ATOMIC_SEQ_CST);) {
  }
}

// The bytes that a team takes from its thread's Scratch, with an allowance for what the Work takes
// from there by itself.
inline size_t cpu_memory_size(const TeamConfig& config) {
  constexpr size_t kForWork = 192 << 10;
  return config.shared_bytes + sizeof(uint32_t) * config.fast_words + config.scratch_bytes +
         kForWork;
}

// Runs a job as one team, on the calling thread. A job of one item may get more teams, on up to
// Job::threads threads. Returns the index of the first failed item, or kNoItem.
template <class Work>
uint64_t run_teams(const Work& work, const Job& job) {
  const TeamConfig& config = work.config;
  const uint32_t teams_per_item = job.count != 1                        ? 1
                                  : config.teams_per_item < job.threads ? config.teams_per_item
                                                                        : job.threads;
  uint64_t first_failed = kNoItem;  // if teams share the item, only the last to finish writes it
  SharedCounters counters = {};
  parallel_for(teams_per_item, teams_per_item, [&](size_t team_index) {
    std::optional<StackWiper> wiper;  // a lone team runs in a task, which wipes the stack itself
    if (teams_per_item > 1) wiper.emplace();
    Scratch scratch(cpu_memory_size(config));
    work(job, {.shared = scratch.take<uint8_t>(config.shared_bytes),
               .fast = scratch.take<uint32_t>(config.fast_words),
               .scratch = scratch.take<uint8_t>(config.scratch_bytes),
               .team_index = static_cast<uint32_t>(team_index),
               .team_count = teams_per_item,
               .items_per_team = config.items_per_team,
               .teams_per_item = teams_per_item,
               .counters = &counters,
               .first_failed = &first_failed});
  });
  return first_failed;
}

}  // namespace ringmill::persistent::inline RINGMILL_TARGET
