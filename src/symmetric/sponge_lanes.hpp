// Runs the sponges of sponge.hpp side by side in vector lanes.
#pragma once

#include "platform/simd_fields.hpp"
#include "symmetric/sponge.hpp"

namespace ringmill::RINGMILL_TARGET::sponges {

using namespace sponge;

void hash(const Hash& hash, uint32_t items);

// take(out, room, block, bound) keeps what it will of a block, and gives the bytes that it wrote.
using Take = int (*)(uint8_t* out, int room, const uint8_t* block, uint32_t bound);
void sift(const Hash& hash, uint32_t items, Take take, uint32_t bound);

template <class Sieve>
void sift(const Hash& hash, uint32_t items, Sieve sieve) {
  using Kept = typename Sieve::Kept;
  const Take take = [](uint8_t* out, int room, const uint8_t* block, uint32_t bound) {
    const int wanted = room / static_cast<int>(sizeof(Kept));
    int count = 0;
    for (int i = 0; i * kLanes32 < Sieve::kFields && count < wanted; ++i) {
      U32 fields = get_fields<Sieve::kWidth>(block, i) & Sieve::kMask;
      if constexpr (Sieve::kFields % kLanes32 != 0)
        fields = iota<I32>() < Sieve::kFields - i * kLanes32 ? fields : splat<U32>(bound);
      count +=
          keep_below_vartime(reinterpret_cast<Kept*>(out) + count, wanted - count, fields, bound);
    }
    return count * static_cast<int>(sizeof(Kept));
  };
  sift(hash, items, take, sieve.bound);
}

}  // namespace ringmill::RINGMILL_TARGET::sponges
