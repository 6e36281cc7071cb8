#pragma once

#include <memory>
#include <vector>

#include "schemes/algorithm.hpp"

namespace ringmill::ntru_encrypt {

void add_algorithms(std::vector<std::unique_ptr<const Algorithm>>& registry);

}  // namespace ringmill::ntru_encrypt
