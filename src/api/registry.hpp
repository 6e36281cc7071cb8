// Every algorithm, by position and by name.
#pragma once

#include <string_view>
#include <vector>

#include "ringmill.h"
#include "schemes/algorithm.hpp"

namespace ringmill {

struct Entry {
  const Algorithm& algorithm;
  ringmill_algorithm info;
};

const std::vector<Entry>& registry();

// An unknown name throws, with the nearest known ones.
const Entry& find_algorithm(std::string_view name);

}  // namespace ringmill
