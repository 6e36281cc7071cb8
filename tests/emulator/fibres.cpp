// A warp as 32 fibres. Each runs alone up to the next collective call, so a missing sync shows as a
// wrong result. Successive warps take their lanes in opposite orders.
#include <ucontext.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

#include "platform/warp.cuh"

namespace ringmill::warp {
namespace {

constexpr int kLanes = 32;
constexpr size_t kStack = 128 << 10;

struct Warp {
  const std::function<void()>* kernel;
  uint32_t index, count;
  std::vector<uint8_t> shared;
  int turn = 0;
  ucontext_t host = {}, fibres[kLanes] = {};
  uint64_t meetings[kLanes] = {};
  Offer offers[2][kLanes] = {};
};

thread_local Warp* current = nullptr;

void expect(bool condition, const char* otherwise) {
  if (condition) return;
  std::fprintf(stderr, "emulator: %s\n", otherwise);
  std::abort();
}

void run_lane() {
  Warp& warp = *current;
  (*warp.kernel)();
  expect(warp.meetings[warp.turn] == warp.meetings[kLanes - 1],
         "lanes disagree on the collective calls");
  ++warp.turn;
}

[[gnu::noinline]] void prepare(ucontext_t& fibre, uint8_t* stack, ucontext_t& successor) {
  getcontext(&fibre);
  fibre.uc_stack = {.ss_sp = stack, .ss_flags = 0, .ss_size = kStack};
  fibre.uc_link = &successor;
  makecontext(&fibre, run_lane, 0);
}

}  // namespace

int lane() { return current->index % 2 == 0 ? current->turn : kLanes - 1 - current->turn; }
uint32_t index() { return current->index; }
uint32_t count() { return current->count; }
uint8_t* shared_memory() { return current->shared.data(); }

const Offer* exchange(const Offer& mine) {
  Warp& warp = *current;
  const int turn = warp.turn;
  Offer* offers = warp.offers[++warp.meetings[turn] % 2];
  expect(warp.meetings[turn] == warp.meetings[0], "lanes disagree on the collective calls");
  offers[lane()] = mine;
  warp.turn = (turn + 1) % kLanes;
  swapcontext(&warp.fibres[turn], &warp.fibres[warp.turn]);
  return offers;
}

void emulate(const std::function<void()>& kernel, uint32_t warps, size_t shared_bytes) {
  expect(shared_bytes <= 48 << 10, "a kernel asks for more shared memory than a block gets");
  std::vector<uint8_t> stacks(kLanes * kStack);
  for (uint32_t index = 0; index < warps; ++index) {
    Warp warp = {&kernel, index, warps, std::vector<uint8_t>(shared_bytes, 0xa5)};
    for (int turn = 0; turn < kLanes; ++turn) {
      prepare(warp.fibres[turn], &stacks[turn * kStack],
              turn + 1 < kLanes ? warp.fibres[turn + 1] : warp.host);
    }
    current = &warp;
    swapcontext(&warp.host, &warp.fibres[0]);
    current = nullptr;
    expect(std::ranges::count(warp.shared, 0) == std::ssize(warp.shared),
           "shared memory was not wiped");
  }
}

}  // namespace ringmill::warp
