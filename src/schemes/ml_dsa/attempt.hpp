// One pass through the loop of ML-DSA.Sign_internal (FIPS 204, Algorithm 7, lines 11 to 30).
//
// Its polynomial work has two halves, `commit` and `respond`. A Group runs the first, and a Warp
// the second. The caller runs the hashes around them, so that it can hash for many attempts at
// once:
//
//   line 11          expand_mask       y, packed, into the signature buffer where z will be
//   lines 12, 13     commit            w1
//   line 15          commitment_hash   c_tilde
//   line 16          SampleInBall      c
//   lines 17 to 30   respond           z and h, or a rejection
//
// An attempt keeps w0 = LowBits(w), and not w. The standard's check on r0 = LowBits(w - c s2)
// passes exactly when |w0 - c s2| < gamma2 - beta. Then w - c s2 has the high bits w1, so line 26's
// hint says whether adding c t0 - c s2 to w changes its high bits.
//
// CT: leaks at which polynomial a rejected attempt fails. For z and r0 that does not depend on the
// key, since y hides c s1 and c s2. The other two checks depend on t0, which the scheme's security
// takes to be public.
#pragma once

#include "schemes/ml_dsa/encoding.hpp"
#include "schemes/ml_dsa/keys.hpp"
#ifdef RINGMILL_ON_CPU
#include "schemes/ml_dsa/cpu/challenge_products.hpp"
#else
#include "schemes/ml_dsa/cuda/challenge_products.cuh"
#endif

namespace ringmill::ml_dsa::inline RINGMILL_TARGET {

struct Attempt {
  // w = NTT^-1(A_hat NTT(y)). Writes w1Encode(HighBits(w)) to `w1`, and keeps w0. Takes l tiles.
  RINGMILL_KERNEL_FN void commit(NttScratch<Rq> scratch, const uint8_t* a_hat, uint8_t* w1) const {
    RINGMILL_ROLLED
    for (int j = 0; j < p.l; ++j) scratch.ntt_to_tile(j, bit_unpack_z(p, sig + p.z_offset(j)));
    RINGMILL_ROLLED
    for (int i = 0; i < p.k; ++i, a_hat += p.l * Rq::size) {
      if (i + 1 < p.k && !has_one_key) Group::prefetch(a_hat + p.l * Rq::size, p.l * Rq::size);
      // The high bits replace w, word by word.
      Poly<Rq> w = canonical_after_inverse_ntt(inverse_ntt_of_inner_product(a_hat, p.l, scratch)),
               low_bits;
      RINGMILL_UNROLL_FEW
      for (int at = 0; at < kWords<Rq>; ++at) {
        const Decomposed parts = decompose(p, w.words[at]);
        w.words[at] = parts.r1, low_bits.words[at] = tagged_low_bits(parts);
      }
      w1_encode(p, w1 + i * p.w1_bytes(), w);
      save(w0 + i * Rq::size, low_bits);
    }
  }

  // Returns whether the attempt is accepted. If so, the signature buffer has z and h's bitmaps.
  RINGMILL_KERNEL_FN bool respond(const ChallengeProducts& c) const {
    // Lines 18 to 23, a polynomial at a time.
    RINGMILL_ROLLED
    for (int i = c.first(); i < p.k; i += c.kStep) {
      Group::prefetch(w0 + i * Rq::size, Rq::size);
      if (i < p.l) Group::prefetch(sig + p.z_offset(i), p.z_bytes());
      if (any_negative<Warp>(add_secret_products(i, c.with_s(i)))) return false;
    }

    // Lines 25 to 28: the hints, and the checks on c t0 and on the number of hints.
    W margin = {}, hint_count = {};
    RINGMILL_ROLLED
    for (int i = c.first(); i < p.k; i += c.kStep) {
      const auto hint = [&](W tagged_r0, W ct0) {
        const W h = make_hint(p, tagged_r0 + (ct0 << 1));
        margin |= norm_margin(ct0, p.gamma2), hint_count += h;
        return h;
      };
      const Poly<Rq> ct0 = c.with_t0(i);
      pack<1>(sig + p.hint_bitmaps_offset() + i * kHintBitmapBytes,
              map(hint, restore<Rq>(w0 + i * Rq::size), ct0));
    }
    return !any_negative<Warp>(margin | (p.omega - static_cast<int>(Warp::sum(hint_count))));
  }

  // Turns polynomial i of w0 into that of r0, and of y into that of z. Returns their norm_margin.
  RINGMILL_KERNEL_FN W add_secret_products(int i, const Poly<Rq>& cs) const {
    const Poly<Rq> cs1 = map([](W x) { return (x + (1 << (kS1Shift - 1))) >> kS1Shift; }, cs);
    const auto subtract_cs2 = [](W tagged_w0, W both, W first) {
      return tagged_w0 - ((both - (first << kS1Shift)) << 1);
    };
    W margin;
    {  // so that z reuses this stack: signing needs most of the 16 KiB that wipe_stack clears
      const Poly<Rq> tagged_r0 = map(subtract_cs2, restore<Rq>(w0 + i * Rq::size), cs, cs1);
      save(w0 + i * Rq::size, tagged_r0);
      margin = or_over_words(
          [bound = p.gamma2 - p.beta](W x) { return norm_margin(x >> 1, bound); }, tagged_r0);
    }
    if (i < p.l) {
      const Poly<Rq> z = bit_unpack_z(p, sig + p.z_offset(i)) + cs1;  // y + c s1
      margin |= norm_margin(z, p.gamma1 - p.beta);
      bit_pack_z(p, sig + p.z_offset(i), z);
    }
    return margin;
  }

  const Params& p;
  uint8_t* sig;      // a signature buffer
  uint8_t* w0;       // k polynomials: tagged_low_bits of w, and later of w - c s2
  bool has_one_key;  // if so, A_hat is in the cache and needs no prefetch
};

}  // namespace ringmill::ml_dsa::inline RINGMILL_TARGET
