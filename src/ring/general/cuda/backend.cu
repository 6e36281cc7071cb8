// The CUDA back end of Ring, for every operation that runs as one kernel (team_kernel.cuh). The
// method `fft` takes several, and is in fft.cu.
#include "ring/general/cuda/team_kernel.cuh"
#include "ring/general/cuda/tensor.cuh"
#include "ring/general/methods/dispatch.hpp"

namespace ringmill::ring {

uint64_t run_with_cuda(const Request& request, const Batch& batch) {
  // Only O(n^2) work on long polynomials, or a long list of positions, runs long enough to need
  // interrupting.
  const bool is_quadratic = request.operation == RingOperation::inverse ||
                            request.operation == RingOperation::almost_inverse ||
                            request.list_count() != 0 ||
                            (request.operation <= RingOperation::product_form &&
                             request.method != Method::ntt && request.method != Method::tensor);
  const bool stoppable =
      is_quadratic && std::max(request.ring.shape.n, request.longest_list()) >= kLongLength;
  const auto run = [&](const auto& operation) {
    return launch_ring_teams(operation, batch, request.device, stoppable);
  };
  return request.method == Method::tensor ? run(Product<TensorMethod>(request))
                                          : with_operation(request, run);
}

}  // namespace ringmill::ring
