// Runs a Hash or a MessageHash of sponge.hpp on a GPU with a warp for each sponge, which is quicker
// than sponge_device.cuh while there are few. Lane w absorbs and squeezes word w of each block.
//
// The functions are collective. `shared` is the warp's kWarpSpongeBytes of shared memory.
#pragma once

#include "symmetric/keccak_warp.cuh"
#include "symmetric/sponge_device.cuh"

namespace ringmill::sponge::inline cuda {

constexpr uint32_t kWarpSpongeBytes = keccak::WarpPermutation::kSharedBytes;

// The sponge construction (FIPS 202, Algorithm 8). word_at(i) is word i of the input, followed by
// its suffix and zeros, which fills `blocks` blocks.
template <class WordAt>
RINGMILL_DEVICE void run_warp_sponge(int rate, uint64_t blocks, WordAt word_at, uint8_t* out,
                                     int out_words, uint8_t* shared) {
  const keccak::WarpPermutation permute(shared);
  const int lane = Warp::rank();
  uint64_t state = 0, next = lane < rate ? word_at(lane) : 0;
  RINGMILL_ROLLED
  for (uint64_t block = 1; out_words > 0; ++block) {
    state ^= next ^ (block == blocks && lane == rate - 1 ? kPadEnd : 0);
    // The next block is loaded during the permutation.
    next = block < blocks && lane < rate ? word_at(block * rate + lane) : 0;
    state = permute(state);
    if (block < blocks) continue;
    if (lane < rate && lane < out_words) reinterpret_cast<uint64_t*>(out)[lane] = state;
    out += 8 * rate, out_words -= rate;
  }
}

RINGMILL_DEVICE void hash_by_warp(const Hash& hash, uint32_t number, uint8_t* shared) {
  const Sponge sponge(hash, number);
  if (sponge.is_skipped()) return;
  run_warp_sponge(
      hash.function.rate, sponge.blocks(),
      [&](uint64_t i) { return sponge.padded_word(static_cast<int>(i)); }, sponge.output(),
      hash.out.size / 8, shared);
}

RINGMILL_DEVICE void hash_by_warp(const MessageHash& message, uint32_t item, uint8_t* shared) {
  const MessageHash::Input input = message.input(item);
  const auto word_at = [&](uint64_t i) {
    return 8 * i <= input.size() ? padded_word(input, 8 * i) : 0;
  };
  run_warp_sponge(kShake256.rate, input.blocks(), word_at, message.out.rows[item],
                  message.out.size / 8, shared);
}

}  // namespace ringmill::sponge::inline cuda
