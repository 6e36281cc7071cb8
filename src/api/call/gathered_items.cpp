#include "api/call/gathered_items.hpp"

#include "engines/operations.hpp"

namespace ringmill {

GatheredItems::GatheredItems(const Batch& whole, std::span<const Item> items, int gpu, bool is_hpke)
    : whole_(whole), items_(items), gpu_(gpu), part_(whole, whole.job) {
  Job& job = part_.job;
  job.count = items.size();
  for (const Item& item : items)
    indices_.push_back(item.index), in_place_[kInput].add(item.message);
  for (int c = 0; c < kColumns; ++c) {
    Rows& rows = job.columns[c];
    if (is_hpke && rows.present && !whole.placements[c].shared &&
        (c == op::hpke::kTo || c == op::hpke::kInfo || c == op::hpke::kAad)) {
      for (const Item& item : items) in_place_[c].add(rows[item.index]);
      rows = in_place_[c].rows();
    } else if (c >= kOutput && (rows.present || c == kVerdicts)) {
      const uint64_t width = c == kVerdicts ? 1 : rows.width;
      rows = Rows::dense(allocate(job.count * width), width);
    } else if (rows.present && c != kInput && !job.is_table(c)) {
      gather(Column(c));
    }
    part_.placements[c].on_device = false;
  }
  job.columns[kInput] = in_place_[kInput].rows();
  job.columns[op::kBatchIndex] =
      Rows::dense(reinterpret_cast<uint8_t*>(indices_.data()), sizeof(uint64_t));
}

uint8_t* GatheredItems::allocate(uint64_t size, bool pinned) {
  if (!pinned) return buffers_.emplace_back(std::make_unique<SecretBuffer>(size))->data();
  return pinned_buffers_
      .emplace_back(std::make_unique<gpu::Buffer>(gpu::Memory::pinned, gpu_, size))
      ->data();
}

// Copies the items' rows of an input. A row that is over the column's limit gets only its length,
// so that the kernel finds it of kBadSize.
void GatheredItems::gather(Column column) {
  const Batch::Placement& placement = whole_.placements[column];
  const Rows& given = whole_.job.columns[column];
  const bool is_shared = given.stride == 0 && !given.ragged();
  if (is_shared && !placement.on_device) return;

  const uint64_t count = is_shared ? 1 : items_.size();
  const uint64_t width = std::min(given.width, placement.limit);
  // On its way to ordinary memory, a secret would be left in a staging buffer of the driver's.
  uint8_t* data = allocate(count * width, placement.on_device && placement.secret);
  std::vector<uint64_t>& lengths = lengths_[column];
  for (uint64_t i = 0; i < count; ++i) {
    const Row row = locate_row(whole_, column, items_[i].index, gpu_);
    lengths.push_back(row.size);
    if (row.size <= width) copy(data + i * width, row.data, row.size, column);
  }

  Rows& rows = part_.job.columns[column] = Rows::dense(data, width);
  if (is_shared) rows.stride = 0;
  if (!given.ragged() && width == given.width) return;
  rows.lengths = reinterpret_cast<const uint8_t*>(lengths.data());
  rows.length_size = sizeof(uint64_t);
}

uint64_t GatheredItems::scatter() const {
  uint64_t first_failed = kNoItem;
  for (uint64_t i = 0; i < items_.size(); ++i) {
    for (int c = kOutput; c < kColumns; ++c) {
      const Rows& to = whole_.job.columns[c];
      if (!to.present || in_place_[c].count() != 0) continue;
      uint8_t* row = to[items_[i].index].data;
      const uint8_t* result = part_.job.columns[c][i].data;
      whole_.placements[c].on_device ? gpu::upload(row, result, to.width, gpu_)
                                     : copy(row, result, to.width, Column(c));
    }
    if (*part_.job.columns[kVerdicts][i].data == 0)
      first_failed = std::min(first_failed, items_[i].index);
  }
  return first_failed;
}

// Copies to or from a row of the caller's column.
void GatheredItems::copy(uint8_t* to, const uint8_t* from, uint64_t size, Column column) const {
  if (whole_.placements[column].on_device && size != 0) return gpu::copy_sync(to, from, size, gpu_);
  std::copy_n(from, size, to);
  wipe_registers();
}

}  // namespace ringmill
