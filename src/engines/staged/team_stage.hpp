// A stage that runs on the persistent engine, as ML-DSA's rejection loop does, and the stages'
// building blocks (hashes, samplers and NTT work) in a form that one of its teams can call.
#pragma once

#include <span>

#include "engines/persistent/teams.hpp"
#include "engines/staged/stages.hpp"

namespace ringmill::staged::inline RINGMILL_TARGET {

// The teams report failures only in the inner job's verdicts, so a later stage must read those.
template <class Work, class Before>
void Stages::run_teams(const Work& work, Job inner, [[maybe_unused]] Before before) {
  inner.count = count_;
#ifdef RINGMILL_ON_CPU
  used_.for_teams = persistent::cpu_memory_size(work.config);
  if (count_ != 0) persistent::run_teams(work, inner);
#else
  // A batch's chunks run on several streams at once, so each needs teams for only part of the GPU.
  // Only a long chunk gains more from further teams than it takes to wipe their memory.
  const size_t eighths = job_count_ > 1 << 16 ? 6 : 3;
  const persistent::PersistentLauncher<Work> kernel(work, block::kMaxWorkspace / 8 * eighths);
  used_.for_teams = round_up(kernel.workspace_size(job_count_), 256);
  auto* unread_first_failed = reinterpret_cast<uint64_t*>(public_rows(sizeof(uint64_t)).rows.data);
  if (count_ == 0) return;
  const gpu::Stream stream = executor_.flushed_stream();
  before(std::span(sub_batch_.team_memory, used_.for_teams), stream);
  kernel.launch(inner, {0, stream, unread_first_failed, sub_batch_.team_memory});
#endif
}

// The functions below work on `count` rows. All of a team's threads call them, and they end with a
// sync.
//   team_hash, team_sample   as Stages::hash and Stages::sample.
//   team_run_with_ntt        calls f(row, NttScratch) on a PolyGroup<R> for each row. On a GPU the
//                            count is rounded up to fill a warp, so one more row may be visited.
//   team_run_in_warps        calls f(row) on a Warp for each row.
// `shared` is the team's shared memory, of which they need team_shared_bytes.
#ifdef RINGMILL_ON_CPU

template <class R, class Sampler>
uint32_t team_shared_bytes(int /*threads*/, int tiles) {
  return NttScratch<R>::bytes(tiles);
}

inline void team_hash(const Hash& hash, int count) { sponge::hash(hash, count); }

template <class Sampler>
void team_sample(Sampler sampler, const Hash& hash, int count, uint8_t* /*shared*/) {
  sponge::sample(hash, count, sampler);
}

// These two are not inlined, so that the polynomials of one call are never on the stack during
// another.
template <class R, class Function>
[[gnu::noinline, gnu::flatten]] void team_run_with_ntt(int count, uint8_t* shared, int /*tiles*/,
                                                       Function f) {
  for (int i = 0; i < count; ++i) f(i, NttScratch<R>(shared));
}

template <class Function>
[[gnu::noinline, gnu::flatten]] void team_run_in_warps(int count, Function f) {
  for (int i = 0; i < count; ++i) f(i);
}

#else

template <class R, class Sampler>
uint32_t team_shared_bytes(int threads, int tiles) {
  return std::max<uint32_t>(threads / kThreads<R> * NttScratch<R>::bytes(tiles),
                            threads * sizeof(warp::Vec16) * sponge::kXofSamplerVectors<Sampler>);
}

RINGMILL_DEVICE void team_hash(const Hash& hash, int count) {
  RINGMILL_ROLLED
  for (int i = block::thread(); i < count * hash.tag.sponges(); i += block::size())
    sponge::hash(hash, i);
  block::sync();
}

template <class Sampler>
RINGMILL_DEVICE void team_sample(Sampler sampler, const Hash& hash, int count, uint8_t* shared) {
  auto* row = reinterpret_cast<warp::Vec16*>(shared) +
              block::thread() * sponge::kXofSamplerVectors<Sampler>;
  RINGMILL_ROLLED
  for (int i = block::thread(); i < count; i += block::size())
    sponge::sample(hash, i, sampler, row);
  block::sync();
}

template <class R, class Function>
RINGMILL_DEVICE void team_run_with_ntt(int count, uint8_t* shared, int tiles, Function f) {
  const int group = block::thread() / kThreads<R>;
  RINGMILL_ROLLED
  for (int i = group; i < round_up<int>(count, Executor::kItemsPerWarp);
       i += block::size() / kThreads<R>)
    f(i, NttScratch<R>(shared + group * NttScratch<R>::bytes(tiles)));
  block::sync();
}

template <class Function>
RINGMILL_DEVICE void team_run_in_warps(int count, Function f) {
  for (int i = Warp::index(); i < count; i += Warp::count()) f(i);
  block::sync();
}

#endif

}  // namespace ringmill::staged::inline RINGMILL_TARGET
