// ML-KEM's conversions between bytes and polynomials (FIPS 203, section 4.2). CT: leaks nothing.
#pragma once

#include "schemes/ml_kem/hashes.hpp"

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

}  // namespace ringmill::ml_kem::inline RINGMILL_TARGET
