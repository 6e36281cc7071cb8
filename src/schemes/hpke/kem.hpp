// How a KEM of the staged engine offers HPKE (hpke.hpp).
#pragma once

#include "engines/staged/stages.hpp"

namespace ringmill::hpke::inline RINGMILL_TARGET {

// Encap and Decap of RFC 9180, section 4, with the job's keys and coins. Each queues its stages,
// and returns the shared secret. `enc` is in the engine's own memory, and encap writes it.
class Kem {
 public:
  virtual RowSlice encap(RowSlice enc) = 0;
  virtual RowSlice decap(RowSlice enc) = 0;

 protected:
  ~Kem() = default;
};

// The program for Operation::seal and Operation::open.
staged::Outputs run(staged::Stages& stages, Kem& kem, const Description& description,
                    Operation operation);

}  // namespace ringmill::hpke::inline RINGMILL_TARGET
