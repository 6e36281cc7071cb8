// The rejection samplers against a plain one. A processor picks one of the two for AVX-512, so
// known answers reach only that one. Built once for each target.
#include <algorithm>
#include <cstring>
#include <random>
#include <vector>

#include "check.h"
#include "symmetric/sponge_lanes.hpp"

using namespace ringmill::RINGMILL_TARGET::sponges;

namespace {

using Bytes = std::vector<uint8_t>;
constexpr int kSlack = 128;  // which a sampler may read past a block, and must not write past a row

std::mt19937 generator(1);

template <class Sieve>
void append_kept(Bytes& row, const Bytes& block, uint32_t bound) {
  for (int bit = 0; bit < Sieve::kFields * Sieve::kWidth; bit += Sieve::kWidth) {
    uint32_t word = 0;
    std::memcpy(&word, &block[bit / 8], sizeof word);
    const uint32_t field = word >> bit % 8 & Sieve::kMask;
    for (size_t i = 0; field < bound && i < sizeof(typename Sieve::Kept); ++i)
      row.push_back(field >> 8 * i);
  }
}

template <class Sieve>
void fills_rows(Pick sampler, uint32_t bound) {
  for (int size = 16; size <= 1024; size += 16) {
    Bytes row(size + kSlack, 0xa5), block(Sieve::kFields * Sieve::kWidth / 8 + kSlack), expected;
    for (int filled = 0; filled < size;) {
      std::generate(block.begin(), block.end(), [] { return generator(); });
      append_kept<Sieve>(expected, block, bound);
      filled = sampler(row.data(), filled, size, block.data(), bound);
      CHECK(filled == std::min<int>(expected.size(), size));
    }
    expected.resize(size), expected.resize(size + kSlack, 0xa5);
    CHECK(row == expected);
  }
}

template <class Sieve>
void keeps_what_is_below(Sieve sieve) {
  for (const uint32_t bound : {sieve.bound, Sieve::kMask / 8, Sieve::kMask}) {
    fills_rows<Sieve>(take<Sieve>, bound);
#if RINGMILL_VECTOR_BYTES == 64
    if constexpr (sizeof(typename Sieve::Kept) <= 2) {
      if (compresses_narrow_lanes()) fills_rows<Sieve>(take_narrow<Sieve>, bound);
    }
#endif
  }
}

}  // namespace

int main() {
  keeps_what_is_below(Sieve<uint16_t, 12, 12, kShake128.rate>{3329});
  keeps_what_is_below(Sieve<uint16_t, 16, 16, kShake128.rate>{5 * 12289});
  keeps_what_is_below(Sieve<uint32_t, 24, 23, kShake128.rate>{8380417});
  keeps_what_is_below(Sieve<uint8_t, 4, 4, kShake256.rate>{9});
  return report();
}
