// The stages that make, check and expand ML-DSA's keys, each for one item. ml_dsa.hpp queues them.
// CT: leaks whether a key is well formed.
#pragma once

#include "schemes/ml_dsa/sampling.hpp"

namespace ringmill::ml_dsa::inline RINGMILL_TARGET {

// The first part of skEncode, Algorithm 24: rho, K, s1 and s2.
struct EncodeSecretsStage {
  RINGMILL_KERNEL_FN void operator()(uint32_t item) const {
    if (enabled.present() && enabled.word(item) == 0) return;
    uint8_t* out = sk[item];
    Group::copy(out, rho[item], kSeedBytes);
    Group::copy(out + kSeedBytes, K[item], kSeedBytes);
    RINGMILL_ROLLED
    for (int i = 0; i < p.l + p.k; ++i) {
      bit_pack_half_bytes(p, out + Params::kS1Offset + i * p.s_bytes(),
                          unpack<Rq, 8>(half_bytes[item] + i * Rq::n));
    }
  }

  Params p;
  RowSpan sk;  // written
  RowSpan rho, K, half_bytes, enabled;
};

// Algorithm 6, lines 5 to 8: t = NTT^-1(A_hat NTT(s1)) + s2, and Power2Round. It reads s1 and s2
// from sk, and writes pk after it. Takes l tiles.
struct ComputeTStage {
  RINGMILL_KERNEL_FN void operator()(uint32_t item, NttScratch<Rq> scratch) const {
    uint8_t *sk = key.bytes[item], *pk = sk + p.sk_size();
    const uint8_t *packed_s = sk + Params::kS1Offset, *a_hat_row = key.matrix[item];
    const bool t0_to_sk = writes_t0 && (!is_seed.present() || is_seed.word(item) != 0);
    W margin = {};  // negative if a coefficient of s1 or s2 is below -eta
    const auto s = [&](int i) {
      const Poly<Rq> x = bit_unpack_s(p, packed_s + i * p.s_bytes());
      margin |= or_over_words([eta = p.eta](W word) { return word + eta; }, x);
      return x;
    };
    Group::copy(pk, sk, kSeedBytes);  // rho
    Group::prefetch(a_hat_row, p.l * Rq::size);
    RINGMILL_ROLLED
    for (int j = 0; j < p.l; ++j) scratch.ntt_to_tile(j, s(j));
    RINGMILL_ROLLED
    for (int i = 0; i < p.k; ++i, a_hat_row += p.l * Rq::size) {
      if (i + 1 < p.k) Group::prefetch(a_hat_row + p.l * Rq::size, p.l * Rq::size);
      const Poly<Rq> t =
          canonical(inverse_ntt_of_inner_product(a_hat_row, p.l, scratch) + s(p.l + i));
      pack<10>(pk + kSeedBytes + i * kT1Bytes, map([](W r) { return power2round_high(r); }, t));
      const Poly<Rq> t0_fields = map([](W r) { return power2round_low_field(r); }, t);
      // t0 goes to sk, to expected_t0, to both or to neither. A loop keeps to one copy of `pack`.
      RINGMILL_ROLLED
      for (int copy = !t0_to_sk; copy < 1 + expected_t0.present(); ++copy)
        pack<kD>((copy == 0 ? sk + p.t0_offset() : expected_t0[item]) + i * kT0Bytes, t0_fields);
    }
    if (expected_t0.present()) fail_if(any_negative(margin) && Group::is_leader(), failed, item);
  }

  Params p;
  ExpandedKey key;
  bool writes_t0;
  RowSpan is_seed;      // optional: a word for each item, zero if its sk has its t0 already
  RowSpan expected_t0;  // optional, to check keys: gets t0, and s1 and s2 must then be in range
  RowSpan failed;
};

// Algorithm 7, lines 2 to 4: writes SecretKey::secrets_hat.
struct NttOfSecretsStage {
  RINGMILL_KERNEL_FN void operator()(uint32_t item, NttScratch<Rq> scratch) const {
    uint8_t* sk = key_bytes[item];
    const uint8_t* packed_s = sk + Params::kS1Offset;
    RINGMILL_ROLLED
    for (int i = 0; i < 2 * p.k; ++i) {
      Poly<Rq> x = i < p.k ? bit_unpack_s(p, packed_s + (p.l + i) * p.s_bytes())
                           : bit_unpack_t0(sk + p.t0_offset() + (i - p.k) * kT0Bytes);
      if (i < p.l) {
        x = map([](W s2, W s1) { return s2 + (s1 << kS1Shift); }, x,
                bit_unpack_s(p, packed_s + i * p.s_bytes()));
      }
      write(sk + p.secrets_hat_offset() + i * Rq::size, canonical(scratch.ntt(x)));
    }
  }

  Params p;
  RowSpan key_bytes;
};

// From Algorithm 8, line 9: writes PublicKey::minus_t1_hat.
struct NttOfT1Stage {
  RINGMILL_KERNEL_FN void operator()(uint32_t item, NttScratch<Rq> scratch) const {
    RINGMILL_ROLLED
    for (int i = 0; i < k; ++i) {
      const Poly<Rq> minus_t1 =
          map([](W x) { return -(x << kD); }, unpack<Rq, 10>(t1[item] + i * kT1Bytes));
      write(minus_t1_hat[item] + i * Rq::size, canonical(scratch.ntt(minus_t1)));
    }
  }

  Footprint footprint() const {
    const uint32_t polynomials = k;
    return {.reads = {{t1, polynomials * kT1Bytes}},
            .writes = {{minus_t1_hat, polynomials * Rq::size}}};
  }

  int k;
  RowSpan minus_t1_hat;  // written
  RowSpan t1;
};

}  // namespace ringmill::ml_dsa::inline RINGMILL_TARGET
