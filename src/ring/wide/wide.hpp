// The wide engine of the public Ring class. Start here.
//
// It does everything for moduli above 2^32 and for a residue number system (RNS). For smaller
// moduli it does whatever ring/general, the 32-bit engine, does not: the coefficient-wise
// operations, matrix products, samplers, and transforms that are incomplete or modulo a q > 2^30.
//
// A ring has one modulus or a list of primes. A polynomial's residues modulo one of them are a
// *limb*. Code that is a template on T works with residues of that type: uint32_t if the ring has
// one modulus of at most 2^32, and otherwise uint64_t.
//
// An operation is a *program*: host code that queues *stages*, each of which runs on all the limbs
// of all the items in a sub-batch. A stage is a loop on the CPU and a kernel on a GPU.
//
//   File                     Job
//   host/request.hpp         describes a call
//   program.hpp              the program of each operation
//   convolution.hpp          products by transforms, modulo q or modulo auxiliary primes
//   polys.hpp                where a stage's polynomials lie, and how it reads and writes them
//   stages/                  every stage but the transforms
//   butterflies.hpp          the arithmetic of the transforms, for each size of prime
//   cpu/, cuda/              the transforms, and the executors that run the stages
//   host/                    tables, computed from public values
//
// CT: an operation leaks only whether it failed. The exceptions are a product with a list of
// positions, which leaks those, and the k of `scale` and `automorphism`, which is public.
#pragma once

#include "ring/general/shape.hpp"

namespace ringmill::ring::wide {

constexpr int kMaxLimbs = 128;
constexpr int kMaxColumns = 1 << 16;    // of a matrix; a prepared operand has the primes for this
constexpr int kMaxItemLimbs = 1 << 24;  // in all the polynomials of one matrix

// A modulus q of at most R, the radix of T. The value R is held as 0.
template <class T>
struct Modulus {
  ShoupPair<T> one, radix;  // 1 and R, modulo q
  T q;
  T half;       // floor((q - 1) / 2), the largest residue that is centred as non-negative
  T two_to_64;  // modulo q
};

// How the integers of a polynomial are stored.
struct Format {
  static Format residues(uint8_t width) { return {.width = width, .is_reduced = true}; }

  uint8_t width = 0;  // in bytes
  bool is_signed = false;
  bool is_boolean = false;   // every nonzero byte counts as 1
  bool is_reduced = false;   // they are residues already
  bool is_prepared = false;  // they are the transforms that Convolution::transform gives
};

}  // namespace ringmill::ring::wide
