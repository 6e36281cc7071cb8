// Where a line's steps run: on the calling thread, item by item.
#pragma once

#include "platform/memory.hpp"
#include "symmetric/sponge_lanes.hpp"

namespace ringmill::RINGMILL_TARGET::lines {

struct Floor {
  // Steps read past the ends of rows, which a caller's memory does not allow.
  static bool can_work_in(Strip /*rows*/, uint64_t /*count*/) { return false; }

  void hash(uint32_t count, const sponge::Hash& hash) const { sponges::hash(hash, count); }

  void hash(uint32_t count, const sponge::Message& message) const { sponges::hash(message, count); }

  template <class Picker>
  void pick(uint32_t count, const sponge::Hash& hash, Picker picker) const {
    sponges::pick(hash, count, picker);
  }

  template <class Sieve>
  void sift(uint32_t count, const sponge::Hash& hash, Sieve sieve) const {
    sponges::sift(hash, count, sieve);
  }

  template <int Threads, class Step>
  void run(uint32_t count, uint32_t desk_bytes, const Step& step) const {
    if (desk_bytes == 0) return each(count, nullptr, step);
    Scratch scratch;
    each(count, scratch.take<uint8_t>(desk_bytes), step);
  }

 private:
  template <class Step>
  [[gnu::noinline, gnu::flatten]] static void each(uint32_t count, uint8_t* desk,
                                                   const Step& step) {
    for (uint32_t item = 0; item < count; ++item) step(item, desk);
  }
};

}  // namespace ringmill::RINGMILL_TARGET::lines
