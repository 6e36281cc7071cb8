// ML-DSA (FIPS 204). Start here.
//
//   FIPS 204                                  Here
//   Table 1, parameter sets                   params.hpp     k44, k65, k87
//   Algorithms 1-5    KeyGen, Sign, Verify    program.hpp    keygen, sign, verify
//                     their M' and ctx check  message.hpp    compute_mu
//   Algorithm 6       KeyGen_internal         this file      keygen_internal, and keygen.hpp
//   Algorithm 7       Sign_internal           this file      expand_secret_key, sign_internal
//                     its loop                sign_loop.hpp  SignLoop, and cuda/sign_rounds.cuh
//                     one pass through it     attempt.hpp    Attempt
//   Algorithm 8       Verify_internal         this file      expand_public_key, verify_internal
//   Algorithms 16-19  BitPack, BitUnpack      encoding.hpp   bit_pack_z, bit_unpack_s, ...
//   Algorithms 20, 21 HintBitPack, ...Unpack  encoding.hpp   hint_bit_pack_vartime, ...
//   Algorithms 22-25  pkEncode to skDecode    params.hpp     the offsets, and keys.hpp
//   Algorithm 26      sigEncode               encoding.hpp   sig_encode
//   Algorithm 27      sigDecode               verify.hpp     SigDecodeStage
//   Algorithm 28      w1Encode                encoding.hpp   w1_encode
//   Algorithm 29      SampleInBall            sampling.hpp   SampleInBall
//   Algorithms 14, 30, 32  ExpandA            sampling.hpp   expand_a
//   Algorithms 15, 31, 33  ExpandS            sampling.hpp   expand_s
//   Algorithm 34      ExpandMask              sampling.hpp   expand_mask
//   Algorithm 35      Power2Round             rounding.hpp   power2round_high, ..._low_field
//   Algorithms 36-38  Decompose, ...Bits      rounding.hpp   decompose
//   Algorithms 39, 40 MakeHint, UseHint       rounding.hpp   make_hint, use_hint
//   Algorithms 41, 42 NTT, NTT^-1             ring/fixed     cpu_ntt.hpp, gpu_ntt.cuh
//   Algorithms 44-48  arithmetic on NTTs      ring/fixed     multiply_ntts, inner_product
//
// A variable such as mu is a RowSlice, with a row for each item, and a call queues stages that run
// on all items (engines/staged/stages.hpp). Only program.hpp reads a job's columns, so a larger
// scheme can call the functions here on rows of its own.
//
// Departures from the pseudocode, none of which changes a signature or a verdict:
// - A key is expanded first, with its A_hat, tr and NTT values. A key object keeps the result
//   (api/key_table.cpp). Raw keys are expanded in each job.
// - c s1 and c s2 come from one product, with s2 + 512 s1 (keys.hpp). A GPU computes that and c t0
//   without the NTT (cuda/challenge_products.cuh).
// - An attempt keeps LowBits(w) and not w, and makes its hints from that (attempt.hpp).
// - Verification keeps NTT(-t1 2^d) as one more column of A_hat.
// - Several attempts for one message may run at once. The first in order that is accepted wins.
// Other departures:
// - xi and rnd do not each come from the random bit generator. They are derived from one seed that
//   the call takes from the operating system (Stages::fill_random), unless the caller gives them.
// - Signing fails after SignLoop::kMaxAttempts attempts, as Appendix C allows.
// - For HashML-DSA the caller computes PH(M).
// - A secret key in the full encoding must be the one that its s1 and s2 give.
//
// CT: leaks rho, which half-bytes ExpandS rejects, whether a key is well formed, and what
// attempt.hpp and SampleInBall state.
#pragma once

#include "schemes/ml_dsa/keygen.hpp"
#include "schemes/ml_dsa/sign_loop.hpp"
#include "schemes/ml_dsa/verify.hpp"
#ifndef RINGMILL_ON_CPU
#include "schemes/ml_dsa/cuda/sign_rounds.cuh"
#endif

namespace ringmill::ml_dsa::inline RINGMILL_TARGET {

// tr = H(pk, 64), where H is SHAKE256. `enabled` is an optional word for each item, here and below,
// and zero skips the item.
inline void compute_tr(Stages& stages, RowSlice tr, RowSlice pk, RowSpan enabled = {}) {
  stages.hash({.out = tr, .function = kShake256, .first = pk, .enabled = enabled});
}

// Algorithm 6, lines 1 and 4. Writes rho, K, s1 and s2 to the key's sk.
inline void derive_secrets(Stages& stages, const SecretKey& key, RowSlice xi,
                           RowSpan enabled = {}) {
  const Params& p = key.params;
  const RowSlice seeds = stages.secret_rows(2 * kSeedBytes + kLongSeedBytes);
  stages.hash({.out = seeds,  // H(xi || k || l, 128)
               .function = kShake256,
               .first = xi,
               .tag = {.size = 2, .first = static_cast<uint32_t>(p.k + 256 * p.l)},
               .enabled = enabled});
  const RowSlice rho = seeds.sub(0, kSeedBytes), rho_prime = seeds.sub(kSeedBytes, kLongSeedBytes);
  const RowSlice K = seeds.sub(kSeedBytes + kLongSeedBytes, kSeedBytes);
  const RowSpan half_bytes = expand_s(stages, p, rho_prime, enabled);
  stages.run<kThreads<Rq>>(
      EncodeSecretsStage{p, key.sk.rows, rho.rows, K.rows, half_bytes, enabled});
}

// ML-DSA.KeyGen_internal, Algorithm 6. Writes the key's pk and A_hat. Without `writes_sk`, as when
// the caller keeps xi for a secret key, sk is left without its tr and t0.
inline void keygen_internal(Stages& stages, const SecretKey& key, RowSlice xi, bool writes_sk) {
  const Params& p = key.params;
  derive_secrets(stages, key, xi);          // lines 1 and 4
  expand_a(stages, p, key.a_hat, key.rho);  // line 3
  stages.run_with_ntt<Rq>(                  // lines 5 to 8
      p.l, ComputeTStage{p, {key.sk.rows, key.a_hat}, writes_sk, {}, {}, {}});
  if (writes_sk) compute_tr(stages, key.tr, key.pk);  // line 9
}

// Algorithm 7, lines 1 to 5, for keys that have either their whole sk or only xi(). A seed goes
// through Algorithm 6 first. An sk goes through Algorithm 6's lines 5 to 9, and must agree with the
// result.
inline void expand_secret_key(Stages& stages, const SecretKey& key, const SecretKeyForms& forms) {
  const Params& p = key.params;
  const bool checks = forms.has_full_keys && stages.checks_keys();
  const RowSlice expected_t0 = checks ? stages.secret_rows(key.t0.size) : RowSlice{};
  if (forms.has_seeds) derive_secrets(stages, key, key.xi(), forms.is_seed);
  expand_a(stages, p, key.a_hat, key.rho);
  stages.run_with_ntt<Rq>(p.l, ComputeTStage{.p = p,
                                             .key = {key.sk.rows, key.a_hat},
                                             .writes_t0 = forms.has_seeds,
                                             .is_seed = forms.is_seed,
                                             .expected_t0 = expected_t0.rows,
                                             .failed = stages.failed});
  if (forms.has_seeds) compute_tr(stages, key.tr, key.pk, forms.is_seed);
  if (checks) {
    const RowSlice expected_tr = stages.public_rows(kTrBytes);
    compute_tr(stages, expected_tr, key.pk);
    stages.require_equal(expected_tr, key.tr);
    stages.require_equal(expected_t0, key.t0);
  }
  // Only the CPU signs with secrets_hat, but it may get a key that a GPU has expanded.
  if (stages.uses_keys() && (stages.is_expansion() || !persistent::kOnGpu))
    stages.run_with_ntt<Rq>(0, NttOfSecretsStage{p, key.sk.rows});
}

// What Algorithm 8 does with the key alone (lines 5, 6 and part of 9), for a key that has only its
// pk.
inline void expand_public_key(Stages& stages, const PublicKey& key) {
  stages.side_by_side([&] {
    compute_tr(stages, key.tr, key.pk);
    expand_a(stages, key.params, key.a_hat, key.rho);
  });
  stages.run_with_ntt<Rq>(0, NttOfT1Stage{key.params.k, key.minus_t1_hat, key.t1.rows});
}

// ML-DSA.Sign_internal, Algorithm 7, from line 7 on. `rnd_and_mu` is rnd || mu. It writes `sigma`,
// and to `attempts`, if that is present, the number of passes through the loop. An item fails if
// SignLoop::kMaxAttempts attempts are all rejected. Any item that has failed gets zeros.
inline void sign_internal(Stages& stages, const SecretKey& key, RowSlice rnd_and_mu,
                          const Rows& sigma, const Rows& attempts) {
  const Params& p = key.params;
  const RowSlice mu = rnd_and_mu.sub(kSeedBytes, kMuSize);

  // Line 7.
  const RowSlice rho_double_prime = stages.secret_rows(kLongSeedBytes);
  stages.hash(
      {.out = rho_double_prime, .function = kShake256, .first = key.K, .second = rnd_and_mu});

  // Lines 8 to 33. The loop writes its results to the columns of a job of its own.
  const RowSpan is_signed = stages.public_rows(1).rows;
  Job loop_job;
  loop_job.count = stages.job.count;
  loop_job.columns[op::sign::kSignature] = sigma;
  loop_job.columns[op::sign::kAttempts] = attempts;
  loop_job.columns[kVerdicts] = Rows::dense(is_signed.data, is_signed.stride);
  SignLoop loop = {p, {key.a_hat, key.sk.rows, mu.rows, rho_double_prime.rows, stages.failed}};
#ifdef RINGMILL_ON_CPU
  stages.run_teams(loop, loop_job);
#else
  const RowSpan next_attempt = stages.public_rows(sizeof(uint32_t)).rows;
  if (SignRounds::suit(stages.job.count)) loop.messages.next_attempt = next_attempt;
  stages.run_teams(loop, loop_job, [&](std::span<uint8_t> memory, gpu::Stream stream) {
    if (SignRounds::suit(loop_job.count)) SignRounds::queue(loop, loop_job, memory, stream);
  });
#endif
  stages.run<1>(RequireSignedStage{is_signed, stages.failed});
}

// ML-DSA.Verify_internal, Algorithm 8, given mu. It fails the items whose signature is not valid.
inline void verify_internal(Stages& stages, const PublicKey& key, RowSlice mu, const Rows& sigma) {
  const Params& p = key.params;
  const RowSpan decoded = stages.public_rows(sizeof(DecodedSignature)).rows;
  const RowSlice c_tilde = {decoded + offsetof(DecodedSignature, c_tilde), p.c_tilde_size};
  const RowSpan c = stages.public_rows(SampleInBall::kWorkBytes).rows;
  const RowSpan w1 = stages.public_rows(p.k * p.w1_bytes()).rows;
  const RowSlice c_tilde_prime = stages.public_rows(p.c_tilde_size);

  // Lines 2 and 3.
  stages.run_with_ntt<Rq>(1, SigDecodeStage{p, stages.job.count, sigma, decoded, stages.failed});
  // Line 8.
  stages.sample(SampleInBall{static_cast<uint32_t>(p.tau)}, SampleInBall::xof(p, c, c_tilde.rows));
  // Lines 9 and 10, and the first test of line 13.
  stages.run_with_ntt<Rq>(p.l + 1, ComputeW1Stage{p, w1, key.a_hat, decoded, c, stages.failed});
  // Line 12, and the second test of line 13.
  stages.hash(commitment_hash(p, c_tilde_prime.rows, mu.rows, w1));
  stages.require_equal(c_tilde_prime, c_tilde);
}

}  // namespace ringmill::ml_dsa::inline RINGMILL_TARGET
