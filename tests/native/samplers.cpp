// The rejection samplers against a plain one. A processor picks its fastest form of each, so
// known answers reach only that one. Built once for each target.
#include <algorithm>
#include <cstring>
#include <random>
#include <vector>

#include "check.h"
#include "symmetric/sponge_lanes.hpp"

using namespace ringmill::sponge;

namespace {

using Bytes = std::vector<uint8_t>;
constexpr int kSlack = 128;  // which a sampler may read past a block, and must not write past a row

std::mt19937 generator(1);

template <class UniformSampler>
void append_kept(Bytes& row, const Bytes& block, uint32_t bound) {
  for (int bit = 0; bit < UniformSampler::kFields * UniformSampler::kWidth;
       bit += UniformSampler::kWidth) {
    uint32_t word = 0;
    std::memcpy(&word, &block[bit / 8], sizeof word);
    const uint32_t field = word >> bit % 8 & UniformSampler::kMask;
    for (size_t i = 0; field < bound && i < sizeof(typename UniformSampler::Value); ++i)
      row.push_back(field >> 8 * i);
  }
}

template <class UniformSampler>
void fills_rows(SampleFromBlock sampler, uint32_t bound) {
  for (int size = 16; size <= 1024; size += 16) {
    Bytes row(size + kSlack, 0xa5),
        block(UniformSampler::kFields * UniformSampler::kWidth / 8 + kSlack), expected;
    for (int filled = 0; filled < size;) {
      std::generate(block.begin(), block.end(), [] { return generator(); });
      append_kept<UniformSampler>(expected, block, bound);
      filled = sampler(row.data(), filled, size, block.data(), bound);
      CHECK(filled == std::min<int>(expected.size(), size));
    }
    expected.resize(size), expected.resize(size + kSlack, 0xa5);
    CHECK(row == expected);
  }
}

template <class UniformSampler>
void keeps_what_is_below(UniformSampler sampler) {
  for (const uint32_t bound : {sampler.bound, UniformSampler::kMask / 8, UniformSampler::kMask}) {
    fills_rows<UniformSampler>(uniform_from_block<UniformSampler>, bound);
    fills_rows<UniformSampler>(fastest_uniform_from_block<UniformSampler>(), bound);
  }
}

}  // namespace

int main() {
  keeps_what_is_below(UniformSampler<uint16_t, 12, 12, kShake128.rate>{3329});
  keeps_what_is_below(UniformSampler<uint16_t, 16, 16, kShake128.rate>{5 * 12289});
  keeps_what_is_below(UniformSampler<uint32_t, 24, 23, kShake128.rate>{8380417});
  keeps_what_is_below(UniformSampler<uint8_t, 4, 4, kShake256.rate>{9});
  return report();
}
