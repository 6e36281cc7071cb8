#include "api/call/call.hpp"

#include "api/call/boundary.hpp"
#include "api/call/rows.hpp"
#include "api/devices.hpp"
#include "base/memory.hpp"
#include "gpu/buffer.hpp"

namespace ringmill {

Call::Call(const Settings& settings, const ringmill_options* options) : settings_(settings) {
  batch_.threads = settings.threads;
  batch_.chunk = settings.chunk;
  if (options == nullptr) return;
  if (require_sized(options, "options").stream != nullptr) batch_.after = options->stream;
  batch_.interrupt = {options->interrupted, options->context};
  first_index_ = options->first_index;
}

Call::~Call() { wipe(&batch_.job.seed, sizeof(Seed)); }

Rows& Call::add(Column column, const char* name, const ringmill_batch* batch, uint64_t limit,
                Secrecy secrecy, bool may_be_shared) {
  names_[column] = name;
  const ringmill_batch& given = require_sized(batch, name);
  Rows& rows = batch_.job.columns[column] = read_rows(given, name);
  const bool shared = (given.flags & RINGMILL_SHARED) != 0;
  const bool on_device = (given.flags & RINGMILL_ON_DEVICE) != 0;
  batch_.placements[column] = {on_device, shared, secrecy == Secrecy::secret, limit};
  batch_.placements[column].discardable = (given.flags & RINGMILL_DISCARDABLE) != 0;

  if (shared) {
    if (!may_be_shared || given.count != 1 || rows.ragged()) {
      fail(Fault::input, name,
           ": RINGMILL_SHARED is for one fixed row that holds a key, a state or an operand");
    }
    rows.stride = 0;
  } else if (counted_by_ == nullptr) {
    counted_by_ = name;
    batch_.job.count = given.count;
  } else if (given.count != batch_.job.count) {
    fail(Fault::input, name, ": got ", given.count, " rows, ", counted_by_, " has ",
         batch_.job.count);
  }
  if (on_device) batch_.after = batch_.after.value_or(nullptr);  // the legacy default stream
  if (on_device && gpu::device_count() == 0)
    fail(Fault::device, name, ": it is on a GPU, but ", gpu::unavailable_reason());
  return rows;
}

void Call::execute() {
  check_overlaps();
  try {
    find_data_gpu();
    try {
      run_steps();
    } catch (const Error& error) {
      if (!device_choice_.fall_back(error.fault)) throw;
      restore_arguments();
      run_steps();
    }
    device_choice_.record();
  } catch (Error& error) {
    error.has_started = batch_.started != 0;
    clean_up_after(error.fault);
    throw;
  } catch (...) {
    clean_up_after(Fault::memory);
    throw;
  }
}

void Call::run_steps() {
  check_contents();
  if (batch_.job.count == 0) return;
  if (const uint64_t failed = run(); failed != kNoItem) explain(failed);
}

void Call::check_overlaps() const {
  const Job& job = batch_.job;
  for (int out = kOutput; out < kColumns && job.count != 0; ++out) {
    // A packed output may write anywhere in its data.
    const Rows& given = job.columns[out];
    const bool is_packed = given.offsets != nullptr;
    const Rows rows = is_packed ? Rows::dense(given.data, given.width) : given;
    if (is_packed && overlap(rows, 1, {.present = true, .offsets = given.offsets}, job.count))
      fail(Fault::input, name(Column(out)), ": this output overlaps its own offsets");
    for (int other = 0; other < out; ++other) {
      const Rows& input = job.columns[other];
      const bool is_same = input.data == rows.data && input.width == rows.width &&
                           (input.stride == rows.stride || job.count == 1);
      if (works_in_place_ && is_same) continue;
      if (overlap(rows, is_packed ? 1 : job.count, input, count_of(other)))
        fail(Fault::input, name(Column(out)), ": this output overlaps ", name(Column(other)));
    }
  }
}

void Call::find_data_gpu() {
  for (int c = 0; c < kColumns; ++c) {
    if (!batch_.placements[c].on_device) continue;
    const int gpu = gpu_holding(batch_.job.columns[c], count_of(c), names_[c]);
    if (gpu >= 0 && first_on_gpu_ == nullptr) data_gpu_ = gpu, first_on_gpu_ = names_[c];
    if (gpu >= 0 && gpu != data_gpu_) {
      fail(Fault::input, names_[c], ": it is on cuda:", gpu, ", ", first_on_gpu_,
           " is on cuda:", data_gpu_);
    }
  }
}

int Call::required_device() const {
  const int device = settings_.device;
  if (first_on_gpu_ == nullptr) return device;
  if (device != kAuto && device != data_gpu_) {
    fail(Fault::input, first_on_gpu_, ": it is on cuda:", data_gpu_,
         ", but the device asked for is ", device == kCpu ? "the cpu" : concat("cuda:", device));
  }
  return data_gpu_;
}

int Call::choose_device(CostEstimate cost) {
  if (const int device = required_device(); device != kAuto) return device;
  cost.kind = call_kind({cost.kind, static_cast<uint64_t>(settings_.target)});
  const int device = device_choice_.choose(cost, batch_.job.count, settings_.threads);
  if (device != kCpu)
    std::ranges::copy(batch_.placements, saved_.emplace(SavedArguments{batch_.job, {}}).placements);
  return device;
}

void Call::restore_arguments() {
  if (!saved_) return;
  batch_.job = saved_->job;
  std::ranges::copy(saved_->placements, batch_.placements);
  batch_.chunk = settings_.chunk, batch_.zero_copy = false;
}

double Call::item_size() const {
  uint64_t size = 0;
  for (const Rows& rows : batch_.job.columns)
    size += rows.stride != 0 && !rows.ragged() ? rows.width : 0;
  return static_cast<double>(size);
}

// A rejected item or a bad input leaves the outputs as the kernels wrote them, or untouched.
void Call::clean_up_after(Fault fault) {
  if (fault == Fault::rejected) return device_choice_.record();
  if (fault != Fault::input) zero_outputs();
  abandon();
}

void Call::zero_outputs() const noexcept {
  const uint64_t all = batch_.job.count, written = std::min(batch_.started.load(), all);
  for (int c = kOutput; c < kColumns; ++c) {
    const Rows& rows = batch_.job.columns[c];
    const Batch::Placement& placement = batch_.placements[c];
    const uint64_t count = placement.discardable ? written : all;
    if (!rows.present || count == 0) continue;
    gpu::ignore_errors([&] {
      const int device = placement.on_device ? gpu_holding(rows, count, names_[c]) : kCpu;
      if (rows.offsets == nullptr) return zero_rows(rows, count, device);
      zero_rows(span_of_packed(batch_, Column(c), count, device), 1, device);
    });
  }
}

}  // namespace ringmill
