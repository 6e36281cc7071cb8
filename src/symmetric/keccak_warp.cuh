// Keccak-f[1600] (keccak.hpp) by a whole warp, with one word of the state in each of 25 lanes.
//
// On an H100 it takes 2.1 microseconds where one thread takes 5.5, but it occupies many more of the
// GPU's resources. So it is for batches that leave the GPU mostly idle.
// CT: leaks nothing.
#pragma once

#include "kernel/subwarp.hpp"
#include "symmetric/keccak.hpp"

namespace ringmill::cuda::keccak {

RINGMILL_TABLE RhoOffsets kRhoOffsets;

class WarpPermutation {
 public:
  // Theta exchanges words through shared memory, which takes fewer steps than shuffles do. There
  // each column has its five words and a gap, so that it can be read as aligned pairs.
  static constexpr uint32_t kColumnWords = 6, kSharedBytes = 5 * kColumnWords * sizeof(uint64_t);

  RINGMILL_DEVICE explicit WarpPermutation(uint8_t* shared)
      : columns_(reinterpret_cast<uint64_t*>(shared)),
        x_(Warp::rank() % 5),
        y_(Warp::rank() / 5 % 5),
        rho_(kRhoOffsets.of[x_ + 5 * y_]),
        round_constant_(kRoundConstants.of[Warp::rank() % kRounds]) {}

  // Collective. Lane i gives word i of the state, and gets that word of the permuted state. The
  // words of the last seven lanes mean nothing.
  RINGMILL_DEVICE uint64_t operator()(uint64_t word) const {
    const int lane = Warp::rank(), left = (x_ + 4) % 5, right = (x_ + 1) % 5;
    const int sources[] = {pi_source(x_), pi_source(x_ + 1), pi_source(x_ + 2)};
    RINGMILL_ROLLED
    for (int first = 0; first < kRounds; first += 4) {
      RINGMILL_UNROLL
      for (int r = first; r < first + 4; ++r) {
        if (lane < kWords) columns_[kColumnWords * x_ + y_] = word;
        warp::sync();
        word ^= parity(left) ^ rotate_left64(parity(right), 1);  // theta
        word = word << rho_ | word >> (-rho_ & 63);              // rho
        const uint64_t a = warp::broadcast(word, sources[0]);    // pi
        const uint64_t b = warp::broadcast(word, sources[1]), c = warp::broadcast(word, sources[2]);
        const uint64_t round_constant = warp::broadcast(round_constant_, r);
        word = a ^ (~b & c) ^ (lane == 0 ? round_constant : 0);  // chi and iota
        warp::sync();
      }
    }
    return word;
  }

 private:
  struct alignas(16) Pair {
    uint64_t first, second;
  };

  RINGMILL_DEVICE uint64_t parity(int x) const {
    const uint64_t* column = columns_ + kColumnWords * x;
    const Pair a = reinterpret_cast<const Pair*>(column)[0],
               b = reinterpret_cast<const Pair*>(column)[1];
    return a.first ^ a.second ^ b.first ^ b.second ^ column[4];
  }

  // The word that pi moves to (x, y): word (x + 3y, x).
  RINGMILL_DEVICE int pi_source(int x) const { return (x + 3 * y_) % 5 + 5 * (x % 5); }

  uint64_t* const columns_;
  const int x_, y_, rho_;
  const uint64_t round_constant_;  // lane r has that of round r
};

}  // namespace ringmill::cuda::keccak
