#include "api/call/byte_call.hpp"

#include "api/call/rows.hpp"
#include "gpu/buffer.hpp"
#include "schemes/hpke/offsets.hpp"

namespace ringmill {

Rows& ByteCall::add(const Argument& argument, const ringmill_batch* batch, uint64_t limit,
                    bool may_be_shared) {
  const char* label = name_for_arity(argument.name);
  Rows& rows = Call::add(argument.column, label, batch, limit, argument.secrecy, may_be_shared);
  if ((batch->flags & (RINGMILL_SIGNED | RINGMILL_BOOLEAN)) != 0)
    fail(Fault::input, label, ": RINGMILL_SIGNED or RINGMILL_BOOLEAN is for polynomials");
  return rows;
}

void ByteCall::input(Column column, const ringmill_batch* batch, SizeRule rule) {
  const Rows& rows = add(argument(column), batch, rule.max);
  rules_[column] = rule;
  // Kernels check ragged rows one by one. A width that all rows have is checked here.
  if (rows.ragged() || batch_.job.count == 0 || rule.allows(rows.width)) return;
  if (!wrong_width_fails_items_)
    fail(Fault::input, name(column), subscript(0), ": ", size_error(column, rows.width));
}

void ByteCall::output(Column column, const ringmill_batch* batch, uint64_t size) {
  add_output(argument(column), batch, size);
}

void ByteCall::optional_input(Column column, const ringmill_batch* batch, SizeRule rule) {
  if (batch == nullptr) return;
  const Rows& rows = add(argument(column), batch, rule.max, /*may_be_shared=*/true);
  rules_[column] = rule;
  if (!rows.ragged() && !rule.allows(rows.width))
    fail(Fault::input, name(column), ": ", size_error(column, rows.width));
}

void ByteCall::grown_output(Column column, const ringmill_batch* batch, int64_t growth) {
  const Rows& rows = add(argument(column), batch, hpke::grown_size(rules_[kInput].max, growth));
  grown_ = column, growth_ = growth;
  if (rows.lengths != nullptr) fail(Fault::input, name(column), ": an output takes no lengths");
  const Rows& input = batch_.job.columns[kInput];
  if (!rows.ragged() && !input.ragged()) check_grown_size(input.width, rows.width, "");
}

void ByteCall::check_grown_size(uint64_t input_size, uint64_t size,
                                const std::string& subscript) const {
  if (size == kBadSize) fail(Fault::input, name(grown_), subscript, ": ", kOutOfBounds);
  if (const uint64_t needed = hpke::grown_size(input_size, growth_); size != needed) {
    fail(Fault::input, name(grown_), subscript, ": got room for ", size, " bytes, but ",
         name(kInput), subscript, " has ", input_size, ", which needs ", needed);
  }
}

void ByteCall::verdicts(const ringmill_batch* ok) {
  if (ok != nullptr) add_output({kVerdicts, {"ok", "ok"}}, ok, 1);
}

void ByteCall::add_output(const Argument& argument, const ringmill_batch* batch, uint64_t size) {
  add(argument, batch, size);
  require_fixed(argument.column, size, "an output takes no offsets or lengths");
}

void ByteCall::fixed_input(const Argument& argument, const ringmill_batch* batch, uint64_t size) {
  add(argument, batch, size, /*may_be_shared=*/true);
  require_fixed(argument.column, size, "it takes no offsets or lengths");
}

void ByteCall::require_fixed(Column column, uint64_t size, const char* if_ragged) {
  const Rows& rows = batch_.job.columns[column];
  rules_[column] = SizeRule::exactly(size);
  if (rows.ragged()) fail(Fault::input, name(column), ": ", if_ragged);
  if (rows.width != size) fail(Fault::input, name(column), ": ", size_error(column, rows.width));
}

std::string ByteCall::subscript(uint64_t item) const {
  return single_ ? "" : concat("[", first_index_ + item, "]");
}

Row ByteCall::copy_row(Column column, uint64_t item, Scratch& scratch, uint64_t max_bytes) const {
  const Row row = locate_row(batch_, column, item, data_gpu_);
  const uint64_t size = row.size == kBadSize ? 0 : std::min(row.size, max_bytes);
  auto* copy = scratch.take<uint8_t>(size);
  if (batch_.placements[column].on_device) {
    gpu::copy_sync(copy, row.data, size, data_gpu_);
  } else {
    std::copy_n(row.data, size, copy);
    wipe_registers();
  }
  return {copy, row.size};
}

std::string ByteCall::size_error(Column column, uint64_t size) const {
  if (size == kBadSize) return kOutOfBounds;
  const SizeRule& rule = rules_[column];
  const std::string got = concat("got ", size, " bytes, ", subject_);
  if (rule.min == rule.max)
    return concat(got, " needs ", rule.max,
                  rule.hint_size == 0 || size == rule.hint_size ? rule.hint : "");
  if (rule.unit == 1) return concat(got, " takes at most ", rule.max, rule.hint);
  return concat(got, " needs a multiple of ", rule.unit, " from ", rule.min, " to ", rule.max);
}

void ByteCall::check_size(Column column, uint64_t item) const {
  if (!batch_.job.columns[column].present) return;
  const uint64_t size = locate_row(batch_, column, item, data_gpu_).size;
  if (!rules_[column].allows(size))
    fail(Fault::input, name(column), subscript(item), ": ", size_error(column, size));
}

void ByteCall::check_sizes(uint64_t item) const {
  for (const Argument& argument : arguments_) {
    if (argument.is_input()) check_size(argument.column, item);
  }
  if (grown_ == kNoColumn) return;
  check_grown_size(locate_row(batch_, kInput, item, data_gpu_).size,
                   locate_row(batch_, grown_, item, data_gpu_).size, subscript(item));
}

}  // namespace ringmill
