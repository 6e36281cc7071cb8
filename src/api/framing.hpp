// A caller's context, pre-hash or mu, checked.
#pragma once

#include "ringmill.h"
#include "schemes/algorithm.hpp"
#include "schemes/framing.hpp"

namespace ringmill {

// Throws for what the algorithm does not take, and for a shared context that is too long.
Framing read_framing(const Description& sizes, const ringmill_framing& given);

}  // namespace ringmill
