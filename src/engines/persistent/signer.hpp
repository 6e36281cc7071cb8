// The base class of the signature schemes that run wholly on the persistent engine (teams.hpp): GLP
// and NTRU-MLS.
#pragma once

#include "batch/batch.hpp"
#include "engines/algorithm.hpp"
#include "ring/general/host/ring.hpp"

namespace ringmill {

// With this limit, the length in bits of a hash's input fits the last word of SHA-512's padding.
constexpr uint64_t kLongestMessage = uint64_t{1} << 60;

// The nanoseconds that a core takes for each byte of SHA-512's input, with all of its lanes in use.
constexpr double kHashNsPerByte = 0.7;

class PersistentSigner : public KeyedAlgorithm {
 public:
  PersistentSigner(const Description& description, int n, uint64_t q, bool negacyclic)
      : KeyedAlgorithm(description), ring_(n, q, negacyclic) {}

  void launch(Operation operation, const Job& job, gpu::LaunchContext queue) const final {
    kernel(operation, queue.device).launch(job, queue);
  }

  size_t workspace_size(Operation operation, uint64_t count, int device) const final {
    return kernel(operation, device).workspace_size(count);
  }

  bool shares_expanded_keys() const final { return true; }

  bool has_parallel_attempts(Operation operation) const final {
    return operation == Operation::sign;
  }

  // On the CPU, running an empty job builds the tables.
  void prepare(Target target, int device) const final {
    for (const Operation operation : {Operation::keygen, Operation::sign, Operation::verify}) {
      if (device == kCpu)
        run(target, operation, Job());
      else
        kernel(operation, device);
    }
  }

 protected:
  // The operation's kernel on this device, which is made on first use.
  virtual const GpuKernel& kernel(Operation operation, int device) const = 0;

  const ring::Ring ring_;
};

}  // namespace ringmill
