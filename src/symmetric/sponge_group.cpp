// Runs the sponges of a Group (sponge_lanes.hpp), each lane at its own pace.
#include <algorithm>
#include <span>
#include <utility>

#include "symmetric/keccak_lanes.hpp"
#include "symmetric/sponge_lanes.hpp"

namespace ringmill::sponge::inline RINGMILL_TARGET {
namespace {

// One lane of a vector of states.
struct LaneState {
  uint64_t& operator[](int word) const { return first[word * stride]; }

  uint64_t* first;
  int stride;
};

template <class V>
LaneState lane_of(V (&state)[keccak::kWords], int lane) {
  return {reinterpret_cast<uint64_t*>(state) + lane, kStates<V>};
}

// One sponge of a Group, and how far it has got.
class Sponge {
 public:
  Sponge() = default;
  Sponge(const Group::Part& part, uint32_t item, int row, int column)
      : part_(&part),
        first_(part.hash.first.rows[item]),
        second_(part.hash.second.rows[item]),
        out_(part.hash.output(item, row, column)),
        last_word_(part.hash.last_word(item, row, column)),
        carry_(part.hash.prefix) {}

  bool is_running() const { return part_ != nullptr; }

  // Adds the next block of the padded input, if one is left.
  void absorb(LaneState state) {
    if (is_squeezing_) return;
    const Hash& hash = part_->hash;
    const uint32_t rate = hash.function.rate, split = hash.first.size / 8;
    const uint32_t words = split + hash.second.size / 8, end = std::min(absorbed_ + rate, words);
    // A prefix moves the rest of the input up by a byte, so each word carries one into the next.
    const bool prefixed = hash.prefix != 0;
    uint64_t carry = carry_;
    uint32_t at = 0;
    const auto add = [&](uint64_t word) {
      state[at++] ^= prefixed ? word << 8 | std::exchange(carry, word >> 56) : word;
    };
    const uint8_t *first = first_, *second = second_;
    uint32_t i = absorbed_;
    for (; i < std::min(end, split); ++i) add(load<uint64_t>(first + 8 * i));
    for (; i < end; ++i) add(load<uint64_t>(second + 8 * (i - split)));
    carry_ = carry;
    absorbed_ = end;
    if (at == rate) return;
    add(last_word_);
    state[rate - 1] ^= kPadEnd;
    is_squeezing_ = true;
  }

  bool is_squeezing() const { return is_running() && is_squeezing_; }

  // Takes a block of output.
  void squeeze(const uint8_t* block) {
    const int size = part_->hash.out.size;
    if (part_->sample != nullptr) {
      filled_ = part_->sample(out_, filled_, size, block, part_->bound);
    } else {
      const int bytes = std::min(8 * part_->hash.function.rate, size - filled_);
      std::memcpy(out_ + filled_, block, bytes);
      filled_ += bytes;
    }
    if (filled_ >= size) part_ = nullptr;
  }

 private:
  const Group::Part* part_ = nullptr;
  const uint8_t *first_ = nullptr, *second_ = nullptr;
  uint8_t* out_ = nullptr;
  uint64_t last_word_ = 0, carry_ = 0;
  uint32_t absorbed_ = 0;  // in words
  int filled_ = 0;         // in bytes
  bool is_squeezing_ = false;
};

// A sponge or none for each lane of V.
template <class V>
struct Lanes {
  int running() const {
    return std::ranges::count_if(sponges, [](const Sponge& each) { return each.is_running(); });
  }

  // Takes every sponge through one permutation.
  void step(const OutputBlocks& blocks) {
    for (int l = 0; l < kStates<V>; ++l) {
      if (sponges[l].is_running()) sponges[l].absorb(lane_of(state, l));
    }
    permute(state);
    if (std::ranges::none_of(sponges, [](const Sponge& each) { return each.is_squeezing(); }))
      return;
    write_words(blocks.rows, 0, state, OutputBlocks::kWords);
    for (int l = 0; l < kStates<V>; ++l) {
      if (sponges[l].is_squeezing()) sponges[l].squeeze(blocks.rows[l]);
    }
  }

  // Puts a sponge in a free lane, and returns that lane's state, for the caller to set.
  LaneState place(const Sponge& sponge) {
    Sponge* free =
        std::ranges::find_if_not(sponges, [](const Sponge& each) { return each.is_running(); });
    *free = sponge;
    return lane_of(state, free - sponges);
  }

  V state[keccak::kWords] = {};
  Sponge sponges[kStates<V>];
};

}  // namespace

void Group::run(uint32_t items) const {
  OutputBlocks blocks;
  Lanes<U64> wide;
  for (const Part& part : std::span(parts_, count_)) {
    const Tag& tag = part.hash.tag;
    for (uint32_t item = 0; item < items; ++item) {
      for (int row = 0; row < tag.rows && !part.hash.skips(item); ++row) {
        for (int column = 0; column < tag.columns; ++column) {
          while (wide.running() == kLanes64) wide.step(blocks);
          const LaneState state = wide.place({part, item, row, column});
          RINGMILL_UNROLL
          for (int w = 0; w < keccak::kWords; ++w) state[w] = 0;
        }
      }
    }
  }
  while (wide.running() > kStates<Narrow>) wide.step(blocks);

  // The last few sponges move to narrow words, whose permutation is quicker.
  Lanes<Narrow> narrow;
  for (int l = 0; l < kLanes64; ++l) {
    if (!wide.sponges[l].is_running()) continue;
    const LaneState from = lane_of(wide.state, l), to = narrow.place(wide.sponges[l]);
    for (int w = 0; w < keccak::kWords; ++w) to[w] = from[w];
  }
  while (narrow.running() != 0) narrow.step(blocks);
}

}  // namespace ringmill::sponge::inline RINGMILL_TARGET
