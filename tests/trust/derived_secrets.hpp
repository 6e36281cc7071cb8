// The secrets that X-Wing and HPKE derive within a call, and that no argument holds.
#pragma once

#include "workload.hpp"

namespace trust {

// For the arguments that the workload holds now. For X-Wing they are the expanded seed with its
// X25519 scalar, and the shared point. For HPKE they are HKDF's secret, the AEAD's key and nonce,
// and the round keys and hash key that come from those.
std::vector<Bytes> derived_secrets(const Workload& w);

// Exits unless those values fit the workload's results. All its steps must have run.
void check_derived_secrets(const Workload& w);

}  // namespace trust
