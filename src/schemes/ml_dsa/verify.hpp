// The stages of ML-DSA.Verify_internal (FIPS 204, Algorithm 8), each for one item. ml_dsa.hpp
// queues them. All that they read is public.
#pragma once

#include "schemes/ml_dsa/encoding.hpp"
#include "schemes/ml_dsa/keys.hpp"

namespace ringmill::ml_dsa::inline RINGMILL_TARGET {

// Lines 2 and 3: decodes h, and fails the item if it is malformed.
struct HintBitUnpackStage {
  static constexpr int kThreads = 8;  // one for each polynomial

  RINGMILL_KERNEL_FN void operator()(uint32_t item) const {
    Subwarp<kThreads>::each(
        p.k, [&](int i) { fail_if(!hint_bit_unpack_vartime(p, sig[item], i), failed, item); });
  }

  Footprint footprint() const {
    return {.writes = {{sig + p.h_offset(), p.signature_buffer_size() - p.h_offset()}}};
  }

  Params p;
  RowSpan sig, failed;
};

// Lines 9 and 10, which give w1', and line 13's check on the norm of z. Takes l + 1 tiles.
struct ComputeW1Stage {
  RINGMILL_KERNEL_FN void operator()(uint32_t item, NttScratch<Rq> scratch) const {
    const uint8_t *signature = sig[item], *a_hat_row = matrix[item];
    const uint8_t* minus_t1_hat = a_hat_row + p.matrix_size();
    const bool has_own_key = matrix.stride != 0;  // a shared key is in the cache already
    Group::prefetch(signature, p.signature_buffer_size());

    // Tile j holds NTT(z[j]), and tile l holds NTT(c).
    W margin = {};
    RINGMILL_ROLLED
    for (int j = 0; j < p.l; ++j) {
      const Poly<Rq> z = bit_unpack_z(p, signature + p.z_offset(j));
      margin |= norm_margin(z, p.gamma1 - p.beta);
      scratch.ntt_to_tile(j, z);
    }
    fail_if(any_negative(margin) && Group::is_leader(), failed, item);
    if (has_own_key)
      Group::prefetch(a_hat_row, p.l * Rq::size), Group::prefetch(minus_t1_hat, p.vector_size());
    scratch.ntt_to_tile(p.l, unpack_signed_bytes<Rq>(c[item]));

    // w'_Approx = NTT^-1(A_hat NTT(z) - NTT(c) NTT(t1 2^d)), as one inner product for each row.
    RINGMILL_ROLLED
    for (int i = 0; i < p.k; ++i, a_hat_row += p.l * Rq::size) {
      if (i + 1 < p.k && has_own_key) Group::prefetch(a_hat_row + p.l * Rq::size, p.l * Rq::size);
      const Poly<Rq> h = unpack<Rq, 1>(signature + p.hint_bitmaps_offset() + i * kHintBitmapBytes);
      const Poly<Rq> w_approx = canonical(
          inverse_ntt_of_inner_product(a_hat_row, p.l, scratch, minus_t1_hat + i * Rq::size));
      w1_encode(p, w1[item] + i * p.w1_bytes(),
                map([this](W hint, W r) { return use_hint(p, hint, r); }, h, w_approx));
    }
  }

  Params p;
  RowSpan w1;      // written
  RowSpan matrix;  // a PublicKey's a_hat, with minus_t1_hat after it
  RowSpan sig, c, failed;
};

}  // namespace ringmill::ml_dsa::inline RINGMILL_TARGET
