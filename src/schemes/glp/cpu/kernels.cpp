#include "schemes/glp/kernels.hpp"

#include <optional>

#include "schemes/glp/keygen.hpp"
#include "schemes/glp/sign.hpp"
#include "schemes/glp/verify.hpp"

namespace ringmill::RINGMILL_TARGET {
namespace {

// Signing reads a message for the masks and again for each challenge. Unless the seed is fresh, a
// change in between would put one mask under two challenges, which reveals the key. So it reads
// copies. Inlined, its large frame would put the other operations below the stack that is wiped.
[[gnu::noinline]] uint64_t sign_copies(const glps::Sign& sign, const Job& job) {
  constexpr uint64_t kMostItems = 256, kOnStack = 16 << 10, kMostBytes = 1 << 20;
  const Rows& messages = job.columns[kInput];
  uint64_t first_failed = kNoItem;
  for (uint64_t first = 0, count = 0; first < job.count; first += count) {
    Row rows[kMostItems];
    uint64_t size = 0;
    for (count = 0; count < kMostItems && first + count < job.count && size < kMostBytes; ++count) {
      rows[count] = messages[first + count];
      size += rows[count].size != kBadSize ? rows[count].size : 0;
    }
    uint8_t small[kOnStack];
    std::optional<SecretBuffer> large;
    uint8_t *copy = size <= kOnStack ? small : large.emplace(size).data(), *next = copy;
    uint8_t* starts[kMostItems];
    uint64_t sizes[kMostItems];
    for (uint64_t i = 0; i < count; ++i) {
      starts[i] = next, sizes[i] = rows[i].size;
      if (sizes[i] != kBadSize) next = std::copy_n(rows[i].data, sizes[i], next);
    }
    Job part = job.slice(first, count);
    part.columns[kInput] = Rows::at(starts, sizes);
    const uint64_t failed = crews::run_crews(sign, part);
    if (failed != kNoItem && first_failed == kNoItem) first_failed = first + failed;
    wipe(copy, size);
    wipe_stack();  // the caller's would not reach below this large frame
  }
  return first_failed;
}

uint64_t run(const glp::Set& set, const ring::Ring& ring, Operation operation, const Job& job) {
  if (operation == Operation::keygen) return crews::run_crews(glps::Keygen(set, ring, kCpu), job);
  if (operation == Operation::verify) return crews::run_crews(glps::Verify(set, ring, kCpu), job);
  const glps::Sign sign(set, ring, kCpu);
  return job.columns[kRandomness].present ? sign_copies(sign, job) : crews::run_crews(sign, job);
}

}  // namespace

const glp::CpuKernels kGlpKernels = {run};

}  // namespace ringmill::RINGMILL_TARGET
