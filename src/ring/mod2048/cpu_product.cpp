// The product is computed over the integers, from its residues modulo 769 and 3329.
//
// Operands are cut into k blocks of 128 coefficients. Block u of a b is the sum over t of block t
// of a times a window of 256 coefficients of b that depends on u - t alone (overlap-save). Each
// such term is half of a cyclic product of length 256. So one fixed transform serves every n, the
// wrap at n costs nothing, and a prepared b leaves k transforms, k^2 pointwise products and k
// inverses.
#include "ring/mod2048/cpu_product.hpp"

#include "ring/mod2048/cpu_bit_product.hpp"
#include "ring/mod2048/ntt256.hpp"

namespace ringmill::RINGMILL_TARGET {
namespace {

using ntt256::Factor;
using ntt256::kVectors;
using ntt256::times;

constexpr int kBlock = 128, kBlockVectors = kVectors / 2, kMaxBlocks = Poly::kCapacity / kBlock;
constexpr int kSmall = 0, kLarge = 1;  // the two primes
constexpr int kQ[2] = {769, 3329};

// The largest residue that `convolve` gives, following its steps from centred operands.
constexpr int residue_bound(int q) {
  const int a = ntt256::layers_bound(1024, 7, q);
  const int b = ntt256::times_bound(ntt256::layers_bound(2048, 7, q), q);
  return ntt256::layers_bound(2 * ((kMaxBlocks * a * b >> 16) + q / 2 + 2), 7, q);
}
static_assert(residue_bound(3329) + ntt256::times_bound(residue_bound(769), 3329) < 1 << 15);
// The multiple of 769 in a product is within what `centre_large` gives back unchanged.
static_assert((mod2048::kMaxProduct + residue_bound(769)) / 769 < 1500);
static_assert(mod2048::kMaxDegree <= Poly::kCapacity && mod2048::kMaxDegree < 1550);

constexpr int inverse_mod(int x, int q) {
  int inverse = 1;
  while (inverse * x % q != 1) ++inverse;
  return inverse;
}

struct Tables {
  Factor constant(int prime, int value) const {
    return primes[prime].factor([=](int /*lane*/) { return value; });
  }

  // 11 and 3 generate the two groups; these are their powers 768/256 and 3328/256.
  ntt256::Prime primes[2] = {{769, 11 * 11 * 11 % 769}, {3329, 1594323 % 3329}};
  // Prepared operands carry 2^16 for the pointwise reduction and 1/256 for the inverse transform.
  // The large prime's also carry 1/769, for the Chinese remainder step.
  Factor scales[2] = {constant(kSmall, 256), constant(kLarge, 256 * inverse_mod(769, 3329) % 3329)};
  Factor over_small = constant(kLarge, inverse_mod(769, 3329));
  Factor times_small = constant(kLarge, 769);
};

const Tables& tables() {
  static const Tables made;
  return made;
}

RINGMILL_INLINE I16 centre(I16 x) { return I16(U16(x) << 5) >> 5; }

// The residue of x modulo 3329 that lies within 1550 of zero, when there is one.
// 20159 is 2^26 / 3329, rounded.
RINGMILL_INLINE I16 centre_large(I16 x) {
  const I16 quotient = (mul_high(x, splat<I16>(20159)) + 512) >> 10;
  return I16(U16(x) - U16(quotient) * 3329);
}

// Window s of b is its coefficients from 128 s on, then those from 128 (s - 1) on. A prepared
// operand holds, for each prime and vector position, K pairs of windows (s, s - 1) with s even and
// rising, woven together so that one instruction takes two products and their sum.
constexpr int lowest_window(int blocks) { return -((blocks - 1) / 2 * 2); }

// Replaces the K spectra of a's blocks by those of the product's blocks.
template <int K>
void multiply_spectra(I16* spectra, const I16* windows, const ntt256::Prime& prime) {
  const I16 q = prime.q, q_inverse = I16(prime.q_inverse);
  for (int v = 0; v < kVectors; ++v, windows += 2 * K) {
    I16 a[K + 2] = {};  // a[t + 1] is block t
    RINGMILL_UNROLL
    for (int t = 0; t < K; ++t) a[t + 1] = spectra[t * kVectors + v];
    // Output u pairs blocks (t, t + 1) for t = u mod 2, so that u - t is even.
    const auto outputs = [&]<int Odd>() __attribute__((always_inline)) {
      constexpr int kPairs = (K + Odd + 1) / 2;
      I16 pairs[kPairs][2];
      RINGMILL_UNROLL
      for (int p = 0; p < kPairs; ++p) {
        pairs[p][0] = a[2 * p - Odd + 1], pairs[p][1] = a[2 * p - Odd + 2];
        weave<2>(pairs[p][0], pairs[p][1]);
      }
      RINGMILL_ROLLED
      for (int u = Odd; u < K; u += 2) {
        const I16* window = windows + (u + Odd - lowest_window(K));
        I32 low = {}, high = {};
        RINGMILL_UNROLL
        for (int p = 0; p < kPairs; ++p) {
          low += dot_pairs(pairs[p][0], window[-2 * p]);
          high += dot_pairs(pairs[p][1], window[-2 * p + 1]);
        }
        weave<2>(low, high);  // now the sums' low and high halves, for a Montgomery reduction
        spectra[u * kVectors + v] = I16(high) - mul_high(mul_low(I16(low), q_inverse), q);
      }
    };
    outputs.template operator()<0>();
    outputs.template operator()<1>();
  }
}

// The spectrum of 256 coefficients, given as two halves.
[[gnu::noinline]] void transform(I16* out, const int16_t* low, const int16_t* high,
                                 const ntt256::Prime& prime) {
  I16 v[kVectors];
  RINGMILL_UNROLL
  for (int i = 0; i < kBlockVectors; ++i) {
    const I16 x = centre(load<I16>(low + i * kLanes16));
    const I16 y = high ? centre(load<I16>(high + i * kLanes16)) : I16{};
    v[i] = x + y, v[i + kBlockVectors] = x - y;
  }
  prime.forward(v);
  RINGMILL_UNROLL
  for (int i = 0; i < kVectors; ++i) out[i] = v[i];
}

// The first 128 coefficients of a spectrum.
[[gnu::noinline]] void transform_back(I16* out, const I16* spectrum, const ntt256::Prime& prime) {
  I16 v[kVectors];
  RINGMILL_UNROLL
  for (int i = 0; i < kVectors; ++i) v[i] = spectrum[i];
  prime.inverse(v);
  RINGMILL_UNROLL
  for (int i = 0; i < kBlockVectors; ++i) out[i] = v[i];
}

}  // namespace

CyclicRing::CyclicRing(int n, Scratch& scratch)
    : n(n),
      vectors(ceil_div(n, kLanes16)),
      blocks_(ceil_div(n, kBlock)),
      scratch_(scratch),
      spectra_(scratch.take<I16>((blocks_ + 1) * kVectors)),
      residues_(scratch.take<I16>(2 * blocks_ * kBlockVectors)),
      cycle_(scratch.take<int16_t>((2 * blocks_ + 1) * kBlock)) {}

size_t CyclicRing::prepared_size(int n) {
  return sizeof(I16) * 2 * kVectors * 2 * ceil_div(n, kBlock);
}

void CyclicRing::prepare_for(int prime, void* prepared, const int16_t* b) {
  // b repeated, from where the lowest window starts.
  const int length = (2 * blocks_ + 1) * kBlock;
  int from = ((lowest_window(blocks_) - 2) * kBlock % n + n) % n;
  for (int done = 0; done < length; done += n - from, from = 0) {
    const int run = n - from < length - done ? n - from : length - done;
    std::memcpy(cycle_ + done, b + from, sizeof(int16_t) * run);
  }

  const ntt256::Prime& modulus = tables().primes[prime];
  const Factor scale = tables().scales[prime];
  I16* out = static_cast<I16*>(prepared) + prime * kVectors * 2 * blocks_;
  for (int pair = 0; pair < blocks_; ++pair) {
    const int16_t* at = cycle_ + 2 * pair * kBlock;
    transform(spectra_, at + 2 * kBlock, at + kBlock, modulus);
    transform(spectra_ + kVectors, at + kBlock, at, modulus);
    for (int v = 0; v < kVectors; ++v) {
      I16 x = times(spectra_[v], scale, modulus.q);
      I16 y = times(spectra_[kVectors + v], scale, modulus.q);
      weave<2>(x, y);
      out[2 * (v * blocks_ + pair)] = x, out[2 * (v * blocks_ + pair) + 1] = y;
    }
  }
}

void CyclicRing::convolve(int prime, I16* out, const int16_t* a, const void* prepared) {
  const ntt256::Prime& modulus = tables().primes[prime];
  const I16* windows = static_cast<const I16*>(prepared) + prime * kVectors * 2 * blocks_;
  for (int t = 0; t < blocks_; ++t) {
    transform(spectra_ + t * kVectors, a + t * kBlock, nullptr, modulus);
  }
  with_constant<1, kMaxBlocks>(blocks_,
                               [&](auto k) { multiply_spectra<k>(spectra_, windows, modulus); });
  for (int u = 0; u < blocks_; ++u) {
    transform_back(out + u * kBlockVectors, spectra_ + u * kVectors, modulus);
  }
}

void CyclicRing::finish(int16_t* out) const {
  reinterpret_cast<I16*>(out)[vectors - 1] &=
      iota<I16>() < splat<I16>(n - (vectors - 1) * kLanes16);
}

void CyclicRing::prepare(void* prepared, const int16_t* b) {
  prepare_for(kSmall, prepared, b);
  prepare_for(kLarge, prepared, b);
}

void CyclicRing::multiply_prepared(int16_t* out, const int16_t* a, const void* prepared) {
  I16 *small = residues_, *large = residues_ + blocks_ * kBlockVectors;
  convolve(kSmall, small, a, prepared);
  convolve(kLarge, large, a, prepared);
  const Factor over_small = tables().over_small;
  for (int i = 0; i < vectors; ++i) {  // the product is small + 769 multiple
    const I16 multiple =
        centre_large(large[i] - times(small[i], over_small, splat<I16>(kQ[kLarge])));
    store(out + i * kLanes16, (U16(small[i]) + U16(multiple) * kQ[kSmall]) & mod2048::kMask);
  }
  finish(out);
}

void* CyclicRing::own_prepared() {
  if (own_prepared_ == nullptr) own_prepared_ = scratch_.take<uint8_t>(prepared_size(n));
  return own_prepared_;
}

void CyclicRing::multiply(int16_t* out, const int16_t* a, const int16_t* b) {
  prepare(own_prepared(), b);
  multiply_prepared(out, a, own_prepared());
}

void CyclicRing::multiply_small(int16_t* out, const int16_t* a, const int16_t* b) {
  prepare_small(own_prepared(), b);
  multiply_small_prepared(out, a, own_prepared());
}

void CyclicRing::prepare_small(void* prepared, const int16_t* b) {
  prepare_for(kLarge, prepared, b);
}

void CyclicRing::multiply_small_prepared(int16_t* out, const int16_t* a, const void* prepared) {
  convolve(kLarge, residues_, a, prepared);
  const Factor times_small = tables().times_small;
  for (int i = 0; i < vectors; ++i) {
    store(out + i * kLanes16,
          centre_large(times(residues_[i], times_small, splat<I16>(kQ[kLarge]))));
  }
  finish(out);
}

void CyclicRing::multiply_bits(int16_t* out, const int16_t* a, const int16_t* b) {
  I16* product = reinterpret_cast<I16*>(out);
#ifdef RINGMILL_CARRYLESS
  carryless::multiply(product, reinterpret_cast<const I16*>(a), reinterpret_cast<const I16*>(b), n);
  finish(out);
#else
  multiply_small(out, a, b);
  for (int i = 0; i < vectors; ++i) product[i] &= 1;
#endif
}

void CyclicRing::permute(int16_t* out, const int16_t* a, int step) const {
  constexpr int kRun =
      8;  // from a doubled copy of a, a run's places are one base plus fixed offsets
  std::memcpy(cycle_, a, sizeof(int16_t) * n);
  std::memcpy(cycle_ + n, a, sizeof(int16_t) * n);
  int offsets[kRun];
  for (int j = 0; j < kRun; ++j) offsets[j] = j * step % n;
  const int stride = kRun * step % n;
  const int16_t* cycle = cycle_;
  for (int i = 0, base = 0, end = n; i < end;
       i += kRun, base += base + stride < end ? stride : stride - end) {
    RINGMILL_UNROLL
    for (int j = 0; j < kRun; ++j) out[i + j] = ct::opaque<int>(cycle[base + offsets[j]]);
  }
  finish(out);
}

ct::Mask CyclicRing::all_even(const int16_t* a) const {
  I16 any = {};
  for (int i = 0; i < vectors; ++i) any |= load<I16>(a + i * kLanes16);
  return ct::is_zero(or_lanes(any & 1));
}

}  // namespace ringmill::RINGMILL_TARGET
