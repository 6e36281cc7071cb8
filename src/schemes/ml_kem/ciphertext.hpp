// The end of K-PKE.Encrypt (FIPS 203, Algorithm 14), from the products with y to the ciphertext.
// CT: leaks nothing.
#pragma once

#include "schemes/ml_kem/encoding.hpp"

namespace ringmill::ml_kem::inline RINGMILL_TARGET {

// Its members are collective in a PolyGroup, and take products within 7q/4.
struct CiphertextWriter {
  // Lines 14, 19 and 22: u[i] = product + e1[i], and c1 encodes it.
  RINGMILL_KERNEL_FN void add_u(uint32_t item, int i, const Poly<Rq>& product) const {
    const Poly<Rq> u = product + sample_poly_cbd(Params::eta2, prf_for_e[item], i);
    p.du == 10 ? encode<10>(item, i, u) : encode<11>(item, i, u);
  }

  // Lines 17, 20, 21 and 23: v = product + e2 + mu, and c2 encodes it.
  RINGMILL_KERNEL_FN void add_v(uint32_t item, const Poly<Rq>& product) const {
    const Poly<Rq> v = product + sample_poly_cbd(Params::eta2, prf_for_e[item], p.k) +
                       unpack_compressed<Rq, 1>(m[item]);
    p.dv == 4 ? encode<4>(item, p.k, v) : encode<5>(item, p.k, v);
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
  RowSpan c, m, prf_for_e;

  // Optional. If it is present, c is compared and not written. Each of the k + 1 polynomials gets a
  // secret word here, which is zero exactly if c has its encoding.
  RowSpan differences;
};

}  // namespace ringmill::ml_kem::inline RINGMILL_TARGET
