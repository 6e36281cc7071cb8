// The parameters of the ring Z_q[x]/(x^n - 1) or Z_q[x]/(x^n + 1), in the form that kernels read. A
// residue is a 32-bit word in [0, q), and a polynomial is n of them, constant term first.
#pragma once

#include "base/bits.hpp"

namespace ringmill::ring {

constexpr int kMaxLength = 1 << 17;
constexpr int kLongLength = 1 << 13;  // from this n on, O(n^2) work can be interrupted
constexpr uint64_t kMaxModulus = uint64_t{1} << 32;

// A constant w in [0, q) with the quotient floor(w R / q) that Shoup's multiplication needs. The
// radix R is 2^32 or 2^64, as T is.
template <class T>
struct alignas(2 * sizeof(T)) ShoupPair {
  T w, quotient;
};
using ShoupConstant = ShoupPair<uint32_t>;

RINGMILL_INLINE constexpr ShoupConstant shoup_constant(uint64_t value, uint64_t q) {
  return {static_cast<uint32_t>(value % q), static_cast<uint32_t>((value % q << 32) / q)};
}

struct Modulus {
  uint32_t q;     // 0 stands for 2^32, for which wrapping arithmetic is already correct
  uint32_t half;  // floor((q - 1) / 2), the largest residue that is centred as non-negative
  ShoupConstant one, radix;  // 1 and 2^32, modulo q

  // The limits of lazy reduction: how many residues, or products of two residues, may be summed in
  // 32 or 64 bits before the sum must be reduced. If q is a power of two, overflow does no harm and
  // the limits are INT_MAX.
  int residues_in_32, products_in_32, products_in_64;
};

struct Shape {
  int n;
  bool negacyclic;  // x^n = -1, as opposed to x^n = 1
  Modulus modulus;
};

// How a caller's integers are converted to residues. A signed integer is read with its sign bit
// flipped, which adds 2^(8 width - 1) and makes it unsigned. That offset is subtracted after the
// reduction modulo q.
struct IntegerFormat {
  int width = 4;                // in bytes
  uint32_t sign_bit = 0;        // the bit to flip in the top word, or 0 to read as unsigned
  uint32_t sign_offset = 0;     // 2^(8 width - 1) mod q, if sign_bit is set
  uint32_t bound = 0;           // if not zero, centred residues must lie in [-bound, bound]
  uint32_t largest_byte = 255;  // 1 for bools, where every nonzero byte counts as 1
};

}  // namespace ringmill::ring
