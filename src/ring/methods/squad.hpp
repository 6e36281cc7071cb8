// A squad is the part of a team that moves together: a warp, or on the CPU the whole team. Squads
// take separate rows, which keeps all of them busy when rows are short.
#pragma once

#include "ring/methods/team.hpp"

namespace ringmill::RINGMILL_TARGET::rings::squad {

#ifdef RINGMILL_VECTOR_BYTES
constexpr int kThreads = 1, kStretch = kMaxLength;
RINGMILL_TEAM int thread() { return 0; }
RINGMILL_TEAM int number() { return 0; }
RINGMILL_TEAM int count() { return 1; }
RINGMILL_TEAM void sync() {}
#else
constexpr int kThreads = kLanes;
constexpr int kStretch = kLanes * kLanes;  // a warp's share of a transform's span
RINGMILL_TEAM int thread() { return team::lane(); }
RINGMILL_TEAM int number() { return block::thread() / kLanes; }
RINGMILL_TEAM int count() { return block::size() / kLanes; }
using warp::sync;
#endif

// Whether task k falls to this squad.
RINGMILL_TEAM bool takes(int k) { return k % count() == number(); }

// As the team's.
template <class F>
RINGMILL_TEAM void each(int count, F f) {
  for (int i = thread(); i < count; i += kLanes) f(i);
}

template <class F>
RINGMILL_TEAM void each_one(int count, F f) {
  for (int i = thread(); i < count; i += kThreads) f(i);
}

// An index whose second part is a constant. Added to a pointer part by part, that one goes into the
// instruction.
struct Index {
  RINGMILL_TEAM operator int() const { return first + offset; }
  int first, offset;
};

template <class T>
RINGMILL_TEAM T* operator+(T* pointer, Index i) {
  return pointer + i.first + i.offset;
}

// Part of a row: a multiple of 256 words.
struct Stretch {
  // f(i) takes the Words at i, i + kLanes, ..., Rows in all.
  template <int Rows, class F>
  RINGMILL_TEAM void each_run(F f) const {
    RINGMILL_ROLLED
    for (int i = begin + thread(); i < end; i += Rows * kLanes) f(i);
  }

  // use(i, load(i)) for the Index of each Word, with several loads in flight.
  template <class Load, class Use>
  RINGMILL_TEAM void sweep(Load load, Use use) const {
    each_run<kDepth>([&](int i) {
      decltype(load(Index{})) loaded[kDepth];
      team::unrolled<kDepth>([&](int k, int at) { loaded[k] = load(Index{i, at}); });
      team::unrolled<kDepth>([&](int k, int at) { use(Index{i, at}, loaded[k]); });
    });
  }

  int begin, end;
};

// Deals out rows of n words, a power of two from 256 on, and calls f(row, stretch). There is no
// sync.
template <class F>
RINGMILL_TEAM void each_stretch(int rows, int n, F f) {
  const int length = n < kStretch ? n : kStretch, log = static_cast<int>(popcount(n - 1));
  RINGMILL_ROLLED
  for (int at = number() * length; at < rows * n; at += count() * length)
    f(at >> log, Stretch{at & (n - 1), (at & (n - 1)) + length});
}

}  // namespace ringmill::RINGMILL_TARGET::rings::squad
