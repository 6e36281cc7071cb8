// The polynomial work of K-PKE.Encrypt for a large batch under one key, on tensor cores.
//
// A_hat and t_hat go back through the inverse NTT, once in each block. Then A^T y and t^T y are
// matrix products over the integers, and y needs no NTT. A block has one column of A, or t, and so
// makes one polynomial of each of its items' ciphertexts. CT: leaks nothing.
#pragma once

#include "ring/fixed/gpu_shared_vector.cuh"
#include "schemes/ml_kem/ciphertext.hpp"

namespace ringmill::ml_kem::inline cuda {

template <int Eta1>
struct SharedKeyEncrypt {
  // A thread has 128 sums, so three warpgroups take all of a multiprocessor's registers.
  static constexpr block::LaunchBounds kLaunchBounds = {
      std::min(3 * warpgroup::kThreads, block::kMaxThreads), 1};
  using Column = SharedVector<Rq>;

  RINGMILL_DEVICE void operator()() const {
    const int k = ciphertext.p.k, i = block::index() % (k + 1);
    const Column column(k);
    column.load([&](int j) {
      return i < k ? read_ntt<Rq>(a_hat + (j * k + i) * Rq::size)
                   : byte_decode_12(encoded_t_hat + j * kEncodedPolyBytes);
    });

    // The warpgroups that have this column take 64 items each, in turn.
    const uint32_t blocks = block::count() / (k + 1);
    const uint32_t step = blocks * block::size() / warpgroup::kThreads * warpgroup::kRows;
    const uint32_t group =
        block::thread() / warpgroup::kThreads * blocks + block::index() / (k + 1);
    RINGMILL_ROLLED
    for (uint32_t start = group * warpgroup::kRows; Warp::warp_any(start < count); start += step) {
      const uint32_t first = start + Warp::index() % 4 * warpgroup::kRowsPerWarp;
      const auto item = [&](uint32_t row) { return warp::smaller(first + row, count - 1); };
      prefetch(item(Warp::rank() / 2), item(Warp::rank() / 2 + step), i);
      Column::Sums sums = {};
      column.multiply_add<Eta1>(sums, [&](int row) { return prf_for_y[item(row)]; });
      column.for_each_product(sums, [&](int row, const Poly<Rq>& product) {
        if (!Warp::warp_any(first + row < count)) return;
        i < k ? ciphertext.add_u(first + row, i, product) : ciphertext.add_v(first + row, product);
      });
    }
    warp::zero_shared_memory(shared_bytes);
  }

  // Two lanes fetch what one item needs after its product, and what a later one needs before.
  RINGMILL_DEVICE void prefetch(uint32_t item, uint32_t later, int i) const {
    const Params& p = ciphertext.p;
    const auto fetch = [](const uint8_t* bytes, uint32_t size) {
      Subwarp<2>::prefetch(bytes, size + 64);
    };
    fetch(prf_for_y[later], p.k * prf_size(Eta1));
    fetch(ciphertext.prf_for_e[item] + i * prf_size(Params::eta2), prf_size(Params::eta2));
    if (ciphertext.differences.present()) fetch(ciphertext.c[item] + 32 * p.du * i, 32 * p.du);
  }

  CiphertextWriter ciphertext;
  const uint8_t *a_hat, *encoded_t_hat;
  RowSpan prf_for_y;
  uint32_t count;  // of the items, rounded up to fill a warp
  uint32_t shared_bytes;
};

// With fewer items for each multiprocessor, setting up the blocks costs more than the NTTs would.
inline bool suits_tensor_cores(const Stages& stages, const EncapsKey& key) {
  constexpr uint64_t kFewestItems = 22;
  return key.a_hat.stride == 0 && warpgroup::has_wgmma() &&
         stages.job.count >= kFewestItems * gpu::attribute(cudaDevAttrMultiProcessorCount);
}

template <int Eta1>
void encrypt_on_tensor_cores(Stages& stages, const CiphertextWriter& ciphertext,
                             const EncapsKey& key, RowSpan prf_for_y) {
  using Kernel = SharedKeyEncrypt<Eta1>;
  constexpr int kThreads = Kernel::kLaunchBounds.threads;
  const uint32_t k = key.params.k, count = round_up(stages.job.count, Executor::kItemsPerWarp);
  const uint32_t shared_bytes =
      k * Kernel::Column::kBytesPerPolynomial + kThreads / 32 * Kernel::Column::kScratchBytes;
  const uint32_t blocks_per_column =
      std::clamp(block::capacity<Kernel>(kThreads, shared_bytes) / (k + 1), 1U,
                 ceil_div(count, warpgroup::kRows));
  stages.launch(Kernel{ciphertext, key.a_hat.data, key.encoded_t_hat.rows.data, prf_for_y, count,
                       shared_bytes},
                blocks_per_column * (k + 1), kThreads, shared_bytes);
}

}  // namespace ringmill::ml_kem::inline cuda
