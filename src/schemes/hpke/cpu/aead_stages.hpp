// HPKE's AEAD on the CPU: one record after another, with its blocks side by side in the lanes.
#pragma once

#include "base/threads.hpp"
#include "schemes/hpke/records.hpp"

namespace ringmill::hpke::inline RINGMILL_TARGET {

// A piece of a record stays in the cache between the cipher's pass and the tag's.
constexpr uint64_t kPieceSize = 32 << 10;

// Calls each(offset, size) for the pieces of a text. A long one can be interrupted between them.
template <class Each>
RINGMILL_INLINE void each_piece(uint64_t size, Each each) {
  constexpr uint64_t kBytesPerCheckpoint = 32 * kPieceSize;
  for (uint64_t at = 0; at < size; at += kPieceSize) {
    if (at != 0 && at % kBytesPerCheckpoint == 0) checkpoint();
    each(at, std::min(size - at, kPieceSize));
  }
}

template <class Cipher>
struct AeadStage : AeadInputs {
  void operator()(uint32_t item) const {
    const Texts& t = Texts::of(texts, item);
    if (failed.word(item) == 0) {
      typename Cipher::Key key;
      expand_key<Cipher>(key, item);
      if (!is_opening) return seal(key, t);
      if (open(key, t)) return;
      fail_if(true, failed, item);
    }
    each_piece(t.output.size,
               [&](uint64_t at, uint64_t size) { std::memset(t.output.data + at, 0, size); });
  }

  static void seal(const typename Cipher::Key& key, const Texts& t) {
    auto sum = Cipher::absorb(key, typename Cipher::Sum{}, t.aad, t.aad_size);
    each_piece(t.size, [&](uint64_t at, uint64_t size) {
      Cipher::apply(key, at, t.to + at, t.from + at, size);
      sum = Cipher::absorb(key, sum, t.to + at, size);
    });
    store(t.to + t.size, Cipher::tag(key, sum, t.aad_size, t.size));
  }

  // The tag is checked over a copy of the ciphertext, and that same copy is then decrypted. So the
  // input is read once. The copy of a long ciphertext lies in the output, so that it needs no
  // memory.
  static bool open(const typename Cipher::Key& key, const Texts& t) {
    alignas(kCacheLine) uint8_t own_copy[kPieceSize];
    uint8_t* copy = t.size <= kPieceSize ? own_copy : t.to;
    auto sum = Cipher::absorb(key, typename Cipher::Sum{}, t.aad, t.aad_size);
    each_piece(t.size, [&](uint64_t begin, uint64_t size) {
      // The next step's input is fetched while this one's is absorbed.
      constexpr uint64_t kStep = 1024;
      for (uint64_t at = begin, end = begin + size; at < end; at += kStep) {
        const uint64_t step = std::min(end - at, kStep);
        std::memcpy(copy + at, t.from + at, step);
        for (uint64_t i = 0; i < step; i += kCacheLine) __builtin_prefetch(t.from + at + kStep + i);
        sum = Cipher::absorb(key, sum, copy + at, step);
      }
    });
    if (!is_authentic(Cipher::tag(key, sum, t.aad_size, t.size), t.from + t.size)) return false;
    each_piece(t.size, [&](uint64_t at, uint64_t size) {
      Cipher::apply(key, at, t.to + at, copy + at, size);
    });
    return true;
  }

  bool is_opening;
};

// Seals or opens the texts, and zeroes the outputs of the items that fail.
template <class Cipher>
void run_aead(Stages& stages, const AeadInputs& inputs, bool is_opening) {
  stages.run<1>(AeadStage<Cipher>{inputs, is_opening});
}

}  // namespace ringmill::hpke::inline RINGMILL_TARGET
