// The products of a challenge with a secret key on a GPU. cpu/challenge_products.hpp describes the
// members, which are collective in a Warp here. Its two Groups take neighbouring polynomials.
//
// All operands are small, so the tensor cores multiply them over the integers, with no NTT. A
// secret has two *limbs* of a byte: s2 and s1, or the low and high bits of t0.
// CT: leaks nothing.
#pragma once

#include "ring/warp_convolution.cuh"
#include "schemes/ml_dsa/encoding.hpp"
#include "schemes/ml_dsa/keys.hpp"

namespace ringmill::ml_dsa::inline cuda {

class ChallengeProducts {
  static constexpr int kDepth = Rq::n / 32, kLimbBytes = 2 * Rq::n;

  // A Group's memory holds its two limbs, and then its product. The padding puts the two Groups'
  // memory 16 banks apart. After both comes c.
  static constexpr uint32_t kGroupBytes = 2 * kLimbBytes + 64, kOffsetOfC = 2 * kGroupBytes;

 public:
  static constexpr uint32_t kScratchBytes = kOffsetOfC + convolution::reversed_size(kDepth);

  static constexpr int kStep = 2;
  RINGMILL_DEVICE static int first() { return Group::index() % kStep; }

  // Since x^n = -1, coefficient x of c s is the sum of c[x - m] s[m] over any n consecutive m, if
  // both are extended with alternating signs. This stores -c[15 - y] at each y.
  RINGMILL_DEVICE ChallengeProducts(const Params& p, uint8_t* scratch, const uint8_t* key,
                                    const uint8_t* c)
      : p_(p), key_(key), scratch_(block::shared(scratch)) {
    Warp::sync();
    Warp::each(convolution::reversed_size(kDepth) / 4, [&](int w) {
      const uint32_t four = swap_bytes(reinterpret_cast<const uint32_t*>(c)[(3 - w) & 63]);
      reinterpret_cast<uint32_t*>(scratch_ + kOffsetOfC)[w] =
          w < 4 ? convolution::negate_bytes(four) : four;
    });
  }

  RINGMILL_DEVICE Poly<Rq> with_s(int i) const {
    const uint8_t* s1 = key_ + Params::kS1Offset + i * p_.s_bytes();
    store_limb(0, bit_unpack_s(p_, s1 + p_.l * p_.s_bytes()));
    store_limb(1, bit_unpack_s(p_, s1));
    return multiply(kS1Shift);
  }

  RINGMILL_DEVICE Poly<Rq> with_t0(int i) const {
    const Poly<Rq> t0 = bit_unpack_t0(key_ + p_.t0_offset() + i * kT0Bytes);
    store_limb(0, map([](W x) { return x & 127; }, t0));
    store_limb(1, map([](W x) { return x >> 7; }, t0));
    return multiply(7);
  }

 private:
  // Stores -x and then x, a byte for each coefficient.
  RINGMILL_DEVICE void store_limb(int limb, const Poly<Rq>& x) const {
    Vec16 plus, minus;
    RINGMILL_UNROLL
    for (int w = 0; w < 4; ++w) {
      plus.words[w] = warp::low_bytes(x.words + 4 * w);
      minus.words[w] = convolution::negate_bytes(plus.words[w]);
    }
    auto* to = reinterpret_cast<Vec16*>(scratch_ + first() * kGroupBytes + limb * kLimbBytes);
    Warp::sync();
    to[Group::rank()] = minus, to[kThreads<Rq> + Group::rank()] = plus;
  }

  // c times limb 0, plus 2^shift times c times limb 1.
  RINGMILL_DEVICE Poly<Rq> multiply(int shift) const {
    constexpr int kTiles = Rq::n / convolution::kTileSize;
    const auto tile = [&](int group) {
      return Tile<Rq>{static_cast<uint32_t>(scratch_ - warp::shared_memory()) +
                      group * kGroupBytes};
    };
    RINGMILL_ROLLED
    for (int group = 0; group < kStep; ++group) {
      uint32_t sums[2][kTiles][4] = {};
      Warp::sync();
      convolution::add<kDepth>(sums, scratch_ + kOffsetOfC, scratch_ + group * kGroupBytes,
                               kLimbBytes);
      Warp::sync();
      RINGMILL_UNROLL
      for (int n = 0; n < 2 * kTiles; ++n) {
        const auto sum = [&](int e) { return sums[0][n / 2][e] + (sums[1][n / 2][e] << shift); };
        const int at = convolution::kTileSize * (n / 2) + convolution::index_in_tile(n % 2);
        reinterpret_cast<uint64_t&>(tile(group).at(at / kWords<Rq>, at % kWords<Rq>)) =
            sum(n % 2) | uint64_t{sum(n % 2 + 2)} << 32;
      }
    }
    Warp::sync();
    return tile(first()).get<Domain::coefficients>();
  }

  const Params& p_;
  const uint8_t* key_;
  uint8_t* scratch_;
};

}  // namespace ringmill::ml_dsa::inline cuda
