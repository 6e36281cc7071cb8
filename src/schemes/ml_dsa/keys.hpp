// The parts of ML-DSA's expanded keys, by their names in FIPS 204. These types own no memory: each
// member refers to bytes within the items' rows. They take the place of pkDecode and skDecode.
#pragma once

#include "engines/staged/stages.hpp"
#include "schemes/ml_dsa/params.hpp"

namespace ringmill::ml_dsa::inline RINGMILL_TARGET {

using namespace staged;

// The bytes are pk || tr. The matrix part is A_hat || minus_t1_hat.
struct PublicKey {
  PublicKey(const Params& params, const ExpandedKey& key)
      : params(params),
        pk{key.bytes, params.pk_size()},
        rho(pk.sub(0, kSeedBytes)),
        t1(pk.sub(kSeedBytes, params.k * kT1Bytes)),
        tr{key.bytes + pk.size, kTrBytes},
        a_hat(key.matrix),
        minus_t1_hat(key.matrix + params.matrix_size()) {}

  Params params;
  RowSlice pk, rho, t1, tr;
  RowSpan a_hat;         // k by l polynomials, row by row
  RowSpan minus_t1_hat;  // NTT(-t1 2^d), k polynomials
};

// Each coefficient of c s1 and of c s2 is within beta, which is below 256. So the single product
// c (s2 + 2^9 s1) gives both of them. For this, s1 is padded with zeros from l polynomials to k.
constexpr int kS1Shift = 9;

// The bytes are sk || pk || secrets_hat, where secrets_hat is NTT(s2 + 2^kS1Shift s1) and then
// NTT(t0), k polynomials each. The matrix part is A_hat.
struct SecretKey {
  SecretKey(const Params& params, const ExpandedKey& key)
      : params(params),
        sk{key.bytes, params.sk_size()},
        rho(sk.sub(0, kSeedBytes)),
        K(sk.sub(kSeedBytes, kSeedBytes)),
        tr(sk.sub(Params::kTrOffset, kTrBytes)),
        t0(sk.sub(params.t0_offset(), params.k * kT0Bytes)),
        pk{key.bytes + sk.size, params.pk_size()},
        a_hat(key.matrix) {}

  // A key that arrives as a seed has it at the end of sk, until t0 is written there.
  RowSlice xi() const { return sk.sub(sk.size - kSeedBytes, kSeedBytes); }

  Params params;
  RowSlice sk, rho, K, tr, t0, pk;
  RowSpan a_hat;
};

}  // namespace ringmill::ml_dsa::inline RINGMILL_TARGET
