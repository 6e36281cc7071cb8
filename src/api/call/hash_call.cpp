#include "api/call/hash_call.hpp"

#include "api/call/boundary.hpp"
#include "api/call/gathered_items.hpp"
#include "api/call/long_messages.hpp"
#include "api/call/message_threshold.hpp"
#include "api/call/rows.hpp"
#include "gpu/buffer.hpp"

namespace ringmill {
namespace {

// The time of one block on a core.
constexpr double kBlockNs = 900;

// About the blocks that a message of this size takes. A hash with a state adds one for padding.
double blocks_in(const Description& d, uint64_t size) {
  return static_cast<double>(size) / d.block_size + (d.state_size != 0 ? 1 : 0);
}

}  // namespace

HashCall::HashCall(const ringmill_scheme* scheme, Operation operation, Arity arity,
                   const ringmill_options* options)
    : ByteCall(require(scheme, "scheme"), require(scheme, "scheme").description().name,
               operation_info(operation).arguments, arity, options),
      scheme_(*scheme),
      algorithm_(scheme->hash()),
      operation_(operation) {}

HashCall& HashCall::arguments(const ringmill_batch* out, const ringmill_batch* ok,
                              const ringmill_batch* states, const ringmill_batch* messages,
                              const ringmill_batch* unused_bits) {
  const Description& d = scheme_.description();
  const bool absorbs = operation_ == Operation::absorb;
  if (d.state_size == 0 && (states != nullptr || unused_bits != nullptr || absorbs)) {
    fail(Fault::input, unused_bits ? "unused_bits" : "state", ": ", d.name,
         " takes one whole block and nothing else");
  }
  input(op::hash::kMessage, messages,
        {.min = d.state_size != 0 ? 0 : d.block_size, .max = d.max_message_size});
  if (states != nullptr) fixed_input(op::hash::kState, states, d.state_size);
  needs_initial_state_ = states == nullptr && d.state_size != 0;
  if (unused_bits != nullptr) fixed_input(op::hash::kUnusedBits, unused_bits, 1);
  output(op::hash::kResult, out, absorbs ? d.state_size : d.digest_size);
  verdicts(ok);
  return *this;
}

uint64_t HashCall::run() {
  const Description& d = scheme_.description();
  Scratch scratch;
  if (needs_initial_state_) {
    auto* state = scratch.take<uint8_t>(d.state_size);
    algorithm_.start(state, nullptr);
    fixed_input(op::hash::kState, SingleRow(state, d.state_size).shared(), d.state_size);
  }
  const RowStats stats(batch_.placements[op::hash::kMessage].on_device
                           ? Rows{}
                           : batch_.job.columns[op::hash::kMessage],
                       batch_.job.count);
  const GpuShare share = share_with_gpu(
      batch_, stats,
      {.item_ns = kBlockNs, .ns_per_byte = kBlockNs / d.block_size, .in_pieces = true});
  device_ = choose_device({.kind = call_kind({reinterpret_cast<uintptr_t>(&algorithm_),
                                              share.threshold != kNoThreshold}),
                           .cost_ns = kBlockNs * blocks_in(d, stats.mean),
                           .bytes = static_cast<double>(share.mean_size + d.digest_size),
                           .gpu_latency_ns = share.latency_ns});
  const auto run_batch = [&](Batch& batch, uint64_t longest) {
    const bool in_pieces = device_ != kCpu && d.state_size != 0 && longest > kGpuPieceSize;
    return in_pieces ? run_in_pieces(batch) : run_whole(operation_, batch);
  };
  const uint64_t threshold = device_ == kCpu ? threshold_on_cpu(batch_, stats) : share.threshold;
  if (threshold == kNoThreshold) return run_batch(batch_, stats.longest);

  const SchemeKernel cpu_kernel(scheme_, operation_, kCpu);
  return run_with_long_messages(batch_, threshold, data_gpu_,
                                {.device = device_,
                                 .cpu_kernel = cpu_kernel,
                                 .prepare_for_cpu = [&](Batch& part) { fit_to_device(part, kCpu); },
                                 .run =
                                     [&](Batch& part) {
                                       return run_batch(
                                           part, part.fit_to_rows(op::hash::kMessage).longest);
                                     }});
}

void HashCall::fit_to_device(Batch& batch, int device) const {
  constexpr uint64_t kLanes = 16;
  const Description& d = scheme_.description();
  const uint64_t mean =
      d.state_size != 0 ? batch.fit_to_rows(op::hash::kMessage).mean : d.block_size;
  if (device == kCpu) batch.size_tasks(kBlockNs * blocks_in(d, mean), kLanes);
}

uint64_t HashCall::run_whole(Operation operation, Batch& batch) const {
  fit_to_device(batch, device_);
  return run_on(device_, batch, SchemeKernel(scheme_, operation, device_));
}

// Runs a job whose columns are all in the call's own host memory.
void HashCall::run_own_job(Operation operation, const Job& job) const {
  BatchPart part(batch_, job);
  for (int c = 0; c < kColumns; ++c)
    part.placements[c] = {.secret = true, .limit = job.columns[c].width};
  part.interrupt.poll();
  run_whole(operation, part);
}

// Takes the batch a window of items at a time, and reads each length once. The window first runs
// with each message of several pieces cut to one byte, which gives that item the right verdict.
// Then those messages are hashed in full, and their outputs overwritten.
uint64_t HashCall::run_in_pieces(const Batch& batch) const {
  constexpr uint64_t kWindow = 1 << 18, kMessagesAtOnce = 4096;
  uint64_t first_failed = kNoItem;
  for (uint64_t begin = 0; begin < batch.job.count; begin += kWindow) {
    BatchPart window(batch, batch.job.slice(begin, std::min(kWindow, batch.job.count - begin)));
    Job& job = window.job;
    batch.started += job.count;
    ScatteredRows short_messages;
    std::vector<CutMessage> cut_messages;
    for (uint64_t i = 0; i < job.count; ++i) {
      Row row = job.columns[op::hash::kMessage][i];
      if (row.size > kGpuPieceSize && row.size != kBadSize) {
        const uint8_t unused = unused_bits_of(job.first + i);
        if (unused < 8) cut_messages.push_back({job.first + i, row, unused});
        row.size = unused < 8 ? 1 : kBadSize;
      }
      short_messages.add(row);
    }
    job.columns[op::hash::kMessage] = short_messages.rows();
    window.interrupt.poll();
    const uint64_t failed = run_whole(operation_, window);
    if (failed != kNoItem) first_failed = std::min(first_failed, begin + failed);

    std::ranges::stable_sort(cut_messages, std::greater(),
                             [](auto& each) { return each.row.size; });
    for (uint64_t at = 0; at < cut_messages.size(); at += kMessagesAtOnce)
      run_pieces({&cut_messages[at], std::min(kMessagesAtOnce, cut_messages.size() - at)});
  }
  return first_failed;
}

// Absorbs all but the last byte of each message, a piece at a time, and then runs the call's own
// operation on that byte. The messages come longest first, so those with bytes left are a prefix.
void HashCall::run_pieces(std::span<const CutMessage> messages) const {
  const Rows& outputs = batch_.job.columns[op::hash::kResult];
  const uint64_t count = messages.size(), state_size = scheme_.description().state_size;
  const SecretBuffer states(count * state_size),
      results(count * std::max(state_size, outputs.width));
  std::vector<uint8_t> unused_bits;
  ScatteredRows last_bytes;
  for (const auto& [item, row, unused] : messages) {
    Scratch scratch;
    std::memcpy(states.data() + last_bytes.count() * state_size,
                copy_row(op::hash::kState, item, scratch, state_size).data, state_size);
    unused_bits.push_back(unused);
    last_bytes.add({row.data + row.size - 1, 1});
  }

  Job job;
  job.columns[op::hash::kState] = Rows::dense(states.data(), state_size);
  job.columns[op::hash::kResult] = Rows::dense(results.data(), state_size);
  for (uint64_t done = 0; done < messages[0].row.size - 1; done += kGpuPieceSize) {
    ScatteredRows pieces;
    for (const CutMessage& message : messages) {
      const Row row = message.row;
      if (done >= row.size - 1) break;
      pieces.add({row.data + done, std::min(kGpuPieceSize, row.size - 1 - done)});
    }
    job.count = pieces.count();
    job.columns[op::hash::kMessage] = pieces.rows();
    run_own_job(Operation::absorb, job);
    std::memcpy(states.data(), results.data(), job.count * state_size);
  }

  job.count = count;
  job.columns[op::hash::kMessage] = last_bytes.rows();
  job.columns[op::hash::kUnusedBits] = Rows::dense(unused_bits.data(), 1);
  job.columns[op::hash::kResult] = Rows::dense(results.data(), outputs.width);
  run_own_job(operation_, job);
  for (uint64_t i = 0; i < count; ++i) {
    const Row result = job.columns[op::hash::kResult][i];
    if (batch_.placements[op::hash::kResult].on_device) {
      gpu::upload(outputs[messages[i].item].data, result.data, result.size, data_gpu_);
    } else {
      std::memcpy(outputs[messages[i].item].data, result.data, result.size);
    }
  }
}

uint8_t HashCall::unused_bits_of(uint64_t item) const {
  Scratch scratch;
  return batch_.job.columns[op::hash::kUnusedBits].present
             ? *copy_row(op::hash::kUnusedBits, item, scratch, 1).data
             : 0;
}

void HashCall::explain(uint64_t item) const {
  check_sizes(item);
  const int unused = unused_bits_of(item);
  if (unused == 0) fail(Fault::input, "messages", subscript(item), ": ", kChangedDuringCall);
  fail(Fault::input, "unused_bits", subscript(item), ": got ", unused,
       unused < 8 ? ", but the message is empty" : ", expected 0 to 7");
}

}  // namespace ringmill
