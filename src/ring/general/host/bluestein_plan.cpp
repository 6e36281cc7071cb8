// Computes the chirp and the scales of Bluestein's algorithm.
#include "ring/general/host/bluestein_plan.hpp"

#include <algorithm>

#include "ring/general/host/ntt_plan.hpp"

namespace ringmill::ring {

std::vector<uint64_t> bluestein_tables(uint64_t n, uint64_t q, bool negacyclic, uint64_t root,
                                       bool is_inverse, uint64_t length) {
  const uint64_t base = is_inverse ? inverse_mod(root, q) : root, scales = round_up(n, 32);
  const auto psi_powers = powers<uint64_t>(negacyclic ? base : 1, n, q);
  const auto w = powers<uint64_t>(negacyclic ? product_mod(base, base, q) : base, n, q);
  const auto triangle = [&](uint64_t k) { return k * (k - 1) / 2 % n; };
  const uint64_t n_inverse = is_inverse ? inverse_mod(n, q) : 1;
  std::vector<uint64_t> all(length + 2 * scales);
  for (uint64_t k = 0; k < 2 * n - 1; ++k) all[k] = w[triangle(k)];
  for (uint64_t k = 0; k < n; ++k) {
    const uint64_t unweighted = w[(n - triangle(k)) % n];
    const uint64_t weighted = product_mod(product_mod(unweighted, psi_powers[k], q), n_inverse, q);
    all[length + k] = is_inverse ? unweighted : weighted;
    all[length + scales + k] = is_inverse ? weighted : unweighted;
  }
  return all;
}

BluesteinPlan plan_bluestein(const Ring& ring, uint32_t root, bool is_inverse, int device) {
  const uint64_t n = ring.shape.n, q = ring.q;
  const uint64_t length = std::max<uint64_t>(std::bit_ceil(2 * n - 1), 1 << kMinNttLog);
  const Ring& convolution_ring = ring.cached({}, [&] { return Ring(length, q, false); });
  const uint32_t* table = ring.cached_table({root, is_inverse}, device, [&] {
    const auto all = bluestein_tables(n, q, ring.shape.negacyclic, root, is_inverse, length);
    return std::vector<uint32_t>(all.begin(), all.end());
  });
  return {.ring = convolution_ring,
          .input_scales = table + length,
          .chirp = table,
          .output_scales = table + length + round_up(n, 32)};
}

}  // namespace ringmill::ring
