// Runs the sponges of sponge.hpp on a GPU, one on each thread, with its state in registers.
// `number` says which sponge of a Hash is the calling thread's.
#pragma once

#include "kernel/warp_cursor.cuh"
#include "symmetric/keccak.hpp"
#include "symmetric/sponge.hpp"

namespace ringmill::sponge::inline cuda {

using State = uint64_t[keccak::kWords];
using warp::Vec16;

// Goes between accesses to the same memory as different types, which nvcc could otherwise reorder.
RINGMILL_DEVICE void aliasing_barrier() { asm volatile("" : : : "memory"); }

// The sponge construction (FIPS 202, Algorithm 8). absorb(state, i) adds block i of the padded
// input to the state. Then consume(state) gets each block of output, until it returns true. One
// loop does both, so that the kernel holds one copy of the permutation.
template <class Absorb, class Consume>
RINGMILL_DEVICE void run_sponge(uint64_t blocks, Absorb absorb, Consume consume) {
  State state = {};
  RINGMILL_ROLLED
  for (uint64_t block = 0;; ++block) {
    if (block < blocks) absorb(state, block);
    keccak::permute(state);
    if (block + 1 >= blocks && consume(state)) return;
  }
}

// One sponge of a Hash. They are numbered item by item, and within an item row by row.
class Sponge {
 public:
  RINGMILL_DEVICE Sponge(const Hash& hash, uint32_t number)
      : hash_(hash),
        item_(number / hash.tag.sponges()),
        row_((number - item_ * hash.tag.sponges()) / hash.tag.columns),
        column_(number - item_ * hash.tag.sponges() - row_ * hash.tag.columns) {}

  RINGMILL_DEVICE uint8_t* output() const {
    return warp::global(hash_.output(item_, row_, column_));
  }

  RINGMILL_DEVICE bool is_skipped() const { return hash_.skips(item_); }

  // The blocks of the input, with its padding.
  RINGMILL_DEVICE int blocks() const {
    return (hash_.first.size + hash_.second.size) / 8 / hash_.function.rate + 1;
  }

  // Word i of the input, followed by the suffix and zeros.
  RINGMILL_DEVICE uint64_t padded_word(int i) const {
    if (hash_.prefix == 0) return word_after_prefix(i);
    return word_after_prefix(i) << 8 | (i == 0 ? hash_.prefix : word_after_prefix(i - 1) >> 56);
  }

  // Absorbs the input, and calls consume(state) for each block of output until that returns true.
  template <class Consume>
  RINGMILL_DEVICE void squeeze(Consume consume) const {
    if (is_skipped()) return;
    const int rate = hash_.function.rate, split = hash_.first.size / 8;
    const int words = split + hash_.second.size / 8, blocks = words / rate + 1;
    const auto* first = reinterpret_cast<const uint64_t*>(hash_.first.rows[item_]);
    const auto* second = reinterpret_cast<const uint64_t*>(hash_.second.rows[item_]);
    const uint64_t last_word = hash_.last_word(item_, row_, column_);
    // A prefix moves the rest of the input up by a byte, so each word carries one into the next.
    uint32_t carry = hash_.prefix << 24;

    // Absorbs words Begin to End - 1 of the block that starts at word `start` of the input. Their
    // loads are in flight together. The runs end at 9, 17 and 21 words, which are the three rates.
    const auto absorb_words = [&]<int Begin, int End>(State& state, int start) {
      if (End <= rate && start + Begin <= words) {
        uint64_t loaded[End - Begin];
        RINGMILL_UNROLL
        for (int w = Begin; w < End; ++w) {
          const int i = start + w;
          loaded[w - Begin] = i == words ? last_word : 0;
          if (i < words)
            loaded[w - Begin] = *warp::global(i < split ? first + i : second + (i - split));
        }
        if (hash_.prefix != 0) {
          RINGMILL_UNROLL
          for (uint64_t& word : loaded) {
            const uint32_t before = carry;
            carry = word >> 32, word = word << 8 | before >> 24;
          }
        }
        RINGMILL_UNROLL
        for (int w = Begin; w < End; ++w) state[w] ^= loaded[w - Begin];
      }
      if (End == rate && start + rate > words) state[End - 1] ^= kPadEnd;
    };
    const auto absorb = [&](State& state, uint64_t block) {
      const int start = static_cast<int>(block) * rate;
      absorb_words.template operator()<0, 9>(state, start);
      absorb_words.template operator()<9, 17>(state, start);
      absorb_words.template operator()<17, kMaxRate>(state, start);
    };
    run_sponge(blocks, absorb, consume);
  }

 private:
  RINGMILL_DEVICE uint64_t word_after_prefix(int i) const {
    const int split = hash_.first.size / 8, words = split + hash_.second.size / 8;
    if (i >= words) return i == words ? hash_.last_word(item_, row_, column_) : 0;
    const uint8_t* at =
        i < split ? hash_.first.rows[item_] + 8 * i : hash_.second.rows[item_] + 8 * (i - split);
    return *reinterpret_cast<const uint64_t*>(at);
  }

  const Hash& hash_;
  const uint32_t item_, row_, column_;
};

// Writes the first `count` words of the state, at most the rate.
RINGMILL_DEVICE void store_words(uint64_t* out, const State& state, int count) {
  RINGMILL_UNROLL
  for (int w = 0; w < kMaxRate; ++w) {
    if (w < count) out[w] = state[w];
  }
}

// store_words with 16-byte stores, but for a word at either end. `Skip` is 1 if `out` is not
// aligned to 16 bytes, and otherwise 0.
template <int Skip>
RINGMILL_DEVICE void store_word_pairs(uint64_t* out, const State& state, int count) {
  struct alignas(16) Pair {
    uint64_t first, second;
  };
  out = warp::global(out);
  if (Skip != 0) out[0] = state[0];
  RINGMILL_UNROLL
  for (int w = Skip; w < kMaxRate; w += 2) {
    if (w + 1 < count) *reinterpret_cast<Pair*>(out + w) = {state[w], state[w + 1]};
    if (w + 1 == count) out[w] = state[w];
  }
}

RINGMILL_DEVICE void hash(const Hash& hash, uint32_t number) {
  const Sponge sponge(hash, number);
  auto* out = reinterpret_cast<uint64_t*>(sponge.output());
  const int rate = hash.function.rate;
  int left = hash.out.size / 8;
  sponge.squeeze([&](const State& state) {
    const int count = left < rate ? left : rate;
    uint64_t* at = out + (hash.out.size / 8 - left);
    reinterpret_cast<uintptr_t>(at) % sizeof(Vec16) == 0 ? store_word_pairs<0>(at, state, count)
                                                         : store_word_pairs<1>(at, state, count);
    left -= rate;
    return left <= 0;
  });
}

// The shared memory, in Vec16s, in which a thread gathers accepted values so as to write them 16
// bytes at a time. The number is odd, so that neighbouring threads' buffers start in different
// banks.
template <class Sampler>
constexpr int kUniformSamplerVectors =
    ceil_div<int>(Sampler::kFields * sizeof(typename Sampler::Value) + sizeof(Vec16),
                  sizeof(Vec16)) |
    1;

// `buffer` is this thread's kUniformSamplerVectors of shared memory.
template <class Sampler>
RINGMILL_DEVICE void sample_uniform(const Hash& hash, uint32_t number, Sampler sampler,
                                    Vec16* buffer) {
  using Value = typename Sampler::Value;
  const Sponge sponge(hash, number);
  auto* out = reinterpret_cast<Vec16*>(sponge.output());
  auto* bytes = reinterpret_cast<uint8_t*>(buffer);
  uint32_t left = hash.out.size / sizeof(Vec16), filled = 0;
  sponge.squeeze([&](const State& state) {
    RINGMILL_UNROLL
    for (int i = 0; i < Sampler::kFields; ++i) {
      const int word = i * Sampler::kWidth / 64, shift = i * Sampler::kWidth % 64;
      uint64_t bits = state[word] >> shift;
      if (shift + Sampler::kWidth > 64) bits |= state[word + 1] << (64 - shift);
      const uint32_t field = static_cast<uint32_t>(bits) & Sampler::kMask;
      *reinterpret_cast<Value*>(bytes + filled) = static_cast<Value>(field);
      if (field < sampler.bound) filled += sizeof(Value);
    }
    aliasing_barrier();
    const uint32_t whole = warp::smaller(filled / sizeof(Vec16), left);
    for (uint32_t i = 0; i < whole; ++i) out[i] = buffer[i];
    buffer[0] = buffer[whole];
    aliasing_barrier();
    out += whole, left -= whole, filled %= sizeof(Vec16);
    return left == 0;
  });
}

// An XofSampler's shared memory holds its output, and after that a copy of the block.
template <class XofSampler>
constexpr int kXofSamplerVectors = ceil_div<int>(XofSampler::kWorkBytes + 8 * kMaxRate,
                                                 sizeof(Vec16)) |
                                   1;

// `buffer` is this thread's kXofSamplerVectors of shared memory.
template <class XofSampler>
RINGMILL_DEVICE void sample(const Hash& hash, uint32_t number, XofSampler sampler, Vec16* buffer) {
  const Sponge sponge(hash, number);
  auto* bytes = reinterpret_cast<uint8_t*>(buffer);
  const int size = hash.out.size;
  int filled = 0;
  sponge.squeeze([&](const State& state) {
    store_words(reinterpret_cast<uint64_t*>(bytes + XofSampler::kWorkBytes), state,
                hash.function.rate);
    filled = XofSampler::sample(bytes, filled, size, bytes + XofSampler::kWorkBytes, sampler.bound);
    return filled == size;
  });
  aliasing_barrier();
  auto* out = reinterpret_cast<Vec16*>(sponge.output());
  for (uint32_t i = 0; i < size / sizeof(Vec16); ++i) out[i] = buffer[i];
}

// The eight bytes from `at` on of the input, followed by the suffix and zeros.
RINGMILL_KERNEL_NOINLINE uint64_t padded_word(MessageHash::Input input, uint64_t at) {
  if (at + 8 <= input.head_size) return *reinterpret_cast<const uint64_t*>(input.head + at);
  if (at >= input.head_size && at + 8 <= input.size())
    return load<uint64_t>(input.row.data + (at - input.head_size));
  uint64_t word = 0;
  RINGMILL_UNROLL
  for (int i = 0; i < 8; ++i, ++at) {
    const uint8_t* byte =
        at < input.head_size ? input.head + at : input.row.data + (at - input.head_size);
    word |= uint64_t{at < input.size()    ? *byte
                     : at == input.size() ? kShake256.suffix
                                          : 0}
            << (8 * i);
  }
  return word;
}

RINGMILL_DEVICE void hash(const MessageHash& message, uint32_t item) {
  constexpr int kRate = kShake256.rate;
  const MessageHash::Input input = message.input(item);
  const auto absorb = [&](State& state, uint64_t block) {
    const uint64_t begin = 8 * kRate * block;
    if (begin >= input.head_size && begin + 8 * kRate <= input.size()) {
      const uint8_t* bytes = input.row.data + (begin - input.head_size);
      RINGMILL_UNROLL
      for (int w = 0; w < kRate; ++w) state[w] ^= load<uint64_t>(bytes + 8 * w);
      return;
    }
    RINGMILL_UNROLL
    for (int w = 0; w < kRate; ++w) {
      if (begin + 8 * w <= input.size()) state[w] ^= padded_word(input, begin + 8 * w);
    }
    if (block + 1 == input.blocks()) state[kRate - 1] ^= kPadEnd;
  };
  run_sponge(input.blocks(), absorb, [&](const State& state) {
    store_words(reinterpret_cast<uint64_t*>(message.out.rows[item]), state, message.out.size / 8);
    return true;
  });
}

}  // namespace ringmill::sponge::inline cuda
