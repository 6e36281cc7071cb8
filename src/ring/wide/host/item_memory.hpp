// Host memory for the arrays of a ring's items, which may be very large.
#pragma once

#include <optional>

#include "base/memory.hpp"

namespace ringmill::ring::wide {

// It starts as zeros and is wiped at its end. A thread keeps it for later calls, unless it is
// large.
class ItemMemory {
 public:
  ItemMemory(Scratch::Purpose purpose, size_t size);

  uint8_t* data() const { return data_; }

 private:
  std::optional<Scratch> kept_;
  std::optional<SecretBuffer> own_;
  uint8_t* data_;
};

}  // namespace ringmill::ring::wide
