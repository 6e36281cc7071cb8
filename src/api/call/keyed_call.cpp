#include "api/call/keyed_call.hpp"

#include "api/call/long_messages.hpp"
#include "api/call/message_threshold.hpp"
#include "api/call/rows.hpp"
#include "api/devices.hpp"

namespace ringmill {
namespace {

ArgumentName name_of_keys(KeyKind kind) {
  return {name_of(kind), kind == KeyKind::public_key ? "public_keys" : "secret_keys"};
}

}  // namespace

KeyedCall::KeyedCall(const ringmill_scheme* scheme, Operation operation, Arity arity,
                     const ringmill_options* options)
    : ByteCall(require(scheme, "scheme"), require(scheme, "scheme").description().name,
               operation_info(operation).arguments, arity, options),
      scheme_(*scheme),
      algorithm_(scheme->keyed()),
      info_(operation_info(operation)) {
  if (const Description& d = description(); !info_.is_offered_by(d.kind))
    fail(Fault::input, "scheme: ", d.name, " is a ", d.kind, ", not a ", info_.scheme_kind);
  wrong_width_fails_items_ =
      info_.gives_verdicts() && (single_ || info_.rejection.covers_batch_width);
}

void KeyedCall::keys(const ringmill_batch_keys* keys) {
  const KeyKind kind = info_.key_kind;
  const char* label = name_for_arity(name_of_keys(kind));
  const ringmill_batch_keys& given = require_sized(keys, label);
  if ((given.table == nullptr) == (given.rows == nullptr) || (given.index && !given.table)) {
    fail(Fault::input, label, ": expected a key, a table with an index, or raw rows");
  }
  if (given.table != nullptr) return add_table(*given.table, given.index);
  const Secrecy secrecy = kind == KeyKind::secret_key ? Secrecy::secret : Secrecy::public_data;
  add({kKeys, name_of_keys(kind), secrecy}, given.rows, max_key_size(description(), kind),
      /*may_be_shared=*/true);
}

void KeyedCall::add_table(const ringmill_keys& table, const ringmill_batch* index) {
  const KeyKind kind = info_.key_kind;
  const char* keys = name_for_arity(name_of_keys(kind));
  const char* label = index ? keys : name_of(kind);
  if (&table.algorithm != &scheme_.algorithm()) {
    fail(Fault::input, label, ": got a key for ", table.algorithm.description.name,
         ", expected one for ", description().name);
  }
  if (table.kind != kind) {
    fail(Fault::input, label,
         kind == KeyKind::public_key ? ": got a secret key, expected a public key"
                                     : ": got a public key, expected a secret key");
  }
  table_ = &table;
  if (index == nullptr) {
    if (table.count != 1)
      fail(Fault::input, keys, ": a table of ", table.count, " keys needs key_index");
    return;
  }
  const Rows& rows = add({kKeyIndex, {"key_index", "key_index"}}, index, sizeof(uint64_t));
  if (rows.ragged() || (rows.width != 4 && rows.width != 8) ||
      (reinterpret_cast<uintptr_t>(rows.data) | rows.stride) % rows.width != 0) {
    fail(Fault::input, "key_index: expected aligned integers of 4 or 8 bytes");
  }
  batch_.job.table_size = table.count;
}

// Checks raw keys. Those of a table were checked when they were imported.
void KeyedCall::check_contents() {
  Rows& keys = batch_.job.columns[kKeys];
  if (table_ != nullptr || !keys.present) return;
  const KeyKind kind = info_.key_kind;
  const uint64_t max_size = max_key_size(description(), kind);
  if (Batch::Placement& placement = batch_.placements[kKeys]; placement.shared) {
    // Kernels trust that a shared key has been checked, so they get the very copy that is checked
    // here. After a fall back to the CPU, that copy exists already.
    if (shared_key_) return;
    const Row key = copy_row(kKeys, 0, shared_key_.emplace(Scratch::kForArguments), max_size);
    if (const std::string error = key_error(scheme_, kind, key); !error.empty())
      fail(Fault::input, name_of(kind), ": ", error);
    keys.data = key.data, placement.on_device = false;
    if (kind == KeyKind::public_key && algorithm_.multiples_size() != 0 &&
        batch_.job.count >= ringmill_keys::kItemsForMultiples) {
      own_table_ = std::make_unique<ringmill_keys>(algorithm_, kind, 1, key.size);
      std::memcpy(own_table_->put(0, key.size), key.data, key.size);
      table_ = own_table_.get();
    }
    return;
  }
  // Kernels check each item's own key. Only a width that is wrong for all of them is caught here.
  if (keys.ragged() || keys.width == max_size || batch_.job.count == 0 ||
      (kind == KeyKind::secret_key && keys.width == description().secret_key_size))
    return;
  if (const std::string error = key_error_at(0); !error.empty())
    fail(Fault::input, name_of(kind), "s[", first_index_, "]: ", error);
}

std::string KeyedCall::key_error_at(uint64_t item) const {
  Scratch scratch(Scratch::kForArguments);
  const Row key = copy_row(kKeys, item, scratch, max_key_size(description(), info_.key_kind));
  return key_error(scheme_, info_.key_kind, key);
}

uint64_t KeyedCall::run() {
  if (reuse_ && !marks_) mark_single_use_keys();
  const std::optional<uint64_t> size = only_size(kInput);  // which saves a pass over ragged rows
  const RowStats messages = size ? RowStats(Rows::dense(nullptr, *size), 1) : fit_to_rows(batch_);
  const uint64_t threshold = plan(messages);
  Job& job = batch_.job;
  if (table_ != nullptr) {
    job.columns[kKeys] = table_->on_host();
    if (!job.is_table(kKeys)) {  // the table's one key becomes a shared row
      job.columns[kKeys] = {
          .present = true, .data = table_->on_host().data, .width = table_->on_host()[0].size};
    }
  }
  expands_table_ = table_ != nullptr && table_->repays_expansion(job.count);
  if (needs_seed()) draw_seed(job.seed);
  if (threshold == kNoThreshold) return run_batch(batch_, messages);

  const SchemeKernel cpu_kernel(scheme_, info_.operation, kCpu);
  const auto run_part = [&](Batch& part) { return run_batch(part, fit_to_rows(part)); };
  return run_with_long_messages(batch_, threshold, data_gpu_,
                                {.device = device_,
                                 .cpu_kernel = cpu_kernel,
                                 .prepare_for_cpu =
                                     [&](Batch& part) {
                                       fit_to_device(part, kCpu, fit_to_rows(part));
                                       if (table_ != nullptr) use_table_on(part, kCpu);
                                     },
                                 .run = run_part,
                                 .is_hpke = info_.is_hpke});
}

// Measures the columns whose rows may have any size, and returns the sizes of the messages.
RowStats KeyedCall::fit_to_rows(Batch& batch) const {
  if (info_.is_hpke) {
    for (const Column column : {op::hpke::kTo, op::hpke::kAad, op::hpke::kInfo})
      batch.fit_to_rows(column);
  }
  return batch.fit_to_rows(kInput);
}

// Runs the call's batch, or a part of it, on the chosen device.
uint64_t KeyedCall::run_batch(Batch& batch, RowStats messages) const {
  fit_to_device(batch, device_, messages);
  // It is opened only on demand, because an open Scratch keeps a CPU kernel's from growing.
  std::optional<Scratch> scratch;
  if (device_ != kCpu && data_gpu_ < 0 &&
      algorithm_.precompute_on_host(scheme_.target, info_.operation, batch, scratch)) {
    // The GPU can read the few bytes that are left across the bus. It reads a raw key too often.
    batch.zero_copy = table_ != nullptr;
  }
  if (table_ != nullptr) use_table_on(batch, device_);
  return run_on(device_, batch, SchemeKernel(scheme_, info_.operation, device_));
}

void KeyedCall::mark_single_use_keys() {
  const bool refuse_reuse = reuse_ == RINGMILL_REFUSE_REUSE;
  if (table_ == nullptr) {
    if (!refuse_reuse) return;
    fail(Fault::input, "secret_keys: a ", description().name,
         " key is safe for one use, which nothing can count for raw keys; import them as a table "
         "(RINGMILL_ALLOW_REUSE overrides this, for study)");
  }
  const uint64_t item = marks_.emplace(batch_, *table_, data_gpu_).mark_all(refuse_reuse);
  if (item == kNoItem) return;
  fail(Fault::input,
       batch_.job.is_table(kKeys) ? concat("key_index", subscript(item)) : "secret_key",
       ": this would use a ", description().name,
       " key more than once (after a fork, the parent's keys count as used), and chosen "
       "ciphertexts reveal a reused one; make a key for each exchange, or use ML-KEM (allow_reuse "
       "overrides this, for study)");
}

// Chooses the device. Returns the size above which a message counts as long there.
uint64_t KeyedCall::plan(RowStats messages) {
  // On a GPU, one item takes kLatencyFactor times what a core needs for one attempt, besides the
  // hashing of its message. Verification makes exactly one attempt, so every family is asked for
  // the cost of that, whether or not it signs.
  constexpr double kLatencyFactor = 10;
  const Operation operation = info_.operation;
  const double item_ns = algorithm_.cost_ns(operation, 0);
  const GpuShare share = share_with_gpu(batch_, messages,
                                        {.item_ns = item_ns,
                                         .ns_per_byte = algorithm_.cost_ns(operation, 1) - item_ns,
                                         .in_pieces = false});
  device_ = choose_device(
      {.kind = call_kind({reinterpret_cast<uintptr_t>(&algorithm_),
                          static_cast<uint64_t>(operation), batch_.job.has_one_key(),
                          table_ != nullptr, share.threshold != kNoThreshold}),
       .cost_ns = algorithm_.cost_ns(operation, messages.mean),
       .bytes =
           item_size() + static_cast<double>(share.mean_size + batch_.placements[kOutput].typical),
       .gpu_latency_ns =
           share.latency_ns + kLatencyFactor * algorithm_.cost_ns(Operation::verify, 0),
       .parallel_attempts = algorithm_.has_parallel_attempts(operation)});
  // The cores seal and open a long record where it lies, so they cannot if a part is on a GPU.
  if (info_.is_hpke && data_gpu_ >= 0) return kNoThreshold;
  return device_ == kCpu ? threshold_on_cpu(batch_, messages) : share.threshold;
}

// Sizes the tasks or chunks, and flags the inputs that the kernels must get a copy of.
void KeyedCall::fit_to_device(Batch& batch, int device, RowStats messages) const {
  constexpr uint64_t kItemsToFillGpu = 1 << 11;
  const Operation operation = info_.operation;
  const double cost_ns = algorithm_.cost_ns(operation, messages.mean);
  Job& job = batch.job;
  if (device == kCpu) {
    job.threads = static_cast<uint32_t>(std::max<uint64_t>(scheme_.threads / batch_.job.count, 1));
    batch.size_tasks(cost_ns, algorithm_.lanes());
  } else {
    job.threads = scheme_.parallel_attempts;
    batch.size_chunks(cost_ns, kItemsToFillGpu);
    batch.cap_chunk(algorithm_.largest_chunk(job.count));
    batch.writes_only_failures = algorithm_.writes_only_failures();
    batch.serial_chunks = algorithm_.runs_best_alone();
  }
  for (int c = 0; c < kOutput; ++c) {
    Batch::Placement& placement = batch.placements[c];
    placement.reread = job.columns[c].present && !placement.shared &&
                       (c != kKeys || table_ == nullptr) &&
                       algorithm_.rereads(operation, Column(c), job, device != kCpu);
  }
}

// Job::seed stands in for coins that the caller did not give. It also gives the random shared
// secret of a failed item, and so is needed wherever one item can fail alone: by its key or size.
bool KeyedCall::needs_seed() const {
  const Job& job = batch_.job;
  if (info_.draws_randomness && !job.columns[kRandomness].present) return true;
  if (info_.shared_secret == kNoColumn) return false;
  return !job.has_one_key() || std::ranges::any_of(arguments_, [&](const Argument& argument) {
    return argument.is_input() && job.columns[argument.column].ragged();
  });
}

// Points the job at the table's copy on this device, and at its expanded keys if those pay.
void KeyedCall::use_table_on(Batch& batch, int device) const {
  Job& job = batch.job;
  // The few items that the cores take from a GPU's batch do not repay a large table's expansion.
  const bool expands = expands_table_ && (device == device_ || table_->count <= job.count);
  const ringmill_keys::Threads threads = {.count = scheme_.threads, .interrupt = batch.interrupt};
  if (device != kCpu) {
    const Rows keys = table_->on_gpu(device, threads.interrupt);
    job.columns[kKeys].data = keys.data;
    if (job.is_table(kKeys)) job.columns[kKeys] = keys;
    batch.placements[kKeys].on_device = true;
  }
  if (expands) job.expanded_keys = table_->try_to_expand(device, scheme_.target, threads);
  if (table_->repays_multiples()) job.key_multiples = table_->multiples(device, scheme_.target);
}

void KeyedCall::explain(uint64_t item) const {
  if (info_.gives_verdicts()) {
    fail(Fault::rejected, name(info_.rejection.column), subscript(item), ": ",
         info_.rejection.reason);
  }
  try {
    diagnose(item);
  } catch (Error& error) {
    // A caller who asks for shared secrets with `ok` expects that items may fail.
    if (info_.shared_secret != kNoColumn && error.fault == Fault::input &&
        batch_.job.columns[kVerdicts].present)
      error.fault = Fault::rejected;
    throw;
  }
}

// Throws for the item's sizes, its key index or its key. If all are right, it ran out of attempts.
void KeyedCall::diagnose(uint64_t item) const {
  check_sizes(item);
  const Job& job = batch_.job;
  if (job.is_table(kKeys)) {
    Scratch scratch(Scratch::kForArguments);
    const Row row = copy_row(kKeyIndex, item, scratch, sizeof(uint64_t));
    const int64_t index = row.size == 4 ? load<int32_t>(row.data) : load<int64_t>(row.data);
    if (read_integer(row.data, row.size) >= job.table_size) {
      fail(Fault::input, "key_index", subscript(item), ": got ", index, ", the table has ",
           job.table_size, " keys");
    }
  } else if (job.columns[kKeys].present && table_ == nullptr) {
    const std::string error = key_error_at(item);
    if (!error.empty()) fail(Fault::input, name(kKeys), subscript(item), ": ", error);
  }
  if (info_.is_hpke) fail(Fault::input, name(kInput), subscript(item), ": ", kChangedDuringCall);
  fail(Fault::input, single_ ? "the item" : "items", subscript(item), ": ",
       algorithm_.retry_limit_message(info_.operation),
       single_ ? "" : concat(" (or else ", kChangedDuringCall, ")"));
}

}  // namespace ringmill
