// The stages that change an integer's moduli. host/radix_plan.hpp explains mixed-radix digits.
// CT: leaks nothing.
#pragma once

#include "ring/wide/host/radix_plan.hpp"
#include "ring/wide/polys.hpp"

namespace ringmill::ring::wide::inline RINGMILL_TARGET {

// How the limbs of a product over the integers become a coefficient of the ring: it is taken to lie
// in (-P/2, P/2), and a zero-padded product is folded at n.
enum class Folding { none, only_centre, add_upper, subtract_upper };

// Garner's algorithm. Its Extent has one limb, since each digit needs those before it. With any
// Folding, these are the digits of the integer plus floor(P / 2).
template <class T>
struct ToDigits {
  RINGMILL_KERNEL_FN void operator()(Place place, Span span) const {
    const auto limb = [&](const Polys& polys, uint32_t k) {
      return polys.at<T>({place.item, place.entry, k});
    };
    for (uint32_t k = 0; k < limbs; ++k) {
      const T p = moduli[k].q, *residues = limb(from, k);
      const ShoupPair<T>* row = table + k * limbs;
      T* digit = limb(to, k);
      span.each([&, folding = folding, n = to.length](int i) {
        Vector<T> x = get(residues + i);
        if (folding == Folding::add_upper) x = add_mod(x, get(residues + n + i), p);
        if (folding == Folding::subtract_upper) x = sub_mod(x, get(residues + n + i), p);
        if (folding != Folding::none) x = add_mod(x, broadcast(p / 2), p);
        if (k != 0) x = mul_shoup(x, row[k], p);
        for (uint32_t j = 0; j < k; ++j)
          x = add_mod(x, mul_shoup(get(limb(to, j) + i), row[j], p), p);
        put(digit + i, x);
      });
    }
  }

  Polys to, from;
  uint32_t limbs;
  const Modulus<T>* moduli;
  const ShoupPair<T>* table;
  Folding folding;
};

// The integer that has these digits, less floor(P / 2) if `is_centred`, modulo each of `moduli`.
template <class T>
struct FromDigits {
  RINGMILL_KERNEL_FN void operator()(Place place, Span span) const {
    const T q = moduli[place.limb].q, *first = digits.at<T>({place.item, place.entry, 0});
    const ShoupPair<T>* row = weights + place.limb * (count + 1);
    const Writer<T> write(to, place);
    const Vector<T> start = sub_mod(Vector<T>{}, broadcast<T>(is_centred ? row[count].w : 0), q);
    span.each([&, step = digits.limb_stride / sizeof(T), count = count](int i) {
      Vector<T> sum = start;
      for (uint32_t k = 0; k < count; ++k)
        sum = add_mod(sum, mul_shoup(get(first + k * step + i), row[k], q), q);
      write(i, sum);
    });
  }

  Polys to, digits;
  uint32_t count;
  const Modulus<T>* moduli;
  const ShoupPair<T>* weights;
  bool is_centred;
};

// round(x / p) for the last prime p. That is (x - r) / p, where r is x modulo p, centred.
struct Rescale {
  RINGMILL_KERNEL_FN void operator()(Place place, Span span) const {
    const Modulus<uint64_t> m = moduli[place.limb], last_m = moduli[last];
    const Reader<uint64_t> read(from, place, m), read_last(from, {place.item, 0, last}, last_m);
    const Writer<uint64_t> write(to, place);
    span.each([&, inverse = inverses[place.limb]](int i) {
      const Lanes64 r = residue_of(centre(read_last(i), last_m), {.is_signed = true}, m);
      write(i, mul_shoup(sub_mod(read(i), r, m.q), inverse, m.q));
    });
  }

  Polys to, from;
  uint32_t last;
  const Modulus<uint64_t>* moduli;
  const ShoupPair<uint64_t>* inverses;
};

// The residues of integers that each have `words` words, lowest first, by Horner's rule.
struct FromIntegers {
  RINGMILL_KERNEL_FN void operator()(Place place, Span span) const {
    const Modulus<uint64_t> m = moduli[place.limb];
    const uint64_t* integers = from.at<uint64_t>({place.item, 0, 0});
    const Writer<uint64_t> write(to, place);
    const Lanes64 last = broadcast<uint64_t>(to.length - 1);
    span.each([&](int i) {
      const Lanes64 index = lane_indices<uint64_t>(i);
      const Lanes64 first = if_less(index, last, index, last) * words;
      Lanes64 x = residue_of(gather(integers + words - 1, first), from.format, m);
      for (uint64_t w = words - 1; w-- > 0;) x = reduce(gather(integers + w, first), x, m);
      write(i, x);
    });
  }

  Polys to, from;
  uint64_t words;
  const Modulus<uint64_t>* moduli;
};

// The reverse, from the digits, by Horner's rule over the moduli. `sums` has a limb for each digit.
struct ToIntegers {
  RINGMILL_KERNEL_FN void operator()(Place place, Span span) const {
    uint64_t* integers = to.at<uint64_t>(place);
    span.each([&](int i) {
      const auto limb = [&](const Polys& polys, uint32_t k) {
        return polys.at<uint64_t>({place.item, 0, k}) + i;
      };
      for (uint32_t done = 0; done < limbs; ++done) {
        const Lanes64 p = broadcast(moduli[limbs - 1 - done].q);
        Lanes64 carry = get(limb(digits, limbs - 1 - done));
        for (uint32_t w = 0; w < done; ++w) {
          const Lanes64 word = get(limb(sums, w)), high = mul_high(word, p);
          const Lanes64 low = mul_wrapping(word, p) + carry;
          carry = if_less(low, carry, high + 1, high);
          put(limb(sums, w), low);
        }
        put(limb(sums, done), carry);
      }
      for (int lane = 0; lane < kLaneCount<Lanes64> && i + lane < digits.length; ++lane) {
        for (uint32_t w = 0; w < words; ++w)
          integers[uint64_t{words} * (i + lane) + w] = w < limbs ? limb(sums, w)[lane] : 0;
      }
    });
  }

  Polys to, digits, sums;
  uint32_t limbs, words;
  const Modulus<uint64_t>* moduli;
};

}  // namespace ringmill::ring::wide::inline RINGMILL_TARGET
