// Products and comparisons of 64-bit lanes, and the loops and accesses of code that is written once
// for lanes of 32 and of 64 bits. On a GPU a "vector" is one integer, as in lanes.hpp.
// CT: leaks nothing, except `any_lane_set`.
#pragma once

#include "kernel/lanes.hpp"
#include "kernel/team.hpp"

namespace ringmill::words::inline RINGMILL_TARGET {

// The vector whose lanes have the type T, and the type of a vector's lanes.
template <class T>
using Vector = std::conditional_t<sizeof(T) == 4, Lanes32, Lanes64>;
template <class V>
using LaneOf = decltype(lane_of(V{}, 0));

template <class T>
RINGMILL_KERNEL_FN Vector<T> broadcast(T value) {
  return Vector<T>{} + value;
}

// The index of each lane of the vector that starts at index `first`.
template <class T>
RINGMILL_KERNEL_FN Vector<T> lane_indices(int first) {
  return from_lanes<Vector<T>>([](int lane) { return lane; }) + static_cast<T>(first);
}

// The product of the low 32 bits of a and of b.
RINGMILL_KERNEL_FN Lanes64 mul_low_halves(Lanes64 a, Lanes64 b) {
  return wide_product(static_cast<Limb>(a), static_cast<Limb>(b));
}

// a < b ? yes : no, in each lane.
RINGMILL_KERNEL_FN Lanes32 if_less(Lanes32 a, Lanes32 b, Lanes32 yes, Lanes32 no) {
  return a < b ? yes : no;
}

RINGMILL_KERNEL_FN Lanes64 if_less(Lanes64 a, Lanes64 b, Lanes64 yes, Lanes64 no) {
#if defined(RINGMILL_ON_CPU) && !defined(RINGMILL_X86_AVX2) && !defined(RINGMILL_X86_AVX512)
  // With no instruction to compare 64-bit lanes, the compiler could branch on each.
  const U64 borrow = ((~a & b) | (~(a ^ b) & (a - b))) >> 63;
  return no ^ (value_barrier(-borrow) & (yes ^ no));
#else
  return a < b ? yes : no;
#endif
}

// x mod m for x in [0, 2m), by one conditional subtraction. Requires m <= 2^63.
RINGMILL_KERNEL_FN Lanes64 reduce_once(Lanes64 x, uint64_t m) {
  const Lanes64 difference = x - m;
#if defined(RINGMILL_X86_AVX512)
  return difference < x ? difference : x;
#elif defined(RINGMILL_X86_AVX2)
  return U64(_mm256_blendv_pd(__m256d(difference), __m256d(x), __m256d(difference)));
#elif defined(RINGMILL_ON_CPU)
  return difference + (value_barrier(-(difference >> 63)) & m);
#else
  return static_cast<int64_t>(difference) < 0 ? x : difference;
#endif
}

// The low half of each lane's product.
RINGMILL_KERNEL_FN Lanes32 mul_wrapping(Lanes32 a, Lanes32 b) { return a * b; }

RINGMILL_KERNEL_FN Lanes64 mul_wrapping(Lanes64 a, Lanes64 b) {
#ifdef RINGMILL_X86_AVX512
  // Recent Intel cores make this instruction wait for its destination, unless that is just zeroed.
  U64 product = {};
  asm("vpmullq %2, %1, %0" : "+v"(product) : "v"(a), "v"(b));
  return product;
#else
  return a * b;
#endif
}

// The low half of a b + c d. On a GPU that is six instructions, where nvcc would choose ten.
RINGMILL_KERNEL_FN Lanes64 sum_of_products_wrapping(Lanes64 a, Lanes64 b, Lanes64 c, Lanes64 d) {
#ifdef __CUDA_ARCH__
  uint64_t sum;
  asm("{ .reg .u32 a0, a1, b0, b1, c0, c1, d0, d1, low, high;"
      "mov.b64 {a0, a1}, %1; mov.b64 {b0, b1}, %2; mov.b64 {c0, c1}, %3; mov.b64 {d0, d1}, %4;"
      "mul.lo.u32 low, a0, b0; mul.hi.u32 high, a0, b0;"
      "mad.lo.u32 high, a0, b1, high; mad.lo.u32 high, a1, b0, high;"
      "mad.lo.cc.u32 low, c0, d0, low; madc.hi.u32 high, c0, d0, high;"
      "mad.lo.u32 high, c0, d1, high; mad.lo.u32 high, c1, d0, high;"
      "mov.b64 %0, {low, high}; }"
      : "=l"(sum)
      : "l"(a), "l"(b), "l"(c), "l"(d));
  return sum;
#else
  return mul_wrapping(a, b) + mul_wrapping(c, d);
#endif
}

// The high half of each lane's product.
RINGMILL_KERNEL_FN Lanes64 mul_high(Lanes64 a, Lanes64 b) {
#if defined(__CUDA_ARCH__)
  return __umul64hi(a, b);
#else
  const Lanes64 first = mul_low_halves(a >> 32, b) + (mul_low_halves(a, b) >> 32);
  const Lanes64 second = mul_low_halves(a, b >> 32) + (first & UINT32_MAX);
  return mul_low_halves(a >> 32, b >> 32) + (first >> 32) + (second >> 32);
#endif
}

// mul_high(a, b) less 0, 1 or 2. It leaves out the product of the low halves, and on the CPU the
// carry from the other two.
RINGMILL_KERNEL_FN Lanes64 estimate_mul_high(Lanes64 a, Lanes64 b) {
#ifdef __CUDA_ARCH__
  uint64_t estimate;
  asm("{ .reg .u32 a0, a1, b0, b1, dropped, low, high;"
      "mov.b64 {a0, a1}, %1; mov.b64 {b0, b1}, %2;"
      "mul.lo.u32 dropped, a0, b1; mul.hi.u32 low, a0, b1;"
      "mad.lo.cc.u32 dropped, a1, b0, dropped; madc.hi.cc.u32 low, a1, b0, low; addc.u32 high, 0, "
      "0;"
      "mad.lo.cc.u32 low, a1, b1, low; madc.hi.u32 high, a1, b1, high;"
      "mov.b64 %0, {low, high}; }"
      : "=l"(estimate)
      : "l"(a), "l"(b));
  return estimate;
#else
  return mul_low_halves(a >> 32, b >> 32) + (mul_low_halves(a >> 32, b) >> 32) +
         (mul_low_halves(a, b >> 32) >> 32);
#endif
}

#ifdef RINGMILL_ON_CPU

RINGMILL_INLINE U64 get(const uint64_t* at) { return load<U64>(at); }
RINGMILL_INLINE void put(uint64_t* at, U64 x) { store(at, x); }

// sum + the low or the high 52 bits of the product of the low 52 bits of a and of b: AVX-512 IFMA.
// The caller must check that the processor has it. With inline assembly, no compiler flag is
// needed. On other targets the instructions are written out, so that their users can be tested.
template <bool High>
RINGMILL_INLINE U64 multiply_add_52(U64 sum, U64 a, U64 b) {
#ifdef RINGMILL_X86_AVX512
  if constexpr (High) {
    asm("vpmadd52huq %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
  } else {
    asm("vpmadd52luq %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
  }
  return sum;
#else
  constexpr uint64_t kMask = (uint64_t{1} << 52) - 1;
  return sum + from_lanes<U64>([&](int l) {
           const __uint128_t product = __uint128_t{a[l] & kMask} * (b[l] & kMask);
           return static_cast<uint64_t>(product >> (High ? 52 : 0)) & kMask;
         });
#endif
}

// Whether any lane is not zero. CT: as for any_nonzero.
template <class V>
RINGMILL_INLINE bool any_lane_set(V x) {
  return any_nonzero(Word(x));
}

// team::each_word, for lanes of the type T.
template <class T, class F>
RINGMILL_INLINE void each_vector(int count, F f) {
  for (int i = 0; i < count; i += kLaneCount<Vector<T>>) f(i);
}

#else

RINGMILL_DEVICE uint64_t get(const uint64_t* at) { return *at; }
RINGMILL_DEVICE void put(uint64_t* at, uint64_t x) { *at = x; }

template <class V>
RINGMILL_DEVICE bool any_lane_set(V x) {
  return x != 0;
}

template <class T, class F>
RINGMILL_DEVICE void each_vector(int count, F f) {
  team::each_word(count, f);
}

#endif

}  // namespace ringmill::words::inline RINGMILL_TARGET
