#pragma once

#include "engines/algorithm.hpp"

namespace ringmill::x_wing {

void add_algorithms(Algorithms& registry);

}  // namespace ringmill::x_wing
