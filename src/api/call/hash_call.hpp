// One call of a hash. A GPU gets each message in pieces, so that its buffers hold many messages at
// once, and an interruption does not wait for a whole one.
#pragma once

#include <span>

#include "api/call/byte_call.hpp"
#include "api/scheme.hpp"

namespace ringmill {

class HashCall final : public ByteCall {
 public:
  // `operation` is absorb or digest. Throws unless the scheme is a hash.
  HashCall(const ringmill_scheme* scheme, Operation operation, Arity arity,
           const ringmill_options* options);

  // Adds all of the arguments. `ok`, `states` and `unused_bits` may be null.
  HashCall& arguments(const ringmill_batch* out, const ringmill_batch* ok,
                      const ringmill_batch* states, const ringmill_batch* messages,
                      const ringmill_batch* unused_bits);

 private:
  // A message of more than one piece.
  struct CutMessage {
    uint64_t item;  // its index in the call's batch
    Row row;
    uint8_t unused_bits;
  };

  uint64_t run() override;
  [[noreturn]] void explain(uint64_t item) const override;

  void fit_to_device(Batch& batch, int device) const;
  uint64_t run_whole(Operation operation, Batch& batch) const;
  void run_own_job(Operation operation, const Job& job) const;
  uint64_t run_in_pieces(const Batch& batch) const;
  void run_pieces(std::span<const CutMessage> messages) const;
  uint8_t unused_bits_of(uint64_t item) const;

  const ringmill_scheme& scheme_;
  const HashAlgorithm& algorithm_;
  const Operation operation_;
  bool needs_initial_state_ = false;
  int device_ = kCpu;
};

}  // namespace ringmill
