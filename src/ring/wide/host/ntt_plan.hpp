// The constants and twiddle tables of the wide engine's transforms, and the choice between products
// modulo q and products modulo auxiliary primes.
#pragma once

#include "ring/wide/host/radix_plan.hpp"

namespace ringmill::ring::wide {

// How a transform multiplies. butterflies.hpp has the code, and the size of prime that each takes.
enum class Reduction { lazy, tight, montgomery, ifma, lazy_by_ifma, doubles };

// The machine that tables are built for.
struct Machine {
  int device;  // a GPU's number, or kCpu
  bool has_ifma;
};

// A thread of a GPU holds 2^kThreadLayers residues, and runs so many layers between barriers.
constexpr int kThreadLayers = 4;

// What a transform needs for one limb. Its modulus is odd, and in the names here is a prime p.
//
// The twiddle factors of one direction form a binary heap. Node 1 serves the first Cooley-Tukey
// layer, and nodes 2k and 2k + 1 serve the two halves that node k's butterflies produce. On a GPU,
// each of the last kThreadLayers layers of a complete transform is stored transposed: the first
// node of every thread, then the second of every thread, and so on.
template <class T>
struct Prime {
  Modulus<T> modulus;
  // What an inverse transform is scaled by: 1 / 2^layers, and for a product also the radix that
  // Montgomery's reduction has divided by. Like the twiddle factors, these are in the form that
  // the Reduction needs, which is not always Shoup's.
  ShoupPair<T> scale, product_scale;
  T p_inverse;  // 1 / p mod R; for Reduction::doubles, the bits of the double 1 / p
  T twice_p;    // if nvcc saw how this is made, it would make it again in each butterfly
  T totient;
  const ShoupPair<T>*twiddles, *inverse_twiddles;
  Reduction reduction;
};

// A transform of 2^log_length residues. It stops after `layers` layers, at 2^layers residues modulo
// factors x^d - gamma, which it gives in bit-reversed order.
template <class T>
struct NttPlan {
  int length() const { return 1 << log_length; }

  const Prime<T>* primes;  // on the device
  int limbs, log_length, layers;
  Reduction reduction;  // of the first limb; on a GPU all limbs have the same
};

// Requires n to be a power of two, odd moduli, and for each a root of order root_order(layers).
template <class T>
const NttPlan<T>& plan_ntt(const Ring& ring, std::span<const uint64_t> roots, int layers,
                           Machine machine);

// For each limb and each of n positions in such a transform: the gamma of its factor, except that
// the last position of each factor has 1. The limbs lie padded(n) apart.
template <class T>
const T* gammas(const Ring& ring, std::span<const uint64_t> roots, int layers, bool natural_order,
                int device);

// The permutation of n indices that takes the factors from natural to bit-reversed order, and back.
template <class T>
const T* factor_reversal(const Ring& ring, int layers, int device);

// The layers of the transform modulo the ring's own moduli that its products use, or -1 if they
// need auxiliary primes. That transform is complete or stops one layer early.
int product_layers(const Ring& ring);

// How sums of products are computed.
template <class T>
struct ProductPlan {
  NttPlan<T> ntt;
  const T* gammas;  // null if the transform is complete
  // With auxiliary primes, a product is taken over the integers, and the CRT gives it modulo q. If
  // n is not a power of two, the operands are also zero-padded for a cyclic transform.
  const Modulus<T>* auxiliary_moduli;  // null if there are none
  RadixPlan<T> to_q;
};

// The limbs of the transforms for a sum of `columns` products. Those for fewer columns are the
// first limbs of those for more.
int product_limbs(const Ring& ring, int columns);
int product_length(const Ring& ring);

template <class T>
const ProductPlan<T>& plan_products(const Ring& ring, int limbs, Machine machine);

// The tables of bluestein_tables (ring/general/host/bluestein_plan.hpp) for this root, and then the
// permutation that reverses n indices.
const uint64_t* bluestein_table(const Ring& ring, uint64_t root, bool is_inverse, int length,
                                int device);

}  // namespace ringmill::ring::wide
