// The tables of Bluestein's algorithm, which computes an NTT of any length by one convolution.
//
// Let w be a root of unity of order n, and T(k) = k (k - 1) / 2. Since ij = T(i+j) - T(i) - T(j),
//   sum_j a_j w^(ij) = w^-T(i) sum_j (a_j w^-T(j)) w^T(i+j).
// So the NTT scales its input, correlates it with the chirp w^T(k), and scales the output. This
// form needs no square root of w. In a negacyclic ring w = psi^2, and the scales also carry the
// weights psi^j. In an inverse NTT they also carry 1 / n.
#pragma once

#include "ring/general/host/ring.hpp"

namespace ringmill::ring {

// The chirp, which has `length` residues, and then the n input scales and the n output scales. Each
// of the three starts at a multiple of 32. `length` is a power of two, of at least 2n - 1 and 32.
std::vector<uint64_t> bluestein_tables(uint64_t n, uint64_t q, bool negacyclic, uint64_t root,
                                       bool is_inverse, uint64_t length);

struct BluesteinPlan {
  const Ring& ring;  // cyclic, of a length of at least 2n - 1, to hold the correlation
  // Residues modulo q. Each array of scales has n, and the chirp is a polynomial of `ring`.
  const uint32_t *input_scales, *chirp, *output_scales;
};

// Requires a root of order ring.root_order(). The tables lie on `device`.
BluesteinPlan plan_bluestein(const Ring& ring, uint32_t root, bool is_inverse, int device);

}  // namespace ringmill::ring
