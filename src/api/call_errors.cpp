// Kernels report only which item failed first. The host looks at that item again to say why.
#include "api/arguments.hpp"
#include "api/call.hpp"

namespace ringmill {

Row Call::fetch(Column column, uint64_t item, Scratch& scratch) const {
  Rows rows = batch_.job.columns[column].from(item);
  if (!batch_.placements[column].on_device) return rows[0];
  const gpu::UseDevice use(data_gpu_);
  gpu::finish(batch_.after);
  uint64_t bounds[2] = {};
  if (rows.offsets != nullptr) {
    gpu::copy_now(bounds, rows.offsets, sizeof bounds, data_gpu_);
    rows.offsets = bounds;
  } else if (rows.lengths != nullptr) {
    gpu::copy_now(bounds, rows.lengths, rows.length_size, data_gpu_);
    rows.lengths = reinterpret_cast<const uint8_t*>(bounds);
  }
  const Row row = rows[0];
  const uint64_t size =
      row.size == kBadSize ? 0 : std::min(row.size, batch_.placements[column].limit);
  auto* copy = scratch.take<uint8_t>(size);
  gpu::copy_now(copy, row.data, size, data_gpu_);
  return {copy, row.size};
}

std::string Call::misfit(Column column, uint64_t size) const {
  if (size == kBadSize) return kOutOfBounds;
  const Sizes& allowed = sizes_[column];
  const std::string got = concat("got ", size, " bytes, ", sizes().name);
  if (allowed.least == allowed.most) return concat(got, " needs ", allowed.most);
  if (allowed.unit == 1) return concat(got, " takes at most ", allowed.most);
  return concat(got, " needs a multiple of ", allowed.unit, " from ", allowed.least, " to ",
                allowed.most);
}

void Call::explain(uint64_t item) const {
  const std::string at = single_ ? "" : concat("[", first_index_ + item, "]");
  if (operation_ == Operation::decrypt)
    fail(Fault::rejected, name(kInput), at, ": decryption failed");

  const Job& job = batch_.job;
  Scratch scratch;
  for (const Column column : {kInput, kRandomness}) {
    if (!job.columns[column].present) continue;
    const uint64_t size = fetch(column, item, scratch).size;
    if (!sizes_[column].allow(size))
      fail(Fault::input, name(column), at, ": ", misfit(column, size));
  }
  if (job.is_table(kKeys)) {
    const Row row = fetch(kKeyIndex, item, scratch);
    const int64_t index = row.size == 4 ? load<int32_t>(row.data) : load<int64_t>(row.data);
    if (read_integer(row.data, row.size) >= job.table_size) {
      fail(Fault::input, "key_index", at, ": got ", index, ", the table has ", job.table_size,
           " keys");
    }
  } else if (job.columns[kKeys].present && table_ == nullptr) {
    const std::string flaw = flaw_of_key(scheme_, key_kind_, fetch(kKeys, item, scratch));
    if (!flaw.empty()) fail(Fault::input, name(kKeys), at, ": ", flaw);
  }
  fail(Fault::input, single_ ? "the item" : "items", at, ": ",
       scheme_.algorithm().unlucky(operation_));
}

}  // namespace ringmill
