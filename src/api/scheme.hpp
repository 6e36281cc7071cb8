// The scheme handle: an algorithm, and where to run it.
#pragma once

#include "api/columns.hpp"
#include "api/registry.hpp"

struct ringmill_scheme : ringmill::Settings {
  const ringmill::Algorithm& algorithm() const { return entry.algorithm; }
  const ringmill::Description& sizes() const { return entry.algorithm.description; }

  const ringmill::Entry& entry;
};
