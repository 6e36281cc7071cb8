#include "schemes/common/line_steps.hpp"

namespace ringmill::RINGMILL_TARGET::lines {

uint64_t run(Line::Program program, const Recipe& recipe, Operation operation, const Job& job) {
  // As many items as fill the widest lanes, if they stay within the second cache.
  constexpr uint32_t kMostItems = 8, kMostBytes = 704 << 10, kForDesks = 64 << 10;
  alignas(kCacheLine) uint8_t nowhere[1];
  const Appetite each = Line::work(program, recipe, operation, job, {nowhere, nowhere}, {});
  auto capacity = static_cast<uint32_t>(std::min<uint64_t>(job.count, kMostItems));
  while (capacity > 1 && capacity * (each.open + each.secret) > kMostBytes) capacity /= 2;

  Scratch scratch(capacity * (each.open + each.secret) + kForDesks);
  uint64_t first_failed = kNoItem;
  Tray tray = {.open = scratch.take<uint8_t>(capacity * each.open),
               .secret = scratch.take<uint8_t>(capacity * each.secret + kCacheLine),
               .capacity = capacity,
               .first_failed = &first_failed};
  for (; tray.first < job.count; tray.first += capacity) {
    tray.count = std::min<uint64_t>(capacity, job.count - tray.first);
    Line::work(program, recipe, operation, job, tray, {});
  }
  return first_failed;
}

}  // namespace ringmill::RINGMILL_TARGET::lines
