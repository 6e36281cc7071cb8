#include "api/call.hpp"

#include "api/arguments.hpp"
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
    : scheme_(require(scheme, "scheme")), operation_(operation), single_(shape == Shape::single) {
  batch_.threads = scheme_.threads;
  batch_.chunk = scheme_.chunk;
  if (options == nullptr) return;
  batch_.after = require_sized(options, "options").stream;
  batch_.interrupted = options->interrupted;
  batch_.context = options->context;
  first_index_ = options->first_index;
}

Call::~Call() { wipe(&batch_.job.seed, sizeof(Seed)); }

Rows& Call::add(Column column, Name names, const ringmill_batch* batch, uint64_t limit,
                Secrecy secrecy) {
  names_[column] = names;
  const char* label = name(column);
  const ringmill_batch& given = require_sized(batch, label);
  Rows& rows = batch_.job.columns[column] = read_rows(given, label);
  const bool shared = (given.flags & RINGMILL_SHARED) != 0;
  const bool on_device = (given.flags & RINGMILL_ON_DEVICE) != 0;
  batch_.placements[column] = {on_device, shared, secrecy == Secrecy::secret, limit};

  if (shared) {
    if (column != kKeys || given.count != 1 || rows.ragged()) {
      fail(Fault::input, label, ": RINGMILL_SHARED is for one fixed row that holds a key");
    }
    rows.stride = 0;
  } else if (counted_by_ == nullptr) {
    counted_by_ = label;
    batch_.job.count = given.count;
  } else if (given.count != batch_.job.count) {
    fail(Fault::input, label, ": got ", given.count, " rows, ", counted_by_, " has ",
         batch_.job.count);
  }

  const int gpu = on_device ? gpu_holding(given, label) : -1;
  if (gpu >= 0 && on_gpu_ == nullptr) data_gpu_ = gpu, on_gpu_ = label;
  if (gpu >= 0 && gpu != data_gpu_) {
    fail(Fault::input, label, ": it is on cuda:", gpu, ", ", on_gpu_, " is on cuda:", data_gpu_);
  }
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
  names_[kKeys] = name_of_keys(kind);
  const ringmill_batch_keys& given = require_sized(keys, name(kKeys));
  if ((given.table == nullptr) == (given.rows == nullptr) || (given.index && !given.table)) {
    fail(Fault::input, name(kKeys), ": expected a key, a table with an index, or raw rows");
  }
  if (given.table != nullptr) return use_table(*given.table, given.index);
  use_raw_keys(given.rows);
}

void Call::use_table(const ringmill_keys& table, const ringmill_batch* index) {
  const char* label = index ? name(kKeys) : name_of(key_kind_);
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
      fail(Fault::input, name(kKeys), ": a table of ", table.count, " keys needs key_index");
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
  const Rows& keys = add(kKeys, names_[kKeys], rows, longest, secrecy);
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

void Call::check_overlaps() const {
  const auto count = [&](int c) { return batch_.placements[c].shared ? 1 : batch_.job.count; };
  for (int out = kOutput; out < kColumns; ++out) {
    for (int other = 0; other < out; ++other) {
      if (overlap(batch_.job.columns[out], batch_.job.count, batch_.job.columns[other],
                  count(other))) {
        fail(Fault::input, name(Column(out)), ": this output overlaps ", name(Column(other)));
      }
    }
  }
}

int Call::choose_device() const {
  if (on_gpu_ == nullptr)
    return ringmill::choose_device(scheme_.device, batch_.job.count, scheme_.threads);
  if (scheme_.device != kAuto && scheme_.device != data_gpu_) {
    fail(Fault::input, on_gpu_, ": it is on cuda:", data_gpu_, ", but the scheme was opened for ",
         scheme_.device == kCpu ? "the cpu" : concat("cuda:", scheme_.device));
  }
  return data_gpu_;
}

void Call::execute() {
  Job& job = batch_.job;
  if (job.count == 0) return;
  check_overlaps();
  const int device = choose_device();
  uint64_t failed = kNoItem;
  try {
    if (table_ != nullptr) {
      Rows& keys = job.columns[kKeys] = device == kCpu ? table_->on_host() : table_->on_gpu(device);
      batch_.placements[kKeys].on_device = device != kCpu;
      if (device == kCpu) job.expanded_keys = table_->expanded(scheme_.target);
      if (!job.is_table(kKeys))
        keys = {.present = true, .data = keys.data, .width = table_->on_host()[0].size};
    }
    if (operation_ != Operation::decrypt && !job.columns[kRandomness].present) draw_seed(job.seed);
    failed = device == kCpu ? run_on_cpu(batch_, *this) : run_on_gpu(batch_, *this, device);
  } catch (const Error& error) {
    // Stopping must be quick, so it does not touch the rest of a large output.
    zero_outputs(error.fault == Fault::interrupted ? std::min(batch_.started.load(), job.count)
                                                   : job.count);
    throw;
  } catch (...) {
    zero_outputs(job.count);
    throw;
  }
  if (failed != kNoItem) explain(failed);
}

uint64_t Call::run(const Job& job) const {
  return scheme_.algorithm().run(scheme_.target, operation_, job);
}

void Call::launch(const Job& job, gpu::Queue queue) const {
  scheme_.algorithm().launch(operation_, job, queue);
}

void Call::zero_outputs(uint64_t items) const noexcept {
  for (int c = kOutput; c < kColumns; ++c) {
    const Rows& rows = batch_.job.columns[c];
    if (!rows.present) continue;
    const uint64_t count = c == kVerdicts ? batch_.job.count : items;
    const uint64_t run = rows.stride == rows.width ? count : 1;
    if (!batch_.placements[c].on_device) {
      for (uint64_t i = 0; i < count; i += run) wipe(rows[i].data, run * rows.width);
      continue;
    }
    try {
      const gpu::UseDevice use(data_gpu_);
      for (uint64_t i = 0; i < count; i += run)
        gpu::fill(rows[i].data, 0, run * rows.width, nullptr);
      gpu::finish(nullptr);
    } catch (const std::exception&) {
      // The device has failed, and the caller is being told.
    }
  }
}

}  // namespace ringmill
