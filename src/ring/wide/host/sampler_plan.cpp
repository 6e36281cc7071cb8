// The Gaussian table is computed with integers, so that it is the same on every machine.
//
// Why a sum of levels is Gaussian: let b and y have the deviations s and t >= s. The probability
// that b + 4y = x is the Gaussian's of variance s^2 + 16 t^2, times a sum over y of a Gaussian with
// a centre that depends on x, and a variance v >= s^2 / 17. By Poisson's summation formula, that
// sum is constant within a factor of 1 +- 3 exp(-2 pi^2 v), which for s >= 8 is 1 +- 2^-105.
//
// Each of at most 400 thresholds is within 2^-92 of its exact value, and there are at most 29
// levels. So the statistical distance of a sample from the ideal is below 2^-78.
#include "ring/wide/host/sampler_plan.hpp"

#include <cmath>

#include "base/memory.hpp"
#include "symmetric/salsa20.hpp"

namespace ringmill::ring::wide {
namespace {

// A number below 256, with kPoint bits after the point.
using Fixed = __uint128_t;
constexpr int kPoint = 120, kThresholdBits = 93;
constexpr Fixed kOne = Fixed{1} << kPoint;

// Requires a, b <= 1.
Fixed multiply(Fixed a, Fixed b) {
  constexpr int kHalf = kPoint / 2;
  constexpr Fixed kLow = (Fixed{1} << kHalf) - 1;
  return (a >> kHalf) * (b >> kHalf) +
         (((a >> kHalf) * (b & kLow) + (a & kLow) * (b >> kHalf)) >> kHalf);
}

// floor(a 2^shift / b), which must fit. Requires b < 2^127.
__uint128_t divide(__uint128_t a, __uint128_t b, int shift) {
  __uint128_t quotient = a / b;
  for (a %= b; shift > 0; --shift, a %= b) a *= 2, quotient = 2 * quotient + a / b;
  return quotient;
}

// exp(-x) for x < 64, by Taylor's series for x / 64, and six squarings.
Fixed exp_of_minus(Fixed x) {
  Fixed sum = 0, term = kOne;
  for (int k = 1; term != 0; term = multiply(term, x / 64) / k++) sum += k % 2 != 0 ? term : -term;
  for (int k = 0; k < 6; ++k) sum = multiply(sum, sum);
  return sum;
}

// The thresholds for the variance sigma^2 / divisor.
std::vector<Threshold> thresholds_for(double sigma, __uint128_t divisor) {
  int exponent = 0;
  const auto mantissa = static_cast<uint64_t>(std::ldexp(std::frexp(sigma, &exponent), 53));
  const Fixed ratio = exp_of_minus(
      divide(divisor, __uint128_t{mantissa} * mantissa, kPoint - 1 - 2 * (exponent - 53)));
  // The weight of k is ratio^(k^2), and each magnitude but 0 has two signs.
  std::vector<Fixed> sums = {kOne};
  for (Fixed weight = ratio, step = ratio; weight >> (kPoint - kThresholdBits - 8) != 0;) {
    sums.push_back(sums.back() + 2 * weight);
    step = multiply(step, multiply(ratio, ratio)), weight = multiply(weight, step);
  }
  std::vector<Threshold> table;
  for (const Fixed sum : sums) {
    const __uint128_t bits = divide(sum, sums.back(), kThresholdBits);
    if ((bits + 1) >> kThresholdBits != 0) break;
    const auto limb = [&](int k) { return static_cast<uint32_t>(bits >> 31 * k) & INT32_MAX; };
    table.push_back({{limb(0), limb(1), limb(2)}});
  }
  return table;
}

// It is out of line so that its caller can wipe the stack after it.
[[gnu::noinline]] void absorb(Seed& key, uint64_t nonce, uint32_t counter) {
  uint32_t block[salsa20::kWords];
  salsa20::block(block, key.words, nonce, counter);
  std::memcpy(key.words, block, sizeof key.words);
}

}  // namespace

void derive_stream_key(Seed& seed, const Ring& ring, const Distribution& distribution) {
  const StackWiper wiper;
  const uint32_t label = ring.n << 8 | distribution.kind;
  if (distribution.kind == Distribution::uniform) {
    for (const uint64_t q : ring.moduli) absorb(seed, q, label);
  } else if (distribution.kind == Distribution::gaussian) {
    absorb(seed, std::bit_cast<uint64_t>(distribution.sigma), label);
  } else {
    absorb(seed, uint64_t{distribution.minus_weight} << 32 | distribution.weight | distribution.eta,
           label);
  }
}

const GaussianPlan& plan_gaussian(const Ring& ring, double sigma, int device) {
  return ring.cached({std::bit_cast<int64_t>(sigma), device}, [&] {
    // A level more divides the deviation by at most the root of 17, so it stays above 8.
    constexpr double kMaxLevelSigma = 33;
    int levels = 1;
    __uint128_t divisor = 1;
    for (; sigma * sigma > kMaxLevelSigma * kMaxLevelSigma * static_cast<double>(divisor); ++levels)
      divisor = 16 * divisor + 1;
    const std::vector<Threshold> table = thresholds_for(sigma, divisor);
    return GaussianPlan{.thresholds = ring.cached_table({std::bit_cast<int64_t>(sigma)}, device,
                                                        [&] { return std::vector(table); }),
                        .count = static_cast<int>(table.size()),
                        .levels = levels};
  });
}

}  // namespace ringmill::ring::wide
