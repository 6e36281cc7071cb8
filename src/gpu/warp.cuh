// The CUDA operations of a warp. All 32 lanes must reach each function that is marked collective.
// tests/emulator/gpu/warp.cuh implements the same names on the CPU.
#pragma once

#include <cuda_fp16.h>

#include "base/compiler.hpp"

// A device function that is inlined, one that is not, and a constant table in device memory.
#define RINGMILL_DEVICE __device__ __forceinline__
#define RINGMILL_DEVICE_CALL static __device__ __noinline__
#define RINGMILL_DEVICE_TABLE static __device__ constexpr

namespace ringmill::warp {

RINGMILL_DEVICE int lane() { return threadIdx.x % 32; }

// In a kernel whose blocks are single warps: the warp's index, and the number of warps.
RINGMILL_DEVICE uint32_t index() { return blockIdx.x; }
RINGMILL_DEVICE uint32_t count() { return gridDim.x; }

// The start of the block's dynamic shared memory.
RINGMILL_DEVICE uint8_t* shared_memory() {
  extern __shared__ __align__(16) uint8_t memory[];
  return memory;
}

// Collective. Orders the lanes' accesses to shared and global memory.
RINGMILL_DEVICE void sync() { __syncwarp(); }

// Collective. Bit l is lane l's flag.
RINGMILL_DEVICE uint32_t ballot(bool flag) { return __ballot_sync(~0U, flag); }

// Collective. The value that lane `from` holds.
RINGMILL_DEVICE uint64_t broadcast(uint64_t value, int from) {
  return __shfl_sync(~0U, value, from);
}

// Collective. The word that lane `from` holds. Each lane has its own `from`, which is taken modulo
// 32 and may be secret.
RINGMILL_DEVICE uint32_t shuffle(uint32_t value, uint32_t from) {
  return __shfl_sync(~0U, value, static_cast<int>(from));
}

// Collective. The sum, and the bitwise or, of the lanes' values.
RINGMILL_DEVICE uint32_t reduce_add(uint32_t value) { return __reduce_add_sync(~0U, value); }
RINGMILL_DEVICE uint32_t reduce_or(uint32_t value) { return __reduce_or_sync(~0U, value); }

// Collective. sum += a * b on the tensor cores, in the fragment layout of PTX's mma.m16n8k16. a is
// 16 x 16 and b is 16 x 8 in half precision, and the sums are in single precision.
RINGMILL_DEVICE void mma_f16(float (&sum)[4], const uint32_t (&a)[4], uint64_t b) {
  asm volatile(
      "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
      "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(static_cast<uint32_t>(b)),
        "r"(static_cast<uint32_t>(b >> 32)));
}

// Byte i of the result is byte number (selector >> 4i) & 7 of `low` followed by `high`.
RINGMILL_DEVICE uint32_t byte_perm(uint32_t low, uint32_t high, uint32_t selector) {
  return __byte_perm(low, high, selector);
}

// sum + the dot product of the two signed 16-bit halves of `halves` with the signed bytes 2 * Pair
// and 2 * Pair + 1 of `bytes`.
template <int Pair>
RINGMILL_DEVICE uint32_t dp2a(uint32_t halves, uint32_t bytes, uint32_t sum) {
  const auto a = static_cast<int>(halves), b = static_cast<int>(bytes), c = static_cast<int>(sum);
  return Pair == 0 ? __dp2a_lo(a, b, c) : __dp2a_hi(a, b, c);
}

// The minimum. CT: it is one instruction, so it may take secrets.
RINGMILL_DEVICE uint32_t smaller(uint32_t a, uint32_t b) { return min(a, b); }

// The bits of a value in half precision, and in single precision.
RINGMILL_DEVICE uint32_t half_bits(int value) { return __half_as_ushort(__int2half_rn(value)); }
RINGMILL_DEVICE uint32_t float_bits(float value) { return __float_as_uint(value); }

// The position of the lowest set bit, of which there must be one.
RINGMILL_DEVICE int lowest_bit(uint32_t bits) { return __ffs(static_cast<int>(bits)) - 1; }

// Tells the compiler that a pointer is to global memory.
template <class T>
RINGMILL_DEVICE T* global(T* pointer) {
  __builtin_assume(__isGlobal(pointer));
  return pointer;
}

RINGMILL_DEVICE void prefetch(const void* address) {
  asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
}

RINGMILL_DEVICE void atomic_min(uint64_t* address, uint64_t value) {
  atomicMin(reinterpret_cast<unsigned long long*>(address), value);
}

}  // namespace ringmill::warp
