// Polynomials of a ring R that is fixed at compile time (ring_params.hpp). ML-KEM, ML-DSA, NewHope
// and BCNS are each written once over this interface, for the CPU and the GPU. CT: leaks nothing.
//
// Types
//   Poly<R>           coefficients, in natural order.
//   NttPoly<R>        values in the NTT domain.
//   ScaledNttPoly<R>  a product in the NTT domain that still has a Montgomery factor. Pass it to
//                     inverse_ntt, or to unscaled.
//   Word<R>           what a polynomial is an array of: a vector of signed coefficients on the CPU,
//                     and one coefficient on a GPU. `Bits` is an unsigned word of 32-bit lanes.
//   PolyGroup<R>      the threads that hold a polynomial: one on the CPU, and 16 or 32 on a GPU.
//
// Values are not kept fully reduced. "Within b" means that their magnitude is at most b.
//
// Besides the functions in this file, each back end supplies the following.
//   cpu_arithmetic.hpp, gpu_arithmetic.cuh
//     broadcast, sign_mask, count_ones, mul_low, mul_high   on words.
//     Arithmetic<R>::reduce(x)       x mod q within 4q/5, for any word that these functions give.
//     Arithmetic<R>::multiply<C>(x)  C x mod q, within 5q/4.
//     Arithmetic<R>::compress<D>(x)  FIPS 203's Compress_d, for x within 5q; and decompress<D>.
//   cpu_packing.hpp, gpu_packing.cuh
//     read, write     a polynomial as an array of R::Storage, aligned to a cache line.
//     unpack, pack    a polynomial as unsigned fields of `Width` bits, aligned to 16 bytes. unpack
//                     repeats the first `Period` fields, and may read a cache line past the end.
//     sum_of_periods<Period>(x)   adds to each coefficient those a multiple of Period away.
//   cpu_ntt_scratch.hpp, gpu_ntt_scratch.cuh, over the transforms in cpu_ntt.hpp and gpu_ntt.cuh
//     NttScratch<R>   memory for transforms, with numbered tiles that each hold an NttPoly:
//       ntt(x), ntt_to_tile(tile, x)   the NTT of a Poly within 5q/4.
//       inverse_ntt(product)           a Poly within 5q/4.
//       store(tile, x), load(tile)     an NttPoly; spill and unspill do the same for a Poly.
//       bit_reversed(x)                x with its indices bit-reversed.
//     ProductSum<R>   a sum of products in the NTT domain, reduced once at the end:
//       add_product(a, scratch[tile]), and then scaled().
//
// On a GPU the transforms, bit_reversed and sum_of_periods are collective: every thread of the warp
// must call them.
#pragma once

#include "kernel/backend.hpp"
#ifdef RINGMILL_ON_CPU
#include "ring/fixed/cpu_ntt_scratch.hpp"
#include "ring/fixed/cpu_packing.hpp"
#else
#include "ring/fixed/gpu_ntt_scratch.cuh"
#include "ring/fixed/gpu_packing.cuh"
#endif

namespace ringmill::fixed::inline RINGMILL_TARGET {

template <class R>
using PolyGroup = Subwarp<kThreads<R>>;

// Applies f to the operands word by word. All are in one domain, and the result has the first
// one's type. The others may belong to other rings of the same size.
template <class Function, class R, Domain D, class... Rings>
RINGMILL_KERNEL_FN Polynomial<R, D> map(Function f, const Polynomial<R, D>& first,
                                        const Polynomial<Rings, D>&... others) {
  Polynomial<R, D> result;
  RINGMILL_UNROLL_FEW
  for (int i = 0; i < kWords<R>; ++i) result.words[i] = f(first.words[i], others.words[i]...);
  return result;
}

// The bitwise or of f(word) over the words that this thread holds. PolyGroup<R>::any_bits then
// combines the lanes and the threads.
template <class Function, class R, Domain D>
RINGMILL_KERNEL_FN Word<R> or_over_words(Function f, const Polynomial<R, D>& x) {
  Word<R> bits = {};
  RINGMILL_UNROLL_FEW
  for (int i = 0; i < kWords<R>; ++i) bits |= f(x.words[i]);
  return bits;
}

// Addition and subtraction do not reduce.
template <class R, Domain D>
RINGMILL_KERNEL_FN Polynomial<R, D> operator+(const Polynomial<R, D>& a,
                                              const Polynomial<R, D>& b) {
  return map([](Word<R> x, Word<R> y) { return x + y; }, a, b);
}

template <class R, Domain D>
RINGMILL_KERNEL_FN Polynomial<R, D> operator-(const Polynomial<R, D>& a,
                                              const Polynomial<R, D>& b) {
  return map([](Word<R> x, Word<R> y) { return x - y; }, a, b);
}

// a mod q, within 4q/5.
template <class R, Domain D>
RINGMILL_KERNEL_FN Polynomial<R, D> reduced(const Polynomial<R, D>& a) {
  return map([](Word<R> x) { return Arithmetic<R>::reduce(x); }, a);
}

// x + m where x is negative, and otherwise x. Requires x >= -m. A GPU takes the unsigned minimum,
// which from Hopper on is one instruction with the sum.
template <class W>
RINGMILL_KERNEL_FN W plus_if_negative(W x, int32_t m) {
#ifdef RINGMILL_ON_CPU
  return x + (sign_mask(x) & static_cast<std::remove_reference_t<decltype(x[0])>>(m));
#else
  return warp::smaller(x, x + m);
#endif
}

// a mod q, in [0, q).
template <class R, Domain D>
RINGMILL_KERNEL_FN Polynomial<R, D> canonical(const Polynomial<R, D>& a) {
  return map([](Word<R> x) { return plus_if_negative(x, R::q); }, reduced(a));
}

// The same for a result of the inverse NTT. A GPU's is closer to that range than a CPU's.
template <class R>
RINGMILL_KERNEL_FN Poly<R> canonical_after_inverse_ntt(const Poly<R>& a) {
#ifdef RINGMILL_ON_CPU
  return canonical(a);
#else
  // Shoup's multiplication leaves it above -q and below 2q.
  return map([](int32_t x) { return warp::smaller(plus_if_negative(x, R::q), x - R::q); }, a);
#endif
}

// Takes the Montgomery factor out of a product. The result is within 5q/4.
template <class R>
RINGMILL_KERNEL_FN NttPoly<R> unscaled(const ScaledNttPoly<R>& product) {
  NttPoly<R> result;
  RINGMILL_UNROLL_FEW
  for (int i = 0; i < kWords<R>; ++i)
    result.words[i] = Arithmetic<R>::template multiply<ProductSum<R>::kRadix>(product.words[i]);
  return result;
}

// write and read, for a polynomial that only `restore` will read. On a GPU it is stored in the
// order in which the accesses coalesce. Only for rings that store 32 bits.
template <class R>
RINGMILL_KERNEL_FN void save(uint8_t* bytes, const Poly<R>& x) {
#ifdef RINGMILL_ON_CPU
  write(bytes, x);
#else
  write_striped(bytes, x);
#endif
}

template <class R>
RINGMILL_KERNEL_FN decltype(auto) restore(const uint8_t* bytes) {
#ifdef RINGMILL_ON_CPU
  return read<R>(bytes);
#else
  return read_striped<R, Domain::coefficients>(bytes);
#endif
}

// read and unpack, for bytes that hold NTT values.
template <class R>
RINGMILL_KERNEL_FN decltype(auto) read_ntt(const uint8_t* bytes) {
  return read<R, Domain::ntt>(bytes);
}

template <class R, int Width>
RINGMILL_KERNEL_FN NttPoly<R> unpack_ntt(const uint8_t* bytes) {
  return unpack<R, Width, R::n, Domain::ntt>(bytes);
}

// unpack, for bytes that are aligned as it requires, or not at all. In the second case it may read
// the 3 bytes before them, and the 48 after them. Only for fields of 18 or 20 bits.
enum class Alignment { vector, none };

template <Alignment A, class R, int Width>
RINGMILL_KERNEL_FN Poly<R> unpack_at(const uint8_t* bytes) {
  static_assert(Width == 18 || Width == 20);
#ifdef RINGMILL_ON_CPU
  return unpack<R, Width>(bytes);
#else
  return A == Alignment::none ? unpack_unaligned<R, Width>(bytes) : unpack<R, Width>(bytes);
#endif
}

// The product of a_hat and the polynomial in a tile: MultiplyNTT in FIPS 204, Algorithm 45.
template <class R>
RINGMILL_KERNEL_FN ScaledNttPoly<R> multiply_ntts(const NttPoly<R>& a_hat, NttScratch<R> scratch,
                                                  int tile) {
  return ProductSum<R>::scaled(a_hat, scratch[tile]);
}

// The inner product of a vector in memory with the one in the first `count` tiles, in the NTT
// domain. The polynomials in memory are `stride` apart: 1 for a row of a matrix, k for a column.
template <class R>
RINGMILL_KERNEL_FN ProductSum<R> inner_product(const uint8_t* vector, int count,
                                               NttScratch<R> scratch, int stride = 1) {
#ifdef RINGMILL_ON_CPU
  return {&read_ntt<R>(vector), count, stride, scratch[0]};
#else
  ProductSum<R> sum;
  RINGMILL_ROLLED
  for (int j = 0; j < count; ++j)
    sum.add_product(read_ntt<R>(vector + j * stride * R::size), scratch[j]);
  return sum;
#endif
}

// The inverse NTT of such an inner product. If `last` is given, it is one more polynomial of the
// vector, and goes with tile `count`. Only for rings that store 32 bits.
template <class R>
RINGMILL_KERNEL_FN Poly<R> inverse_ntt_of_inner_product(const uint8_t* vector, int count,
                                                        NttScratch<R> scratch,
                                                        const uint8_t* last = nullptr) {
#ifdef RINGMILL_ON_CPU
  return scratch.inverse_ntt(ProductSum<R>::scaled(
      &read_ntt<R>(vector), count, last != nullptr ? &read_ntt<R>(last) : nullptr, scratch[0]));
#else
  return scratch.inverse_ntt_of_inner_product(vector, count, last);
#endif
}

// The NTT of map(f, read<R>(bytes)). On a GPU it reads the bytes in coalesced order. Only for rings
// that store 32 bits.
template <class R, class Function>
RINGMILL_KERNEL_FN NttPoly<R> ntt_from_memory(const uint8_t* bytes, Function f,
                                              NttScratch<R> scratch) {
#ifdef RINGMILL_ON_CPU
  return scratch.ntt(map(f, read<R>(bytes)));
#else
  return scratch.ntt_from_memory(bytes, f);
#endif
}

// A polynomial with a coefficient for each int8_t.
template <class R>
RINGMILL_KERNEL_FN Poly<R> unpack_signed_bytes(const uint8_t* bytes) {
  return map([](Word<R> x) { return (x ^ 128) - 128; }, unpack<R, 8>(bytes));
}

// The centred binomial distribution, from random bytes: a coefficient is the number of ones among
// Eta bits, less that among the next Eta. Inverting those makes it one count, less Eta.
template <class R, int Eta>
RINGMILL_KERNEL_FN Poly<R> centred_binomial(const uint8_t* bytes) {
  constexpr auto kSecondHalf = static_cast<typename R::Storage>(((1 << Eta) - 1) << Eta);
  return map([](Word<R> x) { return count_ones<2 * Eta>(x ^ kSecondHalf) - Eta; },
             unpack<R, 2 * Eta>(bytes));
}

// ByteEncode_d(Compress_d(a)) in FIPS 203's terms, for a within 5q.
template <int D, class R>
RINGMILL_KERNEL_FN void pack_compressed(uint8_t* bytes, const Poly<R>& a) {
  pack<D>(bytes, map([](Word<R> x) { return Arithmetic<R>::template compress<D>(x); }, a));
}

// Zero exactly if pack_compressed would leave the bytes as they are. Collective.
template <int D, class R>
RINGMILL_KERNEL_FN uint32_t compressed_difference(const uint8_t* bytes, const Poly<R>& a) {
  const auto differ = [](Word<R> x, Word<R> y) {
    return Arithmetic<R>::template compress<D>(x) ^ y;
  };
  return PolyGroup<R>::any_bits(
      or_over_words([](Word<R> x) { return x; }, map(differ, a, unpack<R, D>(bytes))));
}

// Decompress_d(ByteDecode_d(bytes)).
template <class R, int D>
RINGMILL_KERNEL_FN Poly<R> unpack_compressed(const uint8_t* bytes) {
  return map([](Word<R> y) { return Arithmetic<R>::template decompress<D>(y); },
             unpack<R, D>(bytes));
}

}  // namespace ringmill::fixed::inline RINGMILL_TARGET
