#pragma once

#include "schemes/algorithm.hpp"

namespace ringmill::glp {

void add_algorithms(Algorithms& registry);

}  // namespace ringmill::glp
