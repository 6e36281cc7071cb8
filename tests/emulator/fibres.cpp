// Runs a thread block on one CPU thread, with a fibre for each CUDA thread. A fibre runs alone up
// to its warp's next collective call, and a warp runs alone up to the block's next barrier, so a
// missing sync shows as a wrong result. Successive blocks run their threads in opposite orders.
#include <ucontext.h>

#include <cstdio>
#include <cstdlib>
#include <memory>
#include <vector>

#include "gpu/block.cuh"

namespace ringmill::warp {
namespace {

constexpr int kLanes = 32, kMaxThreads = 512;
constexpr size_t kStackSize = 128 << 10;

struct Fibre {
  ucontext_t start;
  void* resume[5];  // for __builtin_setjmp: swapcontext would make a system call each time
  bool started;
  uint64_t collectives, barriers;  // how many of each it has reached
};

struct Block {
  const std::function<void()>* kernel;
  uint32_t index, count;
  int threads;
  std::vector<uint8_t> shared;
  std::vector<Fibre> fibres;                   // one for each thread, and a last one for the host
  int running = 0;                             // the index of the fibre that runs
  Contribution contributions[2][kLanes] = {};  // of the running warp's last two collectives
};

thread_local Block* current = nullptr;

// Starts or resumes a fibre.
[[noreturn, gnu::noinline]] void enter(Fibre& fibre) {
  if (std::exchange(fibre.started, true)) __builtin_longjmp(fibre.resume, 1);
  setcontext(&fibre.start);
  std::abort();
}

[[gnu::noinline]] void switch_to(Fibre& to, Fibre& from) {
  if (__builtin_setjmp(from.resume) == 0) enter(to);
}

void run_thread() {
  Block& block = *current;
  (*block.kernel)();
  const Fibre& mine = block.fibres[block.running];
  expect(mine.collectives == block.fibres[block.running | (kLanes - 1)].collectives &&
             mine.barriers == block.fibres[block.threads - 1].barriers,
         "threads disagree on the collective calls");
  enter(block.fibres[++block.running]);
}

void yield_to(int to) {
  Block& block = *current;
  switch_to(block.fibres[to], block.fibres[std::exchange(block.running, to)]);
}

[[gnu::noinline]] void prepare(ucontext_t& start, uint8_t* stack) {
  getcontext(&start);
  start.uc_stack = {.ss_sp = stack, .ss_flags = 0, .ss_size = kStackSize};
  makecontext(&start, run_thread, 0);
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

const Contribution* exchange(const Contribution& mine) {
  Block& block = *current;
  const int running = block.running, first = running / kLanes * kLanes;
  const uint64_t collective = ++block.fibres[running].collectives;
  expect(collective == block.fibres[first].collectives, "lanes disagree on the collective calls");
  Contribution* contributions = block.contributions[collective % 2];
  contributions[lane()] = mine;
  yield_to(first + (running + 1) % kLanes);
  return contributions;
}

void emulate(const std::function<void()>& kernel, uint32_t blocks, int threads,
             size_t shared_bytes) {
  expect(shared_bytes <= kMaxSharedBytes, "a kernel asks for more shared memory than a block gets");
  expect(threads % kLanes == 0 && threads <= kMaxThreads, "a block has a bad size");
  thread_local const auto stacks =
      std::make_unique_for_overwrite<uint8_t[]>(kMaxThreads * kStackSize);
  for (uint32_t index = 0; index < blocks; ++index) {
    Block block = {.kernel = &kernel,
                   .index = index,
                   .count = blocks,
                   .threads = threads,
                   .shared = std::vector<uint8_t>(shared_bytes, 0xa5),
                   .fibres = std::vector<Fibre>(threads + 1)};
    for (int i = 0; i < threads; ++i) prepare(block.fibres[i].start, &stacks[i * kStackSize]);
    block.fibres.back().started = true;
    current = &block;
    switch_to(block.fibres[0], block.fibres.back());
    current = nullptr;
    expect(std::ranges::count(block.shared, 0) == std::ssize(block.shared),
           "shared memory was not wiped");
  }
}

}  // namespace ringmill::warp

namespace ringmill::block {

using warp::current;

int thread() { return current->index % 2 == 0 ? current->running : size() - 1 - current->running; }
int size() { return current->threads; }

void sync() {
  const int running = current->running;
  warp::expect(++current->fibres[running].barriers == current->fibres[0].barriers,
               "threads disagree on the barriers");
  warp::yield_to((running + 1) % size());
}

bool is_shared(const void* address) {
  const auto offset =
      reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(warp::shared_memory());
  return offset < current->shared.size();
}

}  // namespace ringmill::block
