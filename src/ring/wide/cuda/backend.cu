// The CUDA back end of the wide engine. It cuts a job into sub-batches that fit the workspace.
#include "ring/wide/program.hpp"

namespace ringmill::ring::wide {
namespace {

class WideKernel final : public GpuKernel {
 public:
  WideKernel(const Request& request, const Job& job)
      : request_(request), item_bytes_(measure_item(request, job)) {}

  size_t workspace_size(uint64_t count) const override {
    return kSeedBytes + items(count) * item_bytes_;
  }

  void launch(const Job& job, gpu::LaunchContext context) const override {
    // A kernel's arguments are not wiped, so the seed goes to the start of the workspace instead.
    const auto* key = reinterpret_cast<const Seed*>(context.workspace);
    if (request_.operation == WideOperation::sample)
      gpu::copy(context.workspace, context.seed, sizeof(Seed), context.stream);
    const uint64_t step = items(job.count);
    for (uint64_t first = 0; first < job.count; first += step) {
      Executor executor(context.workspace + kSeedBytes, context.stream);
      const auto count = static_cast<uint32_t>(std::min(step, job.count - first));
      run_program(executor, request_, {job, {context.first_failed, first}, count, key});
    }
    if (item_bytes_ != 0)
      gpu::fill(context.workspace, 0, workspace_size(job.count), context.stream);
  }

  void* stop_flag() const override {
    return is_quadratic(request_) && request_.ring.n >= kLongLength ? block::stop_flag_address()
                                                                    : nullptr;
  }

 private:
  static constexpr size_t kSeedBytes = 256;  // which keeps the arrays after it aligned

  // The items in a sub-batch. With fewer, the GPU idles more often while a launch's last blocks
  // end.
  uint64_t items(uint64_t count) const {
    const uint64_t limbs = uint64_t{1} * request_.rows * request_.columns * kMaxLimbs;
    return std::clamp<uint64_t>(
        std::min<uint64_t>(block::kMaxWorkspace / (item_bytes_ + 1), INT32_MAX / limbs), 1, count);
  }

  const Request& request_;
  size_t item_bytes_;
};

}  // namespace

uint64_t run_with_cuda(const Request& request, const Batch& batch) {
  return run_on_gpu(batch, WideKernel(request, batch.job), request.machine.device);
}

}  // namespace ringmill::ring::wide
