// Products in Z_2[x]/(x^n - 1) by carry-less multiplication, on the targets that have it.
// CT: leaks only n.
#pragma once

#include "ring/mod2048/params.hpp"
#include "simd/simd.hpp"

#ifdef RINGMILL_HAS_CLMUL
#define RINGMILL_CARRYLESS

namespace ringmill::RINGMILL_TARGET::carryless {

// One bit for each 16-bit lane of a vector.
using LaneBits = std::conditional_t<kLanes16 == 32, uint32_t,
                                    std::conditional_t<kLanes16 == 16, uint16_t, uint8_t>>;
// A limb holds 128 coefficients, a bit each.
constexpr int kMaxLimbs = ceil_div(mod2048::kMaxDegree, 128);

// The reverse of `lowest_bits`.
RINGMILL_INLINE I16 from_bits(LaneBits bits) {
#ifdef RINGMILL_X86_AVX512
  return I16(_mm512_maskz_set1_epi16(bits, 1));
#else
  return ((splat<U16>(bits) & (splat<U16>(1) << iota<U16>())) != 0) & 1;
#endif
}

// out = a b, by schoolbook multiplication of limbs. Coefficients are 0 or 1, and the arrays are
// whole vectors. The coefficients of `out` from n on are left undefined.
inline void multiply(I16* out, const I16* a, const I16* b, int n) {
  const int vectors = ceil_div(n, kLanes16), limbs = ceil_div(n, 128);
  Bits128 x[kMaxLimbs] = {}, y[kMaxLimbs] = {}, full[2 * kMaxLimbs + 1] = {};
  for (int v = 0; v < vectors; ++v) {
    store(reinterpret_cast<LaneBits*>(x) + v, LaneBits(lowest_bits(a[v])));
    store(reinterpret_cast<LaneBits*>(y) + v, LaneBits(lowest_bits(b[v])));
  }
  for (int k = 0; k < 2 * limbs - 1; ++k) {
    Bits128 low = {}, middle = {}, high = {};
    for (int i = k < limbs ? 0 : k - limbs + 1; i <= k && i < limbs; ++i) {
      low ^= carryless_product<0, 0>(x[i], y[k - i]);
      middle ^= carryless_product<1, 0>(x[i], y[k - i]) ^ carryless_product<0, 1>(x[i], y[k - i]);
      high ^= carryless_product<1, 1>(x[i], y[k - i]);
    }
    full[k] ^= low ^ shift_word_up(middle);
    full[k + 1] ^= high ^ shift_word_down(middle);
  }
  // Since x^n = 1, the coefficients from n on are added to those from 0 on.
  const auto* bytes = reinterpret_cast<const uint8_t*>(full);
  for (int v = 0; v < vectors; ++v, bytes += sizeof(LaneBits)) {
    out[v] = from_bits(load<uint64_t>(bytes) ^ load<uint64_t>(bytes + n / 8) >> (n % 8));
  }
}

}  // namespace ringmill::RINGMILL_TARGET::carryless
#endif
