// A line's step that is run by crews, such as rejection sampling, and what such crews need in order
// to hash and to work at desks.
#pragma once

#include "schemes/common/crew.hpp"
#include "schemes/common/line.hpp"

namespace ringmill::RINGMILL_TARGET::lines {

// Failures reach the line through the inner job's verdicts.
template <class Work>
void Line::run_crews(const Work& work, Job inner) {
  inner.count = count_;
#ifdef RINGMILL_VECTOR_BYTES
  taken_.crews = crews::scratch_for(work.needs);
  if (count_ != 0) crews::run_crews(work, inner);
#else
  // The pipeline's streams run side by side, so each needs only a part of the device.
  const crews::Crews<Work> kernel(work, block::kMaxWorkspace / 8 * 3);
  taken_.crews = round_up(kernel.workspace_size(whole_count_), 256);
  auto* unused = reinterpret_cast<uint64_t*>(open(sizeof(uint64_t)).data);
  if (count_ != 0) kernel.launch(inner, {0, floor_.stream, unused, tray_.crews});
#endif
}

// These are collective, and end with a sync. `desks` is the crew's memory for `crew_desks` bytes.
#ifdef RINGMILL_VECTOR_BYTES

template <class F, class Picker>
uint32_t crew_desks(int /*threads*/, int slots) {
  return Desk<F>::bytes(slots);
}

inline void crew_hash(const Hash& hash, int count) { sponges::hash(hash, count); }

template <class Picker>
void crew_pick(Picker picker, const Hash& hash, int count, uint8_t* /*desks*/) {
  sponges::pick(hash, count, picker);
}

// step(i, desk), by a gang for each i below the count. On a GPU the count is rounded up to a pair.
template <class F, class Step>
RINGMILL_INLINE void crew_steps(int count, uint8_t* desks, int /*slots*/, Step step) {
  for (int i = 0; i < count; ++i) step(i, Desk<F>(desks));
}

#else

template <class F, class Picker>
uint32_t crew_desks(int threads, int slots) {
  return std::max<uint32_t>(threads / kThreads<F> * Desk<F>::bytes(slots),
                            threads * sizeof(warp::Quad) * sponges::kPickerQuads<Picker>);
}

RINGMILL_DEVICE void crew_hash(const Hash& hash, int count) {
  RINGMILL_ROLLED
  for (int i = block::thread(); i < count * hash.tag.sponges(); i += block::size())
    sponges::hash(hash, i);
  block::sync();
}

template <class Picker>
RINGMILL_DEVICE void crew_pick(Picker picker, const Hash& hash, int count, uint8_t* desks) {
  auto* row =
      reinterpret_cast<warp::Quad*>(desks) + block::thread() * sponges::kPickerQuads<Picker>;
  RINGMILL_ROLLED
  for (int i = block::thread(); i < count; i += block::size()) sponges::pick(hash, i, picker, row);
  block::sync();
}

template <class F, class Step>
RINGMILL_DEVICE void crew_steps(int count, uint8_t* desks, int slots, Step step) {
  const int gang = block::thread() / kThreads<F>;
  RINGMILL_ROLLED
  for (int i = gang; i < round_up<int>(count, Floor::kPair); i += block::size() / kThreads<F>)
    step(i, Desk<F>(desks + gang * Desk<F>::bytes(slots)));
  block::sync();
}

#endif

}  // namespace ringmill::RINGMILL_TARGET::lines
