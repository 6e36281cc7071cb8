// The Salsa20/20 key stream as 32-bit words, for code that runs on teams (kernel/team.hpp). A key
// is eight aligned words, and `out` is aligned to 16 bytes, on a GPU in global memory. Nothing here
// syncs. CT: leaks nothing.
//
//   stream_block(out, key, nonce, counter)
//     By one thread. Writes the block with that counter.
//   stream(out, begin, end, key, nonce, map)
//     By a Warp, with a block in each lane. Writes word i of the stream to out[i], from `begin`, a
//     multiple of 256, up to `end` and perhaps on to the next multiple. Each Word first goes
//     through `map`, if that is given.
#pragma once

#include "kernel/team.hpp"
#include "symmetric/salsa20.hpp"

namespace ringmill::salsa20::inline RINGMILL_TARGET {

using words::kLanes, words::Word;

struct Unchanged {
  RINGMILL_KERNEL_FN Word operator()(Word word) const { return word; }
};

#ifdef RINGMILL_ON_CPU

RINGMILL_KERNEL_NOINLINE void stream_block(uint32_t* out, const uint32_t* key, uint64_t nonce,
                                           uint32_t counter) {
  block(*reinterpret_cast<uint32_t(*)[kWords]>(out), key, nonce, counter);
}

template <class Map = Unchanged>
RINGMILL_KERNEL_NOINLINE void stream(uint32_t* out, int begin, int end, const uint32_t* key,
                                     uint64_t nonce, Map map = {}) {
  for (int first = begin / kWords; first * kWords < end; first += kLanes) {
    Word x[kWords];
    block(x, key, nonce, words::indices(first));
    RINGMILL_UNROLL
    for (int i = 0; i < kWords; i += kLanes) {
      Word tile[kLanes];
      team::unrolled<kLanes>([&](int l, int /*at*/) { tile[l] = map(x[i + l]); });
      transpose(tile);
      team::unrolled<kLanes>(
          [&](int l, int /*at*/) { words::put(out + (first + l) * kWords + i, tile[l]); });
    }
  }
}

#else

template <class Map = Unchanged>
RINGMILL_KERNEL_NOINLINE void stream_block(uint32_t* out, const uint32_t* key, uint64_t nonce,
                                           uint32_t counter, Map map = {}) {
  uint32_t x[kWords];
  block(x, key, nonce, counter);
  RINGMILL_UNROLL
  for (int i = 0; i < kWords; i += 4)
    block::store_l2(out + i, {map(x[i]), map(x[i + 1]), map(x[i + 2]), map(x[i + 3])});
}

template <class Map = Unchanged>
RINGMILL_DEVICE void stream(uint32_t* out, int begin, int end, const uint32_t* key, uint64_t nonce,
                            Map map = {}) {
  for (int at = begin + kWords * team::lane(); at < end; at += kWords * kLanes)
    stream_block(out + at, key, nonce, at / kWords, map);
}

#endif

// The top bit of the result is set where a word of the stream is unusable for a draw from `range`.
RINGMILL_KERNEL_FN Word unusable(Word word, Range range) {
  return words::smaller(word * range.size, words::all(range.threshold)) - range.threshold;
}

}  // namespace ringmill::salsa20::inline RINGMILL_TARGET
