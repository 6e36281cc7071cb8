// The CPU back end of the wide engine, compiled once for each target.
#include "ring/wide/host/item_memory.hpp"
#include "ring/wide/program.hpp"

namespace ringmill::ring::wide::inline RINGMILL_TARGET {

void Executor::for_each(Extent extent, bool may_split, const void* stage, Work* work) const {
  if (only_measures()) return;
  const int length = extent.length;
  // One item may take long, so the call is checked for an interrupt after this many residues.
  constexpr int kCheckedResidues = 1 << 20;
  if (threads_ == 1) {
    int unchecked = 0;
    for (Place place = {}; place.item < extent.items; ++place.item) {
      for (place.entry = 0; place.entry < extent.entries; ++place.entry) {
        for (place.limb = 0; place.limb < extent.limbs; ++place.limb) {
          work(stage, place, 0, length);
          if ((unchecked += length) >= kCheckedResidues) checkpoint(), unchecked = 0;
        }
      }
    }
    return;
  }
  const int part = may_split ? 2048 : length, parts = ceil_div(length, part);
  parallel_for(threads_, size_t{extent.polys()} * parts, [&](size_t task) {
    if (task % (kCheckedResidues / part + 1) < threads_) checkpoint();
    const StackWiper wiper;
    const auto poly = static_cast<uint32_t>(task / parts), row = poly / extent.limbs;
    const int begin = static_cast<int>(task % parts) * part;
    work(stage, {row / extent.entries, row % extent.entries, poly % extent.limbs}, begin,
         begin + part < length ? begin + part : length);
  });
}

}  // namespace ringmill::ring::wide::inline RINGMILL_TARGET

namespace ringmill::RINGMILL_TARGET {
namespace {

using namespace ring::wide;

class WideKernel final : public CpuKernel {
 public:
  WideKernel(const Request& request, const Job& job)
      : request_(request), item_bytes_(measure_item(request, job)) {}

  uint64_t run(const Job& job) const override {
    constexpr uint64_t kCacheBytes = 24 << 10;  // a sub-batch's arrays stay in the first cache
    const uint64_t fitting = kCacheBytes / (item_bytes_ + 1) + 1;
    const uint64_t items = fitting < job.count ? fitting : job.count;
    const ItemMemory memory(Scratch::kForKernel, items * item_bytes_);
    uint64_t first_failed = kNoItem;
    for (uint64_t first = 0; first < job.count; first += items) {
      Executor executor(memory.data(), job.threads);
      const auto count =
          static_cast<uint32_t>(job.count - first < items ? job.count - first : items);
      run_program(executor, request_, {job, {&first_failed, first}, count, &job.seed});
    }
    return first_failed;
  }

 private:
  const Request& request_;
  size_t item_bytes_;
};

}  // namespace

uint64_t run_wide_ring(const Request& request, const Batch& batch) {
  return run_on_cpu(batch, WideKernel(request, batch.job));
}

}  // namespace ringmill::RINGMILL_TARGET
