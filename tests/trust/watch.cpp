#include "watch.hpp"

#include <pthread.h>
#include <ucontext.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <latch>
#include <map>
#include <mutex>
#include <new>
#include <thread>

#include "base/memory.hpp"
#include "base/threads.hpp"
#include "gpu/runtime.hpp"

namespace trust {
namespace {

struct Block {
  Region region;
  size_t size;
};

struct State {
  std::recursive_mutex mutex;
  std::map<const uint8_t*, Block> blocks;
  std::deque<MemoryImage> freed;
  Fault fault;
  bool injected = false;
};

State& state() {
  alignas(State) static uint8_t room[sizeof(State)];
  static State* const lasting = new (room) State;
  return *lasting;
}

std::atomic<bool> watching{false};
alignas(64) uint8_t stack[256 << 10];
constexpr uint8_t kStackFill = 0xa5;

// While one exists, what this thread allocates is not counted as the library's. That leaves out
// this file's own allocations, and CUDA's.
class Untracked {
 public:
  Untracked() { ++depth_; }
  ~Untracked() { --depth_; }
  static bool is_library() { return watching && depth_ == 0; }

 private:
  static inline thread_local int depth_ = 0;
};

bool should_fail(bool is_cuda) {
  const std::lock_guard lock(state().mutex);
  Fault& fault = state().fault;
  if (is_cuda ? fault.kind < Fault::cuda : fault.kind != Fault::allocation) return false;
  const bool now = fault.kind == Fault::cuda_permanent ? fault.after-- <= 0 : fault.after-- == 0;
  return state().injected |= now, now;
}

Bytes read(const uint8_t* data, Block block) {
  if (block.region != Region::device) return {data, data + block.size};
  Bytes copy(block.size);
  const ringmill::gpu::UseDevice use(0);
  ringmill::gpu::synchronize_device();  // the wiping of a freed buffer is only queued
  expect(ringmill_copy(copy.data(), data, block.size, 0) == RINGMILL_OK, "device memory is read");
  return copy;
}

void remember(const void* data, Block block) {
  const Untracked untracked;
  const std::lock_guard lock(state().mutex);
  state().blocks[static_cast<const uint8_t*>(data)] = block;
}

void forget(const void* data) {
  const Untracked untracked;
  const std::lock_guard lock(state().mutex);
  const auto node = state().blocks.extract(static_cast<const uint8_t*>(data));
  if (!node) return;
  const Region region = node.mapped().region == Region::heap ? Region::freed : node.mapped().region;
  state().freed.push_back({region, state().freed.size(), read(node.key(), node.mapped())});
}

// Runs body() on the given stack. Every run starts with the same registers.
void run_on(std::span<uint8_t> memory, const std::function<void()>& body) {
  static thread_local const std::function<void()>* current;
  ucontext_t here, there;
  getcontext(&there);
#ifdef __x86_64__
  std::fill_n(there.uc_mcontext.gregs, REG_RSP, 0);
#elif defined(__aarch64__)
  std::ranges::fill(there.uc_mcontext.regs, 0);
  std::memset(there.uc_mcontext.__reserved + offsetof(fpsimd_context, vregs), 0,
              sizeof(fpsimd_context::vregs));
#endif
  there.uc_stack = {.ss_sp = memory.data(), .ss_flags = 0, .ss_size = memory.size()};
  there.uc_link = &here;
  current = &body;
  makecontext(
      &there, [] { (*current)(); }, 0);
  swapcontext(&here, &there);
}

// Runs body() away from the watched stack. What malloc leaves on a stack depends on the heap's
// history, and would be mistaken for a trace of a secret.
template <class Body>
void on_other_stack(Body body) {
  alignas(64) static uint8_t other[sizeof stack];
  const auto* frame = static_cast<const uint8_t*>(__builtin_frame_address(0));
  std::begin(stack) <= frame&& frame < std::end(stack) ? run_on(other, std::ref(body)) : body();
}

void* allocate(size_t size, size_t alignment) {
  const bool ours = Untracked::is_library();
  if (ours && should_fail(false)) throw std::bad_alloc();
  void* data = nullptr;
  on_other_stack([&] {
    if (posix_memalign(&data, alignment, size) != 0 || !ours) return;
    std::memset(data, 0, size);
    remember(data, {Region::heap, size});
  });
  return data != nullptr ? data : throw std::bad_alloc();
}

void release(void* data) {
  on_other_stack([=] {
    forget(data);
    std::free(data);
  });
}

// A function of the CUDA runtime. All that are wrapped take integers and pointers alone.
using Word = uintptr_t;
using CudaFunction = int(Word, Word, Word, Word, Word);
constexpr int kCudaNoMemory = 2, kCudaLaunchFailure = 719;

template <class Call>
int cuda_call(int error, Call call) {
  const bool fails = Untracked::is_library() && should_fail(true);
  const Untracked untracked;
  return fails ? error : call();
}

// A wait that fails has still waited: after a fault, a device does no more work.
template <class Call>
int cuda_wait(Call call) {
  const int status = (Untracked(), call());
  return cuda_call(kCudaLaunchFailure, [=] { return status; });
}

template <class Call>
int cuda_allocate(Region region, Word address, size_t size, Call call) {
  const int status = cuda_call(kCudaNoMemory, call);
  if (status == 0 && Untracked::is_library())
    remember(*reinterpret_cast<void**>(address), {region, size});
  return status;
}

template <class Call>
int cuda_free(Word address, Call call) {
  forget(reinterpret_cast<void*>(address));
  return Untracked(), call();
}

}  // namespace

Outcome watch(const std::function<ringmill_status()>& body, Fault fault) {
  ringmill_status status = RINGMILL_OK;
  std::ranges::fill(stack, kStackFill);
  state().freed.clear(), state().fault = fault, state().injected = false;
  entropy_fails = fault.kind == Fault::entropy;
  const std::function<void()> run = [&] { ringmill::wipe_registers(), status = body(); };
  watching = true;
  run_on(stack, run);
  watching = entropy_fails = false;
  const auto* deepest =
      std::ranges::find_if(stack, [](uint8_t byte) { return byte != kStackFill; });
  return {status, state().injected || status == RINGMILL_NO_RANDOMNESS,
          static_cast<size_t>(std::end(stack) - deepest)};
}

std::vector<MemoryImage> images() {
  std::vector<MemoryImage> all(state().freed.begin(), state().freed.end());
  all.push_back({Region::stack, 0, {stack, std::end(stack)}});
  for (const auto& [data, block] : state().blocks)
    all.push_back({block.region, reinterpret_cast<uintptr_t>(data), read(data, block)});
  return all;
}

size_t live_blocks() { return state().blocks.size(); }

void watch_workers(unsigned threads) {
  const std::thread::id caller = std::this_thread::get_id();
  std::latch all_here(threads);
  watch([&] {
    ringmill::parallel_for(threads, threads, [&](size_t /*task*/) {
      all_here.arrive_and_wait();
      const auto* top = static_cast<const uint8_t*>(__builtin_frame_address(0));
      constexpr size_t kDepth = 128 << 10;
      if (std::this_thread::get_id() != caller)
        remember(top - kDepth, {Region::worker_stack, kDepth});
    });
    return RINGMILL_OK;
  });
}

const char* name_of(Region region) {
  constexpr const char* kNames[] = {"the stack",     "the heap",      "freed memory",
                                    "pinned memory", "device memory", "a worker's stack"};
  return kNames[static_cast<int>(region)];
}

}  // namespace trust

using namespace trust;

void* operator new(size_t size) { return allocate(size, alignof(max_align_t)); }
void* operator new(size_t size, std::align_val_t to) {
  return allocate(size, static_cast<size_t>(to));
}
void operator delete(void* data) noexcept { release(data); }
void operator delete(void* data, size_t /*size*/) noexcept { release(data); }
void operator delete(void* data, std::align_val_t /*to*/) noexcept { release(data); }

// tests/trust/CMakeLists.txt reads these names. A build with no GPU has none of the real ones.
// NOLINTBEGIN(bugprone-macro-parentheses,bugprone-reserved-identifier)
#define WRAP(name, how, ...)                                                            \
  extern "C" [[gnu::weak]] CudaFunction __real_##name;                                  \
  extern "C" int __wrap_##name(Word a, Word b, Word c, Word d, Word e) {                \
    return how(__VA_ARGS__ __VA_OPT__(, )[=] { return __real_##name(a, b, c, d, e); }); \
  }
// NOLINTEND(bugprone-macro-parentheses,bugprone-reserved-identifier)
WRAP(cudaMallocFromPoolAsync, cuda_allocate, Region::device, a, b)
WRAP(cudaHostAlloc, cuda_allocate, Region::pinned, a, b)
WRAP(cudaFreeAsync, cuda_free, a)
WRAP(cudaFreeHost, cuda_free, a)
WRAP(cudaStreamSynchronize, cuda_wait)
WRAP(cudaDeviceSynchronize, cuda_wait)
WRAP(cudaGetLastError, cuda_wait)
WRAP(cudaDeviceGetAttribute, cuda_call, kCudaLaunchFailure)
WRAP(cudaMemcpyAsync, cuda_call, kCudaLaunchFailure)
WRAP(cudaMemsetAsync, cuda_call, kCudaLaunchFailure)
WRAP(cudaSetDevice, cuda_call, kCudaLaunchFailure)
WRAP(cudaStreamCreateWithPriority, cuda_call, kCudaNoMemory)
WRAP(cudaMemPoolCreate, cuda_call, kCudaNoMemory)
WRAP(cudaMalloc, cuda_call, kCudaNoMemory)
WRAP(cudaFree, cuda_wait)
WRAP(cudaGraphCreate, cuda_call, kCudaNoMemory)
WRAP(cudaGraphAddKernelNode, cuda_call, kCudaLaunchFailure)
WRAP(cudaGraphInstantiateWithFlags, cuda_call, kCudaNoMemory)
WRAP(cudaGraphExecKernelNodeSetParams, cuda_call, kCudaLaunchFailure)
WRAP(cudaGraphLaunch, cuda_call, kCudaLaunchFailure)
