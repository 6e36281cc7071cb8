// The staged engine, which runs ML-KEM, X-Wing, HPKE, ML-DSA, NewHope and BCNS.
//
// It takes a sub-batch of items through a scheme one stage at a time, so that every hash has many
// sponges to run side by side. On the CPU a sub-batch is about eight items, and a stage is a loop.
// On a GPU a sub-batch is tens of thousands of items, and a stage is a kernel.
//
// A scheme's *program* is host code. It allocates rows for its variables, one row for each item,
// and queues the stages that fill them, so it reads like the standard's pseudocode:
//
//   const RowSlice K_bar = stages.secret_rows(32);
//   stages.hash({.out = K_bar, .function = kShake256, .first = z, .second = c});
//
// The program runs once with no items, to measure the memory that it needs, and then once for each
// sub-batch. It must allocate the same rows each time, and cannot look at their contents.
//
// The stages that read the job check each row's size. All others see only rows that are aligned and
// of the right size. An item that has failed goes through them like any other, on whatever its rows
// hold, and its outputs are dropped at the end.
#pragma once

#include "engines/staged/footprint.hpp"
#include "engines/staged/staged_set.hpp"
#include "kernel/lanes.hpp"
#include "kernel/subwarp.hpp"
#include "ring/fixed/poly.hpp"
#include "symmetric/sponge.hpp"
#ifdef RINGMILL_ON_CPU
#include "engines/staged/cpu/executor.hpp"
#else
#include "engines/staged/cuda/executor.cuh"
#endif

namespace ringmill::staged::inline RINGMILL_TARGET {

// Programs are written in the terms of these two.
using namespace fixed;
using namespace sponge;

// The threads for one item of a stage that only moves or compares bytes.
constexpr int kCopyThreads = 16;
using CopyGroup = Subwarp<kCopyThreads>;

// What a program returns: the rows to copy to the operation's first and second output column.
struct Outputs {
  RowSpan first = {}, second = {};
  bool are_written = false;  // the program has written the columns itself, for failed items too
};

// The two parts of each item's expanded key (see ExpandedKeySize). If all items share one key, the
// strides are zero.
struct ExpandedKey {
  RowSpan bytes, matrix;
};

// A secret key may arrive as its seed or in the standard's full encoding, and a job may mix the
// two.
struct SecretKeyForms {
  bool has_seeds, has_full_keys;
  RowSpan is_seed;  // a word for each item; present only if the job may have both
};

// The scratch memory that a program needs, in bytes.
struct ScratchSize {
  uint32_t per_item() const { return public_per_item + secret_per_item; }

  uint32_t public_per_item = 0, secret_per_item = 0;
  size_t for_teams = 0;  // for Stages::run_teams, whatever the number of items
};

// Items [first, first + count) of a job, and the memory for their rows.
struct SubBatch {
  uint8_t *public_memory = nullptr, *secret_memory = nullptr;
  uint32_t capacity = 0;  // the items that the memory has room for
  uint64_t first = 0;
  uint32_t count = 0;
  uint64_t* first_failed = nullptr;  // lowered to the index of any item that fails
  uint8_t* team_memory = nullptr;
  const Seed* seed = nullptr;  // the job's, where stages can read it
};

// An Executor calls stage(item, scratch memory). These adapt the two kinds of stage to that.
template <class Stage>
struct WithoutScratch {
  static constexpr bool kHasNoScratch = true;
  RINGMILL_KERNEL_FN void operator()(uint32_t item, uint8_t* /*scratch*/) const { stage(item); }
  std::optional<Footprint> footprint() const { return footprint_if_any(stage); }
  Stage stage;
};

template <class R, class Stage>
struct WithNttScratch {
  static constexpr bool kIsLong = R::n > 256;  // see warps_for_long_stage
  RINGMILL_KERNEL_FN void operator()(uint32_t item, uint8_t* scratch) const {
    stage(item, NttScratch<R>(scratch));
  }
  std::optional<Footprint> footprint() const { return footprint_if_any(stage); }
  Stage stage;
};

template <int Items, class Stage>
struct OverRanges {
  static constexpr bool kHasNoScratch = true;
  RINGMILL_KERNEL_FN void operator()(uint32_t number, uint8_t* /*scratch*/) const {
    const uint32_t first = number * Items;
    if (first < count) stage(ItemRange{first, first + Items < count ? first + Items : count});
  }
  std::optional<Footprint> footprint() const { return footprint_if_any(stage); }
  Stage stage;
  uint32_t count;
};

class Stages {
 public:
  using ProgramFunction = Outputs (*)(Stages& stages, const StagedSet& set, Operation operation);

  // Takes one sub-batch through the program, and returns the memory that the program allocated.
  static ScratchSize run_program(ProgramFunction program, const StagedSet& set, Operation operation,
                                 const Job& job, const SubBatch& sub_batch, Executor executor);

  // ---- Allocating rows. Secret rows are wiped at the end of the job, and public ones are not.

  RowSlice public_rows(uint32_t size) {
    return {allocate(sub_batch_.public_memory, used_.public_per_item, size), size};
  }
  RowSlice secret_rows(uint32_t size) {
    return {allocate(sub_batch_.secret_memory, used_.secret_per_item, size), size};
  }

  // Rows that the program will return for this column. They are the caller's own if the executor
  // can write there directly, which saves a copy.
  RowSlice public_output(Column column, uint32_t size);
  RowSlice secret_output(Column column, uint32_t size);

  // ---- Reading the job. An item whose row has the wrong size fails.

  // Copies a column, or for kKeys each item's raw key.
  void copy_input(Column column, RowSlice to);

  // Copies secret keys of either form to rows of the full size. A seed goes to the end of its row.
  SecretKeyForms copy_secret_keys(RowSpan to);

  // A public column, in place if the executor allows that, and otherwise copied. Use copy_input for
  // an input that is read twice, since the caller could change it in between.
  RowSlice public_input(Column column, uint32_t size);

  // The same for keys that need neither a check nor an expansion.
  ExpandedKey raw_keys(KeyKind kind, uint32_t size);

  // The items' expanded keys. If the job does not bring them, expand(key) must queue the stages
  // that make them from the raw keys. A key that all items share is expanded once for the job.
  template <class Expand>
  ExpandedKey expanded_keys(KeyKind kind, Expand expand) {
    const ExpandedKeySize& size = set_.key(kind).expanded;
    if (job.expanded_keys != nullptr) return keys_of_job(size);
    ExpandedKey key = {
        (kind == KeyKind::secret_key ? secret_rows(size.bytes) : public_rows(size.bytes)).rows,
        public_rows(size.matrix).rows};
    once_if(job.has_one_key(), [&] { expand(key); });
    if (job.has_one_key()) key.bytes.stride = key.matrix.stride = 0;
    return key;
  }

  // Calls queue(). If `is_shared` holds, the stages that it queues run only for the job's first
  // item, whose rows then keep the results for the whole job.
  template <class Queue>
  void once_if(bool is_shared, Queue queue) {
    const uint32_t count = count_;
    if (is_shared) count_ = sub_batch_.first == 0 && count != 0;
    queue();
    count_ = count;
  }

  // Whether the expanded keys are the job's result.
  bool is_expansion() const {
    return operation_ == Operation::expand_public || operation_ == Operation::expand_secret;
  }

  // What `expand` is needed for. It may skip the checks of keys that the host has checked, and the
  // expansion of keys that are only being checked.
  bool checks_keys() const {
    return is_expansion() ? job.columns[kVerdicts].present : !job.keys_are_checked();
  }
  bool uses_keys() const { return !is_expansion() || job.columns[op::expand::kKey].present; }

  // The caller's seeds or coins if there are any. Otherwise SHAKE256(Job::seed || the item's index
  // in its batch, as 8 bytes), where Job::seed is fresh from the operating system.
  void fill_random(RowSlice to);

  // ---- Stages that run sponges (symmetric/sponge.hpp).

  void hash(const Hash& hash) {
    if (count_ != 0) executor_.hash(count_, hash);
  }

  void hash_messages(const MessageHash& hash) {
    if (count_ != 0) executor_.hash(count_, hash);
  }

  template <class Sampler>
  void sample(Sampler sampler, const Hash& hash) {
    if (count_ != 0) executor_.sample(count_, hash, sampler);
  }

  template <class Sampler>
  void sample_uniform(Sampler sampler, const Hash& hash) {
    if (count_ != 0) executor_.sample_uniform(count_, hash, sampler);
  }

  // Calls queue(), which queues only sponge stages, none of which reads what another writes. They
  // may then run at once. The stage with the longest sponge should come first.
  template <class Queue>
  void side_by_side(Queue queue) {
    executor_.side_by_side(count_, queue);
  }

  // ---- Stages that a scheme defines.

  // Calls stage(item) on a Subwarp<Threads> for each item.
  template <int Threads, class Stage>
  void run(const Stage& stage) {
    if (count_ != 0) executor_.run<Threads>(count_, 0, WithoutScratch<Stage>{stage});
  }

  // Calls stage(item, scratch) on a PolyGroup<R> for each item. The NttScratch has `tiles` tiles.
  template <class R, class Stage>
  void run_with_ntt(int tiles, const Stage& stage) {
    if (count_ == 0) return;
    executor_.run<kThreads<R>>(count_, NttScratch<R>::bytes(tiles),
                               WithNttScratch<R, Stage>{stage});
  }

  // Calls stage(ItemRange) on one thread for each range of up to `Items` items (kernel/lanes.hpp).
  template <int Items, class Stage>
  void run_ranges(const Stage& stage) {
    if (count_ != 0)
      executor_.run<1>(ceil_div(count_, Items), 0, OverRanges<Items, Stage>{stage, count_});
  }

  // Calls stage(thread) on an even number of threads, however many items there are.
  template <class Stage>
  void run_threads(uint32_t threads, const Stage& stage) {
    if (count_ != 0) executor_.run<1>(threads, 0, WithoutScratch<Stage>{stage});
  }

  // Runs the sub-batch on the persistent engine, as the job `inner`. team_stage.hpp defines this.
  // On a GPU it first calls before(the teams' memory, the stream), which may queue other kernels.
  template <class Work, class Before = std::nullptr_t>
  void run_teams(const Work& work, Job inner, Before before = nullptr);

  // ---- Copies and comparisons. Sizes must be multiples of 16.

  void copy(RowSpan to, RowSlice from);

  // Overwrites `value` with `fallback` in the items where a != b. CT: leaks nothing.
  void replace_unless_equal(RowSlice value, RowSlice fallback, RowSlice a, RowSlice b);

  // Fails the items where a != b. CT: leaks which those are.
  void require_equal(RowSlice a, RowSlice b);

  const Job& job;  // cut down to this sub-batch
  RowSpan failed;  // a word for each item, which a stage sets through fail_if

 private:
  Stages(const StagedSet& set, Operation operation, const Job& job, const SubBatch& sub_batch,
         Executor executor);

  RowSpan allocate(uint8_t* memory, uint32_t& used, uint32_t size) const;
  RowSpan in_place(Column column, uint32_t size) const;  // not present() if that cannot be done
  ExpandedKey keys_of_job(const ExpandedKeySize& size) const;

  const StagedSet& set_;
  const Operation operation_;
  const SubBatch sub_batch_;
  Executor executor_;
  uint32_t count_;          // the items that the next stage runs on
  uint64_t job_count_ = 0;  // the items of the whole job
  ScratchSize used_;
  uint32_t* key_numbers_ = nullptr;  // with a table of expanded keys, each item's row in it
};

// Marks an item as failed. CT: leaks the condition.
RINGMILL_KERNEL_FN void fail_if(bool condition, RowSpan failed, uint32_t item) {
  if (condition) failed.word(item) = 1;
}

// Calls the member of a family's Program class that a key operation needs: keygen(), or for an
// expansion public_key() or secret_key(), which return an ExpandedKey.
template <class Program>
Outputs run_key_operation(Program& program, Operation operation) {
  if (operation == Operation::keygen) return program.keygen();
  const ExpandedKey key =
      operation == Operation::expand_public ? program.public_key() : program.secret_key();
  return {key.bytes, key.matrix};
}

// The same for any operation of a KEM.
template <class Program>
Outputs run_kem_operation(Program program, Operation operation) {
  if (operation == Operation::encapsulate) return program.encapsulate();
  if (operation == Operation::decapsulate) return program.decapsulate();
  return run_key_operation(program, operation);
}

// kBackend<program> is a family's entry point for the target that is being compiled.
#ifdef RINGMILL_ON_CPU
uint64_t run(Stages::ProgramFunction program, const StagedSet& set, Operation operation,
             const Job& job);

using Backend = StagedCpuBackend;
template <Stages::ProgramFunction Function>
constexpr Backend kBackend = {[](const StagedSet& set, Operation operation, const Job& job) {
  return run(Function, set, operation, job);
}};
#else
size_t workspace_size(Stages::ProgramFunction program, const StagedSet& set, Operation operation,
                      uint64_t count);
void launch(Stages::ProgramFunction program, const StagedSet& set, Operation operation,
            const Job& job, gpu::LaunchContext context);

using Backend = StagedGpuBackend;
template <Stages::ProgramFunction Function>
constexpr Backend kBackend = {
    [](const StagedSet& set, Operation operation, uint64_t count) {
      return workspace_size(Function, set, operation, count);
    },
    [](const StagedSet& set, Operation operation, const Job& job, gpu::LaunchContext context) {
      launch(Function, set, operation, job, context);
    }};
#endif

}  // namespace ringmill::staged::inline RINGMILL_TARGET
