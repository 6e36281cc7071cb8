// A crew, in the sense of common/crew.hpp, of one thread.
#pragma once

#include "platform/memory.hpp"
#include "platform/threads.hpp"
#include "symmetric/sha512_lanes.hpp"

namespace ringmill::RINGMILL_TARGET::crews {

using namespace crew;
using namespace rings;

constexpr bool kOnGpu = false;
constexpr int kWordLanes = kLanes;

using QuarterU8 = uint8_t __attribute__((vector_size(kLanes)));

RINGMILL_INLINE Word get_bytes(const uint8_t* at, int size) {
  if (size == 1) return widen(at);
  if (size == 2) return __builtin_convertvector(load<HalfU16>(at), Word);
  if (size == 4) return load<Word>(at);
  uint32_t words[kLanes];
  RINGMILL_UNROLL
  for (int l = 0; l < kLanes - 1; ++l) words[l] = load<uint32_t>(at + 3 * l);
  words[kLanes - 1] = load<uint32_t>(at + 3 * kLanes - 4) >> 8;
  return load<Word>(words) & 0xffffff;
}

RINGMILL_INLINE void put_bytes(uint8_t* at, int size, Word word) {
  if (size == 1) return store(at, __builtin_convertvector(word, QuarterU8));
  if (size == 2) return store(at, __builtin_convertvector(word, HalfU16));
  if (size == 4) return store(at, word);
  RINGMILL_UNROLL
  for (int l = 0; l < kLanes; l += 2) {
    const uint64_t pair = (word[l] & 0xffffff) | uint64_t{word[l + 1]} << 24;
    std::memcpy(at + 3 * l, &pair, l + 2 < kLanes ? 8 : 6);
  }
}

RINGMILL_INLINE Word bit_pairs(const uint8_t* bytes, int i) {
  uint32_t fields = 0;
  std::memcpy(&fields, bytes + i / 4, kLanes / 4);
  return all(fields) >> (2 * iota<Word>()) & 3;
}

RINGMILL_INLINE void tally(uint32_t* counter, Word word) {
  uint32_t sum = 0;
  for (int l = 0; l < kLanes; ++l) sum += word[l];
  *counter += sum;
}

RINGMILL_INLINE void add_to(uint32_t* counter, uint32_t value) { *counter += value; }
RINGMILL_INLINE Word same(Word a, uint32_t b) { return Word(a == b); }

template <class Weight, class F>
RINGMILL_INLINE void each_ranked(int count, Weight weight, F f) {
  uint32_t before = 0;
  for (int i = 0; i < count; ++i) {
    const uint32_t own = weight(i);
    if (own != 0) f(i, before);
    before += own;
  }
}

RINGMILL_TEAM_CALL void stream_block(uint32_t* out, const uint32_t* key, uint64_t nonce,
                                     uint32_t counter) {
  salsa20::block(*reinterpret_cast<uint32_t(*)[salsa20::kWords]>(out), key, nonce, counter);
}

// `words` is a multiple of 256.
RINGMILL_TEAM_CALL void stream(uint32_t* out, int words, const uint32_t* key, uint64_t nonce) {
  for (int block = 0; block * salsa20::kWords < words; block += kLanes) {
    Word x[salsa20::kWords];
    salsa20::block(x, key, nonce, indices(block));
    RINGMILL_UNROLL
    for (int i = 0; i < salsa20::kWords; i += kLanes) {
      Word tile[kLanes];
      team::unrolled<kLanes>([&](int l, int /*at*/) { tile[l] = x[i + l]; });
      transpose(tile);
      team::unrolled<kLanes>(
          [&](int l, int /*at*/) { put(out + (block + l) * salsa20::kWords + i, tile[l]); });
    }
  }
}

template <class Next>
RINGMILL_INLINE void hash_chains(int count, Next next) {
  constexpr int kAbreast = 16;
  for (int first = 0; first < count; first += kAbreast) {
    sha512::Text texts[kAbreast];
    uint32_t ended = 0;
    for (int step = 0, live = 1; live != 0; ++step) {
      live = 0;
      for (int i = 0; i < kAbreast && first + i < count; ++i) {
        if ((ended >> i & 1) != 0) continue;
        texts[live] = next(first + i, step);
        texts[live].digest != nullptr ? ++live : ended |= 1U << i;
      }
      hash_texts(texts, live);
    }
  }
}

RINGMILL_INLINE uint32_t fetch_add(uint32_t* word, uint32_t value) {
  return __atomic_fetch_add(word, value, __ATOMIC_SEQ_CST);
}

RINGMILL_INLINE void raise(uint32_t* word, uint32_t value) {
  for (uint32_t seen = 0;
       seen < value && !__atomic_compare_exchange_n(word, &seen, value, false, __ATOMIC_SEQ_CST,
                                                    __ATOMIC_SEQ_CST);) {
  }
}

// Runs a job on the calling thread, and a lone item also on the job's spare threads.
template <class Work>
uint64_t run_crews(const Work& work, const Job& job) {
  const Needs& needs = work.needs;
  const uint32_t helpers = job.count != 1                ? 1
                           : needs.helpers < job.threads ? needs.helpers
                                                         : job.threads;
  uint64_t first_failed = kNoItem;  // only the last helper to leave writes it
  Board board = {};
  parallel_for(helpers, helpers, [&](size_t crew) {
    constexpr size_t kForWork = 128 << 10;
    Scratch scratch(needs.desk_bytes + sizeof(uint32_t) * needs.fast_words + needs.own_bytes +
                    kForWork);
    work(job, {scratch.take<uint8_t>(needs.desk_bytes), scratch.take<uint32_t>(needs.fast_words),
               scratch.take<uint8_t>(needs.own_bytes), static_cast<uint32_t>(crew), helpers,
               needs.hand, helpers, &board, &first_failed});
    if (helpers > 1) wipe_stack();
  });
  return first_failed;
}

}  // namespace ringmill::RINGMILL_TARGET::crews
