// A block as a fibre for each thread. Each runs alone up to its next collective call, and each warp
// up to the block's next barrier, so a missing sync shows as a wrong result. Successive blocks take
// their threads in opposite orders.
#include <ucontext.h>

#include <cstdio>
#include <cstdlib>
#include <memory>
#include <vector>

#include "platform/block.cuh"

namespace ringmill::warp {
namespace {

constexpr int kLanes = 32;
constexpr size_t kStack = 128 << 10;

struct Fibre {
  ucontext_t context;
  uint64_t meetings, barriers;
};

struct Block {
  const std::function<void()>* kernel;
  uint32_t index, count;
  int threads;
  std::vector<uint8_t> shared;
  std::vector<Fibre> fibres;
  int turn = 0;
  Offer offers[2][kLanes] = {};  // of the running warp
};

thread_local Block* current = nullptr;

void run_thread() {
  Block& block = *current;
  (*block.kernel)();
  const Fibre& mine = block.fibres[block.turn];
  expect(mine.meetings == block.fibres[block.turn | (kLanes - 1)].meetings &&
             mine.barriers == block.fibres.back().barriers,
         "threads disagree on the collective calls");
  ++block.turn;
}

void pass_turn(int to) {
  Block& block = *current;
  const int from = std::exchange(block.turn, to);
  swapcontext(&block.fibres[from].context, &block.fibres[to].context);
}

[[gnu::noinline]] void prepare(ucontext_t& fibre, uint8_t* stack, ucontext_t& successor) {
  getcontext(&fibre);
  fibre.uc_stack = {.ss_sp = stack, .ss_flags = 0, .ss_size = kStack};
  fibre.uc_link = &successor;
  makecontext(&fibre, run_thread, 0);
}

}  // namespace

void expect(bool condition, const char* otherwise) {
  if (condition) return;
  std::fprintf(stderr, "emulator: %s\n", otherwise);
  std::abort();
}

int lane() { return block::thread() % kLanes; }
uint32_t index() { return current->index; }
uint32_t count() { return current->count; }
uint8_t* shared_memory() { return current->shared.data(); }

const Offer* exchange(const Offer& mine) {
  Block& block = *current;
  const int turn = block.turn, first = turn / kLanes * kLanes;
  const uint64_t meeting = ++block.fibres[turn].meetings;
  expect(meeting == block.fibres[first].meetings, "lanes disagree on the collective calls");
  Offer* offers = block.offers[meeting % 2];
  offers[lane()] = mine;
  pass_turn(first + (turn + 1) % kLanes);
  return offers;
}

void emulate(const std::function<void()>& kernel, uint32_t blocks, int threads,
             size_t shared_bytes) {
  expect(shared_bytes <= kMaxSharedBytes, "a kernel asks for more shared memory than a block gets");
  expect(threads % kLanes == 0 && threads <= block::kMaxThreads, "a block has a bad size");
  thread_local const auto stacks =
      std::make_unique_for_overwrite<uint8_t[]>(block::kMaxThreads * kStack);
  for (uint32_t index = 0; index < blocks; ++index) {
    Block block = {&kernel,
                   index,
                   blocks,
                   threads,
                   std::vector<uint8_t>(shared_bytes, 0xa5),
                   std::vector<Fibre>(threads)};
    ucontext_t host;
    for (int turn = 0; turn < threads; ++turn) {
      prepare(block.fibres[turn].context, &stacks[turn * kStack],
              turn + 1 < threads ? block.fibres[turn + 1].context : host);
    }
    current = &block;
    swapcontext(&host, &block.fibres[0].context);
    current = nullptr;
    expect(std::ranges::count(block.shared, 0) == std::ssize(block.shared),
           "shared memory was not wiped");
  }
}

}  // namespace ringmill::warp

namespace ringmill::block {

using warp::current;

int thread() { return current->index % 2 == 0 ? current->turn : size() - 1 - current->turn; }
int size() { return current->threads; }

void sync() {
  const int turn = current->turn;
  warp::expect(++current->fibres[turn].barriers == current->fibres[0].barriers,
               "threads disagree on the barriers");
  warp::pass_turn((turn + 1) % size());
}

bool is_shared(const void* address) {
  const auto offset =
      reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(warp::shared_memory());
  return offset < current->shared.size();
}

}  // namespace ringmill::block
