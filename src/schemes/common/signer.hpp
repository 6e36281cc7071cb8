// What the families that run on crews have in common, as the registry sees them.
#pragma once

#include "platform/batch.hpp"
#include "ring/host/ring.hpp"
#include "schemes/algorithm.hpp"

namespace ringmill {

// So that its bits fit the last word of SHA-512's padding.
constexpr uint64_t kLongestMessage = uint64_t{1} << 60;

// Nanoseconds for each byte that SHA-512 reads, across a core's lanes.
constexpr double kHashEffort = 0.7;

class CrewSigner : public KeyedAlgorithm {
 public:
  CrewSigner(const Description& description, int n, uint64_t q, bool negacyclic)
      : KeyedAlgorithm(description), ring_(n, q, negacyclic) {}

  void launch(Operation operation, const Job& job, gpu::Queue queue) const final {
    kernel(operation, queue.device).launch(job, queue);
  }

  size_t workspace_size(Operation operation, uint64_t count, int device) const final {
    return kernel(operation, device).workspace_size(count);
  }

  bool shares_expanded_keys() const final { return true; }

  // An empty job builds the tables.
  void prepare(Target target, int device) const final {
    for (const Operation operation : {Operation::keygen, Operation::sign, Operation::verify}) {
      if (device == kCpu)
        run(target, operation, Job());
      else
        kernel(operation, device);
    }
  }

 protected:
  virtual const GpuKernel& kernel(Operation operation, int device) const = 0;

  const ring::Ring ring_;
};

}  // namespace ringmill
