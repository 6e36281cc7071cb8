// The products s1 c and s2 c of GLP's signing, on a GPU. cpu/challenge_products.hpp describes the
// members.
//
// A coefficient of s1 c has 65 possible values, and s1 + 65 s2 fits a signed byte. So a warp gets
// both products from one convolution on tensor cores, 512 coefficients at a time.
// CT: leaks nothing.
#pragma once

#include "ring/warp_convolution.cuh"
#include "schemes/glp/work.hpp"

namespace ringmill::glp::inline cuda {

class ChallengeProducts {
  static constexpr int kLength = 512;  // of a segment; c has no terms from here on either
  static constexpr int kDepth = kLength / 32 + 1, kRadix = 2 * kWeight + 1;

  struct alignas(16) WarpMemory {
    uint8_t c[convolution::reversed_size(kDepth)];  // byte y is coefficient kLength + 15 - y
    uint32_t s[(kLength + 32 * kDepth) / 4];        // from kLength before the segment
    uint16_t both[kLength];                         // (s1 c + 32) + 65 (s2 c + 32)
  };

 public:
  static void reserve(TeamConfig& config, const NttMultiplier& /*ntt*/) {
    config.shared_bytes = round_up<uint32_t>(config.shared_bytes, alignof(WarpMemory)) +
                          config.threads / kLanes * sizeof(WarpMemory);
  }

  RINGMILL_DEVICE ChallengeProducts(const WorkBase& work, const TeamContext& context)
      : params_(work.params),
        memory_(*block::shared(
            reinterpret_cast<WarpMemory*>(context.shared + work.config.shared_bytes) - 1 -
            Warp::index())) {}

  template <class Key, class Hash, class F>
  RINGMILL_DEVICE void for_each(int count, Key key_of, Hash hash_of, F f) {
    const int n = params_.n;
    RINGMILL_ROLLED
    for (int slot = Warp::index(); Warp::warp_any(slot < count); slot += Warp::count()) {
      store_c(hash_of(slot));
      RINGMILL_ROLLED
      for (int begin = 0; begin < n; begin += kLength) {
        if (n > kLength || key_of(slot) != loaded_) store_s(loaded_ = key_of(slot), begin);
        multiply();
        f(slot, Segment{begin, n < kLength ? n : begin + kLength}, [&](Index i) {
          const Word both = *(memory_.both - begin + i),
                     high = both * ceil_div(1 << 20, kRadix) >> 20;
          return SecretProducts{both - kRadix * high - kWeight, high - kWeight};
        });
      }
    }
    team::sync();
  }

 private:
  // A lane writes the block of coefficients that has its term. The bytes around c stay zero.
  RINGMILL_DEVICE void store_c(const uint8_t* hash) const {
    const int size = params_.n < kLength ? 8 : 16, j = Warp::rank();
    const ChallengeTerm term = challenge_term(params_, hash, j);
    const uint32_t at = size * (j + 1) - 1 - term.index;
    const uint32_t word = (1 + 254 * term.negative) << (at % 4 * 8);
    auto* words = reinterpret_cast<uint32_t*>(memory_.c + kLength + 16 - size * (j + 1));
    RINGMILL_UNROLL
    for (int w = 0; w < 4; ++w) {
      if (4 * w < size) words[w] = word & equal_mask(at / 4, w);
    }
  }

  // Since x^n = -1, the coefficients before the first are the last ones, negated.
  RINGMILL_DEVICE void store_s(const uint8_t* key, int begin) const {
    const int n = params_.n;
    const auto codes = [=](int i) {  // four, a byte each
      const uint32_t pairs = key[i / 4] * 0x1001;
      return (pairs | pairs << 6) & 0x03030303;
    };
    Warp::each(sizeof memory_.s / 4, [&](int w) {
      // A coefficient is 1 less its code. The top bits keep borrows within each byte.
      const int at = begin - kLength + 4 * w, i = at & (n - 1);
      const uint32_t four =
          ((128U + 1 + kRadix) * 0x01010101 - codes(i) - kRadix * codes(n + i)) ^ 0x80808080;
      memory_.s[w] = (at & n) != 0 ? convolution::negate_bytes(four) : four;
    });
  }

  RINGMILL_DEVICE void multiply() const {
    constexpr int kTiles = kLength / convolution::kTileSize;
    uint32_t sums[1][kTiles][4] = {};
    Warp::sync();
    convolution::add<kDepth>(sums, memory_.c, reinterpret_cast<const uint8_t*>(memory_.s));
    RINGMILL_UNROLL
    for (int n = 0; n < 2 * kTiles; ++n) {
      const uint32_t* sum = sums[0][n / 2] + n % 2;
      const int at = convolution::kTileSize * (n / 2) + convolution::index_in_tile(n % 2);
      reinterpret_cast<uint32_t&>(memory_.both[at]) =
          sum[0] + (sum[2] << 16) + (1 + kRadix) * kWeight * 0x10001;
    }
    Warp::sync();
  }

  const Params& params_;
  WarpMemory& memory_;
  const uint8_t* loaded_ = nullptr;  // the key in memory_.s
};

}  // namespace ringmill::glp::inline cuda
