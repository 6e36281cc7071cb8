// The stages of ML-DSA.Verify_internal (FIPS 204, Algorithm 8), each for one item. ml_dsa.hpp
// queues them. All that they read is public.
#pragma once

#include "schemes/ml_dsa/encoding.hpp"
#include "schemes/ml_dsa/keys.hpp"

namespace ringmill::ml_dsa::inline RINGMILL_TARGET {

// What sigDecode gives. z is most of a signature and is read only once, so it stays with the
// caller.
struct DecodedSignature {
  uint8_t c_tilde[64];
  uint32_t hint_bitmaps[8 * kHintBitmapWords];
  alignas(16) const uint8_t* packed_z;
};

// This stands in for a signature of the wrong size.
struct Zeros {
  alignas(4) uint8_t bytes[k87.signature_size()] = {};
};
RINGMILL_TABLE Zeros kZeros;

// Lines 2 and 3. Fails the item if its size is wrong, or h is malformed. It reads the caller's
// bytes once, into scratch memory, since decoding h is a chain of dependent loads. Takes one tile.
struct SigDecodeStage {
  struct Scratch {
    DecodedSignature decoded;
    uint8_t encoded_h[96];
  };

  RINGMILL_KERNEL_FN void operator()(uint32_t item, NttScratch<Rq> tile) const {
    auto& scratch = *reinterpret_cast<Scratch*>(tile.memory);
    DecodedSignature& decoded = scratch.decoded;
    const Row row = item < count ? signatures[item] : Row{nullptr, kBadSize};
    const bool fits = row.size == p.signature_size();
    const uint8_t* sigma = fits ? row.data : opaque(kZeros).bytes;
    Group::copy_short<sizeof decoded.c_tilde>(decoded.c_tilde, sigma, p.c_tilde_size);
    Group::copy_short<sizeof scratch.encoded_h>(scratch.encoded_h, sigma + p.h_offset(),
                                                p.omega + p.k);
    if (Group::is_leader()) decoded.packed_z = sigma + p.z_offset(0);
    Group::sync();
    Group::each(p.k, [&](int i) {
      const bool is_valid = hint_bit_unpack_vartime(p, decoded.hint_bitmaps, scratch.encoded_h, i);
      fail_if(!fits || !is_valid, failed, item);
    });
    Group::sync();
    Group::copy(out[item], tile.memory, sizeof decoded);
  }

  Footprint footprint() const { return {.writes = {{out, sizeof(DecodedSignature)}}}; }

  Params p;
  uint64_t count;
  Rows signatures;
  RowSpan out;  // written: a DecodedSignature
  RowSpan failed;
};

// Lines 9 and 10, which give w1', and line 13's check on the norm of z. Takes l + 1 tiles.
//
// On an H200 this is 70% of ML-DSA-65's verification under one key, and its NTTs are nearly half of
// that. They are bound by the multiplier, on which Shoup's high product takes twice as long.
struct ComputeW1Stage {
  RINGMILL_KERNEL_FN void operator()(uint32_t item, NttScratch<Rq> scratch) const {
    const auto& signature = *reinterpret_cast<const DecodedSignature*>(decoded[item]);
    const auto* hint_bitmaps = reinterpret_cast<const uint8_t*>(signature.hint_bitmaps);
    const uint8_t *packed_z = signature.packed_z, *a_hat_row = matrix[item];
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
  RowSpan decoded, c, failed;
};

}  // namespace ringmill::ml_dsa::inline RINGMILL_TARGET
