#include "schemes/glp/kernels.hpp"
#include "schemes/glp/keygen.hpp"
#include "schemes/glp/sign.hpp"
#include "schemes/glp/verify.hpp"

namespace ringmill::glp {

const GpuKernel& gpu_kernel(const Set& set, const ring::Ring& ring, Operation operation,
                            int device) {
  using namespace cuda::glps;
  if (operation == Operation::keygen) return crews_for<Keygen>(set, ring, device);
  if (operation == Operation::sign) return crews_for<Sign>(set, ring, device);
  return crews_for<Verify>(set, ring, device);
}

}  // namespace ringmill::glp
