// Products whose operands are both new, on the tensor cores. CT: leaks nothing.
#pragma once

#include "ring/cuda/tensor.cuh"
#include "schemes/ntru_mls/codec.hpp"

namespace ringmill::cuda::mls {

// Products modulo a power of two, with places of their own for the operands.
struct Products {
  Products(int n, uint64_t q, uint32_t bound, Needs& needs) : tensor(tensor_for(n, q, bound)) {
    for (int side = 0; side < 2; ++side) {
      places[side] = needs.fast_words;
      needs.fast_words += padded(tensor.operand_words[side]) + kLanes;
    }
    needs.threads = tensor.threads;
  }

  static Tensor tensor_for(int n, uint64_t q, uint32_t bound) {
    const Ring ring(n, q, false);
    Request request = {ring, ring::Operation::multiply};
    request.inputs[0].format.bound = bound;
    return Tensor(request);
  }

  Tensor tensor;
  int places[2];
};

RINGMILL_TEAM_CALL void multiply_by(const Products& products, uint32_t* out, const uint32_t* a,
                                    const uint32_t* b, uint32_t* fast) {
  const auto& [tensor, places] = products;
  RINGMILL_ROLLED
  for (int side = 0; side < 2; ++side)
    tensor.prepare(side, fast + places[side], source_of(side == 0 ? a : b, tensor.shape.n),
                   nullptr);
  tensor.combine(sink_of(out, tensor.shape.n), fast + places[0], fast + places[1], nullptr);
}

class Multiplier {
 public:
  // A product of trits is within n of zero, so 16 bits hold it.
  struct Plan {
    Plan(const Ring& ring, int /*device*/, Needs& needs)
        : of_bits(ring.shape.n, 2, 0, needs),
          of_trits(ring.shape.n, 1 << 16, 1, needs),
          of_residues(ring.shape.n, ring.q, 0, needs) {}
    Products of_bits, of_trits, of_residues;
  };

  RINGMILL_DEVICE Multiplier(const Plan& plan, const Set& set, const Post& post)
      : plan_(plan), n_(set.n), fast_(post.fast) {}

  RINGMILL_DEVICE void multiply(uint32_t* out, const uint32_t* a, const uint32_t* b,
                                uint32_t modulus) const {
    multiply_by(modulus == 2   ? plan_.of_bits
                : modulus == 3 ? plan_.of_trits
                               : plan_.of_residues,
                out, a, b, fast_);
    if (modulus == 3)
      team::generate(out, n_, [=](int i) { return trit_of((out[i] ^ 0x8000) - 0x8000); });
  }

 private:
  const Plan& plan_;
  int n_;
  uint32_t* fast_;
};

}  // namespace ringmill::cuda::mls
