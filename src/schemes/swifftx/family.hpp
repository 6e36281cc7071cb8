#pragma once

#include "schemes/algorithm.hpp"

namespace ringmill::swifftx {

void add_algorithms(Algorithms& registry);

}  // namespace ringmill::swifftx
