// The scheme handle: an algorithm, and where to run it.
#pragma once

#include "api/registry.hpp"

struct ringmill_scheme {
  const ringmill::Algorithm& algorithm() const { return entry.algorithm; }
  const ringmill::Description& sizes() const { return entry.algorithm.description; }

  const ringmill::Entry& entry;
  ringmill::Target target;
  int device;
  unsigned threads;
  uint64_t chunk;
};
