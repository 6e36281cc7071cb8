// The product as a Toeplitz matrix product on tensor cores, over signed bytes, so it is exact for
// any q.
//
// With A[i][k] = a[i + k] for k from -16, and B[k][j] = b[16 j - k] where b is extended below zero,
// entry (i, j) of A B is coefficient i + 16 j of a b. Each operand is a plane of bytes for each of
// its limbs; b's are reversed, so that a lane's eight depths are one aligned load. B's fragment for
// depth tile t and column tile u depends on t - 4u alone. So a warp takes several column tiles and
// steps t by 4, and each fragment that it loads feeds an MMA for every one of them. CT: branches,
// addresses and bank conflicts depend on the ring and the bound alone.
#pragma once

#include <algorithm>

#include "ring/methods/method.hpp"

namespace ringmill::RINGMILL_TARGET::rings {

class Tensor : public MethodBase {
 public:
  explicit Tensor(const Request& request)
      : MethodBase(request), depth_(ceil_div(shape.n + kLead, 32)) {
    // A step costs about as much as two MMAs, whatever its width.
    const int needed = ceil_div(shape.n, kTile);
    const auto cost = [=](int tiles) { return ceil_div(needed, tiles) * (tiles + 2); };
    tiles_ = std::ranges::min({2, 4, 8, 10}, {}, cost);
    blocks_ = ceil_div(needed, tiles_);
    threads = blocks_ * kLanes;

    const uint64_t q = request.ring.q;
    limbs_[1] = ceil_div(ceil_log2(q), 8);
    limbs_[0] = 1;
    while (limbs_[0] < limbs_[1] && request.bound() > largest(limbs_[0])) ++limbs_[0];
    pitch_[0] = 32 * depth_ + 32;
    pitch_[1] = origin() + 32 * depth_;
    for (int side = 0; side < 2; ++side) operand_words[side] = limbs_[side] * pitch_[side] / 4;
    positive_ = std::min(shape.modulus.half, largest(limbs_[1]));
    wraps_ = std::has_single_bit(q);
    for (int k = 0; k < 2 * kMaxLimbs - 1; ++k) weights_[k] = factor_of(power(256, k, q), q);
  }

  RINGMILL_TEAM void prepare(int side, uint32_t* to, const Source& source,
                             uint32_t* /*work*/) const {
    const Shape s = shape;
    const int limbs = limbs_[side], pitch = pitch_[side];
    const uint32_t positive = positive_;
    // A value plus 0x80808080 has the bytes of its signed digits, each plus 128.
    const auto digits = [=](uint32_t x) {
      return ((x > positive ? x - s.modulus.q : x) + kHalves) ^ kHalves;
    };
    const auto scatter = [=](uint8_t* at, uint32_t bytes) {
      RINGMILL_UNROLL
      for (int k = 0; k < kMaxLimbs; ++k) {
        if (k < limbs) at[k * pitch] = static_cast<uint8_t>(bytes >> (8 * k));
      }
    };
    uint8_t* first = reinterpret_cast<uint8_t*>(to) + (side == 0 ? kLead : origin());
    if (side == 0) {
      read(s, source, 0, [&](int i, Word x) { scatter(first + i, digits(x)); });
    } else {
      read(s, source, 0, [&](int i, Word x) {
        scatter(first - i, digits(x));
        scatter(first + s.n - i, digits(wrap(x, s)));
      });
    }
    team::sync();
  }

  RINGMILL_TEAM void combine(const Sink& sink, uint32_t* a, uint32_t* b, uint32_t* /*work*/) const {
    team::each(blocks_ * kLanes, [&](int t) {
      if (tiles_ == 2) multiply<2>(*this, sink, a, b, t / kLanes);
      if (tiles_ == 4) multiply<4>(*this, sink, a, b, t / kLanes);
      if (tiles_ == 8) multiply<8>(*this, sink, a, b, t / kLanes);
      if (tiles_ == 10) multiply<10>(*this, sink, a, b, t / kLanes);
    });
    team::sync();
  }

 private:
  static constexpr int kLead = 16, kTile = 128, kMaxLimbs = 4;
  static constexpr uint32_t kHalves = 0x80808080;

  static uint32_t largest(int limbs) { return ~kHalves >> (32 - 8 * limbs); }

  // Byte x of b's plane is coefficient origin - x.
  RINGMILL_INLINE int origin() const { return blocks_ * tiles_ * kTile; }

  // Adds the depth tiles 0, 4, 8 and so on, `steps` in all, counted from the two pointers.
  template <int Tiles>
  RINGMILL_DEVICE static void sweep(uint32_t (&sums)[Tiles][4], const uint32_t* a,
                                    const uint64_t* b, int steps) {
    const uint32_t even = 0x3210 + 0x2222 * (team::lane() / 4 % 2), odd = even + 0x1111;
    uint64_t window[Tiles];  // the fragment for t - 4u = 4m is at m modulo Tiles
    RINGMILL_UNROLL
    for (int u = 1; u < Tiles; ++u) window[Tiles - u] = b[-16 * u];
    RINGMILL_ROLLED
    for (; steps > 0; steps -= Tiles, a += 32 * Tiles, b += 16 * Tiles) {
      RINGMILL_UNROLL
      for (int m = 0; m < Tiles; ++m) {
        if (m == steps) break;
        window[m] = b[16 * m];
        const uint32_t w0 = a[32 * m], w1 = a[32 * m + 1], w2 = a[32 * m + 2];
        const uint32_t rows[4] = {warp::pick_bytes(w0, w1, even), warp::pick_bytes(w0, w1, odd),
                                  warp::pick_bytes(w1, w2, even), warp::pick_bytes(w1, w2, odd)};
        RINGMILL_UNROLL
        for (int u = Tiles - 1; u >= 0; --u)
          block::multiply_add_bytes(sums[u], rows, window[(m + Tiles - u) % Tiles]);
      }
    }
  }

  // Collective in a warp. For lane 4g + c, the MMA's rows g and g + 8 stand for i = 2g and 2g + 1,
  // its depths for 8c to 8c + 7, and its column g for j = g / 2 + 4 (g mod 2).
  template <int Tiles>
  RINGMILL_DEVICE_CALL void multiply(const Tensor& t, Sink sink, const uint32_t* a,
                                     const uint32_t* b, int block) {
    const int g = team::lane() / 4, c = team::lane() % 4, start = block * Tiles * kTile;
    const int n = t.shape.n, depth = t.depth_, a_limbs = t.limbs_[0], b_limbs = t.limbs_[1];
    const uint32_t q = t.shape.modulus.q;
    const bool wraps = t.wraps_;
    a += 2 * c + g / 2;
    b += (t.origin() - kLead - start) / 4 - 4 * (g / 2 + g % 2 * 4) + 2 * c;

    // If q is a power of two the sums may wrap, and Horner's rule joins the limbs. Otherwise they
    // are moved out at each weight, and at each sweep if that many products of 2^14 could overflow.
    uint32_t sums[Tiles][4] = {}, totals[Tiles][4] = {};
    const bool is_long = n * a_limbs >= 1 << 17;
    RINGMILL_ROLLED
    for (int k = wraps ? b_limbs - 1 : a_limbs + b_limbs - 2; k >= 0; --k) {
      const int first = k < b_limbs ? 0 : k - b_limbs + 1, last = k < a_limbs ? k : a_limbs - 1;
      RINGMILL_ROLLED
      for (int pass = 4 * first; pass < 4 * last + 4; ++pass) {
        const int limb = pass / 4, phase = pass % 4;
        sweep(sums, a + limb * t.pitch_[0] / 4 + 8 * phase,
              reinterpret_cast<const uint64_t*>(b + (k - limb) * t.pitch_[1] / 4 + 8 * phase),
              (depth - phase + 3) / 4);
        if (wraps || !(is_long || pass == 4 * last + 3)) continue;
        const Factor weight = t.weights_[k];
        const uint32_t offset = times(1U << 31, weight, q);
        RINGMILL_UNROLL
        for (int e = 0; e < 4 * Tiles; ++e) {
          uint32_t &sum = sums[e / 4][e % 4], &total = totals[e / 4][e % 4];
          total = add(total, subtract(times(sum ^ 1U << 31, weight, q), offset, q), q);
          sum = 0;
        }
      }
      RINGMILL_UNROLL
      for (int e = 0; e < 4 * Tiles; ++e) sums[e / 4][e % 4] <<= k != 0 ? 8 : 0;
    }

    const auto write_as = [&](auto type) {
      const int first = start + 16 * c + 2 * g;
      auto* row = reinterpret_cast<decltype(type)*>(sink.data) + first;
      RINGMILL_UNROLL
      for (int e = 0; e < 4 * Tiles; ++e) {
        const int i = kTile * (e / 4) + e % 2 * 64 + e % 4 / 2;
        if (i < n - first) row[i] = totals[e / 4][e % 4] | (sums[e / 4][e % 4] & (q - 1));
      }
    };
    sink.width == 2 ? write_as(uint16_t{}) : write_as(uint32_t{});
  }

  int depth_;  // in tiles of 32
  int tiles_, blocks_;
  int limbs_[2], pitch_[2];
  uint32_t positive_;  // larger residues are taken as negative, so that their digits fit
  bool wraps_;
  Factor weights_[2 * kMaxLimbs - 1];
};

}  // namespace ringmill::RINGMILL_TARGET::rings
