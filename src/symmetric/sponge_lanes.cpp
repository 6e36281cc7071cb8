#include "symmetric/sponge_lanes.hpp"

#include "symmetric/keccak_lanes.hpp"

namespace ringmill::sponge::inline RINGMILL_TARGET {
namespace {

template <class V>
RINGMILL_INLINE void permute_in_registers(V (&state)[keccak::kWords]) {
  V words[keccak::kWords];
  RINGMILL_UNROLL
  for (int i = 0; i < keccak::kWords; ++i) words[i] = state[i];
  keccak::permute(words);
  RINGMILL_UNROLL
  for (int i = 0; i < keccak::kWords; ++i) state[i] = words[i];
}

// The inputs and outputs of the sponges that share a vector. Spare lanes repeat lane 0.
struct LaneSet {
  const uint8_t *first[kLanes64], *second[kLanes64];
  uint8_t* out[kLanes64];
  uint64_t last_words[kLanes64];
  int count = 0;
};

// Absorbs the padded inputs. The last block is added but not yet permuted, so each block of output
// is one `permute` away.
template <class V>
void absorb(V (&state)[keccak::kWords], const Hash& hash, const LaneSet& lanes) {
  RINGMILL_UNROLL
  for (V& word : state) word = V{};
  const int rate = hash.function.rate;
  const bool prefixed = hash.prefix != 0;
  V carry = V{} + hash.prefix;
  int at = 0;
  // A prefix moves the rest of the input up by a byte, so each word carries one into the next.
  const auto shifted = [&](V word) __attribute__((always_inline)) {
    return prefixed ? word << 8 | std::exchange(carry, word >> 56) : word;
  };
  const auto absorb_word = [&](V word) __attribute__((always_inline)) {
    state[at] ^= shifted(word);
    if (++at == rate) permute(state), at = 0;
  };
  read_words<V>(lanes.first, hash.first.size / 8, absorb_word);
  read_words<V>(lanes.second, hash.second.size / 8, absorb_word);
  state[at] ^= shifted(load<V>(lanes.last_words));
  state[rate - 1] ^= kPadEnd;
}

// Deals the sponges to lanes. For each set of them, absorbs and then calls squeeze(state, lanes).
template <class Squeeze>
void for_each_lane_set(const Hash& hash, uint32_t items, Squeeze squeeze) {
  LaneSet lanes;
  const auto flush = [&] {
    for (int l = lanes.count; l < kLanes64; ++l) {
      lanes.first[l] = lanes.first[0], lanes.second[l] = lanes.second[0];
      lanes.out[l] = lanes.out[0], lanes.last_words[l] = lanes.last_words[0];
    }
    if (lanes.count <= kStates<Narrow>) {
      Narrow state[keccak::kWords];
      absorb(state, hash, lanes), squeeze(state, lanes);
    } else {
      U64 state[keccak::kWords];
      absorb(state, hash, lanes), squeeze(state, lanes);
    }
    lanes.count = 0;
  };
  for (uint32_t item = 0; item < items; ++item) {
    if (hash.skips(item)) continue;
    const uint8_t *first = hash.first.rows[item], *second = hash.second.rows[item];
    for (int row = 0; row < hash.tag.rows; ++row) {
      for (int column = 0; column < hash.tag.columns; ++column) {
        const int l = lanes.count++;
        lanes.first[l] = first, lanes.second[l] = second;
        lanes.out[l] = hash.output(item, row, column);
        lanes.last_words[l] = hash.last_word(item, row, column);
        if (lanes.count == kLanes64) flush();
      }
    }
  }
  if (lanes.count != 0) flush();
}

}  // namespace

[[gnu::noinline]] void permute(U64 (&state)[keccak::kWords]) { permute_in_registers(state); }
[[gnu::noinline]] void permute(Narrow (&state)[keccak::kWords]) { permute_in_registers(state); }

void hash(const Hash& hash, uint32_t items) {
  const int rate = hash.function.rate, words = hash.out.size / 8;
  for_each_lane_set(hash, items, [=](auto& state, const LaneSet& lanes) {
    for (int done = 0; done < words; done += rate) {
      permute(state);
      write_words(lanes.out, 8 * done, state, std::min(rate, words - done));
    }
  });
}

void sample(const Hash& hash, uint32_t items, SampleFromBlock sample, uint32_t bound) {
  OutputBlocks blocks;
  const int size = hash.out.size;
  for_each_lane_set(hash, items, [&](auto& state, const LaneSet& lanes) {
    int filled[kLanes64] = {};
    for (bool needs_more = true; std::exchange(needs_more, false);) {
      permute(state);
      write_words(blocks.rows, 0, state, OutputBlocks::kWords);
      for (int l = 0; l < lanes.count; ++l) {
        if (filled[l] < size)
          filled[l] = sample(lanes.out[l], filled[l], size, blocks.rows[l], bound);
        needs_more |= filled[l] < size;
      }
    }
  });
}

}  // namespace ringmill::sponge::inline RINGMILL_TARGET
