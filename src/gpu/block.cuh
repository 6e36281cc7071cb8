// The CUDA operations of a thread block of several warps, and the launch of kernels with such
// blocks. tests/emulator/gpu/block.cuh implements the same names on the CPU.
#pragma once

#include "gpu/graph.hpp"
#include "gpu/launch.cuh"
#include "gpu/warp.cuh"

namespace ringmill::block {

// This leaves each thread 128 registers. With 80, spills cost what the further warps gain.
constexpr int kMaxThreads = 512;

// The most device memory that a kernel may use as its workspace, in each slot of the pipeline.
constexpr size_t kMaxWorkspace = 256 << 20;

RINGMILL_DEVICE int thread() { return threadIdx.x; }
RINGMILL_DEVICE int size() { return blockDim.x; }
RINGMILL_DEVICE uint32_t index() { return blockIdx.x; }
RINGMILL_DEVICE uint32_t count() { return gridDim.x; }

// A barrier that every thread must reach. It orders the block's accesses to shared and global
// memory.
RINGMILL_DEVICE void sync() { __syncthreads(); }

// A barrier that also returns whether any thread's flag is set.
RINGMILL_DEVICE bool sync_any(bool flag) { return __syncthreads_or(flag) != 0; }

// The host sets this flag to stop running kernels early. Each source file has its own.
[[maybe_unused]] static __device__ uint32_t stop_flag;
[[maybe_unused]] static RINGMILL_DEVICE bool stop_requested() {
  return *static_cast<volatile uint32_t*>(&stop_flag) != 0;
}

static inline void* stop_flag_address() {
  void* address = nullptr;
  gpu::check(cudaGetSymbolAddress(&address, stop_flag), "loading a kernel");
  return address;
}

RINGMILL_DEVICE uint32_t atomic_add(uint32_t* address, uint32_t value) {
  return atomicAdd(address, value);
}

RINGMILL_DEVICE uint64_t atomic_add(uint64_t* address, uint64_t value) {
  return atomicAdd(reinterpret_cast<unsigned long long*>(address), value);
}

RINGMILL_DEVICE void atomic_xor(uint64_t* address, uint64_t value) {
  atomicXor(reinterpret_cast<unsigned long long*>(address), value);
}

RINGMILL_DEVICE void atomic_max(uint32_t* address, uint32_t value) { atomicMax(address, value); }

// Makes other blocks see this thread's earlier writes before its later ones.
RINGMILL_DEVICE void fence() { __threadfence(); }

// One block signals by adding 1 to a counter, and another waits until that reaches `value`. It then
// sees what was written before the signals. It may wait only for blocks that are already running.
RINGMILL_DEVICE void signal(uint32_t* counter) {
  asm volatile("red.release.gpu.add.u32 [%0], 1;" : : "l"(counter) : "memory");
}

RINGMILL_DEVICE void wait_for(const uint32_t* counter, uint32_t value) {
  for (uint32_t seen = 0; seen < value;)
    asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(seen) : "l"(counter) : "memory");
}

RINGMILL_DEVICE uint32_t mul_high(uint32_t a, uint32_t b) { return __umulhi(a, b); }

// Reads global memory that no thread of the kernel writes.
template <class T>
RINGMILL_DEVICE T read_only(const T* address) {
  return __ldg(address);
}

// Accesses to global memory that are cached in L2 only, for words that would just push tables out
// of L1.
RINGMILL_DEVICE uint32_t load_l2(const uint32_t* address) { return __ldcg(address); }
RINGMILL_DEVICE uint64_t load_l2(const uint64_t* address) { return __ldcg(address); }
RINGMILL_DEVICE void store_l2(uint32_t* address, uint32_t value) { __stcg(address, value); }
RINGMILL_DEVICE void store_l2(uint32_t* address, const uint32_t (&words)[4]) {
  __stcg(reinterpret_cast<uint4*>(address), {words[0], words[1], words[2], words[3]});
}

RINGMILL_DEVICE bool is_shared(const void* address) { return __isShared(address); }

// Returns the pointer, and hides from the compiler where it came from. A pointer that is either to
// shared memory or into a global array needs this: where `is_shared` holds for it, nvcc 13.0 takes
// that whole array to be shared too.
template <class T>
RINGMILL_DEVICE T* hide_address_space(T* pointer) {
  asm("" : "+l"(pointer));
  return pointer;
}

// Returns a pointer to shared memory in a form that tells the compiler its address space.
// __builtin_assume would not do: nvcc applies that to every use of the pointer, in other branches
// too.
template <class T>
RINGMILL_DEVICE T* shared(T* pointer) {
  uint8_t* base = warp::shared_memory();
  const auto offset =
      static_cast<uint32_t>(__cvta_generic_to_shared(pointer) - __cvta_generic_to_shared(base));
  return reinterpret_cast<T*>(base + offset);
}

// sum += a * b on the tensor cores, in the fragment layout of PTX's mma.m16n8k32. a is 16 x 32
// signed bytes, b is 32 x 8 unsigned bytes, and the 32-bit sums wrap. All lanes of a warp must call
// it.
RINGMILL_DEVICE void mma_s8_u8(uint32_t (&sum)[4], const uint32_t (&a)[4], uint64_t b) {
  asm volatile(
      "mma.sync.aligned.m16n8k32.row.col.s32.s8.u8.s32 "
      "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+r"(sum[0]), "+r"(sum[1]), "+r"(sum[2]), "+r"(sum[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(static_cast<uint32_t>(b)),
        "r"(static_cast<uint32_t>(b >> 32)));
}

// mma_s8_u8 with signed bytes in b too.
RINGMILL_DEVICE void mma_s8_s8(uint32_t (&sum)[4], const uint32_t (&a)[4], uint32_t b0,
                               uint32_t b1) {
  asm volatile(
      "mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 "
      "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+r"(sum[0]), "+r"(sum[1]), "+r"(sum[2]), "+r"(sum[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}

// The arguments of __launch_bounds__: the most threads in a block, and how many such blocks must
// fit the registers of a multiprocessor. A kernel may have its own, as a member kLaunchBounds.
struct LaunchBounds {
  int threads, blocks;
};

template <class Kernel>
constexpr LaunchBounds kBoundsOf = {kMaxThreads, 1};
template <class Kernel>
requires requires { Kernel::kLaunchBounds; }
constexpr LaunchBounds kBoundsOf<Kernel> = Kernel::kLaunchBounds;

// A kernel is an object with operator(), passed by value in constant memory.
template <class Kernel>
__global__ void __launch_bounds__(kBoundsOf<Kernel>.threads, kBoundsOf<Kernel>.blocks)
    entry_point(const __grid_constant__ Kernel kernel) {
  kernel();
}

// The shared memory that a block can have on the current device.
inline size_t max_shared_bytes() { return gpu::attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin); }

// How many blocks of the kernel the current device runs at once. This also lifts the kernel's limit
// on dynamic shared memory, so it must come before a `launch` that needs that.
template <class Kernel>
uint32_t capacity(int threads, size_t shared_bytes) {
  gpu::check(cudaFuncSetAttribute(entry_point<Kernel>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                  static_cast<int>(max_shared_bytes())),
             "loading a kernel");
  int blocks_per_multiprocessor = 0;
  gpu::check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(
                 &blocks_per_multiprocessor, entry_point<Kernel>, threads, shared_bytes),
             "sizing a kernel");
  return gpu::attribute(cudaDevAttrMultiProcessorCount) *
         (blocks_per_multiprocessor > 0 ? blocks_per_multiprocessor : 1);
}

template <class Kernel>
void launch(const Kernel& kernel, uint32_t blocks, int threads, size_t shared_bytes,
            gpu::Stream stream) {
  entry_point<<<blocks, threads, shared_bytes, static_cast<cudaStream_t>(stream)>>>(kernel);
  gpu::check(cudaGetLastError(), "launching a kernel");
}

// The same launch, for gpu::Graphs. It refers to `kernel`.
template <class Kernel>
gpu::KernelLaunch describe(const Kernel& kernel, uint32_t blocks, uint32_t threads,
                           size_t shared_bytes) {
  const auto* function = reinterpret_cast<const void*>(entry_point<Kernel>);
  return {function, blocks, threads, shared_bytes, &kernel, sizeof kernel};
}

}  // namespace ringmill::block
