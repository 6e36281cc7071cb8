// Runs a ring's operation on a GPU, as one kernel.
#include "ring/cuda/teams.cuh"
#include "ring/cuda/tensor.cuh"
#include "ring/methods/catalogue.hpp"

namespace ringmill::ring {

uint64_t run_with_cuda(const Request& request, const Batch& batch) {
  using namespace cuda::rings;
  const auto run = [&](const auto& work) { return run_teams(work, batch, request.device); };
  return request.method == Method::tensor ? run(Product<Tensor>(request))
                                          : with_operation(request, run);
}

}  // namespace ringmill::ring
