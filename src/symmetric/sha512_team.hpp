// SHA-512 for code that runs on teams (kernel/team.hpp): many independent chains of hashes, one in
// each vector lane on the CPU and in each thread on a GPU.
//
//   hash_chains(count, next)
//     Collective, and ends with a sync. For each chain i below `count`, hashes the Messages
//     next(i, 0), next(i, 1), ... until one has a null digest. Each digest is written before the
//     chain's next call, so a Message may depend on the hashes before it. One thread makes all the
//     calls for a chain.
//
// CT: leaks the lengths of the chains and of their Messages.
#pragma once

#include "kernel/team.hpp"
#include "symmetric/sha512.hpp"
#ifdef RINGMILL_ON_CPU
#include "symmetric/sha512_lanes.hpp"
#else
#include "kernel/warp_cursor.cuh"
#endif

namespace ringmill::sha512::inline RINGMILL_TARGET {

#ifdef RINGMILL_ON_CPU

template <class Next>
RINGMILL_INLINE void hash_chains(int count, Next next) {
  constexpr int kChainsAtOnce = 16;
  for (int first = 0; first < count; first += kChainsAtOnce) {
    Message messages[kChainsAtOnce];
    uint32_t ended = 0;
    for (int step = 0, live = 1; live != 0; ++step) {
      live = 0;
      for (int i = 0; i < kChainsAtOnce && first + i < count; ++i) {
        if ((ended >> i & 1) != 0) continue;
        messages[live] = next(first + i, step);
        messages[live].digest != nullptr ? ++live : ended |= 1U << i;
      }
      sha512_batch(messages, live);
    }
  }
}

#else

RINGMILL_KERNEL_NOINLINE void hash_message(const Message& message) {
  uint64_t spare[16];
  hash(message, spare, [] {});
  warp::wipe(spare);
}

template <class Next>
RINGMILL_DEVICE void hash_chains(int count, Next next) {
  team::each_word(count, [&](int i) {
    RINGMILL_ROLLED
    for (int step = 0;; ++step) {
      const Message message = next(i, step);
      if (message.digest == nullptr) break;
      hash_message(message);
    }
  });
  team::sync();
}

#endif

}  // namespace ringmill::sha512::inline RINGMILL_TARGET
