// The method `tensor` for NTRU's longer rings on Hopper: products in Z_q[x]/(x^n - 1), where q
// divides 2^16, a fits a signed byte, and all rows have 16-bit integers.
//
// Take a to be zero outside [0, n). With A[i][k] = a[n + i - k] and B[k][j] = b[64 j + k mod n],
// entry (i, j) of A B is coefficient i + 64 j of a b. Columns 2j and 2j + 1 of the product are for
// the low and high bytes of b. So the next 64 values of k need the same B, but two columns on.
//
// Mapping: a block is a warpgroup. Each warp loads one item's operands, the warpgroup does the four
// products in turn, and each warp stores one result.
//
// CT: branches, addresses and bank conflicts depend only on the ring, and on a broken bound.
#pragma once

#include "batch/batch.hpp"
#include "gpu/warpgroup.cuh"
#include "kernel/subwarp.hpp"
#include "ring/general/host/request.hpp"

namespace ringmill::ring::inline cuda {

struct WgmmaProduct {
  static constexpr block::LaunchBounds kLaunchBounds = {warpgroup::kThreads, 4};
  static constexpr int kWarps = warpgroup::kThreads / 32, kTiles = 6, kLongest = 256 * kTiles;
  // The MMAs that are waited for together, each of which takes 32 values of k.
  static constexpr int kSteps = 8, kMaxDepth = kLongest + 32 * kSteps;

  // A warp's shared memory. The sizes keep the copies, and the planes, in different banks.
  struct Item {
    // Byte y of copy s is a[n + 63 - y - s], so that any four neighbours are an aligned word.
    uint8_t a[4][kMaxDepth + 96];
    // Coefficient m of b, twice over, is byte m mod 16 of a column in plane m / 16 mod 4.
    uint8_t b[4][8 * kTiles + kMaxDepth / 32 - 1][16];

    // The result takes the place of b.
    RINGMILL_DEVICE uint16_t* result() { return reinterpret_cast<uint16_t*>(b); }
  };

  RINGMILL_DEVICE void operator()() const {
    auto* items = reinterpret_cast<Item*>(warp::shared_memory());
    warp::zero_shared_memory(kWarps * sizeof(Item));
    const uint32_t step = kWarps * block::count();
    RINGMILL_ROLLED
    for (uint32_t first = kWarps * block::index(); first < job.count; first += step) {
      const uint32_t item = first + Warp::index();
      const bool exists = Warp::warp_any(item < job.count);
      if (exists) load(items[Warp::index()], item);
      if (item + step < job.count) {
        for (const Column column : {op::ring::kFirstOperand, op::ring::kSecondOperand})
          Warp::prefetch(reinterpret_cast<const uint8_t*>(row(column, item + step)), 2 * n);
      }
      warpgroup::publish();
      block::sync();
      RINGMILL_ROLLED
      for (int w = 0; w < kWarps; ++w) multiply(items[w], w * sizeof(Item));
      block::sync();
      if (exists) store(items[Warp::index()], item);
    }
    warp::zero_shared_memory(kWarps * sizeof(Item));
  }

  RINGMILL_DEVICE uint16_t* row(Column column, uint32_t item) const {
    const Rows& rows = job.columns[column];
    return warp::global(reinterpret_cast<uint16_t*>(rows.data + item * rows.stride));
  }

  // Calls f(first, offset, value) for each coefficient first + offset that is this lane's, where
  // the offset is a constant multiple of 32. read(index) gives the values, many at a time.
  template <class Read, class F>
  RINGMILL_DEVICE void each_coefficient(Read read, F f) const {
    constexpr int kRun = 12;
    int start = 0;
    RINGMILL_ROLLED
    for (; start + 32 * kRun <= n; start += 32 * kRun) {
      const int first = start + warp::lane();
      decltype(read(0)) values[kRun];
      RINGMILL_UNROLL
      for (int k = 0; k < kRun; ++k) values[k] = read(first + 32 * k);
      RINGMILL_UNROLL
      for (int k = 0; k < kRun; ++k) f(first, 32 * k, values[k]);
    }
    RINGMILL_ROLLED
    for (int first = start + warp::lane(); first < n; first += 32) f(first, 0, read(first));
  }

  RINGMILL_DEVICE void load(Item& memory, uint32_t item) const {
    struct Pair {
      uint32_t a, b;
    };
    const uint16_t *a = row(op::ring::kFirstOperand, item),
                   *b = row(op::ring::kSecondOperand, item);
    // Going on by 64 coefficients moves two columns on, whatever the start.
    const auto store_b = [&](uint32_t first, int offset, uint32_t value) {
      const uint32_t m = first + offset % 64;
      uint8_t* low = &memory.b[m / 16 % 4][m / 64 * 2][m % 16] + offset / 64 * 32;
      low[0] = value, low[16] = value >> 8;
    };
    uint32_t highest = 0;
    each_coefficient(
        [=](int i) {
          return Pair{a[i], b[i]};
        },
        [&](int first, int offset, Pair x) {
          const uint32_t raised = (x.a + bound) & mask;
          highest = raised > highest ? raised : highest;
          RINGMILL_UNROLL
          for (int s = 0; s < 4; ++s) *(memory.a[s] + (n + 63 - first) - offset - s) = x.a;
          store_b(first, offset, x.b), store_b(first + n, offset, x.b);
        });
    // This branch reveals a broken bound, which is an error that the caller is told of anyway.
    if (highest > 2 * bound) warp::atomic_min(first_failed, item);
  }

  // For warp w, the MMA's rows g and g + 8 stand for i = 32 (w / 2) + 8 (w mod 2) + g and i + 16.
  RINGMILL_DEVICE void multiply(Item& memory, uint32_t offset) const {
    const int c = warp::lane() % 4,
              i = Warp::index() / 2 * 32 + Warp::index() % 2 * 8 + warp::lane() / 4;
    const uint32_t y = 47 - i + 4 * c;
    const uint32_t* words = reinterpret_cast<const uint32_t*>(memory.a[y % 4]) + y / 4;
    constexpr uint32_t kPlane = sizeof memory.b[0];
    warpgroup::SharedMatrix b(offset + sizeof memory.a, kPlane, warpgroup::kCoreBytes);
    uint32_t sums[kTiles][4] = {};
    RINGMILL_ROLLED
    for (int k = 0; k < n + 64; k += 32 * kSteps, words += 8 * kSteps, b = b + 16 * kSteps) {
      uint32_t rows[kSteps][4];
      RINGMILL_UNROLL
      for (int s = 0; s < kSteps; ++s)
        rows[s][0] = rows[s][3] = words[8 * s + 4], rows[s][1] = words[8 * s],
        rows[s][2] = words[8 * s + 8];
      warpgroup::run(sums, [&] {
        RINGMILL_UNROLL
        for (int s = 0; s < kSteps; ++s)
          warpgroup::multiply_add_u8(sums, rows[s], b + (s % 2 * 2 * kPlane + s / 2 * 32));
      });
    }
    block::sync();
    RINGMILL_UNROLL
    for (int e = 0; e < 2 * kTiles; ++e) {
      const uint32_t* limbs = sums[e / 2] + e % 2 * 2;
      memory.result()[64 * (e / 2 * 4 + c) + i + e % 2 * 16] = limbs[0] + (limbs[1] << 8);
    }
  }

  RINGMILL_DEVICE void store(Item& memory, uint32_t item) const {
    uint16_t* out = row(op::ring::kResult, item);
    each_coefficient(
        [&](int i) -> uint32_t { return memory.result()[i]; },
        [&](int first, int offset, uint32_t x) { *(out + first + offset) = x & mask; });
  }

  Job job;
  uint64_t* first_failed;
  int n;
  uint32_t bound, mask;  // of a's coefficients, and q - 1
};

class WgmmaLauncher final : public GpuKernel {
 public:
  // The product always has 48 columns. In shorter rings, too many of them would be wasted.
  static bool suits(const Request& request) {
    const Shape& shape = request.ring.shape;
    const uint64_t q = request.ring.q;
    return !getenv("K_WARP") && request.operation == RingOperation::multiply && !shape.negacyclic &&
           shape.n > 1024 && shape.n <= WgmmaProduct::kLongest && std::has_single_bit(q) &&
           q > 256 && q <= 1 << 16 && request.bound() <= INT8_MAX &&
           request.inputs[0].format.width == 2 && request.inputs[1].format.width == 2 &&
           request.output_width == 2 && warpgroup::has_wgmma();
  }

  explicit WgmmaLauncher(const Request& request)
      : request_(request),
        capacity_(block::capacity<WgmmaProduct>(warpgroup::kThreads, kSharedBytes)) {}

  size_t workspace_size(uint64_t /*count*/) const override { return 0; }

  void launch(const Job& job, gpu::LaunchContext context) const override {
    const WgmmaProduct kernel = {job, context.first_failed, request_.ring.shape.n, request_.bound(),
                                 static_cast<uint32_t>(request_.ring.q - 1)};
    block::launch(kernel, std::min(ceil_div(job.count, WgmmaProduct::kWarps), capacity_),
                  warpgroup::kThreads, kSharedBytes, context.stream);
  }

 private:
  static constexpr size_t kSharedBytes = WgmmaProduct::kWarps * sizeof(WgmmaProduct::Item);

  const Request& request_;
  uint64_t capacity_;
};

}  // namespace ringmill::ring::inline cuda
