// src/gpu/block.cuh for the CPU.
#pragma once

#include <utility>

#include "gpu/graph.hpp"
#include "gpu/launch.cuh"

namespace ringmill::block {

constexpr int kMaxThreads = 128;  // fewer than on a GPU, so that small rings take several rounds

constexpr size_t kMaxWorkspace = 2 << 20;

int thread();
int size();
inline uint32_t index() { return warp::index(); }
inline uint32_t count() { return warp::count(); }
void sync();
bool is_shared(const void* address);

inline bool sync_any(bool flag) {
  static thread_local bool any;  // a block's fibres share one thread
  any = false, sync();
  any |= flag, sync();
  const bool found = any;
  return sync(), found;
}

inline uint32_t stop_flag = 0;
inline bool stop_requested() { return stop_flag != 0; }
inline void* stop_flag_address() { return &stop_flag; }

inline uint32_t atomic_add(uint32_t* address, uint32_t value) {
  return std::exchange(*address, *address + value);
}

inline uint64_t atomic_add(uint64_t* address, uint64_t value) {
  return (*address += value) - value;
}

inline void atomic_xor(uint64_t* address, uint64_t value) { *address ^= value; }

inline void atomic_max(uint32_t* address, uint32_t value) { *address = std::max(*address, value); }
inline void fence() {}

inline void signal(uint32_t* counter) { ++*counter; }

// Blocks run one after another here, so a block that had to wait would wait for ever.
inline void wait_for(const uint32_t* counter, uint32_t value) {
  warp::expect(*counter >= value, "a block waits for one that has not started");
}

inline uint32_t mul_high(uint32_t a, uint32_t b) { return uint64_t{a} * b >> 32; }

// A GPU faults on a misaligned address, and on one in the wrong kind of memory.
template <class T>
T read_only(const T* address) {
  warp::expect(reinterpret_cast<uintptr_t>(address) % sizeof(T) == 0 && !is_shared(address),
               "a bad address for a read-only load");
  return *address;
}

inline uint32_t load_l2(const uint32_t* address) { return read_only(address); }
inline uint64_t load_l2(const uint64_t* address) { return read_only(address); }
inline void store_l2(uint32_t* address, uint32_t value) { read_only(address), *address = value; }
inline void store_l2(uint32_t* address, const uint32_t (&words)[4]) {
  read_only(reinterpret_cast<const __uint128_t*>(address));
  std::copy_n(words, 4, address);
}

template <class T>
T* hide_address_space(T* pointer) {
  return pointer;
}

template <class T>
T* shared(T* pointer) {
  warp::expect(is_shared(pointer), "a pointer is not to shared memory");
  return pointer;
}

// Lane 4g + c holds the entries k = 4c to 4c + 3, and those plus 16, of A's rows g and g + 8 and of
// B's column g. It holds columns 2c and 2c + 1 of rows g and g + 8 of the sum.
template <class Byte = uint8_t>
void mma_s8_u8(uint32_t (&sum)[4], const uint32_t (&a)[4], uint64_t b) {
  warp::Contribution mine = {};
  mine.value = b;
  const uint32_t by_row[4] = {a[0], a[2], a[1], a[3]};
  std::memcpy(mine.a, by_row, sizeof by_row);
  const warp::Contribution* all = warp::exchange(mine);
  const int me = warp::lane();
  int8_t rows[2][32];
  Byte columns[2][32];
  for (int i = 0; i < 2; ++i) {
    for (int c = 0; c < 4; ++c) {
      std::memcpy(&rows[i][8 * c], &all[me / 4 * 4 + c].a[2 * i], 8);
      std::memcpy(&columns[i][8 * c], &all[me % 4 * 8 + 4 * i + c].value, 8);
    }
  }
  for (int e = 0; e < 4; ++e) {
    int dot = 0;
    for (int k = 0; k < 32; ++k) dot += rows[e / 2][k] * columns[e % 2][k];
    sum[e] += dot;
  }
}

inline void mma_s8_s8(uint32_t (&sum)[4], const uint32_t (&a)[4], uint32_t b0, uint32_t b1) {
  mma_s8_u8<int8_t>(sum, a, uint64_t{b1} << 32 | b0);
}

// This is less than on a GPU, so that small rings outgrow it.
inline size_t max_shared_bytes() { return 48 << 10; }

struct LaunchBounds {
  int threads, blocks;
};

template <class Kernel>
constexpr LaunchBounds kBoundsOf = {kMaxThreads, 1};

template <class Kernel>
void entry_point() {}

template <class Kernel>
uint32_t capacity(int /*threads*/, size_t /*shared_bytes*/) {
  return 2;
}

template <class Kernel>
void launch(const Kernel& kernel, uint32_t blocks, int threads, size_t shared_bytes,
            gpu::Stream stream) {
  gpu::emulate(kernel, blocks, threads, shared_bytes, stream);
}

template <class Kernel>
gpu::KernelLaunch describe(const Kernel& kernel, uint32_t blocks, uint32_t threads,
                           size_t shared_bytes) {
  const EmulatedKernel function = [](const void* argument) -> std::function<void()> {
    return *static_cast<const Kernel*>(argument);
  };
  return {reinterpret_cast<const void*>(function),
          blocks,
          threads,
          shared_bytes,
          &kernel,
          sizeof kernel};
}

}  // namespace ringmill::block
