// The methods are written once, for a team that works on one product at a time. On the CPU the team
// is one thread and its Word a vector; on a GPU it is a block, and a Word is one thread's word.
//
// A team's memory starts as zeros and is wiped afterwards. Arrays in it are `padded`, so a Word may
// be read or written whole where an array ends within it. Both kinds of team supply:
//   kLanes                     the words that move together: a vector's, or a warp's;
//   get(at), put(at, word)     a Word at any alignment;
//   mul_high, Wide             the upper halves of products, and whole products;
//   team::each(count, f)       f(i) for the first index of each Word below count, in any order;
//   team::each_one(count, f)   f(i) for every index, where f handles single words;
//   team::sync()               what makes the work before it visible to the work after it;
//   team::stops(n)             whether to give up work in n^2, since the call is interrupted;
//   team::all_stop(n)          the same for the whole team at once, in a loop that syncs;
//   team::fetch, team::deliver a Word of a caller's row, in and out;
//   team::with_layout          how a transform's words lie in this memory.
#pragma once

#include "platform/backend.hpp"
#ifdef RINGMILL_VECTOR_BYTES
#include "ring/cpu/team.hpp"
#else
#include "ring/cuda/team.cuh"
#endif
#include "ring/shape.hpp"

namespace ringmill::RINGMILL_TARGET::rings {

using namespace ring;

RINGMILL_INLINE constexpr int padded(int words) { return round_up(words, 32); }

// What an operation asks of a team. `common` words hold the operands that every item shares, once
// they are prepared. The CPU's teams share those too.
struct Footprint {
  int common = 0, own = 0;
  int group = 1;         // the items that it takes at a time
  int threads = kLanes;  // that it can keep busy
};

// One turn of a team's work.
struct Turn {
  uint32_t *common, *own;
  bool fill_common;
  uint64_t item;
  int rows;  // up to the group's size; zero if there is only `common` to fill
  uint64_t* first_failed;
  uint64_t next = 0;  // if not zero, the first item of a whole group that is worth prefetching
};

namespace team {

// out[i] = f(i) for i < count and no further, and then a sync. f(i) may read out[i].
template <class F>
RINGMILL_TEAM void generate(uint32_t* out, int count, F f) {
  each(count, [&](int i) { put_some(out + i, count - i, f(i)); });
  sync();
}

// The same words for `each`, in runs: f(i) takes those at i, i + kLanes, ..., Rows in all.
template <int Rows, class F>
RINGMILL_TEAM void each_run(int count, F f) {
  each(ceil_div(count, Rows * kLanes) * kLanes,
       [&](int t) { f((t & -kLanes) * Rows + (t & (kLanes - 1))); });
}

// f(left), where `left` of the n words lie from i on. If that covers the whole run, f gets a
// constant, so that its checks fall away.
template <int Rows, class F>
RINGMILL_TEAM void with_room(int i, int n, F f) {
  (i & -kLanes) + Rows* kLanes <= n ? f(Rows * kLanes) : f(n - i);
}

// f(k, offset) for each Word of a run.
template <int Rows, class F>
RINGMILL_TEAM void unrolled(F f) {
  RINGMILL_UNROLL
  for (int k = 0; k < Rows; ++k) f(k, k * kLanes);
}

}  // namespace team

// How far past its arrays a run may read.
constexpr int kMargin = 128;

}  // namespace ringmill::RINGMILL_TARGET::rings
