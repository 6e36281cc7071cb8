// The field of p = 2^255 - 19, with an element in each lane (kernel/lanes.hpp).
//
// An element is ten unsigned limbs of alternately 26 and 25 bits: limb i has the weight
// 2^ceil(25.5 i). Sums and differences are not carried, so a type says how large the limbs may be.
// Those of an Element<B> are at most B (1 + 2^-7) times their nominal 2^26 or 2^25. An Element<1>
// is called reduced, although it may be p or more. A product that could overflow does not compile.
// CT: leaks nothing.
#pragma once

#include "base/ct.hpp"
#include "kernel/lanes.hpp"

namespace ringmill::curve25519::inline RINGMILL_TARGET {

constexpr int kLimbs = 10;

RINGMILL_INLINE constexpr int limb_bits(int i) { return 26 - i % 2; }
RINGMILL_INLINE constexpr int limb_start(int i) { return (51 * i + 1) / 2; }
RINGMILL_INLINE constexpr uint32_t limb_mask(int i) { return (1U << limb_bits(i)) - 1; }

struct Limbs {
  Limb of[kLimbs];
};

template <int Bound>
struct Element {
  Limbs limbs;
};
using Reduced = Element<1>;

// The 32 little-endian bytes of an element or a scalar, as eight words.
struct Words {
  Limb of[8];
};

template <class F>
RINGMILL_KERNEL_FN Limbs each_limb(F f) {
  Limbs result;
  RINGMILL_UNROLL
  for (int i = 0; i < kLimbs; ++i) result.of[i] = f(i);
  return result;
}

// Requires value < 2^26.
RINGMILL_KERNEL_FN Reduced constant(uint32_t value) { return {{{Limb{} + value}}}; }

// Reduces limbs of up to 64 bits. A carry out of the top limb comes back as 19 times itself, since
// 2^255 = 19. Two chains run side by side, from limbs 0 and 4. Their last carries, into limbs 1 and
// 5, are below 2^18.
RINGMILL_KERNEL_FN Limbs carry(Lanes64 (&h)[kLimbs]) {
  const auto carry_from = [&](int i) __attribute__((always_inline)) {
    const Lanes64 c = h[i] >> limb_bits(i);
    h[i] &= limb_mask(i);
    h[(i + 1) % kLimbs] += i == kLimbs - 1 ? (c << 4) + (c << 1) + c : c;
  };
  RINGMILL_UNROLL
  for (int i = 0; i < 5; ++i) carry_from(i), carry_from(i + 4);
  carry_from(9), carry_from(0);
  return each_limb([&](int i) { return Limb(h[i]); });
}

// sum += a b. On the CPU the barrier keeps the compiler from making all products before any sum,
// which would spill them.
RINGMILL_KERNEL_FN void add_product(Lanes64& sum, Limb a, Limb b) {
  sum += wide_product(a, b);
#ifdef RINGMILL_ON_CPU
  sum = value_barrier(sum);
#endif
}

RINGMILL_KERNEL_FN Limb times_19(Limb x) { return Limb(wide_product(x, Limb{} + 19)); }

// The weights of two odd limbs multiply to twice that of limb i + j, so those products are doubled.
RINGMILL_KERNEL_HOT Limbs multiply_limbs(const Limbs& f, const Limbs& g) {
  const Limbs g_19 = each_limb([&](int j) { return times_19(g.of[j]); });
  Lanes64 h[kLimbs] = {};
  RINGMILL_UNROLL
  for (int i = 0; i < kLimbs; ++i) {
    const Limb single = f.of[i], doubled = single + single;
    RINGMILL_UNROLL
    for (int j = 0; j < kLimbs; ++j) {
      add_product(h[(i + j) % kLimbs], i * j % 2 != 0 ? doubled : single,
                  i + j < kLimbs ? g.of[j] : g_19.of[j]);
    }
  }
  return carry(h);
}

// The same sums for f = g, with each product f_i f_j made once, and doubled if i != j.
RINGMILL_KERNEL_HOT Limbs square_limbs(const Limbs& f) {
  const Limbs f_19 = each_limb([&](int j) { return times_19(f.of[j]); });
  Lanes64 h[kLimbs] = {};
  RINGMILL_UNROLL
  for (int i = 0; i < kLimbs; ++i) {
    const Limb single = f.of[i], doubled = single + single;
    const Limb multiples[3] = {single, doubled, doubled + doubled};
    RINGMILL_UNROLL
    for (int j = i; j < kLimbs; ++j) {
      add_product(h[(i + j) % kLimbs], multiples[(i != j ? 1 : 0) + i * j % 2],
                  i + j < kLimbs ? f.of[j] : f_19.of[j]);
    }
  }
  return carry(h);
}

// 19 times a limb of g must fit 32 bits, which allows B = 3. The largest sum is that of limb 0,
// which is below 127 A B 2^52, and must fit 64 bits.
template <int A, int B>
RINGMILL_KERNEL_FN Reduced operator*(const Element<A>& f, const Element<B>& g) {
  static_assert(B <= 3 && A * B <= 32);
  return {multiply_limbs(f.limbs, g.limbs)};
}

template <int A>
RINGMILL_KERNEL_FN Reduced square(const Element<A>& f) {
  static_assert(A <= 3);
  return {square_limbs(f.limbs)};
}

template <int A, int B>
RINGMILL_KERNEL_FN Element<A + B> operator+(const Element<A>& f, const Element<B>& g) {
  return {each_limb([&](int i) { return f.limbs.of[i] + g.limbs.of[i]; })};
}

// Adding 2p keeps every limb positive.
template <int A>
RINGMILL_KERNEL_FN Element<A + 2> operator-(const Element<A>& f, const Reduced& g) {
  return {each_limb([&](int i) {
    return f.limbs.of[i] + 2 * (limb_mask(i) - (i == 0 ? 18 : 0)) - g.limbs.of[i];
  })};
}

// f + small g, for small < 2^20.
template <int A, int B>
RINGMILL_KERNEL_FN Reduced add_multiple(const Element<A>& f, uint32_t small, const Element<B>& g) {
  Lanes64 h[kLimbs];
  RINGMILL_UNROLL
  for (int i = 0; i < kLimbs; ++i)
    h[i] = f.limbs.of[i] + wide_product(g.limbs.of[i], Limb{} + small);
  return {carry(h)};
}

template <int A>
RINGMILL_KERNEL_FN Reduced reduced(const Element<A>& f) {
  Lanes64 h[kLimbs];
  RINGMILL_UNROLL
  for (int i = 0; i < kLimbs; ++i) h[i] = f.limbs.of[i];
  return {carry(h)};
}

// All ones in the lanes where `bit` is 1, and zero where it is 0.
RINGMILL_KERNEL_FN Limb mask_of(Limb bit) { return ct::opaque(Limb{} - bit); }

template <int A, int B>
RINGMILL_KERNEL_FN Element<(A > B ? A : B)> select(Limb mask, const Element<A>& yes,
                                                   const Element<B>& no) {
  return {each_limb([&](int i) { return ct::select(mask, yes.limbs.of[i], no.limbs.of[i]); })};
}

// decodeUCoordinate of RFC 7748, section 5. It ignores the top bit, and takes values from p on too.
RINGMILL_KERNEL_FN Reduced decode(const Words& words) {
  return {each_limb([&](int i) {
    const int word = limb_start(i) / 32, shift = limb_start(i) % 32;
    const Limb above =
        shift + limb_bits(i) > 32 ? words.of[(word + 1) % 8] << (32 - shift) : Limb{};
    return (words.of[word] >> shift | above) & limb_mask(i);
  })};
}

// encodeUCoordinate: the value below p. A reduced value is below 2p, and it is p or more exactly if
// adding 19 carries into bit 255. Adding 19 and dropping that bit then subtracts p.
RINGMILL_KERNEL_HOT Words encode(const Reduced& f) {
  Limb c = Limb{} + 19;
  RINGMILL_UNROLL
  for (int i = 0; i < kLimbs; ++i) c = (f.limbs.of[i] + c) >> limb_bits(i);
  c = times_19(c);
  Words words = {};
  RINGMILL_UNROLL
  for (int i = 0; i < kLimbs; ++i) {
    const Limb sum = f.limbs.of[i] + c, limb = sum & limb_mask(i);
    c = sum >> limb_bits(i);
    const int word = limb_start(i) / 32, shift = limb_start(i) % 32;
    words.of[word] |= limb << shift & UINT32_MAX;
    if (shift + limb_bits(i) > 32) words.of[(word + 1) % 8] |= limb >> (32 - shift);
  }
  return words;
}

// A mask of the lanes whose words are all zero.
RINGMILL_KERNEL_FN Limb are_zero(const Words& words) {
  Limb any = {};
  RINGMILL_UNROLL
  for (const Limb word : words.of) any |= word;
  return mask_of((~any & (any - 1)) >> 31 & 1);
}

// Code that is written for either form of the field (see field_ifma.hpp) converts with these.
struct TenLimbs {
  RINGMILL_KERNEL_FN static Reduced from(const Reduced& f) { return f; }
  RINGMILL_KERNEL_FN static Reduced to_reduced(const Reduced& f) { return f; }
};

}  // namespace ringmill::curve25519::inline RINGMILL_TARGET
