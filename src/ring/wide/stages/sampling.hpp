// The samplers. Every coefficient takes a fixed number of random words, so nothing is rejected, and
// each can be drawn alone. CT: leaks nothing.
//
// A limb's words come from the Salsa20/20 stream whose key is from derive_stream_key, and whose
// nonce is the item's index plus 2^56 times the limb's. Word 512 g + 32 w + b of the limb is word w
// of block 32 g + b. Word k of coefficient i is then word k padded(n) + i of the limb.
#pragma once

#include "ring/wide/host/sampler_plan.hpp"
#include "ring/wide/polys.hpp"
#include "symmetric/salsa20.hpp"

namespace ringmill::ring::wide::inline RINGMILL_TARGET {

constexpr int kGroupBlocks = 32, kGroupWords = kGroupBlocks * salsa20::kWords;

// The indices of this stage are those of blocks.
struct RandomWords {
  RINGMILL_KERNEL_FN void operator()(Place place, Span span) const {
    const uint64_t nonce = first_item + place.item + (uint64_t{place.limb} << 56);
    span.each([&](int block) {
      Word x[salsa20::kWords];
      salsa20::block(x, key->words, nonce, indices(block));
      uint32_t* words = to.at<uint32_t>(place) + (block & -kGroupBlocks) * salsa20::kWords +
                        (block & (kGroupBlocks - 1));
      RINGMILL_UNROLL
      for (int w = 0; w < salsa20::kWords; ++w) put(words + w * kGroupBlocks, x[w]);
    });
  }

  Polys to;
  const Seed* key;  // on the device
  uint64_t first_item;
};

// The residue of an integer with 128 bits more than T, whose words are random and highest first.
// The words of a 64-bit T are pairs of the limb's.
template <class T>
struct Uniform {
  static constexpr int kWords = 1 + 16 / sizeof(T);

  RINGMILL_KERNEL_FN void operator()(Place place, Span span) const {
    const Modulus<T> m = moduli[place.limb];
    const T* words = random.at<T>(place);
    const Writer<T> write(to, place);
    span.each([&, step = padded(to.length)](int i) {
      Vector<T> x = get(words + i);
      for (int k = 1; k < kWords; ++k) x = reduce(get(words + k * step + i), x, m);
      write(i, x);
    });
  }

  Polys to, random;
  const Modulus<T>* moduli;
};

// The stages below write small signed integers of 32 bits.

// The centred binomial distribution: the number of ones among eta bits, less that among eta more. A
// word gives up to 16 of each, in its two halves.
struct Binomial {
  RINGMILL_KERNEL_FN void operator()(Place place, Span span) const {
    span.each([&, step = padded(to.length)](int i) {
      const uint32_t* word = random.at<uint32_t>(place) + i;
      Word sum = {};
      for (int left = eta; left > 0; left -= 16, word += step) {
        Word x = get(word) & (left < 16 ? (1U << left) - 1 : 0xffff) * 0x10001;
        x -= x >> 1 & 0x55555555;
        x = (x & 0x33333333) + (x >> 2 & 0x33333333);
        x = (x + (x >> 4)) & 0x0f0f0f0f;
        x = (x + (x >> 8)) & 0x00ff00ff;
        sum += (x & 0xffff) - (x >> 16);
      }
      put(to.at<uint32_t>(place) + i, sum);
    });
  }

  Polys to, random;
  int eta;
};

// Each entry is one level of a discrete Gaussian (host/sampler_plan.hpp), drawn by inversion from
// three words. Their low 31 bits are compared with every threshold, and the first gives the sign.
struct GaussianLevels {
  RINGMILL_KERNEL_FN void operator()(Place place, Span span) const {
    const int step = padded(to.length);
    const uint32_t* words = random.at<uint32_t>({place.item, 0, 0}) + 3 * step * place.entry;
    span.each([&, plan = plan](int i) {
      const Word first = get(words + i), sign = sign_of(first);
      const Word low = first & INT32_MAX, middle = get(words + step + i) & INT32_MAX;
      const Word high = get(words + 2 * step + i) & INT32_MAX;
      Word magnitude = all(plan.count);
      for (int k = 0; k < plan.count; ++k) {
        const uint32_t* limbs = plan.thresholds[k].limbs;
        const Word borrow = (middle - limbs[1] - ((low - limbs[0]) >> 31)) >> 31;
        magnitude -= (high - limbs[2] - borrow) >> 31;
      }
      put(to.at<uint32_t>(place) + i, (magnitude ^ sign) - sign);
    });
  }

  Polys to, random;
  GaussianPlan plan;
};

// For a fixed weight, coefficient i first draws a rank below n - i, as the top word of the product
// of that and a number of three words. A fourth word gives a sign, which goes in the top bit.
struct Ranks {
  RINGMILL_KERNEL_FN void operator()(Place place, Span span) const {
    const uint32_t* words = random.at<uint32_t>(place);
    span.each([&, step = padded(to.length)](int i) {
      const Word left = static_cast<uint32_t>(to.length) - indices(i);
      Word carry = {};
      for (int k = 0; k < 3; ++k) {
        const Word word = get(words + k * step + i), high = mul_high(word, left);
        carry = if_less(word * left + carry, carry, high + 1, high);
      }
      put(to.at<uint32_t>(place) + i, carry | (get(words + 3 * step + i) & 1U << 31));
    });
  }

  Polys to, random;
};

// Selection sampling (Knuth's Algorithm S), by one thread, in place: a coefficient is not zero if
// its rank is below the weight that is still to be placed.
struct SelectTernary {
  RINGMILL_KERNEL_FN void operator()(Place place, Span /*span*/) const {
    uint32_t* x = ranks.at<uint32_t>(place);
    const ct::Mask by_sign = 0U - (distribution.kind == Distribution::ternary_by_sign);
    uint32_t minus = distribution.minus_weight, weight = distribution.weight + minus;
    for (int i = 0; i < ranks.length; ++i) {
      const uint32_t rank = x[i] & INT32_MAX;
      const ct::Mask is_set = ct::less(rank, weight), is_minus = ct::less(rank, minus);
      x[i] = is_set & (1 | ct::select(by_sign, is_minus, sign_of(x[i])));
      weight += is_set, minus += is_minus;
    }
  }

  Polys ranks;
  Distribution distribution;
};

// The sum of 4^j times entry j of `levels`, as residues. Every limb gets the same integers.
template <class T>
struct SumOfLevels {
  RINGMILL_KERNEL_FN void operator()(Place place, Span span) const {
    const Modulus<T> m = moduli[place.limb];
    const Writer<T> write(to, place);
    span.each([&](int i) {
      Vector<T> sum = {};
      for (uint32_t j = count; j-- > 0;) {
        constexpr T kSignBit = T{1} << 31;
        const auto* level = levels.at<uint8_t>({place.item, j, 0}) + sizeof(uint32_t) * i;
        const Vector<T> small = (load_as<uint32_t, Vector<T>>(level) ^ kSignBit) - kSignBit;
        sum = add_mod(sum, sum, m.q), sum = add_mod(sum, sum, m.q);
        sum = add_mod(sum, residue_of(small, {.is_signed = true}, m), m.q);
      }
      write(i, sum);
    });
  }

  Polys to, levels;
  uint32_t count;
  const Modulus<T>* moduli;
};

}  // namespace ringmill::ring::wide::inline RINGMILL_TARGET
