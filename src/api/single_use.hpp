// The marks that one call puts on keys that may be used only once.
#pragma once

#include <vector>

#include "api/keys.hpp"

namespace ringmill {

class SingleUse {
 public:
  // `table` is null for raw keys, which cannot be marked. `gpu` is where the batch's data lies.
  SingleUse(const Batch& batch, const ringmill_keys* table, int gpu);

  // Marks each item's key. If `strictly`, and an item would use one again, it marks none and gives
  // that item.
  uint64_t take(bool strictly);

  // Clears the marks that a strict `take` set, for a call that gave no results.
  void give_back();

 private:
  uint64_t key_of(uint64_t item) const;

  const ringmill_keys* table_;
  Rows index_;
  std::vector<uint64_t> copy_;  // of an index on a GPU
  const uint64_t count_;
  const bool is_one_key_;
  uint64_t taken_ = 0;
};

}  // namespace ringmill
