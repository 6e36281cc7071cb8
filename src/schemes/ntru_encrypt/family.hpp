#pragma once

#include "schemes/algorithm.hpp"

namespace ringmill::ntru_encrypt {

void add_algorithms(Algorithms& registry);

}  // namespace ringmill::ntru_encrypt
