// The distributions that a ring samples from, and the key and table that the kernels need for one.
// stages/sampling.hpp describes how each is drawn.
#pragma once

#include "base/random.hpp"
#include "ring/wide/host/ring.hpp"

namespace ringmill::ring::wide {

struct Distribution {
  enum Kind { uniform = 1, binomial, gaussian, ternary, ternary_by_sign };
  Kind kind = uniform;
  uint32_t eta = 0;
  double sigma = 0;
  // `ternary` has `weight` coefficients of random sign. `ternary_by_sign` has `weight` that are 1,
  // and `minus_weight` that are -1.
  uint32_t weight = 0, minus_weight = 0;
};

constexpr uint32_t kMaxEta = 1024;
constexpr double kMinSigma = 0.125, kMaxSigma = 0x1p60;

// Replaces a seed by the key of one distribution's stream, so that what one seed gives for two
// distributions is unrelated. Only the uniform one depends on the moduli. CT: leaks nothing.
void derive_stream_key(Seed& seed, const Ring& ring, const Distribution& distribution);

// A magnitude's cumulative probability times 2^93, in limbs of 31 bits, lowest first.
struct Threshold {
  uint32_t limbs[3];
};

// A sample is the sum of 4^j b_j for j below `levels`. The b_j have a smaller sigma, and the
// magnitude of each is the number of thresholds that a random number reaches.
struct GaussianPlan {
  const Threshold* thresholds;  // on the device
  int count, levels;
};
const GaussianPlan& plan_gaussian(const Ring& ring, double sigma, int device);

}  // namespace ringmill::ring::wide
