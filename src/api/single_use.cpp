#include "api/single_use.hpp"

namespace ringmill {

SingleUse::SingleUse(const Batch& batch, const ringmill_keys* table, int gpu)
    : table_(table),
      index_(batch.job.columns[kKeyIndex]),
      count_(batch.job.count),
      is_one_key_(!index_.present && (table != nullptr || batch.placements[kKeys].shared)) {
  if (!batch.placements[kKeyIndex].on_device) return;
  const uint64_t size = (count_ - 1) * index_.stride + index_.width;
  copy_.resize(ceil_div(size, sizeof(uint64_t)));
  const gpu::UseDevice use(gpu);
  gpu::finish(batch.after);
  gpu::copy_now(copy_.data(), index_.data, size, gpu);
  index_.data = reinterpret_cast<uint8_t*>(copy_.data());
}

uint64_t SingleUse::take(bool strictly) {
  if (strictly && is_one_key_ && count_ > 1) return 1;
  const uint64_t count = table_ == nullptr ? 0 : is_one_key_ ? 1 : count_;
  for (uint64_t item = 0; item < count; ++item) {
    const bool was_used = table_->mark(key_of(item), true);
    if (!strictly) continue;
    if (was_used) return give_back(), item;
    ++taken_;
  }
  return kNoItem;
}

void SingleUse::give_back() {
  while (taken_ != 0) table_->mark(key_of(--taken_), false);
}

uint64_t SingleUse::key_of(uint64_t item) const {
  return index_.present ? read_integer(index_[item].data, index_.width) : 0;
}

}  // namespace ringmill
