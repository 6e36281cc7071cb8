// Sums of products by transforms: NTT^-1(sum NTT(a) NTT(b)).
//
// If the ring's moduli have the roots of unity, the transforms are modulo them. Otherwise the
// operands' residues are multiplied over the integers, as an RNS of auxiliary primes, and Garner's
// algorithm gives the result modulo q.
#pragma once

#include "ring/wide/stages/products.hpp"
#include "ring/wide/stages/radix.hpp"
#include "ring/wide/steps.hpp"

namespace ringmill::ring::wide::inline RINGMILL_TARGET {

template <class T>
class Convolution {
 public:
  // `limbs` is from product_limbs.
  Convolution(const Steps<T>& steps, int limbs)
      : steps_(steps), plan_(plan_products<T>(steps.ring, limbs, steps.machine)) {}

  // Writes the transforms to `to`, as residues in bit-reversed order.
  void transform(const Polys& to, const Polys& from, uint32_t entries) const {
    const Workspace::Scope scope(steps_.executor);
    steps_.executor.transform(extent(entries), forward(to, from, entries));
  }

  // The operand itself if it is prepared, and otherwise its transforms in the workspace.
  Polys prepared(const Polys& operand, uint32_t entries = 1) const {
    if (operand.format.is_prepared) return operand;
    Polys to = steps_.allocate(extent(entries));
    transform(to, operand, entries);
    to.format.is_prepared = true;
    return to;
  }

  // to = matrix vector. `to` must not be an operand.
  void multiply(const Polys& to, const Polys& matrix, const Polys& vector, uint32_t rows = 1,
                uint32_t columns = 1) const {
    const Workspace::Scope scope(steps_.executor);
    const bool is_one_product = rows == 1 && columns == 1 && plan_.gammas == nullptr;
    const auto write = [&](const Polys& limbs) {
      if (is_one_product && !matrix.format.is_prepared) return one_product(limbs, matrix, vector);
      if (is_one_product && !vector.format.is_prepared) return one_product(limbs, vector, matrix);
      const Polys sums = steps_.allocate(extent(rows));
      steps_.run(extent(rows),
                 SumOfProducts<T>{sums, prepared(matrix, rows * columns), prepared(vector, columns),
                                  columns, plan_.ntt.primes, plan_.gammas});
      steps_.executor.transform(extent(rows),
                                Transform<T>{plan_.ntt, true, limbs, sums, /*is_product=*/true});
    };
    if (plan_.auxiliary_moduli == nullptr) return steps_.with_output(to, rows, write);
    const Polys over_the_integers = steps_.allocate(extent(rows));
    write(over_the_integers);
    reconstruct(to, over_the_integers, rows);
  }

 private:
  Extent extent(uint32_t entries) const {
    return {steps_.items, entries, static_cast<uint32_t>(plan_.ntt.limbs), plan_.ntt.length()};
  }

  // Describes a forward transform, and queues what must come before it.
  Transform<T> forward(const Polys& to, const Polys& from, uint32_t entries) const {
    if (plan_.auxiliary_moduli == nullptr)
      return {plan_.ntt, false, to, steps_.for_transform(from, to, entries)};
    const Polys residues = steps_.allocate({steps_.items, entries, 1, plan_.ntt.length()});
    return {plan_.ntt, false, to,
            steps_.map(UnaryKind::copy, residues, from, entries).for_every_limb()};
  }

  // Only b may be prepared.
  void one_product(const Polys& to, const Polys& a, const Polys& b) const {
    const Transform<T> second = b.format.is_prepared ? Transform<T>{plan_.ntt, false, b, b}
                                                     : forward(steps_.allocate(extent(1)), b, 1);
    Transform<T> inverse = {plan_.ntt, true, to, to, /*is_product=*/true, second.to};
    inverse.from.format = Format::residues(sizeof(T));
    steps_.executor.multiply(extent(1), Product<T>{forward(to, a, 1), second, inverse});
  }

  void reconstruct(const Polys& to, const Polys& residues, uint32_t entries) const {
    const Ring& ring = steps_.ring;
    const uint32_t limbs = plan_.ntt.limbs;
    const Polys digits = steps_.allocate({steps_.items, entries, limbs, ring.n});
    const Folding folding = plan_.ntt.length() == ring.n ? Folding::only_centre
                            : ring.negacyclic            ? Folding::subtract_upper
                                                         : Folding::add_upper;
    steps_.run(steps_.extent(entries), ToDigits<T>{digits, residues, limbs, plan_.auxiliary_moduli,
                                                   plan_.to_q.to_digits, folding});
    steps_.run(steps_.extent(entries), FromDigits<T>{to, digits, limbs, steps_.moduli,
                                                     plan_.to_q.weights, /*is_centred=*/true});
  }

  const Steps<T>& steps_;
  const ProductPlan<T>& plan_;
};

}  // namespace ringmill::ring::wide::inline RINGMILL_TARGET
