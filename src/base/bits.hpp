// Integer helpers for the host and the device: rounding, unaligned access, byte order and bit
// counts. CT: they take secrets, except where a comment says that an argument is public.
#pragma once

#include <bit>
#include <cstring>
#include <type_traits>

#include "base/compiler.hpp"

namespace ringmill {

// x / unit, rounded up. This and `round_up` are for public sizes only, since the time of a division
// depends on its operands.
template <class T>
RINGMILL_INLINE constexpr T ceil_div(T x, std::type_identity_t<T> unit) {
  return (x + unit - 1) / unit;
}

template <class T>
RINGMILL_INLINE constexpr T round_up(T x, std::type_identity_t<T> unit) {
  return ceil_div(x, unit) * unit;
}

// Reads or writes a value at any alignment.
template <class T>
RINGMILL_INLINE T load(const void* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class T>
RINGMILL_INLINE void store(void* to, T value) {
  std::memcpy(to, &value, sizeof value);
}

// T is a 32-bit word or a vector of them. Requires 0 < bits < 32.
template <class T>
RINGMILL_INLINE T rotate_left(T x, int bits) {
  return (x << bits) | (x >> (32 - bits));
}

RINGMILL_INLINE uint32_t swap_bytes(uint32_t x) {
#ifdef __CUDA_ARCH__
  return __byte_perm(x, 0, 0x0123);
#else
  return __builtin_bswap32(x);
#endif
}

// The low `bits` bits of x in reverse order. `bits` is public.
RINGMILL_INLINE constexpr int reverse_bits(uint32_t x, int bits) {
  int reversed = 0;
  for (int bit = 0; bit < bits; ++bit)
    reversed |= static_cast<int>(x >> bit & 1) << (bits - 1 - bit);
  return reversed;
}

// For x > 0. Kernels cannot use <bit> for this: nvcc accepts it, and gives wrong results.
RINGMILL_INLINE int floor_log2(uint64_t x) {
#ifdef __CUDA_ARCH__
  return 63 - __clzll(static_cast<int64_t>(x));
#else
  return 63 - std::countl_zero(x);
#endif
}

// The number of set bits. The compiler's builtin is used only where it is one instruction:
// elsewhere it may index a table by the value.
RINGMILL_INLINE uint32_t popcount(uint64_t x) {
#if defined(__CUDA_ARCH__)
  return __popcll(x);
#elif defined(__POPCNT__)
  return __builtin_popcountll(x);
#else
  x -= (x >> 1) & 0x5555555555555555;
  x = (x & 0x3333333333333333) + ((x >> 2) & 0x3333333333333333);
  return (((x + (x >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101) >> 56;
#endif
}

// Turns a public run-time value into a constant: calls `body` with it as a std::integral_constant.
// Requires First <= value <= Last.
template <int First, int Last, class Body>
RINGMILL_INLINE void with_constant(int value, Body body) {
  if constexpr (First < Last) {
    if (value != First) return with_constant<First + 1, Last>(value, body);
  }
  body(std::integral_constant<int, First>());
}

}  // namespace ringmill
