// AES's S-box (FIPS 197, section 5.1.1) as a circuit, on bitsliced bytes: word b has bit b of each.
//
// The S-box inverts in GF(2^8). That field is also GF(16)[y] / (y^2 + y + lambda), where
//   1 / (a y + b) = (a y + a + b) / (lambda a^2 + a b + b^2),
// which takes three products and one inverse in GF(16) = GF(2)[w] / (w^4 + w + 1). The compiler
// finds w, y and lambda among AES's bytes, and works out the changes of basis.
// CT: leaks nothing.
#pragma once

#include "kernel/backend.hpp"

namespace ringmill::aes::inline RINGMILL_TARGET {
namespace tower {

// The product of two polynomials over GF(2), modulo one of this degree.
constexpr uint32_t product(uint32_t a, uint32_t b, uint32_t modulus = 0x11b, int degree = 8) {
  uint32_t sum = 0;
  for (; b != 0; b >>= 1, a = (a << 1) ^ ((a >> (degree - 1)) * modulus)) sum ^= (b & 1) * a;
  return sum;
}
constexpr uint32_t product_16(uint32_t a, uint32_t b) { return product(a, b, 0x13, 4); }

template <class Test>
constexpr uint32_t first_where(Test test) {
  uint32_t x = 0;
  while (!test(x)) ++x;
  return x;
}

constexpr uint32_t kW =
    first_where([](uint32_t w) { return (product(product(w, w), product(w, w)) ^ w) == 1; });

// An element of GF(16) as a byte of AES.
constexpr uint32_t embedded(uint32_t nibble) {
  return nibble == 0 ? 0 : (nibble & 1) ^ product(embedded(nibble >> 1), kW);
}

// The first lambda for which y^2 + y + lambda has no root in GF(16).
constexpr uint32_t kLambda = first_where([](uint32_t lambda) {
  return first_where([=](uint32_t y) { return y == 16 || (product_16(y, y) ^ y) == lambda; }) == 16;
});
constexpr uint32_t kY =
    first_where([](uint32_t y) { return (product(y, y) ^ y) == embedded(kLambda); });

// The byte of AES for a y + b, where a is the high nibble of `pair` and b the low one.
constexpr uint32_t from_pair(uint32_t pair) {
  return product(embedded(pair >> 4), kY) ^ embedded(pair & 15);
}

// A linear map on bytes, as a matrix whose byte i is the image of bit i.
template <class Map>
constexpr uint64_t matrix_of(Map map) {
  uint64_t matrix = 0;
  for (int i = 0; i < 8; ++i) matrix |= uint64_t{map(1U << i)} << (8 * i);
  return matrix;
}

constexpr uint64_t kToPair = matrix_of([](uint32_t byte) {
  return first_where([=](uint32_t pair) { return from_pair(pair) == byte; });
});

// lambda a^2 + b^2.
constexpr uint64_t kSquares = matrix_of([](uint32_t pair) {
  return product_16(kLambda, product_16(pair >> 4, pair >> 4)) ^ product_16(pair & 15, pair & 15);
});

// Back to AES's basis, and then the linear part of the S-box's affine map.
constexpr uint64_t kToOutput = matrix_of([](uint32_t pair) {
  const uint32_t b = from_pair(pair), shifts = b ^ b << 1 ^ b << 2 ^ b << 3 ^ b << 4;
  return (shifts ^ shifts >> 8) & 255;
});

// The algebraic normal form of the inverse in GF(16). Nibble m has the output bits that contain the
// product of the input bits in m. It is the sum of the inverses of all x whose bits are within m.
constexpr uint64_t kInverseTerms = [] {
  uint64_t terms = 0;
  for (uint32_t x = 1; x < 16; ++x) {
    const uint64_t inverse = first_where([=](uint32_t y) { return product_16(x, y) == 1; });
    for (uint32_t m = 0; m < 16; ++m) terms ^= (x & ~m) == 0 ? inverse << (4 * m) : 0;
  }
  return terms;
}();

// Multiplies by a matrix whose columns have `Height` bits each.
template <uint64_t Matrix, int Height, class T, int Outputs, int Inputs>
RINGMILL_KERNEL_FN void transform(T (&out)[Outputs], const T (&in)[Inputs]) {
  RINGMILL_UNROLL
  for (int row = 0; row < Outputs; ++row) {
    out[row] = T{};
    RINGMILL_UNROLL
    for (int i = 0; i < Inputs; ++i) {
      if ((Matrix >> (Height * i + row) & 1) != 0) out[row] ^= in[i];
    }
  }
}

// The product in GF(16), where w^4 = w + 1.
template <class T>
RINGMILL_KERNEL_FN void multiply(T* out, const T* a, const T* b) {
  const T b03 = b[0] ^ b[3], b23 = b[2] ^ b[3], b12 = b[1] ^ b[2];
  out[0] = (a[0] & b[0]) ^ (a[1] & b[3]) ^ (a[2] & b[2]) ^ (a[3] & b[1]);
  out[1] = (a[0] & b[1]) ^ (a[1] & b03) ^ (a[2] & b23) ^ (a[3] & b12);
  out[2] = (a[0] & b[2]) ^ (a[1] & b[1]) ^ (a[2] & b03) ^ (a[3] & b23);
  out[3] = (a[0] & b[3]) ^ (a[1] & b[2]) ^ (a[2] & b[1]) ^ (a[3] & b03);
}

}  // namespace tower

// T is a word or a vector of them.
template <class T>
RINGMILL_KERNEL_FN void sub_bytes(T (&q)[8]) {
  using namespace tower;
  T pair[8], squares[4], norm[4], terms[16], inverse[4], a_plus_b[4], result[8];
  transform<kToPair, 8>(pair, q);
  const T *a = pair + 4, *b = pair;
  transform<kSquares, 8>(squares, pair);
  multiply(norm, a, b);
  terms[0] = ~T{};
  RINGMILL_UNROLL
  for (int i = 0; i < 4; ++i) {
    a_plus_b[i] = a[i] ^ b[i];
    RINGMILL_UNROLL
    for (int m = 0; m < 8; ++m) {
      if (m < 1 << i) terms[m + (1 << i)] = terms[m] & (norm[i] ^ squares[i]);
    }
  }
  transform<kInverseTerms, 4>(inverse, terms);
  multiply(result + 4, a, inverse), multiply(result, a_plus_b, inverse);
  transform<kToOutput, 8>(q, result);
  q[0] = ~q[0], q[1] = ~q[1], q[5] = ~q[5], q[6] = ~q[6];  // the affine map adds 0x63
}

}  // namespace ringmill::aes::inline RINGMILL_TARGET
