#include "api/call/single_use.hpp"

namespace ringmill {

SingleUseMarks::SingleUseMarks(Batch& batch, const ringmill_keys& table, int gpu)
    : table_(table), count_(batch.job.count) {
  Rows& rows = batch.job.columns[kKeyIndex];
  if (!rows.present) return;
  Rows given = rows;
  std::vector<uint64_t> downloaded;
  if (batch.placements[kKeyIndex].on_device) {
    const uint64_t size = (count_ - 1) * rows.stride + rows.width;
    downloaded.resize(ceil_div(size, sizeof(uint64_t)));
    const gpu::UseDevice use(gpu);
    gpu::synchronize(batch.after.value_or(nullptr));
    gpu::copy_sync(downloaded.data(), rows.data, size, gpu);
    given.data = reinterpret_cast<uint8_t*>(downloaded.data());
  }
  index_.resize(count_);
  for (uint64_t i = 0; i < count_; ++i) index_[i] = read_integer(given[i].data, given.width);
  rows = Rows::dense(reinterpret_cast<uint8_t*>(index_.data()), sizeof(uint64_t));
  batch.placements[kKeyIndex].on_device = false;
}

uint64_t SingleUseMarks::mark_all(bool refuse_reuse) {
  if (refuse_reuse && index_.empty() && count_ > 1) return 1;
  for (uint64_t item = 0; item < std::max<uint64_t>(index_.size(), 1); ++item) {
    const bool was_used = table_.mark(key_of(item), true);
    if (!refuse_reuse) continue;
    if (was_used) return unmark_from(0), item;
    ++marked_;
  }
  return kNoItem;
}

void SingleUseMarks::unmark_from(uint64_t first) {
  while (marked_ > first) table_.mark(key_of(--marked_), false);
}

}  // namespace ringmill
