// The products of key generation, through 30-bit transforms. CT: leaks nothing.
#pragma once

#include "ring/methods/convolver.hpp"
#include "schemes/ntru_mls/codec.hpp"

namespace ringmill::cuda::mls {

RINGMILL_TEAM_CALL void multiply_modulo(uint32_t* out, const uint32_t* a, const uint32_t* b,
                                        uint32_t modulus, int n, const Convolver& ntt,
                                        uint32_t* fast) {
  const bool narrow = modulus <= 3;
  uint32_t* fixed = fast + ntt.words;
  ntt.forward<Convolver::Side::moving>(
      fast, 1, [=](int /*row*/, int i) { return i < n ? a[i] : 0; }, narrow);
  ntt.forward<Convolver::Side::fixed>(
      fixed, 1, [=](int /*row*/, int i) { return i < n ? b[i] : 0; }, narrow);
  ntt.multiply(fast, fixed, narrow);
  team::generate(out, n, [&](int i) {
    const Word x = ntt.integer(fast, 0, i, narrow);
    return modulus == 3 ? trit_of(x) : x & (modulus - 1);
  });
}

class Multiplier {
 public:
  struct Plan {
    Plan(const Ring& ring, int device, Needs& needs) : ntt(ring, device) {
      needs.threads = ntt.threads;
      needs.fast_words = 2 * ntt.words;
    }
    Convolver ntt;
  };

  RINGMILL_DEVICE Multiplier(const Plan& plan, const Set& set, const Post& post)
      : ntt_(plan.ntt), n_(set.n), fast_(post.fast) {}

  RINGMILL_DEVICE void multiply(uint32_t* out, const uint32_t* a, const uint32_t* b,
                                uint32_t modulus) const {
    multiply_modulo(out, a, b, modulus, n_, ntt_, fast_);
  }

 private:
  const Convolver& ntt_;
  int n_;
  uint32_t* fast_;
};

}  // namespace ringmill::cuda::mls
