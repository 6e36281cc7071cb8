// A warp's way between packed ring elements in global memory, at any alignment, and coefficients.
// Accesses are whole aligned words, except that no byte outside the element is touched. Leaks
// nothing.
#pragma once

#include "platform/warp_batch.cuh"
#include "ring/mod2048.hpp"

namespace ringmill::mod2048 {

// Lane l holds groups l, l + 32, ... of eight coefficients, two to a word.
constexpr int kGroupsPerLane = ceil_div(kMaxDegree, 8 * 32);

// Calls visit(i, group) for each of the lane's groups, up to a multiple of 16 coefficients.
template <class Visit>
RINGMILL_DEVICE void for_each_group(int n, Visit visit) {
  RINGMILL_UNROLL
  for (int i = 0; i < kGroupsPerLane; ++i) {
    const int group = 32 * i + warp::lane();
    if (group < 2 * ceil_div(n, 16)) visit(i, group);
  }
}

// The constructor starts all of a lane's loads, so work that comes before the first use hides them.
class PackedElement {
 public:
  RINGMILL_DEVICE PackedElement(const uint8_t* bytes, int n)
      : skew_(static_cast<int>(reinterpret_cast<uintptr_t>(bytes) % 4)) {
    const int size = packed_size(n), whole = (skew_ + size) / 4;
    uint32_t head = 0, tail = 0;
    RINGMILL_UNROLL
    for (int i = 0; i < 4; ++i) {
      if (i >= skew_) head |= uint32_t{bytes[i - skew_]} << (8 * i);
      if (4 * whole + i < skew_ + size) tail |= uint32_t{bytes[4 * whole + i - skew_]} << (8 * i);
    }
    const auto* aligned = reinterpret_cast<const uint32_t*>(bytes - skew_);
    RINGMILL_UNROLL
    for (int i = 0; i < kGroupsPerLane; ++i) {
      RINGMILL_UNROLL
      for (int j = 0; j < 4; ++j) {
        const int at = start(i) / 4 + j;
        const bool first = i == 0 && j == 0 && at == 0;
        words_[i][j] = first ? head : at == whole ? tail : 0;
        if (at < whole && !first) words_[i][j] = aligned[at];
      }
    }
  }

  // The lane's group number i. Coefficients from n on are the fill bits, then zero.
  RINGMILL_DEVICE warp::Quad operator[](int i) const {
    const uint32_t selector = 0x0123 + 0x1111 * (start(0) % 4);
    const uint32_t* w = words_[i];
    const uint32_t a = warp::pick_bytes(w[0], w[1], selector),
                   b = warp::pick_bytes(w[1], w[2], selector);
    const uint32_t c = warp::pick_bytes(w[2], w[3], selector);
    const auto pair = [](uint32_t top) { return (top >> 21) | ((top << 6) & (kMask << 16)); };
    return {{pair(a), pair((a << 22) | (b >> 10)), pair((b << 12) | (c >> 20)), pair(c << 2)}};
  }

 private:
  RINGMILL_DEVICE int start(int i) const { return skew_ + kBits * warp::lane() + kBits * 32 * i; }

  int skew_;
  uint32_t words_[kGroupsPerLane][4];
};

// Collective. Packs a row of wide coefficients; each lane makes whole words of the output.
RINGMILL_DEVICE void write_packed(uint8_t* bytes, const uint16_t* row, int n) {
  warp::sync();
  const int size = packed_size(n), skew = static_cast<int>(reinterpret_cast<uintptr_t>(bytes) % 4);
  const auto word_at = [=](int at) {  // 47663 is 2^19 / 11, rounded up
    const uint32_t bit = 8 * at, first = bit * 47663 >> 19, shift = bit - kBits * first;
    const uint16_t* c = row + first;
    return swap_bytes((c[0] * 2048U + c[1]) << (10 + shift) |
                      (c[2] * 2048U + c[3]) >> (12 - shift));
  };
  const int head = -skew & 3, words = (size - head) / 4;
  for (int i = warp::lane(); i < words; i += 32) {
    reinterpret_cast<uint32_t*>(bytes + head)[i] = word_at(head + 4 * i);
  }
  const int at = warp::lane() < head ? warp::lane() : warp::lane() + 4 * words;
  if (at < size) bytes[at] = static_cast<uint8_t>(word_at(at));
  warp::sync();
}

}  // namespace ringmill::mod2048
