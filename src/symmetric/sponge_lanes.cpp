#include "symmetric/sponge_lanes.hpp"

#include <optional>

#include "base/memory.hpp"
#include "symmetric/keccak_lanes.hpp"
#include "symmetric/keccak_sliced.hpp"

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

// The inputs and outputs of the sponges that run at once. Spare lanes repeat the last sponge.
struct LaneSet {
  const uint8_t *const *first, *const *second;
  uint8_t* const* out;
  const uint64_t* last_words;
  int count;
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

// The words of a state, and how many of them to write for a block of output. Whole tiles of
// write_words are quicker than single words.
template <class V>
const V* words_of(const V (&state)[keccak::kWords]) {
  return state;
}
template <class V>
int words_for_block(const V (&/*state*/)[keccak::kWords], int rate) {
  return round_up(rate, kStates<V>);
}

#ifdef RINGMILL_X86_AVX2
static_assert(kMaxSponges == SlicedWord::kStates);

// The same three functions for sliced states, which take no prefix.
void absorb(SlicedState& state, const Hash& hash, const LaneSet& lanes) {
  RINGMILL_UNROLL
  for (SlicedWord& word : state.words) {
    RINGMILL_UNROLL
    for (U64& part : word.parts) part = U64{};
  }
  const int rate = hash.function.rate;
  const uint8_t* last[kMaxSponges];
  for (int l = 0; l < kMaxSponges; ++l)
    last[l] = reinterpret_cast<const uint8_t*>(lanes.last_words + l);
  const std::pair<const uint8_t* const*, int> inputs[] = {
      {lanes.first, hash.first.size / 8}, {lanes.second, hash.second.size / 8}, {last, 1}};
  int at = 0;
  const auto absorb_word = [&](const SlicedWord& word) __attribute__((always_inline)) {
    if (at == rate) permute(state), at = 0;
    state.words[at++] ^= word;
  };
  for (const auto& [rows, words] : inputs) {
    for (int w = 0; w < words; w += 2) {
      SlicedWord a, b;
      read_pair(a, b, rows, 8 * w);
      absorb_word(a);
      if (w + 1 < words) absorb_word(b);
    }
  }
  static constexpr SlicedConstant kSlicedPadEnd(kPadEnd);
  state.words[rate - 1] ^= load<SlicedWord>(&kSlicedPadEnd);
}

const SlicedWord* words_of(const SlicedState& state) { return state.words; }
int words_for_block(const SlicedState& /*state*/, int rate) { return round_up(rate, 2); }
#endif

// Deals the sponges to lanes. For each set of them, absorbs and then calls squeeze(state, lanes).
template <class Squeeze>
void for_each_lane_set(const Hash& hash, uint32_t items, Squeeze squeeze) {
  const uint8_t *first[kMaxSponges], *second[kMaxSponges];
  uint8_t* out[kMaxSponges];
  uint64_t last_words[kMaxSponges + 1] = {};  // read_pair reads a word past the last
  int count = 0;
  const auto run = [&](auto& state, int from, int lane_count) {
    const LaneSet lanes = {first + from, second + from, out + from, last_words + from, lane_count};
    absorb(state, hash, lanes), squeeze(state, lanes);
  };
#ifdef RINGMILL_X86_AVX2
  std::optional<Scratch> scratch;
  SlicedState* sliced = nullptr;
#endif
  const auto flush = [&] {
    const int dealt = std::exchange(count, 0);
    for (int l = dealt; l < round_up(dealt, kLanes64); ++l) {
      first[l] = first[dealt - 1], second[l] = second[dealt - 1];
      out[l] = out[dealt - 1], last_words[l] = last_words[dealt - 1];
    }
#ifdef RINGMILL_X86_AVX2
    // A sliced permutation takes about as long as three of U64.
    if (dealt > kMaxSponges - kLanes64 && hash.prefix == 0) {
      if (sliced == nullptr) sliced = scratch.emplace(sizeof(SlicedState)).take<SlicedState>();
      return run(*sliced, 0, dealt);
    }
#endif
    for (int from = 0; from < dealt; from += kLanes64) {
      if (dealt - from <= kStates<Narrow>) {
        Narrow state[keccak::kWords];
        run(state, from, dealt - from);
      } else {
        U64 state[keccak::kWords];
        run(state, from, std::min(dealt - from, kLanes64));
      }
    }
  };
  for (uint32_t item = 0; item < items; ++item) {
    if (hash.skips(item)) continue;
    const uint8_t *item_first = hash.first.rows[item], *item_second = hash.second.rows[item];
    for (int row = 0; row < hash.tag.rows; ++row) {
      for (int column = 0; column < hash.tag.columns; ++column) {
        first[count] = item_first, second[count] = item_second;
        out[count] = hash.output(item, row, column);
        last_words[count] = hash.last_word(item, row, column);
        if (++count == kMaxSponges) flush();
      }
    }
  }
  if (count != 0) flush();
}

}  // namespace

// Without `flatten`, gcc -Os leaves theta out of line, and the state spills below the wiped stack.
[[gnu::noinline, gnu::flatten]] void permute(U64 (&state)[keccak::kWords]) {
  permute_in_registers(state);
}
[[gnu::noinline, gnu::flatten]] void permute(Narrow (&state)[keccak::kWords]) {
  permute_in_registers(state);
}

void hash(const Hash& hash, uint32_t items) {
  const int rate = hash.function.rate, words = hash.out.size / 8;
  for_each_lane_set(hash, items, [=](auto& state, const LaneSet& lanes) {
    for (int done = 0; done < words; done += rate) {
      permute(state);
      write_words(lanes.out, 8 * done, words_of(state), std::min(rate, words - done));
    }
  });
}

void sample(const Hash& hash, uint32_t items, SampleFromBlock sample, uint32_t bound) {
  // As OutputBlocks, but off the stack, of which signing has little to spare.
  constexpr int kBlockBytes = 8 * OutputBlocks::kWords, kBytes = (kMaxSponges + 1) * kBlockBytes;
  Scratch scratch(kBytes);
  uint8_t* blocks[kMaxSponges] = {scratch.take<uint8_t>(kBytes)};
  for (int l = 1; l < kMaxSponges; ++l) blocks[l] = blocks[l - 1] + kBlockBytes;
  const int size = hash.out.size;
  for_each_lane_set(hash, items, [&](auto& state, const LaneSet& lanes) {
    int filled[kMaxSponges] = {};
    for (bool needs_more = true; std::exchange(needs_more, false);) {
      permute(state);
      write_words(blocks, 0, words_of(state), words_for_block(state, hash.function.rate));
      for (int l = 0; l < lanes.count; ++l) {
        if (filled[l] < size) filled[l] = sample(lanes.out[l], filled[l], size, blocks[l], bound);
        needs_more |= filled[l] < size;
      }
    }
  });
}

}  // namespace ringmill::sponge::inline RINGMILL_TARGET
