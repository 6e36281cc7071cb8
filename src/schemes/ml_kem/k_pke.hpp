// K-PKE, the encryption scheme inside ML-KEM (FIPS 203, section 5). CT: leaks only rho.
//
// Each algorithm has two parts: a function that queues its hashes, and the stage that does its
// polynomial arithmetic for one item. Line numbers are the standard's.
#pragma once

#include "schemes/ml_kem/hashes.hpp"
#include "schemes/ml_kem/internal.hpp"

namespace ringmill::ml_kem::inline RINGMILL_TARGET {

// ByteEncode_12, Algorithm 5, of any residues.
RINGMILL_KERNEL_FN void byte_encode_12(uint8_t* bytes, const NttPoly<Rq>& f_hat) {
  pack<12>(bytes, canonical(f_hat));
}

// ByteDecode_12, Algorithm 6. The values are not reduced modulo q; the products that follow are.
RINGMILL_KERNEL_FN NttPoly<Rq> byte_decode_12(const uint8_t* bytes) {
  return unpack_ntt<Rq, 12>(bytes);
}

// SamplePolyCBD_eta, Algorithm 8, on the i-th of the outputs that PRF returned.
RINGMILL_KERNEL_FN Poly<Rq> sample_poly_cbd(int eta, const uint8_t* prf_outputs, int i) {
  return eta == 2 ? centred_binomial<Rq, 2>(prf_outputs + prf_size(2) * i)
                  : centred_binomial<Rq, 3>(prf_outputs + prf_size(3) * i);
}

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

// On an H200, this is half of ML-KEM-768's encapsulation under one key, and issues 3 instructions a
// cycle of a possible 4. Hashing has most of the rest. Multiplying by y on tensor cores makes the
// whole 12% faster at best, and only in batches of over 100,000, so it is not done.
struct EncryptStage {
  RINGMILL_KERNEL_FN void operator()(uint32_t item, NttScratch<Rq> scratch) const {
    const int k = p.k;
    const uint8_t *a_hat = matrix[item], *t_hat = encoded_t_hat[item], *prf_e = prf_for_e[item];
    if (matrix.stride != 0) {  // a key that all items share is in the cache already
      PolyGroup<Rq>::prefetch(a_hat, p.matrix_size());
      PolyGroup<Rq>::prefetch(t_hat, p.encoded_vector_size());
    }
    PolyGroup<Rq>::prefetch(prf_e, prf_size(Params::eta2) * (k + 1));
    if (differences.present()) PolyGroup<Rq>::prefetch(c[item], p.ciphertext_size());

    // Lines 10 and 18. Tile j holds y_hat[j].
    RINGMILL_ROLLED
    for (int j = 0; j < k; ++j) scratch.ntt_to_tile(j, sample_poly_cbd(p.eta1, prf_for_y[item], j));

    // Lines 14, 19 and 22: u = NTT^-1(A_hat^T y_hat) + e1, and c1 encodes it.
    RINGMILL_ROLLED
    for (int i = 0; i < k; ++i) {
      const ProductSum<Rq> ay = inner_product(a_hat + i * Rq::size, k, scratch, /*stride=*/k);
      const Poly<Rq> u = scratch.inverse_ntt(ay.scaled()) + sample_poly_cbd(Params::eta2, prf_e, i);
      p.du == 10 ? encode<10>(item, i, u) : encode<11>(item, i, u);
    }

    // Lines 2, 17, 20, 21 and 23: v = NTT^-1(t_hat^T y_hat) + e2 + mu, and c2 encodes it.
    ProductSum<Rq> ty;
    RINGMILL_ROLLED
    for (int j = 0; j < k; ++j)
      ty.add_product(byte_decode_12(t_hat + j * kEncodedPolyBytes), scratch[j]);
    const Poly<Rq> v = scratch.inverse_ntt(ty.scaled()) + sample_poly_cbd(Params::eta2, prf_e, k) +
                       unpack_compressed<Rq, 1>(m[item]);
    p.dv == 4 ? encode<4>(item, k, v) : encode<5>(item, k, v);
  }

  // Writes or compares polynomial i of the ciphertext.
  template <int D>
  RINGMILL_KERNEL_FN void encode(uint32_t item, int i, const Poly<Rq>& x) const {
    uint8_t* bytes = c[item] + 32 * p.du * i;
    if (!differences.present()) return pack_compressed<D>(bytes, x);
    const uint32_t difference = compressed_difference<D>(bytes, x);
    if (PolyGroup<Rq>::is_leader()) reinterpret_cast<uint32_t*>(differences[item])[i] = difference;
  }

  Params p;
  RowSpan c, differences;  // one of them is written
  RowSpan encoded_t_hat, matrix, m, prf_for_y, prf_for_e;
};

// Writes c. The key has A_hat already, so lines 3 to 8 are not repeated.
//
// With `differences`, it compares c and does not write it. Each of the k + 1 polynomials gets a
// secret word there, which is zero exactly if c has its encoding.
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
  stages.run_with_ntt<Rq>(p.k, EncryptStage{p, c.rows, differences, key.encoded_t_hat.rows,
                                            key.a_hat, m.rows, for_y, for_e});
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
