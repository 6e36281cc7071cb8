// The tables for changing the moduli of an RNS. stages/radix.hpp uses them.
//
// Let P be the product of the moduli p_0, p_1, ..., and W_k that of those before p_k. An integer x
// in [0, P) has the mixed-radix digits d_k in [0, p_k) for which x = sum d_k W_k. Garner's
// algorithm finds them in turn, from the residues x_k: d_k = (x_k - sum_(j<k) d_j W_j) / W_k mod
// p_k.
#pragma once

#include "ring/wide/host/ring.hpp"

namespace ringmill::ring::wide {

template <class T>
struct RadixPlan {
  // A row for each p_k, with an entry for each too: -W_j / W_k for j < k, and then 1 / W_k.
  const ShoupPair<T>* to_digits;
  // A row for each modulus of the other ring: every W_k, and then floor(P / 2).
  const ShoupPair<T>* weights;
};

// The tables from the moduli of one ring to those of another, on `device`.
template <class T>
RadixPlan<T> plan_radix(const Ring& from, const Ring& to, int device);

// The inverse of the ring's last prime, modulo each of the others.
const ShoupPair<uint64_t>* last_prime_inverses(const Ring& ring, int device);

// The 64-bit words that an integer below the product of the ring's moduli needs.
int integer_words(const Ring& ring);

}  // namespace ringmill::ring::wide
