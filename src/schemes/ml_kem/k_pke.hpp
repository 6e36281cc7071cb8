// K-PKE, the encryption scheme inside ML-KEM (FIPS 203, section 5). CT: leaks only rho.
//
// Each algorithm has two parts: a function that queues its hashes, and the stage that does its
// polynomial arithmetic for one item. Line numbers are the standard's.
#pragma once

#include "schemes/ml_kem/ciphertext.hpp"
#include "schemes/ml_kem/internal.hpp"
#ifndef RINGMILL_ON_CPU
#include "schemes/ml_kem/cuda/shared_key.cuh"
#endif

namespace ringmill::ml_kem::inline RINGMILL_TARGET {

// A_hat[i, j] = SampleNTT(rho || j || i), Algorithm 7, for the whole matrix: the 12-bit fields of
// SHAKE128's output that are below q.
inline void sample_ntt_matrix(Stages& stages, const EncapsKey& key) {
  const int k = key.params.k;
  stages.sample_uniform(
      UniformSampler<uint16_t, 12, 12, kShake128.rate>{Rq::q},
      {.out = {key.a_hat, Rq::size},
       .function = kShake128,
       .first = key.rho,
       .tag = {.size = 2, .rows = k, .columns = k, .row_step = 256, .column_step = 1}});
}

// ---- K-PKE.KeyGen, Algorithm 13.

struct KeyGenStage {
  RINGMILL_KERNEL_FN void operator()(uint32_t item, NttScratch<Rq> scratch) const {
    const int k = p.k;
    const bool enabled = !options.enabled.present() || options.enabled.word(item) != 0;
    if (!PolyGroup<Rq>::warp_any(enabled)) return;
    const uint8_t *a_hat = matrix[item], *prf = prf_outputs[item];
    PolyGroup<Rq>::prefetch(a_hat, p.matrix_size());

    // Lines 9, 16 and 20. Tile j holds s_hat[j].
    RINGMILL_ROLLED
    for (int j = 0; j < k; ++j) {
      scratch.ntt_to_tile(j, sample_poly_cbd(p.eta1, prf, j));
      if (enabled && options.writes_dk)
        byte_encode_12(dk_pke[item] + j * kEncodedPolyBytes, scratch.load(j));
    }

    // Lines 13 and 17 to 19: t_hat = A_hat s_hat + e_hat.
    RINGMILL_ROLLED
    for (int i = 0; i < k; ++i) {
      const NttPoly<Rq> e_hat = scratch.ntt(sample_poly_cbd(p.eta1, prf, k + i));
      const ProductSum<Rq> as = inner_product(a_hat + i * k * Rq::size, k, scratch);
      if (enabled)
        byte_encode_12(encoded_t_hat[item] + i * kEncodedPolyBytes, unscaled(as.scaled()) + e_hat);
    }
  }

  Params p;
  RowSpan dk_pke, encoded_t_hat;  // written
  RowSpan matrix, prf_outputs;
  KeyGenOptions options;
};

// Writes the key's ek, dk_pke and A_hat, and overwrites its h.
inline void pke_keygen(Stages& stages, const DecapsKey& key, RowSlice d, KeyGenOptions options) {
  const Params& p = key.params;
  G(stages, key.rho_and_sigma(), d, p.k, options.enabled);  // line 1
  const RowSlice sigma = key.rho_and_sigma().sub(kSeedBytes, kSeedBytes);
  RowSpan prf;
  stages.side_by_side([&] {
    sample_ntt_matrix(stages, key);                                 // lines 3 to 7
    prf = PRF(stages, p.eta1, sigma, 0, 2 * p.k, options.enabled);  // for s and e
  });
  stages.run_with_ntt<Rq>(
      p.k, KeyGenStage{p, key.dk_pke.rows, key.encoded_t_hat.rows, key.a_hat, prf, options});
}

// ---- K-PKE.Encrypt, Algorithm 14.

struct EncryptStage {
  RINGMILL_KERNEL_FN void operator()(uint32_t item, NttScratch<Rq> scratch) const {
    const Params& p = ciphertext.p;
    const int k = p.k;
    const uint8_t *a_hat = matrix[item], *t_hat = encoded_t_hat[item];
    if (matrix.stride != 0) {  // a key that all items share is in the cache already
      PolyGroup<Rq>::prefetch(a_hat, p.matrix_size());
      PolyGroup<Rq>::prefetch(t_hat, p.encoded_vector_size());
    }
    PolyGroup<Rq>::prefetch(ciphertext.prf_for_e[item], prf_size(Params::eta2) * (k + 1));
    if (ciphertext.differences.present())
      PolyGroup<Rq>::prefetch(ciphertext.c[item], p.ciphertext_size());

    // Lines 10 and 18. Tile j holds y_hat[j].
    RINGMILL_ROLLED
    for (int j = 0; j < k; ++j) scratch.ntt_to_tile(j, sample_poly_cbd(p.eta1, prf_for_y[item], j));

    // Line 19: NTT^-1(A_hat^T y_hat).
    RINGMILL_ROLLED
    for (int i = 0; i < k; ++i) {
      const ProductSum<Rq> ay = inner_product(a_hat + i * Rq::size, k, scratch, /*stride=*/k);
      ciphertext.add_u(item, i, scratch.inverse_ntt(ay.scaled()));
    }

    // Lines 2 and 21: NTT^-1(t_hat^T y_hat).
    ProductSum<Rq> ty;
    RINGMILL_ROLLED
    for (int j = 0; j < k; ++j)
      ty.add_product(byte_decode_12(t_hat + j * kEncodedPolyBytes), scratch[j]);
    ciphertext.add_v(item, scratch.inverse_ntt(ty.scaled()));
  }

  CiphertextWriter ciphertext;
  RowSpan encoded_t_hat, matrix, prf_for_y;
};

// Writes c, or with `differences` compares it, as CiphertextWriter describes. The key has A_hat
// already, so lines 3 to 8 are not repeated.
inline void pke_encrypt(Stages& stages, RowSlice c, const EncapsKey& key, RowSlice m, RowSlice r,
                        RowSpan differences = {}) {
  const Params& p = key.params;
  // N counts from 0 through y, e1 and e2. If eta1 = eta2, one stage makes the bytes for all three.
  RowSpan for_y, for_e;
  if (p.eta1 == Params::eta2) {
    for_y = PRF(stages, p.eta1, r, 0, 2 * p.k + 1);
    for_e = for_y + p.k * prf_size(p.eta1);
  } else {
    stages.side_by_side([&] {
      for_y = PRF(stages, p.eta1, r, 0, p.k);
      for_e = PRF(stages, Params::eta2, r, p.k, p.k + 1);
    });
  }
  const CiphertextWriter ciphertext = {p, c.rows, m.rows, for_e, differences};
#ifndef RINGMILL_ON_CPU
  if (suits_tensor_cores(stages, key))
    return (p.eta1 == 2 ? encrypt_on_tensor_cores<2>
                        : encrypt_on_tensor_cores<3>)(stages, ciphertext, key, for_y);
#endif
  stages.run_with_ntt<Rq>(p.k, EncryptStage{ciphertext, key.encoded_t_hat.rows, key.a_hat, for_y});
}

// ---- K-PKE.Decrypt, Algorithm 15.

struct DecryptStage {
  RINGMILL_KERNEL_FN void operator()(uint32_t item, NttScratch<Rq> scratch) const {
    const uint8_t *in = c[item], *s_hat = dk_pke[item];
    PolyGroup<Rq>::prefetch(in, p.ciphertext_size());
    if (dk_pke.stride != 0) PolyGroup<Rq>::prefetch(s_hat, p.encoded_vector_size());

    // Lines 3, 5 and 6: s_hat^T NTT(u').
    ProductSum<Rq> su;
    RINGMILL_ROLLED
    for (int j = 0; j < p.k; ++j, in += 32 * p.du) {
      const Poly<Rq> u = p.du == 10 ? unpack_compressed<Rq, 10>(in) : unpack_compressed<Rq, 11>(in);
      scratch.ntt_to_tile(0, u);
      su.add_product(byte_decode_12(s_hat + j * kEncodedPolyBytes), scratch[0]);
    }

    // Lines 4, 6 and 7: m encodes w = v' - NTT^-1(that).
    const Poly<Rq> s_times_u = scratch.inverse_ntt(su.scaled());
    const Poly<Rq> v = p.dv == 4 ? unpack_compressed<Rq, 4>(in) : unpack_compressed<Rq, 5>(in);
    pack_compressed<1>(m[item], v - s_times_u);
  }

  Params p;
  RowSpan m;  // written
  RowSpan dk_pke, c;
};

// Returns m.
inline RowSlice pke_decrypt(Stages& stages, const DecapsKey& key, RowSlice c) {
  const RowSlice m = stages.secret_rows(kSeedBytes);
  stages.run_with_ntt<Rq>(1, DecryptStage{key.params, m.rows, key.dk_pke.rows, c.rows});
  return m;
}

}  // namespace ringmill::ml_kem::inline RINGMILL_TARGET
