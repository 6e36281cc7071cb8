#include "api/call.hpp"

#include "api/boundary.hpp"
#include "api/devices.hpp"

namespace ringmill {
namespace {

Name name_of_keys(KeyKind kind) {
  return {name_of(kind), kind == KeyKind::public_key ? "public_keys" : "secret_keys"};
}

}  // namespace

Call::Call(const ringmill_scheme* scheme, Operation operation, Shape shape,
           const ringmill_options* options)
    : Columns(require(scheme, "scheme"), options),
      scheme_(*scheme),
      operation_(operation),
      single_(shape == Shape::single) {}

Rows& Call::add(Column column, Name names, const ringmill_batch* batch, uint64_t limit,
                Secrecy secrecy) {
  Rows& rows = Columns::add(column, pick(names), batch, limit, secrecy, column == kKeys);
  if ((batch->flags & RINGMILL_SIGNED) != 0)
    fail(Fault::input, name(column), ": RINGMILL_SIGNED is for polynomials");
  return rows;
}

void Call::input(Column column, Name names, const ringmill_batch* batch, Sizes sizes,
                 Secrecy secrecy) {
  const Rows& rows = add(column, names, batch, sizes.most, secrecy);
  sizes_[column] = sizes;
  // One width for all rows is the argument's shape, except that a lone ciphertext gets its verdict.
  if (rows.ragged() || batch_.job.count == 0 || sizes.allow(rows.width)) return;
  if (single_ && operation_ == Operation::decrypt) return;
  fail(Fault::input, name(column), single_ ? "" : concat("[", first_index_, "]"), ": ",
       misfit(column, rows.width));
}

void Call::output(Column column, Name names, const ringmill_batch* batch, uint64_t size,
                  Secrecy secrecy) {
  const Rows& rows = add(column, names, batch, size, secrecy);
  sizes_[column] = Sizes::exactly(size);
  if (rows.ragged()) fail(Fault::input, name(column), ": an output takes no offsets or lengths");
  if (rows.width != size) fail(Fault::input, name(column), ": ", misfit(column, rows.width));
}

void Call::keys(KeyKind kind, const ringmill_batch_keys* keys) {
  key_kind_ = kind;
  const char* label = pick(name_of_keys(kind));
  const ringmill_batch_keys& given = require_sized(keys, label);
  if ((given.table == nullptr) == (given.rows == nullptr) || (given.index && !given.table)) {
    fail(Fault::input, label, ": expected a key, a table with an index, or raw rows");
  }
  if (given.table != nullptr) return use_table(*given.table, given.index);
  use_raw_keys(given.rows);
}

void Call::use_table(const ringmill_keys& table, const ringmill_batch* index) {
  const char* keys = pick(name_of_keys(key_kind_));
  const char* label = index ? keys : name_of(key_kind_);
  if (&table.algorithm != &scheme_.algorithm()) {
    fail(Fault::input, label, ": got a key for ", table.algorithm.description.name,
         ", expected one for ", sizes().name);
  }
  if (table.kind != key_kind_) {
    fail(Fault::input, label,
         key_kind_ == KeyKind::public_key ? ": got a secret key, expected a public key"
                                          : ": got a public key, expected a secret key");
  }
  table_ = &table;
  if (index == nullptr) {
    if (table.count != 1)
      fail(Fault::input, keys, ": a table of ", table.count, " keys needs key_index");
    return;
  }
  const Rows& rows =
      add(kKeyIndex, {"key_index", "key_index"}, index, sizeof(uint64_t), Secrecy::open);
  if (rows.ragged() || (rows.width != 4 && rows.width != 8) ||
      (reinterpret_cast<uintptr_t>(rows.data) | rows.stride) % rows.width != 0) {
    fail(Fault::input, "key_index: expected aligned integers of 4 or 8 bytes");
  }
  batch_.job.table_size = table.count;
}

void Call::use_raw_keys(const ringmill_batch* rows) {
  const uint64_t longest = longest_key(sizes(), key_kind_);
  const Secrecy secrecy = key_kind_ == KeyKind::secret_key ? Secrecy::secret : Secrecy::open;
  const Rows& keys = add(kKeys, name_of_keys(key_kind_), rows, longest, secrecy);
  const bool shared = batch_.placements[kKeys].shared;
  // Each item's own key is the kernel's to check, unless the width of all of them is wrong.
  const bool plausible = keys.ragged() || keys.width == longest || batch_.job.count == 0 ||
                         (secrecy == Secrecy::secret && keys.width == sizes().secret_key_size);
  if (!shared && plausible) return;
  Scratch scratch;
  const std::string flaw = flaw_of_key(scheme_, key_kind_, fetch(kKeys, 0, scratch));
  if (flaw.empty()) return;
  fail(Fault::input, name_of(key_kind_), shared ? "" : concat("s[", first_index_, "]"), ": ", flaw);
}

void Call::execute() {
  Job& job = batch_.job;
  if (job.count == 0) return;
  check_overlaps();
  const int device = choose_device(home(), job.count, scheme_.threads);
  const uint64_t failed = guarded([&] {
    if (table_ != nullptr) {
      Rows& keys = job.columns[kKeys] = device == kCpu ? table_->on_host() : table_->on_gpu(device);
      batch_.placements[kKeys].on_device = device != kCpu;
      if (device == kCpu) job.expanded_keys = table_->expanded(scheme_.target);
      if (!job.is_table(kKeys))
        keys = {.present = true, .data = keys.data, .width = table_->on_host()[0].size};
    }
    if (operation_ != Operation::decrypt && !job.columns[kRandomness].present) draw_seed(job.seed);
    return device == kCpu ? run_on_cpu(batch_, *this) : run_on_gpu(batch_, *this, device);
  });
  if (failed != kNoItem) explain(failed);
}

uint64_t Call::run(const Job& job) const {
  return scheme_.algorithm().run(scheme_.target, operation_, job);
}

void Call::launch(const Job& job, gpu::Queue queue) const {
  scheme_.algorithm().launch(operation_, job, queue);
}

}  // namespace ringmill
