// ML-DSA's encodings of polynomials and hints (FIPS 204, sections 7.1 and 7.2). SimpleBitPack and
// SimpleBitUnpack, Algorithms 16 and 18, are `pack` and `unpack` of ring/fixed/poly.hpp.
// CT: leaks nothing, except for the hints.
#pragma once

#include "schemes/ml_dsa/rounding.hpp"

namespace ringmill::ml_dsa::inline RINGMILL_TARGET {

// b - w. BitPack(w, a, b), Algorithm 17, stores this, and BitUnpack, Algorithm 19, undoes it alike.
RINGMILL_KERNEL_FN Poly<Rq> bit_pack_offset(int b, const Poly<Rq>& w) {
  return map([=](W word) { return b - word; }, w);
}

// BitUnpack(v, eta, eta), for a polynomial of s1 or s2. A malformed key gives values below -eta.
RINGMILL_KERNEL_FN Poly<Rq> bit_unpack_s(const Params& p, const uint8_t* v) {
  return bit_pack_offset(p.eta, p.eta == 2 ? unpack<Rq, 3>(v) : unpack<Rq, 4>(v));
}

// BitUnpack(v, 2^(d-1) - 1, 2^(d-1)), for a polynomial of t0.
RINGMILL_KERNEL_FN Poly<Rq> bit_unpack_t0(const uint8_t* v) {
  return bit_pack_offset(1 << (kD - 1), unpack<Rq, kD>(v));
}

// BitUnpack(v, gamma1 - 1, gamma1). It decodes a signature's z, and y in ExpandMask.
template <Alignment A = Alignment::vector>
RINGMILL_KERNEL_FN Poly<Rq> bit_unpack_z(const Params& p, const uint8_t* v) {
  return bit_pack_offset(p.gamma1,
                         p.z_bits == 18 ? unpack_at<A, Rq, 18>(v) : unpack_at<A, Rq, 20>(v));
}

// BitPack(z, gamma1 - 1, gamma1). A rejected z may be out of range, so each field is masked to keep
// it from spilling into the next.
RINGMILL_KERNEL_FN void bit_pack_z(const Params& p, uint8_t* out, const Poly<Rq>& z) {
  const Poly<Rq> fields = map([b = p.gamma1](W x) { return (b - x) & (2 * b - 1); }, z);
  p.z_bits == 18 ? pack<18>(out, fields) : pack<20>(out, fields);
}

// w1Encode, Algorithm 28, for one polynomial.
RINGMILL_KERNEL_FN void w1_encode(const Params& p, uint8_t* out, const Poly<Rq>& w1) {
  p.m == 16 ? pack<4>(out, w1) : pack<6>(out, w1);
}

constexpr int kHintBitmapWords = kHintBitmapBytes / 4;

// HintBitPack, Algorithm 20, for polynomial i of h: from a signature buffer's bitmaps to its
// signature. Requires at most omega ones. The last polynomial's call also writes the zeros after
// the positions. CT: leaks h. Only an accepted attempt gets here, so it is public.
RINGMILL_KERNEL_FN void hint_bit_pack_vartime(const Params& p, uint8_t* sig, int i) {
  const auto* h = reinterpret_cast<const uint32_t*>(sig + p.hint_bitmaps_offset());
  ct::declassify(h, p.k * kHintBitmapBytes);  // h is part of the signature
  uint8_t* y = sig + p.h_offset();
  int index = 0;
  for (int w = 0; w < i * kHintBitmapWords; ++w) index += popcount(h[w]);
  uint32_t words[kHintBitmapWords];
  RINGMILL_UNROLL
  for (int w = 0; w < kHintBitmapWords; ++w) words[w] = h[i * kHintBitmapWords + w];
  RINGMILL_UNROLL
  for (int w = 0; w < kHintBitmapWords; ++w) {
    // Lists the position of each set bit, lowest first.
    for (uint32_t bits = words[w]; bits != 0; bits &= bits - 1)
      y[index++] = 32 * w + popcount(~bits & (bits - 1));
  }
  y[p.omega + i] = index;
  while (i == p.k - 1 && index < p.omega) y[index++] = 0;
}

// sigEncode, Algorithm 26, from the signature buffer of an accepted attempt, where c_tilde and z
// are encoded already. Collective in a Warp.
RINGMILL_KERNEL_FN void sig_encode(const Params& p, uint8_t* sigma, uint8_t* sig) {
  Warp::each(p.k, [&](int i) { hint_bit_pack_vartime(p, sig, i); });
  Warp::sync();
  Warp::copy(sigma, sig, p.signature_size());
}

// HintBitUnpack, Algorithm 21, for polynomial i of h: from the bytes y to the bitmaps. Returns
// false for malformed input, which is any but the one encoding of its h. The last polynomial's call
// also checks the zeros after the positions. CT: leaks h, which is in a public signature.
RINGMILL_KERNEL_FN bool hint_bit_unpack_vartime(const Params& p, uint32_t* bitmaps,
                                                const uint8_t* y, int i) {
  uint32_t* h = bitmaps + i * kHintBitmapWords;
  int index = i == 0 ? 0 : y[p.omega + i - 1];
  const int end = y[p.omega + i];
  for (int w = 0; w < kHintBitmapWords; ++w) h[w] = 0;
  if (end < index || end > p.omega) return false;
  uint32_t word = 0;  // the bitmap's word that holds the previous position
  for (int previous = -1; index < end; ++index) {
    const int position = y[index];
    if (position <= previous) return false;
    word = (position >> 5 == previous >> 5 ? word : 0) | 1U << (position & 31);
    h[position >> 5] = word, previous = position;
  }
  uint32_t padding = 0;
  for (; i == p.k - 1 && index < p.omega; ++index) padding |= y[index];
  return padding == 0;
}

}  // namespace ringmill::ml_dsa::inline RINGMILL_TARGET
