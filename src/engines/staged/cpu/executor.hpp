// Runs each stage as a loop over the items, on the calling thread.
#pragma once

#include "base/memory.hpp"
#include "symmetric/sponge_lanes.hpp"

namespace ringmill::staged::inline RINGMILL_TARGET {

struct Executor {
  // Whether stages can work directly in a caller's rows. Here they cannot, because vector loads run
  // past the end of a row.
  static bool can_use_in_place(RowSpan /*rows*/, uint64_t /*count*/) { return false; }

  void hash(uint32_t count, const sponge::Hash& hash) const {
    is_grouping() ? group->add({hash}) : sponge::hash(hash, count);
  }

  void hash(uint32_t count, const sponge::MessageHash& message) const {
    sponge::hash(message, count);
  }

  template <class Sampler>
  void sample(uint32_t count, const sponge::Hash& hash, Sampler sampler) const {
    sponge::sample(hash, count, sampler);
  }

  template <class Sampler>
  void sample_uniform(uint32_t count, const sponge::Hash& hash, Sampler sampler) const {
    const sponge::SampleFromBlock sample = sponge::fastest_uniform_from_block<Sampler>();
    is_grouping() ? group->add({hash, sample, sampler.bound})
                  : sponge::sample(hash, count, sample, sampler.bound);
  }

  // With fewer items than lanes, the stages that `queue` queues share the lanes.
  template <class Queue>
  void side_by_side(uint32_t count, Queue queue) {
    if (count == 0 || count >= kLanes64) return queue();
    sponge::Group stages;
    group = &stages;
    queue();
    group = nullptr;
    stages.run(count);
  }

  template <int Threads, class Stage>
  void run(uint32_t count, uint32_t shared_bytes, const Stage& stage) const {
    if (shared_bytes == 0) return each(count, nullptr, stage);
    Scratch scratch;
    each(count, scratch.take<uint8_t>(shared_bytes), stage);
  }

  sponge::Group* group = nullptr;  // collects stages during side_by_side

 private:
  bool is_grouping() const { return group != nullptr && !group->is_full(); }

  // Not inlined, so that a stage's secrets lie in a stack frame that the caller can wipe.
  template <class Stage>
  [[gnu::noinline, gnu::flatten]] static void each(uint32_t count, uint8_t* scratch,
                                                   const Stage& stage) {
    for (uint32_t item = 0; item < count; ++item) stage(item, scratch);
  }
};

}  // namespace ringmill::staged::inline RINGMILL_TARGET
