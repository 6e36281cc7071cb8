#pragma once

#include "schemes/algorithm.hpp"

namespace ringmill::bcns {

void add_algorithms(Algorithms& registry);

}  // namespace ringmill::bcns
