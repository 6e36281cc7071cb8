#include "schemes/hpke/offsets.hpp"

namespace ringmill::hpke {

void queue_offsets([[maybe_unused]] const OffsetsJob& job, [[maybe_unused]] gpu::Stream stream) {
#ifdef RINGMILL_GPU_KERNELS
  cuda::queue_offsets(job, stream);
#else
  fail(Fault::device, gpu::unavailable_reason());
#endif
}

}  // namespace ringmill::hpke
