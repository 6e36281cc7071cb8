// The primes and tables of the number-theoretic transforms. methods/butterflies.hpp reads them.
#pragma once

#include "ring/host/ring.hpp"

namespace ringmill::ring {

// Lazy butterflies need 4p < 2^32, and the narrowest transform fills a warp.
constexpr uint64_t kMaxTransformModulus = 1 << 30;
constexpr int kMinTransformLog = 5, kMaxPrimes = 3;

// The twiddles of one direction form a binary heap: node 1 for the widest layer, and nodes 2k and
// 2k + 1 for the two halves that node k leaves. A table holds the nodes below span / lanes as
// Factors. The rest differ from lane to lane and follow as rows: for each tile, and each node k <
// lanes of a lane's own heap, the lanes' constants and then their quotients.
struct Network {
  int log;   // of a transform's length
  int span;  // the words worked on at once: one transform, or a tile of lanes^2 filled with several
  uint32_t p, p_inverse;        // the second modulo 2^32
  uint32_t twice, minus_twice;  // 2p; a GPU would otherwise rebuild them in every butterfly
  const uint32_t *forward, *backward;
};

struct NttPlan {
  struct Prime {
    Network network;
    Factor scales[2];                     // of the two operands: 2^32 / length, and 1
    Factor over_earlier[kMaxPrimes - 1];  // the inverses of the primes before it
    Factor weight;                        // their product, modulo q
  };

  bool direct;  // the one prime is q itself
  bool padded;  // the transforms give the whole product, to be folded at n
  int count;
  uint32_t offset;  // minus half the primes' product, modulo q
  Prime primes[kMaxPrimes];
};

// Whether the ring has a transform of its own that butterflies can compute.
bool has_network(const Ring& ring);

// Requires has_network, and a root of the right order.
Network network_of(const Ring& ring, uint32_t root, int lanes, int device);

// For products whose first operand lies within `bound` of zero.
const NttPlan& plan_ntt(const Ring& ring, uint32_t bound, int lanes, int device);

// For any ring with a root, by Bluestein's chirp: with w the root of order n and T(k) = k (k - 1) /
// 2, w^ij = w^T(i+j) w^-T(i) w^-T(j), so a transform is a correlation between two scalings.
struct ChirpPlan {
  const Ring& ring;                        // cyclic, with room for the correlation
  const uint32_t *before, *chirp, *after;  // residues: n, ring's n, and n of them
};
ChirpPlan plan_chirp(const Ring& ring, uint32_t root, bool backward, int device);

// Each index below n with its bits reversed. Requires a power of two.
const uint32_t* bit_reversal(const Ring& ring, int device);

}  // namespace ringmill::ring
