#include "symmetric/sha512_lanes.hpp"

#include "base/threads.hpp"
#include "simd/simd.hpp"

namespace ringmill::RINGMILL_TARGET {
namespace {

using namespace sha512;

constexpr uint8_t kIdleBlock[kBlockSize] = {};
constexpr uint64_t kBlocksPerCheckpoint = 4096;  // about two milliseconds

[[gnu::noinline]] void compress_lanes(U64 (&state)[8], const uint8_t* const* blocks) {
  U64 w[16];
  RINGMILL_UNROLL
  for (int i = 0; i < 16; i += kLanes64) {
    RINGMILL_UNROLL
    for (int l = 0; l < kLanes64; ++l) {
      const U8 bytes = load<U8>(blocks[l] + 8 * i);
      w[i + l] = U64(shuffle<[](int k) { return k ^ 7; }>(bytes, bytes));
    }
    transpose_words(w + i);
  }
  compress(state, w);
}

}  // namespace

void sha512_batch(const Message* messages, int count) {
  uint64_t buffers[kLanes64][16], initial[8], steps = 0;
  const auto after_block = [&] {
    if (++steps % kBlocksPerCheckpoint == 0) checkpoint();
  };
  if (count == 1 || kLanes64 == 2) {  // two lanes without a vector rotation are no faster
    for (int i = 0; i < count; ++i) hash(messages[i], buffers[0], after_block);
    return;
  }
  set_initial_state(initial);
  BlockReader readers[kLanes64];
  U64 state[8] = {};
  for (int next = 0, ended = 0; ended < count;) {
    const uint8_t* blocks[kLanes64];
    for (int l = 0; l < kLanes64; ++l) {
      if (readers[l].digest() == nullptr && next < count) {
        readers[l] = BlockReader(messages[next++]);
        const U64 this_lane = U64(iota<U64>() == splat<U64>(l));
        for (int i = 0; i < 8; ++i) state[i] = (state[i] & ~this_lane) | (initial[i] & this_lane);
      }
      blocks[l] = readers[l].digest() != nullptr ? readers[l].next(buffers[l]) : kIdleBlock;
    }
    compress_lanes(state, blocks);
    after_block();
    for (int l = 0; l < kLanes64; ++l) {
      if (!readers[l].done()) continue;
      for (int i = 0; i < 8; ++i)
        store(readers[l].digest()->bytes + 8 * i, big_endian(state[i][l]));
      readers[l] = BlockReader();
      ++ended;
    }
  }
}

}  // namespace ringmill::RINGMILL_TARGET
