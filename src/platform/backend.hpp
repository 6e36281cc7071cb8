// For code that is written once and compiled for each CPU target and for the GPU. It lives in the
// namespace RINGMILL_TARGET, and RINGMILL_VECTOR_BYTES is defined on the CPU only. A function is
// RINGMILL_TEAM to be inlined, RINGMILL_TEAM_CALL not to be, or RINGMILL_TEAM_STAGE if it is long
// and hot and has few callers.
#pragma once

#ifdef RINGMILL_TARGET
#include "platform/simd.hpp"

#define RINGMILL_TEAM RINGMILL_INLINE
#define RINGMILL_TEAM_CALL [[gnu::noinline, gnu::flatten, maybe_unused]] static
#define RINGMILL_TEAM_STAGE RINGMILL_TEAM_CALL
#define RINGMILL_TABLE alignas(64) static constexpr

#else
#include "platform/bits.hpp"
#include "platform/block.cuh"

#define RINGMILL_TARGET cuda
#define RINGMILL_TEAM RINGMILL_DEVICE
#define RINGMILL_TEAM_CALL [[maybe_unused]] RINGMILL_DEVICE_CALL
// Behind a call, the compiler cannot see which values all threads share.
#define RINGMILL_TEAM_STAGE static RINGMILL_DEVICE
#define RINGMILL_TABLE alignas(64) RINGMILL_DEVICE_TABLE
#endif
