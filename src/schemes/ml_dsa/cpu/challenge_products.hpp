// The products of a challenge c with a secret key (FIPS 204, Algorithm 7, lines 17 to 19 and 25),
// on the CPU, where they go through the NTT. CT: leaks nothing.
#pragma once

#include "schemes/ml_dsa/keys.hpp"

namespace ringmill::ml_dsa::inline RINGMILL_TARGET {

class ChallengeProducts {
 public:
  static constexpr uint32_t kScratchBytes = NttScratch<Rq>::bytes(1);

  // The caller's loops over i go from first() in steps of kStep.
  static constexpr int kStep = 1;
  RINGMILL_INLINE static int first() { return 0; }

  // `key` is the bytes of a SecretKey, and `c` is from SampleInBall.
  RINGMILL_INLINE ChallengeProducts(const Params& p, uint8_t* scratch, const uint8_t* key,
                                    const uint8_t* c)
      : scratch_(scratch), secrets_hat_(key + p.secrets_hat_offset()), k_(p.k) {
    scratch_.ntt_to_tile(0, unpack_signed_bytes<Rq>(c));
  }

  // c s2[i] + 2^kS1Shift c s1[i], and c t0[i], over the integers. From i = l on, something else
  // that is small stands in for s1[i].
  RINGMILL_INLINE Poly<Rq> with_s(int i) const { return with_secret(i); }
  RINGMILL_INLINE Poly<Rq> with_t0(int i) const { return with_secret(k_ + i); }

 private:
  // The product is small, so `reduced` gives its value over the integers.
  RINGMILL_INLINE Poly<Rq> with_secret(int i) const {
    return reduced(scratch_.inverse_ntt(
        multiply_ntts(read_ntt<Rq>(secrets_hat_ + i * Rq::size), scratch_, 0)));
  }

  NttScratch<Rq> scratch_;
  const uint8_t* secrets_hat_;
  int k_;
};

}  // namespace ringmill::ml_dsa::inline RINGMILL_TARGET
