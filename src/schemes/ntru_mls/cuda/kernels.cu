#include "schemes/ntru_mls/cuda/multiplier.cuh"
#include "schemes/ntru_mls/cuda/round.cuh"
#include "schemes/ntru_mls/kernels.hpp"
#include "schemes/ntru_mls/keygen.hpp"

namespace ringmill::ntru_mls {

const GpuKernel& gpu_kernel(const Set& set, const ring::Ring& ring, Operation operation,
                            int device) {
  using namespace cuda::mls;
  if (operation == ringmill::Operation::keygen)
    return crews_for<Keygen<Multiplier>>(set, ring, device);
  if (operation == ringmill::Operation::sign) return crews_for<Sign<Round>>(set, ring, device);
  return crews_for<Verify<Round>>(set, ring, device);
}

}  // namespace ringmill::ntru_mls
