// ML-KEM (FIPS 203). Start here.
//
//   FIPS 203                                  Here
//   Table 2, parameter sets                   params.hpp   k512, k768, k1024
//   4.1   H, J, G, PRF                        hashes.hpp   the same names
//   4.2.1 Compress, Decompress                ring/fixed   pack_compressed, unpack_compressed
//   Algorithms 5, 6   ByteEncode, ByteDecode  k_pke.hpp    byte_encode_12, byte_decode_12
//   Algorithm 7       SampleNTT               k_pke.hpp    sample_ntt_matrix
//   Algorithm 8       SamplePolyCBD           k_pke.hpp    sample_poly_cbd
//   Algorithms 9, 10  NTT, NTT^-1             ring/fixed   cpu_ntt.hpp, gpu_ntt.cuh
//   Algorithms 11, 12 MultiplyNTTs            ring/fixed   ProductSum, inner_product
//   Algorithms 13-15  K-PKE                   k_pke.hpp    pke_keygen, pke_encrypt, pke_decrypt
//   Algorithms 16-18  ML-KEM.*_internal       this file    keygen_internal, encaps_internal,
//                                                          decaps_internal
//   7.2, 7.3          modulus and hash checks this file    check_modulus, expand_decaps_key
//                     type checks             the engine   Stages::copy_input, size_error
//   Algorithms 19-21  KeyGen, Encaps, Decaps  program.hpp  keygen, encapsulate, decapsulate
//
// A variable such as m or c is a RowSlice, with a row for each item, and a call queues stages that
// run on all items (engines/staged/stages.hpp). Only program.hpp reads a job's columns, so a larger
// scheme can call the functions here on rows of its own, through internal.hpp.
//
// Departures from the pseudocode, none of which changes a result:
// - A key is expanded first, with its A_hat and H(ek). A key object keeps the result
//   (api/key_table.cpp). Raw keys are expanded in each job.
// - Coefficients are signed, and are reduced only where they could overflow or are encoded.
// - Decapsulation compares c' with c as it is made, and does not store it.
// - Key generation keeps sigma, and often d, in the bytes that later hold H(ek) (see DecapsKey).
// One other departure: d, z and m do not each come from the random bit generator. They are derived
// from one seed that the call takes from the operating system (Stages::fill_random), unless the
// caller gives them.
//
// CT: leaks rho, and whether a key passes its check.
#pragma once

#include "schemes/ml_kem/k_pke.hpp"

// NOLINTBEGIN(misc-definitions-in-headers): only ML-KEM's own kernels include this file
namespace ringmill::ml_kem::inline RINGMILL_TARGET {

// ML-KEM.KeyGen_internal, Algorithm 16. The caller puts z in key.z, if dk is wanted.
void keygen_internal(Stages& stages, const DecapsKey& key, RowSlice d, KeyGenOptions options) {
  pke_keygen(stages, key, d, options);                               // lines 1 and 2
  if (options.writes_dk) H(stages, key.h, key.ek, options.enabled);  // line 3
}

// ML-KEM.Encaps_internal, Algorithm 17. Writes c and returns K.
RowSlice encaps_internal(Stages& stages, RowSlice c, const EncapsKey& key, RowSlice m) {
  const auto [K, r] = G(stages, m, key.h);  // line 1
  pke_encrypt(stages, c, key, m, r);        // line 2
  return K;
}

// Algorithm 18, lines 9 to 11: replaces K' by K_bar if c != c'. CT: leaks nothing.
struct ImplicitRejectionStage {
  RINGMILL_KERNEL_FN void operator()(uint32_t item) const {
    const auto words = [=](RowSpan rows) { return reinterpret_cast<uint32_t*>(rows[item]); };
    uint32_t difference = 0;
    for (int i = 0; i <= k; ++i) difference |= words(differences)[i];
    const ct::Mask same = ct::is_zero(difference);
    uint32_t *K = words(K_prime), chosen[kSeedBytes / 4];
    for (uint32_t i = 0; i < kSeedBytes / 4; ++i)
      chosen[i] = ct::select(same, K[i], words(K_bar)[i]);
    for (uint32_t i = 0; i < kSeedBytes / 4; ++i) K[i] = chosen[i];
  }

  int k;
  RowSpan K_prime, K_bar, differences;
};

// ML-KEM.Decaps_internal, Algorithm 18. Returns K'. It reads c three times, so c must be in memory
// that the library's caller cannot change.
RowSlice decaps_internal(Stages& stages, const DecapsKey& key, RowSlice c) {
  const RowSlice m_prime = pke_decrypt(stages, key, c);       // line 5
  const auto [K_prime, r_prime] = G(stages, m_prime, key.h);  // line 6
  const RowSlice K_bar = J(stages, key.z, c);                 // line 7
  const RowSpan differences = stages.secret_rows(sizeof(uint32_t) * (key.params.k + 1)).rows;
  pke_encrypt(stages, c, key, m_prime, r_prime, differences);  // line 8
  stages.run<1>(ImplicitRejectionStage{key.params.k, K_prime.rows, K_bar.rows, differences});
  return K_prime;
}

struct ModulusCheckStage {
  RINGMILL_KERNEL_FN void operator()(uint32_t item) const {
    Word<Rq> too_large = {};
    RINGMILL_ROLLED
    for (int j = 0; j < k; ++j) {
      too_large |= or_over_words([](Word<Rq> x) { return sign_mask(Rq::q - 1 - x); },
                                 byte_decode_12(encoded_t_hat[item] + j * kEncodedPolyBytes));
    }
    fail_if(PolyGroup<Rq>::any_bits(too_large) != 0 && PolyGroup<Rq>::is_leader(), failed, item);
  }

  Footprint footprint() const { return {.reads = {{encoded_t_hat, k * kEncodedPolyBytes}}}; }

  int k;
  RowSpan encoded_t_hat, failed;
};

// The modulus check of section 7.2. It fails the items whose ek has a 12-bit field of q or more,
// which are those where decoding and encoding again would change the bytes.
inline void check_modulus(Stages& stages, const EncapsKey& key) {
  stages.run<kThreads<Rq>>(ModulusCheckStage{key.params.k, key.encoded_t_hat.rows, stages.failed});
}

// Checks and completes a key that has only its ek.
void expand_encaps_key(Stages& stages, const EncapsKey& key) {
  if (stages.checks_keys()) check_modulus(stages, key);
  if (!stages.uses_keys()) return;
  stages.side_by_side([&] { H(stages, key.h, key.ek), sample_ntt_matrix(stages, key); });
}

// Checks and completes keys that have either their whole dk, or only the seed d_and_z(). The check
// is the hash check of section 7.3, which fails the items whose h is not H(ek).
inline void expand_decaps_key(Stages& stages, const DecapsKey& key, const SecretKeyForms& forms) {
  const bool checks = forms.has_full_keys && stages.checks_keys();
  const RowSlice test = checks ? stages.public_rows(kSeedBytes) : RowSlice{};
  if (forms.has_seeds)
    keygen_internal(stages, key, key.d_and_z().sub(0, kSeedBytes), {.enabled = forms.is_seed});
  stages.side_by_side([&] {
    if (checks) H(stages, test, key.ek);
    if (!forms.has_seeds && stages.uses_keys()) sample_ntt_matrix(stages, key);
  });
  if (checks) stages.require_equal(test, key.h);
}

}  // namespace ringmill::ml_kem::inline RINGMILL_TARGET
// NOLINTEND(misc-definitions-in-headers)
