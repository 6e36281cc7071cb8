// The stages of ML-DSA.Verify_internal (FIPS 204, Algorithm 8), each for one item. ml_dsa.hpp
// queues them. All that they read is public.
#pragma once

#include "schemes/ml_dsa/encoding.hpp"
#include "schemes/ml_dsa/keys.hpp"

namespace ringmill::ml_dsa::inline RINGMILL_TARGET {

// Lines 2 and 3. Copies c_tilde and h from the caller's signature to a signature buffer, decodes h,
// and fails the item if that or the size is wrong. z, which is most of the signature, is read only
// once. So it stays where it is, and the buffer gets its address in its place.
struct SigDecodeStage {
  RINGMILL_KERNEL_FN void operator()(uint32_t item) const {
    uint8_t* buffer = sig[item];
    const Row sigma = item < count ? signatures[item] : Row{nullptr, kBadSize};
    const bool fits = sigma.size == p.signature_size();
    if (fits) {
      CopyGroup::copy(buffer, sigma.data, p.c_tilde_size);
      CopyGroup::copy(buffer + p.h_offset(), sigma.data + p.h_offset(), p.omega + p.k);
    }
    if (CopyGroup::is_leader()) z_address(p, buffer) = (fits ? sigma.data : buffer) + p.z_offset(0);
    CopyGroup::sync();
    CopyGroup::each(p.k, [&](int i) {
      fail_if(!hint_bit_unpack_vartime(p, buffer, i) || !fits, failed, item);
    });
  }

  RINGMILL_KERNEL_FN static const uint8_t*& z_address(const Params& p, uint8_t* buffer) {
    return *reinterpret_cast<const uint8_t**>(buffer + p.z_offset(0));
  }

  Footprint footprint() const { return {.writes = {{sig, p.signature_buffer_size()}}}; }

  Params p;
  uint64_t count;
  Rows signatures;
  RowSpan sig, failed;
};

// Lines 9 and 10, which give w1', and line 13's check on the norm of z. Takes l + 1 tiles.
struct ComputeW1Stage {
  RINGMILL_KERNEL_FN void operator()(uint32_t item, NttScratch<Rq> scratch) const {
    const uint8_t *packed_z = SigDecodeStage::z_address(p, sig[item]), *a_hat_row = matrix[item];
    const uint8_t* hint_bitmaps = sig[item] + p.hint_bitmaps_offset();
    const uint8_t* minus_t1_hat = a_hat_row + p.matrix_size();
    const bool has_own_key = matrix.stride != 0;  // a shared key is in the cache already
    Group::prefetch(packed_z, p.l * p.z_bytes()),
        Group::prefetch(hint_bitmaps, p.k * kHintBitmapBytes);

    // Tile j holds NTT(z[j]), and tile l holds NTT(c).
    W margin = {};
    RINGMILL_ROLLED
    for (int j = 0; j < p.l; ++j) {
      const Poly<Rq> z = bit_unpack_z<Alignment::none>(p, packed_z + j * p.z_bytes());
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
      const Poly<Rq> h = unpack<Rq, 1>(hint_bitmaps + i * kHintBitmapBytes);
      const Poly<Rq> w_approx = canonical_after_inverse_ntt(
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
