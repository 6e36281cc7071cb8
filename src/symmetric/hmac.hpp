// HMAC (RFC 2104) with SHA-256, SHA-384 or SHA-512, for a message in each lane (kernel/lanes.hpp).
// CT: leaks the sizes of the messages.
#pragma once

#include "batch/job.hpp"
#include "kernel/lanes.hpp"
#include "kernel/row_slice.hpp"
#include "symmetric/sha.hpp"
#include "symmetric/sha512.hpp"

namespace ringmill::hmac::inline RINGMILL_TARGET {

// For each item, out = HMAC(key, label || first || second || counter).
struct Hmac {
  static constexpr uint64_t kMaxRowSize = 1 << 24;  // a longer row counts as empty

  // Whether every item has the same message.
  RINGMILL_INLINE bool has_one_message() const {
    return first.stride == 0 && second.stride == 0 && !first.ragged() && !second.ragged();
  }

  RowSlice out;  // its size is a digest's, and so names the hash function: 32, 48 or 64
  RowSlice key;  // a multiple of 8 bytes, up to 64
  uint8_t label[32] = {};
  uint32_t label_size = 0;
  Rows first = {}, second = {};
  uint8_t counter = 0;  // one byte, or nothing if it is zero
};

template <class V, int Count>
struct Words {
  V of[Count];
};

// V's lanes choose between SHA-256 and SHA-512.
template <class V>
RINGMILL_KERNEL_NOINLINE Words<V, 8> compress(Words<V, 8> state, Words<V, 16> block) {
  if constexpr (sizeof(lane_of(V{}, 0)) == 4) {
    sha::compress_sha256(state.of, block.of);
  } else {
    sha512::compress(state.of, block.of);
  }
  return state;
}

RINGMILL_KERNEL_FN uint32_t big_endian(uint32_t x) { return swap_bytes(x); }
RINGMILL_KERNEL_FN uint64_t big_endian(uint64_t x) { return sha512::big_endian(x); }

// One item's message with its padding (FIPS 180-4, section 5.1), as it follows the key's block.
template <class Word>
class PaddedMessage {
 public:
  static constexpr uint32_t kBlockSize = 16 * sizeof(Word);

  PaddedMessage() = default;
  RINGMILL_KERNEL_FN PaddedMessage(const Hmac& hmac, uint32_t item) {
    const Row first = hmac.first[item], second = hmac.second[item];
    first_ = first.data, second_ = second.data;
    first_end_ = hmac.label_size + (first.size <= Hmac::kMaxRowSize ? first.size : 0);
    second_end_ = first_end_ + (second.size <= Hmac::kMaxRowSize ? second.size : 0);
    size_ = second_end_ + (hmac.counter != 0 ? 1 : 0);
  }

  // The padding is at least a byte, and then the length in two words.
  RINGMILL_KERNEL_FN uint32_t blocks() const { return (size_ + 2 * sizeof(Word)) / kBlockSize + 1; }

  // The word that starts at byte `at`.
  RINGMILL_KERNEL_FN Word word(const Hmac& hmac, uint32_t at) const {
    const uint32_t end = at + sizeof(Word);
    if (at > size_) return end == blocks() * kBlockSize ? 8 * (kBlockSize + size_) : 0;
    if (at >= first_end_ && end <= second_end_)
      return big_endian(load<Word>(second_ + (at - first_end_)));
    if (at >= hmac.label_size && end <= first_end_)
      return big_endian(load<Word>(first_ + (at - hmac.label_size)));
    Word result = 0;
    RINGMILL_ROLLED
    for (; at < end; ++at) result = result << 8 | byte(hmac, at);
    return result;
  }

 private:
  RINGMILL_KERNEL_FN uint8_t byte(const Hmac& hmac, uint32_t at) const {
    if (at < hmac.label_size) return hmac.label[at];
    if (at < first_end_) return first_[at - hmac.label_size];
    if (at < second_end_) return second_[at - first_end_];
    return at < size_ ? hmac.counter : at == size_ ? 0x80 : 0;
  }

  const uint8_t *first_ = nullptr, *second_ = nullptr;
  uint32_t first_end_ = 0, second_end_ = 0, size_ = 0;
};

// Computes the HMAC of up to a vector's worth of items. V is Lanes32 for SHA-256, and else Lanes64.
template <class V>
RINGMILL_KERNEL_FN void compute(const Hmac& hmac, ItemRange items) {
  using Word = decltype(lane_of(V{}, 0));
  using Message = PaddedMessage<Word>;
  const uint32_t key_words = hmac.key.size / sizeof(Word), out_words = hmac.out.size / sizeof(Word);

  // The hash value after the key's block, in which each byte is xored with `pad`.
  const auto start = [&](uint8_t pad) __attribute__((always_inline)) {
    Words<V, 8> state;
    if constexpr (sizeof(Word) == 4) {
      state = std::bit_cast<Words<V, 8>>(sha::initial_state<V>(sha::Kind::sha256));
    } else {
      out_words == 6 ? sha512::set_initial_state_384(state.of)
                     : sha512::set_initial_state(state.of);
    }
    Words<V, 16> block;
    RINGMILL_UNROLL_FEW
    for (uint32_t i = 0; i < 16; ++i) {
      const auto key = [&](int l) {
        return big_endian(reinterpret_cast<Word*>(hmac.key.rows[items[l]])[i]);
      };
      block.of[i] = (i < key_words ? from_lanes<V>(key) : V{}) ^ (~Word{0} / 255 * pad);
    }
    return compress(state, block);
  };

  Message messages[kLaneCount<V>];
  uint32_t most_blocks = 0;
  for (int l = 0; l < kLaneCount<V>; ++l) {
    messages[l] = Message(hmac, items[l]);
    most_blocks = messages[l].blocks() > most_blocks ? messages[l].blocks() : most_blocks;
  }
  const bool is_shared = kLaneCount<V> > 1 && hmac.has_one_message();
  Words<V, 8> inner = start(0x36);
  Words<V, 16> block;
  RINGMILL_ROLLED
  for (uint32_t b = 0; b < most_blocks; ++b) {
    RINGMILL_UNROLL_FEW
    for (uint32_t i = 0; i < 16; ++i) {
      const auto word = [&](int l) { return messages[l].word(hmac, (16 * b + i) * sizeof(Word)); };
      block.of[i] = is_shared ? V{} + word(0) : from_lanes<V>(word);
    }
    const Words<V, 8> next = compress(inner, block);
    const V goes_on = from_lanes<V>([&](int l) { return b < messages[l].blocks() ? ~Word{0} : 0; });
    RINGMILL_UNROLL
    for (int i = 0; i < 8; ++i) inner.of[i] = ct::select(goes_on, next.of[i], inner.of[i]);
  }

  // The inner digest and its padding fit one block.
  RINGMILL_UNROLL
  for (uint32_t i = 0; i < 15; ++i) {
    const Word padding = i == out_words ? Word{0x80} << (8 * sizeof(Word) - 8) : 0;
    block.of[i] = i < 8 && i < out_words ? inner.of[i % 8] : V{} + padding;
  }
  block.of[15] = V{} + Word{8} * (Message::kBlockSize + hmac.out.size);
  const Words<V, 8> outer = compress(start(0x5c), block);
  RINGMILL_UNROLL_FEW
  for (uint32_t i = 0; i < 8; ++i) {
    const auto swapped = [&](int l) { return big_endian(lane_of(outer.of[i], l)); };
    if (i < out_words) items.write<Word>(hmac.out.rows, i, from_lanes<V>(swapped));
  }
}

}  // namespace ringmill::hmac::inline RINGMILL_TARGET
