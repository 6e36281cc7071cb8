// The GPU's Multiplier for key generation (../keygen.hpp). Neither operand is used twice, so it
// uses the general ring's method for tensor cores, and not circulant.cuh. CT: leaks nothing.
#pragma once

#include "ring/general/cuda/tensor.cuh"
#include "schemes/ntru_mls/coefficients.hpp"

namespace ringmill::ntru_mls::inline cuda {

using ring::Request, ring::sink_of, ring::source_of, ring::TensorMethod;

// Plans products modulo a power of two q, and reserves fast memory for their two operands. `bound`
// limits the first operand's absolute coefficients, or is zero for no limit.
struct TensorMultiplier {
  TensorMultiplier(int n, uint64_t q, uint32_t bound, TeamConfig& config)
      : tensor(tensor_for(n, q, bound)) {
    for (int operand = 0; operand < 2; ++operand) {
      operand_offsets[operand] = config.fast_words;
      config.fast_words += padded(tensor.operand_words[operand]) + kLanes;
    }
    config.threads = tensor.threads;
  }

  static TensorMethod tensor_for(int n, uint64_t q, uint32_t bound) {
    const Ring ring(n, q, false);
    Request request = {ring, ring::RingOperation::multiply};
    request.inputs[0].format.bound = bound;
    return TensorMethod(request);
  }

  TensorMethod tensor;
  int operand_offsets[2];
};

// Collective, and ends with a sync. out = a b, where `fast` is TeamContext::fast.
RINGMILL_KERNEL_NOINLINE void multiply_on_tensor_cores(const TensorMultiplier& multiplier,
                                                       uint32_t* out, const uint32_t* a,
                                                       const uint32_t* b, uint32_t* fast) {
  const auto& [tensor, operand_offsets] = multiplier;
  RINGMILL_ROLLED
  for (int operand = 0; operand < 2; ++operand)
    tensor.prepare(operand, fast + operand_offsets[operand],
                   source_of(operand == 0 ? a : b, tensor.shape.n), nullptr);
  tensor.multiply(sink_of(out, tensor.shape.n), fast + operand_offsets[0],
                  fast + operand_offsets[1], nullptr);
}

class Multiplier {
 public:
  // A product of operands modulo 3 lies within n of zero, so it is computed modulo 2^16 and then
  // reduced.
  struct Plan {
    Plan(const Ring& ring, int /*device*/, TeamConfig& config)
        : mod_256(ring.shape.n, 256, 0, config),
          mod_3(ring.shape.n, 1 << 16, 1, config),
          mod_q(ring.shape.n, ring.q, 0, config) {}
    TensorMultiplier mod_256, mod_3, mod_q;
  };

  RINGMILL_DEVICE Multiplier(const Plan& plan, const Params& params, const TeamContext& context)
      : plan_(plan), n_(params.n), fast_(context.fast) {}

  RINGMILL_DEVICE void multiply(uint32_t* out, const uint32_t* a, const uint32_t* b,
                                uint32_t modulus) const {
    multiply_on_tensor_cores(modulus == 3     ? plan_.mod_3
                             : modulus <= 256 ? plan_.mod_256
                                              : plan_.mod_q,
                             out, a, b, fast_);
    if (modulus == 3)
      team::generate(out, n_, [=](int i) { return centre_mod_3((out[i] ^ 0x8000) - 0x8000); });
    else if (modulus != 256)
      team::generate(out, n_, [=](int i) { return out[i] & (modulus - 1); });
  }

 private:
  const Plan& plan_;
  int n_;
  uint32_t* fast_;
};

}  // namespace ringmill::ntru_mls::inline cuda
