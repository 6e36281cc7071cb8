// Sponges that share lanes in a Group against the same hashes run one after another, for inputs and
// outputs on both sides of every block boundary. Built once for each target.
#include <algorithm>
#include <random>
#include <vector>

#include "check.h"
#include "symmetric/sponge_lanes.hpp"

using namespace ringmill;
using namespace ringmill::sponge;

namespace {

using Bytes = std::vector<uint8_t>;
using Sampler = UniformSampler<uint16_t, 12, 12, kShake128.rate>;
constexpr uint32_t kItems = 8, kStride = 8 << 10;

std::mt19937 generator(1);

uint32_t below(uint32_t limit) { return generator() % limit; }

Group::Part random_part(Bytes& inputs, Bytes& enabled) {
  constexpr Function kFunctions[] = {kSha3_256, kSha3_512, kShake128, kShake256};
  const bool samples = below(3) == 0;
  const RowSpan rows = {inputs.data(), kStride};
  return {{.out = {{}, samples ? 16 + 16 * below(32) : 8 + 8 * below(50)},
           .function = samples ? kShake128 : kFunctions[below(4)],
           .prefix = static_cast<uint8_t>(below(2) * below(256)),
           .first = {rows, 8 * below(45)},
           .second = {rows + 1024, 8 * below(20)},
           .tag = {.size = 2,
                   .rows = static_cast<int>(1 + below(3)),
                   .columns = static_cast<int>(1 + below(3)),
                   .row_step = 256,
                   .column_step = 1},
           .enabled = below(2) == 0 ? RowSpan{enabled.data(), 4} : RowSpan{}},
          samples ? fastest_uniform_from_block<Sampler>() : nullptr,
          1000 + below(3000)};
}

}  // namespace

int main() {
  Bytes inputs(kItems * kStride), enabled(4 * kItems);
  std::ranges::generate(inputs, [] { return below(256); });
  for (int round = 0; round < 1000; ++round) {
    const uint32_t items = 1 + below(kItems);
    for (uint32_t i = 0; i < kItems; ++i) enabled[4 * i] = below(2);
    Bytes apart(2 * kItems * kStride), together = apart;
    Group group;
    for (size_t at = 0; !group.is_full(); at += kItems * kStride) {
      Group::Part part = random_part(inputs, enabled);
      part.hash.out.rows = {&apart[at], kStride};
      part.sample ? sample(part.hash, items, part.sample, part.bound) : hash(part.hash, items);
      part.hash.out.rows = {&together[at], kStride};
      group.add(part);
    }
    group.run(items);
    CHECK(together == apart);
  }
  return report();
}
