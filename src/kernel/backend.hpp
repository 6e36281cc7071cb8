// Macros for kernel code, which is written once and compiled for each back end: each CPU target,
// and CUDA. team.hpp describes the groups of threads that such code is written for.
//
//   RINGMILL_TARGET            the back end's namespace: portable, neon, avx2, avx512 or cuda;
//   RINGMILL_ON_CPU            defined for the CPU targets only;
//   RINGMILL_KERNEL_FN         marks a function that is always inlined;
//   RINGMILL_KERNEL_NOINLINE   marks one that never is;
//   RINGMILL_KERNEL_HOT        marks one that is long and hot and has few callers. It is called on
//                              the CPU. On a GPU it is inlined, because behind a call the compiler
//                              cannot see which values all threads share;
//   RINGMILL_TABLE             marks a constant table, aligned to a cache line.
#pragma once

#ifdef RINGMILL_TARGET
#include "simd/simd.hpp"

#define RINGMILL_ON_CPU
#define RINGMILL_KERNEL_FN RINGMILL_INLINE
#define RINGMILL_KERNEL_NOINLINE [[gnu::noinline, gnu::flatten, maybe_unused]] static
#define RINGMILL_KERNEL_HOT RINGMILL_KERNEL_NOINLINE
#define RINGMILL_TABLE alignas(64) static constexpr

#else
#include "base/bits.hpp"
#include "gpu/block.cuh"

#define RINGMILL_TARGET cuda
namespace ringmill {
namespace cuda {}
using namespace cuda;
}  // namespace ringmill
#define RINGMILL_KERNEL_FN RINGMILL_DEVICE
#define RINGMILL_KERNEL_NOINLINE [[maybe_unused]] RINGMILL_DEVICE_CALL
#define RINGMILL_KERNEL_HOT static RINGMILL_DEVICE
#define RINGMILL_TABLE alignas(64) RINGMILL_DEVICE_TABLE
#endif
