// The GPU's Multiplier (../keygen.hpp), for a team of one warp. Neither operand
// is used twice, so it does not use circulant.cuh. It splits both into *limbs*, which are signed
// digits in base 256, and convolves those on tensor cores. CT: leaks nothing.
#pragma once

#include "ring/warp_convolution.cuh"
#include "schemes/ntru_mls/coefficients.hpp"

namespace ringmill::ntru_mls::inline cuda {

class Multiplier {
  static constexpr int kMaxLimbs = 3, kDepthStep = 2;

 public:
  // Fast memory starts with each limb of a, reversed and between zeros. Then comes each limb of b,
  // twice over.
  struct Plan {
    Plan(const Ring& ring, int /*device*/, TeamConfig& config)
        : n(ring.shape.n),
          tiles(ceil_div(n, convolution::kTileSize)),
          depth(round_up(ceil_div(n + 16, 32), kDepthStep)),
          a_pitch(convolution::reversed_size(depth)),
          b_pitch(convolution::kTileSize * tiles + 32 * depth) {
      config.fast_words = kMaxLimbs * (a_pitch + b_pitch) / 4;
    }

    // The words that a polynomial must have room for.
    RINGMILL_INLINE int poly_words() const { return convolution::kTileSize * tiles; }

    int n, tiles, depth, a_pitch, b_pitch;
  };

  RINGMILL_DEVICE Multiplier(const Plan& plan, const Params& /*params*/,
                             const TeamContext& /*context*/)
      : plan_(plan) {}

  RINGMILL_DEVICE void multiply(uint32_t* out, const uint32_t* a, const uint32_t* b,
                                uint32_t modulus) const {
    multiply(plan_, offset_of(out), offset_of(a), offset_of(b), modulus);
  }

 private:
  // Fast memory is the start of shared memory, and holds all the polynomials. Unlike a pointer, an
  // offset there keeps its address space in a call.
  RINGMILL_DEVICE static uint32_t offset_of(const uint32_t* poly) {
    return reinterpret_cast<const uint8_t*>(block::shared(poly)) - warp::shared_memory();
  }
  RINGMILL_DEVICE static uint32_t* poly_at(uint32_t offset) {
    return reinterpret_cast<uint32_t*>(warp::shared_memory() + offset);
  }

  RINGMILL_DEVICE_CALL void multiply(Plan plan, uint32_t out, uint32_t a, uint32_t b,
                                     uint32_t modulus) {
    const int limbs = modulus <= 1 << 8 ? 1 : modulus <= 1 << 16 ? 2 : kMaxLimbs;
    RINGMILL_ROLLED
    for (int limb = 0; limb < limbs; ++limb) {
      // Adding 128 to each lower digit first makes up for those that count as negative.
      const auto digit = [=](uint32_t x) {
        return (x + (0x8080 >> (16 - 8 * limb))) >> (8 * limb);
      };
      uint8_t* last_of_a = warp::shared_memory() + limb * plan.a_pitch + 15 + plan.n;
      uint8_t* first_of_b = warp::shared_memory() + kMaxLimbs * plan.a_pitch + limb * plan.b_pitch;
      // Four are loaded before any is stored, so that the loads overlap.
      RINGMILL_ROLLED
      for (int first = Warp::rank(); first < plan.n; first += 4 * kLanes) {
        uint32_t x[4], y[4];
        team::unrolled<4>([&](int k, int at) {
          x[k] = digit(poly_at(a)[first + at]), y[k] = digit(poly_at(b)[first + at]);
        });
        team::unrolled<4>([&](int k, int at) {
          if (first + at >= plan.n) return;
          last_of_a[-first - at] = x[k];
          first_of_b[first + at] = first_of_b[first + plan.n + at] = y[k];
        });
      }
    }
    Warp::sync();
    with_constant<4, ceil_div(kCapacity, convolution::kTileSize)>(plan.tiles, [&](auto tiles) {
      convolve<decltype(tiles)::value>(plan, poly_at(out), limbs, modulus);
    });
    Warp::sync();
  }

  // Horner's rule takes the products of limbs by falling weight. Those past the modulus are left
  // out.
  template <int Tiles>
  RINGMILL_DEVICE static void convolve(const Plan& plan, uint32_t* out, int limbs,
                                       uint32_t modulus) {
    const uint8_t *a = warp::shared_memory(), *b = a + kMaxLimbs * plan.a_pitch;
    uint32_t sums[1][Tiles][4] = {};
    RINGMILL_ROLLED
    for (int weight = limbs - 1;; --weight) {
      RINGMILL_ROLLED
      for (int limb = 0; limb <= weight; ++limb) {
        RINGMILL_ROLLED
        for (int k = 0; k < 32 * plan.depth; k += 32 * kDepthStep) {
          convolution::add<kDepthStep>(sums, a + limb * plan.a_pitch + k,
                                       b + (weight - limb) * plan.b_pitch + k);
        }
      }
      if (weight == 0) break;
      RINGMILL_UNROLL
      for (int i = 0; i < 4 * Tiles; ++i) sums[0][i / 4][i % 4] <<= 8;
    }
    const auto write = [&](auto reduce) {
      RINGMILL_UNROLL
      for (int i = 0; i < 2 * Tiles; ++i) {
        const uint32_t* sum = sums[0][i / 2] + i % 2;
        const int at = convolution::kTileSize * (i / 2) + convolution::index_in_tile(i % 2);
        *reinterpret_cast<uint64_t*>(out + at) = reduce(sum[0]) | uint64_t{reduce(sum[2])} << 32;
      }
    };
    modulus == 3 ? write([](Word x) { return centre_mod_3(x); })
                 : write([=](Word x) { return x & (modulus - 1); });
  }

  const Plan& plan_;
};

}  // namespace ringmill::ntru_mls::inline cuda
