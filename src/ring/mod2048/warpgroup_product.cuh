// Exact products in Z_2048[x]/(x^n - 1) with one factor b that all items share. A warpgroup does
// four at a time, one for each of its warps. The operands have the forms of warp_product.cuh.
//
// Take b to be zero outside [0, n). With A[i][k] = b[n + i - k] and B[k][j] = a[64 j + k mod n],
// entry (i, j) of A B is coefficient i + 64 j of a b. Column 4 j + w of the product is column j of
// warp w. So the next 64 values of k need the same B as before, but four columns further on.
//
// CT: branches, addresses and bank conflicts depend only on n.
#pragma once

#include "gpu/warpgroup.cuh"
#include "kernel/subwarp.hpp"
#include "ring/mod2048/warp_product.cuh"

namespace ringmill::mod2048 {

// The host makes this, with the memory that it needs from `offset` on. The members are collective
// in a block of one warpgroup.
class WarpgroupProduct {
  static constexpr int kTiles = 10, kWarps = warpgroup::kThreads / 32;

 public:
  // The product always has 80 columns. In smaller rings, too many of them would be wasted.
  static bool suits(int n) { return n > 64 * kTiles && n <= 128 * kTiles; }

  // `warp_bytes` is the distance between the warps' polynomials.
  WarpgroupProduct(int n, uint32_t offset, uint32_t warp_bytes)
      : n_(n),
        groups_(ceil_div(n, 64) + 1),
        warp_bytes_(warp_bytes),
        plane_bytes_(16 * (kWarps * (2 * kTiles + groups_ - 1) + 1)),
        a_{offset},
        b_{offset + 8 * plane_bytes_} {}

  uint32_t end() const { return b_.offset + sizeof(uint64_t) * b_entries(); }

  // Takes b from a polynomial that any of the warps has written.
  RINGMILL_DEVICE void set_b(SharedOffset poly) const {
    const auto b = [&](int i) -> uint64_t { return i >= 0 && i < n_ ? poly.as<uint16_t>()[i] : 0; };
    block::sync();
    // An entry has A[i][k], A[i][k + 1] and the same for row i + 1, where k - i = 2 entry - 62.
    for (int entry = block::thread(); entry < b_entries(); entry += warpgroup::kThreads) {
      const int at = n_ + 62 - 2 * entry;
      b_.as<uint64_t>()[entry] = b(at) | b(at - 1) << 16 | b(at + 1) << 32 | b(at) << 48;
    }
    block::sync();
  }

  // Multiplies each warp's A operand by b. `first` is that of warp 0.
  RINGMILL_DEVICE void multiply(SharedOffset first) const {
    const int w = block::thread() / 32, g = warp::lane() / 4, c = warp::lane() % 4;
    warp::sync();
    store_columns({first.offset + w * warp_bytes_}, w);
    warpgroup::publish();
    block::sync();

    // The MMA's rows g and g + 8 stand for i = 16 w + 2g and the next.
    uint32_t sums[kTiles][4];
    RINGMILL_UNROLL
    for (int i = 0; i < 4 * kTiles; ++i) sums[i / 4][i % 4] = warp::float_bits(1.5F);
    const uint64_t* entries = b_.as<uint64_t>() + 31 - 8 * w - g + c;
    warpgroup::SharedMatrix columns(a_.offset, plane_bytes_, warpgroup::kCoreBytes);
    RINGMILL_ROLLED
    for (int group = 0; group < groups_; ++group, entries += 32, columns = columns + 16 * kWarps) {
      uint32_t rows[4][4];
      RINGMILL_UNROLL
      for (int i = 0; i < 8; ++i) {
        const uint64_t entry = entries[4 * i];
        rows[i / 2][i % 2 * 2] = static_cast<uint32_t>(entry),
                            rows[i / 2][i % 2 * 2 + 1] = entry >> 32;
      }
      warpgroup::run(sums, [&] {
        RINGMILL_UNROLL
        for (int step = 0; step < 4; ++step)
          warpgroup::multiply_add_f16(sums, rows[step], columns + 2 * step * plane_bytes_);
      });
    }

    // Sums e and e + 2 of tile t are neighbours, in column 2t + c / 2 of warp 2 (c mod 2) + e.
    RINGMILL_UNROLL
    for (int i = 0; i < 2 * kTiles; ++i) {
      const uint32_t* sum = sums[i / 2] + i % 2;
      const int word = 32 * (i / 2 * 2 + c / 2) + 8 * w + g, remaining = n_ - 2 * word;
      const SharedOffset out = {first.offset + (c % 2 * 2 + i % 2) * warp_bytes_};
      if (remaining > 0) {
        out.as<uint32_t>()[word] =
            warp::byte_perm(sum[0], sum[2], 0x5410) & (remaining > 1 ? kPairMask : kMask);
      }
    }
    block::sync();
  }

 private:
  RINGMILL_INLINE int b_entries() const { return 32 * groups_ + 32; }

  // Writes a twice over, which is as far as the nonzero entries of A reach. Vec v, of eight
  // coefficients, goes to plane v mod 8, where a column takes 16 bytes. n is odd.
  RINGMILL_DEVICE void store_columns(SharedOffset a, int w) const {
    const auto place = [&](int v) -> warp::Vec16& {
      return SharedOffset{a_.offset + v % 8 * plane_bytes_}.as<warp::Vec16>()[v / 8 * kWarps + w];
    };
    const int whole = n_ / 8;
    for (uint32_t v = warp::lane(); v < static_cast<uint32_t>(whole); v += 32)
      place(v) = a.as<warp::Vec16>()[v];
    for (int v = whole + warp::lane(); 8 * v < 2 * n_; v += 32) {
      const uint32_t* words = a.as<uint32_t>() + ((8 * v - n_) >> 1);
      warp::Vec16 vec = v == whole ? a.as<warp::Vec16>()[v] : warp::Vec16{};
      RINGMILL_UNROLL
      for (int j = 0; j < 4; ++j) vec.words[j] |= warp::byte_perm(words[j], words[j + 1], 0x5432);
      place(v) = vec;
    }
  }

  int n_, groups_;  // of 64 values of k
  uint32_t warp_bytes_, plane_bytes_;
  SharedOffset a_, b_;
};

}  // namespace ringmill::mod2048
