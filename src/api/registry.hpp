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

// Names ignore letter case and treat '_' as '-'.
bool same_name(std::string_view a, std::string_view b);

}  // namespace ringmill
