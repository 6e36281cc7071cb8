// The method `tensor`: polynomial multiplication as a Toeplitz matrix product on tensor cores. The
// coefficients are split into limbs of one byte, so the result is exact for any q.
//
// Take a[i] to be zero outside [0, n), extend b below index 0 by the ring's rule for x^n, and let
//   A[i][k] = a[i + k],   B[k][j] = b[16 j - k],   for 0 <= i < 16 and k >= -16.
// Then (A B)[i][j] is coefficient i + 16 j of a b. One MMA (PTX's mma.m16n8k32) covers a k-tile of
// 32 values of k and a column tile of 8 values of j, which is 128 coefficients. The fragment of B
// for k-tile t and column tile u depends only on t - 4u. So a warp takes several column tiles and
// advances t by 4, and each fragment that it loads serves one MMA for each of those tiles.
//
// Mapping: a block computes one product, and a warp takes 2, 4, 8 or 10 consecutive column tiles at
// a time. In each tile, lane 4g + c accumulates coefficients 16c + 2g + {0, 1, 64, 65}.
//
// Ranges: the limbs of a are signed, in [-128, 127], and those of b are unsigned. A product of two
// is below 2^15 in absolute value, so a 32-bit accumulator holds a sum of up to 2^16 exactly.
//
// Memory: a prepared operand has one plane of bytes for each limb, in shared memory if it fits
// (team_kernel.cuh). A plane of a has about n bytes, after 16 zeros. A plane of b has about 2n, in
// reverse order, so that a lane's eight values of k are one aligned load. Unless q is a power of
// two, the work area has about 2n words: the totals modulo q, and then a copy of the accumulators.
//
// CT: branches, addresses and bank conflicts depend only on the ring and the bound.
#pragma once

#include <algorithm>

#include "ring/general/methods/method.hpp"

namespace ringmill::ring::inline RINGMILL_TARGET {

class TensorMethod : public MethodBase {
 public:
  static constexpr bool kKernelPerMemorySpace = true;

  explicit TensorMethod(const Request& request)
      : MethodBase(request), k_tiles_(ceil_div(shape.n + kLeadingZeros, 32)) {
    // Chooses the number of column tiles for a warp. Besides its one MMA for each tile, a step
    // costs about as much as two more, however many tiles it has. On an H200 the MMAs take 60% of a
    // ternary product's time at n = 1171, and nothing else issues meanwhile. wgmma gains only 4%,
    // since it takes four warps' loads from shared memory for each product.
    const int needed = ceil_div(shape.n, kTileCoefficients);
    const auto cost = [=](int tiles) { return ceil_div(needed, tiles) * (tiles + 2); };
    for (const int tiles : {4, 8, 10}) {
      if (cost(tiles) < cost(tiles_per_warp_)) tiles_per_warp_ = tiles;
    }
    tile_groups_ = ceil_div(needed, tiles_per_warp_);
    threads = tile_groups_ * kLanes;
    origin_ = round_up(tile_groups_ * tiles_per_warp_, kGlobalTiles) * kTileCoefficients;

    const uint64_t q = request.ring.q;
    limbs_[1] = ceil_div(ceil_log2(q), 8);
    limbs_[0] = 1;
    while (limbs_[0] < limbs_[1] && request.bound() > largest_with_digits(limbs_[0])) ++limbs_[0];
    pitch_[0] = 32 * k_tiles_ + 32;
    pitch_[1] = origin_ + 32 * k_tiles_;
    for (int side = 0; side < 2; ++side) operand_words[side] = limbs_[side] * pitch_[side] / 4;
    largest_positive_ = std::min(shape.modulus.half, largest_with_digits(limbs_[1]));
    q_is_power_of_two_ = std::has_single_bit(q);
    work_words = q_is_power_of_two_ ? 0 : 2 * origin_;
    for (int k = 0; k < 2 * kMaxLimbs - 1; ++k)
      limb_scales_[k] = shoup_constant(pow_mod(256, k, q), q);
  }

  RINGMILL_KERNEL_FN void prepare(int side, uint32_t* to, const Source& source,
                                  uint32_t* /*work*/) const {
    with_layout(to, [&](auto layout) {
      uint8_t* planes = reinterpret_cast<uint8_t*>(decltype(layout)::base(to));
      if (q_is_power_of_two_ && source.format.width == 2 && limbs_[1] <= 2)
        return prepare_16_bit(side, planes, source);
      read_runs(shape, source, 0, [&](int i, Word(&x)[kLoadsInFlight], int left) {
        const uint32_t q = shape.modulus.q;
        if (side == 1)
          return scatter_extended(planes, i, x, left, [=](Word v) { return sub_mod(0U, v, q); });
        // The bytes of v + 0x80808080 are the signed base-256 digits of v, each plus 128. Flipping
        // their top bits takes the 128 off again.
        for (Word& v : x)
          v = (v + (v > largest_positive_ ? kByteSignBits - q : kByteSignBits)) ^ kByteSignBits;
        scatter<1>(x, 0, left, planes + kLeadingZeros + i);
      });
    });
    team::sync();
  }

  RINGMILL_KERNEL_FN void multiply(const Sink& sink, uint32_t* a, uint32_t* b,
                                   uint32_t* work) const {
    if (!block::is_shared(a)) {
      multiply_tiles<kGlobalTiles>(sink, a, b, work);
    } else {
      a = block::shared(a), b = block::shared(b);
      if (tiles_per_warp_ == 2) multiply_tiles<2>(sink, a, b, work);
      if (tiles_per_warp_ == 4) multiply_tiles<4>(sink, a, b, work);
      if (tiles_per_warp_ == 8) multiply_tiles<8>(sink, a, b, work);
      if (tiles_per_warp_ == 10) multiply_tiles<10>(sink, a, b, work);
    }
    team::sync();
    if (!q_is_power_of_two_) write_poly(sink, work, shape.n);
  }

 private:
  static constexpr int kLeadingZeros = 16;       // before a[0] in a plane, for k < 0
  static constexpr int kTileCoefficients = 128;  // in a column tile
  static constexpr int kGlobalTiles = 4;         // column tiles for a warp, in global memory
  static constexpr int kMaxLimbs = 4;
  static constexpr uint32_t kByteSignBits = 0x80808080;

  // The largest value that so many signed base-256 digits can represent: 0x7f7f...7f.
  static uint32_t largest_with_digits(int limbs) { return ~kByteSignBits >> (32 - 8 * limbs); }

  // Stores byte l of each of a run's first `left` words in plane l. Each of the pointers gets a
  // copy, at rising addresses if Direction is 1 and at falling ones if it is -1.
  template <int Direction, int Run, class... Pointers>
  RINGMILL_DEVICE void scatter(const Word (&x)[Run], int side, int left,
                               Pointers... pointers) const {
    const int limbs = limbs_[side], pitch = pitch_[side];
    RINGMILL_UNROLL
    for (int limb = 0; limb < kMaxLimbs; ++limb, ((pointers += pitch), ...)) {
      team::unrolled<Run>([&](int k, int at) {
        if (at < left) ((pointers[Direction * at] = static_cast<uint8_t>(x[k] >> 8 * limb)), ...);
      });
      if (limb + 1 == limbs) break;
    }
  }

  // The fast path for NTRU: 16-bit integers, and a q that divides 2^16. Their own bytes serve as
  // limbs, with no reduction and no centring.
  RINGMILL_DEVICE void prepare_16_bit(int side, uint8_t* planes, const Source& source) const {
    constexpr int kRun = 10;
    const uint16_t* row = source.row<uint16_t>(0);
    const uint32_t bound = source.format.bound, mask = shape.modulus.q - 1;
    const int n = shape.n;
    Word highest = 0;
    const auto by_runs = [&](auto take) {
      team::each_run<kRun>(n, [&](int i) {
        team::with_remaining<kRun>(i, n, [&](int left) {
          Word x[kRun];
          team::unrolled<kRun>([&](int k, int at) { x[k] = at < left ? row[i + at] : 0; });
          take(i, x, left);
        });
      });
    };
    if (side == 0) {
      by_runs([&](int i, Word(&x)[kRun], int left) {
        for (const Word word : x) highest = larger(highest, (word + bound) & mask);
        // A low byte of 128 or more counts as negative, so it carries 1 into the high byte.
        if (limbs_[0] == 2)
          team::unrolled<kRun>([&](int k, int /*at*/) { x[k] += x[k] << 1 & 0x100; });
        scatter<1>(x, 0, left, planes + kLeadingZeros + i);
      });
      if (bound != 0 && highest > 2 * bound)
        team::report_failure(source.first_failed, source.first_item);
    } else {
      by_runs([&](int i, Word(&x)[kRun], int left) {
        scatter_extended(planes, i, x, left, [](Word word) { return 0 - word; });
      });
    }
  }

  // Stores a run of b twice: at index i, and times x^n at index i - n.
  template <int Run, class Negate>
  RINGMILL_DEVICE void scatter_extended(uint8_t* planes, int i, Word (&x)[Run], int left,
                                        Negate negate) const {
    uint8_t *first = planes + origin_ - i, *wrapped = first + shape.n;
    if (!shape.negacyclic) return scatter<-1>(x, 1, left, first, wrapped);
    scatter<-1>(x, 1, left, first);
    for (Word& word : x) word = negate(word);
    scatter<-1>(x, 1, left, wrapped);
  }

  // Accumulates the k-tiles 0, 4, 8 and so on, `steps` in all, counted from the pointers a and b.
  // Other instructions hardly overlap with MMAs, so the steps are unrolled in groups of Tiles, with
  // almost no checks between them.
  template <int Tiles>
  RINGMILL_DEVICE static void mma_steps(uint32_t (&sums)[Tiles][4], const uint32_t* a,
                                        const uint64_t* b, int steps) {
    const uint32_t even = 0x3210 + 0x2222 * (team::lane() / 4 % 2), odd = even + 0x1111;
    // The fragment of B for t - 4u = 4m is window[m + Tiles - 1].
    uint64_t window[2 * Tiles - 1];
    const auto load_window = [&] {
      team::unrolled<Tiles - 1>([&](int w, int /*at*/) { window[w] = b[16 * (w - Tiles + 1)]; });
    };
    const auto step = [&](int m, int /*at*/) {
      const uint32_t w0 = a[32 * m], w1 = a[32 * m + 1], w2 = a[32 * m + 2];
      const uint32_t rows[4] = {warp::byte_perm(w0, w1, even), warp::byte_perm(w0, w1, odd),
                                warp::byte_perm(w1, w2, even), warp::byte_perm(w1, w2, odd)};
      window[m + Tiles - 1] = b[16 * m];
      RINGMILL_UNROLL
      for (int u = Tiles - 1; u >= 0; --u)
        block::mma_s8_u8(sums[u], rows, window[m + Tiles - 1 - u]);
    };
    RINGMILL_ROLLED
    for (; steps >= Tiles - 1; steps -= Tiles, a += 32 * Tiles, b += 16 * Tiles) {
      load_window();
      team::unrolled<Tiles - 1>(step);
      if (steps >= Tiles) step(Tiles - 1, 0);
    }
    RINGMILL_ROLLED
    for (; steps > 0; --steps, a += 32, b += 16) load_window(), step(0, 0);
  }

  // Computes the product, with `Tiles` column tiles for each warp at a time. For lane 4g + c, the
  // MMA's rows g and g + 8 stand for i = 2g and 2g + 1, its eight values of k for 8c to 8c + 7, and
  // its column g for j = g / 2 + 4 (g mod 2).
  //
  // The loop over w below takes the limb products of weight 256^w, from the highest down. Each pair
  // of limbs takes four passes, one for each value of t mod 4. If q is a power of two, the
  // accumulators may wrap, Horner's rule combines the weights, and the result goes straight to the
  // sink. Otherwise the accumulators are added to `totals` modulo q after each weight, or after
  // each pass if a weight has so many terms that they could overflow.
  template <int Tiles>
  RINGMILL_DEVICE void multiply_tiles(const Sink& sink, const uint32_t* a, const uint32_t* b,
                                      uint32_t* totals) const {
    const int g = team::lane() / 4, c = team::lane() % 4, n = shape.n;
    const int top = q_is_power_of_two_ ? limbs_[1] - 1 : limbs_[0] + limbs_[1] - 2;
    const bool is_long = n * limbs_[0] >= 1 << 16;
    team::each_word(ceil_div(n, Tiles * kTileCoefficients) * kLanes, [&](int thread) {
      const int start = (thread >> kLanesLog) * Tiles * kTileCoefficients,
                lane_start = start + 16 * c + 2 * g;
      const uint32_t* rows = a + 2 * c + g / 2;
      const uint32_t* columns =
          b + ((origin_ - kLeadingZeros - start) >> 2) - 4 * (g / 2 + g % 2 * 4) + 2 * c;
      uint32_t sums[Tiles][4] = {};
      // Calls f(accumulator, offset of its coefficient from lane_start).
      const auto each_sum = [&](auto f) {
        RINGMILL_UNROLL
        for (int e = 0; e < 4 * Tiles; ++e)
          f(sums[e / 4][e % 4], kTileCoefficients * (e / 4) + e % 2 * 64 + e % 4 / 2);
      };

      bool has_totals = false;
      RINGMILL_ROLLED
      for (int w = top; w >= 0; --w) {
        const int first = w < limbs_[1] ? 0 : w - limbs_[1] + 1,
                  last = w < limbs_[0] ? w : limbs_[0] - 1;
        if (w != top) each_sum([](uint32_t& sum, int /*at*/) { sum <<= 8; });
        RINGMILL_ROLLED
        for (int pass = 4 * first; pass < 4 * last + 4; ++pass) {
          const int limb = pass >> 2, phase = pass & 3;
          const uint32_t* plane = columns + (w - limb) * (pitch_[1] >> 2) + 8 * phase;
          mma_steps(sums, rows + limb * (pitch_[0] >> 2) + 8 * phase,
                    reinterpret_cast<const uint64_t*>(plane), (k_tiles_ - phase + 3) >> 2);
          if (q_is_power_of_two_ || !(is_long || pass == 4 * last + 3)) continue;
          each_sum(
              [&](uint32_t& sum, int at) { totals[origin_ + lane_start + at] = sum, sum = 0; });
          accumulate(totals + start, Tiles * kTileCoefficients, limb_scales_[w], has_totals);
          has_totals = true;
        }
      }

      const auto write_as = [&](auto type) {
        auto* row = reinterpret_cast<decltype(type)*>(sink.data) + lane_start;
        // Usually only the last tile can reach past n, and the others need no bounds checks.
        // 64-bit results are rare, and do without that second copy of the code.
        const bool nearly_whole = sizeof type < 8 && start + (Tiles - 1) * kTileCoefficients <= n;
        const auto store = [&](int checked_from) {
          each_sum([&](uint32_t sum, int at) {
            team::write_row(row + at, at < checked_from ? 1 : n - lane_start - at,
                            sum & (shape.modulus.q - 1));
          });
        };
        nearly_whole ? store((Tiles - 1) * kTileCoefficients) : store(0);
      };
      if (!q_is_power_of_two_) return;
      if (sink.width == 8) return write_as(uint64_t{});
      sink.width == 2 ? write_as(uint16_t{}) : write_as(uint32_t{});
    });
  }

  // totals[i] += weight * totals[origin_ + i] mod q for i < count, where the second term is a
  // signed accumulator. Unless has_totals is set, totals[i] is taken as zero. All lanes of the warp
  // must call it.
  RINGMILL_DEVICE void accumulate(uint32_t* totals, int count, ShoupConstant weight,
                                  bool has_totals) const {
    const uint32_t q = shape.modulus.q, offset = mul_shoup(1U << 31, weight, q);
    warp::sync();
    RINGMILL_ROLLED
    for (int i = team::lane(); i < count; i += kLanes) {
      const Word term = sub_mod(mul_shoup(totals[origin_ + i] ^ 1U << 31, weight, q), offset, q);
      totals[i] = has_totals ? add_mod(totals[i], term, q) : term;
    }
    warp::sync();
  }

  int k_tiles_;  // ceil((n + 16) / 32)
  int tiles_per_warp_ = 2;
  int tile_groups_;            // of tiles_per_warp_ column tiles each, to cover n
  int origin_;                 // byte x of a plane of b is from coefficient origin_ - x
  int limbs_[2];               // of each operand
  int pitch_[2];               // bytes between an operand's planes
  uint32_t largest_positive_;  // larger residues of a count as negative, so that their digits fit
  bool q_is_power_of_two_;
  ShoupConstant limb_scales_[2 * kMaxLimbs - 1];  // 256^k mod q
};

}  // namespace ringmill::ring::inline RINGMILL_TARGET
