#include "ring/wide/host/item_memory.hpp"

namespace ringmill::ring::wide {

constexpr size_t kMaxKept = 64 << 20;

ItemMemory::ItemMemory(Scratch::Purpose purpose, size_t size)
    : data_(size > kMaxKept
                ? own_.emplace(size).data()
                : kept_.emplace(purpose, round_up(size, kCacheLine)).take<uint8_t>(size)) {}

}  // namespace ringmill::ring::wide
